% A rover whose pilot is a neural network, and a proof that it reaches every beacon.
%
%     swipl examples/neural_rover.pl

:- use_module('../prolog/behavior_trees').
:- use_module('../prolog/behavior_trees/neural').
:- use_module('../prolog/behavior_trees/verify').
:- use_module(neural/train, [train_pilot/1]).

:- initialization(main, main).

define_rover(Network) :-
    Moves = [north, south, east, west, stay],
    Field = between(0, 7),
    define_tree(rover,
        selector([ named(arrived, check((x =:= beacon_x, y =:= beacon_y))),
                   sequence([ neural(Network, [beacon_x - x, beacon_y - y], classify(move, Moves)),
                              update([ ( move == north -> y := y + 1
                                       ; move == south -> y := y - 1
                                       ; move == east -> x := x + 1
                                       ; move == west -> x := x - 1
                                       )
                                     ], running)
                            ])
                 ]),
        [ blackboard([var(x, Field, 0), var(y, Field, 0), var(move, oneof(Moves), stay)]),
          environment([var(beacon_x, Field, 5), var(beacon_y, Field, 2)]),
          environment_update([ ( x =:= beacon_x, y =:= beacon_y
                               -> [beacon_x := any(Field), beacon_y := any(Field)]
                               )
                             ]),
          specifications([ named('every move brings it nearer',
                                 invariant(implies(status(arrived, failure),
                                                   abs(before(beacon_x) - x) +
                                                   abs(before(beacon_y) - y) <
                                                   before(abs(beacon_x - x) + abs(beacon_y - y))))),
                           named('it reaches every beacon within 14 moves',
                                 ltl(always(eventually(0, 13, (x =:= before(beacon_x),
                                                               y =:= before(beacon_y))))))
                         ])
        ]).

main :-
    tmp_file(pilot, Network),
    train_pilot(Network),
    catch(define_rover(Network), error(existence_error(library, onnxruntime), _),
          ( writeln("This example needs ONNX Runtime. See docs/neural.md."), halt )),
    forall(between(1, 7, _), show_tick),
    verify_all(rover, Results),
    format("Proofs: ~q~n", [Results]),
    Results == [holds, holds].

show_tick :-
    tick(rover, _),
    maplist(blackboard_get(rover), [move, x, y], Values),
    format("~w to ~d, ~d~n", Values).
