:- module(test_trace_plans, []).
:- encoding(utf8).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/draw').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module(support/trace_tools).

/** <module> What a trace says of plans, solutions and clean-ups
*/

:- dynamic given/1.

behavior_trees:user_condition(given(Term)) :- given(Term).
behavior_trees:user_action(go(_), running).
behavior_trees:user_action(go(_, _), running).
behavior_trees:user_action(do(Goal), Status) :- ( Goal -> Status = success ; Status = failure ).
behavior_trees:user_action(takes(Ticks, _), Status) :-
    ( first_tick -> Done = 1 ; action_state(Done) ),
    Next is Done + 1,
    set_action_state(Next),
    ( Done < Ticks -> Status = running ; Status = success ).
behavior_trees:user_halt(takes(_, a)) :-
    action_state(Next),
    blackboard_set(halted_at, Next).

%   Each step is a list of what is given in one tick, or a goal that comes between ticks.

played(Root, Steps, Ticks) :-
    define_tree(t, Root),
    with_trace(t, maplist(play, Steps), Ticks, [timing(false)]).

play(Given), is_list(Given) =>
    retractall(given(_)),
    forall(member(Term, Given), assertz(given(Term))),
    catch(tick(t, _), oops, true).
play(Goal) =>
    call(Goal).

tells(Root, Steps, Expected) :-
    played(Root, Steps, Ticks),
    printed_lines(print_trace(t, Ticks), Lines),
    assertion(Lines == Expected).

planned(sequence([condition(given(plan(Plan))), call_tree(Plan)])).

:- begin_tests(plans).

test(each_tick_has_its_plan_with_bindings_and_the_file_too) :-
    planned(Root),
    Plan = plan(sequence([condition(given(at(X))), action(go(X))])),
    played(Root, [[Plan, at(door)], [Plan, at(desk)]], Ticks),
    scratch_file(trace, File),
    save_trace(t, Ticks, File),
    load_trace(File, Tree, [_, Second]),
    printed_lines(print_tree(Tree, [tick(Second)]), [_, _, _|Lines]),
    assertion(Lines ==
              [ "3  RUNNING  └── call_tree(A)",
                "4  RUNNING      └── → sequence",
                "5  SUCCESS          ├── condition(given(at(B))) ⇒ given(at(desk))",
                "6  RUNNING          └── action(go(desk))"
              ]),
    scratch_file(dot, Dot),
    draw_tree(Tree, Dot, [tick(Second)]),
    file_text(Dot, Text),
    assertion(sub_string(Text, _, _, _, ">go(desk)<")).

% cause(Root, Steps, the node that halts go(a), and why)
cause(Root, [[plan(action(go(a)))], [plan(action(go(b)))]], call_tree(_)-dropped) :-
    planned(Root).
cause(Root, [[plan(call_tree(action(go(a))))], []], sequence-dropped) :-
    planned(Root).
cause(timeout(0.001, call_tree(call_tree(action(go(a))))), [[], sleep(0.002), []],
      timeout(_)-timeout).
cause(call_tree(parallel(success_on_one, [call_tree(action(go(a))), action(do(true))])), [[]],
      parallel(_)-dropped).
cause(preemptive_selector([call_tree(sequence([condition(given(b)), action(go(b))])),
                           action(go(a))]),
      [[], [b]], preemptive_selector-dropped).
cause(parallel(success_on_all, [action(go(a)), call_tree(call_tree(action(do(throw(oops)))))]),
      [[]], action(do(_))-raised(oops)).
cause(call_tree(action(go(a))), [[], halt_agent(t)], none-halt_agent).

test(a_halt_has_its_cause_across_plans, forall(cause(Root, Steps, Expected))) :-
    played(Root, Steps, Ticks),
    last(Ticks, Tick),
    findall(Node-Why, why_halted(t, Tick, action(go(a)), decided_by(_, Node, Why)), Found),
    assertion(subsumes_term([Expected], Found)).

test(a_halt_hook_keeps_its_state_when_a_plan_preempts_it, Status == running) :-
    Root = preemptive_selector([ call_tree(sequence([condition(given(b)), action(go(b))])),
                                 action(takes(3, a))
                               ]),
    played(Root, [[], [b]], [_, tick(_, Status, Events)]),
    assertion(memberchk(added(halted_at, 2), Events)).

test(a_fault_of_a_native_leaf_is_placed_in_the_plan, Id == 4) :-
    define_tree(t, call_tree(sequence([check(true), check(1 // n > 0)])),
                [blackboard([var(n, integer, 0)])]),
    with_trace(t, catch(tick(t, _), error(_, _), true), [tick(_, error, Events)]),
    memberchk(raised(Id, _), Events).

test(a_plan_that_comes_again_has_one_profile, Counts == [go(a)-3, go(b)-1]) :-
    planned(Root),
    findall([plan(action(go(X)))], member(X, [a, a, b, a]), Steps),
    played(Root, Steps, Ticks),
    trace_profile(t, Ticks, Profiles),
    findall(Action-Visits,
            ( member(Profile, Profiles), _{node:action(Action), visits:Visits} :< Profile ),
            Counts).

test(many_plans_in_a_tick_and_in_a_trace, Named == Expected) :-
    findall(plan(action(do(N > 0))), between(1, 300, N), Plans),
    played(for_each(given(plan(Plan)), call_tree(Plan)), [Plans, Plans], [_, Tick]),
    trace_profile(t, [Tick], [_, _|Profiles]),
    findall(plan(Node), ( member(P, Profiles), _{node:Node, success:1} :< P ), Named),
    Expected = Plans.

:- end_tests(plans).

:- begin_tests(solutions).

test(a_solution_comes_before_the_child) :-
    tells(with(given(X), action(go(X))), [[a], [a], [b], []],
          [ "1  given(a) holds",
            "   go(a) starts",
            "3  go(a) is halted: with(given(A)) lost its solution",
            "   given(b) holds",
            "   go(b) starts",
            "4  go(b) is halted: with(given(A)) lost its solution",
            "   given(b) no longer holds"
          ]).

test(every_solution_that_was_tried_is_shown,
     forall(member(Name-Test, [for_some-(==), for_each-(\==)]))) :-
    Goal =.. [Test, X, b],
    Root =.. [Name, given(X), action(do(Goal))],
    played(Root, [[a, b, c]], Ticks),
    printed_lines(print_tree(t, [ticks(Ticks)]), [_, Line, _, _]),
    assertion(sub_string(Line, _, _, 0, "(given(A)) ⇒ given(a), given(b)")).

test(a_line_names_its_scopes) :-
    Member = with(given(X), action(go(X))),
    tells(scope(team, scope(r1, Member)), [[a], []],
          [ "1  team: r1: given(a) holds", "   team: r1: go(a) starts",
            "2  team: r1: go(a) is halted: with(given(A)) lost its solution",
            "   team: r1: given(a) no longer holds"
          ]).

test(a_long_argument_is_left_out_whole) :-
    numlist(1, 40, Path),
    tells(action(go(way(hall), [1])), [[]], ["1  go(way(hall), [1]) starts"]),
    tells(action(go(way(hall), Path)), [[]], ["1  go(way(hall), ...) starts"]).

:- end_tests(solutions).

:- begin_tests(clean_ups).

guarded(with(given(X), on_halt(action(takes(3, park(X))), action(go(X))))).

test(those_of_stop_agent_are_told, forall(member(Wrap, [=, [Tree, call_tree(Tree)]>>true]))) :-
    guarded(Guarded),
    call(Wrap, Guarded, Root),
    played(Root, [[a], stop_agent(t, [rate(1000)])], Ticks),
    printed_lines(print_trace(t, Ticks), Lines),
    assertion(append(_, [ "   go(a) is halted: halt_agent/1 or the like was called",
                          "   takes(3, park(a)) starts (clean-up)",
                          "   takes(3, park(a)) succeeds (clean-up)"
                        ], Lines)).

% skipped(Root, Steps, a node that the last tick skips, the node that decided, and why)
skipped(Root, [[a]], action(takes(_, _)), on_halt-not_halted) :-
    guarded(Root).
skipped(Root, [[a], [b]], action(go(_)), with(_)-cleaning_up) :-
    guarded(Root).
skipped(Root, [[]], action(go(_)), with(_)-no_solution) :-
    guarded(Root).
skipped(on_halt(action(takes(3, park)), action(go(a))), [[], halt_agent(t), []], action(go(a)),
        on_halt-cleaning_up).
skipped(preemptive_selector([sequence([condition(given(stop)), named(x, action(do(true)))]), Root]),
        [[a], [stop]|Waiting], x, preemptive_selector-cleaning_up) :-
    guarded(Root),
    member(Waiting, [[], [[stop]]]).
skipped(call_tree(sequence([action(go(a)), action(go(b))])), [[]], action(go(b)),
        action(go(a))-returned(running)).

test(why_not_ticked_knows_them, forall(skipped(Root, Steps, Skipped, Expected))) :-
    played(Root, Steps, Ticks),
    last(Ticks, Tick),
    findall(Node-Why, why_not_ticked(t, Tick, Skipped, decided_by(_, Node, Why)), Found),
    assertion(subsumes_term([Expected], Found)).

:- end_tests(clean_ups).
