:- module(test_sensing, []).
:- use_module(library(plunit)).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(debug), [assertion/1]).
:- use_module(library(lists), [member/2, nth1/3, nth1/4, numlist/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(random), [random_member/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/goal_hooks).
:- use_module(support/plain_meadow).

/** <module> What members sense of each other, held to a search through all of them */

gap(plane, A, B, Gap) :-
    Gap is abs(A - B).
gap(torus(Side), A, B, Gap) :-
    Direct is abs((A - Side * floor(A / Side)) - (B - Side * floor(B / Side))),
    Gap is min(Direct, Side - Direct).

near(Shape, Places, Index, Radius, Sorted) :-
    nth1(Index, Places, X-Y),
    findall(Squared-Other,
            ( nth1(Other, Places, U-V),
              Other \== Index,
              gap(Shape, X, U, DX),
              gap(Shape, Y, V, DY),
              Squared is float(DX * DX + DY * DY),
              Squared =< Radius * Radius
            ),
            Found),
    msort(Found, Sorted).

% Each member senses, and then moves.
turn(Shape, Radii, Targets, Index, Places0-[Count-Nearest|Seen], Places-Seen) :-
    nth1(Index, Radii, Radius),
    near(Shape, Places0, Index, Radius, Sorted),
    length(Sorted, Count),
    (   member(_-Nearest, Sorted),
        Nearest mod 3 =:= 0
    ->  true
    ;   Nearest = 0
    ),
    nth1(Index, Targets, Target),
    nth1(Index, Places0, _, Rest),
    nth1(Index, Places, Target, Rest).

places(P, X, Y, Places) :-
    maplist(population_get(P), [X, Y], [Xs, Ys]),
    pairs_keys_values(Places, Xs, Ys).

sensor(Shape, Type, Radii, Move) :-
    ( Shape = torus(Side) -> Space = torus(x, y, Side, Side) ; Space = plane(x, y) ),
    ( Type == float -> Draw = any(between(-80, 80)) / 4 ; Draw = any(between(-20, 20)) ),
    define_tree(t, sequence([ update([ r := any(Radii),
                                       count := count(n, within(r), true),
                                       first := nearest(n, within(r), n mod 3 =:= 0),
                                       u := Draw,
                                       v := Draw
                                     ]),
                              Move
                            ]),
                [ blackboard([ var(x, Type, Draw), var(y, Type, Draw), var(u, Type, 0),
                               var(v, Type, 0), var(r, float, 0), var(count, integer, 0),
                               var(first, integer, 0)
                             ]),
                  space(Space)
                ]).

:- begin_tests(sensing).

test(as_a_search_through_all, [forall(between(1, 40, Seed))]) :-
    set_random(seed(Seed)),
    random_member(Shape, [plane, torus(7), torus(32), torus(12.5)]),
    random_member(Type, [integer, float]),
    random_member(Choices, [[0], [1], [1.5, 2], [0, 5], [3], [0.25, 100], [5]]),
    random_member(Move, [ update([x := u, y := v]), update([of(self, x) := u, of(self, y) := v]),
                          action(do(behavior_trees:( blackboard_get(u, U), blackboard_set(x, U),
                                      blackboard_get(v, V), blackboard_set(y, V)
                                    )))
                        ]),
    sensor(Shape, Type, Choices, Move),
    new_population(t, 70, P, [seed(Seed)]),
    numlist(1, 70, Indices),
    forall(between(1, 3, _),
           ( places(P, x, y, Before),
             tick_population(P),
             places(P, u, v, Targets),
             places(P, count, first, Seen),
             population_get(P, r, Radii),
             foldl(turn(Shape, Radii, Targets), Indices, Before-Expected, _-[]),
             assertion(Seen == Expected)
           )).

test(a_loop_goes_outwards_and_skips_the_dead, Log == [[3, 2], [0, 0], [0, 0]]) :-
    define_tree(t, update([ let(me, self),
                            for(n, within(9),
                                (   me =:= 1
                                ->  [nth0(seen, log) := n, seen := seen + 1, (n =:= 3 -> die(4))]
                                ))
                          ]),
                [ blackboard([ var(x, integer, nth1(self, [0, 3, 1, 2])), var(y, float, 0),
                               var(seen, integer, 0), var(log, array(2, integer), 0)
                             ]),
                  space(plane(x, y))
                ]),
    new_population(t, 4, P),
    tick_population(P),
    population_get(P, log, Log).

test(far_and_infinite_places, Counts == [1, 1, 0, 0]) :-
    define_tree(t, update([count := count(n, within(1), true)]),
                [ blackboard([var(x, float, 0), var(y, float, 0), var(count, integer, 0)]),
                  space(plane(x, y))
                ]),
    new_population(t, 4, P),
    Infinity is inf,
    population_set(P, x, [1.0e300, 1.0e300, -1.0e300, Infinity]),
    tick_population(P),
    population_get(P, count, Counts).

test(bad, [ forall(member(Space-Test-Formal,
                          [ plane(x, z)-true-existence_error(_, z),
                            plane(x, s)-true-domain_error(coordinate, s),
                            torus(x, x, 0, 1)-true-domain_error(length_of_torus, 0),
                            cube-true-domain_error(space, cube),
                            plane(x, x)-(of(1, s) > 0)-permission_error(access, _, s),
                            plane(x, x)-(of(3, x) > 0)-existence_error(member, 3),
                            plane(x, x)-(count(n, within(-1), true) > 0)-domain_error(radius, _)
                          ])),
            error(Formal)
          ]) :-
    define_tree(t, check(Test),
                [blackboard([var(x, integer, 0)]), shared([var(s, integer, 0)]), space(Space)]),
    new_population(t, 2, P),
    tick_population(P).

test(not_in_an_initial_value, error(permission_error(use, population, of))) :-
    define_tree(t, update([]),
                [blackboard([var(x, integer, 0), var(y, integer, (self > 1 -> of(1, x) ; 0))])]),
    new_population(t, 2, _).

test(wolves_and_sheep_step_for_step) :-
    define_meadow_trees,
    new_agent(meadow(12), Meadow, [seed(1)]),
    new_population(animal(12), 66, Animals, [world(Meadow), order(random), seed(2)]),
    plain_start(12, 66, 1, 2, Start),
    numlist(0, 39, Rounds),
    foldl(same_step(Meadow, Animals), Rounds, Start, _).

same_step(Meadow, Animals, Round, State0, State) :-
    plain_step(Round, State0, State),
    tick_population(Animals),
    tick(Meadow, _),
    blackboard_get(Meadow, wait, Waits),
    findall(Index-Values,
            ( population_agent(Animals, Index, Animal),
              maplist(blackboard_get(Animal), [kind, x, y, energy], Values)
            ),
            Living),
    plain_view(State, ExpectedWaits, ExpectedLiving),
    assertion(Living \== []),
    assertion(Waits-Living == ExpectedWaits-ExpectedLiving).

:- end_tests(sensing).
