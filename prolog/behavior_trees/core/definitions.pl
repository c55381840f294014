:- module(bt_core_definitions,
          [ definition/4,               % ?Name, ?Id, -Root, -Options
            definition_id/2,            % ?Name, -Id
            add_definition/6,           % +Name, +Root, +Options, +Summary, -Id, -Replaced
            definitions_made/1,         % -Count
            check_extent/1,             % +Id
            throw_cycle/2               % +Tree, +Cycle
          ]).
:- use_module(errors, [throw_at/2]).
:- use_module(limits, [within_limit/2]).
:- use_module(library(apply), [foldl/4, maplist/2]).
:- use_module(library(lists), [member/2, reverse/2]).

/** <module> The trees that have been defined

A *summary* is `summary(Nodes, Depth, Inserts)`: the size of a tree's own term, and its inserts as
`Name-Depth`. Summaries tell of a cycle or of a vast tree without expanding anything.

Callers that change or measure definitions hold the mutex `behavior_trees`.
*/

:- dynamic
    definition/4,
    summarised/3,                         % Name, Id, Summary
    definition_id/2,
    awaited/2,                          % InsertedName, Id
    extent/3.                           % Id, Nodes, Depth: a cache

%!  definition(?Name, ?Id:integer, -Root, -Options:list) is nondet.
%!  definition_id(?Name, -Id:integer) is nondet.
%
%   No two names unify. An Id is never used twice.

%!  add_definition(+Name, +Root, +Options, +Summary, -Id, -Replaced:list(integer)) is det.
%
%   Replaces the definitions whose names unify with Name. It is for use in a transaction.

add_definition(Name, Root, Options, Summary, Id, Replaced) :-
    (   \+ awaited(Name, _)
    ->  measure_summary(Name, Summary, new(Name), [], _, _)
    ;   call_cleanup(( forget_extents,
                       measure_summary(Name, Summary, new(Name), [], _, _)
                     ),
                     forget_extents)
    ),
    findall(Old, definition_id(Name, Old), Replaced),
    flag(bt_definitions, Id, Id + 1),
    assertz(definition(Name, Id, Root, Options)),
    assertz(summarised(Name, Id, Summary)),
    assertz(definition_id(Name, Id)),
    arg(3, Summary, Inserts),
    forall(member(Inserted-_, Inserts), assertz(awaited(Inserted, Id))),
    maplist(remove, Replaced).

remove(Id) :-
    retractall(definition_id(_, Id)),
    retractall(summarised(_, Id, _)),
    retractall(definition(_, Id, _, _)),
    retractall(awaited(_, Id)),
    retractall(extent(Id, _, _)).

forget_extents :-
    retractall(extent(_, _, _)).

%!  definitions_made(-Count:integer) is det.

definitions_made(Count) :-
    get_flag(bt_definitions, Count).

%!  check_extent(+Id:integer) is det.
%
%   Raises an error if the summaries show that the tree is past a limit once expanded.

check_extent(Id) :-
    summarised(Name, Id, Summary),
    !,
    measure_summary(Name, Summary, none, [], _, _).

% New is new(Name) while a tree that is not stored yet stands in for those that it will replace.
measure_summary(Name, summary(OwnNodes, OwnDepth, Inserts), New, Outer, Nodes, Depth) :-
    foldl(add_insert(New, [Name|Outer]), Inserts, OwnNodes-OwnDepth, Nodes-Depth),
    catch(( within_limit(tree_nodes, Nodes),
            within_limit(tree_depth, Depth)
          ),
          error(Formal, Context),
          throw_at(tree(Name), error(Formal, Context))).

add_insert(New, Chain, Name-SiteDepth, Nodes0-Depth0, Nodes-Depth) :-
    measure_insert(Name, New, Chain, InnerNodes, InnerDepth),
    Nodes is Nodes0 + InnerNodes - 1,
    Depth is max(Depth0, SiteDepth + InnerDepth).

measure_insert(Name, new(New), Chain, _, _) :-
    subsumes_term(New, Name),
    !,
    reverse([Name|Chain], Cycle),
    throw_cycle(New, Cycle).
measure_insert(Name, New, Chain, Nodes, Depth) :-
    target(Name, New, Id, General),
    !,
    (   extent(Id, Nodes, Depth)
    ->  true
    ;   once(summarised(_, Id, Summary)),
        measure_summary(General, Summary, New, Chain, Nodes, Depth),
        assertz(extent(Id, Nodes, Depth))
    ).
measure_insert(_, _, _, 1, 0).

% Only an insert that means the same tree whatever its variables become is followed.
target(Name, New, Id, General) :-
    copy_term(Name, Copy),
    once(definition_id(Copy, Id)),
    once(definition_id(General, Id)),
    subsumes_term(General, Name),
    New \= new(General).

%!  throw_cycle(+Tree, +Cycle:list) is det.

throw_cycle(Tree, Cycle) :-
    throw_at(tree(Tree), error(domain_error(acyclic_inserts, Cycle), _)).
