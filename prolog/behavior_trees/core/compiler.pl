:- module(bt_core_compiler,
          [ compile_definition/6        % +Inserts, +Subject, +Root, +Options, -Program, -Uses
          ]).
:- use_module(declarations, [declarations//3]).
:- use_module(expansion, [expand_tree/5, at_place/4]).
:- use_module(foreign, [compile_tree/3, term_fingerprint/2]).
:- use_module(limits, [within_limit/2]).
:- use_module(memory, [allocated/1]).
:- use_module(nodes, [hook_term/2]).
:- use_module(options, [checked_options/4]).
:- use_module(scope, [empty_scope/1, restricted/3]).
:- use_module(statements, [native_kind//4, block//4]).
:- use_module(types, [element_count/2]).
:- autoload(library(apply),
            [convlist/3, exclude/3, foldl/4, maplist/3, maplist/4, partition/4]).
:- autoload(library(error), [must_be/2]).
:- autoload(library(lists), [append/2, list_to_set/2, member/2, sum_list/2]).

/** <module> From a tree's term to its model and its program */

%!  compile_definition(+Inserts, +Subject, +Root, +Options, -Program, -Uses) is det.
%
%   For Inserts, Subject and Uses see expansion.pl.

compile_definition(Inserts, Subject, Root, Given, Program, Uses) :-
    Subject = subject(Name, _),
    at_place(Subject, none, Given, checked_tree_options(Given, Options)),
    expand_tree(Inserts, Subject, Root, Placed, Uses),
    convlist(inserted_options, Uses, Inserted),
    list_to_set([Options|Inserted], OptionLists),
    phrase(typed(Subject, OptionLists, Placed, Scope, Nodes, Environment), Declared),
    partition(is_temporary, Declared, Temporaries, Variables),
    foldl(number_item, Temporaries, 1, _),
    foldl(number_item, Variables, 1, _),
    at_place(Subject, none, [], check_size(Variables, Elements)),
    option_items(specifications, [Options], Specifications),
    Model = model{name:Name, nodes:Nodes, variables:Variables, scope:Scope,
                  environment_update:Environment, specifications:Specifications,
                  options:OptionLists, fingerprint:Fingerprint},
    source(Model, Source),
    fingerprint(Source, OptionLists, Fingerprint),
    compile_tree(Model, Source, Program),
    length(Nodes, Count),
    allocated(Count * 400 + Elements * 24).

checked_tree_options(Given, Options) :-
    checked_options(tree_option, [blackboard, environment, environment_update, specifications],
                    Given, Options),
    forall(member(Option, Options), ( arg(1, Option, Items), must_be(list, Items) )).

inserted_options(uses(_, Given), Options) :-
    Given \== [],
    checked_tree_options(Given, Options).

option_items(Name, OptionLists, Items) :-
    append(OptionLists, Options),
    convlist(option_list(Name), Options, Lists),
    append(Lists, Items).

option_list(Name, Option, List) :-
    Option =.. [Name, List].

typed(Subject, OptionLists, Placed, Scope, Nodes, Environment) -->
    { empty_scope(Empty),
      option_items(environment_update, OptionLists, Updates)
    },
    at(Subject, none, OptionLists, declarations(OptionLists, Empty, Scope)),
    { restricted(environment_update, Scope, Restricted) },
    at(Subject, none, Updates, block(Updates, 0, Restricted, Environment)),
    typed_nodes(Placed, Subject, Scope, Nodes).

typed_nodes([], _, _, []) -->
    [].
typed_nodes([at(Path, Node0)|Placed], Subject, Scope, [Node|Nodes]) -->
    (   { Node0 = node(Id, Parent, native(Leaf), Labels, Source) }
    ->  at(Subject, Path, Source, native_kind(Leaf, Id, Scope, Kind)),
        { Node = node(Id, Parent, Kind, Labels, Source) }
    ;   { Node = Node0 }
    ),
    typed_nodes(Placed, Subject, Scope, Nodes).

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
source(Model, source(NamePattern, Nodes, Patterns, Variables, Routines, Open)) :-
    model{name:Name, nodes:Nodes, variables:Variables, environment_update:Environment,
          options:[Options|_]} :< Model,
    pattern(Name, NamePattern),
    convlist(node_pattern, Nodes, Patterns),
    number_variables([name-NamePattern|Patterns]),
    initialisations([persistent, transient], Variables, Initialisation),
    initialisations([transient], Variables, Reset),
    Routines = routines(Initialisation, Reset, Environment),
    (   memberchk(blackboard(_), Options)
    ->  Open = false
    ;   Open = true
    ).

% The numbers of the variables say which of them are the same.
fingerprint(source(_, Nodes, Patterns, _, _, _), OptionLists, Fingerprint) :-
    maplist(written_node, Nodes, Written),
    maplist(pattern_lists, Patterns, _, Numbers),
    append(OptionLists, All),
    exclude(subsumes_term(specifications(_)), All, Options),
    term_fingerprint(tree(Written, Numbers, Options), Hash),
    format(atom(Fingerprint), "~`0t~16r~16|", [Hash]).

written_node(node(_, Parent, _, _, Source), Parent-Source).

initialisations(Storages, Variables, IRs) :-
    convlist(initialisation(Storages), Variables, IRs).

initialisation(Storages, variable(_, _, _, Storage, _, [IR]), IR) :-
    memberchk(Storage, Storages).

node_pattern(node(Id, _, Kind, _, _), Id-Pattern) :-
    hook_term(Kind, Term),
    pattern(Term, Pattern).

pattern(Term, pattern(Term, Variables, _Numbers)) :-
    term_variables(Term, Variables).

% Snapshots store these numbers, so their order is part of that format.
number_variables(Patterns) :-
    maplist(pattern_lists, Patterns, VariableLists, NumberLists),
    copy_term(VariableLists, NumberLists),
    term_variables(NumberLists, Distinct),
    foldl(number_variable, Distinct, 0, _).

pattern_lists(_-pattern(_, Variables, Numbers), Variables, Numbers).

number_variable(Number, Number, Next) :-
    Next is Number + 1.
