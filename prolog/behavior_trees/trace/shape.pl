:- module(bt_trace_shape,
          [ tree_shape/2,               % +Tree, -Shape
            model_recorded/2,           % +Model, -RecordedTree
            shape_recorded/2,           % +Shape, -RecordedTree
            shape_name/2,               % +Shape, -Name
            shape_size/2,               % +Shape, -NodeCount
            shape_node/3,               % +Shape, ?Id, -Node
            shape_nodes/2,              % +Shape, -Nodes
            shape_children/3,           % +Shape, +Id, -ChildIds
            shape_with_nodes/3,         % +Shape, +Nodes, -Extended
            at_or_above/3,              % +Shape, +Id, -Ancestor
            scopes_around/3,            % +Shape, +Id, -Scopes
            is_clean_up/2,              % +Shape, +Id
            node_table/3,               % +Shape, +Initial, -Table
            node_id/2, node_parent/2, node_labels/2, node_source/2,
            node_class/2,               % +Node, -Class
            node_symbol/3,              % +Node, -Symbol, -Detail
            node_with_source/3,         % +Node, +Source, -Instance
            node_moved/4                % +Parent, +Offset, +Node, -Moved
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(error), [domain_error/2]).
:- use_module(library(lists), [append/3, reverse/2]).
:- use_module(library(record), [(record)/1, op(_, _, record)]).
:- use_module('../core/library_api', [node_look/4, tree_model/2]).

/** <module> The shape of a tree: as much of it as it takes to show it

A shape is a tree's nodes, indexed by their ids. Trace files store it as the term
recorded_tree(Name, Nodes), so that they open in a process that has never seen the tree.
*/

%!  node_id(+Node, -Id:positive_integer) is det.
%!  node_parent(+Node, -Parent:nonneg) is det.
%!  node_labels(+Node, -Labels:list) is det.
%!  node_source(+Node, -Source) is det.
%!  node_class(+Node, -Class:oneof([composite,decorator,condition,action])) is det.
%!  node_symbol(+Node, -Symbol:string, -Detail:string) is det.
%
%   The fields of a node. The root's Parent is 0. Labels has named(Name) and insert(Name), outermost
%   first. Source is the node as it was written, without its children. For the rest see node_look/4.

:- record node(id, parent, labels, source, appearance).

node_class(Node, Class) :-
    node_appearance(Node, look(Class, _, _)).

node_symbol(Node, Symbol, Detail) :-
    node_appearance(Node, look(_, Symbol, Detail)).

%!  node_with_source(+Node, +Source, -Instance) is det.
%
%   Instance is Node with Source, as a `called` or `returned` event gives it, for its term.

node_with_source(Node, Source, Instance) :-
    node_class(Node, Class),
    node_look(Source, _, Symbol, Detail),
    set_node_fields([source(Source), appearance(look(Class, Symbol, Detail))], Node, Instance).

%!  node_moved(+Parent:positive_integer, +Offset:nonneg, +Node, -Moved) is det.
%
%   Moved is Node after its tree has been hung under Parent, with Offset added to its ids.

node_moved(Parent, Offset, Node, Moved) :-
    node_id(Node, Id0),
    node_parent(Node, Above0),
    Id is Id0 + Offset,
    ( Above0 =:= 0 -> Above = Parent ; Above is Above0 + Offset ),
    set_node_fields([id(Id), parent(Above)], Node, Moved).

%!  tree_shape(+Tree, -Shape) is det.
%
%   Tree is a tree's name, an agent or a recorded_tree/2.

tree_shape(Tree, Shape) :-
    subsumes_term(recorded_tree(_, _), Tree),
    !,
    Tree = recorded_tree(Name, Nodes),
    (   acyclic_term(Tree),
        is_list(Nodes),
        foldl(next_in_preorder, Nodes, [0], [_, _|_])
    ->  new_shape(Name, Nodes, Shape)
    ;   domain_error(recorded_tree, Name)
    ).
tree_shape(Tree, Shape) :-
    tree_model(Tree, Model),
    model_recorded(Model, recorded_tree(Name, Nodes)),
    new_shape(Name, Nodes, Shape).

%!  model_recorded(+Model:dict, -RecordedTree) is det.

model_recorded(Model, recorded_tree(Name, Nodes)) :-
    get_dict(name, Model, Name),
    get_dict(nodes, Model, ModelNodes),
    maplist(shown_node, ModelNodes, Nodes).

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

new_shape(Name, Nodes, Shape) :-
    Shape = shape(Name, Table, Children),
    compound_name_arguments(Table, nodes, Nodes),
    node_table(Shape, [], Children),
    reverse(Nodes, Reversed),
    maplist(add_child(Children), Reversed).

add_child(Children, Node) :-
    node_id(Node, Id),
    node_parent(Node, Parent),
    (   arg(Parent, Children, Later)
    ->  setarg(Parent, Children, [Id|Later])
    ;   true
    ).

%!  shape_with_nodes(+Shape, +Nodes:list, -Extended) is det.
%
%   Extended also has Nodes, whose ids follow on from those of Shape.

shape_with_nodes(Shape, [], Shape) :-
    !.
shape_with_nodes(Shape, Nodes, Extended) :-
    shape_recorded(Shape, recorded_tree(Name, Own)),
    append(Own, Nodes, All),
    new_shape(Name, All, Extended).

%!  shape_recorded(+Shape, -RecordedTree) is det.
%!  shape_name(+Shape, -Name) is det.
%!  shape_size(+Shape, -NodeCount:positive_integer) is det.
%!  shape_node(+Shape, ?Id:positive_integer, -Node) is nondet.
%!  shape_nodes(+Shape, -Nodes:list) is det.
%!  shape_children(+Shape, +Id:positive_integer, -ChildIds:list) is det.
%
%   The parts of a shape. Nodes come in the order of their ids, so a parent before its children.

shape_recorded(Shape, recorded_tree(Name, Nodes)) :-
    shape_name(Shape, Name),
    shape_nodes(Shape, Nodes).

shape_name(shape(Name, _, _), Name).

shape_size(shape(_, Table, _), Count) :-
    compound_name_arity(Table, _, Count).

shape_node(shape(_, Table, _), Id, Node) :-
    arg(Id, Table, Node).

shape_nodes(shape(_, Table, _), Nodes) :-
    compound_name_arguments(Table, _, Nodes).

shape_children(shape(_, _, Children), Id, ChildIds) :-
    arg(Id, Children, ChildIds).

%!  at_or_above(+Shape, +Id:positive_integer, -Ancestor:positive_integer) is multi.
%
%   Ancestor is Id, then its parent, and so on.

at_or_above(_, Id, Id).
at_or_above(Shape, Id, Ancestor) :-
    parent_id(Shape, Id, Parent),
    at_or_above(Shape, Parent, Ancestor).

%!  scopes_around(+Shape, +Id:positive_integer, -Names:list) is det.
%
%   Names are those of the scope/2 nodes at or above Id, innermost first. A plan begins with the
%   scopes of its call_tree/1, so the search ends at the plan's root.

scopes_around(Shape, Id, Names) :-
    shape_node(Shape, Id, Node),
    ( node_source(Node, scope(Name)) -> Names = [Name|Outer] ; Names = Outer ),
    (   parent_id(Shape, Id, Parent),
        shape_node(Shape, Parent, Above),
        \+ node_source(Above, call_tree(_))
    ->  scopes_around(Shape, Parent, Outer)
    ;   Outer = []
    ).

parent_id(Shape, Id, Parent) :-
    shape_node(Shape, Id, Node),
    node_parent(Node, Parent),
    Parent > 0.

%!  is_clean_up(+Shape, +Id:positive_integer) is semidet.
%
%   Node Id is the first child of an on_halt/2.

is_clean_up(Shape, Id) :-
    parent_id(Shape, Id, Parent),
    shape_node(Shape, Parent, Above),
    node_source(Above, Source),
    Source == on_halt,
    shape_children(Shape, Parent, [Id|_]).

%!  node_table(+Shape, +Initial, -Table:compound) is det.
%
%   Table has Initial at each node's id, ready for setarg/3.

node_table(Shape, Initial, Table) :-
    shape_size(Shape, Count),
    findall(Initial, between(1, Count, _), Cells),
    compound_name_arguments(Table, table, Cells).
