:- module(bt_draw_caption,
          [ node_rows/2,                % +Node, -Rows
            node_line/2,                % +Node, -Line
            node_label/2,               % +Node, -Label
            mark_words/4,               % +Mark, -Paint, -Order, -Status
            tick_heading/2,             % +Tick, -Heading
            tick_notes/2                % +Tick, -Notes
          ]).
:- encoding(utf8).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(dcg/high_order), [sequence//2]).
:- use_module(library(lists), [append/3, last/2, member/2, nth0/3, reverse/2, same_length/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(text,
              [abridged/4, clipped/3, name_text/2, term_text/2, value_text/2, wrapped/3]).

/** <module> The words that go with nodes and ticks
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

node_rows(node(_, _, Labels, Source, Look), Rows) :-
    phrase(( sequence(label_row, Labels), source_rows(Source, Look) ), Long),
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
source_rows(_, look(_, Symbol, Detail)) -->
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

node_line(node(_, _, Labels, Source, _), Line) :-
    maplist(label_text, Labels, Names),
    term_text(Source, Text),
    append(Names, [Text], Parts),
    atomic_list_concat(Parts, ': ', Joined),
    atom_string(Joined, Line).

%!  node_label(+Node, -Label:string) is det.
%
%   Label is a short way to speak of Node.

node_label(node(_, _, Labels, Source, _), Label) :-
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

%!  mark_words(+Mark, -Paint:atom, -Order:atom, -Status:atom) is det.
%
%   How to show a mark of tick_marks/3. Order is '3', '3,5', or '3 ×40' after many visits.

mark_words(mark(Latest, Result, Halted), Paint, Order, Status) :-
    reverse(Latest, Orders),
    (   Orders = [First, _, _, _|_]
    ->  length(Orders, Visits),
        format(atom(Order), '~d ×~d', [First, Visits])
    ;   atomic_list_concat(Orders, ',', Order)
    ),
    status_words(Halted, Result, Paint, Status).

status_words(false, Result, Result, Result).
status_words(true, Result, Paint, Status) :-
    (   Result == skipped
    ->  Paint = halted,
        Status = halted
    ;   Paint = Result,
        atom_concat(Result, ', halted', Status)
    ).

%!  tick_heading(+Tick, -Heading:string) is det.

tick_heading(tick(Number, Status, Events), Heading) :-
    (   memberchk(loop_start, Events)
    ->  Loop = " (the loop starts here)"
    ;   Loop = ""
    ),
    format(string(Heading), "Tick ~d: ~w~w", [Number, Status, Loop]).

%!  tick_notes(+Tick, -Notes:list(string)) is det.
%
%   Notes has a line for each start value, change of the blackboard and exception in Tick.

tick_notes(tick(_, _, Events), Notes) :-
    findall(Note, ( member(Event, Events), note(Event, Note) ), Notes).

note(value(Key, Value), Note) :-
    note("~w = ~w", [Key, Value], Note).
note(changed(Key, Old, New), Note) :-
    changed_element(Old, New, Indices, From, To),
    maplist(short_value, [Key, From, To], [KeyText, FromText, ToText]),
    format(string(Note), "~w~@: ~w → ~w",
           [KeyText, forall(member(Index, Indices), write([Index])), FromText, ToText]).
note(added(Key, Value), Note) :-
    note("~w is set to ~w", [Key, Value], Note).
note(removed(Key, _), Note) :-
    note("~w is removed", [Key], Note).
note(truncated, "the visits after the first million events were not recorded").
note(raised(_, Error), Note) :-
    value_text(Error, Text),
    clipped(Text, 200, Short),
    string_concat("exception: ", Short, Note).

note(Format, Values, Note) :-
    maplist(short_value, Values, Texts),
    format(string(Note), Format, Texts).

short_value(Value, Short) :-
    value_text(Value, Text),
    clipped(Text, 60, Short).

% Two long arrays look alike once clipped, so they are shown by the elements that differ.
changed_element(Old, New, Indices, From, To) :-
    (   is_list(Old), is_list(New), same_length(Old, New), acyclic_term(Old),
        value_text(Old, Text), string_length(Text, Length), Length > 24
    ->  pairs_keys_values(Pairs, Old, New),
        nth0(Index, Pairs, OldElement-NewElement),
        OldElement \=@= NewElement,
        Indices = [Index|Deeper],
        changed_element(OldElement, NewElement, Deeper, From, To)
    ;   Indices-From-To = []-Old-New
    ).
