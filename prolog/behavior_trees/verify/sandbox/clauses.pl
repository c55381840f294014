:- module(bt_verify_clauses,
          [ program_clause/2            % +Head, -Clause
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [append/3, member/2, same_length/2]).
:- use_module(library(prolog_code), [comma_list/2]).

/** <module> The clauses of a predicate, exactly as they run
*/

%!  program_clause(+Head, -Clause) is nondet.
%
%   Clause is `Plain :- Body`, or `?=>(Plain, Body)` for a rule with single sided unification, whose
%   commit is then a cut in Body. Head is `Module:General`, and stays unbound.

program_clause(Module:General, Clause) :-
    nth_clause(Module:General, _, Reference),
    decompiled(Module, Reference, Head, Body),
    (   predicate_property(Module:General, ssu)
    ->  rule(Module:_, Rule, Reference),
        committed(Rule, Module:Head, Body, Committed),
        Clause = ?=>(Head, Committed)
    ;   Clause = (Head :- Body)
    ).

% The compiler moves a leading `Argument = Term` into the head, and clause/2 then loses some later
% uses of Argument. The frame's slots, as the debugger sees them, tie those to the head again.
decompiled(Module, Reference, Head, Body) :-
    '$clause'(Module:Qualified, Body, Reference, Slots),
    strip_module(Qualified, _, Head),
    (   is_list(Slots)
    ->  maplist(tie_slot(Head), Slots)
    ;   true
    ).

tie_slot(Head, Slot = Value) :-
    Position is Slot + 1,
    (   compound(Head),
        arg(Position, Head, Argument)
    ->  Argument = Value
    ;   true
    ).

committed(((_, Guard) => _), Module:Head, Body, Committed) =>
    comma_list(Guard, Written),
    same_length(Written, Tests),
    comma_list(Body, Goals),
    once(append(Tests, Rest, Goals)),
    (   predicate_property(Module:Head, dynamic)
    ->  Kept = Tests
    ;   unmoved(Tests, Head, Kept)
    ),
    append(Kept, [!|Rest], All),
    comma_list(Committed, All).
committed((_ => _), _, Body, Committed) =>
    Committed = (!, Body).
committed(_, _, Body, Committed) =>
    Committed = Body.

% In the head, where the compiler puts it, such a unification is single sided too.
unmoved([Test|Tests], Head, Kept) :-
    subsumes_term(_ = _, Test),
    Test = (Left = Right),
    member(Variable-Term, [Left-Right, Right-Left]),
    var(Variable),
    nonvar(Term),
    arg(_, Head, Argument),
    Argument == Variable,
    unify_with_occurs_check(Variable, Term),
    !,
    unmoved(Tests, Head, Kept).
unmoved(Tests, _, Tests).
