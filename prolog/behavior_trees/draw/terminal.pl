:- module(bt_draw_terminal,
          [ print_shape/2,              % +Shape, +Colour
            print_tick/3,               % +Shape, +Colour, +Tick
            print_profiles/2,           % +Shape, +Profiles
            terminal_colour/1,          % -Colour
            in_unicode/1                % :Goal
          ]).
:- encoding(utf8).
:- use_module(library(apply), [foldl/4, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [append/2, member/2]).
:- use_module('../trace/shape', [node_class/2, node_symbol/3, shape_children/3, shape_nodes/2]).
:- use_module(calls, [shown_node/2, shown_order/2, shown_paint/2, shown_result/2, shown_status/2,
                      tick_calls/4]).
:- use_module(caption, [node_line/2]).
:- use_module(notes, [tick_heading/2, tick_notes/3]).
:- use_module(text, [name_text/2, with_variable_names/2]).

/** <module> Trees as text

What is said about a node stands to the left of the tree, where long or wide names cannot push it
out of line.
*/

%!  terminal_colour(-Colour:boolean) is det.
%
%   Whether the current output is a terminal that wants colour.

terminal_colour(Colour) :-
    (   current_output(Out),
        stream_property(Out, tty(true)),
        current_prolog_flag(color_term, true)
    ->  Colour = true
    ;   Colour = false
    ).

%!  print_shape(+Shape, +Colour:boolean) is det.

print_shape(Unnamed, Colour) :-
    with_variable_names(Unnamed, Shape),
    shape_nodes(Shape, Nodes),
    maplist(plain_rows, Nodes, Rows),
    print_table(Shape, Colour, [], Rows).

plain_rows(Node, [row(Class, [], Text)]) :-
    node_class(Node, Class),
    node_text(Node, Text).

node_text(Node, Text) :-
    node_line(Node, Line),
    node_class(Node, Class),
    node_symbol(Node, Symbol, _),
    (   memberchk(Class, [composite, decorator]),
        atom_length(Symbol, 1),
        name_text(Symbol, Sign),
        \+ char_type(Sign, alnum)
    ->  format(string(Text), "~w ~w", [Sign, Line])
    ;   Text = Line
    ).

%!  print_tick(+Shape, +Colour:boolean, +Tick) is det.

print_tick(Plain, Colour, Tick) :-
    tick_calls(Plain, Tick, Shape, Calls),
    maplist(maplist(call_row), Calls, Rows),
    tick_heading(Tick, Heading),
    tick_notes(Shape, Tick, Notes),
    in_unicode(( painted(Colour, heading, Heading), nl,
                 print_table(Shape, Colour, [], Rows),
                 forall(member(Note, Notes), format("  ~w~n", [Note]))
               )).

call_row(more(Count), row(skipped, ['', ''], Text)) :-
    !,
    format(string(Text), "… and ~D more", [Count]).
call_row(Call, row(Paint, [Order, Shown], Text)) :-
    shown_paint(Call, Paint),
    shown_order(Call, Order),
    shown_status(Call, Status),
    ( Status == skipped -> Shown = Status ; upcase_atom(Status, Shown) ),
    shown_node(Call, Node),
    node_text(Node, Called),
    (   shown_result(Call, Result),
        Result \== none
    ->  format(string(Text), "~w ⇒ ~w", [Called, Result])
    ;   Text = Called
    ).

%!  print_profiles(+Shape, +Profiles:list(dict)) is det.
%
%   There are columns for errors and times only if there is something to put in them.

print_profiles(Unnamed, Profiles) :-
    with_variable_names(Unnamed, Shape),
    include(worth_a_column(Profiles),
            [visits, success, failure, running, halts, errors, seconds, own_seconds], Columns),
    shape_nodes(Shape, Nodes),
    maplist(profile_rows(Columns), Nodes, Profiles, Rows),
    terminal_colour(Colour),
    print_table(Shape, Colour, Columns, Rows).

worth_a_column(Profiles, Column) :-
    (   memberchk(Column, [errors, seconds, own_seconds])
    ->  once(( member(Profile, Profiles), get_dict(Column, Profile, Value), Value > 0 ))
    ;   true
    ).

profile_rows(Columns, Node, Profile, [row(Paint, Cells, Text)]) :-
    node_text(Node, Text),
    maplist(profile_cell(Profile), Columns, Cells),
    ( get_dict(visits, Profile, 0) -> Paint = skipped ; Paint = plain ).

profile_cell(Profile, Column, Cell) :-
    get_dict(Column, Profile, Value),
    (   Value =:= 0
    ->  ( Column == visits -> Cell = never ; Cell = (-) )
    ;   integer(Value)
    ->  Cell = Value
    ;   format(atom(Cell), '~6f', [Value])
    ).

% Each node has a list of row(Paint, Cells, Text). Headings is empty, or has one for each cell.
print_table(Shape, Colour, Headings, NodeRows) :-
    append(NodeRows, Rows),
    Rows = [row(_, Cells, _)|_],
    (   Headings == []
    ->  maplist(atom_length, Cells, Least)
    ;   maplist(atom_length, Headings, Least)
    ),
    foldl(widen, Rows, Least, Widths),
    compound_name_arguments(Table, rows, NodeRows),
    in_unicode(( print_headings(Headings, Colour, Widths),
                 print_node(view(Shape, Table, Colour, Widths), "", "", 1)
               )).

widen(row(_, Cells, _), Widths0, Widths) :-
    maplist(wider, Cells, Widths0, Widths).

wider(Cell, Width0, Width) :-
    atom_length(Cell, Length),
    Width is max(Width0, Length).

print_headings([], _, _) :-
    !.
print_headings(Headings, Colour, Widths) :-
    maplist(print_cell(Colour, heading), Widths, Headings),
    painted(Colour, heading, node),
    nl.

print_cell(Colour, Paint, Width, Cell) :-
    format(string(Padded), "~t~w~*|  ", [Cell, Width]),
    painted(Colour, Paint, Padded).

print_node(View, Branch, Indent, Id) :-
    View = view(Shape, Table, _, _),
    arg(Id, Table, [First|Later]),
    print_row(View, Branch, First),
    forall(member(Row, Later), print_row(View, Indent, Row)),
    shape_children(Shape, Id, Children),
    print_children(Children, View, Indent).

print_row(view(_, _, Colour, Widths), Branch, row(Paint, Cells, Text)) :-
    maplist(print_cell(Colour, Paint), Widths, Cells),
    write(Branch),
    painted(Colour, Paint, Text),
    nl.

print_children([], _, _).
print_children([Id|Later], View, Indent) :-
    (   Later == []
    ->  Parts = ["└── ", "    "]
    ;   Parts = ["├── ", "│   "]
    ),
    maplist(string_concat(Indent), Parts, [Branch, Deeper]),
    print_node(View, Branch, Deeper, Id),
    print_children(Later, View, Indent).

% ansi_format/3 would not do: it cannot be made to colour a pipe, as for `less -R`.
painted(true, Paint, Text) :-
    ansi_code(Paint, Code),
    !,
    format("\e[~dm~w\e[0m", [Code, Text]).
painted(_, _, Text) :-
    write(Text).

ansi_code(heading, 1).
ansi_code(skipped, 2).
ansi_code(failure, 31).
ansi_code(success, 32).
ansi_code(action, 32).
ansi_code(running, 33).
ansi_code(condition, 33).
ansi_code(composite, 34).
ansi_code(decorator, 35).
ansi_code(error, 35).
ansi_code(halted, 36).

%!  in_unicode(:Goal) is semidet.
%
%   Calls Goal once to print text that is not ASCII. With no locale set, as in most containers, it
%   would otherwise come out as escape sequences.

:- meta_predicate in_unicode(0).
in_unicode(Goal) :-
    current_output(Out),
    (   stream_property(Out, encoding(text))
    ->  setup_call_cleanup(set_stream(Out, encoding(utf8)),
                           once(Goal),
                           set_stream(Out, encoding(text)))
    ;   once(Goal)
    ).
