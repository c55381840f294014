:- module(test_verify, []).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [last/2, member/2, numlist/3]).
:- use_module(library(plunit)).
:- use_module(library(prolog_code), [comma_list/2]).
:- use_module(library(time), [call_with_time_limit/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/draw', [print_tree/2]).
:- use_module('../../prolog/behavior_trees/verify').

:- dynamic hook_called/1.

behavior_trees:user_action(noted(Name), running) :-
    assertz(hook_called(Name)).
behavior_trees:user_halt(noted(Name)) :-
    assertz(hook_called(halt(Name))).

behavior_trees:user_node(until_failure, Event, _, [], Command) :-
    (   Event = child(_, Status),
        Status \== success
    ->  Command = Status
    ;   Command = tick(1)
    ).
behavior_trees:user_node(every(Period), tick(_), State0, State, Command) :-
    (   State0 == []
    ->  Count = 1
    ;   Count is State0 + 1
    ),
    State is Count mod Period,
    (   State =:= 0
    ->  Command = success
    ;   Command = failure
    ).
behavior_trees:user_node(finally, tick(_), _, armed, tick(1)).
behavior_trees:user_node(finally, child(1, Status), State, State, Status).
behavior_trees:user_node(finally, halt, armed, [], clean_up(2)).
behavior_trees:user_node(reader, _, State, State, Status) :-
    blackboard_get(s, Status).
behavior_trees:user_node(gambler, _, State, State, Status) :-
    (   random(2) =:= 0
    ->  Status = success
    ;   Status = failure
    ).

% A result is `holds`, unknown(Limit), or the number of ticks, as loop(Count) if they end in a loop.
outcomes(Root, Options, Specs, Outcomes) :-
    define_tree(subject, Root, [specifications(Specs)|Options]),
    verify_all(subject, Results),
    maplist(outcome, Results, Outcomes).

outcome(violated(Ticks), Outcome) =>
    length(Ticks, Count),
    (   member(tick(_, _, Events), Ticks),
        memberchk(loop_start, Events)
    ->  Outcome = loop(Count)
    ;   Outcome = Count
    ).
outcome(Result, Outcome) =>
    Outcome = Result.

states(Root, Options, Count) :-
    define_tree(subject, Root, Options),
    verify(subject, invariant(true), holds, [statistics(Statistics)]),
    get_dict(states, Statistics, Count).

refusal(Root, Spec, Formal) :-
    define_tree(subject, Root, [blackboard([var(s, oneof([success, failure]), success)])]),
    catch(verify(subject, Spec, _), error(Formal, _), true).

counter(Type) :-
    define_tree(counter, update([n := n + 1]), [blackboard([var(n, Type, 0)])]).

:- begin_tests(propositions).

test(a_variable_is_read_after_the_environment_update, Outcomes == [holds, holds, 1]) :-
    outcomes(update([e := 1]),
             [environment([var(e, between(0, 2), 0)]), environment_update([e := 2])],
             [invariant(e =:= 2), invariant(before(e) =\= 1), invariant(before(e) =:= 2)],
             Outcomes).

test(before_takes_any_expression, Outcomes == [holds, holds, holds, holds]) :-
    outcomes(update([nth0(i, a) := 1 - nth0(i, a), i := (i + 1) mod 2, t := 5]),
             [ blackboard([ var(i, between(0, 1), 0), var(a, array(2, between(0, 1)), 0),
                            derived(sum, nth0(0, a) + nth0(1, a)), transient(t, integer, 3)
                          ])
             ],
             [ invariant(before(nth0(i, a)) =\= nth0(before(i), a)),
               invariant(abs(sum - before(sum)) =:= 1),
               invariant(before(a) \== a),
               invariant((before(t) =:= 3, t =:= 5))
             ],
             Outcomes).

test(a_guard_protects_what_follows_it, Outcomes == [holds, holds]) :-
    Guarded = implies(before(i) < 2, before(nth0(i, a)) =:= 0),
    outcomes(update([i := (i + 1) mod 3]),
             [blackboard([var(i, between(0, 2), 0), var(a, array(2, integer), 0)])],
             [invariant(Guarded), ltl(always((i =:= 2 ; nth0(i, a) =:= 0 ; next(false))))],
             Outcomes).

test(any_visit_of_a_node_counts, Outcomes == [holds, 1]) :-
    outcomes(retry(2, action(try(_))), [],
             [ ctl(ef((status(action(try(_)), failure), status(action(_), success)))),
               invariant(iff(status(root, failure), status(action(_), failure)))
             ],
             Outcomes).

test(an_inserted_tree_can_be_named, Outcomes == [holds]) :-
    define_tree(part, action(a)),
    outcomes(sequence([condition(c), insert(part)]), [],
             [invariant(iff(ticked(insert(part)), status(condition(c), success)))], Outcomes).

test(terms_and_floats_are_exact, Outcomes == [holds, 2, holds, 3]) :-
    outcomes(update([old := new, new := quote(f(x)), level := min(1.0, level + 0.25)]),
             [blackboard([var(old, any, none), var(new, any, first), var(level, float, 0.0)])],
             [ invariant(old == before(new)), invariant(before(new) == first),
               ltl(eventually(3, 3, always(level =:= 1))), invariant(level < 0.75)
             ],
             Outcomes).

test(more_than_64_propositions, Outcomes == [holds, 70]) :-
    findall(eventually(n =:= N), between(1, 69, N), Formulas),
    comma_list(All, Formulas),
    outcomes(update([n := min(70, n + 1)]), [blackboard([var(n, integer, 0)])],
             [ltl(All), invariant(n < 70)], Outcomes).

:- end_tests(propositions).

:- begin_tests(logics).

test(a_first_tick_includes_its_choices, Outcomes == [1, holds, 1]) :-
    outcomes(update([x := any([0, 1])]), [blackboard([var(x, between(0, 1), 0)])],
             [ctl(eg(x =:= 1)), ctl(ex(eg(x =:= 1))), ctl(ex(before(x) =:= 1))], Outcomes).

test(long_bounds_are_cheap, Outcomes == [holds, 1000, holds, 1000]) :-
    outcomes(update([n := (n + 1) mod 1000]), [blackboard([var(n, integer, 0)])],
             [ ltl(always(eventually(0, 999, n =:= 0))), ltl(eventually(0, 999, n =:= 1000)),
               ltl(always(implies(n =:= 0, once(999, 999, n =:= 1)))),
               ltl(always(implies(n =:= 0, once(0, 998, n =:= 1))))
             ],
             Outcomes).

test(fairness_ends_an_endless_action, Outcomes == [loop(1), holds, holds]) :-
    Finishes = (\+ status(action(a), running)),
    outcomes(sequence([action(a), failure_is_success(action(b))]), [],
             [ ltl(eventually(ticked(action(b)) ; status(root, failure))),
               fair([Finishes], ltl(eventually(ticked(action(b)) ; status(root, failure)))),
               fair([status(action(a), success)], ctl(ag(af(ticked(action(b))))))
             ],
             Outcomes).

test(an_endless_tree_can_still_violate_liveness, Outcomes == [loop(1)]) :-
    outcomes(update([n := n + any([0, 1])]), [blackboard([var(n, integer, 0)])],
             [ltl(eventually(n > 0))], Outcomes).

:- end_tests(logics).

:- begin_tests(nodes).

test(a_timer_may_expire_in_any_later_tick, Outcomes == [holds, 2, loop(2)]) :-
    outcomes(wait(60), [],
             [ltl(status(root, running)), invariant(status(root, running)),
              ltl(eventually(status(root, success)))],
             Outcomes).

test(each_timed_decorator_is_explored, Outcomes == [2, 2, 2, holds]) :-
    outcomes(parallel(quorum(3, 3),
                      [ named(t, timeout(5, update([], running))), delay(5, named(d, check(true))),
                        named(c, cooldown(5, check(true)))
                      ]),
             [],
             [ invariant(\+ status(t, failure)), invariant(\+ ticked(d)),
               invariant(status(c, success)), ctl(ag(ef(status(c, success))))
             ],
             Outcomes).

test(a_random_selector_tries_every_weighted_order, Outcomes == [holds, holds, holds]) :-
    outcomes(random_selector([1, 0.001, 0], [action(a), action(b), action(c)]), [],
             [ invariant(\+ ticked(action(c))), ctl(ef((ticked(action(b)), \+ ticked(action(a))))),
               ctl(implies(status(root, failure), (ticked(action(a)), ticked(action(b)))))
             ],
             Outcomes).

test(a_custom_node_keeps_its_state, Outcomes == [holds, 3]) :-
    define_tree(clock(Period), custom(every(Period), [check(true)])),
    verify_all(clock(3), Results,
               [ specifications([ ltl(always(eventually(0, 2, status(root, success)))),
                                  invariant(status(root, failure))
                                ])
               ]),
    maplist(outcome, Results, Outcomes).

test(a_loop_within_a_tick_is_explored_once, Outcomes == [holds]) :-
    outcomes(custom(until_failure, [action(a)]), [], [invariant(\+ status(root, success))],
             Outcomes).

test(a_clean_up_sees_the_values_of_the_halt, Outcomes == [2]) :-
    outcomes(sequence([ condition(c), update([x := 1]),
                        custom(finally, [action(a), named(tidy, check(x =:= 1))])
                      ]),
             [blackboard([var(x, between(0, 1), 0)])], [invariant(\+ status(tidy, success))],
             Outcomes).

test(a_tick_that_never_ends_proves_nothing, Outcomes = [unknown(_)]) :-
    outcomes(custom(until_failure, [failure_is_success(condition(c))]), [], [invariant(false)],
             Outcomes).

test(choices_in_a_row_are_merged, Outcomes == [holds, 1]) :-
    findall(failure_is_success(action(a(N))), between(1, 16, N), Actions),
    outcomes(retry(5, inverter(parallel(success_on_all, Actions))), [],
             [invariant(\+ status(root, success)), invariant(status(root, running))], Outcomes).

test(a_wide_utility_selector_is_explored, Outcomes == [holds, holds]) :-
    numlist(1, 10, Keys),
    findall(action(a(Key)), member(Key, Keys), Actions),
    outcomes(utility_selector(Keys, Actions), [],
             [ ctl(ef((ticked(action(a(10))), \+ ticked(action(a(1)))))),
               invariant(implies(status(root, success), status(action(_), success)))
             ],
             Outcomes).

test(a_variable_that_is_written_first_is_no_state, Counts == [1, 10]) :-
    Options = [blackboard([var(x, between(0, 9), 0)])],
    states(sequence([update([x := any(between(0, 9))]), check(x > 1)]), Options, Written),
    states(sequence([check(x < 5), update([x := any(between(0, 9))])]), Options, Read),
    Counts = [Written, Read].

test(a_condition_may_have_any_solutions, Outcomes == [1, 2, holds, 1]) :-
    outcomes(for_each(item(X), with(way(X, Y), action(go(Y)))), [],
             [ invariant(ticked(action(_))), invariant(\+ halted(action(_))),
               invariant(implies(status(root, running), status(action(_), running))),
               invariant(\+ (status(action(_), success), status(action(_), failure)))
             ],
             Outcomes).

test(a_clean_up_holds_back_only_a_preemptive_selector, Outcomes == [holds, 2]) :-
    Spec = invariant(\+ (status(action(brake), running), ticked(action(grab)))),
    findall(Outcome,
            ( member(Kind, [preemptive_selector, selector]),
              Root =.. [Kind, [ sequence([condition(c), action(grab)]),
                                on_halt(action(brake), action(drive))
                              ]],
              outcomes(Root, [], [Spec], [Outcome])
            ),
            Outcomes).

test(a_variable_that_only_a_parameter_reads_is_state, forall(reads_n(Node))) :-
    outcomes(parallel(quorum(2, 2), [Node, update([n := 1])]), [blackboard([var(n, integer, 0)])],
             [invariant(\+ ticked(late))], Outcomes),
    assertion(Outcomes == [2]).

reads_n(repeat(n, named(late, check(true)))).
reads_n(random_selector([n, 1], [named(late, check(true)), check(true)])).
reads_n(utility_selector(scores([n, 0.5]), [named(late, check(true)), check(true)])).
reads_n(selector([running_is_failure(wait(n)), named(late, check(true))])).

test(only_a_draw_that_can_happen_is_explored, Outcomes == [holds, 1, holds]) :-
    outcomes(update([x := any([0, 1, 2], [1, 0.001, 0]), (maybe(0) -> x := 3)]),
             [blackboard([var(x, integer, 0)])],
             [invariant(x < 2), invariant(x < 1), ctl(ex(x =:= 0))], Outcomes).

:- end_tests(nodes).

:- begin_tests(counterexamples).

test(a_run_time_error_ends_the_trace, Number-Formal == 4-domain_error(between(0, 3), 4)) :-
    counter(between(0, 3)),
    verify(counter, ctl(ef(n =:= 1)), violated(Ticks)),
    last(Ticks, tick(Number, error, Events)),
    memberchk(raised(1, error(Formal, _)), Events).

test(replay_raises_that_error, error(domain_error(between(0, 3), 4))) :-
    counter(between(0, 3)),
    verify(counter, invariant(true), violated(Ticks)),
    replay_counterexample(counter, Ticks).

test(replay_leaves_the_agent_in_the_bad_state, X-Y == 7-3) :-
    define_tree(walk, update([y := y + any([0, 1])], (y > 2 -> running ; success)),
                [blackboard([var(x, between(0, 9), any(between(0, 9))), var(y, integer, 0)])]),
    verify(walk, invariant(x * y =\= 21), violated(Ticks)),
    new_agent(walk, Agent),
    replay_counterexample(Agent, Ticks),
    blackboard_get(Agent, x, X),
    blackboard_get(Agent, y, Y).

test(replay_fails_on_a_tree_that_goes_differently, fail) :-
    define_tree(changed, condition(c)),
    verify(changed, invariant(status(root, success)), violated(Ticks)),
    define_tree(changed, inverter(condition(c))),
    replay_counterexample(changed, Ticks).

test(replay_refuses_another_trace, error(domain_error(counterexample, _))) :-
    counter(integer),
    replay_counterexample(counter, [tick(1, success, [])]).

test(no_hook_is_called, Calls == []) :-
    outcomes(sequence([condition(c), action(noted(a))]), [],
             [ltl(always(implies(status(root, running), next(ticked(action(_)))))),
              invariant(\+ status(root, running))],
             [2, 1]),
    findall(Call, hook_called(Call), Calls).

test(a_long_trace_is_one_trace, Numbers-Values == Expected-[n=0]) :-
    counter(integer),
    verify(counter, invariant(n < 2500), violated(Ticks)),
    numlist(1, 2500, Expected),
    maplist(arg(1), Ticks, Numbers),
    findall(K=V, ( member(tick(_, _, Events), Ticks), member(value(K, V), Events) ), Values).

test(a_counterexample_prints_as_a_trace) :-
    counter(integer),
    verify(counter, invariant(n < 2), violated(Ticks)),
    with_output_to(string(Text), print_tree(counter, [ticks(Ticks)])),
    once(sub_string(Text, _, _, _, "SUCCESS")).

test(the_last_tick_says_what_it_violates, Found == [2-violated(small, invariant(n < 2))]) :-
    counter(integer),
    verify(counter, named(small, invariant(n < 2)), violated(Ticks)),
    Event = violated(_, _),
    findall(Number-Event, ( member(tick(Number, _, Events), Ticks), member(Event, Events) ), Found).

:- end_tests(counterexamples).

:- begin_tests(limits).

test(each_limit_gives_unknown,
     forall(member(Limit, [max_states(1000), max_memory(100000), max_time(0.5)]))) :-
    counter(integer),
    verify_all(counter, Results,
               [Limit, specifications([invariant(n > 0), ctl(ag(ef(n > 0))), invariant(n < 5)])]),
    assertion(Results = [unknown(Limit), unknown(Limit), violated(_)]).

test(a_search_can_be_interrupted, throws(time_limit_exceeded)) :-
    define_tree(vast, update([n := n + any(between(0, 1 << 60)) // (1 << 61)]),
                [blackboard([var(n, integer, 0)])]),
    call_with_time_limit(0.05, verify(vast, invariant(n =:= 0), _)).

test(one_long_tick_can_be_interrupted, Result == unknown(max_time(0.05))) :-
    define_tree(long, repeat(1000000, repeat(1000000, check(true)))),
    verify(long, invariant(true), Result, [max_time(0.05)]).

test(a_counterexample_may_be_too_long, Result == unknown(trace_length(2000001))) :-
    counter(integer),
    verify(counter, invariant(n =< 2000000), Result).

test(no_specification_needs_no_search, Results == []) :-
    counter(integer),
    verify_all(counter, Results).

test(a_misspelt_option_is_refused, error(domain_error(verify_option, fact([])))) :-
    counter(integer),
    verify(counter, invariant(true), _, [fact([])]).

:- end_tests(limits).

:- begin_tests(refusals).

test(bad_specifications, forall(bad_specification(Spec, Expected))) :-
    refusal(action(a), Spec, Formal),
    assertion(subsumes_term(Expected, Formal)).

bad_specification(_, instantiation_error).
bad_specification(always(true), domain_error(specification, _)).
bad_specification(invariant(next(true)), domain_error(proposition, next(true))).
bad_specification(ltl(ag(true)), domain_error(ltl_formula, ag(true))).
bad_specification(ctl(ag(once(true))), domain_error(ctl_formula, once(true))).
bad_specification(ltl(eventually(3, 2, true)), type_error(between(3, _), 2)).
bad_specification(invariant((true -> false)), domain_error(formula, _)).
bad_specification(invariant(missing), existence_error(blackboard_variable, missing)).
bad_specification(invariant(ticked(action(b))), existence_error(node, action(b))).
bad_specification(invariant(status(root, idle)), domain_error(status, idle)).
bad_specification(invariant(before(ticked(root))), domain_error(expression, ticked(root))).
bad_specification(invariant(any([true, false])), permission_error(draw, _, _)).
bad_specification(ltl(until(ticked(action(A)), ticked(action(A)))), domain_error(formula, _)).
bad_specification(invariant(forall(true, true)), domain_error(generator, true)).
bad_specification(invariant((ticked(action(A)), s == A)), domain_error(proposition, s == _)).
bad_specification(invariant(1 + 1), type_error(boolean, _)).
bad_specification(invariant(goal(true)), domain_error(proposition, goal(true))).
bad_specification(invariant(1 // (s == success -> 0 ; 1) > 0), evaluation_error(zero_divisor)).

test(nodes_that_cannot_be_modelled, forall(unmodelled(Root, Why))) :-
    refusal(Root, invariant(true), Formal),
    assertion(Formal == domain_error(verifiable, Why)).

unmodelled(custom(unknown, [action(a)]), no_step(unknown)).
unmodelled(call_tree(action(a)), plan).
unmodelled(sequence([condition(size(N)), check(N > 1)]), bound_variable).
unmodelled(sequence([condition(size(N)), wait(N)]), bound_variable).
unmodelled(check(any(uniform(0, 1)) > 0.5), float_draw).
unmodelled(custom(reader, [action(a)]), impure_step).
unmodelled(custom(gambler, [action(a)]), randomness).
unmodelled(sequence([condition(period(P)), custom(every(P), [action(a)])]), shared_variable).

:- end_tests(refusals).

:- begin_tests(report).

report(Specs, Verdict, Text) :-
    define_tree(reported, selector([action(a), check(true), named(spare, inverter(action(b)))])),
    with_output_to(string(Text),
                   (   verify_report(reported, [specifications(Specs)])
                   ->  Verdict = passed
                   ;   Verdict = failed
                   )).

contains(Text, Part) :-
    assertion(sub_string(Text, _, _, _, Part)).

test(it_lists_what_is_never_ticked, Verdict == passed) :-
    report([named('it never fails', invariant(\+ status(root, failure)))], Verdict, Text),
    maplist(contains(Text), ["holds", "it never fails", "named(spare, inverter), child [3]"]),
    assertion(\+ sub_string(Text, _, _, _, "action(b)")).

test(it_fails_on_a_violation, Verdict == failed) :-
    report([ltl(eventually(status(root, success)))], Verdict, Text),
    maplist(contains(Text),
            ["violated", "for ever", "action(a) running", "not be possible with the real hooks"]).

test(without_specifications_it_looks_for_errors) :-
    counter(between(0, 3)),
    with_output_to(string(Text), \+ verify_report(counter)),
    maplist(contains(Text), ["no run-time error", "4  error", "for variable n"]).

:- end_tests(report).
