:- module(bt_btcpp_expressions,
          [ script_leaf/4,              % +Statements, +Use, +Context, -Leaf
            start_value/3               % +Type, +Written, -Value
          ]).
:- use_module(library(apply), [foldl/4, foldl/5]).
:- use_module(library(assoc), [get_assoc/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(values, [convert/3, loose_value/2, text_number/2, tolerance/1, unset/1]).

/** <module> Turn scripts into blackboard expressions

The context is a dict. Its `types` are from types.pl, and its `enumerators` are Name-Integer. Its
`watches` maps a key that nodes wait on to watch(Unseen, Count): an array of Count flags, which each
write raises.
*/

%!  script_leaf(+Statements, +Use, +Context, -Leaf) is det.
%
%   Leaf is a check/1 or update/1,2 that will `run` Statements, or `test` the last of them.

script_leaf([copy(To, From)], test, Context, Leaf) :-
    !,
    phrase(statement(Context, assign(To, From)), Copy),
    (   typed(From, Context, text, Source)
    ->  unset(Unset),
        Leaf = update([(Source \== Unset -> Copy)], (Source == Unset -> failure ; success))
    ;   Leaf = update(Copy)
    ).
% A value that blackboard_set/3 changed raises no flag, so the last one seen is kept as well.
script_leaf([watch(Key, Position, Seen)], test, Context, Leaf) :-
    !,
    get_assoc(Key, Context.watches, watch(Unseen, _)),
    Leaf = update([ let('::fresh', (nth1(Position, Unseen) ; Key \== Seen)),
                    nth1(Position, Unseen) := false,
                    Seen := Key
                  ],
                  ('::fresh' -> success ; failure)).
script_leaf(Statements, run, Context, update(Updates)) :-
    !,
    phrase(foldl(statement(Context), Statements), Updates).
script_leaf(Statements, test, Context, Leaf) :-
    once(append(Earlier, [Last], Statements)),
    (   Last = assign(Result, _)
    ->  Done = Statements
    ;   Done-Result = Earlier-Last
    ),
    phrase(foldl(statement(Context), Done), Updates),
    as(boolean, Result, Context, Test),
    (   Updates == []
    ->  Leaf = check(Test)
    ;   Leaf = update(Updates, (Test -> success ; failure))
    ).

%!  start_value(+Type, +Written, -Value) is det.
%
%   A key of Type starts as Value, if Written is [Literal] or, for one that is unset, [].

start_value(Type, [], Value) :-
    !,
    (   memberchk(Type-Zero, [boolean-false, integer-0, float-0.0])
    ->  Value = Zero
    ;   unset(Value)
    ).
start_value(Type, [Text], Value) :-
    (   memberchk(Type, [text, unknown])
    ->  Value = Text
    ;   convert(text, Text, Atom),
        as(Type, loose(Atom), none, Value)
    ).

statement(Context, assign(key(Key), Expression)) -->
    !,
    { typed(key(Key), Context, Type, _),
      facing_key(Type, Expression, Context, Value)
    },
    [Key := Value],
    tell_watchers(Key, Context).
statement(Context, unset(key(Key))) -->
    !,
    { typed(key(Key), Context, Type, _),
      start_value(Type, [], Value)
    },
    [Key := Value].
statement(Context, if(Condition, Then, Else)) -->
    { sub_term(assign(_, _), Then-Else) },
    !,
    { as(boolean, Condition, Context, Test),
      phrase(statement(Context, Then), IfTrue),
      phrase(statement(Context, Else), IfFalse)
    },
    [(Test -> IfTrue ; IfFalse)].
statement(Context, Expression) -->
    { typed(Expression, Context, _, _) }.

tell_watchers(Key, Context) -->
    (   { get_assoc(Key, Context.watches, watch(Unseen, Count)) }
    ->  { findall(true, between(1, Count, _), Raised) },
        [Unseen := Raised]
    ;   []
    ).

% Next to a key, text needs no quote/1 unless it could be taken for a key itself.
facing_key(Type, Expression, Context, Value) :-
    as(Type, Expression, Context, Value0),
    (   Value0 = quote(Text),
        \+ get_assoc(Text, Context.types, _),
        \+ sub_atom(Text, _, _, _, '::')
    ->  Value = Text
    ;   Value = Value0
    ).

%   as(+Type, +Expression, +Context, -Value): Expression, converted as scripts do unasked.

as(text, loose(Text), _, quote(Text)) :-
    !.
as(Type, Expression, Context, Value) :-
    typed(Expression, Context, Found, Value0),
    coerced(Found, Type, Value0, Value).

coerced(Type, Type, Value, Value) :- !.
coerced(boolean, _, true, 1) :- !.
coerced(boolean, _, false, 0) :- !.
coerced(boolean, _, Test, (Test -> 1 ; 0)) :- !.
coerced(_, boolean, Number, Number =\= 0) :- !.
coerced(float, integer, Number, integer(Number)) :- !.
coerced(_, _, Value, Value).

wider(A, B, Type) :-
    member(Type, [text, float, integer, boolean]),
    ( A == Type ; B == Type ),
    !.

%   typed(+Expression, +Context, -Type, -Value): Type is boolean, integer, float or text.

typed(number(Number), _, Type, Number) :-
    (   integer(Number)
    ->  Type = integer
    ;   Type = float
    ).
typed(boolean(Truth), _, boolean, Truth).
typed(text(Text), _, text, quote(Text)).
typed(loose(Text), Context, Type, Value) :-
    loose_value(Text, Literal),
    typed(Literal, Context, Type, Value).
typed(key(Key), Context, Type, Key) :-
    get_assoc(Key, Context.types, Found),
    (   Found == unknown
    ->  Type = text
    ;   Type = Found
    ).
typed(if(Condition, Then, Else), Context, Type, (Test -> IfTrue ; IfFalse)) :-
    as(boolean, Condition, Context, Test),
    alike(boolean, Then, Else, Context, Type, IfTrue, IfFalse).
typed(matches(A, B), Context, boolean, Test) :-
    (   match(A, B, Context, Found)
    ->  Test = Found
    ;   Test = false
    ).
typed(prefix(Operator, Operand), Context, Type, Value) :-
    prefix(Operator, Operand, Context, Type, Value).
typed(infix(Operator, A, B), Context, Type, Value) :-
    once(infix(Operator, A, B, Context, Type, Value)).

% Both operands in one type, which is Least or wider.
alike(Least, A, B, Context, Type, Left, Right) :-
    typed(A, Context, TypeA, Left0),
    typed(B, Context, TypeB, Right0),
    wider(TypeA, TypeB, Wider),
    wider(Least, Wider, Type),
    coerced(TypeA, Type, Left0, Left),
    coerced(TypeB, Type, Right0, Right).

prefix(!, Operand, Context, boolean, \+ Test) :-
    as(boolean, Operand, Context, Test).
prefix(-, Operand, Context, Type, Value) :-
    alike(integer, Operand, number(0), Context, Type, Number, _),
    (   number(Number)
    ->  Value is -Number
    ;   Value = -Number
    ).
prefix(~, Operand, Context, integer, \ Bits) :-
    typed(Operand, Context, Type, Number),
    (   Type == float
    ->  Bits = truncate(Number)
    ;   coerced(Type, integer, Number, Bits)
    ).

infix(==, A, B, Context, boolean, Test) :-
    equality(A, B, Context, Test).
infix('!=', A, B, Context, boolean, Test) :-
    equality(A, B, Context, Equal),
    (   memberchk(Equal-Unequal, [(L =:= R)-(L =\= R), (L == R)-(L \== R)])
    ->  Test = Unequal
    ;   Test = (\+ Equal)
    ).
infix(/, A, B, Context, float, Left / Right) :-
    alike(integer, A, B, Context, Type, Left0, Right),
    (   Type == float
    ->  Left = Left0
    ;   Left = float(Left0)
    ).
infix(Operator, A, B, Context, Type, Value) :-
    memberchk(Operator-Name-Type,
              [&& - (',')-boolean, '||'-(;)-boolean, & - (/\)-integer, '|'-(\/)-integer,
               (^)-(xor)-integer]),
    as(Type, A, Context, Left),
    as(Type, B, Context, Right),
    Value =.. [Name, Left, Right].
infix(Operator, A, B, Context, Type, Value) :-
    alike(integer, A, B, Context, Numbers, Left, Right),
    (   memberchk(Operator-Name, [(<)-(<), (>)-(>), (<=)-(=<), (>=)-(>=)])
    ->  Type = boolean
    ;   Name-Type = Operator-Numbers
    ),
    Value =.. [Name, Left, Right].

equality(text(Text), Other, Context, Test) :-
    Other \= text(_),
    !,
    equality(Other, text(Text), Context, Test).
equality(Other, text(Text), Context, Test) :-
    !,
    typed(Other, Context, Type, Value),
    (   Type \== text
    ->  typed(loose(Text), Context, LiteralType, Literal),
        same(Type, Value, LiteralType, Literal, Test)
    ;   Other = key(_)
    ->  facing_key(text, text(Text), Context, Literal),
        Test = (Value == Literal)
    ;   Test = (Value == quote(Text))
    ).
equality(A, B, Context, Test) :-
    typed(A, Context, TypeA, Left),
    typed(B, Context, TypeB, Right),
    same(TypeA, Left, TypeB, Right, Test).

same(TypeA, Left0, TypeB, Right0, Test) :-
    wider(TypeA, TypeB, Type),
    coerced(TypeA, Type, Left0, Left),
    coerced(TypeB, Type, Right0, Right),
    (   Type == float
    ->  tolerance(Tolerance),
        Test = (abs(Left - Right) =< Tolerance)
    ;   Type == integer
    ->  Test = (Left =:= Right)
    ;   Test = (Left == Right)
    ).

% A Switch compares as text, and then as numbers or names of enumerators. Fails if the two can never
% match.
match(loose(A), loose(B), Context, true) :-
    (   A == B
    ;   case_number(A, Context, X),
        case_number(B, Context, Y),
        X =:= Y
    ).
match(loose(Text), key(Key), Context, Test) :-
    match(key(Key), loose(Text), Context, Test).
match(key(Key), loose(Text), Context, Test) :-
    (   typed(key(Key), Context, text, _)
    ->  equality(key(Key), text(Text), Context, AsText),
        findall(Value, same_case(Text, Context, Value), Values),
        foldl(or_equal(Key), Values, AsText, Test)
    ;   case_number(Text, Context, Number),
        equality(key(Key), number(Number), Context, Test)
    ).
match(key(A), key(B), Context, Test) :-
    typed(key(A), Context, TypeA, _),
    typed(key(B), Context, TypeB, _),
    (   TypeA-TypeB == text-text
    ->  unset(Unset),
        Test = (A \== Unset, A == B)
    ;   \+ memberchk(text, [TypeA, TypeB]),
        equality(key(A), key(B), Context, Test)
    ).

case_number(Text, Context, Number) :-
    (   memberchk(Text-Value, Context.enumerators)
    ->  Number = Value
    ;   text_number(Text, Number)
    ).

% What else a key of type `any` may hold that matches the case Text.
same_case(Text, Context, Value) :-
    case_number(Text, Context, Number),
    (   member(Type, [integer, float]),
        convert(Type, Number, Value)
    ;   member(Name-Integer, Context.enumerators),
        Integer =:= Number,
        ( Other = Name ; convert(text, Integer, Other) ),
        Other \== Text,
        Value = quote(Other)
    ).

or_equal(Key, Value, Test, (Test ; Key == Value)).
