:- module(bt_viewer_server,
          [ start_server/5,             % +Outline, +Tape, ?Port, -URL, -Server
            stop_server/1               % +Server
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(crypto), [crypto_n_random_bytes/2, hex_bytes/2]).
:- use_module(library(http/thread_httpd), [http_server/2, http_stop_server/2]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module('../trace/tape', [control_tape/2, tape_state/3, tape_ticks/3]).
:- use_module(batch, [batch_json/3]).
:- use_module(page, [json_text/2, viewer_page/4]).

/** <module> Serving the page of a live agent

The server has its own port and dispatch, so it neither shows nor adds to an application's handlers.
It answers five fixed requests, under a path that cannot be guessed. Nothing that a request holds is
read as Prolog.
*/

:- dynamic site/4.                      % Secret, Outline, Tape, Page
:- volatile site/4.

% An open page polls at least once a second, and each poll renews a pause.
lease_seconds(5).
polls_before_an_empty_reply(20).
seconds_between_polls(0.05).

%!  start_server(+Outline, +Tape, ?Port:integer, -URL:atom, -Server) is det.

start_server(Outline, Tape, Port, URL, server(Port, Secret)) :-
    viewer_page(Outline, [], true, Page),
    secret(Secret),
    http_server(reply(Secret), [port('127.0.0.1':Port), workers(8), timeout(3), silent(true)]),
    assertz(site(Secret, Outline, Tape, Page)),
    format(atom(URL), 'http://127.0.0.1:~d/~w/', [Port, Secret]).

%!  stop_server(+Server) is det.

stop_server(server(Port, Secret)) :-
    retractall(site(Secret, _, _, _)),
    http_stop_server('127.0.0.1':Port, []).

% Prolog's own generator may have been seeded, and drawing from it would change the agent's run.
secret(Secret) :-
    crypto_n_random_bytes(16, Bytes),
    hex_bytes(Secret, Bytes).

reply(Secret, Request) :-
    memberchk(path(Path), Request),
    memberchk(method(Method), Request),
    (   \+ from_own_page(Request)
    ->  respond(403, 'text/plain', "The viewer answers only its own page on this machine.\n")
    ;   atomic_list_concat(['', Secret, Name], /, Path),
        route(Method, Name, Request, Secret, Type, Body)
    ->  respond(200, Type, Body)
    ;   respond(404, 'text/plain', "Use the whole address that start_viewer gave.\n")
    ).

% A name of another site that resolves to this machine shows in Host, and a request that another
% site's page makes shows in Origin or Sec-Fetch-Site.
from_own_page(Request) :-
    findall(Host, member(host(Host), Request), [Host]),
    memberchk(Host, ['127.0.0.1', localhost]),
    (   memberchk(port(Port), Request)
    ->  format(atom(Own), 'http://~w:~w', [Host, Port])
    ;   atom_concat('http://', Host, Own)
    ),
    forall(member(origin(Origin), Request), Origin == Own),
    forall(member(sec_fetch_site(Site), Request), memberchk(Site, ['same-origin', none])).

route(get, '', _, Secret, 'text/html', Page) :-
    site(Secret, _, _, Page).
route(get, ticks, Request, Secret, 'application/json', Text) :-
    memberchk(search(Search), Request),
    memberchk(after=Digits, Search),
    memberchk(state=Seen, Search),
    catch(atom_number(Digits, After), error(_, _), fail),
    integer(After),
    between(0, 0x1f_ffff_ffff_ffff, After),
    site(Secret, Outline, Tape, _),
    news(Outline, Tape, After, Seen, Text).
route(post, Name, _, Secret, 'text/plain', "") :-
    lease_seconds(Lease),
    memberchk(Name-Commands, [pause-[pause(Lease)], step-[pause(Lease), step], resume-[resume]]),
    site(Secret, _, Tape, _),
    maplist(control_tape(Tape), Commands).

news(Outline, Tape, After, Seen, Text) :-
    await_news(Tape, After, Seen),
    tape_state(Tape, _, State),
    statistics(cputime, Start),
    tape_ticks(Tape, After, Ticks),
    (   last(Ticks, tick(Cursor, _, _))
    ->  true
    ;   Cursor = After
    ),
    batch_json(Outline, Ticks, Batch),
    json_text(json([state=State, cursor=Cursor, batch=Batch]), Text),
    statistics(cputime, End),
    % Resting keeps a page that follows a fast agent from taking a whole core.
    Rest is min(1, 2 * (End - Start)),
    sleep(Rest).

await_news(Tape, After, Seen) :-
    polls_before_an_empty_reply(Polls),
    seconds_between_polls(Seconds),
    lease_seconds(Lease),
    control_tape(Tape, renew(Lease)),
    ignore(( between(1, Polls, _),
             sleep(Seconds),
             tape_state(Tape, Count, State),
             ( Count > After ; State \== Seen )
           )).

respond(Status, Type, Body) :-
    format('Status: ~d~n\c
            Content-Type: ~w; charset=UTF-8~n\c
            Cache-Control: no-store~n\c
            Connection: close~n\c
            X-Content-Type-Options: nosniff~n\c
            X-Frame-Options: DENY~n\c
            Cross-Origin-Resource-Policy: same-origin~n~n~w', [Status, Type, Body]).
