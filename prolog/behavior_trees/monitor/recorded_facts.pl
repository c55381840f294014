:- module(bt_monitor_recorded_facts,
          [ with_recorded_facts/4,      % +Spec, +Goals, +Ticks, :Goal
            change_facts/2              % +Facts, +Events
          ]).
:- use_module(library(error), [permission_error/3]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(prolog_code), [extend_goal/3]).
:- use_module('../trace/facts', [fact_heads/2]).
:- use_module('../verify/reach', [is_library/1]).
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

% A rule may well read a dynamic predicate that never changes, so there it is only a warning.
must_be_recorded(Goal, Heads) :-
    forall(( called_goal(Goal, Module:Plain), is_unrecorded(Module:Plain, Heads) ),
           throw(error(existence_error(recorded_facts, Plain),
                       context(_, 'record them with the trace option facts(Predicates)')))),
    setup_call_cleanup(trie_new(Seen),
                       forall(( reached_predicate(Goal, Seen, Head),
                                predicate_property(Head, dynamic),
                                is_unrecorded(Head, Heads)
                              ),
                              print_message(warning, behavior_trees(unrecorded_facts(Head)))),
                       trie_destroy(Seen)).

is_unrecorded(Context:Plain, Heads) :-
    (   predicate_property(Context:Plain, dynamic)
    ->  predicate_property(Context:Plain, implementation_module(Module)),
        \+ memberchk(Module:Plain, Heads)
    ;   Heads == [],
        \+ predicate_property(Context:Plain, system)
    ).

% Goal itself, and the goals that it has as arguments.
called_goal(Goal, Called) :-
    strip_module(Goal, Module, Plain),
    callable(Plain),
    Plain \= _:_,
    (   Called = Module:Plain
    ;   predicate_property(Module:Plain, meta_predicate(Modes)),
        arg(Position, Modes, Mode),
        arg(Position, Plain, Argument),
        callable(Argument),
        ( Mode == ^ -> Count = 0 ; integer(Mode), Count = Mode ),
        length(Extra, Count),
        catch(extend_goal(Module:Argument, Extra, Inner), error(_, _), fail),
        called_goal(Inner, Called)
    ).

reached_predicate(Goal, Seen, Reached) :-
    called_goal(Goal, Context:Plain),
    predicate_property(Context:Plain, implementation_module(Module)),
    \+ is_library(Module),
    functor(Plain, Name, Arity),
    functor(Head, Name, Arity),
    trie_insert(Seen, Module:Head),
    (   Reached = Module:Head
    ;   \+ predicate_property(Module:Head, number_of_rules(0)),
        catch(clause(Module:Head, Body), error(_, _), fail),
        reached_predicate(Module:Body, Seen, Reached)
    ).

:- multifile prolog:message//1.

prolog:message(behavior_trees(unrecorded_facts(Module:Head))) -->
    { functor(Head, Name, Arity) },
    [ 'The trace does not have ~q, so its present clauses were used'-[Module:Name/Arity] ].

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
    ignore(( same_clause(Module:Clause, Reference), erase(Reference) )).
change(put_first(Clause), Heads, Rules) =>
    must_be_harmless(Clause, Heads, Rules),
    findall(Reference, same_clause(Clause, Reference), References),
    ignore(( last(References, Latest), erase(Latest), asserta(Clause) )).
change(_, _, _) =>
    true.

same_clause(Module:Clause, Reference) :-
    ( Clause = (_ :- _) -> Whole = Clause ; Whole = (Clause :- true) ),
    copy_term(Whole, (Head :- _)),
    clause(Module:Head, _, Reference),
    clause(Module:FoundHead, FoundBody, Reference),
    (FoundHead :- FoundBody) =@= Whole.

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
