:- module(test_verify_random, []).
:- use_module(library(apply), [foldl/5, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, last/2, member/2, nth1/3, nth1/4]).
:- use_module(library(plunit)).
:- use_module(library(random), [maybe/1, random_between/3, random_member/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(support/naive_logic, [naive_holds/2, tableau_size/2]).
:- use_module(support/naive_ticks).
:- use_module(support/rounds, [rounds/2]).
:- use_module(support/temporal_operators, [temporal/2]).

:- begin_tests(verify_random).

test(verdicts_agree_with_a_naive_checker, Disagreements == []) :-
    rounds(25, Rounds),
    findall(Seed-Problem, ( between(1, Rounds, Seed), disagreement(Seed, Problem) ), Disagreements).

test(damaged_specifications_are_refused_or_decided) :-
    rounds(1000, Rounds),
    set_random(seed(1)),
    random_verified_tree(fuzzed),
    forall(between(1, Rounds, _),
           ( random_specification(_, Spec),
             damaged(Spec, Damaged),
             catch(verify(fuzzed, Damaged, Result), error(Formal, _), Result = refused(Formal)),
             assertion(nonvar(Result)),
             assertion(Result \= refused(system_error(_)))
           )).

:- end_tests(verify_random).

disagreement(Seed, Spec-Problem) :-
    set_random(seed(Seed)),
    random_verified_tree(random),
    % Half of the trees are asked about few things, which lets the checker leave more out.
    findall(P, ( proposition(P), ( Seed mod 2 =:= 0 ; maybe(0.3) ) ), Some),
    sort([x =:= 0|Some], Propositions),
    length(Specs, 12),
    maplist(random_specification(Propositions), Specs),
    verify_all(random, Results, [specifications(Specs), statistics(Statistics)]),
    get_dict(ticks, Statistics, Ticks),
    Ticks < 3000,
    naive_graph(random, Graph),
    nth1(Position, Specs, Spec),
    nth1(Position, Results, Result),
    once(problem(Graph, Spec, Result, Problem)).

problem(Graph, Spec, Result, verdict(Result)) :-
    (   \+ can_raise(Graph),
        naive_holds(Graph, Spec)
    ->  Result \== holds
    ;   Result \= violated(_)
    ).
problem(_, _, violated(Ticks), no_replay(Ticks)) :-
    new_agent(random, Agent),
    \+ catch(replay_counterexample(Agent, Ticks), error(_, _), last(Ticks, tick(_, error, _))).
problem(Graph, Spec, violated(Ticks), no_reason(Ticks)) :-
    \+ last(Ticks, tick(_, error, _)),
    trace_labels(random, Ticks, Labels),
    \+ is_reason(Spec, Graph, Ticks, Labels).

can_raise(graph(_, Ticks)) :-
    memberchk(t(_, error, _), Ticks).

is_reason(invariant(P), Graph, Ticks, Labels) =>
    last(Labels, Label),
    \+ naive_holds(graph([0], [t(0, 0, Label)]), invariant(P)),
    length(Ticks, Length),
    Shorter is Length - 2,
    (   Shorter >= 0,
        \+ can_raise(Graph)
    ->  naive_holds(Graph, ltl(always(0, Shorter, P)))
    ;   true
    ).
is_reason(ltl(F), Graph, Ticks, Labels) =>
    trace_graph(Graph, Ticks, Labels, Run),
    naive_holds(Run, ltl(\+ F)).
is_reason(fair(Fairness, ltl(F)), Graph, Ticks, Labels) =>
    trace_graph(Graph, Ticks, Labels, Run),
    forall(member(P, Fairness), naive_holds(Run, ctl(ag(af(P))))),
    naive_holds(Run, ltl(\+ F)).
is_reason(_, _, _, _) =>
    true.

% Without a loop, any of the tree's ticks may follow, in any order.
trace_graph(graph(_, All), Ticks, Labels, graph([1], Edges)) :-
    foldl(numbered_tick, Labels, Line, 1, End),
    (   member(tick(Loop, _, Events), Ticks),
        memberchk(loop_start, Events)
    ->  once(append(Front, [t(Last, _, Label)], Line)),
        Unsorted = [t(Last, Loop, Label)|Front]
    ;   findall(t(End, End, Label), member(t(_, _, Label), All), Chaos),
        append(Line, Chaos, Unsorted)
    ),
    sort(Unsorted, Edges).

numbered_tick(Label, t(From, To, Label), From, To) :-
    To is From + 1.

random_specification(Propositions, Spec) :-
    (   var(Propositions)
    ->  findall(P, proposition(P), Propositions)
    ;   true
    ),
    random_member(Logic, [invariant, ltl, ltl, ltl, ctl, ctl]),
    repeat,
    random_formula(Logic, Propositions, 3, Formula),
    \+ ( Logic == ltl, tableau_size(Formula, Size), Size > 4 ),
    !,
    Plain =.. [Logic, Formula],
    (   maybe(0.3)
    ->  random_between(1, 2, Count),
        length(Fairness, Count),
        maplist(random_formula(invariant, Propositions, 1), Fairness),
        Spec = fair(Fairness, Plain)
    ;   Spec = Plain
    ).

random_formula(Logic, Propositions, Depth, Formula) :-
    (   ( Depth =:= 0 ; maybe(0.1) )
    ->  random_member(Formula, Propositions)
    ;   (   Logic \== invariant,
            maybe(0.7)
        ->  findall(Shape, temporal(Logic, Shape), Shapes)
        ;   Shapes = [\+ _, (_, _), (_ ; _), implies(_, _), iff(_, _), not(_), (_ -> _ ; _)]
        ),
        random_member(Formula, Shapes),
        term_variables(Formula, Operands),
        Deeper is Depth - 1,
        maplist(random_formula(Logic, Propositions, Deeper), Operands)
    ).

damaged(Term, Damaged) :-
    (   compound(Term),
        maybe(0.8)
    ->  Term =.. [Name|Arguments],
        length(Arguments, Arity),
        random_between(1, Arity, Position),
        nth1(Position, Arguments, Argument, Others),
        damaged(Argument, Replacement),
        nth1(Position, New, Replacement, Others),
        Damaged =.. [Name|New]
    ;   Huge is 10 ** 30,
        random_member(Damaged, [ _, [], -1, Huge, 1.5, inf, "text", nothing, f(), [Term|_], 1 // 0,
                                 before(Term), ag(Term), always(Term), ltl(Term), goal(Term),
                                 status(Term, Term), ticked(_), any([Term]), (Term -> Term),
                                 eventually(2, 1, Term), prop(Term), lowered(0), fair(Term, Term)
                               ])
    ).
