:- module(bt_core_task,
          [ run_in_thread/3,            % :Goal, -Status, +Options
            cancel_task/1,              % +Task
            join_task/2,                % +When, +Task
            spare_this_thread/0,
            abort_thread/1,             % +Thread
            signal_unless_gone/2        % +Thread, :Goal
          ]).
:- use_module(foreign,
              [ action_task/1, set_action_task/1, forget_action_task/0, old_task_is_ending/0,
                thread_tag/1, lending_turns/2, abort_after_handler/0
              ]).
:- use_module(options, [checked_options/4]).
:- use_module(library(error), [domain_error/2, must_be/2]).
:- use_module(library(option), [option/3]).

/** <module> A blocking goal as an action

A task is `task(Thread, Queue, Halt)`, where Halt is `join` or `signal`. The engine keeps it with
the action. If the action ends first, the engine cancels the task and keeps it until it is joined.

The thread leaves these messages in Queue, where they stay: `began(Tag)`, `outcome(Outcome)`,
`aborted`, and `ended` however it ends.
*/

:- meta_predicate
    run_in_thread(0, -, +),
    signal_unless_gone(+, 0).

:- dynamic spared/1.                    % Thread
:- volatile spared/1.

%!  run_in_thread(:Goal, -Status, +Options) is det.

run_in_thread(Goal, Status, Given) :-
    checked_options(thread_option, [halt], Given, Options),
    option(halt(Halt), Options, join),
    must_be(atom, Halt),
    (   memberchk(Halt, [join, signal])
    ->  true
    ;   domain_error(oneof([join, signal]), Halt)
    ),
    (   action_task(Task)
    ->  poll(Task, Goal, Halt, Status)
    ;   start(Goal, Halt, Status)
    ).

poll(Task, Goal, Halt, Status) :-
    (   outcome(Task, Outcome)
    ->  join_task(always, Task),
        forget_action_task,
        conclude(Outcome, Goal, Halt, Status)
    ;   Status = running
    ).

outcome(task(_, Queue, _), Outcome) :-
    (   thread_peek_message(Queue, ended)
    ->  Otherwise = false               % after a failure or a thread_exit/1
    ;   true
    ),
    (   thread_peek_message(Queue, outcome(Sent))
    ->  Outcome = Sent
    ;   nonvar(Otherwise),
        Outcome = Otherwise
    ).

% The action's arguments may have changed since the goal began, so that its answer does not fit.
conclude(true(Answer), Goal, Halt, Status) :-
    (   Goal = Answer
    ->  Status = success
    ;   start(Goal, Halt, Status)
    ).
conclude(false, _, _, failure).
conclude(exception(Error), _, _, Status) :-
    (   subsumes_term(unwind(thread_exit(_)), Error)
    ->  Status = failure
    ;   throw(Error)
    ).

start(Goal, Halt, running) :-
    (   old_task_is_ending
    ->  true
    ;   sig_atomic(( message_queue_create(Queue),
                     thread_create(work(Goal, Queue), Thread,
                                   [at_exit(thread_send_message(Queue, ended))]),
                     set_action_task(task(Thread, Queue, Halt))
                   ))
    ).

work(Goal, Queue) :-
    thread_tag(Tag),
    thread_send_message(Queue, began(Tag)),
    ignore(catch(( once(Goal), thread_send_message(Queue, outcome(true(Goal))) ),
                 Error,
                 thread_send_message(Queue, outcome(exception(Error))))).

%!  cancel_task(+Task) is det.
%
%   An abort, unlike other exceptions, ends a goal that catches everything. It is sent only once,
%   since a second one would cut the goal's clean-up short.

cancel_task(task(Thread, Queue, _)) :-
    sig_atomic(( ( spared(Thread) ; thread_peek_message(Queue, cancelled) )
               ->  true
               ;   thread_send_message(Queue, cancelled),
                   signal_unless_gone(Thread, abort_task(Queue))
               )).

%!  spare_this_thread is det.
%
%   This thread is in halt/1, and stops agents. If it is a task, its halt must neither abort it nor
%   wait for it, or the process would end before they have stopped.

spare_this_thread :-
    thread_self(Me),
    assertz(spared(Me)).

%!  abort_thread(+Thread) is det.
%
%   The goal of thread_signal/2 must not throw the abort itself. That can leave a signal pending
%   while the thread cleans up, and thread_get_message/3 then never reaches its time-out.

abort_thread(Thread) :-
    signal_unless_gone(Thread, abort_after_handler).

:- public abort_now/1.

% This throws the exception of an abort, because abort/0 also discards what the whole process has in
% the buffers of its standard input and output. The exception has another name from some 9.3 on.
abort_now(_Signal) :-
    current_prolog_flag(version, Version),
    (   Version < 90300
    ->  throw('$aborted')
    ;   Version >= 100000
    ->  throw(unwind(abort))
    ;   abort
    ).

%!  signal_unless_gone(+Thread, :Goal) is det.

signal_unless_gone(Thread, Goal) :-
    catch(thread_signal(Thread, Goal), error(existence_error(thread, _), _), true).

%!  join_task(+When, +Task) is semidet.
%
%   True if the thread has gone. When says whether to wait for that: `always`, `never`, or `halt`
%   if the task's option says so. `or_detach` is as `halt`, but else lets the thread end by itself.

join_task(When, Task) :-
    Task = task(Thread, Queue, Halt),
    (   spared(Thread)
    ->  true
    ;   When-Halt == or_detach-signal
    ->  thread_detach(Thread)
    ;   ( When == always ; When \== never, Halt == join )
    ->  between(1, inf, Round),
        Seconds is min(0.005, Round * 0.00005),
        ( spared(Thread) ; joined_within(Seconds, Thread, Queue) ),
        !
    ;   joined_within(0, Thread, Queue)
    ).

% The thread's clean-up may use the agents whose turn we have. No signal handler may run while it
% does, so they get their chance between these short waits.
joined_within(Seconds, Thread, Queue) :-
    with_mutex(bt_tasks, wake_unless_aborted(Thread, Queue)),
    (   thread_peek_message(Queue, began(Tag))
    ->  true
    ;   Tag = 0
    ),
    sig_atomic(lending_turns(Tag, bt_core_task:joined(Seconds, Thread, Queue))).

% An abort that comes just as the thread begins to sleep is only noticed at the next signal. No such
% signal may reach the goal's clean-up, which holds signals back and could then not time out.
wake_unless_aborted(Thread, Queue) :-
    (   thread_peek_message(Queue, cancelled),
        \+ thread_peek_message(Queue, aborted)
    ->  signal_unless_gone(Thread, true)
    ;   true
    ).

abort_task(Queue) :-
    with_mutex(bt_tasks, thread_send_message(Queue, aborted)),
    abort_after_handler.

:- public joined/3.

% With a signal held back, thread_get_message/3 would never reach its time-out.
joined(Seconds, Thread, Queue) :-
    (   thread_peek_message(Queue, ended)
    ->  true
    ;   Seconds > 0,
        sleep(Seconds),
        thread_peek_message(Queue, ended)
    ),
    catch(thread_join(Thread, _), error(existence_error(thread, _), _), true).
