:- module(bt_draw_dot,
          [ write_dot/4                 % +Shape, +Ticks, +Direction, -Size
          ]).
:- encoding(utf8).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/2, append/3, last/2, member/2, nth0/3, same_length/2]).
:- use_module(library(record), [(record)/1, op(_, _, record)]).
:- use_module(library(sgml), [xml_quote_attribute/3]).
:- use_module('../trace/shape', [node_class/2, node_id/2, node_parent/2, shape_nodes/2]).
:- use_module(calls,
              [shown_node/2, shown_order/2, shown_paint/2, shown_result/2, shown_status/2,
               tick_calls/4]).
:- use_module(caption, [node_rows/2, node_subject/2]).
:- use_module(layout, [tree_layout/5]).
:- use_module(notes, [tick_heading/2, tick_notes/3]).
:- use_module(palette, [paint/4]).
:- use_module(text, [abridged/4, clipped/3, with_variable_names/2, wrapped/3]).

/** <module> Trees and ticks in Graphviz's language

The graph says where everything goes, and Graphviz only paints it. The font is monospaced so that
the size of a text is known here. Users' text appears only in HTML-like strings, through escaped/1.
*/

notes_under_a_heading(8).
frame_margin(18).
frame_gap(14).
widest_row_of_frames(1800).

% style(Style, Points, Open, Close)
style(heading, 13, '<b>', '</b>').
style(remark, 10, '', '').
style(name, 11, '<b><i>', '</i></b>').
style(symbol, 21, '<font face="DejaVu Sans,sans-serif">', '</font>').
style(title, 12, '', '').
style(note, 10, '', '').
style(port, 10, '', '').
style(status, 9, '<b>', '</b>').

figure(composite, box, 'rounded,filled').
figure(decorator, box, 'rounded,filled').
figure(condition, ellipse, filled).
figure(action, box, filled).

%!  write_dot(+Shape, +Ticks:list, +Direction:oneof([down,right]), -Size:pair) is det.
%
%   Writes one copy of the tree for each tick, or the plain tree if there are none. Size is the
%   picture's Width-Height in points.

write_dot(Shape, Ticks, Direction, Size) :-
    format('digraph behavior_tree {~n\c
            graph [layout=nop2, overlap=true, outputorder=edgesfirst, pad=0.15, bgcolor=white];~n\c
            node [fontname="DejaVu Sans Mono,Menlo,Consolas,monospace", fontcolor="#1b2430", \c
                  fixedsize=true, margin=0, penwidth=1.4];~n\c
            edge [arrowhead=none, color="#7b8798", penwidth=1.2];~n'),
    (   Ticks == []
    ->  write_plain_tree(Shape, Direction, Size)
    ;   write_frames(Shape, Ticks, Direction, Size)
    ),
    format('}~n').

node_size(Room, Node, Rows, Width-Height) :-
    append(Rows, Room, All),
    text_size(All, TextWidth-TextHeight),
    (   node_class(Node, condition)
    ->  Width is max(84, TextWidth * 1.25 + 16),
        Height is max(40, TextHeight * 1.5 + 6)
    ;   Width is max(60, TextWidth + 24),
        Height is max(38, TextHeight + 12)
    ).

text_size(Rows, Size) :-
    foldl(add_row, Rows, 0-0, Size).

add_row(Style-Text, Width0-Height0, Width-Height) :-
    style(Style, Points, _, _),
    string_codes(Text, Codes),
    foldl(add_character, Codes, 0, Ems),
    Width is max(Width0, Ems * Points),
    Height is Height0 + Points * 1.2 + 2.

% Scripts from U+0900 on, and emoji, come from other fonts and are up to twice as wide.
add_character(Code, Ems0, Ems) :-
    (   ( Code < 0x900 ; between(0x1e00, 0x25ff, Code) )
    ->  Ems is Ems0 + 0.62
    ;   Ems is Ems0 + 1.2
    ).

write_plain_tree(Unnamed, Direction, Size) :-
    with_variable_names(Unnamed, Shape),
    shape_nodes(Shape, Nodes),
    maplist(node_rows, Nodes, Rows),
    maplist(node_size([]), Nodes, Rows, Sizes),
    tree_layout(Shape, Sizes, Direction, Boxes, Size),
    maplist(write_plain_node, Nodes, Rows, Boxes).

write_plain_node(Node, Rows, Box) :-
    node_class(Node, Class),
    write_node(frame(0, 0, 0), Node, Box, Class, Rows),
    write_edge(frame(0, 0, 0), Node, Box, plain).

% A scene is what one frame shows. Calls, Rows, Sizes and Boxes have an item for each node of Shape,
% which includes the tick's plans. Extent is the Width-Height of the tree.
:- record scene(tick, heading, shape, calls, rows, sizes, boxes, extent).

write_frames(Shape, Ticks, Direction, AllWidth-AllHeight) :-
    maplist(tick_scene(Shape), Ticks, Scenes),
    shape_nodes(Shape, Nodes),
    findall(0-0, member(_, Nodes), Least),
    foldl(make_room, Scenes, Least, Room),
    maplist(lay_out(Room, Direction), Scenes),
    largest(Size, ( member(Scene, Scenes), scene_extent(Scene, Size) ), TreeWidth-TreeHeight),
    largest(Size, ( member(Scene, Scenes), scene_heading(Scene, Rows), text_size(Rows, Size) ),
            HeadingWidth-HeadingHeight),
    frame_margin(Margin),
    frame_gap(Gap),
    Width is max(TreeWidth, HeadingWidth) + 2 * Margin,
    Height is HeadingHeight + TreeHeight + 2 * Margin,
    widest_row_of_frames(Widest),
    length(Scenes, Count),
    Columns is min(Count, max(2, floor(Widest / Width))),
    AllWidth is Columns * (Width + Gap),
    AllHeight is ceiling(Count / Columns) * (Height + Gap),
    forall(nth0(Index, Scenes, Scene),
           ( Left is Index mod Columns * (Width + Gap),
             Top is Index // Columns * (Height + Gap),
             write_frame(frame(Index, Left, Top), Width-Height, Scene),
             X is Left + (Width - TreeWidth) / 2,
             Y is Top + HeadingHeight + Margin,
             write_ticked_tree(frame(Index, X, Y), Scene)
           )).

:- meta_predicate largest(?, 0, -).
largest(Width-Height, Goal, MostWidth-MostHeight) :-
    aggregate_all(most(max(Width), max(Height)), Goal, most(MostWidth, MostHeight)).

tick_scene(Plain, Tick, Scene) :-
    tick_calls(Plain, Tick, Shape, Calls),
    heading_rows(Shape, Tick, Heading),
    maplist(call_rows, Calls, Rows),
    shape_nodes(Shape, Nodes),
    maplist(node_size([status-"SUCCESS"]), Nodes, Rows, Sizes),
    make_scene([tick(Tick), heading(Heading), shape(Shape), calls(Calls), rows(Rows), sizes(Sizes)],
               Scene).

% A node is shown as it was last called, with a line for each earlier call.
call_rows(Calls, Rows) :-
    once(append(Earlier, [Last], Calls)),
    shown_node(Last, Node),
    node_rows(Node, Own),
    shown_result(Last, Result),
    (   Result == none
    ->  Lines = []
    ;   format(string(Whole), "⇒ ~w", [Result]),
        wrapped(Whole, 34, Lines)
    ),
    findall(title-Line, member(Line, Lines), Results),
    maplist(earlier_row, Earlier, Notes),
    append([Own, Results, Notes], Rows).

earlier_row(Call, note-Text) :-
    (   Call = more(Count)
    ->  format(string(Text), "… and ~D more", [Count])
    ;   shown_order(Call, Order),
        shown_status(Call, Status),
        (   shown_result(Call, Subject), Subject \== none
        ->  true
        ;   shown_node(Call, Node),
            node_subject(Node, Subject)
        ),
        clipped(Subject, 30, Short),
        format(string(Text), "~w: ~w, ~w", [Order, Short, Status])
    ).

% The tree's own nodes are as large in one frame as in any other, so that they keep their places.
make_room(Scene, Room0, Room) :-
    scene_sizes(Scene, Sizes),
    own_and_plans(Room0, Sizes, Own, _),
    maplist(larger, Room0, Own, Room).

larger(Width0-Height0, Width1-Height1, Width-Height) :-
    Width is max(Width0, Width1),
    Height is max(Height0, Height1).

own_and_plans(Room, Sizes, Own, Plans) :-
    same_length(Room, Own),
    append(Own, Plans, Sizes).

lay_out(Room, Direction, Scene) :-
    scene_sizes(Scene, Needed),
    own_and_plans(Room, Needed, _, Plans),
    append(Room, Plans, Sizes),
    scene_shape(Scene, Shape),
    tree_layout(Shape, Sizes, Direction, Boxes, Extent),
    scene_boxes(Scene, Boxes),
    scene_extent(Scene, Extent).

heading_rows(Shape, Tick, [heading-Heading|Rows]) :-
    tick_heading(Tick, Heading),
    tick_notes(Shape, Tick, All),
    notes_under_a_heading(Most),
    abridged(All, Most, "…", Notes),
    findall(remark-Short, ( member(Note, Notes), note_line(Note, Short) ), Rows).

note_line(Note, Line) :-
    clipped(Note, 200, Short),
    wrapped(Short, 70, Lines),
    member(Line, Lines).

write_frame(Frame, Width-Height, Scene) :-
    scene_tick(Scene, tick(_, _, Events)),
    scene_heading(Scene, Heading),
    (   memberchk(violated(_, _), Events)
    ->  Border = 'color="#c5303a", penwidth=3'
    ;   memberchk(loop_start, Events)
    ->  Border = 'color="#2557d6", penwidth=2'
    ;   Border = 'color="#d3dae5", penwidth=1'
    ),
    X is Width / 2,
    Y is Height / 2,
    TextWidth is min(60000, truncate(Width) - 16),
    format(atom(Cell), ' align="left" width="~d"', [TextWidth]),
    arg(1, Frame, Index),
    format('frame~d [shape=box, style=rounded, ~w, ~@, labelloc=t, label=<~@>];~n',
           [ Index, Border, write_box(Frame, box(X, Y, Width, Height, _)),
             write_rows(Cell, [gap|Heading])
           ]).

write_ticked_tree(Frame, Scene) :-
    scene_calls(Scene, Calls),
    scene_rows(Scene, Rows),
    scene_boxes(Scene, Boxes),
    maplist(write_ticked_node(Frame), Calls, Rows, Boxes).

write_ticked_node(Frame, Calls, Rows, Box) :-
    last(Calls, Call),
    shown_node(Call, Node),
    shown_paint(Call, Paint),
    shown_order(Call, Order),
    shown_status(Call, Status),
    (   Paint == skipped
    ->  Shown = Rows
    ;   status_row(Status, Paint, Row),
        append(Rows, [Row], Shown)
    ),
    write_node(Frame, Node, Box, Paint, Shown),
    (   Order == ''
    ->  write_edge(Frame, Node, Box, skipped)
    ;   write_edge(Frame, Node, Box, Paint),
        write_order(Frame, Node, Box, Order)
    ).

status_row(Status, Paint, coloured(Line, status-Word)) :-
    paint(Paint, _, Line, _),
    (   sub_atom(Status, _, _, 0, ', halted')   % its colour says what the node returned first
    ->  Word = 'HALTED'
    ;   upcase_atom(Status, Word)
    ).

write_node(Frame, Node, Box, Paint, Rows) :-
    node_id(Node, Id),
    node_class(Node, Class),
    figure(Class, Figure, Style),
    paint(Paint, Fill, Line, _),
    ( Paint == skipped -> Grey = ',dashed", fontcolor="#6f7987' ; Grey = '' ),
    arg(1, Frame, Index),
    format('n~d_~d [shape=~w, style="~w~w", fillcolor="~w", color="~w", ~@, label=<~@>];~n',
           [ Index, Id, Figure, Style, Grey, Fill, Line, write_box(Frame, Box),
             write_rows('', Rows)
           ]).

write_order(Frame, Node, box(X0, Y0, Width0, Height0, _), Order) :-
    node_id(Node, Id),
    ( node_class(Node, condition) -> Corner = 0.41 ; Corner = 0.48 ),
    X is X0 + Corner * Width0,
    Y is Y0 - Corner * Height0,
    atom_length(Order, Length),
    Width is max(18, 6.2 * Length + 10),
    arg(1, Frame, Index),
    format('order~d_~d [shape=ellipse, style=filled, fillcolor="#27313f", color=white, ~@, \c
            fontcolor=white, fontsize=10, label="~w"];~n',
           [Index, Id, write_box(Frame, box(X, Y, Width, 18, _)), Order]).

write_edge(_, Node, _, _) :-
    node_parent(Node, 0),
    !.
write_edge(Frame, Node, box(_, _, _, _, [First|Curve]), Paint) :-
    node_id(Node, Id),
    node_parent(Node, Parent),
    arg(1, Frame, Index),
    format('n~d_~d -> n~d_~d [pos="~@~@"~@];~n',
           [ Index, Parent, Index, Id, write_point(Frame, First),
             forall(member(Point, Curve), ( write(' '), write_point(Frame, Point) )),
             edge_style(Paint)
           ]).

edge_style(plain) :-
    !.
edge_style(Paint) :-
    paint(Paint, _, Line, _),
    (   Paint == skipped
    ->  format(', color="~w", style=dashed', [Line])
    ;   format(', color="~w", penwidth=2', [Line])
    ).

write_box(Frame, box(X, Y, Width, Height, _)) :-
    format('pos="~@", width=~3f, height=~3f', [write_point(Frame, X-Y), Width / 72, Height / 72]).

write_point(frame(_, Left, Top), X-Y) :-
    format('~1f,~1f', [Left + X, 0 - Top - Y]).

write_rows(Cell, Rows) :-
    write('<table border="0" cellspacing="0" cellpadding="1">'),
    forall(member(Row, Rows), format('<tr><td~w>~@</td></tr>', [Cell, write_row(Row)])),
    write('</table>').

write_row(gap) :-
    write('<font point-size="4"> </font>').
write_row(coloured(Colour, Row)) :-
    format('<font color="~w">~@</font>', [Colour, write_row(Row)]).
write_row(Style-Text) :-
    style(Style, Points, Open, Close),
    format('<font point-size="~w">~w~@~w</font>', [Points, Open, escaped(Text), Close]).

% Graphviz expands \N, \G and their kin even in HTML-like strings. It refuses an empty element, and
% version 2.43 also one that is only `]`.
escaped(Text) :-
    xml_quote_attribute(Text, Quoted, unicode),
    foldl(replaced, [(\)-(\\), ']'-'&#93;'], Quoted, Escaped),
    (   Escaped == ''
    ->  write(' ')
    ;   write(Escaped)
    ).

replaced(Old-New, Text0, Text) :-
    atomic_list_concat(Parts, Old, Text0),
    atomic_list_concat(Parts, New, Text).
