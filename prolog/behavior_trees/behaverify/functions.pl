:- module(bt_behaverify_functions,
          [ apply_function/5,           % +At, +Function, +Arguments, +Dialect, -Value
            function_logic/2,           % +Function, -Logic
            temporal/5,                 % +At, +Function, +Bounds, +Arguments, -Value
            conditional/4,              % +Condition, +Then, +Else, -Expression
            converted/4,                % +At, +Value, +Type, -Expression
            common_type/4,              % +At, +Type1, +Type2, -Type
            known/1                     % +Value
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3]).
:- use_module(problems, [refuse/2]).

/** <module> BehaVerify's functions: their types, our spelling, and constant folding

A value is a `Type-Expression` pair. The types are `int`, `real`, `bool`, `enum`, `symbol` (an
`enum` that is known), `formula` (a `bool` with a temporal operator inside), and, only while
loading, `text` and `name`. An argument is `At-Value`.

Division has two dialects. BehaVerify evaluates loop bounds, domains and the inputs of networks
itself (`python`), and leaves the rest to the model checker (`smv`, or `smv_reals` under
`use_reals`).
*/

%!  apply_function(+At, +Function, +Arguments:list, +Dialect, -Value) is det.

apply_function(At, Function, Arguments, Dialect, Value) :-
    (   function(Function, Count, Family)
    ->  counted(Count, At, Function, Arguments),
        apply(Family, At, Arguments, Dialect, Value)
    ;   refuse(At, existence_error(behaverify(function), Function))
    ).

function(and,        any,  junction(',', true, false)).
function(or,         any,  junction(;, false, true)).
function(not,        1,    negation).
function(implies,    2,    implication).
function(equivalent, 2,    equivalence(true)).
function(xnor,       2,    equivalence(true)).
function(xor,        2,    equivalence(false)).
function(if,         3,    if).
function(count,      any,  count).
function(eq,         2,    equality(=:=, ==)).
function(neq,        2,    equality(=\=, \==)).
function(lt,         2,    comparison(<)).
function(lte,        2,    comparison(=<)).
function(gt,         2,    comparison(>)).
function(gte,        2,    comparison(>=)).
function(add,        some, chain(+)).
function(mult,       some, chain(*)).
function(min,        some, chain(min)).
function(max,        some, chain(max)).
function(sub,        2,    chain(-)).
function(neg,        1,    unary(-, same)).
function(abs,        1,    unary(abs, same)).
function(floor,      1,    unary(floor, int)).
function(sin,        1,    unary(sin, real)).
function(cos,        1,    unary(cos, real)).
function(tan,        1,    unary(tan, real)).
function(exp,        1,    unary(exp, real)).
function(ln,         1,    unary(log, real)).
function(idiv,       2,    quotient).
function(mod,        2,    remainder).
function(rdiv,       2,    ratio).

counted(Wanted, At, Function, Arguments) :-
    length(Arguments, Found),
    (   ( Wanted == Found ; Wanted == any ; Wanted == some, Found > 0 )
    ->  true
    ;   ( Wanted == some -> Text = 'at least 1' ; Text = Wanted ),
        refuse(At, domain_error(behaverify(arguments(Function, Text)), Found))
    ).

apply(junction(Operator, Unit, Zero), _, Arguments, _, Value) :-
    operands(Arguments, bool, Type, All),
    exclude(==(Unit), All, Operands),
    (   memberchk(Zero, Operands)
    ->  Value = bool-Zero
    ;   Operands == []
    ->  Value = bool-Unit
    ;   joined(Operands, nest_right(Operator), Expression),
        Value = Type-Expression
    ).
apply(negation, _, Arguments, _, Type-Expression) :-
    operands(Arguments, bool, Type, [Operand]),
    negation(Operand, Expression).
apply(implication, At, Arguments, Dialect, Value) :-
    operands(Arguments, bool, Type, [If, Then]),
    (   Type == formula
    ->  Value = formula-implies(If, Then)
    ;   negation(If, Unless),
        apply_function(At, or, [At-(bool-Unless), At-(bool-Then)], Dialect, Value)
    ).
apply(equivalence(Alike), _, Arguments, _, Type-Expression) :-
    operands(Arguments, bool, Type, [Left, Right]),
    (   Type == formula
    ->  Same = iff(Left, Right)
    ;   comparison(==, bool-Left, bool-Right, Same)
    ),
    ( Alike == true -> Expression = Same ; negation(Same, Expression) ).
apply(if, _, [At-If, _-Then, ElseAt-Else], _, Value) :-
    operands([At-If], bool, IfType, [Condition]),
    Then = ThenType-_,
    Else = ElseType-_,
    common_type(ElseAt, ThenType, ElseType, BranchType),
    (   Condition == true
    ->  Value = Then
    ;   Condition == false
    ->  Value = Else
    ;   ( IfType == formula -> common_type(At, BranchType, formula, Type) ; Type = BranchType ),
        converted(At, Then, Type, ThenExpression),
        converted(ElseAt, Else, Type, ElseExpression),
        conditional(Condition, ThenExpression, ElseExpression, Expression),
        Value = Type-Expression
    ).
apply(count, At, Arguments, Dialect, Value) :-
    maplist(indicator, Arguments, Terms),
    ( Terms == [] -> Value = int-0 ; apply(chain(+), At, Terms, Dialect, Value) ).
apply(equality(Numeric, Symbolic), _, [_-Left, At-Right], _, bool-Expression) :-
    Left = LeftType-_,
    Right = RightType-_,
    common_type(At, LeftType, RightType, Type),
    (   Type == formula
    ->  refuse(At, type_error(behaverify(bool), formula))
    ;   numeric(Type)
    ->  comparison(Numeric, Left, Right, Expression)
    ;   comparison(Symbolic, Left, Right, Expression)
    ).
apply(comparison(Operator), _, Arguments, _, bool-Expression) :-
    operands(Arguments, int, _, _),
    Arguments = [_-Left, _-Right],
    comparison(Operator, Left, Right, Expression).
apply(chain(Operator), At, Arguments, _, Type-Expression) :-
    operands(Arguments, int, Type, Operands),
    joined(Operands, nest_left(At, Operator), Expression).
apply(unary(Operator, Result), At, Arguments, _, Type-Expression) :-
    operands(Arguments, int, OperandType, Operands),
    ( Result == same -> Type = OperandType ; Type = Result ),
    arithmetic(At, Operator, Operands, Expression).
apply(quotient, At, Arguments, Dialect, int-Expression) :-
    (   Dialect == python,
        memberchk(_-(real-_), Arguments)
    ->  apply(ratio, At, Arguments, Dialect, _-Ratio),
        arithmetic(At, truncate, [Ratio], Expression)
    ;   maplist(operand(int), Arguments, Operands),
        arithmetic(At, //, Operands, Expression)
    ).
apply(remainder, At, Arguments, Dialect, int-Expression) :-
    maplist(operand(int), Arguments, Operands),
    ( Dialect == python -> Operator = (mod) ; Operator = (rem) ),
    arithmetic(At, Operator, Operands, Expression).
apply(ratio, At, Arguments, Dialect, Value) :-
    operands(Arguments, int, Type, _),
    (   Type == int,
        Dialect == smv
    ->  apply(quotient, At, Arguments, Dialect, Value)
    ;   maplist(operand(real), Arguments, Operands),
        arithmetic(At, /, Operands, Expression),
        Value = real-Expression
    ).

%   operands(+Arguments, +Least, -Type, -Expressions): the arguments are all numbers (Least is
%   `int`) or all truth values (`bool`), and Type is the widest among them.

operands([], Type, Type, []).
operands([At-(Found-Expression)|Arguments], Type0, Type, [Expression|Expressions]) :-
    (   Found == Type0
    ->  Type1 = Type0
    ;   numeric(Type0),
        \+ numeric(Found)
    ->  refuse(At, type_error(behaverify(number), Found))
    ;   common_type(At, Type0, Found, Type1)
    ),
    operands(Arguments, Type1, Type, Expressions).

operand(Type, At-Value, Expression) :-
    converted(At, Value, Type, Expression).

indicator(At-Value, At-(int-Expression)) :-
    converted(At, Value, bool, Condition),
    conditional(Condition, 1, 0, Expression).

negation(true, false) :- !.
negation(false, true) :- !.
negation(\+ Expression, Expression) :- !.
negation(Left == Right, Left \== Right) :- !.
negation(Left \== Right, Left == Right) :- !.
negation(Left =:= Right, Left =\= Right) :- !.
negation(Left =\= Right, Left =:= Right) :- !.
negation(Expression, \+ Expression).

comparison(Operator, Left, Right, Expression) :-
    Left = _-LeftExpression,
    Right = _-RightExpression,
    Test =.. [Operator, LeftExpression, RightExpression],
    (   known(Left),
        known(Right)
    ->  ( call(Test) -> Expression = true ; Expression = false )
    ;   Expression = Test
    ).

%   A division by zero stays as it is, since it may be in a branch that is never taken.
arithmetic(At, Operator, Operands, Expression) :-
    Term =.. [Operator|Operands],
    (   maplist(number, Operands),
        catch(Number is Term, error(evaluation_error(_), _), fail)
    ->  (   integer(Number),
            abs(Number) >= 1 << 63
        ->  refuse(At, evaluation_error(int_overflow))
        ;   Expression = Number
        )
    ;   Expression = Term
    ).

%   A loop can give a function a great many operands. Halving keeps the expression shallow.
joined(Operands, Nest, Expression) :-
    length(Operands, Count),
    (   Count =< 32
    ->  call(Nest, Operands, Expression)
    ;   Half is Count // 2,
        length(Front, Half),
        append(Front, Back, Operands),
        joined(Front, Nest, Left),
        joined(Back, Nest, Right),
        call(Nest, [Left, Right], Expression)
    ).

nest_right(Operator, [Operand|Operands], Expression) :-
    (   Operands == []
    ->  Expression = Operand
    ;   Expression =.. [Operator, Operand, Rest],
        nest_right(Operator, Operands, Rest)
    ).

nest_left(At, Operator, [First|Operands], Expression) :-
    foldl(attach(At, Operator), Operands, First, Expression).

attach(At, Operator, Right, Left, Expression) :-
    arithmetic(At, Operator, [Left, Right], Expression).

%!  conditional(+Condition, +Then, +Else, -Expression) is det.

conditional(Condition, Then, Else, Expression) :-
    (   Condition == true
    ->  Expression = Then
    ;   ( Condition == false ; Then == Else )
    ->  Expression = Else
    ;   Then == true,
        Else == false
    ->  Expression = Condition
    ;   Expression = (Condition -> Then ; Else)
    ).

%!  converted(+At, +Value, +Type, -Expression) is det.
%
%   Expression is Value as a Type.

converted(At, Found-Given, Type, Expression) :-
    (   Found == Type
    ->  Expression = Given
    ;   \+ narrower(Found, Type)
    ->  refuse(At, type_error(behaverify(Type), Found))
    ;   Type == real
    ->  arithmetic(At, float, [Given], Expression)
    ;   Expression = Given
    ).

%!  common_type(+At, +Type1, +Type2, -Type) is det.
%
%   Type can hold a value of either type. The second is blamed if there is none.

common_type(At, Type1, Type2, Type) :-
    (   Type1 == Type2
    ->  ( Type1 == symbol -> Type = enum ; Type = Type1 )
    ;   narrower(Type1, Type2)
    ->  Type = Type2
    ;   narrower(Type2, Type1)
    ->  Type = Type1
    ;   refuse(At, type_error(behaverify(Type1), Type2))
    ).

narrower(int, real).
narrower(symbol, enum).
narrower(bool, formula).

numeric(int).
numeric(real).

%!  known(+Value) is semidet.
%
%   Value does not depend on any variable.

known(int-Number) :- number(Number).
known(real-Number) :- number(Number).
known(bool-Truth) :- ( Truth == true -> true ; Truth == false ).
known(symbol-_).
known(text-_).
known(name-_).

%!  function_logic(+Function, -Logic) is semidet.
%
%   Function is a temporal operator of Logic, `ltl` or `ctl`.

function_logic(Function, Logic) :-
    operator(Function, Logic, _, _, _).

%!  temporal(+At, +Function, +Bounds:list, +Arguments:list, -Value) is det.
%
%   Bounds is `[Low, High]` or `[]`.

temporal(At, Function, Bounds, Arguments, formula-Formula) :-
    (   operator(Function, _, Operator, Count, Bounds)
    ->  counted(Count, At, Function, Arguments)
    ;   refuse(At, domain_error(behaverify(function_here), Function))
    ),
    operands(Arguments, bool, _, Operands),
    append(Bounds, Operands, All),
    Formula =.. [Operator|All].

operator(next,                 ltl, next,          1, []).
operator(previous,             ltl, previous,      1, []).
operator(not_previous_not,     ltl, weak_previous, 1, []).
operator(globally,             ltl, always,        1, []).
operator(finally,              ltl, eventually,    1, []).
operator(historically,         ltl, historically,  1, []).
operator(once,                 ltl, once,          1, []).
operator(until,                ltl, until,         2, []).
operator(release,              ltl, release,       2, []).
operator(since,                ltl, since,         2, []).
operator(triggered,            ltl, triggered,     2, []).
operator(globally_bounded,     ltl, always,        1, [_, _]).
operator(finally_bounded,      ltl, eventually,    1, [_, _]).
operator(historically_bounded, ltl, historically,  1, [_, _]).
operator(once_bounded,         ltl, once,          1, [_, _]).
operator(until_bounded,        ltl, until,         2, [_, _]).
operator(release_bounded,      ltl, release,       2, [_, _]).
operator(since_bounded,        ltl, since,         2, [_, _]).
operator(triggered_bounded,    ltl, triggered,     2, [_, _]).
operator(always_next,          ctl, ax,            1, []).
operator(always_finally,       ctl, af,            1, []).
operator(always_globally,      ctl, ag,            1, []).
operator(always_until,         ctl, au,            2, []).
operator(exists_next,          ctl, ex,            1, []).
operator(exists_finally,       ctl, ef,            1, []).
operator(exists_globally,      ctl, eg,            1, []).
operator(exists_until,         ctl, eu,            2, []).
