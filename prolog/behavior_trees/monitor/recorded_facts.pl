:- module(bt_monitor_recorded_facts,
          [ with_recorded_facts/4,      % +Spec, +Goals, +Ticks, :Goal
            change_facts/2              % +Facts, +Events
          ]).
:- use_module(library(error), [permission_error/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../trace/facts', [fact_heads/2]).
:- use_module(questions, [question_goal/2]).

/** <module> The facts of a recording, for the goals of a specification

They stand in for the present ones inside snapshot/1, so nothing outlasts the check, and other
threads see nothing of it.
*/

:- meta_predicate with_recorded_facts(+, +, +, 1).

%!  with_recorded_facts(+Spec, +Goals:list, +Ticks:list, :Goal) is det.
%
%   Calls Goal with one more argument, for change_facts/2. The recorded predicates start empty.

with_recorded_facts(Spec, Goals, Ticks, Goal) :-
    (   Ticks = [tick(_, _, Events)|_],
        sub_term(Part, Spec),
        subsumes_term(goal(_), Part)
    ->  ( memberchk(facts(Predicates), Events) -> true ; Predicates = [] ),
        fact_heads(user:Predicates, Heads),
        forall(question_goal(Goals, Asked), must_be_recorded(Asked, Heads)),
        findall(Module:(Head :- Body),
                ( member(Module:Head, Heads), clause(Module:Head, Body), Body \== true ),
                Rules),
        snapshot(( forall(member(Head, Heads), retractall(Head)),
                   call(Goal, facts(Heads, Rules))
                 ))
    ;   call(Goal, none)
    ).

% What a rule calls in its turn is not looked into.
must_be_recorded(Goal, Heads) :-
    strip_module(Goal, _, Plain),
    (   (   predicate_property(Goal, dynamic)
        ->  predicate_property(Goal, implementation_module(Module)),
            \+ memberchk(Module:Plain, Heads)
        ;   Heads == [],
            \+ predicate_property(Goal, system)
        )
    ->  throw(error(existence_error(recorded_facts, Plain),
                    context(_, 'record them with the trace option facts(Predicates)')))
    ;   true
    ).

%!  change_facts(+Facts, +Events:list) is det.

change_facts(none, _).
change_facts(facts(Heads, Rules), Events) :-
    forall(member(Event, Events), change(Event, Heads, Rules)).

change(fact(Clause), Heads, Rules) =>
    change(asserted(Clause), Heads, Rules).
change(asserted(Clause), Heads, Rules) =>
    must_be_harmless(Clause, Heads, Rules),
    assertz(Clause).
change(retracted(Module:Clause), Heads, Rules) =>
    must_be_harmless(Module:Clause, Heads, Rules),
    ( Clause = (_ :- _) -> Whole = Clause ; Whole = (Clause :- true) ),
    copy_term(Whole, (Head :- _)),
    (   clause(Module:Head, _, Reference),
        clause(Module:FoundHead, FoundBody, Reference),
        (FoundHead :- FoundBody) =@= Whole
    ->  erase(Reference)
    ;   true
    ).
change(_, _, _) =>
    true.

% A trace may come from a file, and must not bring along code to be run.
must_be_harmless(Clause, Heads, Rules) :-
    (   member(Known, Heads),
        subsumes_term(Known, Clause)
    ->  true
    ;   member(Rule, Rules),
        Rule =@= Clause
    ->  true
    ;   permission_error(replay, clause, Clause)
    ).
