:- module(test_monitor_random, []).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/2, append/3, last/2, member/2, nth1/3, select/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(plunit)).
:- use_module(library(random), [maybe/1, random_between/3, random_member/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/core/model', [model_definition/2, tree_model/2]).
:- use_module('../../prolog/behavior_trees/monitor').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(support/naive_ticks, [proposition/1, random_verified_tree/1]).
:- use_module(support/rounds, [rounds/2]).
:- use_module(support/spot, [has_spot/0, spot_formula/2, spot_verdict/3]).
:- use_module(support/temporal_operators, [temporal/2]).

:- multifile user:message_hook/3.

user:message_hook(behavior_trees(never_decided(random, _)), warning, _).

:- begin_tests(monitor_random).

test(verdicts_are_the_checkers_on_all_continuations, Disagreements == []) :-
    rounds(150, Rounds),
    findall(Seed-What, ( between(1, Rounds, Seed), word_disagreement(Seed, What) ), Disagreements).

test(propositions_mean_the_same_on_random_trees, Disagreements == []) :-
    rounds(60, Rounds),
    findall(Seed-What, ( between(1, Rounds, Seed), tree_disagreement(Seed, What) ), Disagreements).

test(verdicts_are_spots, [condition(has_spot), Disagreements == []]) :-
    rounds(150, Rounds),
    findall(Seed-What, ( between(1, Rounds, Seed), spot_disagreement(Seed, What) ), Disagreements).

:- end_tests(monitor_random).

% The tree plays a word of letters from 0 to 7, whose bits are p, q and r. Any letters may follow.
define_player(Word, Monitors) :-
    length(Word, Length),
    Variables = [var(t, between(0, Length), 0), transient(letter, between(0, 7), 0)],
    Bits = [derived(p, letter /\ 1 > 0), derived(q, letter /\ 2 > 0), derived(r, letter >= 4)],
    append([Variables, Bits, Monitors], Declarations),
    define_tree(random,
                update([ (   t < Length
                         ->  [letter := nth0(t, Word), t := t + 1]
                         ;   letter := any(between(0, 7))
                         )
                       ]),
                [blackboard(Declarations)]).

word_disagreement(Seed, Spec-Word-Expected-Found) :-
    set_random(seed(Seed)),
    random_formula(3, Formula),
    ( maybe(0.15) -> Fairness = [q] ; Fairness = [] ),
    Spec = fair(Fairness, ltl(Formula)),
    length(Word, 5),
    maplist(random_between(0, 7), Word),
    checkers_verdict(Word, Fairness, Formula, Expected),
    define_player(Word, [monitor(m, Spec)]),
    monitors_verdicts(Spec, 5, Found),
    Found \== [Expected, Expected, Expected].

spot_disagreement(Seed, Formula-Word-Expected-Found) :-
    set_random(seed(Seed)),
    once(( repeat, random_formula(3, Formula), spot_formula(Formula, Text) )),
    length(Word, 5),
    maplist(random_between(0, 7), Word),
    spot_verdict(Text, Word, Expected),
    define_player(Word, [monitor(m, ltl(Formula))]),
    monitors_verdicts(ltl(Formula), 5, Found),
    Found \== [Expected, Expected, Expected].

checkers_verdict(Word, Fairness, Formula, Tick-Verdict) :-
    append([Letter|Letters], _, Word),
    length([Letter|Letters], Tick),
    define_player([Letter|Letters], []),
    member(Verdict-Claim, [holds-Formula, violated-(\+ Formula)]),
    verify(random, fair(Fairness, ltl(Claim)), holds),
    !.
checkers_verdict(_, _, _, pending).

% Those of the declared monitor, of start_monitor/2 and of check_trace/4.
monitors_verdicts(Spec, Length, [Declared, Watched, Recorded]) :-
    new_agent(random, Agent),
    start_monitor(Agent, [specifications([Spec]), on_violation([_, _]>>true)]),
    findall(Own-Outside,
            ( between(1, Length, _),
              tick(Agent, _),
              blackboard_get(Agent, m, Own),
              monitor_verdict(Agent, _, Outside)
            ),
            Pairs),
    pairs_keys_values(Pairs, Owns, Outsides),
    free_agent(Agent),
    with_trace(random, forall(between(1, Length, _), tick(random, _)), Ticks),
    findall(Verdict,
            ( append([Tick|More], _, Ticks), check_trace(random, [Tick|More], Spec, Verdict) ),
            Checked),
    maplist(first_verdict, [Owns, Outsides, Checked], [Declared, Watched, Recorded]).

first_verdict(Verdicts, First) :-
    (   nth1(Tick, Verdicts, Verdict),
        Verdict \== pending
    ->  (   Verdict == violated(Tick)
        ->  First = Tick-violated
        ;   First = Tick-Verdict
        )
    ;   First = pending
    ).

random_formula(Depth, Formula) :-
    (   ( Depth =:= 0 ; maybe(0.1) )
    ->  random_member(Formula, [p, q, r, p, q, r, true, false])
    ;   (   maybe(0.65)
        ->  findall(Shape, temporal(ltl, Shape), Shapes)
        ;   Shapes = [\+ _, (_, _), (_, _), (_ ; _), implies(_, _)]
        ),
        random_member(Formula, Shapes),
        term_variables(Formula, Operands),
        Deeper is Depth - 1,
        maplist(random_formula(Deeper), Operands)
    ).

% An invariant must first fail in the very tick in which its monitor does, on every run.
tree_disagreement(Seed, P-What) :-
    set_random(seed(Seed)),
    random_verified_tree(random),
    findall(Each, proposition(Each), Propositions),
    maplist([Some]>>random_member(Some, Propositions), [A, B]),
    random_member(P, [A, \+ A, (A ; B), implies(A, B), \+ (A, B)]),
    verify(random, invariant(P), Plain),
    \+ ( Plain = violated(Ticks), last(Ticks, tick(_, error, _)) ),
    verify(random, invariant(true), holds),
    once(tree_problem(P, Plain, What)).

tree_problem(P, violated(Ticks), not_seen_in_trace) :-
    length(Ticks, Length),
    \+ check_trace(random, Ticks, invariant(P), violated(Length)).
tree_problem(P, violated(Ticks), not_seen_in_replay) :-
    length(Ticks, Length),
    new_agent(random, Agent),
    start_monitor(Agent, [specifications([invariant(P)]), on_violation([_, _]>>true)]),
    replay_counterexample(Agent, Ticks),
    \+ monitor_verdict(Agent, _, violated(Length)).
tree_problem(P, _, declared(Result)) :-
    tree_model(random, Model),
    model_definition(Model, definition(_, Root, [Options0])),
    select(blackboard(Variables), Options0, Options),
    define_tree(monitored, Root,
                [blackboard([monitor(m, invariant(P))|Variables])|Options]),
    verify(monitored, invariant(iff(m == violated, (before(m) == violated ; \+ P))), Result),
    Result \== holds.
