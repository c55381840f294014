:- module(bt_core_limits,
          [ limit/2,                    % ?Name, ?Value
            within_limit/2,             % +Name, +Amount
            exceed/1,                   % +Name
            must_be_storable/1          % @Term
          ]).
:- use_module(foreign, [term_excess/4]).
:- use_module(library(error), [must_be/2]).

/** <module> The limits on what a tree may hold */

%!  limit(?Name:atom, ?Value:integer) is nondet.

limit(tree_depth, 2_000).
limit(tree_nodes, 2_000_000).
limit(term_size, 25_000_000).
limit(term_depth, 10_000).
limit(array_dimensions, 16).
limit(array_elements, 1_000_000).
limit(blackboard_elements, 10_000_000).
limit(population_agents, 100_000_000).
limit(population_bytes, 4_000_000_000).
limit(cached_plans, 1_000).
limit(cached_plan_nodes, 100_000).
limit(threads, 256).
limit(seconds, 4_000_000_000).

%!  within_limit(+Name:atom, +Amount:number) is det.
%
%   @error resource_error(Name(Limit)) if Amount is more than the limit.

within_limit(Name, Amount) :-
    limit(Name, Limit),
    (   Amount =< Limit
    ->  true
    ;   exceed(Name)
    ).

%!  exceed(+Name:atom) is det.

exceed(Name) :-
    limit(Name, Limit),
    Resource =.. [Name, Limit],
    throw(error(resource_error(Resource), _)).

%!  must_be_storable(@Term) is det.
%
%   Term is safe to assert. A term that shares subterms can be small in memory and vast in a clause.

must_be_storable(Term) :-
    must_be(acyclic, Term),
    limit(term_size, Size),
    limit(term_depth, Depth),
    (   term_excess(Term, Size, Depth, Excess)
    ->  atom_concat(term_, Excess, Name),
        exceed(Name)
    ;   true
    ).
