:- module(smv_machine,
          [ smv_run/3                   % +Tree, +Count, -States
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2, put_assoc/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module('../../../prolog/behavior_trees/core/model', [tree_model/2]).
:- use_module('../../../prolog/behavior_trees/smv', []).

/** <module> Step through an SMV model, so that the translation is tested without NuSMV too
*/

%!  smv_run(+Tree, +Count, -States:list(assoc)) is det.
%
%   States are the first Count states of the run in which every timer expires as soon as it can.
%   Each maps the model's names to their values, and `no_error` to the truth of that invariant.

smv_run(Tree, Count, States) :-
    tree_model(Tree, Model),
    bt_smv:model_items(Model, Items),
    findall(Name-Value, ( member(_-variable(Name, Type), Items), any_value(Type, Value) ), Pairs),
    list_to_assoc([no_error-true|Pairs], Blank),
    foldl(define, Items, Blank, Defined),
    foldl(assign(init, Defined), Items, Blank, First),
    length(States, Count),
    foldl(step(Items), States, First, _).

any_value(boolean, true).
any_value(range(Low, _), Low).
any_value(set([Value|_]), Value).

step(Items, State, Start, Next) :-
    foldl(define, Items, Start, State),
    foldl(assign(next, State), Items, Start, Next).

define(_-Item, State0, State) :-
    (   (   Item = definition(Name, Term)
        ;   Item = claim('INVARSPEC NAME no_error :=', Term),
            Name = no_error
        )
    ->  value(State0, Term, Value),
        put_assoc(Name, State0, Value, State)
    ;   State = State0
    ).

assign(When, Before, _-Item, State0, State) :-
    (   Item =.. [When, name(Name, _), Term]
    ->  value(Before, Term, Value),
        put_assoc(Name, State0, Value, State)
    ;   State = State0
    ).

% The simplifier trusts the types and bounds in the terms, so they are checked here.
value(State, name(Name, Type), Value) => get_assoc(Name, State, Value), is_of(Type, Value).
value(State, narrowed(Term, Type), Value) => value(State, Term, Value), is_of(Type, Value).
value(State, arithmetic(Operator, Terms, Low, High), Value) =>
    maplist(value(State), Terms, Operands),
    arithmetic(Operator, Operands, Value),
    is_of(range(Low, High), Value).
value(State, cases(Pairs, Else), Value) =>
    once(( member(Test-Term, Pairs), holds(State, Test) ; Term = Else )),
    value(State, Term, Value).
value(_, symbol(Name), Value) => Value = symbol(Name).
value(_, Term, Value), atomic(Term) => Value = Term.
value(State, Test, Value) => ( test(Test, State) -> Value = true ; Value = false ).

holds(State, Term) :-
    value(State, Term, Value),
    Value == true.

test(not(Term), State) => \+ holds(State, Term).
test(and(Terms), State) => forall(member(Term, Terms), holds(State, Term)).
test(or(Terms), State) => member(Term, Terms), holds(State, Term).
test(in(Term, Members), State) => value(State, Term, Value), memberchk(Value, Members).
test(Comparison, State) =>
    Comparison =.. [Relation|Terms],
    maplist(value(State), Terms, [Left, Right]),
    call(Relation, Left, Right).

arithmetic(count, Truths, Value) => include(==(true), Truths, Trues), length(Trues, Value).
arithmetic(/, [A, B], Value) => Value is A // B.
arithmetic(mod, [A, B], Value) => Value is A rem B.
arithmetic(Operator, Operands, Value) => Sum =.. [Operator|Operands], Value is Sum.

is_of(boolean, Value) :- must_be(boolean, Value).
is_of(range(Low, High), Value) :- must_be(between(Low, High), Value).
is_of(set(Members), Value) :- must_be(oneof(Members), Value).
