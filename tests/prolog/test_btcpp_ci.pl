:- module(test_btcpp_ci, []).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module(library(process), [process_create/3, process_wait/2]).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module(support/btcpp_replay).

checkout_path(Relative, Path) :-
    module_property(test_btcpp_ci, file(Here)),
    atom_concat('../../', Relative, FromHere),
    absolute_file_name(FromHere, Path, [relative_to(Here)]).

checkout_text(Relative, Text) :-
    checkout_path(Relative, Path),
    read_file_to_string(Path, Text, [encoding(utf8)]).

manual_line(Start, Line) :-
    checkout_text('docs/btcpp.md', Manual),
    split_string(Manual, "\n", "", Lines),
    member(Line, Lines),
    string_concat(Start, _, Line),
    !.

% Status is that of the manual's command, on the example tree and these Specifications.
exit_status(Specifications, Status) :-
    manual_line("swipl -g", Command),
    split_string(Command, "\"", "", [_, Goal, " -t halt"]),
    checkout_text('examples/navigation.xml', XML),
    checkout_path(prolog, Library),
    atom_concat('library=', Library, SearchPath),
    current_prolog_flag(executable, Swipl),
    with_files(['tree.xml'-XML, 'specs.pl'-Specifications], Directory,
               ( process_create(Swipl, ['--no-packs', '-p', SearchPath, '-g', Goal, '-t', halt],
                                [ cwd(Directory), stdin(null), stdout(null), stderr(null),
                                  process(Process)
                                ]),
                 process_wait(Process, exit(Status))
               )).

:- begin_tests(btcpp_ci).

test(the_manuals_specifications_hold, Status == 0) :-
    manual_line("named(safe_first", First),
    manual_line("ltl(", Second),
    atomic_list_concat([First, Second], '\n', Specifications),
    exit_status(Specifications, Status).

test(a_violation_is_status_1, Status == 1) :-
    exit_status('invariant(true). invariant(ticked(drive)).', Status).

test(an_error_is_status_2, Status == 2) :-
    exit_status('invariant(ticked(no_such_node)).', Status).

:- end_tests(btcpp_ci).
