:- module(test_random_trees, []).
:- use_module(library(apply), [exclude/3, foldl/4]).
:- use_module(library(lists), [member/2, selectchk/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(plunit)).
:- use_module(support/random_world, [engine_log/2, random_case/3, reference_log/3]).
:- use_module(support/rounds, [rounds/2]).

family(Family, Trees) :-
    member(Family-Usual, [ plain-100, remembering-200, native-200, mixed-400, solving-250,
                           stopping-250, everything-200
                         ]),
    rounds(Usual, Trees).

% Memory over children that never run, which the engine is tempted to leave out.
rare_shape(parallel(success_on_all, with_true_memory, [condition(c(1, X)), condition(c(2, X))])).
rare_shape(sequence([one_shot(success_only, condition(c(1, X))), action(a(2, X))])).

% Fault is the first that call(Find, Case, EngineLog, Fault) finds in any of Count trees.
first_fault(Family, Count, Find, Fault) :-
    (   between(1, Count, Seed),
        random_case(Family, Seed, Case),
        engine_log(Case, Log),
        call(Find, Case, Log, Found)
    ->  Fault = fault(Found, Case)
    ;   Fault = none
    ).

disagreement(Case, Log, Difference) :-
    reference_log(Case, Log, Expected),
    first_difference(Log, Expected, [], Difference).

first_difference([Event|Log], [Event|Expected], Before, Difference) :-
    !,
    first_difference(Log, Expected, [Event|Before], Difference).
first_difference(Log, Expected, Before, [engine(Log), reference(Expected), latest_first(Before)]) :-
    Log \== Expected.

% The halting rules, checked on the engine's log alone by following the set of running actions.
broken_rule(_, Log, Rule) :-
    catch(( foldl(follow, Log, [], _), fail ), broken(Rule), true).

follow(action(a(Id, _), First, _)-Outcome, Running0, Running) :-
    !,
    (   selectchk(Id, Running0, Others)
    ->  require(First == false, a_running_action_is_not_started_again(Id))
    ;   require(First == true, an_idle_action_starts_afresh(Id)),
        Others = Running0
    ),
    (   Outcome == throws
    ->  Running = Running0
    ;   Outcome = gives(running, _)
    ->  Running = [Id|Others]
    ;   Running = Others
    ).
follow(halt(a(Id, _))-_, Running0, Running) :-
    !,
    require(selectchk(Id, Running0, Running), only_a_running_action_is_halted(Id)).
follow(step(Step, Result, _), Running, Running) :-
    !,
    exclude(is_in_clean_up, Running, Others),
    require(( memberchk(Result, [running, restored]) ; Others == [] ),
            nothing_runs_under_an_idle_root(Step, Running)),
    require(( Step \== reset ; Running == [] ),
            a_reset_halts_the_clean_ups(Running)).
follow(Event, Running, Running) :-
    require(Event \= backtracked_into(_), the_first_solution_counts(Event)).

is_in_clean_up(Id) :-
    sub_term(clean_up(_), Id),
    !.

require(Goal, Rule) :-
    (   call(Goal)
    ->  true
    ;   throw(broken(Rule))
    ).

:- begin_tests(random_trees).

test(the_engine_agrees_with_the_reference, [forall(family(Family, Count)), Fault == none]) :-
    first_fault(Family, Count, disagreement, Fault).

test(the_halting_rules_hold,
     [forall(( family(Family, Count), Family \== native )), Fault == none]) :-
    first_fault(Family, Count, broken_rule, Fault).

test(rare_shapes_agree_too, [forall(rare_shape(Root)), Differences == []]) :-
    findall(Difference,
            ( between(1, 40, Seed),
              random_case(plain, Seed, case(Seed, _, Options, Steps)),
              Case = case(Seed, Root, Options, Steps),
              engine_log(Case, Log),
              disagreement(Case, Log, Difference)
            ),
            Differences).

:- end_tests(random_trees).
