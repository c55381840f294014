:- module(bt_trace_tape,
          [ new_tape/4,                 % +Agent, +Options, +Sink, -Tape
            tape_options/3,             % +Options, -Keep, -Timing
            close_tape/1,               % +Tape
            tape_ticks/3,               % +Tape, +After, -Ticks
            tape_state/3,               % +Tape, -Count, -State
            control_tape/2              % +Tape, +Command
          ]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(option), [option/3]).
:- use_module(foreign,
              [attach_tape/5, close_tape/1, control_tape/2, tape_state/3, tape_ticks/3]).

/** <module> Recordings of an agent

A tape holds the latest ticks of one agent, which can have several at once. The predicates that are
not defined here are described in `cpp/swi/trace/predicates.cpp`.
*/

%!  new_tape(+Agent, +Options:list, +Sink, -Tape) is det.
%
%   Sink is `none`, or a qualified closure that is called with `[Tick]` after each tick.

new_tape(Agent, Options, Sink, Tape) :-
    tape_options(Options, Keep, Timing),
    attach_tape(Agent, Keep, Timing, Sink, Tape).

%!  tape_options(+Options:list, -Keep:positive_integer, -Timing:boolean) is det.

tape_options(Options, Keep, Timing) :-
    option(keep(Asked), Options, 10_000),
    (   Asked == inf
    ->  true
    ;   must_be(positive_integer, Asked)
    ),
    Keep is min(Asked, 1 << 31),
    option(timing(Timing), Options, true),
    must_be(boolean, Timing).

:- public recorded_keys/2.
recorded_keys(Model, Keys) :-
    get_dict(variables, Model, Variables),
    findall(Id-Key,
            ( member(variable(Id, Key, Side, Storage, _, _), Variables),
              Side \== constant,
              Storage \== derived
            ),
            Keys).
