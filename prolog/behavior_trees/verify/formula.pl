:- module(bt_verify_formula,
          [ normal_specification/2,     % +Spec, -Normal
            map_propositions/5,         % :Goal, +Normal0, -Normal, +State0, -State
            formula_operands/4,         % ?Formula, ?Operands, ?Formula1, ?Operands1
            source_formula/2,           % +Formula, -Source
            without_foralls/2,          % +Spec, -Plain
            share_variables/1           % +Terms
          ]).
:- use_module(library(apply), [exclude/3, foldl/5, maplist/3]).
:- use_module(library(error), [must_be/2, domain_error/2, instantiation_error/1]).
:- use_module(library(lists), [append/2, append/3, member/2, same_length/2]).
:- use_module(library(occurs), [occurrences_of_var/3]).
:- use_module(library(prolog_code), [comma_list/2, semicolon_list/2]).
:- use_module(library(terms), [mapargs/3]).

/** <module> The syntax of specifications

A specification in normal form is `specification(Logic, Formula, Fairness)`. Logic is
`invariant`, `ltl` or `ctl`, Fairness is a list of `prop(P)`, and Formula is one of:

  - prop(P)
    A largest part without a temporal operator, as it was written. It is the whole of an invariant.
  - not(F), and(Fs), or(Fs), implies(F, G), iff(F, G), if(C, F, G)
  - next(F), previous(F), weak_previous(F)
  - eventually(L, H, F), always(L, H, F), once(L, H, F), historically(L, H, F)
  - until(L, H, F, G), release(L, H, F, G), since(L, H, F, G), triggered(L, H, F, G)
    An operator written without bounds has L = 0 and H = `inf`.
  - ax(F), ex(F), af(F), ef(F), ag(F), eg(F), au(F, G), eu(F, G)
*/

:- meta_predicate map_propositions(4, +, -, +, -).

%!  normal_specification(+Spec, -Normal) is det.
%
%   Normal is the normal form of Spec, in which each forall/2 is written out as a conjunction.
%
%   @error domain_error(formula, Spec) if two of its propositions share a variable.
%   @error domain_error(specification, Spec) if it has none of the known forms.
%   @error domain_error(Kind, F) if F has an operator of another logic; Kind is `proposition`,
%          `ltl_formula` or `ctl_formula`.

normal_specification(Spec, Normal) :-
    without_foralls(Spec, Plain),
    specification(Plain, Normal0),
    map_propositions(listed, Normal0, _, Propositions, []),
    (   share_variables(Propositions)
    ->  throw(error(domain_error(formula, Spec),
                    context(_, 'a variable cannot cross a temporal operator; \c
                                write forall(member(X, Values), Formula)')))
    ;   Normal = Normal0
    ).

listed(Proposition, Proposition, [Proposition|Rest], Rest).

%!  share_variables(+Terms:list) is semidet.
%
%   True if some variable occurs in two of Terms.

share_variables(Terms) :-
    maplist(term_variables, Terms, Lists),
    append(Lists, Each),
    term_variables(Terms, Distinct),
    \+ same_length(Each, Distinct).

%!  without_foralls(+Spec, -Plain) is det.
%
%   In Plain each forall/2 is a conjunction of copies, with new variables of their own.

without_foralls(Spec, Plain) :-
    must_be(acyclic, Spec),
    without_foralls(Spec, Spec, Plain).

without_foralls(_, Term, Plain), ( \+ compound(Term) ; Term = goal(_) ; Term = quote(_) ) =>
    Plain = Term.
without_foralls(Whole, forall(Generator, Body), Plain) =>
    must_be_generator(Generator),
    term_variables(Body, Variables),
    exclude(is_local(Whole, Generator, Body), Variables, Outer),
    findall(Outer-Body, generated(Generator), Copies),
    maplist(instance(Outer), Copies, Instances),
    (   Instances == []
    ->  Plain = true
    ;   comma_list(Plain, Instances)
    ).
without_foralls(Whole, Term, Plain) =>
    mapargs(without_foralls(Whole), Term, Plain).

must_be_generator(member(_, Values)) => must_be(list, Values).
must_be_generator(between(Low, High, _)) => must_be(integer, Low), must_be(integer, High).
must_be_generator(Other) =>
    throw(error(domain_error(generator, Other),
                context(_, 'write member(X, Values) or between(Low, High, X)'))).

generated(member(Value, Values)) :- member(Value, Values).
generated(between(Low, High, Value)) :- between(Low, High, Value).

is_local(Whole, Generator, Body, Variable) :-
    (   occurrences_of_var(Variable, Generator, Count),
        Count > 0
    ->  true
    ;   occurrences_of_var(Variable, Body, Count),
        occurrences_of_var(Variable, Whole, Count)
    ).

% As in Prolog, forall/2 binds none of the variables that it shares with what is around it.
instance(Outer, Outer-Body, Instance) :-
    without_foralls(Outer-Body, Body, Plain),
    (   Outer == []
    ->  Instance = Plain
    ;   Instance = (\+ \+ Plain)
    ).

specification(Spec, _) :-
    var(Spec),
    !,
    instantiation_error(Spec).
specification(named(_, Spec), Normal) :-
    !,
    specification(Spec, Normal).
specification(fair(Assumptions, Spec), specification(Logic, Formula, Fairness)) :-
    !,
    must_be(list, Assumptions),
    maplist(formula(invariant), Assumptions, Outer),
    specification(Spec, specification(Logic, Formula, Inner)),
    append(Outer, Inner, Fairness).
specification(Spec, specification(Logic, Formula, [])) :-
    Spec =.. [Logic, Source],
    formula_kind(Logic, _),
    !,
    formula(Logic, Source, Formula).
specification(Spec, _) :-
    domain_error(specification, Spec).

formula_kind(invariant, proposition).
formula_kind(ltl, ltl_formula).
formula_kind(ctl, ctl_formula).

formula(_, Source, _) :-
    var(Source),
    !,
    instantiation_error(Source).
formula(Logic, Source, Formula) :-
    connective(Source, Shape),
    !,
    map_operands(Logic, Shape, Mapped, Operands),
    (   maplist(is_proposition, Operands, _)
    ->  Formula = prop(Source)
    ;   flattened(Mapped, Formula)
    ).
formula(Logic, Source, Formula) :-
    temporal(Source, OperatorLogic, Shape),
    !,
    (   OperatorLogic == Logic
    ->  map_operands(Logic, Shape, Formula, _)
    ;   formula_kind(Logic, Kind),
        domain_error(Kind, Source)
    ).
formula(_, Source, prop(Source)).

is_proposition(prop(P), P).

map_operands(Logic, Shape, Formula, Operands) :-
    formula_operands(Shape, Sources, Formula, Operands),
    maplist(formula(Logic), Sources, Operands).

connective((F, G), and([F, G])).
connective((Left ; G), Shape) :-
    (   nonvar(Left),
        Left = (C -> F)
    ->  Shape = if(C, F, G)
    ;   Shape = or([Left, G])
    ).
connective(\+ F, not(F)).
connective(not(F), not(F)).
connective(implies(F, G), implies(F, G)).
connective(iff(F, G), iff(F, G)).
connective((C -> F), _) :-
    throw(error(domain_error(formula, (C -> F)),
                context(_, 'write implies/2, or add an else branch'))).

% Neighbouring propositions are joined, so that the first still guards the second.
flattened(and([prop(P), and([prop(Q)|Fs])]), and([prop((P, Q))|Fs])) :- !.
flattened(or([prop(P), or([prop(Q)|Fs])]), or([prop((P ; Q))|Fs])) :- !.
flattened(and([F, and(Fs)]), and([F|Fs])) :- !.
flattened(or([F, or(Fs)]), or([F|Fs])) :- !.
flattened(Formula, Formula).

temporal(Source, Logic, Shape) :-
    compound(Source),
    compound_name_arguments(Source, Name, Arguments),
    operator(Name, Logic, Arity, Bounds),
    length(Operands, Arity),
    (   Arguments = Operands
    ->  (   Bounds == bounded
        ->  Shape =.. [Name, 0, inf|Operands]
        ;   Shape = Source
        )
    ;   Bounds == bounded,
        Arguments = [Low, High|Operands],
        must_be_bounds(Low, High),
        Shape = Source
    ).

must_be_bounds(Low, High) :-
    Largest = 1_000_000_000,
    must_be(between(0, Largest), Low),
    (   High == inf
    ->  true
    ;   must_be(between(Low, Largest), High)
    ).

operator(next,          ltl, 1, plain).
operator(previous,      ltl, 1, plain).
operator(weak_previous, ltl, 1, plain).
operator(eventually,    ltl, 1, bounded).
operator(always,        ltl, 1, bounded).
operator(once,          ltl, 1, bounded).
operator(historically,  ltl, 1, bounded).
operator(until,         ltl, 2, bounded).
operator(release,       ltl, 2, bounded).
operator(since,         ltl, 2, bounded).
operator(triggered,     ltl, 2, bounded).
operator(ax,            ctl, 1, plain).
operator(ex,            ctl, 1, plain).
operator(af,            ctl, 1, plain).
operator(ef,            ctl, 1, plain).
operator(ag,            ctl, 1, plain).
operator(eg,            ctl, 1, plain).
operator(au,            ctl, 2, plain).
operator(eu,            ctl, 2, plain).

%!  formula_operands(+Formula, -Operands, -Formula1, -Operands1) is det.
%
%   Operands are the direct subformulas of Formula, which is not a `prop/1`. Formula1 has the same
%   operator and bounds, over the fresh variables Operands1.

formula_operands(Formula, Operands, Formula1, Operands1) :-
    Formula =.. [Name|Arguments],
    (   memberchk(Name, [and, or])
    ->  Arguments = [Operands],
        Arguments1 = [Operands1]
    ;   operator(Name, _, _, bounded)
    ->  Arguments = [Low, High|Operands],
        Arguments1 = [Low, High|Operands1]
    ;   Arguments = Operands,
        Arguments1 = Operands1
    ),
    same_length(Operands, Operands1),
    Formula1 =.. [Name|Arguments1].

%!  source_formula(+Formula, -Source) is det.
%
%   Source is a way to write Formula, which is in normal form.

source_formula(prop(P), Source) =>
    Source = P.
source_formula(Formula, Source) =>
    formula_operands(Formula, Operands, Shape, Sources),
    maplist(source_formula, Operands, Sources),
    written(Shape, Source).

written(and(Fs), Source) => comma_list(Source, Fs).
written(or(Fs), Source) => semicolon_list(Source, Fs).
written(if(C, F, G), Source) => Source = (C -> F ; G).
written(Shape, Source), Shape =.. [Name, 0, inf|Operands] => Source =.. [Name|Operands].
written(Shape, Source) => Source = Shape.

%!  map_propositions(:Goal, +Normal0, -Normal, +State0, -State) is det.
%
%   Normal is the specification Normal0 with each `prop(P)` replaced by `prop(Q)`, where
%   `call(Goal, P, Q, S0, S)`, from left to right.

map_propositions(Goal, specification(Logic, Formula0, Fairness0),
                 specification(Logic, Formula, Fairness), State0, State) :-
    foldl(map_formula(Goal), [Formula0|Fairness0], [Formula|Fairness], State0, State).

map_formula(Goal, prop(P), prop(Q), State0, State) :-
    !,
    call(Goal, P, Q, State0, State).
map_formula(Goal, Formula0, Formula, State0, State) :-
    formula_operands(Formula0, Operands0, Formula, Operands),
    foldl(map_formula(Goal), Operands0, Operands, State0, State).
