:- module(test_solutions, []).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/testing').
:- use_module(support/goal_hooks).

/** <module> Nodes over solutions, plans, parameters read at run time, and misspelt conditions

The random trees hold these nodes to the reference interpreter. Here is what that cannot show.
*/

:- dynamic item/1, warned/1.
:- multifile user:message_hook/3.

user:message_hook(behavior_trees(misspelt(_, Meant)), warning, _) :-
    assertz(warned(Meant)).

behavior_trees:user_condition(item(X)) :- item(X).
behavior_trees:user_condition(emergency_stop) :- fail.
behavior_trees:user_condition(door1) :- fail.

items(Items) :-
    retractall(item(_)),
    forall(member(Item, Items), assertz(item(Item))).

% Ticks once with each list of items.
played(Root, Worlds, Statuses, Events) :-
    define_tree(t, Root),
    events(_),
    findall(Status, ( member(Items, Worlds), items(Items), tick(t, Status) ), Statuses),
    events(Events).

raised(Root, Options, Formal, Path) :-
    define_tree(t, Root, Options),
    catch(( tick(t, _), fail ), error(Formal, tree_context(place(t, Path, _), _)), true).

:- begin_tests(solutions).

test(with_halts_before_it_goes_on, Events == [cup, halt(cup), pill, halt(pill)]) :-
    played(with(item(X), action(say(X, running))), [[cup], [pill, cup], []],
           [running, running, failure], Events).

test(for_some_stays_with_its_solution, Events == [cup, cup, halt(cup), pill]) :-
    played(for_some(item(X), action(say(X, running))), [[cup], [pill, cup], [pill]], _, Events).

test(for_some_asks_only_for_what_it_needs, Status == success) :-
    define_tree(t, for_some(if(between(1, inf, N)), check(N > 2))),
    tick(t, Status).

test(for_each_leaves_no_bindings, Events =@= [a, b, after(_)]) :-
    played(sequence([for_each(item(X), action(say(X, success))), action(say(after(X), success))]),
           [[a, b, a]], [success], Events).

test(a_guard_that_can_rebind_is_a_problem, Problems =@= [rebinding(place(t, [1], Guard))]) :-
    Guard = condition(item(X)),
    define_tree(t, sequence([Guard, action(say(X, running))])),
    tree_problems(t, Problems).

test(not_so_under_with_or_with_memory, [forall(member(Position, [1, 2])), Problems == []]) :-
    Action = action(say(X, running)),
    arg(Position,
        roots(with(item(X), Action), sequence(with_partial_memory, [condition(item(X)), Action])),
        Root),
    define_tree(t, Root),
    tree_problems(t, Problems).

test(a_branch_after_a_leaf_that_never_fails_is_a_problem, Path == [2]) :-
    define_tree(t, selector([update([], (x > 1 -> success ; running)), wait(1)]),
                [blackboard([var(x, integer, 0)])]),
    tree_problems(t, [unreachable(place(t, Path, _))]).

test(a_clean_up_above_a_for_each_sees_its_bindings, Events == [cup, halt(cup), put_down(cup, 3)]) :-
    define_tree(t, on_halt(action(say(put_down(X, Size), success)),
                           for_each(if(member(X, [cup, plate])),
                                    sequence([ condition(if(atom_length(X, Size))),
                                               action(say(X, running))
                                             ])))),
    events(_),
    tick(t, running),
    halt_agent(t),
    events(Events).

:- end_tests(solutions).

:- begin_tests(plans).

test(another_plan_halts_the_first, Events == [a, a, halt(a), b]) :-
    A = action(say(a, running)),
    played(sequence([condition(item(Plan)), call_tree(Plan)]),
           [[A], [A], [action(say(b, running))]], _, Events).

test(they_may_recurse, Events == [3, 2, 1]) :-
    define_tree(count_down(N),
                selector([ condition(if(N =:= 0)),
                           sequence([ action(say(N, success)), condition(if(M is N - 1)),
                                      call_tree(insert(count_down(M)))
                                    ])
                         ])),
    played(insert(count_down(3)), [[]], [success], Events).

test(but_not_without_end, error(resource_error(_))) :-
    define_tree(endless, call_tree(insert(endless))),
    tick(endless, _).

test(a_bad_plan_is_an_error_at_its_node,
     [ forall(member(Plan-Wanted, [ _-instantiation_error,
                                    oops-type_error(behavior_tree_node, oops),
                                    insert(none)-existence_error(behavior_tree, none)
                                  ])),
       Formal-Path == Wanted-[2]
     ]) :-
    raised(sequence([condition(if(P = Plan)), call_tree(P)]), [], Formal, Path).

test(one_that_was_compiled_again_outlasts_garbage_collection, Values == [1, 2, 3, 4, 5]) :-
    Options = [blackboard([var(x, integer, 0)])],
    define_tree(t, call_tree(insert(part)), Options),
    findall(Value,
            ( between(1, 5, N),
              define_tree(part, update([x := N]), Options),
              tick(t, success),
              garbage_collect,
              garbage_collect_atoms,
              tick(t, success),
              blackboard_get(t, x, Value)
            ),
            Values).

test(more_plans_than_the_cache_holds, Count == 1100) :-
    define_tree(t, for_each(if(between(1, 1100, N)), call_tree(update([x := x + 1, let(n, N)]))),
                [blackboard([var(x, integer, 0)])]),
    tick(t, success),
    blackboard_get(t, x, Count).

:- end_tests(plans).

:- begin_tests(parameters).

test(each_agent_has_its_own, Statuses == [success, running]) :-
    define_tree(t, wait(patience), [blackboard([var(patience, float, 0)])]),
    findall(Status,
            ( member(Seconds, [1, 3]),
              new_agent(t, Agent, [blackboard([patience=Seconds]), clock(test_clock)]),
              set_time(0), tick(Agent, running),
              blackboard_set(Agent, patience, 9),
              set_time(2), tick(Agent, Status)
            ),
            Statuses).

test(a_bad_value_names_its_node,
     [ forall(member(Value-Node-Wanted,
                     [ -1-wait(V)-domain_error(not_less_than_zero, -1.0),
                       -1-retry(V, wait(0))-domain_error(not_less_than_zero, -1),
                       soon-wait(V)-type_error(_, soon),
                       _-repeat(V, wait(0))-instantiation_error
                     ])),
       Path == [2]
     ]) :-
    raised(sequence([condition(if(V = Value)), Node]), [], Formal, Path),
    subsumes_term(Wanted, Formal).

test(a_bad_binding_is_named_although_it_has_been_undone,
     [ forall(( Leaf = update([x := N]),
                member(Root, [ for_some(if(N = many), Leaf), for_each(if(N = many), Leaf),
                               with(if(N = many), timeout(0, on_halt(Leaf, wait(1))))
                             ])
              )),
       error(type_error(integer, many))
     ]) :-
    define_tree(t, Root, [blackboard([var(x, integer, 0)])]),
    tick(t, _).

:- end_tests(parameters).

:- begin_tests(spelling).

test(a_near_name_is_reported_once,
     [ forall(member(Name-Wanted, [ emergancy_stop-[emergency_stop], emergency_stop-[],
                                    something_else-[], door2-[]
                                  ])),
       Warnings == Wanted
     ]) :-
    played(condition(Name), [[], []], [failure, failure], _),
    findall(Meant, retract(test_solutions:warned(Meant)), Warnings).

:- end_tests(spelling).
