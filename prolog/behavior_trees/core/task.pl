:- module(bt_core_task,
          [ run_in_thread/2,            % :Goal, -Status
            cancel_task/1               % +Task
          ]).
:- use_module(foreign, [action_task/1, set_action_task/1, forget_action_task/0]).

/** <module> A blocking goal as an action

The engine keeps the task with the action, and calls cancel_task/1 however the action ends.
*/

:- meta_predicate run_in_thread(0, -).

%!  run_in_thread(:Goal, -Status) is det.

run_in_thread(Goal, Status) :-
    (   action_task(task(Thread, Queue))
    ->  (   thread_peek_message(Queue, Outcome)
        ->  sig_atomic(( thread_join(Thread, _), forget_action_task )),
            outcome_status(Outcome, Goal, Status)
        ;   Status = running
        )
    ;   sig_atomic(start(Goal)),
        Status = running
    ).

% The first message counts. The one sent at exit stands for a failure or a thread_exit/1.
start(Goal) :-
    message_queue_create(Queue),
    thread_create(work(Goal, Queue), Thread, [at_exit(thread_send_message(Queue, false))]),
    set_action_task(task(Thread, Queue)).

work(Goal, Queue) :-
    ignore(catch(( Goal, thread_send_message(Queue, true(Goal)) ),
                 Error,
                 thread_send_message(Queue, exception(Error)))).

outcome_status(true(Answer), Goal, success) :-
    ignore(Goal = Answer).              % the action's arguments may have changed since it began
outcome_status(false, _, failure).
outcome_status(exception(Error), _, Status) :-
    (   subsumes_term(unwind(thread_exit(_)), Error)
    ->  Status = failure
    ;   throw(Error)
    ).

%!  cancel_task(+Task) is det.
%
%   An abort, unlike other exceptions, ends a goal that catches everything.

cancel_task(task(Thread, _)) :-
    catch(thread_signal(Thread, abort), error(existence_error(thread, _), _), true),
    thread_join(Thread, _).
