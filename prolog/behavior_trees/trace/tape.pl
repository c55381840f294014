:- module(bt_trace_tape, [tape_options/3]).
:- reexport(buffer, [new_buffer/4 as new_tape, close_buffer/1 as close_tape,
                     buffer_ticks/3 as tape_ticks, buffer_state/3 as tape_state,
                     control_buffer/2 as control_tape]).
:- use_module(buffer, [buffer_options/1]).

tape_options(Options, _, _) :-
    buffer_options(Options).
