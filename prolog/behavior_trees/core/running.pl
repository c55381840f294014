:- module(bt_core_running,
          [ run_agent/3,                % +Agent, -Status, :Options
            stop_agent/2,               % +Agent, :Options
            wake_agent/1                % +Agent
          ]).
:- use_module(errors, [is_urgent/1, report_lost_error/1]).
:- use_module(foreign, [abandon_tick/1, halt_count/2, stopping_step/2, tick_unless_halted/4]).
:- use_module(groups, [announce/1, is_agent_handle/1]).
:- use_module(loops, [as_loop/5, wake_loops/1, is_exiting/0, exit_timeout/1]).
:- use_module(options, [checked_options/4]).
:- use_module(task, [spare_this_thread/0]).
:- use_module(trees, [default_agent/2]).
:- use_module(library(error), [domain_error/2, must_be/2]).
:- use_module(library(option), [option/3]).

/** <module> Tick an agent at a rate, and stop it

A *pace* is `pace(Period, Before, After)`, with the goals that go around each tick.
*/

:- meta_predicate
    run_agent(+, -, :),
    stop_agent(+, :),
    paced(+, 0),
    with_errors_reported(0),
    with_errors_as_warnings(0),
    unless_freed(+, 0).

%!  run_agent(+Agent, -Status, :Options) is det.

run_agent(Agent, Status, Module:Given) :-
    checked_options(run_option,
                    [rate, max_ticks, repeat, before_tick, after_tick, statistics, stop_timeout],
                    Given, Options),
    pace(Module:Options, Pace),
    limit(max_ticks, positive_integer, Options, inf, Ticks),
    limit(stop_timeout, between(0.0, inf), Options, inf, Timeout),
    option(repeat(Repeat), Options, false),
    must_be(boolean, Repeat),
    handle(Agent, Handle, Name),
    halt_count(Handle, Halts),
    option(statistics(Statistics), Options, _),
    must_be(var, Statistics),
    duplicate_term(statistics{ticks:0, overruns:0, worst_lateness:0.0}, Statistics),
    Run = run{agent:Handle, name:Name, halts:Halts, pace:Pace, max_ticks:Ticks, repeat:Repeat,
              timeout:Timeout, statistics:Statistics, queue:Queue},
    exit_timeout(Run, ExitTimeout),
    as_loop(Handle, ExitTimeout, stop_for_exit(Run), Queue,
            catch(run(Run, Last), Error, broken_off(Run, Error))),
    Status = Last.

handle(Agent, Handle, Name) :-
    (   is_agent_handle(Agent)
    ->  Handle = Agent
    ;   default_agent(Agent, Handle),
        Name = Agent
    ).

pace(Module:Options, pace(Period, Module:Before, Module:After)) :-
    limit(rate, number, Options, 10, Rate),
    (   Rate == inf
    ->  Period = 0
    ;   Rate > 0
    ->  Period is 1 / Rate
    ;   domain_error(positive_rate, Rate)
    ),
    option(before_tick(Before), Options, true),
    option(after_tick(After), Options, true),
    must_be(callable, Before),
    must_be(callable, After).

limit(Name, Type, Options, Default, Limit) :-
    Option =.. [Name, Given],
    option(Option, Options, Default),
    (   ( Given == inf ; float(Given), Given =:= inf )
    ->  Limit = inf
    ;   must_be(Type, Given),
        Limit = Given
    ).

run(Run, Status) :-
    get_time(Start),
    ticks(Run, Start, Status),
    run{agent:Agent, pace:Pace, timeout:Timeout, statistics:Statistics, max_ticks:Most} :< Run,
    (   is_exiting
    ->  stop_for_exit(Run)
    ;   ( Status == running ; get_dict(repeat, Run, true), get_dict(ticks, Statistics, Most) )
    ->  true
    ;   get_time(Now),
        ignore(unless_freed(Agent, finish_clean_ups(Agent, Pace, Now, Timeout)))
    ).

% Due is when the latest tick of the schedule was due. A wake-up adds a tick between two of those.
ticks(Run, Due, Last) :-
    run{agent:Agent, name:Name, halts:Halts, pace:Pace, statistics:Statistics} :< Run,
    copy_term(Name, Fresh),
    (   \+ is_exiting,
        paced(Pace, ( unless_freed(Agent, tick_unless_halted(Agent, Fresh, Halts, Status)),
                      count(ticks, Statistics)
                    ))
    ->  (   Status \== running,
            get_dict(repeat, Run, false)
        ->  Name = Fresh,
            Last = Status
        ;   get_dict(ticks, Statistics, Ticks),
            get_dict(max_ticks, Run, Ticks)
        ->  Last = Status
        ;   pause(Run, Due, Next),
            ticks(Run, Next, Last)
        )
    ;   Last = halted
    ).

% The goal after a tick may have commands to flush even if there was no tick, but only a halt.
paced(Pace, Tick) :-
    before_tick(Pace),
    (   Tick
    ->  after_tick(Pace)
    ;   after_tick(Pace),
        fail
    ).

before_tick(pace(_, Before, _)) :-
    \+ \+ ignore(Before).

after_tick(pace(_, _, After)) :-
    \+ \+ ignore(After).

count(Key, Statistics) :-
    get_dict(Key, Statistics, Count0),
    Count is Count0 + 1,
    nb_set_dict(Key, Statistics, Count).

% A late tick is not made up for, and a step of the system clock costs one period.
pause(Run, Due, Next) :-
    run{pace:pace(Period, _, _), statistics:Statistics} :< Run,
    get_time(Now),
    Wanted is min(Due, Now) + Period,
    (   Period =:= 0
    ->  Next = Now
    ;   Now > Wanted
    ->  count(overruns, Statistics),
        note_lateness(Statistics, Wanted),
        Next = Now
    ;   is_woken_before(Run, Wanted)
    ->  Next = Due
    ;   note_lateness(Statistics, Wanted),
        Next = Wanted
    ).

note_lateness(Statistics, Wanted) :-
    get_time(Now),
    get_dict(worst_lateness, Statistics, Before),
    Worst is max(Before, Now - Wanted),
    nb_set_dict(worst_lateness, Statistics, Worst).

% In short naps, so that a halt from another thread ends a slow loop at once.
is_woken_before(Run, Due) :-
    run{agent:Agent, halts:Halts, pace:pace(Period, _, _), queue:Queue} :< Run,
    get_time(Now),
    Now < Due,
    Due - Now =< Period * 2,
    Nap is min(Due - Now, 0.02),
    (   thread_get_message(Queue, wake, [timeout(Nap)])
    ;   \+ unless_freed(Agent, halt_count(Agent, Halts))
    ;   is_woken_before(Run, Due)
    ),
    !.

% A time limit or an abort may also come between two ticks.
broken_off(Run, Error) :-
    run{agent:Agent, pace:Pace, queue:Queue} :< Run,
    (   thread_peek_message(Queue, stopped)
    ->  true
    ;   ( is_exiting ; subsumes_term(unwind(halt(_)), Error) )
    ->  stop_for_exit(Run)
    ;   with_errors_reported(catch(unless_freed(Agent, stopping_step(Agent, halt)),
                                   error(permission_error(_, agent, Agent), _),
                                   true)),
        with_errors_reported(after_tick(Pace))
    ),
    throw(Error).

% An earlier exception is on its way to the caller, and only an urgent one may take its place.
with_errors_reported(Goal) :-
    catch(ignore(Goal), Error, ( is_urgent(Error) -> throw(Error) ; report_lost_error(Error) )).

exit_timeout(Run, Seconds) :-
    (   get_dict(timeout, Run, inf)
    ->  exit_timeout(Seconds)
    ;   get_dict(timeout, Run, Seconds)
    ).

stop_for_exit(Run) :-
    run{agent:Agent, pace:Pace, queue:Queue} :< Run,
    thread_send_message(Queue, stopping),
    exit_timeout(Run, Timeout),
    with_errors_as_warnings(unless_freed(Agent, ( halt_for_exit(Agent),
                                                  stop(Agent, Pace, Timeout)
                                                ))).

% There will be no second chance, so a halt hook that throws must not cost the clean-ups.
halt_for_exit(Agent) :-
    with_errors_as_warnings(unless_freed(Agent, abandon_tick(Agent))),
    with_errors_as_warnings(unless_freed(Agent, stopping_step(Agent, halt))).

with_errors_as_warnings(Goal) :-
    catch(ignore(Goal),
          Error,
          (   is_urgent(Error)
          ->  throw(Error)
          ;   print_message(warning, behavior_trees(error_at_exit(Error)))
          )).

unless_freed(Agent, Goal) :-
    catch(Goal, error(existence_error(agent, Agent), _), fail).

%!  wake_agent(+Agent) is det.

wake_agent(Agent) :-
    handle(Agent, Handle, _),
    wake_loops(Handle).

%!  stop_agent(+Agent, :Options) is det.

stop_agent(Agent, Module:Given) :-
    checked_options(stop_option, [rate, timeout, before_tick, after_tick], Given, Options),
    pace(Module:Options, Pace),
    (   current_prolog_flag(exit_status, _)     % we are called by at_halt/1
    ->  exit_timeout(Default),
        limit(timeout, between(0.0, inf), Options, Default, Timeout),
        handle(Agent, Handle, _),
        spare_this_thread,
        halt_for_exit(Handle)
    ;   limit(timeout, between(0.0, inf), Options, inf, Timeout)
    ),
    stop(Agent, Pace, Timeout).

% Clean-ups that an exception has left have not begun, so they do not wait for a period.
stop(Agent, Pace, Timeout) :-
    get_time(Now),
    (   stopping_step(Agent, look)
    ->  arg(1, Pace, Period),
        Latest is Now - Period
    ;   Latest = Now
    ),
    catch(( ignore(stopping_step(Agent, halt)),
            after_tick(Pace),
            % A member may die in its own clean-up.
            ignore(unless_freed(Agent, finish_clean_ups(Agent, Pace, Latest, Timeout)))
          ),
          Error,
          ( with_errors_reported(after_tick(Pace)), throw(Error) )).

% Latest is when the latest tick was due. After an exception the caller calls after_tick/1.
finish_clean_ups(Agent, Pace, Latest, Timeout) :-
    get_time(Now),
    (   Timeout == inf
    ->  Deadline is inf
    ;   Deadline is Now + Timeout
    ),
    (   stopping_step(Agent, look)
    ->  clean_up_ticks(Agent, Pace, Latest, Deadline)
    ;   true
    ),
    announce(stopped(Agent)).

clean_up_ticks(Agent, Pace, Due, Deadline) :-
    arg(1, Pace, Period),
    get_time(Now),
    Next is max(Now, min(Deadline, min(Due, Now) + Period)),
    Pause is Next - Now,
    sleep(Pause),
    (   \+ paced(Pace, stopping_step(Agent, tick_clean_ups))
    ->  true
    ;   Next < Deadline
    ->  clean_up_ticks(Agent, Pace, Next, Deadline)
    ;   ignore(stopping_step(Agent, give_up)),
        throw(error(timeout_error(stop_agent, Agent),
                    context(_, 'its clean-ups did not finish in time, and were halted')))
    ).
