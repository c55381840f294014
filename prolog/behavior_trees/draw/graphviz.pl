:- module(bt_draw_graphviz,
          [ render/3                    % +Dot, +Format, +File
          ]).
:- use_module(library(filesex), [copy_file/2]).
:- use_module(library(process), [process_create/3, process_kill/2, process_wait/2]).
:- use_module(text, [save_text/2]).

/** <module> Running Graphviz
*/

%!  render(+Dot:string, +Format:oneof([dot,svg,png,pdf]), +File) is det.
%
%   Writes the graph Dot to File. File is not touched if Graphviz fails or is interrupted.

render(Dot, dot, File) :-
    !,
    save_text(File, Dot).
render(Dot, Format, File) :-
    (   absolute_file_name(path(dot), Program,
                           [access(execute), extensions(['', exe]), file_errors(fail)])
    ->  true
    ;   throw(error(existence_error(program, dot), context(_, _)))
    ),
    % tmp_file/2 may fail if two threads make its first call at once.
    with_mutex(bt_draw_graphviz, ( tmp_file(bt_graph, Source), tmp_file(bt_picture, Picture) )),
    format_flags(Format, Flags),
    call_cleanup(( save_text(Source, Dot),
                   run(Program, ['-o', file(Picture), file(Source)|Flags]),
                   copy_file(Picture, File)
                 ),
                 ( remove(Source), remove(Picture) )).

format_flags(svg, ['-Tsvg']).
format_flags(pdf, ['-Tpdf']).
format_flags(png, ['-Tpng', '-Gdpi=144']).

remove(File) :-
    (   exists_file(File)
    ->  delete_file(File)
    ;   true
    ).

run(Program, Arguments) :-
    setup_call_catcher_cleanup(
        process_create(Program, Arguments,
                       [stdin(null), stdout(null), stderr(pipe(Errors)), process(Process)]),
        read_string(Errors, _, Complaints),
        Catcher,
        finish(Catcher, Process, Errors, Status)),
    (   Status == exit(0)
    ->  true
    ;   throw(error(process_error(Program, Status), context(_, Complaints)))
    ).

finish(Catcher, Process, Errors, Status) :-
    close(Errors),
    (   Catcher == exit
    ->  true
    ;   process_kill(Process, kill)
    ),
    process_wait(Process, Status).

:- multifile prolog:error_message//1.

prolog:error_message(existence_error(program, dot)) -->
    [ 'Drawing this format needs the program `dot` of Graphviz, which is not on the PATH.', nl,
      'Install the package graphviz (`apt install graphviz`, `brew install graphviz`),', nl,
      'or draw to a .dot file, which needs no program.'
    ].
