:- module(test_measure, []).
:- use_module(library(plunit)).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(random)).
:- use_module(library(time), [call_with_time_limit/2]).
:- use_module(library(behavior_trees)).
:- use_module(library(behavior_trees/measure)).
:- use_module(library(robot_agent), []).

:- dynamic drift/1, stock/1, warned/2.

drift(0).
:- multifile user:message_hook/3.

user:message_hook(behavior_trees(runs_cut_off(_, CutOff, Runs, _)), warning, _) :-
    assertz(warned(CutOff, Runs)).

stock(0).

behavior_trees:user_condition(m_part(Part)) :- random_member(Part, [bolt, nut, nut, nut]).
behavior_trees:user_condition(m_is(Term, Term)).
behavior_trees:user_condition(m_lucky) :- random_float < 0.25.
behavior_trees:user_action(m_store(_), success) :-
    retract(stock(Old)),
    New is min(3, Old + 1),
    assertz(stock(New)).
behavior_trees:user_action(m_drift(Draw), success) :-
    retract(drift(Before)),
    ( Draw == float -> Step is random_float ; random_between(0, 3, Step) ),
    After is 3 * Before + Step,
    assertz(drift(After)).
behavior_trees:user_action(m_break, success) :- ( maybe(0.5) -> atom_length(_, _) ; true ).

behavior_trees:user_node(m_insist, Event, State, State, Command) :-
    ( Event = child(_, Status), Status \== failure -> Command = Status ; Command = tick(1) ).

tree(Tree, Variables) :-
    define_tree(measured, Tree, [blackboard(Variables)]).

gambler(Luck) :-
    tree(selector([ check((coins =:= 0 ; coins =:= 10)),
                    update([coins := coins + (maybe(Luck) -> 1 ; -1)])
                  ]),
         [var(coins, between(0, 10), 3)]).

coin :-
    tree(update([heads := maybe(0.5)]), [var(heads, boolean, false)]).

gives(Question, Expected) :-
    gives(Question, [], Expected).

gives(Question, Options, Expected) :-
    measure(measured, Question, Result, Options),
    assertion(is_near(Result, Expected)).

is_near(between(Low, High), from(Least, Most)) => near(Low, Least), near(High, Most).
is_near(exactly(X), Expected), Expected \= from(_, _) => near(X, Expected).
is_near(about(X, Margin), Expected), Expected \== inf =>
    abs(X - Expected) =< Margin, Margin < max(1, Expected) / 10.
is_near(_, _) => fail.

near(X, Expected) :-
    ( Expected == inf -> X == inf ; abs(X - Expected) =< 1.0e-6 * max(1, Expected) ).

robot(Options, [facts([robot_agent:battery/1, robot_agent:dusty/1])|Options]).

:- begin_tests(measure_exact).

test(gamblers_ruin) :-
    gambler(0.5),
    gives(probability(eventually(coins =:= 10)), 0.3),
    gives(probability(always(coins > 0)), 0.3),
    gives(probability(until(coins > 1, coins =:= 10)), 2 / 9),
    gives(expected_ticks((coins =:= 0 ; coins =:= 10)), 21),
    gives(expected_ticks(coins =:= 10), inf),
    gives(fewest_ticks(coins =:= 10), 7),
    gives(most_ticks(coins =\= 3), 1),
    gives(most_ticks((coins =:= 0 ; coins =:= 10)), inf),
    gives(fewest_ticks(coins > 10), inf),
    gives(share(coins =:= 0), 0.7),
    gambler(0.4),
    gives(probability(eventually(coins =:= 10)), (1.5**3 - 1) / (1.5**10 - 1)).

test(formulas) :-
    coin,
    gives(probability(heads), 0.5),
    gives(probability(eventually(0, 2, heads)), 7 / 8),
    gives(probability(eventually(1, 2, heads)), 3 / 4),
    gives(probability(always(0, 2, heads)), 1 / 8),
    gives(probability(eventually(0, 3, (heads, previous(heads)))), 1 / 2),
    gives(probability(until(\+ (heads, next(heads)), (\+ heads, next(heads)))), 3 / 4),
    gives(probability(always(implies(heads, eventually(1, 3, \+ heads)))), 0),
    gives(probability(eventually(0, 1_000_000_000, heads)), 1),
    gives(probability(invariant((heads ; \+ heads))), 1),
    gives(expected_ticks((heads, before(heads))), 6).

test(coupon_collector) :-
    tree(update([kinds := kinds + (any(between(1, 6)) > kinds -> 1 ; 0)]),
         [var(kinds, between(0, 6), 0)]),
    gives(expected_ticks(kinds =:= 6), 14.7).

test(slow_mixing) :-
    tree(update([ run := (run =:= 0 -> any([1, -1], [7, 3]) ; abs(run) =:= 60 -> run
                         ; maybe(0.5) -> run + sign(run) ; 0)
                ]),
         [var(run, between(-60, 60), 0)]),
    gives(probability(eventually(run =:= 60)), 0.7),
    gives(expected_ticks(abs(run) =:= 60), 3 * 2**59 - 2).

test(initial_values_and_the_environment_draw) :-
    define_tree(measured, check(x + y =:= 3),
                [ blackboard([var(x, between(0, 3), any([0, 1, 1, 3]))]),
                  environment([var(y, between(0, 2), 0)]),
                  environment_update([y := any([0, 2], [1, 3])])
                ]),
    gives(probability(status(root, success)), 1 / 4),
    gives(share(status(root, success)), 1 / 2 * 3 / 4 + 1 / 4 * 1 / 4).

test(weights_of_a_random_selector) :-
    tree(random_selector([1, 2, 5], [named(a, check(true)), check(true), check(false)]), []),
    gives(share(ticked(a)), 1 / 3).

test(a_weight_too_small_for_its_share_to_be_a_float) :-
    tree(update([x := any([0, 1], [1.0e300, 1.0e-300])]), [var(x, between(0, 1), 0)]),
    gives(share(x =:= 1), 0).

test(a_named_specification) :-
    coin,
    gives(probability(named(lucky, ltl(always(0, 1, heads)))), 0.25).

test(merged_runs_keep_their_odds) :-
    findall(update([sum := sum + any([0, 1], [3, 1])]), between(1, 40, _), Leaves),
    tree(sequence([update([sum := 0])|Leaves]), [var(sum, between(0, 40), 0)]),
    gives(share(sum =:= 2), 780 * 0.25**2 * 0.75**38).

test(many_hooks_in_a_row) :-
    findall(sequence([condition(c(I)), action(a(I))]), between(1, 40, I), Branches),
    tree(selector(Branches), []),
    Guards = condition(_)-[success-0.1, failure-0.9],
    gives(share(status(root, failure)), [odds([Guards])], from(0.9**40, 1)),
    gives(share(status(root, failure)), [odds([Guards, action(_)-[success-0.5, failure-0.5]])],
          0.95**40).

test(a_loop_within_a_tick) :-
    tree(custom(m_insist, [action(try)]), []),
    gives(probability(status(root, success)),
          [odds([action(try)-[success-0.1, failure-0.6, running-0.3]])], 0.25),
    gives(probability(status(root, success)), from(0, 1)).

test(a_choice_sees_only_the_draws_before_it) :-
    Guess = selector([sequence([condition(c), update([guess := 1])]), update([guess := 0])]),
    Toss = update([side := any([0, 1])]),
    Variables = [var(guess, between(0, 1), 0), var(side, between(0, 1), 0)],
    tree(sequence([Guess, Toss]), Variables),
    gives(probability(guess =:= side), 0.5),
    gives(share(guess =:= side), 0.5),
    tree(sequence([Toss, Guess]), Variables),
    gives(probability(guess =:= side), from(0, 1)),
    gives(expected_ticks(guess =:= side), from(1, inf)),
    gives(most_ticks(guess =:= side), from(1, inf)).

test(timers) :-
    tree(wait(1), []),
    gives(fewest_ticks(status(root, success)), from(2, inf)),
    gives(expected_ticks(status(root, success)), [tick_period(0.25)], 5),
    gives(share(status(root, success)), [tick_period(0.25)], 1 / 5),
    gives(share(status(root, success)), [tick_period(between(0.25, 0.5))], from(1 / 5, 1 / 3)).

test(no_end_of_states) :-
    tree(update([n := n + any([-1, 1])]), [var(n, integer, 0)]),
    gives(probability(eventually(0, 3, n =:= 2)), 3 / 8),
    measure(measured, share(n > 0), Result, [max_states(100)]),
    assertion(Result == unknown(max_states(100))).

:- end_tests(measure_exact).

:- begin_tests(measure_hooks).

test(the_robot_charges_as_often_as_a_long_run_does) :-
    robot([], Options),
    measure(cleaning_robot, share(ticked(action(recharge))), exactly(Share), Options),
    % Ten patrols bring three cleanings, and the 180% that they take is 3.6 charges.
    assertion(near(Share, 3.6 / 16.6)),
    set_random(seed(1)),
    with_output_to(string(Log), snapshot(robot_agent:run_simulation(10_000))),
    aggregate_all(count, sub_string(Log, _, _, _, "Charging"), Charges),
    assertion(abs(Charges / 10_000 - Share) < 0.002),
    robot([samples(20), max_ticks(200), seed(1)], Sampled),
    measure(cleaning_robot, share(ticked(action(recharge))), about(X, _), Sampled),
    assertion(abs(X - Share) < 0.01).

test(draws_and_bindings, [forall(member(More, [[], [samples(1000), seed(1)]]))]) :-
    tree(sequence([condition(m_part(Part)), action(m_store(Part))]), []),
    Options = [facts([stock/1])|More],
    gives(expected_ticks(ticked(action(m_store(bolt)))), Options, 4),
    gives(expected_ticks(goal(stock(3))),
          [odds([action(m_store(nut))-[failure-1]])|Options], 12),
    assertion(stock(0)).

test(plans_with_timers) :-
    Plan = sequence(with_partial_memory, [action(m_store(nut)), wait(1), action(m_store(nut))]),
    tree(sequence([condition(m_is(Bound, Plan)), call_tree(Bound)]), []),
    gives(expected_ticks(status(root, success)),
          [facts([]), tick_period(0.5), odds([action(m_store(_))-[success-0.5, failure-0.5]])], 8).

test(odds_mean_the_same_in_a_plan, [forall(member(Where, [tree, plan]))]) :-
    Part = sequence([ with(m_is(1, One), condition(m_is(1, One))), named(put, action(m_store(nut))),
                      scope(arm, action(m_store(One)))
                    ]),
    ( Where == tree -> Tree = Part ; Tree = with(m_is(Plan, Part), call_tree(Plan)) ),
    tree(Tree, []),
    Even = [success-0.5, failure-0.5],
    gives(share(status(root, success)),
          [facts([]), odds([condition(m_is(1, _))-Even, put-Even, (arm:action(m_store(1)))-Even])],
          0.125).

test(odds_that_no_plan_matches, Assumptions == [never_matched(action(m_stroe)), open_timers]) :-
    tree(with(m_is(Plan, condition(m_lucky)), call_tree(Plan)), []),
    gives(share(status(root, success)),
          [ facts([]), odds([action(m_stroe)-[success-1], condition(m_lucky)-[success-1]]),
            assumptions(Assumptions)
          ],
          1).

test(an_environment_with_several_solutions_is_open) :-
    tree(check(true), []),
    gives(share(goal(stock(1))),
          [ facts([stock/1]),
            environment(( retractall(stock(_)),
                          ( maybe(0.2) -> N = 1 ; maybe(0.5) -> N = 0 ; member(N, [0, 1]) ),
                          assertz(stock(N))
                        ))
          ],
          from(0.2, 0.6)).

test(a_sampled_hook_may_draw_a_float) :-
    tree(condition(m_lucky), []),
    Options = [facts([]), samples(1500), seed(3)],
    gives(expected_ticks(status(root, success)), Options, 4),
    measure(measured, probability(status(root, success)), First, Options),
    measure(measured, probability(status(root, success)), Second, Options),
    assertion(First == Second).

test(samples_forget_the_states_of_earlier_runs, [forall(member(Draw, [finite, float]))]) :-
    tree(action(m_drift(Draw)), []),
    Question = expected_ticks(goal(( drift(Far), Far > 2**30 ))),
    Options = [facts([drift/1]), samples(40), seed(1)],
    measure(measured, Question, about(Mean, Margin), [statistics(Whole)|Options]),
    get_dict(bytes, Whole, Needed),
    Allowed is Needed // 2,
    measure(measured, Question, Result, [max_memory(Allowed)|Options]),
    assertion(Result == about(Mean, Margin)).

% The second question needs the number of every state, and the first soon does without.
test(samples_of_ever_new_facts, Plain == Numbered) :-
    tree(action(m_drift(float)), []),
    Options = [facts([drift/1]), samples(80), seed(1)],
    Reached = goal(( drift(Far), Far > 2**30 )),
    measure(measured, expected_ticks(Reached), Plain, Options),
    measure(measured, expected_ticks((before(goal(drift(X))), goal(X >= 0), Reached)), Numbered,
            Options).

test(an_error_of_a_hook, [forall(member(More, [[], [samples(9)]])), error(instantiation_error)]) :-
    tree(action(m_break), []),
    measure(measured, share(true), _, [facts([])|More]).

:- end_tests(measure_hooks).

:- begin_tests(measure_samples).

test(agree_with_the_exact_answers) :-
    gambler(0.5),
    Options = [samples(3000), seed(1)],
    gives(probability(eventually(coins =:= 10)), Options, 0.3),
    gives(probability(always(coins > 0)), Options, 0.3),
    gives(probability(until(coins > 1, coins =:= 10)), Options, 2 / 9),
    gives(expected_ticks((coins =:= 0 ; coins =:= 10)), Options, 21),
    gives(expected_ticks(coins =:= 10), Options, inf),
    coin,
    gives(share(heads), [samples(200), max_ticks(100), seed(1)], 0.5).

test(are_the_runs_of_a_population_on_any_number_of_threads) :-
    tree(update([x := x + any(uniform(0.0, 1.0))]), [var(x, float, 0.0)]),
    new_population(measured, 1000, Population, [seed(7)]),
    tick_population(Population, [ticks(3)]),
    population_get(Population, x, Values),
    aggregate_all(count, ( member(X, Values), X > 1 ), Count),
    forall(member(Threads, [1, 3]),
           ( measure(measured, probability(eventually(0, 2, x > 1)), about(Share, _),
                     [samples(1000), seed(7), threads(Threads)]),
             assertion(Share =:= Count / 1000)
           )).

test(margins_have_their_confidence) :-
    coin,
    aggregate_all(count,
                  ( between(1, 100, Seed),
                    member(Question-Truth, [probability(always(0, 3, heads))-0.0625,
                                            expected_ticks(heads)-2]),
                    measure(measured, Question, about(X, Margin),
                            [samples(100), confidence(0.9), seed(Seed)]),
                    abs(X - Truth) > Margin
                  ),
                  Misses),
    assertion(between(3, 30, Misses)).

test(the_share_of_a_periodic_tree) :-
    tree(update([x := (x + 1) mod 24]), [var(x, between(0, 23), 0)]),
    gives(share(x < 12), [samples(2000), seed(1)], 0.5).

test(cut_off_runs) :-
    gambler(0.5),
    Options = [samples(500), max_ticks(12), seed(1)],
    measure(measured, probability(eventually(coins =:= 10)), about(X, Margin), Options),
    assertion(( X < 0.2, X + Margin > 0.3 )),
    assertion(( warned(CutOff, 500), CutOff > 100 )),
    measure(measured, expected_ticks((coins =:= 0 ; coins =:= 10)), about(_, Wide), Options),
    assertion(Wide == inf),
    assertion(aggregate_all(count, warned(_, _), 2)).

test(can_be_interrupted, [throws(time_limit_exceeded)]) :-
    coin,
    call_with_time_limit(0.1,
                         measure(measured, share(heads), _, [samples(1_000_000_000), threads(2)])).

:- end_tests(measure_samples).

:- begin_tests(measure_errors).

refused(often(true), [], domain_error(question, _)).
refused(_, [], instantiation_error).
refused(share(eventually(true)), [], domain_error(proposition, _)).
refused(probability(ef(true)), [], domain_error(ltl_formula, _)).
refused(probability(ctl(ef(true))), [], domain_error(ltl_formula, _)).
refused(probability(fair([true], ltl(true))), [], domain_error(ltl_formula, _)).
refused(probability(always(eventually(x > 0))), [], domain_error(measurable, formula)).
refused(probability(forall(between(1, 70, N), eventually(x =:= N))), [],
        domain_error(measurable, large_formula)).
refused(share(true), [samples(9)], domain_error(measurable, open_choice)).
refused(most_ticks(true), [samples(9)], domain_error(measurable, extreme)).
refused(share(true), [seed(1)], domain_error(measure_option, seed(1))).
refused(share(true), [samples(0)], type_error(positive_integer, 0)).
refused(share(true), [samples(9), confidence(1)], domain_error(confidence, 1)).
refused(share(true), [odds([action(b)-[success-1]])], existence_error(node, action(b))).
refused(share(true), [odds([condition(a)-[running-1]])], domain_error(status, running)).
refused(share(true), [odds([condition(a)-[success-0.5]])], domain_error(odds, _)).
refused(share(true), [odds([root-[success-1]])], domain_error(hook_leaf, root)).
refused(share(x > 0), [], domain_error(between(0, 2), 3)).
refused(share(x > 0), [samples(999), threads(2), odds([condition(a)-[success-1]])],
        domain_error(between(0, 2), 3)).

test(refused, [forall(refused(Question, Options, Error)), error(Error)]) :-
    tree(sequence([condition(a), update([x := x + 1])]), [var(x, between(0, 2), 0)]),
    measure(measured, Question, _, Options).

:- end_tests(measure_errors).
