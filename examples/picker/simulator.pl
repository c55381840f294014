% The world of examples/picker.pl, in a process of its own. It reads and writes a term a line.
%
% It takes goal(Device, Task) and cancel(Device), and answers each goal with one ended(Device). It
% also sends order(Shelf) and parcel_offered(Boolean). What it does goes to its standard error.

:- use_module(library(lists), [nth0/3]).
:- initialization(main, main).

:- dynamic goal/4.                      % Device, Task, Ending, Time

seconds(finished, 0.5).
seconds(cancelled, 0.15).

news(Step, News) :-
    Index is Step mod 6,
    nth0(Index, [ order(north), parcel_offered(true), parcel_offered(false), order(south),
                  order(east), order(east)
                ], News).

main :-
    thread_create(read_requests, _, [detached(true)]),
    get_time(Now),
    serve(0, Now).

read_requests :-
    prompt(_, ''),
    repeat,
    read_term(user_input, Request, []),
    thread_send_message(main, Request),
    Request == end_of_file,
    !.

serve(Step, Due) :-
    get_time(Now),
    forall(( goal(Device, Task, Ending, Time), Time =< Now ), end(Device, Task, Ending)),
    (   Now >= Due
    ->  news(Step, News),
        send(News),
        Next is Step + 1,
        Later is Now + 0.35,
        serve(Next, Later)
    ;   thread_get_message(main, Request, [timeout(0.005)])
    ->  (   Request == end_of_file
        ->  forall(goal(Device, Task, _, _), log(abandoned(Device, Task)))
        ;   obey(Request),
            serve(Step, Due)
        )
    ;   serve(Step, Due)
    ).

obey(goal(Device, Task)) :-
    forall(goal(Busy, Other, _, _), log(collision(Device, Task, Busy, Other))),
    log(started(Device, Task)),
    schedule(Device, Task, finished).
obey(cancel(Device)) :-
    (   retract(goal(Device, Task, finished, _))
    ->  schedule(Device, Task, cancelled)
    ;   goal(Device, Task, cancelled, _)
    ->  log(cancelled_twice(Device, Task))
    ;   true                            % the cancel has crossed the news that the goal has ended
    ).

schedule(Device, Task, Ending) :-
    seconds(Ending, Seconds),
    get_time(Now),
    Time is Now + Seconds,
    assertz(goal(Device, Task, Ending, Time)).

end(Device, Task, Ending) :-
    retract(goal(Device, Task, Ending, _)),
    Event =.. [Ending, Device, Task],
    log(Event),
    send(ended(Device)).

send(Term) :-
    catch(( format("~q~n", [Term]), flush_output ), error(io_error(_, _), _), true).

log(Event) :-
    format(user_error, "~q.~n", [Event]).
