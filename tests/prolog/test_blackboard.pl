:- module(test_blackboard, []).
:- encoding(utf8).
:- use_module(library(plunit)).
:- use_module(library(lists), [member/2, numlist/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/goal_hooks).

/** <module> The blackboard, native leaves and populations */

declarations([ blackboard([ const(size, 1 + 2),
                            const(costs, [[1, 2], [3, 4]]),
                            var(n, between(0, size * 3), 1),
                            var(big, integer, 9223372036854775807),
                            var(speed, float, 1),
                            var(mode, oneof([idle, busy]), idle),
                            var(colour, oneof([red, green]), red),
                            var(die, oneof([2, 4, 8]), 2),
                            var(row, array(size, between(0, 9)), [1, 2, 3]),
                            var(grid, array(2, array(2, boolean)), false),
                            var(target, any, none),
                            transient(marks, integer, 0),
                            derived(twice, 2 * n),
                            derived(ends, [nth1(1, row), nth1(size, row) + twice])
                          ]),
               environment([var(wet, boolean, false)])
             ]).

define(Root) :-
    declarations(Options),
    define_tree(t, Root, Options).

:- begin_tests(statements).

test(a_constant_may_be_a_logarithm,
     [ forall(member(Expression-Expected,
                     [log2(1 << 29)-29.0, log2(0.25)-(-2.0), log(4, 2)-0.5, log2(log2(16))-2.0])),
       Constant-Computed == Expected-Expected
     ]) :-
    define_tree(t, check(true), [blackboard([const(c, Expression), derived(d, Expression)])]),
    blackboard_get(t, c, Constant),
    blackboard_get(t, d, Computed).

test(statements_give_values,
     [ forall(member(Statements-Key-Expected,
                     [ [n := n + 1, n := twice + n]-n-6,
                       [speed := n / 2]-speed-0.5,
                       [n := 6 / twice]-n-3,
                       [mode := (wet -> idle ; n > 5 -> idle ; busy)]-mode-busy,
                       [nth0(n, row) := 9]-row-[1, 9, 3],
                       [row := [nth1(3, row), nth1(1, row), nth1(2, row)]]-row-[3, 1, 2],
                       [nth0(n, nth1(n, grid)) := true]-grid-[[false, true], [false, false]],
                       [nth0(n, grid) := [true, n > 1]]-grid-[[false, false], [true, false]],
                       [n := nth0(0, nth0(n, costs))]-n-3,
                       [n := nth0(n, [1 // 0, 5])]-n-5,
                       [n := 2, die := nth0(1, ends) + 1]-die-8,
                       [let(old, n), n := 5, die := old * 4]-die-4,
                       [(n > 1 -> n := 0 ; n > 0 -> [n := 7, n := n + 1])]-n-8,
                       [target := quote(at(1, 2))]-target-at(1, 2),
                       [(target == none -> target := mode)]-target-idle,
                       [wet := (row == [1, 2, 3], \+ mode \== idle)]-wet-true
                     ])),
       Value == Expected
     ]) :-
    define(update(Statements)),
    tick(t, success),
    blackboard_get(t, Key, Value).

test(a_local_belongs_to_its_leaf_and_a_transient_to_its_tick, N-Marks == 4-2) :-
    Count = update([local(own, integer, 0), own := own + 1, n := own, marks := marks + 1]),
    define(sequence([Count, Count])),
    forall(between(1, 4, _), tick(t, success)),
    blackboard_get(t, n, N),
    blackboard_get(t, marks, Marks).

test(a_mistake_is_refused_when_the_tree_is_defined,
     forall(member(Leaf-Formal,
                   [ check(nn > 1)-existence_error(blackboard_variable, nn),
                     update([nn := 1])-existence_error(blackboard_variable, nn),
                     check(n)-type_error(boolean, n),
                     check(mode > 1)-type_error(number, mode),
                     check(mode == red)-type_error(operands_of_one_type, _),
                     check(target + 1 > 0)-type_error(number, target),
                     check(foo(n))-type_error(evaluable, foo/1),
                     check(n > _)-instantiation_error,
                     environment_check(n > 0)-permission_error(read, _, n),
                     update([n := speed])-type_error(integer, speed),
                     update([n := speed mod 2])-type_error(integer, speed),
                     update([mode := red])-type_error(oneof(_), red),
                     update([row := [1, 2]])-type_error(array(3, _), _),
                     update([twice := 1])-permission_error(write, _, twice),
                     update([size := 1])-permission_error(write, _, size),
                     update([n := any([])])-domain_error(non_empty_choice, []),
                     update([n = 1])-type_error(statement, n = 1),
                     update([let(n, 1)])-permission_error(declare, _, n),
                     update([], idle)-type_error(status, idle)
                   ]))) :-
    catch(define(Leaf), Error, true),
    subsumes_term(error(Formal, tree_context(place(t, [], _), _)), Error).

test(a_bad_declaration_is_refused,
     forall(member(Options-Formal,
                   [ [blackboard([var(x, int, 0)])]-domain_error(blackboard_type, int),
                     [blackboard([var(x, between(0, 9), 10)])]-domain_error(between(0, 9), 10),
                     [blackboard([var(x, between(1, 0), 0)])]-domain_error(non_empty_type, _),
                     [blackboard([var(x, boolean, 0)])]-type_error(boolean, 0),
                     [blackboard([var(x, integer, 0), var(x, integer, 0)])]
                     -permission_error(declare, _, x),
                     [blackboard([var(x, oneof([x]), x)])]-permission_error(declare, _, x),
                     [blackboard([derived(x, any([1, 2]))])]-permission_error(draw, _, _),
                     [blackboard([derived(x, x + 1)])]-existence_error(_, x),
                     [blackboard([const(x, 9 ^ 9 ^ 9)])]-evaluation_error(int_overflow),
                     [blackboard([const(x, -0x8000000000000000 / -1)])]-domain_error(int64, _),
                     [blackboard([x])]-domain_error(variable_declaration, x),
                     [blackboard([var(x, integer, 0)]), environment_update([x := 1])]
                     -permission_error(write, _, x)
                   ]))) :-
    catch(define_tree(t, sequence([]), Options), Error, true),
    subsumes_term(error(Formal, tree_context(tree(t), _)), Error).

test(a_fault_names_the_variable_and_the_leaf_and_stores_nothing,
     [ forall(member(Statement-Key-Formal,
                     [ (n := n + 9)-n-domain_error(between(0, 9), 10),
                       (die := n + 2)-die-domain_error(oneof([2, 4, 8]), 3),
                       (big := big + n)-big-evaluation_error(int_overflow),
                       (n := 1 // (n - 1))-n-evaluation_error(zero_divisor),
                       (n := n / 2)-n-type_error(integer, 0.5),
                       (speed := sqrt(-n))-speed-evaluation_error(undefined),
                       (nth1(n - 1, row) := 0)-row-domain_error(between(1, 3), 0),
                       (row := [0, 0, n + 9])-row-domain_error(between(0, 9), 10)
                     ])),
       After == Before
     ]) :-
    define(sequence([check(true), update([Statement])])),
    blackboard_get(t, Key, Before),
    catch(tick(t, _), error(Raised, tree_context(Place, Details)), true),
    Raised-Place == Formal-place(t, [2], update([Statement])),
    memberchk(variable(Key), Details),
    blackboard_get(t, Key, After).

test(inserted_trees_share_the_variables_that_they_declare, X == 12) :-
    define_tree(add(N), update([x := x + N]), [blackboard([var(x, integer, 0)])]),
    define_tree(t, sequence([insert(add(1)), insert(add(1))]), [blackboard([var(x, integer, 10)])]),
    tick(t, success),
    blackboard_get(t, x, X).

test(inserted_trees_must_agree_on_a_type, error(permission_error(declare, _, x))) :-
    define_tree(part, check(x), [blackboard([var(x, boolean, true)])]),
    define_tree(t, insert(part), [blackboard([var(x, integer, 0)])]),
    tick(t, _).

:- end_tests(statements).

:- begin_tests(blackboard_from_prolog).

test(hooks_and_native_leaves_see_the_same_values, Events == [8]) :-
    define(sequence([ action(do(behavior_trees:blackboard_set(n, 3))),
                      update([n := n + 1]),
                      condition(if(behavior_trees:blackboard_get(twice, Seen))),
                      action(say(Seen, success))
                    ])),
    events(_),
    tick(t, success),
    events(Events).

test(reading_compares_with_a_given_value) :-
    define(sequence([])),
    blackboard_get(t, mode, idle),
    \+ blackboard_get(t, mode, busy).

test(a_condition_cannot_write,
     [ forall(member(Write, [blackboard_set(n, 3), blackboard_set(t, n, 3)])),
       error(permission_error(write, blackboard_variable, n))
     ]) :-
    define(condition(if(behavior_trees:Write))),
    tick(t, _).

test(a_bad_value_is_refused,
     forall(member(Key-Value-Formal,
                   [ n-10-domain_error(between(0, 9), 10),
                     n-1.0-type_error(between(0, 9), 1.0),
                     n-_-instantiation_error,
                     big-9223372036854775808-domain_error(integer, _),
                     speed-fast-type_error(float, fast),
                     mode-red-domain_error(oneof([idle, busy]), red),
                     wet-on-type_error(boolean, on),
                     row-[1, 2]-type_error(array(3, _), [1, 2]),
                     twice-1-permission_error(write, _, twice),
                     nn-1-existence_error(blackboard_variable, nn)
                   ]))) :-
    define(sequence([])),
    catch(blackboard_set(t, Key, Value), Error, true),
    subsumes_term(error(Formal, _), Error).

test(an_undeclared_blackboard_takes_any_key, Value =@= f(X, X, "ü")) :-
    define_tree(t, sequence([])),
    \+ blackboard_get(t, seen(1), _),
    blackboard_set(t, seen(1), f(Y, Y, "ü")),
    blackboard_get(t, seen(1), Value).

test(there_is_no_current_agent_outside_a_hook, error(existence_error(agent, _))) :-
    blackboard_get(n, _).

:- end_tests(blackboard_from_prolog).

:- begin_tests(populations).

walked(Calls, Options, Positions) :-
    define_tree(t, repeat(3, per_tick, update([x := x + any([-1, 1])], any([success, running]))),
                [blackboard([var(x, integer, any(between(0, 9)))])]),
    new_population(t, 20000, Population, [seed(1)]),
    forall(between(1, Calls, _), tick_population(Population, Options)),
    population_get(Population, x, Xs),
    population_statuses(Population, Statuses),
    Positions = Xs-Statuses.

test(threads_and_batches_give_the_same_result, Batched == OneByOne) :-
    walked(6, [], OneByOne),
    OneByOne = Xs-_,
    sort(Xs, [_, _, _|_]),
    walked(1, [ticks(6), threads(3)], Batched).

test(an_error_names_the_agent_and_the_others_go_on,
     [ forall(member(Extra, [check(true), condition(if(true))])),
       Ns-Statuses == [4, 9, 5, 9]-[success, error, success, error]
     ]) :-
    define_tree(t, sequence([Extra, update([n := n + 1])]),
                [blackboard([var(n, between(0, 9), 0)])]),
    new_population(t, 4, Population),
    population_set(Population, n, [1, 8, 2, 9]),
    catch(tick_population(Population, [ticks(3)]), error(_, tree_context(_, Details)), true),
    memberchk(agent(Index), Details),
    Index == 2,
    population_get(Population, n, Ns),
    population_statuses(Population, Statuses).

test(one_bad_value_stores_none, Ns == [1, 1]) :-
    define(sequence([])),
    new_population(t, 2, Population),
    catch(population_set(Population, n, [5, 10]), error(domain_error(_, 10), _), true),
    catch(population_set(Population, n, [5]), error(domain_error(population_size, 1), _), true),
    population_get(Population, n, Ns).

test(a_member_is_an_agent, Ns-Events == [1, 2, 1]-[a, halt(a)]) :-
    define(sequence([update([n := n + 1]), action(say(a, running))])),
    new_population(t, 3, Population),
    findall(Index, population_agent(Population, Index, _), [1, 2, 3]),
    population_agent(Population, 2, Agent),
    events(_),
    tick(Agent, running),
    population_get(Population, n, Ns),
    free_population(Population),
    events(Events).

test(a_hook_can_read_its_neighbours, Events == [[1, 2], [1, 2]]) :-
    define(sequence([ condition(if(( nb_getval(flock, Flock),
                                     behavior_trees:population_get(Flock, n, Ns)
                                   ))),
                      action(say(Ns, success))
                    ])),
    new_population(t, 2, Population),
    nb_setval(flock, Population),
    numlist(1, 2, Numbers),
    population_set(Population, n, Numbers),
    events(_),
    tick_population(Population),
    events(Events).

:- end_tests(populations).
