:- module(bt_draw_notes,
          [ tick_heading/2,             % +Tick, -Heading
            tick_notes/3,               % +Shape, +Tick, -Notes
            event_note/3,               % +Shape, +Event, -Note
            halt_note/5,                % +Shape, +Events, +Node, +Cause, -Note
            net_changes/2,              % +Pairs, -Net
            change_text/2,              % +Event, -Text
            changed_element/5,          % +Old, +New, -Indices, -From, -To
            author_text/3,              % +Shape, +Author, -Text
            decision_text/2,            % +Why, -Text
            error_text/2,               % +Error, -Text
            wall_time_text/2            % +Stamp, -Text
          ]).
:- encoding(utf8).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(lists), [append/3, member/2, nth0/3, same_length/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module('../trace/shape', [node_class/2, shape_node/3]).
:- use_module('../trace/ticks', [event_authors/2, tick_events/2]).
:- use_module('../trace/why', [halt_decision/4]).
:- use_module(caption, [node_as/3, node_label/2, node_subject/2]).
:- use_module(text,
              [bounded_term/2, clipped/3, name_text/2, plain_term/2, term_text/2, value_text/2,
               with_variable_names/2]).

/** <module> The words that go with a tick: its heading, changes, halts and errors

Shape includes the plans of the tick, and its variables have been given names.
*/

%!  tick_heading(+Tick, -Heading:string) is det.

tick_heading(tick(Number, Status, Events), Heading) :-
    findall(Part, heading_part(Events, Part), Parts),
    atomic_list_concat(Parts, Rest),
    format(string(Heading), "Tick ~d: ~w~w", [Number, Status, Rest]).

heading_part(Events, Part) :-
    memberchk(wall_time(Stamp), Events),
    wall_time_text(Stamp, Time),
    string_concat(" at ", Time, Part).
heading_part(Events, " (the loop starts here)") :-
    memberchk(loop_start, Events).

%!  wall_time_text(+Stamp:number, -Text:string) is det.
%
%   Text is in local time, to the millisecond.

wall_time_text(Stamp, Text) :-
    format_time(string(Text), '%F %T.%3f', Stamp).

%!  tick_notes(+Shape, +Tick, -Notes:list(string)) is det.
%
%   Notes has a line for each start value, change, halted action and exception in Tick. Violations
%   come first, since a picture has room for only a few lines.

tick_notes(Shape, Tick, Notes) :-
    tick_events(Tick, Events),
    Violation = violated(_, _),
    findall(Note, ( member(Violation, Events), event_note(Shape, Violation, Note) ), First),
    event_authors(Events, Pairs),
    net_changes(Pairs, Net),
    empty_assoc(Calls),
    phrase(notes(Net, Shape, Events, Calls), Rest),
    append(First, Rest, Notes).

% Calls has the term with which each node was last called.
notes([], _, _, _) -->
    [].
notes([Author-Event|Pairs], Shape, Events, Calls0) -->
    { ( Event = called(Id, Term) -> put_assoc(Id, Calls0, Term, Calls) ; Calls = Calls0 ) },
    findall(Note, note(Event, Author, Shape, Events, Calls, Note)),
    notes(Pairs, Shape, Events, Calls).

note(halted(Id, Cause), _, Shape, Events, Calls, Note) :-
    !,
    called_node(Shape, Calls, Id, Node),
    node_class(Node, action),
    halt_note(Shape, Events, Node, Cause, Note).
note(Event, Author, Shape, _, Calls, Note) :-
    Author \== monitor,                 % its verdict says the same
    change_text(Event, Text),
    (   is_signed(Author, Event)
    ->  signature(called_node(Shape, Calls), Author, Who),
        format(string(Note), "~w (~w)", [Text, Who])
    ;   Note = Text
    ).
note(Event, _, Shape, _, _, Note) :-
    Event \= violated(_, _),
    event_note(Shape, Event, Note).

% An action's write to the blackboard is the common case, and goes without its author.
is_signed(node(_), Event) => ( Event = asserted(_) -> true ; Event = retracted(_) ).
is_signed(_, _)           => true.

called_node(Shape, Calls, Id, Node) :-
    shape_node(Shape, Id, Written),
    (   get_assoc(Id, Calls, Term)
    ->  node_as(Written, Term, Node)
    ;   Node = Written
    ).

%!  author_text(+Shape, +Author, -Text:string) is det.
%
%   Text says who made a change, as in "by the halt of drive". For Author see event_authors/2.

author_text(Shape, Author, Text) :-
    signature(shape_node(Shape), Author, Text).

:- meta_predicate signature(2, +, -).
signature(NodeOf, Author, Text) :-
    (   author_words(Author, Words)
    ->  Text = Words
    ;   author_words(Author, Id, Words),
        call(NodeOf, Id, Node),
        node_subject(Node, Label),
        string_concat(Words, Label, Text)
    ).

author_words(environment, "by the environment").
author_words(monitor, "by a monitor").
author_words(outside, "between ticks").

author_words(node(Id), Id, "by ").
author_words(halt(Id), Id, "by the halt of ").

%!  halt_note(+Shape, +Events:list, +Node, +Cause, -Note:string) is det.
%
%   Note says that Node was halted, and why. Cause is that of a `halted` event among Events.

halt_note(Shape, Events, Node, Cause, Note) :-
    node_subject(Node, Label),
    halt_decision(Shape, Events, Cause, Decision),
    Decision = decided_by(Id, _, Reason),
    (   Reason = raised(_)
    ->  reason_text(exception, Why)
    ;   decision_text(Decision, Words),
        (   shape_node(Shape, Id, Decider)
        ->  node_label(Decider, Name),
            format(string(Why), "~w ~w", [Name, Words])
        ;   Why = Words
        )
    ),
    format(string(Note), "~w is halted: ~w", [Label, Why]).

%!  decision_text(+Why, -Text:string) is det.
%
%   Text words an answer of why_not_ticked/4 or why_halted/4. It follows the name of the node that
%   decided, or stands alone if no node did.

decision_text(decided_by(_, with(_), dropped), Text)       => Text = "lost its solution".
decision_text(decided_by(_, for_some(_), dropped), Text)   => Text = "lost its solution".
decision_text(decided_by(_, call_tree(_), dropped), Text)  => Text = "gave up that plan".
decision_text(decided_by(_, call_tree(_), own_rule), Text) => Text = "no longer runs that plan".
decision_text(decided_by(_, _, Reason), Text)              => reason_text(Reason, Text).

reason_text(returned(Status), Text) => format(string(Text), "returned ~w", [Status]).
reason_text(raised(Error), Text)    => error_text(Error, Message),
                                       string_concat("raised an exception: ", Message, Text).
reason_text(memory, Text)           => Text = "remembered that this branch had finished".
reason_text(own_rule, Text)         => Text = "skipped it by its own rule".
reason_text(no_solution, Text)      => Text = "had no solution".
reason_text(not_halted, Text)       => Text = "had nothing to clean up".
reason_text(cleaning_up, Text)      => Text = "waited for a clean-up to finish".
reason_text(dropped, Text)          => Text = "dropped it".
reason_text(timeout, Text)          => Text = "timed out".
reason_text(exception, Text)        => Text = "an exception ended the tick".
reason_text(halt_agent, Text)       => Text = "halt_agent/1 or the like was called".
reason_text(Other, Text)            => value_text(Other, Text).

%!  event_note(+Shape, +Event, -Note:string) is semidet.
%
%   Note words an event that is neither a visit, a halt nor a change. Fails if it needs no words.

event_note(Shape, expired(Id), Note) :-
    !,
    shape_node(Shape, Id, Node),
    node_label(Node, Label),
    string_concat("the time runs out for ", Label, Note).
event_note(_, Event, Note) :-
    once(event_note(Event, Note)).

event_note(value(Key, Value), Note) :-
    with_values("~w = ~w", [Key, Value], Note).
event_note(violated(Name, Specification), Note) :-
    maplist(plain_term, [Name, Specification], [PlainName, Plain]),
    name_text(PlainName, Title),
    term_text(Plain, Formula),
    (   Name =@= Specification
    ->  format(string(Note), "VIOLATED: ~w", [Formula])
    ;   format(string(Note), "VIOLATED: ~w: ~w", [Title, Formula])
    ).
event_note(verdict(Name, Verdict), Note) :-
    (   Verdict == holds
    ->  with_values("monitor ~w holds for good", [Name], Note)
    ;   with_values("monitor ~w is ~w", [Name, Verdict], Note)
    ).
event_note(assumed(What), Note) :-
    atom(What),
    assumption(What, Note).
event_note(truncated, "the visits after the first million events were not recorded").
event_note(raised(_, Error), Note) :-
    error_text(Error, Text),
    clipped(Text, 200, Short),
    string_concat("exception: ", Short, Note).

assumption(open_hooks, "assumed: hooks were not called, and could give any status").
assumption(open_timers, "assumed: a timer could run out in any tick").
assumption(jitter, "assumed: the time between ticks varies").

%!  error_text(+Error, -Text:string) is det.
%
%   Text is the message that the terminal gives for a standard error, on one line. Any other
%   exception is shown as a term.

error_text(Error, Text) :-
    (   subsumes_term(error(_, _), Error),
        brief_error(Error, Brief),
        is_harmless(Brief),
        catch(message_text(Brief, Message), error(_, _), fail)
    ->  name_text(Message, Text)
    ;   value_text(Error, Text)
    ).

% A context such as a long backtrace cannot be worded once it is cut short, so it is left out.
brief_error(error(Formal, Context), error(Bounded, Kept)) :-
    bounded_term(Formal, Bounded),
    (   plain_term(Context, Plain),
        with_variable_names(Context, Plain),    % so it is neither cyclic nor huge
        is_harmless(Context)
    ->  Kept = Context
    ;   true
    ).

% Some messages use a part of the error as a format, where `~@` would run a goal from a trace file.
% So a tilde may only begin a path or a directive that writes its argument.
is_harmless(Term) :-
    \+ ( sub_term(Part, Term), could_run_goal(Part) ).

could_run_goal(Part) :-
    (   ( atom(Part) ; string(Part) )
    ->  sub_atom(Part, Before, 1, _, ~),
        Next is Before + 1,
        \+ ( sub_atom(Part, Next, 1, _, Char), sub_atom('/ adnpqsw', _, 1, _, Char) )
    ;   subsumes_term([0'~|_], Part)
    ).

message_text(Error, Text) :-
    copy_term_nat(Error, Copy),
    once(phrase(prolog:translate_message(Copy), Lines)),
    with_output_to(string(Raw), print_message_lines(current_output, '', Lines)),
    normalize_space(string(Text), Raw).

%!  net_changes(+Pairs:list(pair), -Net:list(pair)) is det.
%
%   Net is the Author-Event Pairs without the facts that one author retracted and at once asserted
%   again, as a hook does that refreshes a sensor's reading.

net_changes(Pairs0, Net) :-
    maplist(unmarked, Pairs0, Marked),
    empty_assoc(None),
    foldl(cancel, Marked, None, _),
    exclude(is_cancelled, Marked, Left),
    pairs_keys_values(Left, _, Net).

unmarked(Pair, _-Pair).

is_cancelled(Mark-_) :-
    nonvar(Mark).

cancel(Mark-(Author-retracted(Fact)), Gone0, Gone), ground(Fact), acyclic_term(Fact) =>
    put_assoc(Author-Fact, Gone0, Mark, Gone).
cancel(Mark-(Author-asserted(Fact)), Gone0, Gone), acyclic_term(Fact),
                                                   get_assoc(Author-Fact, Gone0, Earlier),
                                                   var(Earlier) =>
    Mark-Earlier-Gone = cancelled-cancelled-Gone0.
cancel(_-(_-leave(_, _)), _, Gone) =>
    empty_assoc(Gone).
cancel(_, Gone0, Gone) =>
    Gone = Gone0.

%!  change_text(+Event, -Text:string) is nondet.
%
%   Text words a change to the blackboard or the facts. A long array has one solution for each
%   element that changed. Fails for other events.

change_text(changed(Key, Old, New), Text) :-
    changed_element(Old, New, Indices, From, To),
    short_value(Key, KeyText),
    short_values(From, To, [FromText, ToText]),
    findall(Part, ( member(Index, Indices), format(atom(Part), '[~d]', [Index]) ), Parts),
    atomic_list_concat([KeyText|Parts], Place),
    format(string(Text), "~w: ~w → ~w", [Place, FromText, ToText]).
change_text(added(Key, Value), Text) :-
    with_values("~w is set to ~w", [Key, Value], Text).
change_text(removed(Key, _), Text) :-
    with_values("~w is removed", [Key], Text).
change_text(asserted(Clause), Text) :-
    clause_text("+ ", Clause, Text).
change_text(retracted(Clause), Text) :-
    clause_text("- ", Clause, Text).

clause_text(Sign, Qualified, Text) :-
    ( subsumes_term(_:_, Qualified) -> Qualified = _:Clause ; Clause = Qualified ),
    value_text(Clause, Whole),
    clipped(Whole, 120, Short),
    string_concat(Sign, Short, Text).

with_values(Format, Values, Text) :-
    maplist(short_value, Values, Texts),
    format(string(Text), Format, Texts).

short_value(Value, Short) :-
    value_text(Value, Text),
    clipped(Text, 60, Short).

% Two long values that begin alike are shown from just before the place where they differ.
short_values(Old, New, Shorts) :-
    maplist(value_text, [Old, New], [OldText, NewText]),
    (   member(Text, [OldText, NewText]),
        string_length(Text, Length),
        Length > 60,
        between(1, Length, Place),
        \+ ( string_code(Place, OldText, Code), string_code(Place, NewText, Code) )
    ->  Skipped is Place - 20
    ;   Skipped = 0
    ),
    maplist(short_text(Skipped), [OldText, NewText], Shorts).

short_text(Skipped, Text, Short) :-
    (   Skipped > 20
    ->  sub_string(Text, Skipped, _, 0, Rest),
        string_concat("…", Rest, Shown)
    ;   Shown = Text
    ),
    clipped(Shown, 60, Short).

%!  changed_element(+Old, +New, -Indices:list(nonneg), -From, -To) is nondet.
%
%   The element at Indices went From one value To another. Two long arrays look alike once they are
%   clipped, so they have a solution for each element that differs. Other values have one, at `[]`.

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
