:- module(bt_core_intervals,
          [ operation_interval/3,       % +Operator, +Intervals, -Interval
            interval_hull/2             % +Intervals, -Hull
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [max_list/2, min_list/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).

/** <module> Interval arithmetic on integers

An interval is `Low-High`, and holds both ends.
*/

%!  operation_interval(+Operator:atom, +Intervals:list(pair), -Interval:pair) is semidet.
%
%   Interval holds every result of Operator on operands from Intervals. A division by zero counts as
%   0. Fails unless Operator is `+`, `-`, `*`, `//`, `rem`, `min`, `max` or `abs`.

operation_interval(Operator, Intervals, Interval) :-
    memberchk(Operator, [+, -, *, //, rem, min, max, abs]),
    findall(Value-Value, candidate(Operator, Intervals, Value), Candidates),
    interval_hull(Candidates, Interval).

%   The least and the greatest result are among the candidates. Apart from `rem`, each operator is
%   monotonic while no operand changes its sign, so only the ends and -1, 0 and 1 need to be tried.

candidate(rem, [Low-High, LowDivisor-HighDivisor], Value) =>
    Largest is max(0, max(abs(LowDivisor), abs(HighDivisor)) - 1),
    (   Value is max(min(Low, 0), -Largest)
    ;   Value is min(max(High, 0), Largest)
    ).
candidate(Operator, Intervals, Value) =>
    maplist(end_or_unit, Intervals, Operands),
    Expression =.. [Operator|Operands],
    ( Expression = _ // 0 -> Value = 0 ; Value is Expression ).

end_or_unit(Low-High, Value) :-
    (   Value = Low
    ;   High > Low,
        Value = High
    ;   between(-1, 1, Value),
        Low < Value,
        Value < High
    ).

%!  interval_hull(+Intervals:list(pair), -Hull:pair) is semidet.
%
%   Hull is the least interval that holds all of Intervals. Fails if there are none.

interval_hull(Intervals, Low-High) :-
    pairs_keys_values(Intervals, Lows, Highs),
    min_list(Lows, Low),
    max_list(Highs, High).
