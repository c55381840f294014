:- module(bt_smv_specifications,
          [ note_visits//1,             % +Model
            specifications//1           % +Model
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, foldl/6, maplist/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [list_to_set/2, member/2, nth1/3, numlist/3, reverse/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module('../verify/formula', [map_propositions/5, normal_specification/2, without_foralls/2]).
:- use_module('../verify/problem', [search_problem/5]).
:- use_module(circuit,
              [ at_site//3, count_work//1, declare//4, define//3, emit//2, field//2, fresh_name//2,
                lookup//3, refuse//1, set_field//2, share//3, store//3, tie//3
              ]).
:- use_module(identifiers, [stem/2]).
:- use_module(statements, [evaluate//3, execute//2]).

/** <module> Specifications in SMV

The model checker's own front end parses and types them, so that both mean the same by them.
*/

%!  note_visits(+Model)// is det.
%
%   Does after the tree what the engine does on the way, for the nodes that a declared monitor
%   follows: it sets a bit for each status that a visit gave.

note_visits(Model) -->
    { model{noted:Noted, environment_update:Update} :< Model },
    foldl(note_visit(Update), Noted).

note_visit(Update, Node-Id) -->
    (   { sub_term(apply(/\, [load(Id, _), int(8)]), Update) }
    ->  refuse(expression(halted))
    ;   { findall(probe([Node], [Status]), member(Status, [success, failure, running]), Probes),
          findall(cases([input(I), int(Bit), int(0)]), ( between(0, 2, I), Bit is 1 << I ),
                  [A, B, C])
        },
        at_site(0, [], monitor),
        probes(Probes),
        execute(true, [assign(Id, integer, int(0), [apply(+, [apply(+, [A, B]), C])])])
    ).

%!  specifications(+Model)// is det.
%
%   Call when the tick is complete.

specifications(Model) -->
    { get_dict(specifications, Model, Specs),
      maplist(without_foralls, Specs, Plain),
      search_problem(Model, Plain, problem(_, _, Tests, Probes), Propositions, Goals),
      maplist(normal_specification, Plain, Normals)
    },
    at_site(0, [], spec),
    emit(definitions, comment(specifications)),
    (   { Goals = [_-goal(_, Goal)|_] }
    ->  refuse(goal(Goal))
    ;   { Goals = [_-query(Source, _)|_] ; memberchk(halted(_), Probes), Source = halted/1 }
    ->  refuse(proposition(Source))
    ;   []
    ),
    probes(Probes),
    foldl(proposition, Propositions, Tests, Pairs),
    { list_to_assoc(Pairs, Meanings) },
    set_field(propositions, Meanings),
    assumption_sets(Normals, Sets),
    foldl(specification(Sets), Specs, Normals),
    no_error.

probes(Probes) -->
    field(visits, Visits),
    { keysort(Visits, Sorted),
      group_pairs_by_key(Sorted, Groups),
      list_to_assoc(Groups, ByNode),
      maplist(probe(ByNode), Probes, Raws)
    },
    foldl(share(visited), Raws, Terms),
    { compound_name_arguments(Table, probes, Terms) },
    set_field(probes, Table).

probe(ByNode, probe(Ids, Statuses), or(Tests)) :-
    findall(Test,
            ( member(Id, Ids),
              get_assoc(Id, ByNode, Visits),
              member(Ticked-Status, Visits),
              (   Statuses = [Only]
              ->  Test = and([Ticked, Status = symbol(Only)])
              ;   Test = Ticked
              )
            ),
            Tests).

proposition(Proposition, Test, Proposition-Term) -->
    evaluate(true, Test, Term).

%   SMV's fairness holds for a whole model. So a frozen variable picks the assumptions in force,
%   0 standing for none, and each CTL specification speaks of the runs with its own.

assumption_sets(Normals, Sets) -->
    { convlist(ctl_assumptions, Normals, All),
      list_to_set(All, Distinct),
      length(Distinct, Count)
    },
    (   { Count =:= 0 }
    ->  { Sets = none }
    ;   declare(control, assumptions, range(0, Count), Choice),
        emit(transition, next(Choice, Choice)),
        { numlist(1, Count, Numbers) },
        foldl(assumption_set(Choice), Numbers, Distinct),
        { Sets = sets(Choice, Distinct) }
    ).

ctl_assumptions(specification(ctl, _, Fairness), Fairness) :-
    Fairness \== [].

assumption_set(Choice, Number, Fairness) -->
    foldl(assumption(Choice = Number), Fairness).

assumption(InForce, Proposition) -->
    formula(Proposition, Term),
    emit(specifications, claim('FAIRNESS', binary(->, InForce, Term))).

specification(Sets, Spec, Normal) -->
    (   { Normal = specification(ltl, _, _) }
    ->  map_propositions(as_variable, Normal, specification(Logic, Formula, Fairness))
    ;   { Normal = specification(Logic, Formula, Fairness) }
    ),
    formula(Formula, Plain),
    assuming(Logic, Fairness, Sets, Plain, Term),
    {   Spec = named(Name, _)
    ->  stem(Name, Stem)
    ;   Stem = Logic
    },
    claim(Logic, Stem, Spec, Term).

%   For LTL, NuSMV expands a proposition into gates, which is slow and reports divisions by zero
%   that a test excludes.

as_variable(Proposition, variable(Proposition)) -->
    lookup(propositions, Proposition, Term),
    tie(holds, Term, Variable),
    store(propositions, variable(Proposition), Variable).

assuming(invariant, _, _, Term, Term) -->
    [].
assuming(ltl, Fairness, _, Plain, Term) -->
    (   { Fairness == [] }
    ->  { Term = Plain }
    ;   { maplist(again_and_again, Fairness, Assumptions) },
        formula(and(Assumptions), Fair),
        { Term = binary(->, Fair, Plain) }
    ).
assuming(ctl, Fairness, Sets, Plain, Term) -->
    {   Sets = sets(Choice, Distinct)
    ->  once(( nth1(Number, Distinct, Each), Each == Fairness ; Number = 0 )),
        Term = binary(->, Choice = Number, Plain)
    ;   Term = Plain
    }.

again_and_again(Proposition, always(0, inf, eventually(0, inf, Proposition))).

no_error -->
    field(faults, Reversed),
    (   { Reversed == [] }
    ->  []
    ;   { reverse(Reversed, Faults) },
        define(run_time_error, or(Faults), Error),
        claim(invariant, no_error, 'no tick raises an error', not(Error))
    ).

claim(Logic, Stem, Remark, Term) -->
    fresh_name(Stem, Name),
    { keyword(Logic, Keyword),
      format(atom(Heading), '~w NAME ~w :=', [Keyword, Name])
    },
    emit(specifications, remark(Remark)),
    emit(specifications, claim(Heading, Term)).

keyword(invariant, 'INVARSPEC').
keyword(ltl, 'LTLSPEC').
keyword(ctl, 'CTLSPEC').

%   An operand that a definition uses twice is translated twice, so that it counts towards the
%   limit on the size of the model.

formula(Formula, Term) -->
    count_work(1),
    (   { Formula = prop(Proposition) }
    ->  lookup(propositions, Proposition, Term)
    ;   { operator(Formula, Operands, Term, Terms) }
    ->  foldl(formula, Operands, Terms)
    ;   { once(definition(Formula, Definition)) },
        formula(Definition, Term)
    ).

operator(not(F),                  [F],    not(A),                 [A]).
operator(and(Fs),                 Fs,     and(As),                As).
operator(or(Fs),                  Fs,     or(As),                 As).
operator(implies(F, G),           [F, G], binary(->, A, B),       [A, B]).
operator(iff(F, G),               [F, G], binary(<->, A, B),      [A, B]).
operator(next(F),                 [F],    unary('X', A),          [A]).
operator(previous(F),             [F],    unary('Y', A),          [A]).
operator(weak_previous(F),        [F],    unary('Z', A),          [A]).
operator(until(0, inf, F, G),     [F, G], binary('U', A, B),      [A, B]).
operator(release(0, inf, F, G),   [F, G], binary('V', A, B),      [A, B]).
operator(since(0, inf, F, G),     [F, G], binary('S', A, B),      [A, B]).
operator(triggered(0, inf, F, G), [F, G], binary('T', A, B),      [A, B]).
operator(au(F, G),                [F, G], path_until('A', A, B),  [A, B]).
operator(eu(F, G),                [F, G], path_until('E', A, B),  [A, B]).
operator(Formula,                 [F],    unary(Operator, A),     [A]) :-
    (   Formula =.. [Name, F]
    ->  upcase_atom(Name, Operator)
    ;   Formula =.. [Name, Low, High, F],
        letter(Name, Letter),
        (   High == inf
        ->  Low == 0,
            Operator = Letter
        ;   format(atom(Operator), '~w [~d, ~d]', [Letter, Low, High])
        )
    ).

letter(eventually, 'F').
letter(always, 'G').
letter(once, 'O').
letter(historically, 'H').

definition(if(C, F, G), and([implies(C, F), or([C, G])])).
definition(release(L, H, F, G), not(until(L, H, not(F), not(G)))).
definition(triggered(L, H, F, G), not(since(L, H, not(F), not(G)))).
definition(until(L, H, F, G), Definition) :-
    bounded(until, always, eventually, L, H, F, G, Definition).
definition(since(L, H, F, G), Definition) :-
    bounded(since, historically, once, L, H, F, G, Definition).
definition(Formula, Definition) :-
    Formula =.. [Name, Low, inf, F],
    Onwards =.. [Name, 0, inf, F],
    Definition =.. [Name, Low, Low, Onwards].

bounded(Until, _, Some, 0, High, F, G, and([Unbounded, InTime])) :-
    !,
    Unbounded =.. [Until, 0, inf, F, G],
    InTime =.. [Some, 0, High, G].
bounded(Until, Every, Some, Low, High, F, G, and([Meanwhile, Then])) :-
    Before is Low - 1,
    (   High == inf
    ->  Rest = inf
    ;   Rest is High - Low
    ),
    Meanwhile =.. [Every, 0, Before, F],
    Onwards =.. [Until, 0, Rest, F, G],
    Then =.. [Some, Low, Low, Onwards].
