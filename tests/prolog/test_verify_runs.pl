:- module(test_verify_runs, []).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2, nth0/3, selectchk/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(plunit)).
:- use_module(library(random), [random_between/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/monitor', []).
:- use_module(support/proofs, [decided/5]).
:- use_module(support/random_trees, [random_tree/3]).
:- use_module(support/rounds, [rounds/2]).

% Random trees of every node, whose hooks answer by the weather and by what they are given. Each
% call of a hook goes into a digest. A real agent runs in random weather, and the checker must find
% that very run, digest for digest. If the tree draws nothing, the weather allows no other.

:- dynamic weather/1, digest/1.

:- public world/0, clock/1.

world :-
    between(0, 2, Weather),
    begin(Weather).

begin(Weather) :-
    retractall(weather(_)),
    assertz(weather(Weather)),
    retractall(digest(_)),
    assertz(digest(0)).

clock(Seconds) :-
    flag(runs_clock, Seconds, Seconds).

% A variant of Call gets the same Answer in the same weather.
answer(Call, Answers, Answer) :-
    weather(Weather),
    hash(Weather-Call, Hash),
    length(Answers, Count),
    Index is Hash mod Count,
    nth0(Index, Answers, Answer),
    retract(digest(Before)),
    hash(Before-Call, After),
    assertz(digest(After)),
    !.

hash(Term, Hash) :-
    copy_term(Term, Copy),
    numbervars(Copy, 0, _),
    term_hash(Copy, Hash).

behavior_trees:user_condition(c(Id, Argument)) :-
    answer(c(Id, Argument), [none, _, 1, 2], Value),
    Value \== none,
    ignore(Argument = Value).
behavior_trees:user_condition(s(Id, Argument)) :-
    answer(s(Id, Argument), [[], [1], [1, 2], [2, 1], [2, 2, 3]], Values),
    member(Value, Values),
    ignore(Argument = Value).
behavior_trees:user_condition(one_of(Id, Plans, Plan)) :-
    answer(Id, [0, 0, 1], Index),
    nth0(Index, Plans, Plan).
behavior_trees:user_condition(drawn(Id)) :-
    answer(Id, [_], _).

behavior_trees:user_action(a(Id, Argument), Status) :-
    ( first_tick -> State = new ; action_state(State) ),
    answer(a(Id, Argument, State), [success, failure, running, running], Status),
    answer(Id, [1, 2], Next),
    set_action_state(Next).

behavior_trees:user_halt(a(Id, Argument)) :-
    action_state(State),
    answer(halt(Id, Argument, State), [_], _).

behavior_trees:user_score(worth(Id), Score) :-
    answer(Id, [1, 2, 3], Score).

behavior_trees:user_node(erratic(Id, Count), tick(_), State, Next, tick(Child)) :-
    answer(Id-State, [0, 1], Next),
    Child is Next mod Count + 1.
behavior_trees:user_node(erratic(_, _), child(_, Status), State, State, Status).

:- begin_tests(verify_runs).

test(a_real_run_is_found_and_no_other,
     forall(member(Family, [remembering, solving, stopping, everything]))) :-
    rounds(8, Rounds),
    findall(Seed-Outcome, ( between(1, Rounds, Seed), compared(Family, Seed, Outcome) ), Pairs),
    forall(member(Seed-Outcome, Pairs),
           assertion(memberchk(Seed-Outcome, [_-agrees, _-skipped]))),
    aggregate_all(count, member(_-agrees, Pairs), Count),
    assertion(Count >= Rounds // 2).

:- end_tests(verify_runs).

% A tree may raise an error, or have too many states.
compared(Family, Seed, Outcome) :-
    set_random(seed(Seed)),
    define_subject(Family, Draws),
    (   catch(real_run(Seed, 12, Run), error(_, _), fail)
    ->  foldl(then, Run, Weathers-Whole, true-true),
        begin(0),
        decided(subject, [ltl(\+ Whole), ltl(implies(Weathers, Whole)), invariant(true)],
                [ facts([weather/1, digest/1]), environment(world), tick_period(0.5),
                  max_states(1500)
                ],
                Outcomes, _),
        outcome(Outcomes, Draws, Outcome)
    ;   Outcome = skipped
    ).

outcome([holds, _, _], _, Outcome) => Outcome = real_run_is_missing.
outcome([_, _, Safety], _, Outcome), Safety \== holds => Outcome = skipped.
outcome([_, Only, _], false, Outcome), Only \== holds => Outcome = unreal_run_is_found.
outcome(_, _, Outcome) => Outcome = agrees.

% The tree stands in a scope, and a monitor of it decides whether a further action runs.
define_subject(Family, Draws) :-
    random_tree(Family, Root, All),
    selectchk(trees([Name-Part]), All, Declarations),
    define_tree(Name, Part, Declarations),
    define_tree(inner, Root, Declarations),
    Upset = (status(work, failure) ; goal(test_verify_runs:weather(2))),
    define_tree(subject,
                parallel(quorum(2, 2),
                         [ named(work, scope(unit, insert(inner))),
                           sequence([ check(busy == violated), action(a(alarm, none)),
                                      update([rearm(busy)])
                                    ])
                         ]),
                [blackboard([monitor(busy, invariant(\+ Upset))])]),
    (   sub_term(Term, Root-Part),
        subsumes_term(drawn(_), Term)
    ->  Draws = true
    ;   Draws = false
    ).

real_run(Seed, Count, Run) :-
    setup_call_cleanup(new_agent(subject, Agent, [clock(clock), seed(Seed)]),
                       findall(Tick, ( between(1, Count, N), real_tick(Agent, N, Tick) ), Run),
                       free_agent(Agent)).

real_tick(Agent, Number, goal(weather(Weather))-Label) :-
    flag(runs_clock, _, Number / 2),
    random_between(0, 2, Weather),
    begin(Weather),
    tick(Agent, Status),
    digest(Digest),
    blackboard_get(Agent, unit:x, X),
    Label = (goal(digest(Digest)), status(root, Status), (unit:x) =:= X).

then(Weather-Label, (Weather, next(Weathers))-(Weather, Label, next(Whole)), Weathers-Whole).
