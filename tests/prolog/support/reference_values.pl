:- module(reference_values,
          [ reference_value/2,          % ?Key, ?Value
            holds/1,                    % +Test
            value/2,                    % +Expression, -Value
            assign/1                    % +Assignment
          ]).
:- use_module(library(terms), [mapsubterms/3]).

/** <module> The blackboard of the reference interpreter, whose expressions Prolog evaluates */

:- dynamic reference_value/2.

holds(Test) :-
    mapsubterms(reference_value_of, Test, Goal),
    call(Goal).

reference_value_of(Key, Value) :-
    ( atom(Key) ; Key = _:_ ),
    reference_value(Key, Value).

value((Test -> Then ; Else), Value) :-
    !,
    (   holds(Test)
    ->  value(Then, Value)
    ;   value(Else, Value)
    ).
value(Symbol, Symbol) :-
    memberchk(Symbol, [success, failure, running, true, false]),
    !.
value(Expression, Value) :-
    mapsubterms(reference_value_of, Expression, Arithmetic),
    Value is Arithmetic.

assign(Key := Expression) :-
    value(Expression, Value),
    retractall(reference_value(Key, _)),
    assertz(reference_value(Key, Value)).
