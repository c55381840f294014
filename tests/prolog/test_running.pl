:- module(test_running, []).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module(library(process), [process_create/3, process_kill/2, process_wait/2]).
:- use_module(library(readutil), [read_line_to_string/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/goal_hooks).

/** <module> The run loop, stopping, and the end of the process */

% It takes Count ticks.
behavior_trees:user_action(brake(Count), Status) :-
    ( action_state(Before) -> true ; Before = 0 ),
    Ticks is Before + 1,
    set_action_state(Ticks),
    note(brake(Ticks)),
    ( Ticks == Count -> Status = success ; Status = running ).
behavior_trees:user_halt(brake(_)) :-
    note(halt(brake)).

behavior_trees:user_action(jammed, running).
behavior_trees:user_halt(jammed) :-
    throw(jammed).

driving(Count, on_halt(action(brake(Count)), action(say(drive, running)))).

start(Root) :-
    define_tree(t, Root),
    tick(t, running),
    events(_).

:- begin_tests(stopping).

test(only_the_clean_ups_are_ticked, Events == [halt(drive), brake(1), brake(2), brake(3)]) :-
    driving(3, Root),
    start(Root),
    stop_agent(t, [rate(inf)]),
    events(Events).

test(after_an_exception_they_begin_then, Events == [halt(drive), caught, brake(1), brake(2)]) :-
    driving(2, Drive),
    define_tree(t, parallel(success_on_all, [Drive, action(do(throw(oops)))])),
    catch(tick(t, _), oops, note(caught)),
    stop_agent(t, [rate(inf)]),
    events([drive|Events]).

test(and_without_a_pause, Events == [drive, halt(drive), brake(1)]) :-
    driving(1, Drive),
    define_tree(t, parallel(success_on_all, [Drive, action(do(throw(oops)))])),
    catch(tick(t, _), oops, true),
    stop_agent(t, [rate(0.0001)]),
    events(Events).

test(the_halts_are_flushed_even_if_one_throws, Events == [halt(drive), flush, caught]) :-
    start(parallel(success_on_all, [action(say(drive, running)), action(jammed)])),
    catch(stop_agent(t, [after_tick(note(flush))]), jammed, note(caught)),
    events(Events).

test(a_float_may_be_the_infinite_time_out, Events == [halt(drive), brake(1), brake(2)]) :-
    driving(2, Root),
    start(Root),
    Forever is inf,
    stop_agent(t, [rate(Forever), timeout(Forever)]),
    events(Events).

test(a_time_out_halts_them, Events == [halt(drive), brake(1), brake(2), halt(brake), raised]) :-
    driving(never, Root),
    start(Root),
    catch(stop_agent(t, [timeout(0)]), error(timeout_error(stop_agent, t), _), note(raised)),
    events(Events).

test(a_run_ends_after_them, Status-Events == failure-[drive, halt(drive), brake(1), brake(2)]) :-
    driving(2, Drive),
    define_tree(t, timeout(0, Drive)),
    events(_),
    run_agent(t, Status, [rate(inf)]),
    events(Events).

test(resetting_and_freeing_halt_them,
     [ forall(member(End, [reset_agent, free_agent])),
       Events == [halt(drive), brake(1), halt(brake)]
     ]) :-
    driving(2, Root),
    start(Root),
    call(End, t),
    events(Events).

:- end_tests(stopping).

:- begin_tests(loop).

test(goals_go_around_every_tick,
     Events == [read, drive, halt(drive), brake(1), flush, read, brake(2), flush]) :-
    driving(2, Drive),
    define_tree(t, timeout(0, Drive)),
    events(_),
    run_agent(t, _, [rate(inf), before_tick(note(read)), after_tick(note(flush))]),
    events(Events).

test(it_can_go_on_after_the_root_finishes, Status-Ticks-Events == success-3-[a, a, a]) :-
    define_tree(t, action(say(a, success))),
    events(_),
    run_agent(t, Status, [rate(inf), repeat(true), max_ticks(3), statistics(Statistics)]),
    get_dict(ticks, Statistics, Ticks),
    events(Events).

test(overruns_are_counted, Overruns == 2) :-
    define_tree(t, action(do(sleep(0.01), running))),
    run_agent(t, _, [rate(1000), max_ticks(3), statistics(Statistics)]),
    statistics{overruns:Overruns, worst_lateness:Lateness} :< Statistics,
    Lateness >= 0.008.

test(a_wake_up_brings_a_tick, Status == running) :-
    define_tree(t, action(do(true, running))),
    Wake = ( thread_create(wake_agent(t), Waker), thread_join(Waker) ),
    run_agent(t, Status, [rate(0.0001), max_ticks(3), after_tick(Wake)]).

test(the_first_exception_reaches_the_caller, Caught-Events == sensor-[lost(jammed), lost(link)]) :-
    start(action(jammed)),
    setup_call_cleanup(
        asserta(( user:thread_message_hook(behavior_trees(lost_error(Lost)), _, _) :-
                      goal_hooks:note(lost(Lost)) ), Hook),
        catch(run_agent(t, _, [before_tick(throw(sensor)), after_tick(throw(link))]), Caught, true),
        erase(Hook)),
    events(Events).

test(statistics_are_an_output, error(uninstantiation_error(yes))) :-
    define_tree(t, sequence([])),
    run_agent(t, _, [statistics(yes)]).

test(signal_handlers_are_put_back, After == Before) :-
    define_tree(t, sequence([])),
    on_signal(term, Before, Before),
    run_agent(t, _, []),
    on_signal(term, After, After).

:- end_tests(loop).

% The program's drive prints `on` and `off`, and its clean-up prints `braked` in its second tick.
program(Drive, Main, Goal) :-
    Goal = ( assertz(( behavior_trees:user_action(drive, running) :-
                           ( first_tick -> writeln(on), flush_output ; Drive ) )),
             assertz(( behavior_trees:user_action(brake, Status) :-
                           first_tick -> Status = running ; writeln(braked), Status = success )),
             assertz(( behavior_trees:user_halt(drive) :- writeln(off) )),
             define_tree(t, on_halt(action(brake), action(drive))),
             Main
           ).

% ending(WhatTheDriveDoes, Main, Signal, ExitStatus)
ending(true, Main, Signal, Status) :-
    Run = run_agent(t, _, [rate(100)]),
    member(Main, [Run, run_agent(t, _, [rate(inf)]), ( thread_create(Run, Id), thread_join(Id) )]),
    member(Signal-Status, [term-143, int-130]).
ending(sleep(60), run_agent(t, _, [rate(100)]), term, 143).
ending(halt(3), run_agent(t, _, [rate(100)]), none, 3).
ending(Drive, Main, none, 3) :-
    member(Drive, [thread_send_message(main, go), ( thread_send_message(main, go), sleep(60) )]),
    Main = ( thread_create(run_agent(t, _, [rate(100)]), _), thread_get_message(go), halt(3) ).
ending(Drive, ( at_halt(stop_agent(t, [rate(100)])), tick(t, _), tick(t, _), halt(3) ), none, 3) :-
    member(Drive, [true, halt(3)]).

% The thread that ends the process has the turn that the loop needs.
ending(thread_send_message(main, go), Main, none, 3) :-
    Quit = ( assertz(( behavior_trees:user_action(quit, _) :- halt(3) )),
             define_tree(q, action(quit))
           ),
    member(Make, [ ( new_agent(q, Quitter), new_agent(t, Driver, [world(Quitter)]) ),
                   ( new_agent(t, Driver), new_agent(q, Quitter, [world(Driver)]) ),
                   ( define_tree(both, if_then_else(check(self =:= 1), insert(t), insert(q))),
                     new_population(both, 2, All), population_agent(All, 1, Driver),
                     population_agent(All, 2, Quitter) )
                 ]),
    Main = ( Quit, Make, thread_create(run_agent(Driver, _, [rate(100)]), _),
             thread_get_message(go), tick(Quitter, _) ).
% It is the thread of the very action that is to be halted.
ending(run_in_thread(halt(3), _), run_agent(t, _, [rate(100)]), none, 3) :-
    current_prolog_flag(version, Version),
    Version < 90300.                    % later, halt/1 is an exception that the action passes on

ending(Drive, ( Jam, Main ), none, 3) :-
    Jam = ( retract(( behavior_trees:user_halt(drive) :- Off )),
            assertz(( behavior_trees:user_halt(drive) :- Off, throw(jammed) ))
          ),
    member(Drive-Main, [ halt(3)-run_agent(t, _, [rate(100)]),
                         true-( at_halt(stop_agent(t, [rate(100)])), tick(t, _), halt(3) )
                       ]).

% The test runner starts this file from a thread, so that SIGINT is blocked until env unblocks it.
ended(Goal, Signal, Lines, Status) :-
    current_prolog_flag(executable, Swipl),
    module_property(behavior_trees, file(Library)),
    format(atom(Text), "~k", [Goal]),
    process_create(path(env), ['--default-signal', Swipl, '-q', '-g', Text, '-t', halt, Library],
                   [stdin(null), stdout(pipe(Out)), stderr(null), process(Process)]),
    set_stream(Out, timeout(60)),
    read_line_to_string(Out, First),
    ( Signal == none -> true ; process_kill(Process, Signal) ),
    call_cleanup(read_string(Out, _, Rest), close(Out)),
    process_wait(Process, Status),
    Lines = [First, Rest].

:- begin_tests(exit).

test(the_agent_is_stopped_first,
     [ forall(ending(Drive, Main, Signal, Code)),
       Lines-Status == ["on", "off\nbraked\n"]-exit(Code)
     ]) :-
    program(Drive, Main, Goal),
    ended(Goal, Signal, Lines, Status).

test(halting_a_thread_loses_no_output, Lines == ["on", "half a line\n"]) :-
    Goal = ( assertz(( behavior_trees:user_action(nap, Status) :-
                           run_in_thread(( thread_send_message(main, go), sleep(60) ), Status) )),
             define_tree(t, action(nap)),
             tick(t, _),
             thread_get_message(go),
             format("on~nhalf a"),
             halt_agent(t),
             format(" line~n")
           ),
    ended(Goal, none, Lines, exit(0)).

:- end_tests(exit).
