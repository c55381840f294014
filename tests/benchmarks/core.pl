:- module(benchmark_core, []).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, numlist/3, reverse/2]).
:- use_module(library(main), [main/0]).
:- use_module(library(process), [process_create/3]).
:- use_module(library(random), [random_between/3]).
:- use_module(library(readutil), [read_line_to_string/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module(interpreter, [define_interpreted/2, interpret/2]).
:- use_module(measure, [print_table/3, race/2, race/3, resident_bytes/1]).

/** <module> The engine's speed and memory

    swipl tests/benchmarks/core.pl [-- TABLE ...]

A TABLE is one of memory, hooks, native, population and size. The comparison with BehaviorTree.CPP
needs the program that tests/benchmarks/run.sh builds where that library is installed.
*/

:- initialization(main, main).

:- dynamic chosen/1, by_hand/1.

behavior_trees:user_condition(is_chosen(I)) :-
    chosen(I).
behavior_trees:user_action(take(_), success).
behavior_trees:user_action(keep_going, running).

main([]) :-
    !,
    main([memory, hooks, native, population, size]).
main(Tables) :-
    set_random(seed(1)),
    forall(member(Table, Tables), print_figures(Table)).

% Memory comes first and frees nothing, since memory that is reused does not show as growth.
print_figures(memory) :-
    define_native(3, 3),
    new_population(native, 10, WarmUp),
    tick_population(WarmUp),
    maplist(memory_row, [100_000, 1_000_000], Populations, Rows),
    maplist(free_population, [WarmUp|Populations]),
    print_table('Population size',
                ['Agents', 'Bytes an agent', 'To create, ns an agent', 'To tick, ns an agent'],
                Rows).
print_figures(hooks) :-
    maplist(hook_row, [3, 50], Rows),
    print_table('Prolog hooks',
                [ 'N', 'Interpreter, ns', '`tick/2`, ns', 'By hand, ns', 'Interpreter / `tick/2`',
                  '`tick/2` / by hand'
                ],
                Rows).
print_figures(native) :-
    maplist(native_row, [3, 50], Rows),
    print_table('Native leaves',
                [ 'N', 'Interpreter, ns', '`tick/2`, ns', 'Interpreter / `tick/2`',
                  'BehaviorTree.CPP, ns', 'BehaviorTree.CPP / `tick/2`'
                ],
                Rows).
print_figures(population) :-
    maplist(population_row, [last, random], Rows),
    print_table('A million agents',
                [ 'Branch', 'Interpreter, ns', 'One thread, ns an agent',
                  'Interpreter / one thread', 'Two threads, ns an agent', 'One thread / two'
                ],
                Rows).
print_figures(size) :-
    maplist(size_row, [10, 1_000, 10_000, 100_000], Rows),
    print_table('Tree size',
                [ 'N', 'First branch, hooks, ns', 'First branch, native, ns', 'Resume, ns',
                  '`define_tree/2`, ns a node'
                ],
                Rows).

memory_row(Count, Population, [Count, (After - Before) / Count, Create / Count, Tick / Count]) :-
    resident_bytes(Before),
    statistics(cputime, Start),
    new_population(native, Count, Population),
    statistics(cputime, End),
    Create is (End - Start) * 1e9,
    tick_population(Population),
    resident_bytes(After),
    race([tick_population(Population)], [Tick]).

hook_row(N, [N, Interpreter, Engine, ByHand, Interpreter / Engine, Engine / ByHand]) :-
    define_hooks(N, N),
    define_by_hand(N),
    race([interpret(hooks, success), tick(hooks, success), by_hand(success)],
         [Interpreter, Engine, ByHand]).

native_row(N, [N, Interpreter, Engine, Interpreter / Engine|PeerCells]) :-
    define_hooks(N, N),
    define_native(N, N),
    race([interpret(hooks, success), tick(native, success)], [Interpreter, Engine]),
    blackboard_get(native, y, N),
    (   btcpp_nanoseconds(N, Peer)
    ->  PeerCells = [Peer, Peer / Engine]
    ;   PeerCells = ['not installed', '']
    ).

population_row(Branch, [Branch, Interpreter, One / Count, Interpreter / (One / Count),
                        Two / Count, One / Two]) :-
    Count = 1_000_000,
    define_hooks(3, 3),
    define_native(3, 3),
    new_population(native, Count, Population),
    findall(I, ( between(1, Count, _), branch_taken(Branch, I) ), Branches),
    population_set(Population, x, Branches),
    race(wall,
         [ interpret(hooks, success),
           tick_population(Population, [threads(1)]),
           tick_population(Population, [threads(2)])
         ],
         [Interpreter, One, Two]),
    population_get(Population, y, Branches),
    free_population(Population).

branch_taken(last, 3).
branch_taken(random, I) :-
    random_between(1, 3, I).

size_row(N, [N, Hooks, Native, Resume, Define / (3 * N + 1)]) :-
    define_hooks(N, 1),
    define_native(N, 1),
    findall(action(take(I)), between(2, N, I), Finished),
    append(Finished, [action(keep_going)], Children),
    define_tree(resuming, sequence(with_partial_memory, Children)),
    tick(resuming, running),
    hook_tree(N, Root),
    race([tick(hooks, success), tick(native, success), tick(resuming, running)],
         [Hooks, Native, Resume]),
    race([define_tree(redefined, Root)], [Define]).

hook_tree(N, selector(Branches)) :-
    findall(sequence([condition(is_chosen(I)), action(take(I))]), between(1, N, I), Branches).

define_hooks(N, Chosen) :-
    retractall(chosen(_)),
    assertz(chosen(Chosen)),
    hook_tree(N, Root),
    define_tree(hooks, Root),
    define_interpreted(hooks, Root).

define_native(N, Chosen) :-
    findall(sequence([check(x =:= I), update([y := I])]), between(1, N, I), Branches),
    define_tree(native, selector(Branches),
                [blackboard([var(x, integer, Chosen), var(y, integer, 0)])]).

% The floor: the same hooks, called from one if-then-else with no tree at all.
define_by_hand(N) :-
    numlist(1, N, Indices),
    reverse(Indices, LastFirst),
    foldl(by_hand_branch(Status), LastFirst, Status = failure, Body),
    retractall(by_hand(_)),
    assertz((by_hand(Status) :- Body)).

by_hand_branch(Status, I, Else,
               (   behavior_trees:user_condition(is_chosen(I))
               ->  behavior_trees:user_action(take(I), Status)
               ;   Else
               )).

btcpp_nanoseconds(N, Nanoseconds) :-
    module_property(benchmark_core, file(Here)),
    absolute_file_name('../../build/btcpp_scripts', Program,
                       [relative_to(Here), access(execute), file_errors(fail)]),
    setup_call_cleanup(process_create(Program, [N], [stdout(pipe(Output))]),
                       read_line_to_string(Output, Line),
                       close(Output)),
    number_string(Nanoseconds, Line).
