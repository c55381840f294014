:- module(test_robot, []).
:- use_module(library(plunit)).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module('../../prolog/behavior_trees', [tick/2]).
:- use_module('../../prolog/robot_agent', [run_simulation/1]).

seeded_run(Ticks, Output) :-
    set_random(seed(42)),
    with_output_to(string(Output), run_simulation(Ticks)).

expected_run(Text) :-
    module_property(test_robot, file(Here)),
    read_file_to_string('fixtures/robot_seed42_30_ticks.txt', Text, [relative_to(Here)]).

battery_after_a_tick(Before, Dusty, After) :-
    robot_agent:set_battery(Before),
    robot_agent:set_dusty(Dusty),
    with_output_to(string(_), tick(cleaning_robot, success)),
    robot_agent:battery(After).

:- begin_tests(robot).

test(thirty_seeded_ticks_print_the_known_text, Output == Expected) :-
    expected_run(Expected),
    seeded_run(30, Output).

test(each_run_starts_afresh, Second == First) :-
    seeded_run(6, First),
    seeded_run(6, Second).

test(a_low_battery_comes_before_dust, Level == 79) :-
    battery_after_a_tick(29, true, Level).

test(a_battery_at_thirty_is_not_low, Level == 20) :-
    battery_after_a_tick(30, true, Level).

test(the_tick_count_is_checked, error(type_error(_, many))) :-
    run_simulation(many).

:- end_tests(robot).
