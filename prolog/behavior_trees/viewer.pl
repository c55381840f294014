:- module(bt_viewer,
          [ save_viewer/3,              % +Tree, +Ticks, +File
            start_viewer/1,             % +Agent
            start_viewer/2,             % +Agent, +Options
            stop_viewer/1               % +Agent
          ]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(option), [option/2, option/3]).
:- use_module(core/library_api, [checked_options/4]).
:- use_module(draw/text, [save_text/2]).
:- use_module(trace/outline, [tree_outline/2]).
:- use_module(trace/tape, [close_tape/1, control_tape/2, new_tape/4, tape_options/3]).
:- use_module(trace/ticks, [must_be_ticks/2]).
:- use_module(viewer/page, [viewer_page/4]).
:- autoload('viewer/server', [start_server/5, stop_server/1]).

/** <module> Watch an agent in a browser, live or replayed

```
?- start_viewer(robot), run_agent(robot, _, [rate(5)]).
Watch robot at http://127.0.0.1:40123/3f9c.../

?- with_trace(robot, forall(between(1, 100, _), tick(robot, _)), Ticks),
   save_viewer(robot, Ticks, 'robot.html').
```
*/

:- predicate_options(start_viewer/2, 2, [port(integer), url(-atom), paused(boolean), keep(any)]).

:- dynamic viewing/3.                   % Agent, Tape, Server
:- volatile viewing/3.

%!  save_viewer(+Tree, +Ticks:list, +File) is det.
%
%   Writes an HTML file that replays Ticks and needs nothing else. Tree is a tree's name, an agent,
%   or what load_trace/3 gives. Ticks is a trace or a counterexample.

save_viewer(Tree, Ticks, File) :-
    tree_outline(Tree, Outline),
    must_be_ticks(Outline, Ticks),
    viewer_page(Outline, Ticks, false, Html),
    save_text(File, Html).

%!  start_viewer(+Agent) is det.
%!  start_viewer(+Agent, +Options:list) is det.
%
%   Serves a page on 127.0.0.1 that shows Agent's ticks as they happen, in place of any earlier
%   viewer of it, and prints its address. It does not tick Agent. Options:
%
%     - url(-URL)
%       Give the address, and do not print it.
%     - port(+Port)
%       By default a free port is chosen.
%     - paused(+Boolean)
%       If `true`, Agent's next tick waits until a page steps or resumes it.
%     - keep(+Count)
%       How many ticks are kept for a page that opens later or falls behind. Default 1,000.

start_viewer(Agent) :-
    start_viewer(Agent, []).

start_viewer(Agent, Given) :-
    checked_options(viewer_option, [url, port, paused, keep], Given, Options),
    option(keep(Keep), Options, 1000),
    option(paused(Paused), Options, false),
    must_be(boolean, Paused),
    (   option(port(Port), Options)
    ->  must_be(between(1, 65535), Port)
    ;   true
    ),
    (   option(url(URL), Options)
    ->  must_be(var, URL),
        Level = silent
    ;   Level = help                    % shown in quiet mode too: the address is the whole point
    ),
    tape_options([keep(Keep)], _, _),
    stop_viewer(Agent),
    tree_outline(Agent, Outline),
    new_tape(Agent, [keep(Keep)], none, Tape),
    catch(start_server(Outline, Tape, Port, URL, Server), Error,
          ( close_tape(Tape), throw(Error) )),
    assertz(viewing(Agent, Tape, Server)),
    (   Paused == true
    ->  control_tape(Tape, pause(1.0e9))
    ;   true
    ),
    print_message(Level, behavior_trees(viewer_started(Agent, URL))).

%!  stop_viewer(+Agent) is det.
%
%   Stops the viewer of Agent, if it has one, and ends its pause. An open page keeps its ticks.

stop_viewer(Agent) :-
    must_be(nonvar, Agent),
    forall(retract(viewing(Agent, Tape, Server)),
           ( close_tape(Tape), stop_server(Server) )).

:- multifile prolog:message//1.

prolog:message(behavior_trees(viewer_started(Agent, URL))) -->
    [ 'Watch ~p at ~w'-[Agent, URL] ].
