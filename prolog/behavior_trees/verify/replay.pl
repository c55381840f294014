:- module(bt_verify_replay,
          [ script_trace/6,             % +Model, +Box, +Spec, +Script, +LoopStart, -Ticks
            replay_trace/2              % +Agent, +Ticks
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, foldl/6, maplist/3]).
:- use_module(library(error), [domain_error/2, must_be/2]).
:- use_module(library(lists), [append/3, member/2, nth0/3]).
:- use_module('../core/library_api', [new_group/6]).
:- use_module('../../behavior_trees', [blackboard_set/2, free_agent/1, reset_agent/1]).
:- use_module('../trace', [with_trace/4]).
:- use_module(fact_events, [copied_facts/2, original_events/3]).
:- use_module(facts, [facts_number/2, install_facts/2, prepare_ticks/2, environment_outcomes/3]).
:- use_module(foreign, [draw/2, replay_start/2, tick_as_decided/6]).
:- use_module(hooks, [hook_leaf/3, is_run_time_error/1]).
:- use_module(messages, [refuse/1]).
:- use_module(period, [period_option/2]).
:- use_module(sandbox, [check_effects/1, sandbox_settings/2, with_sandbox/3]).
:- use_module(sandbox/box, [box_setting/2]).
:- use_module(sandbox/store, [publish_facts/1, use_only_working_copies/1]).

/** <module> Counterexamples on real agents

The search only finds decisions. A counterexample is the trace of a real agent that is made to take
them, so every one that a user sees has been replayed once already.
*/

:- public prelude/1.

%!  script_trace(+Model, +Box, +Spec, +Script:list(list), +LoopStart:integer, -Ticks) is det.
%
%   Ticks is the counterexample to Spec. Script has the decisions for the initial values, and then
%   those of each tick. LoopStart is the number of a tick, or 0.

script_trace(Model, Box, Spec, [Start|Script], LoopStart, Ticks) :-
    model{name:Name, program:Program} :< Model,
    phrase(opening(Model, Box, Start), Opening),
    length(Script, Last),
    ( box_setting(Box, period(open)) -> Freedom = open_timers ; Freedom = jitter ),
    Marks = marks(Opening, LoopStart, Last, Spec, Freedom),
    check_effects(Box),                 % of a tick that ended in an error
    install_facts(Box, 0),
    use_only_working_copies(Box),
    setup_call_cleanup(
        new_group(agent, Name, Program, 1, [seed(0)], Agent),
        (   replay_start(Agent, Start),
            record_ticks(Script, replay(Agent, Box, Marks), 1, Ticks)
        ->  true
        ;   refuse(hidden_state)
        ),
        discard(Agent, Start)).

% What replay_trace/2 needs to know, and what a reader should.
opening(Model, Box, Start) -->
    { findall(Option, box_option(Box, Option), Options) },
    (   { box_setting(Box, hooks(called)) }
    ->  [hooks(called)]
    ;   { hook_leaf(Model, _, _) }
    ->  [hooks(abstract), assumed(open_hooks)]
    ;   [hooks(abstract)]
    ),
    [initial_choices(Start)],
    ( { Options == [] } -> [] ; [search_options(Options)] ).

box_option(Box, tick_period(between(Low, High))) :-
    box_setting(Box, period(period(Low, High))).
box_option(Box, environment(Goal)) :-
    box_setting(Box, environment(Goal)).
box_option(Box, facts(Indicators)) :-
    box_setting(Box, facts(Heads)),
    findall(Module:Name/Arity, ( member(Module:Head, Heads), functor(Head, Name, Arity) ),
            Indicators).
box_option(Box, stubs(Stubs)) :-
    bagof(Original-Stub, box_setting(Box, stub(Original, Stub)), Stubs).
box_option(Box, unordered(Indicators)) :-
    bagof(Indicator, box_setting(Box, unordered(Indicator)), Indicators).

% A piece at a time, so that it is the stack limit that ends a trace too large for the host.
record_ticks([], _, _, []) :-
    !.
record_ticks(Script, Replay, First, Ticks) :-
    (   length(Piece, 1000),
        append(Piece, Rest, Script)
    ->  true
    ;   Piece-Rest = Script-[]
    ),
    Replay = replay(Agent, Box, Marks),
    copied_facts(Box, Copies),
    how(Box, How),
    with_trace(Agent, foldl(scripted_tick(Agent, How), Piece, Notes, First, _), Recorded,
               [timing(false), facts(Copies)]),
    foldl(annotated(Box, Marks), Recorded, Notes, Annotated, First, Next),
    append(Annotated, More, Ticks),
    record_ticks(Rest, Replay, Next, More).

scripted_tick(Agent, How, Decisions, Decisions-Timers, Number, Next) :-
    catch(tick_as_decided(Agent, How, Number, Decisions, _, Timers), Error,
          ( is_run_time_error(Error) -> Timers = [] ; throw(Error) )),
    arg(1, How, Box),
    check_effects(Box),
    Next is Number + 1.

how(Box, how(Box, CallsHooks, Period, bt_verify_replay:prelude(Box))) :-
    once(box_setting(Box, period(Period))),
    ( box_setting(Box, hooks(called)) -> CallsHooks = true ; CallsHooks = false ).

% The facts are installed as the search installs them, which puts the unordered ones in order.
prelude(Box) :-
    facts_number(Box, Present),
    (   box_setting(Box, environment(_))
    ->  environment_outcomes(Box, Present, Ways),
        length(Ways, Count),
        draw(Count, Index),
        nth0(Index, Ways, way(Facts, Writes)),
        forall(member(Key-Value, Writes), blackboard_set(Key, Value))
    ;   Facts = Present
    ),
    install_facts(Box, Facts).

% Starting over first leaves no running action for free_agent/1 to call a hook about.
discard(Agent, Start) :-
    ignore(replay_start(Agent, Start)),
    free_agent(Agent).

annotated(Box, Marks, tick(_, Status, Recorded), Decisions-Timers, tick(Number, Status, Events),
          Number, Next) :-
    Next is Number + 1,
    original_events(Box, Recorded, Observed),
    phrase(events(Marks, Number, Decisions, Timers, Observed), Events).

events(marks(Opening, LoopStart, Last, Spec, Freedom), Number, Decisions, Timers, Observed) -->
    ( { Number =:= 1 } -> foldl(event, Opening) ; [] ),
    preamble(Observed, Number, Visits),
    ( { Number =:= LoopStart } -> [loop_start] ; [] ),
    foldl(choice, Decisions),
    ( { memberchk(timer(_, _, true), Timers) } -> [assumed(Freedom)] ; [] ),
    foldl(expiry, Timers),
    foldl(event, Visits),
    ( { Number =:= Last } -> violation(Spec) ; [] ).

event(Event) --> [Event].

choice(Decision) --> [choice(Decision)].

expiry(timer(Id, HasExpired, _)) -->
    ( { HasExpired == true, Id > 0 } -> [expired(Id)] ; [] ).

violation(Spec) -->
    { copy_term(Spec, Copy) },
    ( { Copy = named(Name, Plain) } -> [violated(Name, Plain)] ; [violated(Copy, Copy)] ).

% The replay's clock says nothing, and only the first piece needs the values.
preamble([Event|Events], Number, Visits) -->
    { Event \= enter(_) },
    !,
    (   { Event = time(_) ; Number > 1, memberchk(Event, [value(_, _), facts(_), fact(_)]) }
    ->  []
    ;   [Event]
    ),
    preamble(Events, Number, Visits).
preamble(Visits, _, Visits) -->
    [].

%!  replay_trace(+Agent, +Ticks) is semidet.
%
%   See replay_counterexample/2.

replay_trace(Agent, Ticks) :-
    must_be(list, Ticks),
    (   maplist(scripted, Ticks, Steps),
        Ticks = [tick(_, _, Events)|_],
        recorded_options(Events, Options),
        memberchk(initial_choices(Start), Events),
        are_decisions(Start)
    ->  sandbox_settings(user:Options, Settings),
        period_option(Options, Period),
        reset_agent(Agent),
        replay_start(Agent, Start),
        with_sandbox([purpose(replay), period(Period)|Settings], Box,
                     ( prepare_ticks(Box, []),
                       how(Box, How),
                       foldl(replay_step(Agent, How), Steps, 1, _)
                     ))
    ;   domain_error(counterexample, Ticks)
    ).

% A counterexample of the first release has no options, and gives each predicate as a value.
recorded_options(Events, Options) :-
    member(hooks(Mode), Events),
    (   memberchk(search_options(Options), Events)
    ->  is_list(Options)
    ;   Mode == called
    ->  findall(Module:Indicator, member(value(Module:Indicator, _), Events), Indicators),
        Options = [facts(Indicators)]
    ;   Mode == abstract,
        Options = []
    ).

scripted(tick(_, Status, Events), Decisions-Status) :-
    is_list(Events),
    findall(Decision, member(choice(Decision), Events), Decisions),
    are_decisions(Decisions).

are_decisions(Decisions) :-
    is_list(Decisions),
    forall(member(Decision, Decisions), ( integer(Decision), Decision >= 0 )).

replay_step(Agent, How, Decisions-Status, Number, Next) :-
    arg(1, How, Box),
    call_cleanup(tick_as_decided(Agent, How, Number, Decisions, Actual, _), publish_facts(Box)),
    check_effects(Box),
    Actual == Status,
    Next is Number + 1.
