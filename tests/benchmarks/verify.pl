:- module(benchmark_verify, []).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(main), [main/0]).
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
                [ 'Tree', 'Specifications', 'States', 'Ticks', 'Seconds', 'Million ticks/s',
                  'Times a bare tick', 'Peak MB'
                ],
                Rows).

row([Title, Kinds, States, Ticks, Search / 1e9, Ticks / Search * 1e3, Search / Ticks / Bare,
     Bytes / 1e6]) :-
    case(Title, Tree, Kinds, Specs),
    verify_all(Tree, Results, [specifications(Specs), statistics(Statistics)]),
    maplist(==(holds), Results),
    statistics{states:States, ticks:Ticks, bytes:Bytes} :< Statistics,
    new_population(Tree, 1000, Population, [seed(1)]),
    race([verify_all(Tree, _, [specifications(Specs)]), tick_population(Population)],
         [Search, Thousand]),
    Bare is Thousand / 1000.

case(Title, rover(Size), Kinds, Specs) :-
    member(Size-Kinds, [ 100-invariant, 100-'LTL', 100-'CTL', 100-'all three', 320-invariant ]),
    format(atom(Title), "rover, ~d by ~d", [Size, Size]),
    define_rover(Size),
    findall(Spec, ( specification(Kind, Spec), memberchk(Kinds, [Kind, 'all three']) ), Specs).

specification(invariant, invariant(implies(charge =:= 0, before(charge) =:= 1))).
specification('LTL', ltl(always(eventually(charge =:= 99)))).
specification('CTL', ctl(ag(ef((x =:= 0, y =:= 0))))).

% It wanders on a torus, and rests to recharge.
define_rover(Size) :-
    Last is Size - 1,
    define_tree(rover(Size),
                selector([ sequence([check(charge =:= 0), update([charge := 99])]),
                           sequence([ update([charge := charge - 1]),
                                      random_selector([ update([x := (x + 1) mod Size]),
                                                        update([y := (y + 1) mod Size]),
                                                        check(true)
                                                      ])
                                    ])
                         ]),
                [ blackboard([ var(x, between(0, Last), 0), var(y, between(0, Last), 0),
                               var(charge, between(0, 99), 99)
                             ])
                ]).
