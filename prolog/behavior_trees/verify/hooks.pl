:- module(bt_verify_hooks,
          [ must_be_modelled/2,         % +Model, +Hooks
            hook_leaf/3,                % +Model, -Id, -Kind
            is_run_time_error/1,        % @Ball
            refuse_node/3               % +Why, +Model, +Id
          ]).
:- use_module(library(apply), [convlist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(ordsets), [ord_intersect/2, ord_subtract/3]).
:- use_module(library(terms), [term_size/2]).
:- use_module('../core/library_api', [node_place/3]).
:- use_module(messages, [refuse/1]).

/** <module> What a search can and cannot know of a tree's Prolog code
*/

:- public term_number/5.

%!  must_be_modelled(+Model, +Hooks) is det.
%
%   Hooks is `open` or `called`.
%
%   @error domain_error(verifiable, Why) for a node whose ticks cannot be worked out.

must_be_modelled(Model, Hooks) :-
    get_dict(nodes, Model, Nodes),
    forall(( member(node(Id, _, custom(Node), _, _), Nodes), \+ has_step_clause(Node) ),
           refuse_node(no_step(Node), Model, Id)),
    (   Hooks == open
    ->  leaf_variables(Model, Unknown),
        forall(( member(node(Id, _, Kind, _, _), Nodes), needs_real_hooks(Kind, Unknown, Why) ),
               refuse_node(Why, Model, Id))
    ;   true
    ).

needs_real_hooks(call_tree(_), _, Why) =>
    Why = plan.
needs_real_hooks(custom(Node), Unknown, Why) =>
    shares(Node, Unknown),
    Why = shared_variable.
needs_real_hooks(Kind, _, Why) =>
    \+ calls_hook(Kind),
    sub_term(Part, Kind),
    ( subsumes_term(bound(_, _), Part) ; subsumes_term(bound_is(_, _), Part) ),
    Why = bound_variable.

has_step_clause(Node) :-
    Head = behavior_trees:user_node(Node, _, _, _, _),
    \+ \+ catch(clause(Head, _), error(permission_error(_, _, _), _), true).

% The variables that only a hook could bind.
leaf_variables(Model, Variables) :-
    get_dict(nodes, Model, Nodes),
    get_dict(name, Model, Name),
    convlist(hook_kind, Nodes, Kinds),
    variable_set(Kinds, All),
    variable_set(Name, Given),
    ord_subtract(All, Given, Variables).

hook_kind(node(_, _, Kind, _, _), Kind) :-
    calls_hook(Kind).

shares(Term, Variables) :-
    variable_set(Term, Own),
    ord_intersect(Own, Variables).

variable_set(Term, Set) :-
    term_variables(Term, Variables),
    sort(Variables, Set).

calls_hook(condition(_)).
calls_hook(action(_)).
calls_hook(utility_selector(_)).
calls_hook(preemptive_utility_selector(_)).
calls_hook(with(_)).
calls_hook(for_some(_)).
calls_hook(for_each(_)).

%!  hook_leaf(+Model, -Id, -Kind) is nondet.
%
%   A search without the option `facts` has to guess at what the hook of this node answers.

hook_leaf(Model, Id, Kind) :-
    get_dict(nodes, Model, Nodes),
    member(node(Id, _, Kind, _, _), Nodes),
    calls_hook(Kind).

%!  is_run_time_error(@Ball) is semidet.
%
%   True if a hook that throws Ball is at fault itself. Anything else ends the search.

is_run_time_error(Ball) :-
    subsumes_term(error(_, _), Ball),
    \+ subsumes_term(error(domain_error(verifiable, _), _), Ball),
    \+ subsumes_term(error(resource_error(_), _), Ball).

%!  refuse_node(+Why, +Model, +Id:integer) is det.
%
%   Id is 0 if the node is not known.

refuse_node(What, Model, Id) :-
    (   Id =:= 0
    ->  true
    ;   node_place(Model, Id, Place),
        Context = tree_context(Place, [])
    ),
    throw(error(domain_error(verifiable, What), Context)).

% Bytes estimates what the trie and the search's own copy take for a new term.
term_number(Trie, Term, Next, Number, Bytes) :-
    (   term_attvars(Term, [_|_])
    ->  refuse(constraint)
    ;   cyclic_term(Term)
    ->  refuse(cyclic_term)
    ;   trie_lookup(Trie, Term, Number)
    ->  Bytes = 0
    ;   trie_insert(Trie, Term, Next),
        Number = Next,
        term_size(Term, Cells),
        Bytes is 256 + 80 * Cells
    ).
