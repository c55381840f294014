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
    document('<Sequence>~w</Sequence>', '~w', Leaves, File),
    race([load_btcpp(File, _), load_xml(File, _, [])], [Ours, Parser]),
    Milliseconds is round(Ours / 1.0e6),
    Ratio is Ours / Parser.

% Both trees call ten actions a tick.
ticking([Control, Nanoseconds, Ratio]) :-
    shapes(Control, Outer, Inner, NativeInner),
    agent(Outer, Inner, Supplied),
    agent('<Sequence>~w</Sequence>', NativeInner, Native),
    race([tick(Supplied, success), tick(Native, success)], [Time, Baseline]),
    Nanoseconds is round(Time),
    Ratio is Time / Baseline.

shapes('Parallel', '<Parallel>~w</Parallel>', '~w', '~w').
shapes('PipelineSequence', '<PipelineSequence>~w</PipelineSequence>', '~w', '~w').
shapes(Control, '<Sequence>~w</Sequence>', Inner, '<Sequence>~w</Sequence>') :-
    member(Control-Inner,
           [ 'Repeat'-'<Repeat num_cycles="1">~w</Repeat>',
             'RetryUntilSuccessful'-
                 '<RetryUntilSuccessful num_attempts="3">~w</RetryUntilSuccessful>',
             'RecoveryNode'-'<RecoveryNode>~w<Recover/></RecoveryNode>'
           ]).

agent(Outer, Inner, Agent) :-
    document(Outer, Inner, 10, File),
    load_btcpp(File, Tree),
    new_agent(Tree, Agent).

% Inner is the format of what stands around each leaf, and Outer of what stands around them all.
document(Outer, Inner, Leaves, File) :-
    with_output_to(string(Children),
                   forall(between(1, Leaves, I),
                          ( format(string(Leaf), '<Step size="~d" out="{k~d}"/>~n', [I, I]),
                            format(Inner, [Leaf])
                          ))),
    format(string(Root), Outer, [Children]),
    tmp_file_stream(utf8, File, Out),
    format(Out, '<root BTCPP_format="4"><BehaviorTree ID="T">~w</BehaviorTree></root>~n', [Root]),
    close(Out).
