:- module(test_monitor_hooks, []).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(plunit)).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/monitor').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module('../../prolog/behavior_trees/verify').

% A porter picks a parcel up in one tick, and delivers it in two more. The bell rings when the first
% is done. It drops the vase on the way, and delivers it all the same.
:- dynamic waiting/1, holding/1, done/1, bell/0.

facts([waiting/1, holding/1, done/1, bell/0]).

start :-
    maplist(retractall, [waiting(_), holding(_), done(_), bell]),
    maplist(assertz, [waiting(box), waiting(vase)]).

behavior_trees:user_condition(porter(Goal)) :- call(Goal).
behavior_trees:user_condition(porter_plan(sequence([action(porter(rest(1)))]))).

behavior_trees:user_action(porter(Action), Status) :- act(Action, Status).

act(pick(Parcel), success) :- assertz(holding(Parcel)).
act(rest(_), success).
act(answer, success) :- retract(bell).
act(deliver(Parcel), running) :-
    first_tick,
    !,
    (   Parcel == vase,
        \+ done(bell)
    ->  retractall(holding(vase)),
        maplist(assertz, [bell, done(bell)])
    ;   true
    ).
act(deliver(Parcel), success) :-
    maplist(retractall, [holding(Parcel), waiting(Parcel)]),
    assertz(done(Parcel)).

is_low :- blackboard_get(n, N), N < 5.
is_idle :- \+ holding(_).
is_held(Parcel) :- holding(Parcel).

define(Declarations) :-
    define_tree(porter,
                selector([ sequence([ condition(porter(bell)), action(porter(answer)) ]),
                           with(porter(waiting(P)),
                                sequence(with_partial_memory,
                                         [ action(porter(pick(P))), action(porter(deliver(P))) ])),
                           sequence([condition(porter_plan(Plan)), call_tree(Plan)])
                         ]),
                [blackboard(Declarations)]).

% Goals in a declaration are called in module user.
qualified(Spec, Qualified) :-
    mapsubterms([goal(G), goal(test_monitor_hooks:G)]>>true, Spec, Qualified).

case(invariant(goal(waiting(vase))), violated(6)).
case(invariant(implies(status(action(porter(deliver(O))), running), goal(holding(O)))),
     violated(3)).
case(invariant(implies(status(action(porter(deliver(O))), success), before(goal(holding(O))))),
     pending).
case(invariant(implies(before(goal(is_held(O))), goal(is_held(O)))), violated(2)).
case(invariant(\+ halted(action(porter(deliver(vase))))), violated(4)).
case(invariant(\+ ticked(action(porter(rest(_))))), violated(7)).
case(ltl(eventually((goal(is_idle), before(goal(bell))))), holds).
case(ltl(always(forall(member(O, [box, vase]),
                       implies(ticked(action(porter(pick(O)))), eventually(0, 1, goal(done(O))))))),
     violated(4)).

ticks(Count) :-
    forall(between(1, Count, _), tick(porter, _)).

:- begin_tests(monitor_hooks).

test(all_kinds_of_monitor_agree, [forall(case(Spec, Expected))]) :-
    qualified(Spec, Qualified),
    define([monitor(m, Qualified)]),
    start,
    new_agent(porter, Agent),
    start_monitor(Agent, [specifications([Spec]), on_violation([_, _]>>true)]),
    facts(Facts),
    with_trace(Agent, forall(between(1, 8, _), tick(Agent, _)), Ticks, [facts(Facts)]),
    assertion(monitor_verdict(Agent, _, Expected)),
    (   member(tick(Number, _, Events), Ticks),
        memberchk(verdict(m, Verdict), Events)
    ->  assertion(memberchk(Verdict-Expected, [holds-holds, violated-violated(Number)]))
    ;   assertion(Expected == pending)
    ),
    start,
    assertion(check_trace(porter, Ticks, Spec, Expected)),
    assertion(( waiting(box), \+ done(_) )).

test(the_checker_sees_a_monitor_with_goals, [forall(case(Spec, Expected))]) :-
    qualified(Spec, Qualified),
    define([monitor(m, Qualified)]),
    start,
    facts(Facts),
    verify(porter, invariant(m \== violated), Result, [facts(Facts)]),
    (   Expected = violated(Number)
    ->  Result = violated(Ticks),
        last(Ticks, tick(Number, Status, _)),
        Status \== error
    ;   Result == holds
    ).

test(a_proof_needs_the_facts, error(domain_error(verifiable, monitor))) :-
    define_tree(porter, action(porter(rest(1))), [blackboard([monitor(m, invariant(goal(true)))])]),
    verify(porter, invariant(m == pending), _).

test(a_goal_without_its_module_gets_a_hint) :-
    define_tree(porter, sequence([]), [blackboard([monitor(m, invariant(goal(is_held(_))))])]),
    catch(tick(porter, _), error(existence_error(procedure, _), context(_, Hint)), true),
    once(sub_atom(Hint, _, _, _, 'goal(Module:Goal)')).

test(the_past_cannot_be_asked_a_rule, error(domain_error(proposition, before(goal(is_held(_)))))) :-
    define([]),
    start,
    new_agent(porter, Agent),
    Spec = invariant(implies(ticked(action(porter(pick(O)))), \+ before(goal(is_held(O))))),
    start_monitor(Agent, [specifications([Spec])]),
    tick(Agent, _).

test(a_recording_needs_the_facts, error(existence_error(recorded_facts, holding(_)))) :-
    define([]),
    start,
    with_trace(porter, ticks(2), Ticks, [facts([waiting/1])]),
    check_trace(porter, Ticks, invariant(goal(holding(_))), _).

test(a_recording_brings_no_code, error(permission_error(replay, clause, _))) :-
    define([]),
    Events = [facts([test_monitor_hooks:bell/0]), fact(test_monitor_hooks:(bell :- throw(ran)))],
    check_trace(porter, [tick(1, success, Events)], invariant(goal(bell)), _).

test(goals_work_in_a_population_and_after_a_snapshot, Verdicts == [violated, pending]) :-
    define_tree(porter, update([n := n + 1]),
                [ blackboard([ var(n, integer, 0),
                               monitor(m, invariant(goal(test_monitor_hooks:is_low)))
                             ])
                ]),
    new_population(porter, 2, First, []),
    population_set(First, n, [3, 0]),
    save_agent(First, Snapshot),
    restore_agent(Snapshot, Population),
    tick_population(Population, [ticks(2), threads(2)]),
    population_get(Population, m, Verdicts).

test(a_recording_gets_the_live_verdict,
     [forall(recording(Root, Run, Spec, Expected)), Live-Recorded == Expected-Expected]) :-
    start,
    define_tree(t, Root),
    start_monitor(t, [specifications([Spec]), on_violation([_, _]>>true)]),
    facts(Facts),
    with_trace(t, Run, Ticks, [facts(Facts)]),
    monitor_verdict(t, _, Live),
    stop_monitor(t),
    check_trace(t, Ticks, Spec, Recorded).

recording(scope(r1, Child), tick(t, _), invariant(\+ ticked(r1:action(porter(pick(box))))),
          violated(1)) :-
    Pick = with(porter(waiting(P)), action(porter(pick(P)))),
    member(Child, [Pick, call_tree(Pick)]).
recording(on_halt(repeat(2, per_tick, action(porter(rest(1)))), wait(60)),
          ( tick(t, _), stop_agent(t, [rate(inf)]), tick(t, _) ),
          invariant(\+ ticked(action(porter(rest(1))))), pending).
recording(condition(porter(asserta(waiting(insulin)))), tick(t, _),
          invariant(goal(( once(waiting(First)), First == insulin ))), pending).

test(a_goal_inside_another_must_be_recorded_too, error(existence_error(recorded_facts, bell))) :-
    define_tree(t, check(true)),
    with_trace(t, tick(t, _), Ticks, [facts([done/1])]),
    check_trace(t, Ticks, invariant(goal(( done(_) ; \+ bell ))), _).

test(a_rule_that_reads_unrecorded_facts_is_warned_of, Heads =@= [test_monitor_hooks:holding(_)]) :-
    define_tree(t, check(true)),
    with_trace(t, tick(t, _), Ticks, [facts([done/1])]),
    setup_call_cleanup(
        asserta(( user:thread_message_hook(behavior_trees(unrecorded_facts(Head)), _, _) :-
                      recordz(unrecorded, Head) ), Hook),
        check_trace(t, Ticks, invariant(goal(is_idle)), _),
        erase(Hook)),
    findall(Each, recorded(unrecorded, Each), Heads).

test(the_keys_of_a_blackboard_leave_out_a_monitors_states, Keys == [m]) :-
    define([monitor(m, invariant(true))]),
    findall(Key, blackboard_get(porter, Key, _), Keys).

:- end_tests(monitor_hooks).
