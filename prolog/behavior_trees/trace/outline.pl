:- module(bt_trace_outline,
          [ tree_outline/2,             % +Tree, -Outline
            outline_term/2,             % +Outline, -RecordedTree
            outline_name/2,             % +Outline, -Name
            outline_size/2,             % +Outline, -NodeCount
            outline_node/3,             % +Outline, ?Id, -Node
            outline_nodes/2,            % +Outline, -Nodes
            outline_children/3,         % +Outline, +Id, -ChildIds
            node_table/3                % +Outline, +Initial, -Table
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(error), [domain_error/2]).
:- use_module(library(lists), [reverse/2]).
:- use_module('../core/library_api', [node_look/4, tree_model/2]).

/** <module> As much of a tree as it takes to show it

A node is node(Id, Parent, Labels, Source, look(Class, Symbol, Detail)). Trace files store the
nodes as recorded_tree(Name, Nodes), so they open in a process that has never seen the tree.
*/

%!  tree_outline(+Tree, -Outline) is det.
%
%   Tree is a tree's name, an agent or a recorded_tree/2.

tree_outline(Tree, Outline) :-
    subsumes_term(recorded_tree(_, _), Tree),
    !,
    Tree = recorded_tree(Name, Nodes),
    (   acyclic_term(Tree),
        is_list(Nodes),
        foldl(next_in_preorder, Nodes, [0], [_, _|_])
    ->  outline(Name, Nodes, Outline)
    ;   domain_error(recorded_tree, Name)
    ).
tree_outline(Tree, Outline) :-
    tree_model(Tree, Model),
    get_dict(name, Model, Name),
    get_dict(nodes, Model, ModelNodes),
    maplist(shown_node, ModelNodes, Nodes),
    outline(Name, Nodes, Outline).

shown_node(node(Id, Parent, _, Labels, Source),
           node(Id, Parent, Labels, Source, look(Class, Symbol, Detail))) :-
    node_look(Source, Class, Symbol, Detail).

% The accumulator is the path from the previous node up to 0, the parent of the root.
next_in_preorder(Node, [Previous|Path0], [Id|Path]) :-
    Node = node(Id, Parent, Labels, Source, look(Class, Symbol, Detail)),
    maplist(atomic, [Id, Parent, Class, Symbol, Detail]),
    Id is Previous + 1,
    (   Parent == 0
    ->  Id == 1
    ;   true
    ),
    memberchk(Class, [composite, decorator, condition, action]),
    callable(Source),
    is_list(Labels),
    maplist(is_label, Labels),
    climb([Previous|Path0], Parent, Path).

is_label(Label) :-
    nonvar(Label),
    memberchk(Label, [named(_), insert(_)]).

climb([Id|Above], Parent, Path) :-
    (   Id == Parent
    ->  Path = [Id|Above]
    ;   climb(Above, Parent, Path)
    ).

outline(Name, Nodes, Outline) :-
    Outline = outline(Name, Table, Children),
    compound_name_arguments(Table, nodes, Nodes),
    node_table(Outline, [], Children),
    reverse(Nodes, Reversed),
    maplist(add_child(Children), Reversed).

add_child(Children, node(Id, Parent, _, _, _)) :-
    (   arg(Parent, Children, Later)
    ->  setarg(Parent, Children, [Id|Later])
    ;   true
    ).

%!  outline_term(+Outline, -RecordedTree) is det.
%!  outline_name(+Outline, -Name) is det.
%!  outline_size(+Outline, -NodeCount:positive_integer) is det.
%!  outline_node(+Outline, ?Id:positive_integer, -Node) is nondet.
%!  outline_nodes(+Outline, -Nodes:list) is det.
%!  outline_children(+Outline, +Id:positive_integer, -ChildIds:list) is det.
%
%   The parts of an outline. Nodes come in pre-order, which is the order of their ids.

outline_term(Outline, recorded_tree(Name, Nodes)) :-
    outline_name(Outline, Name),
    outline_nodes(Outline, Nodes).

outline_name(outline(Name, _, _), Name).

outline_size(outline(_, Table, _), Count) :-
    compound_name_arity(Table, _, Count).

outline_node(outline(_, Table, _), Id, Node) :-
    arg(Id, Table, Node).

outline_nodes(outline(_, Table, _), Nodes) :-
    compound_name_arguments(Table, _, Nodes).

outline_children(outline(_, _, Children), Id, ChildIds) :-
    arg(Id, Children, ChildIds).

%!  node_table(+Outline, +Initial, -Table:compound) is det.
%
%   Table has Initial at each node's id, ready for setarg/3.

node_table(Outline, Initial, Table) :-
    outline_size(Outline, Count),
    findall(Initial, between(1, Count, _), Cells),
    compound_name_arguments(Table, table, Cells).
