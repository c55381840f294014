:- module(test_threads, []).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/goal_hooks).

/** <module> Halting an action that runs in a thread */

:- dynamic alarm/0, target/1.

% The goal tells when it has begun, and its clean-up is Ending.
behavior_trees:user_action(blocking(Ending, Options), Status) :-
    thread_self(Ticker),
    run_in_thread(setup_call_cleanup(thread_send_message(Ticker, begun), sleep(60), Ending),
                  Status, Options).
behavior_trees:user_action(route(To, Path), Status) :-
    run_in_thread(route(To, Path), Status).
behavior_trees:user_action(delegate, Status) :-
    run_in_thread(run_agent(arm, _, []), Status).
behavior_trees:user_action(reach(Ticker), running) :-
    ( first_tick -> thread_send_message(Ticker, begun) ; true ).

behavior_trees:user_halt(blocking(_, _)) :-
    note(user_halt).
behavior_trees:user_halt(reach(_)) :-
    blackboard_set(t, arm, stopped).

route(To, path_to(To)).

begin(Root) :-
    events(_),
    retractall(alarm),
    define_tree(t, Root),
    tick(t, running),
    thread_get_message(begun).

% A clean-up that takes until the test lets it go.
slow(Gate, ( thread_get_message(Gate, go), note(ended) )) :-
    message_queue_create(Gate).

interruptible(Node, preemptive_selector([ sequence([ condition(if(test_threads:alarm)),
                                                     action(say(brake, success))
                                                   ]),
                                          Node
                                        ])).

:- begin_tests(joining).

test(user_halt_comes_first, Events == [user_halt, ended]) :-
    begin(action(blocking(note(ended), []))),
    halt_agent(t),
    events(Events).

test(the_clean_up_can_use_the_blackboard,
     [forall(member(End, [halt_agent(t), tick(t, failure)])), Value == false]) :-
    begin(sequence([ condition(if(\+ test_threads:alarm)),
                     action(blocking(blackboard_set(t, moving, false), []))
                   ])),
    assertz(test_threads:alarm),
    call(End),
    blackboard_get(t, moving, Value).

test(so_can_the_halt_of_an_agent_in_that_thread, Value == stopped) :-
    thread_self(Me),
    define_tree(arm, action(reach(Me))),
    begin(action(delegate)),
    halt_agent(t),
    blackboard_get(t, arm, Value).

test(but_it_cannot_tick_the_agent, Events == [user_halt]) :-
    begin(action(blocking(( tick(t, _), note(ticked) ), []))),
    halt_agent(t),
    events(Events).

test(an_interrupted_join_is_made_up_for, Events == [user_halt, interrupted, ended]) :-
    slow(Gate, Ending),
    thread_self(Me),
    begin(action(blocking(( thread_signal(Me, throw(time_limit_exceeded)), Ending ), []))),
    catch(halt_agent(t), time_limit_exceeded, note(interrupted)),
    thread_send_message(Gate, go),
    halt_agent(t),
    events(Events).

% It is tried often, since the halt races with the thread's going to sleep.
test(a_clean_up_can_wait_with_a_time_out, Outcomes == [[user_halt, timed_out]]) :-
    message_queue_create(Empty),
    Ending = ( thread_get_message(Empty, _, [timeout(0.0001)]) ; note(timed_out) ),
    setof(Events,
          Round^( between(1, 300, Round),
                  begin(action(blocking(Ending, []))),
                  halt_agent(t),
                  events(Events)
                ),
          Outcomes).

test(an_answer_for_other_arguments_is_not_used, Path == path_to(troll)) :-
    retractall(test_threads:target(_)),
    assertz(test_threads:target(orc)),
    define_tree(t, sequence([ condition(if(test_threads:target(To))), action(route(To, Found)),
                              action(say(Found, success))
                            ])),
    tick(t, running),
    retract(test_threads:target(orc)),
    assertz(test_threads:target(troll)),
    events(_),
    run_agent(t, success, [rate(200)]),
    events([Path]).

:- end_tests(joining).

:- begin_tests(signalling).

test(a_preemptive_selector_waits_without_blocking, Events == [user_halt, waited, ended, brake]) :-
    slow(Gate, Ending),
    interruptible(action(blocking(Ending, [halt(signal)])), Root),
    begin(Root),
    assertz(test_threads:alarm),
    tick(t, running),
    tick(t, running),
    note(waited),
    thread_send_message(Gate, go),
    run_agent(t, success, [rate(200)]),
    events(Events).

test(the_action_starts_no_second_thread_meanwhile, Events == [user_halt, ended]) :-
    slow(Gate, Ending),
    begin(action(blocking(Ending, [halt(signal)]))),
    halt_agent(t),
    tick(t, running),
    thread_self(Me),
    \+ thread_get_message(Me, begun, [timeout(0.05)]),
    thread_send_message(Gate, go),
    repeat,
    tick(t, running),
    thread_get_message(Me, begun, [timeout(0.005)]),
    !,
    events(Events),
    thread_send_message(Gate, go),
    reset_agent(t).

test(stopping_and_freeing_wait,
     [ forall(member(End, [stop_agent(t, [rate(200)]), reset_agent(t), free_agent(t)])),
       Events == [user_halt, ended]
     ]) :-
    begin(action(blocking(( sleep(0.03), note(ended) ), [halt(signal)]))),
    call(End),
    events(Events).

test(the_option_is_checked, error(domain_error(_, never))) :-
    define_tree(t, action(blocking(true, [halt(never)]))),
    tick(t, _).

:- end_tests(signalling).
