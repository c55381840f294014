:- module(bt_verify_period,
          [ period_option/2,            % +Options, -Period
            timer_ticks/4               % +Period, +Seconds, -Fewest, -Most
          ]).
:- use_module(library(error), [domain_error/2, must_be/2]).
:- use_module(library(option), [option/2]).

/** <module> The option tick_period, for the model checker and the exports
*/

%!  period_option(+Options:list, -Period) is det.
%
%   Period is `period(Low, High)`, the least and the most seconds from one tick to the next, or
%   `open` if Options has no `tick_period`.
%
%   @error domain_error(tick_period, Given) unless it is from a nanosecond to 10^9 seconds.

period_option(Options, Period) :-
    (   option(tick_period(Given), Options)
    ->  must_be(nonvar, Given),
        (   Given = between(Low, High)
        ->  true
        ;   Low-High = Given-Given
        ),
        must_be(number, Low),
        must_be(number, High),
        (   1.0e-9 =< Low, Low =< High, High =< 1.0e9
        ->  Period = period(Low, High)
        ;   domain_error(tick_period, Given)
        )
    ;   Period = open
    ).

%!  timer_ticks(+Period, +Seconds:number, -Fewest:integer, -Most:integer) is det.
%
%   A timer of this positive duration may have expired Fewest ticks after the one that started it,
%   and has after Most. Times are rounded to nanoseconds, as an agent's clock is.

timer_ticks(period(Low, High), Seconds, Fewest, Most) :-
    ticks_until(Seconds, High, Fewest),
    ticks_until(Seconds, Low, Most).

ticks_until(Seconds, Step, Ticks) :-
    Nanoseconds is round(rationalize(Seconds) * 10^9),
    Ticks is max(1, ceiling((Nanoseconds - 1r2) rdiv (rationalize(Step) * 10^9))).
