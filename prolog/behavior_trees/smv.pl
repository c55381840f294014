:- module(bt_smv,
          [ export_smv/2,               % +Tree, +File
            export_smv/3                % +Tree, +File, +Options
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/3]).
:- use_module(library(lists), [member/2, reverse/2]).
:- use_module('../behavior_trees', []).
:- use_module(core/library_api,
              [checked_options/4, node_place/3, tree_model/2, type_symbols/2, write_whole_file/4]).
:- use_module(smv/cells, [close_cells//0, copy_start//0, declare_variable//1, smv_type/2]).
:- use_module(smv/circuit, [at_site//3, emit//2, new_circuit/3]).
:- use_module(smv/nodes, [tick_root//0]).
:- use_module(smv/node_table, [node_table/2]).
:- use_module(smv/specifications, [note_visits//1, specifications//1]).
:- use_module(smv/statements, [execute//2, initialise//1]).
:- use_module(smv/writer, [write_module/3]).
:- use_module(verify/period, [period_option/2]).

/** <module> Export a tree to NuSMV and nuXmv

```
:- use_module(library(behavior_trees)).
:- use_module(library(behavior_trees/smv)).

:- define_tree(counter, update([n := (n + 1) mod 4]),
               [ blackboard([var(n, between(0, 3), 0)]),
                 specifications([ltl(always(eventually(n =:= 0)))])
               ]).

?- export_smv(counter, 'counter.smv'), shell('NuSMV counter.smv').
```
*/

% A library raises an error here if it would be unsound to leave its own leaves open.
:- multifile bt_extension:check_open_hooks/2.

%!  export_smv(+Tree:tree, +File:text) is det.
%!  export_smv(+Tree:tree, +File:text, +Options:list) is det.
%
%   Writes Tree with its specifications to File as an SMV model that makes one transition a tick.
%   It means what library(behavior_trees/verify) checks by default: a hook may give any status, and
%   a timer may or may not have expired. If a run-time error cannot be ruled out, a last invariant
%   says that there is none. File is replaced only once the whole model has been written.
%   The option is:
%
%     - tick_period(Seconds)
%       Timers are exact, as on a clock that goes on this much a tick. `between(Low, High)` allows
%       jitter.
%
%   @error domain_error(smv_expressible, What) for a `custom(Node)` whose steps cannot be tabulated,
%          a `variable(Key, Type)` that has no finite type, a `term(Term)`, `integers(Low, High)`
%          beyond 32 bits, and any other `node(Node)`, `statement(Name)` or `expression(Name)` that
%          it cannot translate.
%   @error resource_error(Limit) if the model would be too large.

export_smv(Tree, File) :-
    export_smv(Tree, File, []).

export_smv(Tree, File, Given) :-
    checked_options(smv_option, [tick_period], Given, Options),
    period_option(Options, Period),
    tree_model(Tree, Model),
    forall(bt_extension:check_open_hooks(Model, Model.specifications), true),
    catch(model_items(Model, Period, Items), smv_refusal(Problem, Id), refuse(Problem, Model, Id)),
    write_whole_file(File, [encoding(utf8)], Out, write_module(Out, Model.name, Items)).

model_items(Model, Period, Items) :-
    node_table(Model, Nodes),
    maplist(variable_dict, Model.variables, Variables),
    compound_name_arguments(Table, variables, Variables),
    symbols(Variables, Symbols),
    new_circuit(circuit{nodes:Nodes, variables:Table, period:Period}, Symbols, Circuit0),
    model(Model, Variables, Symbols, Circuit0, Circuit),
    reverse(Circuit.items, Items).

variable_dict(variable(Id, Key, _, Storage, Type, List),
              variable{id:Id, key:Key, storage:Storage, type:Type, definition:Definition}) :-
    compound_name_arguments(Definition, elements, List).

symbols(Variables, Symbols) :-
    findall(Symbol,
            (   member(Variable, Variables),
                get_dict(type, Variable, Type),
                type_symbols(Type, Atoms),
                member(Symbol, Atoms)
            ;   member(Symbol, [success, failure, running])
            ),
            All),
    sort(All, Symbols).

model(Model, Variables, Symbols) -->
    { Environment = Model.environment_update,
      convlist(initialisation([persistent, transient]), Variables, Initialisation),
      convlist(initialisation([transient]), Variables, Reset)
    },
    emit(constants, constants(Symbols)),
    foldl(declare_variable, Variables),
    initialise(Initialisation),
    execute(true, Reset),
    copy_start,
    tick_root,
    note_visits(Model),
    (   { Environment == [] }
    ->  []
    ;   emit(definitions, comment(environment_update)),
        at_site(0, [], environment),
        execute(true, Environment)
    ),
    close_cells,
    specifications(Model).

%   A variable that SMV cannot hold is no obstacle until it is used.

initialisation(Storages, Variable, Statement) :-
    variable{storage:Storage, type:Type, definition:elements(Statement)} :< Variable,
    memberchk(Storage, Storages),
    smv_type(Type, _).

refuse(Problem, Model, Id) :-
    (   Id =:= 0
    ->  get_dict(name, Model, Name),
        Place = tree(Name)
    ;   node_place(Model, Id, Place)
    ),
    (   Problem = limit(Limit)
    ->  Formal = resource_error(Limit)
    ;   Formal = domain_error(smv_expressible, Problem)
    ),
    throw(error(Formal, tree_context(Place, []))).

:- multifile prolog:error_message//1.

prolog:error_message(domain_error(smv_expressible, What)) -->
    [ 'SMV cannot express ' ],
    inexpressible(What).
prolog:error_message(resource_error(smv_visits(Limit))) -->
    [ 'With its loops and random orders unrolled, the tree is past the limit of ~D nodes in SMV'-
      [Limit]
    ].
prolog:error_message(resource_error(smv_table_rows(Limit))) -->
    [ 'An expression that SMV cannot compute needs a table past the limit of ~D rows'-[Limit] ].
prolog:error_message(resource_error(smv_size(Limit))) -->
    [ 'The SMV model is past the limit of ~D operations'-[Limit] ].

inexpressible(custom(Node)) -->
    [ 'the custom node ~p, whose behaviour is Prolog code.'-[Node], nl,
      '  It is exported only if user_pure_node/1 holds for it, and its steps can be tabulated.'
    ].
inexpressible(node(Node)) -->
    [ 'the node ~p'-[Node] ].
inexpressible(statement(Name)) -->
    [ 'the statement ~q'-[Name] ].
inexpressible(expression(Name)) -->
    { memberchk(Name, [bound, bound_is]) },
    !,
    [ 'a Prolog variable in a native leaf' ].
inexpressible(expression(Name)) -->
    [ 'the expression ~q'-[Name] ].
inexpressible(variable(Key, Type)) -->
    [ 'the variable ~q of type ~q.'-[Key, Type], nl,
      '  It can hold boolean, oneof/1, and between/2 within 32 bits.'
    ].
inexpressible(term(Term)) -->
    [ 'the Prolog term ~p'-[Term] ].
inexpressible(proposition(Source)) -->
    [ 'the proposition ~p'-[Source] ].
inexpressible(goal(Goal)) -->
    [ 'goal(~p), which asks Prolog'-[Goal] ].
inexpressible(integers(Low, High)) -->
    [ 'a value that may lie anywhere from ~D to ~D: its integers have 32 bits'-[Low, High] ].
