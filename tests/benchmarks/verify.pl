:- module(benchmark_verify, []).
:- use_module(library(lists), [member/2]).
:- use_module(library(main), [main/0]).
:- use_module(library(prolog_wrap), [unwrap_predicate/2, wrap_predicate/4]).
:- use_module(library(random), [maybe/1, random_between/3]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- use_module(library(statistics), [call_time/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module('../prolog/support/shelf_robot', [shelf_robot_options/1, stock_orders/1]).
:- use_module(measure, [print_table/3, race/2]).

/** <module> The model checker's speed and memory

    swipl tests/benchmarks/verify.pl [native] [hooks] [wide]

The baseline is the same tree ticked by a population, which stores and checks nothing. For real
hooks it is one agent's tick, with one random step of the same model of the world.
*/

:- initialization(main, main).

main(Given) :-
    set_prolog_flag(verbose, silent),
    ( Given == [] -> Tables = [native, hooks, wide] ; Tables = Given ),
    forall(member(Table, Tables), print_benchmark(Table)).

print_benchmark(native) =>
    findall(Row, row(Row), Rows),
    print_table('Model checking',
                [ 'Chooses by', 'Specification', 'States', 'Ticks', 'Seconds', 'Million ticks/s',
                  'Times a bare tick', 'Peak MB'
                ],
                Rows).
print_benchmark(hooks) =>
    findall(Row, hook_row(Row), Rows),
    print_table('Real hooks',
                [ 'Orders', 'States', 'Ticks', 'Seconds', 'Microseconds a tick',
                  'Times a plain tick'
                ],
                Rows).
print_benchmark(wide) =>
    findall(Row, wide_row(Row), Rows),
    print_table('Wide trees', ['Tree', 'Children', 'Ticks', 'Seconds'], Rows).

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

% Each names x and y, or the checker would leave them out of the state.
specification(invariant, invariant((implies(charge =:= 0, before(charge) =:= 1), x + y >= 0))).
specification('LTL', ltl(always(eventually((charge =:= 99, x + y >= 0))))).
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

hook_row([Count, States, Ticks, Seconds, Seconds / Ticks * 1e6, Seconds / Ticks * 1e9 / Plain]) :-
    Count = 100,
    findall(Item-bench(N), ( between(1, Count, N), item(N, Item) ), Orders),
    stock_orders(Orders),
    shelf_robot_options(Options),
    Specs = [ invariant(\+ goal((motor(arm, _, moving), motor(base, _, _)))),
              ltl(always(implies(goal(sensed(estop, on)),
                                 eventually(0, 2, \+ goal(motor(base, _, moving))))))
            ],
    call_time(verify_all(shelf_robot, [holds, holds],
                         [specifications(Specs), statistics(Statistics)|Options]),
              Time),
    get_dict(cpu, Time, Seconds),
    statistics{states:States, ticks:Ticks} :< Statistics,
    new_agent(shelf_robot, Agent),
    Send = shelf_robot:send(Command),
    setup_call_cleanup(wrap_predicate(Send, model, _, shelf_robot:obey(Command)),
                       ( race([plain_tick(Agent, Orders)], [Plain]), free_agent(Agent) ),
                       unwrap_predicate(shelf_robot:send/1, model)).

item(Number, Item) :-
    Position is Number mod 3 + 1,
    arg(Position, items(bolt, fuse, belt), Item).

plain_tick(Agent, Orders) :-
    ( shelf_robot:order(_, _) -> true ; stock_orders(Orders) ),
    ( maybe(0.5) -> shelf_robot:sense(estop, on) ; shelf_robot:sense(estop, off) ),
    forall(member(Part, [base, arm]),
           ( random_between(1, 2, Way),
             ignore(call_nth(shelf_robot:progress(Part), Way))
           )),
    tick(Agent, _).

wide_row([Shape, Count, Ticks, Seconds]) :-
    member(Shape, ['sequence with memory', selector]),
    member(Count, [1000, 2000]),
    wide_tree(Shape, Count, Root),
    define_tree(wide, Root),
    call_time(verify(wide, invariant(true), holds, [statistics(Statistics)]), Time),
    get_dict(cpu, Time, Seconds),
    get_dict(ticks, Statistics, Ticks).

wide_tree('sequence with memory', Count, sequence(with_partial_memory, Children)) :-
    findall(action(a(N)), between(1, Count, N), Children).
wide_tree(selector, Count, selector(Children)) :-
    findall(sequence([condition(c(N)), action(a(N))]), between(1, Count, N), Children).
