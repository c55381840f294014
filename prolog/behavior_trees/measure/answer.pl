:- module(bt_measure_answer,
          [ answer/6                    % +Model, +Question, :Options, +Detail, -Result, -Plot
          ]).
:- use_module(library(error), [domain_error/2, must_be/2]).
:- use_module(library(lists), [append/3, list_to_set/2, nth1/3]).
:- use_module(library(option), [option/2, option/3]).
:- use_module('../core/library_api', [chosen_seed/2, must_be_storable/1, within_limit/2]).
:- use_module('../verify/assumptions', [warn_of_doubts/2]).
:- use_module('../verify/messages', [in_specification/3]).
:- use_module('../verify/setup',
              [must_have_outcome/2, reached_limit/3, setup_box/2, with_search/6]).
:- use_module(foreign, [exact_measure/3, sampled_measure/5]).
:- use_module(messages, [refuse/3, suggesting_samples/1]).
:- use_module(odds, [checked_odds/3, close_hooks/2, odds_of_leaves/2]).
:- use_module(question, [question_parts/4]).
:- use_module(results,
              [ exact_result/4, joined_tallies/3, runs_ending/3, sampled_distribution/2,
                sampled_result/5
              ]).

/** <module> One question, from its options to its result
*/

:- meta_predicate answer(+, +, :, +, -, -).

%!  answer(+Model, +Question, :Options, +Detail, -Result, -Distribution) is det.
%
%   Distribution is as print_answer/3 takes it. It is `none` unless Detail is `plotted`.

answer(Model, Question, Module:Options, Detail, Result, Distribution) :-
    must_be_storable(Question),
    in_specification(Model, Question, question_parts(Question, Quantity, Spec, Goal)),
    checked_odds(Model, Options, Odds),
    odds_of_leaves(Odds, LeafOdds),
    ( Detail-Quantity == plotted-expected_ticks -> Plots = true ; Plots = false ),
    Task = task(Quantity, Goal, LeafOdds, Plots),
    Search = search(Model, Spec, Module:Options, Odds),
    get_time(Start),
    (   option(samples(_), Options)
    ->  (   memberchk(Quantity, [fewest_ticks, most_ticks])
        ->  refuse(Model, Question, extreme)
        ;   confidence(Options, _),
            sample(Search, Task, Outcome, Assumptions)
        )
    ;   suggesting_samples(search(Search, [], exact(Task), Outcome, Assumptions))
    ),
    get_time(End),
    Outcome = outcome(Found, States, Ticks, Bytes),
    (   Found = refused(Why)
    ->  refuse(Model, Question, Why)
    ;   result(Found, Question, Quantity, Options, Result)
    ),
    ( Plots == true -> distribution(Found, Distribution) ; Distribution = none ),
    Seconds is End - Start,
    Statistics = statistics{states:States, ticks:Ticks, seconds:Seconds, bytes:Bytes},
    option(statistics(Statistics), Options, Statistics),
    (   option(assumptions(Wanted), Options)
    ->  Wanted = Assumptions
    ;   warn_of_doubts(Model, Assumptions)
    ).

search(search(Model, Spec, Module:Options, Odds), Further, Method, Outcome, Assumptions) :-
    append(Further, Options, All),
    with_search(Model, [Spec], Module:All, Setup, run(Setup, Odds, Method, Outcome), Assumptions).

run(Setup, Odds, Method, outcome(Found, States, Ticks, Bytes)) :-
    setup_box(Setup, Box),
    close_hooks(Box, Odds),
    foreign_measure(Method, Setup, outcome(Given, States, Ticks, Bytes)),
    must_have_outcome(Setup, Given),
    (   Given = limit(Reached)
    ->  reached_limit(Setup, Reached, Limit),
        Found = unknown(Limit)
    ;   Found = Given
    ).

foreign_measure(exact(Task), Setup, Outcome) :-
    exact_measure(Setup, Task, Outcome).
foreign_measure(sampled(Task, Plan, Done), Setup, Outcome) :-
    sampled_measure(Setup, Task, Plan, Done, Outcome).

% A hook may draw in any way here. But only if the sandbox makes all its draws can a run be seen to
% loop, so that is tried first.
sample(Search, Task, Outcome, Assumptions) :-
    Search = search(_, _, _:Options, _),
    count_option(samples, Options, _, Runs),
    count_option(max_ticks, Options, 0, MostTicks),
    count_option(threads, Options, 1, Threads),
    within_limit(threads, Threads),
    chosen_seed(Options, Seed),
    catch(batches(Search, [], Task, plan(Runs, MostTicks, Seed, Threads, true), done(0, 0.0),
                  Outcome, Assumptions),
          error(domain_error(verifiable, randomness), _),
          with_seed(Seed,
                    batches(Search, [draws(any)], Task, plan(Runs, MostTicks, Seed, Threads, false),
                            done(0, 0.0), Outcome, Assumptions))).

% A sandbox keeps every state of the facts, so a long series of runs needs several in turn.
batches(Search, Further, Task, Plan, done(Runs0, Seconds0), Outcome, Assumptions) :-
    get_time(Start),
    search(Search, Further, sampled(Task, Plan, done(Runs0, Seconds0)), First, Own),
    (   First = outcome(sampled(Tally, _, _), _, _, _),
        runs_ending(Tally, _, Made),
        Runs is Runs0 + Made,
        \+ arg(1, Plan, Runs)
    ->  get_time(End),
        Seconds is Seconds0 + End - Start,
        batches(Search, Further, Task, Plan, done(Runs, Seconds), Rest, Others),
        joined_outcomes(First, Rest, Outcome),
        append(Own, Others, All),
        list_to_set(All, Assumptions)
    ;   Outcome-Assumptions = First-Own
    ).

joined_outcomes(outcome(sampled(Tally1, _, _), States, Ticks1, Bytes1),
                outcome(Rest, _, Ticks2, Bytes2),
                outcome(Found, States, Ticks, Bytes)) :-
    (   Rest = sampled(Tally2, Known, MostTicks)
    ->  joined_tallies(Tally1, Tally2, Tally),
        Found = sampled(Tally, Known, MostTicks)
    ;   Found = Rest
    ),
    Ticks is Ticks1 + Ticks2,
    Bytes is max(Bytes1, Bytes2).

count_option(Name, Options, Default, Count) :-
    Option =.. [Name, Count],
    (   option(Option, Options)
    ->  must_be(positive_integer, Count),
        must_be(between(1, 1_000_000_000_000), Count)
    ;   Count = Default
    ).

:- meta_predicate with_seed(+, 0).

with_seed(Seed, Goal) :-
    random_property(state(Generator)),
    setup_call_cleanup(set_random(seed(Seed)), Goal, set_random(state(Generator))).

confidence(Options, Confidence) :-
    option(confidence(Confidence), Options, 0.99),
    must_be(number, Confidence),
    (   Confidence > 0,
        Confidence < 1
    ->  true
    ;   domain_error(confidence, Confidence)
    ).

result(unknown(Limit), _, _, _, unknown(Limit)).
result(exact(side(Least, _), side(Most, _)), _, Quantity, _, Result) :-
    exact_result(Quantity, Least, Most, Result).
result(sampled(Tally, Known, MostTicks), Question, Quantity, Options, Result) :-
    confidence(Options, Confidence),
    sampled_result(Quantity, Tally, Known, Confidence, Result),
    runs_ending(Tally, cut_off, CutOff),
    (   CutOff > 0,
        Result = about(_, _)
    ->  runs_ending(Tally, _, Runs),
        print_message(warning, behavior_trees(runs_cut_off(Question, CutOff, Runs, MostTicks)))
    ;   true
    ).

distribution(unknown(_), none).
distribution(exact(side(_, Least), side(_, Most)), chances(Worst, Best)) :-
    findall(Tick-Chance, nth1(Tick, Least, Chance), Worst),
    findall(Tick-Chance, nth1(Tick, Most, Chance), Best).
distribution(sampled(Tally, _, _), chances(Chances, Chances)) :-
    sampled_distribution(Tally, Chances).
