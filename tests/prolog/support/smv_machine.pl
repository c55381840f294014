:- module(smv_machine,
          [ smv_run/4,                  % +Tree, +Options, +Count, -States
            smv_invariants/4            % +Tree, +Options, -Verdicts, -Safety
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, include/3, maplist/2, maplist/3, maplist/4]).
:- use_module(library(assoc), [assoc_to_list/2, get_assoc/3, list_to_assoc/2]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../../prolog/behavior_trees/core/model', [tree_model/2]).
:- use_module('../../../prolog/behavior_trees/smv', []).
:- use_module('../../../prolog/behavior_trees/verify/period', [period_option/2]).

/** <module> Run and search an SMV model, so that the translation is tested without NuSMV too

In a tick, each name is a term `slot(Value, Definition)`. Value is bound when it is first needed, so
a search branches only on the choices that matter. A variable has no Definition.
*/

%!  smv_run(+Tree, +Options, +Count, -States:list(assoc)) is det.
%
%   States are the first Count states of the run in which every timer expires as soon as it can.
%   Each maps the model's names to their values, and `no_error` to the truth of that invariant.

smv_run(Tree, Options, Count, States) :-
    machine(Tree, Options, Machine),
    once(initial_state(Machine, First)),
    length(States, Count),
    foldl(whole_tick(Machine), States, First, _).

whole_tick(Machine, State, Start, Next) :-
    tick(Machine, Start, Tick),
    assoc_to_list(Tick.names, Named),
    pairs_keys_values([no_error-Tick.safe|Named], Names, Terms),
    once(maplist(maplist(value), [Terms, Tick.next], [Values, Next])),
    pairs_keys_values(Pairs, Names, Values),
    list_to_assoc(Pairs, State).

%!  smv_invariants(+Tree, +Options, -Verdicts:list, -Safety) is det.
%
%   Verdicts has `holds` or `violated` for each invariant of Tree, by a search of all the model's
%   states. Safety is the verdict on there being no run-time error.

smv_invariants(Tree, Options, Verdicts, Safety) :-
    machine(Tree, Options, Machine),
    trie_new(Seen),
    findall(State, ( initial_state(Machine, State), trie_insert(Seen, State) ), States),
    maplist(holds_so_far, [_|Machine.invariants], Start),
    search(States, Machine, Seen, Start, [Safety|Verdicts]).

holds_so_far(_, holds).

search([], _, _, Verdicts, Verdicts).
search([State|Waiting], Machine, Seen, Verdicts0, Verdicts) :-
    tick(Machine, State, Tick),
    maplist(verdict, [Tick.safe|Tick.invariants], Verdicts0, Verdicts1),
    get_dict(next, Tick, Terms),
    findall(Next, ( maplist(value, Terms, Next), trie_insert(Seen, Next) ), All, Waiting),
    search(All, Machine, Seen, Verdicts1, Verdicts).

verdict(Claim, Before, After) :-
    ( Before == holds, \+ value(Claim, false) -> After = holds ; After = violated ).

machine(Tree, Options, Machine) :-
    tree_model(Tree, Model),
    period_option(Options, Period),
    bt_smv:model_items(Model, Period, Sections),
    findall(Name-name(slot(_, _), Type), member(_-variable(Name, Type), Sections), Variables),
    findall(Name-name(slot(_, _), any), member(definitions-definition(Name, _), Sections), Defined),
    append(Variables, Defined, Pairs),
    list_to_assoc(Pairs, Names),
    findall(Name-Term, member(_-definition(Name, Term), Sections), Definitions),
    maplist(define(Names), Definitions),
    findall(Variable-Term, member(_-next(Variable, Term), Sections), Steps),
    pairs_keys_values(Steps, State, Next),
    maplist(initial_term(Sections), State, Initial),
    findall(Term, ( invariant(Sections, Name, Term), Name \== "no_error" ), Invariants),
    ( invariant(Sections, "no_error", Safe) -> true ; Safe = true ),
    with_slots(Names, [State, Initial, Next, Invariants, Safe], [S, I, N, Claims, NoError]),
    Machine = machine{names:Names, state:S, initial:I, next:N, invariants:Claims, safe:NoError}.

define(Names, Name-Term) :-
    get_assoc(Name, Names, name(slot(_, Definition), _)),
    with_slots(Names, Term, Definition).

with_slots(Names, Term0, Term) :-
    mapsubterms(slot_of(Names), Term0, Term).

slot_of(Names, name(Name, Type), name(Slot, Type)) :-
    get_assoc(Name, Names, name(Slot, _)).

initial_term(Sections, Variable, Term) :-
    ( memberchk(_-init(Variable, Found), Sections) -> Term = Found ; Term = Variable ).

invariant(Sections, Name, Term) :-
    member(_-claim(Heading, Term), Sections),
    split_string(Heading, " ", "", ["INVARSPEC", _, Name, _]).

initial_state(Machine, State) :-
    copy_term(Machine.initial, Terms),
    maplist(value, Terms, State).

tick(Machine, State, Tick) :-
    copy_term(Machine, Tick),
    maplist(starts_with, Tick.state, State).

starts_with(name(slot(Value, _), Type), Value) :-
    is_of(Type, Value).

% The simplifier trusts the types and bounds in the terms, so they are checked here.
value(name(slot(Known, Definition), Type), Value) =>
    (   nonvar(Known)
    ->  true
    ;   var(Definition)
    ->  any_value(Type, Known)
    ;   value(Definition, Known)
    ),
    is_of(Type, Known),
    Value = Known.
value(narrowed(Term, Type), Value) => value(Term, Value), is_of(Type, Value).
value(arithmetic(Operator, Terms, Low, High), Value) =>
    maplist(value, Terms, Operands),
    arithmetic(Operator, Operands, Value),
    is_of(range(Low, High), Value).
value(cases([], Else), Value) => value(Else, Value).
value(cases([Test-Then|Pairs], Else), Value) =>
    value(Test, Truth),
    ( Truth == true -> value(Then, Value) ; value(cases(Pairs, Else), Value) ).
value(not(Term), Value) => value(cases([Term-false], true), Value).
value(and([]), Value) => Value = true.
value(and([Term|Terms]), Value) => value(cases([Term-and(Terms)], false), Value).
value(or([]), Value) => Value = false.
value(or([Term|Terms]), Value) => value(cases([Term-true], or(Terms)), Value).
value(in(Term, Members), Value) => value(Term, Found), truth(memberchk(Found, Members), Value).
value(symbol(Name), Value) => Value = symbol(Name).
value(Term, Value), atomic(Term) => Value = Term.
value(Comparison, Value) =>
    Comparison =.. [Relation|Terms],
    maplist(value, Terms, [Left, Right]),
    truth(call(Relation, Left, Right), Value).

:- meta_predicate truth(0, ?).

truth(Goal, Truth) :-
    ( Goal -> Truth = true ; Truth = false ).

any_value(boolean, Value) :- member(Value, [true, false]).
any_value(range(Low, High), Value) :- between(Low, High, Value).
any_value(set(Members), Value) :- member(Value, Members).

arithmetic(count, Truths, Value) => include(==(true), Truths, Trues), length(Trues, Value).
arithmetic(/, [A, B], Value) => Value is A // B.
arithmetic(mod, [A, B], Value) => Value is A rem B.
arithmetic(Operator, Operands, Value) => Sum =.. [Operator|Operands], Value is Sum.

is_of(any, _).
is_of(boolean, Value) :- must_be(boolean, Value).
is_of(range(Low, High), Value) :- must_be(between(Low, High), Value).
is_of(set(Members), Value) :- must_be(oneof(Members), Value).
