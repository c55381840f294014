:- module(test_world_hooks, []).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/goal_hooks).

/** <module> Worlds, births and deaths together with hooks, clean-ups, snapshots and upgrades */

:- dynamic hit/0.

behavior_trees:user_action(in_thread(Goal), Status) :-
    run_in_thread(Goal, Status, [halt(signal)]).

% Gives X its value while the tree is ticked, as a hook does.
with_box(X, Node, sequence([condition(if(X = box(1))), Node])).

define_meadow(Type) :-
    define_tree(field, update([grass := grass + 2]), [blackboard([var(grass, Type, 0)])]),
    define_tree(cow, action(say(graze, running)), [shared([var(grass, Type, 0)])]).

define_settlers(More) :-
    define_tree(t, update([spawn([])]),
                [ blackboard([ const(homes, [10, 20]), var(home, integer, nth1(self, homes))
                             | More
                             ])
                ]).

:- begin_tests(bound_variables).

test(one_is_stored_in_the_world_and_compared_with_it, Last-Status == box(1)-success) :-
    define_tree(w, update([]), [blackboard([var(last, any, none)])]),
    with_box(X, sequence([update([last := X]), check(last == X)]), Root),
    define_tree(t, Root, [shared([var(last, any, none)])]),
    new_agent(w, World),
    new_agent(t, Agent, [world(World)]),
    tick(Agent, Status),
    blackboard_get(World, last, Last).

test(one_is_stored_in_a_child, Held == [none, box(1)]) :-
    with_box(X, update([spawn([held := X])]), Root),
    define_tree(t, Root, [blackboard([var(held, any, none)])]),
    new_population(t, 1, Population),
    tick_population(Population),
    population_get(Population, held, Held).

:- end_tests(bound_variables).

:- begin_tests(deaths).

test(a_clean_up_begins_although_the_last_tick_raised, Events == [hold, halt(hold), release]) :-
    define_tree(t, parallel(success_on_all,
                            [ on_halt(action(say(release, success)), action(say(hold, running))),
                              update([die]), action(do(throw(oops)))
                            ])),
    new_population(t, 1, Population),
    events(_),
    catch(tick_population(Population), oops, true),
    events(Events).

test(the_tick_does_not_wait_for_a_thread) :-
    thread_self(Me),
    message_queue_create(Gate),
    Work = setup_call_cleanup(thread_send_message(Me, begun), sleep(60),
                              ( thread_get_message(Gate, go), thread_send_message(Me, ended) )),
    define_tree(t, selector([ sequence([condition(if(test_world_hooks:hit)), update([die])]),
                              action(in_thread(Work))
                            ])),
    new_population(t, 1, Population),
    tick_population(Population),
    thread_get_message(begun),
    setup_call_cleanup(assertz(test_world_hooks:hit), tick_population(Population),
                       retractall(test_world_hooks:hit)),
    thread_send_message(Gate, go),
    thread_get_message(ended).

test(a_member_may_die_in_its_clean_up, [forall(member(End, [stop, upgrade])), Living == 0]) :-
    Later = sequence(with_partial_memory, [wait(1), update([die])]),
    define_tree(t, on_halt(Later, action(say(hold, running)))),
    set_time(0),
    new_population(t, 1, Population, [clock(test_clock)]),
    tick_population(Population),
    (   End == stop
    ->  population_agent(Population, 1, Member),
        stop_agent(Member, [rate(inf), before_tick(set_time(2))])
    ;   define_tree(t, wait(9)),
        upgrade_agent(Population),
        set_time(2),
        tick_population(Population)
    ),
    population_aggregate(Population, count, Living).

:- end_tests(deaths).

:- begin_tests(world_upgrades).

test(an_inhabitant_of_a_world_that_has_gone_stays_as_it_is,
     Formal-Events == existence_error(agent, world)-[graze, raised, halt(graze)]) :-
    define_meadow(integer),
    new_population(cow, 1, Herd, [world(field)]),
    events(_),
    tick_population(Herd),
    define_meadow(integer),
    catch(upgrade_agent(Herd), error(Formal, _), note(raised)),
    free_population(Herd),
    events(Events).

test(a_shared_type_may_change_between_saving_and_restoring, Dropped-Grass == []-4) :-
    define_meadow(between(0, 9)),
    new_agent(field, Field),
    new_population(cow, 1, Herd, [world(Field)]),
    tick(Field, _),
    save_agent([Field, Herd], Snapshot),
    define_meadow(between(0, 99)),
    restore_agent(Snapshot, [World, Cows], [upgrade(true), dropped(Dropped)]),
    tick(World, _),
    tick_population(Cows),
    population_get(Cows, grass, [Grass]).

test(a_child_needs_no_initial_value_of_its_own,
     Homes-Kept-Places == [10, 20, 10, 20]-Homes-[1, 2, 3, 4]) :-
    define_settlers([]),
    new_population(t, 2, Population),
    tick_population(Population),
    save_agent(Population, Snapshot),
    restore_agent(Snapshot, Copy),
    population_get(Copy, home, Homes),
    define_settlers([var(place, integer, self)]),
    upgrade_agent(Population),
    population_get(Population, home, Kept),
    population_get(Population, place, Places).

:- end_tests(world_upgrades).
