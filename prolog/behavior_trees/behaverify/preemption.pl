:- module(bt_behaverify_preemption,
          [ preemption_warnings/5       % +Linked, +Name, +Root, +Options, -Warnings
          ]).
:- use_module(library(apply), [exclude/3, foldl/5, include/3, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../core/library_api', [draft_model/4, node_statuses/3]).

/** <module> Finding the nodes on which our halting rules and BehaVerify's SMV may disagree

We clear partial memory and counts whenever a node is halted. BehaVerify's SMV

  - never clears the count of a `repeat` that is cut short (`count_kept`);
  - does not resume a sequence or selector at a `repeat` between rounds (`not_resumed`);
  - keeps the memory of a parallel, and below one, when a running branch pre-empts it
    (`memory_kept`).

The analysis knows which statuses a node can return, not when, so it errs on the side of warning.
*/

%!  preemption_warnings(+Linked, +Name, +Root, +Options, -Warnings:list(pair)) is det.
%
%   Name, Root and Options define the translation of Linked. Warnings has at most one element, for
%   all affected nodes.

preemption_warnings(Linked, Name, Root, Options, Warnings) :-
    (   once(remembers(Linked)),
        draft_model(Name, Root, Options, Model),
        main_node(Root, Id),
        annotated(Model, Linked, Node, Id, _),
        phrase(affected([], Node), [At-First|Others])
    ->  pairs_values(Others, Nodes),
        Warnings = [At-preemption([First|Nodes])]
    ;   Warnings = []
    ).

remembers(branch(_, _, Kind, Children)) :-
    (   ( Kind = repeat(_, _) ; Kind = composite(_, with_partial_memory) )
    ;   member(Child, Children),
        remembers(Child)
    ).

%   The translation may put the model's own root at the end of a sequence of leaves.
main_node(named(_, _), 1).
main_node(sequence(Children), Id) :-
    length([_|Children], Id).

annotated(Model, Linked, node{at: At, name: Name, kind: Kind, statuses: Statuses, children: Nodes},
          Id, NextId) :-
    (   Linked = branch(At, Name, Kind, Children)
    ->  true
    ;   Linked = site(At, Name, _, _, _),
        Kind-Children = leaf-[]
    ),
    node_statuses(Model, Id, Statuses),
    FirstChild is Id + 1,
    foldl(annotated(Model), Children, Nodes, FirstChild, NextId).

can(Node, Status) :-
    memberchk(Status, Node.statuses).

%   affected(+Risks, +Node)//. Risks is the set of what its ancestors can do to the node:
%
%     - `halted`: halt it
%     - `preempted`: halt it for an earlier branch that keeps running
%     - `preempted_parallel`: do that to a parallel above it
%     - `resumed`: resume at it, although it is not their first child

affected(Risks, Node) -->
    { node{at: At, name: Name, kind: Kind, statuses: Statuses, children: Children} :< Node },
    (   { difference(Kind, Statuses, Children, Risks, Difference) }
    ->  [At-(Name-Difference)]
    ;   []
    ),
    { child_risks(Kind, Children, Risks, ChildRisks) },
    foldl(affected, ChildRisks, Children).

difference(repeat(Count, _), _, [Child], Risks, Difference) :-
    Count > 1,
    can(Child, success),
    (   memberchk(halted, Risks)
    ->  Difference = count_kept
    ;   memberchk(resumed, Risks),
        Difference = not_resumed
    ).
difference(composite(Kind, with_partial_memory), Statuses, [_|Later], Risks, memory_kept) :-
    (   Kind = parallel(_)
    ->  memberchk(running, Statuses),
        memberchk(preempted, Risks)
    ;   memberchk(preempted_parallel, Risks),
        member(Child, Later),
        can(Child, running)
    ).

child_risks(composite(parallel(Policy), _), Children, Risks0, ChildRisks) :-
    !,
    without(resumed, Risks0, Risks1),
    (   memberchk(preempted, Risks1)
    ->  with([preempted_parallel], Risks1, Risks)
    ;   Risks = Risks1
    ),
    include(decisive(Policy), Children, Decisive),
    length(Decisive, Count),
    maplist(parallel_risks(Policy, Count, Risks), Children, ChildRisks).
child_risks(composite(Kind, Memory), Children, Risks0, ChildRisks) :-
    !,
    ( Memory == none -> without(resumed, Risks0, Risks) ; Risks = Risks0 ),
    foldl(sibling_risks(Kind, Memory), Children, ChildRisks, Risks, _).
child_risks(x_is_y(running, _), _, Risks0, [Risks]) :-
    !,
    with([halted], Risks0, Risks).
child_risks(leaf, _, _, []) :-
    !.
child_risks(_, _, Risks, [Risks]).

decisive(Policy, Child) :-
    ( can(Child, failure) -> true ; Policy == success_on_one, can(Child, success) ).

parallel_risks(Policy, DecisiveCount, Risks0, Child, Risks) :-
    ( decisive(Policy, Child) -> Own = 1 ; Own = 0 ),
    ( DecisiveCount > Own -> with([halted], Risks0, Risks) ; Risks = Risks0 ).

sibling_risks(Kind, Memory, Child, Risks, Risks, Later) :-
    ( Kind == sequence -> Final = failure ; Final = success ),
    (   Memory \== none
    ->  with([resumed], Risks, Later)
    ;   can(Child, running)
    ->  with([halted, preempted], Risks, Later)
    ;   can(Child, Final)
    ->  with([halted], Risks, Later)
    ;   Later = Risks
    ).

with(New, Risks0, Risks) :-
    append(New, Risks0, All),
    sort(All, Risks).

without(Threat, Risks0, Risks) :-
    exclude(==(Threat), Risks0, Risks).
