:- module(test_interruptions, []).
:- use_module(library(lists), [member/2, subtract/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(plunit)).
:- use_module(library(random), [random_between/3, random_member/2]).
:- use_module(library(readutil), [read_file_to_terms/3]).
:- use_module(library(time), [call_with_time_limit/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/behaverify').
:- use_module('../../prolog/behavior_trees/btcpp').
:- use_module('../../prolog/behavior_trees/draw').
:- use_module('../../prolog/behavior_trees/measure').
:- use_module('../../prolog/behavior_trees/monitor').
:- use_module('../../prolog/behavior_trees/smv').
:- use_module('../../prolog/behavior_trees/testing').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(support/rounds, [rounds/2]).

/** <module> Operations that are cut short by a time limit, or by the end of the stack

Each hook has its effect in its last goal, so that an interruption comes wholly before or after it.
That files stay whole is tested in test_trace_faults.pl, and the viewer in test_viewer_server.pl.
*/

:- dynamic under_way/1, ended_twice/1, made/1, lit/0.

behavior_trees:user_condition(job(Job)) :-
    random_member(Job, [a, a, a, b]).
behavior_trees:user_condition(planned(sequence([action(motor(in_plan))]))).
behavior_trees:user_condition(now_and_then) :-
    random_between(1, 4, 1).
behavior_trees:user_condition(lit) :-
    lit.
behavior_trees:user_condition('PathIsSafe'(_)).

behavior_trees:user_action(motor(_), running) :-
    (   first_tick
    ->  flag(runs, Run, Run + 1),
        set_action_state(Run),
        assertz(under_way(Run))
    ;   true
    ).
behavior_trees:user_action(brake, Status) :-
    ( first_tick -> Status = running ; Status = success ).
behavior_trees:user_action(light, success) :-
    assertz(lit).
behavior_trees:user_action(think(How), Status) :-
    tick_time(_),
    run_in_thread(sleep(0.001), Status, [halt(How)]).
behavior_trees:user_action('Plan'(Ports), success) :-
    ignore(port_get(Ports, goal, Goal)),
    port_set(Ports, route, straight_to(Goal)).
behavior_trees:user_action('Drive'(_), running).

behavior_trees:user_halt(motor(_)) :-
    action_state(Run),
    (   under_way(Run)
    ->  retract(under_way(Run))
    ;   assertz(ended_twice(Run))
    ).

define_robot(Options) :-
    random_member(Speed, [slow, fast]),
    define_tree(robot,
                preemptive_selector(
                    [ sequence([condition(now_and_then), action(motor(alarm))]),
                      parallel(success_on_all,
                               [ with(job(Job), on_halt(action(brake), action(motor(Job)))),
                                 sequence([condition(planned(Plan)), call_tree(Plan)]),
                                 action(motor(Speed)),
                                 update([x := (x + 1) mod 3])
                               ])
                    ]),
                [blackboard([var(x, between(0, 2), 0)])|Options]).

define_trees :-
    define_robot([]),
    define_tree(thinker, parallel(success_on_all, [action(think(join)), action(think(signal))])),
    define_tree(counter, update([x := (x + 1) mod 9]), [blackboard([var(x, between(0, 8), 0)])]),
    define_tree(lamp, selector([condition(lit), action(light)])),
    define_tree(mayfly,
                parallel(success_on_all,
                         [action(motor(wing)), update([(maybe(0.3) -> [spawn([]), die])])]),
                [shared([var(x, between(0, 8), 0)])]).

% Whatever is made is noted in the same breath, so that it can be freed at the end.
agent(Tree, Agent) :-
    sig_atomic(( new_agent(Tree, Agent), assertz(made(free_agent(Agent))) )).

population(Tree, Options, Population) :-
    sig_atomic(( new_population(Tree, 3, Population, Options),
                 assertz(made(free_population(Population))) )).

population(Population) :-
    population(robot, [], Population).

example(Name, File) :-
    module_property(test_interruptions, file(Here)),
    absolute_file_name('../../examples'/Name, File, [relative_to(Here)]).

with_file(Extension, File, Goal) :-
    setup_call_cleanup(( tmp_file_stream(File, Stream, [extension(Extension)]), close(Stream) ),
                       once(Goal),
                       delete_file(File)).

silently(Goal) :-
    with_output_to(string(_), Goal).

:- public violation/2.

violation(_, _) :-
    violating_agent(_).

operation(tick, ( tick(robot, _), tick(robot, _) )).
operation(halt, ( tick(robot, _), halt_agent(robot) )).
operation(reset, ( tick(robot, _), reset_agent(robot) )).
operation(stop, ( tick(robot, _), stop_agent(robot, [rate(inf)]) )).
operation(run, ( run_agent(robot, _, [rate(inf), max_ticks(3)]), wake_agent(robot) )).
operation(free, ( agent(robot, A), tick(A, _), free_agent(A) )).
operation(redefine, ( tick(robot, _), define_robot([]) )).
operation(upgrade_default, ( tick(robot, _), define_robot([upgrade(true)]) )).
operation(upgrade, ( population(P), tick_population(P), define_robot([]), upgrade_agent(P) )).
operation(population, ( population(P), tick_population(P, [ticks(2)]), population_statuses(P, _),
                        population_get(P, x, Xs), population_set(P, x, Xs), free_population(P) )).
operation(blackboard, ( blackboard_set(robot, x, 1), forall(blackboard_get(robot, _, _), true),
                        set_agent_seed(robot, 1), current_tree(robot, _) )).
operation(save, ( tick(robot, _), save_agent(robot, _), save_agent(counter, S),
                  restore_agent(S, _) )).
operation(threads, ( tick(thinker, _), halt_agent(thinker) )).
operation(problems, tree_problems(robot, _)).
operation(member, ( population(P), population_agent(P, 1, A), tick(A, _), \+ last_error_place(A, _),
                    forall(current_agent(_), true), free_population(P) )).
operation(trace, ( with_trace(robot, tick(robot, _), Ticks), silently(print_trace(robot, Ticks)) )).
operation(print, silently(print_tree(robot))).
operation(verify, verify(counter, invariant(x < 8), _)).
operation(world, ( population(mayfly, [world(counter)], P), tick(counter, _),
                   tick_population(P, [ticks(3)]), population_aggregate(P, count, _),
                   free_population(P) )).

% SWI-Prolog ends the process if a built-in raises an error on a full stack. The checker and the
% readers of files cannot avoid such errors, so these only meet time limits.
time_limit_only(verify_hooks,
                ( verify(lamp, invariant(\+ goal(lit)), _, [facts([lit/0])]), \+ lit )).
time_limit_only(replay,
                ( verify_all(counter, [violated(Ticks)], [specifications([invariant(x < 2)])]),
                  replay_counterexample(counter, Ticks) )).
time_limit_only(reports,
                silently(( verify_report(counter), measure_report(counter, [share(x < 8)]) ))).
time_limit_only(monitor,
                ( agent(robot, A),
                  start_monitor(A, [specifications([invariant(x > 2)]), on_violation(violation)]),
                  with_trace(A, tick(A, _), Ticks), forall(monitor_verdict(A, _, _), true),
                  stop_monitor(A), free_agent(A), check_trace(robot, Ticks, invariant(x < 3), _) )).
time_limit_only(measure,
                ( measure(counter, share(x < 8), _),
                  measure(counter, probability(eventually(0, 9, x > 7)), _, [samples(50)]) )).
time_limit_only(record,
                ( agent(robot, A), start_trace(A), tick(A, _), agent_trace(A, Ticks), stop_trace(A),
                  free_agent(A),
                  with_file(trace, File,
                            ( save_trace(robot, Ticks, File), load_trace(File, _, _) )) )).
time_limit_only(explain,
                ( with_trace(robot, tick(robot, _), [Tick]), tree_node(robot, 5, _),
                  forall(( why_not_ticked(robot, Tick, 5, _) ; why_halted(robot, Tick, 5, _) ),
                         true),
                  trace_profile(robot, [Tick], _), silently(print_profile(robot, [Tick])) )).
time_limit_only(picture, with_file(svg, File, draw_tree(counter, File))).
time_limit_only(scripts, with_scripted_leaves([condition(lit)-[success]], tick(lamp, _), _)).
time_limit_only(smv, with_file(smv, File, export_smv(counter, File))).
time_limit_only(xml,
                ( example('navigation.xml', File), load_btcpp(File, Tree), tick(Tree, _),
                  with_file(xml, Copy, save_btcpp(Tree, Copy)) )).
time_limit_only(behaverify,
                ( example('ferry.tree', File), load_behaverify(File, ferry),
                  silently(list_behaverify(File, ferry)) )).

any_operation(Name, Goal) :-
    ( operation(Name, Goal) ; time_limit_only(Name, Goal) ).

resources(Resources) :-
    findall(Resource, resource(Resource), Resources).

resource(thread(Thread)) :-
    thread_property(Thread, status(_)),
    Thread \== gc.
resource(stream(Stream)) :-
    stream_property(Stream, mode(_)).
resource(hook(Clause)) :-
    clause(behavior_trees:user_condition(_), _, Clause).

% Faults are what is wrong once every agent has been freed.
faults(Interrupt, Name, Rounds, Faults) :-
    set_random(seed(1)),
    define_trees,
    \+ \+ ( any_operation(Name, Goal), Goal ),  % loads what it needs
    free_all,
    resources(Before),
    findall(Fault,
            ( between(1, Rounds, _),
              any_operation(Name, Goal),
              call(Interrupt, Goal, Fault)
            ),
            Lost),
    free_all,
    resources(After),
    subtract(After, Before, Left),
    findall(Fault,
            ( member(Fault, Lost)
            ; member(Fault, Left)
            ; member(Fault, [under_way(_), ended_twice(_)]), retract(Fault)
            ),
            Faults).

free_all :-
    forall(retract(made(Free)), catch(Free, error(existence_error(_, _), _), true)),
    reset_agent(robot),
    reset_agent(thinker).

time_limit(Goal, Fault) :-
    random_between(1, 3000, Microseconds),
    Seconds is Microseconds / 1_000_000,
    get_time(Start),
    catch(call_with_time_limit(Seconds, again_until(Start + 5, Goal)), Ball, true),
    \+ ( nonvar(Ball), functor(Ball, time_limit_exceeded, _) ),
    Fault = instead_of_the_limit(Ball).

again_until(End, Goal) :-
    repeat,
    \+ \+ Goal,
    get_time(Now),
    Now > End,
    !.

end_of_stack(Goal, Fault) :-
    random_between(300_000, 400_000, Limit),
    thread_create(( set_random(seed(Limit)), ever_deeper(Goal) ), Thread, [stack_limit(Limit)]),
    thread_join(Thread, Outcome),
    Outcome \= exception(error(resource_error(_), _)),
    Fault = instead_of_the_overflow(Outcome).

ever_deeper(Goal) :-
    length(Ballast, 100),
    \+ \+ Goal,
    ever_deeper(Goal),
    is_list(Ballast).

:- multifile user:message_hook/3.

user:message_hook(behavior_trees(lost_error(error(resource_error(_), _))), warning, _).

:- begin_tests(interruptions).

test(by_a_time_limit, [forall(any_operation(Name, _)), Faults == []]) :-
    rounds(60, Rounds),
    faults(time_limit, Name, Rounds, Faults).

test(by_the_end_of_the_stack, [forall(operation(Name, _)), Faults == []]) :-
    rounds(3, Rounds),
    faults(end_of_stack, Name, Rounds, Faults).

test(every_export_is_called_here, Missing == []) :-
    module_property(test_interruptions, file(Here)),
    read_file_to_terms(Here, Clauses, []),
    findall(Name,
            ( member((:- use_module(Library)), Clauses),
              atom(Library),
              absolute_file_name(Library, File, [relative_to(Here), extensions([pl])]),
              module_property(Module, file(File)),
              module_property(Module, exports(Exports)),
              member(Name/_, Exports),
              \+ ( sub_term(Goal, Clauses), callable(Goal), functor(Goal, Name, _, _) )
            ),
            Missing).

:- end_tests(interruptions).
