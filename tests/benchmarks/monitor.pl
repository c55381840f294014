:- module(monitoring, []).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(main), [main/0]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/monitor').
:- use_module(measure, [print_table/3, race/2]).

/** <module> The table of monitors in docs/performance.md

    swipl tests/benchmarks/monitor.pl

No specification is ever decided, so every monitor works in every tick.
*/

:- initialization(main, main).

main(_) :-
    findall(Name-Spec, specification(Name, Spec), Specs),
    maplist(row, Specs, Rows),
    print_table('Nanoseconds that a monitor adds to a tick',
                [ 'Specification', 'Bare `tick/2`', 'Declared', '`start_monitor/2`',
                  'Bare population', 'Declared, in a population'
                ],
                Rows).

specification('an invariant', invariant(x + y < 1000)).
specification('with `before/1`', invariant(x =\= before(x))).
specification('a bounded response', ltl(always(implies(x =:= 0, eventually(0, 100, x =:= 2))))).
specification('past and future',
              ltl(always(implies(x =:= 2, (once(0, 3, x =:= 1), until(y < 9, x =:= 0)))))).
specification('about a node', ltl(always(eventually(0, 5, status(wrap, success))))).

row(Name-Spec, [Name, Bare, Declared - Bare, Watched - Bare, Each, (Monitored - Plain) / Ticks]) :-
    define(bare, []),
    define(declared, [monitor(m, Spec)]),
    maplist(new_agent, [bare, declared, bare], [A, B, C]),
    start_monitor(C, [specifications([Spec])]),
    new_population(bare, 1000, P, []),
    new_population(declared, 1000, Q, []),
    Ticks = 10_000,
    race([ tick(A, _), tick(B, _), tick(C, _),
           tick_population(P, [ticks(10), threads(1)]), tick_population(Q, [ticks(10), threads(1)])
         ],
         [Bare, Declared, Watched, Plain, Monitored]),
    Each = Plain / Ticks,
    blackboard_get(B, m, pending),
    monitor_verdict(C, _, pending).

define(Name, Monitors) :-
    define_tree(Name,
                selector([ sequence([check(x =:= 0), update([x := 1])]),
                           sequence([check(x =:= 1), update([x := 2, y := 1 - y])]),
                           named(wrap, update([x := 0]))
                         ]),
                [blackboard([var(x, between(0, 2), 0), var(y, between(0, 1), 0)|Monitors])]).
