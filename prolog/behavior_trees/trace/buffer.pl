:- module(bt_trace_buffer,
          [ new_buffer/4,               % +Agent, :Options, +Sink, -Buffer
            buffer_options/1,           % :Options
            close_buffer/1,             % +Buffer
            buffer_ticks/3,             % +Buffer, +After, -Ticks
            buffer_afterwards/3,        % +Buffer, -Count, -Events
            buffer_state/3,             % +Buffer, -Count, -State
            control_buffer/2            % +Buffer, +Command
          ]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(option), [option/3]).
:- use_module(foreign,
              [ attach_tape/5, close_tape/1 as close_buffer, control_tape/2 as control_buffer,
                tape_state/3 as buffer_state, tape_ticks/3 as buffer_ticks
              ]).

/** <module> Recordings of an agent

A buffer holds the latest ticks of one agent, which can have several at once. The predicates that
are not defined here are described in `cpp/swi/trace/predicates.cpp`.
*/

:- meta_predicate new_buffer(+, :, +, -), buffer_options(:).

%!  new_buffer(+Agent, :Options:list, +Sink, -Buffer) is det.
%
%   Sink is `none`, or a qualified closure that is called with `[Tick]` after each tick.

new_buffer(Agent, _:Options, Sink, Buffer) :-
    buffer_options(Options, Keep, Timing),
    attach_tape(Agent, Keep, Timing, Sink, Buffer).

buffer_afterwards(Buffer, Count, []) :-
    buffer_state(Buffer, Count, _).

%!  buffer_options(:Options:list) is det.

buffer_options(_:Options) :-
    buffer_options(Options, _, _).

buffer_options(Options, Keep, Timing) :-
    option(keep(Asked), Options, 10_000),
    (   Asked == inf
    ->  true
    ;   must_be(positive_integer, Asked)
    ),
    Keep is min(Asked, 1 << 31),
    option(timing(Timing), Options, true),
    must_be(boolean, Timing).

:- multifile bt_trace_tape:recorded_keys/2.
bt_trace_tape:recorded_keys(Model, Keys) :-
    get_dict(variables, Model, Variables),
    findall(Id-Key,
            ( member(variable(Id, Key, Side, Storage, _, _), Variables),
              Side \== constant,
              Storage \== derived
            ),
            Keys).
