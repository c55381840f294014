:- module(test_embedding, []).
:- use_module(library(filesex), [delete_directory_and_contents/1, directory_file_path/3]).
:- use_module(library(plunit)).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module(support/programs).

/** <module> The C++ and Python programs of examples/embedding print what the manual shows */

shown_output(Output) :-
    checkout_file('docs/embedding.md', Page),
    read_file_to_string(Page, Text, [encoding(utf8)]),
    atomic_list_concat([_, After], "$ build/robot docking.pl\n", Text),
    atomic_list_concat([Block|_], "```", After),
    atom_string(Block, Output).

:- dynamic build_folder/1.

% The program is built for the SWI-Prolog that runs this test, whose home is PREFIX/lib/NAME.
build_example :-
    new_folder(Folder),
    assertz(build_folder(Folder)),
    checkout_file('examples/embedding', Source),
    current_prolog_flag(home, Home),
    atomic_list_concat(['-DCMAKE_PREFIX_PATH=', Home, '/../..'], Prefix),
    must_run(path(cmake), ['-S', Source, '-B', Folder, Prefix]),
    must_run(path(cmake), ['--build', Folder]).

remove_example :-
    forall(retract(build_folder(Folder)), delete_directory_and_contents(Folder)).

cpp_robot(File, Status, Printed) :-
    build_folder(Folder),
    directory_file_path(Folder, robot, Robot),
    run_program(Robot, [File], [], Status, Printed).

has_janus :-
    absolute_file_name(path(python3), Python, [access(execute), file_errors(fail)]),
    run_program(Python, ['-c', 'import janus_swi'], [], exit(0), _).

:- begin_tests(cpp_host, [setup(build_example), cleanup(remove_example)]).

test(it_supplies_leaves_and_ticks, Status-Printed == exit(0)-Shown) :-
    shown_output(Shown),
    checkout_file('examples/embedding/docking.pl', File),
    cpp_robot(File, Status, Printed).

test(an_error_of_a_leaf_reaches_the_host, Status == exit(1)) :-
    checkout_file('examples/embedding/docking.pl', Docking),
    build_folder(Folder),
    directory_file_path(Folder, 'lost.pl', File),
    setup_call_cleanup(open(File, write, Out),
                       format(Out, ":- module(lost, []). :- use_module(~q).~n\c
                                    :- assertz(docking:crate_at(moon)).~n", [Docking]),
                       close(Out)),
    cpp_robot(File, Status, Printed),
    once(sub_string(Printed, _, _, _, "place `moon' does not exist")).

:- end_tests(cpp_host).

:- begin_tests(python_host, [condition(has_janus)]).

test(it_supplies_leaves_and_ticks, Status-Printed == exit(0)-Shown) :-
    shown_output(Shown),
    checkout_file('examples/embedding', Folder),
    run_program(path(python3), ['robot.py', 'docking.pl'], [cwd(Folder)], Status, Printed).

:- end_tests(python_host).
