:- module(bt_core_task,
          [ run_in_thread/2,            % :Goal, -Status
            cancel_task/1               % +Task
          ]).
:- use_module(foreign, [action_task/1, set_action_task/1]).

/** <module> A blocking goal as an action

The engine keeps the task with the action, and calls cancel_task/1 however the action ends.
*/

:- meta_predicate run_in_thread(0, -).

%!  run_in_thread(:Goal, -Status) is det.

run_in_thread(Goal, Status) :-
    (   action_task(task(_, Queue))
    ->  (   thread_peek_message(Queue, Outcome)
        ->  outcome_status(Outcome, Goal, Status)
        ;   Status = running
        )
    ;   sig_atomic(start(Goal)),
        Status = running
    ).

start(Goal) :-
    message_queue_create(Queue),
    thread_create(work(Goal, Queue), Thread, []),
    set_action_task(task(Thread, Queue)).

work(Goal, Queue) :-
    (   catch(Goal, Error, thread_send_message(Queue, exception(Error)))
    ->  (   var(Error)
        ->  thread_send_message(Queue, true(Goal))
        ;   true
        )
    ;   thread_send_message(Queue, false)
    ).

outcome_status(true(Answer), Goal, success) :-
    ignore(Goal = Answer).              % the action's arguments may have changed since it began
outcome_status(false, _, failure).
outcome_status(exception(Error), _, _) :-
    throw(Error).

%!  cancel_task(+Task) is det.
%
%   An abort, unlike other exceptions, ends a goal that catches everything.

cancel_task(task(Thread, _)) :-
    catch(thread_signal(Thread, abort), error(existence_error(thread, _), _), true),
    thread_join(Thread, _).
