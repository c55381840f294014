:- module(test_measure_random, []).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module(library(random), [maybe/1, random_between/3, random_member/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/measure').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(support/rounds, [rounds/2]).

behavior_trees:user_condition(biased) :- maybe(0.25).
behavior_trees:user_action(biased, Status) :-
    random_member(Status, [success, success, failure, running]).

odds([ condition(biased)-[success-0.25, failure-0.75],
       action(biased)-[success-0.5, failure-0.25, running-0.25]
     ]).

:- begin_tests(measure_random).

test(answers_agree_with_other_ways_to_get_them, Disagreements == []) :-
    rounds(8, Rounds),
    findall(Seed-Problem,
            ( between(1, Rounds, Seed),
              set_random(seed(Seed)),
              random_case(P),
              disagreement(P, Problem)
            ),
            Disagreements).

:- end_tests(measure_random).

% With open hooks and timers, the ends of a range are what the checker finds.
disagreement(P, fewest(Fewest, Verdict)) :-
    measure(random, fewest_ticks(P), Fewest),
    verify(random, invariant(\+ P), Verdict),
    ends(Fewest, Low, _),
    \+ ( Verdict = violated(Ticks) -> length(Ticks, Low) ; Low == inf ).
disagreement(P, most(Most, Verdict)) :-
    measure(random, most_ticks(P), Most),
    verify(random, ltl(eventually(P)), Verdict),
    ends(Most, _, High),
    \+ ( Verdict == holds -> High \== inf ; High == inf ).
% Odds are one way for the choices to go. A search that calls the hooks merges no runs.
disagreement(P, Question-[Open, Closed, Called]) :-
    odds(Odds),
    member(Question, [share(P), expected_ticks(P), probability(until(x < 2, P))]),
    measure(random, Question, Open, [tick_period(1)]),
    measure(random, Question, Closed, [tick_period(1), odds(Odds)]),
    measure(random, Question, Called, [tick_period(1), facts([])]),
    ends(Open, Low, High),
    \+ ( Closed = exactly(X), Called = exactly(Y), maplist(at_most, [X-Y, Y-X, Low-X, X-High]) ).
disagreement(P, runs(Exact, Sampled, Seen)) :-
    odds(Odds),
    Question = probability(eventually(3, 3, P)),
    Runs = 400,
    measure(random, Question, exactly(Exact), [tick_period(1), odds(Odds)]),
    measure(random, Question, about(Sampled, _), [tick_period(1), odds(Odds), samples(Runs)]),
    real_share(P, Runs, Seen),
    max(abs(Sampled - Exact), abs(Seen - Exact)) > 5 * sqrt(Exact * (1 - Exact) / Runs) + 2 / Runs.

ends(exactly(X), X, X).
ends(between(Low, High), Low, High).

at_most(X-Y) :-
    ( Y == inf -> true ; X =< Y + 2.0e-6 * max(1, Y) ).

real_share(x + y =:= Sum, Runs, Share) :-
    nb_setval(now, 0),
    new_population(random, Runs, Population, [clock(test_measure_random:now)]),
    forall(between(1, 4, Now), ( nb_setval(now, Now), tick_population(Population) )),
    aggregate_all(count,
                  ( population_agent(Population, _, Agent),
                    blackboard_get(Agent, x, X),
                    blackboard_get(Agent, y, Y),
                    X + Y =:= Sum
                  ),
                  Count),
    free_population(Population),
    Share is Count / Runs.

:- public now/1.

now(Now) :-
    nb_getval(now, Now).

random_case(x + y =:= Sum) :-
    random_between(0, 3, Sum),
    random_node(2, Tree),
    define_tree(random, selector([Tree, condition(biased), action(biased)]),
                [ blackboard([var(x, between(0, 2), any([0, 1]))]),
                  environment([var(y, between(0, 1), 0)]),
                  environment_update([(x =:= 1 -> y := any([0, 1], [2, 1]))])
                ]).

random_node(0, Leaf) :-
    !,
    random_member(Leaf, [ condition(biased), action(biased), check(x > y), wait(1),
                          update([x := (x + any([0, 1])) mod 3]), update([x := 0], failure),
                          update([x := 2 - x], (maybe(0.3) -> running ; success))
                        ]).
random_node(Depth, Node) :-
    random_between(1, 2, Width),
    Count is Width + 1,
    length(Children, Count),
    maplist(random_child(Depth), Children),
    Children = [First|_],
    random_member(Node, [ sequence(Children), selector(Children), random_selector(Children),
                          sequence(with_partial_memory, Children), preemptive_selector(Children),
                          parallel(success_on_all, Children), parallel(success_on_one, Children),
                          retry(2, sequence(Children)), timeout(2, selector(Children)),
                          on_halt(First, sequence(Children))
                        ]).

random_child(Depth, Node) :-
    ( maybe(0.3) -> Below = 0 ; Below is Depth - 1 ),
    random_node(Below, Node).
