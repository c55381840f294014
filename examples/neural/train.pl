:- module(train,
          [ train_pilot/1               % +File
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [max_list/2, member/2, nth1/3]).
:- use_module(onnx, [save_perceptron/2]).

/** <module> Train the rover's pilot

The pilot is a network from the offset of a beacon to a score for each move: north, south, east,
west and stay. Its hidden layer is fixed, and its output layer learns from a few demonstrations
by the perceptron rule. The weights stay integers, so every machine makes the same file.
*/

%!  train_pilot(+File) is det.
%
%   Trains the network and saves it in File, as ONNX.

train_pilot(File) :-
    findall([X, Y]-0, (member(X, [-1, 0, 1]), member(Y, [-1, 0, 1]), X-Y \== 0-0), Hidden),
    findall(Features-Move,
            ( demonstration(Offset, Move),
              maplist(rectified(Offset), Hidden, Features)
            ),
            Lessons),
    length(Blank, 5),
    maplist(=([0, 0, 0, 0, 0, 0, 0, 0]-0), Blank),
    learn(Lessons, Blank, Output),
    save_perceptron(File, [Hidden, Output]).

demonstration([0, 1], 1).
demonstration([1, 4], 1).
demonstration([0, -1], 2).
demonstration([-2, -5], 2).
demonstration([1, 0], 3).
demonstration([6, -2], 3).
demonstration([-1, 0], 4).
demonstration([-3, 1], 4).
demonstration([0, 0], 5).

learn(Lessons, Units0, Units) :-
    foldl(lesson, Lessons, Units0, Units1),
    (   forall(member(Features-Move, Lessons), guess(Units1, Features, Move))
    ->  Units = Units1
    ;   learn(Lessons, Units1, Units)
    ).

%   A wrong guess moves the right unit towards the features, and the guessed one away from them.

lesson(Features-Move, Units0, Units) :-
    guess(Units0, Features, Guess),
    maplist(corrected(Features, Move, Guess), [1, 2, 3, 4, 5], Units0, Units).

corrected(Features, Move, Guess, Unit, Weights0-Bias0, Weights-Bias) :-
    Step is sign(abs(Unit - Guess)) - sign(abs(Unit - Move)),
    maplist(add_product(Step), Features, Weights0, Weights),
    Bias is Bias0 + Step.

guess(Units, Features, Guess) :-
    maplist(weighted_sum(Features), Units, Scores),
    max_list(Scores, Best),
    once(nth1(First, Scores, Best)),
    Guess = First.

rectified(Inputs, Unit, Output) :-
    weighted_sum(Inputs, Unit, Sum),
    Output is max(0, Sum).

weighted_sum(Inputs, Weights-Bias, Sum) :-
    foldl(add_product, Inputs, Weights, Bias, Sum).

add_product(X, Y, Sum0, Sum) :-
    Sum is Sum0 + X*Y.
