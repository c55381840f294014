% A household robot that tidies up: it plans, runs its plans, and plans again when a step fails.
%
%     swipl examples/household.pl
%
% The robot believes that every door opens, and finds out otherwise. In the middle of the work the
% doorbell rings. At the end it prints its trace as a story.

:- use_module('../prolog/behavior_trees').
:- use_module('../prolog/behavior_trees/draw').
:- use_module('../prolog/behavior_trees/trace').
:- use_module(library(lists), [append/2, member/2]).
:- initialization(main, main).

:- define_tree(housekeeper,
       preemptive_selector(
           [ with(waiting(Guest), insert(achieve(welcomed(Guest)))),
             named(tidy_up, for_each(misplaced(Thing, Room), insert(achieve(in(Thing, Room)))))
           ])).

% The memory keeps a plan while it runs. If a step fails, the next try plans from where things are.
:- define_tree(achieve(Goal),
       retry(3, sequence(with_partial_memory, [condition(plan(Goal, Plan)), call_tree(Plan)]))).

:- define_tree(pick_up(Thing), for_some(grip(Thing, Grip), action(grasp(Thing, Grip)))).

% What the robot knows.

:- dynamic robot_in/1, in/2, locked/2, waiting/1.

robot_in(hall).

in(mug, study).
in(novel, kitchen).

belongs(mug, kitchen).
belongs(novel, study).

door(hall, study).
door(hall, kitchen).
door(study, kitchen).

grip(mug, by_the_rim).
grip(mug, by_the_handle).
grip(novel, by_the_spine).

% What it has to find out.

is_locked(study, kitchen).
is_locked(kitchen, study).

slips(mug, by_the_rim).

% The planner. A plan is a tree.

plan(welcomed(Guest), sequence(with_partial_memory, Steps)) :-
    robot_in(Here),
    route(Here, hall, Walk),
    append([Walk, [action(welcome(Guest))]], Steps).
plan(in(Thing, Room), sequence(with_partial_memory, Steps)) :-
    robot_in(Here),
    (   in(Thing, hand)
    ->  There = Here,
        Fetch = []
    ;   in(Thing, There),
        route(Here, There, Walk),
        append([Walk, [insert(pick_up(Thing))]], Fetch)
    ),
    route(There, Room, Carry),
    append([Fetch, Carry, [action(put_down(Thing))]], Steps).

route(From, To, Steps) :-
    between(0, 5, Length),
    length(Steps, Length),
    walk(Steps, From, To),
    !.

walk([], Room, Room).
walk([action(enter(Next))|Steps], From, To) :-
    ( door(From, Next) ; door(Next, From) ),
    \+ locked(From, Next),
    walk(Steps, Next, To).

% The leaves.

behavior_trees:user_condition(waiting(Guest)) :- waiting(Guest).
behavior_trees:user_condition(plan(Goal, Plan)) :- plan(Goal, Plan).
behavior_trees:user_condition(grip(Thing, Grip)) :- grip(Thing, Grip).
behavior_trees:user_condition(misplaced(Thing, Room)) :-
    belongs(Thing, Room),
    \+ in(Thing, Room).

behavior_trees:user_action(enter(Room), Status) :-
    robot_in(Here),
    (   first_tick
    ->  Status = running
    ;   is_locked(Here, Room)
    ->  forall(member(A-B, [Here-Room, Room-Here]), assertz(locked(A, B))),
        Status = failure
    ;   retract(robot_in(Here)),
        assertz(robot_in(Room)),
        Status = success
    ).
behavior_trees:user_action(grasp(Thing, Grip), success) :-
    \+ slips(Thing, Grip),
    move(Thing, hand).
behavior_trees:user_action(put_down(Thing), success) :-
    robot_in(Here),
    move(Thing, Here).
behavior_trees:user_action(welcome(Guest), success) :-
    retract(waiting(Guest)).

move(Thing, Place) :-
    retractall(in(Thing, _)),
    assertz(in(Thing, Place)).

day :-
    run_agent(housekeeper, running, [rate(inf), max_ticks(4)]),
    assertz(waiting(neighbour)),
    run_agent(housekeeper, success, [rate(inf)]),
    run_agent(housekeeper, success, [rate(inf)]).

main :-
    with_trace(housekeeper, day, Ticks, [facts([robot_in/1, in/2, locked/2, waiting/1])]),
    print_trace(housekeeper, Ticks),
    forall(belongs(Thing, Room), in(Thing, Room)).
