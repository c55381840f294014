:- module(bt_core_arithmetic,
          [ is_function/2,              % +Name, +Arity
            function_value/4,           % +Name, +Arguments, +Values, -Value
            comparison_value/4,         % +Name, +Arguments, +Values, -Value
            numeric_constant/2          % +Atom, -Value
          ]).
:- use_module(values, [coerce/4, is_exact/2, by_exactness/4, late_numbers/2]).
:- use_module(library(apply), [maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [member/2]).

/** <module> The types of Prolog's arithmetic

The operations themselves are in `cpp/engine/arithmetic.cpp`, where those on floats have a leading
`f`.
*/

%!  is_function(+Name:atom, +Arity:integer) is semidet.

is_function(Name, Arity) :-
    function(Name, Arity, _, _),
    !.

% function(Name, Arity, Class, Operation). A function of class `either` gives an integer on
% integers, and one of class `inexact` does so if it can.
function(+, 2, either, +).
function(-, 2, either, -).
function(*, 2, either, *).
function(-, 1, either, neg).
function(min, 2, either, min).
function(max, 2, either, max).
function(abs, 1, either, abs).
function(sign, 1, either, sign).
function(/, 2, inexact, /).
function(^, 2, inexact, **).
function(**, 2, inexact, **).
function(+, 1, identity, none).
function(float, 1, conversion, none).
function(integer, 1, rounding, round).
function(atan, 2, float, atan2).
function(log, 2, logarithm, none).
function(Name, 2, integer, Name) :-
    memberchk(Name, [//, div, rem, mod, gcd, <<, >>, /\, \/, xor]).
function(\, 1, integer, \).
function(Name, 1, rounding, Name) :-
    memberchk(Name, [truncate, round, floor, ceiling]).
function(Name, 1, float, Name) :-
    memberchk(Name, [ sqrt, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, exp, log, log2,
                      log10, float_integer_part, float_fractional_part
                    ]).
function(Name, 2, float, Name) :-
    memberchk(Name, [atan2, copysign]).

%!  function_value(+Name:atom, +Arguments:list, +Values:list, -Value) is det.
%
%   Values are those of the expressions Arguments, which errors name.

function_value(Name, Arguments, Values, Value) :-
    length(Values, Arity),
    once(function(Name, Arity, Class, Operation)),
    value(Class, Operation, Arguments, Values, Value).

value(integer, Operation, Arguments, Values, Value) =>
    maplist(coerce(integer), Arguments, Values, IRs),
    Value = integer(apply(Operation, IRs)).
value(float, Operation, Arguments, Values, Value) =>
    maplist(coerce(float), Arguments, Values, IRs),
    atom_concat(f, Operation, OnFloats),
    Value = float(apply(OnFloats, IRs)).
value(either, Operation, Arguments, Values, Value), maplist(is_integer, Values) =>
    value(integer, Operation, Arguments, Values, Value).
value(inexact, **, Arguments, [integer(Base), integer(int(N))], Value), N >= 0 =>
    value(integer, **, Arguments, [integer(Base), integer(int(N))], Value).
value(Class, Operation, Arguments, Values, Value), maplist(is_exact, Values, _),
        ( Class == either ; Operation == **, Values = [_, integer(int(N))], N >= 0 ) =>
    value(integer, Operation, Arguments, Values, integer(Exact)),
    value(float, Operation, Arguments, Values, float(Real)),
    late_numbers(Values, Numbers),
    Value = late(Numbers, [integer-Exact, float-Real]).
value(Class, Operation, Arguments, Values, Value), memberchk(Class, [either, inexact]) =>
    value(float, Operation, Arguments, Values, float(Real)),
    (   member(Operand, Values),
        is_float(Operand)
    ->  Value = float(Real)
    ;   value(integer, Operation, Arguments, Values, integer(Exact)),
        Value = number(Exact, Real)
    ).
value(rounding, _, _, [integer(IR)], Value) =>
    Value = integer(IR).
value(rounding, Operation, Arguments, Values, Value), Values = [late(_, [integer-Exact|_])] =>
    value(float, Operation, Arguments, Values, float(Rounded)),
    by_exactness(Values, Exact, Rounded, IR),
    Value = integer(IR).
value(rounding, Operation, Arguments, Values, Value) =>
    value(float, Operation, Arguments, Values, float(IR)),
    Value = integer(IR).
value(identity, _, [Argument], [Number], Value) =>
    coerce(float, Argument, Number, _),
    Value = Number.
value(conversion, _, [Argument], [Number], Value) =>
    coerce(float, Argument, Number, IR),
    Value = float(IR).
value(logarithm, _, Arguments, Values, Value) =>
    maplist(coerce(float), Arguments, Values, [Base, Power]),
    Value = float(apply('f/', [apply(flog, [Power]), apply(flog, [Base])])).

is_integer(integer(_)).

is_float(float(_)).
is_float(late(_, [float-_|_])).

%!  comparison_value(+Name:atom, +Arguments:list, +Values:list, -Value) is det.

comparison_value(Name, Arguments, Values, boolean(IR)) :-
    (   Values = [integer(Left), integer(Right)]
    ->  comparison(Name, Left, Right, IR)
    ;   maplist(coerce(float), Arguments, Values, Floats),
        comparison(Name, apply(fcompare, Floats), int(0), OnFloats),
        (   maplist(is_exact, Values, _)
        ->  maplist(coerce(integer), Arguments, Values, [Left, Right]),
            comparison(Name, Left, Right, OnIntegers),
            by_exactness(Values, OnIntegers, OnFloats, IR)
        ;   IR = OnFloats
        )
    ).

comparison(<,   A, B, less(A, B)).
comparison(>,   A, B, less(B, A)).
comparison(=<,  A, B, not(less(B, A))).
comparison(>=,  A, B, not(less(A, B))).
comparison(=:=, A, B, equal(A, B)).
comparison(=\=, A, B, not(equal(A, B))).

%!  numeric_constant(+Atom, -Value) is semidet.

numeric_constant(Atom, float(float(Float))) :-
    memberchk(Atom, [pi, e, inf, epsilon]),
    Float is Atom.
