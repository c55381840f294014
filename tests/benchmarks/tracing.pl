:- module(tracing, []).
:- use_module(library(main), [main/0]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module('../../prolog/behavior_trees/viewer').
:- use_module('../prolog/support/browser').
:- use_module('../prolog/support/trace_cases', [scratch_file/2, wide_tree/2]).
:- use_module(measure, [print_table/3, race/2]).

/** <module> The tables of docs/traces.md and docs/viewer.md

    swipl tests/benchmarks/tracing.pl
*/

:- initialization(main, main).

main(_) :-
    maplist(recording_row, [hooks, native], Rows),
    print_table('Nanoseconds a tick', [tree, 'never traced', 'trace stopped', 'in memory', 'timed',
                                       'to a file'], Rows),
    start_browser,
    call_cleanup(maplist(size_row, [10-10_000, 100-1000, 100-10_000], SizeRows), stop_browser),
    print_table('Milliseconds', [nodes, ticks, 'save_trace', 'load_trace', 'save_viewer', 'page kB',
                                 'page opens', 'page seeks'], SizeRows).

behavior_trees:user_condition(is_last(3)).

benchmark_tree(hooks) :-
    findall(sequence([condition(is_last(I)), condition(is_last(3))]), between(1, 3, I), Branches),
    define_tree(hooks, selector(Branches)).
benchmark_tree(native) :-
    wide_tree(native, 3).

recording_row(Tree, [Tree|Times]) :-
    benchmark_tree(Tree),
    Agents = [_, Stopped, Plain, Timed, Streamed],
    maplist(new_agent(Tree), Agents),
    start_trace(Stopped),
    tick(Stopped, _),
    stop_trace(Stopped),
    start_trace(Plain, [timing(false)]),
    start_trace(Timed),
    scratch_file(trace, File),
    start_trace(Streamed, [file(File)]),
    findall(tick(Agent, _), member(Agent, Agents), Goals),
    race(Goals, Times),
    maplist(stop_trace, Agents).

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
    call(Goal),
    js("0", _),
    devtools('Performance.getMetrics', _{}, Reply),
    devtools('Performance.disable', _{}, _),
    get_dict(metrics, Reply, Metrics),
    memberchk(_{name:"TaskDuration", value:Seconds}, Metrics),
    Milliseconds is 1000 * Seconds.

milliseconds(Goal, Milliseconds) :-
    statistics(cputime, Start),
    \+ \+ Goal,
    statistics(cputime, End),
    Milliseconds is 1000 * (End - Start).
