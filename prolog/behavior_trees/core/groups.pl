:- module(bt_core_groups,
          [ new_group/6,                % +Kind, +Name, +Program, +Size, :Options, -Handle
            is_agent_handle/1,          % @Term
            announce/1                  % +Event
          ]).
:- use_module(foreign, [make_group/5, program_summary/4]).
:- use_module(limits, [within_limit/2]).
:- use_module(memory, [allocated/1]).
:- use_module(options, [checked_options/4]).
:- autoload(library(apply), [maplist/2]).
:- autoload(library(error), [must_be/2, type_error/2]).
:- autoload(library(option), [option/2, option/3]).

/** <module> Make the state of one agent or of many */

:- meta_predicate new_group(+, +, +, +, :, -).

%!  new_group(+Kind, +Name, +Program, +Size:integer, :Options, -Handle) is det.
%
%   Kind is `default`, `agent` or `population`. Options are those of new_agent/3.

new_group(Kind, Name, Program, Size, Module:Given, Handle) :-
    checked_options(agent_option, [seed, clock, blackboard], Given, Options),
    program_summary(Program, _, Cells, Draws),
    Bytes is Size * (8 * Cells + 1),
    within_limit(population_agents, Size),
    within_limit(population_bytes, Bytes),
    seed(Options, Draws, Seed),
    (   option(clock(Closure), Options)
    ->  must_be(callable, Closure),
        Clock = Module:Closure
    ;   Clock = monotonic
    ),
    option(blackboard(Values), Options, []),
    must_be(list, Values),
    maplist(must_be_setting, Values),
    allocated(Bytes + 1000),
    make_group(Kind, Program, Size, options(Name, Clock, Values, Seed), Handle).

% A tree that never draws leaves Prolog's generator alone, so its hooks' draws stay reproducible.
seed(Options, Draws, Seed) :-
    (   option(seed(Given), Options)
    ->  must_be(integer, Given),
        Seed is Given mod 2**63
    ;   Draws == true
    ->  Seed is random(2**63)
    ;   Seed = 0
    ).

must_be_setting(Setting) :-
    must_be(nonvar, Setting),
    (   Setting = (_ = _)
    ->  true
    ;   type_error(key=value, Setting)
    ).

%!  is_agent_handle(@Term) is semidet.
%
%   Term is an agent, perhaps a freed one, and not the name of a tree.

is_agent_handle(population_agent(Population, _)) => blob(Population, bt_population).
is_agent_handle(Agent) => blob(Agent, bt_agent).

%!  announce(+Event) is det.
%
%   Calls every clause of the hook bt_extension:agent_event/1, by which a library follows agents:
%
%     - default_agent(Name)
%       The tree has a new default agent, which has not been ticked yet.
%     - upgraded(Agent)
%       It has moved to another definition, and has not been ticked since. Its listeners are gone.
%     - stopped(Agent)
%       stop_agent/2 is done with it.

:- multifile bt_extension:agent_event/1.

announce(Event) :-
    forall(bt_extension:agent_event(Event), true).
