:- module(bt_trace_foreign,
          [ attach_tape/5, close_tape/1, tape_ticks/3, tape_state/3, control_tape/2
          ]).
:- use_module('../core/library_api', [use_foreign_part/1]).

/** <module> The predicates of this library that are written in C++

Each is described where it is defined, in `cpp/swi/trace/`.
*/

:- use_foreign_part(bt_trace_foreign).
