:- module(bt_trace_buffer,
          [ new_buffer/2,               % :Options, -Buffer
            record_agent/3,             % +Agent, +Buffer, +Sink
            buffer_options/1,           % :Options
            close_buffer/1,             % +Buffer
            discard_buffer/1,           % +Buffer
            buffer_ticks/3,             % +Buffer, +After, -Ticks
            buffer_afterwards/3,        % +Buffer, -Count, -Events
            buffer_trace/2              % +Buffer, -Ticks
          ]).
:- reexport(foreign, [buffer_state/3, control_buffer/2]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(option), [option/2, option/3]).
:- use_module(facts, [fact_heads/2, follow_facts/2, unfollow_facts/1]).
:- use_module(foreign, [attach_buffer/3, make_buffer/6, read_buffer/5]).
:- use_module(shape, [model_recorded/2]).
:- use_module(ticks, [with_afterwards/3]).

/** <module> Recordings of an agent

A buffer holds the latest ticks of one agent, which can have several at once. Any thread may read
it without waiting for the agent, also when it has been closed. The predicates that are not defined
here are described in `cpp/swi/trace/predicates.cpp`.
*/

:- meta_predicate new_buffer(:, -), buffer_options(:).

%!  new_buffer(:Options:list, -Buffer) is det.
%
%   Options are as for start_trace/2. It waits for nothing, so it can be the setup of a
%   setup_call_cleanup/3 whose cleanup closes Buffer.

new_buffer(Module:Options, Buffer) :-
    settings(Module:Options, Keep, Timing, WallClock, Heads),
    ( option(file(_), Options) -> Streamed = true ; Streamed = false ),
    findall(M:Name/Arity, ( member(M:Head, Heads), functor(Head, Name, Arity) ), Predicates),
    make_buffer(Keep, Streamed, Timing, WallClock, Predicates, Buffer),
    follow_facts(Heads, Buffer).

%!  record_agent(+Agent, +Buffer, +Sink) is det.
%
%   Waits for Agent's turn. Buffer then records its ticks from the next on. Sink is `none`, or a
%   qualified closure that is called, with signals blocked, with Buffer and one of these:
%
%     - unsent
%       With the option file/1: read_buffer/5 has something that it has not yet given.
%     - freed
%       Agent is being freed, and Buffer has been closed.

record_agent(Agent, Buffer, Sink) :-
    attach_buffer(Agent, Buffer, subscriber(Buffer, Sink)).

%!  buffer_options(:Options:list) is det.
%
%   Raises the error that new_buffer/2 would for Options.

buffer_options(Options) :-
    settings(Options, _, _, _, _).

settings(Module:Options, Keep, Timing, WallClock, Heads) :-
    option(keep(Asked), Options, 10_000),
    (   Asked == inf
    ->  true
    ;   must_be(positive_integer, Asked)
    ),
    Keep is min(Asked, 1 << 31),
    option(timing(Timing), Options, true),
    must_be(boolean, Timing),
    option(wall_clock(WallClock), Options, false),
    must_be(boolean, WallClock),
    option(facts(Predicates), Options, []),
    fact_heads(Module:Predicates, Heads).

%!  close_buffer(+Buffer) is det.
%!  discard_buffer(+Buffer) is det.
%
%   End the recording and its pause. discard_buffer/1 also releases the ticks at once, which would
%   otherwise wait for the agent's next tick and the garbage collector.

close_buffer(Buffer) :-
    control_buffer(Buffer, close),
    unfollow_facts(Buffer).

discard_buffer(Buffer) :-
    close_buffer(Buffer),
    control_buffer(Buffer, clear).

%!  buffer_ticks(+Buffer, +After:nonneg, -Ticks:list) is det.
%
%   Ticks are those after number After that are still kept. They start with the blackboard's values
%   and the facts, unless they follow on from After.

buffer_ticks(Buffer, After, Ticks) :-
    read_buffer(Buffer, After, _, Ticks, _).

%!  buffer_afterwards(+Buffer, -Count:nonneg, -Events:list) is det.
%
%   Events are the halts since tick Count, which is the latest.

buffer_afterwards(Buffer, Count, Events) :-
    Never is 1 << 62,
    read_buffer(Buffer, Never, Count, _, Events).

%!  buffer_trace(+Buffer, -Ticks:list) is det.
%
%   Ticks are all that are kept, with afterwards/1 in the last if there were halts since.

buffer_trace(Buffer, Ticks) :-
    read_buffer(Buffer, 0, _, Kept, Afterwards),
    with_afterwards(Kept, Afterwards, Ticks).

% The rest is called from C++: see cpp/swi/trace/callbacks.hpp.
:- public notify/2, recorded_keys/2, recorded_plan/2, nodes_with_variables/2.

notify(subscriber(Buffer, Sink), News) :-
    sig_atomic(tell_sink(News, Buffer, Sink)).

tell_sink(News, Buffer, Sink) :-
    ( News == freed -> close_buffer(Buffer) ; true ),
    ( Sink == none -> true ; call(Sink, Buffer, News) ).

recorded_keys(Model, Keys) :-
    get_dict(variables, Model, Variables),
    findall(Id-Key,
            ( member(variable(Id, Key, Side, Storage, _, _), Variables),
              is_recorded(Side, Storage, Key)
            ),
            Keys).

% A monitor's verdict is derived from local variables that are of no interest.
is_recorded(monitor, _, Key) => atom(Key).
is_recorded(constant, _, _)  => fail.
is_recorded(_, Storage, _)   => Storage \== derived.

% A plan's own name has the whole plan in it once more.
recorded_plan(Model, recorded_tree(plan, Nodes)) :-
    model_recorded(Model, recorded_tree(_, Nodes)).

% What a call_tree/1 was called with is in the `plan` event.
nodes_with_variables(Model, Open) :-
    get_dict(nodes, Model, Nodes),
    findall(open(Id, Source, Variables),
            ( member(node(Id, _, _, _, Source), Nodes),
              Source \= call_tree(_),
              term_variables(Source, Variables),
              Variables \== []
            ),
            Open).
