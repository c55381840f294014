:- module(bt_measure_question,
          [ question_parts/4            % +Question, -Quantity, -Spec, -Goal
          ]).
:- use_module(library(error), [domain_error/2, instantiation_error/1]).
:- use_module('../verify/formula', [normal_specification/2]).

/** <module> Questions, in terms of the checker's specifications
*/

%!  question_parts(+Question, -Quantity:atom, -Spec, -Goal) is det.
%
%   Quantity is the name of Question. Goal says what a run is to do about the specification Spec:
%
%     - eventually(Ticks), always(Ticks)
%       Spec is an invariant, which is to be true in one of the first Ticks ticks, or in all.
%     - counting
%       The ticks count in which the invariant is true.
%     - monitor
%       It is to satisfy Spec. The forms above spare the search a state for each tick of a bound.

question_parts(Question, _, _, _), var(Question) =>
    instantiation_error(Question).
question_parts(named(_, Question), Quantity, Spec, Goal) =>
    question_parts(Question, Quantity, Spec, Goal).
question_parts(probability(Formula), Quantity, Spec, Goal) =>
    Quantity = probability,
    formula_goal(Formula, Spec, Goal).
question_parts(Question, Quantity, Spec, Goal), about_proposition(Question, P, Its) =>
    functor(Question, Quantity, _),
    Spec = invariant(P),
    Goal = Its.
question_parts(Question, _, _, _) =>
    Known = [probability/1, expected_ticks/1, fewest_ticks/1, most_ticks/1, share/1],
    throw(error(domain_error(question, Question), tree_context(none, [one_of(Known)]))).

about_proposition(expected_ticks(P), P, eventually(inf)).
about_proposition(fewest_ticks(P), P, eventually(inf)).
about_proposition(most_ticks(P), P, eventually(inf)).
about_proposition(share(P), P, counting).

formula_goal(ltl(Formula), Spec, Goal) =>
    formula_goal(Formula, Spec, Goal).
formula_goal(named(_, Formula), Spec, Goal) =>
    formula_goal(Formula, Spec, Goal).
formula_goal(ctl(Formula), _, _) =>
    domain_error(ltl_formula, ctl(Formula)).
formula_goal(fair(Assumptions, Spec), _, _) =>
    domain_error(ltl_formula, fair(Assumptions, Spec)).
formula_goal(invariant(P), Spec, Goal) =>
    Spec-Goal = invariant(P)-always(inf).
formula_goal(Formula, Spec, Goal) =>
    normal_specification(ltl(Formula), specification(_, Normal, _)),
    (   Normal =.. [Name, 0, High, prop(_)],
        Formula =.. [Name|Arguments],
        memberchk(Name, [eventually, always])
    ->  ( Arguments = [P] -> true ; Arguments = [_, _, P] ),
        ( High == inf -> Ticks = inf ; Ticks is High + 1 ),
        Spec = invariant(P),
        Goal =.. [Name, Ticks]
    ;   Spec-Goal = ltl(Formula)-monitor
    ).
