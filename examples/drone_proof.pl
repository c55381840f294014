:- module(drone_proof, []).
:- use_module(library(behavior_trees)).
:- use_module(library(behavior_trees/draw), [print_tree/2]).
:- use_module(library(behavior_trees/verify)).
:- use_module(library(lists), [nth1/3]).

/** <module> Find a bug that tests would miss, and prove its fix

    swipl -p library=prolog examples/drone_proof.pl

A drone flies out to a mast, photographs it and comes home. A step costs one unit of charge, or two
in a gust, so it should only go on while it could still get home through gusts all the way.

In the first tree that guard stands in a sequence with memory, which does not look at it again once
the flight is running. In most weather the charge lasts anyway.
*/

:- initialization(main, main).

mission(first_try, Guard, Steps, sequence(with_partial_memory, [Guard|Steps])).
mission(fixed,     Guard, Steps, sequence([Guard, sequence(with_partial_memory, Steps)])).

define_drone(Name) :-
    Drain = (charge := max(0, charge - cost)),
    Guard = named(guard, check((\+ homeward, charge >= 2 * (distance + 2)))),
    FlyOut = named(fly_out, update([distance := distance + 1, Drain],
                                   (distance < 6 -> running ; success))),
    FlyHome = named(fly_home, update([homeward := true, distance := distance - 1, Drain], running)),
    mission(Name, Guard, [FlyOut, named(photograph, update([homeward := true]))], Mission),
    define_tree(Name,
                selector([ Mission,
                           sequence([check(distance > 0), FlyHome]),
                           named(recharge, update([charge := 21, homeward := false]))
                         ]),
                [ blackboard([ var(distance, between(0, 6), 0),
                               var(charge, between(0, 21), 21),
                               var(homeward, boolean, false)
                             ]),
                  environment([var(cost, between(1, 2), 1)]),
                  environment_update([cost := any([1, 2])]),
                  specifications(
                      [ named('it is never stranded', invariant(implies(distance > 0, charge > 0))),
                        named('it is home within 12 ticks',
                              ltl(always(eventually(0, 12, ticked(recharge))))),
                        named('it can always get its photograph', ctl(ag(ef(ticked(photograph)))))
                      ])
                ]).

main :-
    define_drone(first_try),
    \+ verify_report(first_try),

    format("~nThe last step out, in which nobody asks the guard:~n~n"),
    verify_all(first_try, [violated(Ticks)|_]),
    nth1(6, Ticks, Tick),
    print_tree(first_try, [tick(Tick)]),
    nl,

    define_drone(fixed),
    verify_report(fixed).
