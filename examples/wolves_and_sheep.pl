% Wolves eat sheep, sheep eat grass, and the grass grows back. All of them wander at random.
%
%     swipl examples/wolves_and_sheep.pl [SIDE [STEPS]]
%
% It writes each step's numbers to meadow.csv, a plot of them to numbers.svg, and a picture of the
% last step to meadow.svg.

:- use_module('../prolog/behavior_trees').
:- use_module(simulation/pictures, [save_map/4, save_plot/2]).
:- use_module(library(apply), [maplist/3, maplist/5]).
:- use_module(library(csv), [csv_write_file/2]).
:- use_module(library(lists), [nth0/3]).
:- use_module(library(main), [main/0]).
:- initialization(main, main).

% Each patch has the number of steps until its grass is grown.
:- define_tree(meadow(Side),
       update([for(i, between(0, patches - 1), nth0(i, wait) := max(0, nth0(i, wait) - 1))]),
       [ blackboard([ const(patches, Side * Side),
                      var(wait, array(patches, between(0, 30)), max(0, any(between(-29, 30)))),
                      derived(grass, count(i, between(0, patches - 1), nth0(i, wait) =:= 0))
                    ])
       ]).

:- define_tree(animal(Side),
       sequence([ update([ x := (x + any(between(-1, 1))) mod Side,
                           y := (y + any(between(-1, 1))) mod Side,
                           energy := energy - 1
                         ]),
                  if_then_else(check(kind == sheep),
                               update([ let(here, y * Side + x),
                                        (   nth0(here, wait) =:= 0
                                        ->  [nth0(here, wait) := 30, energy := energy + 4]
                                        )
                                      ]),
                               update([ let(prey, nearest(a, within(0), of(a, kind) == sheep)),
                                        ( prey > 0 -> [die(prey), energy := energy + 20] )
                                      ])),
                  selector([ sequence([check(energy < 0), update([die])]),
                             sequence([ check(maybe((kind == sheep -> 0.04 ; 0.05))),
                                        update([energy := energy // 2, spawn([])])
                                      ])
                           ])
                ]),
       [ blackboard([ var(kind, oneof([sheep, wolf]), (self mod 11 =:= 0 -> wolf ; sheep)),
                      var(x, between(0, Side - 1), any(between(0, Side - 1))),
                      var(y, between(0, Side - 1), any(between(0, Side - 1))),
                      var(energy, integer, any(between(0, (kind == sheep -> 7 ; 39))))
                    ]),
         shared([var(wait, array(Side * Side, between(0, 30)), 0)]),
         space(torus(x, y, Side, Side))
       ]).

step(Meadow, Animals, Step, row(Step, Sheep, Wolves, Grass)) :-
    tick_population(Animals),
    tick(Meadow, _),
    population_aggregate(Animals, count(kind == sheep), Sheep),
    population_aggregate(Animals, count, All),
    Wolves is All - Sheep,
    blackboard_get(Meadow, grass, Grass).

main(Arguments) :-
    maplist(atom_number, Arguments, Numbers),
    ( nth0(0, Numbers, Side) -> true ; Side = 80 ),
    ( nth0(1, Numbers, Steps) -> true ; Steps = 200 ),
    Count is Side * Side * 44 // 100,
    new_agent(meadow(Side), Meadow, [seed(1)]),
    new_population(animal(Side), Count, Animals, [world(Meadow), order(random), seed(2)]),
    findall(Row, ( between(1, Steps, Step), step(Meadow, Animals, Step, Row) ), Rows),
    Table = [row(step, sheep, wolves, grass)|Rows],
    csv_write_file('meadow.csv', Table),
    save_plot('numbers.svg', Table),
    blackboard_get(Meadow, wait, Waits),
    findall(X-Y, ( nth0(I, Waits, 0), divmod(I, Side, Y, X) ), Grown),
    maplist(population_get(Animals), [x, y, kind], [Xs, Ys, Kinds]),
    maplist(dot, Xs, Ys, Kinds, Dots),
    save_map('meadow.svg', Side, Grown, Dots),
    format("~D animals lived for ~D steps: see meadow.svg and numbers.svg.~n", [Count, Steps]).

dot(X, Y, sheep, dot(X, Y, white)).
dot(X, Y, wolf, dot(X, Y, black)).
