:- module(bt_behaverify_tokens,
          [ text_tokens/2               % +Text, -Tokens
          ]).

:- set_prolog_flag(optimise, true).

/** <module> The words of a .tree file

Every character of a model passes through here, so the loops test code ranges in line and leave
nothing but the tokens behind.
*/

%!  text_tokens(+Text:string, -Tokens:list(pair)) is det.
%
%   Tokens are `Token-Offset` pairs. A word or a punctuation mark is an atom, a number is itself,
%   quoted text is a string, and the last token is `end(file)`. Text that is no token ends the list
%   with invalid(Problem), so that the parser can report an earlier mistake first.

text_tokens(Text, Tokens) :-
    string_codes(Text, Codes),
    tokens(Codes, 0, Tokens).

tokens([], At, [end(file)-At]).
tokens([Code|Codes], At, Tokens) :-
    Next is At + 1,
    (   Code =< 0'\s
    ->  tokens(Codes, Next, Tokens)
    ;   mark(Code, Mark)
    ->  Tokens = [Mark-At|More],
        tokens(Codes, Next, More)
    ;   Code >= 0'A,
        code_type(Code, prolog_identifier_continue)
    ->  word(Codes, Letters, Rest, Next, End),
        atom_codes(Word, [Code|Letters]),
        Tokens = [Word-At|More],
        tokens(Rest, End, More)
    ;   other(Code, At, End, Token, Codes, Rest)
    ->  (   Token == comment
        ->  tokens(Rest, End, Tokens)
        ;   Token = invalid(_)
        ->  Tokens = [Token-At]
        ;   Tokens = [Token-At|More],
            tokens(Rest, End, More)
        )
    ;   char_code(Char, Code),
        Tokens = [invalid(unexpected_character(Char))-At]
    ).

mark(0'{, '{').
mark(0'}, '}').
mark(0'(, '(').
mark(0'), ')').
mark(0'[, '[').
mark(0'], ']').
mark(0',, ',').

word(Codes, Letters, Rest, At, End) :-
    (   Codes = [Code|More],
        (   Code >= 0'a, Code =< 0'z
        ->  true
        ;   Code >= 0'0,
            code_type(Code, prolog_identifier_continue)
        )
    ->  Letters = [Code|Others],
        Next is At + 1,
        word(More, Others, Rest, Next, End)
    ;   Letters = [],
        Rest = Codes,
        End = At
    ).

other(0':, At, End, Mark) -->
    !,
    (   "="
    ->  { Mark = (:=), End is At + 2 }
    ;   { Mark = (:), End is At + 1 }
    ).
other(0'#, At, End, Token) -->
    !,
    "{",
    (   { Inside is At + 2 },
        comment(Inside, End)
    ->  { Token = comment }
    ;   { Token = invalid(unclosed(comment)) }
    ).
other(Quote, At, End, Token) -->
    { Quote == 0'' ; Quote == 0'" },
    !,
    (   { Inside is At + 1 },
        quoted(Quote, Codes, Inside, End)
    ->  { string_codes(Token, Codes) }
    ;   { Token = invalid(unclosed(quotation)) }
    ).
other(First, At, End, Token, Codes, Rest) :-
    numeral(Numeral, Length, [First|Codes], Rest),
    End is At + Length,
    (   catch(number_codes(Number, Numeral), error(syntax_error(_), _), fail),
        ( float(Number) -> true ; abs(Number) < 1 << 63 )
    ->  Token = Number
    ;   Token = invalid(number_too_large)
    ).

comment(At, End, [Code|Codes], Rest) :-
    (   Code == 0'},
        Codes = [0'#|Rest]
    ->  End is At + 2
    ;   Next is At + 1,
        comment(Next, End, Codes, Rest)
    ).

quoted(Quote, Codes, At, End) -->
    (   [Quote]
    ->  { Codes = [], End is At + 1 }
    ;   (   [0'\\, Quote]
        ->  { Code = Quote, Next is At + 2 }
        ;   [Code],
            { Code \== 0'\n, Next is At + 1 }
        ),
        { Codes = [Code|More] },
        quoted(Quote, More, Next, End)
    ).

%   numeral(-Codes, -Length)// reads Length characters and respells them for number_codes/2, which
%   wants a digit on each side of the point.

numeral(Codes, Length) -->
    sign(Codes, [0'0|Whole], 0, Signed),
    digits(Whole, Fraction, Signed, Point),
    (   "."
    ->  { Fraction = [0'.|Decimals], AfterPoint is Point + 1 },
        digits(Decimals, [0'0|Exponent], AfterPoint, Mantissa),
        { Mantissa > Signed + 1 }
    ;   { Point > Signed, Exponent = Fraction, Mantissa = Point }
    ),
    exponent(Exponent, Mantissa, Length).

exponent([0'e|Codes], Start, Length) -->
    ( "e" ; "E" ),
    { AfterLetter is Start + 1 },
    sign(Codes, Digits, AfterLetter, Signed),
    digits(Digits, [], Signed, Length),
    { Length > Signed },
    !.
exponent([], Length, Length) -->
    [].

sign(Codes, Tail, Length0, Length) -->
    (   "-"
    ->  { Codes = [0'-|Tail], Length is Length0 + 1 }
    ;   "+"
    ->  { Codes = Tail, Length is Length0 + 1 }
    ;   { Codes = Tail, Length = Length0 }
    ).

digits(Codes, Tail, Length0, Length) -->
    (   [Digit],
        { Digit >= 0'0, Digit =< 0'9 }
    ->  { Codes = [Digit|More], Length1 is Length0 + 1 },
        digits(More, Tail, Length1, Length)
    ;   { Codes = Tail, Length = Length0 }
    ).
