:- module(random_trees,
          [ random_tree/3               % +Family, -Root, -Options
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(random), [random_between/3, random_member/2]).

/** <module> Random trees, drawn with Prolog's random generator

Hook leaves are condition(c(Id, Argument)) and action(a(Id, Argument)). Each Id is unique, even
across inserts, and each Argument is `none` or a variable that other leaves share. Each child of a
random_selector opens with condition(drawn(Id)), by which an observer can tell what was drawn. Nodes
over solutions ask s(Id, Argument), and a plan comes from condition(one_of(Id, Plans, Plan)).
*/

%!  random_tree(+Family, -Root, -Options) is det.
%
%   Options are for define_tree/3, but for trees(Pairs): the Name-Root that Root may insert.
%   The engine has its own ways to tick plain and native trees, so each is a Family of its own:
%
%     - `plain`: sequences and selectors of hooks
%     - `remembering`: those, and the nodes that restore or undo bindings
%     - `native`: any node that calls no Prolog
%     - `mixed`: those, and the other nodes that call a hook once
%     - `solving`: nodes over solutions, plans, and parameters that are read at run time
%     - `stopping`: clean-ups, and the nodes that wait for them
%     - `everything`: any node

random_tree(Family, Root, [trees([part(Site, Shared)-Part])|Declarations]) :-
    flag(random_trees, _, 0),
    node(2, scope(Family, Site, [Shared, _Private]), Part),
    random_between(1, 5, Depth),
    node(Depth, scope(Family, root, [_, _, _]), Root),
    Declarations = [ blackboard([var(x, between(0, 3), 0), var(y, between(0, 3), 1)]),
                     environment([var(day, boolean, true)]),
                     environment_update([day := (x < y -> true ; false)])
                   ].

leaves(plain, [condition, condition, action]).
leaves(remembering, [condition, action, action, insert]).
leaves(native, [check, update, update, wait, insert]).
leaves(mixed, [condition, condition, action, action, action, check, update, wait, insert]).
leaves(solving, [condition, action, action, update, wait, insert]).
leaves(stopping, [condition, action, action, action, wait]).
leaves(everything, Kinds) :-
    leaves(mixed, Kinds).

branches(plain, [chain, guarded_choice]).
branches(remembering, [chain, memory_chain, memory_chain, parallel, loop, one_shot, custom]).
branches(native, [ chain, guarded_choice, memory_chain, parallel, preemptive, if_then_else, rename,
                   loop, one_shot, timer, named
                 ]).
branches(mixed, [chain, random, utility, custom|Kinds]) :-
    branches(native, Kinds).
branches(solving, [ chain, memory_chain, memory_chain, parallel, one_shot, solutions, solutions,
                    solutions, plan, plan, tuned, bound, scores
                  ]).
branches(stopping, [ chain, guarded_choice, memory_chain, parallel, rename, preemptive, preemptive,
                     on_halt, on_halt, on_halt, solutions, plan, scores
                   ]).
branches(everything, [solutions, solutions, plan, on_halt, on_halt, tuned, bound, scores|Kinds]) :-
    branches(mixed, Kinds).

node(Depth, Scope, Node) :-
    Scope = scope(Family, _, _),
    (   random_between(0, Depth, 0)
    ->  leaves(Family, Kinds)
    ;   branches(Family, Kinds)
    ),
    random_member(Kind, Kinds),
    Below is max(0, Depth - 1),
    once(node(Kind, Below, Scope, Node)).

node(condition, _, Scope, condition(c(Id, Argument))) :-
    id(Scope, Id),
    argument(Scope, Argument).
node(action, _, Scope, action(a(Id, Argument))) :-
    id(Scope, Id),
    argument(Scope, Argument).
node(check, _, _, Check) :-
    random_between(0, 3, N),
    random_member(Check, [ check(x =:= N), check(y =:= N), check(x < y), check(y >= N),
                           check((x =\= N, day)), environment_check(day)
                         ]).
node(update, _, _, Update) :-
    random_between(0, 3, N),
    random_member(Statement, [x := (x + 1) mod 4, y := (x + y + N) mod 4, x := N, y := N]),
    random_member(Update, [ update([Statement]), update([Statement], running),
                            update([Statement], failure),
                            update([Statement], (x =:= N -> success ; running)),
                            update([Statement], (y > N -> failure ; x > 1 -> running ; success))
                          ]).
node(wait, _, _, wait(Seconds)) :-
    seconds(Seconds).
node(insert, Depth, Scope, Node) :-
    (   Scope = scope(_, Site, _),
        Site == root
    ->  id(Scope, Id),
        argument(Scope, Argument),
        Node = insert(part(Id, Argument))
    ;   node(Depth, Scope, Node)
    ).
node(chain, Depth, Scope, Node) :-
    children(Depth, Scope, Cs),
    random_member(Node, [sequence(Cs), selector(Cs)]).
node(guarded_choice, Depth, Scope, selector(Branches)) :-
    random_between(1, 6, Count),
    length(Branches, Count),
    maplist(guarded(Depth, Scope), Branches).
node(memory_chain, Depth, Scope, Node) :-
    children(Depth, Scope, Cs),
    memory(Memory),
    random_member(Node, [sequence(Memory, Cs), selector(Memory, Cs)]).
node(parallel, Depth, Scope, Node) :-
    children(Depth, Scope, Cs),
    length(Cs, Count),
    random_between(1, Count, Successes),
    random_between(1, Count, Failures),
    random_member(Policy, [success_on_all, success_on_one, quorum(Successes, Failures)]),
    memory(Memory),
    random_member(Node, [parallel(Policy, Cs), parallel(Policy, Memory, Cs)]).
node(preemptive, Depth, Scope, preemptive_selector(Cs)) :-
    children(Depth, Scope, Cs).
node(random, Depth, Scope, Node) :-
    children(Depth, Scope, Unmarked),
    maplist(marked(Scope), Unmarked, Cs),
    Cs = [_|Others],
    maplist(weight, Others, Weights),
    random_member(Node, [random_selector(Cs), random_selector([1|Weights], Cs)]).
node(utility, Depth, Scope, utility_selector(Keys, Cs)) :-
    children(Depth, Scope, Cs),
    maplist(key(Scope), Cs, Keys).
node(custom, Depth, Scope, custom(erratic(Id, Count), Cs)) :-
    id(Scope, Id),
    children(Depth, Scope, Cs),
    length(Cs, Count).
node(solutions, Depth, Scope, Node) :-
    id(Scope, Id),
    argument(Scope, Argument),
    node(Depth, Scope, Child),
    random_member(Name, [with, with, for_some, for_each]),
    Node =.. [Name, s(Id, Argument), Child].
node(plan, Depth, Scope, sequence([condition(one_of(Id, Plans, Plan)), call_tree(Plan)])) :-
    id(Scope, Id),
    Plans = [_, _],
    maplist(node(Depth, Scope), Plans).
node(on_halt, Depth, Scope, on_halt(CleanUp, Child)) :-
    Scope = scope(Family, Site, Variables),
    Below is Depth // 2,
    node(Below, scope(Family, clean_up(Site), Variables), CleanUp),
    node(Depth, Scope, Child).
node(tuned, Depth, Scope, Node) :-
    random_member(Parameter, [x, y, 3 - x]),
    tuned(Depth, Scope, Parameter, Node).
node(bound, Depth, Scope, with(s(Id, Number), Node)) :-
    id(Scope, Id),
    tuned(Depth, Scope, Number, Tuned),
    random_member(Node, [Tuned, Tuned, update([x := Number]), check(y < Number)]).
node(scores, Depth, Scope, Node) :-
    children(Depth, Scope, Cs),
    maplist(key(Scope), Cs, Keys),
    maplist(score, Cs, Scores),
    random_member(Node, [ utility_selector(scores(Scores), Cs),
                          preemptive_utility_selector(scores(Scores), Cs),
                          preemptive_utility_selector(Keys, Cs)
                        ]).
node(if_then_else, Depth, Scope, if_then_else(Test, Then, Else)) :-
    maplist(node(Depth, Scope), [Test, Then, Else]).
node(Decorator, Depth, Scope, Node) :-
    decorators(Decorator, Child, Nodes),
    random_member(Node, Nodes),
    node(Depth, Scope, Child).

decorators(rename, C, [ inverter(C), x_is_y(X, Y, C), success_is_failure(C), success_is_running(C),
                        failure_is_success(C), failure_is_running(C), running_is_success(C),
                        running_is_failure(C)
                      ]) :-
    random_member(X-Y, [success-running, failure-success, running-failure]).
decorators(loop, C, [repeat(N, C), retry(N, C), repeat(N, per_tick, C), retry(N, per_tick, C)]) :-
    random_member(N, [0, 1, 2, 2, 3, 3, inf]).
decorators(one_shot, C, [one_shot(Mode, C)]) :-
    random_member(Mode, [success_only, failure_only, success_failure]).
decorators(timer, C, [timeout(Seconds, C), delay(Seconds, C), cooldown(Seconds, C)]) :-
    seconds(Seconds).
decorators(named, C, [named(Name, C)]) :-
    flag(random_trees, N, N + 1),
    atom_concat(node_, N, Name).

tuned(Depth, Scope, P, Node) :-
    node(Depth, Scope, C),
    node(0, Scope, Leaf),
    maplist(marked(Scope), [C, Leaf], Marked),
    random_member(Node, [ wait(P), timeout(P / 2, C), delay(P, C), cooldown(P, C), repeat(P, C),
                          retry(P, per_tick, C), random_selector([P, 1], Marked)
                        ]).

score(_, Score) :-
    random_member(Score, [x, y, 1, 1.5, x - y]).

children(Depth, Scope, Children) :-
    random_between(1, 4, Count),
    length(Children, Count),
    maplist(node(Depth, Scope), Children).

guarded(Depth, Scope, sequence([Guard, Body])) :-
    Scope = scope(Family, _, _),
    leaves(Family, [Test|_]),
    once(node(Test, 0, Scope, Guard)),
    Below is Depth // 2,
    node(Below, Scope, Body).

marked(Scope, Child, sequence([condition(drawn(Id)), Child])) :-
    id(Scope, Id).

key(Scope, _, worth(Id)) :-
    id(Scope, Id).

weight(_, Weight) :-
    random_member(Weight, [0, 0.5, 1, 3]).

id(scope(_, Site, _), Site/N) :-
    flag(random_trees, N, N + 1).

argument(scope(_, _, Variables), Argument) :-
    random_member(Argument, [none|Variables]).

memory(Memory) :-
    random_member(Memory, [with_partial_memory, with_true_memory]).

seconds(Seconds) :-
    random_member(Seconds, [0, 0.5, 1, 2, 3]).
