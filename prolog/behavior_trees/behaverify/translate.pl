:- module(bt_behaverify_translate,
          [ translate/6                 % +Model, +Directory, +Name, -Root, -Options, -Warnings
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, append/3]).
:- use_module(library(pairs), [pairs_keys/2]).
:- use_module(expressions, [expression/4]).
:- use_module(leaves, [leaf//2, prepare_leaf/4]).
:- use_module(linking, [linked_tree/4]).
:- use_module(monitors, [declare_monitors/3]).
:- use_module(preemption, [preemption_warnings/5]).
:- use_module(scope, [model_scope/4, name_table/2, scope_warnings/2]).
:- use_module(statements, [environment_statements//2, instant/1]).
:- use_module(store, [close_store/4, declare/3, declare_symbols/2]).
:- use_module(variables, [declare_variable/4]).

/** <module> From a parsed model to the arguments of define_tree/3

A BehaVerify tick tests the prerequisite, makes the instant environment updates, ticks the tree,
makes the writes that actions deferred, and makes the other environment updates. The first two
become leaves in a sequence before the model's root, and the last two become `environment_update`.
A model that needs neither leaf keeps its own root.
*/

%!  translate(+Model:dict, +Directory, +Name, -Root, -Options:list, -Warnings:list(pair)) is det.

translate(Model, Directory, Name, Root, Options, Warnings) :-
    names(Model, Names),
    ( memberchk(use_reals, Model.options) -> Dialect = smv_reals ; Dialect = smv ),
    model_scope(Names, Dialect, Directory, Scope),
    linked_tree(Model, Scope, Linked, Scope.nodes),
    maplist(declare_constant(Scope), Model.constants),
    maplist(declare_global(Scope), Model.variables),
    declare_monitors(Model.monitors, Scope, Scope.monitors),
    prepared(Scope, Linked, Prepared, 1, _),
    tick(Model, Prepared, Scope, Opening, Main, Updates),
    maplist(specification(Scope), Model.specifications, Specifications),
    pairs_keys(Model.enumerations, Enumerations),
    maplist(symbol, Enumerations, AllSymbols),
    sort(AllSymbols, Symbols),
    declare_symbols(Scope.store, Symbols),
    close_store(Scope.store, Declarations, Prologue, Epilogue),
    phrase(opening_leaf('start of tick', Prologue), Leaves, Opening),
    ( Leaves == [] -> Root = Main ; append(Leaves, [Main], Children), Root = sequence(Children) ),
    append(Updates, Epilogue, Closing),
    phrase(( option(environment_update, Closing), option(specifications, Specifications) ), Others),
    append(Declarations, Others, Options),
    scope_warnings(Scope, Accesses),
    preemption_warnings(Linked, Name, Root, Options, Differences),
    append(Accesses, Differences, Warnings).

option(_, []) --> !.
option(Name, List) --> { Option =.. [Name, List] }, [Option].

names(Model, Names) :-
    sort(1, @<, Model.enumerations, Enumerations),
    maplist(enumeration_entry, Enumerations, Symbols),
    name_table(Symbols, SymbolTable),
    maplist(constant_entry(SymbolTable), Model.constants, Constants),
    maplist(variable_entry, Model.variables, Variables),
    append([Symbols, Constants, Variables], Entries),
    name_table(Entries, Names).

enumeration_entry(Name-At, entry(Name, At, value(symbol-Symbol))) :-
    symbol(Name, Symbol).

%   The few atoms that mean something else to the core are spelled with their kind in front.
symbol(Name, Symbol) :-
    ( memberchk(Name, [true, false]) -> atom_concat('enumeration ', Name, Symbol) ; Symbol = Name ).

key(Name, Key) :-
    (   memberchk(Name, [true, false, success, failure, running])
    ->  atom_concat('variable ', Name, Key)
    ;   Key = Name
    ).

constant_entry(Symbols, constant(At, Name, literal(_, Type, Constant)), entry(Name, At, Meaning)) :-
    (   Type == text,
        get_dict(Constant, Symbols, Symbol)
    ->  Meaning = Symbol
    ;   Meaning = value(Type-Constant)
    ).

variable_entry(Declaration, entry(Name, At, Meaning)) :-
    variable{at: At, name: Name, owner: Owner} :< Declaration,
    ( Owner == local -> Meaning = local(Declaration) ; Meaning = variable(_) ).

%   Constants are folded away. They are declared for the specifications that a user may add.
declare_constant(Scope, constant(_, Name, literal(_, Type, Constant))) :-
    key(Name, Key),
    ( Type == text -> true ; declare(Scope.store, bl, const(Key, Constant)) ).

declare_global(Scope, Declaration) :-
    Name = Declaration.name,
    (   get_dict(Name, Scope.names, variable(Variable))
    ->  key(Name, Key),
        declare_variable(Declaration, Key, Scope, Declared),
        Variable = Declared
    ;   true
    ).

%   Every local variable is declared before any statement is translated, since the instant updates
%   may read them. Where leaves share a name, their serial numbers keep their variables apart.
prepared(Scope, Node, Prepared, Serial0, Serial) :-
    (   Node = branch(_, Name, Kind, Children)
    ->  Prepared = branch(Name, Kind, PreparedChildren),
        foldl(prepared(Scope), Children, PreparedChildren, Serial0, Serial)
    ;   arg(2, Node, Name),
        (   get_dict(Name, Scope.nodes, [_])
        ->  Key = Name
        ;   atomic_list_concat([Name, #, Serial0], Key)
        ),
        prepare_leaf(Node, Key, Scope, Leaf),
        Prepared = leaf(Name, Leaf),
        Serial is Serial0 + 1
    ).

tick(Model, Prepared, Scope, Opening, Main, Updates) :-
    expression(Model.prerequisite, bool, Scope, Prerequisite),
    partition(instant, Model.updates, Instant, Late),
    (   Prerequisite == true
    ->  Opening = Leaves
    ;   Opening = [named('tick prerequisite', check(Prerequisite))|Leaves]
    ),
    (   ( Prerequisite == true ; Late == [] )
    ->  Flagging = [],
        AfterWrites = LateUpdates
    ;   Flag = 'prerequisite held',
        declare(Scope.store, bl, transient(Flag, boolean, false)),
        Flagging = [Flag := true],
        AfterWrites = [(Flag -> LateUpdates)]
    ),
    phrase(environment_statements(Instant, Scope), InstantUpdates, Flagging),
    (   Instant == []
    ->  phrase(opening_leaf('before the tree', Flagging), Leaves)
    ;   Leaves = [named('before the tree', update(InstantUpdates))]
    ),
    phrase(node(Prepared, Main), Deferred),
    foldl(deferred_write, Deferred, Updates, AfterWrites),
    environment_statements(Late, Scope, LateUpdates, []).

opening_leaf(_, []) --> !.
opening_leaf(Name, Statements) --> [named(Name, update(Statements))].

deferred_write(deferred(Flag, Writes, Scope)) -->
    { environment_statements(Writes, Scope, Statements, []) },
    [(Flag -> Statements)].

node(leaf(Name, Prepared), named(Name, Leaf)) -->
    leaf(Prepared, Leaf).
node(branch(Name, Kind, Prepared), named(Name, Node)) -->
    foldl(node, Prepared, Children),
    { branch(Kind, Children, Node) }.

branch(composite(Kind, Memory), Children, Node) :-
    !,
    composite(Kind, Head),
    ( Memory == none -> Tail = [Children] ; Tail = [Memory, Children] ),
    append(Head, Tail, Parts),
    Node =.. Parts.
branch(Decorator, Children, Node) :-
    Decorator =.. Head,
    append(Head, Children, Parts),
    Node =.. Parts.

composite(sequence, [sequence]).
composite(selector, [selector]).
composite(parallel(Policy), [parallel, Ours]) :-
    policy(Policy, Ours).

%   Under either of BehaVerify's policies, one failure fails the parallel.
policy(success_on_all, success_on_all).
policy(success_on_one, quorum(1, 1)).

specification(Scope, specification(Logic, Code), Specification) :-
    expression(Code, formula, Scope.put(place, specification(Logic)), Formula),
    Specification =.. [Logic, Formula].
