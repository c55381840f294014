:- module(bt_measure_messages,
          [ refuse/3,                   % +Model, +Question, +Why
            suggesting_samples/1        % :Goal
          ]).
:- use_module('../verify/messages', [in_specification/3]).

/** <module> The errors, warnings and reports of progress of measure/4
*/

:- meta_predicate suggesting_samples(0).

:- public report_states/3, report_runs/3.

%!  refuse(+Model, +Question, +Why) is det.

refuse(Model, Question, Why) :-
    in_specification(Model, Question, throw(error(domain_error(measurable, Why), _))).

%!  suggesting_samples(:Goal) is semidet.
%
%   Calls Goal. If the search refuses a draw, the error also says that random runs would take it.

suggesting_samples(Goal) :-
    catch(Goal, error(domain_error(verifiable, Why), Context0),
          ( with_suggestion(Why, Context0, Context),
            throw(error(domain_error(verifiable, Why), Context))
          )).

with_suggestion(Why, Context0, Context) :-
    (   suggestion(Why, Text),
        Context0 = tree_context(Place, Details)
    ->  ignore(Place-Details = none-[]),
        Context = tree_context(Place, [message(Text)|Details])
    ;   Context = Context0
    ).

suggestion(float_draw, "the option samples(Count) allows it").
suggestion(randomness, "the options samples and facts allow any draw from Prolog's generator").

report_states(States, Ticks, Seconds) :-
    print_message(informational, behavior_trees(measure_progress(States, Ticks, Seconds))).

report_runs(Begun, Runs, _SecondsOfThisBatch) :-
    print_message(informational, behavior_trees(sample_progress(Begun, Runs))).

:- multifile
    prolog:error_message//1,
    prolog:message//1.

prolog:error_message(domain_error(measurable, Why)) -->
    [ 'Cannot measure ' ],
    unmeasurable(Why).

prolog:message(behavior_trees(measure_progress(States, Ticks, Seconds))) -->
    [ 'Measuring: ~D states and ~D ticks after ~0f s'-[States, Ticks, Seconds] ].
prolog:message(behavior_trees(sample_progress(Begun, Runs))) -->
    [ 'Sampling: run ~D of ~D'-[Begun, Runs] ].
prolog:message(behavior_trees(runs_cut_off(Question, CutOff, Runs, Ticks))) -->
    [ '~D of ~D runs were still undecided after ~D ticks, for ~p'-[CutOff, Runs, Ticks, Question],
      nl, '  The margin allows for them. Raise max_ticks, or give the formula a bound.' ].

unmeasurable(formula) -->
    [ 'a formula that is neither a safety nor a co-safety formula', nl,
      '  some finite run must show it whenever it is false, or else whenever it is true' ].
unmeasurable(large_formula) -->
    [ 'a formula with so many propositions or such large bounds' ].
unmeasurable(endless_tick) -->
    [ 'a tick that open choices can keep going without end', nl,
      '  call the real hooks, with the option facts(Predicates)' ].
unmeasurable(open_choice) -->
    [ 'by samples where a choice has no odds', nl,
      '  close hooks with odds/1 or facts/1, and timers with tick_period(Seconds);', nl,
      '  an environment must draw, and not have several solutions' ].
unmeasurable(extreme) -->
    [ 'the fewest or the most ticks by samples, since a rare run decides those' ].
