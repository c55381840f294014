:- module(bt_verify_search,
          [ search/5                    % +Model, +Specs, :Options, -Verdicts, -Summary
          ]).
:- use_module(library(apply), [maplist/4]).
:- use_module(library(lists), [append/2, append/3, member/2, nth1/3, same_length/2]).
:- use_module(library(option), [option/2, option/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(assumptions, [needs_witness/1, vacuity_check/3]).
:- use_module(foreign, [search/2]).
:- use_module(replay, [script_trace/6]).
:- use_module(setup, [must_have_outcome/2, reached_limit/3, setup_box/2, with_search/6]).

/** <module> One search, from its options to its verdicts
*/

:- meta_predicate search(+, +, :, -, -).

:- public report_progress/3.

%!  search(+Model, +Specs, :Options, -Verdicts, -Summary:dict) is det.
%
%   Verdicts has `verdict(Result, States, Seconds)` for each of Specs. Summary is the dict of the
%   option `statistics`, with the key `assumptions` as well. For Options see verify/4.

search(Model, Specs, Module:Options, Verdicts, Summary) :-
    findall((Position-Check)-(Position-Assumption),
            ( nth1(Position, Specs, Spec),
              catch(vacuity_check(Spec, Check, Assumption), error(_, _), fail)  % raised below
            ),
            Pairs),
    pairs_keys_values(Pairs, Remarks, IfEmpty),
    (   option(statistics(_), Options)
    ->  Switches = [coverage, merging, relevance]
    ;   Switches = [merging, relevance]
    ),
    append(Options, [remarks(Remarks), switches(Switches)], All),
    with_search(Model, Specs, Module:All, Setup,
                decide(Model, Specs, Setup, Verdicts, Remarked, Statistics), General),
    findall(Assumption, empty_proof(Verdicts, IfEmpty, Remarked, Assumption), Empty),
    findall(open_witness(Spec), open_witness(General, Specs, Verdicts, Spec), Witnessed),
    append([General, Witnessed, Empty], Assumptions),
    put_dict(assumptions, Statistics, Assumptions, Summary),
    option(statistics(Statistics), Options, Statistics),
    option(assumptions(Assumptions), Options, Assumptions).

decide(Model, Specs, Setup, Verdicts, Remarked, Statistics) :-
    search(Setup, Outcome),
    must_have_outcome(Setup, Outcome),
    Outcome = outcome(All, summary(States, Ticks, Seconds, Bytes, Unticked)),
    same_length(Specs, Found),
    append(Found, Remarked, All),
    maplist(verdict(Model, Setup), Specs, Found, Verdicts),
    Statistics = statistics{states:States, ticks:Ticks, seconds:Seconds, bytes:Bytes,
                            never_ticked:Unticked}.

empty_proof(Verdicts, IfEmpty, Remarked, Assumption) :-
    pairs_keys_values(Pairs, IfEmpty, Remarked),
    member((Position-Assumption)-verdict(holds, _, _), Pairs),
    nth1(Position, Verdicts, verdict(holds, _, _)).

open_witness(Assumptions, Specs, Verdicts, Spec) :-
    once(( member(Open, [open_hooks, open_timers, tick_period(between(_, _))]),
           memberchk(Open, Assumptions)
         )),
    pairs_keys_values(Pairs, Specs, Verdicts),
    member(Spec-verdict(holds, _, _), Pairs),
    needs_witness(Spec).

verdict(Model, Setup, Spec, verdict(Found, States, Time), verdict(Result, States, Time)) :-
    result(Found, Model, Setup, Spec, Result).

result(holds, _, _, _, holds).
result(unknown(Reached), _, Setup, _, unknown(Limit)) :-
    reached_limit(Setup, Reached, Limit).
result(too_long(Count), _, _, _, unknown(trace_length(Count))).
result(violated(Script, LoopStart), Model, Setup, Spec, Result) :-
    setup_box(Setup, Box),
    catch(( script_trace(Model, Box, Spec, Script, LoopStart, Ticks),
            Result = violated(Ticks)
          ),
          error(resource_error(_), _),
          ( Script = [_|Steps],
            length(Steps, Count),
            Result = unknown(trace_length(Count))
          )).

report_progress(States, Ticks, Seconds) :-
    print_message(informational, behavior_trees(verify_progress(States, Ticks, Seconds))).
