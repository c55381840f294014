:- module(bt_trace_plans,
          [ with_plans/3,               % +Shape, +Events, -Extended
            numbered_together/2         % +EventLists, -Renumbered
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(shape, [node_moved/4, shape_with_nodes/3]).

/** <module> The nodes of the plans that call_tree/1 has run

A plan is not part of the tree, so each tick that uses one brings it along in the event
plan(Id, Offset, RecordedTree). The plan hangs under node Id, and its node K has the id Offset + K.
A tick's first plan follows on from the tree's last id, and each later one from the plan before.
So a tick can be read alone, but the same id may mean another node in the next tick.
*/

%!  with_plans(+Shape, +Events:list, -Extended) is det.
%
%   Extended is Shape with the plans among Events, each under its call_tree/1 node.

with_plans(Shape, Events, Extended) :-
    foldl(plan_nodes, Events, Nodes, []),
    shape_with_nodes(Shape, Nodes, Extended).

plan_nodes(plan(Id, Offset, recorded_tree(_, Own)), Nodes, Rest) =>
    maplist(node_moved(Id, Offset), Own, Moved),
    append(Moved, Rest, Nodes).
plan_nodes(_, Nodes, Rest) =>
    Nodes = Rest.

%!  numbered_together(+EventLists:list(list), -Renumbered:list(list)) is det.
%
%   Gives the plans of several ticks one numbering, as if they were those of a single tick. A plan
%   that the same node calls again has the same ids, and its `plan` event stands only once.

numbered_together(EventLists, Renumbered) :-
    (   member(Events, EventLists),
        memberchk(plan(_, TreeSize, _), Events)
    ->  empty_assoc(Offsets),
        foldl(renumber_list, EventLists, Renumbered, known(Offsets, TreeSize), _)
    ;   Renumbered = EventLists
    ).

renumber_list(Events, Renumbered, Known0, Known) :-
    renumber(Events, [], Renumbered, Known0, Known).

% Moves has OldOffset-NewOffset for the plans of this list so far, the latest first.
renumber([], _, [], Known, Known).
renumber([Event|Events], Moves0, Renumbered, Known0, Known) :-
    (   Event = plan(Caller0, Old, Plan)
    ->  new_id(Moves0, Caller0, Caller),
        place_plan(Caller, Plan, New, Renumbered, Rest, Known0, Known1),
        Moves = [Old-New|Moves0]
    ;   renumbered(Event, new_id(Moves0), Moved),
        Renumbered = [Moved|Rest],
        Moves-Known1 = Moves0-Known0
    ),
    renumber(Events, Moves, Rest, Known1, Known).

place_plan(Caller, Plan, Offset, Events, Rest, known(Offsets0, Last0), known(Offsets, Last)) :-
    copy_term_nat(Caller-Plan, Plain),
    variant_sha1(Plain, Key),
    (   get_assoc(Key, Offsets0, Offset)
    ->  Events-Offsets-Last = Rest-Offsets0-Last0
    ;   Offset = Last0,
        Events = [plan(Caller, Offset, Plan)|Rest],
        put_assoc(Key, Offsets0, Offset, Offsets),
        Plan = recorded_tree(_, Nodes),
        length(Nodes, Count),
        Last is Last0 + Count
    ).

new_id(Moves, Id0, Id) :-
    (   member(Old-New, Moves),
        Id0 > Old
    ->  Id is Id0 - Old + New
    ;   Id = Id0
    ).

renumbered(halted(Id0, Cause0), NewId, Event) =>
    Event = halted(Id, Cause),
    call(NewId, Id0, Id),
    renumbered(Cause0, NewId, Cause).
renumbered(Term0, NewId, Term), compound(Term0), compound_name_arity(Term0, Name, Arity),
                                starts_with_id(Name/Arity) =>
    Term0 =.. [Name, Id0|Arguments],
    call(NewId, Id0, Id),
    Term =.. [Name, Id|Arguments].
renumbered(Term0, _, Term) =>
    Term = Term0.

starts_with_id(Form) :-
    memberchk(Form, [enter/1, leave/2, halt/1, called/2, returned/2, raised/2, expired/1,
                     dropped_by/1, timeout/1]).
