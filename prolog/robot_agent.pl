:- module(robot_agent,
          [ run_simulation/1            % +Ticks
          ]).
:- use_module(behavior_trees, [define_tree/2, tick/2]).
:- autoload(library(error), [must_be/2]).
:- autoload(library(random), [random/3]).

/** <module> A cleaning robot

The robot recharges when its battery is low, cleans when there is dust, and otherwise patrols.

    ?- use_module(library(robot_agent)).
    ?- run_simulation(10).

It is also the model of an agent module: some state, a tree, and a hook clause for each leaf.
*/

:- dynamic
    battery/1,                          % ?Percent
    dusty/1.                            % ?Boolean

battery(100).
dusty(false).

:- define_tree(cleaning_robot,
               selector([ sequence([condition(battery_low), action(recharge)]),
                          sequence([condition(dust_present), action(clean)]),
                          action(patrol)
                        ])).

behavior_trees:user_condition(battery_low) :-
    battery(Level),
    Level < 30,
    format("[Cond] Battery is low: ~d%~n", [Level]).
behavior_trees:user_condition(dust_present) :-
    dusty(true),
    format("[Cond] Dust detected in room!~n").

behavior_trees:user_action(recharge, success) :-
    change_battery(50, Before, After),
    format("[Action] Charging... Battery increased from ~d% to ~d%~n", [Before, After]).
behavior_trees:user_action(clean, success) :-
    change_battery(-10, _, Level),
    set_dusty(false),
    format("[Action] Cleaning dust... Battery at ~d%~n", [Level]).
behavior_trees:user_action(patrol, success) :-
    change_battery(-15, _, Level),
    maybe_settle_dust,
    format("[Action] Patrolling rooms... Battery at ~d%~n", [Level]).

maybe_settle_dust :-
    random(0, 10, Draw),
    (   Draw > 6
    ->  set_dusty(true),
        format("[Env] Dust has settled in the room.~n")
    ;   true
    ).

change_battery(Change, Before, After) :-
    battery(Before),
    After is max(0, min(100, Before + Change)),
    set_battery(After).

set_battery(Level) :-
    retractall(battery(_)),
    assertz(battery(Level)).

set_dusty(Dusty) :-
    retractall(dusty(_)),
    assertz(dusty(Dusty)).

%!  run_simulation(+Ticks:nonneg) is det.
%
%   Starts the robot with a full battery in a clean room, and prints what it does in each of Ticks
%   ticks. Dust settles at random; set_random/1 makes a run repeatable.

run_simulation(Ticks) :-
    must_be(nonneg, Ticks),
    set_battery(100),
    set_dusty(false),
    format("--- Starting Robot Simulation with BT ---~n"),
    forall(between(1, Ticks, Tick), simulate_tick(Tick)),
    format("--- Simulation Completed ---~n").

simulate_tick(Tick) :-
    battery(Level),
    dusty(Dusty),
    format("~n[Tick ~d]~n[State] Battery: ~d%, Dusty: ~w~n", [Tick, Level, Dusty]),
    tick(cleaning_robot, Status),
    format("[BT] Root execution status: ~w~n", [Status]).
