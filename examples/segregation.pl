% Schelling's model of segregation. A household moves if under two fifths of its neighbours are of
% its own kind. Nobody minds being in a minority, and yet the town divides.
%
%     swipl examples/segregation.pl
%
% It prints how the neighbourhoods change, and draws the town in town.svg.

:- use_module('../prolog/behavior_trees').
:- use_module(simulation/pictures, [save_map/4]).
:- use_module(library(apply), [maplist/3, maplist/5]).
:- use_module(library(main), [main/0]).
:- initialization(main, main).

:- define_tree(household,
       selector([ check(content),
                  update([ let(street, any(between(0, side - 1))),
                           let(house, any(between(0, side - 1))),
                           (   \+ nth0(house, nth0(street, taken))
                           ->  [ nth0(x, nth0(y, taken)) := false,
                                 x := house,
                                 y := street,
                                 nth0(x, nth0(y, taken)) := true
                               ]
                           )
                         ])
                ]),
       [ blackboard([ const(side, 60),
                      % The first members fill the first streets, and the last streets are empty.
                      var(x, between(0, side - 1), (self - 1) mod side),
                      var(y, between(0, side - 1), (self - 1) // side),
                      var(kind, oneof([orange, navy]), any([orange, navy])),
                      derived(around, count(n, within(1.5), true)),
                      derived(alike, count(n, within(1.5), of(n, kind) == kind)),
                      derived(content, (around > 0, 5 * alike >= 2 * around))
                    ]),
         shared([var(taken, array(side, array(side, boolean)), false)]),
         space(torus(x, y, side, side))
       ]).

main(_) :-
    findall(Street, ( between(1, 60, Y), street(Y, Street) ), Taken),
    new_population(household, 3000, Town, [blackboard([taken = Taken]), order(random), seed(1)]),
    forall(between(0, 5, Period),
           ( Step is Period * 5,
             report(Town, Step),
             tick_population(Town, [ticks(5)])
           )),
    maplist(population_get(Town), [x, y, kind], [Xs, Ys, Kinds]),
    maplist(dot, Xs, Ys, Kinds, Dots),
    save_map('town.svg', 60, [], Dots).

street(Y, Houses) :-
    ( Y =< 50 -> Taken = true ; Taken = false ),
    findall(Taken, between(1, 60, _), Houses).

report(Town, Step) :-
    population_aggregate(Town, count(\+ content), Restless),
    population_aggregate(Town, mean(100 * alike / max(1, around)), Share),
    format("Step ~d: ~0f% of neighbours are alike, and ~d households want to move.~n",
           [Step, Share, Restless]).

dot(X, Y, Colour, dot(X, Y, Colour)).
