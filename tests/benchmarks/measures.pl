:- module(benchmark_measures, []).
:- use_module(library(lists), [member/2]).
:- use_module(library(main), [main/0]).
:- use_module(library(random), [maybe/0]).
:- use_module(library(statistics), [call_time/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/measure').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(measure, [print_table/3, race/2]).

/** <module> The speed and memory of measure/4

    swipl tests/benchmarks/measures.pl

An exact answer is compared with an invariant on the same tree, and sampling with a population.
*/

:- initialization(main, main).

main(_) :-
    set_prolog_flag(verbose, silent),
    findall(Row, exact_row(Row), Exact),
    print_table('Exact answers',
                ['Model', 'Question', 'States', 'Seconds', 'Times an invariant', 'Bytes a state'],
                Exact),
    findall(Row, sampled_row(Row), Sampled),
    print_table('Samples', ['Question', 'ns a tick', 'Population, ns a tick', 'Relative speed'],
                Sampled).

exact_row([Model, Name, States, Seconds, Seconds / Baseline, Bytes / States]) :-
    member(Model, [rover, shuffle, queue]),
    define_model(Model),
    seconds(verify(model, invariant(x + y >= 0), holds), Baseline),
    question(Model, Question),
    functor(Question, Name, _),
    seconds(measure(model, Question, exactly(_), [statistics(Statistics)]), Seconds),
    statistics{states:States, bytes:Bytes} :< Statistics.

sampled_row([Name, Sampled, Bare, Bare / Sampled]) :-
    sampled(Name, Model, Question, Runs, More),
    define_model(Model),
    Options = [samples(Runs), seed(1)|More],
    measure(model, Question, _, [statistics(Statistics)|Options]),
    new_population(model, Runs, Population, [seed(1)]),
    race([measure(model, Question, _, Options), tick_population(Population, [ticks(1000)])],
         [Measured, Ticked]),
    get_dict(ticks, Statistics, Ticks),
    Sampled is Measured / Ticks,
    Bare is Ticked / (Runs * 1000).

sampled('a variable', rover, probability(always(0, 999, x + y >= 0)), 1000, []).
sampled('a formula', rover, probability(always(0, 999, (x >= 0 ; next(y >= 0)))), 1000, []).
sampled('a node', rover, share(ticked(rest)), 1000, []).
sampled('a fact, with hooks', hooks, share(goal(charge(0))), 20, [facts([charge/1])]).

% A search takes seconds, so one run is enough to time it.
seconds(Goal, Seconds) :-
    call_time(Goal, Time),
    get_dict(cpu, Time, Seconds).

question(rover, probability(until((x =\= 50 ; charge > 0), (y =:= 50, charge =:= 0)))).
question(shuffle, probability(until(x + y > 0, x + y =:= 1998))).
question(shuffle, share(x < y)).
question(queue, probability(until(x + y > 0, x + y =:= 1998))).
question(queue, expected_ticks((x + y =:= 0 ; x + y =:= 1998))).

% The rover of verify.pl, which wanders on a torus and rests to recharge.
define_model(rover) :-
    define_tree(model,
                selector([ sequence([check(charge =:= 0), named(rest, update([charge := 99]))]),
                           update([ charge := charge - 1,
                                    let(way, any(between(0, 2))),
                                    (   way =:= 0 -> x := (x + 1) mod 100
                                    ;   way =:= 1 -> y := (y + 1) mod 100
                                    )
                                  ])
                         ]),
                [ blackboard([ var(x, between(0, 99), 0), var(y, between(0, 99), 0),
                               var(charge, between(0, 99), 99)
                             ])
                ]).
define_model(hooks) :-
    define_tree(model, selector([sequence([condition(is_flat), action(rest)]), action(wander)])).
% It mixes fast: any state leads to any other within a few ticks.
define_model(shuffle) :-
    define_counter(3 * (1000 * x + y) + any([0, 1, 2], [2, 3, 2])).
% It mixes as slowly as a walk along a line does.
define_model(queue) :-
    define_counter(1000 * x + y + any([-1, 0, 1])).

define_counter(Next) :-
    define_tree(model, update([let(n, Next mod 1_000_000), x := n // 1000, y := n mod 1000]),
                [blackboard([var(x, between(0, 999), 250), var(y, between(0, 999), 0)])]).

:- dynamic charge/1.

charge(99).

behavior_trees:user_condition(is_flat) :-
    charge(0).

behavior_trees:user_action(rest, success) :-
    retractall(charge(_)),
    assertz(charge(99)).
behavior_trees:user_action(wander, success) :-
    retract(charge(Before)),
    ( maybe -> After is Before - 1 ; After = Before ),
    assertz(charge(After)).
