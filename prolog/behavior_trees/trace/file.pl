:- module(bt_trace_file,
          [ open_trace_file/3,          % +File, +Outline, -Stream
            write_tick/2,               % +Stream, +Tick
            stream_ticks/2,             % +Stream, +Ticks
            close_trace_file/1,         % +Stream
            read_trace_file/3           % +File, -RecordedTree, -Ticks
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(outline, [node_table/3, outline_term/2, tree_outline/2]).
:- use_module(ticks, [must_be_tick/2]).

/** <module> The trace file: its version, the tree, then one tick a line

The terms are data. They are read, checked and returned, and never loaded or called.
*/

format_version(1).

%!  open_trace_file(+File, +Outline, -Stream) is det.
%
%   Creates File and writes what comes before the ticks.

open_trace_file(File, Outline, Stream) :-
    format_version(Version),
    outline_term(Outline, Tree),
    open(File, write, Stream, [encoding(utf8)]),
    catch(( write_line(Stream, behavior_trees_trace(Version)),
            write_line(Stream, Tree)
          ),
          Error,
          ( close(Stream, [force(true)]),
            throw(Error)
          )).

%!  write_tick(+Stream, +Tick) is det.
%
%   Writes Tick through to the operating system, so that it survives a crash of the process.

write_tick(Stream, Tick) :-
    write_line(Stream, Tick).

%!  stream_ticks(+Stream, +Ticks:list) is det.
%
%   Writes for a running agent, which a full disk must not stop. Signals wait, since half a line
%   would spoil the rest of the file.

stream_ticks(Stream, Ticks) :-
    catch(sig_atomic(maplist(write_tick(Stream), Ticks)), error(Formal, Context),
          give_up(Stream, error(Formal, Context))).

give_up(Stream, Error) :-
    (   is_stream(Stream)
    ->  close_trace_file(Stream),
        print_message(warning, behavior_trees(trace_file_abandoned(Error)))
    ;   true
    ).

%!  close_trace_file(+Stream) is det.
%
%   Does nothing unless Stream is open.

close_trace_file(Stream) :-
    catch(close(Stream, [force(true)]), error(existence_error(stream, _), _), true).

write_line(Stream, Term) :-
    write_term(Stream, Term,
               [ quoted(true), ignore_ops(true), cycles(true), attributes(ignore),
                 blobs(portray), portray_goal(write_blob), module(system), fullstop(true), nl(true)
               ]),
    flush_output(Stream).

% A stream, an agent or another handle cannot be read back, so its printed form is kept.
:- public write_blob/2.
write_blob(Blob, _) :-
    \+ blob(Blob, reserved_symbol),
    format(atom(Text), '~w', [Blob]),
    writeq(Text).

%!  read_trace_file(+File, -RecordedTree, -Ticks:list) is det.
%
%   Reads File, up to its last whole tick and with a warning if it was cut short.

read_trace_file(File, Tree, Ticks) :-
    setup_call_cleanup(open(File, read, Stream, [encoding(utf8), bom(true)]),
                       read_trace(Stream, File, Tree, Ticks),
                       close(Stream)).

read_trace(Stream, File, Tree, Ticks) :-
    (   catch(read_data(Stream, First, _), error(syntax_error(_), _), fail),
        subsumes_term(behavior_trees_trace(_), First)
    ->  arg(1, First, Version)
    ;   throw(error(domain_error(trace_file, File), _))
    ),
    (   format_version(Known), Version == Known
    ->  true
    ;   throw(error(domain_error(trace_file_version, Version), context(_, File)))
    ),
    read_data(Stream, Tree, Line),
    (   subsumes_term(recorded_tree(_, _), Tree)
    ->  at_line(File, Line, tree_outline(Tree, Outline))
    ;   throw(error(type_error(recorded_tree, Tree), file(File, Line, -1, _)))
    ),
    node_table(Outline, visits(_, _, _, _), Shared),
    read_ticks(Stream, File, Outline-Shared, 0, Ticks).

read_ticks(Stream, File, Outline-Shared, Count, Ticks) :-
    catch(read_data(Stream, Term, Line), error(syntax_error(Cause), Place), true),
    (   nonvar(Cause)
    ->  Ticks = [],
        (   only_layout_left(Stream)
        ->  print_message(warning, behavior_trees(trace_cut_short(File, Count)))
        ;   throw(error(syntax_error(Cause), Place))
        )
    ;   Term == end_of_file
    ->  Ticks = []
    ;   at_line(File, Line, must_be_tick(Outline, Term)),
        Term = tick(Number, Status, Read),
        maplist(shared_event(Shared), Read, Events),
        Ticks = [tick(Number, Status, Events)|Rest],
        Next is Count + 1,
        read_ticks(Stream, File, Outline-Shared, Next, Rest)
    ).

% Keeping one copy of each visit's events makes a long trace half as large.
shared_event(Shared, Read, Event) :-
    (   visit_column(Read, Id, Column)
    ->  arg(Id, Shared, Visits),
        arg(Column, Visits, Event),
        ( var(Event) -> Event = Read ; true )
    ;   Event = Read
    ).

visit_column(enter(Id), Id, 1).
visit_column(leave(Id, success), Id, 2).
visit_column(leave(Id, failure), Id, 3).
visit_column(leave(Id, running), Id, 4).

only_layout_left(Stream) :-
    get_char(Stream, Char),
    (   Char == end_of_file
    ->  true
    ;   char_type(Char, space),
        only_layout_left(Stream)
    ).

% Asking for the quasi quotations keeps read_term/3 from running their parsers.
read_data(Stream, Term, Line) :-
    read_term(Stream, Term,
              [ module(system), double_quotes(string), cycles(true), quasi_quotations(_),
                term_position(Position)
              ]),
    stream_position_data(line_count, Position, Line).

:- meta_predicate at_line(+, +, 0).
at_line(File, Line, Goal) :-
    catch(Goal, error(Formal, _), throw(error(Formal, file(File, Line, -1, _)))).

:- multifile prolog:message//1, prolog:error_message//1.

prolog:message(behavior_trees(trace_cut_short(File, Count))) -->
    [ 'The trace in ~w is cut short; whole ticks read: ~D'-[File, Count] ].
prolog:message(behavior_trees(trace_file_abandoned(Error))) -->
    [ 'A trace file cannot be written, and the agent goes on without it:', nl ],
    prolog:translate_message(Error).

prolog:error_message(domain_error(trace_file, File)) -->
    [ '~w is not a trace file: it does not start with behavior_trees_trace(Version)'-[File] ].
prolog:error_message(domain_error(trace_file_version, Version)) -->
    { format_version(Known) },
    [ 'The trace file has format version ~p; this library reads version ~d'-[Version, Known] ].
prolog:error_message(domain_error(recorded_tree, Name)) -->
    [ 'The recorded nodes of ~p do not form a tree'-[Name] ].
