:- module(bt_btcpp_xml,
          [ read_xml/2                  % +File, -Root
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2, nextto/3]).
:- use_module(library(memfile), [new_memory_file/1, open_memory_file/4]).
:- use_module(library(sgml),
              [ free_sgml_parser/1, get_sgml_parser/2, new_sgml_parser/2, set_sgml_parser/2,
                sgml_parse/2
              ]).
:- use_module(problems, [limit/2, refuse/2, within_limit/3]).
:- use_module(text, [file_text/3]).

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
    file_text(File, Text, Encoding),
    setup_call_cleanup(open_document(Text, Encoding, In), events(In, Events), close_document(In)),
    check_encoding(Encoding, Events, File),
    (   memberchk(problem(Problem)-Line, Events)
    ->  refuse(Problem, at(File, Line))
    ;   phrase(content(File, Content), Events, _),
        findall(Element, (member(Element, Content), Element \= text(_, _)), Elements),
        only_root(Elements, File, Root)
    ).

only_root([Root], _, Root) :-
    !.
only_root([_, element(_, _, _, At)|_], _, _) :-
    !,
    refuse(one_root, At).
only_root(_, File, _) :-
    refuse(one_root, at(File, 1)).

% The parser decodes a stream of bytes as UTF-8. The final newline is for the parser too, which
% cannot take an empty stream.
open_document(Text, Encoding, In) :-
    (   Encoding == utf8
    ->  Form = octet
    ;   Form = utf8
    ),
    new_memory_file(Copy),
    setup_call_cleanup(open_memory_file(Copy, write, Out, [encoding(Form)]),
                       writeln(Out, Text),
                       close(Out)),
    open_memory_file(Copy, read, In, [encoding(Form), free_on_close(true)]).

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

% BehaviorTree.CPP passes over text outside the root.
on_error(_, Message, Parser) :-
    (   sub_atom(Message, 0, _, _, '#PCDATA')
    ->  true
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

% An encoding that is not known matters only if an attribute depends on it.
check_encoding(Encoding, Events, File) :-
    (   Encoding = unknown(Name),
        member(begin(_, Attributes)-Line, Events),
        member(_=Text, Attributes),
        atom_codes(Text, Codes),
        member(Code, Codes),
        between(0x80, 0xff, Code)
    ->  refuse(encoding(Name), at(File, Line))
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
