:- module(bt_core_loops,
          [ as_loop/5,                  % +Agent, +Timeout, :Stop, -Queue, :Goal
            wake_loops/1,               % ?Agent
            is_exiting/0,
            exit_timeout/1              % -Seconds
          ]).
:- use_module(foreign, [holds_turn/1, in_tick/0]).
:- use_module(task, [abort_thread/1, signal_unless_gone/2, spare_this_thread/0]).
:- use_module(library(aggregate), [aggregate_all/3]).

/** <module> The calls of run_agent/3 that are under way: waking them, and the end of the process

When the process ends, each loop stops its agent in its own thread, since hooks may depend on that
thread. SIGTERM and Ctrl-C would end the process without halt/1, so while there is a loop they call
it, unless the program has handlers of its own.
*/

:- meta_predicate as_loop(+, +, 0, -, 0).

:- dynamic
    loop/5,                             % Agent, Thread, Queue, Timeout, Stop
    replaced_handler/2,                 % Signal, Handler
    exiting_until/1,                    % Time
    has_exit_hook/0.
:- volatile loop/5, replaced_handler/2, exiting_until/1, has_exit_hook/0.

%!  exit_timeout(-Seconds) is det.
%
%   How long clean-ups may take at the end of the process, unless the caller has said otherwise.

exit_timeout(5).

% How long the end of the process waits for a tick, before it cuts that tick short.
tick_timeout(1).

%!  as_loop(+Agent, +Timeout, :Stop, -Queue, :Goal) is semidet.
%
%   Calls Goal as a loop of Agent, for which Queue gets `wake`. If the process ends from inside
%   Goal, so that Goal cannot notice, Stop is called. It takes up to Timeout seconds, and first
%   sends `stopping` to Queue. If Stop was called in another thread, Queue then gets `stopped`.

as_loop(Agent, Timeout, Stop, Queue, Goal) :-
    \+ \+ functor(_, room, 8192),       % overflow now, or there would be no room to end the loop
    catch(setup_call_cleanup(with_mutex(bt_loops, add_loop(Agent, Timeout, Stop, Queue)),
                             once(Goal),
                             with_mutex(bt_loops, remove_loop(Queue))),
          Error,
          ( await_exit(Error), throw(Error) )),
    await_exit(none).

add_loop(Agent, Timeout, Stop, Queue) :-
    (   has_exit_hook
    ->  true
    ;   at_halt(stop_loops),            % now, to come before the hooks that close the robot's link
        assertz(has_exit_hook)
    ),
    (   loop(_, _, _, _, _)
    ->  true
    ;   forall(exit_signal(Signal, _), take_signal(Signal))
    ),
    message_queue_create(Queue),
    thread_self(Thread),
    copy_term_nat(Stop, Plain),
    assertz(loop(Agent, Thread, Queue, Timeout, Plain)).

remove_loop(Queue) :-
    retractall(loop(_, _, Queue, _, _)),
    (   ( loop(_, _, _, _, _) ; is_exiting )
    ->  true
    ;   forall(retract(replaced_handler(Signal, Handler)), give_signal_back(Signal, Handler))
    ).

%!  wake_loops(?Agent) is det.

wake_loops(Agent) :-
    forall(( loop(Agent, _, Queue, _, _), \+ thread_peek_message(Queue, wake) ),
           thread_send_message(Queue, wake)).

exit_signal(int, 130).
exit_signal(term, 143).

% Prolog's own handler of SIGTERM is written in C. So is the top level's for Ctrl-C, which stays.
take_signal(Signal) :-
    (   current_prolog_flag(signals, true),
        on_signal(Signal, Qualified, Qualified),
        strip_module(Qualified, _, Handler),
        ( Handler == default ; Signal-Handler = term-'$foreign_function'(_) )
    ->  on_signal(Signal, _, halt_on_signal),
        assertz(replaced_handler(Signal, Handler))
    ;   true
    ).

give_signal_back(Signal, Handler) :-
    (   on_signal(Signal, Qualified, Qualified),
        strip_module(Qualified, _, halt_on_signal)
    ->  on_signal(Signal, _, Handler)
    ;   true
    ).

:- public halt_on_signal/1.

% The signal may have come in the middle of a tick, which is to go on.
halt_on_signal(Signal) :-
    exit_signal(Signal, Status),
    thread_self(Me),
    thread_create(stop_loops_and_halt(Me, Status), _, [detached(true)]).

stop_loops_and_halt(Thread, Status) :-
    stop_loops,
    signal_unless_gone(Thread, halt(Status)),
    sleep(5),
    halt(Status).

%!  is_exiting is semidet.
%
%   The process is ending. This lapses after a while, since another hook may cancel the halt.

is_exiting :-
    exiting_until(End),
    get_time(Now),
    Now < End,
    !.

% A thread whose loop has been stopped must not go on to start anything else. From SWI-Prolog 10 on,
% halt/1 is itself an exception.
await_exit(Error) :-
    (   is_exiting,
        \+ in_tick,
        \+ subsumes_term(unwind(halt(_)), Error)
    ->  sleep(0.05),
        await_exit(Error)
    ;   true
    ).

% It sets no alarm, since library(time) can deadlock if the process ends just after one.
stop_loops :-
    (   aggregate_all(max(Timeout), loop(_, _, _, Timeout, _), ForStop)
    ->  tick_timeout(ForTick),
        get_time(Start),
        End is Start + ForTick + ForStop + 1,
        Lapse is End + 10,
        assertz(exiting_until(Lapse)),
        wake_loops(_),
        spare_this_thread,
        stop_blocked_loops,
        (   loops_end_before(Start + ForTick)
        ->  true
        ;   abort_stuck_loops,
            loops_end_before(End)
        ->  true
        ;   retractall(loop(_, _, _, _, _)),
            print_message(warning, behavior_trees(unfinished_exit))
        )
    ;   true
    ).

% While this thread is in halt/1, its own loops cannot go on, nor can those that need a turn that
% it holds.
stop_blocked_loops :-
    thread_self(Me),
    forall(retract(loop(_, Me, _, _, Stop)), ignore(Stop)),
    forall(( loop(Agent, _, Queue, _, _),
             ( blob(Agent, _) -> holds_turn(Agent) ; arg(1, Agent, All), holds_turn(All) ),
             retract(loop(_, _, Queue, _, Stop))
           ),
           ( ignore(Stop), thread_send_message(Queue, stopped) )).

loops_end_before(Deadline) :-
    (   loop(_, _, _, _, _)
    ->  get_time(Now),
        Now < Deadline,
        sleep(0.005),
        loops_end_before(Deadline)
    ;   true
    ).

abort_stuck_loops :-
    forall(( loop(_, Thread, Queue, _, _), \+ thread_peek_message(Queue, stopping) ),
           abort_thread(Thread)).
