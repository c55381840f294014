:- module(bt_smv_terms,
          [ simplified/2,               % +Raw, -Term
            term_type/2,                % +Term, -Type
            term_bounds/3,              % +Term, -Low, -High
            type_values/2,              % +Type, -Values
            type_size/2,                % +Type, -Size
            is_constant/1               % +Term
          ]).
:- use_module(library(apply), [exclude/3, maplist/3, partition/4]).
:- use_module(library(lists), [last/2, numlist/3]).
:- use_module(library(ordsets), [ord_disjoint/2, ord_subset/2, ord_union/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../core/library_api', [interval_hull/2, operation_interval/3]).

/** <module> SMV expressions, simplified as they are made

A term is one of:

  - `true`, `false`, an integer, or `symbol(Name)`
  - name(Name, Type), a variable or a definition
  - not(A), and(As), or(As), A = B, A < B, A =< B, in(A, Constants)
  - cases(TestsAndValues, Else), over pairs `Test-Value`
  - arithmetic(Operator, Operands, Low, High), with the bounds of its value
  - narrowed(A, Type), which is A in a place where it is known to be of Type

A type is `boolean`, `range(Low, High)` or `set(Constants)`. The types let most range checks be
decided here, so that they do not clutter the model.
*/

%!  simplified(+Raw, -Term) is det.
%
%   A raw term has not been simplified yet. Its arithmetic is written as in SMV (`A + B`, `A mod B`,
%   `min(A, B)`), and it may also use `A \= B`, `within(A, Type)` and `at_least(Quorum, Tests)`.

simplified(Raw, Term), atomic(Raw) => Term = Raw.
simplified(name(Name, Type), Term) => Term = name(Name, Type).
simplified(symbol(Name), Term) => Term = symbol(Name).
simplified(Raw, Term), rule(Raw, Simple) => Term = Simple.
simplified(Raw, Term) => Term = Raw.

rule(not(A0), Term) :-
    simplified(A0, A),
    negation(A, Term).
rule(and(Raws), Term) :-
    junction(and, true, false, Raws, Term).
rule(or(Raws), Term) :-
    junction(or, false, true, Raws, Term).
rule(at_least(Quorum, Raws), Term) :-
    maplist(simplified, Raws, All),
    partition(==(true), All, Trues, Others),
    exclude(==(false), Others, Open),
    length(Trues, Certain),
    Needed is Quorum - Certain,
    quorum(Needed, Open, Raw),
    simplified(Raw, Term).
rule(A \= B, Term) :-
    rule(not(A = B), Term).
rule(A0 = B0, Term) :-
    maplist(simplified, [A0, B0], [A, B]),
    equality(A, B, Term).
rule(A0 < B0, Term) :-
    maplist(simplified, [A0, B0], [A, B]),
    order(<, A, B, Term).
rule(A0 =< B0, Term) :-
    maplist(simplified, [A0, B0], [A, B]),
    order(=<, A, B, Term).
rule(within(A0, Type), Term) :-
    simplified(A0, A),
    membership(Type, A, Term).
rule(cases(Pairs0, Else0), Term) :-
    live_cases(Pairs0, Else0, Pairs, Else),
    choice(Pairs, Else, Term).
rule(Raw, Term) :-
    compound_name_arguments(Raw, Operator, Raws),
    memberchk(Operator, [+, -, *, /, mod, min, max, abs]),
    maplist(simplified, Raws, Operands),
    arithmetic(Operator, Operands, Term).

quorum(1, Tests, or(Tests)) :- !.
quorum(Needed, Tests, Raw) :-
    length(Tests, Count),
    (   Needed =:= Count
    ->  Raw = and(Tests)
    ;   Raw = (Needed =< arithmetic(count, Tests, 0, Count))
    ).

negation(true, false) :- !.
negation(false, true) :- !.
negation(not(A), A) :- !.
negation(A < B, B =< A) :- !.
negation(A =< B, B < A) :- !.
negation(A, not(A)).

junction(Name, Neutral, Decisive, Raws, Term) :-
    maplist(simplified, Raws, All),
    exclude(==(Neutral), All, Operands),
    (   memberchk(Decisive, Operands)
    ->  Term = Decisive
    ;   Operands == []
    ->  Term = Neutral
    ;   Operands = [Only]
    ->  Term = Only
    ;   Term =.. [Name, Operands]
    ).

equality(A, B, true) :- A == B, !.
equality(A, B, Term) :- is_constant(A), \+ is_constant(B), !, equality(B, A, Term).
equality(A, true, A) :- !.
equality(A, false, Term) :- !, negation(A, Term).
equality(A, B, false) :- term_type(A, TypeA), term_type(B, TypeB), disjoint(TypeA, TypeB), !.
equality(A, B, A = B).

disjoint(set(As), set(Bs)) :-
    !,
    ord_disjoint(As, Bs).
disjoint(TypeA, TypeB) :-
    type_interval(TypeA, LowA-HighA),
    type_interval(TypeB, LowB-HighB),
    max(LowA, LowB) > min(HighA, HighB).

order(Relation, A, B, Term) :-
    term_bounds(A, LowA, HighA),
    term_bounds(B, LowB, HighB),
    (   call(Relation, HighA, LowB)
    ->  Term = true
    ;   call(Relation, LowA, HighB)
    ->  Term =.. [Relation, A, B]
    ;   Term = false
    ).

membership(boolean, _, true).
membership(range(Low, High), A, Term) :-
    simplified(and([Low =< A, A =< High]), Term).
membership(set(Members), A, Term) :-
    term_type(A, Type),
    (   Type = set(Values),
        ord_subset(Values, Members)
    ->  Term = true
    ;   disjoint(Type, set(Members))
    ->  Term = false
    ;   Members = [Only]
    ->  Term = (A = Only)
    ;   Term = in(A, Members)
    ).

live_cases([], Else0, [], Else) :-
    simplified(Else0, Else).
live_cases([Test0-Value0|Pairs0], Else0, Pairs, Else) :-
    simplified(Test0, Test),
    (   Test == true
    ->  live_cases([], Value0, Pairs, Else)
    ;   Test == false
    ->  live_cases(Pairs0, Else0, Pairs, Else)
    ;   simplified(Value0, Value),
        live_cases(Pairs0, Else0, Rest, Else),
        (   Rest == [], Value == Else
        ->  Pairs = []
        ;   Pairs = [Test-Value|Rest]
        )
    ).

choice([], Else, Else) :- !.
choice([Test-true], Else, Term) :- !, simplified(or([Test, Else]), Term).
choice([Test-false], Else, Term) :- !, simplified(and([not(Test), Else]), Term).
choice([Test-Value], false, Term) :- !, simplified(and([Test, Value]), Term).
choice(Pairs, Else, cases(Pairs, Else)).

arithmetic(+, [A, 0], A) :- !.
arithmetic(+, [0, A], A) :- !.
arithmetic(-, [A, 0], A) :- !.
arithmetic(*, [A, 1], A) :- !.
arithmetic(mod, [A, B], Term) :- maplist(integer, [A, B]), B =\= 0, !, Term is A rem B.
arithmetic(Operator, Operands, Term) :-
    maplist(term_interval, Operands, Intervals),
    prolog_operator(Operator, Same),
    operation_interval(Same, Intervals, Low-High),
    (   Low =:= High
    ->  Term = Low
    ;   Term = arithmetic(Operator, Operands, Low, High)
    ).

term_interval(Term, Low-High) :-
    term_bounds(Term, Low, High).

%   SMV divides as C does.

prolog_operator(/, //) :- !.
prolog_operator(mod, rem) :- !.
prolog_operator(Operator, Operator).

%!  is_constant(+Term) is semidet.

is_constant(Term) :- atomic(Term), !.
is_constant(symbol(_)).

%!  term_type(+Term, -Type) is det.
%
%   Type holds every value that Term can take.

term_type(Term, set([Term])) :- integer(Term), !.
term_type(symbol(Name), set([symbol(Name)])) :- !.
term_type(name(_, Type), Type) :- !.
term_type(narrowed(_, Type), Type) :- !.
term_type(arithmetic(_, _, Low, High), range(Low, High)) :- !.
term_type(cases(Pairs, Else), Type) :-
    !,
    pairs_values(Pairs, Values),
    maplist(term_type, [Else|Values], Types),
    type_union(Types, Type).
term_type(_, boolean).

type_union([boolean|_], boolean) :-
    !.
type_union(Types, set(Union)) :-
    maplist(set_members, Types, Sets),
    !,
    ord_union(Sets, Union).
type_union(Types, range(Low, High)) :-
    maplist(type_interval, Types, Intervals),
    interval_hull(Intervals, Low-High).

set_members(set(Members), Members).

%!  term_bounds(+Term, -Low:integer, -High:integer) is semidet.
%
%   Fails unless Term is an integer expression.

term_bounds(Term, Low, High) :-
    term_type(Term, Type),
    type_interval(Type, Low-High).

type_interval(range(Low, High), Low-High).
type_interval(set([Low|Members]), Low-High) :-
    integer(Low),
    last([Low|Members], High).

%!  type_values(+Type, -Values:list) is det.

type_values(boolean, [false, true]).
type_values(range(Low, High), Values) :- numlist(Low, High, Values).
type_values(set(Values), Values).

%!  type_size(+Type, -Size:integer) is det.

type_size(boolean, 2).
type_size(range(Low, High), Size) :- Size is High - Low + 1.
type_size(set(Values), Size) :- length(Values, Size).
