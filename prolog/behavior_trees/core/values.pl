:- module(bt_core_values,
          [ stored_value/4,             % +Id, +Offset, +Type, -Value
            value_ir/2,                 % +Value, -IR
            value_type/2,               % +Value, -Type
            coerce/4,                   % +Sort, +Expression, +Value, -IR
            as_symbol/3,                % +Value, -IR, -Atoms
            join/4,                     % +Expression, +Values, :Combine, -Value
            items/2,                    % +Array, -Values
            element/4,                  % +Array, +Index, +First, -Value
            bound_value/2,              % +Number, -Value
            is_exact/2,                 % +Value, -Test
            by_exactness/4,             % +Values, +IfIntegers, +Otherwise, -IR
            late_numbers/2,             % +Values, -Numbers
            kept/4,                     % +Scalar, +Temporary, -IR, -Kept
            draws/1                     % +IR
          ]).
:- use_module(types, [element_count/2, type_symbols/2]).
:- use_module(library(apply), [convlist/3, maplist/2, maplist/3, maplist/4]).
:- use_module(library(error), [type_error/2, domain_error/2]).
:- use_module(library(lists), [append/2, append/3, member/2, nth0/3, numlist/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(ordsets), [ord_subset/2]).

/** <module> Typed values

What the type checker knows about an expression. IR is described in expressions.pl.

  | boolean(IR), integer(IR), float(IR), term(IR) | A scalar |
  | symbol(IR, Atoms) | One of an ordered set of atoms |
  | number(IntegerIR, FloatIR) | Such as `x / 2`: the first faults if Prolog's answer is a float |
  | stored(Id, Offset, Type) | An array that is part of a variable |
  | items(Values) | A list of expressions |
  | late(Numbers, Forms) | Its sort depends on the bound Prolog variables with these Numbers |

Forms has `Sort-IR` for each sort as which a late value can be read, and the place where it is used
picks one. That IR faults if a variable turns out to be of another sort.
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
%!  value_type(+Scalar, -Type) is semidet.
%
%   How a scalar is kept in a temporary or a derived variable: a number becomes a float.

value_ir(Value, IR) :-
    scalar(Value, IR, _, _, _).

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
%   Sort is `boolean`, `integer`, `float`, `status` or `term`, or for a late value `symbol`.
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
coerce(Sort, _, late(_, Forms), IR), memberchk(Sort-Form, Forms) => IR = Form.
coerce(status, _, symbol(IR0, Atoms), IR), ord_subset(Atoms, [failure, running, success]) =>
    IR = IR0.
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
    (   memberchk(late(_, _), Values),
        convlist(joined_form(Values, Combine), [integer, float, boolean, symbol, status, term],
                 Forms),
        Forms \== []
    ->  late_numbers(Values, Numbers),
        Value = late(Numbers, Forms)
    ;   common_sort(Values, Sort)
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

joined_form(Values, Combine, Sort, Sort-IR) :-
    maplist(form(Sort), Values, IRs),
    call(Combine, IRs, IR).

form(symbol, Value, IR), as_symbol(Value, IR0, _) => IR = IR0.
form(term, Value, IR), value_ir(Value, Constant), Constant =.. [Form, Term],
        memberchk(Form, [int, float, bool, symbol]) =>
    IR = term(Term).
form(Sort, Value, IR) => catch(coerce(Sort, _, Value, IR), error(type_error(_, _), _), fail).

common_sort(Values, Sort) :-
    maplist(value_sort, Values, All),
    sort(All, Sorts),
    (   Sorts = [Sort]
    ->  \+ memberchk(Sort, [stored, items, late])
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
    (   draws(Id-Offset)                % each item would draw again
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

%!  bound_value(+Number:integer, -Value) is det.
%
%   Value is that of the Prolog variable which the compiler has replaced by `'$bound'(Number)`.

bound_value(N, late([N], Forms)) :-
    findall(Sort-bound(N, Sort), member(Sort, [integer, float, boolean, symbol, status, term]),
            Forms).

%!  is_exact(+Value, -Test) is semidet.
%
%   Value is an integer whenever the IR Test holds. Fails if it never is one for certain.

is_exact(integer(_), bool(true)).
is_exact(late(Numbers, Forms), all(Tests)) :-
    memberchk(integer-_, Forms),
    findall(bound_is(N, integer), member(N, Numbers), Tests).

%!  by_exactness(+Values:list, +IfIntegers, +Otherwise, -IR) is det.
%
%   IR computes with integers if all Values turn out to be, since a float has only 53 bits.

by_exactness(Values, IfIntegers, Otherwise, cases([all(Tests), IfIntegers, Otherwise])) :-
    maplist(is_exact, Values, Tests).

%!  late_numbers(+Values:list, -Numbers:ordset) is det.

late_numbers(Values, Numbers) :-
    findall(N, ( member(late(Some, _), Values), member(N, Some) ), All),
    sort(All, Numbers).

%!  kept(+Scalar, +Temporary, -IR, -Kept) is semidet.
%
%   A `let` stores IR in Temporary, and its name then has the value Kept.

kept(Value, _, IR, Kept), Value = late([N], _), bound_value(N, Plain), Plain == Value =>
    IR = int(0),                        % a binding does not change within a leaf
    Kept = Value.
kept(late(Numbers, [integer-Exact, float-Real|_]), Temporary, IR, Kept) =>
    Values = [late(Numbers, [integer-Exact])],
    by_exactness(Values, Exact, Real, IR),
    findall([not(bound_is(N, integer)), bound(N, integer)], member(N, Numbers), Faults),
    append(Faults, Cases0),
    append(Cases0, [Temporary], Cases),
    by_exactness(Values, apply(float, [Temporary]), Temporary, AsFloat),
    Kept = late(Numbers, [integer-cases(Cases), float-AsFloat]).
kept(late(Numbers, Forms), Temporary, IR, Kept), memberchk(status-Status, Forms) =>
    IR = Status,
    Kept = late(Numbers, [symbol-Temporary, status-Temporary]).
kept(late(Numbers, [Sort-Form|_]), Temporary, IR, Kept) =>
    IR = Form,
    Kept = late(Numbers, [Sort-Temporary]).
kept(Value, Temporary, IR, Kept) =>
    scalar(Value, IR, _, Temporary, Kept).

%!  draws(+IR) is semidet.

draws(IR) :-
    sub_term(Part, IR),
    compound(Part),
    compound_name_arity(Part, Name, _),
    memberchk(Name, [choose, weighted, maybe, uniform, normal]),
    !.
