:- module(bt_trace_why,
          [ why_skipped/5,              % +Shape, +Tick, +Marks, +Id, -Why
            why_halted/4,               % +Shape, +Tick, +Id, -Why
            halt_decision/4             % +Shape, +Events, +Cause, -Why
          ]).
:- use_module(library(apply), [include/3]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(marks, [mark_status/2]).
:- use_module(shape,
              [ at_or_above/3, is_clean_up/2, node_parent/2, node_source/2, shape_children/3,
                shape_node/3
              ]).
:- use_module(ticks, [tick_events/2]).

/** <module> Which node kept another from being ticked, or had it halted

Shape includes the plans of the tick: see tick_shape/3. An answer is decided_by(Id, Source, Reason),
as why_not_ticked/4 and why_halted/4 of library(behavior_trees/trace) describe.
*/

%!  why_skipped(+Shape, +Tick, +Marks, +Id, -Why) is semidet.
%
%   The answer lies at the nearest ancestor that was ticked. Fails if node Id was ticked, or if no
%   ancestor was.

why_skipped(Shape, tick(_, _, Events), Marks, Id, Why) :-
    \+ ticked(Marks, Id),
    skipped_branch(Shape, Marks, Id, Branch, Parent),
    source(Shape, Parent, Source),
    skipping_rule(Source, Rule),
    shape_children(Shape, Parent, Children),
    include(ticked(Marks), Children, Ticked),
    status(Marks, Parent, Outcome),
    (   Outcome == error,
        \+ resumed_past(Rule, Ticked, Branch),
        \+ ruled_out(Source, Marks, Children, Ticked, Branch),
        memberchk(raised(Decider, Error), Events),
        Decider > 0
    ->  Reason = raised(Error)
    ;   Outcome == running,
        is_waiting(Rule, Marks, Children, Ticked, Branch)
    ->  Reason = cleaning_up,
        (   above_clean_up(Shape, Marks, Parent, Waiter)
        ->  Decider = Waiter
        ;   Decider = Parent
        )
    ;   deciding_child(Rule, Children, Ticked, Branch, Decider)
    ->  status(Marks, Decider, Status),
        Reason = returned(Status)
    ;   Decider = Parent,
        parents_reason(Rule, Reason)
    ),
    decision(Shape, Decider, Reason, Why).

ticked(Marks, Id) :-
    status(Marks, Id, Status),
    Status \== skipped.

status(Marks, Id, Status) :-
    arg(Id, Marks, Mark),
    mark_status(Mark, Status).

source(Shape, Id, Source) :-
    shape_node(Shape, Id, Node),
    node_source(Node, Source).

decision(_, 0, Reason, decided_by(0, none, Reason)) :-
    !.
decision(Shape, Id, Reason, decided_by(Id, Source, Reason)) :-
    source(Shape, Id, Source).

skipped_branch(Shape, Marks, Id, Branch, Parent) :-
    shape_node(Shape, Id, Node),
    node_parent(Node, Above),
    Above > 0,
    (   ticked(Marks, Above)
    ->  Branch = Id,
        Parent = Above
    ;   skipped_branch(Shape, Marks, Above, Branch, Parent)
    ).

% Only a clean-up can make one of these run while none of its children does.
is_waiting(guarded, _, [_, Branch], _, Branch).
is_waiting(Rule, Marks, _, Ticked, _) :-
    memberchk(Rule, [ordered, tested, solutions]),
    \+ ( member(Child, Ticked), status(Marks, Child, running) ).

% Waiter is the nearest node from Id upwards that has an unfinished clean-up below it.
above_clean_up(Shape, Marks, Id, Waiter) :-
    findall(Above,
            ( shape_node(Shape, CleanUp, _),
              status(Marks, CleanUp, running),
              is_clean_up(Shape, CleanUp),
              at_or_above(Shape, CleanUp, Above)
            ),
            Holders),
    at_or_above(Shape, Id, Waiter),
    memberchk(Waiter, Holders),
    !.

resumed_past(Rule, Ticked, Branch) :-
    \+ memberchk(Rule, [own, guarded]),
    last(Ticked, Last),
    Last > Branch.

% Branch would have been skipped without the exception too.
ruled_out(on_halt, _, [Branch|_], _, Branch).
ruled_out(if_then_else, Marks, [Test, Then, Else], _, Branch) :-
    status(Marks, Test, Status),
    memberchk(Status-Branch, [success-Else, failure-Then, running-_]).
ruled_out(Source, Marks, _, Ticked, _) :-
    skipping_rule(Source, ordered),
    last(Ticked, Last),
    status(Marks, Last, Status),
    ( functor(Source, sequence, _, _) -> Final = failure ; Final = success ),
    memberchk(Status, [Final, running]).

deciding_child(ordered, _, Ticked, Branch, Last) :-
    last(Ticked, Last),
    Last < Branch.
deciding_child(tested, [Test|_], [Test|_], _, Test).

parents_reason(own, own_rule).
parents_reason(solutions, no_solution).
parents_reason(guarded, not_halted).
parents_reason(ordered, memory).
parents_reason(tested, memory).
parents_reason(remembered, memory).

%!  skipping_rule(+Source, -Rule:atom) is det.
%
%   How a node comes to skip a child:
%
%     - `ordered`: an earlier child settled the result, or memory resumed at a later one
%     - `tested`: by its first child's status
%     - `remembered`: only by memory
%     - `solutions`: its condition has no solution
%     - `guarded`: its first child is a clean-up, which only a halt starts
%     - `own`: by a latch, a timer, a draw, a score or user code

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
rule(on_halt, guarded).
rule(with, solutions).
rule(for_some, solutions).
rule(for_each, solutions).

%!  why_halted(+Shape, +Tick, +Id, -Why) is semidet.
%
%   Why explains the last halt of node Id in Tick. Fails if there is none with a recorded cause.

why_halted(Shape, Tick, Id, Why) :-
    tick_events(Tick, Events),
    findall(Cause, member(halted(Id, Cause), Events), Causes),
    last(Causes, Last),
    halt_decision(Shape, Events, Last, Why).

%!  halt_decision(+Shape, +Events:list, +Cause, -Why) is det.
%
%   Why is the explanation for the Cause of a `halted` event among Events.

halt_decision(Shape, _, dropped_by(Id), Why) =>
    decision(Shape, Id, dropped, Why).
halt_decision(Shape, _, timeout(Id), Why) =>
    decision(Shape, Id, timeout, Why).
halt_decision(Shape, Events, exception, Why), memberchk(raised(Id, Error), Events) =>
    decision(Shape, Id, raised(Error), Why).
halt_decision(Shape, _, Cause, Why) =>
    decision(Shape, 0, Cause, Why).
