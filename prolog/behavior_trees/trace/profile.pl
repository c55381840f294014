:- module(bt_trace_profile,
          [ node_profiles/4,            % +Shape, +Ticks, -Extended, -Profiles
            node_nanoseconds/3          % +Shape, +Ticks, -Table
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(shape, [node_id/2, node_source/2, node_table/3, shape_children/3, shape_nodes/2]).
:- use_module(ticks, [ticks_together/4]).

:- set_prolog_flag(optimise, true).

/** <module> Counts and times for each node of a trace
*/

%!  node_profiles(+Shape, +Ticks:list, -Extended, -Profiles:list(dict)) is det.
%
%   Extended is Shape with each different plan of Ticks, and Profiles has a dict for each of its
%   nodes, as trace_profile/3 describes.

node_profiles(Shape, Ticks, Extended, Profiles) :-
    ticks_together(Shape, Ticks, Extended, EventLists),
    node_table(Extended, counts(0, 0, 0, 0, 0, 0), Counts),
    maplist(count_events(Counts), EventLists),
    node_table(Extended, 0, Times),
    maplist(time_events(Times), EventLists),
    shape_nodes(Extended, Nodes),
    maplist(node_profile(Extended, Counts, Times), Nodes, Profiles).

count_events(Counts, Events) :-
    forall(( member(Event, Events), counter(Event, Id, Column), arg(Id, Counts, Row) ),
           add(Column, Row, 1)).

counter(enter(Id), Id, 1).
counter(leave(Id, success), Id, 2).
counter(leave(Id, failure), Id, 3).
counter(leave(Id, running), Id, 4).
counter(halt(Id), Id, 5).
counter(raised(Id, _), Id, 6).

add(Index, Table, Amount) :-
    arg(Index, Table, Sum0),
    Sum is Sum0 + Amount,
    nb_setarg(Index, Table, Sum).

node_profile(Shape, Counts, Times, Node,
             profile{id:Id, node:Source, visits:Visits, success:Successes, failure:Failures,
                     running:Runs, halts:Halts, errors:Errors,
                     seconds:Seconds, own_seconds:OwnSeconds}) :-
    node_id(Node, Id),
    node_source(Node, Source),
    arg(Id, Counts, counts(Visits, Successes, Failures, Runs, Halts, Errors)),
    arg(Id, Times, Total),
    shape_children(Shape, Id, Children),
    foldl(without(Times), Children, Total, Own),
    Seconds is Total / 1.0e9,
    OwnSeconds is max(0, Own) / 1.0e9.

without(Times, Child, Time0, Time) :-
    arg(Child, Times, ChildTime),
    Time is Time0 - ChildTime.

%!  node_nanoseconds(+Shape, +Ticks:list, -Table:compound) is det.
%
%   Table holds at each id the time spent in that node and below it. The nodes of plans are left
%   out, unless Shape has them.

node_nanoseconds(Shape, Ticks, Table) :-
    node_table(Shape, 0, Table),
    forall(member(tick(_, _, Events), Ticks), time_events(Table, Events)).

time_events(Table, Events) :-
    forall(memberchk(durations(Durations), Events), add_durations(Events, Durations, Table)).

add_durations([leave(Id, _)|Events], [Duration|Durations], Table) =>
    ignore(add(Id, Table, Duration)),
    add_durations(Events, Durations, Table).
add_durations([_|Events], Durations, Table) =>
    add_durations(Events, Durations, Table).
add_durations([], _, _) =>
    true.
