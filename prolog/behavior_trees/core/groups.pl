:- module(bt_core_groups,
          [ new_group/6,                % +Kind, +Name, +Program, +Size, :Options, -Handle
            restored_group/6,           % +Kind, +Name, +Program, +Size, :Options, -Handle
            set_agent_seed/2,           % +Subject, +Seed
            chosen_seed/2,              % +Options, -Seed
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
:- use_module(library(error), [must_be/2, resource_error/1, type_error/2]).
:- use_module(library(option), [option/2, option/3]).

/** <module> Make and change the state of one agent or of many */

:- meta_predicate
    new_group(+, +, +, +, :, -),
    restored_group(+, +, +, +, :, -).

%!  new_group(+Kind, +Name, +Program, +Size:integer, :Options, -Handle) is det.
%!  restored_group(+Kind, +Name, +Program, +Size:integer, :Options, -Handle) is det.
%
%   Kind is `default`, `agent` or `population`. Options are those of new_agent/3. The variables of a
%   restored group are about to be overwritten, so an error in an initial value is passed over.

new_group(Kind, Name, Program, Size, Options, Handle) :-
    group(new, Kind, Name, Program, Size, Options, Handle).

restored_group(Kind, Name, Program, Size, Options, Handle) :-
    group(restored, Kind, Name, Program, Size, Options, Handle).

group(Purpose, Kind, Name, Program, Size, Module:Given, Handle) :-
    known_options(Kind, Known),
    checked_options(agent_option, Known, Given, Options),
    program_summary(Program, _, Cells, TreeDraws),
    Each is 8 * Cells + 1,
    Bytes is Size * Each,
    within_limit(population_agents, Size),
    within_limit(population_bytes, Bytes),
    birth_limit(Kind, Options, Size, Each, Limit),
    order(Options, Order),
    (   Order == random
    ->  chosen_seed(Options, Seed)
    ;   seed(Options, TreeDraws, Seed)
    ),
    (   option(clock(Closure), Options)
    ->  must_be(callable, Closure),
        Clock = Module:Closure
    ;   Clock = monotonic
    ),
    option(blackboard(Values), Options, []),
    must_be(list, Values),
    maplist(must_be_setting, Values),
    (   option(world(World), Options)
    ->  Worlds = [World],
        maplist(must_be_own(Name, Program), Values)
    ;   Worlds = []
    ),
    allocated(Bytes + 1000),
    make_group(Kind, Program, Size,
               options(Name, Clock, Values, Seed, Limit, Order, Worlds, Purpose), Handle).

known_options(population, Known) => Known = [seed, clock, blackboard, world, order, limit].
known_options(_, Known) => Known = [seed, clock, blackboard, world].

birth_limit(population, Options, Size, Each, Limit) =>
    (   option(limit(Limit), Options)
    ->  must_be(nonneg, Limit),
        within_limit(population_agents, Limit),
        within_limit(population_bytes, Limit * Each),
        (   Size =< Limit
        ->  true
        ;   resource_error(population_limit(Limit))
        )
    ;   Limit is max(Size, min(max(10 * Size, 1_000_000), 1_000_000_000 // max(Each, 10)))
    ).
birth_limit(_, _, Size, _, Limit) =>
    Limit = Size.

order(Options, Order) :-
    option(order(Order), Options, index),
    must_be(atom, Order),
    (   memberchk(Order, [index, random])
    ->  true
    ;   throw(error(domain_error(order, Order), tree_context(none, [one_of([index, random])])))
    ).

must_be_own(Name, Program, Key = _) :-
    (   is_shared(Program, Key)
    ->  throw(error(permission_error(write, blackboard_variable, Key),
                    tree_context(tree(Name), [set_in_world])))
    ;   true
    ).

is_shared(Program, Key) :-
    atom(Key),
    program_model(Program, Model),
    get_dict(variables, Model, Variables),
    memberchk(variable(_, Key, shared, _, _, _), Variables).

% A tree that never draws leaves Prolog's generator alone, so its hooks' draws stay reproducible.
seed(Options, Draws, Seed) :-
    (   ( Draws == true ; option(seed(_), Options) )
    ->  chosen_seed(Options, Seed)
    ;   Seed = 0
    ).

%!  chosen_seed(+Options:list, -Seed:nonneg) is det.
%
%   Seed comes from the option seed/1, or else from Prolog's generator. That is cut to size too,
%   since without GMP random/1 can give more than it was asked for.

chosen_seed(Options, Seed) :-
    (   option(seed(Number), Options)
    ->  must_be(integer, Number)
    ;   Number is random(2**63)
    ),
    Seed is Number mod 2**63.

must_be_setting(Setting) :-
    must_be(nonvar, Setting),
    (   Setting = (_ = _)
    ->  true
    ;   type_error(key=value, Setting)
    ).

%!  set_agent_seed(+Subject, +Seed:integer) is det.

set_agent_seed(Subject, Given) :-
    chosen_seed([seed(Given)], Seed),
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
is_agent_handle(population_agent(Population, _, _)) => blob(Population, bt_population).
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
