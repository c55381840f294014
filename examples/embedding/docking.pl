% A robot that fetches crates, and goes to its dock when the battery is low. The program that
% embeds this file, robot.cpp or robot.py, supplies the predicates of module `robot`.

:- module(docking, []).
:- use_module('../../prolog/behavior_trees').   % library(behavior_trees), once it is installed

:- multifile
    robot:battery/1,                    % -Percent
    robot:drive/2,                      % +Place, -Status
    robot:brake/0.

:- dynamic crate_at/1.                  % The host adds these.

:- define_tree(docking,
       preemptive_selector([ sequence([condition(battery_below(30)), action(drive_to(dock))]),
                             with(crate_at(Place),
                                  sequence([action(drive_to(Place)), action(pick_up(Place))]))
                           ])).

behavior_trees:user_condition(battery_below(Limit)) :-
    robot:battery(Percent),
    Percent < Limit.
behavior_trees:user_condition(crate_at(Place)) :-
    crate_at(Place).

behavior_trees:user_action(drive_to(Place), Status) :-
    robot:drive(Place, Status).
behavior_trees:user_action(pick_up(Place), success) :-
    retract(crate_at(Place)).

behavior_trees:user_halt(drive_to(_)) :-
    robot:brake.
