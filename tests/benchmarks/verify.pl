:- module(benchmark_verify, []).
:- use_module(library(lists), [member/2]).
:- use_module(library(main), [main/0]).
:- use_module(library(statistics), [call_time/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(measure, [print_table/3, race/2]).

/** <module> The model checker's speed and memory

    swipl tests/benchmarks/verify.pl

The baseline is the same tree ticked by a population, which stores and checks nothing.
*/

:- initialization(main, main).

main(_) :-
    set_prolog_flag(verbose, silent),
    findall(Row, row(Row), Rows),
    print_table('Model checking',
                [ 'Chooses by', 'Specification', 'States', 'Ticks', 'Seconds', 'Million ticks/s',
                  'Times a bare tick', 'Peak MB'
                ],
                Rows).

row([How, Kind, States, Ticks, Seconds, Ticks / Seconds / 1e6, Seconds / Ticks / Bare,
     Bytes / 1e6]) :-
    member(How-Size-Kind, [ any-100-invariant, any-100-'CTL', any-100-'LTL', any-320-invariant,
                            random_selector-100-invariant
                          ]),
    define_rover(How, Size),
    specification(Kind, Spec),
    % A search takes seconds, so one run is enough to time it.
    call_time(verify(rover, Spec, holds, [statistics(Statistics)]), Time),
    get_dict(cpu, Time, Seconds),
    statistics{states:States, ticks:Ticks, bytes:Bytes} :< Statistics,
    new_population(rover, 1000, Population, [seed(1)]),
    race([tick_population(Population)], [Thousand]),
    Bare is Thousand / 1e12.

specification(invariant, invariant(implies(charge =:= 0, before(charge) =:= 1))).
specification('LTL', ltl(always(eventually(charge =:= 99)))).
specification('CTL', ctl(ag(ef((x =:= 0, y =:= 0))))).

% It wanders on a torus, and rests to recharge.
define_rover(How, Size) :-
    Last is Size - 1,
    wander(How, (x := (x + 1) mod Size), (y := (y + 1) mod Size), Wander),
    define_tree(rover,
                selector([ sequence([check(charge =:= 0), update([charge := 99])]),
                           sequence([update([charge := charge - 1]), Wander])
                         ]),
                [ blackboard([ var(x, between(0, Last), 0), var(y, between(0, Last), 0),
                               var(charge, between(0, 99), 99)
                             ])
                ]).

wander(any, East, North,
       update([let(way, any(between(0, 2))), (way =:= 0 -> East ; way =:= 1 -> North)])).
wander(random_selector, East, North,
       random_selector([update([East]), update([North]), check(true)])).
