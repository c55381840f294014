:- module(bt_core_patterns,
          [ tree_patterns/4,            % +Name, +Nodes, -NamePattern, -Patterns
            bindable_variables/5        % +Nodes, +Patterns, +Uses, +Parameters, -Bindable
          ]).
:- use_module(nodes, [hook_term/2]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/6, maplist/2, maplist/4]).
:- use_module(library(assoc), [list_to_assoc/2]).

/** <module> The Prolog variables of a tree

A *pattern* is `pattern(Term, Variables, Numbers)`: a term of the tree, its variables, and their
numbers. They are numbered from 0 in the order in which they first occur. Snapshots store these
numbers, so that order is part of their format.
*/

%!  tree_patterns(+Name, +Nodes:list, -NamePattern, -Patterns:list(pair)) is det.
%
%   Nodes are as expansion.pl gives them. Patterns has `Id-Pattern` for each node that has a hook,
%   or has variables in its expressions.

tree_patterns(Name, Nodes, NamePattern, Patterns) :-
    pattern(Name, NamePattern),
    convlist(node_pattern, Nodes, Patterns),
    maplist(pattern_lists, [name-NamePattern|Patterns], VariableLists, NumberLists),
    copy_term(VariableLists, NumberLists),
    term_variables(NumberLists, Distinct),
    foldl(number_variable, Distinct, 0, _).

node_pattern(at(_, node(Id, _, Kind, _, Source)), Id-Pattern) :-
    (   hook_term(Kind, Term)
    ->  true
    ;   \+ ground(Kind),
        Term = Source
    ),
    pattern(Term, Pattern).

pattern(Term, pattern(Term, Variables, _Numbers)) :-
    term_variables(Term, Variables).

pattern_lists(_-pattern(_, Variables, Numbers), Variables, Numbers).

number_variable(Number, Number, Next) :-
    Next is Number + 1.

%!  bindable_variables(+Nodes:list, +Patterns:list, +Uses:list, +Parameters:list, -Bindable) is det.
%
%   Bindable is an assoc from the Id of each node with variables in its expressions, to
%   `Variable-Number` for those that a hook or an inserted tree may bind. Parameters are not among
%   them, since they get their values before the tree is compiled.

bindable_variables(Nodes, Patterns, Uses, Parameters, Bindable) :-
    split(Patterns, Nodes, Hooks, Readers),
    (   Readers == []
    ->  Pairs = []
    ;   % On a copy, each variable is bound to what it is.
        copy_term(Parameters-Hooks-Uses-Readers, Fixed-HookCopies-UseCopies-Copies),
        mark(Fixed, parameter),
        mark(HookCopies-UseCopies, bindable),
        maplist(bindable_in, Readers, Copies, Pairs)
    ),
    list_to_assoc(Pairs, Bindable).

split([], _, [], []).
split([Id-Pattern|Patterns], [at(_, node(Other, _, Kind, _, _))|Nodes], Hooks, Readers) :-
    (   Id \== Other
    ->  split([Id-Pattern|Patterns], Nodes, Hooks, Readers)
    ;   hook_term(Kind, _)
    ->  Hooks = [Pattern|More],
        split(Patterns, Nodes, More, Readers)
    ;   Readers = [Id-Pattern|More],
        split(Patterns, Nodes, Hooks, More)
    ).

mark(Term, Mark) :-
    term_variables(Term, Variables),
    maplist(=(Mark), Variables).

bindable_in(Id-pattern(_, Variables, Numbers), _-pattern(_, Marks, _), Id-Pairs) :-
    foldl(if_bindable, Variables, Numbers, Marks, Pairs, []).

if_bindable(Variable, Number, Mark) -->
    (   { Mark == bindable }
    ->  [Variable-Number]
    ;   []
    ).
