:- module(bt_trace_file,
          [ write_trace_file/3,         % +File, +Shape, +Ticks
            open_trace_file/3,          % +File, +Shape, -Stream
            add_to_trace_file/2,        % +Stream, +Lines
            close_trace_file/1,         % +Stream
            read_trace_file/3           % +File, -RecordedTree, -Ticks
          ]).
:- use_module(library(apply), [exclude/3, maplist/2, maplist/3]).
:- use_module(library(error), [is_of_type/2]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module('../core/library_api', [write_whole_file/4]).
:- use_module(shape, [node_table/3, shape_recorded/2, tree_shape/2]).
:- use_module(ticks, [must_be_tick/2, with_afterwards/3]).

/** <module> The trace file: its version, the tree, then one tick a line

A file that is written as the agent runs also has a line afterwards(Events) for the halts between
ticks, since there may never be a next tick to tell of them. Each such line repeats the one before
it, and the next tick repeats them too.

Format 2 added those lines and the ids of plans. The terms are data: they are read, checked and
returned, and never loaded or called.
*/

format_version(2).

%!  write_trace_file(+File, +Shape, +Ticks:list) is det.

write_trace_file(File, Shape, Ticks) :-
    write_whole_file(File, [encoding(utf8)], Stream,
                     ( write_header(Stream, Shape),
                       forall(member(Tick, Ticks), write_line(Stream, Tick))
                     )).

write_header(Stream, Shape) :-
    format_version(Version),
    shape_recorded(Shape, Tree),
    maplist(write_line(Stream), [behavior_trees_trace(Version), Tree]).

%!  open_trace_file(+File, +Shape, -Stream) is det.
%
%   Stream adds to File, which has all that comes before the ticks. If that cannot be written, an
%   older File stays.

open_trace_file(File, Shape, Stream) :-
    (   is_of_type(text, File),
        ( exists_file(File) ; \+ access_file(File, exist) )
    ->  write_trace_file(File, Shape, []),
        open(File, append, Stream, [encoding(utf8)])
    ;   open(File, write, Stream, [encoding(utf8)]),    % a pipe, which can be opened only once
        catch(( write_header(Stream, Shape), flush_output(Stream) ), Error,
              ( close_trace_file(Stream), throw(Error) ))
    ).

%!  add_to_trace_file(+Stream, +Lines:list) is det.
%
%   Writes through to the operating system, so that Lines survive a crash of the process. A full
%   disk must not stop a running agent, so it only closes Stream with a warning. Call this with
%   signals blocked, since half a line would spoil the rest of the file.

add_to_trace_file(Stream, Lines) :-
    (   is_stream(Stream)
    ->  catch(( maplist(write_line(Stream), Lines), flush_output(Stream) ), error(Formal, Context),
              ( close_trace_file(Stream),
                print_message(warning, behavior_trees(trace_file_abandoned(error(Formal, Context))))
              ))
    ;   true
    ).

%!  close_trace_file(+Stream) is det.
%
%   Does nothing unless Stream is open.

close_trace_file(Stream) :-
    catch(close(Stream, [force(true)]), error(existence_error(stream, _), _), true).

% With the option fullstop(true), write_term/3 would swallow a time limit and go on.
write_line(Stream, Compound) :-
    write_term(Stream, Compound,
               [ quoted(true), ignore_ops(true), cycles(true), attributes(ignore),
                 blobs(portray), portray_goal(write_blob), module(system)
               ]),
    write(Stream, '.\n').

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
    (   format_version(Newest), integer(Version), between(1, Newest, Version)
    ->  true
    ;   throw(error(domain_error(trace_file_version, Version), context(_, File)))
    ),
    read_data(Stream, Tree, Line),
    (   subsumes_term(recorded_tree(_, _), Tree)
    ->  at_line(File, Line, tree_shape(Tree, Shape))
    ;   throw(error(type_error(recorded_tree, Tree), file(File, Line, -1, _)))
    ),
    node_table(Shape, visits(_, _, _, _), Shared),
    read_ticks(Stream, File, Shape-Shared, 0, Lines),
    last_afterwards(Lines, Ticks).

read_ticks(Stream, File, Shape-Shared, Count, Ticks) :-
    catch(read_data(Stream, Term, Line), error(syntax_error(Cause), Place), true),
    (   nonvar(Cause)
    ->  Ticks = [],
        (   only_layout_left(Stream)
        ->  print_message(warning, behavior_trees(trace_cut_short(File, Count)))
        ;   throw(error(syntax_error(Cause), Place))
        )
    ;   Term == end_of_file
    ->  Ticks = []
    ;   subsumes_term(afterwards(_), Term)
    ->  at_line(File, Line, must_be_tick(Shape, tick(Count, running, [Term]))),
        Ticks = [Term|Rest],
        read_ticks(Stream, File, Shape-Shared, Count, Rest)
    ;   at_line(File, Line, must_be_tick(Shape, Term)),
        Term = tick(Number, Status, Read),
        maplist(shared_event(Shared), Read, Events),
        Ticks = [tick(Number, Status, Events)|Rest],
        Next is Count + 1,
        read_ticks(Stream, File, Shape-Shared, Next, Rest)
    ).

% Only the file's last line of halts is not repeated by a later line.
last_afterwards(Lines, Ticks) :-
    exclude(subsumes_term(afterwards(_)), Lines, Whole),
    (   last(Lines, afterwards(Events))
    ->  with_afterwards(Whole, Events, Ticks)
    ;   Ticks = Whole
    ).

% Keeping one copy of each visit's events makes a long trace half as large.
shared_event(Shared, Read, Event) :-
    (   visit_column(Read, Id, Column),
        arg(Id, Shared, Visits)
    ->  arg(Column, Visits, Event),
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
    [ 'The trace file has format version ~p; this library reads 1 to ~d'-[Version, Known] ].
prolog:error_message(domain_error(recorded_tree, Name)) -->
    [ 'The recorded nodes of ~p do not form a tree'-[Name] ].
