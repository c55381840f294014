:- module(bt_btcpp_values,
          [ convert/3,                  % +Type, +Value0, -Value
            reference/3,                % +Port, +Text, -Key
            loose_value/2,              % +Text, -Literal
            text_number/2,              % +Text, -Number
            unsigned_number//1,         % -Number
            tolerance/1,                % -Difference
            truth/2,                    % :Goal, -Truth
            unset/1                     % ?Value
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(dcg/basics), [digit//1, digits//1, eos//0]).
:- use_module(library(lists), [append/2, append/3]).

/** <module> The text of ports, read as BehaviorTree.CPP reads it
*/

%!  unset(?Value) is semidet.
%
%   Value is what a declared key of type `any` holds until it is written.

unset('$unset').

%!  tolerance(-Difference) is det.
%
%   Scripts take two numbers as equal that differ by at most the precision of a 32-bit float.

tolerance(1.1920928955078125e-7).

%!  truth(:Goal, -Truth:boolean) is det.

:- meta_predicate truth(0, -).

truth(Goal, Truth) :-
    (   call(Goal)
    ->  Truth = true
    ;   Truth = false
    ).

%!  reference(+Port, +Text, -Key) is semidet.
%
%   Text, the value of Port, refers to the blackboard entry Key.

reference(Port, =, Key) :-
    !,
    Key = Port.
reference(Port, Text, Key) :-
    sub_atom(Text, _, _, _, '{'),
    !,
    split_string(Text, "", " ", [Trimmed]),
    string_concat("{", Rest, Trimmed),
    string_concat(Inside, "}", Rest),
    Inside \== "",
    (   Inside == "="
    ->  Key = Port
    ;   atom_string(Key, Inside)
    ).

%!  convert(+Type, +Value0, -Value) is semidet.
%
%   Value is Value0, which is text or a value from the blackboard, as a Type. Fails if it is not
%   one.

convert(Type, String, Value) :-
    string(String),
    !,
    atom_string(Atom, String),
    convert(Type, Atom, Value).
convert(text, Value0, Value) :-
    atomic(Value0),
    atom_string(Value0, String),
    atom_string(Value, String).
convert(boolean, Value0, Value) :-
    atomic(Value0),
    boolean(Value0, Value).
convert(integer, Value0, Value) :-
    convert(number, Value0, Number),
    abs(Number) < 2**63,
    Value is integer(Number),
    Value =:= Number.
convert(nonneg, Value0, Value) :-
    convert(integer, Value0, Value),
    between(0, 0xffff_ffff, Value).
convert(float, Value0, Value) :-
    convert(number, Value0, Number),
    Value is float(Number).
convert(positive, Value0, Value) :-
    convert(float, Value0, Value),
    Value >= 1.0e-9.
convert(number, Value0, Value) :-
    (   number(Value0)
    ->  Value = Value0
    ;   atom(Value0),
        text_number(Value0, Value)
    ).
convert(status, Value0, Value) :-
    memberchk(Value0-Value,
              ['SUCCESS'-success, 'FAILURE'-failure, 'RUNNING'-running, 'SKIPPED'-skipped]).
convert(queue(Type), Text, Items) :-
    atom(Text),
    split_string(Text, ";", "", Parts0),
    (   append(Parts, [""], Parts0)
    ->  true
    ;   Parts = Parts0
    ),
    maplist(convert(Type), Parts, Items).

boolean(Value, true) :-
    memberchk(Value, [true, 'True', 'TRUE', '1', 1, 1.0]),
    !.
boolean(Value, false) :-
    memberchk(Value, [false, 'False', 'FALSE', '0', 0, 0.0]).

%!  loose_value(+Text, -Literal) is semidet.
%
%   Text also reads as Literal, which is boolean(B) or number(N).

loose_value(Text, Literal) :-
    (   text_number(Text, Number)
    ->  Literal = number(Number)
    ;   boolean(Text, Truth),
        Literal = boolean(Truth)
    ).

%!  text_number(+Text, -Number) is semidet.
%
%   Text is a decimal number as C++ writes them. Prolog's own syntax would also take 0'a or 1_000.

text_number(Text, Number) :-
    split_string(Text, "", " ", [Trimmed]),
    string_codes(Trimmed, Codes),
    phrase(signed_number(Number), Codes).

signed_number(Number) -->
    (   "-"
    ->  magnitude(Magnitude),
        { Number is -Magnitude }
    ;   magnitude(Number)
    ).

% Outside a script, a number may end in its point.
magnitude(Number) -->
    (   digits([Digit|Digits]), ".", eos
    ->  { phrase(unsigned_number(Whole), [Digit|Digits]),
          Number is float(Whole)
        }
    ;   unsigned_number(Number)
    ).

%!  unsigned_number(-Number)// is semidet.
%
%   A whole number beyond 64 bits is read as a float.

unsigned_number(Number) -->
    digits(Whole),
    fraction(Fraction),
    { Whole-Fraction \== []-[] },
    exponent(Exponent),
    (   { Fraction-Exponent == []-[],
          length(Whole, Length),
          Length =< 19,
          number_codes(Integer, Whole),
          Integer < 2**63
        }
    ->  { Number = Integer }
    ;   { append([`0`, Whole, `.`, Fraction, `0`, Exponent], Codes),
          catch(number_codes(Number, Codes), error(syntax_error(_), _), fail)
        }
    ).

fraction([Digit|Digits]) --> ".", digit(Digit), !, digits(Digits).
fraction([]) --> [].

exponent([0'e, Sign, Digit|Digits]) -->
    ( "e" ; "E" ),
    ( [Sign], { memberchk(Sign, `+-`) } ; { Sign = 0'+ } ),
    digit(Digit),
    !,
    digits(Digits).
exponent([]) --> [].
