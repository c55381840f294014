:- module(tracing, []).
:- use_module(library(main), [main/0]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module('../../prolog/behavior_trees/viewer').
:- use_module('../prolog/support/browser').
:- use_module('../prolog/support/trace_porter').
:- use_module('../prolog/support/trace_tools', [scratch_file/2, wide_tree/2]).
:- use_module(measure, [print_table/3, race/2]).

/** <module> The tables of docs/traces.md and docs/viewer.md

    swipl tests/benchmarks/tracing.pl [recording]

With the argument it prints only the first table, which needs no browser.
*/

:- initialization(main, main).

main(Arguments) :-
    maplist(recording_row, [porter, hooks, native], Rows),
    print_table('Nanoseconds a tick', [tree, 'never traced', 'trace stopped', 'in memory', 'timed',
                                       'with facts', 'to a file', 'timed / never'], Rows),
    ( Arguments == [recording] -> true ; sizes ).

sizes :-
    start_browser,
    call_cleanup(maplist(size_row, [10-10_000, 100-1000, 100-10_000], SizeRows), stop_browser),
    print_table('Milliseconds', [nodes, ticks, 'save_trace', 'load_trace', 'save_viewer', 'page kB',
                                 'page opens', 'page seeks'], SizeRows).

behavior_trees:user_condition(is_last(3)).

benchmark_tree(porter).
benchmark_tree(hooks) :-
    findall(sequence([condition(is_last(I)), condition(is_last(3))]), between(1, 3, I), Branches),
    define_tree(hooks, selector(Branches)).
benchmark_tree(native) :-
    wide_tree(native, 3).

recording_row(Tree, Row) :-
    scratch_file(trace, File),
    porter_facts(Facts),
    Ways = [never, stopped, [timing(false)], [], [facts(Facts)], [file(File)]],
    findall(ticks(Tree, Way), member(Way, Ways), Goals),
    benchmark_tree(Tree),
    race(Goals, Batches),
    batch(Count),
    findall(Time, ( member(Batch, Batches), Time is Batch / Count ), Times),
    Times = [Never, _, _, Timed|_],
    format(atom(Ratio), '~2f', [Timed / Never]),
    append([Tree|Times], [Ratio], Row).

% The porters share their facts, so each batch has a fresh agent, alone in a fresh world.
batch(20_000).

ticks(Tree, Way) :-
    reset_porter,
    new_agent(Tree, Agent),
    start_tracing(Way, Agent),
    batch(Count),
    forall(between(1, Count, _), tick(Agent, _)),
    stop_trace(Agent),
    free_agent(Agent).

start_tracing(never, _) :-
    !.
start_tracing(stopped, Agent) :-
    !,
    start_trace(Agent),
    tick(Agent, _),
    stop_trace(Agent).
start_tracing(Options, Agent) :-
    start_trace(Agent, Options).

size_row(Branches-Count, [Nodes, Count, Save, Load, View, Kilobytes, Opens, Seeks]) :-
    wide_tree(wide, Branches),
    Nodes is 5 * Branches + 1,
    maplist(scratch_file, [trace, html], [File, Page]),
    with_trace(wide, forall(between(1, Count, _), tick(wide, _)), Ticks),
    milliseconds(save_trace(wide, Ticks, File), Save),
    milliseconds(load_trace(File, _, _), Load),
    milliseconds(save_viewer(wide, Ticks, Page), View),
    size_file(Page, Bytes),
    Kilobytes is Bytes // 1000,
    uri_file_name(URL, Page),
    page_milliseconds(visit(URL), Opens),
    page_milliseconds(forall(between(1, 50, I), seek(I)), All),
    Seeks is All / 50.

seek(I) :-
    format(string(Code), "viewer.seek(~d * 7919 % viewer.lastIndex)", [I]),
    js(Code, _).

% The CPU time of the page's main thread.
page_milliseconds(Goal, Milliseconds) :-
    devtools('Performance.enable', _{timeDomain:threadTicks}, _),
    page_seconds(Start),
    call(Goal),
    page_seconds(End),
    devtools('Performance.disable', _{}, _),
    Milliseconds is 1000 * (End - Start).

page_seconds(Seconds) :-
    js("0", _),
    devtools('Performance.getMetrics', _{}, Reply),
    get_dict(metrics, Reply, Metrics),
    memberchk(_{name:"TaskDuration", value:Seconds}, Metrics).

milliseconds(Goal, Milliseconds) :-
    statistics(cputime, Start),
    \+ \+ Goal,
    statistics(cputime, End),
    Milliseconds is 1000 * (End - Start).
