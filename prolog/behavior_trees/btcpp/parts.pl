:- module(bt_btcpp_parts,
          [ document_parts/2,           % +Document, -Pairs
            node_kind/3,                % +Node, +Models, -Kind
            subtree_id/3,               % +Node, +Models, -ID
            port_attribute/1,           % +Attribute
            skips/1,                    % +Part
            cleans_up/1                 % +Part
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/2, maplist/3, partition/4]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(lists), [append/3, member/2, reverse/2]).
:- use_module(library(terms), [term_size/2]).
:- use_module(catalogue, [builtin/4, condition_attribute/2, kind_children/2]).
:- use_module(problems, [refuse/2, within_limit/3]).
:- use_module(script, [parse_script/3]).
:- use_module(values, [convert/3, reference/3]).

/** <module> Check the nodes of a document, parse their ports and link their sub-trees

The result is a part(What, Ports, Children, Traits, At), where What is one of:

  - builtin(Type), with Ports converted to their types and defaults filled in
  - hook(Kind, Type), with Ports as text
  - subtree(ID, Autoremap), whose one child is the root of that tree, shared and not copied
  - guard, for the pre- and post-conditions of its child, which are its Ports
  - named(Name)

A reference to the blackboard is {Key}, and a script is script(Statements).
*/

%!  document_parts(+Document, -Pairs) is det.
%
%   Pairs holds ID-Part for each tree of Document, in order.

document_parts(document(_, Trees, Models, _), Pairs) :-
    empty_assoc(None),
    foldl(add_tree, Trees, None, Index),
    maplist(tree_pair(linking(Index, Models, [])), Trees, Pairs),
    foldl(count_nodes, Pairs, 0, _).

% An entry's variables are bound when the tree is entered, and when it has been linked.
add_tree(tree(ID, Node, At), Index0, Index) :-
    (   get_assoc(ID, Index0, _)
    ->  refuse(duplicate(tree, ID), At)
    ;   put_assoc(ID, Index0, entry(Node, _Entered, _Part), Index)
    ).

tree_pair(Linking, tree(ID, _, At), ID-Part) :-
    tree_part(ID, At, Linking, Part).

count_nodes(_-part(_, _, _, traits(Size, _, _, _), At), Total0, Total) :-
    Total is Total0 + Size,
    within_limit(nodes, Total, At).

tree_part(ID, At, linking(Index, Models, Path), Part) :-
    (   \+ get_assoc(ID, Index, _)
    ->  refuse(missing(behavior_tree, ID), At)
    ;   get_assoc(ID, Index, entry(Node, Entered, Part)),
        (   nonvar(Part)
        ->  true
        ;   var(Entered)
        ->  Entered = true,
            node_part(linking(Index, Models, [ID|Path]), Node, Linked),
            Part = Linked
        ;   once(append(Inner, [ID|_], Path)),
            reverse([ID|Inner], Cycle),
            refuse(cycle('sub-trees', [ID|Cycle]), At)
        )
    ).

node_part(Linking, Node, Part) :-
    Linking = linking(_, Models, _),
    Node = node(_, Type, Attributes, Nodes, At),
    node_kind(Node, Models, Kind),
    check_children(Kind, Type, Nodes, At),
    partition(port_attribute, Attributes, Ports, Others),
    maplist(check_reserved(Kind, Type, At), Others),
    maplist(node_part(Linking), Nodes, Children),
    bare_part(Kind, Type, Ports, Others, Children, At, Linking, Bare),
    findall(Name=script(Statements),
            ( condition_attribute(Name, _),
              memberchk(Name=Code, Others),
              Code \== '',
              parse_script(Code, At, Statements)
            ),
            Conditions),
    (   Conditions == []
    ->  Guarded = Bare
    ;   new_part(guard, Conditions, [Bare], At, Guarded)
    ),
    (   memberchk(name=Label, Others),
        Label \== ''
    ->  new_part(named(Label), [], [Guarded], At, Part)
    ;   Part = Guarded
    ).

%!  node_kind(+Node, +Models, -Kind) is det.
%
%   Kind is `builtin` or the tag that Node has in a node model.

node_kind(node(Given, Type, _, Children, _), Models, Kind) :-
    (   Given == 'SubTree'
    ->  Kind = Given
    ;   builtin(Type, _, _, _)
    ->  Kind = builtin
    ;   Given \== unknown
    ->  Kind = Given
    ;   get_assoc(Type, Models, model(Modelled, _))
    ->  Kind = Modelled
    ;   Children == []
    ->  Kind = 'Action'
    ;   Children = [_]
    ->  Kind = 'Decorator'
    ;   Kind = 'Control'
    ).

%!  subtree_id(+Node, +Models, -ID) is nondet.
%
%   Node, or a node below it, uses the tree ID.

subtree_id(Node, Models, ID) :-
    Node = node(_, Type, _, Children, _),
    (   node_kind(Node, Models, 'SubTree'),
        ID = Type
    ;   member(Child, Children),
        subtree_id(Child, Models, ID)
    ).

check_children(Kind, Type, Children, At) :-
    once(( kind_children(Kind, Least-Most) ; builtin(Type, _, Least-Most, _) )),
    length(Children, Found),
    (   between(Least, Most, Found)
    ->  true
    ;   refuse(children(Type, Least, Most, Found), At)
    ).

%!  port_attribute(+Attribute) is semidet.
%
%   Attribute, a Name=Text, is a port and not a name, a condition or an editor's note.

port_attribute(Name=_) :-
    Name \== name,
    \+ sub_atom(Name, 0, _, _, '_').

% Editors keep their notes in attributes that start with an underscore. One that differs from a
% condition only in case is a slip that would otherwise go unnoticed.
check_reserved(Kind, Type, At, Name=_) :-
    (   (   Name == '_autoremap',
            Kind \== 'SubTree'
        ;   condition_attribute(Meant, _),
            Meant \== Name,
            downcase_atom(Meant, Lower),
            downcase_atom(Name, Lower)
        )
    ->  refuse(attribute(Name, Type), At)
    ;   true
    ).

bare_part(builtin, Type, Given, _, Children, At, _, Part) :-
    !,
    once(builtin(Type, _, _, Known)),
    forall(( member(Name=_, Given), \+ memberchk(port(Name, _, _), Known) ),
           refuse(attribute(Name, Type), At)),
    convlist(builtin_port(Type, Given, At), Known, Ports),
    length(Children, Count),
    forall(( member(Name, [success_count, failure_count, max_failures]),
             memberchk(Name=Threshold, Ports),
             integer(Threshold),
             Threshold > Count
           ),
           refuse(threshold(Name, Threshold, Count), At)),
    new_part(builtin(Type), Ports, Children, At, Part).
bare_part('SubTree', ID, Given, Others, _, At, Linking, Part) :-
    !,
    (   memberchk('_autoremap'=Text, Others)
    ->  port_value(boolean, '_autoremap', Text, At, Autoremap)
    ;   Autoremap = false
    ),
    Linking = linking(_, Models, _),
    findall(Default, subtree_default(ID, Autoremap, Given, Models, At, Default), Defaults),
    append(Given, Defaults, Texts),
    maplist(text_port, Texts, Ports),
    tree_part(ID, At, Linking, Root),
    new_part(subtree(ID, Autoremap), Ports, [Root], At, Part).
bare_part(Kind, Type, Given, _, Children, At, _, Part) :-
    maplist(text_port, Given, Ports),
    new_part(hook(Kind, Type), Ports, Children, At, Part).

text_port(Name=Text, Name=Value) :-
    (   reference(Name, Text, Key)
    ->  Value = {Key}
    ;   Value = Text
    ).

subtree_default(ID, false, Given, Models, At, Name=Default) :-
    get_assoc(ID, Models, model('SubTree', Ports)),
    member(element(_, Attributes, _), Ports),
    memberchk(name=Name, Attributes),
    port_attribute(Name=_),
    \+ memberchk(Name=_, Given),
    (   memberchk(default=Default, Attributes),
        Default \== ''
    ->  true
    ;   refuse(required(Name, ID), At)
    ).

% Groot writes a port that was left blank as empty text.
builtin_port(Node, Given, At, port(Name, Type, Absent), Name=Value) :-
    (   memberchk(Name=Text, Given),
        ( Text \== '' ; Type == text ; Type = queue(_) )
    ->  (   reference(Name, Text, Key)
        ->  referred(Type, Name, Key, At, Value)
        ;   port_value(Type, Name, Text, At, Value)
        )
    ;   Absent == required
    ->  refuse(required(Name, Node), At)
    ;   Absent = default(Value)
    ).

referred(script, Name, _, At, _) :-
    !,
    format(atom(What), 'a script that ~w takes from the blackboard', [Name]),
    refuse(unsupported(What), At).
referred(_, _, Key, _, {Key}).

port_value(script, _, Code, At, script(Statements)) :-
    !,
    parse_script(Code, At, Statements).
port_value(key, _, Key, _, {Key}) :-
    !.
port_value(Type, Name, Text, At, Value) :-
    (   convert(Type, Text, Value)
    ->  true
    ;   refuse(value(Name, Text, Type), At)
    ).

new_part(What, Ports, Children, At, part(What, Ports, Children, Traits, At)) :-
    Traits = traits(Size, Depth, Skips, CleansUp),
    foldl(add_measures, Children, 0-0, Below-Deepest),
    (   What = named(_)
    ->  Size-Depth = Below-Deepest
    ;   weight(Ports, Weight),
        Size is Below + Weight,
        Depth is Deepest + 1,
        within_limit(depth, Depth, At),
        within_limit(nodes, Size, At)
    ),
    truth(may_skip(What, Ports, Children), Skips),
    truth(has_cleanup(What, Ports, Children), CleansUp).

add_measures(part(_, _, _, traits(Size, Depth, _, _), _), Size0-Depth0, Size1-Depth1) :-
    Size1 is Size0 + Size,
    Depth1 is max(Depth0, Depth).

% Ports and scripts are copied for each use of a sub-tree, so long ones count as several nodes.
weight(Ports, Weight) :-
    term_size(Ports, Cells),
    Weight is 1 + Cells // 64.

truth(Goal, Truth) :-
    (   call(Goal)
    ->  Truth = true
    ;   Truth = false
    ).

%!  skips(+Part) is semidet.
%
%   Part may return SKIPPED.

skips(part(_, _, _, traits(_, _, true, _), _)).

may_skip(named(_), _, [Child]) :-
    skips(Child).
may_skip(subtree(_, _), _, [Child]) :-
    skips(Child).
may_skip(guard, Conditions, [Child]) :-
    ( memberchk('_skipIf'=_, Conditions) ; memberchk('_while'=_, Conditions) ; skips(Child) ).
may_skip(builtin(Type), Ports, Children) :-
    (   Type == 'SkipUnlessUpdated'
    ;   member(Name=Value, Ports),
        memberchk(Name-Skipping, [then_skip-true, else-skipped, if_empty-skipped]),
        ( Value == Skipping ; Value = {_} )
    ;   passes_skip(Type, Ports, Children)
    ).

passes_skip(Type, Ports, Children) :-
    Children = [First|_],
    \+ memberchk(Type, ['KeepRunningUntilFailure', 'NonblockingSequence', 'PersistentSequence']),
    \+ memberchk(queue=_, Ports),
    (   ( memberchk(Type, ['IfThenElse', 'WhileDoElse']) ; memberchk(variable=_, Ports) )
    ->  member(Child, Children),
        skips(Child)
    ;   memberchk(Type, ['RecoveryNode', 'TryCatch'])
    ->  skips(First)
    ;   maplist(skips, Children)
    ).

%!  cleans_up(+Part) is semidet.
%
%   Halting Part may run a script or tick a node.

cleans_up(part(_, _, _, traits(_, _, _, true), _)).

has_cleanup(guard, Conditions, _) :-
    memberchk('_onHalted'=_, Conditions).
has_cleanup(builtin('TryCatch'), [catch_on_halt=Value], _) :-
    Value \== false.
has_cleanup(_, _, Children) :-
    member(Child, Children),
    cleans_up(Child).
