:- module(test_viewer_hooks, []).
:- encoding(utf8).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module('../../prolog/behavior_trees/viewer').
:- use_module(support/browser).
:- use_module(support/trace_porter).
:- use_module(support/trace_tools).
:- use_module(support/viewer_page).

% What the page shows of an agent with hooks, facts and logic variables.

porter_ticks(Count, Ticks) :-
    reset_porter,
    reset_agent(porter),
    porter_facts(Facts),
    traced(porter, Count, [facts(Facts), wall_clock(true)], Ticks).

go_to(Ticks, Event, Number) :-
    once(( member(tick(Number, _, Events), Ticks), memberchk(Event, Events) )),
    format(string(Code), "viewer.seekNumber(~d)", [Number]),
    js(Code, _).

:- begin_tests(hooks, [ condition(browser_available(chromium)), setup(start_browser),
                        cleanup(stop_browser)
                      ]).

test(a_leaf_is_shown_as_it_was_called_and_as_it_returned) :-
    porter_ticks(1, Ticks),
    replay(porter, Ticks),
    says('.node[data-paint=running]', "skill(drive(store))"),
    says('#list .what', "↳ wanted(linen, ward)"),
    find("lies("),
    press('Enter'),
    texts('#node code', [Called, Returned]),
    assertion(string_concat("lies(linen, ", _, Called)),
    assertion(Called \== Returned),
    assertion(Returned == "lies(linen, store)"),
    no_errors.

test(the_facts_are_those_of_the_tick) :-
    porter_ticks(30, Ticks),
    replay(porter, Ticks),
    go_to(Ticks, asserted(_:carried(linen)), _),
    shows('#clauses .changed', ["−place(linen, store)", "+carried(linen)"]),
    says('#list .note', "+ carried(linen)"),
    press('End'),
    porter_facts(Predicates),
    findall(Text,
            ( member(M:Name/Arity, Predicates), functor(Fact, Name, Arity), M:Fact,
              format(string(Text), '~W', [Fact, [spacing(next_argument)]])
            ),
            Present),
    texts('#clauses bdi, #clauses ins', Shown),
    maplist(msort, [Present, Shown], [Expected, Found]),
    assertion(Found == Expected).

test(each_copy_of_a_fact_is_shown) :-
    define_tree(t, update([])),
    Coin = user:coin(1),
    replay(t, [ tick(1, success, [fact(Coin), fact(Coin), asserted(Coin)]),
                tick(2, success, [retracted(Coin)])
              ]),
    shows('#clauses .row', ["+coin(1)", "coin(1)", "coin(1)"]),
    press('End'),
    shows('#clauses .row', ["−coin(1)", "coin(1)", "coin(1)"]).

behavior_trees:user_condition(route(2, Stops)) :-
    numlist(1, 100, Numbers),
    append(Numbers, [pharmacy], Stops).

test(a_named_native_leaf_and_a_long_answer_show_their_values) :-
    define_tree(t, sequence([condition(route(Step, _)), named(bump, update([n := n + Step]))]),
                [blackboard([var(n, integer, 0)])]),
    traced(t, 1, Ticks),
    replay(t, Ticks),
    says('#list .what', "bump: update([n := n + 2])"),
    select_node(3),
    shows('#node code', ["update([n := n + 2])"]),
    find("pharmacy"),
    shows('#found button', ["0 nodes", "1 of 1 tick"]).

test(the_wall_clock_stands_beside_the_tick) :-
    porter_ticks(1, [tick(1, Status, Events)]),
    replay(porter, [tick(1, Status, Events)]),
    memberchk(wall_time(Stamp), Events),
    format_time(string(Time), '%T', Stamp),
    says('#facts', Time).

test(search_finds_every_tick_that_touched_a_value) :-
    porter_ticks(60, Ticks),
    replay(porter, Ticks),
    findall(Number,
            ( member(tick(Number, _, Events), Ticks),
              once(( member(Event, Events), Event \= fact(_), sub_term(Term, Event), Term == vial ))
            ),
            [First|Later]),
    length([First|Later], Count),
    assertion(( First > 1, Count < 60 )),
    find("vial"),
    format(string(Found), "~d ticks", [Count]),
    shows('#found button', ["0 nodes", Found]),
    press('Enter'),
    at_tick(First),
    says('#list .found', "vial"),
    maplist(press, ['Escape', b]),
    last(Later, Last),
    at_tick(Last).

test(a_live_page_has_the_facts, cleanup(stop_viewer(porter))) :-
    reset_porter,
    reset_agent(porter),
    porter_facts(Facts),
    start_viewer(porter, [url(URL), facts(Facts), keep(2)]),
    forall(between(1, 6, _), tick(porter, _)),
    visit(URL),
    comes_to_tick(6),
    says('#clauses', "robot_in(store)"),
    no_errors.

behavior_trees:user_condition(errand(Room, on_halt(action(skill(plug_in)), Drive))) :-
    trace_porter:shut(Room),
    Drive = action(skill(drive(Room))).

test(a_plan_its_solution_and_its_clean_up_are_shown) :-
    reset_porter,
    define_tree(t, with(errand(_, Plan), call_tree(Plan))),
    with_trace(t, ( tick(t, _), asserta(trace_porter:shut(ward)), tick(t, _) ), Ticks),
    replay(t, Ticks),
    says('#list .what', "↳ errand(lab, "),
    says('.node[data-paint=running]', "skill(drive(lab))"),
    press('End'),
    says('.node[data-paint=running]', "skill(plug_in)"),
    shows('#list small', ["clean-up"]),
    select_node(5),
    says('#node', "lost its solution"),
    ringed([1]).

behavior_trees:user_condition(next_plan(Plan)) :-
    blackboard_get(n, N),
    Plan = sequence([named(step(N), update([n := n + 1]))]).

planner(Count, Ticks) :-
    define_tree(t, selector([with(next_plan(Plan), call_tree(Plan)), action(spare)]),
                [blackboard([var(n, integer, 0)])]),
    with_trace(t, forall(between(1, Count, _), tick(t, _)), Ticks).

test(the_profile_has_every_plan_with_the_times_that_prolog_gives) :-
    planner(3, Ticks),
    replay(t, Ticks),
    press('2'),
    says('#list p', "3 of 4 nodes reached in 3 ticks."),
    texts('#list .what', ["spare"|Rows]),
    assertion(subset(["step(0)", "step(1)", "step(2)"], Rows)),
    trace_profile(t, Ticks, Profiles),
    findall(Own, ( member(P, Profiles), Own is round(P.own_seconds * 1.0e9) ), Expected),
    js("viewer.trace.nodes.slice(1).map(({totals}) => totals.spent - totals.spentBelow)", Found),
    assertion(Found == Expected).

test(a_plan_is_forgotten_with_its_last_tick) :-
    planner(250, Ticks),
    replay(t, Ticks),
    press('End'),
    js("(viewer.index -= viewer.trace.trim(50), Object.keys(viewer.trace.nodes).length)", Count),
    assertion(Count =:= 1 + 4 + 2 * 50),
    maplist(press, ['Home', '2']),
    at_tick(201),
    says('#tree', "step(200)"),
    no_errors.

test(a_plan_that_was_given_up_says_so) :-
    reset_porter,
    define_tree(t, sequence([condition(errand(_, Plan)), call_tree(Plan)])),
    with_trace(t, ( tick(t, _), asserta(trace_porter:shut(ward)), tick(t, _) ), Ticks),
    replay(t, Ticks),
    press('End'),
    select_node(6),
    says('#node', "Not ticked, because call_tree(B) no longer runs that plan.").

test(a_node_over_solutions_is_named_as_itself) :-
    planner(1, Ticks),
    replay(t, Ticks),
    select_node(4),
    says('#node', "Not ticked, because with(next_plan(A)) returned success.").

:- end_tests(hooks).
