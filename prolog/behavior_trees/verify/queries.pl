:- module(bt_verify_queries,
          [ joined_proposition/4,       % +Scope, +Index, +Proposition, -Joined
            visit_form/3,               % +Form, -Reference, -Outcomes
            query_part/2                % +Query, -Part
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(error), [domain_error/2, must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapargs/3]).
:- use_module('../core/library_api', [expression/3, scope_entry/3]).
:- use_module(formula, [share_variables/1]).
:- use_module(references, [fixed_keys/3, must_be_matchable/2]).

/** <module> Propositions whose parts share a Prolog variable

A variable has one value throughout a proposition, as in a clause. So the parts that share one
cannot be decided one by one. Together they become a *query*, which Prolog answers after each tick.
It is made of `goal(When, Goal)` and `visit(Reference, Outcomes)`, by `,`, `;`, `->` and `\+`. When
is `start` or `end`, and an outcome is a status or `halted`.

If the shared variables can only take values that are written in the tree, those are tried out here,
and no query is needed.
*/

%!  joined_proposition(+Scope, +Index, +Proposition, -Joined) is det.
%
%   Joined means what Proposition does, and its parts share no variable. It may have parts
%   `'$query'(Source, Query)`, where Source is what was written for it.

joined_proposition(Scope, Index, Proposition, Joined) :-
    (   ground(Proposition)
    ->  Joined = Proposition
    ;   joined(context(Scope, Index, end), Proposition, Joined)
    ).

joined(_, Proposition, Joined), var(Proposition) =>
    Joined = Proposition.
joined(Context, before(Part), Joined), nonvar(Part), operands(Part, Operands, Inner, Parts) =>
    maplist(at_start, Operands, Parts),
    joined(Context, Inner, Joined).
joined(Context, Proposition, Joined), operands(Proposition, Operands, Joined0, Parts) =>
    (   share_variables(Operands)
    ->  query(Context, Proposition, Query),
        without_sharing(Context, Proposition, Query, Joined)
    ;   Joined = Joined0,
        maplist(joined(Context), Operands, Parts)
    ).
joined(_, Proposition, Joined) =>
    (   \+ is_form(Proposition),
        forms(Proposition, Forms, []),
        share_variables(Forms)
    ->  misplaced_variable(Proposition)
    ;   Joined = Proposition
    ).

at_start(Part, before(Part)).

operands(Proposition, Operands, Copy, Parts) :-
    member(Shape, [(_ -> _ ; _), (_, _), (_ ; _), \+ _, not(_), implies(_, _), iff(_, _)]),
    subsumes_term(Shape, Proposition),
    !,
    term_variables(Shape, Operands),
    copy_term(Shape-Operands, Copy-Parts),
    Shape = Proposition.

is_form(goal(_)) => true.
is_form(ticked(_)) => true.
is_form(status(_, _)) => true.
is_form(halted(_)) => true.
is_form(_) => fail.

forms(Term) -->
    (   { is_form(Term) }
    ->  [Term]
    ;   { compound(Term), compound_name_arguments(Term, _, Arguments) }
    ->  foldl(forms, Arguments)
    ;   []
    ).

misplaced_variable(Part) :-
    throw(error(domain_error(proposition, Part),
                context(_, 'an expression cannot use a Prolog variable; test it in goal/1'))).

%!  visit_form(+Form, -Reference, -Outcomes:list) is semidet.
%
%   Form says that a visit of the node Reference ended in one of Outcomes.

visit_form(ticked(Reference), Reference, [success, failure, running]).
visit_form(halted(Reference), Reference, [halted]).
visit_form(status(Reference, Status), Reference, [Status]) :-
    must_be(atom, Status),
    (   memberchk(Status, [success, failure, running])
    ->  true
    ;   domain_error(status, Status)
    ).

% At first a query also has parts native(Expression), which the search evaluates.
query(_, Part, _), var(Part) => must_be(nonvar, Part).
query(context(_, _, When), Part, Query), ground(Part) =>
    ( When == start -> Query = native(before(Part)) ; Query = native(Part) ).
query(context(Scope, Index, end), before(Part), Query) =>
    query(context(Scope, Index, start), Part, Query).
query(Context, not(P), Query) => query(Context, \+ P, Query).
query(Context, implies(P, Q), Query) => query(Context, \+ (P, \+ Q), Query).
query(Context, iff(P, Q), Query) => query(Context, (implies(P, Q), implies(Q, P)), Query).
query(Context, Part, Query), operands(Part, Operands, Query0, Parts) =>
    Query = Query0,
    maplist(query(Context), Operands, Parts).
query(context(_, _, When), goal(Goal), Query) =>
    must_be(callable, Goal),
    Query = goal(When, Goal).
query(context(_, Index, end), Part, Query), is_form(Part) =>
    visit_form(Part, Reference, Outcomes),
    must_be_matchable(Index, Reference),
    Query = visit(Reference, Outcomes).
query(context(Scope, _, _), Part, Query) =>
    (   compound(Part),
        compound_name_arity(Part, Name, 2),
        memberchk(Name, [==, \==, <, >, =<, >=, =:=, =\=]),
        \+ ( sub_term(Atom, Part), atom(Atom), scope_entry(Scope, Atom, _) )
    ->  ( memberchk(Name, [==, \==]) -> mapargs(compared_term(Scope), Part, Test) ; Test = Part ),
        Query = goal(end, Test)
    ;   misplaced_variable(Part)
    ).

% Prolog compares terms as they stand, so an expression that has to be evaluated is refused.
compared_term(_, Operand, Term), \+ compound(Operand) => Term = Operand.
compared_term(_, quote(Quoted), Term) => Term = Quoted.
compared_term(Scope, Operand, Term) =>
    copy_term(Operand, Sample),
    term_variables(Sample, Variables),
    maplist(=(1), Variables),
    (   catch(expression(Scope, Sample, _), error(_, _), fail),
        \+ is_list(Operand)
    ->  misplaced_variable(Operand)
    ;   Term = Operand
    ).

%!  query_part(+Query, -Part) is nondet.
%
%   Part is a subterm of Query that is no control construct.

query_part(Query, Part) :-
    (   is_control(Query)
    ->  arg(_, Query, Operand),
        query_part(Operand, Part)
    ;   Part = Query
    ).

is_control(Query) :-
    functor(Query, Name, _),
    memberchk(Name, [',', ;, ->, \+]).

without_sharing(context(_, Index, _), Source, Query, Joined) :-
    (   forall(query_part(Query, Part), is_fixed(Index, Part)),
        \+ ( sub_term(Choice, Query), subsumes_term((_ -> _), Choice) )
    ->  tried_out([Query], Index, Joined)
    ;   by_cases(Source, Query, Joined)
    ).

is_fixed(_, native(_)).
is_fixed(Index, visit(Reference, _)) :-
    fixed_keys(Index, Reference, _).

tried_out([], _, true).
tried_out([Query|Rest], Index, Expression) :-
    tried_out(Query, Rest, Index, Expression).

tried_out((A, B), Rest, Index, Expression) :-
    tried_out([A, B|Rest], Index, Expression).
tried_out((A ; B), Rest, Index, (Left ; Right)) :-
    tried_out([A|Rest], Index, Left),
    tried_out([B|Rest], Index, Right).
tried_out(\+ A, Rest, Index, (\+ Negated, Then)) :-
    tried_out([A], Index, Negated),
    tried_out(Rest, Index, Then).
tried_out(native(Test), Rest, Index, (Test, Then)) :-
    tried_out(Rest, Index, Then).
tried_out(visit(Reference, Outcomes), Rest, Index, Expression) :-
    fixed_keys(Index, Reference, Keys),
    findall((Form, Then),
            ( member(Reference, Keys),
              once(visit_form_of(Outcomes, Reference, Form)),
              tried_out(Rest, Index, Then)
            ),
            Cases),
    foldl(either, Cases, false, Expression).

visit_form_of([halted], Reference, halted(Reference)).
visit_form_of([Status], Reference, status(Reference, Status)).
visit_form_of(_, Reference, ticked(Reference)).

either(Case, Others, (Case ; Others)).

% Prolog cannot evaluate a native part, so there is a query for each of its truth values.
by_cases(Source, Query, Joined) :-
    (   query_part(Query, native(Test))
    ->  Joined = (Test -> IfTrue ; IfFalse),
        assuming(Test, true, Query, TrueQuery),
        assuming(Test, fail, Query, FalseQuery),
        by_cases(Source, TrueQuery, IfTrue),
        by_cases(Source, FalseQuery, IfFalse)
    ;   Joined = '$query'(Source, Query)
    ).

assuming(Test, Truth, Query0, Query) :-
    (   Query0 == native(Test)
    ->  Query = goal(end, Truth)
    ;   is_control(Query0)
    ->  mapargs(assuming(Test, Truth), Query0, Query)
    ;   Query = Query0
    ).
