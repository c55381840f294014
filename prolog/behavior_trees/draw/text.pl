:- module(bt_draw_text,
          [ term_text/2,                % +Term, -Text
            name_text/2,                % +Term, -Text
            value_text/2,               % +Value, -Text
            with_variable_names/2,      % +Term, -Named
            plain_term/2,               % +Term, -Plain
            bounded_term/2,             % +Term, -Bounded
            clipped/3,                  % +Text, +Width, -Clipped
            abridged/4,                 % +Items, +Most, +Ellipsis, -Shown
            wrapped/3,                  % +Text, +Width, -Lines
            save_text/2                 % +File, +Text
          ]).
:- encoding(utf8).
:- use_module(library(apply), [foldl/5, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../core/library_api', [write_whole_file/4]).

/** <module> Users' terms as single lines of printable text
*/

%!  term_text(+Term, -Text:string) is det.
%
%   Text is the acyclic Term as a person would type it: quoted, with spaces around operators.

term_text(Term, Text) :-
    with_output_to(string(Raw), write_spaced(Term, 999)),
    printable(Raw, Text).

write_spaced(Term, Priority) :-
    compound(Term),
    compound_name_arguments(Term, Name, Arguments),
    spaced_form(Name, Arguments, Term, Form),
    !,
    write_form(Form, Priority).
write_spaced(Operator, Priority) :-
    atom(Operator),
    Priority < 999,
    current_op(_, _, bt_draw_text:Operator),
    !,
    format('(~q)', [Operator]).
write_spaced(Term, Priority) :-
    write_term(Term, [quoted(true), numbervars(true), spacing(next_argument), priority(Priority)]).

spaced_form('[|]', _, List, Form) :-
    !,
    is_list(List),
    Form = enclosed('[', List, ']').
spaced_form(Name, [Left, Right], _, infix(Name, Level, Type, Left, Right)) :-
    Name \== (:),
    current_op(Level, Type, bt_draw_text:Name),
    memberchk(Type, [xfx, xfy, yfx]),
    !.
spaced_form(\+, [Goal], _, negation(Goal)) :-
    !.
spaced_form(Name, Arguments, Term, enclosed(Opening, Arguments, ')')) :-
    \+ memberchk(Name, ['$VAR', {}, :, -]),
    \+ is_dict(Term),
    format(atom(Opening), '~q(', [Name]).

write_form(enclosed(Opening, Items, Closing), _) :-
    write(Opening),
    (   Items = [First|Rest]
    ->  write_spaced(First, 999),
        forall(member(Item, Rest), ( write(', '), write_spaced(Item, 999) ))
    ;   true
    ),
    write(Closing).
write_form(negation(Goal), Priority) :-
    bracketed(900, Priority, ( write('\\+ '), write_spaced(Goal, 900) )).
write_form(infix(Name, Level, Type, Left, Right), Priority) :-
    ( Type == yfx -> LeftLevel = Level ; LeftLevel is Level - 1 ),
    ( Type == xfy -> RightLevel = Level ; RightLevel is Level - 1 ),
    bracketed(Level, Priority,
              ( write_spaced(Left, LeftLevel),
                ( Name == ',' -> write(', ') ; format(' ~w ', [Name]) ),
                write_spaced(Right, RightLevel)
              )).

:- meta_predicate bracketed(+, +, 0).
bracketed(Level, Priority, Goal) :-
    (   Level > Priority
    ->  write('('), Goal, write(')')
    ;   Goal
    ).

%!  name_text(+Term, -Text:string) is det.
%
%   As term_text/2, but an atom or a string goes without quotes, and an expression without brackets.

name_text(Term, Text) :-
    (   ( atom(Term) ; string(Term) ),
        \+ atom_length(Term, 0)
    ->  Raw = Term
    ;   with_output_to(string(Raw), write_spaced(Term, 1200))
    ),
    printable(Raw, Text).

%!  value_text(+Value, -Text:string) is det.
%
%   Text shows a blackboard value or an exception, which may be cyclic or very large.

value_text(Value, Text) :-
    number(Value),
    !,
    number_string(Value, Text).
value_text(Value, Text) :-
    with_variable_names(Value, Named),
    format(string(Raw), '~W',
           [ Named,
             [quoted(true), numbervars(true), spacing(next_argument), cycles(true), max_depth(1000)]
           ]),
    clipped(Raw, 4000, Short),
    printable(Short, Text).

%!  with_variable_names(+Term, -Named) is det.
%
%   Named is a copy of Term whose variables print as A, B and so on.

with_variable_names(Term, Named) :-
    copy_term_nat(Term, Named),
    numbervars(Named, 0, _).

%!  plain_term(+Term, -Plain) is det.
%!  bounded_term(+Term, -Bounded) is det.
%
%   Bounded is a copy of Term with `...` for all but its first 200 compounds, so that term_text/2
%   can show a term that is huge or cyclic. Plain also has names for its variables.

plain_term(Term, Plain) :-
    bounded_term(Term, Plain),
    numbervars(Plain, 0, _).

bounded_term(Term, Bounded) :-
    bounded(Term, Cut, 200, _),
    copy_term_nat(Cut, Bounded).

bounded(Term, Bounded, Room0, Room) :-
    (   \+ compound(Term)
    ->  Bounded-Room = Term-Room0
    ;   Room0 =:= 0
    ->  Bounded-Room = (...)-0
    ;   compound_name_arguments(Term, Name, Arguments),
        Room1 is Room0 - 1,
        foldl(bounded, Arguments, Shown, Room1, Room),
        compound_name_arguments(Bounded, Name, Shown)
    ).

% Control characters would move a terminal's cursor, reorder the text or be illegal in XML.
printable(Raw, Text) :-
    atom_codes(Raw, Codes),
    (   member(Code, Codes), unprintable(Code)
    ->  maplist(shown_code, Codes, Parts),
        atomic_list_concat(Parts, Joined),
        atom_string(Joined, Text)
    ;   string_codes(Text, Codes)
    ).

shown_code(0'\n, '\\n') :- !.
shown_code(0'\t, '\\t') :- !.
shown_code(Code, Shown) :-
    (   unprintable(Code)
    ->  format(atom(Shown), '\\x~16r\\', [Code])
    ;   char_code(Shown, Code)
    ).

unprintable(Code) :-
    (   Code < 0x7f
    ->  Code < 0x20
    ;   member(Low-High, [0x7f-0x9f, 0x2028-0x202e, 0x2066-0x2069, 0xd800-0xdfff, 0xfffe-0xffff]),
        between(Low, High, Code)
    ->  true
    ).

%!  clipped(+Text, +Width:positive_integer, -Clipped:string) is det.
%
%   Clipped is Text, or its start and an ellipsis if it is longer than Width.

clipped(Text, Width, Clipped) :-
    string_length(Text, Length),
    (   Length =< Width
    ->  text_to_string(Text, Clipped)
    ;   Kept is Width - 1,
        sub_string(Text, 0, Kept, _, Start),
        string_concat(Start, "…", Clipped)
    ).

%!  abridged(+Items:list, +Most:nonneg, +Ellipsis, -Shown:list) is det.
%
%   Shown is Items, or the first Most of them and Ellipsis if that is shorter.

abridged(Items, Most, Ellipsis, Shown) :-
    (   length(First, Most),
        append(First, [_, _|_], Items)
    ->  append(First, [Ellipsis], Shown)
    ;   Shown = Items
    ).

%!  wrapped(+Text, +Width:positive_integer, -Lines:list(string)) is det.
%
%   Lines are at most Width long. They end at a space where one is near, or else at punctuation.

wrapped(Text, Width, Lines) :-
    string_length(Text, Length),
    (   Length =< Width
    ->  Lines = [Text]
    ;   line_break(Text, Width, End, Next),
        sub_string(Text, 0, End, _, Line),
        sub_string(Text, Next, _, 0, Rest),
        Lines = [Line|More],
        wrapped(Rest, Width, More)
    ).

line_break(Text, Width, End, Next) :-
    Slack is Width * 2 // 3,
    (   member(Break-Kept,
               [" := "-3, " ; "-2, " -> "-3, ", "-1, " "-0, "("-1, "/"-1, "_"-1]),
        between(0, Slack, Back),
        End is Width - Back,
        At is End - Kept,
        sub_string(Text, At, Length, _, Break)
    ->  Next is At + Length
    ;   End = Width,
        Next = Width
    ).

%!  save_text(+File, +Text) is det.

save_text(File, Text) :-
    write_whole_file(File, [encoding(utf8)], Out, write(Out, Text)).
