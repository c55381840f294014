:- module(bt_core_problems,
          [ tree_problems/2,            % +Tree, -Problems
            list_tree_problems/0
          ]).
:- use_module(definitions, [definition/4]).
:- use_module(expansion, [expand_tree/5]).
:- use_module(hooks, [has_clause/1]).
:- autoload(library(apply), [foldl/4, include/3, maplist/3]).
:- autoload(library(error), [existence_error/2, must_be/2]).
:- autoload(library(lists), [member/2, reverse/2]).
:- autoload(library(ordsets), [ord_del_element/3, ord_union/2, ord_union/3]).
:- autoload(library(pairs), [pairs_keys_values/3]).

/** <module> Find what is wrong with a tree without running it

A node's *outcomes* are an ordered set that holds at least every status that it can give.
*/

%!  tree_problems(+Tree:callable, -Problems:list) is det.
%
%   Problems are, in the order of the nodes, those of Tree and of the trees that it inserts:
%
%     - no_clause(Place)
%       No clause of the node's hook has a head that matches.
%     - undefined_insert(Place)
%     - unreachable(Place)
%       The node's parent can never get as far as this child.
%
%   Place is `place(Tree, Path, Node)`, as for last_error_place/2. check/0 lists the same.

tree_problems(Tree, Problems) :-
    must_be(callable, Tree),
    copy_term(Tree, Name),
    (   definition(Name, _, Root, _)
    ->  problems(subject(Name, []), Root, Problems)
    ;   existence_error(behavior_tree, Tree)
    ).

%!  list_tree_problems is det.
%
%   Warns of the problems in every tree that makes sense without parameters.

list_tree_problems :-
    forall(( definition(Name, _, Root, _),
             term_variables(Name, Parameters),
             catch(problems(subject(Name, Parameters), Root, Problems), Ball, unchecked(Ball)),
             member(Problem, Problems)
           ),
           print_message(warning, behavior_trees(problem(Problem)))).

% A tree may be malformed by the arguments of its inserts. The others are still to be checked.
unchecked(needs_parameters) => fail.
unchecked(error(Formal, Context)) => print_message(warning, error(Formal, Context)), fail.
unchecked(Ball) => throw(Ball).

problems(Subject, Root, Problems) :-
    expand_tree(available, Subject, Root, Nodes, _),
    phrase(subtree(Tree), Nodes),
    arg(1, Subject, Name),
    phrase(report(Name, true-Tree), Problems).

% tree(Path, Kind, Source, Outcomes, Children), where a child is IsReachable-Tree.
subtree(tree(Path, Kind, Source, Outcomes, Children)) -->
    [at(Path, node(Id, _, Kind, _, Source))],
    subtrees(Id, Trees),
    { maplist(arg(4), Trees, ChildOutcomes),
      once(flow(Kind, ChildOutcomes, Reachable, Outcomes)),
      pairs_keys_values(Children, Reachable, Trees)
    }.

subtrees(Parent, Trees, Nodes, Rest) :-
    (   Nodes = [at(_, node(_, Parent, _, _, _))|_]
    ->  Trees = [Tree|More],
        subtree(Tree, Nodes, Later),
        subtrees(Parent, More, Later, Rest)
    ;   Trees = [],
        Rest = Nodes
    ).

% flow(+Kind, +ChildOutcomes, -Reachable, -Outcomes)
flow(condition(_), [], [], [failure, success]).
flow(native(Leaf), [], [], Outcomes) :-
    native_outcomes(Leaf, Outcomes).
flow(wait(_), [], [], [running, success]).
flow(sequence(_), Children, Reachable, Outcomes) :-
    chain(Children, success, true, Reachable, Outcomes).
flow(Kind, Children, Reachable, Outcomes) :-
    memberchk(Kind, [selector(_), preemptive_selector]),
    chain(Children, failure, true, Reachable, Outcomes).
flow(if_then_else, [Test, Then, Else], [true, ThenReached, ElseReached], Outcomes) :-
    can(Test, success, ThenReached),
    can(Test, failure, ElseReached),
    include(==(running), Test, Running),
    ord_union([Running, Then, Else], Outcomes).
flow(random_selector(Weights), _, Reachable, [failure, running, success]) :-
    maplist(is_positive, Weights, Reachable).
flow(remap(OnSuccess, OnFailure, OnRunning), [Child], [true], Outcomes) :-
    findall(To,
            ( member(From-To, [success-OnSuccess, failure-OnFailure, running-OnRunning]),
              memberchk(From, Child)
            ),
            Mapped),
    sort(Mapped, Outcomes).
flow(repeat(Count, _), [Child], [Reached], Outcomes) :-
    loop(Count, success, Child, Reached, Outcomes).
flow(retry(Count, _), [Child], [Reached], Outcomes) :-
    loop(Count, failure, Child, Reached, Outcomes).
flow(one_shot(_), [Child], [true], Child).
flow(delay(_), [Child], [true], Outcomes) :-
    ord_union([running], Child, Outcomes).
flow(Kind, [Child], [true], Outcomes) :-
    memberchk(Kind, [timeout(_), cooldown(_)]),
    ord_union([failure], Child, Outcomes).
flow(_, Children, Reachable, [failure, running, success]) :-
    maplist(always, Children, Reachable).

native_outcomes(update(_), Outcomes) => Outcomes = [success].
native_outcomes(update(_, Status), Outcomes), atom(Status),
        memberchk(Status, [success, failure, running]) =>
    Outcomes = [Status].
native_outcomes(update(_, _), Outcomes) => Outcomes = [failure, running, success].
native_outcomes(Check, Outcomes), arg(1, Check, Test), Test == true => Outcomes = [success].
native_outcomes(Check, Outcomes), arg(1, Check, Test), Test == false => Outcomes = [failure].
native_outcomes(_, Outcomes) => Outcomes = [failure, success].

chain([], GoOn, Reached, [], Outcomes) :-
    (   Reached == true
    ->  Outcomes = [GoOn]
    ;   Outcomes = []
    ).
chain([Child|Children], GoOn, Reached, [Reached|Reachable], Outcomes) :-
    (   Reached == true
    ->  can(Child, GoOn, Next),
        ord_del_element(Child, GoOn, Own)
    ;   Next = false,
        Own = []
    ),
    chain(Children, GoOn, Next, Reachable, Later),
    ord_union(Own, Later, Outcomes).

loop(0, GoOn, _, false, [GoOn]).
loop(inf, GoOn, Child, true, Outcomes) :-
    ord_del_element(Child, GoOn, Ending),
    ord_union([running], Ending, Outcomes).
loop(_, _, Child, true, Outcomes) :-
    ord_union([running], Child, Outcomes).

can(Outcomes, Status, Truth) :-
    (   memberchk(Status, Outcomes)
    ->  Truth = true
    ;   Truth = false
    ).

is_positive(Weight, Truth) :-
    (   Weight > 0
    ->  Truth = true
    ;   Truth = false
    ).

always(_, true).

report(Name, Reached-tree(Upwards, Kind, Source, _, Children)) -->
    (   { problem(Reached, Kind, What) }
    ->  { reverse(Upwards, Path),
          Problem =.. [What, place(Name, Path, Source)]
        },
        [Problem]
    ;   []
    ),
    (   { Reached == true }
    ->  foldl(report(Name), Children)
    ;   []
    ).

problem(false, _, unreachable).
problem(true, undefined, undefined_insert).
problem(true, Kind, no_clause) :-
    hook_call(Kind, Call),
    \+ has_clause(Call).

hook_call(condition(Condition), user_condition(Condition)).
hook_call(action(Action), user_action(Action, _)).
hook_call(custom(Node), user_node(Node, _, _, _, _)).
hook_call(utility_selector(Keys), user_score(Key, _)) :-
    member(Key, Keys).
