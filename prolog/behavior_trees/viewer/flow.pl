:- module(bt_viewer_flow,
          [ nodes_json/2,               % +Shape, -Json
            step_code/2,                % +Event, -Code
            shapes_flow/1,              % +Event
            flow_json/4,                % +Shape, +Tick, +Steps, -Json
            numbers_text/2              % +Numbers, -Text
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, last/2, member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(library(solution_sequences), [distinct/2]).
:- use_module('../draw/caption', [node_label/2, node_rows/2]).
:- use_module('../draw/notes', [decision_text/2]).
:- use_module('../draw/text', [clipped/3, term_text/2, with_variable_names/2]).
:- use_module('../trace/marks', [mark_status/2, tick_marks/3]).
:- use_module('../trace/shape',
              [ is_clean_up/2, node_class/2, node_id/2, node_labels/2, node_parent/2,
                node_source/2, shape_children/3, shape_nodes/2, tree_shape/2
              ]).
:- use_module('../trace/ticks', [tick_events/2, tick_shape/3]).
:- use_module('../trace/why', [why_halted/4, why_skipped/5]).

:- set_prolog_flag(optimise, true).

/** <module> Trees, and the ways that ticks take through them, as the page reads them

A flow has a tick's steps, the plans that it ran, and the reasons for what it skipped and halted.
The page has no rules of its own for those reasons: it looks them up.
*/

%!  nodes_json(+Shape, -Json:list) is det.
%
%   The variables of Shape have been given names.

nodes_json(Shape, Json) :-
    shape_nodes(Shape, Nodes),
    maplist(node_json(Shape), Nodes, Json).

node_json(Shape, Node, Json) :-
    Json = json([parent=Parent, class=Class, label=Label, text=Text, rows=Rows|Flags]),
    node_parent(Node, Parent),
    node_class(Node, Class),
    node_label(Node, Label),
    node_source(Node, Source),
    term_text(Source, Whole),
    clipped(Whole, 4000, Text),
    node_rows(Node, Pairs),
    findall([Style, Row], member(Style-Row, Pairs), Rows),
    findall(Flag=1, node_flag(Shape, Node, Flag), Flags).

node_flag(_, Node, isNamed) :-
    node_labels(Node, [_|_]).
node_flag(Shape, Node, isCleanUp) :-
    node_id(Node, Id),
    is_clean_up(Shape, Id).

%!  step_code(+Event, -Code:positive_integer) is semidet.
%
%   Code is eight times the id of the event's node, plus the kind of step.

step_code(enter(Id), Code)             => Code is Id * 8.
step_code(leave(Id, success), Code)    => Code is Id * 8 + 1.
step_code(leave(Id, failure), Code)    => Code is Id * 8 + 2.
step_code(leave(Id, running), Code)    => Code is Id * 8 + 3.
step_code(halt(Id), Code)              => Code is Id * 8 + 4.
step_code(raised(Id, _), Code), Id > 0 => Code is Id * 8 + 5.
step_code(_, _)                        => fail.

%!  shapes_flow(+Event) is semidet.
%
%   Two ticks have the same flow if they have the same steps and the same events of these kinds.

shapes_flow(plan(_, _, _)).
shapes_flow(halted(_, _)).
shapes_flow(raised(_, _)).

%!  flow_json(+Shape, +Tick, +Steps:string, -Json) is det.

flow_json(Shape, Tick, Steps, json([steps=Steps, plans=Plans, skipped=Skipped, halted=Halted])) :-
    tick_events(Tick, Events),
    findall([Id, Offset, Nodes],
            ( member(plan(Id, Offset, Plan), Events), plan_json(Plan, Nodes) ),
            Plans),
    tick_shape(Shape, Tick, Extended),
    tick_marks(Extended, Tick, Marks),
    findall(Id, member(enter(Id), Events), Entered),
    sort(Entered, Ticked),
    findall(Id-Why, ( member(Parent, Ticked), skipped(Extended, Tick, Marks, Parent, Id, Why) ),
            Skips),
    findall(Id-Why,
            ( distinct(Id, member(halted(Id, _), Events)), why_halted(Extended, Tick, Id, Why) ),
            Halts),
    maplist(reasons_json, [Skips, Halts], [Skipped, Halted]).

plan_json(Plan, Json) :-
    with_variable_names(Plan, Named),
    tree_shape(Named, Shape),
    nodes_json(Shape, Json).

% A wide node skips long stretches of its children for one reason, which is given once.
skipped(Shape, Tick, Marks, Parent, Id, Why) :-
    shape_children(Shape, Parent, Children),
    skipped_stretch(Children, Marks, Stretch),
    Stretch = [First|_],
    last(Stretch, Last),
    (   First \== Last,
        why_skipped(Shape, Tick, Marks, First, Why),
        why_skipped(Shape, Tick, Marks, Last, LastWhy),
        Why =@= LastWhy
    ->  Id = First
    ;   member(Id, Stretch),
        why_skipped(Shape, Tick, Marks, Id, Why)
    ).

skipped_stretch([Id|Ids], Marks, Stretch) :-
    leading_skipped([Id|Ids], Marks, Skipped, Rest),
    (   Skipped \== [],
        Stretch = Skipped
    ;   Rest = [_Ticked|Later],
        skipped_stretch(Later, Marks, Stretch)
    ).

leading_skipped([Id|Ids], Marks, Skipped, Rest), arg(Id, Marks, Mark), mark_status(Mark, skipped) =>
    Skipped = [Id|More],
    leading_skipped(Ids, Marks, More, Rest).
leading_skipped(Ids, _, Skipped, Rest) =>
    Skipped-Rest = []-Ids.

% Each reason's text stands once, with the ids of each node that it explains and its decider.
reasons_json(Whys, Json) :-
    findall(Text-[Id, Decider],
            ( member(Id-Why, Whys), Why = decided_by(Decider, _, _), decision_text(Why, Text) ),
            Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(reason_json, Groups, Json).

reason_json(Text-Cases, [Text, Ids]) :-
    append(Cases, Numbers),
    numbers_text(Numbers, Ids).

%!  numbers_text(+Numbers:list(nonneg), -Text:string) is det.
%
%   Text is quicker to write than a JSON array.

numbers_text(Numbers, Text) :-
    atomic_list_concat(Numbers, ' ', Atom),
    atom_string(Atom, Text).
