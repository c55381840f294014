:- module(bt_viewer_batch,
          [ nodes_json/2,               % +Outline, -Json
            batch_json/3                % +Outline, +Ticks, -Json
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../draw/caption', [node_label/2, node_rows/2]).
:- use_module('../draw/text', [clipped/3, term_text/2, value_text/2]).
:- use_module('../trace/outline', [outline_nodes/2]).
:- use_module('../trace/profile', [node_nanoseconds/3]).
:- use_module('../trace/why', [skipping_rule/2]).

:- set_prolog_flag(optimise, true).

/** <module> Trees and ticks as the page reads them

A tick's way through the tree is its _flow_: one number a step, eight times the node's id plus the
kind of step. An agent takes few different ways, so a batch lists each flow once.
*/

%!  nodes_json(+Outline, -Json:list) is det.

nodes_json(Outline, Json) :-
    outline_nodes(Outline, Nodes),
    maplist(node_json, Nodes, Json).

node_json(Node, json([parent=Parent, class=Class, rule=Rule, label=Label, text=Text, rows=Rows])) :-
    Node = node(_, Parent, _, Source, look(Class, _, _)),
    skipping_rule(Source, Rule),
    node_label(Node, Label),
    term_text(Source, Whole),
    clipped(Whole, 4000, Text),
    node_rows(Node, Pairs),
    findall([Style, Row], member(Style-Row, Pairs), Rows).

%!  batch_json(+Outline, +Ticks:list, -Json) is det.

batch_json(Outline, Ticks, json([flows=Flows, ticks=TicksJson, spent=Spent])) :-
    setup_call_cleanup(trie_new(Known), ticks_json(Known, Ticks, TicksJson, Flows),
                       trie_destroy(Known)),
    node_nanoseconds(Outline, Ticks, Table),
    compound_name_arguments(Table, _, Spent).

% Backtracking frees what each tick needed, where a long trace leaves the collector no room.
ticks_json(Known, Ticks, Json, Flows) :-
    findall(One, ( member(Tick, Ticks), tick_json(Known, Tick, One) ), Json),
    findall(Index-Text, ( trie_gen(Known, Flow, Index), atom_string(Flow, Text) ), Pairs),
    keysort(Pairs, Sorted),
    pairs_values(Sorted, Flows).

tick_json(Known, tick(Number, Status, Events), Json) :-
    steps(Events, 0, Codes, Others),
    atomic_list_concat(Codes, ' ', Flow),
    (   trie_lookup(Known, Flow, Index)
    ->  true
    ;   trie_property(Known, value_count(Index)),
        trie_insert(Known, Flow, Index)
    ),
    findall(Key=Value, field(Key, Status, Others, Value), Fields),
    Json = json([number=Number, status=Status, flow=Index|Fields]).

% Others are the remaining events, each with the number of steps that came before it.
steps([], _, [], []).
steps([Event|Events], Position, Codes, Others) :-
    (   step(Event, Id, Kind)
    ->  Code is Id * 8 + Kind,
        Codes = [Code|Codes1],
        Next is Position + 1
    ;   Codes = Codes1,
        Next = Position
    ),
    (   ( var(Kind) ; Kind == 5 )
    ->  Others = [Position-Event|Others1]
    ;   Others = Others1
    ),
    steps(Events, Next, Codes1, Others1).

step(enter(Id), Id, 0).
step(leave(Id, Status), Id, Kind) :-
    status_kind(Status, Kind).
step(halt(Id), Id, 4).
step(raised(Id, _), Id, 5) :-
    Id > 0.

status_kind(success, 1).
status_kind(failure, 2).
status_kind(running, 3).

field(start, _, Others, Start) :-
    findall([Key, Text],
            ( member(_-value(K, V), Others), maplist(value_text, [K, V], [Key, Text]) ),
            Start),
    Start \== [].
field(changes, _, Others, Changes) :-
    findall([Position, Key, Text],
            ( member(Position-Event, Others), change(Event, K, Text), value_text(K, Key) ),
            Changes),
    Changes \== [].
field(errors, _, Others, Errors) :-
    findall(Text, ( member(_-raised(_, Error), Others), value_text(Error, Text) ), Errors),
    Errors \== [].
field(time, _, Others, Seconds) :-
    memberchk(_-time(Time), Others),
    Seconds is float(Time).
field(took, Status, Others, Nanoseconds) :-
    Status \== error,
    memberchk(_-durations(Durations), Others),
    last(Durations, Nanoseconds).
field(truncated, _, Others, 1) :-
    memberchk(_-truncated, Others).
field(loop, _, Others, 1) :-
    memberchk(_-loop_start, Others).

change(changed(Key, _, New), Key, Text) :-
    value_text(New, Text).
change(added(Key, New), Key, Text) :-
    value_text(New, Text).
change(removed(Key, _), Key, @(null)).
