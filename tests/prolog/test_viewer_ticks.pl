:- module(test_viewer_ticks, []).
:- encoding(utf8).
:- use_module(library(plunit)).
:- use_module(library(yall)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/monitor').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(support/browser).
:- use_module(support/trace_cases).
:- use_module(support/viewer_page).

% What the replayed page says of a tick.

behavior_trees:user_halt(cruise) :-
    blackboard_set(speed, 0).

% The lines of "This tick" that are not visits, each with its depth and its label.
notes(Expected) :-
    js("[...document.querySelectorAll('#list .note')].map(e =>
          [e.textContent, e.nextSibling?.textContent ?? ''].join(' ').trim())", Notes),
    assertion(Notes == Expected).

two_counters(Ticks) :-
    define_tree(t, sequence([ update([n := n + 1]), update([n := n + 10]),
                              failure_is_success(sequence([check(n > 500), update([late := n])]))
                            ]),
                [blackboard([var(n, integer, 0), var(late, integer, 5), var(still, integer, 7)])]),
    traced(t, 60, Ticks).

numbered(Numbers, Ticks, Some) :-
    findall(Tick, ( member(Tick, Ticks), arg(1, Tick, N), call(Numbers, N) ), Some).

is_tenth(Number) :-
    Number mod 10 =:= 1.

halting(timeout, timeout(0.001, action(drive)), sleep(0.01), 2, [1],
        "Halted, because timeout(0.001) timed out.").
halting(parallel, parallel(quorum(1, 1), [action(drive), action(arrive)]), true, 2, [1],
        "dropped it after arrive returned success.").
halting(guard, selector([condition(alarm), action(drive)]), true, 3, [1],
        "Halted, because selector dropped it after alarm returned success.").
halting(exception, parallel(success_on_all, [action(drive), action(crash)]), true, 2, [3],
        "Halted, because crash raised an exception: oops(1).").

:- begin_tests(ticks, [ condition(browser_available(chromium)), setup(start_browser),
                        cleanup(stop_browser)
                      ]).

test(a_counterexample_opens_at_the_tick_that_broke_it) :-
    define_tree(t, update([n := min(n + 1, 5)]), [blackboard([var(n, between(0, 5), 0)])]),
    verify(t, named(small, invariant(n < 3)), violated(Ticks)),
    replay(t, Ticks),
    length(Ticks, Last),
    at_tick(Last),
    format(string(Notice), "smallviolatedin tick ~d: invariant(n < 3)", [Last]),
    shows('#notices p', [Notice]),
    says('#result', "violated"),
    press('Home'),
    click('#notices .link'),
    at_tick(Last),
    no_errors.

test(a_counterexample_with_a_loop_says_so) :-
    define_tree(t, update([n := 1 - n]), [blackboard([var(n, between(0, 2), 0)])]),
    verify(t, ltl(eventually(n =:= 2)), violated(Ticks)),
    replay(t, Ticks),
    says('#notices', "violatedby the loop from tick"),
    says('#notices code', "eventually(n =:= 2)").

test(each_verdict_of_a_monitor_has_one_line, cleanup(stop_monitor(t))) :-
    define_tree(t, update([n := n + 1]),
                [blackboard([var(n, integer, 0), monitor(moved, ltl(eventually(n > 0)))])]),
    start_monitor(t, [specifications([named(low, invariant(n < 2))]), on_violation([_, _]>>true)]),
    with_trace(t, forall(between(1, 3, _), ( tick(t, _), tick(t, _), reset_agent(t) )), Ticks),
    replay(t, Ticks),
    at_tick(2),
    shows('#notices p',
          [ "movedholdsin tick 1 and 2 later ones, most recently tick 5",
            "lowviolatedin tick 2 and 2 later ones, most recently tick 6: invariant(n < 2)"
          ]),
    click('#notices p:last-child .link:last-of-type'),
    at_tick(6),
    says('#result', "violated").

test(a_halt_has_its_cause_and_the_node_that_decided,
     forall(halting(_, Root, Between, Id, Ring, Sentence))) :-
    define_tree(t, Root),
    maplist(script, [drive, arrive, alarm, crash],
            [[running], [running, success], [failure, success], [running, throw(oops(1))]]),
    with_trace(t, ( tick(t, _), Between, catch(tick(t, _), oops(_), true) ), Ticks),
    replay(t, Ticks),
    press('End'),
    select_node(Id),
    says('#node', Sentence),
    ringed(Ring).

test(halt_agent_is_seen_after_the_last_tick_and_before_the_next) :-
    define_tree(t, sequence([action(drive)])),
    script(drive, [running]),
    with_trace(t, forall(between(1, 2, _), ( tick(t, _), halt_agent(t) )), Ticks),
    replay(t, Ticks),
    press('End'),
    select_node(2),
    says('#node', "running, halted Halted, because halt_agent/1"),
    shows('#list .chip',
          ["■ halted", "■ halted", "▸ running", "▸ running", "■ halted", "■ halted"]).

test(a_write_stands_under_its_author) :-
    define_tree(t, preemptive_selector([ sequence([check(stop), update([parked := true])]),
                                         action(cruise)
                                       ]),
                [ blackboard([var(stop, boolean, false), var(parked, boolean, false),
                              var(speed, integer, 3)]),
                  environment([var(hour, integer, 0)]), environment_update([hour := hour + 1])
                ]),
    script(cruise, [running]),
    with_trace(t, ( tick(t, _), blackboard_set(t, stop, true), tick(t, _) ), Ticks),
    replay(t, Ticks),
    press('End'),
    notes([ "stop: false → true outside", "speed: 3 → 0 halt hook", "parked: false → true",
            "hour: 1 → 2 environment"
          ]),
    js("[...document.querySelectorAll('#list .note')][1].parentNode.previousSibling.textContent",
       Above),
    assertion(Above == "cruise■ halted").

test(two_writes_of_one_variable_have_their_own_old_values) :-
    two_counters(Ticks),
    replay(t, Ticks),
    press('ArrowRight'),
    notes(["n: 11 → 12", "n: 12 → 22"]),
    shows('#blackboard .row', ["n11 → 12 → 22", "late5", "still7"]).

test(a_slice_of_a_trace_shows_what_it_knows) :-
    two_counters(Ticks),
    numbered(between(21, 60), Ticks, Slice),
    replay(t, Slice),
    shows('#blackboard .row', ["n220 → 221 → 231", "late5", "stillunknown"]),
    says('#blackboard p', "lacks the values").

test(no_value_is_carried_over_a_gap) :-
    two_counters(Ticks),
    numbered(is_tenth, Ticks, Some),
    replay(t, Some),
    press('ArrowRight'),
    shows('#blackboard .row', ["n110 → 111 → 121", "lateunknown", "stillunknown"]),
    says('#facts', "after a gap of 9"),
    press('End'),
    says('#blackboard .changed', "late550 → 561").

test(one_element_of_a_long_array) :-
    define_tree(t, update([nth0(1500, map) := 9]),
                [blackboard([var(map, array(2000, integer), 0)])]),
    traced(t, 1, Ticks),
    replay(t, Ticks),
    shows('#blackboard .changed', ["map[1500]0 → 9"]),
    notes(["map[1500]: 0 → 9"]).

test(right_to_left_values_keep_their_order) :-
    define_tree(t, action(greet)),
    script(greet, [blackboard_set(word, שלום), blackboard_set(word, עולם)]),
    traced(t, 2, Ticks),
    replay(t, Ticks),
    press('End'),
    forall(member(Panel, ['#blackboard', '#list']),
           ( atom_concat(Panel, ' del', Old), centre(Old, OldX-_),
             atom_concat(Panel, ' ins', New), centre(New, NewX-_),
             assertion(OldX < NewX)
           )).

test(an_error_is_worded_as_in_the_terminal) :-
    define_tree(t, action(bad)),
    script(bad, [atom_length(_, _)]),
    with_trace(t, catch(tick(t, _), error(_, _), true), Ticks),
    replay(t, Ticks),
    says('#list .error', "Arguments are not sufficiently instantiated").

test(a_trace_of_the_first_format_says_what_it_lacks) :-
    define_tree(t, selector([condition(alarm), action(drive)])),
    Events = [enter(1), enter(2), leave(2, success), halt(3), leave(1, success)],
    replay(t, [tick(2, success, Events)]),
    select_node(3),
    says('#node', "does not record why it was halted"),
    ringed([2]).

:- end_tests(ticks).
