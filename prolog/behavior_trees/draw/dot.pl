:- module(bt_draw_dot,
          [ write_dot/3                 % +Outline, +Ticks, +Direction
          ]).
:- encoding(utf8).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth0/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(sgml), [xml_quote_attribute/3]).
:- use_module('../trace/outline', [outline_nodes/2]).
:- use_module('../trace/ticks', [tick_marks/3]).
:- use_module(caption, [mark_words/4, node_rows/2, tick_heading/2, tick_notes/2]).
:- use_module(layout, [tree_layout/5]).
:- use_module(palette, [paint/4]).
:- use_module(text, [abridged/4, clipped/3]).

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

shape(composite, box, 'rounded,filled').
shape(decorator, box, 'rounded,filled').
shape(condition, ellipse, filled).
shape(action, box, filled).

%!  write_dot(+Outline, +Ticks:list, +Direction:oneof([down,right])) is det.
%
%   Writes one copy of the tree for each tick, or the plain tree if there are none.

write_dot(Outline, Ticks, Direction) :-
    format('digraph behavior_tree {~n\c
            graph [layout=nop2, overlap=true, outputorder=edgesfirst, pad=0.15, bgcolor=white];~n\c
            node [fontname="DejaVu Sans Mono,Menlo,Consolas,monospace", fontcolor="#1b2430", \c
                  fixedsize=true, margin=0, penwidth=1.4];~n\c
            edge [arrowhead=none, color="#7b8798", penwidth=1.2];~n'),
    outline_nodes(Outline, Nodes),
    maplist(node_rows, Nodes, Rows),
    ( Ticks == [] -> Room = [] ; Room = [status-"SUCCESS"] ),
    maplist(node_size(Room), Nodes, Rows, SizeList),
    compound_name_arguments(Sizes, sizes, SizeList),
    tree_layout(Outline, Sizes, Direction, Boxes, Size),
    pairs_keys_values(Captioned, Nodes, Rows),
    (   Ticks == []
    ->  maplist(write_plain_node(Boxes), Captioned)
    ;   write_frames(Outline, Captioned, Boxes, Size, Ticks)
    ),
    format('}~n').

node_size(Room, node(_, _, _, _, look(Class, _, _)), Rows, Width-Height) :-
    append(Rows, Room, All),
    text_size(All, TextWidth-TextHeight),
    (   Class == condition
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

write_plain_node(Boxes, Node-Rows) :-
    Node = node(Id, _, _, _, look(Class, _, _)),
    arg(Id, Boxes, Box),
    write_node(frame(0, 0, 0), Node, Box, Class, Rows),
    write_edge(frame(0, 0, 0), Node, Box, plain).

write_frames(Outline, Captioned, Boxes, TreeWidth-TreeHeight, Ticks) :-
    maplist(heading_rows, Ticks, Headings),
    maplist(text_size, Headings, HeadingSizes),
    aggregate_all(m(max(W), max(H)), member(W-H, HeadingSizes), m(HeadingWidth, HeadingHeight)),
    frame_margin(Margin),
    frame_gap(Gap),
    Width is max(TreeWidth, HeadingWidth) + 2 * Margin,
    Height is HeadingHeight + TreeHeight + 2 * Margin,
    widest_row_of_frames(Widest),
    Columns is max(2, floor(Widest / Width)),
    pairs_keys_values(Headed, Ticks, Headings),
    forall(nth0(Index, Headed, Tick-Heading),
           ( Left is Index mod Columns * (Width + Gap),
             Top is Index // Columns * (Height + Gap),
             write_frame(frame(Index, Left, Top), Width-Height, Tick, Heading),
             X is Left + (Width - TreeWidth) / 2,
             Y is Top + HeadingHeight + Margin,
             tick_marks(Outline, Tick, Marks),
             maplist(write_marked_node(frame(Index, X, Y), Boxes, Marks), Captioned)
           )).

heading_rows(Tick, [heading-Heading|Rows]) :-
    tick_heading(Tick, Heading),
    tick_notes(Tick, All),
    notes_under_a_heading(Most),
    abridged(All, Most, "…", Notes),
    findall(remark-Short, ( member(Note, Notes), clipped(Note, 70, Short) ), Rows).

write_frame(Frame, Width-Height, tick(_, _, Events), Heading) :-
    (   memberchk(loop_start, Events)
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

write_marked_node(Frame, Boxes, Marks, Node-Rows) :-
    arg(1, Node, Id),
    arg(Id, Boxes, Box),
    arg(Id, Marks, Mark),
    mark_words(Mark, Paint, Order, Status),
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

write_node(Frame, node(Id, _, _, _, look(Class, _, _)), Box, Paint, Rows) :-
    shape(Class, Shape, Style),
    paint(Paint, Fill, Line, _),
    ( Paint == skipped -> Grey = ',dashed", fontcolor="#6f7987' ; Grey = '' ),
    arg(1, Frame, Index),
    format('n~d_~d [shape=~w, style="~w~w", fillcolor="~w", color="~w", ~@, label=<~@>];~n',
           [ Index, Id, Shape, Style, Grey, Fill, Line, write_box(Frame, Box),
             write_rows('', Rows)
           ]).

write_order(Frame, node(Id, _, _, _, look(Class, _, _)), box(X0, Y0, Width0, Height0, _), Order) :-
    ( Class == condition -> Corner = 0.41 ; Corner = 0.48 ),
    X is X0 + Corner * Width0,
    Y is Y0 - Corner * Height0,
    atom_length(Order, Length),
    Width is max(18, 6.2 * Length + 10),
    arg(1, Frame, Index),
    format('order~d_~d [shape=ellipse, style=filled, fillcolor="#27313f", color=white, ~@, \c
            fontcolor=white, fontsize=10, label="~w"];~n',
           [Index, Id, write_box(Frame, box(X, Y, Width, 18, _)), Order]).

write_edge(_, node(_, 0, _, _, _), _, _) :-
    !.
write_edge(Frame, node(Id, Parent, _, _, _), box(_, _, _, _, [First|Curve]), Paint) :-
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

% Graphviz expands \N, \G and their kin even in HTML-like strings, and refuses an empty element.
escaped(Text) :-
    xml_quote_attribute(Text, Quoted, unicode),
    atomic_list_concat(Parts, \, Quoted),
    atomic_list_concat(Parts, \\, Escaped),
    (   Escaped == ''
    ->  write(' ')
    ;   write(Escaped)
    ).
