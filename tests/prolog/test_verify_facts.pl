:- module(test_verify_facts, []).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(plunit)).
:- use_module(library(random)).
:- use_module(library(time), [call_with_time_limit/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module('../../prolog/robot_agent', []).

:- dynamic level/1, other/1.

level(0).

% The action do(Goal) succeeds if Goal does.
behavior_trees:user_action(do(Goal), success) :-
    call(Goal).
behavior_trees:user_action(count_to(Limit), Status) :-
    (   action_state(Count0)
    ->  Count is Count0 + 1
    ;   Count = 1
    ),
    set_action_state(Count),
    (   Count < Limit
    ->  Status = running
    ;   Status = success
    ).
behavior_trees:user_action(toss_at_halt, running).
behavior_trees:user_halt(toss_at_halt) :-
    ignore(maybe).
behavior_trees:user_halt(count_to(_)) :-
    set_level(halted).

set_level(Level) :-
    retractall(level(_)),
    assertz(level(Level)).

check(Root, Spec, Result) :-
    define_tree(subject, Root),
    verify(subject, Spec, Result, [facts([level/1])]).

robot(Spec, Result) :-
    verify(cleaning_robot, Spec, Result, [facts([robot_agent:battery/1, robot_agent:dusty/1])]).

:- begin_tests(robot).

test(the_battery_never_falls_below_15, Result == holds) :-
    robot(invariant(goal((robot_agent:battery(Level), Level >= 15))), Result).

test(it_reaches_15_after_6_ticks_at_the_earliest, Count == 6) :-
    robot(invariant(\+ goal(robot_agent:battery(15))), violated(Ticks)),
    length(Ticks, Count).

test(it_recharges_again_and_again, Result == holds) :-
    robot(ltl(always(eventually(status(action(recharge), success)))), Result).

test(a_goal_sees_the_facts_unqualified, Result == holds) :-
    robot(invariant(implies(before(goal(battery(15))), goal(battery(65)))), Result).

test(it_is_silent_and_changes_nothing, Text-After == ""-Before) :-
    findall(Ref, clause(robot_agent:battery(_), _, Ref), Before),
    with_output_to(string(Text), robot(invariant(\+ goal(robot_agent:battery(15))), _)),
    findall(Ref, clause(robot_agent:battery(_), _, Ref), After).

test(replay_calls_the_real_hooks, Level == 15) :-
    robot(invariant(\+ goal(robot_agent:battery(15))), violated(Ticks)),
    snapshot(( with_output_to(string(_), replay_counterexample(cleaning_robot, Ticks)),
               robot_agent:battery(Level)
             )).

:- end_tests(robot).

:- begin_tests(draws).

test(every_outcome_and_no_other, forall(draw(Goal, Value, Values))) :-
    findall(ctl(ex(goal(level(Each)))), member(Each, Values), Reachable),
    define_tree(subject, action(do((Goal, set_level(Value))))),
    verify_all(subject, Results,
               [ facts([level/1]),
                 specifications([invariant(goal((level(L), memberchk(L, Values))))|Reachable])
               ]),
    assertion(sort(Results, [holds])).

draw(random(2, 5, X), X, [2, 3, 4]).
draw(random_between(-1, 1, X), X, [-1, 0, 1]).
draw(random_member(X, [a, f(b)]), X, [a, f(b)]).
draw(random_select(X, [a, b], Rest), X-Rest, [a-[b], b-[a]]).
draw(random_permutation([a, b], X), X, [[a, b], [b, a]]).
draw((maybe -> X = yes ; X = no), X, [yes, no]).
draw((maybe(0.01) -> X = yes ; X = no), X, [yes, no]).
draw((maybe(3, 3) -> X = yes ; X = no), X, [yes]).
draw((maybe(0) -> X = yes ; X = no), X, [no]).

test(draws_are_random_again_afterwards, Again == First) :-
    set_random(seed(7)),
    findall(X, ( between(1, 20, _), X is random(1000) ), First),
    check(action(do(maybe)), invariant(true), holds),
    set_random(seed(7)),
    findall(X, ( between(1, 20, _), random(0, 1000, X) ), Again).

:- end_tests(draws).

:- begin_tests(hooks).

test(what_an_agent_keeps_is_state, Count == 3) :-
    check(action(count_to(3)), invariant(status(root, running)), violated(Ticks)),
    length(Ticks, Count).

test(halts_are_called, Count == 2) :-
    check(sequence([action(do(maybe)), action(count_to(9))]), invariant(goal(level(0))),
          violated(Ticks)),
    length(Ticks, Count).

test(memory_keeps_bindings, Result == holds) :-
    check(sequence(with_partial_memory,
                   [action(do(random_between(1, 2, X))), wait(1), action(do(set_level(X)))]),
          ctl((ag(goal((level(L), integer(L)))), ef(goal(level(1))), ef(goal(level(2))))), Result).

test(hooks_share_the_blackboard, Results == [holds, holds]) :-
    define_tree(subject, action(do(( blackboard_get(n, N), M is (N + 1) mod 3, blackboard_set(n, M),
                                     blackboard_set(last, was(N))
                                   ))),
                [blackboard([var(n, between(0, 2), 0), var(last, any, none)])]),
    verify_all(subject, Results,
               [ facts([]),
                 specifications([ ltl(always(eventually(n =:= 2))),
                                  invariant(iff(n =:= 0, last == quote(was(2))))
                                ])
               ]).

test(an_error_in_a_hook_is_a_counterexample, Formal == evaluation_error(zero_divisor)) :-
    check(action(do((random_between(0, 3, X), _ is 1 // (X - 2)))), invariant(true),
          violated(Ticks)),
    last(Ticks, tick(1, error, Events)),
    memberchk(raised(1, error(Formal, _)), Events).

test(an_interrupted_search_changes_nothing, Levels == [0]) :-
    catch(call_with_time_limit(0.05,
                               check(action(do((level(L), M is L + 1, set_level(M)))),
                                     invariant(true), _)),
          time_limit_exceeded, true),
    findall(Level, level(Level), Levels).

% The stream interrupts the second run of the tick, before it has repeated the draw of the first.
test(a_halt_that_draws_does_not_hide_an_interruption,
     [setup(open_string("ab", In)), cleanup(close(In)), throws(time_limit_exceeded)]) :-
    Roll = ( get_char(In, b) -> throw(time_limit_exceeded) ; random_between(1, 3, _) ),
    check(parallel(success_on_all, [action(toss_at_halt), action(do(Roll))]), invariant(true), _).

test(a_hook_cannot_catch_a_limit, Result == unknown(max_time(0.05))) :-
    define_tree(subject, action(do(catch((repeat, random(0, 2, 1)), _, true)))),
    verify(subject, invariant(true), Result, [facts([]), max_time(0.05)]).

test(what_cannot_be_modelled_is_refused, forall(unmodelled(Goal, Why))) :-
    catch(check(action(do(Goal)), invariant(true), _), error(Formal, _), true),
    assertion(Formal == domain_error(verifiable, Why)),
    assertion(\+ other(_)).

unmodelled(random(_), randomness).
unmodelled(random(0.0, 1.0, _), randomness).
unmodelled(_ is random(2), randomness).
unmodelled((random_float > 2), randomness).
unmodelled((_ is random(2), type_error(a, b)), randomness).
unmodelled(crypto_n_random_bytes(1, _), randomness) :-
    exists_source(library(crypto)).
unmodelled(uuid(_), randomness) :-
    exists_source(library(uuid)).
unmodelled(gensym(a, _), global_state(flag('$gs_a'))).
unmodelled(catch(tick_time(_), _, true), clock).
unmodelled(run_in_thread(assertz(other(1)), _), thread).
unmodelled(assertz(other(1)), undeclared_predicate(test_verify_facts:other/1)).
unmodelled(nb_setval(count, 1), global_state(global_variable(count))).
unmodelled(flag(count, N, N + 1), global_state(flag(count))).
unmodelled(recordz(count, 1), global_state(record(count))).
unmodelled(tick(subject, _), other_agent).

test(a_refusal_names_the_leaf, throws(error(_, tree_context(place(subject, [2], _), _)))) :-
    check(sequence([action(do(true)), action(do(random(_)))]), invariant(true), _).

test(facts_must_be_dynamic, error(permission_error(modify, static_procedure, _))) :-
    define_tree(subject, action(a)),
    verify(subject, invariant(true), _, [facts([set_level/1])]).

test(facts_must_exist, error(existence_error(procedure, _))) :-
    define_tree(subject, action(a)),
    verify(subject, invariant(true), _, [facts([levle/1])]).

:- end_tests(hooks).
