:- module(bt_measure_odds,
          [ checked_odds/3,             % +Model, +Options, -Odds
            odds_of_leaves/2,           % +Odds, -LeafOdds
            close_hooks/2               % +Box, +Odds
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(error), [domain_error/2, existence_error/2, must_be/2]).
:- use_module(library(lists), [member/2, nth0/3, reverse/2, sum_list/2]).
:- use_module(library(option), [option/2, option/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../core/library_api', [must_be_storable/1]).
:- use_module('../verify/foreign', [calling_node/1, draw/2]).
:- use_module('../verify/references', [node_index/2, referenced_nodes/3]).

/** <module> The option odds/1, which puts a draw in the place of a hook
*/

:- public has_odds/3, drawn_status/3.

%!  checked_odds(+Model, +Options, -Odds:list) is det.
%
%   Odds has `odds(Leaf, Ids, Statuses, Weights)` for each pair of the option, without the statuses
%   that cannot come up. The nodes Ids have these odds whenever they are called as an instance of
%   Leaf. The id 0 stands for the leaves of plans.

checked_odds(Model, Options, Odds) :-
    option(odds(Given), Options, []),
    must_be(list, Given),
    must_be_storable(Given),
    ( option(facts(_), Options) -> Hooks = called ; Hooks = open ),
    maplist(odds(Model, Hooks), Given, Odds).

odds(Model, Hooks, Pair, odds(Leaf, Ids, Statuses, Weights)) :-
    must_be(pair, Pair),
    Pair = Reference-Outcomes,
    must_be(nonvar, Reference),
    leaves(Model, Hooks, Reference, Leaf, Found),
    pairs_keys_values(Found, Ids, Kinds),
    (   memberchk(condition(_), Kinds)
    ->  Possible = [success, failure]
    ;   Possible = [success, failure, running]
    ),
    must_be(list(pair), Outcomes),
    maplist(must_be_outcome(Possible), Outcomes),
    findall(Status-Weight,
            ( member(Status-Probability, Outcomes), Weight is float(Probability), Weight > 0 ),
            Weighted),
    pairs_keys_values(Weighted, Statuses, Weights),
    sum_list(Weights, Total),
    (   abs(Total - 1) =< 1.0e-9
    ->  true
    ;   throw(error(domain_error(odds, Pair), context(_, 'the probabilities must add up to 1')))
    ).

must_be_outcome(Possible, Status-Probability) :-
    must_be(atom, Status),
    ( memberchk(Status, Possible) -> true ; domain_error(status, Status) ),
    must_be(between(0.0, 1.0), Probability).

leaves(Model, Hooks, Reference, Leaf, Found) :-
    get_dict(nodes, Model, Nodes),
    (   is_hook_leaf(Reference)
    ->  Leaf = Reference,
        findall(Id-Leaf, ( member(Node, Nodes), may_be_called_as(Node, Hooks, Leaf, Id) ), Found),
        ( Found == [] -> existence_error(node, Reference) ; true )
    ;   node_index(Model, Index),
        referenced_nodes(Index, Reference, Ids),
        findall(Id-Source, ( member(Id, Ids), memberchk(node(Id, _, _, _, Source), Nodes) ), Found),
        (   forall(member(_-Source, Found), is_hook_leaf(Source))
        ->  true
        ;   domain_error(hook_leaf, Reference)
        )
    ).

is_hook_leaf(action(_)).
is_hook_leaf(condition(_)).

may_be_called_as(node(_, _, call_tree(_), _, _), _, _, 0).
may_be_called_as(node(Id, _, Kind, _, Source), Hooks, Leaf, Id) :-
    is_hook_leaf(Kind),
    \+ Leaf \= Source,
    (   ( Hooks == called ; subsumes_term(Leaf, Source) )
    ->  true
    ;   throw(error(domain_error(hook_leaf, Leaf),
                    context(_, 'the values of its variables need the option facts(Predicates)')))
    ).

%!  odds_of_leaves(+Odds, -LeafOdds:list) is det.
%
%   LeafOdds has `odds(Id, Statuses, Weights)` with the first odds of each node, for a search that
%   calls no hooks.

odds_of_leaves(Odds, LeafOdds) :-
    findall(odds(Id, Statuses, Weights),
            ( member(odds(_, Ids, Statuses, Weights), Odds), member(Id, Ids), Id > 0 ),
            All),
    sort(1, @<, All, LeafOdds).

%!  close_hooks(+Box, +Odds) is det.
%
%   Puts a clause for each of Odds before the hooks of this sandbox.

close_hooks(Box, Odds) :-
    reverse(Odds, LastFirst),
    forall(( member(odds(Leaf, Ids, Statuses, Weights), LastFirst),
             hook_head(Called, Status, Head)
           ),
           asserta(Box:(Head :- bt_measure_odds:has_odds(Leaf, Ids, Called),
                                !,
                                bt_measure_odds:drawn_status(Statuses, Weights, Status)))).

hook_head(condition(Term), success, user_condition(Term)).
hook_head(action(Term), Status, user_action(Term, Status)).

has_odds(Leaf, Ids, Called) :-
    subsumes_term(Leaf, Called),
    calling_node(Id),
    memberchk(Id, Ids).

drawn_status(Statuses, Weights, Status) :-
    draw(Weights, Index),
    nth0(Index, Statuses, Status).
