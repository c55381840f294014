:- module(bt_core_groups,
          [ new_group/6,                % +Kind, +Name, +Program, +Size, :Options, -Handle
            set_agent_seed/2,           % +Subject, +Seed
            upgrade_agent/2,            % +Subject, -Dropped
            is_agent_handle/1,          % @Term
            announce/1                  % +Event
          ]).
:- use_module(errors, [node_place/3]).
:- use_module(foreign,
              [make_group/5, program_model/2, program_summary/4, seed_group/2, upgrade_group/4]).
:- use_module(limits, [within_limit/2]).
:- use_module(memory, [allocated/1]).
:- use_module(options, [checked_options/4]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(error), [must_be/2, type_error/2]).
:- use_module(library(option), [option/2, option/3]).

/** <module> Make and change the state of one agent or of many */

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

%!  set_agent_seed(+Subject, +Seed:integer) is det.

set_agent_seed(Subject, Given) :-
    seed([seed(Given)], true, Seed),
    seed_group(Subject, Seed).

%!  upgrade_agent(+Subject, -Dropped:list) is det.

upgrade_agent(Subject, Dropped) :-
    call_cleanup(upgrade_group(Subject, Old, Lost, Error), announce(upgraded(Subject))),
    (   nonvar(Error)
    ->  throw(Error)
    ;   program_model(Old, Model),
        maplist(dropped(Model), Lost, Dropped)
    ).

dropped(Model, variable(Id), Dropped) =>
    get_dict(variables, Model, Variables),
    memberchk(variable(Id, Key, _, _, _, _), Variables),
    dropped(Model, key(Key), Dropped).
dropped(_, key(local(_, Name)), Dropped) =>
    Dropped = variable(Name).
dropped(_, key(Key), Dropped) =>
    Dropped = variable(Key).
dropped(Model, Node, Dropped) =>
    Node =.. [How, Id],
    node_place(Model, Id, Place),
    Dropped =.. [How, Place].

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
%       It has moved to another definition, and has not been ticked since. Its traces have ended.
%     - stopped(Agent)
%       stop_agent/2 is done with it.

:- multifile bt_extension:agent_event/1.

announce(Event) :-
    forall(bt_extension:agent_event(Event), true).
