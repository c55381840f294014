:- module(test_testing, []).
:- use_module(library(plunit)).
:- use_module(library(check), [check/0]).
:- use_module('../../prolog/behavior_trees/testing').
:- use_module('../../prolog/behavior_trees').
:- use_module(support/goal_hooks).

/** <module> Checking a tree before it runs, and scripting its leaves */

:- begin_tests(tree_problems).

test(each_kind_of_problem_is_found,
     Problems == [ no_clause(place(t, [1, 1], condition(typo))),
                   undefined_insert(place(t, [1, 2], insert(missing))),
                   no_clause(place(t, [2, 1], action(inner))),
                   unreachable(place(t, [3], sequence))
                 ]) :-
    define_tree(part, failure_is_success(action(inner))),
    define_tree(t, selector([ sequence([condition(typo), insert(missing), action(do(true))]),
                              insert(part),
                              sequence([action(never)])
                            ])),
    tree_problems(t, Problems).

test(nothing_follows_an_endless_loop, Problems = [unreachable(place(t, [2], _))]) :-
    define_tree(t, sequence([repeat(inf, action(do(true))), action(do(true))])),
    tree_problems(t, Problems).

test(a_sound_tree_has_none, Problems == []) :-
    define_tree(t, selector([condition(if(_)), action(say(_, success))])),
    tree_problems(t, Problems).

test(check_reports_them_even_after_a_malformed_tree) :-
    define_tree(times(N), repeat(N, sequence([]))),
    define_tree(malformed, insert(times(many))),
    define_tree(t, action(typo)),
    events(_),
    setup_call_cleanup(asserta((user:thread_message_hook(Message, _, _) :- note(Message)), Hook),
                       check,
                       erase(Hook)),
    events(Messages),
    memberchk(error(type_error(integer, many), _), Messages),
    memberchk(behavior_trees(problem(no_clause(place(t, [], action(typo))))), Messages).

:- end_tests(tree_problems).

:- begin_tests(scripted_leaves).

test(scripts_stand_in_for_the_hooks,
     Calls == [ condition(seen(orc))-success, action(say(orc, x))-running,
                condition(seen(orc))-failure, halt(say(orc, x)),
                condition(seen(orc))-failure
              ]) :-
    define_tree(t, sequence([condition(seen(Who)), action(say(Who, x))])),
    events(_),
    with_scripted_leaves([condition(seen(orc))-[success, failure], action(say(_, _))-[running]],
                         forall(between(1, 3, _), tick(t, _)),
                         Calls),
    events([]).

test(the_hooks_come_back_after_an_exception, Events == [real]) :-
    define_tree(t, action(say(real, success))),
    catch(with_scripted_leaves([action(_)-[failure]], throw(oops), _), oops, true),
    tick(t, success),
    events(Events).

test(a_condition_cannot_run, error(domain_error(leaf_script, _))) :-
    with_scripted_leaves([condition(c)-[running]], true, _).

:- end_tests(scripted_leaves).
