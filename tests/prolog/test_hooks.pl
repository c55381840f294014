:- module(test_hooks, []).
:- use_module(library(plunit)).
:- use_module(library(lists), [append/3, member/2, numlist/3]).
:- use_module(library(random), [random_between/3, random_member/2]).
:- use_module(library(time), [alarm/4]).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/goal_hooks).

/** <module> Hooks, their errors, and the variables that they share */

behavior_trees:user_action(count_to(Limit), Status) :-
    (   action_state(Before)
    ->  \+ first_tick
    ;   first_tick,
        Before = 0
    ),
    Count is Before + 1,
    set_action_state(Count),
    note(Count),
    (   Count < Limit
    ->  Status = running
    ;   Status = success
    ).
behavior_trees:user_action(threaded(Goal), Status) :-
    run_in_thread(Goal, Status).
behavior_trees:user_action(threaded(First, Second), Status) :-
    (   action_state(second)
    ->  run_in_thread(Second, Status)
    ;   ignore(( run_in_thread(First, Result), Result == success, set_action_state(second) )),
        Status = running
    ).
behavior_trees:user_action(messy(_), running).

behavior_trees:user_halt(count_to(_)) :-
    action_state(Count),
    note(stopped_at(Count)).
behavior_trees:user_halt(messy(Ball)) :-
    throw(Ball).

ticked(Root, Ticks, Events) :-
    define_tree(t, Root),
    events(_),
    forall(between(1, Ticks, _), tick(t, _)),
    events(Events).

:- begin_tests(hooks).

test(the_first_solution_counts, Events == [1]) :-
    ticked(sequence([condition(if(between(1, 3, X))), action(say(X, failure))]), 1, Events).

test(a_matching_clause_that_fails_is_a_failure, Status == failure) :-
    define_tree(t, action(do(fail))),
    tick(t, Status).

test(a_wrong_guess_of_the_status_still_ticks, Events == [a]) :-
    ticked(action(say(a, success)), 0, _),
    \+ tick(t, failure),
    events(Events).

test(a_bad_action_is_named_with_its_place,
     forall(member(Action-Formal, [ typo-existence_error(action, typo),
                                    do(true, done)-domain_error(status, done),
                                    do(true, _)-instantiation_error
                                  ]))) :-
    define_tree(t, inverter(action(Action))),
    catch(tick(t, _), Error, true),
    subsumes_term(error(Formal, tree_context(place(t, [1], action(_)), _)), Error).

test(an_action_keeps_a_term_until_it_ends, Events == [1, 2, 1, stopped_at(1), 1]) :-
    ticked(action(count_to(2)), 3, Before),
    halt_agent(t),
    tick(t, running),
    events(After),
    append(Before, After, Events).

test(a_hook_may_not_tick_its_own_agent, error(permission_error(tick, agent, t))) :-
    ticked(action(do(behavior_trees:tick(t, _))), 1, _).

test(action_predicates_need_an_action, error(existence_error(action, _))) :-
    ticked(condition(if(behavior_trees:first_tick)), 1, _).

:- end_tests(hooks).

:- begin_tests(exceptions).

test(a_time_limit_passes_after_the_halts, Events == [a, halt(a)]) :-
    Limited = ( time:alarm(0.01, throw(time_limit_exceeded), _, [remove(true)]), sleep(60) ),
    ticked(parallel(success_on_all, [action(say(a, running)), action(do(Limited))]), 0, _),
    catch(tick(t, _), time_limit_exceeded, true),
    events(Events).

test(an_abort_passes_after_the_halts, Events == [a, halt(a)]) :-
    ticked(parallel(success_on_all, [action(say(a, running)), action(do(abort))]), 0, _),
    thread_create(tick(t, _), Thread),
    thread_join(Thread, exception(Ball)),
    memberchk(Ball, ['$aborted', unwind(abort)]),
    events(Events).

test(a_halt_that_throws_does_not_stop_the_others, Ball-Events == oops-[halt(a)]) :-
    ticked(parallel(success_on_all, [action(messy(oops)), action(say(a, running))]), 1, _),
    catch(halt_agent(t), Ball, true),
    halt_agent(t),
    events(Events).

test(a_time_limit_in_a_halt_is_not_swallowed, throws(time_limit_exceeded)) :-
    ticked(parallel(success_on_all, [action(messy(time_limit_exceeded)), action(do(throw(a)))]),
           1, _).

:- end_tests(exceptions).

:- begin_tests(bindings).

test(each_tick_and_each_round_starts_afresh, Events == [1, 2, 2, 3, 4, 4]) :-
    flag(draws, _, 1),
    Draw = sequence([condition(if(flag(draws, X, X + 1))), action(say(X, success))]),
    ticked(sequence([repeat(2, Draw), action(say(X, success))]), 2, Events).

test(memory_restores_only_what_it_skips, Events == [1-2, 3-2, halt(3-2)]) :-
    flag(draws, _, 1),
    ticked(sequence([ condition(if(flag(draws, X, X + 1))),
                      sequence(with_partial_memory,
                               [ condition(if(( nonvar(X), flag(draws, Y, Y + 1) ))),
                                 action(say(X-Y, running))
                               ])
                    ]),
           2, Ticks),
    halt_agent(t),
    events(Halts),
    append(Ticks, Halts, Events).

test(a_new_constraint_beats_a_remembered_binding, Events =@= [2, 2, _]) :-
    flag(draws, _, 0),
    ticked(sequence([ condition(if(( flag(draws, N, N + 1), dif(X, N) ))),
                      sequence(with_partial_memory,
                               [condition(if(X = 2)), action(say(X, running))])
                    ]),
           3, Events).

test(thousands_of_variables_stay_apart, Events == Numbers) :-
    numlist(1, 3000, Numbers),
    findall(sequence([condition(if(X = N)), action(say(X, success))]), member(N, Numbers), Steps),
    ticked(sequence(Steps), 1, Events).

:- end_tests(bindings).

:- begin_tests(threaded_actions).

test(it_runs_until_the_goal_ends, Events == [42]) :-
    ticked(sequence([action(threaded(X = 42)), action(say(X, success))]), 0, _),
    tick(t, running),
    run_agent(t, success, [rate(200)]),
    events(Events).

test(its_failure_and_its_exception_come_back, Status-Ball == failure-oops) :-
    define_tree(t, action(threaded(fail))),
    run_agent(t, Status, [rate(200)]),
    define_tree(t, action(threaded(throw(oops)))),
    catch(run_agent(t, _, [rate(200)]), Ball, true).

test(one_goal_can_follow_another, Events == [1, 2]) :-
    ticked(action(threaded(note(1), note(2))), 0, _),
    run_agent(t, success, [rate(200)]),
    events(Events).

test(a_goal_that_exits_its_thread_ends, Status == failure) :-
    define_tree(t, action(threaded(thread_exit(early)))),
    run_agent(t, Status, [rate(200), max_ticks(2000)]).

test(a_halt_ends_even_a_goal_that_catches_everything, Events == [cleaned_up]) :-
    thread_self(Me),
    Stubborn = ( thread_send_message(Me, started), repeat, catch(sleep(60), _, true), fail ),
    ticked(action(threaded(call_cleanup(Stubborn, note(cleaned_up)))), 1, _),
    thread_get_message(started),
    halt_agent(t),
    events(Events).

:- end_tests(threaded_actions).

% A selector that is ticked often asks its guards in one call. An inverted inverter is no guard, so
% the same tree with those shows what asking them singly gives.
:- begin_tests(guard_runs).

:- dynamic holds/1, gives/2.

branch(Guarded, N, sequence([Guard, action(do(Action, Status)), action(say(X, success))])) :-
    Condition = condition(if(( goal_hooks:note(asked(N)), plunit_guard_runs:holds(N), X = N ))),
    Action = ( ( behavior_trees:first_tick -> goal_hooks:note(first(X)) ; true ),
               plunit_guard_runs:gives(N, Answer),
               ( Answer == throw -> throw(oops) ; Status = Answer )
             ),
    (   Guarded == true
    ->  Guard = Condition
    ;   Guard = inverter(inverter(Condition))
    ).

history(Selector, Guarded, History) :-
    findall(Branch, ( between(1, 5, N), branch(Guarded, N, Branch) ), Branches),
    Root =.. [Selector, Branches],
    ticked(Root, 0, _),
    set_random(seed(1)),
    findall(Outcome-Events,
            ( between(1, 1500, _),
              shuffle_world,
              catch(tick(t, Outcome), oops, last_error_place(t, place(_, Outcome, _))),
              events(Events)
            ),
            History).

shuffle_world :-
    retractall(holds(_)),
    retractall(gives(_, _)),
    forall(( between(1, 5, N), random_between(1, 3, 1) ), assertz(holds(N))),
    forall(( between(1, 5, N), random_member(Status, [success, failure, running, running, none]),
             Status \== none
           ),
           (   random_between(1, 300, 1)
           ->  assertz(gives(N, throw))
           ;   assertz(gives(N, Status))
           )).

test(asking_together_changes_nothing,
     [forall(member(Selector, [selector, preemptive_selector])), Together == Singly]) :-
    history(Selector, true, Together),
    predicate_property(bt_core_guards:first_guard(_, _, _, _, _), number_of_clauses(Clauses)),
    Clauses > 0,
    history(Selector, false, Singly).

:- end_tests(guard_runs).
