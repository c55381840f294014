% What a neural leaf costs: alone, in batches, and when its result is remembered.
%
%     swipl tests/benchmarks/neural.pl

:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/neural').
:- use_module('../../examples/neural/onnx', [save_perceptron/2]).
:- use_module(measure, [print_table/3, race/2]).

:- initialization(main, main).

passes(4096).

main :-
    set_random(seed(1)),
    maplist(network, [[4, 8, 5], [4, 8, 5], [4, 64, 5], [4, 64, 64, 5], [4, 256, 256, 5]],
            [First, Second|Others]),
    maplist(definition_time, [First, Second], [Cold, Warm]),
    print_table('Defining a tree (ms)', ['First network', 'Each further one'], [[Cold, Warm]]),
    maplist(row, [Second|Others], Rows),
    print_table('One tick of a neural leaf (ns)',
                ['Layers', 'New inputs', 'In a population', 'Ratio', 'Remembered', 'Ratio'], Rows).

network([Inputs|Sizes], Name-File) :-
    atomic_list_concat([Inputs|Sizes], -, Name),
    foldl(layer, Sizes, Layers, Inputs, _),
    tmp_file(network, File),
    save_perceptron(File, Layers).

layer(Size, Units, Width, Size) :-
    findall(Weights-0,
            ( between(1, Size, _),
              findall(Weight, (between(1, Width, _), Weight is random_float - 0.5), Weights)
            ),
            Units).

definition_time(_-File, Milliseconds) :-
    define_tree(plain, update([n := any([1, 2])]), [blackboard([var(n, integer, 0)])]),
    statistics(cputime, Start),
    define_rounds(first, 1, File, 9),
    statistics(cputime, End),
    Milliseconds is (End - Start) * 1000.

define_rounds(Name, Rounds, File, Highest) :-
    define_tree(Name,
                repeat(Rounds, neural(File, [any(between(0, Highest)), 1, 2, 3],
                                      classify(class, [1, 2, 3, 4, 5]))),
                [blackboard([var(class, integer, 0)])]).

row(Name-File, [Name, Alone / Passes, Batched / Passes, Alone / Batched,
                Remembered / Passes, Alone / Remembered]) :-
    passes(Passes),
    Countless is 1 << 60,
    define_rounds(alone, Passes, File, Countless),
    define_rounds(member, 1, File, Countless),
    define_rounds(remembered, Passes, File, 999),
    new_population(member, Passes, Population),
    race([tick(alone, _), tick_population(Population, [threads(1)]), tick(remembered, _)],
         [Alone, Batched, Remembered]).
