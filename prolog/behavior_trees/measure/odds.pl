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
:- use_module('../verify/foreign', [calling_node/1, calling_plan/2, draw/2]).
:- use_module('../verify/references', [node_index/2, referenced_nodes/3, watched_node/4]).
:- use_module('../verify/sandbox/box', [note/2]).

/** <module> The option odds/1, which puts a draw in the place of a hook
*/

:- public has_odds/5, drawn_status/3.

%!  checked_odds(+Model, +Options, -Odds:list) is det.
%
%   Odds has `odds(Reference, Ids, Statuses, Weights)` for each pair of the option, without the
%   statuses that cannot come up. Ids are the leaves of the tree that Reference may match.

checked_odds(Model, Options, Odds) :-
    option(odds(Given), Options, []),
    must_be(list, Given),
    must_be_storable(Given),
    ( option(facts(_), Options) -> Hooks = called ; Hooks = open ),
    maplist(odds(Model, Hooks), Given, Odds).

odds(Model, Hooks, Pair, odds(Reference, Ids, Statuses, Weights)) :-
    must_be(pair, Pair),
    Pair = Reference-Outcomes,
    must_be(nonvar, Reference),
    leaves(Model, Hooks, Reference, Found),
    pairs_keys_values(Found, Ids, Sources),
    called_as(Reference, Leaf),
    (   member(Source, [Leaf|Sources]),
        subsumes_term(condition(_), Source)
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

% Found has `Id-Source` for the leaves of the tree itself. Only a plan can make up for their lack.
leaves(Model, Hooks, Reference, Found) :-
    get_dict(nodes, Model, Nodes),
    (   called_as(Reference, Leaf),
        nonvar(Leaf)
    ->  findall(Id, watched_node(Model, Reference, Id, _), Ids)
    ;   node_index(Model, Index),
        catch(referenced_nodes(Index, Reference, Ids), error(existence_error(node, _), _), Ids = [])
    ),
    findall(Id-Source, ( member(Id, Ids), memberchk(node(Id, _, _, _, Source), Nodes) ), Found),
    (   Found == [],
        \+ memberchk(node(_, _, call_tree(_), _, _), Nodes)
    ->  existence_error(node, Reference)
    ;   forall(member(_-Source, Found), must_be_known(Hooks, Reference, Source))
    ).

must_be_known(Hooks, Reference, Source) :-
    called_as(Reference, Leaf),
    (   \+ is_hook_leaf(Source)
    ->  domain_error(hook_leaf, Reference)
    ;   ( Hooks == called ; subsumes_term(Leaf, Source) )
    ->  true
    ;   throw(error(domain_error(hook_leaf, Leaf),
                    context(_, 'the values of its variables need the option facts(Predicates)')))
    ).

% Leaf is left unbound for a name, which matches however its leaf is called.
called_as(_:Inner, Leaf) =>
    called_as(Inner, Leaf).
called_as(Reference, Leaf) =>
    ( nonvar(Reference), is_hook_leaf(Reference) -> Leaf = Reference ; true ).

is_hook_leaf(action(_)).
is_hook_leaf(condition(_)).

%!  odds_of_leaves(+Odds, -LeafOdds:list) is det.
%
%   LeafOdds has `odds(Id, Statuses, Weights)` with the first odds of each node, for a search that
%   calls no hooks.

odds_of_leaves(Odds, LeafOdds) :-
    findall(odds(Id, Statuses, Weights),
            ( member(odds(_, Ids, Statuses, Weights), Odds), member(Id, Ids) ),
            All),
    sort(1, @<, All, LeafOdds).

%!  close_hooks(+Box, +Odds) is det.
%
%   Puts a clause for each of Odds before the hooks of this sandbox. Those that only a plan can
%   match are watched, so that a misspelt one gives a warning.

close_hooks(Box, Odds) :-
    reverse(Odds, LastFirst),
    forall(( member(odds(Reference, Ids, Statuses, Weights), LastFirst),
             called_as(Reference, Leaf),
             hook_head(Called, Status, Head)
           ),
           asserta(Box:(Head :- bt_measure_odds:has_odds(Box, Reference, Leaf, Ids, Called),
                                !,
                                bt_measure_odds:drawn_status(Statuses, Weights, Status)))),
    forall(member(odds(Reference, [], _, _), Odds), assertz(Box:'$watched'(Reference))).

hook_head(condition(Term), success, user_condition(Term)).
hook_head(action(Term), Status, user_action(Term, Status)).

has_odds(Box, Reference, Leaf, Ids, Called) :-
    subsumes_term(Leaf, Called),
    (   calling_plan(Plan, Id)
    ->  get_dict(nodes, Plan, Nodes),
        memberchk(node(Id, _, _, _, Source), Nodes),
        is_hook_leaf(Source),
        \+ \+ watched_node(Plan, Reference, Id, _),
        note(Box, matched(Reference))
    ;   calling_node(Id),
        memberchk(Id, Ids)
    ).

drawn_status(Statuses, Weights, Status) :-
    draw(Weights, Index),
    nth0(Index, Statuses, Status).
