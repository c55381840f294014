:- module(bt_verify_hooks,
          [ must_be_modelled/2,         % +Model, +Hooks
            has_hook_leaf/1,            % +Model
            is_run_time_error/1         % @Ball
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(ordsets), [ord_intersect/2, ord_subtract/3]).
:- use_module(library(terms), [term_size/2]).
:- use_module('../core/library_api', [node_place/3]).

/** <module> What a search can and cannot know of a tree's Prolog code
*/

:- public refuse/3, term_number/5.

%!  must_be_modelled(+Model, +Hooks) is det.
%
%   Hooks is `abstract` or `facts(Predicates)`.
%
%   @error domain_error(verifiable, Why) for a custom node whose steps cannot be worked out.

must_be_modelled(Model, Hooks) :-
    get_dict(nodes, Model, Nodes),
    forall(( member(node(Id, _, Kind, _, Source), Nodes), is_unmodelled(Kind, Source) ),
           refuse(node, Model, Id)),
    forall(( member(node(Id, _, custom(Node), _, _), Nodes), \+ has_step_clause(Node) ),
           refuse(no_step(Node), Model, Id)),
    (   Hooks == abstract
    ->  leaf_variables(Model, Unknown),
        forall(( member(node(Id, _, custom(Node), _, _), Nodes), shares(Node, Unknown) ),
               refuse(shared_variable, Model, Id))
    ;   true
    ).

is_unmodelled(Kind, _) :-
    functor(Kind, Name, _),
    memberchk(Name, [ with, for_some, for_each, call_tree, on_halt, preemptive_utility_selector,
                      score_selector, preemptive_score_selector
                    ]).
is_unmodelled(Kind, _) :-
    \+ calls_hook(Kind),
    sub_term(Part, Kind),
    compound(Part),
    compound_name_arity(Part, Name, _),
    memberchk(Name, [parameter, expression, bound]).

has_step_clause(Node) :-
    Head = behavior_trees:user_node(Node, _, _, _, _),
    \+ \+ catch(clause(Head, _), error(permission_error(_, _, _), _), true).

% The variables that only a hook could bind.
leaf_variables(Model, Variables) :-
    get_dict(nodes, Model, Nodes),
    get_dict(name, Model, Name),
    hook_kinds(Nodes, Kinds),
    variable_set(Kinds, All),
    variable_set(Name, Given),
    ord_subtract(All, Given, Variables).

hook_kinds([], []).
hook_kinds([node(_, _, Kind, _, _)|Nodes], Kinds) :-
    (   calls_hook(Kind)
    ->  Kinds = [Kind|Rest]
    ;   Kinds = Rest
    ),
    hook_kinds(Nodes, Rest).

shares(Term, Variables) :-
    variable_set(Term, Own),
    ord_intersect(Own, Variables).

variable_set(Term, Set) :-
    term_variables(Term, Variables),
    sort(Variables, Set).

calls_hook(condition(_)).
calls_hook(action(_)).
calls_hook(utility_selector(_)).

%!  has_hook_leaf(+Model) is semidet.
%
%   True if a search without the `facts` option has to guess at some hook of this tree.

has_hook_leaf(Model) :-
    get_dict(nodes, Model, Nodes),
    hook_kinds(Nodes, [_|_]).

%!  is_run_time_error(@Ball) is semidet.
%
%   True if a hook that throws Ball is at fault itself. Anything else ends the search.

is_run_time_error(Ball) :-
    subsumes_term(error(_, _), Ball),
    \+ subsumes_term(error(domain_error(verifiable, _), _), Ball),
    \+ subsumes_term(error(resource_error(_), _), Ball).

refuse(What, Model, Id) :-
    (   Id =:= 0
    ->  true
    ;   node_place(Model, Id, Place),
        Context = tree_context(Place, [])
    ),
    throw(error(domain_error(verifiable, What), Context)).

% Bytes estimates what the trie and the search's own copy take for a new term.
term_number(Trie, Term, Next, Number, Bytes) :-
    (   trie_lookup(Trie, Term, Number)
    ->  Bytes = 0
    ;   trie_insert(Trie, Term, Next),
        Number = Next,
        term_size(Term, Cells),
        Bytes is 256 + 80 * Cells
    ).
