:- module(bt_behaverify_linking,
          [ linked_tree/4               % +Model, +Scope, -Root, -Nodes
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(problems, [refuse/2]).
:- use_module(scope, [name_table/2, count_terms/3, term_count/2]).

/** <module> The tree of a model, with its inserts and leaf definitions put in place
*/

%!  linked_tree(+Model:dict, +Scope, -Root, -Nodes:dict) is det.
%
%   Root is made of branch(At, Name, Kind, Children) and site(At, Name, Leaf, Arguments, Locals),
%   where Locals is left unbound. Nodes lists the Locals of the nodes of each name.

linked_tree(Model, Scope, Root, Nodes) :-
    maplist(leaf_entry, Model.leaves, LeafEntries),
    name_table(LeafEntries, Leaves),
    maplist(sub_tree_entry, Model.sub_trees, SubTreeEntries),
    name_table(SubTreeEntries, SubTrees),
    linked(Model.root, Leaves, SubTrees, Shared, 0, Terms),
    arg(1, Model.root, At),
    count_terms(At, Terms, Scope),
    unshared(Shared, Root, Pairs, []),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    dict_pairs(Nodes, nodes, Groups).

leaf_entry(Leaf, entry(Name, At, Leaf-Terms)) :-
    Leaf = leaf(At, Name, _, _),
    term_count(Leaf, Terms).

sub_tree_entry(sub_tree(At, Name, Root), entry(Name, At, sub_tree(Root, _Entered, _Linked))).

%   Each sub-tree is linked once and shared, so that the size is known before anything is copied.
linked(branch(At, Name, Kind, Children0), Leaves, SubTrees, branch(At, Name, Kind, Children),
       Terms0, Terms) :-
    Terms1 is Terms0 + 4,
    foldl(linked_child(Leaves, SubTrees), Children0, Children, Terms1, Terms).
linked(instance(At, Name, LeafName-LeafAt, Arguments), Leaves, _, site(At, Name, Leaf, Arguments),
       Terms0, Terms) :-
    declared(LeafAt, leaf, LeafName, Leaves, Leaf-LeafTerms),
    term_count(Arguments, ArgumentTerms),
    Terms is Terms0 + LeafTerms + ArgumentTerms.
linked(insert(At, Name), Leaves, SubTrees, Node, Terms0, Terms) :-
    declared(At, 'sub-tree', Name, SubTrees, sub_tree(Root, Entered, Linked)),
    (   nonvar(Linked)
    ->  Linked = Node-Own
    ;   Entered == true
    ->  refuse(At, domain_error(behaverify(acyclic_sub_tree), Name))
    ;   Entered = true,
        linked(Root, Leaves, SubTrees, Node, 0, Own),
        Linked = Node-Own
    ),
    Terms is min(Terms0 + Own, 1 << 60).

linked_child(Leaves, SubTrees, Child0, Child, Terms0, Terms) :-
    linked(Child0, Leaves, SubTrees, Child, Terms0, Terms).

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
