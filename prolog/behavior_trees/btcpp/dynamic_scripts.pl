:- module(bt_btcpp_dynamic_scripts,
          [ dynamic_leaf/4              % +Statements, +Use, +Enumerators, -Leaf
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../../behavior_trees', []).
:- use_module(ports, [entry/2, needed_entry/3, set_entry/2]).
:- use_module(script, [written_key/2]).
:- use_module(values, [convert/3, text_number/2, tolerance/1, truth/2]).

/** <module> Run the scripts that cannot be typed, with the rules of BehaviorTree.CPP

A value is a number or an atom, which is text. `true` and `false` are the numbers 1 and 0, and
arithmetic gives floats. Any other term on the blackboard can be assigned and tested for equality.
*/

%!  dynamic_leaf(+Statements, +Use, +Enumerators, -Leaf) is det.
%
%   Leaf will `run` Statements, or `test` the value of the last. Enumerators holds Name-Integer.

dynamic_leaf(Statements, Use, Enumerators, Leaf) :-
    Script = btcpp(script(Use, Statements, Enumerators)),
    (   Use == test,
        \+ written_key(Statements, _)
    ->  Leaf = condition(Script)
    ;   Leaf = action(Script)
    ).

:- multifile behavior_trees:user_action/2, behavior_trees:user_condition/1.

behavior_trees:user_condition(btcpp(script(Use, Statements, Enumerators))) :-
    run(Use, Statements, Enumerators).

behavior_trees:user_action(btcpp(script(Use, Statements, Enumerators)), Status) :-
    (   run(Use, Statements, Enumerators)
    ->  Status = success
    ;   Status = failure
    ).

run(Use, Statements, Enumerators) :-
    foldl(statement(Enumerators), Statements, none, Last),
    (   Use == test
    ->  is_true(Last)
    ;   true
    ).

statement(Enumerators, Statement, _, Value) :-
    value(Enumerators, Statement, Value).

value(_, number(Number), Value) => Value = Number.
value(_, boolean(Truth), Value) => Value = Truth.
value(_, text(Text), Value) => Value = Text.
value(_, loose(Text), Value) => Value = Text.
value(_, key(Key), Value) =>
    needed_entry(Key, script, Found),
    plain(Found, Value).
value(Enumerators, assign(key(Key), Expression), Value) =>
    value(Enumerators, Expression, New),
    (   entry(Key, Found)
    ->  plain(Found, Old),
        replacement(Old, New, Key, Enumerators, Value)
    ;   Value = New
    ),
    set_entry(Key, Value).
value(Enumerators, copy(To, key(From)), Value) =>
    truth(( entry(From, _), value(Enumerators, assign(To, key(From)), _) ), Value).
value(Enumerators, matches(A, B), Value) =>
    truth(matches(A, B, Enumerators), Value).
value(Enumerators, if(Condition, Then, Else), Value) =>
    branch(Enumerators, Condition, Then, Else, Branch),
    value(Enumerators, Branch, Value).
value(Enumerators, prefix(Operator, Expression), Value) =>
    value(Enumerators, Expression, Operand),
    must_be_number(Operator, Operand, Number),
    prefix(Operator, Number, Value).
value(Enumerators, infix('..', A, B), Value) =>
    maplist(spelling(Enumerators), [A, B], [First, Second]),
    atom_concat(First, Second, Value).
value(Enumerators, infix(Operator, A, B), Value) =>
    maplist(value(Enumerators), [A, B], [Left, Right]),
    infix(Operator, Left, Right, Enumerators, Value).

branch(Enumerators, Condition, Then, Else, Branch) :-
    value(Enumerators, Condition, Test),
    (   ( is_text(Test) -> Test \== '' ; is_true(Test) )
    ->  Branch = Then
    ;   Branch = Else
    ).

% As a value, the text 'true' could not be told from the truth value, which is spelt 1.
spelling(_, text(Literal), Text) =>
    Text = Literal.
spelling(Enumerators, if(Condition, Then, Else), Text) =>
    branch(Enumerators, Condition, Then, Else, Branch),
    spelling(Enumerators, Branch, Text).
spelling(Enumerators, Expression, Text) =>
    value(Enumerators, Expression, Value),
    spelt(Value, Text).

plain(Found, Value) :-
    (   string(Found)
    ->  atom_string(Value, Found)
    ;   Value = Found
    ).

as_number(true, 1).
as_number(false, 0).
as_number(Number, Number) :-
    number(Number).

is_text(Value) :-
    atom(Value),
    \+ as_number(Value, _).

is_true(Value) :-
    must_be_number('a test', Value, Number),
    Number =\= 0.

must_be_number(Where, Value, Number) :-
    (   as_number(Value, Found)
    ->  Number = Found
    ;   wrong_type(number, Value, Where)
    ).

% Where text meets a number, it is read as one, or as the name of an enumerator.
read_as_number(Where, Enumerators, Value, Number) :-
    (   number_in(Enumerators, Value, Found)
    ->  Number = Found
    ;   wrong_type(number, Value, Where)
    ).

number_in(Enumerators, Value, Number) :-
    (   as_number(Value, Number)
    ;   memberchk(Value-Number, Enumerators)
    ;   atom(Value),
        text_number(Value, Number)
    ).

wrong_type(Type, Value, Where) :-
    format(atom(Message), 'for ~w in a script', [Where]),
    throw(error(type_error(Type, Value), context(_, Message))).

% An entry keeps the type of its first value, but an integer may become a fraction, as it may in
% the scripts that are typed.
replacement(Old, New, Key, Enumerators, Value) :-
    (   as_number(Old, _)
    ->  read_as_number(Key, Enumerators, New, Number),
        (   float(Old)
        ->  Value is float(Number)
        ;   atom(Old),
            convert(boolean, Number, Truth)
        ->  Value = Truth
        ;   convert(integer, Number, Whole)
        ->  Value = Whole
        ;   Value = Number
        )
    ;   is_text(Old),
        number(New)
    ->  wrong_type(text, New, Key)
    ;   Value = New
    ).

matches(A, B, Enumerators) :-
    \+ ( member(key(Key), [A, B]), \+ entry(Key, _) ),
    maplist(value(Enumerators), [A, B], [Left, Right]),
    (   Left == Right
    ->  true
    ;   maplist(number_in(Enumerators), [Left, Right], [X, Y]),
        compares(==, X, Y)
    ).

prefix(-, Number, Value) :-
    Value is -float(Number).
prefix(~, Number, Value) :-
    Value is float(\ truncate(Number)).
prefix(!, Number, Value) :-
    truth(Number =:= 0, Value).

infix(+, Left, Right, _, Value), atom(Left), atom(Right), ( is_text(Left) ; is_text(Right) ) =>
    atom_concat(Left, Right, Value).
infix(Operator, Left, Right, Enumerators, Value), comparison(Operator, Orders) =>
    (   compared_as_numbers(Left, Right, Enumerators)
    ->  maplist(read_as_number(Operator, Enumerators), [Left, Right], [X, Y]),
        truth(compares(Operator, X, Y), Value)
    ;   memberchk(Operator, [==, '!='])
    ->  compare(Order, Left, Right),
        truth(memberchk(Order, Orders), Value)
    ;   maplist(text_codes(Operator), [Left, Right], [First, Second]),
        compare(Order, First, Second),
        truth(memberchk(Order, Orders), Value)
    ).
infix(Operator, Left, Right, _, Value) =>
    maplist(must_be_number(Operator), [Left, Right], [X, Y]),
    arithmetic(Operator, X, Y, Value).

% Next to text that is no number, `true` and `false` are text too.
compared_as_numbers(Left, Right, Enumerators) :-
    member(One-Other, [Left-Right, Right-Left]),
    as_number(One, _),
    \+ ( atom(One), atom(Other), \+ number_in(Enumerators, Other, _) ).

spelt(Value, Text) :-
    (   float(Value)
    ->  format(atom(Text), '~6f', [Value])
    ;   as_number(Value, Number)
    ->  Text = Number
    ;   atom(Value)
    ->  Text = Value
    ;   wrong_type(text, Value, '..')
    ).

% The standard order of atoms may follow the locale.
text_codes(Operator, Value, Codes) :-
    (   atom(Value)
    ->  atom_codes(Value, Codes)
    ;   wrong_type(text, Value, Operator)
    ).

comparison(==, [=]).
comparison('!=', [<, >]).
comparison(<, [<]).
comparison(>, [>]).
comparison(<=, [<, =]).
comparison(>=, [>, =]).

compares(==, X, Y) :- tolerance(Tolerance), abs(X - Y) =< Tolerance.
compares('!=', X, Y) :- \+ compares(==, X, Y).
compares(<, X, Y) :- X < Y.
compares(>, X, Y) :- X > Y.
compares(<=, X, Y) :- X =< Y.
compares(>=, X, Y) :- X >= Y.

arithmetic(&&, X, Y, Value) => truth((X =\= 0, Y =\= 0), Value).
arithmetic('||', X, Y, Value) => truth((X =\= 0 ; Y =\= 0), Value).
arithmetic(Operator, X, Y, Value), memberchk(Operator-Name, [& - (/\), '|'-(\/), (^)-(xor)]) =>
    maplist(whole(Operator), [X, Y], Operands),
    Expression =.. [Name|Operands],
    Value is float(Expression).
arithmetic(Operator, X, Y, Value) =>
    Expression =.. [Operator, float(X), Y],
    Value is Expression.

whole(Operator, Number, Integer) :-
    (   convert(integer, Number, Whole)
    ->  Integer = Whole
    ;   wrong_type(integer, Number, Operator)
    ).
