:- module(simulation_pictures,
          [ save_map/4,                 % +File, +Side, +Patches, +Dots
            save_plot/2                 % +File, +Table
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, last/2, member/2, nth1/3]).
:- use_module(library(sgml_write), [xml_write/3]).

/** <module> SVG pictures for the examples that simulate a world */

%!  save_map(+File, +Side:integer, +Patches:list(pair), +Dots:list) is det.
%
%   Draws a square grid, with green Patches as `X-Y` and Dots as `dot(X, Y, Colour)`.

save_map(File, Side, Patches, Dots) :-
    maplist(patch, Patches, Squares),
    maplist(dot, Dots, Circles),
    Ground = element(rect, [x= -0.5, y= -0.5, width=Side, height=Side, fill='#d9c7a0'], []),
    save_svg(File, [-0.5, -0.5, Side, Side],
             [Ground, element(g, [fill='#6aa84f'], Squares)|Circles]).

patch(X-Y, element(rect, [x=Left, y=Top, width=1, height=1], [])) :-
    Left is X - 0.5,
    Top is Y - 0.5.

dot(dot(X, Y, Colour), element(circle, [cx=X, cy=Y, r=0.45, fill=Colour], [])).

%!  save_plot(+File, +Table:list) is det.
%
%   Table is as for csv_write_file/2, with the headings first. Each further column is drawn against
%   the first.

save_plot(File, [Headings|Rows]) :-
    aggregate_all(max(Value), ( member(Row, [row(1, 1)|Rows]), arg(N, Row, Value), N > 1 ), Top),
    last([row(1)|Rows], Last),
    arg(1, Last, End),
    arg(1, Headings, Across),
    findall(Series, series(Headings, Rows, End-Top, Series), Lines),
    append(Lines, Drawn),
    maplist(label(end, black), [-6/4/Top, -6/304/0, 600/320/End, 310/320/Across], Labels),
    Frame = element(path, [d='M0 0V300H600', fill=none, stroke=black], []),
    Paper = element(rect, [x= -70, y= -20, width=760, height=350, fill=white], []),
    append([[Paper, Frame], Drawn, Labels], Elements),
    save_svg(File, [-70, -20, 760, 350], Elements).

series(Headings, Rows, End-Top, [element(polyline, Attributes, []), Legend]) :-
    nth1(Number, ['#1f77b4', '#d62728', '#2ca02c', '#9467bd'], Colour),
    Column is Number + 1,
    arg(Column, Headings, Name),
    findall(Point,
            ( member(Row, Rows), arg(1, Row, X), arg(Column, Row, Y),
              format(atom(Point), "~1f,~1f", [600 * X / End, 300 - 300 * Y / Top])
            ),
            Points),
    atomic_list_concat(Points, ' ', Line),
    Attributes = [points=Line, fill=none, stroke=Colour, 'stroke-width'=2],
    Height is 20 * Number,
    label(start, Colour, 612/Height/Name, Legend).

label(Anchor, Colour, X/Y/Value, element(text, Attributes, [Text])) :-
    Attributes = [x=X, y=Y, fill=Colour, 'text-anchor'=Anchor],
    atom_string(Value, Text).

save_svg(File, Box, Elements) :-
    atomic_list_concat(Box, ' ', View),
    Attributes = [ xmlns='http://www.w3.org/2000/svg', viewBox=View, width=760,
                   'font-family'='sans-serif', 'font-size'=14
                 ],
    setup_call_cleanup(open(File, write, Out, [encoding(utf8)]),
                       xml_write(Out, element(svg, Attributes, Elements), [header(false)]),
                       close(Out)).
