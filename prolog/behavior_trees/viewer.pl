:- module(bt_viewer,
          [ save_viewer/3,              % +Tree, +Ticks, +File
            start_viewer/1,             % +Agent
            start_viewer/2,             % +Agent, +Options
            stop_viewer/1               % +Agent
          ]).
:- use_module(library(error), [domain_error/2, must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(option), [option/2, option/3]).
:- use_module(core/library_api, [checked_options/4, tree_model/2]).
:- use_module(draw/text, [save_text/2, with_variable_names/2]).
:- use_module(trace/buffer, [buffer_options/1]).
:- use_module(trace/shape, [tree_shape/2]).
:- use_module(trace/ticks, [must_be_ticks/2]).
:- use_module(viewer/page, [recording_json/5, viewer_page/3]).
:- autoload('viewer/listener', [stop_listener/1]).
:- autoload('viewer/server', [start_server/5]).
:- autoload('viewer/session',
            [ announce_end/2, await_pages/1, close_session/1, follow_agent/1, open_session/3,
              random_name/1, session_command/2, start_recording/1
            ]).

/** <module> Watch an agent in a browser, live or replayed

```
?- start_viewer(robot), run_agent(robot, _, [rate(5)]).
Watch robot at http://127.0.0.1:40123/3f9c.../

?- with_trace(robot, forall(between(1, 100, _), tick(robot, _)), Ticks),
   save_viewer(robot, Ticks, 'robot.html').
```
*/

:- meta_predicate start_viewer(+, :).

:- predicate_options(start_viewer/2, 2,
                     [ url(-atom), port(integer), secret(atom), paused(boolean), keep(any),
                       facts(list), wall_clock(boolean)
                     ]).

:- dynamic viewing/3.                   % Agent, Session, Listener
:- volatile viewing/3.

%!  save_viewer(+Tree:tree, +Ticks:list, +File:text) is det.
%
%   Writes an HTML file that replays Ticks and needs nothing else. Tree is a tree's name, an agent,
%   or what load_trace/3 gives. Ticks is a trace, any part of one, or a counterexample. If writing
%   fails, File stays as it was.

save_viewer(Tree, Ticks, File) :-
    tree_shape(Tree, Unnamed),
    must_be_ticks(Unnamed, Ticks),
    with_variable_names(Unnamed, Shape),
    findall(Key, declared_key(Tree, Key), Keys),
    recording_json(saved, Shape, Keys, Ticks, Recording),
    viewer_page(Recording, false, Html),
    save_text(File, Html).

% A part of a trace does not name the variables that never change in it.
declared_key(Tree, Key) :-
    Tree \= recorded_tree(_, _),
    tree_model(Tree, Model),
    get_dict(variables, Model, Variables),
    member(variable(_, Key, Side, Storage, _, _), Variables),
    Side \== constant,
    Storage \== derived.

%!  start_viewer(+Agent:agent) is det.
%!  start_viewer(+Agent:agent, :Options:list) is det.
%
%   Serves a page on 127.0.0.1 that shows Agent's ticks as they happen, in place of any earlier
%   viewer of it, and prints its address. It does not tick Agent. The page follows Agent when it is
%   upgraded, and a tree's default agent when the tree is redefined. Options:
%
%     - url(-URL)
%       Give the address, and do not print it.
%     - port(+Port)
%       By default a free port is chosen.
%     - secret(+Atom)
%       The address's path, of letters, digits, `-` and `_`. By default it is random. With the same
%       port and secret, an open page goes on by itself when the program is restarted.
%     - paused(+Boolean)
%       If `true`, Agent's next tick waits until a page steps or resumes it.
%     - keep(+Count)
%       How many ticks are kept for a page that opens later or falls behind. Default 1,000.
%     - facts(+Predicates), wall_clock(+Boolean)
%       As for start_trace/2, but the wall clock is recorded by default.

start_viewer(Agent) :-
    start_viewer(Agent, []).

start_viewer(Agent, Module:Given) :-
    checked_options(viewer_option, [url, port, secret, paused, keep, facts, wall_clock], Given,
                    Options),
    forall(member(Option, Options), check_option(Option)),
    option(keep(Keep), Options, 1000),
    option(wall_clock(WallClock), Options, true),
    findall(facts(Facts), option(facts(Facts), Options), FactOptions),
    TraceOptions = Module:[keep(Keep), wall_clock(WallClock)|FactOptions],
    buffer_options(TraceOptions),
    tree_shape(Agent, _),
    stop_viewer(Agent),
    setup_call_catcher_cleanup(open_viewer(Agent, TraceOptions, Options, Session, URL),
                               once(begin_viewing(Agent, Session, URL, Options)),
                               Outcome,
                               ( Outcome == exit -> true ; close_viewer(Session) )).

check_option(url(URL))       => must_be(var, URL).
check_option(port(Port))     => must_be(between(1, 65535), Port).
check_option(paused(Paused)) => must_be(boolean, Paused).
check_option(secret(Secret)) =>
    must_be(atom, Secret),
    (   Secret \== '',
        forall(sub_atom(Secret, _, 1, _, Char),
               ( Char == (-) ; char_type(Char, ascii), char_type(Char, csym) ))
    ->  true
    ;   domain_error(viewer_secret, Secret)
    ).
check_option(_)              => true.

open_viewer(Agent, TraceOptions, Options, Session, URL) :-
    ( option(secret(Secret), Options) -> true ; random_name(Secret) ),
    ignore(option(port(Port), Options)),
    open_session(Agent, TraceOptions, Session),
    catch(start_server(Session, Secret, Port, URL, Listener), Error,
          ( close_session(Session), throw(Error) )),
    assertz(viewing(Agent, Session, Listener)).

begin_viewing(Agent, Session, URL, Options) :-
    start_recording(Session),
    (   option(paused(true), Options)
    ->  session_command(Session, await_page)
    ;   true
    ),
    (   option(url(Wanted), Options)
    ->  Wanted = URL
    ;   % Help is shown in quiet mode too, and nobody can open the page without its address.
        print_message(help, behavior_trees(viewer_started(Agent, URL)))
    ).

%!  stop_viewer(+Agent:agent) is det.
%
%   Stops the viewer of Agent, if it has one, and ends its pause. An open page keeps its ticks, and
%   has two seconds to fetch the last of them.

stop_viewer(Agent) :-
    must_be(nonvar, Agent),
    forall(viewing(Agent, Session, _),
           setup_call_cleanup(announce_end(Session, stopped),
                              await_pages(Session),
                              close_viewer(Session))).

% This is only called as a clean-up, which no time limit can interrupt.
close_viewer(Session) :-
    forall(retract(viewing(_, Session, Listener)),
           call_cleanup(stop_listener(Listener), close_session(Session))).

% The servers go on until the process ends, since later exit hooks may still stop agents.
:- at_halt(announce_exit).

announce_exit :-
    forall(viewing(_, Session, _), announce_end(Session, exited)),
    forall(viewing(_, Session, _), await_pages(Session)).

:- multifile bt_extension:agent_event/1.

bt_extension:agent_event(default_agent(Name)) :-
    functor(Name, Functor, Arity),
    functor(Viewed, Functor, Arity),
    viewing(Viewed, Session, _),
    follow_agent(Session).
bt_extension:agent_event(upgraded(_)) :-
    viewing(_, Session, _),
    follow_agent(Session).
bt_extension:agent_event(stopped(_)) :-
    viewing(_, Session, _),
    await_pages(Session).

:- multifile prolog:message//1.

prolog:message(behavior_trees(viewer_started(Agent, URL))) -->
    [ 'Watch ~p at ~w'-[Agent, URL] ].
