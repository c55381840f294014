% How the time and the size of an export grow with the tree.
%
%     swipl tests/benchmarks/smv.pl

:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/smv').
:- use_module(measure, [print_table/3, race/2]).

:- initialization(main, main).

main :-
    maplist(row, [33, 333, 3333], Rows),
    print_table('Export to SMV', ['Nodes', 'ms', 'Ratio to define_tree/3', 'Bytes a node'], Rows).

row(Branches, [Nodes, Export / 1e6, Export / Define, Bytes // Nodes]) :-
    findall(sequence(with_partial_memory,
                     [check(n =:= N), update([n := (n + N) mod 100], any([success, running]))]),
            ( between(1, Branches, Branch), N is Branch mod 100 ),
            Children),
    Nodes is 3 * Branches + 1,
    Definition = define_tree(wide, selector(Children), [blackboard([var(n, between(0, 99), 1)])]),
    call(Definition),
    tmp_file(smv, File),
    race([Definition, export_smv(wide, File)], [Define, Export]),
    size_file(File, Bytes).
