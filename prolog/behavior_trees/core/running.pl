:- module(bt_core_running,
          [ run_agent/3                 % +Agent, -Status, +Options
          ]).
:- use_module(foreign, [halt_agent/1, halt_count/2, tick_unless_halted/4]).
:- use_module(groups, [is_agent_handle/1]).
:- use_module(options, [checked_options/4]).
:- use_module(trees, [default_agent/2]).
:- autoload(library(error), [domain_error/2, must_be/2]).
:- autoload(library(option), [option/3]).

/** <module> Tick an agent at a rate */

%!  run_agent(+Agent, -Status, +Options) is det.

run_agent(Agent, Status, Given) :-
    checked_options(run_option, [rate, max_ticks], Given, Options),
    option(rate(Rate), Options, 10),
    period(Rate, Period),
    option(max_ticks(Ticks), Options, inf),
    (   Ticks == inf
    ->  true
    ;   must_be(positive_integer, Ticks)
    ),
    (   is_agent_handle(Agent)
    ->  Handle = Agent
    ;   default_agent(Agent, Handle),
        Name = Agent
    ),
    halt_count(Handle, Halts),
    get_time(Start),
    % A time limit or an abort may also come between two ticks.
    catch(run(run(Handle, Name, Halts, Period, Ticks), 1, Start, Last), Error,
          ( halt_if_allowed(Handle), throw(Error) )),
    Status = Last.

period(Rate, Period) :-
    (   Rate == inf
    ->  Period = 0
    ;   must_be(number, Rate),
        (   Rate > 0
        ->  Period is 1 / Rate
        ;   domain_error(positive_rate, Rate)
        )
    ).

run(Run, Tick, Due, Last) :-
    Run = run(Handle, Name, Halts, Period, Ticks),
    copy_term(Name, Fresh),
    (   unless_freed(Handle, tick_unless_halted(Handle, Fresh, Halts, Status))
    ->  (   Status \== running
        ->  Name = Fresh,
            Last = Status
        ;   Tick == Ticks
        ->  Last = running
        ;   get_time(Now),
            % A late tick is not made up for, and a step of the system clock costs one period.
            Next is max(Now, min(Due, Now) + Period),
            wait_until(Run, Next),
            Later is Tick + 1,
            run(Run, Later, Next, Last)
        )
    ;   Last = halted
    ).

% In short naps, so that a halt from another thread ends a slow loop at once.
wait_until(Run, Due) :-
    Run = run(Handle, _, Halts, Period, _),
    get_time(Now),
    (   Now < Due,
        Due - Now =< Period * 2,
        unless_freed(Handle, halt_count(Handle, Halts))
    ->  Nap is min(Due - Now, 0.02),
        sleep(Nap),
        wait_until(Run, Due)
    ;   true
    ).

halt_if_allowed(Handle) :-
    catch(ignore(unless_freed(Handle, halt_agent(Handle))),
          error(permission_error(_, agent, Handle), _),
          true).

:- meta_predicate unless_freed(+, 0).

unless_freed(Handle, Goal) :-
    catch(Goal, error(existence_error(agent, Handle), _), fail).
