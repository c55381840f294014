:- module(test_agents, []).
:- encoding(utf8).
:- use_module(library(plunit)).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(debug), [assertion/1]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2, select/4]).
:- use_module(library(readutil), [read_file_to_terms/3]).
:- use_module(library(time), [call_with_time_limit/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/goal_hooks).

/** <module> Agents: their life, their clocks, threads and snapshots */

statuses_at(Agent, Times, Statuses) :-
    findall(Status, ( member(Time, Times), set_time(Time), tick(Agent, Status) ), Statuses).

:- begin_tests(life).

test(freeing_halts_first, Events == [a, halt(a)]) :-
    define_tree(t, action(say(a, running))),
    new_agent(t, Agent),
    events(_),
    tick(Agent, _),
    once(( current_agent(Listed), Listed == Agent )),
    free_agent(Agent),
    \+ current_agent(Agent),
    events(Events).

test(a_freed_agent_is_gone, error(existence_error(agent, _))) :-
    define_tree(t, sequence([])),
    new_agent(t, Agent),
    free_agent(Agent),
    tick(Agent, _).

test(a_reset_goes_back_to_the_values_and_draws_of_the_start, Again == First) :-
    define_tree(t, one_shot(success_only, update([x := x + any(between(1, 1000000))])),
                [blackboard([var(x, integer, 0)])]),
    new_agent(t, Agent, [blackboard([x = 7])]),
    tick(Agent, _),
    blackboard_get(Agent, x, First),
    reset_agent(Agent),
    blackboard_get(Agent, x, 7),
    tick(Agent, _),
    blackboard_get(Agent, x, Again).

test(a_misspelt_option_is_refused, error(domain_error(agent_option, sead(1)))) :-
    define_tree(t, sequence([])),
    new_agent(t, _, [sead(1)]).

test(weights_set_the_odds) :-
    define_tree(t,
                random_selector([1, 3, 0], [update([]), update([x := x + 1]), update([x := -1])]),
                [blackboard([var(x, integer, 0)])]),
    new_agent(t, Agent, [seed(1)]),
    forall(between(1, 4000, _), tick(Agent, success)),
    blackboard_get(Agent, x, Count),
    assertion(between(2900, 3100, Count)).

:- end_tests(life).

:- begin_tests(clocks).

test(decimal_times_add_up_exactly, Statuses == [running, running, success]) :-
    define_tree(t, wait(0.2)),
    new_agent(t, Agent, [clock(test_clock)]),
    statuses_at(Agent, [0.1, 0.299, 0.3], Statuses).

test(the_clock_is_read_once_a_tick, Events == [1.0, 1.0]) :-
    Tell = action(do(( behavior_trees:tick_time(Now), goal_hooks:note(Now) ))),
    copy_term(Tell, TellAgain),
    define_tree(t, sequence([Tell, wait(0), TellAgain])),
    flag(readings, _, 1),
    new_agent(t, Agent, [clock([Reading]>>flag(readings, Reading, Reading + 1))]),
    events(_),
    tick(Agent, success),
    events(Events).

test(a_bad_clock_is_an_error, error(type_error(number, noon))) :-
    define_tree(t, wait(1)),
    new_agent(t, Agent, [clock(=(noon))]),
    tick(Agent, _).

test(a_clock_cannot_free_its_agent, error(permission_error(free, agent, _))) :-
    define_tree(t, wait(1)),
    new_agent(t, Agent, [clock([0]>>( nb_getval(clocked, Own), free_agent(Own) ))]),
    nb_setval(clocked, Agent),
    save_agent(Agent, _).

test(the_default_clock_moves, Status == success) :-
    define_tree(t, wait(0.01)),
    run_agent(t, Status, [rate(500)]).

test(a_tick_limit_leaves_the_agent_running, Status-Events == running-[a, a, a]) :-
    define_tree(t, action(say(a, running))),
    events(_),
    run_agent(t, Status, [rate(inf), max_ticks(3)]),
    events(Events).

test(a_time_limit_always_ends_a_run_with_a_halt) :-
    define_tree(t, action(do(true, running))),
    save_agent(t, AtRest),
    forall(between(1, 20, _),
           ( catch(call_with_time_limit(0.01, run_agent(t, _, [rate(inf)])), time_limit_exceeded,
                   true),
             assertion(save_agent(t, AtRest))
           )).

:- end_tests(clocks).

:- begin_tests(threads).

test(threads_take_turns_with_one_agent, Count == 2000) :-
    Slowly = ( behavior_trees:blackboard_get(n, N),
               M is N + 1,
               behavior_trees:blackboard_set(n, M)
             ),
    define_tree(t, action(do(Slowly)), [blackboard([var(n, integer, 0)])]),
    findall(Thread,
            ( between(1, 4, _), thread_create(forall(between(1, 500, _), tick(t, _)), Thread) ),
            Threads),
    maplist(thread_join, Threads),
    blackboard_get(t, n, Count).

test(waiting_for_a_turn_can_be_interrupted, Ball == time_limit_exceeded) :-
    thread_self(Me),
    define_tree(t, action(do(( thread_send_message(Me, inside), thread_get_message(leave) )))),
    thread_create(tick(t, _), Thread),
    thread_get_message(inside),
    catch(call_with_time_limit(0.05, halt_agent(t)), Ball, true),
    thread_send_message(Thread, leave),
    thread_join(Thread).

test(agents_that_wait_for_each_other_get_an_error, Refused == 1) :-
    Meet = ( flag(met, Met, Met + 1), repeat, flag(met, Count, Count), Count >= 2, ! ),
    flag(met, _, 0),
    forall(member(Own-Other, [left-right, right-left]),
           define_tree(Own, action(do(( Meet, behavior_trees:halt_agent(Other) ))))),
    thread_create(tick(left, _), Left),
    thread_create(tick(right, _), Right),
    aggregate_all(count,
                  ( member(Thread, [Left, Right]),
                    thread_join(Thread, Outcome),
                    Outcome = exception(error(permission_error(wait_for, agent, _), _))
                  ),
                  Refused).

:- end_tests(threads).

:- begin_tests(snapshots).

errand(sequence(with_true_memory,
                [ condition(if(Item = cup(_))),
                  update([ local(visits, integer, 0), visits := visits + 1,
                           nth1(2, pose) := any(between(1, 1000)), note := quote(seen("ü", 1.5))
                         ]),
                  wait(10),
                  action(say(Item, running))
                ]),
       [blackboard([var(pose, array(2, float), 0), var(note, any, none)])]).

through_text(Snapshot, Read) :-
    format(string(Text), "~k", [Snapshot]),
    term_string(Read, Text).

saved_errand(Snapshot) :-
    errand(Root, Options),
    define_tree(errand, Root, Options),
    new_agent(errand, Agent, [clock(test_clock), seed(5)]),
    statuses_at(Agent, [100, 104], [running, running]),
    save_agent(Agent, Snapshot).

test(an_agent_goes_on_where_it_was_saved, Events =@= [cup(_)]) :-
    saved_errand(Snapshot),
    ground(Snapshot),
    through_text(Snapshot, Read),
    set_time(0),
    restore_agent(Read, Agent, [clock(test_clock)]),
    save_agent(Agent, Snapshot),
    events(_),
    statuses_at(Agent, [5.9], _),
    events([]),
    statuses_at(Agent, [6], _),
    events(Events).

test(every_version_stays_readable,
     [ forall(member(File, ['fixtures/snapshot_v1.pl', 'fixtures/snapshot_v2.pl'])),
       Pose-Note == [0.0, 653.0]-seen("ü", 1.5)
     ]) :-
    saved_errand(_),
    module_property(test_agents, file(Here)),
    read_file_to_terms(File, [Snapshot], [relative_to(Here), encoding(utf8)]),
    restore_agent(Snapshot, Agent, [clock(test_clock)]),
    save_agent(Agent, Migrated),
    saved_errand(Migrated),
    blackboard_get(Agent, pose, Pose),
    blackboard_get(Agent, note, Note).

test(undeclared_keys_are_saved_too, Value == [1, 2]) :-
    define_tree(t, sequence([])),
    blackboard_set(t, route(home), [1, 2]),
    save_agent(t, Snapshot),
    restore_agent(Snapshot, Agent),
    blackboard_get(Agent, route(home), Value).

test(any_term_comes_back,
     [ forall(member(Value, [ _{x:1}, Tag{in:_{x:X}, tag:Tag, x:X}, point{x:1}, f(g(), _),
                              ['$variable'(0), _], '$dict'(_, []), '$compound'(f, [_])
                            ])),
       Back =@= Value
     ]) :-
    define_tree(t, sequence([])),
    blackboard_set(t, key, Value),
    save_agent(t, Snapshot),
    ground(Snapshot),
    through_text(Snapshot, Read),
    restore_agent(Read, Agent),
    blackboard_get(Agent, key, Back).

test(a_restored_member_resets_to_its_own_draws, Again == First) :-
    define_tree(t, sequence([]), [blackboard([var(x, integer, any(between(1, 1000000)))])]),
    new_population(t, 3, Population, [seed(1)]),
    population_agent(Population, 3, Member),
    blackboard_get(Member, x, First),
    save_agent(Member, Snapshot),
    restore_agent(Snapshot, Agent),
    reset_agent(Agent),
    blackboard_get(Agent, x, Again).

test(a_changed_tree_is_refused, error(domain_error(snapshot_of_current_tree, t))) :-
    define_tree(t, action(a)),
    save_agent(t, Snapshot),
    define_tree(t, action(b)),
    restore_agent(Snapshot, _).

test(a_later_version_is_refused, error(domain_error(snapshot_version, 3))) :-
    restore_agent(agent_snapshot(3, []), _).

test(a_lost_clock_is_asked_for, error(existence_error(clock, errand))) :-
    saved_errand(Snapshot),
    restore_agent(Snapshot, _).

test(a_stream_cannot_be_saved, error(permission_error(save, stream, _))) :-
    define_tree(t, sequence([])),
    open_string("", Stream),
    blackboard_set(t, log, Stream),
    call_cleanup(save_agent(t, _), close(Stream)).

test(a_running_action_under_an_idle_parent_is_refused, error(domain_error(agent_snapshot, _))) :-
    define_tree(t, inverter(action(say(a, running)))),
    save_agent(t, agent_snapshot(2, Fields)),
    once(select(agent(_), Fields, agent(state(0, [], [running(2, 1)], [])), Damaged)),
    restore_agent(agent_snapshot(2, Damaged), _).

:- end_tests(snapshots).
