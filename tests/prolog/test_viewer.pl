:- module(test_viewer, []).
:- encoding(utf8).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/btcpp').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module('../../prolog/behavior_trees/viewer').
:- use_module(support/browser).
:- use_module(support/trace_cases).
:- use_module(support/viewer_page).

% The replayed page: getting around it. What it says of a tick is in test_viewer_ticks.pl.

wide_replay(Branches, Count) :-
    wide_tree(wide, Branches),
    traced(wide, Count, Ticks),
    replay(wide, Ticks).

stays_in_place(Selector, Goal) :-
    centre(Selector, X0-Y0),
    call(Goal),
    centre(Selector, X-Y),
    assertion(abs(X - X0) + abs(Y - Y0) < 1),
    in_view('.selected').

double_click(Selector) :-
    centre(Selector, Point),
    forall(( member(Count, [1, 2]), member(Type, [mousePressed, mouseReleased]) ),
           mouse(Type, Point, _{clickCount:Count})).

tab_to(Id) :-
    once(( between(1, 40, _), press('Tab'), js("document.activeElement.id", Id) )).

:- begin_tests(page, [ condition(browser_available(chromium)), setup(start_browser),
                       cleanup(stop_browser)
                     ]).

test(keys_and_buttons_step_through_ticks) :-
    meal_ticks(Ticks),
    replay(meal, Ticks),
    paints("success failure success skipped"),
    press('ArrowRight'),
    paints("success success skipped skipped"),
    click('#end'),
    shows('.tag.status', ["▸ running", "✗ failure", "✗ failure", "▸ running"]),
    shows('.tag.order', ["1", "2", "3", "4"]),
    click('#previous'),
    at_tick(2),
    press('Home'),
    press('.'),
    at_tick(3),
    no_errors.

test(stepping_inside_a_tick) :-
    meal_ticks(Ticks),
    replay(meal, Ticks),
    forall(between(1, 4, _), press('ArrowDown')),
    paints("entered failure later skipped"),
    select_node(3),
    says('#node', "comes later in this tick"),
    select_node(4),
    says('#node', "Not ticked, because battery_ok returned success.").

test(playing_stops_at_the_end_and_scrubbing_goes_back) :-
    meal_ticks(Ticks),
    replay(meal, Ticks),
    press(' '),
    eventually("$('number').value === '3' && $('play').ariaPressed === 'false'"),
    click('#timeline'),
    at_tick(2).

test(pan_zoom_and_fit) :-
    meal_ticks(Ticks),
    replay(meal, Ticks),
    centre('[data-node="2"]', X-Y),
    mouse(mousePressed, 50-100, _{}),
    mouse(mouseMoved, 90-130, _{buttons:1}),
    mouse(mouseReleased, 90-130, _{}),
    centre('[data-node="2"]', PannedX-PannedY),
    assertion(abs(PannedX - X - 40) + abs(PannedY - Y - 30) < 1),
    js("camera.scale", Scale),
    mouse(mouseWheel, 300-300, _{deltaX:0, deltaY: -200, button:none}),
    format(string(Closer), "camera.scale > ~w", [Scale]),
    eventually(Closer),
    press(f),
    centre('[data-node="2"]', FitX-FitY),
    assertion(abs(FitX - X) + abs(FitY - Y) < 1).

test(the_blackboard_marks_changes) :-
    define_tree(t, update([n := n + 1]), [blackboard([var(n, integer, 0), var(m, integer, 7)])]),
    traced(t, 450, Ticks),
    replay(t, Ticks),
    press('End'),
    shows('#blackboard .row', ["n449 → 450", "m7"]),
    shows('#blackboard .changed ins', ["450"]).

test(the_page_and_prolog_agree_on_why) :-
    define_tree(t, sequence(with_partial_memory,
                            [ selector([one_shot(success_only, action(a)), action(a)]),
                              if_then_else(condition(no), action(a), action(a)),
                              parallel(success_on_all, with_true_memory, [action(slow), action(a)]),
                              action(bad), action(a)
                            ])),
    maplist(script, [no, slow, bad], [[failure], [running, running, success], [throw(oops(1))]]),
    traced(t, 4, Ticks),
    replay(t, Ticks),
    findall([N, Id, Decider],
            ( member(Tick, Ticks), arg(1, Tick, N), tree_node(t, Id, _),
              why_not_ticked(t, Tick, Id, decided_by(Decider, _, _))
            ),
            Expected),
    js("viewer.trace.ticks.flatMap(({number, flow}) => viewer.trace.nodes.slice(1).flatMap(node => {
          const why = flow.whySkipped(node, flow.marks());
          return why ? [[number, node.id, why.decider.id]] : [];
        }))", Found),
    assertion(Found == Expected),
    select_node(5),
    shows('#node .link', ["one_shot(success_only)"]).

test(the_profile_lists_what_was_never_reached) :-
    meal_ticks([First, Second|_]),
    replay(meal, [First, Second]),
    click('[data-mode=profile]'),
    shows('.tag.status', ["2 ×", "2 ×", "1 ×", "never"]).

test(a_counterexample_plays_its_loop_again) :-
    meal_ticks([First, tick(2, Status, Events), Third]),
    replay(meal, [First, tick(2, Status, [loop_start, choice(0)|Events]), Third]),
    press(' '),
    eventually("$('number').value === '3'"),
    eventually("$('facts').textContent.includes('the loop starts here')").

test(awkward_names_stay_text) :-
    awkward_tree(Ticks),
    once(current_tree(awkward(Name), _)),
    replay(awkward(Name), Ticks),
    findall(Text, ( awkward_name(_, Shown), atom_string(Shown, Text) ), Texts),
    shows('.node .title', Texts),
    shows('img, i, script:not(#data):not(:last-of-type)', []),
    js("'x' in window", false),
    no_errors.

test(a_tree_without_ticks) :-
    meal_ticks(_),
    replay(meal, []),
    maplist(press, ['ArrowRight', 'ArrowDown', '.', ' ', j, '2', h]),
    paints("composite condition condition action"),
    no_errors.

test(five_hundred_nodes_and_ten_thousand_ticks) :-
    wide_tree(wide, 100),
    traced(wide, 10_000, Ticks),
    replay(wide, Ticks),
    press('End'),
    shows('#blackboard ins', ["10000", "1"]),
    centre('[data-node="501"]', X-Y),
    assertion(( X > 0, X < 950, Y > 50, Y < 740 )),
    press(/),
    devtools('Input.insertText', _{text:"branch(77)"}, _),
    press('Enter'),
    shows('#node b', ["branch(77)"]),
    no_errors.

test(a_found_node_stays_in_place_when_branches_fold) :-
    wide_replay(40, 3),
    find("branch(33)"),
    maplist(press, ['Enter', 'Escape']),
    stays_in_place('.selected .shape', click('#fold')),
    says('.selected .folded', "+4"),
    stays_in_place('.selected .shape', click('#fold')),
    stays_in_place('.selected .shape', double_click('.selected .shape')),
    says('.selected .folded', "+4"),
    stays_in_place('.selected .shape', double_click('.selected .shape')),
    shows('.folded', []).

test(a_panel_takes_the_keys_and_every_row_can_be_reached) :-
    wide_replay(100, 100),
    maplist(press, ['End', '2']),
    tab_to("list"),
    press('ArrowDown'),
    js("document.activeElement.dataset.row", "0"),
    press('PageDown'),
    js("$('list').scrollTop > 0", true),
    in_view(':focus'),
    press('End'),
    js("document.activeElement.dataset.row", "500"),
    in_view(':focus'),
    shows('[data-mode][aria-pressed=true]', ["Profile"]),
    at_tick(100),
    press('1'),
    shows('#list-title', ["This tick"]),
    press('End'),
    shows(':focus .what', ["turn: 100 → 1"]),
    maplist(press, ['ArrowUp', 'ArrowUp', 'Enter']),
    shows('#node b', ["update([laps := laps + 1])"]),
    no_errors.

test(the_wheel_reaches_the_end_of_a_long_tick) :-
    define_tree(t, repeat(3000, update([])), []),
    Visit = [enter(2), leave(2, success)],
    findall(Event, ( between(1, 3000, _), member(Event, Visit) ), Visits),
    append([[enter(1)], Visits, [leave(1, success)]], Events),
    replay(t, [tick(1, success, Events)]),
    centre('#list', Point),
    mouse(mouseWheel, Point, _{deltaX:0, deltaY:100_000, button:none}),
    comes_to_say('#list', "3001"),
    select_node(2),
    says('#node', "more than its parent has, because repeat(3000) can tick it several times").

test(a_changed_variable_is_brought_into_view, forall(member(Count, [60, 300]))) :-
    findall(var(Key, integer, 0), ( between(1, Count, I), atom_concat(v, I, Key) ), Variables),
    define_tree(t, update([v55 := v55 + 1]), [blackboard(Variables)]),
    traced(t, 2, Ticks),
    replay(t, Ticks),
    in_view('#blackboard .changed'),
    tab_to("blackboard"),
    press('End'),
    format(string(Last), "v~d0", [Count]),
    shows(':focus', [Last]),
    in_view(':focus').

test(on_a_phone_a_found_node_is_clear_of_the_toolbar, cleanup(resize(1360, 820))) :-
    resize(400, 750),
    wide_replay(12, 3),
    forall(member(Name, ["branch(12)", "branch(1)", "turn =:= 12"]),
           ( find(Name),
             press('Enter'),
             in_view('.selected'),
             js("document.querySelector('.selected').getBoundingClientRect().bottom <=
                 document.querySelector('nav').getBoundingClientRect().top", true)
           )).

test(a_tick_number_past_the_end_is_corrected) :-
    meal_ticks(Ticks),
    replay(meal, Ticks),
    js("$('number').select()", _),
    devtools('Input.insertText', _{text:"999"}, _),
    press('Enter'),
    at_tick(3).

test(the_never_tag_can_be_read) :-
    meal_ticks([First|_]),
    replay(meal, [First]),
    press('2'),
    js("getComputedStyle(document.querySelector('[data-paint=skipped] .status rect')).fill
          .match(/\\d+/g).map(Number)", Colour),
    assertion(( max_list(Colour, Brightest), Brightest =< 0x76 )).  % 4.5 to 1 against white

test(a_large_tree_opens_with_labels_that_can_be_read, forall(member(Branches, [8, 14, 20]))) :-
    wide_replay(Branches, 1),
    js("camera.scale * 13.5", Pixels),
    assertion(Pixels > 9).

test(follow_shows_the_whole_tick_where_that_can_be_read) :-
    findall(action(spare(I)), between(1, 30, I), Spares),
    define_tree(t, selector([inverter(inverter(action(go))), sequence(Spares)])),
    script(go, [success]),
    traced(t, 1, Ticks),
    replay(t, Ticks),
    js("camera.scale * 13.5 > 9 && camera.scaleToFit(camera.bounds) * 13.5 < 9", true),
    maplist(in_view, ['[data-node="1"]', '[data-node="4"]']).

test(search_counts_and_prefers_a_name_to_a_port) :-
    define_tree(t, sequence([ action('Plan'([planner='Spin'])), action('SpinUp'([])),
                              action('Spin'([]))
                            ])),
    traced(t, 2, Ticks),
    replay(t, Ticks),
    find("spin"),
    shows('#found button', ["3 nodes", "1 of 2 ticks"]),
    forall(member(Label-Count,
                  ["Spin"-"1 of 3 nodes", "SpinUp"-"2 of 3 nodes", "Plan"-"3 of 3 nodes"]),
           ( press('Enter'), shows('#node b', [Label]), shows('#found-nodes', [Count]) )).

:- end_tests(page).
