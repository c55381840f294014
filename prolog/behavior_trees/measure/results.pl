:- module(bt_measure_results,
          [ exact_result/4,             % +Quantity, +Least, +Most, -Result
            sampled_result/5,           % +Quantity, +Tally, +Known, +Confidence, -Result
            runs_ending/3,              % +Tally, ?Ending, -Count
            joined_tallies/3,           % +Tally1, +Tally2, -Tally
            sampled_distribution/2      % +Tally, -Chances
          ]).
:- use_module(library(aggregate), [aggregate/3, aggregate_all/3]).
:- use_module(library(apply), [foldl/5]).
:- use_module(library(lists), [append/3, member/2]).

/** <module> Results, from the solvers' bounds or from a tally of random runs

A tally has `runs(Ending, Ticks, Count)` in rising order of Ticks for each Ending, which is
`reached`, `missed`, `looping` or `cut_off`.
*/

%!  exact_result(+Quantity, +Least:pair, +Most:pair, -Result) is det.
%
%   Least and Most are the bounds on what the open choices can make of Quantity at either end.

exact_result(Quantity, Least, Most, Result) :-
    (   value(Quantity, Least, Low),
        value(Quantity, Most, High)
    ->  Least = _-Top,
        Most = Bottom-_,
        (   ( Low == High ; Bottom < inf, Bottom =< Top * (1 + 1.0e-12) )
        ->  Result = exactly(Low)
        ;   Result = between(Low, High)
        )
    ;   Result = unknown(precision)
    ).

value(Quantity, Low-High, Value) :-
    (   Low =:= inf
    ->  Value = inf
    ;   memberchk(Quantity, [fewest_ticks, most_ticks])
    ->  Value is integer(Low)
    ;   High < inf,
        High - Low =< 1.0e-6 * max(1, Low),
        % Further digits would only show the rounding, as in 0.30000000000000004.
        format(atom(Digits), "~12e", [Low + (High - Low) / 2]),
        atom_number(Digits, Value)
    ).

%!  sampled_result(+Quantity, +Tally, +Known, +Confidence, -Result) is det.
%
%   Known is `known(PendingHolds, Counted)`: whether a run that is never settled satisfies the
%   formula, and of how many ticks in each run a share was taken.

sampled_result(probability, Tally, known(PendingHolds, _), Confidence, about(Share, Margin)) :-
    runs_ending(Tally, _, Runs),
    runs_ending(Tally, reached, Reached),
    runs_ending(Tally, looping, Looping),
    runs_ending(Tally, cut_off, CutOff),
    (   PendingHolds == true
    ->  Sure is Reached + Looping,
        Share is (Sure + CutOff) / float(Runs)
    ;   Sure = Reached,
        Share is Sure / float(Runs)
    ),
    normal_quantile(Confidence, Z),
    lowest_share(Sure, Runs, Z, Low),
    Against is Runs - Sure - CutOff,
    lowest_share(Against, Runs, Z, LowAgainst),
    Margin is max(Share - Low, 1 - LowAgainst - Share).
sampled_result(expected_ticks, Tally, _, Confidence, Result) :-
    (   memberchk(runs(looping, _, _), Tally)
    ->  Result = exactly(inf)
    ;   mean(Tally, Confidence, Mean, Margin),
        (   memberchk(runs(cut_off, _, _), Tally)
        ->  Result = about(Mean, inf)
        ;   Result = about(Mean, Margin)
        )
    ).
sampled_result(share, Tally, known(_, Counted), Confidence, about(Share, Margin)) :-
    mean(Tally, Confidence, Mean, Spread),
    Share is Mean / Counted,
    % A rare kind of run with quite another share may not have come up at all.
    runs_ending(Tally, _, Runs),
    Unseen is min(1.0, -log(1 - Confidence) / Runs),
    (   Spread == inf
    ->  Margin = 1.0
    ;   Margin is min(1.0, max(Spread / Counted, Unseen))
    ).

%!  runs_ending(+Tally, ?Ending, -Count) is det.

runs_ending(Tally, Ending, Count) :-
    aggregate_all(sum(Some), member(runs(Ending, _, Some), Tally), Count).

%!  joined_tallies(+Tally1, +Tally2, -Tally) is det.

joined_tallies(Tally1, Tally2, Tally) :-
    append(Tally1, Tally2, All),
    findall(runs(Ending, Ticks, Count),
            aggregate(sum(Some), member(runs(Ending, Ticks, Some), All), Count),
            Tally).

% Wilson's score interval with the correction for continuity, which is also safe near 0 and 1.
lowest_share(0, _, _, Low) =>
    Low = 0.
lowest_share(Hits, Runs, Z, Low) =>
    Share is (Hits - 0.5) / Runs,
    Low is (2 * Runs * Share + Z * Z - Z * sqrt(Z * Z + 4 * Runs * Share * (1 - Share)))
           / (2 * (Runs + Z * Z)).

mean(Tally, Confidence, Mean, Margin) :-
    runs_ending(Tally, _, Runs),
    aggregate_all(sum(Ticks * Count), member(runs(_, Ticks, Count), Tally), Sum),
    aggregate_all(sum(Ticks * Ticks * Count), member(runs(_, Ticks, Count), Tally), Squares),
    Mean is Sum / float(Runs),
    (   Runs < 10
    ->  Margin = inf
    ;   normal_quantile(Confidence, Z),
        Freedom is Runs - 1.0,
        % Student's quantile, by the expansion of Cornish and Fisher.
        T is Z + (Z**3 + Z) / (4 * Freedom) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * Freedom**2),
        Margin is T * sqrt((Runs * Squares - Sum * Sum) / Freedom) / Runs
    ).

% A normal variable is within Z deviations of its mean with this probability.
normal_quantile(Probability, Z) :-
    normal_quantile(Probability, 0.0, 10.0, Z).

normal_quantile(Probability, Low, High, Z) :-
    Middle is (Low + High) / 2,
    (   High - Low < 1.0e-9
    ->  Z = High
    ;   erf(Middle / sqrt(2)) < Probability
    ->  normal_quantile(Probability, Middle, High, Z)
    ;   normal_quantile(Probability, Low, Middle, Z)
    ).

%!  sampled_distribution(+Tally, -Chances:list(pair)) is det.
%
%   Chances has `Tick-Share` for the share of the runs that were `reached` by that tick, until it is
%   nearly all that ever were.

sampled_distribution(Tally, Chances) :-
    runs_ending(Tally, _, Runs),
    runs_ending(Tally, reached, Reached),
    findall(Tick-Count, member(runs(reached, Tick, Count), Tally), Counts),
    foldl(add_up, Counts, Sums, 0, _),
    findall(Tick-Share,
            ( member(sum(Tick, Before, Sum), Sums), Before < 0.99 * Reached, Share is Sum / Runs ),
            Chances).

add_up(Tick-Count, sum(Tick, Before, Sum), Before, Sum) :-
    Sum is Before + Count.
