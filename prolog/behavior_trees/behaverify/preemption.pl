:- module(bt_behaverify_preemption,
          [ preemption_warnings/3       % +Outline, +Root, -Warnings
          ]).
:- use_module(library(apply), [exclude/3, foldl/5, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(pairs), [pairs_values/2]).

/** <module> Finding the nodes on which our halting rules and BehaVerify's SMV may disagree

We clear partial memory and counts whenever a node is halted. BehaVerify's SMV

  - never clears the count of a `repeat` that is cut short (`count_kept`);
  - does not resume a sequence or selector at a `repeat` between rounds (`not_resumed`);
  - keeps the memory of a parallel, and below one, when a running branch pre-empts it
    (`memory_kept`).

The analysis knows which statuses a node can return, not when, so it errs on the side of warning.
*/

%!  preemption_warnings(+Outline, +Root, -Warnings:list(pair)) is det.
%
%   Root is the translation of Outline. Warnings has at most one element, for all affected nodes.

preemption_warnings(Outline, Root, Warnings) :-
    annotated(Outline, Root, Node),
    phrase(affected([], Node), Affected),
    (   Affected = [At-_|_]
    ->  pairs_values(Affected, Nodes),
        Warnings = [At-preemption(Nodes)]
    ;   Warnings = []
    ).

%   node(At, Name, Kind, Statuses, Children)
annotated(site(At, Name, _, _, _), named(_, Leaf), node(At, Name, leaf, Statuses, [])) :-
    leaf_statuses(Leaf, Statuses).
annotated(branch(At, Name, Kind, Outlines), named(_, Branch),
          node(At, Name, Kind, Statuses, Children)) :-
    functor(Branch, _, Arity),
    arg(Arity, Branch, Below),
    ( is_list(Below) -> Branches = Below ; Branches = [Below] ),
    maplist(annotated, Outlines, Branches, Children),
    findall(Status, returns(Kind, Children, Status), All),
    sort(All, Statuses).

leaf_statuses(check(_), [failure, success]).
leaf_statuses(update(_), [success]).
leaf_statuses(update(Statements, Status), Statuses) :-
    ( memberchk(let(Status, Decision), Statements) -> true ; Decision = Status ),
    findall(Result, result(Decision, Result), All),
    sort(All, Statuses).

result((_ -> Then ; Else), Status) :-
    !,
    ( result(Then, Status) ; result(Else, Status) ).
result(Status, Status).

returns(Kind, Children, Status) :-
    member(Child, Children),
    can(Child, Found),
    passed_up(Kind, Found, Status).

can(node(_, _, _, Statuses, _), Status) :-
    member(Status, Statuses).

passed_up(inverter, Found, Status) :-
    !,
    memberchk(Found-Status, [success-failure, failure-success, running-running]).
passed_up(x_is_y(X, Y), X, Status) :-
    !,
    Status = Y.
passed_up(repeat(Count, _), success, running) :-
    Count > 1.
passed_up(_, Status, Status).

%   affected(+Threats, +Node)//. Threats is a set of what ancestors can do to the node: halt it
%   (`halted`), pre-empt it and keep running (`preempted`), do that from above a parallel
%   (`stranded`), and resume at it although it is not their first child (`resumed`).

affected(Threats, node(At, Name, Kind, Statuses, Children)) -->
    (   { difference(Kind, Statuses, Children, Threats, Difference) }
    ->  [At-(Name-Difference)]
    ;   []
    ),
    { child_threats(Kind, Children, Threats, ChildThreats) },
    foldl(affected, ChildThreats, Children).

difference(repeat(Count, _), _, [Child], Threats, Difference) :-
    Count > 1,
    can(Child, success),
    (   memberchk(halted, Threats)
    ->  Difference = count_kept
    ;   memberchk(resumed, Threats),
        Difference = not_resumed
    ).
difference(composite(Kind, with_partial_memory), Statuses, [_|Later], Threats, memory_kept) :-
    (   Kind = parallel(_)
    ->  memberchk(running, Statuses),
        memberchk(preempted, Threats)
    ;   memberchk(stranded, Threats),
        member(Child, Later),
        can(Child, running)
    ).

child_threats(composite(parallel(Policy), _), Children, Threats0, ChildThreats) :-
    !,
    without(resumed, Threats0, Threats1),
    ( memberchk(preempted, Threats1) -> with([stranded], Threats1, Threats) ; Threats = Threats1 ),
    include(decisive(Policy), Children, Decisive),
    length(Decisive, Count),
    maplist(parallel_threats(Policy, Count, Threats), Children, ChildThreats).
child_threats(composite(Kind, Memory), Children, Threats0, ChildThreats) :-
    !,
    ( Memory == none -> without(resumed, Threats0, Threats) ; Threats = Threats0 ),
    foldl(sibling_threats(Kind, Memory), Children, ChildThreats, Threats, _).
child_threats(x_is_y(running, _), _, Threats0, [Threats]) :-
    !,
    with([halted], Threats0, Threats).
child_threats(leaf, _, _, []) :-
    !.
child_threats(_, _, Threats, [Threats]).

decisive(Policy, Child) :-
    ( can(Child, failure) -> true ; Policy == success_on_one, once(can(Child, success)) ).

parallel_threats(Policy, DecisiveCount, Threats0, Child, Threats) :-
    ( decisive(Policy, Child) -> Own = 1 ; Own = 0 ),
    ( DecisiveCount > Own -> with([halted], Threats0, Threats) ; Threats = Threats0 ).

sibling_threats(Kind, Memory, Child, Threats, Threats, Later) :-
    ( Kind == sequence -> Final = failure ; Final = success ),
    (   Memory \== none
    ->  with([resumed], Threats, Later)
    ;   can(Child, running)
    ->  with([halted, preempted], Threats, Later)
    ;   can(Child, Final)
    ->  with([halted], Threats, Later)
    ;   Later = Threats
    ).

with(New, Threats0, Threats) :-
    append(New, Threats0, All),
    sort(All, Threats).

without(Threat, Threats0, Threats) :-
    exclude(==(Threat), Threats0, Threats).
