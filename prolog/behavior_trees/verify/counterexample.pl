:- module(bt_verify_counterexample,
          [ print_counterexample/2      % +Tree, +Ticks
          ]).
:- use_module(library(apply), [convlist/3, exclude/3, maplist/3]).
:- use_module(library(lists), [append/2, append/3, last/2, member/2, select/3]).
:- use_module('../trace/shape', [node_labels/2, node_source/2, shape_node/3, tree_shape/2]).
:- use_module('../trace/ticks', [tick_shape/3]).
:- use_module(lines, [print_words/3]).
:- use_module(messages, [brief/2]).

/** <module> A counterexample as text, a tick to a line

A line has what the environment changed, the leaves that were called with their bindings, and after
`=>` what the tick changed.
*/

most_ticks(24).
most_items(12).

%!  print_counterexample(+Tree, +Ticks:list) is det.

print_counterexample(Tree, Ticks) :-
    tree_shape(Tree, Shape),
    Ticks = [tick(_, _, First)|_],
    convlist(value_text, First, Settings),
    findall(Text, ( member(fact(_:Clause), First), brief(Clause, Text) ), Facts),
    msort(Facts, Sorted),
    append(Settings, Sorted, Values),
    (   Values == []
    ->  true
    ;   listed(Values, Phrases),
        print_words("    start: ", 11, Phrases)
    ),
    ( memberchk(hooks(called), First) -> Hooks = called ; Hooks = open ),
    length(Ticks, Count),
    forall(member(Tick, Ticks), print_tick(Shape, Hooks, Count, Tick)),
    last(Ticks, tick(_, _, Last)),
    forall(member(raised(_, Error), Last), print_error(Error)),
    forall(( caveat(What, Caveat),
             once(( member(tick(_, _, Events), Ticks), memberchk(assumed(What), Events) ))
           ),
           print_words("    ", 4, Caveat)).

caveat(open_hooks, "Hooks were not called, so this run may not be possible with the real hooks.").
caveat(open_timers, "Timers were left open, so this run may not be possible with a real clock. \c
                     See the option tick_period.").
caveat(jitter, "This run needs the time between ticks to vary.").

value_text(value(Key, Value), Text) :-
    change_text(changed(Key, _, Value), Text).

print_tick(Shape, Hooks, Count, Tick) :-
    Tick = tick(Number, Status, Events),
    most_ticks(Most),
    (   memberchk(loop_start, Events)
    ->  format("    then for ever, from tick ~D:~n", [Number])
    ;   true
    ),
    (   ( Number =< Most // 3 ; Number > Count - 2 * Most // 3 )
    ->  tick_shape(Shape, Tick, Extended),
        tick_phrases(Extended, Hooks, Events, Phrases),
        format(string(Columns), "~t~D~8|  ~w~t~11+", [Number, Status]),
        (   Phrases == []
        ->  format("~t~D~8|  ~w~n", [Number, Status])
        ;   print_words(Columns, 19, Phrases)
        )
    ;   Number =:= Most // 3 + 1
    ->  format("~t...~8|~n")
    ;   true
    ).

tick_phrases(Shape, Hooks, Events, Phrases) :-
    (   append(Outside, [enter(Id)|Rest], Events)
    ->  Inside = [enter(Id)|Rest]
    ;   Outside-Inside = []-Events
    ),
    changes(Outside, World),
    phrase(visits(Events, Shape, Hooks, []), Visits),
    changes(Inside, Changes),
    maplist(listed, [World, Visits, Changes], [Before, During, After]),
    bracketed(Before, Bracketed),
    ( During \== [], After \== [] -> Arrow = ["=>"] ; Arrow = [] ),
    append([Bracketed, During, Arrow, After], Phrases).

bracketed([], []).
bracketed([First|Others], Phrases) :-
    string_concat("[", First, Opening),
    once(append(Front, [Last], [Opening|Others])),
    string_concat(Last, "]", Closing),
    append(Front, [Closing], Phrases).

% Calls has `Id-Node` for each node with variables, with their latest values first.
visits([], _, _, _) -->
    [].
visits([Event|Events], Shape, Hooks, Calls) -->
    (   { Event = called(Id, Node) ; Event = returned(Id, Node) }
    ->  visits(Events, Shape, Hooks, [Id-Node|Calls])
    ;   { visit_text(Event, Shape, Hooks, Calls, Text) }
    ->  [Text],
        visits(Events, Shape, Hooks, Calls)
    ;   visits(Events, Shape, Hooks, Calls)
    ).

visit_text(Event, Shape, Hooks, Calls, Text) :-
    outcome(Event, Id, Outcome),
    shape_node(Shape, Id, Node),
    node_labels(Node, Labels),
    (   memberchk(Id-Source, Calls)
    ->  true
    ;   node_source(Node, Source)
    ),
    (   memberchk(named(Name), Labels),
        ground(Source)
    ->  brief(Name, Title)
    ;   ( Outcome == expired ; is_shown(Source, Hooks) )
    ->  brief(Source, Title)
    ),
    format(string(Text), "~w ~w", [Title, Outcome]).

outcome(leave(Id, Status), Id, Status).
outcome(halted(Id, _), Id, halted).
outcome(expired(Id), Id, expired).

% The values say how a check went, and the facts how a condition did.
is_shown(action(_), _).
is_shown(wait(_), _).
is_shown(condition(_), open).

changes(Events, Texts) :-
    exclude(is_no_change, Events, Changes),
    paired(Changes, Paired),
    maplist(change_text, Paired, Texts).

is_no_change(Event) :-
    \+ memberchk(Event, [changed(_, _, _), added(_, _), removed(_, _), asserted(_), retracted(_)]).

% A fact that is replaced by one with another last argument is written `at(dock -> hall)`.
paired([], []).
paired([Change|Changes], [Shown|Paired]) :-
    (   Change = retracted(Module:Old),
        select(asserted(Module:New), Changes, Rest),
        replacement(Old, New, Both)
    ->  Shown = replaced(Both)
    ;   Shown-Rest = Change-Changes
    ),
    paired(Rest, Paired).

replacement(Old, New, Text) :-
    Old =.. [Name|OldArguments],
    New =.. [Name|NewArguments],
    append(Front, [From], OldArguments),
    append(Same, [To], NewArguments),
    Same == Front,
    maplist(brief, Front, Texts),
    formatted("~w -> ~w", [From, To], Last),
    append(Texts, [Last], All),
    atomic_list_concat(All, ', ', Arguments),
    format(string(Text), "~q(~w)", [Name, Arguments]).

change_text(changed(Key, _, Value), Text) => formatted("~w = ~w", [Key, Value], Text).
change_text(added(Key, Value), Text) => formatted("~w = ~w", [Key, Value], Text).
change_text(removed(Key, _), Text) => formatted("-~w", [Key], Text).
change_text(asserted(_:Clause), Text) => formatted("+~w", [Clause], Text).
change_text(retracted(_:Clause), Text) => formatted("-~w", [Clause], Text).
change_text(replaced(Both), Text) => Text = Both.

formatted(Format, Terms, Text) :-
    maplist(brief, Terms, Texts),
    format(string(Text), Format, Texts).

listed(Items, Phrases) :-
    most_items(Most),
    length(Shown, Most),
    (   append([_|_], Shown, Items)
    ->  with_commas(["..."|Shown], Phrases)
    ;   with_commas(Items, Phrases)
    ).

with_commas([Item, Next|Items], Phrases) =>
    string_concat(Item, ",", Phrase),
    Phrases = [Phrase|Rest],
    with_commas([Next|Items], Rest).
with_commas(Items, Phrases) =>
    Phrases = Items.

print_error(Error) :-
    phrase(prolog:translate_message(Error), Lines),
    current_output(Out),
    print_message_lines(Out, '    ', Lines).
