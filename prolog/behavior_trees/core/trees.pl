:- module(bt_core_trees,
          [ define_tree/3,              % +Name, +Root, +Options
            current_tree/2,             % ?Name, ?Root
            tree_program/2,             % +Name, -Program
            default_agent/2             % +Name, -Agent
          ]).
:- use_module(compiler, [compile_definition/6]).
:- use_module(definitions,
              [definition/4, definition_id/2, add_definition/6, check_extent/1]).
:- use_module(errors, [is_urgent/1, throw_at/2]).
:- use_module(foreign,
              [live_agent/2, program_summary/4, retire_agent/1, upgrade_after_tick/1]).
:- use_module(groups, [announce/1, new_group/6, upgrade_agent/2]).
:- use_module(limits, [must_be_storable/1]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(error), [existence_error/2, must_be/2]).
:- use_module(library(lists), [member/2]).

/** <module> Define trees, and find their programs and default agents

A tree without inserts is compiled when it is defined. Any other is *linked* when it is first used,
and again after a tree that it inserts was replaced. All uses share one program, unless a variable
of the name stands for a part of the tree: then each *instance* of the name has its own.
*/

:- dynamic
    linked/3,                           % Definition, Instance, Program
    has_instances/1,                    % Definition
    inserted_by/2,                      % Definition, OuterDefinition
    default/4,                          % Definition, Instance, Name, Agent
    owed/1.                             % retire(Agent) or upgrade(Agent), after a redefinition

% A saved state cannot hold handles.
:- volatile linked/3, has_instances/1, inserted_by/2, default/4, owed/1.

%!  define_tree(+Name, +Root, +Options:list) is det.

define_tree(Name0, Root0, Options0) :-
    must_be_name(Name0),
    catch(must_be_storable(Root0-Options0), error(Formal, Context),
          throw_at(tree(Name0), error(Formal, Context))),
    copy_term_nat(Name0-Root0-Options0, Name-Root-Options),
    catch(check_own_nodes(Name, Root, Options, Summary, Program), needs_parameters,
          Summary = summary(1, 1, [])),
    catch(( with_mutex(behavior_trees, transaction(replace(Name, Root, Options, Summary, Program))),
            make_owed_changes
          ),
          Error,
          ( make_owed_changes, throw(Error) )).

asks_to_upgrade(Options) :-
    once(( member(Option, Options), ( Option = upgrade(Value) ; Option = (upgrade = Value) ) )),
    Value == true.

defined_to_upgrade(Id) :-
    once(definition(_, Id, _, Options)),
    asks_to_upgrade(Options).

must_be_name(Name) :-
    must_be(callable, Name),
    must_be_storable(Name).

check_own_nodes(Name, Root, Options, summary(Nodes, Depth, Inserts), Linked) :-
    term_variables(Name, Parameters),
    compile_definition(leave, subject(Name, Parameters), Root, Options, Program, Uses),
    try_initial_values(Name, Program),
    program_summary(Program, Nodes, _, _),
    aggregate_all(max(Leaf), member(depth(Leaf), Uses), Depth),
    findall(Inserted-Site, member(inserts(Inserted, Site), Uses), Inserts),
    (   Inserts == []
    ->  Linked = Program
    ;   true
    ).

replace(Name, Root, Options, Summary, Program) :-
    add_definition(Name, Root, Options, Summary, Id, Replaced),
    (   var(Program)
    ->  true
    ;   assertz(linked(Id, general, Program))
    ),
    findall(Default,
            ( member(Old, Replaced),
              ( Stale = Old ; inserted_by(Old, Stale) ),
              unlink(Stale, Default)
            ),
            Defaults),
    maplist(owe_change(Options), Defaults).

unlink(Id, Name-Agent) :-
    retractall(linked(Id, _, _)),
    retractall(has_instances(Id)),
    retractall(inserted_by(_, Id)),
    retract(default(Id, _, Name, Agent)).

owe_change(Options, Name-Agent) :-
    (   live_agent(Agent, true),
        once(definition_id(Name, Id)),
        ( asks_to_upgrade(Options) ; defined_to_upgrade(Id) ),
        program(Name, Id, Instance, Program),
        \+ default(Id, Instance, _, _)
    ->  try_initial_values(Name, Program),
        assertz(default(Id, Instance, Name, Agent)),
        assertz(owed(upgrade(Agent)))
    ;   assertz(owed(retire(Agent)))
    ).

try_initial_values(Name, Program) :-
    new_group(agent, Name, Program, 1, [seed(0)], Trial),
    retire_agent(Trial).

% Each is made even if another's halt throws. One that is interrupted stays owed, so that the
% next definition or default agent makes up for it.
make_owed_changes :-
    forall(owed(Change), make_change(Change)).

make_change(Change) :-
    catch(apply_change(Change), Error, true),
    (   var(Error)
    ->  retractall(owed(Change))
    ;   ( is_urgent(Error) ; subsumes_term(error(resource_error(_), _), Error) )
    ->  throw(Error)
    ;   retractall(owed(Change)),
        make_owed_changes,
        throw(Error)
    ).

apply_change(retire(Agent)) =>
    retire_agent(Agent).
apply_change(upgrade(Agent)) =>
    (   ( \+ live_agent(Agent, true) ; upgrade_after_tick(Agent) )
    ->  true
    ;   upgrade_agent(Agent, _)
    ).

%!  current_tree(?Name, ?Root) is nondet.

current_tree(Name, Root) :-
    (   ground(Name)
    ->  with_mutex(behavior_trees, definition(Name, _, Found, _))
    ;   definition(Name, _, Found, _)
    ),
    Root = Found.

%!  tree_program(+Name, -Program) is det.

tree_program(Name, Program) :-
    must_be_name(Name),
    with_mutex(behavior_trees, program(Name, _, _, Program)).

program(Name, Id, Instance, Program) :-
    (   definition_id(Name, Id)
    ->  true
    ;   existence_error(behavior_tree, Name)
    ),
    (   \+ has_instances(Id),
        catch(linked_program(Id, general, _, Program), needs_parameters,
              ( assertz(has_instances(Id)), fail ))
    ->  Instance = general
    ;   copy_term_nat(Name, Copy),
        variant_sha1(Copy, Instance),
        linked_program(Id, Instance, Copy, Program)
    ).

linked_program(Id, Instance, _, Program) :-
    linked(Id, Instance, Program),
    !.
linked_program(Id, Instance, Name, Program) :-
    check_extent(Id),
    once(definition(Name, Id, Root, Options)),
    (   Instance == general
    ->  term_variables(Name, Parameters)
    ;   Parameters = []
    ),
    compile_definition(follow, subject(Name, Parameters), Root, Options, Program, Uses),
    findall(Inner, member(uses(Inner, _), Uses), Repeated),
    sort(Repeated, Inserted),
    forall(( member(Inner, Inserted), \+ inserted_by(Inner, Id) ), assertz(inserted_by(Inner, Id))),
    assertz(linked(Id, Instance, Program)).

%!  default_agent(+Name, -Agent) is det.
%
%   Called from C++ wherever a tree's name stands for an agent.

default_agent(Name, Agent) :-
    callable(Name),
    definition_id(Name, Id),
    default(Id, general, _, Agent),
    live_agent(Agent, true),
    !.
default_agent(Name, Agent) :-
    must_be_name(Name),
    forall(owed(retire(Old)), retire_agent(Old)),
    with_mutex(behavior_trees, find_default_agent(Name, Agent)).

find_default_agent(Name, Agent) :-
    program(Name, Id, Instance, Program),
    (   default(Id, Instance, _, Agent),
        live_agent(Agent, true)
    ->  true
    ;   retractall(default(Id, Instance, _, _)),
        new_group(default, Name, Program, 1, [], Agent),
        assertz(default(Id, Instance, Name, Agent)),
        announce(default_agent(Name))
    ).
