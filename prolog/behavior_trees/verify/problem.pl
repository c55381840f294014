:- module(bt_verify_problem,
          [ search_problem/5            % +Model, +Specs, -Problem, -Propositions, -Goals
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../core/library_api',
              [ coerce/4, expression/3, expression_ir/4, extended/3, must_be_storable/1,
                restricted/3, scope_entry/3, term_expression/3, variable_value/2
              ]).
:- use_module(formula, [normal_specification/2]).
:- use_module(lowering, [lower_specifications/4]).
:- use_module(messages, [in_specification/3]).
:- use_module(queries, [joined_proposition/4, visit_form/3]).
:- use_module(references, [needs_matching/2, node_index/2, referenced_nodes/3]).

/** <module> Specifications, type-checked and in the form that the search reads
*/

%!  search_problem(+Model, +Specs, -Problem, -Propositions, -Goals) is det.
%
%   Problem is the term that cpp/swi/verify/problem_reader.cpp reads, and Propositions are its tests
%   as they were written. Goals has a pair for each input that Prolog must supply: `Input-goal(When,
%   Goal)`, where When is `start` or `end`, or `Input-query(Source, Query)` as in queries.pl.

search_problem(Model, Specs, problem(Formulas, Lowered, Tests, Probes), Propositions, Goals) :-
    maplist(checked_specification(Model), Specs, Normals),
    lower_specifications(Normals, Lowered, Formulas, Propositions),
    get_dict(variables, Model, Variables),
    length(Variables, VariableCount),
    node_index(Model, Index),
    trie_new(Trie),
    maplist(test(Model, context(Index, VariableCount, Trie)), Propositions, Tests),
    findall(Number-Input, trie_gen(Trie, Input, Number), Unordered),
    keysort(Unordered, Numbered),
    pairs_values(Numbered, Inputs),
    maplist(probe, Inputs, Probes),
    findall(Number-Input, ( member(Number-Input, Numbered), Input \= status(_, _) ), Goals).

checked_specification(Model, Spec, Normal) :-
    must_be_storable(Spec),
    in_specification(Model, Spec, normal_specification(Spec, Normal)).

probe(status(Ids, [halted]), Probe) => Probe = halted(Ids).
probe(status(Ids, Statuses), Probe) => Probe = probe(Ids, Statuses).
probe(_, Probe) => Probe = probe([], []).

test(Model, Context, Proposition, Test) :-
    get_dict(scope, Model, Plain),
    restricted(no_draws, Plain, Restricted),
    extended(form(end, Context), Restricted, Scope),
    Context = context(Index, _, _),
    in_specification(Model, Proposition,
                     ( joined_proposition(Plain, Index, Proposition, Joined),
                       expression_ir(boolean, Scope, Joined, Test)
                     )).

% The forms that only a proposition has. When is the moment of the tick that it speaks of.
form(start, context(_, VariableCount, _), Scope, Name, Value), atom(Name) =>
    scope_entry(Scope, Name, variable(variable(Id, Key, Side, Storage, Type, _))),
    AtStart is VariableCount + Id,
    variable_value(variable(AtStart, Key, Side, Storage, Type, _), Value).
form(end, Context, Scope, before(Expression), Value) =>
    extended(form(start, Context), Scope, AtStart),
    expression(AtStart, Expression, Value).
form(end, Context, _, Form, Value), visit_form(Form, Reference, Outcomes) =>
    Context = context(Index, _, _),
    (   needs_matching(Index, Reference)
    ->  input(Context, query(Form, visit(Reference, Outcomes)), Value)
    ;   referenced_nodes(Index, Reference, Ids),
        input(Context, status(Ids, Outcomes), Value)
    ).
form(end, Context, _, '$query'(Source, Query), Value) =>
    input(Context, query(Source, Query), Value).
form(start, _, _, Form, _), is_about_whole_tick(Form) =>
    throw(error(domain_error(expression, Form),
                context(_, 'it cannot stand inside before/1; use previous/1'))).
form(When, Context, _, goal(Goal), Value) =>
    must_be(callable, Goal),
    input(Context, goal(When, Goal), Value).
form(_, _, Scope, not(P), Value) =>
    expression(Scope, \+ P, Value).
form(_, _, Scope, implies(P, Q), Value) =>
    expression(Scope, (\+ P ; Q), Value).
form(_, _, Scope, iff(P, Q), Value) =>
    maplist(expression_ir(boolean, Scope), [P, Q], [Left, Right]),
    Value = boolean(equal(Left, Right)).
form(_, _, Scope, A \== B, Value) =>
    expression(Scope, \+ A == B, Value).
form(_, _, Scope, A == B, Value) =>
    member(Earlier-Other, [A-B, B-A]),
    subsumes_term(before(_), Earlier),
    expression(Scope, Earlier, term(Left)),
    term_expression(Scope, Other, OtherValue),
    coerce(term, Other, OtherValue, Right),
    Value = boolean(same_term(Left, Right)).
form(_, _, _, _, _) =>
    fail.

is_about_whole_tick(before(_)) => true.
is_about_whole_tick(ticked(_)) => true.
is_about_whole_tick(halted(_)) => true.
is_about_whole_tick(status(_, _)) => true.
is_about_whole_tick(_) => fail.

input(context(_, _, Trie), Input, boolean(input(Number))) :-
    (   trie_lookup(Trie, Input, Number)
    ->  true
    ;   trie_property(Trie, value_count(Number)),
        trie_insert(Trie, Input, Number)
    ).
