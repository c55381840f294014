:- module(test_trace, []).
:- encoding(utf8).
:- use_module(library(plunit)).
:- use_module(library(quasi_quotations), [quasi_quotation_syntax/1]).
:- use_module(library(time), [call_with_time_limit/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/draw').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module('../../prolog/behavior_trees/viewer').
:- use_module(support/rounds).
:- use_module(support/trace_cases).

counter :-
    define_tree(t, update([n := n + 1]), [blackboard([var(n, integer, 0), const(c, 1)])]).

last_events(Count, Events) :-
    traced(t, Count, Ticks),
    last(Ticks, tick(_, _, Events)).

:- begin_tests(recording).

test(visits_in_order) :-
    meal_ticks([Tick|_]),
    assertion(Tick == tick(1, success, [ enter(1), enter(2), leave(2, failure),
                                         enter(3), leave(3, success), leave(1, success)
                                       ])).

test(a_change_stands_inside_the_action_that_made_it) :-
    define_tree(t, sequence([update([n := 1]), update([n := n])]),
                [ blackboard([var(n, integer, 0)]), environment([var(e, boolean, false)]),
                  environment_update([e := true])
                ]),
    last_events(1, Events),
    assertion(Events == [ value(n, 0), value(e, false), enter(1), enter(2), changed(n, 0, 1),
                          leave(2, success), enter(3), leave(3, success), leave(1, success),
                          changed(e, false, true)
                        ]).

test(undeclared_keys_come_change_and_go) :-
    define_tree(t, action(note)),
    script(note, [blackboard_set(k, f(_)), blackboard_set(k, f(_)), blackboard_set(k, 2), success]),
    with_trace(t, ( forall(between(1, 3, _), tick(t, _)), reset_agent(t), tick(t, _) ), Ticks),
    findall(N-Event, ( member(tick(N, _, Events), Ticks), member(Event, Events), arg(1, Event, k) ),
            Changes),
    assertion(Changes =@= [1-added(k, f(_)), 3-changed(k, f(_), 2), 4-removed(k, 2)]).

test(declared_terms_and_writes_between_ticks) :-
    define_tree(t, action(a), [blackboard([var(goal, any, none)])]),
    with_trace(t, ( tick(t, _), blackboard_set(t, goal, at(1)), tick(t, _),
                    blackboard_set(t, goal, at(1)), tick(t, _) ),
               [_, tick(_, _, [Second|_]), tick(_, _, [Third|_])]),
    assertion(Second-Third == changed(goal, none, at(1))-enter(1)).

test(an_exception_and_its_halts) :-
    define_tree(t, parallel(success_on_all, [action(slow), action(bad)])),
    script(slow, [running]),
    script(bad, [throw(oops(1))]),
    traced(t, 1, [tick(1, Status, Events)]),
    assertion(Status == error),
    assertion(subtract([leave(2, running), enter(3), halt(2), raised(3, oops(1))], Events, [])).

test(a_halt_between_ticks_opens_the_next) :-
    define_tree(t, action(slow)),
    script(slow, [running]),
    with_trace(t, ( tick(t, _), halt_agent(t), tick(t, _) ), [_, tick(2, _, Events)]),
    assertion(Events = [halt(1), halted(1, halt_agent), enter(1)|_]).

test(the_clock_of_a_timed_tree) :-
    define_tree(t, wait(5)),
    new_agent(t, Agent, [clock(=(2.5))]),
    traced(Agent, 1, [tick(_, _, [First|_])]),
    assertion(First == time(2.5)).

test(a_bounded_trace_starts_from_the_right_values, cleanup(stop_trace(t))) :-
    counter,
    start_trace(t, [keep(2)]),
    forall(between(1, 10, _), tick(t, _)),
    agent_trace(t, Ticks),
    assertion(Ticks = [tick(9, _, [value(n, 8), enter(1)|_]), tick(10, _, [enter(1)|_])]).

test(recordings_can_overlap) :-
    counter,
    with_trace(t, ( tick(t, _), traced(t, 1, Inner), tick(t, _) ), Outer),
    assertion(length(Outer, 3)),
    assertion(Inner = [tick(1, _, [value(n, 1), enter(1), changed(n, 1, 2), leave(1, _)])]).

test(a_later_recording_starts_afresh) :-
    counter,
    traced(t, 1, _),
    blackboard_set(t, n, 50),
    last_events(1, Events),
    assertion(Events = [value(n, 50), enter(1)|_]).

test(a_hook_can_start_and_stop_a_trace) :-
    define_tree(t, action(switch)),
    script(switch, [bt_trace:start_trace(t), success, bt_trace:stop_trace(t), success]),
    forall(between(1, 2, _), tick(t, _)),
    agent_trace(t, Ticks),
    assertion(length(Ticks, 1)),
    forall(between(1, 3, _), tick(t, success)).

test(one_agent_of_a_population) :-
    counter,
    new_population(t, 5, Population),
    population_agent(Population, 2, Agent),
    with_trace(Agent, tick_population(Population, [ticks(3)]), Ticks),
    assertion(length(Ticks, 3)).

test(the_trace_outlives_its_agent) :-
    counter,
    new_agent(t, Agent),
    start_trace(Agent),
    tick(Agent, _),
    free_agent(Agent),
    agent_trace(Agent, [_]),
    stop_trace(Agent).

test(tracing_changes_no_result) :-
    define_tree(t, selector([ sequence([check(n mod 3 =:= 0), update([n := n + any([1, 2, 3])])]),
                              retry(2, update([n := n + 1], any([success, failure, running])))
                            ]),
                [blackboard([var(n, integer, 0)])]),
    maplist([Agent]>>new_agent(t, Agent, [seed(3)]), [Plain, Watched]),
    findall(Status, ( between(1, 200, _), tick(Plain, Status) ), Statuses),
    traced(Watched, 200, Ticks),
    assertion(maplist(arg(2), Ticks, Statuses)),
    assertion(( blackboard_get(Plain, n, N), blackboard_get(Watched, n, N) )).

test(a_very_long_tick_is_truncated) :-
    define_tree(t, repeat(600_000, update([]))),
    last_events(1, Events),
    length(Events, Length),
    assertion(Length < 1_000_010),
    once(append(_, [leave(1, success), truncated], Events)).

test(a_time_limit_ends_a_traced_tick, throws(time_limit_exceeded)) :-
    define_tree(t, repeat(1_000_000_000_000, update([]))),
    with_trace(t, call_with_time_limit(0.1, tick(t, _)), _).

test(threads_read_start_and_stop_while_another_ticks) :-
    counter,
    scratch_file(trace, File),
    thread_create(forall(between(1, 20_000, _), tick(t, _)), Ticker),
    forall(between(1, 40, _),
           ( start_trace(t, [keep(5), file(File)]),
             sleep(0.001),
             agent_trace(t, Ticks),
             forall(Ticks = [tick(_, _, Events)|_],
                    Events = [value(n, N), enter(1), changed(n, N, _)|_]),
             stop_trace(t)
           )),
    thread_join(Ticker).

test(not_traced, error(existence_error(trace, t))) :-
    agent_trace(t, _).

test(bad_bound, error(type_error(positive_integer, 0))) :-
    counter,
    start_trace(t, [keep(0)]).

:- end_tests(recording).

:- begin_tests(questions).

why(sequence([condition(no), inverter(action(x))]), 1, 2-returned(failure)).
why(selector([inverter(condition(no)), action(x)]), 1, 2-returned(success)).
why(sequence([action(a), action(slow), action(x)]), 1, 3-returned(running)).
why(sequence(with_partial_memory, [action(x), action(slow)]), 2, 1-memory).
why(parallel(success_on_all, with_true_memory, [action(slow), action(x)]), 2, 1-memory).
why(if_then_else(condition(no), action(x), action(a)), 1, 2-returned(failure)).
why(one_shot(success_only, action(x)), 2, 1-own_rule).
why(delay(100, action(x)), 1, 1-own_rule).
why(random_selector([1, 0], [action(a), action(x)]), 1, 1-own_rule).
why(sequence([inverter(action(bad)), action(x)]), 1, 3-raised(oops(1))).
why(if_then_else(condition(yes), action(bad), action(x)), 1, 2-returned(success)).
why(if_then_else(action(bad), action(a), action(x)), 1, 2-raised(oops(1))).
why(on_halt(action(x), action(bad)), 1, 1-not_halted).
why(selector([condition(later), action(stuck), action(x)]), 2, 2-returned(success)).
why(if_then_else(condition(later), action(x), action(stuck)), 2, 4-raised(oops(2))).

behavior_trees:user_halt(stuck) :-
    throw(oops(2)).

test(why_not_ticked, forall(why(Root, Count, Expected))) :-
    maplist(script, [no, slow, bad, later, stuck],
            [[failure], [running], [throw(oops(1))], [failure, success], [running]]),
    define_tree(t, Root),
    traced(t, Count, Ticks),
    last(Ticks, Tick),
    findall(Id-Reason, why_not_ticked(t, Tick, action(x), decided_by(Id, _, Reason)), Found),
    assertion(Found == [Expected]).

test(a_ticked_node_has_no_reason, fail) :-
    meal_ticks([Tick|_]),
    why_not_ticked(meal, Tick, 3, _).

test(unknown_node, error(existence_error(node, sleep))) :-
    meal_ticks([Tick|_]),
    why_not_ticked(meal, Tick, sleep, _).

test(counts_and_nodes_never_reached) :-
    meal_ticks([First, Second|_]),
    trace_profile(meal, [First, Second], [_, Hungry, _, Eat]),
    assertion(_{visits:2, success:1, failure:1, running:0} :< Hungry),
    assertion(_{visits:0, node:action(eat)} :< Eat).

test(own_time_leaves_out_the_children) :-
    define_tree(t, inverter(action(a))),
    Tick = tick(1, failure, [enter(1), enter(2), leave(2, success), leave(1, failure),
                             durations([2_000_000_000, 2_500_000_000])]),
    trace_profile(t, [Tick, Tick], [Root, _]),
    assertion(_{seconds:5.0, own_seconds:1.0} :< Root).

test(time_goes_to_the_node_that_took_it) :-
    define_tree(t, sequence([action(a), action(nap)])),
    script(nap, [sleep(0.02)]),
    with_trace(t, tick(t, _), Ticks),
    trace_profile(t, Ticks, [_, _, Nap]),
    get_dict(own_seconds, Nap, Seconds),
    assertion(Seconds >= 0.019).

:- end_tests(questions).

:- dynamic ran/0.
:- quasi_quotation_syntax(user:trap).
user:trap(_, _, _, _) :-
    assertz(ran).

saved_bytes(Ticks, Bytes) :-
    define_tree(t, sequence([action('пыль "x"'), action(a)])),
    script(a, [blackboard_set(k, 'é. \n'(1.5, "😀")), blackboard_set(k, [0'a|_]), success]),
    traced(t, 3, Ticks),
    scratch_file(trace, File),
    save_trace(t, Ticks, File),
    read_file_to_codes(File, Bytes, [type(binary)]).

loaded(Bytes, Tree, Ticks, Warnings) :-
    scratch_file(trace, File),
    save_bytes(File, Bytes),
    call_cleanup(warnings(load_trace(File, Tree, Ticks), Warnings), delete_file(File)).

:- begin_tests(files).

test(a_file_is_whole_after_every_tick_and_needs_no_tree, cleanup(stop_trace(t))) :-
    counter,
    scratch_file(trace, File),
    start_trace(t, [file(File)]),
    forall(between(1, 3, _), tick(t, _)),
    agent_trace(t, Kept),
    define_tree(t, action(other)),
    load_trace(File, Tree, Ticks),
    assertion(Ticks == Kept),
    assertion(tree_node(Tree, 1, update([n := n + 1]))).

test(any_value_can_be_saved) :-
    Cycle = f(Cycle),
    freeze(Frozen, fail),
    Values = [[], '[]', {a}, - 1, -(1), '$VAR'(1), "s", 1.0Inf, 1r3, t{a:1}, end_of_file, (a:-b)],
    stream_property(Stream, alias(user_error)),
    define_tree(t, action(a)),
    scratch_file(trace, File),
    save_trace(t, [tick(1, success, [value(k, Values), value(c, Cycle), value(f, Frozen),
                                     value(s, Stream)])], File),
    load_trace(File, _, [tick(_, _, [value(_, V), value(_, C), value(_, F), value(_, S)])]),
    assertion(( V == Values, C == Cycle, var(F), atom(S) )).

test(cut_anywhere_it_gives_the_whole_ticks) :-
    saved_bytes(All, Bytes),
    findall(End, nth1(End, Bytes, 0'\n), [_, TreeEnd|TickEnds]),
    forall(( append(Start, _, Bytes), length(Start, Cut), Cut >= TreeEnd ),
           ( loaded(Start, _, Ticks, Warnings),
             include([End]>>(End - 1 =< Cut), TickEnds, Whole),
             assertion(( same_length(Whole, Prefix), prefix(Prefix, All), Prefix =@= Ticks )),
             (   member(End, [TreeEnd|TickEnds]), ( Cut =:= End ; Cut =:= End - 1 )
             ->  assertion(Warnings == [])
             ;   assertion(memberchk(behavior_trees(trace_cut_short(_, _)), Warnings))
             )
           )).

test(a_tail_of_zeros_counts_as_cut_short) :-
    saved_bytes(All, Bytes),
    append(Bytes, [0, 0, 0, 0], Padded),
    loaded(Padded, _, Ticks, Warnings),
    assertion(( Ticks =@= All, Warnings = [_] )).

test(saved_by_a_windows_editor) :-
    saved_bytes(All, Bytes),
    foldl([B, L0, L]>>( B == 0'\n -> L0 = [0'\r, B, 0'\r, B|L] ; L0 = [B|L] ), Bytes, Dos, []),
    loaded([0xef, 0xbb, 0xbf|Dos], _, Ticks, []),
    assertion(Ticks =@= All).

test(damage_in_the_middle_is_an_error_with_its_line,
     throws(error(syntax_error(_), file(_, 6, _, _)))) :-
    saved_bytes(_, Bytes),
    append(Bytes, `tick(4,).\ntick(5,success,[]).\n`, Damaged),
    loaded(Damaged, _, _, _).

test(nothing_in_a_file_is_run,
     forall(member(Line, [ `:- assertz(test_trace:ran).\n`, `tick(4,success,[{|user:trap||x|}]).\n`,
                           `tick(4,success,[time(random(9))]).\n`
                         ]))) :-
    saved_bytes(_, Bytes),
    append(Bytes, Line, Armed),
    catch(loaded(Armed, _, _, _), error(_, file(_, At, _, _)), true),
    assertion(( At == 6, \+ ran )).

test(format_1_opens_whole) :-
    module_property(test_trace, file(Here)),
    absolute_file_name('fixtures/trace_v1.trace', File, [relative_to(Here)]),
    load_trace(File, Tree, [tick(1, running, _), Second, Third]),
    assertion(why_not_ticked(Tree, Second, action(go(_)), decided_by(2, _, returned(success)))),
    assertion(( Third = tick(3, error, Events), memberchk(raised(4, no_power), Events) )),
    with_output_to(string(Text), print_tree(Tree, [tick(Second)])),
    assertion(sub_string(Text, _, _, _, "HALTED          └── action(go(A))")),
    assertion(sub_string(Text, _, _, _, "heading: kitchen → none\n")).

test(another_version, error(domain_error(trace_file_version, 3))) :-
    loaded(`behavior_trees_trace(3).\n`, _, _, _).

test(another_kind_of_file, error(domain_error(trace_file, _))) :-
    loaded(`<html>\n`, _, _, _).

test(a_file_that_breaks_does_not_stop_the_agent, cleanup(stop_trace(t))) :-
    counter,
    process_create(path(head), ['-n', 2], [stdin(pipe(Pipe)), stdout(null), process(Reader)]),
    stream_property(Pipe, file_no(Descriptor)),
    format(atom(File), '/dev/fd/~d', [Descriptor]),
    start_trace(t, [file(File)]),
    process_wait(Reader, _),
    close(Pipe),
    warnings(forall(between(1, 2, _), tick(t, success)), Warnings),
    assertion(Warnings = [behavior_trees(trace_file_abandoned(_))]),
    agent_trace(t, [_, _]).

test(a_mutated_file_is_refused_or_can_be_shown) :-
    saved_bytes(_, Bytes),
    set_random(seed(9)),
    rounds(400, Rounds),
    maplist(scratch_file, [html, dot], Files),
    forall(between(1, Rounds, _),
           ( mutated(Bytes, Mutant),
             assertion(refused_or_shown(Mutant, Files))
           )).

mutated(Bytes, Mutant) :-
    length(Bytes, Length),
    random_between(0, Length, At),
    length(Before, At),
    append(Before, Rest, Bytes),
    random_member(Drop, [0, 1, 1, 2, 7]),
    ( length(Dropped, Drop), append(Dropped, After, Rest) -> true ; After = [] ),
    random_between(0, 255, Byte),
    random_member(New,
                  [[], [Byte], `0`, `2`, `9`, `_`, `X`, `-`, `,`, `[]`, `|_`, `.`, `'`, `f(x)`]),
    append([Before, New, After], Mutant).

refused_or_shown(Bytes, [Html, Dot]) :-
    catch(loaded(Bytes, Tree, Ticks, _), error(Refusal, _), true),
    (   nonvar(Refusal)
    ->  true
    ;   with_output_to(string(_), ( print_tree(Tree, [ticks(Ticks)]), print_profile(Tree, Ticks) )),
        draw_tree(Tree, Dot, [ticks(Ticks)]),
        ( maybe(0.1) -> save_viewer(Tree, Ticks, Html) ; true )
    ).

:- end_tests(files).
