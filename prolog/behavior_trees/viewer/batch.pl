:- module(bt_viewer_batch,
          [ batch_json/3                % +Shape, +Ticks, -Json
          ]).
:- use_module(library(apply), [maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [last/2, member/2, reverse/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- use_module('../draw/notes', [net_changes/2, wall_time_text/2]).
:- use_module('../trace/profile', [node_nanoseconds/3]).
:- use_module('../trace/ticks', [event_authors/2, tick_events/2, tick_shape/3]).
:- use_module(flow, [flow_json/4, numbers_text/2, shapes_flow/1, step_code/2]).
:- use_module(notes, [is_note/1, note_json/4]).

:- set_prolog_flag(optimise, true).

/** <module> Ticks as the page reads them

A tick is a _flow_, its way through the tree, and _notes_, which are its values, bindings and other
events. An agent repeats itself, so a batch has a table of each, and a tick has only their indices.
*/

%!  batch_json(+Shape, +Ticks:list, -Json) is det.
%
%   The variables of Shape have been given names.

batch_json(Shape, Ticks, json([flows=Flows, notes=Notes, ticks=TicksJson, spent=Spent])) :-
    Tries = [FlowTable, NoteTable],
    % Backtracking frees what each tick needed, where a long trace leaves the collector no room.
    setup_call_cleanup(maplist(trie_new, Tries),
                       ( findall(Json,
                                 ( member(Tick, Ticks),
                                   tick_json(Shape, FlowTable, NoteTable, Tick, Json)
                                 ),
                                 TicksJson),
                         maplist(table_entries, Tries, [Flows, Notes])
                       ),
                       maplist(trie_destroy, Tries)),
    maplist(numbering, Ticks, TicksJson, Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(spent_json(Shape), Groups, Spent).

% An id means the same node in all ticks without a plan, and in all ticks of one flow.
numbering(Tick, json(Fields), Numbering-Tick) :-
    Tick = tick(_, _, Events),
    (   memberchk(plan(_, _, _), Events)
    ->  memberchk(flow=Numbering, Fields)
    ;   Numbering = @(null)
    ).

spent_json(Shape, Numbering-Ticks, [Numbering, Text]) :-
    Ticks = [First|_],
    tick_shape(Shape, First, Extended),
    node_nanoseconds(Extended, Ticks, Times),
    findall(Part, ( arg(Id, Times, Time), Time > 0, ( Part = Id ; Part = Time ) ), Parts),
    numbers_text(Parts, Text).

tick_json(Shape, FlowTable, NoteTable, Tick,
          json([number=Number, status=Status, flow=Flow, notes=NotesText|Fields])) :-
    Tick = tick(Number, Status, _),
    tick_events(Tick, Events),
    split_steps(Events, 0, Codes, [], Reversed),
    reverse(Reversed, Eventful),
    event_authors(Eventful, Pairs),
    ( memberchk(retracted(_), Eventful) -> net_changes(Pairs, Net) ; Net = Pairs ),
    positioned(Net, 0, Others),
    numbers_text(Codes, Steps),
    findall(Event, ( member(_-(_-Event), Others), shapes_flow(Event) ), Shaping),
    table_index(FlowTable, Steps-Shaping, flow_json(Shape, Tick, Steps), Flow),
    findall(Part,
            ( member(Position-(Author-Event), Others),
              is_note(Event),
              table_index(NoteTable, Author-Event, note_json(Shape, Tick, Author-Event), Note),
              ( Part = Position ; Part = Note )
            ),
            Parts),
    numbers_text(Parts, NotesText),
    findall(Key=Value, ( member(_-(_-Event), Others), field(Event, Status, Key, Value) ), Fields).

% Eventful has the events in reverse, and steps_before(Count) in front of each that is not a step.
% Most visits have nothing between entering and leaving, and are left out of it for speed.
split_steps([], _, [], Eventful, Eventful).
split_steps([Event|Events], Count, Codes, Eventful0, Eventful) :-
    (   step_code(Event, Code)
    ->  Codes = [Code|More],
        Next is Count + 1,
        (   Event = leave(Id, _), Id > 1, Eventful0 = [enter(Id)|Earlier]
        ->  Eventful1 = Earlier
        ;   Eventful1 = [Event|Eventful0]
        )
    ;   Codes = More,
        Next = Count,
        Eventful1 = [Event, steps_before(Count)|Eventful0]
    ),
    split_steps(Events, Next, More, Eventful1, Eventful).

positioned([], _, []).
positioned([Pair|Pairs], Position, Positioned) :-
    (   Pair = _-steps_before(Count)
    ->  positioned(Pairs, Count, Positioned)
    ;   Positioned = [Position-Pair|More],
        positioned(Pairs, Position, More)
    ).

field(time(Time), _, time, Seconds) :-
    Seconds is float(Time).
field(wall_time(Stamp), _, wall, Text) :-
    wall_time_text(Stamp, Text).
field(durations(Durations), Status, took, Nanoseconds) :-
    Status \== error,
    last(Durations, Nanoseconds).
field(truncated, _, truncated, 1).
field(loop_start, _, loop, 1).

% Index is the place in Table of what Make gives for Term. A term that is cyclic or has constraints
% has no hash, and gets a place of its own each time.
:- meta_predicate table_index(+, +, 1, -).

table_index(Table, Term, Make, Index) :-
    trie_property(Table, value_count(Count)),
    (   acyclic_term(Term),
        term_attvars(Term, [])
    ->  variant_sha1(Term, Key)
    ;   Key = Count
    ),
    (   trie_lookup(Table, Key, Known-_)
    ->  Index = Known
    ;   call(Make, Json),
        trie_insert(Table, Key, Count-Json),
        Index = Count
    ).

table_entries(Table, Entries) :-
    findall(Entry, trie_gen(Table, _, Entry), Pairs),
    keysort(Pairs, Sorted),
    pairs_values(Sorted, Entries).
