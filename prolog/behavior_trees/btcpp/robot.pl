:- module(bt_btcpp_robot,
          [ robot_helpers/4             % +Type, +Ports, +Key, -Helpers
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../../behavior_trees', [tick_time/1]).
:- use_module(ports, [entry/2, port_get/3, port_set/3, set_entry/2, setting/4]).

/** <module> The helpers of Nav2's nodes that depend on the robot

They do Nav2's sums, and ask user_condition(nav2(Fact)) for what only the robot knows. A robot that
does not answer stands still, and gets no new goals. What a node must remember, such as where it
last planned, is in a blackboard entry of its own. To a proof without `facts` the helpers are hooks
like any other, so it covers all that the robot may answer.
*/

%!  robot_helpers(+Type, +Ports, +Key, -Helpers) is det.
%
%   Helpers are the leaves that nav2.pl expects after the children of a Type. Key is the entry for
%   its memory.

robot_helpers('DistanceController', [Distance|_], Key,
              [ action(btcpp(nav2(mark_pose(Key)))),
                condition(btcpp(nav2(has_moved([Distance], Key)))),
                condition(btcpp(nav2(is_located)))
              ]).
robot_helpers('GoalUpdatedController', Ports, Key,
              [ action(btcpp(nav2(mark_goal(Ports, Key)))),
                action(btcpp(nav2(take_new_goal(Ports, Key))))
              ]).
robot_helpers('SpeedController', Ports, Key,
              [ action(btcpp(nav2(start_period(Ports, Key)))),
                action(btcpp(nav2(take_period(Ports, Key))))
              ]).
robot_helpers('PathLongerOnApproach', Ports, Key,
              [ action(btcpp(nav2(mark_path(Ports, Key)))),
                condition(btcpp(nav2(is_detour(Ports, Key))))
              ]).
robot_helpers('GoalUpdater', Ports, _, [action(btcpp(nav2(pass_goals(Ports))))]).
robot_helpers('PauseResumeController', [_=Pause, _=Resume], _,
              [condition(nav2(pause_requested(Pause))), condition(nav2(resume_requested(Resume)))]).

:- multifile behavior_trees:user_action/2, behavior_trees:user_condition/1.

behavior_trees:user_condition(btcpp(nav2(Helper))) :-
    helper(Helper).

behavior_trees:user_action(btcpp(nav2(Helper)), Status) :-
    (   helper(Helper)
    ->  Status = success
    ;   Status = failure
    ).

helper(is_located) :-
    \+ robot(pose(_), pose(lost)).
helper(mark_pose(Key)) :-
    position(Here),
    set_entry(Key, Here).
helper(has_moved(Ports, Key)) :-
    entry(Key, X0-Y0),
    position(X-Y),
    setting(Ports, distance, float, Distance),
    sqrt((X - X0)**2 + (Y - Y0)**2) >= Distance.
helper(mark_goal(Ports, Key)) :-
    goals(Ports, Goals),
    set_entry(Key, Goals).
helper(take_new_goal(Ports, Key)) :-
    goals(Ports, Goals),
    \+ ( entry(Key, Known), Known =@= Goals ),
    set_entry(Key, Goals).
helper(start_period(Ports, Key)) :-
    setting(Ports, max_rate, positive, Rate),
    start_period(Ports, Key, Rate).
helper(take_period(Ports, Key)) :-
    entry(Key, period(Known, End)),
    goals(Ports, Goals),
    (   Known \=@= Goals
    ->  helper(start_period(Ports, Key))
    ;   tick_time(Now),
        Now >= End,
        rate_at_this_speed(Ports, Rate),
        start_period(Ports, Key, Rate)
    ).
helper(mark_path(Ports, Key)) :-
    (   measured_path(Ports, Path)
    ->  set_entry(Key, Path)
    ;   set_entry(Key, none)
    ).
helper(is_detour(Ports, Key)) :-
    entry(Key, path(OldLength, OldEnd)),
    measured_path(Ports, path(Length, End)),
    End == OldEnd,
    setting(Ports, prox_len, float, Near),
    OldLength < Near,
    setting(Ports, length_factor, float, Factor),
    Length =\= OldLength,
    Length > Factor * OldLength.
helper(pass_goals(Ports)) :-
    forall(( member(In-Out-Question-Goal,
                    [ input_goal-output_goal-newer_goal(Goal)-Goal,
                      input_goals-output_goals-newer_goals(Goal)-Goal
                    ]),
             once(( robot(Question, Question) ; port_get(Ports, In, Goal) ))
           ),
           port_set(Ports, Out, Goal)).

%   robot(+Question, ?Answer): the robot's first answer. A clause that takes every condition, as in
%   a test, binds nothing and so gives none.

robot(Question, Answer) :-
    once(behavior_trees:user_condition(nav2(Question))),
    ground(Question),
    Answer = Question.

position(X-Y) :-
    (   robot(pose(_), pose(Pose))
    ->  (   Pose = [X, Y]
        ->  true
        ;   throw(error(type_error(position, Pose), context(_, 'nav2(pose(P)) gives [X, Y]')))
        )
    ;   X-Y = 0-0
    ).

goals(Ports, Goals) :-
    findall(Name=Goal, (member(Name, [goal, goals]), port_get(Ports, Name, Goal)), Goals).

start_period(Ports, Key, Rate) :-
    goals(Ports, Goals),
    tick_time(Now),
    End is Now + 1 / Rate,
    set_entry(Key, period(Goals, End)).

rate_at_this_speed(Ports, Rate) :-
    (   robot(speed(_), speed(Speed))
    ->  true
    ;   Speed = 0
    ),
    setting(Ports, min_rate, positive, Low),
    setting(Ports, max_rate, positive, High),
    setting(Ports, min_speed, float, Slow),
    setting(Ports, max_speed, float, Fast),
    (   Speed =< Slow
    ->  Rate = Low
    ;   Speed >= Fast
    ->  Rate = High
    ;   Rate is Low + (High - Low) * (Speed - Slow) / (Fast - Slow)
    ).

measured_path(Ports, path(Length, End)) :-
    port_get(Ports, path, Path),
    once(behavior_trees:user_condition(nav2(path(Path, Length, End)))),
    nonvar(Length).
