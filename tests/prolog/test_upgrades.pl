:- module(test_upgrades, []).
:- encoding(utf8).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(plunit)).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/goal_hooks).
:- use_module(support/random_trees, [random_tree/3]).
:- use_module(support/rounds, [rounds/2]).

/** <module> Moving agents, populations and snapshots to an edited tree */

:- dynamic done/1, under_way/1.

behavior_trees:user_condition(value(X, X)).
behavior_trees:user_action(go(Where), Status) :-
    ( first_tick -> note(start(Where)) ; true ),
    ( done(Where) -> Status = success ; Status = running ).
behavior_trees:user_action(nap, Status) :-
    run_in_thread(setup_call_cleanup(true, sleep(60), sleep(0.05)), Status, [halt(signal)]).
behavior_trees:user_halt(go(Where)) :-
    note(stop(Where)).

% The leaves of the random trees. Each run of an action must end once.
behavior_trees:user_condition(c(_, _)) :- random(3) > 0.
behavior_trees:user_condition(s(_, X)) :- between(1, 2, N), ignore(X = N).
behavior_trees:user_condition(one_of(_, [Plan|_], Plan)).
behavior_trees:user_condition(drawn(_)).
behavior_trees:user_score(worth(_), 1).
behavior_trees:user_node(erratic(_, _), Event, _, [], Command) :-
    ( Event = child(_, Command) -> true ; Command = tick(1) ).
behavior_trees:user_action(a(_, _), Status) :-
    (   first_tick
    ->  flag(runs, Run, Run + 1),
        set_action_state(Run),
        assertz(under_way(Run))
    ;   true
    ),
    ( random(3) > 0 -> Status = running ; Status = success, end_run ).
behavior_trees:user_halt(a(_, _)) :-
    end_run.

end_run :-
    ( action_state(Run), retract(under_way(Run)) -> true ; throw(ended_twice) ).

finish(Where) :-
    assertz(done(Where)).

started(Root, Options, Agent) :-
    retractall(done(_)),
    set_time(0),
    define_tree(t, Root, Options),
    new_agent(t, Agent, [clock(test_clock)]),
    tick(Agent, _),
    events(_).

% Each way gives an agent of the present definition.
upgraded(live, Agent, Edit, Agent, Dropped) :-
    call(Edit),
    upgrade_agent(Agent, Dropped).
upgraded(saved, Agent, Edit, Restored, Dropped) :-
    save_agent(Agent, Saved),
    format(string(Text), "~k", [Saved]),
    term_string(Read, Text),
    call(Edit),
    restore_agent(Read, Restored, [upgrade(true), dropped(Dropped), clock(test_clock)]).

way(live).
way(saved).

steps(Children, sequence(with_partial_memory, Children)).

% edit(Before, After, EventsOfTheUpgradeAndTheNextTick)
edit(action(go(a)), action(go(a)), []).
edit(action(go(a)), action(go(b)), [stop(a), start(b)]).
edit(action(go(a)), timeout(5, action(go(a))), []).
edit(timeout(5, action(go(a))), action(go(a)), []).
edit(action(go(a)), selector([condition(if(fail)), action(go(a))]), []).
edit(named(drive, action(go(a))), named(drive, action(go(b))), []).
edit(named(drive, action(go(a))), named(drive, action(say(b, running))), [stop(a), b]).
edit(parallel(success_on_all, [action(go(a)), action(go(b))]),
     parallel(success_on_all, [action(go(c)), action(go(a))]), [stop(b), start(c)]).
edit(parallel(success_on_all, [action(go(a)), action(go(b))]),
     sequence([action(go(a)), action(go(b))]), [stop(b)]).
edit(parallel(success_on_all, [named(steps, Steps), action(go(b))]), named(steps, After),
     [stop(a)]) :-
    steps([action(go(a))], Steps),
    steps([action(say(new, success)), action(go(b))], After).
edit(Before, After, Events) :-
    First = action(say(first, success)),
    steps([First, action(go(a))], Before),
    member(Children-Events, [ [action(say(new, success)), First, action(go(a))]-[],
                              [First, action(go(b))]-[stop(a), start(b)]
                            ]),
    steps(Children, After).
edit(action(go(a)), After, [stop(a), guard, start(a)]) :-    % a new step is not skipped
    steps([action(say(guard, success)), action(go(a))], After).
edit(Before, After, [stop(a), start(a)]) :-                  % a new binding is not skipped
    member(Old, [[condition(value(cup, _))], [condition(if(true))]]),
    append(Old, [action(go(a))], Steps),
    steps(Steps, Before),
    steps([condition(value(cup, X)), action(go(a)), action(say(X, success))], After).
edit(Before, After, []) :-                                  % unless it is still to come
    steps([action(go(a))], Before),
    steps([action(go(a)), condition(value(cup, X)), action(say(X, success))], After).
edit(with(value(a, X), action(go(X))), inverter(with(value(a, Y), action(go(Y)))), []).
edit(sequence([condition(value(action(go(a)), P)), call_tree(P)]),
     sequence([condition(if(true)), condition(value(action(go(a)), Q)), call_tree(Q)]), []).
edit(on_halt(action(say(tidy, success)), action(go(a))),
     on_halt(action(say(tidy, success)), action(go(b))), [stop(a), tidy, start(b)]).

gains_a_variable(Old, New) :-
    member(Before, [Go, on_halt(action(say(cancel, success)), Go)]),
    member(Go, [action(go(X)), action(go(a))]),
    member(Child-Root, [ C-with(value(a, X), C),
                         C-sequence(with_partial_memory, [condition(value(a, X)), C]),
                         C-sequence([condition(value(a, X)), C])
                       ]),
    % Of a sequence without memory, only the action keeps the value, and one with memory keeps only
    % the values that its later children used.
    ( Root = with(_, _) -> true ; \+ ground(Go) ),
    copy_term(Child-Root-Before, Old0-Old-Old0),
    Child = on_halt(action(say(cancel(X), success)), Go),
    New = Root.

:- begin_tests(nodes).

test(what_is_still_there_goes_on,
     [forall(( way(Way), edit(Old, New, Wanted) )), Events == Wanted]) :-
    started(Old, [], Agent0),
    upgraded(Way, Agent0, define_tree(t, New, [blackboard([var(added, integer, 0)])]), Agent, _),
    tick(Agent, _),
    events(Events).

test(bindings_follow_their_variables, [forall(way(Way)), Events == [use(cup)]]) :-
    steps([condition(value(cup, X)), action(go(a)), action(say(use(X), success))], Old),
    steps([ condition(value(_, _)), condition(value(cup, Y)), action(go(a)),
            action(say(use(Y), success))
          ], New),
    started(Old, [], Agent0),
    upgraded(Way, Agent0, define_tree(t, New), Agent, []),
    finish(a),
    tick(Agent, success),
    events(Events).

test(a_cooldown_keeps_its_start, [forall(way(Way)), Statuses == [failure, success]]) :-
    started(cooldown(5, sequence([])), [], Agent0),
    upgraded(Way, Agent0, define_tree(t, cooldown(6, sequence([]))), Agent, []),
    findall(Status, ( member(Time, [5.5, 6]), set_time(Time), tick(Agent, Status) ), Statuses).

test(a_halt_gets_the_old_arguments, Events == [stop(a)]) :-
    started(named(drive, action(go(a))), [], Agent),
    upgraded(live, Agent, define_tree(t, named(drive, action(go(b)))), _, _),
    halt_agent(Agent),
    events(Events).

test(what_was_dropped_is_told, [forall(way(Way)), Dropped == Wanted]) :-
    started(sequence([one_shot(success_only, sequence([])), action(go(a))]), [], Agent),
    upgraded(Way, Agent, define_tree(t, wait(1)), _, Dropped),
    Wanted = [ forgotten(place(t, [1], one_shot(success_only))),
               halted(place(t, [2], action(go(a))))
             ].

test(a_clean_up_that_is_gone_finishes_and_holds_its_successor_back,
     Events-Stopped == [stop(a), start(brake), waited, start(b)]-true) :-
    Options = [blackboard([var(stopped, boolean, false)])],
    started(on_halt(sequence([action(go(brake)), update([stopped := true])]), action(go(a))),
            Options, Agent),
    upgraded(live, Agent, define_tree(t, on_halt(sequence([]), action(go(b))), Options), _, _),
    tick(Agent, running),
    note(waited),
    finish(brake),
    tick(Agent, running),
    events(Events),
    blackboard_get(Agent, stopped, Stopped).

test(so_does_that_of_a_plan_that_has_changed,
     [ forall(member(End-Last, [stop-[], tick-[waited, start(b)]])),
       Events == [start(brake)|Last]
     ]) :-
    define_tree(part, on_halt(action(go(brake)), action(go(a)))),
    started(call_tree(insert(part)), [], Agent),
    define_tree(part, on_halt(action(go(brake)), action(go(b)))),
    upgraded(live, Agent, define_tree(t, call_tree(insert(part))), _, [halted(_)]),
    (   End == stop
    ->  finish(brake),
        stop_agent(Agent, [rate(inf), timeout(0)])
    ;   tick(Agent, running),
        note(waited),
        finish(brake),
        tick(Agent, running)
    ),
    events([stop(a)|Events]).

test(a_plan_that_moves_takes_its_clean_up_along, Events == [stop(a), start(brake), stop(brake)]) :-
    Plan = on_halt(action(go(brake)), action(go(a))),
    started(call_tree(Plan), [], Agent),
    halt_agent(Agent),
    upgraded(live, Agent, define_tree(t, inverter(call_tree(Plan))), _, []),
    free_agent(Agent),
    events(Events).

% The first comparison of the plans overflows, as it can near the end of the stack.
test(an_error_before_the_halts_costs_none,
     [ cleanup(unwrap_predicate(bt_core_matching:same_nodes/2, overflow)),
       Events == [stop(b), stop(a)]
     ]) :-
    Plan = call_tree(action(go(a))),
    started(parallel(success_on_all, [Plan, action(go(b))]), [], Agent),
    define_tree(t, parallel(success_on_all, [Plan, action(go(c))])),
    flag(comparisons, _, 0),
    wrap_predicate(bt_core_matching:same_nodes(_, _), overflow, Compare,
                   ( flag(comparisons, 0, 1) -> throw(error(resource_error(stack), _)) ; Compare )),
    catch(upgrade_agent(Agent, _), error(resource_error(stack), _), true),
    free_agent(Agent),
    events(Events).

test(an_edited_clean_up_has_its_bindings_at_once,
     [forall(( way(Way), gains_a_variable(Old, New) )), Events == [stop(a), cancel(a)]]) :-
    started(Old, [], Agent0),
    upgraded(Way, Agent0, define_tree(t, New), Agent, []),
    halt_agent(Agent),
    events(Events).

test(so_does_the_thread_of_an_action_that_is_gone) :-
    started(action(nap), [], Agent),
    upgraded(live, Agent, define_tree(t, wait(1)), _, _),
    stop_agent(Agent, [rate(200), timeout(60)]).

test(freeing_halts_such_a_clean_up, Events == [stop(a), start(brake), stop(brake)]) :-
    started(on_halt(action(go(brake)), action(go(a))), [], Agent),
    upgraded(live, Agent, define_tree(t, wait(1)), _, _),
    free_agent(Agent),
    events(Events).

test(between_random_trees_every_action_ends_once, Left == []) :-
    rounds(25, Rounds),
    forall(between(1, Rounds, Seed),
           ( set_random(seed(Seed)),
             random_tree(everything, A, [trees(PartsA)|Options]),
             random_tree(everything, B, [trees(PartsB)|_]),
             forall(member(Name-Part, PartsA), define_tree(Name, Part, Options)),
             define_tree(t, A, Options),
             new_agent(t, Agent, [clock(test_clock), seed(Seed)]),
             set_time(0),
             forall(member(Parts-Root, [ []-parallel(success_on_all, [B, A]), []-selector([A, B]),
                                         PartsB-B, []-timeout(9, B), []-A
                                       ]),
                    ( tick(Agent, _),
                      tick(Agent, _),
                      forall(member(Name-Part, Parts), define_tree(Name, Part, Options)),
                      define_tree(t, Root, Options),
                      upgrade_agent(Agent)
                    )),
             tick(Agent, _),
             free_agent(Agent)
           )),
    findall(Run, under_way(Run), Left).

test(an_action_that_comes_under_a_solution_is_listed_as_halted,
     [forall(member(Node, [with, for_some, for_each])), Events == [stop(a), start(a)]]) :-
    started(sequence([condition(value(a, X)), action(go(X))]), [], Agent),
    New =.. [Node, value(a, Y), action(go(Y))],
    upgraded(live, Agent, define_tree(t, New), _, [halted(_)]),
    tick(Agent, _),
    events(Events).

test(an_exception_halts_a_clean_up_of_the_former_tree, Events == [stop(brake), caught]) :-
    started(on_halt(action(go(brake)), action(go(a))), [], Agent),
    upgraded(live, Agent, define_tree(t, action(do(throw(oops)))), _, _),
    events(_),
    catch(tick(Agent, _), oops, note(caught)),
    events(Events).

test(such_a_clean_up_does_not_undo_a_write_to_its_agent, Value == set) :-
    Write = ( nb_getval(upgraded, Own), behavior_trees:blackboard_set(Own, key, set) ),
    steps([action(go(brake)), action(do(Write))], CleanUp),
    started(on_halt(CleanUp, action(go(a))), [], Agent),
    nb_setval(upgraded, Agent),
    blackboard_set(Agent, key, unset),
    upgraded(live, Agent, define_tree(t, action(go(b))), _, _),
    finish(brake),
    tick(Agent, _),
    blackboard_get(Agent, key, Value).

test(a_snapshot_opens_although_its_plan_has_changed, Dropped-Events == [nodes]-[start(a)]) :-
    define_tree(step, action(go(a))),
    started(call_tree(insert(step)), [], Agent0),
    upgraded(saved, Agent0, define_tree(step, timeout(9, action(go(a)))), Agent, Dropped),
    tick(Agent, _),
    events(Events).

:- end_tests(nodes).

:- begin_tests(variables).

test(a_value_is_kept_where_it_fits,
     [forall(way(Way)), Values-Dropped == [b=0, a=7.0, n=1]-[variable(b), variable(gone)]]) :-
    started(wait(1), [blackboard([var(a, integer, 7), var(b, integer, 9), var(gone, any, x)])],
            Old),
    upgraded(Way, Old,
             define_tree(t, wait(1), [blackboard([ var(b, between(0, 3), 0), var(a, float, 0),
                                                   var(n, integer, 1)
                                                 ])]),
             Agent, Dropped),
    findall(Key=Value, blackboard_get(Agent, Key, Value), Values).

test(an_undeclared_key_may_become_declared, [forall(way(Way)), Values == [hp=3]]) :-
    started(wait(1), [], Old),
    blackboard_set(Old, hp, 3),
    upgraded(Way, Old, define_tree(t, wait(1), [blackboard([var(hp, integer, 0)])]), Agent, []),
    findall(Key=Value, blackboard_get(Agent, Key, Value), Values).

test(version_1_keeps_its_variables,
     Note-Dropped == seen("ü", 1.5)-[nodes, variable(visits), variable(pose)]) :-
    module_property(test_upgrades, file(Here)),
    read_file_to_terms('fixtures/snapshot_v1.pl', [Snapshot], [relative_to(Here), encoding(utf8)]),
    define_tree(errand, wait(1), [blackboard([var(note, any, none)])]),
    restore_agent(Snapshot, Agent, [clock(test_clock), upgrade(true), dropped(Dropped)]),
    blackboard_get(Agent, note, Note).

test(a_population, [forall(way(Way)), Values == [11, 12, 13]]) :-
    Options = [blackboard([var(x, integer, 0)])],
    define_tree(t, update([x := x + 1]), Options),
    new_population(t, 3, Old),
    population_set(Old, x, [1, 2, 3]),
    upgraded(Way, Old, define_tree(t, update([x := x + 10]), Options), Population, []),
    tick_population(Population),
    population_get(Population, x, Values).

test(a_new_seed_gives_the_draws_of_a_new_agent, Again == First) :-
    define_tree(t, update([x := any(between(1, 1000000))]), [blackboard([var(x, integer, 0)])]),
    new_agent(t, Agent, [seed(7)]),
    tick(Agent, _),
    blackboard_get(Agent, x, First),
    tick(t, _),
    set_agent_seed(t, 7),
    tick(t, _),
    blackboard_get(t, x, Again).

:- end_tests(variables).

:- begin_tests(default_agents).

define(Root) :-
    define_tree(d, Root, [blackboard([var(odometer, integer, 0)]), upgrade(true)]).

test(a_loop_goes_on, Status-Odometer-Events == running-42-[start(a), stop(a), start(b)]) :-
    retractall(test_upgrades:done(_)),
    define_tree(d, wait(0)),
    define(action(go(a))),
    blackboard_set(d, odometer, 42),
    events(_),
    run_agent(d, Status, [rate(inf), max_ticks(3), after_tick(define(action(go(b))))]),
    blackboard_get(d, odometer, Odometer),
    events(Events).

test(from_its_own_hook_it_waits_for_the_end_of_the_tick, Events == [start(a), stop(a)]) :-
    define_tree(d, wait(0)),
    define(sequence([action(do(test_upgrades:define_later)), action(go(a))])),
    events(_),
    tick(d, running),
    events(Events).

test(an_inserted_tree_may_change_too, Events == [start(a)]) :-
    define_tree(d, wait(0)),
    define_tree(part, action(go(a))),
    define(insert(part)),
    events(_),
    tick(d, running),
    define_tree(part, inverter(action(go(a)))),
    tick(d, running),
    events(Events).

test(one_that_cannot_be_made_changes_nothing, Root-Events == action(go(a))-[]) :-
    define(action(go(a))),
    tick(d, running),
    events(_),
    catch(define(insert(missing)), error(existence_error(behavior_tree, missing), _), true),
    tick(d, running),
    current_tree(d, Root),
    events(Events).

:- end_tests(default_agents).

define_later :-
    define_tree(d, wait(1), [upgrade(true)]).
