:- module(bt_test_plunit_file,
          [ run_plunit_file/0
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(plunit),
              [current_test/5, current_test_unit/2, run_tests/0, set_test_options/1]).
:- use_module(counts, [complaints/1, print_counts/1]).

/** <module> Run one plunit file and count its results alike on every version of plunit
*/

% Under a time limit of its own, plunit takes any time_limit_exceeded in a test for that one.
:- if(( current_prolog_flag(version, Version), Version >= 90200 )).
:- set_test_options([timeout(0)]).
:- endif.

:- dynamic summary/1, fault/0.
:- multifile user:message_hook/3.

user:message_hook(plunit(Message), Kind, _) :-
    note(Message, Kind),
    fail.

note(Summary, silent) :-
    is_dict(Summary),
    !,
    asserta(summary(Summary)).
note(Message, Kind) :-
    (   Kind == error
    ;   subsumes_term(nondet(_, _, _), Message)
    ),
    !,
    assertz(fault).

%!  run_plunit_file is det.
%
%   Runs the file named on the command line. A warning while loading it, a setup that raises and
%   a test that leaves a choice point all count as failures.

run_plunit_file :-
    current_prolog_flag(argv, Argv),
    last(Argv, File),
    load_files(user:File, []),
    complaints(LoadFaults),
    (   run_tests, \+ fault
    ->  RunFaults = 0
    ;   RunFaults = 1
    ),
    once(summary(Summary)),
    get_dict(passed, Summary, Passed),
    get_dict(failed, Summary, FailedTests),
    Failed is LoadFaults + max(FailedTests, RunFaults),
    aggregate_all(count, report_skipped_test, Skipped),
    print_counts(counts(Passed, Failed, Skipped)),
    halt(0).

report_skipped_test :-
    current_test(Unit, Test, _, Module:_, TestOptions),
    once(( current_test_unit(Unit, UnitOptions),
           member(Options, [UnitOptions, TestOptions]),
           member(Option, Options),
           skips(Option, Module)
         )),
    format("~Nskipped ~q:~q for ~p~n", [Unit, Test, Option]).

skips(blocked(_), _).
skips(condition(Condition), Module) :-
    \+ catch(Module:Condition, error(instantiation_error, _), true).
