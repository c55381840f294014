:- module(bt_draw_calls,
          [ tick_calls/4,               % +Shape, +Tick, -Extended, -Calls
            shown_node/2, shown_result/2, shown_order/2, shown_status/2, shown_paint/2
          ]).
:- encoding(utf8).
:- use_module(library(apply), [exclude/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, last/2, reverse/2]).
:- use_module(library(record), [(record)/1, op(_, _, record)]).
:- use_module('../trace/marks',
              [ mark_halt/2, mark_visits/2, tick_marks/3, visit_called/2, visit_order/2,
                visit_returned/2, visit_status/2
              ]).
:- use_module('../trace/shape', [shape_nodes/2]).
:- use_module('../trace/ticks', [tick_shape/3]).
:- use_module(caption, [node_as/3, node_subject/2]).
:- use_module(text, [abridged/4, clipped/3, with_variable_names/2]).

/** <module> What to show of each node in one tick

A node is shown as it was called. If a tick visited it under several bindings, as for_each/2 does,
it is shown once for each.
*/

most_calls_shown(8).

%!  shown_node(+Call, -Node) is det.
%!  shown_result(+Call, -Result) is det.
%!  shown_order(+Call, -Order:atom) is det.
%!  shown_status(+Call, -Status:atom) is det.
%!  shown_paint(+Call, -Paint:atom) is det.
%
%   Node has the bindings that it was called with. Result is the text of its term as it returned, or
%   of its solutions, or `none` if it bound nothing. Order is '3', '3,5', '3 ×40' after many
%   visits, or '' after none. Status is in words, and Paint is a key of paint/4.

:- record shown(node, result, order, status, paint).

%!  tick_calls(+Shape, +Tick, -Extended, -Calls:list(list)) is det.
%
%   Extended is Shape with the plans of Tick, and with names for its variables. Calls has a list of
%   at least one call for each of its nodes. In a long list, more(Count) stands for those left out.

tick_calls(Shape, Tick, Extended, Calls) :-
    tick_shape(Shape, Tick, Unnamed),
    with_variable_names(Unnamed, Extended),
    tick_marks(Extended, Tick, Table),
    compound_name_arguments(Table, _, Marks),
    shape_nodes(Extended, Nodes),
    maplist(node_calls, Nodes, Marks, Calls).

node_calls(Node, Mark, Calls) :-
    mark_visits(Mark, Visits),
    mark_halt(Mark, Halt),
    (   runs(Visits, Runs),
        append(Earlier, [Last], Runs)
    ->  run_call(Node, Halt, Last, Final),
        earlier_calls(Node, Earlier, Shown),
        append(Shown, [Final], Calls)
    ;   Halt = halt(Called)
    ->  instance(Node, Called, Instance),
        Calls = [shown(Instance, none, '', halted, halted)]
    ;   Calls = [shown(Node, none, '', skipped, skipped)]
    ).

earlier_calls(Node, Runs, Calls) :-
    most_calls_shown(Most),
    Kept is Most - 2,
    (   length(First, Kept),
        append(First, Rest, Runs),
        Rest = [_, _|_]
    ->  maplist(run_call(Node, none), First, Shown),
        length(Rest, Count),
        append(Shown, [more(Count)], Calls)
    ;   maplist(run_call(Node, none), Runs, Calls)
    ).

% A run is a list of successive visits with the same terms.
runs([], []).
runs([Visit|Visits], [[Visit|Alike]|Runs]) :-
    visit_terms(Visit, Terms),
    alike(Visits, Terms, Alike, Rest),
    runs(Rest, Runs).

alike([Visit|Visits], Terms, Alike, Rest), visit_terms(Visit, Own), Own =@= Terms =>
    Alike = [Visit|More],
    alike(Visits, Terms, More, Rest).
alike(Visits, _, Alike, Rest) =>
    Alike-Rest = []-Visits.

visit_terms(Visit, Called-Returned) :-
    visit_called(Visit, Called),
    visit_returned(Visit, Returned).

run_call(Node, Halt, Visits, shown(Instance, Result, Order, Words, Status)) :-
    last(Visits, Visit),
    visit_terms(Visit, Called-Returned),
    instance(Node, Called, Instance),
    exclude(=@=(Called), Returned, Latest),
    result_text(Node, Latest, Result),
    maplist(visit_order, Visits, Orders),
    order_text(Orders, Order),
    visit_status(Visit, Status),
    ( Halt == none -> Words = Status ; atom_concat(Status, ', halted', Words) ).

result_text(_, [], Text) =>
    Text = none.
result_text(Node, Latest, Text) =>
    reverse(Latest, Terms),
    most_calls_shown(Most),
    abridged(Terms, Most, more, Shown),
    maplist(solution_text(Node), Shown, Texts),
    atomic_list_concat(Texts, ', ', All),
    clipped(All, 100, Text).

solution_text(_, more, Text) =>
    Text = "…".
solution_text(Node, Term, Text) =>
    node_as(Node, Term, Bound),
    node_subject(Bound, Text).

instance(Node, Called, Instance) :-
    ( Called == none -> Instance = Node ; node_as(Node, Called, Instance) ).

order_text(Orders, Text) :-
    (   Orders = [First, _, _, _|_]
    ->  length(Orders, Count),
        format(atom(Text), '~d ×~d', [First, Count])
    ;   atomic_list_concat(Orders, ',', Text)
    ).
