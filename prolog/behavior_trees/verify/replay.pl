:- module(bt_verify_replay,
          [ script_trace/5,             % +Model, +Hooks, +Script, +LoopStart, -Ticks
            replay_trace/2              % +Agent, +Ticks
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, foldl/6, maplist/2, maplist/3]).
:- use_module(library(error), [domain_error/2, must_be/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../core/library_api', [new_group/6]).
:- use_module('../../behavior_trees', [free_agent/1, reset_agent/1]).
:- use_module(foreign, [replay_start/2, tick_as_decided/4]).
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
    setup_call_cleanup(new_group(agent, Name, Program, 1, [seed(0)], Agent),
                       without_effects(record(replay(Agent, Mode, Heads, LoopStart), Start, Script,
                                              Ticks)),
                       discard(Agent, Start)).

record(Replay, Start, Script, Ticks) :-
    Replay = replay(Agent, Mode, Heads, _),
    fact_values(Heads, Facts),
    findall(value(Key, Value), member(Key-Value, Facts), Values),
    (   replay_start(Agent, Start),
        record_ticks(Script, Replay, at(1, [hooks(Mode), initial_choices(Start)|Values], Facts),
                     Ticks)
    ->  true
    ;   refuse(hidden_state)
    ).

% A piece at a time, so that it is the stack limit that ends a trace too large for the host.
record_ticks([], _, _, []) :-
    !.
record_ticks(Script, Replay, At0, Ticks) :-
    (   length(Piece, 1000),
        append(Piece, Rest, Script)
    ->  true
    ;   Piece-Rest = Script-[]
    ),
    Replay = replay(Agent, _, _, LoopStart),
    with_trace(Agent, maplist(scripted_tick(Replay), Piece, Ends), Recorded, [timing(false)]),
    foldl(annotated(LoopStart), Recorded, Ends, Annotated, At0, At),
    append(Annotated, More, Ticks),
    record_ticks(Rest, Replay, At, More).

scripted_tick(replay(Agent, Mode, Heads, _), Decisions, Decisions-Facts) :-
    catch(replay_tick(Agent, Mode, Decisions, _), Error, expected(Error)),
    fact_values(Heads, Facts).

expected(Error) :-
    (   is_run_time_error(Error)
    ->  true
    ;   throw(Error)
    ).

% Starting over first leaves no running action for free_agent/1 to call a hook about.
discard(Agent, Start) :-
    ignore(replay_start(Agent, Start)),
    free_agent(Agent).

annotated(LoopStart, tick(_, Status, Observed), Decisions-Facts, tick(Number, Status, Events),
          at(Number, Opening, Before), at(Next, [], Facts)) :-
    Next is Number + 1,
    append(Opening, Notes, Events),
    notes(Number, LoopStart, Decisions, Before, Facts, Observed, Visits, Notes, Visits).

notes(Number, LoopStart, Decisions, Before, After, Observed, Visits) -->
    preamble(Observed, Number, Visits),
    (   { Number =:= LoopStart }
    ->  [loop_start]
    ;   []
    ),
    foldl(choice, Decisions),
    foldl(change, Before, After).

choice(Decision) -->
    [choice(Decision)].

change(Key-Old, Key-New) -->
    (   { Old =@= New }
    ->  []
    ;   [changed(Key, Old, New)]
    ).

% The replay's clock says nothing, and only the first piece needs the values.
preamble([Event|Events], Number, Visits) -->
    { Event \= enter(_) },
    !,
    (   { Event = time(_) ; Event = value(_, _), Number > 1 }
    ->  []
    ;   [Event]
    ),
    preamble(Events, Number, Visits).
preamble(Visits, _, Visits) -->
    [].

replay_tick(Agent, abstract, Decisions, Status) :-
    tick_as_decided(Agent, false, Decisions, Status).
replay_tick(Agent, called, Decisions, Status) :-
    with_draws_as_choices(tick_as_decided(Agent, true, Decisions, Status)).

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
        replay_start(Agent, Start),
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
