:- module(test_viewer_firefox, []).
:- encoding(utf8).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/viewer').
:- use_module(support/browser).
:- use_module(support/trace_cases).
:- use_module(support/viewer_page).
:- use_module(support/viewer_patience).

% The viewer's main path in a second browser.

:- begin_tests(firefox, [ condition(browser_available(firefox)), setup(start_browser(firefox)),
                          cleanup(stop_browser)
                        ]).

test(replay) :-
    meal_ticks(Ticks),
    replay(meal, Ticks),
    paints("success failure success skipped"),
    select_node(4),
    says('#node', "Not ticked, because battery_ok returned success."),
    ringed([3]),
    press('ArrowDown'),
    press('ArrowDown'),
    paints("entered later later skipped"),
    click('#end'),
    shows('.tag.status', ["▸ running", "✗ failure", "✗ failure", "▸ running"]),
    click('#timeline'),
    at_tick(2),
    maplist(press, ['2', /, h, u, 'Enter']),
    shows('#node b', ["hungry"]),
    in_view('.selected'),
    says('#list p', "4 of 4 nodes reached"),
    no_errors.

test(live, [setup(begin_patience), cleanup(( end_patience, stop_viewer(t) ))]) :-
    counter,
    start_viewer(t, [url(URL), paused(true)]),
    visit(URL),
    comes_to_say('#link', paused),
    thread_create(forall(between(1, 30, _), tick(t, _)), Ticker),
    click('#step'),
    comes_to_tick(1),
    click('#pause'),
    thread_join(Ticker),
    comes_to_tick(30),
    shows('#blackboard .row', ["n29 → 30"]),
    no_errors,
    stop_viewer(t),
    comes_to_say('#notices', "The viewer was stopped").

:- end_tests(firefox).
