:- module(bt_trace_recordings,
          [ start_recording/2,          % +Agent, :Options
            stop_recording/1,           % +Agent
            recording_buffer/2          % +Agent, -Buffer
          ]).
:- use_module(library(lists), [append/3]).
:- use_module(library(option), [option/2]).
:- use_module(buffer, [close_buffer/1, discard_buffer/1, new_buffer/2, record_agent/3]).
:- use_module(file, [add_to_trace_file/2, close_trace_file/1, open_trace_file/3]).
:- use_module(foreign, [buffer_state/3, leave_with_handle/2, left_with_handle/2, read_buffer/5]).
:- use_module(shape, [tree_shape/2]).

/** <module> The traces of start_trace/2: who has one, and writing it to its file

When an agent is freed its file is closed, but its ticks can still be read. They are then kept by
the agent's handle, so that the garbage collector takes both together.
*/

:- meta_predicate start_recording(+, :).

:- dynamic
    tracing/2,                          % Agent, Buffer
    writing/3.                          % Buffer, Stream, Mutex
:- volatile tracing/2, writing/3.

%!  start_recording(+Agent, :Options:list) is det.
%
%   If this raises an error, Agent's earlier trace goes on and an older file is as it was.

start_recording(Agent, Module:Options) :-
    setup_call_catcher_cleanup(new_buffer(Module:Options, Buffer),
                               start(Agent, Options, Buffer),
                               Outcome,
                               (   ( Outcome == exit ; tracing(_, Buffer) )
                               ->  true
                               ;   end_recording(Buffer)
                               )).

start(Agent, Options, Buffer) :-
    record_agent(Agent, Buffer, bt_trace_recordings:sink),
    (   option(file(File), Options)
    ->  tree_shape(Agent, Shape),
        sig_atomic(( open_trace_file(File, Shape, Stream),
                     mutex_create(Mutex),
                     assertz(writing(Buffer, Stream, Mutex))
                   ))
    ;   true
    ),
    sig_atomic(with_mutex(bt_trace, replace_trace(Agent, Buffer))).

% Another thread may have ticked or freed the agent since its buffer was made.
replace_trace(Agent, Buffer) :-
    stop_recording(Agent),
    assertz(tracing(Agent, Buffer)),
    (   buffer_state(Buffer, _, ended)
    ->  sink(Buffer, freed)
    ;   sink(Buffer, unsent)
    ).

%!  stop_recording(+Agent) is det.

stop_recording(Agent) :-
    sig_atomic(with_mutex(bt_trace, stop_all(Agent))).

stop_all(Agent) :-
    forall(( retract(tracing(Agent, Buffer)) ; left_with_handle(Agent, Buffer) ),
           end_recording(Buffer)),
    ignore(leave_with_handle(Agent, none)).

end_recording(Buffer) :-
    close_buffer(Buffer),
    end_file(Buffer),
    discard_buffer(Buffer).

%!  recording_buffer(+Agent, -Buffer) is semidet.

recording_buffer(Agent, Buffer) :-
    once(( tracing(Agent, Buffer) ; left_with_handle(Agent, Buffer) )).

:- public sink/2.
sink(Buffer, unsent) =>
    forall(writing(Buffer, Stream, Mutex), with_mutex(Mutex, write_unsent(Buffer, Stream))).
sink(Buffer, freed) =>
    end_file(Buffer),
    forall(( tracing(Agent, Buffer), leave_with_handle(Agent, Buffer) ),
           retractall(tracing(_, Buffer))).

write_unsent(Buffer, Stream) :-
    read_buffer(Buffer, sent, _, Ticks, Afterwards),
    (   Afterwards == []
    ->  Lines = Ticks
    ;   append(Ticks, [afterwards(Afterwards)], Lines)
    ),
    add_to_trace_file(Stream, Lines).

end_file(Buffer) :-
    forall(retract(writing(Buffer, Stream, Mutex)),
           with_mutex(Mutex, call_cleanup(write_unsent(Buffer, Stream), close_trace_file(Stream)))).
