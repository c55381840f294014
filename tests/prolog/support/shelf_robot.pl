:- module(shelf_robot,
          [ shelf_robot_options/1,      % -Options
            shelf_robot_world/0,
            stock_orders/1              % +Orders
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../../../prolog/behavior_trees').

/** <module> A robot that fetches things from shelves, as it would ship, and a model of its world

It sends commands down a link, and learns from facts that another thread would keep. Its base takes
a while to stop. The tree `shelf_robot` waits for that; `hasty_shelf_robot` does not.
*/

:- dynamic
    sensed/2,                           % Sensor, Value
    motor/3,                            % Part, Job, moving or stopping
    outcome/2,                          % Part, done or failed
    order/2.                            % Item, Place

% The robot

stored_at(bolt, rack).
stored_at(fuse, bin).
stored_at(belt, rack).

send(Command) :-
    format(shelf_robot_link, "~q.~n", [Command]).

behavior_trees:user_condition(shelf(Test)) :-
    call(Test).

behavior_trees:user_action(shelf(move(Part, Job)), Status) :-
    (   first_tick
    ->  retractall(outcome(Part, _)),
        send(start(Part, Job)),
        Status = running
    ;   retract(outcome(Part, Outcome))
    ->  ( Outcome == done -> Status = success ; Status = failure )
    ;   Status = running
    ).
behavior_trees:user_action(shelf(await_rest(Part)), Status) :-
    ( motor(Part, _, _) -> Status = running ; Status = success ).
behavior_trees:user_action(shelf(close(Item)), success) :-
    once(retract(order(Item, _))).
behavior_trees:user_action(shelf(stand), running).

behavior_trees:user_halt(shelf(move(Part, _))) :-
    send(stop(Part)).

define_robot(Name, Care) :-
    moving(Care, base, to(Shelf), ToShelf),
    moving(Care, base, to(Place), ToPlace),
    moving(Care, arm, pick(Item), Pick),
    moving(Care, arm, put(Item), Put),
    moving(Care, arm, tuck, Tuck),
    Fetch = sequence(with_partial_memory,
                     [ condition(shelf(stored_at(Item, Shelf))),
                       selector([condition(shelf(sensed(at, Shelf))), retry(2, ToShelf)]),
                       retry(2, timeout(1, Pick))
                     ]),
    Deliver = sequence(with_partial_memory,
                       [ selector(with_partial_memory,
                                  [condition(shelf(sensed(holding, Item))), Fetch]),
                         selector([condition(shelf(sensed(at, Place))), retry(2, ToPlace)]),
                         Put
                       ]),
    Work = preemptive_selector([ sequence([condition(shelf(sensed(arm, slipped))), Tuck]),
                                 with(shelf(order(Item, Place)),
                                      sequence(with_partial_memory,
                                               [Deliver, action(shelf(close(Item)))])),
                                 action(shelf(stand))
                               ]),
    define_tree(Name,
                selector([ sequence([condition(shelf(sensed(estop, on))), action(shelf(stand))]),
                           Work
                         ])).

moving(careful, Part, Job, on_halt(action(shelf(await_rest(Part))), Move)) :-
    moving(hasty, Part, Job, Move).
moving(hasty, Part, Job, action(shelf(move(Part, Job)))).

:- define_robot(shelf_robot, careful).
:- define_robot(hasty_shelf_robot, hasty).

% The model

%!  stock_orders(+Orders:list(pair)) is det.
%
%   Puts the robot at its dock, with these `Item-Place` to deliver.

stock_orders(Orders) :-
    forall(member(Head, [sensed(_, _), motor(_, _, _), outcome(_, _), order(_, _)]),
           retractall(Head)),
    forall(member(Sensor-Value, [estop-off, arm-tucked, at-dock, holding-nothing]),
           assertz(sensed(Sensor, Value))),
    forall(member(Item-Place, Orders), assertz(order(Item, Place))).

%!  shelf_robot_options(-Options:list) is det.
%
%   With these, verify/4 checks the robot against the model.

shelf_robot_options([ facts([ shelf_robot:sensed/2, shelf_robot:motor/3, shelf_robot:outcome/2,
                              shelf_robot:order/2
                            ]),
                      unordered([shelf_robot:sensed/2, shelf_robot:motor/3, shelf_robot:outcome/2]),
                      stubs([shelf_robot:send/1-shelf_robot:obey/1]),
                      environment(shelf_robot:shelf_robot_world),
                      tick_period(0.25)
                    ]).

:- public obey/1, stored_at/2.

obey(start(Part, Job)) :-
    retractall(motor(Part, _, _)),
    assertz(motor(Part, Job, moving)),
    ( Part == base -> sense(at, aisle) ; true ).
obey(stop(Part)) :-
    forall(retract(motor(Part, Job, _)), assertz(motor(Part, Job, stopping))).

%!  shelf_robot_world is multi.

shelf_robot_world :-
    member(Button, [off, on]),
    sense(estop, Button),
    progress(base),
    progress(arm),
    (   true
    ;   motor(base, _, moving),
        sense(arm, slipped)
    ).

progress(_).
progress(Part) :-
    retract(motor(Part, Job, moving)),
    member(Outcome, [done, failed]),
    assertz(outcome(Part, Outcome)),
    ( Outcome == done -> effect(Job) ; true ).
progress(Part) :-
    retract(motor(Part, _, stopping)).

effect(to(Place)) :- sense(at, Place).
effect(pick(Item)) :- sense(holding, Item).
effect(put(_)) :- sense(holding, nothing).
effect(tuck) :- sense(arm, tucked).

sense(Sensor, Value) :-
    retractall(sensed(Sensor, _)),
    assertz(sensed(Sensor, Value)).
