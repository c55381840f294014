:- module(bt_draw_caption,
          [ node_rows/2,                % +Node, -Rows
            node_line/2,                % +Node, -Line
            node_label/2,               % +Node, -Label
            node_as/3,                  % +Node, +Term, -Instance
            node_subject/2,             % +Node, -Text
            abridged_node/3,            % +Node, +Width, -Short
            solved_term/2               % +Source, -Condition
          ]).
:- encoding(utf8).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(dcg/high_order), [sequence//2]).
:- use_module(library(lists), [append/3, last/2, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../trace/shape',
              [node_labels/2, node_source/2, node_symbol/3, node_with_source/3]).
:- use_module(text, [abridged/4, bounded_term/2, clipped/3, name_text/2, term_text/2, wrapped/3]).

/** <module> The words that go with a node
*/

columns(title, 34).
columns(name, 32).
columns(note, 38).
columns(port, 58).
columns(symbol, 30).

rows_in_a_node(8).

%!  node_rows(+Node, -Rows:list(pair)) is det.
%
%   Rows is what a picture writes in Node, as Style-Text, in a few short lines. Style is `name`,
%   `symbol`, `title`, `note` or `port`.

node_rows(Node, Rows) :-
    node_labels(Node, Labels),
    node_source(Node, Source),
    phrase(( sequence(label_row, Labels), source_rows(Source, Node) ), Long),
    !,
    foldl(wrap_row, Long, Wrapped, []),
    rows_in_a_node(Most),
    abridged(Wrapped, Most, note-"…", Rows).

wrap_row(Style-Text, Rows, Rest) :-
    columns(Style, Width),
    rows_in_a_node(Most),
    Room is Width * (Most + 2),
    clipped(Text, Room, Short),
    wrapped(Short, Width, Lines),
    findall(Style-Line, member(Line, Lines), Rows, Rest).

label_row(Label) -->
    { label_text(Label, Text) },
    [name-Text].

label_text(named(Name), Text) :-
    name_text(Name, Text).
label_text(insert(Name), Text) :-
    term_text(insert(Name), Text).

source_rows(Source, _) -->
    { user_term(Source, Term) },
    !,
    (   { ports(Term, Name, Ports) }
    ->  row(title, Name),
        sequence(row(port), Ports)
    ;   row(title, Term)
    ).
source_rows(Source, _) -->
    { native_leaf(Source, Lines, Notes) },
    !,
    sequence(row(title), Lines),
    sequence(row(note), Notes).
source_rows(Source, Node) -->
    { (   sub_term(Part, Source),
          subsumes_term('$VAR'(_), Part)
      ->  node_with_source(Node, Source, Shown)     % its symbol has other names for the variables
      ;   Shown = Node
      ),
      node_symbol(Shown, Symbol, Detail)
    },
    (   { atom_length(Symbol, 1) }
    ->  row(symbol, Symbol)
    ;   row(title, Symbol)
    ),
    (   { atom_length(Detail, 0) }
    ->  []
    ;   row(note, Detail)
    ).

row(Style, Term) -->
    { name_text(Term, Text) },
    [Style-Text].

user_term(condition(Term), Term).
user_term(action(Term), Term).
user_term(custom(Term), Term).

ports(Term, Name, Ports) :-
    compound(Term),
    compound_name_arguments(Term, Name, [Ports]),
    is_list(Ports),
    maplist(subsumes_term(_=_), Ports).

native_leaf(check(Test), [Test], []).
native_leaf(environment_check(Test), [Test], [environment]).
native_leaf(update(Statements), Lines, []) :-
    statement_lines(Statements, Lines).
native_leaf(update(Statements, Status), Lines, [Note]) :-
    statement_lines(Statements, Lines),
    term_text(Status, Text),
    string_concat("returns ", Text, Note).

statement_lines([], [update]) :-
    !.
statement_lines(Statements, Statements) :-
    is_list(Statements).

%!  node_line(+Node, -Line:string) is det.
%
%   Line is the whole of Node as it was written, after its names.

node_line(Node, Line) :-
    node_labels(Node, Labels),
    node_source(Node, Source),
    maplist(label_text, Labels, Names),
    term_text(Source, Text),
    append(Names, [Text], Parts),
    atomic_list_concat(Parts, ': ', Joined),
    atom_string(Joined, Line).

%!  node_label(+Node, -Label:string) is det.
%
%   Label is a short way to speak of Node.

node_label(Node, Label) :-
    node_labels(Node, Labels),
    node_source(Node, Source),
    (   last(Labels, Innermost)
    ->  label_text(Innermost, Text)
    ;   user_term(Source, Term)
    ->  (   ports(Term, Name, _)
        ->  name_text(Name, Text)
        ;   name_text(Term, Text)
        )
    ;   term_text(Source, Text)
    ),
    clipped(Text, 60, Label).

%!  node_subject(+Node, -Text:string) is det.
%
%   Text is what Node does or asks: the term of its hook if it has one, and else its label.

node_subject(Node, Text) :-
    node_source(Node, Source),
    (   ( user_term(Source, Term) ; solved_term(Source, Term) )
    ->  name_text(Term, Whole),
        clipped(Whole, 200, Text)
    ;   node_label(Node, Text)
    ).

%!  abridged_node(+Node, +Width:positive_integer, -Short) is det.
%
%   Short is Node with `...` for the last compound arguments of its hook's term, where that makes
%   it fit in Width. A plan or a path is better left out than cut off in the middle.

abridged_node(Node, Width, Short) :-
    node_source(Node, Source),
    (   ( user_term(Source, Term) ; solved_term(Source, Term) ),
        compound(Term),
        compound_name_arguments(Term, Name, [First|Later]),
        \+ fits(Term, Width),
        length(Later, Count),
        between(1, Count, Most),
        length(Long, Most),
        append(Kept, Long, Later),
        maplist(left_out, Long, Dots),
        append(Kept, Dots, Arguments),
        compound_name_arguments(Brief, Name, [First|Arguments]),
        fits(Brief, Width)
    ->  compound_name_arity(Source, Kind, 1),
        compound_name_arguments(Shown, Kind, [Brief]),
        node_with_source(Node, Shown, Short)
    ;   Short = Node
    ).

fits(Term, Width) :-
    name_text(Term, Text),
    string_length(Text, Length),
    Length =< Width.

left_out(Argument, Shown) :-
    ( compound(Argument), Argument \= '$VAR'(_) -> Shown = (...) ; Shown = Argument ).

%!  solved_term(+Source, -Condition) is semidet.
%
%   Source is a node over the solutions of Condition.

solved_term(with(Condition), Condition).
solved_term(for_some(Condition), Condition).
solved_term(for_each(Condition), Condition).

%!  node_as(+Node, +Term, -Instance) is det.
%
%   Instance is Node with the bindings that Term has, which comes from a `called` or `returned`
%   event. A variable that is still unbound keeps the name that it has in Node. A call_tree/1 node
%   stays as it is, since its plan is shown below it.

node_as(Node, Term, Instance) :-
    node_source(Node, Written),
    (   Written \= call_tree(_),
        bounded_term(Term, Source),
        name_like(Written, Source)
    ->  term_variables(Source, Others),
        maplist(=('$VAR'('_')), Others),
        node_with_source(Node, Source, Instance)
    ;   Instance = Node
    ).

% Fails if the second term is no instance of the first.
name_like(Written, _), var(Written) =>
    true.
name_like('$VAR'(Name), Term) =>
    ignore(Term = '$VAR'(Name)).
name_like(Written, Term), compound(Written) =>
    compound(Term),
    compound_name_arguments(Written, Name, WrittenArguments),
    compound_name_arguments(Term, Name, Arguments),
    maplist(name_like, WrittenArguments, Arguments).
name_like(Written, Term) =>
    Written == Term.
