:- module(bt_btcpp_parts,
          [ linker/3,                   % +Document, +Options, -Linker
            tree_part/3,                % +Linker, +ID, -Part
            node_kind/3,                % +Node, +Models, -Kind
            subtree_id/3,               % +Node, +Models, -ID
            part_size/2,                % +Part, -Nodes
            skips/1,                    % +Part
            cleans_up/1                 % +Part
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/3, partition/4]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [append/3, member/2, reverse/2]).
:- use_module(library(option), [option/3]).
:- use_module(library(terms), [term_size/2]).
:- use_module('../../behavior_trees', [current_tree/2]).
:- use_module(catalogue,
              [ builtin/4, condition_attribute/2, is_supplied/2, kind_children/2, port_attribute/1,
                text_ports/2
              ]).
:- use_module(problems, [refuse/2, within_limit/3]).
:- use_module(script, [parse_script/3]).
:- use_module(values, [convert/3, reference/3, truth/2]).
:- use_module(variants, [has_user_step/2, wraps_round/1]).

/** <module> Check the nodes of a document, parse their ports and link their sub-trees

The result is a part(What, Ports, Children, Traits, At), where What is one of:

  - builtin(Type), with Ports converted to their types and defaults filled in
  - hook(Kind, Type), with Ports as text
  - subtree(ID, Autoremap), whose one child is the root of that tree, shared and not copied
  - insert(ID), a sub-tree that is defined in Prolog
  - guard, for the pre- and post-conditions of its child, which are its Ports
  - named(Name)

A reference to the blackboard is {Key}, and a script is script(Statements).
*/

%!  linker(+Document, +Options, -Linker) is det.
%!  tree_part(+Linker, +ID, -Part) is det.
%
%   Part is the tree ID of Document. The Linker keeps it for the next tree that uses it.

% An entry's variables are bound when the tree is entered, and when it has been linked.
linker(document(_, Trees, Models, _), Options, Linker) :-
    findall(ID-entry(Node, _Entered, _Part), member(tree(ID, Node, _), Trees), Entries),
    list_to_assoc(Entries, Index),
    option(unknown_decorators(Unknown), Options, hook),
    Linker = linker{trees:Index, models:Models, unknown_decorators:Unknown, path:[]}.

tree_part(Linker, ID, Part) :-
    tree_part(Linker, ID, none, Part).

tree_part(Linker, ID, At, Part) :-
    linker{trees:Index, path:Path} :< Linker,
    (   \+ get_assoc(ID, Index, _)
    ->  refuse(missing(behavior_tree, ID), At)
    ;   get_assoc(ID, Index, entry(Node, Entered, Part)),
        (   nonvar(Part)
        ->  true
        ;   var(Entered)
        ->  Entered = true,
            put_dict(path, Linker, [ID|Path], Inside),
            node_part(Inside, Node, Linked),
            Part = Linked
        ;   once(append(Inner, [ID|_], Path)),
            reverse([ID|Inner], Cycle),
            refuse(cycle('sub-trees', [ID|Cycle]), At)
        )
    ).

%!  part_size(+Part, -Nodes) is det.

part_size(part(_, _, _, traits(Size, _, _, _), _), Size).

node_part(_, malformed(Error), _) :-
    !,
    throw(Error).
node_part(Linking, Node, Part) :-
    get_dict(models, Linking, Models),
    Node = node(_, Type, Attributes, Nodes, At),
    node_kind(Node, Models, Kind),
    check_children(Kind, Type, Nodes, At),
    partition(port_attribute, Attributes, Ports, Others),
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

node_kind(node(Given, Type, Attributes, Children, _), Models, Kind) :-
    (   Given == 'SubTree'
    ->  Kind = Given
    ;   builtin(Type, _, _, _),
        \+ memberchk('_own'=_, Attributes)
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

bare_part(builtin, Type, Given, Others, Children, At, _, Part) :-
    !,
    once(builtin(Type, _, _, Known)),
    forall(( member(Name=_, Given), \+ memberchk(port(Name, _, _), Known) ),
           refuse(attribute(Name, Type), At)),
    convlist(builtin_port(Type, Given, At), Known, Ports0),
    foldl(variant, Others, Ports0, Ports),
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
    linker{trees:Index, models:Models} :< Linking,
    findall(Default, subtree_default(ID, Autoremap, Given, Others, Models, At, Default), Defaults),
    append(Given, Defaults, Texts),
    maplist(subtree_port, Texts, Ports),
    (   Ports == [],
        \+ get_assoc(ID, Index, _),
        current_tree(ID, _)
    ->  new_part(insert(ID), [], [], At, Part)
    ;   tree_part(Linking, ID, At, Root),
        new_part(subtree(ID, Autoremap), Ports, [Root], At, Part)
    ).
bare_part(Kind, Type, Given, Others, Children, At, Linking, Part) :-
    linker{models:Models, unknown_decorators:Unknown} :< Linking,
    findall(Default, port_default(Type, Given, Models, Default), Defaults),
    append(Given, Defaults, Texts),
    text_ports(Texts, Ports0),
    (   Children \== [],
        memberchk('_own'=_, Others),
        is_supplied(Type, Ports0)
    ->  append(Ports0, ['_own'=true], Ports)
    ;   Ports = Ports0
    ),
    (   Kind == 'Decorator',
        Term =.. [Type, Ports],
        stand_in(Unknown, Term, StandIn, Settings),
        \+ has_user_step(Term, 1)
    ->  new_part(builtin(StandIn), Settings, Children, At, Unnamed),
        new_part(named(Type), [], [Unnamed], At, Part)
    ;   new_part(hook(Kind, Type), Ports, Children, At, Part)
    ).

% One that is left open keeps the node's ports, so that a proof can warn of what it may write.
stand_in(pass, _, 'passed through', []).
stand_in(open, Node, 'left open', Settings) :-
    (   arg(1, Node, Ports),
        memberchk(_={_}, Ports)
    ->  Settings = [node=Node]
    ;   Settings = []
    ).

% What the attributes of variants.pl mean for the ports.
variant('_format'='3', Ports0, Ports) =>
    append(Ports0, [format=3], Ports).
variant('_nav2'=Release, [wrap_around=false], Ports), wraps_round(Release) =>
    Ports = [wrap_around=true].
variant('_nav2'=iron, Ports0, Ports) =>
    append(Ports0, [nav2=iron], Ports).
variant(_, Ports0, Ports) =>
    Ports = Ports0.

% A lone = refers to the entry of the port's own name, except here.
subtree_port(Name=Text, Name=Value) :-
    (   Text \== (=),
        reference(Name, Text, Key)
    ->  Value = {Key}
    ;   Value = Text
    ).

omitted_port(Given, Ports, Direction, Name, Default) :-
    member(element(Direction, Attributes, _), Ports),
    memberchk(name=Name, Attributes),
    port_attribute(Name=_),
    \+ memberchk(Name=_, Given),
    (   memberchk(default=Text, Attributes)
    ->  Default = Text
    ;   Default = ''
    ).

subtree_default(ID, false, Given, Others, Models, At, Name=Default) :-
    get_assoc(ID, Models, model('SubTree', Ports)),
    omitted_port(Given, Ports, _, Name, Default),
    (   Default \== ''
    ->  true
    ;   \+ memberchk('_format'='3', Others),
        refuse(required(Name, ID), At)
    ).

port_default(Type, Given, Models, Name=Default) :-
    get_assoc(Type, Models, model(Kind, Ports)),
    Kind \== 'SubTree',
    omitted_port(Given, Ports, Direction, Name, Default),
    (   Direction == output_port
    ->  reference(Name, Default, _)
    ;   Default \== ''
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
    \+ memberchk(Type, [ 'KeepRunningUntilFailure', 'NonblockingSequence', 'PersistentSequence',
                         'PauseResumeController'
                       ]),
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
