:- module(bt_core_values,
          [ stored_value/4,             % +Id, +Offset, +Type, -Value
            rebuilt/3,                  % +Value, +IR, -Same
            value_ir/2,                 % +Value, -IR
            value_type/2,               % +Value, -Type
            coerce/4,                   % +Sort, +Expression, +Value, -IR
            as_symbol/3,                % +Value, -IR, -Atoms
            join/4,                     % +Expression, +Values, :Combine, -Value
            items/2,                    % +Array, -Values
            element/4,                  % +Array, +Index, +First, -Value
            draws/1                     % +IR
          ]).
:- use_module(types, [element_count/2, type_symbols/2]).
:- autoload(library(apply), [maplist/2, maplist/3, maplist/4]).
:- autoload(library(error), [type_error/2, domain_error/2]).
:- autoload(library(lists), [append/2, nth0/3, numlist/3]).
:- autoload(library(occurs), [sub_term/2]).

/** <module> Typed values

What the type checker knows about an expression. IR is described in expressions.pl.

  | boolean(IR), integer(IR), float(IR), term(IR) | A scalar |
  | symbol(IR, Atoms) | One of an ordered set of atoms |
  | number(IntegerIR, FloatIR) | Such as `x / 2`: the first faults if Prolog's answer is a float |
  | stored(Id, Offset, Type) | An array that is part of a variable |
  | items(Values) | A list of expressions |
*/

:- meta_predicate join(+, +, 2, -).

%!  stored_value(+Id, +Offset, +Type, -Value) is det.
%
%   Value is the part of variable Id that starts at Offset and has Type.

stored_value(Id, Offset, array(Size, Type), Value) => Value = stored(Id, Offset, array(Size, Type)).
stored_value(Id, Offset, boolean, Value) => Value = boolean(load(Id, Offset)).
stored_value(Id, Offset, float, Value) => Value = float(load(Id, Offset)).
stored_value(Id, Offset, any, Value) => Value = term(load(Id, Offset)).
stored_value(Id, Offset, Type, Value), type_symbols(Type, Atoms), Atoms \== [] =>
    Value = symbol(load(Id, Offset), Atoms).
stored_value(Id, Offset, _, Value) => Value = integer(load(Id, Offset)).

%!  value_ir(+Scalar, -IR) is semidet.
%!  rebuilt(+Scalar, +IR, -Same) is semidet.
%!  value_type(+Scalar, -Type) is semidet.
%
%   How a scalar is kept in a temporary or a derived variable: a number becomes a float.

value_ir(Value, IR) :-
    scalar(Value, IR, _, _, _).

rebuilt(Value, IR, Same) :-
    scalar(Value, _, _, IR, Same).

value_type(Value, Type) :-
    scalar(Value, _, Type, _, _).

scalar(boolean(IR),       IR, boolean,      New, boolean(New)).
scalar(integer(IR),       IR, integer,      New, integer(New)).
scalar(float(IR),         IR, float,        New, float(New)).
scalar(number(_, IR),     IR, float,        New, float(New)).
scalar(term(IR),          IR, any,          New, term(New)).
scalar(symbol(IR, Atoms), IR, oneof(Atoms), New, symbol(New, Atoms)).

%!  coerce(+Sort, +Expression, +Value, -IR) is det.
%
%   Sort is `boolean`, `integer`, `float` or `term`.
%
%   @error type_error(Type, Expression) if Value cannot be of that sort.

coerce(boolean, _, boolean(IR0), IR) => IR = IR0.
coerce(integer, _, integer(IR0), IR) => IR = IR0.
coerce(integer, _, number(IR0, _), IR) => IR = IR0.
coerce(float, _, float(IR0), IR) => IR = IR0.
coerce(float, _, number(_, IR0), IR) => IR = IR0.
coerce(float, _, integer(int(N)), IR) => Float is float(N), IR = float(Float).
coerce(float, _, integer(IR0), IR) => IR = apply(float, [IR0]).
coerce(term, _, term(IR0), IR) => IR = IR0.
coerce(float, Expression, _, _) => type_error(number, Expression).
coerce(Sort, Expression, _, _) => type_error(Sort, Expression).

%!  as_symbol(+Value, -IR, -Atoms:ordset) is semidet.
%
%   A `oneof` may have `true` and `false` among its atoms.

as_symbol(symbol(IR, Atoms), IR, Atoms).
as_symbol(boolean(bool(Atom)), symbol(Atom), [Atom]).

%!  join(+Expression, +Values:list, :Combine, -Value) is det.
%
%   Value is one of the scalars Values, and call(Combine, IRs, IR) says how that one is picked.

join(Expression, Values, Combine, Value) :-
    (   common_sort(Values, Sort)
    ->  join(Sort, Expression, Values, Combine, Value)
    ;   type_error(alternatives_of_one_type, Expression)
    ).

join(symbol, _, Values, Combine, Value) =>
    maplist(as_symbol, Values, IRs, Sets),
    append(Sets, All),
    sort(All, Atoms),
    call(Combine, IRs, IR),
    Value = symbol(IR, Atoms).
join(number, Expression, Values, Combine, Value) =>
    join(integer, Expression, Values, Combine, integer(Exact)),
    join(float, Expression, Values, Combine, float(Real)),
    Value = number(Exact, Real).
join(Sort, Expression, Values, Combine, Value) =>
    maplist(coerce(Sort, Expression), Values, IRs),
    call(Combine, IRs, IR),
    Value =.. [Sort, IR].

common_sort(Values, Sort) :-
    maplist(value_sort, Values, All),
    sort(All, Sorts),
    (   Sorts = [Sort]
    ->  \+ memberchk(Sort, [stored, items])
    ;   Sorts == [integer, number]
    ->  Sort = number
    ;   maplist(is_numeric, Sorts)
    ->  Sort = float
    ;   maplist(as_symbol, Values, _, _)
    ->  Sort = symbol
    ).

value_sort(Value, Sort) :-
    functor(Value, Sort, _).

is_numeric(Sort) :-
    memberchk(Sort, [integer, number, float]).

%!  items(+Array, -Values:list) is semidet.
%
%   Fails for a scalar.

items(items(Values), Values).
items(stored(Id, Offset, array(Size, Type)), Values) :-
    (   draws(Offset)                   % each item would draw again
    ->  domain_error(index_without_draws, any)
    ;   Last is Size - 1,
        numlist(0, Last, Positions),
        maplist(item(stored(Id, Offset, array(Size, Type))), Positions, Values)
    ).

item(Array, Position, Value) :-
    element(Array, int(Position), 0, Value).

%!  element(+Array, +Index, +First:integer, -Value) is semidet.
%
%   Index is the IR of a position, counted from First. Fails if Array is a scalar.

element(stored(Id, Offset0, array(Size, Type)), Index, First, Value) :-
    position(Id, Index, First, Size, Position),
    element_count(Type, Stride),
    folded(*, Position, int(Stride), Step),
    folded(+, Offset0, Step, Offset),
    stored_value(Id, Offset, Type, Value).
element(items(Values), Index, First, Value) :-
    length(Values, Size),
    position(0, Index, First, Size, Position),
    (   Position = int(N)
    ->  nth0(N, Values, Value)
    ;   join(nth0, Values, selection(Position), Value)
    ).

selection(Position, IRs, select(Position, IRs)).

position(_, int(N), First, Size, Position), N >= First, N - First < Size =>
    Offset is N - First,
    Position = int(Offset).
position(Id, Index, First, Size, Position) =>
    Position = index(Id, Index, First, Size).

folded(Op, int(A), int(B), IR) => Sum =.. [Op, A, B], N is Sum, IR = int(N).
folded(*, A, int(1), IR) => IR = A.
folded(+, int(0), B, IR) => IR = B.
folded(Op, A, B, IR) => IR = apply(Op, [A, B]).

%!  draws(+IR) is semidet.

draws(IR) :-
    sub_term(Part, IR),
    subsumes_term(choose(_, _), Part),
    !.
