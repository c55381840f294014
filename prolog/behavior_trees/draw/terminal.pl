:- module(bt_draw_terminal,
          [ print_outline/2,            % +Outline, +Colour
            print_tick/3,               % +Outline, +Colour, +Tick
            print_profiles/2,           % +Outline, +Profiles
            terminal_colour/1           % -Colour
          ]).
:- encoding(utf8).
:- use_module(library(apply), [foldl/4, include/3, maplist/3, maplist/4]).
:- use_module(library(lists), [member/2]).
:- use_module('../trace/outline', [outline_children/3, outline_node/3]).
:- use_module('../trace/ticks', [tick_marks/3]).
:- use_module(caption, [mark_words/4, node_line/2, tick_heading/2, tick_notes/2]).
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

%!  print_outline(+Outline, +Colour:boolean) is det.

print_outline(Outline, Colour) :-
    in_unicode(print_nodes(Outline, Colour, no_margin)).

no_margin(_, Class, Class).

%!  print_tick(+Outline, +Colour:boolean, +Tick) is det.

print_tick(Outline, Colour, Tick) :-
    tick_heading(Tick, Heading),
    tick_notes(Tick, Notes),
    tick_marks(Outline, Tick, Marks),
    findall(row(Paint, [Order, Shown]),
            ( arg(_, Marks, Mark),
              mark_words(Mark, Paint, Order, Status),
              ( Status == skipped -> Shown = Status ; upcase_atom(Status, Shown) )
            ),
            Rows),
    in_unicode(( painted(Colour, heading, Heading), nl,
                 print_table(Outline, Colour, [], Rows),
                 forall(member(Note, Notes), format("  ~w~n", [Note]))
               )).

%!  print_profiles(+Outline, +Profiles:list(dict)) is det.
%
%   There are columns for errors and times only if there is something to put in them.

print_profiles(Unnamed, Profiles) :-
    with_variable_names(Unnamed, Outline),
    include(worth_a_column(Profiles),
            [visits, success, failure, running, halts, errors, seconds, own_seconds], Columns),
    maplist(profile_row(Columns), Profiles, Rows),
    terminal_colour(Colour),
    print_table(Outline, Colour, Columns, Rows).

worth_a_column(Profiles, Column) :-
    (   memberchk(Column, [errors, seconds, own_seconds])
    ->  once(( member(Profile, Profiles), get_dict(Column, Profile, Value), Value > 0 ))
    ;   true
    ).

profile_row(Columns, Profile, row(Paint, Cells)) :-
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

% Rows has a row(Paint, Cells) for each node. Headings is empty, or has one for each cell.
print_table(Outline, Colour, Headings, Rows) :-
    Rows = [row(_, Cells)|_],
    (   Headings == []
    ->  maplist(atom_length, Cells, Least)
    ;   maplist(atom_length, Headings, Least)
    ),
    foldl(widen, Rows, Least, Widths),
    compound_name_arguments(Table, rows, Rows),
    in_unicode(( print_headings(Headings, Colour, Widths),
                 print_nodes(Outline, Colour, margin(Table, Colour, Widths))
               )).

widen(row(_, Cells), Widths0, Widths) :-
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

margin(Table, Colour, Widths, Id, _, Paint) :-
    arg(Id, Table, row(Paint, Cells)),
    maplist(print_cell(Colour, Paint), Widths, Cells).

print_cell(Colour, Paint, Width, Cell) :-
    format(string(Padded), "~t~w~*|  ", [Cell, Width]),
    painted(Colour, Paint, Padded).

print_nodes(Outline, Colour, Margin) :-
    print_node(view(Outline, Colour, Margin), "", "", 1).

print_node(View, Branch, Indent, Id) :-
    View = view(Outline, Colour, Margin),
    outline_node(Outline, Id, Node),
    Node = node(_, _, _, _, look(Class, Symbol, _)),
    call(Margin, Id, Class, Paint),
    node_line(Node, Line),
    (   memberchk(Class, [composite, decorator]),
        atom_length(Symbol, 1),
        name_text(Symbol, Sign),
        \+ char_type(Sign, alnum)
    ->  format(string(Text), "~w ~w", [Sign, Line])
    ;   Text = Line
    ),
    write(Branch),
    painted(Colour, Paint, Text),
    nl,
    outline_children(Outline, Id, Children),
    print_children(Children, View, Indent).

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

% With no locale set, as in most containers, the lines would come out as escape sequences.
:- meta_predicate in_unicode(0).
in_unicode(Goal) :-
    current_output(Out),
    (   stream_property(Out, encoding(text))
    ->  setup_call_cleanup(set_stream(Out, encoding(utf8)),
                           once(Goal),
                           set_stream(Out, encoding(text)))
    ;   once(Goal)
    ).
