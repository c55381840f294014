:- module(test_worlds, []).
:- use_module(library(plunit)).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(debug), [assertion/1]).
:- use_module(library(lists), [append/3, member/2, numlist/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/monitor').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module(support/goal_hooks).

/** <module> Shared variables, worlds, births and deaths */

queue_tree :-
    define_tree(t, update([ticket := next, next := next + 1]),
                [blackboard([var(ticket, integer, 0)]), shared([var(next, integer, 1)])]).

world(Declarations, World) :-
    define_tree(w, update([]), [blackboard(Declarations)]),
    new_agent(w, World).

first_member(Population, Agent) :-
    population_agent(Population, 1, Agent).

indices(Population, Indices) :-
    findall(Index, population_agent(Population, Index, _), Indices).

:- begin_tests(shared).

test(each_member_sees_the_earlier_writes, Tickets-Next == [4, 5, 6]-7) :-
    queue_tree,
    new_population(t, 3, P),
    tick_population(P, [ticks(2), threads(4)]),
    population_get(P, ticket, Tickets),
    first_member(P, A),
    blackboard_get(A, next, Next).

test(a_single_agent_has_its_own, Next == 2) :-
    queue_tree,
    new_agent(t, A),
    new_agent(t, B),
    tick(A, _),
    tick(B, _),
    blackboard_get(B, next, Next).

test(a_reset_leaves_them_alone, Ticket-Next == 0-12) :-
    queue_tree,
    new_population(t, 2, P, [blackboard([next = 10])]),
    tick_population(P),
    first_member(P, A),
    reset_agent(A),
    maplist(blackboard_get(A), [ticket, next], [Ticket, Next]).

test(a_transient_is_reset_once_a_round, Seen == [1, 2, 3]) :-
    define_tree(t, update([n := n + 1, seen := n]),
                [blackboard([var(seen, integer, 0)]), shared([transient(n, integer, 0)])]),
    new_population(t, 3, P),
    tick_population(P, [ticks(3)]),
    population_get(P, seen, Seen).

test(hooks_share_terms, Jobs-Left == [a, f(b)]-[c]) :-
    define_tree(t, action(do(behavior_trees:( blackboard_get(jobs, [Job|Rest]),
                               blackboard_set(jobs, Rest),
                               blackboard_set(job, Job)
                             ))),
                [blackboard([var(job, any, none)]), shared([var(jobs, any, [])])]),
    world([var(other, any, 1), var(jobs, any, [a, f(b), c])], W),
    new_population(t, 2, P, [world(W)]),
    tick_population(P),
    population_get(P, job, Jobs),
    blackboard_get(W, jobs, Left).

test(a_plan_reaches_them, [forall(member(Kind, [alone, population])), Next == 3]) :-
    define_tree(t, sequence([wait(0), call_tree(update([next := next + self + any([1])]))]),
                [blackboard([var(own, integer, 0)]), shared([var(next, integer, 1)])]),
    (   Kind == alone
    ->  new_agent(t, A)
    ;   new_population(t, 2, P),
        first_member(P, A)
    ),
    tick(A, _),
    blackboard_get(A, next, Next).

test(threads_may_read_them, Sum == 100_010_000) :-
    define_tree(t, update([x := self * rate]),
                [blackboard([var(x, integer, 0)]), shared([var(rate, integer, 2)])]),
    new_population(t, 10_000, P),
    tick_population(P, [threads(3)]),
    population_aggregate(P, sum(x), Sum).

test(a_trace_shows_a_write) :-
    queue_tree,
    new_population(t, 2, P),
    population_agent(P, 2, A),
    with_trace(A, tick_population(P), [tick(_, _, Events)]),
    assertion(memberchk(changed(next, 2, 3), Events)).

test(a_random_order_follows_from_the_seed) :-
    queue_tree,
    findall(Tickets,
            ( member(Seed-Ticks, [1-1, 1-1, 2-1, 1-2]),
              new_population(t, 20, P, [order(random), seed(Seed)]),
              tick_population(P, [ticks(Ticks)]),
              population_get(P, ticket, All),
              findall(Turn, ( member(Ticket, All), Turn is (Ticket - 1) mod 20 + 1 ), Tickets)
            ),
            [First, Again, OtherSeed, NextRound]),
    msort(First, Sorted),
    assertion(numlist(1, 20, Sorted)),
    assertion(First == Again),
    assertion(sort([First, Sorted, OtherSeed, NextRound], [_, _, _, _])).

:- end_tests(shared).

:- begin_tests(world).

test(populations_and_agents_share_it, Next == 16) :-
    queue_tree,
    world([var(pad, array(3, float), 0.0), var(next, integer, 10)], W),
    new_population(t, 2, P, [world(W)]),
    new_population(t, 3, Q, [world(W)]),
    new_agent(t, A, [world(W)]),
    maplist(tick_population, [P, Q]),
    tick(A, _),
    blackboard_get(W, next, Next).

test(atoms_mean_the_same_in_both, Lights-Own-Read == [red, green]-amber-[red, green]) :-
    Type = array(2, oneof([red, amber, green])),
    world([var(a, oneof([x, green]), x), var(lights, Type, [amber, red])], W),
    define_tree(t, update([own := nth0(0, lights), nth0(0, lights) := nth0(1, lights)]),
                [blackboard([var(own, oneof([y, amber]), y)]), shared([var(lights, Type, red)])]),
    new_agent(t, A, [world(W)]),
    blackboard_set(A, lights, [amber, green]),
    tick(A, _),
    blackboard_get(W, lights, [green, green]),
    blackboard_set(W, lights, [red, green]),
    blackboard_get(W, lights, Lights),
    maplist(blackboard_get(A), [own, lights], [Own, Read]).

test(a_missing_variable, error(existence_error(blackboard_variable, next))) :-
    queue_tree,
    world([const(next, 1)], W),
    new_population(t, 1, _, [world(W)]).

test(another_type, error(domain_error(var(next, integer), var(next, between(0, 9))))) :-
    queue_tree,
    world([var(next, between(0, 9), 1)], W),
    new_agent(t, _, [world(W)]).

test(a_member_is_no_world, error(domain_error(world, _))) :-
    queue_tree,
    new_population(t, 1, P),
    first_member(P, A),
    new_agent(t, _, [world(A)]).

test(its_values_are_set_there, error(permission_error(write, blackboard_variable, next))) :-
    queue_tree,
    world([var(next, integer, 1)], W),
    new_agent(t, _, [world(W), blackboard([next = 2])]).

test(a_freed_world, error(existence_error(agent, world))) :-
    queue_tree,
    world([var(next, integer, 1)], W),
    new_population(t, 1, P, [world(W)]),
    free_agent(W),
    call_cleanup(tick_population(P), free_population(P)).

test(an_upgraded_world_is_followed, Next == 7) :-
    queue_tree,
    world([var(next, integer, 5)], W),
    new_population(t, 2, P, [world(W)]),
    world([var(pad, integer, 0), var(next, between(0, 99), 0)], _),
    upgrade_agent(W),
    catch(tick_population(P), error(domain_error(var(next, _), _), _), true),
    world([var(pad, integer, 0), var(next, integer, 0)], _),
    upgrade_agent(W),
    tick_population(P),
    blackboard_get(W, next, Next).

test(threads_take_turns_with_it, Next == 4001) :-
    queue_tree,
    world([var(next, integer, 1)], W),
    findall(Thread,
            ( between(1, 2, _),
              new_population(t, 10, P, [world(W)]),
              thread_create(forall(between(1, 200, _), ( tick_population(P), tick(W, _) )), Thread)
            ),
            Threads),
    maplist(thread_join, Threads),
    blackboard_get(W, next, Next).

:- end_tests(world).

:- begin_tests(births_and_deaths).

test(a_child_joins_in_the_next_round, Ages-Ids == [2, 1, 0, 0]-[1, 2, 3, 4]) :-
    define_tree(t, update([age := age + 1, spawn([age := 0, id := self])]),
                [blackboard([var(age, integer, 0), var(id, integer, self)])]),
    new_population(t, 1, P),
    tick_population(P, [ticks(2)]),
    maplist(population_get(P), [age, id], [Ages, Ids]).

test(each_child_has_its_own_draws, Count == 64) :-
    define_tree(t, update([x := any(between(0, 1 << 60)), spawn(x := any(between(0, 1 << 60)))]),
                [blackboard([var(x, integer, 0)])]),
    new_population(t, 1, P, [seed(1)]),
    tick_population(P, [ticks(6)]),
    population_get(P, x, Xs),
    sort(Xs, Distinct),
    length(Distinct, Count).

test(a_child_copies_terms_and_starts_at_rest, Events-Names == [a, a]-[f(x), child]) :-
    define_tree(t, sequence(with_true_memory,
                            [ action(say(a, success)),
                              update([(self + born =:= 1 -> [born := 1, spawn(name := child)])],
                                     running)
                            ]),
                [blackboard([var(name, any, f(x)), var(born, integer, 0)])]),
    new_population(t, 1, P),
    events(_),
    tick_population(P, [ticks(2)]),
    events(Events),
    population_get(P, name, Names).

test(the_dead_are_halted_before_the_next_member,
     Events-Left == [a, halt(a), gone, a]-[2]) :-
    define_tree(t, parallel(success_on_all,
                            [ update([(self =:= 1 -> die)]),
                              on_halt(action(say(gone, success)), action(say(a, running)))
                            ])),
    new_population(t, 2, P),
    events(_),
    tick_population(P),
    events(Events),
    indices(P, Left).

test(a_native_clean_up_runs_too, Held == [0]) :-
    define_tree(t, on_halt(update([held := held - 1]),
                           update([(self =:= 1 -> [held := held + 1, die])], running)),
                [shared([var(held, integer, 0)])]),
    new_population(t, 2, P),
    tick_population(P),
    population_get(P, held, Held).

test(one_that_another_kills_is_not_ticked, Events == [a, a, a, halt(a), halt(a)]) :-
    define_tree(t, sequence([ update([(self =:= 2, n =:= 1 -> [die(1), die(3)]), n := n + 1]),
                              selector([check(n > 1), action(say(a, running))])
                            ]),
                [blackboard([var(n, integer, 0)])]),
    new_population(t, 3, P),
    events(_),
    tick_population(P),
    population_agent(P, 2, Killer),
    halt_agent(Killer),
    events([a, a, a, halt(a)]),
    tick(Killer, _),
    events(Halts),
    assertion(indices(P, [2])),
    Events = [a, a, a|Halts].

test(a_handle_does_not_fit_the_next_in_its_place, Indices == [1, 2]) :-
    define_tree(t, update([n := n + 1, (self =:= 1, n =:= 1 -> die ; n =:= 2 -> spawn([]))]),
                [blackboard([var(n, integer, 0)])]),
    new_population(t, 2, P),
    first_member(P, Old),
    tick_population(P),
    assertion(catch(tick(Old, _), error(existence_error(agent, Old), _), true)),
    assertion(\+ first_member(P, _)),
    tick_population(P),
    indices(P, Indices),
    catch(blackboard_get(Old, n, _), error(Formal, _), true),
    assertion(Formal == existence_error(agent, Old)),
    first_member(P, New),
    assertion(blackboard_get(New, n, 2)).

test(a_birth_past_the_limit, Formal-Count == resource_error(population_limit(3))-3) :-
    define_tree(t, update([spawn([])])),
    new_population(t, 1, P, [limit(3)]),
    catch(tick_population(P, [ticks(5)]), error(Formal, _), true),
    population_aggregate(P, count, Count).

test(a_failed_birth_leaves_no_child, Formal-Xs == domain_error(between(0, 1), 2)-[1]) :-
    define_tree(t, update([spawn(x := x + 1)]), [blackboard([var(x, between(0, 1), 1)])]),
    new_population(t, 1, P),
    catch(tick_population(P), error(Formal, _), true),
    population_get(P, x, Xs).

test(a_dead_members_variable, error(existence_error(member, 2))) :-
    define_tree(t, update([die(2), x := of(2, x)]), [blackboard([var(x, integer, 0)])]),
    new_population(t, 2, P),
    tick_population(P).

test(a_single_agent_cannot,
     [forall(member(S-Form, [die-die, spawn([])-spawn])), error(permission_error(use, _, Form))]) :-
    define_tree(t, update([S])),
    tick(t, _).

test(no_birth_inside_a_birth, error(permission_error(nest, statement, spawn))) :-
    define_tree(t, update([spawn(spawn([]))])).

test(a_monitor_watches_the_newborn_too, Events == [2, 3]) :-
    define_tree(t, update([n := n + 1, (self =:= 1, n < 3 -> spawn([]))]),
                [shared([var(n, integer, 0)])]),
    new_population(t, 1, P),
    nb_setval(reported, []),
    start_monitor(P, [ specifications([invariant((self =:= 1, n =:= before(n) + 1))]),
                       on_violation(note_member)
                     ]),
    tick_population(P, [ticks(3)]),
    nb_getval(reported, Events).

note_member(_, _) :-
    violating_agent(population_agent(_, Index)),
    nb_getval(reported, Earlier),
    append(Earlier, [Index], All),
    nb_setval(reported, All).

test(values_are_those_of_the_living, Xs == [7, 8]) :-
    define_tree(t, update([(self =:= 2 -> die)]), [blackboard([var(x, integer, 0)])]),
    new_population(t, 3, P),
    tick_population(P),
    population_set(P, x, [7, 8]),
    population_statuses(P, [success, success]),
    population_get(P, x, Xs).

:- end_tests(births_and_deaths).

:- begin_tests(aggregates).

test(each_kind, Values == [4, 2, 10, 1, 2.0, 2.5, 1, 10]) :-
    define_tree(t, update([]), [blackboard([var(x, integer, self), var(tag, any, f(a))])]),
    new_population(t, 4, P),
    first_member(P, A),
    blackboard_set(A, tag, g(b)),
    maplist(population_aggregate(P),
            [ count, count(x > 2), sum(x), min(x), max(x / 2), mean(x), count(tag == quote(g(b))),
              sum(self)
            ],
            Values).

test(of_nobody, Values == [0, 0, 0]) :-
    define_tree(t, update([]), [blackboard([var(x, integer, 0)])]),
    new_population(t, 0, P),
    assertion(\+ population_aggregate(P, mean(x), _)),
    maplist(population_aggregate(P), [count, count(true), sum(x)], Values).

test(members_without_cells, Sum == 6) :-
    define_tree(t, update([])),
    new_population(t, 3, P),
    population_aggregate(P, sum(self), Sum).

test(bad, [ forall(member(Aggregate-Formal,
                          [ median(x)-domain_error(aggregate, _), sum(y)-existence_error(_, y),
                            count(x)-type_error(boolean, x), sum(1 // x)-evaluation_error(_),
                            sum(any([1, 2]))-permission_error(draw, _, _), _-instantiation_error
                          ])),
            error(Formal)
          ]) :-
    define_tree(t, update([]), [blackboard([var(x, integer, 0)])]),
    new_population(t, 1, P),
    population_aggregate(P, Aggregate, _).

:- end_tests(aggregates).

:- begin_tests(saving).

colony(Extra) :-
    define_tree(t, sequence([ update([ food := food + any(between(0, 9)), x := any(between(0, 5)),
                                       seen := count(n, within(1), true),
                                       (maybe(0.3) -> die ; maybe(0.45) -> spawn([]))
                                     ]),
                              action(say(a, running))
                            ]),
                [ blackboard([var(x, integer, 0), var(y, integer, 0), var(seen, integer, 0)|Extra]),
                  shared([var(food, integer, 0)]), space(plane(x, y))
                ]).

future(P, Indices-Values) :-
    tick_population(P, [ticks(4)]),
    indices(P, Indices),
    maplist(population_get(P), [x, seen, food], Values).

through_text(Snapshot, Read) :-
    format(atom(Text), "~k", [Snapshot]),
    term_to_atom(Read, Text).

test(a_world_goes_on_as_it_would_have, Restored == Original) :-
    colony([]),
    world([var(food, integer, 0)], W),
    new_population(t, 30, P, [world(W), order(random), seed(1)]),
    new_population(t, 30, Q, [world(W), seed(2)]),
    maplist(future, [P, Q], _),
    save_agent([W, P, Q], Snapshot),
    maplist(future, [P, Q], Original),
    through_text(Snapshot, Read),
    restore_agent(Read, [W2, P2, Q2]),
    maplist(future, [P2, Q2], Restored),
    blackboard_get(W, food, Food),
    assertion(blackboard_get(W2, food, Food)).

test(so_does_a_population_alone,
     [forall(member(How, [restore, upgrade, both])), Then == Original]) :-
    colony([]),
    new_population(t, 30, P, [order(random), seed(1)]),
    future(P, _),
    save_agent(P, Snapshot),
    future(P, Original),
    ( How == both -> colony([var(more, integer, 0)]) ; true ),
    restore_agent(Snapshot, Q, [upgrade(true)]),
    ( How == upgrade -> colony([var(more, integer, 0)]), upgrade_agent(Q) ; true ),
    future(Q, Then).

test(into_a_world_that_keeps_its_values, Ticket == 50) :-
    queue_tree,
    new_agent(t, A, [blackboard([next = 7])]),
    save_agent(A, Snapshot),
    world([var(next, integer, 50)], W),
    restore_agent(Snapshot, B, [world(W)]),
    tick(B, _),
    blackboard_get(B, ticket, Ticket).

test(a_stranger, error(domain_error(in_world(_), _))) :-
    queue_tree,
    world([var(next, integer, 1)], W),
    new_population(t, 1, P),
    save_agent([W, P], _).

test(a_variable_that_becomes_shared_is_dropped,
     Dropped-Values == [variable(ticket)]-[[9, 9], [3, 3]]) :-
    queue_tree,
    new_population(t, 2, P),
    tick_population(P),
    define_tree(t, update([]),
                [blackboard([var(next, integer, 0)]), shared([var(ticket, integer, 9)])]),
    upgrade_agent(P, Dropped),
    maplist(population_get(P), [ticket, next], Values).

:- end_tests(saving).
