:- module(test_host, []).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/goal_hooks).
:- use_module(support/programs, [run_program/5]).

/** <module> Transactions, saved states, Prolog flags and the debugger */

% Printed is all that a new process prints. Its goal must end its last line: halt/1 drops an
% unfinished one if another thread is alive, and the garbage collector's may just be starting.
swipl(Arguments, Printed) :-
    current_prolog_flag(executable, Swipl),
    run_program(Swipl, Arguments, [], exit(0), Printed).

with_library(Goal, Printed) :-
    module_property(behavior_trees, file(Library)),
    format(atom(Text), "~k", [Goal]),
    swipl(['-q', '-g', Text, '-t', halt, Library], Printed).

:- begin_tests(transactions).

test(a_tree_first_used_in_a_snapshot_can_be_redefined, Status == failure) :-
    define_tree(t, sequence([])),
    snapshot(tick(t, success)),
    define_tree(t, selector([])),
    tick(t, Status).

test(a_definition_can_be_undone, Root-Status == sequence([])-success) :-
    define_tree(t, sequence([])),
    tick(t, success),
    snapshot(( define_tree(t, selector([])), tick(t, failure) )),
    current_tree(t, Root),
    tick(t, Status).

test(a_selector_can_warm_up_in_a_snapshot, Status == success) :-
    define_tree(t, selector([condition(if(fail)), condition(if(true))])),
    new_agent(t, Agent),
    snapshot(forall(between(1, 200, _), tick(Agent, success))),
    tick(Agent, Status).

:- end_tests(transactions).

:- begin_tests(saved_states).

test(trees_work_in_a_saved_state, Printed == "success-failure\n") :-
    tmp_file(state, File),
    Warm = forall(between(1, 200, _), tick(Tree, _)),
    with_library(( assertz(behavior_trees:user_condition(yes)),
                   define_tree(part, selector([condition(no), condition(yes)])),
                   define_tree(whole, insert(part)),
                   assertz(( warm(Tree) :- Warm )),
                   warm(whole),
                   assertz(( go :- define_tree(new, selector([condition(no), condition(no)])),
                                   warm(new), tick(whole, Old), tick(new, New), writeln(Old-New)
                           )),
                   qsave_program(File, [goal(user:go), toplevel(halt), autoload(false)])
                 ),
                 _),
    call_cleanup(swipl(['-x', File], Printed), delete_file(File)).

:- end_tests(saved_states).

:- begin_tests(flags_and_limits).

test(a_constant_is_never_a_rational, Printed == "0.5\n") :-
    with_library(( set_prolog_flag(prefer_rationals, true),
                   define_tree(t, sequence([]), [blackboard([const(half, 1 / 2)])]),
                   blackboard_get(t, half, Half),
                   writeln(Half)
                 ),
                 Printed).

test(an_inference_limit_ends_a_population_call, Statuses == [error, idle]) :-
    define_tree(t, action(do(( repeat, fail )))),
    new_population(t, 2, Population),
    call_with_inference_limit(tick_population(Population), 10000, inference_limit_exceeded),
    population_statuses(Population, Statuses).

:- end_tests(flags_and_limits).

:- begin_tests(debugger).

test(it_shows_hooks_and_not_the_core) :-
    with_library(( assertz(( behavior_trees:user_action(greet, success) :- user:hello )),
                   assertz(hello),
                   leash(-all),
                   set_prolog_flag(verbose, normal),
                   define_tree(t, action(greet)),
                   trace,
                   tick(t, _),
                   notrace
                 ),
                 Printed),
    once(sub_string(Printed, _, _, _, "hello")),
    \+ sub_string(Printed, _, _, _, "definition_id").

:- end_tests(debugger).
