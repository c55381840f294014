:- module(bt_verify_replay,
          [ script_trace/5,             % +Model, +Hooks, +Script, +LoopStart, -Ticks
            replay_trace/2              % +Agent, +Ticks
          ]).
:- use_module(library(apply), [foldl/6, maplist/2, maplist/3]).
:- use_module(library(error), [domain_error/2, must_be/2]).
:- use_module(library(lists), [append/2, append/3, member/2, selectchk/3]).
:- use_module('../core/foreign', [free_agent/1, reset_agent/1]).
:- use_module('../core/groups', [new_group/6]).
:- use_module('../trace', [with_trace/4]).
:- use_module(draws, [with_draws_as_choices/1]).
:- use_module(facts, [fact_values/2, without_effects/1]).
:- use_module(hooks, [is_run_time_error/1]).
:- use_module(messages, [refuse/1]).

/** <module> Counterexamples on real agents

The search only finds decisions. A counterexample is the trace of a real agent that is made to take
them, so every one that a user sees has been replayed once already.
*/

%!  script_trace(+Model, +Hooks, +Script:list(list), +LoopStart:integer, -Ticks) is det.
%
%   Script has the decisions for the initial values, and then those of each tick. LoopStart is the
%   number of a tick, or 0.

script_trace(Model, Hooks, [Start|Script], LoopStart, Ticks) :-
    model{name:Name, program:Program} :< Model,
    (   Hooks = facts(Heads)
    ->  Mode = called
    ;   Mode = abstract,
        Heads = []
    ),
    fact_values(Heads, Facts),
    setup_call_cleanup(new_group(agent, Name, Program, 1, [seed(0)], Agent),
                       without_effects(record(Agent, Mode, Heads, Start, Script, Recorded, Ends)),
                       discard(Agent, Start)),
    findall(value(Key, Value), member(Key-Value, Facts), Values),
    foldl(annotated(LoopStart), Recorded, Ends, Ticks,
          [hooks(Mode), initial_choices(Start)|Values]-Facts, _).

record(Agent, Mode, Heads, Start, Script, Recorded, Ends) :-
    (   bt_core_foreign:replay_start(Agent, Start),
        with_trace(Agent, maplist(scripted_tick(Agent, Mode, Heads), Script, Ends), Recorded,
                   [timing(false)])
    ->  true
    ;   refuse(hidden_state)
    ).

scripted_tick(Agent, Mode, Heads, Decisions, Decisions-Facts) :-
    catch(replay_tick(Agent, Mode, Decisions, _), Error, expected(Error)),
    fact_values(Heads, Facts).

expected(Error) :-
    (   is_run_time_error(Error)
    ->  true
    ;   throw(Error)
    ).

% Starting over first leaves no running action for free_agent/1 to call a hook about.
discard(Agent, Start) :-
    ignore(bt_core_foreign:replay_start(Agent, Start)),
    free_agent(Agent).

annotated(LoopStart, tick(Number, Status, Observed), Decisions-Facts, tick(Number, Status, Events),
          Opening-Before, []-Facts) :-
    (   Number =:= LoopStart
    ->  Marks = [loop_start]
    ;   Marks = []
    ),
    (   memberchk(time(Time), Observed)
    ->  selectchk(time(Time), Observed, Timeless)
    ;   Timeless = Observed
    ),
    findall(changed(Key, Old, New),
            ( member(Key-Old, Before), memberchk(Key-New, Facts), Old \=@= New ),
            Changes),
    findall(choice(Decision), member(Decision, Decisions), Choices),
    append([Opening, Marks, Choices, Changes], Notes),
    append(Notes, Timeless, Events).

replay_tick(Agent, abstract, Decisions, Status) :-
    bt_core_foreign:replay_tick(Agent, false, Decisions, Status).
replay_tick(Agent, called, Decisions, Status) :-
    with_draws_as_choices(bt_core_foreign:replay_tick(Agent, true, Decisions, Status)).

%!  replay_trace(+Agent, +Ticks) is semidet.
%
%   See replay_counterexample/2.

replay_trace(Agent, Ticks) :-
    must_be(list, Ticks),
    (   maplist(scripted, Ticks, Steps),
        Ticks = [tick(_, _, Events)|_],
        member(hooks(Mode), Events),
        ( Mode == abstract ; Mode == called ),
        memberchk(initial_choices(Start), Events),
        are_decisions(Start)
    ->  reset_agent(Agent),
        bt_core_foreign:replay_start(Agent, Start),
        maplist(replay_step(Agent, Mode), Steps)
    ;   domain_error(counterexample, Ticks)
    ).

scripted(tick(_, Status, Events), Decisions-Status) :-
    is_list(Events),
    findall(Decision, member(choice(Decision), Events), Decisions),
    are_decisions(Decisions).

are_decisions(Decisions) :-
    is_list(Decisions),
    forall(member(Decision, Decisions), ( integer(Decision), Decision >= 0 )).

replay_step(Agent, Mode, Decisions-Status) :-
    once(replay_tick(Agent, Mode, Decisions, Actual)),
    Actual == Status.
