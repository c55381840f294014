:- module(bt_viewer_server,
          [ start_server/5              % +Session, +Secret, ?Port, -URL, -Listener
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(batch, [batch_json/3]).
:- use_module(listener, [start_listener/3]).
:- use_module(page, [json_text/2, recording_json/5, viewer_page/3]).
:- use_module(session, [first_recording/2, is_ending/1, session_command/2, session_news/4]).

/** <module> Serving the page of a live agent

The server has its own port and dispatch, so it neither shows nor adds to an application's handlers.
It answers five fixed requests, under a secret path. Nothing that a request holds is read as Prolog.
*/

%!  start_server(+Session, +Secret:atom, ?Port:integer, -URL:atom, -Listener) is det.

start_server(Session, Secret, Port, URL, Listener) :-
    start_listener(reply(Session, Secret), Port, Listener),
    format(atom(URL), 'http://127.0.0.1:~d/~w/', [Port, Secret]).

reply(Session, Secret, Request, reply(Status, Headers, Body)) :-
    memberchk(path(Path), Request),
    memberchk(method(Method), Request),
    (   \+ from_own_page(Request)
    ->  Status-Type = '403 Forbidden'-'text/plain',
        Body = "The viewer answers only its own page on this machine.\n"
    ;   atomic_list_concat(['', Secret, Name], /, Path),
        route(Method, Name, Request, Session, Type, Body)
    ->  Status = '200 OK'
    ;   Status-Type = '404 Not Found'-'text/plain',
        Body = "Use the whole address that start_viewer gave.\n"
    ),
    atom_concat(Type, '; charset=UTF-8', ContentType),
    Headers = [ 'Content-Type'-ContentType, 'Cache-Control'-'no-store',
                'X-Content-Type-Options'-nosniff, 'X-Frame-Options'-'DENY',
                'Cross-Origin-Resource-Policy'-'same-origin'
              ].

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

route(get, '', _, Session, 'text/html', Page) :-
    first_recording(Session, recording(Name, Shape, _)),
    recording_json(Name, Shape, [], [], Json),
    viewer_page(Json, true, Page).
route(get, ticks, Request, Session, 'application/json', Text) :-
    memberchk(search(Search), Request),
    maplist(parameter(Search), [after, state, since, page, recording],
            [AfterDigits, State, SinceDigits, Page, Name]),
    maplist(natural_number, [AfterDigits, SinceDigits], [After, Since]),
    statistics(cputime, Start),
    session_news(Session, Page, place(Name, After, Since, State), News),
    news_json(Name, News, Json),
    json_text(Json, Text),
    statistics(cputime, End),
    rest(Session, 2 * (End - Start)).
route(post, Command, _, Session, 'text/plain', "") :-
    memberchk(Command, [pause, step, resume]),
    session_command(Session, Command).

parameter(Search, Name, Value) :-
    ( memberchk(Name=Given, Search) -> Value = Given ; Value = '0' ).

natural_number(Digits, Number) :-
    catch(atom_number(Digits, Number), error(_, _), fail),
    integer(Number),
    between(0, 0x1f_ffff_ffff_ffff, Number).

news_json(Known, news(recording(Name, Shape, _), Ticks, Revised, Place), json(Fields)) :-
    Place = place(Name, After, Since, State),
    findall(Field,
            (   Field = (place=json([recording=Name, after=After, since=Since, state=State]))
            ;   Name \== Known,
                Field = (recording=Json),
                recording_json(Name, Shape, [], [], Json)
            ;   member(Key-Some, [batch-Ticks, revision-Revised]),
                Some \== [],
                Field = (Key=Json),
                batch_json(Shape, Some, Json)
            ),
            Fields).

% Resting keeps a page that follows a fast agent from taking a whole core.
rest(Session, Seconds) :-
    Naps is truncate(min(1, Seconds) / 0.02),
    ignore(( between(1, Naps, _), sleep(0.02), is_ending(Session) )).
