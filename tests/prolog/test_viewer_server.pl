:- module(test_viewer_server, []).
:- use_module(library(plunit)).
:- use_module(library(socket), [tcp_connect/3]).
:- use_module(library(time), [call_with_time_limit/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/viewer').
:- use_module(support/trace_cases).
:- use_module(support/viewer_page, [counter/0]).

address(URL, Port, Path) :-
    uri_components(URL, uri_components(_, Authority, Path, _, _)),
    uri_authority_components(Authority, uri_authority(_, _, '127.0.0.1', Port)).

send(URL, Method, Name, Headers, Stream) :-
    address(URL, Port, Path),
    tcp_connect('127.0.0.1':Port, Stream, [bypass_proxy(true)]),
    format(atom(Host), 'Host: 127.0.0.1:~d', [Port]),
    (   Headers = [First|_], sub_atom(First, 0, _, _, 'Host')
    ->  All = Headers
    ;   All = [Host|Headers]
    ),
    ( sub_atom(Name, 0, _, _, /) -> Target = Name ; atom_concat(Path, Name, Target) ),
    format(Stream, '~w ~w HTTP/1.1\r\n', [Method, Target]),
    forall(member(Header, All), format(Stream, '~w\r\n', [Header])),
    format(Stream, '\r\n', []),
    flush_output(Stream).

request(URL, Method, Name, Headers, Code, Reply) :-
    setup_call_cleanup(send(URL, Method, Name, Headers, Stream), read_string(Stream, _, Reply),
                       close(Stream)),
    sub_string(Reply, 9, 3, _, Digits),
    number_string(Code, Digits).

post(URL, Command) :-
    request(URL, 'POST', Command, [], 200, _).

is_held(Agent) :-
    catch(( call_with_time_limit(0.2, tick(Agent, _)), fail ), time_limit_exceeded, true).

% The limit is below the time after which a pause ends by itself.
is_free(Agent) :-
    call_with_time_limit(3, tick(Agent, _)).

:- dynamic ran/0, complaint/1.

:- multifile user:message_hook/3.
user:message_hook(Message, Kind, _) :-
    memberchk(Kind, [error, warning]),
    assertz(complaint(Message)),
    fail.

forget_complaints :-
    retractall(complaint(_)).

threads_and_streams(Threads-Streams) :-
    aggregate_all(count, ( thread_property(Id, status(_)), Id \== gc ), Threads),
    aggregate_all(count, stream_property(_, mode(_)), Streams).

% Raises `interrupted` in Goal, or just after it, at a random moment within Seconds.
interrupted(Seconds, Goal) :-
    thread_self(Me),
    Delay is random_float * Seconds,
    catch(( thread_create(( sleep(Delay), thread_signal(Me, throw(interrupted)) ), _,
                          [alias(interrupter)]),
            Goal,
            sleep(60)
          ),
          interrupted, Arrived = true),
    thread_join(interrupter),
    assertion(Arrived == true).

% Sends its request a byte at a time, for as long as the server listens.
dribble(Stream) :-
    catch(forall(between(1, 1200, _), ( put_char(Stream, x), flush_output(Stream), sleep(0.05) )),
          error(_, _), fail).

:- begin_tests(server, [cleanup(stop_viewer(t))]).

test(only_its_own_page_is_answered) :-
    counter,
    start_viewer(t, [url(URL)]),
    address(URL, Port, _),
    format(atom(Own), 'Origin: http://127.0.0.1:~d', [Port]),
    format(atom(Rebound), 'Host: other.example:~d', [Port]),
    forall(member(Method-Name-Headers-Expected,
                  [ 'GET'-''-[]-200,
                    'POST'-resume-[Own]-200,
                    'GET'-''-[Rebound]-403,
                    'POST'-pause-['Origin: http://other.example']-403,
                    'POST'-pause-['Origin: http://127.0.0.1:1']-403,
                    'POST'-pause-['Origin: null']-403,
                    'GET'-''-['Sec-Fetch-Site: cross-site']-403,
                    'GET'-pause-[]-404,
                    'GET'-(/)-[]-404,
                    'POST'-'/pause'-[]-404,
                    'GET'-'../viewer.pl'-[]-404,
                    'POST'-'assertz(test_viewer:ran)'-[]-404,
                    'GET'-'ticks?state=x&after=assertz(test_viewer:ran)'-[]-404,
                    'GET'-'ticks?state=x&after=99999999999999999999'-[]-404
                  ]),
           ( request(URL, Method, Name, Headers, Code, _),
             assertion(Name-Headers-Code == Name-Headers-Expected)
           )),
    assertion(\+ ran),
    assertion(is_free(t)).

test(listens_on_loopback_alone, condition(exists_file('/proc/net/tcp'))) :-
    counter,
    start_viewer(t, [url(URL)]),
    address(URL, Port, _),
    file_text('/proc/net/tcp', Sockets),
    format(string(Listener), "0100007F:~|~`0t~16R~4+ 00000000:0000 0A", [Port]),
    assertion(sub_string(Sockets, _, _, _, Listener)).

test(pause_step_and_resume) :-
    counter,
    start_viewer(t, [url(URL), paused(true)]),
    assertion(is_held(t)),
    post(URL, step),
    tick(t, _),
    assertion(is_held(t)),
    post(URL, resume),
    tick(t, _),
    assertion(blackboard_get(t, n, 2)).

test(a_pause_ends_when_the_page_has_gone) :-
    counter,
    start_viewer(t, [url(URL)]),
    post(URL, pause),
    assertion(is_held(t)),
    call_with_time_limit(60, tick(t, success)).

test(stopping_releases_the_agent_and_the_port) :-
    counter,
    start_viewer(t, [url(URL), paused(true)]),
    thread_create(tick(t, _), Ticker),
    stop_viewer(t),
    thread_join(Ticker),
    address(URL, Port, _),
    start_viewer(t, [url(_), port(Port)]).

test(a_reader_that_stalls_misses_ticks_and_holds_nothing_up) :-
    counter,
    start_viewer(t, [url(URL), keep(3)]),
    send(URL, 'GET', 'ticks?after=0&state=live', [], Stalled),
    forall(between(1, 5000, _), tick(t, _)),
    request(URL, 'GET', 'ticks?after=1&state=live', [], 200, Reply),
    close(Stalled, [force(true)]),
    split_string(Reply, " \n", "", Parts),
    atomic_list_concat(Parts, Json),
    assertion(sub_string(Json, _, _, _, "[\"value\",\"n\",\"4997\"]")).

test(prolog_exits_cleanly_with_a_paused_agent) :-
    current_prolog_flag(executable, Swipl),
    module_property(bt_viewer, file(Viewer)),
    module_property(behavior_trees, file(Core)),
    process_create(Swipl,
                   [ '-f', none,
                     '-g', 'define_tree(t, wait(9)), start_viewer(t, [url(_), paused(true)]), \c
                            thread_create(tick(t, _), _), sleep(0.2)',
                     '-t', halt, Core, Viewer
                   ],
                   [stderr(pipe(Errors)), process(Process)]),
    read_string(Errors, _, Complaints),
    close(Errors),
    process_wait(Process, Status),
    assertion(Status-Complaints == exit(0)-"").

test(interruptions_leave_no_thread_and_no_stream) :-
    counter,
    start_viewer(t, [url(_)]),
    stop_viewer(t),
    threads_and_streams(Before),
    set_random(seed(19)),
    forall(between(1, 40, _),
           ( interrupted(0.003, start_viewer(t, [url(_), paused(true)])),
             stop_viewer(t),
             start_viewer(t, [url(_), paused(true)]),
             interrupted(0.003, stop_viewer(t)),
             stop_viewer(t)
           )),
    threads_and_streams(After),
    assertion(After == Before),
    assertion(is_free(t)).

test(a_port_in_use_leaves_nothing_behind, cleanup(stop_viewer(Other))) :-
    counter,
    new_agent(t, Other),
    stop_viewer(t),
    start_viewer(Other, [url(URL)]),
    address(URL, Port, _),
    threads_and_streams(Before),
    catch(start_viewer(t, [port(Port), paused(true)]), error(socket_error(_, _), _),
          Refused = true),
    threads_and_streams(After),
    assertion(Refused-After == true-Before),
    assertion(is_free(t)).

test(a_bad_option_leaves_the_viewer_running,
     forall(member(Option, [ secret('a/b'), secret(''), secret(1), keep(0), wall_clock(1),
                             facts(x)
                           ]))) :-
    counter,
    start_viewer(t, [url(URL)]),
    catch(start_viewer(t, [Option]), error(_, _), Refused = true),
    assertion(Refused == true),
    post(URL, resume).

test(stopping_cuts_off_a_slow_client) :-
    counter,
    start_viewer(t, [url(URL)]),
    address(URL, Port, _),
    tcp_connect('127.0.0.1':Port, Stream, [bypass_proxy(true)]),
    thread_create(dribble(Stream), Client),
    post(URL, resume),
    stop_viewer(t),
    thread_join(Client, Status),
    close(Stream, [force(true)]),
    assertion(Status == false).

test(broken_connections_print_nothing) :-
    counter,
    start_viewer(t, [url(URL)]),
    address(URL, Port, _),
    forget_complaints,
    forall(between(1, 5, _),
           ( send(URL, 'GET', '', [], Unread),
             peek_byte(Unread, _),      % closing with input unread resets the connection
             close(Unread, [force(true)]),
             forall(member(Text, ["", "GET / HT", "nonsense\r\n\r\n"]),
                    ( tcp_connect('127.0.0.1':Port, Stream, [bypass_proxy(true)]),
                      write(Stream, Text),
                      close(Stream)
                    ))
           )),
    post(URL, resume),
    stop_viewer(t),
    assertion(\+ complaint(_)).

test(an_interrupted_save_leaves_the_old_page_or_the_new) :-
    meal_ticks(Ticks),
    scratch_file(html, File),
    save_viewer(meal, Ticks, File),
    file_text(File, New),
    set_random(seed(19)),
    forall(between(1, 30, _),
           ( save_bytes(File, `old`),
             interrupted(0.015, save_viewer(meal, Ticks, File)),
             file_text(File, Text),
             assertion(memberchk(Text, ["old", New]))
           )).

:- end_tests(server).
