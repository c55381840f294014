:- module(bt_core_snapshot,
          [ save_agent/2,               % +Agent, -Snapshot
            restore_agent/3             % +Snapshot, -Agent, :Options
          ]).
:- use_module(compiler, [compile_definition/6]).
:- use_module(errors, [throw_at/2]).
:- use_module(foreign, [agent_state/4, set_agent_state/2, program_model/2, retire_agent/1]).
:- use_module(groups, [new_group/6]).
:- use_module(limits, [must_be_storable/1]).
:- use_module(model, [tree_model/2, model_fingerprint/2]).
:- use_module(options, [checked_options/4]).
:- autoload(library(apply), [maplist/2, maplist/3]).
:- autoload(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- autoload(library(error), [domain_error/2, must_be/2, type_error/2]).
:- autoload(library(occurs), [sub_term/2]).
:- autoload(library(option), [option/2]).
:- autoload(library(terms), [mapsubterms/3, term_size/2]).

/** <module> Save and restore agents

Version 1 is `agent_snapshot(1, Fields)`, with these fields in this order:

  | tree(Term)           | The name |
  | fingerprint(Hash)    | See model_fingerprint/2 |
  | clock(Kind)          | `monotonic`, or `custom` if restoring needs the option clock/1 |
  | start(Seed, Term)    | What reset_agent/1 goes back to |
  | generator(Integer)   | The state of the random draws |
  | variables(Settings)  | `Key=Term` |
  | nodes(Facts)         | `Role(NodeId, Integer)` for each cell that is not at rest |
  | kept(Items)          | `kept(Kind, NodeId, ChildId, Term)` |

A Term is `term(Ground)`, or `open(Count, Ground)` with `'$variable'(N)` for each of its variables.
In Ground a dict is `'$dict'(Tag, Pairs)`, since a compound cannot be read as a tag, and a term that
looks like one of these forms is `'$compound'(Name, Arguments)`.
*/

:- meta_predicate restore_agent(+, -, :).

%!  save_agent(+Agent, -Snapshot) is det.

save_agent(Agent, Snapshot) :-
    agent_state(Agent, Program, origin(Name, Clock, Start, Seed),
                state(Values, Facts, Kept, Generator)),
    program_model(Program, Model),
    model_fingerprint(Model, Fingerprint),
    get_dict(variables, Model, Variables),
    compound_name_arguments(Table, variables, Variables),
    catch(( maplist(ground_form, [Name, Start], [StoredName, StoredStart]),
            maplist(stored_setting(Table), Values, Settings),
            maplist(stored_item, Kept, Items)
          ),
          error(Formal, Context),
          throw_at(tree(Name), error(Formal, Context))),
    Snapshot = agent_snapshot(1, [ tree(StoredName), fingerprint(Fingerprint), clock(Clock),
                                   start(Seed, StoredStart), generator(Generator),
                                   variables(Settings), nodes(Facts), kept(Items)
                                 ]).

stored_setting(Table, Id-Value, Setting) =>
    arg(Id, Table, variable(_, Key, _, _, _, _)),
    ground_form(Value, Stored),
    Setting = (Key = Stored).
stored_setting(_, Key = Value, Setting) =>
    ground_form(Key, _),
    ground_form(Value, Stored),
    Setting = (Key = Stored).

stored_item(kept(task, _, _, task(Thread, _)), _) =>
    throw(error(permission_error(save, thread, Thread),
                context(_, 'an action is running in it; halt the agent first'))).
stored_item(kept(Kind, Node, Child, Term), Item) =>
    ground_form(Term, Stored),
    Item = kept(Kind, Node, Child, Stored).

ground_form(Term, Stored) :-
    must_be_storable(Term),
    (   sub_term(Handle, Term),
        blob(Handle, Type),
        \+ memberchk(Type, [text, ucs_text, reserved_symbol])
    ->  throw(error(permission_error(save, Type, Handle),
                    context(_, 'it could not be read back')))
    ;   ground(Term)
    ->  Stored = term(Term)
    ;   copy_term_nat(Term, Copy),
        mapsubterms(escaped, Copy, Ground),
        numbervars(Ground, 0, Count, [functor_name('$variable')]),
        Stored = open(Count, Ground)
    ).

escaped(Dict, Escaped), is_dict(Dict) =>
    dict_pairs(Dict, Tag, Pairs),
    mapsubterms(escaped, Pairs, Inner),
    Escaped = '$dict'(Tag, Inner).
escaped(Term, Escaped), compound(Term), compound_name_arguments(Term, Name, Arguments),
        memberchk(Name, ['$variable', '$dict', '$compound']) =>
    mapsubterms(escaped, Arguments, Inner),
    Escaped = '$compound'(Name, Inner).
escaped(_, _) => fail.

original(term(Term), Term).
original(open(Count, Ground), Term) :-
    integer(Count),
    term_size(Ground, Size),
    between(1, Size, Count),
    functor(Variables, variables, Count),
    mapsubterms(unescaped(Variables), Ground, Term).

unescaped(Variables, '$variable'(N), Variable) :-
    integer(N),
    Position is N + 1,
    Position > 0,
    arg(Position, Variables, Variable).
unescaped(Variables, '$dict'(Tag0, Pairs0), Dict) :-
    mapsubterms(unescaped(Variables), Tag0-Pairs0, Tag-Pairs),
    dict_pairs(Dict, Tag, Pairs).
unescaped(Variables, '$compound'(Name, Arguments0), Term) :-
    mapsubterms(unescaped(Variables), Arguments0, Arguments),
    compound_name_arguments(Term, Name, Arguments).

%!  restore_agent(+Snapshot, -Agent, :Options) is det.

restore_agent(Snapshot, Agent, Module:Given) :-
    checked_options(restore_option, [clock], Given, Options),
    must_be_storable(Snapshot),
    must_be(ground, Snapshot),
    (   Snapshot = agent_snapshot(Version, Fields)
    ->  true
    ;   type_error(agent_snapshot, Snapshot)
    ),
    (   Version \== 1
    ->  domain_error(snapshot_version, Version)
    ;   restore(Fields, Module:Options, Restored)
    ->  Agent = Restored
    ;   throw(error(domain_error(agent_snapshot, Snapshot), context(_, 'it is damaged')))
    ).

restore(Fields, Module:Options, Agent) :-
    Fields = [ tree(StoredName), fingerprint(Fingerprint), clock(Clock), start(Seed, StoredStart),
               generator(Generator), variables(Settings), nodes(Facts), kept(Items)
             ],
    maplist(original, [StoredName, StoredStart], [Name, Start]),
    tree_model(Name, Model),
    must_be_same_tree(Name, Model, Fingerprint),
    must_have_clock(Clock, Name, Options),
    model{program:Program, variables:Variables} :< Model,
    maplist(key_id, Variables, Pairs),
    list_to_assoc(Pairs, Ids),
    maplist(restored_setting(Ids), Settings, Values),
    maplist(restored_item, Items, Kept),
    maplist(is_node_fact, Facts),
    new_group(agent, Name, Program, 1, Module:[seed(Seed), blackboard(Start)|Options], Agent),
    setup_call_catcher_cleanup(true,
                               set_agent_state(Agent, state(Values, Facts, Kept, Generator)),
                               Outcome,
                               ( Outcome == exit -> true ; retire_agent(Agent) )).

must_be_same_tree(Name, Model, Fingerprint) :-
    (   has_fingerprint(Name, Model, Fingerprint)
    ->  true
    ;   throw(error(domain_error(snapshot_of_current_tree, Name),
                    context(_, 'the tree has changed since the snapshot was made')))
    ).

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
