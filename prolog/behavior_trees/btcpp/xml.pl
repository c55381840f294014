:- module(bt_btcpp_xml,
          [ read_xml/2                  % +File, -Root
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2, nextto/3]).
:- use_module(library(memfile), [new_memory_file/1, open_memory_file/4]).
:- use_module(library(sgml),
              [ free_sgml_parser/1, get_sgml_parser/2, new_sgml_parser/2, set_sgml_parser/2,
                sgml_parse/2
              ]).
:- use_module(problems, [limit/2, refuse/2, within_limit/3]).

/** <module> Read XML into elements that know their line
*/

:- thread_local event/2.                % Event, Line

%!  read_xml(+File, -Root) is det.
%
%   Root is the document in File as nested element(Tag, Attributes, Content, At) terms. Text
%   that is not blank appears as text(Text, At). A document type is passed over, so no entity
%   can be declared, read or expanded.

read_xml(File, Root) :-
    size_file(File, Bytes),
    within_limit(bytes, Bytes, at(File, 1)),
    setup_call_cleanup(open_document(File, In),
                       ( events(In, Events), check_encoding(Events, In, File) ),
                       close_document(In)),
    (   memberchk(problem(Problem)-Line, Events)
    ->  refuse(Problem, at(File, Line))
    ;   phrase(content(File, Content), Events, _),
        only_root(Content, File, Root)
    ).

only_root([Root], _, Root) :-
    Root = element(root, _, _, _),
    !.
only_root([_, element(_, _, _, At)|_], _, _) :-
    !,
    refuse(one_root, At).
only_root(_, File, _) :-
    refuse(one_root, at(File, 1)).

% Without a byte-order mark the parser gets bytes, and decodes them as the document declares.
% The final newline is for the parser, which cannot take an empty stream.
open_document(File, In) :-
    setup_call_cleanup(open(File, read, Raw, [encoding(octet)]),
                       ( (   set_stream(Raw, encoding(bom))
                         ->  Encoding = utf8
                         ;   Encoding = octet
                         ),
                         read_string(Raw, _, Text)
                       ),
                       close(Raw)),
    well_formed(Text, Document),
    new_memory_file(Copy),
    setup_call_cleanup(open_memory_file(Copy, write, Out, [encoding(Encoding)]),
                       writeln(Out, Document),
                       close(Out)),
    open_memory_file(Copy, read, In, [encoding(Encoding), free_on_close(true)]).

% BehaviorTree.CPP accepts two things that XML forbids, and people write both: a bare && in a
% script, and a row of hyphens in a comment.
well_formed(Text, Document) :-
    replaced('&&', '&amp;&amp;', Text, Escaped),
    atomic_list_concat(Parts, '-->', Escaped),
    maplist(plain_comment, Parts, Plain),
    atomic_list_concat(Plain, '-->', Document).

plain_comment(Part, Plain) :-
    (   sub_atom(Part, Start, _, After, '<!--')
    ->  sub_atom(Part, 0, Start, _, Before),
        sub_atom(Part, _, After, 0, Comment),
        replaced(-, ' ', Comment, Blanked),
        atomic_list_concat([Before, '<!--', Blanked], Plain)
    ;   Plain = Part
    ).

replaced(Old, New, Text0, Text) :-
    atomic_list_concat(Parts, Old, Text0),
    atomic_list_concat(Parts, New, Text).

close_document(In) :-
    retractall(event(_, _)),
    close(In).

events(In, Events) :-
    nb_setval(bt_btcpp_depth, 0),
    nb_setval(bt_btcpp_elements, 0),
    nb_setval(bt_btcpp_input, In),
    setup_call_cleanup(new_sgml_parser(Parser, []), parse(Parser, In), free_sgml_parser(Parser)),
    findall(Event-Line, event(Event, Line), Events).

parse(Parser, In) :-
    maplist(set_sgml_parser(Parser), [dialect(xml), space(remove), ignore_doctype(true), line(1)]),
    catch(sgml_parse(Parser,
                     [ source(In), max_errors(-1),
                       call(begin, on_begin), call(end, on_end), call(cdata, on_text),
                       call(decl, on_declaration), call(error, on_error)
                     ]),
          error(representation_error(_), _),
          note(problem(xml('illegal character')), Parser)).

:- public on_begin/3, on_end/2, on_text/2, on_declaration/2, on_error/3.

on_begin(Tag, Attributes, Parser) :-
    add(bt_btcpp_depth, 1, Depth),
    add(bt_btcpp_elements, 1, Elements),
    (   limit(depth, Most),
        Depth > Most + 2                % <root> and <BehaviorTree> are not nodes
    ->  stop(limit(depth), Parser)
    ;   limit(nodes, Most),
        Elements > Most + 2
    ->  stop(limit(nodes), Parser)
    ;   note(begin(Tag, Attributes), Parser)
    ).

on_end(Tag, Parser) :-
    add(bt_btcpp_depth, -1, _),
    note(end(Tag), Parser).

on_text(Text, Parser) :-
    note(text(Text), Parser).

on_declaration(Text, Parser) :-
    split_string(Text, " \t\r\n", "", [Keyword|_]),
    (   ( Text == '' ; Keyword == "DOCTYPE" )   % a comment comes as an empty declaration
    ->  true
    ;   stop(declaration(Keyword), Parser)
    ).

% An encoding that the parser does not know matters only if a byte depends on it.
on_error(_, Message, Parser) :-
    (   sub_atom(Message, 0, _, _, 'character encoding')
    ->  note(unknown_encoding(Message), Parser),
        set_sgml_parser(Parser, encoding('iso-8859-1'))
    ;   stop(xml(Message), Parser)
    ).

add(Counter, Step, Count) :-
    nb_getval(Counter, Count0),
    Count is Count0 + Step,
    nb_setval(Counter, Count).

note(Event, Parser) :-
    get_sgml_parser(Parser, line(Line)),
    assertz(event(Event, Line)).

% The parser would carry on past an exception, so its input ends instead.
stop(Problem, Parser) :-
    note(problem(Problem), Parser),
    nb_getval(bt_btcpp_input, In),
    seek(In, 0, eof, _).

% Such a document was read as Latin-1, which windows-1252 agrees with from 0xA0 on.
check_encoding(Events, In, File) :-
    (   memberchk(unknown_encoding(Message)-_, Events),
        stream_property(In, encoding(octet)),
        member(begin(_, Attributes)-Line, Events),
        member(_=Text, Attributes),
        atom_codes(Text, Codes),
        member(Code, Codes),
        between(0x80, 0xff, Code),
        \+ ( Code >= 0xa0, sub_atom(Message, _, _, _, '1252') )
    ->  refuse(xml(Message), at(File, Line))
    ;   true
    ).

content(File, [element(Tag, Attributes, Content, At)|Rest]) -->
    [begin(Tag, Attributes)-Line],
    !,
    { At = at(File, Line),
      distinct_attributes(Attributes, At)
    },
    content(File, Content),
    end(Tag, File),
    content(File, Rest).
content(File, [text(Text, at(File, Line))|Rest]) -->
    [text(Text)-Line],
    !,
    content(File, Rest).
content(File, Content) -->
    [unknown_encoding(_)-_],
    !,
    content(File, Content).
content(_, []) -->
    [].

% SWI-Prolog 9.0 loses the start of an element that refers to a character beyond Unicode.
end(Tag, File) -->
    [end(Ended)-Line],
    {   Ended == Tag
    ->  true
    ;   refuse(xml('illegal character'), at(File, Line))
    }.

distinct_attributes(Attributes, At) :-
    msort(Attributes, Sorted),
    (   nextto(Name=_, Name=_, Sorted)
    ->  refuse(duplicate(attribute, Name), At)
    ;   true
    ).
