:- module(test_verify_options, []).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(plunit)).
:- use_module(library(random), [random_between/3]).
:- use_module(library(unix), [pipe/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(support/proofs, [decided/5, quietly/2]).
:- use_module(support/shelf_robot, [shelf_robot_options/1, stock_orders/1]).

:- dynamic tile/2, lamp/2, held/1, armed/0.

lamp(1, off).
lamp(2, off).
lamp(3, off).
held(cup).

behavior_trees:user_condition(is(Goal)) :-
    call(Goal).
behavior_trees:user_action(do(Goal), success) :-
    call(Goal).
behavior_trees:user_action(give(_), success).
behavior_trees:user_action(carry(_), running).
behavior_trees:user_action(arm, success) :-
    arm.
behavior_trees:user_action(count, success) :-
    forall(member(Key, [n]), store(Key)).
behavior_trees:user_node(if_armed, tick(_), State, State, Status) :-
    ( armed -> Status = success ; Status = failure ).

:- public switch/2, noon/1.

arm :- assertz(armed).
store(Key) :- blackboard_set(Key, 1).
noon(12).

switch(Lamp, State) :-
    retractall(lamp(Lamp, _)),
    assertz(lamp(Lamp, State)).

outcomes(Root, Specs, Options, Outcomes) :-
    outcomes(Root, [], Specs, Options, Outcomes, _).

outcomes(Root, Variables, Specs, Options, Outcomes, Assumptions) :-
    define_tree(subject, Root, [blackboard(Variables)]),
    decided(subject, Specs, Options, Outcomes, Assumptions).

states(Root, Options, Count) :-
    outcomes(Root, [invariant(true)], [statistics(Statistics)|Options], [holds]),
    get_dict(states, Statistics, Count).

:- begin_tests(variables).

test(a_variable_has_one_value, Outcomes == [holds, 1]) :-
    findall(Outcome,
            ( member(Thing, [cup, knife]),
              outcomes(action(give(Thing)),
                       [invariant(implies(ticked(action(give(X))), goal(held(X))))],
                       [facts([held/1])], [Outcome])
            ),
            Outcomes).

test(a_leaf_is_matched_as_it_was_called, Outcomes == [holds, 1, holds, 1]) :-
    outcomes(for_each(is(lamp(N, _)), action(give(N))),
             [ invariant(ticked(action(give(2)))), invariant(ticked(action(give(4)))),
               invariant(forall(between(1, 3, I), status(action(give(I)), success))),
               invariant(implies(ticked(action(give(J))), J < 3))
             ],
             [facts([])], Outcomes).

test(that_needs_the_real_hooks, error(domain_error(proposition, ticked(action(give(2)))))) :-
    outcomes(sequence([action(give(2)), with(is(N), action(give(N)))]),
             [invariant(ticked(action(give(2))))], [], _).

test(values_in_the_tree_need_no_hooks, Outcomes == [holds, 1]) :-
    outcomes(parallel(quorum(2, 2), [ sequence([condition(c(1)), action(a(1))]),
                                      sequence([condition(c(2)), action(a(2))])
                                    ]),
             [ invariant(implies(ticked(action(a(X))), status(condition(c(X)), success))),
               invariant(implies(ticked(condition(c(Y))), ticked(action(a(Y)))))
             ],
             [], Outcomes).

test(the_start_the_end_and_the_blackboard_can_share_one, Outcomes == [holds, 2]) :-
    Specs = [ invariant(implies((goal(lamp(L, on)), before(goal(lamp(L, off)))), goal(L =< 2))),
              invariant(implies((goal(lamp(M, on)), n > 1), before(goal(lamp(M, on)))))
            ],
    outcomes(sequence([ update([n := min(2, n + 1)]),
                        action(do((blackboard_get(n, N), switch(N, on))))
                      ]),
             [var(n, integer, 0)], Specs, [facts([lamp/2])], Outcomes, _).

test(a_halted_action_has_the_values_that_it_ran_with, Outcomes == [holds, 2]) :-
    outcomes(with(is(lamp(N, off)), sequence([action(do(switch(N, on))), action(carry(N))])),
             [ invariant(implies(halted(action(carry(X))), before(goal(lamp(X, on))))),
               invariant(\+ halted(action(carry(1))))
             ],
             [facts([lamp/2])], Outcomes).

test(forall_crosses_temporal_operators, Outcomes == [holds, 2]) :-
    outcomes(with(is(lamp(N, off)), action(do(switch(N, on)))),
             [ ltl(forall(member(L, [1, 2, 3]), eventually(0, 2, goal(lamp(L, on))))),
               ltl(forall(member(L, [1, 2, 3]), eventually(0, 1, goal(lamp(L, on)))))
             ],
             [facts([lamp/2])], Outcomes).

test(a_name_with_variables_is_refused, error(domain_error(verifiable, label(insert(step(_)))))) :-
    define_tree(step(Thing), inverter(action(give(Thing)))),
    outcomes(with(is(held(X)), insert(step(X))),
             [invariant(\+ ticked(insert(step(cup))))], [facts([])], _).

test(a_variable_is_compared_with_what_is_quoted, Outcomes == [1]) :-
    outcomes(with(is(X = cellar), action(give(X))),
             [invariant(implies(ticked(action(give(Y))), Y \== quote(cellar)))], [facts([])],
             Outcomes).

test(but_not_with_what_has_to_be_evaluated,
     [forall(member(Value, [0 + 1, nth0(0, [1, 2])])), error(domain_error(proposition, Value))]) :-
    outcomes(with(is(X = 1), action(give(X))),
             [invariant(implies(ticked(action(give(Y))), Y \== Value))], [facts([])], _).

:- end_tests(variables).

:- begin_tests(plans).

test(the_leaves_of_a_plan_count, Outcomes == [2, holds, 2]) :-
    Plan = sequence(with_partial_memory, [wait(1), named(last, action(give(Thing)))]),
    outcomes(sequence([condition(is((held(Thing), Tree = Plan))), call_tree(Tree)]),
             [ invariant(\+ ticked(action(give(cup)))),
               invariant(implies(ticked(action(give(X))), goal(held(X)))),
               invariant(\+ ticked(last))
             ],
             [facts([held/1])], Outcomes).

test(the_timers_of_a_plan_are_exact, Outcomes == [holds]) :-
    outcomes(call_tree(call_tree(wait(1))),
             [ltl((always(0, 3, status(root, running)), eventually(4, 4, status(root, success))))],
             [facts([]), tick_period(0.25)], Outcomes).

test(a_plan_reads_the_blackboard, Outcomes == [3]) :-
    outcomes(sequence([update([n := n + 1]), call_tree(check(n < 3))]), [var(n, integer, 0)],
             [invariant(status(root, success))], [facts([])], Outcomes, _).

test(a_reference_that_no_plan_has_is_doubted) :-
    outcomes(call_tree(action(give(cup))), [], [invariant(\+ ticked(action(gvie(cup))))],
             [facts([])], [holds], Assumptions),
    memberchk(never_matched(action(gvie(cup))), Assumptions).

test(a_plan_cannot_draw_a_float, error(domain_error(verifiable, float_draw))) :-
    outcomes(call_tree(check(any(uniform(0, 1)) < 2)), [invariant(true)], [facts([])], _).

test(a_native_leaf_reads_a_binding, Outcomes == [holds, 1]) :-
    outcomes(sequence([action(do(random_between(1, 3, N))), repeat(N, update([n := N]))]),
             [var(n, between(0, 3), 0)], [invariant(n > 0), invariant(n < 3)], [facts([])],
             Outcomes, _).

:- end_tests(plans).

:- begin_tests(world).

test(each_solution_starts_from_the_same_facts, Outcomes == [holds, holds, 2]) :-
    outcomes(check(true),
             [ ltl(goal(findall(x, lamp(_, on), [_]))), ctl(ef(goal(\+ lamp(_, off)))),
               invariant(\+ goal((lamp(1, on), lamp(3, on))))
             ],
             [facts([lamp/2]), environment((between(1, 3, N), switch(N, on)))], Outcomes).

test(changes_within_one_solution_outlast_backtracking, Outcomes == [holds]) :-
    outcomes(check(true), [invariant(goal((lamp(1, S), lamp(2, S), lamp(3, S))))],
             [ facts([lamp/2]),
               environment((member(State, [on, dim]), forall(between(1, 3, N), switch(N, State))))
             ],
             Outcomes).

test(it_may_draw_and_write_the_blackboard, Outcomes == [holds, 1]) :-
    outcomes(check(n > 1), [var(n, between(0, 9), 0)],
             [invariant(iff(status(root, success), before(n) > 1)), invariant(n =\= 6)],
             [ facts([]),
               environment(( random_between(1, 2, A), member(B, [1, 3]), N is A * B,
                             blackboard_set(n, N)
                           ))
             ],
             Outcomes, _).

test(a_world_that_cannot_go_on_proves_nothing, error(domain_error(verifiable, no_world))) :-
    outcomes(check(true), [invariant(false)], [facts([]), environment(fail)], _).

test(a_stub_stands_in_for_a_built_in, Outcomes-Assumptions == [holds]-Expected) :-
    Expected = [stub(system:get_time/1, test_verify_options:noon/1)],
    outcomes(condition(is(get_time(12))), [], [invariant(status(root, success))],
             [facts([]), stubs([get_time/1-noon/1])], Outcomes, Assumptions).

test(unordered_facts_are_one_state, Counts == [6, 1]) :-
    Root = action(do((random_between(1, 3, N), switch(N, off)))),
    states(Root, [facts([lamp/2])], Ordered),
    states(Root, [facts([lamp/2]), unordered([lamp/2])], Unordered),
    Counts = [Ordered, Unordered].

test(a_predicate_with_many_versions_is_still_exact, States == 4) :-
    define_tree(subject, action(do(( random_between(1, 2, Key),
                                     retract(tile(Key, Side)),
                                     Other is 1 - Side,
                                     assertz(tile(Key, Other))
                                   )))),
    setup_call_cleanup(
        forall(between(1, 9000, Number), assertz(test_verify_options:tile(Number, 0))),
        verify(subject, invariant(true), holds,
               [ facts([test_verify_options:tile/2]), unordered([test_verify_options:tile/2]),
                 statistics(Statistics)
               ]),
        retractall(test_verify_options:tile(_, _))),
    get_dict(states, Statistics, States).

test(bad_options, forall(bad_options(Options, Expected))) :-
    catch(outcomes(check(true), [invariant(true)], Options, _), error(Formal, _), true),
    assertion(subsumes_term(Expected, Formal)).

bad_options([environment(true)], domain_error(verify_option, _)).
bad_options([facts([]), environment(1)], type_error(callable, 1)).
bad_options([facts([]), unordered([lamp/2])], domain_error(fact_predicate, _)).
bad_options([facts([]), stubs([noon/1])], type_error(pair, _)).
bad_options([facts([]), stubs([noon/1-switch/2])], domain_error(stub, _)).
bad_options([facts([]), stubs([noon/1-nooon])], existence_error(procedure, _)).
bad_options([tick_period(0)], domain_error(tick_period, 0)).

test(it_reads_what_follows_from_its_own_writes, Outcomes == [1]) :-
    World = ( member(Heat, [0, 9]), blackboard_set(heat, Heat), blackboard_get(is_hot, IsHot),
              blackboard_get(heat, Float), float(Float),
              catch(blackboard_set(heat, warm), error(type_error(_, _), _), true),
              ( IsHot == true -> switch(1, on) ; true )
            ),
    outcomes(update([heat := 0]), [var(heat, float, 0), derived(is_hot, heat > 5)],
             [invariant(goal(lamp(1, off)))], [facts([lamp/2]), environment(World)], Outcomes, _).

test(endless_solutions_run_into_a_limit,
     [forall(member(Limit, [max_time(0.1), max_memory(1_000_000)])), Ends == [unknown(Limit)]]) :-
    outcomes(check(true), [invariant(true)],
             [facts([lamp/2]), environment(( between(1, inf, N), switch(1, N) )), Limit], Ends).

:- end_tests(world).

:- begin_tests(time).

test(a_short_wait_beats_a_long_timeout, Outcomes == [2, holds]) :-
    findall(Outcome,
            ( member(Options, [[], [tick_period(0.1)]]),
              outcomes(timeout(60, wait(1)), [invariant(\+ status(root, failure))], Options,
                       [Outcome])
            ),
            Outcomes).

test(jitter_gives_a_range, Outcomes == [holds, holds, 5, 5]) :-
    Failed = status(root, failure),
    outcomes(timeout(1, update([], running)),
             [ ltl(always(0, 3, \+ Failed)), ltl(eventually(4, 5, Failed)),
               ltl(eventually(0, 4, Failed)), invariant(\+ Failed)
             ],
             [tick_period(between(0.2, 0.25))], Outcomes).

test(a_duration_may_be_read_at_run_time, Outcomes == [3, holds]) :-
    outcomes(wait(d), [var(d, between(1, 2), any([1, 2]))],
             [invariant(status(root, running)), ltl(eventually(0, 4, status(root, success)))],
             [tick_period(0.5)], Outcomes, _).

test(a_timer_costs_a_state_a_tick, Counts == [11, 10]) :-
    states(wait(1), [tick_period(0.1)], Waiting),
    states(cooldown(1, check(true)), [tick_period(0.1)], Cooling),
    Counts = [Waiting, Cooling].

test(a_counterexample_shows_an_open_expiry) :-
    define_tree(subject, timeout(60, update([], running))),
    verify(subject, invariant(status(root, running)), violated(Ticks)),
    last(Ticks, tick(_, _, Events)),
    memberchk(expired(1), Events),
    memberchk(assumed(open_timers), Events).

test(a_witness_under_jitter_is_doubted) :-
    Spec = ctl(ef((status(long, success), status(short, running)))),
    outcomes(parallel(success_on_all, with_partial_memory,
                      [named(short, wait(1)), named(long, wait(1.1))]),
             [], [Spec], [tick_period(between(0.2, 0.4))], [holds], Assumptions),
    memberchk(open_witness(Spec), Assumptions).

:- end_tests(time).

:- begin_tests(assumptions).

test(what_a_proof_rests_on, forall(rests_on(Root, Spec, Options, Expected))) :-
    outcomes(Root, [var(n, integer, 0)], [Spec], Options, Outcomes, Assumptions),
    assertion(Outcomes-Assumptions =@= [holds]-Expected).

rests_on(check(true), invariant(true), [], []).
rests_on(timeout(1, action(a)), invariant(true), [], [open_hooks, open_timers]).
rests_on(wait(1), invariant(true), [tick_period(1)], [tick_period(1)]).
rests_on(action(a), Spec, [], [open_hooks, open_witness(Spec)]) :-
    Spec = ctl(\+ ag(status(root, running))).
rests_on(condition(is(held(_))), invariant(true), [facts([held/1])],
         [unchanged(test_verify_options:held/1)]).
rests_on(update([n := n + 1]), invariant(true), [], [no_overflow(n)]).
rests_on(action(count), invariant(n =:= 0), [], [open_hooks, no_blackboard_write(action(count))]).
rests_on(custom(if_armed, [check(true)]), invariant(status(root, failure)), [],
         [step_reads(test_verify_options:armed/0)]).
rests_on(check(true), Spec, [], [no_fair_run(Spec)]) :-
    Spec = fair([n > 0], ltl(false)).
rests_on(check(true), Spec, [], [never_true(n > 0, Spec)]) :-
    member(Spec, [invariant(implies(n > 0, false)), ltl(always(implies(n > 0, next(false))))]).
rests_on(check(true), Spec, [], [never_true(eventually(n > 0), Spec)]) :-
    Spec = ltl(implies(eventually(n > 0), false)).
rests_on(check(true), fair([n =:= 0], ltl(always(implies(n =:= 0, next(true))))), [], []).

test(a_doubt_is_a_warning, Doubts == [no_fair_run(Spec)]) :-
    define_tree(subject, action(a)),
    Spec = fair([false], ltl(false)),
    quietly(verify(subject, Spec, holds), Doubts).

test(a_step_cannot_read_what_an_open_hook_changes,
     error(domain_error(verifiable, step_reads(test_verify_options:armed/0)))) :-
    outcomes(selector([custom(if_armed, [check(true)]), action(arm)]), [invariant(true)], [], _).

test(a_counter_that_something_reads_stays, forall(reads_count(Reader, Options))) :-
    outcomes(sequence([update([n := n + 1, m := n]), Reader]),
             [var(n, integer, 0), var(m, integer, 0), var(small, between(0, 2), 0)],
             [invariant(status(root, success))], Options, Outcomes, _),
    assertion(Outcomes == [3]).

reads_count(check(m < 3), []).
reads_count(update([small := m]), []).
reads_count(update([m := 1 // (3 - n)]), []).
reads_count(condition(is((blackboard_get(m, M), M < 3))), [facts([])]).

test(a_module_is_the_programs_whatever_its_name) :-
    dynamic(bt_robot:door/1),
    outcomes(condition(is(\+ bt_robot:door(_))), [], [invariant(true)], [facts([])], _, Found),
    memberchk(not_a_fact(bt_robot:door/1), Found).

test(a_write_is_found_in_a_module_that_is_not_loaded_yet, cleanup(delete_file(File))) :-
    tmp_file_stream(File, Out, [extension(pl)]),
    format(Out, ":- module(lazy, [lazy/0]). lazy :- behavior_trees:blackboard_set(n, 0).~n", []),
    close(Out),
    format(string(Text), ":- autoload(~q, [lazy/0]). \c
                          behavior_trees:user_action(lazy, success) :- lazy.", [File]),
    setup_call_cleanup(open_string(Text, In), load_files(lazy_user:lazy_hooks, [stream(In)]),
                       close(In)),
    outcomes(action(lazy), [var(n, between(0, 9), 9)], [invariant(n > 0)], [], _, Found),
    memberchk(no_blackboard_write(action(lazy)), Found).

:- end_tests(assumptions).

:- begin_tests(shelf_robot, [setup(stock_orders([bolt-bench]))]).

arm_waits(invariant(\+ goal((motor(arm, _, moving), motor(base, _, _))))).

test(the_tree_that_ships_is_proved, Outcomes == [holds, holds, holds]) :-
    shelf_robot_options(Options),
    arm_waits(ArmWaits),
    decided(shelf_robot,
            [ ArmWaits,
              ltl(always(implies(goal(sensed(estop, on)),
                                 eventually(0, 2, \+ goal(motor(base, _, moving)))))),
              invariant(implies(ticked(action(shelf(move(arm, put(Item))))),
                                before(goal(order(Item, _)))))
            ],
            Options, Outcomes, _).

test(without_clean_ups_the_arm_moves_too_soon, Motors == [base-stopping, arm-moving]) :-
    shelf_robot_options(Options),
    arm_waits(Spec),
    verify(hasty_shelf_robot, Spec, violated(Ticks), Options),
    snapshot(( replay_counterexample(hasty_shelf_robot, Ticks),
               findall(Part-State, shelf_robot:motor(Part, _, State), Motors)
             )).

test(the_report_shows_changes_and_bindings) :-
    shelf_robot_options(Options),
    arm_waits(Spec),
    with_output_to(string(Text),
                   \+ verify_report(hasty_shelf_robot, [specifications([Spec])|Options])),
    split_string(Text, "\n", "", Lines),
    forall(member(Line, Lines), assertion(( string_length(Line, Length), Length =< 100 ))),
    normalize_space(string(Joined), Text),
    forall(member(Part, [ "[sensed(arm, tucked -> slipped)]", "+motor(arm, tuck, moving)",
                          "action(shelf(move(base, to(rack)))) halted"
                        ]),
           assertion(sub_string(Joined, _, _, _, Part))).

test(its_link_needs_a_stub, error(domain_error(verifiable, outside(format/3)))) :-
    pipe(In, Out),
    set_stream(Out, alias(shelf_robot_link)),
    shelf_robot_options([Facts|_]),
    call_cleanup(verify(shelf_robot, invariant(true), _, [Facts]),
                 ( close(Out), assertion(at_end_of_stream(In)), close(In) )).

:- end_tests(shelf_robot).
