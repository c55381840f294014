:- module(test_trace_hooks, []).
:- encoding(utf8).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/draw').
:- use_module('../../prolog/behavior_trees/monitor').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module(support/trace_tools).
:- use_module(support/trace_porter).

/** <module> What a trace says of hooks: bindings, halts and facts
*/

:- dynamic target/1, seen/1, alarm/0.

behavior_trees:user_condition(target(Object)) :- target(Object).
behavior_trees:user_condition(stop) :- alarm.
behavior_trees:user_condition(same(Term, Term)).
behavior_trees:user_action(grab(_), running).
behavior_trees:user_action(do(Goal), success) :- call(Goal).
behavior_trees:user_action(take(Object), success) :- retract(target(Object)).
behavior_trees:user_action(hold(_), running).
behavior_trees:user_halt(hold(Goal)) :- call(Goal).

facts(Facts) :-
    maplist(retractall, [target(_), seen(_), alarm]),
    maplist(assertz, Facts).

events(Count, Options, Events) :-
    traced(t, Count, Options, Ticks),
    last(Ticks, tick(_, _, Events)).

only(Patterns, Events, Kept) :-
    include([Event]>>( member(Pattern, Patterns), subsumes_term(Pattern, Event) ), Events, Kept).

:- begin_tests(bindings).

test(a_leaf_as_called_and_as_returned, setup(facts([target(cup)]))) :-
    define_tree(t, sequence([condition(target(X)), action(grab(X))])),
    events(1, [], Events),
    assertion(Events =@= [ enter(1), enter(2), called(2, condition(target(_))),
                           returned(2, condition(target(cup))), leave(2, success),
                           enter(3), called(3, action(grab(cup))), leave(3, running),
                           leave(1, running)
                         ]).

test(each_tick_has_its_own_values, Found =@= Values) :-
    Values = [a, a, b, 1, 2, 2.5, 3.5, f(1), f(2), "s", 'пыль', [], g(_), _, 1 << 70],
    define_tree(t, sequence([condition(target(X)), action(grab(X))])),
    with_trace(t, forall(member(Value, Values), ( facts([target(Value)]), tick(t, _) )), Ticks),
    findall(V, ( member(tick(_, _, Es), Ticks), member(called(3, action(grab(V))), Es) ), Found).

test(a_binding_inside_a_value_is_returned) :-
    define_tree(t, sequence([condition(same(X, at(_))), condition(same(X, at(door)))])),
    events(1, [], Events),
    memberchk(returned(3, condition(same(at(Place), _))), Events),
    assertion(Place == door).

test(a_cyclic_or_huge_binding_can_be_shown_and_saved,
     forall(member(Goal, [X = f(X), numlist(1, 50000, X)]))) :-
    define_tree(t, sequence([action(do(Goal)), action(grab(X))])),
    traced(t, 1, Ticks),
    maplist(scratch_file, [trace, dot], [File, Dot]),
    save_trace(t, Ticks, File),
    load_trace(File, Tree, Loaded),
    assertion(Loaded =@= Ticks),
    draw_tree(Tree, Dot, [ticks(Loaded)]),
    printed_lines(( print_tree(Tree, [ticks(Loaded)]), print_trace(Tree, Loaded) ), Lines),
    assertion(forall(member(Line, Lines), ( string_length(Line, Length), Length < 1200 ))).

test(print_tree_shows_them_and_unbound_variables_keep_their_names,
     setup(facts([target(cup)]))) :-
    define_tree(t, sequence([ condition(target(X)), condition(same(Y, X)), action(grab(X)),
                              action(grab(Y))
                            ])),
    traced(t, 1, Ticks),
    printed_lines(print_tree(t, [ticks(Ticks)]), [_, _|Lines]),
    assertion(Lines == [ "2  SUCCESS  ├── condition(target(A)) ⇒ target(cup)",
                         "3  SUCCESS  ├── condition(same(B, cup)) ⇒ same(cup, cup)",
                         "4  RUNNING  ├── action(grab(cup))",
                         "   skipped  └── action(grab(B))"
                       ]).

test(a_picture_shows_them, setup(facts([target(cup)]))) :-
    define_tree(t, sequence([condition(target(X)), action(grab(X))])),
    traced(t, 1, Ticks),
    scratch_file(dot, File),
    draw_tree(t, File, [ticks(Ticks)]),
    file_text(File, Dot),
    forall(member(Text, [">target(A)<", "⇒ target(cup)<", ">grab(cup)<"]),
           assertion(sub_string(Dot, _, _, _, Text))).

test(visits_with_other_bindings_get_a_line_each,
     setup(facts([target(cup), target(cup), target(pen)]))) :-
    define_tree(t, repeat(3, action(take(_)))),
    traced(t, 1, Ticks),
    printed_lines(print_tree(t, [ticks(Ticks)]), [_, _|Lines]),
    assertion(Lines == [ "2,3  SUCCESS  └── action(take(A)) ⇒ take(cup)",
                         "  4  SUCCESS      action(take(A)) ⇒ take(pen)"
                       ]).

:- end_tests(bindings).

:- begin_tests(halts).

% cause(Root, Goal that comes after the first tick, what decided)
cause(selector([condition(stop), action(grab(a))]), ( facts([alarm]), tick(t, _) ), 1-dropped).
cause(preemptive_selector([sequence([condition(stop), action(do(true))]),
                           inverter(action(grab(a)))]),
      ( facts([alarm]), tick(t, _) ), 1-dropped).
cause(inverter(parallel(success_on_one, [action(grab(a)), action(do(true))])), true, 2-dropped).
cause(inverter(timeout(0.001, action(grab(a)))), ( sleep(0.002), tick(t, _) ), 2-timeout).
cause(selector([sequence([condition(stop), action(do(throw(oops)))]), action(grab(a))]),
      ( facts([alarm]), catch(tick(t, _), oops, true) ), 4-raised(oops)).
cause(inverter(action(grab(a))), halt_agent(t), 0-halt_agent).
cause(inverter(action(grab(a))), reset_agent(t), 0-halt_agent).

test(a_halt_has_its_cause,
     [forall(cause(Root, Goal, Expected)), setup(facts([])), Found == [Expected]]) :-
    define_tree(t, Root),
    with_trace(t, ( tick(t, _), Goal ), Ticks),
    last(Ticks, Tick),
    findall(Id-Reason, why_halted(t, Tick, action(grab(a)), decided_by(Id, _, Reason)), Found).

test(the_writes_of_a_halt_hook_are_its_own, setup(facts([]))) :-
    define_tree(t, preemptive_selector([ sequence([ condition(stop),
                                                    action(do(blackboard_set(siren, on)))
                                                  ]),
                                         action(hold(blackboard_set(motor, off)))
                                       ])),
    with_trace(t, ( tick(t, _), facts([alarm]), tick(t, _) ), [_, Tick], [timing(false)]),
    Tick = tick(_, _, Events),
    assertion(append(_, [ enter(4), halt(5), added(motor, off), halted(5, dropped_by(1)),
                          added(siren, on), leave(4, success)|_
                        ], Events)),
    printed_lines(print_tree(t, [tick(Tick)]), Lines),
    assertion(memberchk("  motor is set to off (by the halt of hold(blackboard_set(motor, off)))",
                        Lines)).

test(the_writes_of_an_action_that_raises_are_not_those_of_a_halt) :-
    define_tree(t, parallel(success_on_all,
                            [ action(hold(true)),
                              action(do(( blackboard_set(k, 1), throw(oops(1)) )))
                            ])),
    events(1, [], Events),
    assertion(append(_, [enter(3), added(k, 1), halt(2), halted(2, exception)|_], Events)).

test(a_halt_hook_that_raises_is_closed_too) :-
    define_tree(t, parallel(success_on_all, [action(hold(throw(oops))), action(hold(true))])),
    with_trace(t, ( tick(t, _), catch(halt_agent(t), oops, true) ), [tick(_, _, Events)]),
    memberchk(afterwards(Halts), Events),
    assertion(Halts = [halt(2), halted(2, halt_agent), halt(3), halted(3, _), halt(1)|_]).

test(a_halt_has_the_bindings_that_the_action_ran_with, setup(facts([target(cup)]))) :-
    define_tree(t, sequence([condition(target(X)), action(grab(X))])),
    with_trace(t, ( tick(t, _), facts([]), tick(t, _) ), [_, tick(_, _, Events)]),
    assertion(append(_, [halt(3), called(3, action(grab(cup))), halted(3, _)|_], Events)).

test(the_last_halts_reach_the_file_and_give_way_to_the_next_tick, cleanup(stop_trace(t))) :-
    define_tree(t, action(hold(true))),
    scratch_file(trace, File),
    start_trace(t, [file(File), timing(false)]),
    forall(member(Step-Last, [ tick(t, _)-leave(1, running),
                               halt_agent(t)-afterwards([halt(1), halted(1, halt_agent)]),
                               tick(t, _)-leave(1, running)
                             ]),
           ( call(Step),
             agent_trace(t, Ticks),
             assertion(load_trace(File, _, Ticks)),
             assertion(( append(_, [tick(_, _, Events)], Ticks), last(Events, Last) ))
           )),
    agent_trace(t, [tick(_, _, First), _]),
    assertion(\+ memberchk(afterwards(_), First)).

:- end_tests(halts).

:- begin_tests(facts).

fact_events(Count, Options, Kept) :-
    events(Count, [facts([target/1, seen/1])|Options], Events),
    only([fact(_), asserted(_), retracted(_), enter(_)], Events, Kept).

test(each_leaf_has_the_clauses_that_it_changed, setup(facts([target(cup)]))) :-
    define_tree(t, sequence([ action(do(( retract(target(X)), asserta(seen(X)) ))),
                              action(do(assertz((target(Y) :- seen(Y))))),
                              action(do(( retractall(seen(_)), assertz(alarm) )))
                            ])),
    fact_events(1, [], Events),
    M = test_trace_hooks,
    assertion(Events =@= [ fact(M:target(cup)), enter(1),
                           enter(2), retracted(M:target(cup)), asserted(M:seen(cup)),
                           enter(3), asserted(M:(target(Z) :- seen(Z))),
                           enter(4), retracted(M:seen(cup))
                         ]).

test(the_predicates_are_named_even_if_they_have_no_clause, setup(facts([]))) :-
    define_tree(t, action(grab(a))),
    events(1, [facts([seen/1])], [First|_]),
    assertion(First == facts([test_trace_hooks:seen/1])).

test(a_snapshot_is_undone_in_the_trace_too, setup(facts([target(cup)]))) :-
    define_tree(t, action(do(snapshot(( retract(target(cup)), assertz(seen(cup)) ))))),
    fact_events(2, [keep(1)], Events),
    assertion(Events = [fact(_:target(cup)), enter(1), _, _, _, _]).

test(no_leaf_is_blamed_for_another_thread, setup(facts([]))) :-
    define_tree(t, action(do(( thread_create(assertz(seen(it)), Id), thread_join(Id) )))),
    fact_events(2, [], Events),
    assertion(Events = [asserted(_:seen(it)), enter(1)]).

test(the_changes_add_up_to_the_database, Replayed == Present) :-
    reset_porter,
    reset_agent(porter),
    porter_facts(Predicates),
    traced(porter, 300, [facts(Predicates), keep(50)], Ticks),
    findall(Event, ( member(tick(_, _, Events), Ticks), member(Event, Events) ), All),
    foldl(replay, All, [], Clauses),
    msort(Clauses, Replayed),
    findall(M:Fact, ( member(M:Name/N, Predicates), functor(Fact, Name, N), M:Fact ), Facts),
    msort(Facts, Present).

replay(fact(Clause), Clauses0, Clauses) => Clauses = [Clause|Clauses0].
replay(asserted(Clause), Clauses0, Clauses) => Clauses = [Clause|Clauses0].
replay(retracted(Clause), Clauses0, Clauses) => selectchk(Clause, Clauses0, Clauses).
replay(_, Clauses0, Clauses) => Clauses = Clauses0.

test(nothing_listens_afterwards, setup(facts([]))) :-
    define_tree(t, action(grab(a))),
    new_agent(t, Agent),
    Change = facts([seen(1)]),
    call_time(Change, _),
    call_time(Change, Before),
    traced(t, 1, [facts([seen/1])], _),
    start_trace(Agent, [facts([seen/1])]),
    free_agent(Agent),
    catch(start_trace(Agent, [facts([seen/1])]), error(existence_error(_, _), _), true),
    call_time(Change, After),
    assertion(( get_dict(inferences, Before, Count), get_dict(inferences, After, Count) )).

test(bad_predicates,
     forall(member(Predicates-Error,
                   [ [facts/1]-permission_error(modify, static_procedure, _),
                     [nowhere/7]-existence_error(procedure, _), [seen]-type_error(_, seen),
                     [_]-instantiation_error, seen/1-type_error(list, _)
                   ]))) :-
    define_tree(t, action(grab(a))),
    catch(start_trace(t, [facts(Predicates)]), error(Formal, _), true),
    assertion(subsumes_term(Error, Formal)).

:- end_tests(facts).

:- begin_tests(story).

test(wall_clock_time) :-
    define_tree(t, action(grab(a))),
    get_time(Before),
    traced(t, 1, [wall_clock(true)], [Tick]),
    get_time(After),
    Tick = tick(_, _, [wall_time(Stamp)|_]),
    assertion(( Before - 0.001 =< Stamp, Stamp =< After + 0.001 )),
    format_time(string(Day), '%F', Stamp),
    printed_lines(( print_tree(t, [tick(Tick)]), print_trace(t, [Tick]) ), [Heading, _, Line]),
    assertion(( sub_string(Heading, _, _, _, Day), sub_string(Line, 3, _, _, Day) )).

test(it_tells_only_what_is_new) :-
    reset_porter,
    reset_agent(porter),
    with_trace(porter, ( forall(between(1, 8, _), tick(porter, _)), halt_agent(porter) ), Ticks,
               [facts([trace_porter:place/2, trace_porter:carried/1])]),
    printed_lines(print_trace(porter, Ticks), Lines),
    assertion(Lines == [ "1  wanted(linen, ward) holds",
                         "   lies(linen, store) holds",
                         "   is_open(store) holds",
                         "   skill(drive(store)) starts",
                         "4  skill(drive(store)) succeeds",
                         "   skill(lift(linen)) starts",
                         "7  skill(lift(linen)) succeeds",
                         "       - place(linen, store)",
                         "       + carried(linen)",
                         "   is_open(ward) holds",
                         "   skill(drive(ward)) starts",
                         "8  skill(drive(ward)) is halted: halt_agent/1 or the like was called"
                       ]).

test(trying_the_same_solutions_again_is_no_news, setup(facts([target(cup), target(pan)]))) :-
    define_tree(t, for_some(target(X), inverter(action(do(atom(X)))))),
    with_trace(t, ( tick(t, _), tick(t, _), facts([target(cup), target(pot)]),
                    tick(t, _), tick(t, _) ), Ticks),
    printed_lines(print_trace(t, Ticks), Lines),
    assertion(Lines == [ "1  target(cup) holds", "   do(atom(cup)) succeeds",
                         "   target(pan) holds", "   do(atom(pan)) succeeds",
                         "3  target(cup) holds", "   do(atom(cup)) succeeds",
                         "   target(pot) holds", "   do(atom(pot)) succeeds"
                       ]).

test(a_fact_that_is_put_back_is_no_news, setup(facts([seen(a)]))) :-
    define_tree(t, named(refresh, action(do(( retractall(seen(_)), assertz(seen(a)) ))))),
    traced(t, 3, [facts([seen/1])], Ticks),
    printed_lines(print_trace(t, Ticks), Lines),
    assertion(length(Lines, 1)).

test(a_violation_is_the_first_note) :-
    define_tree(t, action(grab(a))),
    Tick = tick(3, error, [value(n, 1), violated(safe, invariant(n < 1)), enter(1),
                           raised(1, error(instantiation_error, _))]),
    printed_lines(print_tree(t, [tick(Tick)]), [_, _|Notes]),
    assertion(Notes == [ "  VIOLATED: safe: invariant(n < 1)", "  n = 1",
                         "  exception: Arguments are not sufficiently instantiated"
                       ]).

give_up(_, _) :-
    throw(oops(violation)).

test(the_verdicts_of_a_watch_reach_the_file, cleanup(stop_monitor(t))) :-
    define_tree(t, update([]),
                [environment([var(n, integer, 0)]), environment_update([n := n + 1])]),
    Specs = [named(low, invariant(n < 2)), ltl(eventually(n > 0))],
    start_monitor(t, [specifications(Specs), on_violation(give_up)]),
    scratch_file(trace, File),
    start_trace(t, [file(File)]),
    forall(between(1, 3, _), catch(tick(t, _), oops(_), true)),
    stop_trace(t),
    load_trace(File, Tree, Ticks),
    printed_lines(print_trace(Tree, Ticks), Lines),
    assertion(Lines == [ "1  update([]) succeeds", "   n: 0 → 1 (by the environment)",
                         "   monitor ltl(eventually(n>0)) holds for good",
                         "2  n: 1 → 2 (by the environment)", "   VIOLATED: low: invariant(n < 2)",
                         "3  n: 2 → 3 (by the environment)"
                       ]).

error_line(Error, Line) :-
    define_tree(t, action(grab(a))),
    printed_lines(print_tree(t, [tick(tick(1, error, [enter(1), raised(1, Error)]))]), Lines),
    last(Lines, Line).

test(wording_an_error_runs_nothing,
     [setup(facts([])), forall(member(Format, ['~@', "~n~0@", '~~~@', `~@`, [~, @]]))]) :-
    error_line(error(format(Format, [test_trace_hooks:assertz(alarm)]), _), _),
    assertion(\+ alarm).

worded(error(existence_error(source_sink, '~/map.yaml'), _), "`'~/map.yaml'' does not exist").
worded(error(type_error(atom, 126), _), "`atom' expected, found `126'").
worded(error(type_error(atom, Path), _), "`atom' expected, found `[a,a,") :-
    findall(a, between(1, 500, _), Path).
worded(error(instantiation_error, context(prolog_stack(Frames), _)), "not sufficiently") :-
    findall(frame(Depth, meta_call, true), between(1, 500, Depth), Frames).

test(an_awkward_error_is_still_worded, forall(worded(Error, Words))) :-
    error_line(Error, Line),
    assertion(sub_string(Line, _, _, _, Words)).

test(a_change_at_the_end_of_a_long_value_is_seen) :-
    define_tree(t, action(grab(a))),
    numlist(1, 40, Old),
    append(Old, [cup], New),
    printed_lines(print_trace(t, [tick(1, running, [changed(path, Old, New)])]), Lines),
    assertion(Lines == ["1  path: … 36, 37, 38, 39, 40] → … 36, 37, 38, 39, 40, cup] \c
                         (between ticks)"]).

:- end_tests(story).
