:- module(behavior_trees,
          [ define_tree/2,              % +Name, +Root
            define_tree/3,              % +Name, +Root, +Options
            current_tree/2,             % ?Name, ?Root
            tick/2,                     % +Agent, ?Status

            new_agent/2,                % +Tree, -Agent
            new_agent/3,                % +Tree, -Agent, :Options
            current_agent/1,            % ?Agent
            run_agent/3,                % +Agent, -Status, :Options
            wake_agent/1,               % +Agent
            stop_agent/2,               % +Agent, :Options
            halt_agent/1,               % +Agent
            reset_agent/1,              % +Agent
            free_agent/1,               % +Agent
            upgrade_agent/1,            % +Agent
            upgrade_agent/2,            % +Agent, -Dropped
            set_agent_seed/2,           % +Agent, +Seed
            save_agent/2,               % +Agent, -Snapshot
            restore_agent/2,            % +Snapshot, -Agent
            restore_agent/3,            % +Snapshot, -Agent, :Options
            last_error_place/2,         % +Agent, -Place

            blackboard_get/2,           % +Key, -Value
            blackboard_get/3,           % +Agent, ?Key, -Value
            blackboard_set/2,           % +Key, +Value
            blackboard_set/3,           % +Agent, +Key, +Value

            first_tick/0,
            action_state/1,             % -Term
            set_action_state/1,         % +Term
            tick_time/1,                % -Seconds
            run_in_thread/2,            % :Goal, -Status
            run_in_thread/3,            % :Goal, -Status, +Options

            new_population/3,           % +Tree, +Count, -Population
            new_population/4,           % +Tree, +Count, -Population, :Options
            tick_population/1,          % +Population
            tick_population/2,          % +Population, +Options
            population_agent/3,         % +Population, ?Index, -Agent
            population_get/3,           % +Population, +Key, -Values
            population_set/3,           % +Population, +Key, +Values
            population_aggregate/3,     % +Population, +Aggregate, -Value
            population_statuses/2,      % +Population, -Statuses
            free_population/1           % +Population
          ]).

% The debugger is to show a user's hooks, and not the steps of the modules loaded here.
:- set_prolog_flag(generate_debug_info, false).
:- use_module(behavior_trees/core/aggregates, [population_aggregate/3]).
:- use_module(behavior_trees/core/foreign,
              [ tick/2, halt_agent/1, reset_agent/1, free_agent/1, live_agent/2, agent_culprit/2,
                blackboard_get/2, blackboard_value/3, blackboard_set/2, blackboard_set/3,
                undeclared_keys/2,
                first_tick/0, action_state/1, set_action_state/1, tick_time/1,
                population_size/2, living_member/3, tick_group/3, population_get/3,
                population_set/3, population_statuses/2, free_population/1
              ]).
:- use_module(behavior_trees/core/groups, [new_group/6, set_agent_seed/2, upgrade_agent/2]).
:- use_module(behavior_trees/core/guards, []).
:- use_module(behavior_trees/core/hooks, []).
:- use_module(behavior_trees/core/limits, [within_limit/2]).
:- use_module(behavior_trees/core/model, [tree_model/2, node_place/3]).
:- use_module(behavior_trees/core/options, [checked_options/4]).
:- use_module(behavior_trees/core/plans, []).
:- use_module(behavior_trees/core/running, [run_agent/3, stop_agent/2, wake_agent/1]).
:- use_module(behavior_trees/core/snapshot, [save_agent/2, restore_agent/3]).
:- use_module(behavior_trees/core/spelling, []).
:- use_module(behavior_trees/core/task, [run_in_thread/3]).
:- use_module(behavior_trees/core/trees, [define_tree/3, current_tree/2, tree_program/2]).
:- use_module(behavior_trees/core/upgrade, []).
:- set_prolog_flag(generate_debug_info, true).

:- autoload('behavior_trees/core/problems', [list_tree_problems/0]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(option), [option/3]).

/** <module> Behavior trees

    :- use_module(library(behavior_trees)).

    behavior_trees:user_condition(enemy(orc)).
    behavior_trees:user_action(attack(Enemy), success) :- format("Attacking the ~w~n", [Enemy]).
    behavior_trees:user_action(patrol, running).

    :- define_tree(guard,
                   selector([ sequence([condition(enemy(E)), action(attack(E))]),
                              action(patrol)
                            ])).

    ?- tick(guard, Status).
    Attacking the orc
    Status = success.

The manual in `docs/` describes the nodes, halting and the blackboard. These types are used here and
in the libraries:

  - agent
    A handle from new_agent/2, restore_agent/2 or population_agent/3. A tree's name stands for that
    tree's default agent.
  - population
    A handle from new_population/3 or restore_agent/2.
  - node
    A term such as sequence(Children) or action(Action).
  - tree
    A tree's name, or an agent of that tree. What only shows a tree also takes the one that
    load_trace/3 gives.
*/

:- meta_predicate
    new_agent(+, -, :),
    new_population(+, +, -, :),
    run_in_thread(0, -).

:- predicate_options(new_agent/3, 3,
                     [seed(integer), clock(callable), blackboard(list), world(any)]).
:- predicate_options(new_population/4, 4,
                     [order(oneof([index, random])), limit(nonneg), pass_to(new_agent/3, 3)]).
:- predicate_options(tick_population/2, 2, [ticks(nonneg), threads(positive_integer)]).

%!  user_condition(+Condition:any) is semidet.
%
%   Hook for `condition(Condition)`: success if it succeeds, and else failure. It may read the
%   blackboard, but not write it.

%!  user_action(+Action:any, -Status:atom) is semidet.
%
%   Hook for `action(Action)`, which binds Status to `success`, `failure` or `running`. If a clause
%   matches and fails, the action fails. If none matches, that is an existence error.

%!  user_halt(+Action:any) is semidet.
%
%   Optional hook: a running action was cut short. Action is as it was last ticked.

%!  user_score(+Key:any, -Score:number) is semidet.
%
%   Hook for `utility_selector(Keys, Children)`. If a clause matches and fails, the child is not
%   tried in this tick.

%!  user_node(+Node:any, +Event:callable, +State0:any, -State:any, -Command:callable) is semidet.
%
%   Hook for `custom(Node, Children)`: one pure step. State starts as `[]`. Event is
%   `tick(ChildCount)`, `child(Position, Status)`, `halted(Position)` or `halt`. Command is
%   `tick(Position)`, `halt(Position)`, a status, or `hold`. After `halt` the only command that
%   counts is `clean_up(Position)`: that child is ticked once, halted if it runs, and the node gets
%   `halt` again. The halts that follow an exception tick nothing.

%!  user_pure_node(+Node:any) is semidet.
%
%   Hook: the steps of this custom node depend on their arguments alone, and not on the blackboard,
%   a fact or a draw. The engine then asks for each step only once, and the node can be exported.

:- multifile user_condition/1, user_action/2, user_halt/1, user_score/2, user_node/5,
             user_pure_node/1.
:- dynamic user_condition/1, user_action/2, user_halt/1, user_score/2, user_node/5,
           user_pure_node/1.

:- multifile check:checker/2.

check:checker(behavior_trees:check_trees, 'problems in behavior trees').

:- public check_trees/0.

check_trees :-
    list_tree_problems.

%!  define_tree(+Name:callable, +Root:node) is det.
%!  define_tree(+Name:callable, +Root:node, +Options:list) is det.
%
%   Checks and defines a tree. It replaces any tree whose name unifies with Name, and halts that
%   tree's default agent. After an error the earlier definition stays. Options may be repeated:
%
%     - blackboard(+Declarations)
%     - environment(+Declarations)
%       Lists of `var(Name, Type, Initial)`, `transient(Name, Type, Initial)`, `const(Name, Value)`
%       and `derived(Name, Expression)`.
%     - shared(+Declarations)
%       The same, for variables that exist once for a whole population and for all scopes.
%     - space(+Space)
%       `plane(X, Y)` or `torus(X, Y, Width, Height)`: the variables that hold a member's place.
%     - environment_update(+Statements)
%       Run after each tick.
%     - specifications(+Specifications)
%       For library(behavior_trees/verify).
%     - upgrade(+Boolean)
%       If `true` the default agent is not halted, but goes on as after upgrade_agent/1. The same
%       happens later, whenever a tree that this one inserts is redefined.

define_tree(Name, Root) :-
    define_tree(Name, Root, []).

%!  current_tree(?Name:callable, ?Root:node) is nondet.
%
%   Gives a tree back as it was defined.

%!  tick(+Agent:agent, ?Status:atom) is semidet.
%
%   Ticks Agent once, and then unifies Status with `success`, `failure` or `running`. If a hook
%   throws, the running actions are halted and the exception goes on unchanged.
%
%   @error existence_error(behavior_tree, Name) for an unknown name.
%   @error permission_error(tick, agent, Agent) if called from one of Agent's own hooks.

%!  new_agent(+Tree:callable, -Agent:agent) is det.
%!  new_agent(+Tree:callable, -Agent:agent, :Options:list) is det.
%
%   Agent has its own state, and keeps the present definition of Tree until it is upgraded. Options:
%
%     - blackboard(+Values)
%       A list of `Key=Value` to start from, environment variables included.
%     - seed(+Integer)
%       For the tree's own draws. The default is drawn from Prolog's generator.
%     - clock(:Closure)
%       call(Closure, Seconds) tells the time, in place of the monotonic clock.
%     - world(+Agent)
%       The tree's shared variables are the variables of that agent which have the same names.

new_agent(Tree, Agent) :-
    new_agent(Tree, Agent, []).

new_agent(Tree, Agent, Options) :-
    must_be(var, Agent),
    tree_program(Tree, Program),
    new_group(agent, Tree, Program, 1, Options, Agent).

%!  current_agent(?Agent:agent) is nondet.
%
%   Agent came from new_agent/2 or restore_agent/2, and has not been freed or collected.

current_agent(Agent) :-
    (   var(Agent)
    ->  findall(Handle, current_blob(Handle, bt_agent), Handles),
        member(Agent, Handles)
    ;   true
    ),
    live_agent(Agent, false).

%!  run_agent(+Agent:agent, -Status:atom, :Options:list) is det.
%
%   Ticks Agent until its root has finished and its clean-ups have too. Status is `success`,
%   `failure`, that of the last tick at the limit of ticks, or `halted` if another thread halted,
%   reset or freed the agent. If the process ends meanwhile, the agent is stopped first. Options:
%
%     - rate(+Hertz)
%       Default 10. With `inf` there is no pause between ticks.
%     - max_ticks(+Count)
%       Default `inf`.
%     - repeat(+Boolean)
%       If `true`, ticking goes on after the root has finished.
%     - before_tick(:Goal)
%     - after_tick(:Goal)
%       Called around each tick, those of clean-ups too, and the latter also after a halt. Their
%       bindings and their failure are ignored.
%     - statistics(-Dict)
%       Has `ticks`, `overruns` and `worst_lateness` in seconds. It is kept up to date, so the goals
%       can read it.
%     - stop_timeout(+Seconds)
%       As timeout/1 of stop_agent/2.

%!  wake_agent(+Agent:agent) is det.
%
%   If Agent is in run_agent/3, it gets an extra tick at once. This never waits for the agent.

%!  stop_agent(+Agent:agent, :Options:list) is det.
%
%   Halts Agent, and then ticks only its clean-ups until they have finished. Options are rate/1,
%   before_tick/1 and after_tick/1 as for run_agent/3, and:
%
%     - timeout(+Seconds)
%       Default `inf`, or 5 while the process is ending.
%
%   @error timeout_error(stop_agent, Agent) if time ran out. The clean-ups have then been halted.

%!  halt_agent(+Agent:agent) is det.
%
%   Halts whatever runs, from left to right. If another thread is ticking Agent, this waits for it.
%   The clean-ups of on_halt/2 are ticked once, and may need stop_agent/2 or more ticks to finish.

%!  reset_agent(+Agent:agent) is det.
%
%   Halts Agent and its clean-ups, and then takes it back to how it was made, its variables and
%   its draws included.

%!  free_agent(+Agent:agent) is det.
%
%   Halts Agent and its clean-ups, and releases its memory. Garbage collection also releases an
%   agent that nothing refers to, but cannot halt it.

%!  upgrade_agent(+Agent:(agent|population)) is det.
%!  upgrade_agent(+Agent:(agent|population), -Dropped:list) is det.
%
%   Moves an agent or a population to its tree's present definition. Variables are kept by name
%   where the value fits. A node that is still there keeps its state, and other actions are halted.
%   Dropped has `variable(Key)`, `halted(Place)` and `forgotten(Place)` for what was not kept.

upgrade_agent(Agent) :-
    upgrade_agent(Agent, _).

%!  set_agent_seed(+Agent:(agent|population), +Seed:integer) is det.
%
%   From now on an agent or a population draws as a new one with the option seed(Seed) would.

%!  save_agent(+Agent:(agent|population|list), -Snapshot:compound) is det.
%
%   Snapshot is a ground term that survives write_canonical/1 and read/1. Agent may also be a
%   population, or a list of a world and of agents and populations that live in it.
%
%   @error permission_error(save, Type, Handle) if Agent keeps a stream, a thread or the like.

%!  restore_agent(+Snapshot:compound, -Agent:(agent|population|list)) is det.
%!  restore_agent(+Snapshot:compound, -Agent:(agent|population|list), :Options:list) is det.
%
%   Agent is new, and goes on where the saved one was. No time has passed for its timers. Options:
%
%     - clock(:Closure)
%       As for new_agent/3.
%     - upgrade(+Boolean)
%       If `true`, and the tree has changed since, Agent is upgraded as by upgrade_agent/2.
%     - world(+World)
%       As for new_agent/3. Without it the shared variables are Agent's own, as they were saved.
%     - dropped(-Dropped)
%       As upgrade_agent/2 gives it, with `nodes` first if only the variables could be kept.
%
%   @error domain_error(snapshot_of_current_tree, Tree) if the tree has changed since, and Agent is
%   not to be upgraded.

restore_agent(Snapshot, Agent) :-
    restore_agent(Snapshot, Agent, []).

%!  last_error_place(+Agent:agent, -Place:compound) is semidet.
%
%   Place is `place(Tree, Path, Node)` for the node at which Agent's latest exception arose. Path
%   lists child positions from the root down.

last_error_place(Agent, Place) :-
    agent_culprit(Agent, Id),
    Id > 0,
    tree_model(Agent, Model),
    node_place(Model, Id, Place).

%!  blackboard_get(+Key:any, -Value:any) is semidet.
%!  blackboard_get(+Agent:agent, +Key:any, -Value:any) is semidet.
%!  blackboard_get(+Agent:agent, -Key:any, -Value:any) is nondet.
%
%   Reads a variable of Agent, or of the agent that is being ticked. An array is a list. If the tree
%   declares no blackboard, any ground term is a key, and this fails for one that was never set.

blackboard_get(Agent, Key, Value) :-
    (   ground(Key)
    ->  true
    ;   tree_model(Agent, Model),
        get_dict(variables, Model, Variables),
        undeclared_keys(Agent, Undeclared),
        (   member(variable(_, Key, Side, _, _, _), Variables),
            Side \== local,
            \+ ( Side == monitor, compound(Key) )       % the states behind a verdict
        ;   member(Key, Undeclared)
        )
    ),
    blackboard_value(Agent, Key, Value).

%!  blackboard_set(+Key:any, +Value:any) is det.
%!  blackboard_set(+Agent:agent, +Key:any, +Value:any) is det.
%
%   Stores a copy of Value, if it is of the variable's type.
%
%   @error permission_error(write, blackboard_variable, Key) in a condition.

%!  first_tick is semidet.
%
%   In user_action/2: the action was not running before this call.

%!  action_state(-Term:any) is semidet.
%!  set_action_state(+Term:any) is det.
%
%   In user_action/2 and user_halt/1: a term that the action keeps until it finishes or is halted.
%   action_state/1 fails if none has been set.

%!  tick_time(-Seconds:float) is det.
%
%   In a hook: the time by the agent's clock, which is the same throughout a tick.

%!  run_in_thread(:Goal:callable, -Status:atom) is det.
%!  run_in_thread(:Goal:callable, -Status:atom, +Options:list) is det.
%
%   In user_action/2: starts a copy of Goal in a thread, and gives `running` until it has ended.
%   Then it gives `success` and Goal's bindings, gives `failure`, or throws Goal's exception. The
%   next call starts a new goal. If the answer no longer unifies with Goal, Goal is started. A halt
%   calls user_halt/1, aborts the thread, and then does as the option halt(How) says:
%
%     - halt(join)
%       It waits for the thread. This is the default.
%     - halt(signal)
%       It does not wait. Until the thread has gone, that counts as a clean-up.

run_in_thread(Goal, Status) :-
    run_in_thread(Goal, Status, []).

%!  new_population(+Tree:callable, +Count:nonneg, -Population:population) is det.
%!  new_population(+Tree:callable, +Count:nonneg, -Population:population, :Options:list) is det.
%
%   Makes Count agents of Tree, side by side in memory. Each agent has its own draws, which follow
%   from the one seed. Options are those of new_agent/3, and:
%
%     - order(+Order)
%       In which the members tick: by `index`, the default, or in a new `random` order each time.
%     - limit(+Count)
%       The most members that births may lead to. The default is ten times Count, at least a
%       million, but no more than fit in a gigabyte.

new_population(Tree, Count, Population) :-
    new_population(Tree, Count, Population, []).

new_population(Tree, Count, Population, Options) :-
    must_be(nonneg, Count),
    must_be(var, Population),
    tree_program(Tree, Program),
    new_group(population, Tree, Program, Count, Options, Population).

%!  tick_population(+Population:population) is det.
%!  tick_population(+Population:population, +Options:list) is det.
%
%   Ticks every agent. One whose tick raises an error is halted, and sits out the rest of the call
%   while the others go on. At the end the error of the first such agent is raised. Options:
%
%     - ticks(+Count)
%       Default 1.
%     - threads(+Count)
%       Default 1. It never changes the result. A tree stays on this thread if it calls Prolog,
%       writes a shared variable, uses another member, spawns or dies.

tick_population(Population) :-
    tick_group(Population, 1, 1).

tick_population(Population, Given) :-
    checked_options(population_option, [ticks, threads], Given, Options),
    option(ticks(Ticks), Options, 1),
    must_be(nonneg, Ticks),
    option(threads(Threads), Options, 1),
    must_be(positive_integer, Threads),
    within_limit(threads, Threads),
    tick_group(Population, Ticks, Threads).

%!  population_agent(+Population:population, ?Index:positive_integer, -Agent:agent) is nondet.
%
%   Agent can be used like any other, except that it is freed only with its population. Once
%   it has died, using it is an existence error, even if a newborn has its index.

population_agent(Population, Index, Agent) :-
    population_size(Population, Size),
    between(1, Size, Index),
    living_member(Population, Index, Agent).

%!  population_get(+Population:population, +Key:any, -Values:list) is det.
%!  population_set(+Population:population, +Key:any, +Values:list) is det.
%
%   Reads or writes one variable of every agent. If one value is bad, none is stored.

%!  population_aggregate(+Population:population, +Aggregate:callable, -Value:number) is semidet.
%
%   Aggregate is `count`, `count(Test)`, or `sum`, `min`, `max` or `mean` of an expression, over the
%   living members. The last three fail if there is none.

%!  population_statuses(+Population:population, -Statuses:list(atom)) is det.
%
%   How each agent's latest tick ended: a status, `error`, or `idle` if it has had none.

%!  free_population(+Population:population) is det.
%
%   Halts every agent, and releases their memory.
