:- module(test_field_cases, []).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').

/** <module> Faults that users of other behavior-tree libraries have reported

Each test is named after the report: `btcpp_N` is in BehaviorTree.CPP's tracker, `py_trees_N` in
that of py_trees. A script lists what a leaf returns on successive calls; the last repeats.
*/

:- dynamic script/2, event/1, now/1.

behavior_trees:user_condition(c) :-
    next_result(c, success).

behavior_trees:user_action(Action, Status) :-
    (   first_tick
    ->  assertz(event(start(Action)))
    ;   assertz(event(resume(Action)))
    ),
    next_result(Action, Status).

behavior_trees:user_halt(Action) :-
    assertz(event(halt(Action))).

behavior_trees:user_node(pass_through, Event, State, State, Command) :-
    (   Event = child(1, Status)
    ->  Command = Status
    ;   Command = tick(1)
    ).

next_result(Leaf, Status) :-
    script(Leaf, [Letter|Later]),
    !,
    (   Later == []
    ->  true
    ;   retractall(script(Leaf, _)),
        assertz(script(Leaf, Later))
    ),
    result(Letter, Status).

result(s, success).
result(f, failure).
result(r, running).
result(throws, _) :-
    throw(broken_arm).

scripted_agent(Root, Scripts, Agent) :-
    retractall(script(_, _)),
    retractall(event(_)),
    forall(member(Leaf=Script, Scripts), assertz(script(Leaf, Script))),
    define_tree(field_case, Root),
    new_agent(field_case, Agent, [clock(now)]).

% Each of Steps is `halt` or the time of a tick, and gives Result-Events.
play(Root, Scripts, Steps, Outcomes) :-
    scripted_agent(Root, Scripts, Agent),
    maplist(step(Agent), Steps, Outcomes).

step(Agent, halt, halted-Events) :-
    !,
    halt_agent(Agent),
    events(Events).
step(Agent, Time, Result-Events) :-
    retractall(now(_)),
    assertz(now(Time)),
    catch(tick(Agent, Result), broken_arm, Result = raised),
    events(Events).

events(Events) :-
    findall(Event, retract(event(Event)), Events).

decorated(Child, Node) :-
    member(Node,
           [ inverter(Child), x_is_y(success, failure, Child), x_is_y(running, success, Child),
             success_is_failure(Child), success_is_running(Child), failure_is_success(Child),
             failure_is_running(Child), running_is_success(Child), running_is_failure(Child),
             repeat(2, Child), repeat(2, per_tick, Child), repeat(inf, Child),
             retry(2, Child), retry(2, per_tick, Child), retry(inf, Child),
             one_shot(success_only, Child), one_shot(failure_only, Child),
             one_shot(success_failure, Child), timeout(9, Child), delay(0, Child),
             cooldown(9, Child), named(wrapper, Child), custom(pass_through, [Child])
           ]).

define_chain(Length) :-
    forall(between(1, Length, N),
           ( Next is N + 1,
             atom_concat(link_, N, Name),
             atom_concat(link_, Next, Inner),
             define_tree(Name, inverter(insert(Inner)))
           )),
    End is Length + 1,
    atom_concat(link_, End, Last),
    define_tree(Last, action(a)).

error_text(Goal, Text) :-
    catch(( Goal, Error = none ), error(Formal, Context), Error = error(Formal, Context)),
    Error \== none,
    message_to_string(Error, Text).

:- begin_tests(field_cases).

test(btcpp_573_an_earlier_action_that_runs_halts_a_later_one) :-
    play(sequence([action(a), action(b)]), [a=[s, r], b=[r]], [0, 1], Outcomes),
    assertion(Outcomes == [running-[start(a), start(b)], running-[start(a), halt(b)]]).

test(btcpp_755_nested_reactive_nodes_halt_each_other) :-
    play(sequence([selector([condition(c), action(a)]), action(b)]),
         [c=[s, f, s], a=[r], b=[r]], [0, 1, 2], Outcomes),
    assertion(Outcomes == [ running-[start(b)],
                            running-[start(a), halt(b)],
                            running-[halt(a), start(b)]
                          ]).

test(py_trees_329_a_guarded_action_starts_once) :-
    play(sequence([condition(c), action(a)]), [c=[s], a=[r, r, s]], [0, 1, 2], Outcomes),
    assertion(Outcomes == [running-[start(a)], running-[resume(a)], success-[resume(a)]]).

test(btcpp_1111_every_decorator_passes_a_halt_on, forall(decorated(action(a), Node))) :-
    play(sequence([condition(c), Node]), [c=[s, f], a=[r]], [0, 1], [_-First, Status-Second]),
    append(First, Second, Events),
    assertion(Status-Events == failure-[start(a), halt(a)]).

test(btcpp_601_a_failed_parallel_halts_what_runs) :-
    play(parallel(success_on_all, [action(a), action(b)]), [a=[r], b=[f]], [0], Outcomes),
    assertion(Outcomes == [failure-[start(a), start(b), halt(a)]]).

test(btcpp_238_a_quorum_of_nobody_is_refused, error(_)) :-
    define_tree(field_case, parallel(quorum(0, 2), [action(a), action(b)])).

test(btcpp_48_a_halt_gives_retry_its_attempts_back) :-
    play(retry(3, action(a)), [a=[f, r, f, f, s]], [0, halt, 1], Outcomes),
    assertion(Outcomes == [ running-[start(a), start(a)],
                            halted-[halt(a)],
                            success-[start(a), start(a), start(a)]
                          ]).

test(btcpp_395_an_endless_retry_lets_its_guard_be_tested) :-
    play(sequence([condition(c), retry(inf, action(a))]), [c=[s, f], a=[f]], [0, 1], Outcomes),
    assertion(Outcomes == [running-[start(a)], failure-[]]).

test(btcpp_1031_preemption_halts_before_it_starts) :-
    play(preemptive_selector([sequence([condition(c), action(a)]), action(b)]),
         [c=[f, s], a=[r], b=[r]], [0, 1], Outcomes),
    assertion(Outcomes == [running-[start(b)], running-[halt(b), start(a)]]).

test(py_trees_165_a_late_success_stands) :-
    play(timeout(5, action(a)), [a=[r, s]], [0, 5.1], Outcomes),
    assertion(Outcomes == [running-[start(a)], success-[resume(a)]]).

test(btcpp_272_a_halt_restarts_a_delay) :-
    play(delay(2, action(a)), [a=[s]], [0, halt, 1, 3], Outcomes),
    assertion(Outcomes == [running-[], halted-[], running-[], success-[start(a)]]).

test(btcpp_990_an_exception_halts_its_siblings_and_has_a_place) :-
    scripted_agent(parallel(success_on_all, [action(a), action(b)]), [a=[r], b=[throws, r]], Agent),
    step(Agent, 0, Thrown),
    assertion(Thrown == raised-[start(a), start(b), halt(a)]),
    last_error_place(Agent, Place),
    assertion(Place == place(field_case, [2], action(b))),
    step(Agent, 1, Again),
    assertion(Again == running-[start(a), start(b)]).

test(btcpp_686_a_halt_from_another_thread_ends_the_run, forall(member(Rate, [100, inf]))) :-
    scripted_agent(action(a), [a=[r]], Agent),
    thread_create(run_agent(Agent, halted, [rate(Rate)]), Runner),
    thread_wait(event(resume(a)), [timeout(60), retry_every(0.01)]),
    halt_agent(Agent),
    thread_join(Runner, Exit),
    findall(Event, ( event(Event), Event \== resume(a) ), Events),
    assertion(Exit-Events == true-[start(a), halt(a)]).

test(btcpp_979_a_cycle_of_inserts_is_named) :-
    error_text(( define_tree(hen, sequence([insert(egg)])),
                 define_tree(egg, sequence([insert(hen)])),
                 tick(hen, _)
               ),
               Text),
    assertion(sub_string(Text, _, _, _, "hen")),
    assertion(sub_string(Text, _, _, _, "egg")).

test(btcpp_979_a_tree_that_inserts_itself_is_named) :-
    error_text(( define_tree(narcissus, inverter(insert(narcissus))), tick(narcissus, _) ), Text),
    assertion(sub_string(Text, _, _, _, "narcissus")).

test(btcpp_1211_a_chain_of_inserts_meets_the_depth_limit) :-
    error_text(( define_chain(20000), tick(link_1, _) ), Text),
    assertion(sub_string(Text, _, _, _, "limit")).

:- end_tests(field_cases).
