:- module(bt_core_snapshot,
          [ save_agent/2,               % +Subject, -Snapshot
            restore_agent/3             % +Snapshot, -Subject, :Options
          ]).
:- use_module(compiler, [compile_definition/6, compile_expanded/4]).
:- use_module(errors, [throw_at/2]).
:- use_module(foreign,
              [program_model/2, retire_agent/1, saved_group/2, saved_world/4, set_group_states/4]).
:- use_module(ground_forms, [ground_form/2, original/2]).
:- use_module(groups, [restored_group/6, upgrade_agent/2]).
:- use_module(limits, [must_be_storable/1]).
:- use_module(model, [tree_model/2, model_definition/2, model_fingerprint/2]).
:- use_module(options, [checked_options/4]).
:- use_module(library(apply), [exclude/3, include/3, maplist/2, maplist/3, maplist/4]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(error), [domain_error/2, must_be/2, type_error/2]).
:- use_module(library(lists), [append/2, append/3, member/2]).
:- use_module(library(option), [option/2, option/3]).

/** <module> Save and restore agents and populations

Version 2 is `agent_snapshot(2, Fields)`, with these fields in this order:

  | tree(Term)           | The name |
  | fingerprint(Hash)    | See model_fingerprint/2 |
  | definition(Term)     | See model_definition/2. It is `none` if the tree holds a handle. |
  | clock(Kind)          | `monotonic`, or `custom` if restoring needs the option clock/1 |
  | start(Seed, Term)    | What reset_agent/1 goes back to |
  | agent(State)         | Or `population(States, Order, Limit, Rounds, SharedSettings)` |

A State is `state(Generator, Settings, Facts, Items)`: the state of the random draws, `Key=Term` for
each variable, `Role(NodeId, Integer)` for each cell that is not at rest, and
`kept(Kind, NodeId, ChildId, Term)` for each term of a node. Each Term is as ground_forms.pl has it.
The State of a place that no member has is `vacant`.

A world with those that live in it is `world_snapshot(2, [World|Residents])`, where each is a
snapshot as above, and only the first has the shared variables.

Version 1 has no definition, and the parts of one agent's State are fields of their own.
*/

:- meta_predicate restore_agent(+, -, :).

%!  save_agent(+Subject, -Snapshot) is det.

save_agent(Subject, Snapshot) :-
    (   subsumes_term([_|_], Subject)
    ->  must_be(list, Subject),
        Subject = [World|Residents],
        saved_world(World, Residents, SavedWorld, SavedResidents),
        maplist(snapshot, [SavedWorld|SavedResidents], Snapshots),
        Snapshot = world_snapshot(2, Snapshots)
    ;   saved_group(Subject, Saved),
        snapshot(Saved, Snapshot)
    ).

snapshot(saved(Program, origin(Name, Clock, Start, Seed), Saved), Snapshot) :-
    program_model(Program, Model),
    model_fingerprint(Model, Fingerprint),
    model_definition(Model, Definition),
    catch(ground_form(Definition, StoredDefinition), error(_, _), StoredDefinition = none),
    get_dict(variables, Model, Variables),
    compound_name_arguments(Table, variables, Variables),
    catch(( maplist(ground_form, [Name, Start], [StoredName, StoredStart]),
            stored_members(Saved, Table, Members)
          ),
          error(Formal, Context),
          throw_at(tree(Name), error(Formal, Context))),
    Snapshot = agent_snapshot(2, [ tree(StoredName), fingerprint(Fingerprint),
                                   definition(StoredDefinition), clock(Clock),
                                   start(Seed, StoredStart), Members
                                 ]).

stored_members(agent(State), Table, agent(Stored)) :-
    stored_state(Table, State, Stored).
stored_members(population(States, Order, Limit, Rounds, Values), Table,
               population(Stored, Order, Limit, Rounds, Settings)) :-
    maplist(stored_state(Table), States, Stored),
    maplist(stored_setting(Table), Values, Settings).

stored_state(_, vacant, Stored) =>
    Stored = vacant.
stored_state(Table, state(Values, Facts, Kept, Generator), Stored) =>
    Stored = state(Generator, Settings, Facts, Items),
    maplist(stored_setting(Table), Values, Settings),
    maplist(stored_item, Kept, Items).

stored_setting(Table, Id-Value, Setting) =>
    arg(Id, Table, variable(_, Key, _, _, _, _)),
    ground_form(Value, Stored),
    Setting = (Key = Stored).
stored_setting(_, Key = Value, Setting) =>
    ground_form(Key, _),
    ground_form(Value, Stored),
    Setting = (Key = Stored).

stored_item(kept(task, _, _, task(Thread, _, _)), _) =>
    throw(error(permission_error(save, thread, Thread),
                context(_, 'an action is running in it; halt the agent first'))).
stored_item(kept(Kind, Node, Child, Term), Item) =>
    ground_form(Term, Stored),
    Item = kept(Kind, Node, Child, Stored).

%!  restore_agent(+Snapshot, -Subject, :Options) is det.

restore_agent(Snapshot, Subject, Module:Given) :-
    checked_options(restore_option, [clock, upgrade, dropped, world], Given, Options),
    option(upgrade(Upgrade), Options, false),
    must_be(boolean, Upgrade),
    must_be_storable(Snapshot),
    must_be(ground, Snapshot),
    include(is_passed_on, Options, Passed),
    (   Snapshot = world_snapshot(Version, [First|Rest]),
        is_list(Rest)
    ->  must_be_version(Version, [2]),
        exclude(subsumes_term(world(_)), Passed, Clock),
        restore_world(Upgrade, Module:Clock, First, Rest, Restored, Dropped)
    ;   restore_one(Upgrade, Module:Passed, Snapshot, Restored, Kept),
        bring_up_to_date(Restored, Kept, Dropped)
    ),
    Subject = Restored,
    option(dropped(Dropped), Options, Dropped).

% The residents' former trees fit the former world, so all are restored before any is upgraded. But
% a world of which only the variables were kept has no types to offer until it is upgraded.
restore_world(Upgrade, Module:Clock, First, Rest, [World|Residents], Dropped) :-
    restore_one(Upgrade, Module:Clock, First, World, Kept),
    Others = maplist(restore_one(Upgrade, Module:[world(World)|Clock]), Rest, Residents, AlsoKept),
    Own = bring_up_to_date(World, Kept, Lost),
    undone_on_error(( ( Kept == variables -> Own, Others ; Others, Own ),
                      maplist(bring_up_to_date, Residents, AlsoKept, AlsoLost)
                    ),
                    retire_agent(World)),
    append([Lost|AlsoLost], Dropped).

% What a subject was restored with: the `present` tree, its `former` one, or only its `variables`.
bring_up_to_date(_, present, Dropped) => Dropped = [].
bring_up_to_date(Subject, former, Dropped) => upgrade_agent(Subject, Dropped).
bring_up_to_date(Subject, variables, Dropped) =>
    Dropped = [nodes|More],
    upgrade_agent(Subject, More).

is_passed_on(clock(_)).
is_passed_on(world(_)).

restore_one(Upgrade, Options, Snapshot, Subject, Kept) :-
    (   Snapshot = agent_snapshot(Version, Stored)
    ->  must_be_version(Version, [1, 2])
    ;   type_error(agent_snapshot, Snapshot)
    ),
    (   present_fields(Version, Stored, Fields),
        restore(Fields, Upgrade, Options, Subject, Kept)
    ->  true
    ;   throw(error(domain_error(agent_snapshot, Snapshot), context(_, 'it is damaged')))
    ).

must_be_version(Version, Known) :-
    (   memberchk(Version, Known)
    ->  true
    ;   domain_error(snapshot_version, Version)
    ).

:- meta_predicate undone_on_error(0, 0).

undone_on_error(Goal, Undo) :-
    setup_call_catcher_cleanup(true, once(Goal), Outcome, ( Outcome == exit -> true ; Undo )).

present_fields(1, [Tree, Fingerprint, Clock, Start, generator(Generator), variables(Settings),
                   nodes(Facts), kept(Items)],
               [Tree, Fingerprint, definition(none), Clock, Start,
                agent(state(Generator, Settings, Facts, Items))]).
present_fields(2, Fields, Fields).

restore(Fields, Upgrade, Module:Options, Subject, Kept) :-
    Fields = [ tree(StoredName), fingerprint(Fingerprint), definition(Definition), clock(Clock),
               start(Seed, StoredStart), Members
             ],
    maplist(original, [StoredName, StoredStart], [Name, Start]),
    members(Members, Kind, Further, States),
    tree_model(Name, Model),
    append(Further, Options, All),
    Origin = origin(Kind, Name, Start, Module:[seed(Seed)|All]),
    get_dict(program, Model, Program),
    (   Upgrade == true
    ->  must_have_clock(Clock, Name, Options),
        (   has_fingerprint(Name, Model, Fingerprint)
        ->  restore_unless_plans_differ(Program, Origin, States, Subject)
        ;   true
        ),
        (   nonvar(Subject)
        ->  Kept = present
        ;   restore_former(Definition, Fingerprint, Origin, States, Subject, Kept)
        )
    ;   has_fingerprint(Name, Model, Fingerprint)
    ->  must_have_clock(Clock, Name, Options),
        restore_in(Program, Origin, States, Subject),
        Kept = present
    ;   throw(error(domain_error(snapshot_of_current_tree, Name),
                    context(_, 'the tree has changed since: see the option upgrade(true)')))
    ).

members(agent(State), agent, [], states([State], 0, [])) :-
    State \== vacant.
members(population(States, Order, Limit, Rounds, Shared), population, [order(Order), limit(Limit)],
        states(States, Rounds, Shared)) :-
    is_list(States),
    integer(Rounds),
    Rounds >= 0.

% If the tree of that time cannot be made again, the variables go into one that takes any key.
restore_former(Stored, Fingerprint, Origin, States, Subject, Kept) :-
    (   original(Stored, definition(Name, Root, OptionLists)),
        catch(compile_expanded(Name, Root, OptionLists, Program), error(_, _), fail),
        program_model(Program, Model),
        model_fingerprint(Model, Fingerprint),
        restore_unless_plans_differ(Program, Origin, States, Subject),
        nonvar(Subject)
    ->  Kept = former
    ;   arg(2, Origin, Name),
        States = states(Each, Rounds, Shared),
        maplist(any_variable, Shared, Declarations),
        compile_expanded(Name, sequence([]), [[shared(Declarations)]], Program),
        maplist(without_nodes, Each, Plain),
        restore_in(Program, Origin, states(Plain, Rounds, Shared), Subject),
        Kept = variables
    ).

% A plan is compiled anew, with the trees that it inserts as they are now. Subject stays unbound if
% it comes out differently.
restore_unless_plans_differ(Program, Origin, States, Subject) :-
    catch(restore_in(Program, Origin, States, Subject),
          error(domain_error(snapshot_of_current_tree, _), _),
          true).

any_variable(Key = _, var(Key, any, none)).

without_nodes(vacant, vacant).
without_nodes(state(Generator, Settings, _, _), state(Generator, Settings, [], [])).

restore_in(Program, origin(Kind, Name, Start0, Module:Options), states(Stored, Rounds, Shared0),
           Subject) :-
    program_model(Program, Model),
    get_dict(variables, Model, Variables),
    maplist(key_id, Variables, Pairs),
    list_to_assoc(Pairs, Ids),
    (   option(world(_), Options)
    ->  findall(Key, member(variable(_, Key, shared, _, _, _), Variables), Worlds)
    ;   Worlds = []
    ),
    maplist(exclude(sets_one_of(Worlds)), [Start0, Shared0], [Start, Shared]),
    maplist(restored_state(Ids, Worlds), Stored, States),
    maplist(restored_setting(Ids), Shared, SharedValues),
    maplist(is_shared_value(Variables), SharedValues),
    length(States, Size),
    restored_group(Kind, Name, Program, Size, Module:[blackboard(Start)|Options], Subject),
    undone_on_error(set_group_states(Subject, States, Rounds, SharedValues),
                    discard(Kind, Subject)).

% A world keeps its own values.
sets_one_of(Keys, Key = _) :-
    memberchk(Key, Keys).

is_shared_value(Variables, Id-_) :-
    memberchk(variable(Id, _, shared, _, _, _), Variables).

discard(agent, Agent) :-
    retire_agent(Agent).
discard(population, _).                 % nothing lists it, so it can wait for the collector

restored_state(_, _, vacant, vacant).
restored_state(Ids, Worlds, state(Generator, Settings, Facts, Items),
               state(Values, Facts, Kept, Generator)) :-
    exclude(sets_one_of(Worlds), Settings, Own),
    maplist(restored_setting(Ids), Own, Values),
    maplist(restored_item, Items, Kept),
    maplist(is_node_fact, Facts).

%!  bt_extension:former_definition(+Name, -Root, -Options) is nondet.
%
%   Hook for a library that makes trees. An earlier release made Root and Options where it now makes
%   the tree Name. The nodes have the same ids and states, so a snapshot of the one suits the other.

:- multifile bt_extension:former_definition/3.

has_fingerprint(_, Model, Fingerprint) :-
    model_fingerprint(Model, Fingerprint).
has_fingerprint(Name, _, Fingerprint) :-
    bt_extension:former_definition(Name, Root, Options),
    compile_definition(follow, subject(Name, []), Root, Options, Program, _),
    program_model(Program, Former),
    model_fingerprint(Former, Fingerprint).

must_have_clock(monotonic, _, _).
must_have_clock(custom, Name, Options) :-
    (   option(clock(_), Options)
    ->  true
    ;   throw(error(existence_error(clock, Name),
                    context(_, 'the agent had its own clock: give one to restore_agent/3')))
    ).

key_id(variable(Id, Key, _, _, _, _), Key-Id).

restored_setting(Ids, Key = Stored, Setting) :-
    original(Stored, Value),
    (   get_assoc(Key, Ids, Id)
    ->  Setting = Id-Value
    ;   Setting = (Key = Value)
    ).

restored_item(kept(Kind, Node, Child, Stored), kept(Kind, Node, Child, Term)) :-
    original(Stored, Term),
    (   Kind == bindings
    ->  is_list(Term),
        maplist(subsumes_term(_-_), Term)
    ;   true
    ).

is_node_fact(Fact) :-
    Fact =.. [_, Node, Value],
    integer(Node),
    integer(Value).
