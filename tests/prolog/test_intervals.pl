:- module(test_intervals, []).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees/core/intervals').

small_interval(Low-High) :-
    member(Low, [-7, -2, -1, 0, 1, 3]),
    member(High, [-7, -1, 0, 1, 2, 8]),
    Low =< High.

operation(Operator, Intervals) :-
    member(Operator/Arity, [(+)/2, (-)/2, (-)/1, (*)/2, (//)/2, (rem)/2, min/2, max/2, abs/1]),
    length(Intervals, Arity),
    maplist(small_interval, Intervals).

result(Operator, Intervals, Value) :-
    maplist(operand, Intervals, Operands),
    Expression =.. [Operator|Operands],
    catch(Value is Expression, error(evaluation_error(_), _), Value = 0).

operand(Low-High, Value) :-
    between(Low, High, Value).

:- begin_tests(intervals).

test(hold_every_result, fail) :-
    operation(Operator, Intervals),
    operation_interval(Operator, Intervals, Low-High),
    result(Operator, Intervals, Value),
    \+ between(Low, High, Value).

test(both_ends_are_results_except_for_a_remainder, fail) :-
    operation(Operator, Intervals),
    Operator \== (rem),
    \+ ( operation_interval(Operator, Intervals, Low-High),
         result(Operator, Intervals, Low),
         result(Operator, Intervals, High)
       ).

test(a_remainder_is_less_than_its_divisor, Interval == -2-4) :-
    operation_interval(rem, [-2-100, -5-3], Interval).

test(another_operator_is_not_guessed, fail) :-
    operation_interval(**, [1-2, 1-2], _).

:- end_tests(intervals).
