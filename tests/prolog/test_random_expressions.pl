:- module(test_random_expressions, []).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(plunit)).
:- use_module(library(random), [random_between/3, random_member/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/rounds, [rounds/2]).

/** <module> Native expressions give what is/2 gives

Where Prolog raises an error, or a step of its result leaves 64 bits, the engine must raise too.
A quotient or power of integers may be either kind of number: as a `whole` it is stored in an
integer, and as a `ratio` it is used as a float, which is exact only up to 2^53.
*/

% Every operand is a leaf at depth 1, which tries each operation on the awkward numbers.
expression(Type, Depth, Expression) :-
    Depth > 0,
    findall(Form, form(Type, Form), Forms),
    random_member(Shape, Forms),
    !,
    Shape =.. [Name|Types],
    maplist(operand(Depth), Types, Operands),
    combine(Name, Operands, Expression).
expression(Type, _, Leaf) :-
    leaf(Type, Leaf).

operand(Depth, Type0, Operand) :-
    (   Type0 == number
    ->  random_member(Type, [integer, integer, float, float, ratio])
    ;   Type = Type0
    ),
    Deepest is Depth - 1,
    random_between(0, Deepest, Below),
    expression(Type, Below, Operand).

combine(if, [Test, Then, Else], (Test -> Then ; Else)) :-
    !.
combine(atan2, Operands, atan2(Y, X)) :-
    !,
    maplist(atan2_operand, Operands, [Y, X]).
combine(Name, Operands, Expression) :-
    Expression =.. [Name|Operands].

% A ratio of zero may be -0.0 where Prolog has the integer 0. Only atan2 could tell.
atan2_operand(Operand, Operand + 0.0) :-
    member(Ratio, [_ / _, _ ** _, _ ^ _]),
    sub_term(Ratio, Operand),
    !.
atan2_operand(Operand, Operand).

form(integer, Form) :-
    member(Name, [+, -, *, //, mod, rem, div, min, max, /\, \/, xor, gcd]),
    Form =.. [Name, integer, integer].
form(integer, Form) :-
    member(Name, [-, +, abs, sign, \]),
    Form =.. [Name, integer].
form(integer, Form) :-
    member(Name, [truncate, round, floor, ceiling, integer]),
    Form =.. [Name, number].
form(integer, Form) :-
    member(Form, [integer << small, integer >> small, integer ^ natural, small ** natural]).
form(float, Form) :-
    member(Name, [+, -, *, /, min, max, **, ^, atan2]),
    member(Form0, [f(float, number), f(number, float)]),
    Form0 =.. [_|Types],
    Form =.. [Name|Types].
form(float, Form) :-
    member(Name, [-, abs, sign]),
    Form =.. [Name, float].
form(float, Form) :-
    member(Name, [float, sqrt, sin, cos, tan, asin, acos, atan, exp, log]),
    Form =.. [Name, number].
form(whole, Form) :-
    member(Form, [integer / integer, integer ** small, integer ^ small]).
form(ratio, Form) :-
    member(Form, [small / small, small ** tiny, small ^ tiny, ratio + small, -ratio]).
form(boolean, Form) :-
    member(Name, [<, =<, >, >=, =:=, =\=]),
    Form =.. [Name, number, number].
form(boolean, Form) :-
    member(Form, [ (boolean, boolean), (boolean ; boolean), \+ boolean,
                   integer == integer, integer \== integer
                 ]).
form(small, small + small).
form(Type, if(boolean, Type, Type)) :-
    \+ memberchk(Type, [natural, tiny]).

leaf(integer, Leaf) :-
    value(integer, Value),
    random_member(Leaf, [i, j, Value]).
leaf(small, Leaf) :-
    value(small, Value),
    random_member(Leaf, [k, Value]).
leaf(float, Leaf) :-
    value(float, Value),
    random_member(Leaf, [f, g, f, g, Value, Value, pi, e]).
leaf(natural, Leaf) :-
    random_member(Leaf, [0, 1, 2, 3, 39, 63, 64]).
leaf(tiny, Leaf) :-
    random_member(Leaf, [-2, -1, 0, 2, k mod 3, k rem 3]).
leaf(whole, Leaf) :-
    leaf(integer, Leaf).
leaf(ratio, Leaf) :-
    leaf(small, Leaf).
leaf(boolean, Leaf) :-
    random_member(Leaf, [p, true, false]).

value(integer, Value) :-
    random_between(-20, 20, Small),
    random_member(Edge, [ 0, 1, -1, 0x7fffffffffffffff, -0x8000000000000000, 0x7fffffff,
                          -0x80000000, 0x100000000, 0x20000000000001, 3037000500
                        ]),
    random_member(Value, [Small, Small, Edge]).
value(small, Value) :-
    random_member(Value, [-64, -2, -1, 0, 0, 1, 1, 2, 3, 7, 62, 63, 64, 65]).
value(float, Value) :-
    random_between(-40, 40, Quarters),
    Small is Quarters / 4.0,
    random_member(Edge, [ 0.0, -0.0, 0.1, 0.49999999999999994, 1.0e308, -1.0e308, 5.0e-324,
                          9007199254740992.0, 9223372036854775808.0, -9223372036854775808.0
                        ]),
    random_member(Value, [Small, Small, Edge]).
value(boolean, Value) :-
    random_member(Value, [true, false]).

variables([ var(i, integer, I), var(j, integer, J), var(k, integer, K), var(f, float, F),
            var(g, float, G), var(p, boolean, P)
          ]) :-
    maplist(value, [integer, integer, small, float, float, boolean], [I, J, K, F, G, P]).

% is/2 one step at a time, so that a big integer is noticed even where a later step shrinks it.
evaluate(Variables, Name, Value) :-
    atom(Name),
    memberchk(var(Name, _, Value0), Variables),
    !,
    Value = Value0.
evaluate(Variables, Control, Value) :-
    control(Control, Test, Then, Else),
    !,
    (   evaluate(Variables, Test, true)
    ->  evaluate(Variables, Then, Value)
    ;   evaluate(Variables, Else, Value)
    ).
evaluate(Variables, Expression, Value) :-
    Expression =.. [Name|Operands],
    maplist(evaluate(Variables), Operands, Values),
    Step =.. [Name|Values],
    (   memberchk(Name, [true, false, <, =<, >, >=, =:=, =\=, ==, \==])
    ->  (   call(Step)
        ->  Value = true
        ;   Value = false
        )
    ;   exactly(Step, Exact),
        Value0 is Exact,
        (   integer(Value0)
        ->  must_be(between(-0x8000000000000000, 0x7fffffffffffffff), Value0)
        ;   true
        ),
        Value = Value0
    ).

% SWI-Prolog 9.0 rounds the float 2^63 to 2^63-1.
exactly(Step, round(rational(Number))) :-
    memberchk(Step, [round(Number), integer(Number)]),
    !.
% It also raises SIGFPE on dividing the least integer by -1.
exactly(Number / -1, -Number) :-
    !.
% The engine's types are static: max(2, 1.5) is 2.0, where Prolog gives 2.
exactly(Step, float(Step)) :-
    Step =.. [Name, Left, Right],
    memberchk(Name, [min, max, **, ^]),
    once(( float(Left) ; float(Right) )),
    !.
exactly(Step, Step).

control((Test -> Then ; Else), Test, Then, Else).
control((A ; B), A, true, B).
control((A, B), A, B, false).
control(\+ A, A, false, true).

native(Variables, Type, Expression, Value) :-
    stored_as(Type, Stored, Initial),
    define_tree(calculation, update([result := Expression]),
                [blackboard([var(result, Stored, Initial)|Variables])]),
    tick(calculation, success),
    blackboard_get(calculation, result, Value).

stored_as(integer, integer, 0).
stored_as(float, float, 0.0).
stored_as(whole, integer, 0).
stored_as(ratio, float, 0.0).
stored_as(boolean, boolean, false).

outcome(Goal, Outcome) :-
    catch(call(Goal, Outcome), error(Formal, _), Outcome = error(Formal)).

agree(_, error(_), error(_)) :-
    !.
agree(whole, Prolog, error(type_error(integer, _))) :-
    float(Prolog),
    !.
agree(_, Prolog, Native) :-
    (   float(Native), number(Prolog)
    ->  float(Prolog) =:= Native
    ;   Prolog == Native
    ).

disagreement(Type, Depth, Count, found(Expression, Variables, prolog(Prolog), native(Native))) :-
    between(1, Count, Seed),
    set_random(seed(Seed)),
    variables(Variables),
    expression(Type, Depth, Expression),
    outcome(evaluate(Variables, Expression), Prolog),
    outcome(native(Variables, Type, Expression), Native),
    \+ agree(Type, Prolog, Native).

near_zero(Expression) :-
    (   member(Name, [ -, abs, sign, sqrt, sin, tan, asin, atan, sinh, tanh, float_integer_part,
                       float_fractional_part
                     ]),
        Operands = [_]
    ;   member(Name, [+, -, *, /, min, max, **, atan2, copysign]),
        Operands = [_, _]
    ),
    maplist(zero_or_unit, Operands),
    Expression =.. [Name|Operands].

zero_or_unit(Float) :-
    member(Float, [0.0, -0.0, 1.0, -1.0]).

:- begin_tests(random_expressions).

test(native_results_are_those_of_prolog,
     [ forall(( member(Type, [integer, float, whole, ratio, boolean]), member(Depth, [1, 4]) )),
       Found == []
     ]) :-
    rounds(400, Count),
    once(findnsols(3, Disagreement, disagreement(Type, Depth, Count, Disagreement), Found)).

test(zeros_have_the_sign_that_prolog_gives_them, all(Expression == [])) :-
    near_zero(Expression),
    catch(evaluate([], Expression, Prolog), error(evaluation_error(_), _), fail),
    native([], float, Expression, Native),
    Native \== Prolog.

:- end_tests(random_expressions).
