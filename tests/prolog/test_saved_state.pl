:- module(test_saved_state, []).
:- use_module(library(filesex),
              [copy_directory/2, delete_directory_and_contents/1, directory_file_path/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(plunit)).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module('../../prolog/behavior_trees/core/library_path', [foreign_module/2]).
:- use_module(support/programs).

/** <module> An agent as one executable, which runs where the pack is not installed */

%   Makes an executable of the source that Lines are, with a copy of the pack. Then deletes the
%   copy, and runs the executable.

shipped(Lines, Status, Printed) :-
    setup_call_cleanup(new_folder(Folder),
                       shipped(Folder, Lines, Status, Printed),
                       delete_directory_and_contents(Folder)).

shipped(Folder, Lines, Status, Printed) :-
    directory_file_path(Folder, pack, Pack),
    copy_pack(Pack),
    directory_file_path(Pack, 'agent.pl', Source),
    setup_call_cleanup(open(Source, write, Out),
                       forall(member(Line, Lines), format(Out, "~w~n", [Line])),
                       close(Out)),
    current_prolog_flag(executable, Swipl),
    directory_file_path(Pack, lib, Modules),
    findall('LD_LIBRARY_PATH'=Libraries, libswipl_folder(Libraries), Loader),
    Options = [cwd(Folder), environment(['BT_MODULE_DIR'=Modules|Loader])],
    run_program(Swipl,
                [ '-f', none, '--no-packs', '-p', 'library=pack/prolog', '--on-error=status',
                  '-g', 'qsave_program(agent, [goal(main), toplevel(halt), stand_alone(true), \c
                                               foreign(save)])',
                  '-t', halt, Source
                ],
                Options, Saved, Complaints),
    assertion(memberchk(Saved-Complaints, [exit(0)-_])),
    delete_directory_and_contents(Pack),
    directory_file_path(Folder, agent, Executable),
    run_program(Executable, [], Options, Status, Printed).

% Some builds look for libswipl relative to their executable, of which this is a copy.
libswipl_folder(Folder) :-
    current_prolog_flag(libswipl, Library),
    file_directory_name(Library, Folder).

copy_pack(Pack) :-
    make_directory(Pack),
    checkout_file(prolog, Sources),
    foreign_module(behavior_trees, Spec),
    absolute_file_name(Spec, Module, [file_type(executable), access(read)]),
    file_directory_name(Module, Modules),
    forall(member(From-Name, [Sources-prolog, Modules-lib]),
           ( directory_file_path(Pack, Name, To), copy_directory(From, To) )).

:- begin_tests(one_executable).

test(the_robot, Status-Printed == exit(0)-Expected) :-
    checkout_file('tests/prolog/fixtures/robot_seed42_30_ticks.txt', Fixture),
    read_file_to_string(Fixture, Expected, []),
    shipped([ ":- use_module(library(robot_agent)).",
              "main :- set_random(seed(42)), run_simulation(30)."
            ],
            Status, Printed).

test(the_libraries, Status-Printed == exit(0)-"holds\n1  greet succeeds\n") :-
    findall(Line,
            ( member(Library, [verify, draw, trace, viewer]),
              format(string(Line), ":- use_module(library(behavior_trees/~w)).", [Library])
            ),
            Imports),
    append(Imports,
           [ ":- use_module(library(behavior_trees)).",
             "behavior_trees:user_action(greet, success).",
             ":- define_tree(t, action(greet)).",
             ":- define_tree(planned, call_tree(insert(t))).",
             "main :- verify(t, invariant(ticked(action(greet))), Result), writeln(Result),",
             "        tick(planned, success), with_trace(t, tick(t, _), Ticks),",
             "        print_trace(t, Ticks), save_viewer(t, Ticks, 't.html'),",
             "        start_viewer(t, [url(_)]), stop_viewer(t)."
           ],
           Lines),
    shipped(Lines, Status, Printed).

:- end_tests(one_executable).
