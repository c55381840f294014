:- module(bt_trace_ticks,
          [ must_be_ticks/2,            % +Outline, @Ticks
            must_be_tick/2,             % +Outline, @Tick
            tick_marks/3                % +Outline, +Tick, -Marks
          ]).
:- use_module(library(apply), [foldl/4, maplist/2]).
:- use_module(library(error),
              [domain_error/2, instantiation_error/1, must_be/2, type_error/2]).
:- use_module(library(lists), [member/2]).
:- use_module(outline, [node_table/3, outline_size/2]).

:- set_prolog_flag(optimise, true).

/** <module> Checking tick terms, and reading off what happened to each node
*/

%!  must_be_ticks(+Outline, @Ticks) is det.
%!  must_be_tick(+Outline, @Tick) is det.
%
%   Raise an error unless these are ticks of a tree like Outline. Unknown events pass.

must_be_ticks(Outline, Ticks) :-
    must_be(list, Ticks),
    forall(member(Tick, Ticks), must_be_tick(Outline, Tick)).

must_be_tick(Outline, Tick) :-
    must_be(nonvar, Tick),
    (   Tick = tick(Number, Status, Events)
    ->  must_be(integer, Number),
        must_be(atom, Status),
        must_be(list, Events)
    ;   type_error(tick, Tick)
    ),
    (   ( Status == error ; status(Status) )
    ->  outline_size(Outline, Size),
        must_be_events(Events, Size, Number)
    ;   domain_error(tick_status, Status)
    ).

must_be_events([], _, _).
must_be_events([Event|Events], Size, Number) :-
    (   var(Event)
    ->  instantiation_error(Event)
    ;   is_event(Event, Size)
    ->  must_be_events(Events, Size, Number)
    ;   format(atom(Where), 'in tick ~d, for a tree of ~d nodes', [Number, Size]),
        throw(error(domain_error(trace_event, Event), context(_, Where)))
    ).

is_event(enter(Id), Size)         => is_id(Id, Size).
is_event(leave(Id, Status), Size) => is_id(Id, Size), atom(Status), status(Status).
is_event(halt(Id), Size)          => is_id(Id, Size).
is_event(raised(Id, _), Size)     => ( Id == 0 -> true ; is_id(Id, Size) ).
is_event(time(Seconds), _)        => number(Seconds), Seconds > -inf, Seconds < inf.
is_event(durations(Times), _)     => is_list(Times), maplist(integer, Times).
is_event(_, _)                    => true.

is_id(Id, Size) :-
    integer(Id),
    Id >= 1,
    Id =< Size.

status(success).
status(failure).
status(running).

%!  tick_marks(+Outline, +Tick, -Marks:compound) is det.
%
%   Marks holds mark(Orders, Status, Halted) at each node's id. Orders has the node's places in the
%   order of evaluation, latest first. Status is that of its last visit, `error` if an exception cut
%   the visit short, or `skipped`. Halted is `true` if a halt was the last to happen to it.

tick_marks(Outline, tick(_, _, Events), Marks) :-
    node_table(Outline, mark([], skipped, false), Marks),
    foldl(mark(Marks), Events, 1, _).

mark(Marks, enter(Id), Order, Next) =>
    Next is Order + 1,
    arg(Id, Marks, mark(Orders, _, _)),
    setarg(Id, Marks, mark([Order|Orders], error, false)).
mark(Marks, leave(Id, Status), Order, Next) =>
    Next = Order,
    arg(Id, Marks, mark(Orders, _, _)),
    setarg(Id, Marks, mark(Orders, Status, false)).
mark(Marks, halt(Id), Order, Next) =>
    Next = Order,
    arg(Id, Marks, mark(Orders, Status, _)),
    setarg(Id, Marks, mark(Orders, Status, true)).
mark(_, _, Order, Next) =>
    Next = Order.
