:- module(bt_viewer_listener,
          [ start_listener/3,           % :Handler, ?Port, -Listener
            stop_listener/1             % +Listener
          ]).
:- use_module(library(apply), [include/3, maplist/2]).
:- use_module(library(http/http_header), [http_read_request/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(socket),
              [ tcp_accept/3, tcp_bind/2, tcp_close_socket/1, tcp_listen/2, tcp_open_socket/2,
                tcp_setopt/2, tcp_socket/1
              ]).

/** <module> Threads that answer HTTP requests on 127.0.0.1

http_server/2 would not do here. It cannot be stopped while a client is slow, and it prints an error
for each connection that a browser resets, in the middle of the agent's own output.
*/

:- meta_predicate start_listener(2, ?, -).

workers(8).
seconds_for_a_silent_client(3).

%!  start_listener(:Handler, ?Port:integer, -Listener) is det.
%
%   Answers each request by call(Handler, Request, reply(Status, Headers, Body)), and then closes
%   its connection. Headers is a list of Name-Value, and Body is sent as UTF-8.
%
%   The caller must hold off signals during this predicate and stop_listener/1.

start_listener(Handler, Port, listener(Socket, Threads)) :-
    tcp_socket(Socket),
    workers(Count),
    catch(( tcp_setopt(Socket, reuseaddr),
            tcp_bind(Socket, '127.0.0.1':Port),
            tcp_listen(Socket, 64),
            start_workers(Count, work(Socket, Handler), Threads)
          ),
          Error,
          ( tcp_close_socket(Socket), throw(Error) )).

start_workers(0, _, []) :-
    !.
start_workers(Count, Work, [Thread|Threads]) :-
    thread_create(Work, Thread, [debug(false)]),
    Fewer is Count - 1,
    catch(start_workers(Fewer, Work, Threads), Error, ( stop_workers([Thread]), throw(Error) )).

%!  stop_listener(+Listener) is det.
%
%   Cuts off the open connections, and frees the port.

stop_listener(listener(Socket, Threads)) :-
    stop_workers(Threads),
    tcp_close_socket(Socket).

stop_workers(Threads) :-
    interrupt(Threads),
    forall(member(Thread, Threads), thread_join(Thread, _)).

% A signal that comes just before a thread blocks does not wake it, so it is sent until it does.
interrupt(Threads) :-
    include(is_running, Threads, Running),
    (   Running == []
    ->  true
    ;   maplist(signal_stop, Running),
        sleep(0.002),
        interrupt(Running)
    ).

is_running(Thread) :-
    thread_property(Thread, status(running)).

signal_stop(Thread) :-
    catch(thread_signal(Thread, throw(viewer_stopped)), error(existence_error(_, _), _), true).

work(Socket, Handler) :-
    repeat,
    (   despite_network(tcp_accept(Socket, Client, _))
    ->  setup_call_cleanup(tcp_open_socket(Client, Stream),
                           answer(Stream, Handler),
                           hang_up(Stream))
    ;   sleep(0.1)                      % the process may be out of file descriptors
    ),
    fail.

answer(Stream, Handler) :-
    seconds_for_a_silent_client(Seconds),
    set_timeout(Stream, Seconds),
    despite_network(http_read_request(Stream, Request)),
    Request \== end_of_file,
    catch(call(Handler, Request, Reply), error(Formal, Context),
          ( print_message(warning, error(Formal, Context)), fail )),
    despite_network(write_reply(Stream, Reply)),
    !.

write_reply(Stream, reply(Status, Headers, Body)) :-
    stream_pair(Stream, _, Out),
    set_stream(Out, encoding(utf8)),
    format(Out, 'HTTP/1.1 ~w\r\nConnection: close\r\n', [Status]),
    forall(member(Name-Value, Headers), format(Out, '~w: ~w\r\n', [Name, Value])),
    format(Out, '\r\n~w', [Body]),
    flush_output(Out).

% Closing writes what is left, and must not wait for a client that has stopped reading.
hang_up(Stream) :-
    set_timeout(Stream, 0),
    close(Stream, [force(true)]).

set_timeout(Stream, Seconds) :-
    stream_pair(Stream, In, Out),
    set_stream(In, timeout(Seconds)),
    set_stream(Out, timeout(Seconds)).

% Fails if the client goes away, stays silent or does not speak HTTP.
:- meta_predicate despite_network(0).

despite_network(Goal) :-
    catch(Goal, error(_, _), fail).
