:- module(bt_verify_lowering,
          [ lower_specifications/4      % +Normals, -Specifications, -Formulas, -Atoms
          ]).
:- use_module(library(apply), [foldl/5]).
:- use_module(library(assoc), [assoc_to_list/2, empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(pairs), [pairs_values/2, transpose_pairs/2]).
:- use_module(formula, [formula_operands/4]).

/** <module> Formulas in the few operators that the search knows
*/

%!  lower_specifications(+Normals, -Specifications, -Formulas, -Atoms) is det.
%
%   Atoms are the distinct propositions of the specifications Normals, and Formulas their distinct
%   subformulas: `atom(I)`, `not(F)`, `and(Fs)`, `or(Fs)`, `until(L, H, F, G)`, `since(L, H, F, G)`,
%   `ex(F)`, `eu(F, G)` or `eg(F)`. Both are referred to by position, from 0. Each of Specifications
%   is `specification(Logic, Formula, FairnessAtoms)`.

lower_specifications(Normals, Specifications, Formulas, Atoms) :-
    empty_numbering(Empty),
    foldl(lower_specification, Normals, Specifications,
          tables(Empty, Empty), tables(FormulaTable, AtomTable)),
    numbered(FormulaTable, Formulas),
    numbered(AtomTable, Atoms).

lower_specification(Normal, specification(Logic, Id, Assumptions)) -->
    { simplest(Normal, specification(Logic, Formula, Fairness)) },
    lower(Formula, Id),
    foldl(atom_number_of, Fairness, Assumptions).

% An invariant needs no edges, and its counterexamples are found early.
simplest(Specification, Simplest) :-
    (   invariant_of(Specification, P)
    ->  Simplest = specification(invariant, prop(P), [])
    ;   Simplest = Specification
    ).

invariant_of(specification(invariant, prop(P), _), P).
invariant_of(specification(ltl, always(0, inf, prop(P)), []), P).
invariant_of(specification(ctl, ag(prop(P)), []), P).

lower(Formula, Id) -->
    (   { Formula = lowered(Id) }
    ->  []
    ;   { Formula = prop(_) }
    ->  atom_number_of(Formula, Atom),
        formula_number(atom(Atom), Id)
    ;   { formula_operands(Formula, Operands, Numbered, Ids) },
        foldl(lower, Operands, Ids),
        (   { formula_operands(Formula, _, Shape, Marked),
              definition(Shape, Definition)
            }
        ->  { marked(Ids, Marked) },
            lower(Definition, Id)
        ;   formula_number(Numbered, Id)
        )
    ).

% A definition may use an operand twice, so it is given them already lowered.
marked([], []).
marked([Id|Ids], [lowered(Id)|Marked]) :-
    marked(Ids, Marked).

definition(implies(F, G),         or([not(F), G])).
definition(iff(F, G),             if(F, G, not(G))).
definition(if(C, F, G),           or([and([C, F]), and([not(C), G])])).
definition(next(F),               eventually(1, 1, F)).
definition(eventually(L, H, F),   until(L, H, and([]), F)).
definition(always(L, H, F),       not(eventually(L, H, not(F)))).
definition(release(L, H, F, G),   not(until(L, H, not(F), not(G)))).
definition(previous(F),           once(1, 1, F)).
definition(weak_previous(F),      historically(1, 1, F)).
definition(once(L, H, F),         since(L, H, and([]), F)).
definition(historically(L, H, F), not(once(L, H, not(F)))).
definition(triggered(L, H, F, G), not(since(L, H, not(F), not(G)))).
definition(ax(F),                 not(ex(not(F)))).
definition(ef(F),                 eu(and([]), F)).
definition(ag(F),                 not(ef(not(F)))).
definition(af(F),                 not(eg(not(F)))).
definition(au(F, G),              not(or([eu(not(G), and([not(F), not(G)])), eg(not(G))]))).

formula_number(Formula, Id, tables(Formulas0, Atoms), tables(Formulas, Atoms)) :-
    number_of(Formula, Id, Formulas0, Formulas).

atom_number_of(prop(P), Id, tables(Formulas, Atoms0), tables(Formulas, Atoms)) :-
    number_of(P, Id, Atoms0, Atoms).

empty_numbering(0-Ids) :-
    empty_assoc(Ids).

number_of(Key, Id, Count0-Ids0, Count-Ids) :-
    (   get_assoc(Key, Ids0, Id)
    ->  Count-Ids = Count0-Ids0
    ;   Id = Count0,
        Count is Count0 + 1,
        put_assoc(Key, Ids0, Id, Ids)
    ).

numbered(_-Ids, Keys) :-
    assoc_to_list(Ids, Pairs),
    transpose_pairs(Pairs, ById),
    pairs_values(ById, Keys).
