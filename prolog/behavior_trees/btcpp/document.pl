:- module(bt_btcpp_document,
          [ read_document/4,            % +Sources, +Options, -Document, -Warnings
            add_models/3                % +Pairs, +Models0, -Models
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3, partition/4]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(filesex), [directory_file_path/3, directory_member/3]).
:- use_module(library(lists), [append/3, member/2, reverse/2, selectchk/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module(catalogue, [kind_children/2]).
:- use_module(format3, [bare_port/4, respell/3, respell_value/3, written_for/3]).
:- use_module(problems, [refuse/2, within_limit/3]).
:- use_module(text, [file_text/3]).
:- use_module(variants, [choose_variants//5]).
:- use_module(xml, [read_xml/2]).

/** <module> Gather the trees and node models of some files and of those that they include

A node is node(Kind, Type, Attributes, Children, At), in the spelling of format 4. Kind is the tag
of `<Action ID="Spin"/>`, and `unknown` for `<Spin/>`. Attributes are Name=Text, without the ID.
*/

%!  read_document(+Sources, +Options, -Document, -Warnings) is det.
%
%   Sources holds file(Path) and folder(Path). Document is document(Mains, Trees, Models, At):
%
%     - Mains are the trees that the files name as their main tree.
%     - Trees holds tree(ID, Node, At). Node is malformed(Error) for a tree that cannot be read,
%       which matters only if the tree is used.
%     - Models maps a node type to model(Kind, Ports), with Ports a list of
%       element(Direction, Attributes, Description).
%
%   Warnings holds warning(Problem, At).

read_document(Sources, Options, document(Mains, Trees, Models, At), Warnings) :-
    empty_assoc(None),
    phrase(sources(Sources, Options), Items),
    findall(ID, member(main(ID), Items), Mains),
    (   memberchk(file(At), Items)
    ->  true
    ;   Sources = [folder(Folder)|_],
        At = at(Folder, 1)
    ),
    findall(Type-Model,
            (   member(model(Type, Model), Items)
            ;   member(model(Apart), Options),
                model_apart(Apart, Type, Model)
            ;   member(callable(Type), Items),
                Model = model('SubTree', [])
            ),
            Declared),
    add_models(Declared, None, Models),
    findall(warning(Problem, Place), member(warning(Problem, Place), Items), Warnings, More),
    phrase(trees(Items, Models, Options, Trees), More).

%!  add_models(+Pairs, +Models0, -Models) is det.
%
%   Models has each Type-Model of Pairs whose Type is not known yet.

add_models(Pairs, Models0, Models) :-
    foldl(add_model, Pairs, Models0, Models).

add_model(Type-Model, Models0, Models) :-
    (   get_assoc(Type, Models0, _)
    ->  Models = Models0
    ;   put_assoc(Type, Models0, Model, Models)
    ).

model_apart(Spec, Type, Model) :-
    absolute_file_name(Spec, File, [access(read)]),
    read_xml(File, element(_, _, Content, _)),
    member(element('TreeNodesModel', _, Entries, _), Content),
    phrase(foldl(model(4), Entries), Items),
    member(model(Type, Model), Items).

trees(Items, Models, Options, Trees) -->
    { findall(ID-(Position-Tree), numbered_tree(Items, ID, Position, Tree), Numbered),
      keysort(Numbered, Sorted),
      group_pairs_by_key(Sorted, Namesakes)
    },
    one_of_each(Namesakes, Chosen),
    { keysort(Chosen, InOrder) },
    variants(InOrder, Models, Options, Trees).

numbered_tree(Items, ID, Position, Tree) :-
    Tree = tree(ID, _, _, _),
    compound_name_arguments(Table, items, Items),
    arg(Position, Table, Tree).

% Of two trees with one ID, version 3 keeps the first and version 4 the last.
one_of_each([], []) -->
    [].
one_of_each([ID-Namesakes|Rest], [Position-Tree|Chosen]) -->
    {   Namesakes = [_-tree(_, 3, _, _)|_]
    ->  Namesakes = [Position-Tree|Dropped]
    ;   reverse(Namesakes, [Position-Tree|Dropped])
    },
    (   { Tree = tree(_, _, Node, At),
          member(_-tree(_, _, Other, Elsewhere), Dropped),
          \+ ( mapsubterms(placeless, Node, Same), mapsubterms(placeless, Other, Same) )
        }
    ->  [warning(replaced(ID, At), Elsewhere)]
    ;   []
    ),
    one_of_each(Rest, Chosen).

placeless(at(_, _), none).

variants([], _, _, []) -->
    [].
variants([_-tree(ID, Version, Node0, At)|Rest], Models, Options, [tree(ID, Node, At)|Trees]) -->
    (   { Node0 = malformed(_) }
    ->  { Node = Node0 }
    ;   choose_variants(Version, Models, Options, Node0, Node)
    ),
    variants(Rest, Models, Options, Trees).

% A file that declares no format has that of a file that includes it, so those files are read first.
sources(Sources, Options) -->
    { findall(Root, (member(Source, Sources), source_root(Source, Root)), Roots),
      partition(declares_format, Roots, Declaring, Others),
      append(Declaring, Others, InOrder),
      empty_assoc(None)
    },
    foldl(heading, Roots),
    roots(InOrder, Options, None).

source_root(file(File), Root) :-
    read_xml(File, Root).
source_root(folder(Folder), Root) :-
    findall(File,
            directory_member(Folder, File, [extensions([xml]), recursive(true), hidden(false)]),
            Found),
    msort(Found, Files),
    member(File, Files),
    exists_file(File),
    Error = error(syntax_error(btcpp(_)), _),
    catch(read_xml(File, Read), Error, ( may_have_trees(File), throw(Error) )),
    Read = element(root, _, _, _),      % unlike a package.xml
    Root = Read.

may_have_trees(File) :-
    file_text(File, Text, _),
    sub_atom(Text, _, _, _, '<root').

declares_format(element(_, Attributes, _, _)) :-
    memberchk('BTCPP_format'=_, Attributes).

heading(element(_, Attributes, _, At)) -->
    [file(At)],
    (   { given(main_tree_to_execute, Attributes, Main) }
    ->  [main(Main)]
    ;   []
    ).

%   Seen holds the files that have been read: one is read once, however often it is named.

roots([], _, _) -->
    [].
roots([Root|Roots], Options, Seen0) -->
    { arg(4, Root, at(File, _)) },
    root(Root, reading(Options, [File], 3), Seen0, Seen),
    roots(Roots, Options, Seen).

%   root(+Root, +Reading, +Seen0, -Seen)//
%
%   Reading is reading(Options, Files, Format): the chain of files being read, innermost first, and
%   the format of a file that declares none.

root(_, reading(_, [File|_], _), Seen, Seen) -->
    { get_assoc(File, Seen, _) },
    !.
root(element(root, Attributes, Content, At), reading(Options, Files, Format0), Seen0, Seen) -->
    !,
    file_format(Attributes, At, Format0, Format),
    { Files = [File|_],
      put_assoc(File, Seen0, read, Seen1),
      written_for(Format, Content, Version),
      elements(Content, Elements),
      partition(is_include, Elements, Includes, Sections)
    },
    includes(Includes, reading(Options, Files, Format), Seen1, Seen),
    foldl(section(Format, Version), Sections).
root(element(_, _, _, At), _, _, _) -->
    { refuse(one_root, At) }.

file_format(Attributes, At, Default, Format) -->
    (   { memberchk('BTCPP_format'=Text, Attributes) }
    ->  (   { split_string(Text, ".", " ", [Major|_]),
              memberchk(Major-Known, ["3"-3, "4"-4])
            }
        ->  { Format = Known }
        ;   [warning(format(Text), At)],
            { Format = 4 }
        )
    ;   { Format = Default }
    ).

% Text between elements means nothing.
elements(Content, Elements) :-
    include(is_element, Content, Elements).

is_element(element(_, _, _, _)).

is_include(element(include, _, _, _)).

includes([], _, Seen, Seen) -->
    [].
includes([element(_, Attributes, _, At)|Includes], Reading, Seen0, Seen) -->
    { Reading = reading(Options, Files, Format),
      included_file(Attributes, Options, At, File),
      no_cycle(File, Files, At)
    },
    (   { get_assoc(File, Seen0, _) }
    ->  { Seen1 = Seen0 }
    ;   { read_xml(File, Root) },
        root(Root, reading(Options, [File|Files], Format), Seen0, Seen1)
    ),
    includes(Includes, Reading, Seen1, Seen).

% A tree cannot use itself, so its own ID in it is a node that the project registers.
section(Format, Version, element('BehaviorTree', Attributes, Content, At)) -->
    !,
    { tree_id(Attributes, At, ID),
      Error = error(_, file(_, _, _, _)),
      catch(only_node(Format, Content, At, Node), Error, Node = malformed(Error))
    },
    [tree(ID, Version, Node, At)],
    (   { Format == 3,                  % where <ID/> is short for <SubTree ID="ID"/>
          \+ sub_term(node(unknown, ID, _, _, _), Node)
        }
    ->  [callable(ID)]
    ;   []
    ),
    (   { Format-Version == 3-4,
          bare_port(Content, Name, Text, Place)
        }
    ->  [warning(bare_port(Name, Text), Place)]
    ;   []
    ).
section(Format, _, element('TreeNodesModel', _, Entries, _)) -->
    !,
    foldl(model(Format), Entries).
section(_, _, element(Tag, _, _, At)) -->
    [warning(element(Tag, root), At)].

only_node(Format, Content, At, Node) :-
    nodes(Format, Content, Nodes),
    (   Nodes = [Only]
    ->  Node = Only
    ;   length(Nodes, Found),
        refuse(children('BehaviorTree', 1, 1, Found), At)
    ).

tree_id(Attributes, at(File, _), ID) :-
    (   given('ID', Attributes, Given)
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

given(Name, Attributes, Value) :-
    memberchk(Name=Value, Attributes),
    Value \== ''.

required(Name, Tag, Attributes, At, Value) :-
    (   given(Name, Attributes, Value)
    ->  true
    ;   refuse(required(Name, Tag), At)
    ).

nodes(Format, Content, Nodes) :-
    elements(Content, Elements),
    maplist(node(Format), Elements, Nodes).

node(Format, element(Tag, Attributes0, Content, At), Node) :-
    (   ( kind_children(Tag, _) ; Tag == 'SubTreePlus' )
    ->  required('ID', Tag, Attributes0, At, Type),
        selectchk('ID'=Type, Attributes0, Attributes),
        Kind = Tag
    ;   memberchk(Tag, [root, 'BehaviorTree', 'TreeNodesModel', include])
    ->  refuse(element(Tag, 'BehaviorTree'), At)
    ;   selectchk('ID'=_, Attributes0, Attributes)
    ->  (   Format == 3
        ->  Kind-Type = unknown-Tag
        ;   refuse(attribute('ID', Tag), At)
        )
    ;   node(Kind, Type, Attributes) = node(unknown, Tag, Attributes0)
    ),
    nodes(Format, Content, Children),
    respell(Format, node(Kind, Type, Attributes, Children, At), Node).

% A model is for editors, and BehaviorTree.CPP passes over what it does not understand in one.
model(Format, element(Tag, Attributes, Content, _)) -->
    { (   Tag == 'SubTreePlus'
      ->  Kind = 'SubTree'
      ;   kind_children(Tag, _),
          Kind = Tag
      ),
      given('ID', Attributes, Type),
      !,
      findall(Port, (member(Element, Content), model_port(Format, Element, Port)), Ports)
    },
    [model(Type, model(Kind, Ports))].
model(_, _) -->
    [].

model_port(Format, element(Tag, Written, Content, _),
           element(Direction, Attributes, Description)) :-
    memberchk(Tag-Direction,
              [ input_port-input_port, output_port-output_port, inout_port-inout_port,
                bidirectional_port-inout_port
              ]),
    given(name, Written, _),
    maplist(respell_value(Format), Written, Attributes),
    findall(Text, member(text(Text, _), Content), Description).
