:- module(bt_trace_ticks,
          [ must_be_ticks/2,            % +Shape, @Ticks
            must_be_tick/2,             % +Shape, @Tick
            with_afterwards/3,          % +Ticks, +Events, -Extended
            tick_events/2,              % +Tick, -Events
            tick_shape/3,               % +Shape, +Tick, -Extended
            ticks_together/4,           % +Shape, +Ticks, -Extended, -EventLists
            event_authors/2             % +Events, -Pairs
          ]).
:- use_module(library(apply), [foldl/5, maplist/2, maplist/3]).
:- use_module(library(error),
              [domain_error/2, instantiation_error/1, must_be/2, type_error/2]).
:- use_module(library(lists), [append/2, append/3, member/2, selectchk/3]).
:- use_module(plans, [numbered_together/2, with_plans/3]).
:- use_module(shape, [shape_size/2, tree_shape/2]).

:- set_prolog_flag(optimise, true).

/** <module> Checking tick terms, and reading their events
*/

%!  must_be_ticks(+Shape, @Ticks) is det.
%!  must_be_tick(+Shape, @Tick) is det.
%
%   Raise an error unless these are ticks of a tree like Shape. Unknown events pass.

must_be_ticks(Shape, Ticks) :-
    must_be(list, Ticks),
    forall(member(Tick, Ticks), must_be_tick(Shape, Tick)).

must_be_tick(Shape, Tick) :-
    must_be(nonvar, Tick),
    (   Tick = tick(Number, Status, Events)
    ->  must_be(integer, Number),
        must_be(atom, Status),
        must_be(list, Events)
    ;   type_error(tick, Tick)
    ),
    (   ( Status == error ; status(Status) )
    ->  shape_size(Shape, Size),
        must_be_events(Events, Size, Number),
        forall(memberchk(afterwards(Later), Events), must_be_events(Later, Size, Number))
    ;   domain_error(tick_status, Status)
    ).

% Size is the highest id so far, which each plan raises.
must_be_events([], _, _).
must_be_events([Event|Events], Size, Number) :-
    (   var(Event)
    ->  instantiation_error(Event)
    ;   is_event(Event, Size)
    ->  size_after(Event, Size, Next),
        must_be_events(Events, Next, Number)
    ;   format(atom(Where), 'in tick ~d, for a tree of ~d nodes', [Number, Size]),
        throw(error(domain_error(trace_event, Event), context(_, Where)))
    ).

size_after(plan(_, _, Plan), Size, Next) =>
    tree_shape(Plan, Shape),
    shape_size(Shape, Count),
    Next is Size + Count.
size_after(_, Size, Next) =>
    Next = Size.

is_event(enter(Id), Size)          => is_id(Id, Size).
is_event(leave(Id, Status), Size)  => is_id(Id, Size), atom(Status), status(Status).
is_event(called(Id, Node), Size)   => is_id(Id, Size), callable(Node).
is_event(returned(Id, Node), Size) => is_id(Id, Size), callable(Node).
is_event(halt(Id), Size)           => is_id(Id, Size).
is_event(halted(Id, Cause), Size)  => is_id(Id, Size), nonvar(Cause), is_cause(Cause, Size).
is_event(expired(Id), Size)        => is_id(Id, Size).
is_event(raised(Id, _), Size)      => ( Id == 0 -> true ; is_id(Id, Size) ).
is_event(plan(Id, At, Plan), Size) => is_id(Id, Size), At == Size,
                                      subsumes_term(recorded_tree(_, _), Plan).
is_event(time(Seconds), _)         => number(Seconds), Seconds > -inf, Seconds < inf.
is_event(wall_time(Stamp), _)      => number(Stamp), Stamp >= 0, Stamp < 1.0e11.
is_event(durations(Times), _)      => is_list(Times), maplist(integer, Times).
is_event(afterwards(Events), _)    => is_list(Events).
is_event(_, _)                     => true.

is_cause(dropped_by(Id), Size) => is_id(Id, Size).
is_cause(timeout(Id), Size)    => is_id(Id, Size).
is_cause(_, _)                 => true.

is_id(Id, Size) :-
    integer(Id),
    Id >= 1,
    Id =< Size.

status(success).
status(failure).
status(running).

%!  with_afterwards(+Ticks:list, +Events:list, -Extended:list) is det.
%
%   Extended is Ticks with afterwards(Events) in the last, unless either list is empty.

with_afterwards(Ticks, Later, Extended) :-
    (   Later \== [],
        append(Earlier, [tick(Number, Status, Own)], Ticks)
    ->  append(Own, [afterwards(Later)], Events),
        append(Earlier, [tick(Number, Status, Events)], Extended)
    ;   Extended = Ticks
    ).

%!  tick_events(+Tick, -Events:list) is det.
%
%   Events are those of Tick. If it has afterwards(Later), they end with the atom `afterwards` and
%   the events of Later.

tick_events(tick(_, _, Given), Events) :-
    (   memberchk(afterwards(Later0), Given)
    ->  selectchk(afterwards(_), Given, Own0),
        numbered_together([Own0, Later0], [Own, Later]),
        append([Own, [afterwards], Later], Events)
    ;   Events = Given
    ).

%!  tick_shape(+Shape, +Tick, -Extended) is det.
%
%   Extended is Shape with the plans that Tick used, so it has a node for every id in Tick.

tick_shape(Shape, Tick, Extended) :-
    tick_events(Tick, Events),
    with_plans(Shape, Events, Extended).

%!  ticks_together(+Shape, +Ticks:list, -Extended, -EventLists:list(list)) is det.
%
%   Extended is Shape with each different plan of Ticks. EventLists has the events of each tick,
%   with the ids of Extended.

ticks_together(Shape, Ticks, Extended, EventLists) :-
    maplist(tick_events, Ticks, Apart),
    numbered_together(Apart, EventLists),
    Plan = plan(_, _, _),
    findall(Plan, ( member(Events, EventLists), member(Plan, Events) ), Plans),
    with_plans(Shape, Plans, Extended).

%!  event_authors(+Events:list, -Pairs:list(pair)) is det.
%
%   Pairs has Author-Event for each of Events. Author says whose code was running:
%
%     - node(Id)
%       The innermost node that had been entered and not left.
%     - halt(Id)
%       The halt hook of that node.
%     - environment
%       The tree's `environment_update`, which follows the root.
%     - monitor
%       A monitor, whose variable changed with its verdict.
%     - outside
%       Anything between ticks.

event_authors(Events, Pairs) :-
    (   memberchk(halted(_, _), Events)
    ->  Halts = closed
    ;   Halts = open                    % format 1 does not say where a halt ends
    ),
    findall(Name, member(verdict(Name, _), Events), Monitors),
    foldl(with_author(Halts, Monitors), Events, Pairs, [outside], _).

with_author(Halts, Monitors, Event, Author-Event, Stack0, Stack) :-
    (   Event = changed(Key, _, _),
        member(Monitor, Monitors),
        Monitor == Key
    ->  Author = monitor
    ;   Stack0 = [Author|_]
    ),
    authors_after(Event, Halts, Stack0, Stack).

authors_after(enter(Id), _, Below, Stack)                   => Stack = [node(Id)|Below].
authors_after(leave(1, _), _, _, Stack)                     => Stack = [environment].
authors_after(leave(Id, _), _, [node(Id)|Below], Stack)     => Stack = Below.
authors_after(halt(Id), closed, Below, Stack)               => Stack = [halt(Id)|Below].
authors_after(halted(Id, _), _, [halt(Id)|Below], Stack)    => Stack = Below.
authors_after(afterwards, _, _, Stack)                      => Stack = [outside].
authors_after(_, _, Same, Stack)                            => Stack = Same.
