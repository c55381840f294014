:- module(benchmark_btcpp, []).
:- use_module(library(lists), [member/2]).
:- use_module(library(main), [main/0]).
:- use_module(library(sgml), [load_xml/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/btcpp').
:- use_module(measure, [print_table/3, race/2]).

/** <module> What it costs to load XML, and to tick the nodes that the importer supplies

    swipl tests/benchmarks/btcpp.pl
*/

:- initialization(main, main).

behavior_trees:user_action('Step'(_), success).

main(_) :-
    findall(Row, (member(Leaves, [1_000, 10_000]), loading(Leaves, Row)), Loading),
    print_table('Loading', ['Leaves', 'load_btcpp/2, ms', 'Times load_xml/3'], Loading),
    findall(Row, ticking(Row), Ticking),
    print_table('A tick of ten actions', ['Under', 'ns', 'Times Sequence'], Ticking).

loading(Leaves, [Leaves, Milliseconds, Ratio]) :-
    document('Sequence', Leaves, File),
    race([load_btcpp(File, _), load_xml(File, _, [])], [Ours, Parser]),
    Milliseconds is round(Ours / 1.0e6),
    Ratio is Ours / Parser.

ticking([Control, Nanoseconds, Ratio]) :-
    member(Control, ['Parallel', 'PipelineSequence']),
    agent('Sequence', Native),
    agent(Control, Supplied),
    race([tick(Supplied, success), tick(Native, success)], [Time, Baseline]),
    Nanoseconds is round(Time),
    Ratio is Time / Baseline.

agent(Control, Agent) :-
    document(Control, 10, File),
    load_btcpp(File, Tree),
    new_agent(Tree, Agent).

document(Control, Leaves, File) :-
    tmp_file_stream(utf8, File, Out),
    format(Out, '<root BTCPP_format="4"><BehaviorTree ID="T"><~w>~n', [Control]),
    forall(between(1, Leaves, I), format(Out, '<Step size="~d" out="{k~d}"/>~n', [I, I])),
    format(Out, '</~w></BehaviorTree></root>~n', [Control]),
    close(Out).
