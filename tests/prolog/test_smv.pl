:- module(test_smv, []).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(assoc), [get_assoc/3]).
:- use_module(library(debug), [assertion/1]).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(library(plunit)).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/core/model', [tree_model/2]).
:- use_module('../../prolog/behavior_trees/monitor', []).
:- use_module('../../prolog/behavior_trees/neural').
:- use_module('../../prolog/behavior_trees/smv').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(support/networks).
:- use_module(support/nusmv).
:- use_module(support/rounds).
:- use_module(support/smv_machine).
:- use_module(support/smv_models).

:- multifile behavior_trees:user_node/5.
:- dynamic armed/0.

behavior_trees:user_node(if_armed, tick(_), State, State, Command) :-
    ( armed -> Command = tick(1) ; Command = failure ).
behavior_trees:user_node(if_armed, child(_, Status), State, State, Status).

exported(Root, Options, Text) :-
    define_tree(model, Root, Options),
    tmp_file(smv, File),
    export_smv(model, File),
    read_file_to_string(File, Text, [encoding(utf8)]),
    delete_file(File).

has(Text, Part) :-
    once(sub_string(Text, _, _, _, Part)).

for_each_model(Family, Usual, Check) :-
    rounds(Usual, Rounds),
    forall(between(1, Rounds, Seed),
           ( set_random(seed(Seed)),
             define_random_model(Family, model),
             assertion(call(Check, Family-Seed))
           )).

% Ticks an agent beside the model. Each reading of its clock is later than any timer.
runs_like_an_agent(_) :-
    smv_run(model, [], 16, States),
    new_agent(model, Agent, [clock(next_minute)]),
    follows(States, Agent).

keeps_time_like_an_agent(Period, _) :-
    smv_run(model, [tick_period(Period)], 24, States),
    flag(test_smv_ticks, _, 0),
    new_agent(model, Agent, [clock(ticks_times(Period))]),
    follows(States, Agent).

ticks_times(Period, Seconds) :-
    flag(test_smv_ticks, Ticks, Ticks),
    Seconds is Ticks * Period.

next_minute(Seconds) :-
    flag(test_smv_clock, Seconds, Seconds + 60).

follows([], _).
follows([State|States], Agent) :-
    flag(test_smv_ticks, Ticks, Ticks + 1),
    forall(start_value(Agent, Name, Value), get_assoc(Name, State, Value)),
    (   catch(tick(Agent, _), error(_, tree_context(_, _)), fail)
    ->  get_assoc(no_error, State, true),
        follows(States, Agent)
    ;   \+ get_assoc(no_error, State, true)
    ).

start_value(Agent, Name, Value) :-
    member(Key, [x, y, n, odd, day, row]),
    catch(blackboard_get(Agent, Key, Found), error(existence_error(_, _), _), fail),
    (   is_list(Found)
    ->  nth0(Index, Found, Value),
        atomic_list_concat([Key, Index], '_', Name)
    ;   Name-Value = Key-Found
    ).

% Past a run-time error the engine has no runs, so there the two agree on the error alone.
same_verdicts(_) :-
    nusmv_verdicts(model, Verdicts, Safety),
    verify(model, invariant(true), Safe),
    verdict(Safe, Safety),
    (   Safety == holds
    ->  verify_all(model, Results),
        maplist(verdict, Results, Verdicts)
    ;   true
    ).

% The same on invariants alone, which the tests' own SMV machine can decide.
same_invariants(Options, _) :-
    tree_model(model, Model),
    include(subsumes_term(invariant(_)), Model.specifications, Invariants),
    smv_invariants(model, Options, Verdicts, Safety),
    verify(model, invariant(true), Safe, Options),
    verdict(Safe, Safety),
    (   Safety == holds
    ->  maplist(checker_verdict(Options), Invariants, Verdicts)
    ;   true
    ).

checker_verdict(Options, Spec, Verdict) :-
    verify(model, Spec, Result, Options),
    verdict(Result, Verdict).

verdict(holds, holds).
verdict(violated(_), violated).

:- begin_tests(smv_text).

test(a_declared_monitor_is_exported, Verdicts == [holds, violated, holds]) :-
    Rule = ltl(always(eventually(0, 2, (status(step, success), x > before(x))))),
    define_tree(model,
                selector([ sequence([check(m == violated), update([rearm(m), n := 0])]),
                           named(step, update([x := any([0, 1]), n := (x > 0 -> 0 ; n + 1)],
                                              any([success, failure])))
                         ]),
                [ blackboard([ var(x, between(0, 1), 0), var(n, between(0, 9), 0),
                               monitor(m, Rule)
                             ]),
                  specifications([invariant(n =< 3), invariant(n =< 2), invariant(m \== holds)])
                ]),
    smv_invariants(model, [], Verdicts, holds),
    same_invariants([], monitor).

test(a_tick_is_a_chain_of_definitions) :-
    exported(selector([ named(low, check(charge < 3)),
                        named(drive, update([charge := charge - 1], running))
                      ]),
             [ blackboard([var(charge, between(0, 9), 9)]),
               specifications([named(alive, ltl(always(charge > 0)))])
             ],
             Text),
    forall(member(Line, [ "  charge : 0..9;\n",
                          "  low_status := charge < 3 ? success : failure;\n",
                          "  drive_ticked := low_status = failure;\n",
                          "  init(charge) := 9;\n",
                          "  next(charge) := charge#1;\n",
                          "  holds := 0 < charge#1;\n",
                          "LTLSPEC NAME alive := G holds;\n",
                          "INVARSPEC NAME no_error := !run_time_error;\n"
                        ]),
           assertion(has(Text, Line))).

test(an_error_that_the_types_rule_out_is_not_mentioned, fail) :-
    exported(update([n := (n - 1) mod 4]), [blackboard([var(n, between(0, 3), 0)])], Text),
    has(Text, "error").

test(a_users_text_stays_in_its_comment, Count == 1) :-
    exported(named('a\nMODULE b', action("c\nMODULE d")), [], Text),
    aggregate_all(count, sub_string(Text, _, _, _, "\nMODULE"), Count).

test(a_network_becomes_a_table, condition(has_onnxruntime)) :-
    network(identity(float, [batch, 2]), File),
    exported(neural(File, [n / 2, 3], classify(side, [left, right])),
             [blackboard([var(n, between(0, 9), 0), var(side, oneof([left, right]), left)])], Text),
    has(Text, "neural1_table := n <= 5 ? 1 : 0;").

test(a_table_over_many_variables_is_keyed_by_their_sum) :-
    findall(var(Key, between(0, 99), 0), member(Key, [a, b, c, d]), Variables),
    exported(check(sqrt(a + b + c + d) > 10), [blackboard(Variables)], Text),
    has(Text, "check1_value <= 99 : -1;").

test(a_variable_without_a_finite_type_may_go_unused) :-
    exported(action(go), [blackboard([var(target, any, nothing), var(speed, float, 0.0)])], Text),
    has(Text, "go1_returns : {failure, running, success};").

:- end_tests(smv_text).

:- begin_tests(smv_refusals).

refusal(custom(mine, [action(a)]), domain_error(smv_expressible, custom(mine))).
refusal(custom(if_armed, [action(a)]), domain_error(smv_expressible, custom(if_armed))).
refusal(check(total > 0), domain_error(smv_expressible, variable(total, integer))).
refusal(update([speed := 1.0]), domain_error(smv_expressible, variable(speed, float))).
refusal(check(speed > 0), domain_error(smv_expressible, variable(speed, float))).
refusal(check(target == home), domain_error(smv_expressible, variable(target, any))).
refusal(check(wide * wide > 0), domain_error(smv_expressible, integers(0, 4_000_000_000_000))).
refusal(check(sqrt(wide) > 0), resource_error(smv_table_rows(_))).
refusal(repeat(1_000_000_000, action(a)), resource_error(smv_visits(_))).
refusal(Node, domain_error(smv_expressible, node(Source))) :-
    A = action(a),
    member(Node-Source,
           [ with(p(X), action(a(X)))-with(p(_)), for_some(p, A)-for_some(p),
             for_each(p, A)-for_each(p), call_tree(A)-call_tree(A), on_halt(A, A)-on_halt,
             preemptive_utility_selector([k], [A])-preemptive_utility_selector([k]),
             utility_selector(scores([wide]), [A])-utility_selector(scores([wide])),
             preemptive_utility_selector(scores([1]), [A])-preemptive_utility_selector(scores([1])),
             wait(wide)-wait(wide), delay(wide, A)-delay(wide), timeout(wide, A)-timeout(wide),
             cooldown(wide, A)-cooldown(wide), repeat(wide, A)-repeat(wide),
             retry(wide, per_tick, A)-retry(wide, per_tick),
             random_selector([wide], [A])-random_selector([wide])
           ]).

test(by_name_and_place_with_the_file_untouched, forall(refusal(Node, Expected))) :-
    define_tree(model, sequence([action(first), Node]),
                [ blackboard([ var(total, integer, 0), var(speed, float, 0.0),
                               var(target, any, home), var(wide, between(0, 2_000_000), 0)
                             ])
                ]),
    tmp_file(smv, File),
    catch(export_smv(model, File), error(Formal, tree_context(place(model, [2], _), _)), true),
    subsumes_term(Expected, Formal),
    \+ exists_file(File).

test(an_interrupted_export_leaves_the_old_file_or_the_new_one, Texts == ["old", Whole]) :-
    exported(selector([action(a), wait(1)]), [], Whole),
    tmp_file(smv, File),
    findall(Text, ( between(0, 99, N), interrupted_export(File, 10_000 - N * 100, Text) ), All),
    delete_file(File),
    sort(0, @>, All, Texts).

interrupted_export(File, Inferences, Text) :-
    setup_call_cleanup(open(File, write, Out), write(Out, old), close(Out)),
    Limit is Inferences,
    call_with_inference_limit(export_smv(model, File), Limit, _),
    read_file_to_string(File, Text, [encoding(utf8)]).

test(a_goal, error(domain_error(smv_expressible, goal(docked)))) :-
    exported(action(a), [specifications([invariant(goal(docked))])], _).

test(an_unknown_node, error(existence_error(node, dock))) :-
    exported(action(a), [specifications([invariant(ticked(dock))])], _).

test(a_bad_option, [ forall(member(Option-Expected, [ tick_period(0)-domain_error(tick_period, 0),
                                                      (tick_period = a)-type_error(number, a),
                                                      seed(1)-domain_error(smv_option, seed(1))
                                                    ])),
                     Formal == Expected
                   ]) :-
    define_tree(model, wait(1)),
    catch(export_smv(model, 'never.smv', [Option]), error(Formal, _), true).

test(a_timer_of_too_many_ticks, error(domain_error(smv_expressible, integers(0, _)))) :-
    define_tree(model, wait(3600)),
    export_smv(model, 'never.smv', [tick_period(1.0e-6)]).

test(an_unknown_tree, error(existence_error(behavior_tree, nothing))) :-
    export_smv(nothing, 'nothing.smv').

:- end_tests(smv_refusals).

:- begin_tests(smv_runs).

test(random_models_run_like_agents, forall(member(Family, [native, sums]))) :-
    for_each_model(Family, 100, runs_like_an_agent).

test(random_models_keep_time_like_agents, forall(member(Period, [0.3, 1]))) :-
    for_each_model(native, 40, keeps_time_like_an_agent(Period)).

test(timers_are_exact, forall(( timed(Root), member(Period, [0.1, 0.25, 0.7]) ))) :-
    define_counting(Root),
    keeps_time_like_an_agent(Period, Root).

timed(Root) :-
    Count = update([x := x + 1]),
    Busy = update([y := y + 1], running),
    member(Timed, [ sequence([wait(0.3), Count]), timeout(0.7, Busy), delay(0.5, Count),
                    cooldown(0.8, Count)
                  ]),
    Sometimes = sequence([update([n := n + 1]), check(n mod 7 > 4)]),
    member(Root, [Timed, selector([Sometimes, Timed]), repeat(2, failure_is_success(Timed))]).

define_counting(Root) :-
    Count = between(0, 99),
    define_tree(model, Root, [blackboard([var(x, Count, 0), var(y, Count, 0), var(n, Count, 0)])]).

% Random trees seldom tick a node that was halted, or that finished, earlier in the same tick.
test(a_node_that_starts_again_within_a_tick, forall(restart(Root))) :-
    define_counting(Root),
    runs_like_an_agent(Root).

restart(Root) :-
    member(Memory, [with_partial_memory, with_true_memory]),
    Steps = [update([x := x + 1]), update([y := y + 1], (y mod 3 =:= 0 -> success ; running))],
    member(Work, [ sequence(Memory, Steps), parallel(success_on_all, Memory, Steps),
                   repeat(2, per_tick, sequence(Steps)), delay(1, sequence(Steps))
                 ]),
    Sometimes = sequence([check(y mod 2 =:= 1), update([n := n + 1], failure)]),
    member(Root, [ repeat(2, Work), preemptive_selector([Sometimes, Work]),
                   preemptive_selector([preemptive_selector([Sometimes]), check(false), Work])
                 ]).

:- end_tests(smv_runs).

:- begin_tests(smv_searches).

test(random_models_get_the_checkers_verdicts, forall(member(Family, [mixed, draws]))) :-
    for_each_model(Family, 25, same_invariants([])).

test(a_draw_has_the_outcomes_that_have_odds,
     forall(( member(Draw, [ any([0, 1, 2], [x, 0, 0.5]), any([0, 1, 2], [x - 1, x / 2, 0]),
                             (maybe(x / 2) -> 1 ; 0), (maybe(any([0, 1]) * 1.0) -> 2 ; x)
                           ]),
              between(0, 3, X)
            ))) :-
    findall(invariant(y =\= Y), between(0, 3, Y), Specs),
    define_tree(model, update([y := Draw]),
                [ blackboard([var(x, between(0, 3), X), var(y, between(0, 3), 0)]),
                  specifications(Specs)
                ]),
    same_invariants([], Draw).

:- end_tests(smv_searches).

:- begin_tests(smv_verdicts, [condition(has_nusmv)]).

test(random_models_get_the_checkers_verdicts,
     forall(member(Family, [native, mixed, sums, draws]))) :-
    for_each_model(Family, 15, same_verdicts).

test(awkward_names, Verdicts == [holds, holds]) :-
    Words = ['', 'a b', 'a$20$b', '1', 'é', 'TRUE', true, 'A', 'A$', next, row_0, run_time_error],
    define_tree(model, named(case, update([count := any(Words), 'G' := 1 - 'G'])),
                [ blackboard([ var(count, oneof(Words), next), var('G', between(0, 1), 0),
                               var(row, array(2, boolean), true), var(case_ticked, boolean, false)
                             ]),
                  specifications([ ctl(ex((count \== 'a b', count == 'a$20$b'))),
                                   named('ü', invariant((ticked(case), \+ case_ticked)))
                                 ])
                ]),
    nusmv_verdicts(model, Verdicts, holds).

test(a_guarded_division, Verdicts == [holds, violated]) :-
    define_tree(model, update([n := any([0, 2]), (n > 0 -> share := 6 // n)]),
                [ blackboard([var(n, between(0, 2), 1), var(share, between(0, 6), 0)]),
                  specifications([ ltl(always((n =:= 0 ; share // n =:= 1))),
                                   invariant(share =:= 3)
                                 ])
                ]),
    nusmv_verdicts(model, Verdicts, holds).

test(an_initial_value_that_may_not_fit, Safety == violated) :-
    define_tree(model, check(true),
                [ blackboard([ var(a, between(0, 99), any(between(0, 99))),
                               var(b, between(1, 99), a)
                             ])
                ]),
    nusmv_verdicts(model, [], Safety).

test(more_states_than_could_be_listed, Verdicts == [holds, violated]) :-
    findall(nth0(I, bits) := any([nth0(I, bits), true]), between(0, 47, I), Statements),
    define_tree(model, update(Statements),
                [ blackboard([var(bits, array(48, boolean), any([true, false]))]),
                  specifications([ ctl(ag(implies(nth0(7, bits), ag(nth0(7, bits))))),
                                   ltl(eventually(nth0(7, bits)))
                                 ])
                ]),
    nusmv_verdicts(model, Verdicts, holds).

test(a_network, [condition(has_onnxruntime), true(Verdicts == [holds, violated])]) :-
    network(perceptron([[[1, -1]-0, [-1, 1]-0], [[1, 1]-0]]), File),
    Digit = between(0, 9),
    define_tree(model, update([a := any(Digit), gap := round(regress(File, [a, 4], 0))]),
                [ blackboard([var(a, Digit, 0), var(gap, Digit, 0)]),
                  specifications([invariant(gap =:= abs(a - 4)), invariant(gap < 5)])
                ]),
    nusmv_verdicts(model, Verdicts, holds).

:- end_tests(smv_verdicts).
