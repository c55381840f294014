:- module(test_loops, []).
:- use_module(library(plunit)).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(random), [random_between/3, random_member/2]).
:- use_module(library(time), [call_with_time_limit/2]).
:- use_module('../../prolog/behavior_trees').

/** <module> Loops, sums and counts in native leaves, and the range checks that they keep */

:- begin_tests(loops).

test(sums_counts_and_nested_loops, Values == [[0, 1, 3, 6], 10, 2, 1.5, 0]) :-
    define_tree(t, update([ for(i, between(0, 3),
                                for(j, between(1, i), nth0(i, a) := nth0(i, a) + j)),
                            s := sum(i, between(0, 3), nth0(i, a)),
                            c := count(i, between(0, 3), nth0(i, a) mod 2 =:= 1),
                            f := sum(i, between(1, 2), i / 2),
                            e := sum(i, between(1, 0), 1)
                          ]),
                [ blackboard([ var(a, array(4, integer), 0), var(s, integer, 0), var(c, integer, 0),
                               var(f, float, 0.0), var(e, integer, 1)
                             ])
                ]),
    tick(t, _),
    maplist(blackboard_get(t), [a, s, c, f, e], Values).

test(the_range_is_fixed_at_the_start, N == 6) :-
    define_tree(t, update([for(i, between(1, n), n := n + 1)]), [blackboard([var(n, integer, 3)])]),
    tick(t, _),
    blackboard_get(t, n, N).

% A call of abs/1 keeps the second loop from being run a column at a time.
test(long_loops_do_the_same_either_way, [forall(between(1, 60, Seed)), Fast == Slow]) :-
    set_random(seed(Seed)),
    random_term(3, Term),
    random_member(Type, [integer, between(-300, 300)]),
    random_member(Shape, [store, sum, count]),
    maplist(loop_result(Seed, Shape, Type), [Term, Term * abs(one)], [Fast, Slow]).

random_term(0, Term) :-
    !,
    random_member(Term, [i, nth0(i, a), nth0(i, b), nth0(300, a), k, 3, -1, 0x7fff_ffff_ffff_fe00]).
random_term(Depth, Term) :-
    random_between(1, Depth, Step),
    Lower is Depth - Step,
    maplist(random_term(Lower), [A, B]),
    random_member(Term, [A + B, A - B, A * B, min(A, B), max(A, B)]).

loop_result(Seed, Shape, Type, Term, Formal-Values) :-
    Range = between(0, 699),
    memberchk(Shape-Statement, [ store-for(i, Range, nth0(i, a) := Term),
                                 sum-(k := sum(i, Range, Term)),
                                 count-(k := count(i, Range, Term < nth0(i, b)))
                               ]),
    define_tree(t, update([Statement]),
                [ blackboard([ var(a, array(700, Type), any(between(-9, 9))),
                               var(b, array(700, integer), any(between(-9, 9))), var(k, integer, 2),
                               var(one, integer, 1)
                             ])
                ]),
    new_agent(t, Agent, [seed(Seed)]),
    catch(( tick(Agent, _), Formal = none ), error(Formal, _), true),
    maplist(blackboard_get(Agent), [a, k], Values).

% Checks are left out where they cannot fail. Each of these fails by one.
test(a_check_that_can_fail_is_made,
     [ forall(member(Statement,
                     [ for(i, between(0, 300), nth0(i, a) := 1),
                       for(i, between(-1, 299), nth0(i, a) := 1),
                       for(i, between(0, 299), nth1(i, a) := 1),
                       for(i, between(0, 299), nth0(i, a) := nth0(i + 1, a)),
                       for(i, between(0, 299), nth0(i, a) := i),
                       for(i, between(0, 300), nth0(i mod 301, a) := 1),
                       x := x + 1, x := -1 * x, x := min(x + 1, 6), x := (x + 5) mod 5,
                       x := (x > 0 -> 6 ; 1), [let(y, x * 2), x := y - 4],
                       for(i, between(1, 3), gap := i)
                     ])),
       error(domain_error(_, _))
     ]) :-
    define_tree(t, update([Statement]),
                [ blackboard([ var(a, array(300, between(0, 298)), 0), var(x, between(1, 5), 5),
                               var(gap, oneof([1, 3]), 1)
                             ])
                ]),
    tick(t, _).

test(a_failed_reset_leaves_values_of_the_right_type, X == 1) :-
    define_tree(t, update([d := 0]),
                [shared([var(d, integer, 1)]), blackboard([var(x, between(1, 5), 2 // d)])]),
    new_population(t, 1, P),
    tick_population(P),
    population_agent(P, 1, Agent),
    catch(( reset_agent(Agent), fail ), error(evaluation_error(zero_divisor), _), true),
    blackboard_get(Agent, x, X).

test(up_to_the_highest_integer, N == 2) :-
    High is 2**63 - 1,
    define_tree(t, update([n := count(i, between(High - 1, High), true)]),
                [blackboard([var(n, integer, 0)])]),
    tick(t, _),
    blackboard_get(t, n, N).

test(a_long_one_can_be_interrupted,
     [forall(member(Goal, [tick(t, _), blackboard_get(t, d, _)])), throws(time_limit_exceeded)]) :-
    define_tree(t, check(d > 0), [blackboard([derived(d, count(i, between(0, 1 << 60), true))])]),
    call_with_time_limit(0.05, Goal).

test(bad, [ forall(member(Statement-Formal,
                          [ for(i, between(1, 2), i := 1)-permission_error(write, _, i),
                            for(x, between(1, 2), [])-permission_error(declare, _, x),
                            for(i, [1, 2], [])-domain_error(range, _),
                            for(i, within(1), [])-existence_error(tree_option, space),
                            for(i, between(1, 2), local(l, integer, i))-type_error(_, i),
                            for(i, between(1, 2), local(l, between(0, i), 0))-type_error(_, i)
                          ])),
            error(Formal)
          ]) :-
    define_tree(t, update([Statement]), [blackboard([var(x, integer, 0)])]).

:- end_tests(loops).
