:- module(bt_viewer_notes,
          [ is_note/1,                  % +Event
            note_json/4                 % +Shape, +Tick, +AuthorAndEvent, -Json
          ]).
:- encoding(utf8).
:- use_module(library(lists), [member/2]).
:- use_module('../draw/caption', [abridged_node/3, node_as/3, node_rows/2, solved_term/2]).
:- use_module('../draw/notes', [changed_element/5, error_text/2]).
:- use_module('../draw/text',
              [ clipped/3, name_text/2, plain_term/2, term_text/2, value_text/2,
                with_variable_names/2
              ]).
:- use_module('../trace/shape', [node_source/2, shape_node/3, shape_size/2]).
:- use_module('../trace/ticks', [tick_shape/3]).

/** <module> A tick's values, bindings, facts, errors and verdicts, as the page reads them

A note is a list of its kind and its fields, whose names are in page/tick.js.
*/

%!  is_note(+Event) is semidet.
%
%   The page shows Event as a note. It ignores events that it does not know.

is_note(value(_, _)).
is_note(changed(_, _, _)).
is_note(added(_, _)).
is_note(removed(_, _)).
is_note(fact(_)).
is_note(asserted(_)).
is_note(retracted(_)).
is_note(called(_, _)).
is_note(returned(_, _)).
is_note(raised(_, _)).
is_note(violated(_, _)).
is_note(verdict(_, _)).
is_note(assumed(_)).
is_note(expired(Id)) :-
    integer(Id).

%!  note_json(+Shape, +Tick, +AuthorAndEvent:pair, -Json:list) is det.

note_json(Shape, Tick, _-called(Id, Term), Json) =>
    Json = [called, Id, Text, Rows],
    instance(Shape, Tick, Id, Term, Instance),
    node_source(Instance, Source),
    call_text(Source, Text),
    instance_rows(Instance, Rows).
note_json(Shape, Tick, _-returned(Id, Term), Json) =>
    Json = [returned, Id, Text, Rows],
    instance(Shape, Tick, Id, Term, Instance),
    node_source(Instance, Source),
    ( solved_term(Source, Solution) -> Answer = condition(Solution) ; Answer = Source ),
    call_text(Answer, Text),
    instance_rows(Instance, Rows).
note_json(_, _, Author-Event, Json), change_fields(Event, Kind, Fields) =>
    Json = [Kind, Who, Id|Fields],
    ( Author =.. [Who, Id] -> true ; Who-Id = Author-0 ).
note_json(_, _, _-value(Key, Value), Json) =>
    Json = [value, KeyText, Text],
    value_text(Key, KeyText),
    value_text(Value, Text).
note_json(_, _, _-fact(Clause), Json) =>
    Json = [fact, Text],
    clause_text(Clause, Text).
note_json(_, _, _-raised(Id, Error), Json) =>
    Json = [raised, Id, Text],
    error_text(Error, Text).
note_json(_, _, _-violated(Name, Specification), Json) =>
    Json = [verdict, violated, Title, Formula],
    ( Name =@= Specification -> Title = "" ; plain_text(Name, Title) ),
    plain_term(Specification, Plain),
    term_text(Plain, Formula).
note_json(_, _, _-verdict(Name, Verdict), Json) =>
    Json = [verdict, Word, Title, ""],
    plain_text(Verdict, Word),
    plain_text(Name, Title).
note_json(_, _, _-assumed(What), Json) =>
    Json = [assumed, Text],
    plain_text(What, Text).
note_json(_, _, _-expired(Id), Json) =>
    Json = [expired, Id].

% The page searches this text, so it is not cut as short as a caption is.
call_text(Source, Text) :-
    (   memberchk(Source, [condition(Term), action(Term), custom(Term)])
    ->  name_text(Term, Whole)
    ;   term_text(Source, Whole)
    ),
    clipped(Whole, 4000, Text).

plain_text(Term, Text) :-
    plain_term(Term, Plain),
    name_text(Plain, Text).

instance(Shape, Tick, Id, Term, Instance) :-
    (   shape_size(Shape, Size),
        Id =< Size
    ->  shape_node(Shape, Id, Node)
    ;   tick_shape(Shape, Tick, Extended),
        shape_node(Extended, Id, Unnamed),
        with_variable_names(Unnamed, Node)
    ),
    node_as(Node, Term, Instance).

% The node's names are left out, since two plans may share this note. A node keeps room for its
% longest call in every tick, so a long value is cut short.
instance_rows(Instance, Rows) :-
    abridged_node(Instance, 60, Short),
    node_rows(Short, Pairs),
    findall([Style, Row], ( member(Style-Row, Pairs), Style \== name ), All),
    (   All = [First, [title, Second], [title, _]|_]
    ->  string_concat(Second, "…", Cut),
        Rows = [First, [title, Cut]]
    ;   Rows = All
    ).

change_fields(changed(Key, Old, New), changed, [KeyText, OldText, NewText|Elements]) :-
    value_text(Key, KeyText),
    value_text(Old, OldText),
    value_text(New, NewText),
    findall(Element, element_json(Old, New, Element), Changed),
    ( Changed == [] -> Elements = [] ; Elements = [Changed] ).
change_fields(added(Key, New), changed, [KeyText, @(null), NewText]) :-
    value_text(Key, KeyText),
    value_text(New, NewText).
change_fields(removed(Key, Old), changed, [KeyText, OldText, @(null)]) :-
    value_text(Key, KeyText),
    value_text(Old, OldText).
change_fields(asserted(Clause), asserted, [Text]) :-
    clause_text(Clause, Text).
change_fields(retracted(Clause), retracted, [Text]) :-
    clause_text(Clause, Text).

element_json(Old, New, [Place, FromText, ToText]) :-
    changed_element(Old, New, Indices, From, To),
    Indices \== [],
    with_output_to(string(Place), forall(member(Index, Indices), write([Index]))),
    value_text(From, FromText),
    value_text(To, ToText).

clause_text(Qualified, Text) :-
    ( subsumes_term(_:_, Qualified) -> Qualified = _:Clause ; Clause = Qualified ),
    value_text(Clause, Text).
