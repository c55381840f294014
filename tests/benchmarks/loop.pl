:- module(benchmark_loop, []).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, nth0/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module(measure, [print_table/3]).

/** <module> How punctual run_agent/3 is

    swipl tests/benchmarks/loop.pl

The baseline for jitter is a loop that only sleeps until each deadline, and for a wake-up a thread
that only waits for a message.
*/

:- initialization(main, main).

:- dynamic stamp/1.

behavior_trees:user_action(stamp, running) :-
    note_time.

:- define_tree(stamping, action(stamp)).

note_time :-
    get_time(Now),
    assertz(stamp(Now)).

main :-
    maplist(jitter_row, [100, 1000], Rows),
    wake_row(Wake),
    append(Rows, [Wake], All),
    print_table('The run loop, in microseconds',
                ['Delay', 'Median', '99th percentile', 'Baseline, median', 'Baseline, 99th'], All).

jitter_row(Rate, [Title|Cells]) :-
    format(atom(Title), 'Jitter at ~D Hz', [Rate]),
    Ticks is 3 * Rate,
    run_agent(stamping, _, [rate(Rate), max_ticks(Ticks)]),
    jitters(Rate, Own),
    get_time(Start),
    forall(between(1, Ticks, Tick),
           ( get_time(Now), Pause is Start + Tick / Rate - Now, sleep(Pause), note_time )),
    jitters(Rate, Bare),
    cells(Own, Bare, Cells).

% How far each interval between two ticks is from the period.
jitters(Rate, Jitters) :-
    findall(Time, retract(stamp(Time)), [First|Later]),
    append(Earlier, [_], [First|Later]),
    !,
    maplist(jitter(Rate), Earlier, Later, Jitters).

jitter(Rate, Before, After, Jitter) :-
    Jitter is abs(After - Before - 1 / Rate).

wake_row(['From `wake_agent/1` to the tick'|Cells]) :-
    thread_create(run_agent(stamping, _, [rate(0.01)]), Loop),
    delays(wake_agent(stamping), Own),
    halt_agent(stamping),
    thread_join(Loop),
    thread_create(( repeat, thread_get_message(Message), note_time, Message == stop ), Waiter),
    delays(thread_send_message(Waiter, wake), Bare),
    thread_send_message(Waiter, stop),
    thread_join(Waiter),
    cells(Own, Bare, Cells).

:- meta_predicate delays(0, -).

delays(Wake, Delays) :-
    sleep(0.05),
    findall(Delay,
            ( between(1, 500, _),
              retractall(stamp(_)),
              get_time(Sent),
              call(Wake),
              once(( repeat, sleep(0.003), stamp(Ticked) )),
              Delay is Ticked - Sent
            ),
            Delays).

cells(Own, Bare, [A, B, C, D]) :-
    maplist(percentile(Own), [0.5, 0.99], [A, B]),
    maplist(percentile(Bare), [0.5, 0.99], [C, D]).

percentile(Seconds, Share, Microseconds) :-
    msort(Seconds, Sorted),
    length(Sorted, Count),
    Index is floor(Share * Count),
    nth0(Index, Sorted, Value),
    Microseconds is Value * 1e6.
