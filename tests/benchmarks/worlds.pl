:- module(benchmark_worlds, []).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(debug), [assertion/1]).
:- use_module(library(lists), [append/3, last/2, member/2]).
:- use_module(library(main), [main/0]).
:- use_module(library(process), [process_create/3]).
:- use_module(library(readutil), [read_line_to_string/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../prolog/support/plain_meadow', [define_meadow_trees/0]).
:- use_module(measure, [print_table/3, resident_bytes/1]).

/** <module> A whole step of examples/wolves_and_sheep.pl, beside C++ by hand and beside Mesa

    swipl tests/benchmarks/worlds.pl -- MEADOW [PYTHON]

MEADOW is the program that tests/benchmarks/run.sh builds from meadow.cpp, and PYTHON one that has
Mesa 3.
*/

:- initialization(main, main).

steps(60).

main([Floor|Pythons]) :-
    define_meadow_trees,
    memory(Memory),
    maplist(beside_floor(Floor), [316, 500, 1000], Rows),
    print_table('A whole step',
                ['Side', 'Animals at first', 'On average', 'ms a step', 'C++ by hand, ms', 'Ratio'],
                Rows),
    print_table('Memory', ['Animals', 'Bytes each'], [Memory]),
    memberchk([500, _, _, Ours|_], Rows),
    forall(member(Python, Pythons), beside_mesa(Python, Ours)).

% They take turns, and the best lap of each counts.
beside_floor(Floor, Side, [Side, Count, Mean, Ours, ByHand, Ours / ByHand]) :-
    animals(Side, Count),
    findall(lap(Lap, FloorsLap, Living),
            ( between(1, 5, _),
              lap(Side, Lap, Living, Numbers),
              other_lap(Floor, [], Side, FloorsLap, FloorsNumbers),
              assertion(Numbers == FloorsNumbers)
            ),
            Laps),
    aggregate_all(min(Lap), member(lap(Lap, _, _), Laps), Ours),
    aggregate_all(min(Lap), member(lap(_, Lap, _), Laps), ByHand),
    memberchk(lap(_, _, Mean), Laps).

beside_mesa(Python, Ours) :-
    module_property(benchmark_worlds, file(Here)),
    absolute_file_name('meadow.py', Script, [relative_to(Here)]),
    other_lap(Python, [Script], 500, Theirs, _),
    print_table('Mesa', ['ms a step', 'Mesa / this pack'], [[Theirs, Theirs / Ours]]).

animals(Side, Count) :-
    Count is Side * Side * 44 // 100.

lap(Side, Milliseconds, Living, Numbers) :-
    animals(Side, Count),
    steps(Steps),
    new_agent(meadow(Side), Meadow, [seed(1)]),
    new_population(animal(Side), Count, Animals, [world(Meadow), order(random), seed(2)]),
    statistics(cputime, Start),
    findall(Row, ( between(1, Steps, _), step(Meadow, Animals, Row) ), Rows),
    statistics(cputime, End),
    Milliseconds is 1000 * (End - Start) / Steps,
    aggregate_all(sum(Sheep + Wolves), member([Sheep, Wolves, _], Rows), Total),
    Living is Total // Steps,
    last(Rows, Numbers),
    free_population(Animals),
    free_agent(Meadow).

step(Meadow, Animals, [Sheep, Wolves, Grass]) :-
    tick_population(Animals),
    tick(Meadow, _),
    population_aggregate(Animals, count(kind == sheep), Sheep),
    population_aggregate(Animals, count, All),
    Wolves is All - Sheep,
    blackboard_get(Meadow, grass, Grass).

other_lap(Program, Arguments, Side, Milliseconds, Numbers) :-
    steps(Steps),
    append(Arguments, [Side, Steps], All),
    setup_call_cleanup(process_create(Program, All, [stdout(pipe(Out))]),
                       read_line_to_string(Out, Line),
                       close(Out)),
    split_string(Line, " ", "", Words),
    maplist(number_string, [Milliseconds|Numbers], Words).

% After a step, so that the order and the index of places count too.
memory([Count, (After - Before) / Count]) :-
    Count = 1_000_000,
    new_agent(meadow(1000), Meadow),
    new_population(animal(1000), 1, _, [world(Meadow)]),
    resident_bytes(Before),
    new_population(animal(1000), Count, Animals, [world(Meadow), order(random)]),
    tick_population(Animals),
    resident_bytes(After),
    free_population(Animals).
