:- module(bt_core_upgrade,
          [ upgrade_plan/3              % +OldProgram, +Origin, -Plan
          ]).
:- use_module(foreign, [program_model/2, program_summary/4, retire_agent/1]).
:- use_module(groups, [chosen_seed/2, new_group/6]).
:- use_module(matching, [matched_nodes/3]).
:- use_module(trees, [tree_program/2]).
:- use_module(library(apply), [convlist/3, include/3, maplist/3, partition/4]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).

/** <module> Move agents to their tree's present definition

This says what is the same in both trees. `cpp/swi/agent/upgrade.cpp` moves each agent's state.
*/

%!  upgrade_plan(+OldProgram, +Origin, -Plan) is det.
%
%   Origin is `origin(Name, Values, Seed)`, how the agents were made. Plan is
%   `plan(Program, Values, Seed, NodePairs, VariablePairs, Undeclared)`, with pairs of an old and a
%   new id. Undeclared has `Id-Key` for the old variables that have no partner.

upgrade_plan(Old, origin(Name, Values0, Seed0), Plan) :-
    tree_program(Name, New),
    Plan = plan(New, Values, Seed, NodePairs, VariablePairs, Undeclared),
    include(fits(Name, New), Values0, Values),
    seed(Old, New, Seed0, Seed),
    program_model(Old, OldModel),
    program_model(New, NewModel),
    matched_nodes(OldModel, NewModel, Partners),
    findall(Id-Partner, ( arg(Id, Partners, Partner), nonvar(Partner) ), NodePairs),
    maplist(stored_variables, [OldModel, NewModel], [OldVariables, NewVariables]),
    list_to_assoc(NewVariables, NewIds),
    maplist(variable_pair(Partners, NewIds), OldVariables, Pairs),
    partition(has_partner, Pairs, VariablePairs, Undeclared).

fits(Name, Program, Setting) :-
    catch(new_group(agent, Name, Program, 1, [seed(0), blackboard([Setting])], Trial),
          error(_, tree_context(_, _)),
          fail),
    retire_agent(Trial).

% The agents of a tree that never draws all have the seed 0, unless they were given one.
seed(Old, New, Seed0, Seed) :-
    (   Seed0 == 0,
        program_summary(Old, _, _, false),
        program_summary(New, _, _, true)
    ->  chosen_seed([], Seed)
    ;   Seed = Seed0
    ).

stored_variables(Model, Pairs) :-
    get_dict(variables, Model, Variables),
    convlist(stored_variable, Variables, Pairs).

stored_variable(variable(Id, Key, Side, Storage, _, _), Key-Id) :-
    Storage \== derived,
    Side-Storage \== monitor-transient.

variable_pair(Partners, NewIds, Key-Id, Id-Partner) :-
    (   (   Key = local(Node, Name)
        ->  arg(Node, Partners, NewNode),
            nonvar(NewNode),
            get_assoc(local(NewNode, Name), NewIds, Partner)
        ;   get_assoc(Key, NewIds, Partner)
        )
    ->  true
    ;   Key = monitor(Name, _)
    ->  Partner = local(0, Name)        % an open blackboard is not to keep it
    ;   Partner = Key
    ).

has_partner(_-Partner) :-
    integer(Partner).
