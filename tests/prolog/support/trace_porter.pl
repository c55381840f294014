:- module(trace_porter,
          [ reset_porter/0,
            porter_facts/1              % -Predicates
          ]).
:- use_module('../../../prolog/behavior_trees').

/** <module> A porter robot whose leaves are all hooks, for the tests and the benchmark of traces

It carries parcels between rooms for ever. Its skills take a few ticks each, and it breaks off to
charge. The tree has logic variables, memory, retries and pre-emption.
*/

:- dynamic place/2, wanted/2, robot_in/1, carried/1, charge/1, shut/1.

porter_facts([M:place/2, M:wanted/2, M:robot_in/1, M:carried/1, M:charge/1, M:shut/1]) :-
    M = trace_porter.

reset_porter :-
    maplist(retractall, [place(_, _), wanted(_, _), robot_in(_), carried(_), charge(_), shut(_)]),
    maplist(assertz, [ place(linen, store), place(vial, lab), wanted(linen, ward),
                       wanted(vial, ward), robot_in(hall), charge(100), shut(lab)
                     ]).

behavior_trees:user_condition(alarm)               :- shut(hall).
behavior_trees:user_condition(tired)               :- charge(Charge), Charge < 30.
behavior_trees:user_condition(wanted(Parcel, To))  :- wanted(Parcel, To).
behavior_trees:user_condition(lies(Parcel, Room))  :- place(Parcel, Room).
behavior_trees:user_condition(carried(Parcel))     :- carried(Parcel).
behavior_trees:user_condition(is_in(Room))         :- robot_in(Room).
behavior_trees:user_condition(is_open(Room))       :- \+ shut(Room).

behavior_trees:user_action(stand_still, running).
behavior_trees:user_action(skill(Skill), Status) :-
    (   first_tick
    ->  Left = 3
    ;   action_state(Left)
    ),
    (   Left =:= 0
    ->  effect(Skill),
        Status = success
    ;   Next is Left - 1,
        set_action_state(Next),
        Status = running
    ).

effect(drive(Room)) :-
    retractall(robot_in(_)),
    assertz(robot_in(Room)),
    retract(charge(Before)),
    After is Before - 15,
    assertz(charge(After)).
effect(unlock(Room)) :-
    retractall(shut(Room)).
effect(lift(Parcel)) :-
    retract(place(Parcel, _)),
    assertz(carried(Parcel)).
effect(hand_over(Parcel, Room)) :-
    retract(carried(Parcel)),
    retract(wanted(Parcel, Room)),
    assertz(place(Parcel, Room)),
    ( Room == ward -> Next = store ; Next = ward ),
    assertz(wanted(Parcel, Next)).
effect(plug_in) :-
    retractall(charge(_)),
    assertz(charge(100)).

:- define_tree(reach(Room),
       selector(with_partial_memory,
                [ condition(is_in(Room)),
                  sequence(with_partial_memory,
                           [ selector([condition(is_open(Room)), action(skill(unlock(Room)))]),
                             retry(3, timeout(60, action(skill(drive(Room)))))
                           ])
                ])).

:- define_tree(carry(Parcel, To),
       sequence(with_partial_memory,
                [ selector(with_partial_memory,
                           [ condition(carried(Parcel)),
                             sequence(with_partial_memory,
                                      [ condition(lies(Parcel, From)),
                                        insert(reach(From)),
                                        retry(3, action(skill(lift(Parcel))))
                                      ])
                           ]),
                  insert(reach(To)),
                  action(skill(hand_over(Parcel, To)))
                ])).

:- define_tree(porter,
       preemptive_selector(
           [ named(safety, sequence([condition(alarm), action(stand_still)])),
             named(rest, sequence(with_partial_memory,
                                  [condition(tired), insert(reach(dock)), action(skill(plug_in))])),
             named(work, with(wanted(Parcel, To), insert(carry(Parcel, To))))
           ])).
