:- module(bt_trace_foreign,
          [ make_buffer/6, attach_buffer/3, read_buffer/5, buffer_state/3, control_buffer/2,
            note_asserted/4, note_retracted/2, leave_with_handle/2, left_with_handle/2
          ]).
:- use_module('../core/library_api', [use_foreign_part/1]).

/** <module> The predicates of this library that are written in C++

Each is described where it is defined, in `cpp/swi/trace/predicates.cpp`.
*/

:- use_foreign_part(bt_trace_foreign).
