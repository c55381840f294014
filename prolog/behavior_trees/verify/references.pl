:- module(bt_verify_references,
          [ node_index/2,               % +Model, -Index
            referenced_nodes/3,         % +Index, +Reference, -Ids
            needs_matching/2,           % +Index, +Reference
            fixed_keys/3,               % +Index, +Reference, -Keys
            must_be_matchable/2,        % +Index, +Reference
            visited/3,                  % ?Reference, +Outcomes, +Visits
            watched_node/4              % +Model, +Reference, -Id, -Description
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(error), [existence_error/2, must_be/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module('../core/library_api', [scope_paths/2]).

/** <module> The nodes that a specification speaks of

A node's *keys* are the terms by which a specification can refer to it. Most references stand for a
fixed set of nodes. But a leaf with variables is matched as it was called, and a plan's nodes are
not known beforehand, so those references are matched against the visits of each tick.
*/

%!  node_index(+Model, -Index) is det.
%
%   Index holds every way to refer to a node of Model.

node_index(Model, index(Pairs, Ground, Open)) :-
    scoped_nodes(Model, Nodes),
    findall(Part, ( member(Node, Nodes), open_part(Node, Part) ), Open),
    findall(Key-Id, (member(Node, Nodes), node_key(Node, Key, Id)), Pairs),
    findall(Key-Id, (member(Key-Id, Pairs), ground(Key)), GroundPairs),
    sort(GroundPairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    list_to_assoc(Groups, Ground).

% Each node with the names of the scopes around it, innermost first.
scoped_nodes(Model, Scoped) :-
    get_dict(nodes, Model, Nodes),
    scope_paths(Nodes, Paths),
    maplist(scoped_node(Paths), Nodes, Scoped).

scoped_node(Paths, Node, Names-Node) :-
    Node = node(_, Parent, _, _, _),
    (   get_assoc(Parent, Paths, Found)
    ->  Names = Found
    ;   Names = []
    ).

open_part(_-node(_, _, call_tree(_), _, _), plan).
open_part(Names-Node, Part) :-
    plain_key(Node, Plain, _),
    \+ ground(Plain),
    qualified(Names, Plain, Key),
    (   arg(5, Node, Source),
        Plain == Source
    ->  Part = leaf(Key)
    ;   Part = label(Key)
    ).

node_key(Names-Node, Key, Id) :-
    plain_key(Node, Plain, Id),
    qualified(Names, Plain, Key).

% A node in the scope r1 of the scope team is also team:Key and team:r1:Key.
qualified(Names, Plain, Key) :-
    append(_, Outer, Names),
    foldl(qualify, Outer, Plain, Qualified),
    Key = Qualified.

qualify(Name, Key, Name:Key).

plain_key(node(Id, _, _, Labels, _), Key, Id) :-
    member(Label, Labels),
    (   Label = named(Key)
    ->  true
    ;   Key = Label
    ).
plain_key(node(Id, _, Kind, _, Source), Source, Id) :-
    (   leaf(Kind)
    ->  true
    ;   Source = scope(_)
    ).

leaf(condition(_)).
leaf(action(_)).
leaf(check(_)).
leaf(update(_, _)).
leaf(wait(_)).

%!  referenced_nodes(+Index, +Reference, -Ids:list(integer)) is det.
%
%   Ids is the ordered set of the nodes that Reference stands for in `status/2` and `ticked/1`.
%
%   @error existence_error(node, Reference) if there is none.

referenced_nodes(Index, Reference, Ids) :-
    must_be(nonvar, Reference),
    (   matches(Index, Reference, Found)
    ->  Ids = Found
    ;   Reference == root
    ->  Ids = [1]
    ;   existence_error(node, Reference)
    ).

matches(index(Pairs, Ground, _), Reference, Ids) :-
    (   ground(Reference)
    ->  get_assoc(Reference, Ground, Ids)
    ;   setof(Id, Key^(member(Key-Id, Pairs), subsumes_term(Reference, Key)), Ids)
    ).

%!  needs_matching(+Index, +Reference) is semidet.
%
%   True if only a tick can tell which nodes Reference stands for.
%
%   @error domain_error(verifiable, label(Key)) if that depends on the variables of a name.

needs_matching(index(_, _, Open), Reference) :-
    must_be(nonvar, Reference),
    Reference \== root,
    forall(( member(label(Key), Open), may_match(Reference, Key) ), refuse_label(Key)),
    (   memberchk(plan, Open)
    ->  true
    ;   member(leaf(Key), Open),
        may_match(Reference, Key)
    ->  true
    ).

may_match(Reference, Key) :-
    \+ Reference \= Key,
    \+ subsumes_term(Reference, Key).

refuse_label(Key) :-
    throw(error(domain_error(verifiable, label(Key)), _)).

%!  must_be_matchable(+Index, +Reference) is det.
%
%   The variables of Reference can take their values from a visit.

must_be_matchable(Index, Reference) :-
    Index = index(_, _, Open),
    (   needs_matching(Index, Reference)
    ->  true
    ;   referenced_nodes(Index, Reference, _)
    ),
    forall(( member(label(Key), Open), \+ Reference \= Key ), refuse_label(Key)).

%!  fixed_keys(+Index, +Reference, -Keys:list) is semidet.
%
%   Keys are all that Reference can match. Fails unless they are known, and ground.

fixed_keys(index(Pairs, _, Open), Reference, Keys) :-
    \+ memberchk(plan, Open),
    findall(Key, ( member(Key-_, Pairs), \+ Reference \= Key ), All),
    ground(All),
    sort(All, Keys).

%!  watched_node(+Model, +Reference, -Id, -Description) is nondet.
%
%   Reference may match a visit of this node of a tree or a plan. Description is `node(Keys, Term)`,
%   where Keys are as called once Term is unified with the node's hook term.

watched_node(Model, Reference, Id, node(Keys, Term)) :-
    scoped_nodes(Model, Nodes),
    member(Node, Nodes),
    Node = _-node(Id, _, Kind, _, Source),
    \+ \+ node_key(Node, Reference, Id),
    forall(( open_part(Node, label(Key)), may_match(Reference, Key) ), refuse_label(Key)),
    bagof(Key, node_key(Node, Key, Id), Keys),
    (   \+ leaf(Kind)
    ->  true
    ;   ( Source = action(Term) ; Source = condition(Term) ; Source = Term )
    ->  true
    ).

%!  visited(?Reference, +Outcomes:list, +Visits:list) is nondet.
%
%   Reference matches a `visit(Description, Outcome, HookTerm)` that ended in one of Outcomes. A
%   variable that the hook left unbound matches no value in particular.

visited(Reference, Outcomes, Visits) :-
    member(visit(node(Keys, Term), Outcome, Term), Visits),
    memberchk(Outcome, Outcomes),
    member(Key, Keys),
    subsumes_term(Reference, Key),
    copy_term(Key, Reference).
