:- module(bt_trace_why,
          [ why_skipped/5,              % +Outline, +Tick, +Marks, +Id, -Why
            skipping_rule/2             % +Source, -Rule
          ]).
:- use_module(library(apply), [include/3]).
:- use_module(library(lists), [last/2]).
:- use_module(outline, [outline_children/3, outline_node/3]).

/** <module> Which node kept another from being ticked

The answer lies at the nearest ancestor that was ticked. The viewer's page follows the same rules.
*/

%!  why_skipped(+Outline, +Tick, +Marks, +Id, -Why) is semidet.
%
%   Why is decided_by(Decider, Node, Reason). Fails if node Id was ticked, or the root was not.

why_skipped(Outline, tick(_, _, Events), Marks, Id, decided_by(Decider, Node, Reason)) :-
    \+ ticked(Marks, Id),
    skipped_branch(Outline, Marks, Id, Branch, Parent),
    outline_node(Outline, Parent, node(_, _, _, Source, _)),
    skipping_rule(Source, Rule),
    outline_children(Outline, Parent, Children),
    include(ticked(Marks), Children, Ticked),
    (   \+ resumed_past(Rule, Ticked, Branch),
        arg(Parent, Marks, mark(_, error, _)),
        memberchk(raised(Decider, Error), Events),
        Decider > 0
    ->  Reason = raised(Error)
    ;   deciding_child(Rule, Children, Ticked, Branch, Decider)
    ->  arg(Decider, Marks, mark(_, Status, _)),
        Reason = returned(Status)
    ;   Decider = Parent,
        (   Rule == own
        ->  Reason = own_rule
        ;   Reason = memory
        )
    ),
    outline_node(Outline, Decider, node(_, _, _, Node, _)).

ticked(Marks, Id) :-
    arg(Id, Marks, mark([_|_], _, _)).

skipped_branch(Outline, Marks, Id, Branch, Parent) :-
    outline_node(Outline, Id, node(_, Above, _, _, _)),
    (   ticked(Marks, Above)
    ->  Branch = Id,
        Parent = Above
    ;   skipped_branch(Outline, Marks, Above, Branch, Parent)
    ).

resumed_past(Rule, Ticked, Branch) :-
    Rule \== own,
    last(Ticked, Last),
    Last > Branch.

deciding_child(ordered, _, Ticked, Branch, Last) :-
    last(Ticked, Last),
    Last < Branch.
deciding_child(tested, [Test|_], [Test|_], _, Test).

%!  skipping_rule(+Source, -Rule:atom) is det.
%
%   How a node comes to skip a child. `ordered`: an earlier child settled the result, or memory
%   resumed at a later one. `tested`: by its first child's status. `remembered`: only by memory.
%   `own`: by a latch, a timer, a draw, a score or user code.

skipping_rule(Source, Rule) :-
    functor(Source, Name, _, _),
    (   rule(Name, Known)
    ->  Rule = Known
    ;   Rule = own
    ).

rule(sequence, ordered).
rule(selector, ordered).
rule(preemptive_selector, ordered).
rule(if_then_else, tested).
rule(parallel, remembered).
