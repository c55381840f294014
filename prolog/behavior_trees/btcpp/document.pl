:- module(bt_btcpp_document,
          [ read_document/3             % +File, +Options, -Document
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(filesex), [directory_file_path/3]).
:- use_module(library(lists), [append/2, append/3, member/2, reverse/2, selectchk/3]).
:- use_module(catalogue, [kind_children/2]).
:- use_module(format3, [respell/3]).
:- use_module(problems, [refuse/2, within_limit/3]).
:- use_module(xml, [read_xml/2]).

/** <module> Gather the trees and node models of a file and of those that it includes

A node is node(Kind, Type, Attributes, Children, At), in the spelling of format 4. Kind is the tag
of `<Action ID="Spin"/>`, and `unknown` for `<Spin/>`. Attributes are Name=Text, without the ID.
*/

%!  read_document(+File, +Options, -Document) is det.
%
%   Document is document(Main, Trees, Models, At). Main is [ID] if the file names its main tree,
%   else []. Trees holds tree(ID, Node, At). Models maps a node type to model(Kind, Ports), with
%   Ports a list of element(Direction, Attributes, Description).

read_document(File, Options, document(Main, Trees, Models, At)) :-
    read_xml(File, Root),
    Root = element(_, Attributes, _, At),
    findall(ID, (member(main_tree_to_execute=ID, Attributes), ID \== ''), Main),
    empty_assoc(None),
    phrase(root(Root, reading(Options, [File], 3), None, _), Items),
    findall(Item, (member(model(Apart), Options), model_apart(Apart, Item)), Given),
    include(is_tree, Items, Trees),
    findall(model(ID, model('SubTree', [])), member(callable(ID), Items), Implied),
    append([Items, Given, Implied], All),
    foldl(add_model, All, None, Models).

is_tree(tree(_, _, _)).

add_model(Item, Models0, Models) :-
    (   Item = model(Type, Model),
        \+ get_assoc(Type, Models0, _)
    ->  put_assoc(Type, Models0, Model, Models)
    ;   Models = Models0
    ).

model_apart(Spec, Item) :-
    absolute_file_name(Spec, File, [access(read)]),
    read_xml(File, element(_, _, Content, _)),
    member(element('TreeNodesModel', _, Entries, _), Content),
    phrase(foldl(model, Entries), Items),
    member(Item, Items).

%   root(+Root, +Reading, +Seen0, -Seen)//
%
%   Reading is reading(Options, Files, Format): the chain of files being read, innermost first, and
%   the format of a file that declares none. A file is read once, however often it is included.

root(element(_, Attributes, Content, At), reading(Options, Files, Format0), Seen0, Seen) -->
    { (   memberchk('BTCPP_format'=Text, Attributes)
      ->  (   memberchk(Text-Format, ['3'-3, '4'-4])
          ->  true
          ;   refuse(format(Text), At)
          )
      ;   Format = Format0
      )
    },
    sections(Content, reading(Options, Files, Format), Seen0, Seen).

sections([], _, Seen, Seen) -->
    [].
sections([Section|Sections], Reading, Seen0, Seen) -->
    section(Section, Reading, Seen0, Seen1),
    sections(Sections, Reading, Seen1, Seen).

section(element('BehaviorTree', Attributes, Content, At), reading(_, _, Format), Seen, Seen) -->
    !,
    { maplist(node(Format), Content, Nodes),
      (   Nodes = [Node]
      ->  tree_id(Attributes, At, ID)
      ;   length(Nodes, Found),
          refuse(children('BehaviorTree', 1, 1, Found), At)
      )
    },
    [tree(ID, Node, At)],
    (   { Format == 3 }                 % where <ID/> is short for <SubTree ID="ID"/>
    ->  [callable(ID)]
    ;   []
    ).
section(element('TreeNodesModel', _, Entries, _), _, Seen, Seen) -->
    !,
    foldl(model, Entries).
section(element(include, Attributes, _, At), reading(Options, Files, Format), Seen0, Seen) -->
    !,
    { included_file(Attributes, Options, At, File),
      no_cycle(File, Files, At)
    },
    (   { get_assoc(File, Seen0, _) }
    ->  { Seen = Seen0 }
    ;   { put_assoc(File, Seen0, read, Seen1),
          read_xml(File, Root)
        },
        root(Root, reading(Options, [File|Files], Format), Seen1, Seen)
    ).
section(element(Tag, _, _, At), _, _, _) -->
    { refuse(element(Tag, root), At) }.
section(text(Text, At), _, _, _) -->
    { refuse(text(Text), At) }.

tree_id(Attributes, at(File, _), ID) :-
    (   memberchk('ID'=Given, Attributes),
        Given \== ''
    ->  ID = Given
    ;   file_base_name(File, Name),
        file_name_extension(ID, _, Name)
    ).

included_file(Attributes, Options, At, File) :-
    required(path, include, Attributes, At, Path),
    (   memberchk(ros_pkg=Package, Attributes),
        \+ is_absolute_file_name(Path)
    ->  (   memberchk(ros_package(Package-Directory), Options)
        ->  true
        ;   refuse(missing(ros_package, Package), At)
        )
    ;   At = at(Includer, _),
        file_directory_name(Includer, Directory)
    ),
    (   catch(( directory_file_path(Directory, Path, Joined), exists_file(Joined) ),
              error(_, _),
              fail)
    ->  absolute_file_name(Joined, File)
    ;   refuse(missing(file, Path), At)
    ).

no_cycle(File, Files, At) :-
    length(Files, Depth),
    within_limit(depth, Depth, At),
    (   append(Inner, [Again|_], Files),
        same_file(File, Again)
    ->  reverse([File|Inner], Cycle),
        refuse(cycle(includes, [Again|Cycle]), At)
    ;   true
    ).

required(Name, Tag, Attributes, At, Value) :-
    (   memberchk(Name=Value, Attributes),
        Value \== ''
    ->  true
    ;   refuse(required(Name, Tag), At)
    ).

node(_, text(Text, At), _) :-
    !,
    refuse(text(Text), At).
node(Format, element(Tag, Attributes0, Content, At), Node) :-
    (   ( kind_children(Tag, _) ; Tag == 'SubTreePlus' )
    ->  required('ID', Tag, Attributes0, At, Type),
        selectchk('ID'=Type, Attributes0, Attributes),
        Kind = Tag
    ;   memberchk(Tag, [root, 'BehaviorTree', 'TreeNodesModel', include])
    ->  refuse(element(Tag, 'BehaviorTree'), At)
    ;   memberchk('ID'=_, Attributes0)
    ->  refuse(attribute('ID', Tag), At)
    ;   node(Kind, Type, Attributes) = node(unknown, Tag, Attributes0)
    ),
    maplist(node(Format), Content, Children),
    respell(Format, node(Kind, Type, Attributes, Children, At), Node).

model(text(_, _)) -->
    [].
model(element(Tag, Attributes, Content, At)) -->
    {   kind_children(Tag, _)
    ->  Kind = Tag
    ;   Tag == 'SubTreePlus'
    ->  Kind = 'SubTree'
    ;   refuse(element(Tag, 'TreeNodesModel'), At)
    },
    { required('ID', Tag, Attributes, At, Type),
      findall(Port, (member(Element, Content), model_port(Element, Port)), Ports)
    },
    [model(Type, model(Kind, Ports))].

model_port(element(Tag, Attributes, Content, At), element(Direction, Attributes, Description)) :-
    memberchk(Tag-Direction,
              [ input_port-input_port, output_port-output_port, inout_port-inout_port,
                bidirectional_port-inout_port
              ]),
    required(name, Tag, Attributes, At, _),
    findall(Text, member(text(Text, _), Content), Description).
