:- module(bt_trace_profile,
          [ node_profiles/3,            % +Outline, +Ticks, -Profiles
            node_nanoseconds/3          % +Outline, +Ticks, -Table
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(outline, [node_table/3, outline_children/3, outline_nodes/2]).

:- set_prolog_flag(optimise, true).

/** <module> Counts and times for each node of a trace
*/

%!  node_profiles(+Outline, +Ticks:list, -Profiles:list(dict)) is det.
%
%   One dict a node, as trace_profile/3 describes.

node_profiles(Outline, Ticks, Profiles) :-
    node_table(Outline, counts(0, 0, 0, 0, 0, 0), Counts),
    maplist(count_tick(Counts), Ticks),
    node_nanoseconds(Outline, Ticks, Times),
    outline_nodes(Outline, Nodes),
    maplist(node_profile(Outline, Counts, Times), Nodes, Profiles).

count_tick(Counts, tick(_, _, Events)) :-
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

node_profile(Outline, Counts, Times, node(Id, _, _, Source, _),
             profile{id:Id, node:Source, visits:Visits, success:Successes, failure:Failures,
                     running:Runs, halts:Halts, errors:Errors,
                     seconds:Seconds, own_seconds:OwnSeconds}) :-
    arg(Id, Counts, counts(Visits, Successes, Failures, Runs, Halts, Errors)),
    arg(Id, Times, Total),
    outline_children(Outline, Id, Children),
    foldl(without(Times), Children, Total, Own),
    Seconds is Total / 1.0e9,
    OwnSeconds is max(0, Own) / 1.0e9.

without(Times, Child, Time0, Time) :-
    arg(Child, Times, ChildTime),
    Time is Time0 - ChildTime.

%!  node_nanoseconds(+Outline, +Ticks:list, -Table:compound) is det.
%
%   Table holds at each id the time spent in that node and below it.

node_nanoseconds(Outline, Ticks, Table) :-
    node_table(Outline, 0, Table),
    forall(( member(tick(_, _, Events), Ticks), memberchk(durations(Durations), Events) ),
           add_durations(Events, Durations, Table)).

add_durations([leave(Id, _)|Events], [Duration|Durations], Table) =>
    add(Id, Table, Duration),
    add_durations(Events, Durations, Table).
add_durations([_|Events], Durations, Table) =>
    add_durations(Events, Durations, Table).
add_durations([], _, _) =>
    true.
