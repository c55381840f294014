:- module(test_pure_nodes, []).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module(library(thread), [concurrent_forall/2]).
:- use_module('../../prolog/behavior_trees').

% Succeeds at every Nth tick, and starts over when it is halted.
behavior_trees:user_node(every(N, _), Event, State0, State, Command) :-
    flag(test_pure_nodes_calls, Calls, Calls + 1),
    Event = tick(_),
    (   State0 = count(Count0)
    ->  Count is Count0 + 1
    ;   Count = 1
    ),
    (   Count =:= N
    ->  State-Command = []-success
    ;   State-Command = count(Count)-running
    ).

behavior_trees:user_pure_node(every(_, pure)).

statuses(Agent, Count, Statuses) :-
    findall(Status, (between(1, Count, _), tick(Agent, Status)), Statuses).

:- begin_tests(pure_nodes).

test(each_step_is_asked_for_once, [forall(member(Kind-Expected, [pure-3, other-12])),
                                   Calls == Expected]) :-
    define_tree(counter, custom(every(3, Kind), [])),
    flag(test_pure_nodes_calls, _, 0),
    forall(between(1, 2, _),
           ( new_agent(counter, Agent),
             statuses(Agent, 6, [running, running, success, running, running, success])
           )),
    flag(test_pure_nodes_calls, Calls, Calls).

test(a_node_with_a_variable_is_asked_each_time, Statuses == [success, running]) :-
    define_tree(counter(N), custom(every(N, pure), [])),
    findall(Status, (member(M, [1, 2]), new_agent(counter(M), Agent), tick(Agent, Status)),
            Statuses).

test(its_state_is_halted_saved_and_restored_as_any_other,
     Restored-Halted == [running, success]-[running, running, success]) :-
    define_tree(counter, custom(every(3, pure), [])),
    new_agent(counter, Agent),
    statuses(Agent, 4, _),
    save_agent(Agent, Snapshot),
    restore_agent(Snapshot, Copy, []),
    statuses(Copy, 2, Restored),
    halt_agent(Agent),
    statuses(Agent, 3, Halted).

test(threads_share_a_table_that_fills_up) :-
    define_tree(counter, custom(every(70_000, pure), [])),
    concurrent_forall(between(1, 2, _),
                      ( new_agent(counter, Agent),
                        forall(between(2, 70_000, _), tick(Agent, running)),
                        tick(Agent, success)
                      )).

:- end_tests(pure_nodes).
