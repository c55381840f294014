:- module(bt_verify_references,
          [ node_index/2,               % +Model, -Index
            referenced_nodes/3          % +Index, +Reference, -Ids
          ]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(error), [existence_error/2, must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).

/** <module> The nodes that a specification speaks of
*/

%!  node_index(+Model, -Index) is det.
%
%   Index holds every way to refer to a node of Model.

node_index(Model, index(Pairs, Ground)) :-
    get_dict(nodes, Model, Nodes),
    findall(Key-Id, (member(Node, Nodes), node_key(Node, Key, Id)), Pairs),
    findall(Key-Id, (member(Key-Id, Pairs), ground(Key)), GroundPairs),
    sort(GroundPairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    list_to_assoc(Groups, Ground).

node_key(node(Id, _, _, Labels, _), Key, Id) :-
    member(Label, Labels),
    (   Label = named(Key)
    ->  true
    ;   Key = Label
    ).
node_key(node(Id, _, Kind, _, Source), Source, Id) :-
    leaf(Kind).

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

matches(index(Pairs, Ground), Reference, Ids) :-
    (   ground(Reference)
    ->  get_assoc(Reference, Ground, Ids)
    ;   setof(Id, Key^(member(Key-Id, Pairs), subsumes_term(Reference, Key)), Ids)
    ).
