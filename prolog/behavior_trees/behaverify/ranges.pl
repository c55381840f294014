:- module(bt_behaverify_ranges,
          [ wider_types/3               % +Declarations, +Writes, -Wider
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(lists), [max_list/2, min_list/2, reverse/2]).

/** <module> Room for values that leave their domain in the middle of a tick

BehaVerify checks a domain at the end of a tick, so `x := x + 1` may overshoot if a later statement
clamps it. Our engine checks every assignment. Interval arithmetic finds the integer variables that
may overshoot before their last write, and by how much. A range is `Low-High`.
*/

%!  wider_types(+Declarations:list, +Writes:list(pair), -Wider:assoc) is det.
%
%   Writes are `Key-Values` in the order of a tick. Wider has a type for each variable that needs
%   more room than it declares.

wider_types(Declarations, Writes, Wider) :-
    empty_assoc(Empty),
    reverse(Writes, Backwards),
    foldl(unless_last, Backwards, Empty-[], _-Early),
    (   Early == []
    ->  Wider = Empty
    ;   foldl(declared_range, Declarations, Empty, Declared),
        foldl(written, Early, Declared, Ranges),
        foldl(wider_type(Declared, Ranges), Declarations, Empty, Wider)
    ).

unless_last(Key-Values, Seen0-Early0, Seen-Early) :-
    (   get_assoc(Key, Seen0, _)
    ->  Seen-Early = Seen0-[Key-Values|Early0]
    ;   put_assoc(Key, Seen0, true, Seen),
        Early = Early0
    ).

declared_range(Declaration, Ranges0, Ranges) :-
    Declaration =.. [Kind, Key, Definition|_],
    (   ( Kind == var -> type_range(Definition, Range) ; range(Definition, Ranges0, Range) )
    ->  put_assoc(Key, Ranges0, Range, Ranges)
    ;   Ranges = Ranges0
    ).

type_range(between(Low, High), Low-High).
type_range(oneof(Values), Range) :-
    empty_assoc(None),
    range(Values, None, Range).
type_range(array(_, Type), Range) :-
    type_range(Type, Range).

written(Key-Values, Ranges0, Ranges) :-
    (   get_assoc(Key, Ranges0, _),
        range([Key|Values], Ranges0, Low-High),
        max(-Low, High) < 1 << 62
    ->  put_assoc(Key, Ranges0, Low-High, Ranges)
    ;   Ranges = Ranges0
    ).

wider_type(Declared, Ranges, Declaration, Wider0, Wider) :-
    (   Declaration = var(Key, Type0, _),
        get_assoc(Key, Ranges, Low-High),
        \+ get_assoc(Key, Declared, Low-High)
    ->  ( Type0 = array(Size, _) -> Type = array(Size, Cell) ; Type = Cell ),
        Cell = between(Low, High),
        put_assoc(Key, Wider0, Type, Wider)
    ;   Wider = Wider0
    ).

%   range(+Expression, +Ranges, -Range) fails if it cannot tell.

range(Expression, Ranges, Range) :-
    (   integer(Expression)
    ->  Range = Expression-Expression
    ;   atom(Expression)
    ->  get_assoc(Expression, Ranges, Range)
    ;   compound(Expression),
        compound_range(Expression, Ranges, Found)
    ->  Range = Found
    ).

compound_range([First|Others], Ranges, Range) :-
    range(First, Ranges, Range0),
    foldl(include_range(Ranges), Others, Range0, Range).
compound_range(any(Choices), Ranges, Range) :-
    ( Choices = between(Low, High) -> Range = Low-High ; range(Choices, Ranges, Range) ).
compound_range(nth0(_, Array), Ranges, Range) :-
    range(Array, Ranges, Range).
compound_range((Condition -> Then ; Else), Ranges, Range) :-
    assume(Condition, Ranges, IfTrue),
    assume(\+ Condition, Ranges, IfFalse),
    range(Then, IfTrue, ThenRange),
    include_range(IfFalse, Else, ThenRange, Range).
compound_range(-Operand, Ranges, Range) :-
    range(0 - Operand, Ranges, Range).
compound_range(abs(Operand), Ranges, Least-Most) :-
    range(Operand, Ranges, Low-High),
    Least is max(0, max(Low, -High)),
    Most is max(-Low, High).
compound_range(Dividend rem Divisor, Ranges, Least-Most) :-
    range(Dividend, Ranges, Low-High),
    range(abs(Divisor), Ranges, _-Modulus),
    Least is min(0, max(Low, 1 - Modulus)),
    Most is max(0, min(High, Modulus - 1)).
compound_range(Term, Ranges, Least-Most) :-
    Term =.. [Operator, Left, Right],
    memberchk(Operator, [+, -, *, //, min, max]),
    range(Left, Ranges, A-B),
    range(Right, Ranges, C-D),
    ( Operator == (//) -> C * D > 0 ; true ),
    findall(Corner,
            ( ( X = A ; X = B ), ( Y = C ; Y = D ),
              Operation =.. [Operator, X, Y],
              Corner is Operation
            ),
            Corners),
    min_list(Corners, Least),
    max_list(Corners, Most),
    max(-Least, Most) < 1 << 63.

include_range(Ranges, Expression, Low0-High0, Low-High) :-
    range(Expression, Ranges, Low1-High1),
    Low is min(Low0, Low1),
    High is max(High0, High1).

%   Without this, every guarded increment would seem to overshoot.
assume((First, Second), Ranges0, Ranges) :-
    !,
    assume(First, Ranges0, Ranges1),
    assume(Second, Ranges1, Ranges).
assume(Condition, Ranges0, Ranges) :-
    (   (   Condition = (\+ Test)
        ->  Test =.. [Denied, Key, Bound],
            opposite(Denied, Operator)
        ;   Condition =.. [Operator, Key, Bound]
        ),
        atom(Key),
        integer(Bound),
        get_assoc(Key, Ranges0, Range0),
        narrowed(Operator, Bound, Range0, Low-High),
        Low =< High
    ->  put_assoc(Key, Ranges0, Low-High, Ranges)
    ;   Ranges = Ranges0
    ).

opposite(<, >=).
opposite(>=, <).
opposite(>, =<).
opposite(=<, >).
opposite(=:=, =\=).
opposite(=\=, =:=).

narrowed(<, Bound, Low-High0, Low-High) :- High is min(High0, Bound - 1).
narrowed(=<, Bound, Low-High0, Low-High) :- High is min(High0, Bound).
narrowed(>, Bound, Low0-High, Low-High) :- Low is max(Low0, Bound + 1).
narrowed(>=, Bound, Low0-High, Low-High) :- Low is max(Low0, Bound).
narrowed(=:=, Bound, _, Bound-Bound).
narrowed(=\=, Bound, Bound-High, Low-High) :- Low is Bound + 1.
narrowed(=\=, Bound, Low-Bound, Low-High) :- High is Bound - 1.
