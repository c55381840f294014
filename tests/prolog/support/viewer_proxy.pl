:- module(viewer_proxy,
          [ start_proxy/3,              % +TargetPort, ?Port, -Proxy
            stop_proxy/1                % +Proxy
          ]).
:- use_module(library(socket),
              [ tcp_accept/3, tcp_bind/2, tcp_connect/3, tcp_listen/2,
                tcp_open_socket/2, tcp_setopt/2, tcp_socket/1
              ]).

/** <module> A TCP proxy on 127.0.0.1, which stands for a tunnel that can break

Stopping it drops the connections that are under way.
*/

:- dynamic link/2, stopping/0.          % link(From, To): bytes are copied that way

start_proxy(Target, Port, Thread) :-
    tcp_socket(Socket),
    tcp_setopt(Socket, reuseaddr),
    tcp_bind(Socket, '127.0.0.1':Port),
    tcp_listen(Socket, 16),
    thread_create(serve(Socket, Target), Thread).

stop_proxy(Thread) :-
    assertz(stopping),
    thread_join(Thread),
    retractall(stopping).

serve(Socket, Target) :-
    tcp_open_socket(Socket, Listening),
    repeat,
    findall(From, link(From, _), Streams),
    wait_for_input([Listening|Streams], Ready, 0.02),
    forall(member(Stream, Ready),
           ( Stream == Listening -> connect(Socket, Target) ; forward(Stream) )),
    stopping,
    !,
    forall(link(From, _), drop(From)),
    close(Listening).

connect(Socket, Target) :-
    tcp_accept(Socket, Accepted, _),
    tcp_open_socket(Accepted, Client),
    tcp_connect('127.0.0.1':Target, Server, [bypass_proxy(true)]),
    assertz(link(Client, Server)),
    assertz(link(Server, Client)).

forward(From) :-
    (   link(From, To),
        catch(( fill_buffer(From),
                read_pending_codes(From, Bytes, []),
                Bytes \== [],
                format(To, '~s', [Bytes]),
                flush_output(To)
              ),
              error(_, _), fail)
    ->  true
    ;   drop(From)
    ).

drop(From) :-
    forall(retract(link(From, To)),
           ( retractall(link(To, From)), close(From, [force(true)]), close(To, [force(true)]) )).
