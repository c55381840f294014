:- module(bt_measure_report,
          [ print_answer/3              % +Question, +Result, +Distribution
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [append/3, last/2, member/2]).

/** <module> The text of measure_report/3
*/

most_rows(10).
longest_bar(40).

%!  print_answer(+Question, +Result, +Distribution) is det.
%
%   Distribution is `none`, or `chances(Worst, Best)`. Both have `Tick-Probability` in rising order:
%   the probability that the proposition has been true by that tick.

print_answer(Question, Result, Distribution) :-
    (   Question = named(Name, _)
    ->  format("~w: ", [Name])
    ;   \+ \+ ( numbervars(Question, 0, _, [singletons(true), attvar(skip)]),
                format("~W: ", [Question, [quoted(true), numbervars(true), spacing(next_argument)]])
              )
    ),
    print_result(Result),
    print_plot(Distribution).

print_result(exactly(X)) :-
    format("~@~n", [print_number(X, 6)]).
print_result(between(Low, High)) :-
    format("from ~@ to ~@, as the open choices go~n",
           [print_number(Low, 6), print_number(High, 6)]).
print_result(about(X, Margin)) :-
    format("~@ +/- ~@~n", [print_number(X, 4), print_number(Margin, 2)]).
print_result(unknown(Limit)) :-
    format("unknown, stopped at ~q~n", [Limit]).

print_number(X, Digits) :-
    (   float(X)
    ->  format("~*g", [Digits, X])
    ;   write(X)
    ).

print_plot(Distribution) :-
    (   Distribution = chances(Worst, Best),
        append(Worst, Best, Both),
        aggregate_all(min(Tick), ( member(Tick-Chance, Both), Chance > 0 ), First),
        aggregate_all(max(Tick), member(Tick-_, Both), Last)
    ->  most_rows(Rows),
        Step is (Last - First) // Rows + 1,
        findall(From-To,
                ( between(1, Rows, Row),
                  From is First + (Row - 1) * Step,
                  From =< Last,
                  To is min(From + Step - 1, Last)
                ),
                Spans),
        (   Worst == Best
        ->  print_histogram(Spans, Best)
        ;   maplist(print_range(Worst, Best), Spans)
        )
    ;   true
    ).

print_histogram(Spans, Chances) :-
    aggregate_all(max(Part), ( member(Span, Spans), part(Chances, Span, Part) ), Largest),
    forall(( member(Span, Spans), part(Chances, Span, Part) ),
           ( span_label(Span, Label), print_bar(Label, Part, Largest) )),
    last(Chances, _-Shown),
    Rest is 1 - Shown,
    (   Rest > 1.0e-9
    ->  print_bar('later or never', Rest, Largest)
    ;   true
    ).

part(Chances, From-To, Part) :-
    Earlier is From - 1,
    chance_by(Chances, Earlier, Before),
    chance_by(Chances, To, After),
    Part is After - Before.

chance_by(Chances, Tick, Chance) :-
    aggregate_all(max(Each), ( Each = 0 ; member(At-Each, Chances), At =< Tick ), Chance).

span_label(Tick-Tick, Label) =>
    format(atom(Label), "tick ~d", [Tick]).
span_label(From-To, Label) =>
    format(atom(Label), "ticks ~d-~d", [From, To]).

print_bar(Label, Part, Largest) :-
    longest_bar(Longest),
    Length is round(Longest * min(1, Part / Largest)),
    format("  ~t~w~20|~t~1f%~8+ ~*c~n", [Label, 100 * Part, Length, 0'#]).

% Each row has its own worst and best choices, so the rows cannot be taken from one another.
print_range(Worst, Best, _-Tick) :-
    longest_bar(Longest),
    chance_by(Worst, Tick, Low),
    chance_by(Best, Tick, High),
    Sure is round(Longest * Low),
    Possible is max(0, round(Longest * High) - Sure),
    format("  ~tby tick ~d~20|~t~1f%~8+ to~t~1f%~10+ ~*c~*c~n",
           [Tick, 100 * Low, 100 * High, Sure, 0'#, Possible, 0'-]).
