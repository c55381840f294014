:- module(bt_trace_marks,
          [ tick_marks/3,               % +Shape, +Tick, -Marks
            mark_visits/2,              % +Mark, -Visits
            mark_status/2,              % +Mark, -Status
            mark_halt/2,                % +Mark, -Halt
            visit_order/2, visit_status/2, visit_called/2, visit_returned/2
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [reverse/2]).
:- use_module(library(record), [(record)/1, op(_, _, record)]).
:- use_module(shape, [node_table/3]).
:- use_module(ticks, [tick_events/2]).

:- set_prolog_flag(optimise, true).

/** <module> What happened to each node in one tick
*/

%!  tick_marks(+Shape, +Tick, -Marks:compound) is det.
%
%   Marks holds a mark at each node's id. Shape includes the plans of Tick: see tick_shape/3.

tick_marks(Shape, Tick, Marks) :-
    node_table(Shape, mark([], none), Marks),
    tick_events(Tick, Events),
    foldl(mark(Marks), Events, 1, _).

%!  mark_visits(+Mark, -Visits:list) is det.
%!  mark_status(+Mark, -Status:atom) is det.
%!  mark_halt(+Mark, -Halt) is det.
%
%   Visits are the node's visits in order. Status is that of the last one, or `skipped`. Halt is
%   halt(Called) if a halt was the last thing to happen to the node, and else `none`.

mark_visits(mark(Latest, _), Visits) :-
    reverse(Latest, Visits).

mark_status(mark(Latest, _), Status) :-
    (   Latest = [Visit|_]
    ->  visit_status(Visit, Status)
    ;   Status = skipped
    ).

mark_halt(mark(_, Halt), Halt).

%!  visit_order(+Visit, -Order:positive_integer) is det.
%!  visit_status(+Visit, -Status:atom) is det.
%!  visit_called(+Visit, -Called) is det.
%!  visit_returned(+Visit, -Returned:list) is det.
%
%   Order is the place in the tick's order of evaluation. Status is `error` if an exception cut the
%   visit short. Called is the term of that event, or `none`. Returned has the terms of those
%   events, the latest first: a node over solutions may have several.

:- record visit(order, status=error, called=none, returned=[]).

mark(Marks, enter(Id), Order, Next) =>
    Next is Order + 1,
    arg(Id, Marks, mark(Earlier, _)),
    default_visit(Visit),
    visit_order(Visit, Order),
    setarg(Id, Marks, mark([Visit|Earlier], none)).
mark(Marks, Event, Order, Next) =>
    Next = Order,
    (   compound(Event),
        arg(1, Event, Id),
        integer(Id),
        Id > 0,
        arg(Id, Marks, Mark0),
        marked(Event, Mark0, Mark)
    ->  setarg(Id, Marks, Mark)
    ;   true
    ).

marked(leave(_, Status), mark([Visit0|Earlier], _), mark([Visit|Earlier], none)) :-
    set_status_of_visit(Status, Visit0, Visit).
marked(halt(_), mark(Visits, _), mark(Visits, halt(none))).
marked(called(_, Node), mark(Visits, halt(_)), mark(Visits, halt(Node))).
marked(called(_, Node), mark([Visit0|Earlier], none), mark([Visit|Earlier], none)) :-
    set_called_of_visit(Node, Visit0, Visit).
marked(returned(_, Node), mark([Visit0|Earlier], Halt), mark([Visit|Earlier], Halt)) :-
    visit_returned(Visit0, Before),
    set_returned_of_visit([Node|Before], Visit0, Visit).
