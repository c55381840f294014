:- module(bt_draw_dot,
          [ write_dot/3                 % +Outline, +Ticks, +Direction
          ]).
:- encoding(utf8).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/5, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(sgml), [xml_quote_attribute/3]).
:- use_module('../trace/outline', [outline_nodes/2]).
:- use_module('../trace/ticks', [tick_marks/3]).
:- use_module(caption, [mark_words/4, node_rows/2, tick_heading/2, tick_notes/2]).
:- use_module(palette, [paint/4]).
:- use_module(text, [abridged/4, clipped/3]).

/** <module> Trees and ticks in Graphviz's language

Users' text appears only inside HTML-like strings, by way of escaped/2.
*/

notes_under_a_heading(8).

%!  write_dot(+Outline, +Ticks:list, +Direction:oneof([down,right])) is det.
%
%   Writes one copy of the tree for each tick, or the plain tree if there are none.

write_dot(Outline, Ticks, Direction) :-
    rank_direction(Direction, Rank, Between, Apart),
    format('digraph behavior_tree {~n\c
            graph [rankdir=~w, ordering=out, splines=line, nodesep=~w, ranksep=~w, pad=0.2, bgcolor="white", \c
                   fontname="Helvetica", fontcolor="#1b2430"];~n\c
            node [fontname="Helvetica", fontsize=13, penwidth=1.4, width=0.75, height=0.5];~n\c
            edge [arrowhead=none, color="#7b8798", penwidth=1.2];~n',
           [Rank, Between, Apart]),
    outline_nodes(Outline, Nodes),
    maplist(node_rows, Nodes, Rows),
    (   Ticks == []
    ->  maplist(write_plain_node(Direction), Nodes, Rows)
    ;   maplist(heading_notes, Ticks, Notes),
        aggregate_all(max(Count), ( member(Lines, Notes), length(Lines, Count) ), Height),
        foldl(write_tick(Outline, Direction, Rows, Height), Ticks, Notes, 1, _)
    ),
    format('}~n').

rank_direction(down, 'TB', 0.22, 0.42).
rank_direction(right, 'LR', 0.14, 0.5).

write_plain_node(Direction, Node, Rows) :-
    Node = node(_, _, _, _, look(Class, _, _)),
    write_node(0, Node, Class, write_rows(Rows)),
    write_edge(0, Direction, Node, plain).

write_tick(Outline, Direction, Rows, Height, Tick, Notes, Index, Next) :-
    Next is Index + 1,
    Tick = tick(_, _, Events),
    (   memberchk(loop_start, Events)
    ->  Border = 'color="#2557d6", penwidth=2'
    ;   Border = 'color="#dde3ec"'
    ),
    format('subgraph cluster_~d {~n\c
            graph [style=rounded, ~w, margin=14, labeljust=l, labelloc=t, label=<~@>];~n',
           [Index, Border, write_heading(Tick, Notes, Height)]),
    tick_marks(Outline, Tick, Marks),
    outline_nodes(Outline, Nodes),
    maplist(write_marked_node(Index, Direction, Marks), Nodes, Rows),
    format('}~n').

heading_notes(Tick, Notes) :-
    tick_notes(Tick, All),
    notes_under_a_heading(Most),
    abridged(All, Most, "…", Notes).

% Blank lines make all headings equally tall, which keeps the trees in line.
write_heading(Tick, Notes, Height) :-
    tick_heading(Tick, Heading),
    format('<table border="0" cellspacing="0" cellpadding="2">\c
            <tr><td align="left"><b>~w</b></td></tr>', [Heading]),
    forall(( between(1, Height, Line),
             ( nth1(Line, Notes, Note) -> clipped(Note, 70, Short) ; Short = "" )
           ),
           format('<tr><td align="left"><font point-size="11" color="#5f6b7c">~@</font></td></tr>',
                  [escaped(Short)])),
    write('</table>').

write_marked_node(Index, Direction, Marks, Node, Rows) :-
    arg(1, Node, Id),
    arg(Id, Marks, Mark),
    mark_words(Mark, Paint, Order, Status),
    write_node(Index, Node, Paint, write_marked_rows(Rows, Paint, Order, Status)),
    (   Order == ''
    ->  write_edge(Index, Direction, Node, skipped)
    ;   write_edge(Index, Direction, Node, Paint)
    ).

:- meta_predicate write_node(+, +, +, 0).
write_node(Index, Node, Paint, Label) :-
    Node = node(Id, _, _, _, look(Class, _, _)),
    shape(Class, Shape, Style, Margin),
    paint(Paint, Fill, Line, _),
    (   Paint == skipped
    ->  Ink = '#7d8795', Dashes = ',dashed'
    ;   Ink = '#1b2430', Dashes = ''
    ),
    format('n~d_~d [shape=~w, style="~w~w", margin="~w", fillcolor="~w", color="~w", \c
            fontcolor="~w", label=<~@>];~n',
           [Index, Id, Shape, Style, Dashes, Margin, Fill, Line, Ink, Label]).

shape(composite, box, 'rounded,filled', '0.1,0.04').
shape(decorator, box, 'rounded,filled', '0.1,0.04').
shape(condition, ellipse, filled, '0.02,0.01').
shape(action, box, filled, '0.1,0.04').

write_edge(_, _, node(_, 0, _, _, _), _) :-
    !.
write_edge(Index, Direction, node(Id, Parent, _, _, _), Paint) :-
    edge_ports(Direction, Ports),
    format('n~d_~d -> n~d_~d [~w~@];~n', [Index, Parent, Index, Id, Ports, edge_style(Paint)]).

edge_ports(down, 'tailport=s, headport=n').
edge_ports(right, 'tailport=e, headport=w').

edge_style(plain) :-
    !.
edge_style(Paint) :-
    paint(Paint, _, Line, _),
    (   Paint == skipped
    ->  format(', color="~w", style=dashed', [Line])
    ;   format(', color="~w", penwidth=2', [Line])
    ).

write_marked_rows(Rows, skipped, _, _) :-
    !,
    write_rows(Rows).
write_marked_rows(Rows, Paint, Order, Status) :-
    upcase_atom(Status, Word),
    paint(Paint, _, Line, _),
    format('<table border="0" cellspacing="0" cellpadding="0"><tr><td>~@</td>~@</tr>\c
            <tr><td colspan="3"><font point-size="9" color="~w"><b>~w</b></font></td></tr></table>',
           [write_rows(Rows), write_order(Order), Line, Word]).

write_order('') :-
    !.
write_order(Order) :-
    format('<td width="4"></td><td valign="top">\c
            <table border="0" cellspacing="0" cellpadding="0"><tr><td>\c
            <table border="0" cellspacing="0" cellpadding="1" bgcolor="#27313f" style="rounded">\c
            <tr><td width="15"><font point-size="10" color="white"><b>~w</b></font></td></tr>\c
            </table></td></tr><tr><td height="2"></td></tr></table></td>', [Order]).

write_rows(Rows) :-
    write('<table border="0" cellspacing="0" cellpadding="1">'),
    forall(member(Style-Text, Rows),
           ( row_markup(Style, Open, Close),
             format('<tr><td>~w~@~w</td></tr>', [Open, escaped(Text), Close])
           )),
    write('</table>').

row_markup(name, '<font point-size="11"><b><i>', '</i></b></font>').
row_markup(symbol, '<font point-size="20" face="DejaVu Sans">', '</font>').
row_markup(title, '', '').
row_markup(note, '<font point-size="10">', '</font>').

% Graphviz expands \N, \G and their kin even in HTML-like strings, and refuses an empty element.
escaped(Text) :-
    xml_quote_attribute(Text, Quoted, unicode),
    atomic_list_concat(Parts, \, Quoted),
    atomic_list_concat(Parts, \\, Escaped),
    (   Escaped == ''
    ->  write(' ')
    ;   write(Escaped)
    ).
