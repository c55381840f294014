:- module(bt_verify_assumptions,
          [ search_assumptions/5,       % +Model, +Box, +Period, +Idle, -Assumptions
            vacuity_check/3,            % +Spec, -Check, -Assumption
            needs_witness/1,            % +Spec
            is_doubt/1,                 % +Assumption
            warn_of_doubts/2            % +Model, +Assumptions
          ]).
:- use_module(library(lists), [list_to_set/2, member/2]).
:- use_module(library(solution_sequences), [distinct/2]).
:- use_module('../core/library_api', [element_type/2]).
:- use_module(facts, [is_ever_changed/2]).
:- use_module(formula, [formula_operands/4, normal_specification/2, source_formula/2]).
:- use_module(hooks, [hook_leaf/3]).
:- use_module(listeners, [has_listener/1]).
:- use_module(messages, [refuse/1]).
:- use_module(reach, [is_library/1, reachable_effect/2]).
:- use_module(sandbox/box, [box_setting/2, noted/2]).
:- use_module(sandbox/tables, [doubtful_table/2]).

/** <module> What a verdict rests on

`docs/verification.md` lists the terms, and messages.pl has their wording.
*/

%!  is_doubt(+Assumption) is semidet.
%
%   True if the user has not asked for Assumption and may not expect it, so that it is a warning.

is_doubt(Assumption) :-
    functor(Assumption, Name, _),
    memberchk(Name, [ outside, not_a_fact, fresh_table, listener, no_blackboard_write, prompt_halt,
                      step_reads, never_matched, no_fair_run, never_true
                    ]).

%!  warn_of_doubts(+Model, +Assumptions:list) is det.

warn_of_doubts(Model, Assumptions) :-
    get_dict(name, Model, Name),
    forall(( member(Assumption, Assumptions), is_doubt(Assumption) ),
           print_message(warning, behavior_trees(verify_doubt(Name, Assumption)))).

%!  search_assumptions(+Model, +Box, +Period, +Idle:list, -Assumptions:list) is det.
%
%   Call when the search has ended.
%
%   @error domain_error(verifiable, step_reads(Predicate)) if a custom node has read a fact that a
%          hook which was left open can change.

search_assumptions(Model, Box, Period, Idle, Assumptions) :-
    findall(Assumption,
            ( of_hooks(Model, Box, Assumption)
            ; of_timers(Model, Period, Assumption)
            ; of_idle(Idle, Assumption)
            ; of_calls(Box, Assumption)
            ),
            All),
    list_to_set(All, Assumptions).

of_hooks(Model, Box, Assumption) :-
    box_setting(Box, hooks(open)),
    findall(Effect, reachable_effect(Model, Effect), Effects),
    (   once(hook_leaf(Model, _, _)),
        Assumption = open_hooks
    ;   once(member(writes_blackboard(Id), Effects)),
        get_dict(variables, Model, [_|_]),
        hook_leaf(Model, Id, Leaf),
        Assumption = no_blackboard_write(Leaf)
    ;   once(member(outlasts_halt(Id), Effects)),
        hook_leaf(Model, Id, Leaf),
        Assumption = prompt_halt(Leaf)
    ;   constant_input(Box, Input),
        (   Input = _:Indicator,
            memberchk(changes(Indicator), Effects)
        ->  refuse(step_reads(Input))
        ;   Assumption = step_reads(Input)
        )
    ).
of_hooks(_, Box, Assumption) :-
    box_setting(Box, hooks(called)),
    (   member(Assumption, [environment(_), unordered(_)]),
        box_setting(Box, Assumption)
    ;   box_setting(Box, stub(Definer:Name/Arity, Module:Stub)),
        Assumption = stub(Definer:Name/Arity, Module:Stub/Arity)
    ;   constant_input(Box, Input),
        (   Box:'$fact'(_, _, Input, _)
        ->  Assumption = unchanged(Input)
        ;   Assumption = not_a_fact(Input)
        )
    ;   Box:'$watched'(Reference),
        \+ ( noted(Box, matched(Matched)), Matched =@= Reference ),
        Assumption = never_matched(Reference)
    ).

constant_input(Box, Input) :-
    setof(Each, noted(Box, read(Each)), Inputs),
    member(Input, Inputs),
    \+ is_ever_changed(Box, Input),
    \+ ( Input = Module:_, is_library(Module) ).

of_timers(Model, open, open_timers) :-
    has_timer(Model).
of_timers(Model, period(Low, High), tick_period(Period)) :-
    has_timer(Model),
    ( Low == High -> Period = Low ; Period = between(Low, High) ).

has_timer(Model) :-
    get_dict(nodes, Model, Nodes),
    member(node(_, _, Kind, _, _), Nodes),
    memberchk(Kind, [wait(_), delay(_), timeout(_), cooldown(_), call_tree(_)]),
    !.

of_idle(Idle, no_overflow(Key)) :-
    member(variable(_, Key, _, _, Type, _), Idle),
    element_type(Type, Element),
    Element \= between(_, _).

of_calls(Box, outside(Indicator)) :-
    setof(Each, noted(Box, outside(Each)), Indicators),
    member(Indicator, Indicators).
of_calls(Box, outside(b_setval/2)) :-
    noted(Box, backtrackable(Variable)),
    noted(Box, read(Variable)).
of_calls(Box, Doubt) :-
    doubtful_table(Box, Doubt).
of_calls(Box, listener(Indicator)) :-
    Box:'$store'(Head, _, _, store(_, Indicator)),
    has_listener(Head).

%!  vacuity_check(+Spec, -Check, -Assumption) is nondet.
%
%   If the specification Check holds, then Spec, or a part of it, holds for want of a case.

vacuity_check(Spec, Check, Assumption) :-
    normal_specification(Spec, specification(Logic, Formula, Fairness)),
    (   Logic \== invariant,
        Fairness \== [],
        findall(P, member(prop(P), Fairness), Propositions),
        Check = fair(Propositions, ltl(false)),
        Assumption = no_fair_run(Spec)
    ;   distinct(Guarded, antecedent(Formula, Left, Guarded)),
        Check = invariant(\+ Guarded),
        Assumption = never_true(Left, Spec)
    ;   temporal_antecedent(Formula, Left, Never),
        findall(P, member(prop(P), Fairness), Propositions),
        Plain =.. [Logic, Never],
        Check = fair(Propositions, Plain),
        Assumption = never_true(Left, Spec)
    ).

temporal_antecedent(implies(Normal, _), Left, Never), Normal \= prop(_) =>
    source_formula(Normal, Left),
    Never = (\+ Left).
temporal_antecedent(always(Low, High, Formula), Left, Never) =>
    temporal_antecedent(Formula, Left, Inner),
    Never = always(Low, High, Inner).
temporal_antecedent(ag(Formula), Left, Never) =>
    temporal_antecedent(Formula, Left, Inner),
    Never = ag(Inner).
temporal_antecedent(_, _, _) =>
    fail.

% Guarded is Left after the tests that come before it, without which it may have no value.
antecedent(prop(P), Left, Guarded) =>
    left_side(P, Left, Guarded).
antecedent(implies(prop(P), _), Left, Guarded) =>
    Left-Guarded = P-P.
antecedent(not(_), _, _) =>
    fail.
antecedent(Formula, Left, Guarded) =>
    formula_operands(Formula, Operands, _, _),
    member(Operand, Operands),
    antecedent(Operand, Left, Guarded).

left_side(implies(P, _), Left, Guarded) =>
    Left-Guarded = P-P.
left_side((P, Q), Left, Guarded) =>
    (   left_side(P, Left, Guarded)
    ;   left_side(Q, Left, Inner),
        Guarded = (P, Inner)
    ).
left_side(_, _, _) =>
    fail.

%!  needs_witness(+Spec) is semidet.
%
%   True if Spec may hold because some run exists, and not only because of what all runs do.

needs_witness(Spec) :-
    normal_specification(Spec, specification(ctl, Formula, _)),
    once(is_existential(Formula, true)).

is_existential(prop(_), _) =>
    fail.
is_existential(Formula, IsPositive) =>
    functor(Formula, Name, _),
    (   IsPositive == true,
        memberchk(Name, [ex, ef, eg, eu])
    ;   IsPositive == false,
        memberchk(Name, [ax, af, ag, au])
    ;   formula_operands(Formula, Operands, _, _),
        member(Operand, Operands),
        polarity(Formula, Operand, IsPositive, Inner),
        is_existential(Operand, Inner)
    ).

polarity(Formula, Operand, Outer, Inner) :-
    (   ( Formula = not(_) ; Formula = implies(Left, _), Left == Operand )
    ->  ( Outer == true -> Inner = false ; Inner = true )
    ;   ( Formula = iff(_, _) ; Formula = if(_, _, _) )
    ->  member(Inner, [true, false])
    ;   Inner = Outer
    ).
