:- module(bt_behaverify_outline,
          [ outline/4                   % +Model, +Scope, -Root, -Nodes
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(problems, [refuse/2]).
:- use_module(scope, [name_table/2, spend/3, weight/2]).

/** <module> The tree of a model, with its inserts and leaf definitions put in place
*/

%!  outline(+Model:dict, +Scope, -Root, -Nodes:dict) is det.
%
%   Root is made of branch(At, Name, Kind, Children) and site(At, Name, Leaf, Arguments, Locals),
%   where Locals is left unbound. Nodes lists the Locals of the nodes of each name.

outline(Model, Scope, Root, Nodes) :-
    maplist(leaf_entry, Model.leaves, LeafEntries),
    name_table(LeafEntries, Leaves),
    maplist(sub_tree_entry, Model.sub_trees, SubTreeEntries),
    name_table(SubTreeEntries, SubTrees),
    linked(Model.root, Leaves, SubTrees, Shared, 0, Weight),
    arg(1, Model.root, At),
    spend(At, Weight, Scope),
    unshared(Shared, Root, Pairs, []),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    dict_pairs(Nodes, nodes, Groups).

leaf_entry(Leaf, entry(Name, At, Leaf-Weight)) :-
    Leaf = leaf(At, Name, _, _),
    weight(Leaf, Weight).

sub_tree_entry(sub_tree(At, Name, Root), entry(Name, At, sub_tree(Root, _Entered, _Linked))).

%   Each sub-tree is linked once and shared, so that the size is known before anything is copied.
linked(branch(At, Name, Kind, Children0), Leaves, SubTrees, branch(At, Name, Kind, Children),
       Weight0, Weight) :-
    Weight1 is Weight0 + 4,
    foldl(linked_child(Leaves, SubTrees), Children0, Children, Weight1, Weight).
linked(instance(At, Name, LeafName-LeafAt, Arguments), Leaves, _, site(At, Name, Leaf, Arguments),
       Weight0, Weight) :-
    declared(LeafAt, leaf, LeafName, Leaves, Leaf-LeafWeight),
    weight(Arguments, ArgumentWeight),
    Weight is Weight0 + LeafWeight + ArgumentWeight.
linked(insert(At, Name), Leaves, SubTrees, Node, Weight0, Weight) :-
    declared(At, 'sub-tree', Name, SubTrees, sub_tree(Root, Entered, Linked)),
    (   nonvar(Linked)
    ->  Linked = Node-Own
    ;   Entered == true
    ->  refuse(At, domain_error(behaverify(acyclic_sub_tree), Name))
    ;   Entered = true,
        linked(Root, Leaves, SubTrees, Node, 0, Own),
        Linked = Node-Own
    ),
    Weight is min(Weight0 + Own, 1 << 60).

linked_child(Leaves, SubTrees, Child0, Child, Weight0, Weight) :-
    linked(Child0, Leaves, SubTrees, Child, Weight0, Weight).

declared(At, Kind, Name, Table, Meaning) :-
    (   get_dict(Name, Table, Found)
    ->  Meaning = Found
    ;   refuse(At, existence_error(behaverify(Kind), Name))
    ).

unshared(branch(At, Name, Kind, Shared), branch(At, Name, Kind, Children)) -->
    [Name-[]],
    foldl(unshared, Shared, Children).
unshared(site(At, Name, Leaf, Arguments), site(At, Name, Leaf, Arguments, Locals)) -->
    [Name-Locals].
