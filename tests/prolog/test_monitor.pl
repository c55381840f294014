:- module(test_monitor, []).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [last/2, member/2, nth1/3, numlist/3]).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/monitor').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module('../../prolog/behavior_trees/verify').

:- dynamic heard/1.
:- thread_local listening/0.
:- multifile user:message_hook/3.

user:message_hook(behavior_trees(Message), warning, _) :-
    listening,
    assertz(heard(Message)).

:- meta_predicate heard(0, -).

heard(Goal, Heard) :-
    retractall(heard(_)),
    setup_call_cleanup(assertz(listening), once(Goal), retractall(listening)),
    findall(Each, retract(heard(Each)), Heard).

note(Spec, Tick) :-
    assertz(heard(Spec-Tick)).

ticks(Agent, Count) :-
    forall(between(1, Count, _), tick(Agent, _)).

counter(Name, Declarations) :-
    counter(Name, Declarations, []).

counter(Name, Declarations, Options) :-
    define_tree(Name, named(count, update([x := (x + 1) mod 10])),
                [blackboard([var(x, between(0, 9), 0)|Declarations])|Options]).

verdicts(Agent, Key, Count, Verdicts) :-
    findall(Verdict,
            ( between(1, Count, _), tick(Agent, _), blackboard_get(Agent, Key, Verdict) ),
            Verdicts).

first_verdict(Spec, Tick-Verdict) :-
    counter(counter, [monitor(m, Spec)]),
    verdicts(counter, m, 30, Verdicts),
    once(( nth1(Tick, Verdicts, Verdict), Verdict \== pending ; Tick-Verdict = never-pending )).

:- begin_tests(monitor_declared).

test(a_verdict_comes_as_soon_as_it_is_certain,
     [ forall(member(Spec-Expected,
                     [ invariant(x < 3) - (3-violated),
                       invariant(x < 10) - (never-pending),
                       ltl(eventually(x =:= 4)) - (4-holds),
                       ltl(eventually(0, 2, x =:= 4)) - (3-violated),
                       ltl(always(implies(x =:= 2, next(false)))) - (2-violated),
                       ltl((always(x < 10), eventually(x >= 10))) - (1-violated),
                       ltl(always(implies(x =:= 5, once(0, 2, x =:= 2)))) - (5-violated),
                       invariant(x > before(x)) - (10-violated),
                       ltl(always(0, 4, status(count, success))) - (5-holds),
                       fair([x > 7], ltl(eventually(x > 7))) - (1-holds)
                     ])),
       Found == Expected
     ]) :-
    first_verdict(Spec, Found).

test(rules_about_many_things_need_no_product, Found == 22-violated) :-
    numlist(0, 19, Numbers),
    foldl([N, Rest, (implies(x + N =:= 2, eventually(0, 20, x + N < 0)), Rest)]>>true,
          Numbers, true, Rules),
    first_verdict(ltl(always(Rules)), Found0),
    assertion(Found0 == 21-violated),
    first_verdict(ltl(always(implies(x =:= 2, eventually(0, 20, x < 0)))), Found).

test(nested_windows_need_no_state_for_each_start, Found == 30-violated) :-
    first_verdict(ltl(always(eventually(0, 25, always(0, 20, x > 0)))), Found).

test(before_reads_arrays_terms_transients_and_derived_values, Verdicts == [pending, violated]) :-
    Spec = invariant(( before(nth0(1, a)) < nth0(1, a), before(t) =:= 7, before(d) =:= d - 1,
                       before(f) < f, before(thing) \== thing
                     )),
    define_tree(all_sorts, update([nth0(1, a) := nth0(1, a) + 1, t := 1, f := f + 1, thing := b]),
                [ blackboard([ var(a, array(2, integer), 0), transient(t, integer, 7),
                               var(f, float, 0.5), var(thing, any, g(a)), derived(d, nth0(1, a)),
                               monitor(m, Spec)
                             ])
                ]),
    start_monitor(all_sorts, [specifications([Spec]), on_violation(note)]),
    heard(with_trace(all_sorts, verdicts(all_sorts, m, 2, Verdicts), Ticks), Heard),
    assertion(Heard == [Spec-2]),
    assertion(check_trace(all_sorts, Ticks, Spec, violated(2))).

test(ctl_is_refused, error(domain_error(linear_specification, ctl(ag(x < 3))))) :-
    counter(refused, [monitor(m, ctl(ag(x < 3)))]).

test(a_huge_automaton_is_refused, error(resource_error(monitor_transitions(_)))) :-
    counter(refused, [monitor(m, ltl(eventually(0, 5_000_000, x =:= 3)))]).

test(a_formula_without_a_verdict_is_pointed_out, Heard == [never_decided(counter, Spec)]) :-
    Spec = ltl(always(eventually(x =:= 0))),
    heard(counter(counter, [monitor(m, Spec)]), Heard).

test(it_is_read_only, error(permission_error(write, blackboard_variable, m))) :-
    counter(counter, [monitor(m, invariant(x < 3))]),
    blackboard_set(counter, m, pending).

test(only_a_monitor_is_rearmed, error(existence_error(monitor, x))) :-
    define_tree(refused, update([rearm(x)]), [blackboard([var(x, boolean, true)])]).

test(it_reads_earlier_monitors, Verdicts == [pending, violated]) :-
    counter(counter, [monitor(m, invariant(x < 2)), monitor(n, invariant(m == pending))]),
    verdicts(counter, n, 2, Verdicts).

test(it_does_not_read_itself, error(permission_error(read, monitor, m))) :-
    counter(refused, [monitor(m, invariant(d)), derived(d, m == pending)]).

watchdog :-
    define_tree(watchdog,
                selector([ sequence([ check(progress == violated),
                                      named(recover, update([stuck := false, rearm(progress)]))
                                    ]),
                           sequence([check(\+ stuck), named(move, update([]))])
                         ]),
                [ blackboard([monitor(progress, ltl(always(eventually(0, 2, ticked(move)))))]),
                  environment([var(stuck, boolean, true)]),
                  environment_update([stuck := (stuck ; maybe(0.1))])
                ]).

test(a_tree_that_reacts_to_its_monitor_is_proved) :-
    watchdog,
    verify(watchdog, ltl(always(eventually(0, 3, (ticked(move) ; ticked(recover))))), holds),
    verify(watchdog, ltl(always(eventually(0, 2, (ticked(move) ; ticked(recover))))), Result),
    Result = violated(Ticks),
    new_agent(watchdog, Agent),
    replay_counterexample(Agent, Ticks).

test(rearming_counts_the_present_tick,
     Verdicts == [pending, violated, pending, violated, pending]) :-
    define_tree(rearming, update([(m == violated -> rearm(m))]),
                [blackboard([var(p, boolean, false), monitor(m, ltl(eventually(0, 1, p)))])]),
    verdicts(rearming, m, 5, Verdicts).

deadline(Ticks, monitor(m, ltl(eventually(0, Ticks, x > 9)))).

% It needs a variable of each hidden kind.
steady(monitor(n, invariant((ticked(count), x \== before(x))))).

test(a_snapshot_holds_it_and_a_reset_clears_it,
     [Rest, Again] == [[pending, violated], [pending]]) :-
    deadline(3, Monitor),
    steady(Steady),
    counter(counter, [Monitor, Steady]),
    ticks(counter, 2),
    save_agent(counter, Snapshot),
    restore_agent(Snapshot, Copy),
    verdicts(Copy, m, 2, Rest),
    reset_agent(Copy),
    verdicts(Copy, m, 1, Again).

test(an_upgrade_keeps_it_only_if_it_is_the_same,
     [ forall(member(Bound-Lost-Expected,
                     [3-[]-[pending, violated], 2-[variable(m)]-[pending, pending]])),
       Dropped-Verdicts == Lost-Expected
     ]) :-
    maplist(deadline, [3, Bound], [Old, New]),
    steady(Steady),
    counter(counter, [Old, Steady]),
    new_agent(counter, Agent),
    ticks(Agent, 2),
    counter(counter, [var(y, boolean, true), New, Steady]),
    upgrade_agent(Agent, Dropped),
    verdicts(Agent, m, 2, Verdicts).

test(each_member_of_a_population_has_its_own, Verdicts == [pending, violated, pending]) :-
    counter(counter, [monitor(m, invariant(x =\= 5))]),
    new_population(counter, 3, Population, []),
    population_set(Population, x, [0, 4, 6]),
    tick_population(Population, [ticks(2), threads(2)]),
    population_get(Population, m, Verdicts).

crowd(Declarations) :-
    define_tree(crowd, update([x := x + self, total := total + 1]),
                [ shared([var(total, integer, 0)]),
                  blackboard([ var(x, float, 0), var(y, float, 0),
                               derived(near, count(other, within(2.5), true))
                             | Declarations
                             ]),
                  space(plane(x, y))
                ]).

test(it_reads_what_is_shared_and_its_neighbours, Verdicts == [violated, pending]) :-
    crowd([monitor(m, invariant((total =:= before(total) + 1, near > 0, of(1, x) > 0)))]),
    new_population(crowd, 2, Population, []),
    tick_population(Population, [ticks(2)]),
    population_set(Population, x, [0, 4]),
    tick_population(Population, [ticks(1)]),
    population_get(Population, m, Both),
    assertion(Both == [violated, violated]),
    reset_agent_of(Population, 2),
    population_get(Population, m, Verdicts).

reset_agent_of(Population, Index) :-
    population_agent(Population, Index, Agent),
    reset_agent(Agent).

test(it_keeps_no_copy_of_its_neighbours,
     [ forall(member(Test, [before(near) > 0, before(of(1, x)) > 0])),
       error(domain_error(proposition, _))
     ]) :-
    crowd([monitor(m, invariant(Test))]).

test(an_outside_monitor_sees_no_neighbours, error(domain_error(proposition, _))) :-
    crowd([]),
    new_population(crowd, 2, Population, []),
    start_monitor(Population, [specifications([invariant(near > 0)])]).

test(it_is_not_shared, error(permission_error(declare, monitor, m))) :-
    define_tree(refused, sequence([]), [shared([monitor(m, invariant(true))])]).

test(a_child_goes_on_from_its_parent_unless_rearmed, Verdicts == [violated, violated, pending]) :-
    define_tree(parent, update([(m == violated -> [spawn([]), spawn([rearm(m)])])]),
                [blackboard([monitor(m, invariant(false))])]),
    new_population(parent, 1, Population, []),
    tick_population(Population, [ticks(2)]),
    population_get(Population, m, Verdicts).

test(a_trace_has_the_verdict_and_nothing_else_of_it, Found == Expected) :-
    counter(counter, [monitor(m, invariant((ticked(count), before(x) < 1)))]),
    with_trace(counter, ticks(counter, 2), Ticks, [timing(false)]),
    findall(Event, ( member(tick(_, _, Events), Ticks), member(Event, Events) ), Found),
    Expected = [ value(x, 0), value(m, pending), enter(1), changed(x, 0, 1), leave(1, success),
                 enter(1), changed(x, 1, 2), leave(1, success), changed(m, pending, violated),
                 verdict(m, violated)
               ],
    assertion(check_trace(counter, Ticks, invariant(m == pending), violated(2))).

:- end_tests(monitor_declared).

:- begin_tests(monitor_watching).

test(the_trees_specifications_are_watched,
     Heard == [ctl_not_watched(watched, ctl(ef(x > 0))), violated(watched, 0, Low, 3)]) :-
    Low = named(low, invariant(x < 3)),
    counter(watched, [], [specifications([Low, ctl(ef(x > 0)), ltl(eventually(x > 1))])]),
    heard(( start_monitor(watched, []), ticks(watched, 20) ), Heard),
    findall(Verdict, monitor_verdict(watched, _, Verdict), Verdicts),
    assertion(Verdicts == [violated(3), holds]),
    stop_monitor(watched).

test(nothing_to_watch, error(existence_error(specification, counter))) :-
    counter(counter, []),
    start_monitor(counter, []).

test(a_bad_request_leaves_the_earlier_watch, Heard == [invariant(x < 2)-2]) :-
    watched_agent(invariant(x < 2), Agent),
    catch(start_monitor(Agent, [specifications([invariant(y < 2)])]),
          error(existence_error(_, y), _), true),
    heard(ticks(Agent, 3), Heard).

watched_agent(Spec, Agent) :-
    counter(counter, []),
    new_agent(counter, Agent),
    start_monitor(Agent, [specifications([Spec]), on_violation(note)]).

test(stopping, error(existence_error(monitor, Agent))) :-
    watched_agent(invariant(x < 2), Agent),
    stop_monitor(Agent),
    heard(ticks(Agent, 3), []),
    monitor_verdict(Agent, _, _).

test(a_freed_agent_can_be_stopped) :-
    watched_agent(invariant(x < 2), Agent),
    free_agent(Agent),
    stop_monitor(Agent).

test(a_reset_starts_a_new_run, Heard == [invariant(x < 2)-2, invariant(x < 2)-5]) :-
    watched_agent(invariant(x < 2), Agent),
    heard(( ticks(Agent, 3), reset_agent(Agent), ticks(Agent, 3) ), Heard).

test(it_goes_on_through_an_upgrade, Heard == [Spec-4]) :-
    Spec = ltl(eventually(0, 3, x > 9)),
    watched_agent(Spec, Agent),
    ticks(Agent, 2),
    define_tree(counter, sequence([]), [blackboard([var(y, float, 0), var(x, integer, 0)])]),
    upgrade_agent(Agent),
    heard(ticks(Agent, 5), Heard).

test(it_says_if_an_upgrade_ends_it) :-
    watched_agent(invariant(ticked(count)), Agent),
    define_tree(counter, sequence([])),
    upgrade_agent(Agent),
    heard(ticks(Agent, 2), [no_longer_watched(counter, invariant(ticked(count)), _)]).

test(a_name_is_followed_to_its_next_agent, Heard == [invariant(x < 2)-2]) :-
    counter(renewed, [], [specifications([invariant(x < 5)])]),
    start_monitor(renewed, [on_violation(note)]),
    counter(renewed, [], [specifications([invariant(x < 2)])]),
    heard(ticks(renewed, 9), Heard),
    stop_monitor(renewed),
    counter(renewed, [], [specifications([invariant(x < 1)])]),
    heard(ticks(renewed, 9), []).

note_member(_, Tick) :-
    violating_agent(Agent),
    blackboard_get(Agent, x, X),
    note(Agent-Tick, X).

test(a_population_is_watched_member_by_member, Heard == [Second-1-5, First-2-5]) :-
    counter(counter, []),
    new_population(counter, 3, Population, []),
    population_set(Population, x, [3, 4, 6]),
    maplist(population_agent(Population), [1, 2], [First, Second]),
    start_monitor(Population, [specifications([invariant(x =\= 5)]), on_violation(note_member)]),
    heard(tick_population(Population, [ticks(3)]), Heard),
    \+ violating_agent(_).

hand_over(_, _) :-
    violating_agent(Agent),
    agent_trace(Agent, Ticks),
    findall(Number, member(tick(Number, _, _), Ticks), Numbers),
    note(ticks, Numbers).

test(a_flight_recorder_has_the_violating_tick, Heard == [ticks-[5, 6, 7]]) :-
    counter(counter, []),
    new_agent(counter, Agent),
    start_monitor(Agent, [specifications([invariant(x < 7)]), on_violation(hand_over)]),
    start_trace(Agent, [keep(3)]),
    heard(ticks(Agent, 9), Heard).

test(an_exception_from_the_closure_ends_a_run, throws(stop(3))) :-
    counter(counter, []),
    new_agent(counter, Agent),
    start_monitor(Agent,
                  [specifications([invariant(x < 3)]), on_violation([_, N]>>throw(stop(N)))]),
    ticks(Agent, 9).

test(a_proposition_that_cannot_be_evaluated, error(evaluation_error(zero_divisor))) :-
    watched_agent(invariant(6 // (x - 2) < 9), Agent),
    ticks(Agent, 2).

:- end_tests(monitor_watching).

:- begin_tests(monitor_recorded).

test(a_write_between_ticks_comes_before_the_start, Verdict == pending) :-
    counter(counter, []),
    with_trace(counter, ( tick(counter, _), blackboard_set(counter, x, 7), tick(counter, _) ),
               Ticks),
    check_trace(counter, Ticks, invariant(x =:= before(x) + 1), Verdict).

test(the_end_of_a_list_of_ticks_is_refused, error(domain_error(start_of_trace, 2))) :-
    counter(counter, []),
    with_trace(counter, ticks(counter, 3), [_|Later]),
    check_trace(counter, Later, invariant(x > 0), _).

test(a_file_needs_no_tree, Verdicts == [violated(3), holds, pending, violated(2)]) :-
    define_tree(logged, named(step, update([x := x + 1, mode := (x > 1 -> fast ; slow)])),
                [blackboard([var(x, integer, 0), var(mode, oneof([slow, fast, lost]), slow)])]),
    with_trace(logged, ticks(logged, 4), Recorded),
    tmp_file(trace, File),
    save_trace(logged, Recorded, File),
    define_tree(logged, sequence([])),
    call_cleanup(load_trace(File, Tree, Ticks), delete_file(File)),
    maplist(check_trace(Tree, Ticks),
            [ invariant(x < 3), ltl(eventually(status(step, success))), invariant(mode \== lost),
              invariant(mode == before(mode))
            ],
            Verdicts).

test(a_counterexample_is_a_recording, Verdict == violated(Last)) :-
    counter(counter, []),
    verify(counter, invariant(x < 4), violated(Ticks)),
    last(Ticks, tick(Last, _, _)),
    check_trace(counter, Ticks, invariant(x < 4), Verdict).

:- end_tests(monitor_recorded).
