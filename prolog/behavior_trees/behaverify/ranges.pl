:- module(bt_behaverify_ranges,
          [ wider_types/3               % +Declarations, +Writes, -Wider
          ]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(lists), [reverse/2]).
:- use_module('../core/library_api', [interval_hull/2, operation_interval/3]).

/** <module> Wider types for variables that leave their domain in the middle of a tick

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
    (   ( Kind == var -> type_range(Definition, Range) ; range(Ranges0, Definition, Range) )
    ->  put_assoc(Key, Ranges0, Range, Ranges)
    ;   Ranges = Ranges0
    ).

type_range(between(Low, High), Low-High).
type_range(oneof(Values), Range) :-
    empty_assoc(None),
    range(None, Values, Range).
type_range(array(_, Type), Range) :-
    type_range(Type, Range).

written(Key-Values, Ranges0, Ranges) :-
    (   get_assoc(Key, Ranges0, _),
        range(Ranges0, [Key|Values], Low-High),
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

%   range(+Ranges, +Expression, -Range) fails if it cannot tell.

range(_, Integer, Range), integer(Integer) =>
    Range = Integer-Integer.
range(Ranges, Key, Range), atom(Key) =>
    get_assoc(Key, Ranges, Range).
range(Ranges, [First|Others], Range) =>
    maplist(range(Ranges), [First|Others], Each),
    interval_hull(Each, Range).
range(_, any(between(Low, High)), Range) =>
    Range = Low-High.
range(Ranges, any(Choices), Range) =>
    range(Ranges, Choices, Range).
range(Ranges, nth0(_, Array), Range) =>
    range(Ranges, Array, Range).
range(Ranges, (Condition -> Then ; Else), Range) =>
    assume(Condition, Ranges, IfTrue),
    assume(\+ Condition, Ranges, IfFalse),
    maplist(range, [IfTrue, IfFalse], [Then, Else], Each),
    interval_hull(Each, Range).
range(Ranges, Term, Range) =>
    Term =.. [Operator|Operands],
    maplist(range(Ranges), Operands, Each),
    \+ ( Operator == (//), Each = [_, Least-Most], Least * Most =< 0 ),
    operation_interval(Operator, Each, Low-High),
    max(-Low, High) < 1 << 63,
    Range = Low-High.

%   Narrows a variable by a condition on it, or every guarded increment would seem to overshoot.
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
