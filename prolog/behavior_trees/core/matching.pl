:- module(bt_core_matching,
          [ matched_nodes/3,            % +OldModel, +NewModel, -Partners
            same_nodes/2                % +Model, +Other
          ]).
:- use_module(model, [model_children/2]).
:- use_module(nodes, [hook_term/2, written_node/2]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/2, maplist/3]).
:- use_module(library(lists), [clumped/2, member/2, numlist/3, reverse/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).

/** <module> Which nodes of an edited tree are still the same

Names count first. Then equal subtrees are paired, then the parents of paired nodes, and then the
remaining children of paired nodes, from left to right. Each step only fills in what is still open.

A *side* describes one of the trees. Its fields are compounds with an argument for each node.
*/

%!  same_nodes(+Model, +Other) is semidet.

same_nodes(Model, Other) :-
    maplist(written_nodes, [Model, Other], [Written, OtherWritten]),
    Written =@= OtherWritten.

written_nodes(Model, Written) :-
    get_dict(nodes, Model, Nodes),
    maplist(written_node, Nodes, Written).

%!  matched_nodes(+OldModel, +NewModel, -Partners:compound) is det.
%
%   Argument Id of Partners is the new id of the old node Id, or unbound.

matched_nodes(OldModel, NewModel, Partners) :-
    side(OldModel, Old),
    side(NewModel, New),
    maplist(step(Old, New),
            [ everywhere(name_within_inserts, same_count), everywhere(name, same_count),
              everywhere(subtree, unique), parents, roots, children,
              everywhere(subtree, same_count), parents, children
            ]),
    get_dict(partners, Old, Partners).

side(Model, side{ids:Ids, nodes:Nodes, children:Children, hashes:Hashes, inserts:Inserts,
                 partners:Partners}) :-
    get_dict(nodes, Model, List),
    compound_name_arguments(Nodes, nodes, List),
    compound_name_arity(Nodes, _, Count),
    numlist(1, Count, Ids),
    model_children(Model, Children),
    maplist(table(Count), [Hashes, Inserts, Partners]),
    reverse(List, Upwards),
    maplist(hash_subtree(Children, Hashes), Upwards),
    maplist(hash_inserts(Inserts), List).

table(Count, Table) :-
    compound_name_arity(Table, table, Count).

at(Table, Id, Value) :-
    arg(Id, Table, Value).

field(Field, Side, Id, Value) :-
    get_dict(Field, Side, Table),
    arg(Id, Table, Value).

hash_subtree(Children, Hashes, node(Id, _, _, _, Source)) :-
    arg(Id, Children, Ids),
    maplist(at(Hashes), Ids, Below),
    variant_sha1(Source-Below, Hash),
    arg(Id, Hashes, Hash).

hash_inserts(Inserts, node(Id, Parent, _, Labels, _)) :-
    (   arg(Parent, Inserts, Outer)
    ->  true
    ;   Outer = []
    ),
    (   memberchk(insert(Name), Labels)
    ->  variant_sha1(Name-Outer, Hash)
    ;   Hash = Outer
    ),
    arg(Id, Inserts, Hash).

step(Old, New, everywhere(Key, Rule)) =>
    get_dict(ids, Old, OldIds),
    get_dict(ids, New, NewIds),
    pair_by(Key, Rule, Old-OldIds, New-NewIds).
step(Old, New, roots) =>
    pair_by(kind, in_order, Old-[1], New-[1]).
step(Old, New, parents) =>
    get_dict(ids, Old, Ids),
    reverse(Ids, Upwards),
    maplist(pair_parent(Old, New), Upwards).
step(Old, New, children) =>
    get_dict(ids, Old, Ids),
    maplist(pair_children(Old, New), Ids).

pair_children(Old, New, Id) :-
    (   partner(Old, Id, Partner)
    ->  field(children, Old, Id, OldIds),
        field(children, New, Partner, NewIds),
        pair_by(subtree, in_order, Old-OldIds, New-NewIds),
        pair_by(kind, in_order, Old-OldIds, New-NewIds)
    ;   true
    ).

% Its partner is the open node of its kind that lies above the most of its children's partners.
pair_parent(Old, New, Id) :-
    (   \+ partner(Old, Id, _),
        key(kind, Old, Id, Kind),
        field(children, Old, Id, Children),
        convlist(partner(Old), Children, Partners),
        convlist(open_ancestor(New, Kind), Partners, Candidates),
        msort(Candidates, Sorted),
        clumped(Sorted, Votes),
        sort(2, @>=, Votes, [Best-_|_])
    ->  pair(Old, New, Id, Best)
    ;   true
    ).

open_ancestor(Side, Kind, Id, Ancestor) :-
    field(nodes, Side, Id, node(_, Parent, _, _, _)),
    Parent > 0,
    \+ partner(Side, Parent, _),
    (   key(kind, Side, Parent, Kind)
    ->  Ancestor = Parent
    ;   open_ancestor(Side, Kind, Parent, Ancestor)
    ).

partner(Side, Id, Partner) :-
    field(partners, Side, Id, Partner),
    nonvar(Partner).

pair(Old, New, OldId, NewId) :-
    field(partners, Old, OldId, NewId),
    field(partners, New, NewId, OldId).

% Pairs the open nodes that have the same key, in order, if their numbers obey Rule.
pair_by(Key, Rule, Old-OldIds, New-NewIds) :-
    foldl(keyed(Key, Old, old), OldIds, Keyed, More),
    foldl(keyed(Key, New, new), NewIds, More, []),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(pair_group(Rule, Old, New), Groups).

keyed(Key, Side, Tag, Id) -->
    (   { \+ partner(Side, Id, _), key(Key, Side, Id, Value) }
    ->  [Value-(Tag-Id)]
    ;   []
    ).

pair_group(Rule, Old, New, _-Tagged) :-
    (   group_pairs_by_key(Tagged, [old-OldIds, new-NewIds]),
        obeys(Rule, OldIds, NewIds)
    ->  pair_in_order(OldIds, NewIds, Old, New)
    ;   true
    ).

obeys(unique, [_], [_]).
obeys(same_count, OldIds, NewIds) :-
    length(OldIds, Count),
    length(NewIds, Count).
obeys(in_order, _, _).

pair_in_order([OldId|OldIds], [NewId|NewIds], Old, New) =>
    pair(Old, New, OldId, NewId),
    pair_in_order(OldIds, NewIds, Old, New).
pair_in_order(_, _, _, _) =>
    true.

% Parameters such as durations may change. What a hook gets may not, except that a named action or
% custom node may get other arguments.
key(subtree, Side, Id, Hash) :-
    field(hashes, Side, Id, Hash).
key(kind, Side, Id, Key) :-
    field(nodes, Side, Id, node(_, _, Kind, _, Source)),
    (   hook_term(Kind, Term),
        \+ is_list(Term)
    ->  variant_sha1(Source, Key)
    ;   functor(Source, Key, _)
    ).
key(name, Side, Id, Name-Sort) :-
    field(nodes, Side, Id, node(_, _, Kind, Labels, _)),
    memberchk(named(Name), Labels),
    (   member(Kind, [action(Term), custom(Term)]),
        compound(Term)
    ->  functor(Kind, Class, _),
        compound_name_arity(Term, Functor, Arity),
        Sort = Class-Functor/Arity
    ;   key(kind, Side, Id, Sort)
    ).
key(name_within_inserts, Side, Id, Name-Inserts) :-
    key(name, Side, Id, Name),
    field(inserts, Side, Id, Inserts).
