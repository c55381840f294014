:- module(measure,
          [ race/2,                     % :Goals, -Nanoseconds
            race/3,                     % +Clock, :Goals, -Nanoseconds
            resident_bytes/1,           % -Bytes
            print_table/3               % +Title, +Headings, +Rows
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [member/2]).
:- use_module(library(readutil), [read_file_to_string/3]).

/** <module> Time goals side by side, and print the figures as Markdown
*/

:- meta_predicate
    race(:, -),
    race(+, :, -).

:- dynamic repeat_goal/1.

laps(7).
seconds_for_a_lap(0.1).

%!  race(:Goals:list, -Nanoseconds:list) is det.
%!  race(+Clock, :Goals:list, -Nanoseconds:list) is det.
%
%   Nanoseconds has the time of one call of each goal, from its best lap. The goals take turns, so
%   that a busy spell on the machine slows them alike. The loop around a goal is not subtracted.
%   Clock is `cpu`, the default, or `wall`.

race(Goals, Nanoseconds) :-
    race(cpu, Goals, Nanoseconds).

race(Clock, Module:Goals, Nanoseconds) :-
    maplist(calls_in_a_lap(Clock, Module, 1), Goals, Calls),
    laps(Laps),
    findall(Times, ( between(1, Laps, _), maplist(lap(Clock, Module), Goals, Calls, Times) ),
            [First|Others]),
    foldl(maplist(least), Others, First, Nanoseconds).

least(A, B, Least) :-
    Least is min(A, B).

calls_in_a_lap(Clock, Module, Trial, Goal, Calls) :-
    lap(Clock, Module, Goal, Trial, Nanoseconds),
    seconds_for_a_lap(Seconds),
    (   Trial * Nanoseconds > Seconds * 1e8
    ->  Calls is ceiling(Seconds * 1e9 / Nanoseconds)
    ;   More is Trial * 10,
        calls_in_a_lap(Clock, Module, More, Goal, Calls)
    ).

% The loop is a clause of its own, because call/1 costs as much as the fastest ticks.
lap(Clock, Module, Goal, Calls, Nanoseconds) :-
    retractall(repeat_goal(_)),
    assertz((repeat_goal(N) :- \+ ( between(1, N, _), \+ Module:Goal ))),
    garbage_collect,
    seconds(Clock, Start),
    repeat_goal(Calls),
    seconds(Clock, End),
    Nanoseconds is (End - Start) * 1e9 / Calls.

seconds(cpu, Seconds) :-
    statistics(cputime, Seconds).
seconds(wall, Seconds) :-
    get_time(Seconds).

%!  resident_bytes(-Bytes:nonneg) is det.
%
%   Bytes is the memory that this process occupies, as Linux reports it.

resident_bytes(Bytes) :-
    read_file_to_string('/proc/self/status', Text, []),
    split_string(Text, "\n", "", Lines),
    member(Line, Lines),
    split_string(Line, ":", " \tkB", ["VmRSS", Kilobytes]),
    !,
    number_string(Count, Kilobytes),
    Bytes is Count * 1024.

%!  print_table(+Title, +Headings:list, +Rows:list(list)) is det.
%
%   A cell is text, an integer, or an expression, which is shown to three figures or as a whole
%   number.

print_table(Title, Headings, Rows) :-
    format("~n### ~w~n~n", [Title]),
    print_row(Headings),
    findall('---', member(_, Headings), Rule),
    print_row(Rule),
    maplist(print_row, Rows).

print_row(Cells) :-
    forall(member(Cell, Cells), ( write('| '), print_cell(Cell), write(' ') )),
    format("|~n").

print_cell(Cell) :-
    (   atom(Cell)
    ;   string(Cell)
    ),
    !,
    write(Cell).
print_cell(Cell) :-
    Value is Cell,
    (   ( integer(Cell) ; abs(Value) >= 100 )
    ->  Whole is round(Value),
        format("~D", [Whole])
    ;   abs(Value) >= 10
    ->  format("~1f", [Value])
    ;   format("~2f", [Value])
    ).
