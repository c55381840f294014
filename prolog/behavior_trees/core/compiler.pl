:- module(bt_core_compiler,
          [ compile_definition/6,       % +Inserts, +Subject, +Root, +Options, -Program, -Uses
            compile_expanded/4,         % +Name, +Root, +OptionLists, -Program
            compile_plan_in/5           % +Model, +Generator, +Plan, -Program, -Uses
          ]).
:- use_module(declarations, [declarations//3]).
:- use_module(expansion, [expand_tree/5, at_place/4]).
:- use_module(foreign, [compile_tree/3, term_fingerprint/2]).
:- use_module(limits, [within_limit/2]).
:- use_module(memory, [allocated/1]).
:- use_module(nodes, [scope_paths/2, written_node/2]).
:- use_module(options, [checked_options/4]).
:- use_module(parameters, [typed_kind/4, with_bound_variables/3]).
:- use_module(patterns, [tree_patterns/4, bindable_variables/5]).
:- use_module(scope, [empty_scope/1, restricted/3, with_setting/4]).
:- use_module(space, [tree_space/2, space_source/3]).
:- use_module(statements, [native_kind//4, block//4]).
:- use_module(types, [element_count/2]).
:- use_module(library(apply), [convlist/3, exclude/3, foldl/4, foldl/5, maplist/3, partition/4]).
:- use_module(library(assoc), [assoc_to_values/2, get_assoc/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/2, append/3, list_to_set/2, member/2, sum_list/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).

/** <module> From a tree's term to its model and its program */

%!  bt_extension:completed_model(+Model0, -Model) is semidet.
%
%   Hook by which a library adds variables and statements to a tree whose nodes have been typed.

:- multifile bt_extension:completed_model/2.

%!  compile_definition(+Inserts, +Subject, +Root, +Options, -Program, -Uses) is det.
%
%   For Inserts, Subject and Uses see expansion.pl.

compile_definition(Inserts, Subject, Root, Given, Program, Uses) :-
    at_place(Subject, none, Given, checked_tree_options(Given, Options)),
    expanded(Inserts, Subject, Root, Expanded, Uses),
    convlist(inserted_options, Uses, Inserted),
    list_to_set([Options|Inserted], OptionLists),
    compile(Expanded, OptionLists, Program).

%!  compile_expanded(+Name, +Root, +OptionLists:list(list), -Program) is det.
%
%   Compiles again what model_definition/2 gives.

compile_expanded(Name, Root, OptionLists0, Program) :-
    maplist(checked_inserted_options, OptionLists0, OptionLists),
    expanded(follow, subject(Name, []), Root, Expanded, _),
    compile(Expanded, OptionLists, Program).

compile(Expanded, OptionLists, Program) :-
    get_dict(subject, Expanded, Subject),
    Subject = subject(Name, _),
    OptionLists = [Options|_],
    phrase(typed(Expanded, OptionLists, Scope, Nodes, Environment), Declared),
    numbered(Declared, Variables),
    option_items(specifications, [Options], Specifications),
    Typed = model{name:Name, nodes:Nodes, variables:Variables, scope:Scope,
                  environment_update:Environment, specifications:Specifications,
                  options:OptionLists, noted:[], monitor_goals:[], fingerprint:_},
    at_place(Subject, none, [], completed(Typed, Model)),
    compile_model(Model, Expanded, own, Program).

completed(Model0, Model) :-
    (   bt_extension:completed_model(Model0, Completed)
    ->  Model = Completed
    ;   Model = Model0
    ).

%!  compile_plan_in(+Model, +Generator:integer, +Plan, -Program, -Uses) is det.
%
%   Compiles a plan for the tree of Model, which has its draws in the cell Generator. The plan's
%   name is `call_tree(Plan)`, by which it shares its Prolog variables with that tree.

compile_plan_in(Outer, Generator, Plan, Program, Uses) :-
    model{scope:Scope, options:OptionLists} :< Outer,
    Subject = subject(call_tree(Plan), []),
    expanded(follow, Subject, Plan, Expanded, Uses),
    convlist(inserted_options, Uses, Inserted),
    exclude(is_among(OptionLists), Inserted, Further),
    at_place(Subject, none, [], must_add_nothing(Expanded, OptionLists, Further)),
    phrase(typed_nodes(Expanded, Scope, Nodes), Declared),
    numbered(Declared, Locals),
    at_place(Subject, none, [], must_declare_nothing(Locals)),
    put_dict(model{name:call_tree(Plan), nodes:Nodes, environment_update:[], specifications:[],
                   noted:[], monitor_goals:[], fingerprint:_},
             Outer, Model),
    compile_model(Model, Expanded, Generator, Program).

is_among(OptionLists, Options) :-
    memberchk(Options, OptionLists).

% An inserted tree may declare again what the calling tree has declared.
must_add_nothing(_, _, []) :-
    !.
must_add_nothing(Expanded, OptionLists, Further) :-
    first_scope(Expanded, OptionLists, Empty),
    append(OptionLists, Further, All),
    phrase(declarations(OptionLists, Empty, _), Known),
    phrase(declarations(All, Empty, _), Declared),
    exclude(is_declared_in(Known), Declared, New),
    must_declare_nothing(New),
    (   option_items(environment_update, Further, [Update|_])
    ->  throw(error(permission_error(add, environment_update, Update), details([plan_declares])))
    ;   true
    ).

is_declared_in(Known, Variable) :-
    arg(2, Variable, Key),
    memberchk(variable(_, Key, _, _, _, _), Known).

must_declare_nothing([]).
must_declare_nothing([variable(_, Key, _, _, _, _)|_]) :-
    (   Key = local(_, Name)
    ->  true
    ;   Name = Key
    ),
    throw(error(permission_error(declare, blackboard_variable, Name), details([plan_declares]))).

expanded(Inserts, Subject, Root, Expanded, Uses) :-
    Subject = subject(Name, Parameters),
    expand_tree(Inserts, Subject, Root, Placed, Uses),
    tree_patterns(Name, Placed, NamePattern, Patterns),
    bindable_variables(Placed, Patterns, Uses, Parameters, Bindable),
    maplist(arg(2), Placed, Nodes),
    scope_paths(Nodes, Scopes),
    (   memberchk(inserts(_, _), Uses)
    ->  Complete = later
    ;   Complete = true
    ),
    Expanded = expanded{subject:Subject, placed:Placed, name_pattern:NamePattern,
                        patterns:Patterns, bindable:Bindable, scopes:Scopes, complete:Complete}.

% What an expression may know before any variable is declared.
first_scope(Expanded, OptionLists, Scope) :-
    expanded{scopes:Scopes, complete:Complete} :< Expanded,
    assoc_to_values(Scopes, Paths),
    empty_scope(Empty),
    foldl(add_path(Complete), Paths, Empty, Scope1),
    (   tree_space(OptionLists, _)
    ->  with_setting(space, true, Scope1, Scope)
    ;   Scope = Scope1
    ).

add_path(Complete, Path, Scope0, Scope) :-
    with_setting(has(Path), Complete, Scope0, Scope).

numbered(Declared, Variables) :-
    partition(is_temporary, Declared, Temporaries, Variables),
    foldl(number_item, Temporaries, 1, _),
    foldl(number_item, Variables, 1, _).

compile_model(Model, Expanded, Generator, Program) :-
    model{nodes:Nodes, variables:Variables, options:OptionLists, fingerprint:Fingerprint} :< Model,
    expanded{subject:Subject, patterns:Patterns} :< Expanded,
    at_place(Subject, none, [], check_size(Variables, Elements)),
    fingerprint(Nodes, Patterns, OptionLists, Fingerprint),
    at_place(Subject, none, [], source(Model, Expanded, Generator, Source)),
    compile_tree(Model, Source, Program),
    length(Nodes, Count),
    allocated(Count * 400 + Elements * 24).

% The option upgrade/1 is about one call of define_tree/3, and no part of the tree.
checked_tree_options(Given, Options) :-
    checked_options(tree_option,
                    [ blackboard, environment, environment_update, shared, space, specifications,
                      upgrade
                    ],
                    Given, All),
    partition(subsumes_term(upgrade(_)), All, Upgrades, Options),
    forall(member(upgrade(Value), Upgrades), must_be(boolean, Value)),
    forall(( member(Option, Options), Option \= space(_) ),
           ( arg(1, Option, Items), must_be(list, Items) )).

checked_inserted_options([in_scope(Path)|Given], Options) =>
    Options = [in_scope(Path)|Checked],
    checked_tree_options(Given, Checked).
checked_inserted_options(Given, Options) =>
    checked_tree_options(Given, Options).

inserted_options(uses(_, Given), Options) :-
    Given \== [],
    checked_inserted_options(Given, Options).

option_items(Name, OptionLists, Items) :-
    append(OptionLists, Options),
    convlist(option_list(Name), Options, Lists),
    append(Lists, Items).

option_list(Name, Option, List) :-
    Option =.. [Name, List].

typed(Expanded, OptionLists, Scope, Nodes, Environment) -->
    { get_dict(subject, Expanded, Subject),
      first_scope(Expanded, OptionLists, First)
    },
    at(Subject, none, OptionLists, declarations(OptionLists, First, Scope)),
    { restricted(environment_update, Scope, Restricted),
      update_groups(OptionLists, Groups)
    },
    environment_updates(Groups, Subject, Restricted, Blocks),
    { append(Blocks, Environment) },
    typed_nodes(Expanded, Scope, Nodes).

% The updates of the trees of one scope are one list of statements.
update_groups(OptionLists, Groups) :-
    maplist(scoped_updates, OptionLists, Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups).

scoped_updates(Options, Path-Updates) :-
    option_items(environment_update, [Options], Updates),
    (   Options = [in_scope(Path)|_]
    ->  true
    ;   Path = []
    ).

environment_updates([], _, _, []) -->
    [].
environment_updates([Path-Lists|Groups], Subject, Scope0, [Block|Blocks]) -->
    { append(Lists, Updates),
      with_setting(path, Path, Scope0, Scope)
    },
    at(Subject, none, Updates, block(Updates, 0, Scope, Block)),
    environment_updates(Groups, Subject, Scope0, Blocks).

typed_nodes(Expanded, Scope, Nodes) -->
    { get_dict(placed, Expanded, Placed) },
    foldl(typed_node(Expanded, Scope), Placed, Nodes).

typed_node(Expanded, Scope0, at(Path, Node0), Node) -->
    (   { Node0 = node(Id, Parent, Untyped, Labels, Source),
          ( Untyped = native(_) ; Untyped = untyped(_) )
        }
    ->  {   expanded{subject:Subject, bindable:Bindable, scopes:Scopes} :< Expanded,
            (   get_assoc(Id, Bindable, Own)
            ->  true
            ;   Own = []
            ),
            (   get_assoc(Id, Scopes, Names)
            ->  with_setting(path, Names, Scope0, Scope)
            ;   Scope = Scope0
            )
        },
        at(Subject, Path, Source, kind(Untyped, Id, Scope, Own, Kind)),
        { Node = node(Id, Parent, Kind, Labels, Source) }
    ;   { Node = Node0 }
    ).

kind(native(Written), Id, Scope, Bindable, Kind) -->
    { with_bound_variables(Bindable, Written, Leaf) },
    native_kind(Leaf, Id, Scope, Kind).
kind(untyped(Untyped), _, Scope, Bindable, Kind) -->
    { typed_kind(Untyped, Scope, Bindable, Kind) }.

:- meta_predicate at(+, +, ?, //, ?, ?).

at(Subject, Path, Source, Nonterminal, List, Rest) :-
    at_place(Subject, Path, Source, call(Nonterminal, List, Rest)).

is_temporary(temporary(_)).

number_item(Item, Number, Next) :-
    arg(1, Item, Number),
    Next is Number + 1.

check_size(Variables, Elements) :-
    findall(Count,
            ( member(variable(_, _, _, _, Type, _), Variables),
              element_count(Type, Count)
            ),
            Counts),
    sum_list(Counts, Elements),
    within_limit(blackboard_elements, Elements).

% The term that cpp/swi/tree/tree.cpp reads.
source(Model, Expanded, Generator, Source) :-
    model{nodes:Nodes, variables:Variables, environment_update:Environment, options:OptionLists,
          noted:Noted, monitor_goals:Goals, fingerprint:Fingerprint, scope:Scope} :< Model,
    OptionLists = [Options|_],
    space_source(OptionLists, Scope, Space),
    expanded{name_pattern:NamePattern, patterns:Patterns} :< Expanded,
    (   Generator == own
    ->  initialisations([persistent, transient], Variables, Initialisation),
        initialisations([transient], Variables, Reset)
    ;   Initialisation = [],
        Reset = []
    ),
    (   memberchk(blackboard(_), Options)
    ->  Open = false
    ;   Open = true
    ),
    Source = source(NamePattern, Nodes, Patterns, Variables,
                    routines(Initialisation, Reset, Environment), Open, Generator, Fingerprint,
                    monitors(Noted, Goals), Space).

% The numbers of the variables say which of them are the same.
fingerprint(Nodes, Patterns, OptionLists, Fingerprint) :-
    maplist(written_node, Nodes, Written),
    maplist(pattern_numbers, Patterns, Numbers),
    append(OptionLists, All),
    exclude(subsumes_term(specifications(_)), All, Options),
    term_fingerprint(tree(Written, Numbers, Options), Hash),
    format(atom(Fingerprint), "~`0t~16r~16|", [Hash]).

pattern_numbers(_-pattern(_, _, Numbers), Numbers).

initialisations(Storages, Variables, IRs) :-
    convlist(initialisation(Storages), Variables, IRs).

initialisation(Storages, variable(_, _, _, Storage, _, [IR]), IR) :-
    memberchk(Storage, Storages).
