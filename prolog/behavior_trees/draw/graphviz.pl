:- module(bt_draw_graphviz,
          [ render/4                    % +Dot, +Size, +Format, +File
          ]).
:- use_module(library(process), [process_create/3, process_kill/2, process_wait/2]).
:- use_module('../core/library_api', [write_whole_file/4]).
:- use_module(text, [save_text/2]).

/** <module> Running Graphviz
*/

% Graphviz shrinks a bitmap to 32,767 pixels a side. Under 60 dots an inch no text can be read.
most_pixels(32_000).
dots_an_inch(60, 144).

%!  render(+Dot:string, +Size:pair, +Format:oneof([dot,svg,png,pdf]), +File) is det.
%
%   Writes the graph Dot, of Width-Height points, to File. File is not touched if Graphviz fails or
%   is interrupted.

render(Dot, _, dot, File) :-
    !,
    save_text(File, Dot).
render(Dot, Size, Format, File) :-
    format_flags(Format, Size, Flags),
    (   absolute_file_name(path(dot), Program,
                           [access(execute), extensions(['', exe]), file_errors(fail)])
    ->  true
    ;   throw(error(existence_error(program, dot), context(_, _)))
    ),
    % tmp_file/2 may fail if two threads make its first call at once.
    with_mutex(bt_draw_graphviz, ( tmp_file(bt_graph, Source), tmp_file(bt_picture, Picture) )),
    call_cleanup(( save_text(Source, Dot),
                   run(Program, ['-o', file(Picture), file(Source)|Flags]),
                   copy_whole(Picture, File)
                 ),
                 ( remove(Source), remove(Picture) )).

format_flags(svg, _, ['-Tsvg']).
format_flags(pdf, _, ['-Tpdf']).
format_flags(png, Width-Height, ['-Tpng', Resolution]) :-
    most_pixels(Pixels),
    dots_an_inch(Least, Best),
    Dots is min(Best, floor(Pixels * 72 / max(Width, Height))),
    (   Dots >= Least
    ->  atom_concat('-Gdpi=', Dots, Resolution)
    ;   Advice = 'a PNG would be too small to read: use .svg or .pdf, or the viewer',
        throw(error(resource_error(picture_pixels), context(draw_tree/3, Advice)))
    ).

copy_whole(From, File) :-
    setup_call_cleanup(open(From, read, In, [type(binary)]),
                       write_whole_file(File, [type(binary)], Out, copy_stream_data(In, Out)),
                       close(In)).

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
    ;   sub_string(Complaints, _, _, _, "nop2")       % the layout that dot.pl asks for
    ->  throw(error(existence_error(graphviz_plugin, neato_layout), context(_, _)))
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
prolog:error_message(existence_error(graphviz_plugin, neato_layout)) -->
    [ 'Drawing this format needs the neato layout plugin, which this Graphviz lacks.', nl,
      'On Ubuntu: `apt install libgvplugin-neato-layout8`.'
    ].
