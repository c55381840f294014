:- module(bt_verify_report,
          [ print_report/5              % +Model, +Options, +Specs, +Verdicts, +Summary
          ]).
:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [append/3, last/2, member/2]).
:- use_module(library(option), [option/2]).
:- use_module(library(pairs), [pairs_keys_values/3, transpose_pairs/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../core/library_api', [node_place/3]).
:- use_module(hooks, [has_hook_leaf/1]).

/** <module> The text of verify_report/2
*/

most_lines(24).
most_items_in_a_line(8).

%!  print_report(+Model, +Options, +Specs, +Verdicts, +Summary) is det.

print_report(Model, Options, Specs, Verdicts, Summary) :-
    model{name:Name, nodes:Nodes} :< Model,
    statistics{states:States, ticks:Ticks, seconds:Seconds, never_ticked:Unticked} :< Summary,
    compound_name_arguments(Table, nodes, Nodes),
    brief(Name, Title),
    format("Tree ~w: ~D states, ~D ticks explored, ~2f s~n~n", [Title, States, Ticks, Seconds]),
    pairs_keys_values(Pairs, Specs, Verdicts),
    format("verdict~t~10|~tstates~12+~tseconds~9+  specification~n"),
    forall(member(Spec-Verdict, Pairs), print_verdict(Table, Spec, Verdict)),
    nl,
    print_unticked(Model, Table, Unticked),
    forall(caveat(Model, Options, Verdicts, Caveat), format("~w~n", [Caveat])).

print_verdict(Table, Spec, verdict(Result, States, Seconds)) :-
    (   Spec = named(Name, _)
    ->  format(string(Text), "~w", [Name])
    ;   brief(Spec, Text)
    ),
    functor(Result, Word, _),
    format("~w~t~10|~t~D~12+~t~2f~9+  ~w~n", [Word, States, Seconds, Text]),
    print_reason(Result, Table).

print_reason(holds, _).
print_reason(unknown(trace_length(Count)), _) :-
    !,
    format("    It has a counterexample of ~D ticks, which is too large to keep.~n", [Count]).
print_reason(unknown(Limit), _) :-
    format("    The search stopped at ~q.~n", [Limit]).
print_reason(violated(Ticks), Table) :-
    Ticks = [tick(_, _, First)|_],
    findall(Text, ( member(value(Key, Value), First), setting(Key, Value, Text) ), Values),
    (   Values == []
    ->  true
    ;   listed(Values, Line),
        format("    start: ~w~n", [Line])
    ),
    length(Ticks, Count),
    forall(member(Tick, Ticks), print_tick(Table, Count, Tick)),
    last(Ticks, tick(_, _, Last)),
    forall(member(raised(_, Error), Last), print_error(Error)).

print_tick(Table, Count, tick(Number, Status, Events)) :-
    most_lines(Most),
    (   memberchk(loop_start, Events)
    ->  format("    then for ever, from tick ~D:~n", [Number])
    ;   true
    ),
    (   ( Number =< Most // 3 ; Number > Count - 2 * Most // 3 )
    ->  findall(Text, ( member(Event, Events), visit(Table, Event, Text) ), Visits),
        findall(Text, ( member(changed(Key, _, New), Events), setting(Key, New, Text) ), Changes),
        include(\==([]), [Visits, Changes], Groups),
        maplist(listed, Groups, Parts),
        atomic_list_concat(Parts, ' => ', Line),
        format("~t~D~8|  ~w~t~11+~w~n", [Number, Status, Line])
    ;   Number =:= Most // 3 + 1
    ->  format("~t...~8|~n")
    ;   true
    ).

% Checks are left out, since the values say how they went.
visit(Table, leave(Id, Status), Text) :-
    arg(Id, Table, node(_, _, Kind, Labels, Source)),
    (   memberchk(named(Name), Labels)
    ->  brief(Name, Node)
    ;   memberchk(Kind, [action(_), condition(_), wait(_)])
    ->  brief(Source, Node)
    ),
    format(string(Text), "~w ~w", [Node, Status]).

setting(Key, Value, Text) :-
    maplist(brief, [Key, Value], Texts),
    format(string(Text), "~w = ~w", Texts).

listed(Items, Line) :-
    most_items_in_a_line(Most),
    length(Shown, Most),
    (   append([_|_], Shown, Items)
    ->  atomic_list_concat(['...'|Shown], ', ', Line)
    ;   atomic_list_concat(Items, ', ', Line)
    ).

print_error(Error) :-
    phrase(prolog:translate_message(Error), Lines),
    current_output(Out),
    print_message_lines(Out, '    ', Lines).

print_unticked(_, _, unknown) :-
    !,
    format("The search ended early, so it is not known which nodes can be ticked.~n").
print_unticked(_, _, []) :-
    !,
    format("Every node can be ticked.~n").
print_unticked(Model, Table, Unticked) :-
    format("Never ticked:~n"),
    findall(Parent-Id, ( member(Id, Unticked), arg(Id, Table, node(_, Parent, _, _, _)) ), Pairs),
    transpose_pairs(Pairs, ById),
    list_to_assoc(ById, Parents),
    findall(Id, ( member(Parent-Id, Pairs), \+ get_assoc(Parent, Parents, _) ), Heads),
    most_lines(Most),
    length(Heads, Count),
    forall(limit(Most, member(Id, Heads)),
           ( node_place(Model, Id, place(_, Path, Node)),
             maplist(brief, [Node, Path], Texts),
             format("    ~w, child ~w~n", Texts)
           )),
    (   Count > Most
    ->  Others is Count - Most,
        format("    and ~D more~n", [Others])
    ;   true
    ).

caveat(Model, Options, Verdicts, Caveat) :-
    \+ option(facts(_), Options),
    has_hook_leaf(Model),
    (   Caveat = 'Hooks were not called: each could give any status, and none wrote the blackboard.'
    ;   memberchk(verdict(violated(_), _, _), Verdicts),
        Caveat = 'A counterexample may therefore not be possible with the real hooks.'
    ).
caveat(Model, _, _, 'A running timer could expire in any later tick, or never.') :-
    get_dict(nodes, Model, Nodes),
    once(( member(node(_, _, Kind, _, _), Nodes),
           memberchk(Kind, [wait(_), delay(_), timeout(_), cooldown(_)])
         )).

brief(Term, Text) :-
    copy_term_nat(Term, Copy),
    numbervars(Copy, 0, _, [singletons(true)]),
    format(string(Text), "~W",
           [Copy, [quoted(true), numbervars(true), spacing(next_argument), max_depth(12)]]).
