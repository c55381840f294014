:- module(bt_verify_lines,
          [ print_words/3               % +Prefix, +Indent, +Text
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [append/3]).

/** <module> Text that fits the terminal
*/

%!  print_words(+Prefix:text, +Indent:integer, +Text) is det.
%
%   Prints Prefix and Text. A line that would be too long is broken at a space, and goes on after
%   Indent spaces. Text may be a list of phrases, each of which stays whole if it fits a line. A
%   word that fits no line is cut short.

print_words(Prefix, Indent, Text) :-
    line_width(Width),
    ( is_list(Text) -> Phrases = Text ; split_string(Text, " ", "", Phrases) ),
    foldl(unbroken(Width - Indent), Phrases, Words, []),
    string_length(Prefix, Column),
    write(Prefix),
    foldl(print_word(Indent, Width), Words, start(Column), _),
    nl.

unbroken(Room, Phrase, Words, Rest) :-
    (   string_length(Phrase, Length),
        Length =< Room
    ->  Words = [Phrase|Rest]
    ;   split_string(Phrase, " ", "", Own),
        append(Own, Rest, Words)
    ).

print_word(Indent, Width, Whole, At0, after(Column)) :-
    clipped(Whole, Width - Indent, Word),
    string_length(Word, Length),
    (   At0 = start(Before)
    ->  Column is Before + Length
    ;   At0 = after(Before),
        Column is Before + 1 + Length,
        Column =< Width
    ->  write(' ')
    ;   format("~n~t~*|", [Indent]),
        Column is Indent + Length
    ),
    write(Word).

clipped(Whole, Room, Word) :-
    Kept is Room - 3,
    (   sub_string(Whole, 0, Kept, After, Start),
        After > 3
    ->  string_concat(Start, "...", Word)
    ;   Word = Whole
    ).

line_width(Width) :-
    (   current_output(Out),
        stream_property(Out, tty(true)),
        catch(tty_size(_, Columns), error(_, _), fail),
        Columns >= 50
    ->  Width is Columns - 1
    ;   Width = 100
    ).
