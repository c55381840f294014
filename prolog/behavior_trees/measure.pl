:- module(bt_measure,
          [ measure/3,                  % +Tree, +Question, -Result
            measure/4,                  % +Tree, +Question, -Result, :Options
            measure_report/2,           % +Tree, +Questions
            measure_report/3            % +Tree, +Questions, :Options
          ]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(option), [option/2]).
:- use_module(core/library_api, [checked_options/4, tree_model/2]).
:- use_module(measure/answer, [answer/6]).
:- use_module(measure/report, [print_answer/3]).
:- use_module(verify/setup, [search_option/1]).

/** <module> How likely, how soon and how often

    :- define_tree(door, update([is_open := maybe(0.25)]),
                   [blackboard([var(is_open, boolean, false)])]).

    ?- measure(door, probability(eventually(0, 1, is_open)), Result).
    Result = exactly(0.4375).

    ?- measure(door, expected_ticks(is_open), Result).
    Result = exactly(4.0).

The answers come from the model checker's search, with the odds of each draw kept, or from random
runs. See `docs/measures.md`.
*/

:- meta_predicate
    measure(+, +, -, :),
    measure_report(+, +, :).

:- predicate_options(measure/4, 4,
                     [ assumptions(-list), statistics(-any), pass_to(measure_report/3, 3) ]).
:- predicate_options(measure_report/3, 3,
                     [ facts(list), environment(callable), stubs(list), unordered(list),
                       tick_period(any), max_states(any), max_memory(any), max_time(any),
                       odds(list), samples(positive_integer), confidence(float),
                       max_ticks(positive_integer), seed(integer), threads(positive_integer)
                     ]).

%!  measure(+Tree:tree, +Question:compound, -Result:callable) is det.
%!  measure(+Tree:tree, +Question:compound, -Result:callable, :Options:list) is det.
%
%   Answers a question about the runs of Tree from its initial values. Ticks count from 1, and P is
%   a proposition as for verify/3. Question is one of:
%
%     - probability(F)
%       That a run satisfies the LTL formula F, which must be a safety or a co-safety formula.
%     - expected_ticks(P), fewest_ticks(P), most_ticks(P)
%       The number of the first tick in which P is true, or `inf` where there may be none.
%     - share(P)
%       Of the ticks in which P is true, in the long run.
%
%   Result is one of:
%
%     - exactly(X)
%       X is off by at most 1.0e-6, or by that part of itself if it is above 1.
%     - between(Low, High)
%       Hooks or timers that were left open make a difference. These are the least and the most.
%     - about(X, Margin)
%       With the option `samples`.
%     - unknown(Limit)
%       As for verify/3, or `precision` if floats cannot give the accuracy above.
%
%   Options are those of verify/4, and:
%
%     - odds(+List)
%       Each is `Leaf-[Status-Probability, ...]`. The hook of Leaf is replaced by that draw.
%     - samples(+Count)
%       Make so many random runs, in place of the search. The next four options need this one.
%     - confidence(+Probability)
%       That the truth is within the margin. Default 0.99.
%     - max_ticks(+Count)
%       Where a run is cut off. Default 1,000, or what a bounded formula needs.
%     - seed(+Integer)
%     - threads(+Count)
%       Default 1. It never changes the result.
%
%   @error domain_error(measurable, Why) for a question that this method cannot answer.
%   @error An error that a tick can raise before the question is settled is raised.

measure(Tree, Question, Result) :-
    measure(Tree, Question, Result, []).

measure(Tree, Question, Result, Module:Given) :-
    measure_options([assumptions, statistics], Given, Options),
    tree_model(Tree, Model),
    answer(Model, Question, Module:Options, plain, Found, _),
    Result = Found.

%!  measure_report(+Tree:tree, +Questions:list) is det.
%!  measure_report(+Tree:tree, +Questions:list, :Options:list) is det.
%
%   Prints the answer to each question, and a plot of the distribution under each expected_ticks/1.
%   `named(Name, Question)` is shown as Name.

measure_report(Tree, Questions) :-
    measure_report(Tree, Questions, []).

measure_report(Tree, Questions, Module:Given) :-
    must_be(list, Questions),
    measure_options([], Given, Options),
    tree_model(Tree, Model),
    forall(member(Question, Questions),
           ( answer(Model, Question, Module:Options, plotted, Result, Distribution),
             print_answer(Question, Result, Distribution)
           )).

measure_options(Outputs, Given, Options) :-
    Sampling = [confidence, max_ticks, seed, threads],
    findall(Name, search_option(Name), Known, [odds, samples|Others]),
    append(Sampling, Outputs, Others),
    checked_options(measure_option, Known, Given, Options),
    (   \+ option(samples(_), Options),
        member(Option, Options),
        functor(Option, Name, 1),
        memberchk(Name, Sampling)
    ->  throw(error(domain_error(measure_option, Option),
                    context(_, 'it needs the option samples(Count)')))
    ;   true
    ).
