:- module(test_scopes, []).
:- use_module(library(plunit)).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(debug), [assertion/1]).
:- use_module(library(gensym), [gensym/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(random), [random_member/2]).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/btcpp').
:- use_module('../../prolog/behavior_trees/draw').
:- use_module('../../prolog/behavior_trees/smv').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(support/goal_hooks).
:- use_module(support/reference).

/** <module> Scopes and teams, and what the libraries make of the forms of a shared world */

counter(Root) :-
    define_tree(counter, Root,
                [blackboard([var(n, between(0, 9), 0)]), shared([var(total, integer, 0)])]).

pair :-
    define_tree(t, sequence([ scope(a, insert(counter)), scope(b, insert(counter)),
                              scope(b, insert(counter))
                            ])).

counts(Agent, Values) :-
    tick(Agent, _),
    maplist(blackboard_get(Agent), [a:n, b:n, total], Values).

:- begin_tests(scopes).

test(private_unless_shared, Values == [1, 2, 3]) :-
    counter(update([n := n + 1, total := total + 1])),
    pair,
    counts(t, Values).

test(a_hook_sees_its_own_scope, Values == [1, 2, 0]) :-
    counter(sequence([ condition(if(behavior_trees:blackboard_get(n, N))),
                       action(do(behavior_trees:( M is N + 1, blackboard_set(n, M) )))
                     ])),
    pair,
    counts(t, Values).

test(so_does_a_plan, Values == [1, 2, 3]) :-
    Count = behavior_trees:( blackboard_get(n, N), M is N + 1, blackboard_set(n, M) ),
    Inner = call_tree(update([total := total + min(n, 1)])),
    counter(call_tree(sequence([action(do(Count)), Inner]))),
    pair,
    counts(t, Values).

test(the_outer_tree_names_them, Values == [5, 6, 1]) :-
    counter(update([n := n + 1])),
    define_tree(t, sequence([ update([team:a:n := 4]), scope(team, scope(a, insert(counter))),
                              update([n := (team:a:n) + 1, total := 1])
                            ]),
                [blackboard([var(n, integer, 0), var(total, integer, 0)])]),
    tick(t, _),
    maplist(blackboard_get(t), [team:a:n, n, total], Values).

test(each_has_its_environment, Values == [2, 3]) :-
    define_tree(clock(Step), update([]),
                [ blackboard([const(step, Step)]), environment([var(time, integer, 0)]),
                  environment_update([let(next, time + step), time := next])
                ]),
    define_tree(t, sequence([scope(c(1), insert(clock(2))), scope(c(2), insert(clock(3)))])),
    tick(t, _),
    maplist(blackboard_get(t), [c(1):time, c(2):time], Values).

test(bad, [ forall(member(Root-Formal,
                          [ scope(_, wait(0))-instantiation_error,
                            scope(a:b, wait(0))-domain_error(scope_name, _),
                            scope(a, check(a:n + 1 > 0))-type_error(scoped_variable, _),
                            check(z:n > 0)-existence_error(scope, z),
                            scope(a, check(a:m > 0))-existence_error(blackboard_variable, a:m)
                          ])),
            error(Formal)
          ]) :-
    define_tree(t, Root).

test(an_old_snapshot_is_upgraded, Dropped-Values == []-[3, 6, 3]) :-
    counter(update([n := n + 1, total := total + 1])),
    pair,
    new_agent(t, Agent),
    tick(Agent, _),
    save_agent(Agent, Snapshot),
    counter(update([n := n + 2])),
    restore_agent(Snapshot, Restored, [upgrade(true), dropped(Dropped)]),
    counts(Restored, Values).

test(as_the_reference_has_it, [forall(between(1, 60, Seed))]) :-
    set_random(seed(Seed)),
    Global = var(g, integer, 0),
    X = var(x, integer, 1),
    Trees = [tree(p, P, [X]), tree(q, Q, [X, var(y, integer, 2)])],
    random_root(2, [x, g], [], P),
    random_root(2, [x, y, g], [p], Q),
    random_root(3, [g], [p, q], Root),
    forall(member(tree(Name, Own, Declarations), Trees),
           define_tree(Name, Own, [blackboard(Declarations), shared([Global])])),
    define_tree(t, Root, [blackboard([Global])]),
    reference_agent(Root, [declaring_trees(Trees), blackboard([Global])], ==(nothing), Reference),
    forall(between(1, 5, _),
           ( tick(t, Status),
             reference_tick(Reference, 0, Expected),
             findall(Key-Value, blackboard_get(t, Key, Value), Found),
             msort(Found, Values),
             setof(Key-Value, reference_value(Key, Value), ExpectedValues),
             assertion(Status-Values == Expected-ExpectedValues)
           )).

random_root(0, Keys, Names, Leaf) :-
    !,
    maplist(random_member, [A, B], [Keys, Keys]),
    findall(insert(Name), ( member(Name, Names), between(1, 3, _) ), Inserts),
    random_member(Leaf, [ check(A mod 2 =:= 0), update([A := (A + B + 1) mod 7]),
                          update([A := (A + 1) mod 5], (B > 2 -> running ; success))
                        | Inserts
                        ]).
random_root(Depth, Keys, Names, Root) :-
    Lower is Depth - 1,
    maplist(random_root(Lower, Keys, Names), [L, R]),
    (   Names == []
    ->  Children = [L, R]
    ;   maplist(gensym, [s, s], [S1, S2]),
        Children = [scope(S1, L), scope(S2, R)]
    ),
    random_member(Root, [ sequence(Children), selector(Children),
                          sequence(with_true_memory, Children), parallel(success_on_all, Children)
                        ]).

test(an_undeclared_key_is_private_unless_an_outer_scope_has_it,
     Settings == [aisle = 3, a:load = 1, team:b:load = 2]) :-
    Count = forall(member(Key, [load, aisle]),
                   ( ( behavior_trees:blackboard_get(Key, Old) -> New is Old + 1 ; New = 1 ),
                     behavior_trees:blackboard_set(Key, New)
                   )),
    Twice = sequence([action(do(Count)), call_tree(action(do(Count)))]),
    define_tree(t, sequence([scope(a, action(do(Count))), scope(team, scope(b, Twice))])),
    blackboard_set(t, aisle, 0),
    tick(t, success),
    setof(Name = Value, blackboard_get(t, Name, Value), Settings).

test(a_story_names_the_scope_of_a_plan_once) :-
    define_tree(t, scope(r1, call_tree(action(say(go, success))))),
    with_trace(t, tick(t, _), Ticks),
    with_output_to(string(Story), print_trace(t, Ticks)),
    once(sub_string(Story, _, _, _, "r1: say")),
    \+ sub_string(Story, _, _, _, "r1: r1").

:- end_tests(scopes).

robots(Protocol) :-
    define_tree(robot, Protocol,
                [ blackboard([var(inside, boolean, false), var(asked, boolean, false)]),
                  shared([var(claims, between(0, 3), 0)])
                ]),
    define_tree(t, random_selector([ scope(r1, insert(robot)), scope(r2, insert(robot)),
                                     scope(r3, insert(robot))
                                   ])).

leave(sequence([ check(inside),
                 named(leave, update([inside := false, asked := false, claims := claims - 1]))
               ])).

careful :-
    leave(Leave),
    robots(selector([ Leave,
                      sequence([check(claims =:= 0), update([claims := 1, inside := true])])
                    ])).

% It claims the aisle first, and then waits until no other robot does.
careless :-
    leave(Leave),
    robots(selector([ Leave,
                      sequence([check(\+ asked), update([asked := true, claims := claims + 1])]),
                      sequence([check(claims =:= 1), update([inside := true])])
                    ])).

apart(invariant(\+ (r1:inside, r2:inside ; r1:inside, r3:inside ; r2:inside, r3:inside))).

:- begin_tests(teams).

test(three_robots_never_meet, Results == [holds, holds]) :-
    careful,
    apart(Apart),
    maplist(verify(t), [Apart, ltl(always(eventually(claims =:= 0)))], Results).

test(the_careless_ones_deadlock) :-
    careless,
    apart(Apart),
    assertion(verify(t, Apart, holds)),
    verify(t, invariant(\+ status(root, failure)), Result),
    assertion(subsumes_term(violated(_), Result)).

test(real_hooks_read_and_act_in_their_scope) :-
    Ask = condition(if(behavior_trees:blackboard_get(n, 2))),
    Count = update([n := (n + 1) mod 3]),
    define_tree(counter, selector([sequence([Ask, action(do(true))]), Count]),
                [blackboard([var(n, integer, 0)])]),
    pair,
    assertion(verify(t, invariant(\+ ticked(a:action(_))), violated(_), [facts([])])),
    assertion(verify(t, invariant(implies(ticked(a:action(_)), ticked(b:action(_)))), holds,
                     [facts([])])).

test(nodes_and_earlier_values_belong_to_their_scope) :-
    careful,
    assertion(verify(t, invariant(implies(ticked(r1:leave), before(r1:inside))), holds)),
    assertion(verify(t, invariant(implies(ticked(r1:leave), ticked(scope(r1)))), holds)),
    assertion(verify(t, invariant(implies(ticked(leave), before(r1:inside))), violated(_))),
    assertion(verify(t, invariant(before(r1:inside) == r1:inside), violated(_))).

:- end_tests(teams).

:- begin_tests(libraries).

form(update([die])).
form(update([spawn([])])).
form(check(of(1, x) > 0)).
form(update([of(1, x) := 1])).
form(check(count(n, within(1), true) > 0)).
form(check(nearest(n, within(1), true) > 0)).

placed(Root) :-
    define_tree(t, Root, [blackboard([var(x, between(0, 3), 0)]), space(plane(x, x))]).

test(the_checker_refuses_a_population, [forall(form(Root)), error(domain_error(verifiable, _))]) :-
    placed(Root),
    verify(t, invariant(true), _).

test(it_follows_loops) :-
    define_tree(t, update([for(i, between(0, 2), nth0(i, a) := any([0, self]))]),
                [blackboard([var(a, array(3, between(0, 1)), 0)])]),
    assertion(verify(t, invariant(sum(i, between(0, 2), nth0(i, a)) =< 3), holds)),
    assertion(verify(t, invariant(count(i, between(0, 2), before(nth0(i, a)) > 0) < 3),
                     violated(_))).

test(smv_refuses, [ forall(( form(Root) ; Root = update([for(i, between(0, 1), x := i)])
                           ; Root = check(sum(i, between(0, 1), i) > x) ; Root = check(self > x)
                           )),
                    error(domain_error(smv_expressible, _))
                  ]) :-
    placed(Root),
    tmp_file(smv, File),
    export_smv(t, File).

test(xml_refuses, [ forall(( form(Root) ; Root = update([for(i, between(0, 1), x := i)])
                           ; Root = check(self > x) ; Root = scope(a, check(x > 0))
                           )),
                    error(domain_error(btcpp_node, _))
                  ]) :-
    placed(Root),
    tmp_file(xml, File),
    save_btcpp(t, File).

test(smv_takes_a_team) :-
    careful,
    tmp_file(smv, File),
    export_smv(t, File),
    read_file_to_string(File, Text, []),
    delete_file(File),
    forall(member(Name, [r1_inside, r3_inside]), assertion(sub_atom(Text, _, _, _, Name))).

test(traces_and_pictures_name_the_scope) :-
    counter(update([n := n + 1])),
    pair,
    with_trace(t, tick(t, _), [tick(_, _, Events)]),
    assertion(memberchk(changed(a:n, 0, 1), Events)),
    with_output_to(string(Text), print_tree(t)),
    assertion(sub_string(Text, _, _, _, "scope(b)")).

:- end_tests(libraries).
