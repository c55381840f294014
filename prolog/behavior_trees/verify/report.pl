:- module(bt_verify_report,
          [ print_report/5              % +Tree, +Model, +Specs, +Verdicts, +Summary
          ]).
:- use_module(library(apply), [maplist/3, partition/4]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [pairs_keys_values/3, transpose_pairs/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../core/library_api', [node_place/3]).
:- use_module(assumptions, [is_doubt/1]).
:- use_module(counterexample, [print_counterexample/2]).
:- use_module(lines, [print_words/3]).
:- use_module(messages, [assumption_text/2, brief/2]).

/** <module> The text of verify_report/2
*/

most_lines(24).

%!  print_report(+Tree, +Model, +Specs, +Verdicts, +Summary) is det.

print_report(Tree, Model, Specs, Verdicts, Summary) :-
    model{name:Name, nodes:Nodes} :< Model,
    statistics{states:States, ticks:Ticks, seconds:Seconds, never_ticked:Unticked,
               assumptions:Assumptions} :< Summary,
    compound_name_arguments(Table, nodes, Nodes),
    brief(Name, Title),
    format("Tree ~w: ~D states, ~D ticks explored, ~2f s~n~n", [Title, States, Ticks, Seconds]),
    pairs_keys_values(Pairs, Specs, Verdicts),
    format("verdict~t~10|~tstates~12+~tseconds~9+  specification~n"),
    forall(member(Spec-Verdict, Pairs), print_verdict(Tree, Spec, Verdict)),
    nl,
    print_unticked(Model, Table, Unticked),
    (   memberchk(verdict(holds, _, _), Verdicts)
    ->  partition(is_doubt, Assumptions, Doubts, Others),
        print_assumptions("What holds rests on this:", Others),
        print_assumptions("Warnings:", Doubts)
    ;   true
    ).

print_verdict(Tree, Spec, verdict(Result, States, Seconds)) :-
    (   Spec = named(Name, _)
    ->  format(string(Text), "~w", [Name])
    ;   brief(Spec, Text)
    ),
    functor(Result, Word, _),
    format(string(Columns), "~w~t~10|~t~D~12+~t~2f~9+  ", [Word, States, Seconds]),
    print_words(Columns, 33, Text),
    print_reason(Result, Tree).

print_reason(holds, _) =>
    true.
print_reason(unknown(trace_length(Count)), _) =>
    format("    It has a counterexample of ~D ticks, which is too large to keep.~n", [Count]).
print_reason(unknown(system_memory(Bytes)), _) =>
    format("    The system had no more memory to give after ~D bytes.~n", [Bytes]).
print_reason(unknown(Limit), _) =>
    format("    The search stopped at ~q.~n", [Limit]).
print_reason(violated(Ticks), Tree) =>
    print_counterexample(Tree, Ticks).

print_assumptions(_, []) =>
    true.
print_assumptions(Heading, Assumptions) =>
    format("~w~n", [Heading]),
    forall(member(Assumption, Assumptions),
           ( assumption_text(Assumption, Text),
             print_words("  - ", 4, Text)
           )).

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
             format(string(Text), "~w, child ~w", Texts),
             print_words("    ", 8, Text)
           )),
    (   Count > Most
    ->  Others is Count - Most,
        format("    and ~D more~n", [Others])
    ;   true
    ).
