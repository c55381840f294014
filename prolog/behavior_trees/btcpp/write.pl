:- module(bt_btcpp_write,
          [ document_text/2,            % +Document, -Text
            xml_tag/1                   % +Name
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(library(sgml), [xml_name/2, xml_quote_attribute/3]).
:- use_module(catalogue, [builtin/4, kind_children/2]).
:- use_module(parts, [node_kind/3, port_attribute/1]).
:- use_module(problems, [cannot_save/2]).
:- use_module(values, [reference/3]).

/** <module> Write a document as XML of format 4, with the node model that Groot needs
*/

%!  document_text(+Document, -Text:string) is det.
%
%   Text is Document, a document/4 term of document.pl, as one file.

document_text(document([Main], Trees, Models, _), Text) :-
    phrase(foldl(tree_uses(Models), Trees), Uses),
    keysort(Uses, Sorted),
    group_pairs_by_key(Sorted, ByType),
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
                   )).

%!  xml_tag(+Name) is semidet.
%
%   BehaviorTree.CPP takes Name as the tag of a node or the name of a port.

xml_tag(Name) :-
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

model_kind(Node, Models, Kind) :-
    node_kind(Node, Models, Kind0),
    Node = node(_, Type, _, _, _),
    (   Kind0 \== builtin
    ->  Kind = Kind0
    ;   builtin(Type, nav2, Children, _)
    ->  (   Children == 1-1
        ->  Kind = 'Decorator'
        ;   Kind = 'Control'
        )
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
    (   get_assoc(Type, Models, model(_, Declared))
    ->  true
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
    xml_quote_attribute(Text, Quoted, utf8),
    atom_codes(Quoted, Codes),
    maplist(write_code(Text), Codes).

write_code(Text, Code) :-
    (   Code >= 0x20
    ->  put_code(Code)
    ;   memberchk(Code, `\t\n\r`)
    ->  format('&#~d;', [Code])
    ;   cannot_save(Text, text)
    ).
