:- module(bt_btcpp_write,
          [ document_text/2,            % +Document, -Text
            xml_text/1,                 % +Text
            xml_tag/1                   % +Name
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/2, maplist/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(library(sgml), [xml_name/2, xml_quote_attribute/3]).
:- use_module(catalogue, [builtin/4, builtin_kind/2, kind_children/2, port_attribute/1]).
:- use_module(parts, [node_kind/3]).
:- use_module(problems, [cannot_save/2, limit/2]).
:- use_module(values, [reference/3]).

/** <module> Write a document as XML of format 4, with the node model that Groot needs
*/

%!  document_text(+Document, -Text:string) is det.
%
%   Text is Document, a document/4 term of document.pl, as one file.

document_text(document([Main], Trees, Models, _), Text) :-
    phrase(foldl(tree_uses(Models), Trees), Uses),
    keysort(Uses, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(modelled_uses, Groups, ByType),
    findall(Type-Kind, member(Type-[Kind-_|_], ByType), Pairs),
    list_to_assoc(Pairs, Kinds),
    maplist(tree_element(Models, Kinds), Trees, Elements),
    maplist(model_element(Models), ByType, Entries),
    append(Elements, [element('TreeNodesModel', [], Entries)], Content),
    with_output_to(string(Text),
                   ( writeln('<?xml version="1.0" encoding="UTF-8"?>'),
                     write_element(0, element(root,
                                              ['BTCPP_format'='4', main_tree_to_execute=Main],
                                              Content))
                   )),
    limit(bytes, Most),
    (   setup_call_cleanup(open_null_stream(Out),
                           ( set_stream(Out, encoding(utf8)),
                             write(Out, Text),
                             byte_count(Out, Size)
                           ),
                           close(Out)),
        Size > Most
    ->  cannot_save(Main, size)
    ;   true
    ).

%!  xml_tag(+Name) is semidet.
%
%   BehaviorTree.CPP takes Name as the tag of a node or the name of a port.

xml_tag(Name) :-
    atom(Name),
    xml_name(Name, utf8),
    \+ ( member(Char, [:, '.']), sub_atom(Name, _, _, _, Char) ),
    \+ kind_children(Name, _),
    \+ memberchk(Name, [root, 'Root', 'BehaviorTree', 'TreeNodesModel', 'SubTreePlus', include]).

% Gives Type-(Kind-Attributes) for each node that an editor does not know by itself.
tree_uses(Models, tree(_, Node, _)) -->
    uses(Models, Node).

uses(Models, Node) -->
    { Node = node(_, Type, Attributes, Children, _),
      model_kind(Node, Models, Kind)
    },
    (   { Kind == none }
    ->  []
    ;   [Type-(Kind-Attributes)]
    ),
    foldl(uses(Models), Children).

% A model made from a project's own node would claim Nav2's nodes of that name too.
modelled_uses(Type-All, Type-Uses) :-
    (   exclude(is_own, All, [Use|Others])
    ->  Uses = [Use|Others]
    ;   Uses = All
    ).

is_own(_-Attributes) :-
    memberchk('_own'=_, Attributes).

model_kind(Node, Models, Kind) :-
    node_kind(Node, Models, Kind0),
    Node = node(_, Type, _, _, _),
    (   Kind0 \== builtin
    ->  Kind = Kind0
    ;   builtin(Type, nav2(_), _, _)
    ->  builtin_kind(Type, Kind)
    ;   Kind = none
    ).

tree_element(Models, Kinds, tree(ID, Node, _), element('BehaviorTree', ['ID'=ID], [Element])) :-
    node_element(Models, Kinds, Node, Element).

% The short form where it will do: BehaviorTree.CPP rejects <Action ID=.../> in a ReactiveSequence.
node_element(Models, Kinds, Node, Element) :-
    Node = node(_, Type, Attributes, Children, _),
    model_kind(Node, Models, Kind),
    maplist(node_element(Models, Kinds), Children, Content),
    (   Kind \== 'SubTree',
        ( Kind == none ; get_assoc(Type, Kinds, Kind) ),
        xml_tag(Type)
    ->  Element = element(Type, Attributes, Content)
    ;   Element = element(Kind, ['ID'=Type|Attributes], Content)
    ).

model_element(Models, Type-Uses, element(Kind, ['ID'=Type], Ports)) :-
    Uses = [Kind-_|_],
    (   get_assoc(Type, Models, model(_, All))
    ->  exclude(omitted(Kind, Uses), All, Declared)
    ;   Declared = []
    ),
    findall(Name-Direction,
            ( member(_-Attributes, Uses),
              member(Name=Text, Attributes),
              port_attribute(Name=Text),
              \+ ( member(element(_, Port, _), Declared), memberchk(name=Name, Port) ),
              direction(Name, Text, Direction)
            ),
            Found),
    msort(Found, InoutFirst),
    sort(1, @<, InoutFirst, Distinct),
    findall(element(Direction, [name=Name], []),
            ( member(Name-Direction, Distinct),
              optional_or_everywhere(Kind, Name, Uses)
            ),
            Guessed),
    append(Declared, Guessed, Ports).

direction(Name, Text, Direction) :-
    (   reference(Name, Text, _)
    ->  Direction = inout_port
    ;   Direction = input_port
    ).

% A port in the model of a sub-tree is one that every use must give.
optional_or_everywhere(Kind, Name, Uses) :-
    (   Kind == 'SubTree'
    ->  forall(member(_-Attributes, Uses), memberchk(Name=_, Attributes))
    ;   true
    ).

omitted('SubTree', Uses, element(_, Port, _)) :-
    memberchk(name=Name, Port),
    \+ ( memberchk(default=Default, Port), Default \== '' ),
    member(_-Attributes, Uses),
    memberchk('_format'='3', Attributes),
    \+ memberchk(Name=_, Attributes).

% Not xml_write/3, which leaves a line break in an attribute to be read back as a space.
write_element(Indent, element(Tag, Attributes, Content)) :-
    format('~*c<~w', [Indent, 0'\s, Tag]),
    maplist(write_attribute, Attributes),
    (   Content == []
    ->  format('/>~n')
    ;   Content = [element(_, _, _)|_]
    ->  format('>~n'),
        Deeper is Indent + 2,
        maplist(write_element(Deeper), Content),
        format('~*c</~w>~n', [Indent, 0'\s, Tag])
    ;   write(>),
        maplist(write_text, Content),
        format('</~w>~n', [Tag])
    ).

write_attribute(Name=Text) :-
    format(' ~w="', [Name]),
    write_text(Text),
    write('"').

write_text(Text) :-
    (   xml_text(Text)
    ->  true
    ;   cannot_save(Text, text)
    ),
    xml_quote_attribute(Text, Quoted, utf8),
    atom_codes(Quoted, Codes),
    maplist(write_code, Codes).

write_code(Code) :-
    (   Code < 0x20
    ->  format('&#~d;', [Code])
    ;   put_code(Code)
    ).

%!  xml_text(+Text) is semidet.
%
%   XML allows every character of Text.

xml_text(Text) :-
    atom_codes(Text, Codes),
    maplist(xml_character, Codes).

xml_character(Code) :-
    (   between(0x20, 0xd7ff, Code)
    ;   memberchk(Code, `\t\n\r`)
    ;   between(0xe000, 0xfffd, Code)
    ;   between(0x10000, 0x10ffff, Code)
    ),
    !.
