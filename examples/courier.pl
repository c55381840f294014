% A courier robot that is interrupted, and picks up where it left off.
%
%     swipl examples/courier.pl
%
% The errand has true memory, so it survives the trips to the charger. The selector is preemptive,
% so the wheels have stopped before a new goal starts them again.

:- use_module('../prolog/behavior_trees').
:- initialization(main, main).

:- define_tree(go_to(Place), timeout(30, action(drive_to(Place)))).

:- define_tree(errand,
       sequence(with_true_memory,
                [ condition(order(Parcel, From, To)),
                  insert(go_to(From)),
                  action(load(Parcel)),
                  insert(go_to(To)),
                  action(unload(Parcel))
                ])).

% Once the battery is low, the memory keeps this branch going until the battery is full.
:- define_tree(recharge,
       sequence(with_partial_memory,
                [condition(battery_below(30)), insert(go_to(charger)), action(charge)])).

:- define_tree(courier,
       preemptive_selector([success_is_failure(insert(recharge)), insert(errand)]),
       [ blackboard([ var(position, integer, 0),
                      var(battery, between(0, 100), 50)
                    ])
       ]).

location(charger, 0).
location(store, 2).
location(office, 6).

behavior_trees:user_condition(order(letter, store, office)).
behavior_trees:user_condition(battery_below(Limit)) :-
    blackboard_get(battery, Level),
    Level < Limit.

behavior_trees:user_action(drive_to(Place), Status) :-
    (   first_tick
    ->  say("sets off for the ~w", [Place])
    ;   true
    ),
    location(Place, Target),
    blackboard_get(position, Position),
    (   Position =:= Target
    ->  say("is at the ~w", [Place]),
        Status = success
    ;   add(position, sign(Target - Position)),
        add(battery, -6),
        Status = running
    ).
behavior_trees:user_action(charge, Status) :-
    blackboard_get(battery, Level),
    (   Level < 100
    ->  add(battery, min(40, 100 - Level)),
        Status = running
    ;   say("is fully charged", []),
        Status = success
    ).
behavior_trees:user_action(load(Parcel), success) :-
    say("loads the ~w", [Parcel]).
behavior_trees:user_action(unload(Parcel), success) :-
    say("delivers the ~w", [Parcel]).

behavior_trees:user_halt(drive_to(Place)) :-
    say("brakes on the way to the ~w", [Place]).

add(Key, Amount) :-
    blackboard_get(Key, Old),
    New is max(0, Old + Amount),
    blackboard_set(Key, New).

say(Format, Arguments) :-
    blackboard_get(position, Position),
    blackboard_get(battery, Level),
    format("at ~d with ~d%~t~16|The courier ~@.~n", [Position, Level, format(Format, Arguments)]).

main :-
    setup_call_cleanup(new_agent(courier, Courier),
                       run_agent(Courier, Status, [rate(50), max_ticks(100)]),
                       free_agent(Courier)),
    Status == success.
