:- module(bt_smv_custom,
          [ custom_node//3              % :VisitChild, +Visit, -Status
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, maplist/5]).
:- use_module(library(lists), [nth1/3]).
:- use_module(library(ordsets), [ord_memberchk/2]).
:- use_module(circuit, [local_stem//2, share//3]).
:- use_module(memory, [keep//2, kept_while//2, recall//5]).

/** <module> One tick of a custom node, from its unrolled steps

The node has two memories. One numbers the state in which it runs, and is cleared by a halt. The
other numbers the state from which it would then start, so halting needs no step of its own.
*/

:- meta_predicate custom_node(6, +, -, ?, ?).

%!  custom_node(:VisitChild, +Visit, -Status)// is det.
%
%   VisitChild is visit//4 of nodes.pl. Status is a raw term.

custom_node(VisitChild, Visit, cases(Statuses, symbol(failure))) -->
    { copy_term(Visit.node.steps, Steps),
      unrolled{ticked:Visit.ticked, running:Running, idle:Idle, visits:Visits, ends:Ends} :< Steps
    },
    state(partial, Visit, runs_in, Steps.running_states, RunningMemory, Running),
    state(latch, Visit, starts_from, Steps.idle_states, IdleMemory, Idle),
    foldl(visit_child(VisitChild, Visit), Visits, Visited),
    foldl(name_end, Ends),
    { maplist(end_values, Ends, Statuses, RunningStates, IdleStates) },
    keep(RunningMemory, cases(RunningStates, 0)),
    keep(IdleMemory, cases(IdleStates, 0)),
    { settle_children(Visited, Ends) }.

state(_, _, _, 0, none, 0) -->
    !.
state(Kind, Visit, Suffix, Highest, Memory, Value) -->
    recall(Kind, Visit, slot(Suffix, range(0, Highest), 0), Memory, Value).

shared(Suffix, Raw, Term) -->
    local_stem(Suffix, Stem),
    share(Stem, Raw, Term).

visit_child(VisitChild, Visit, child_visit(Round, Child, Status, Ways),
            visited(Child, Ticked, Stays)) -->
    foldl(name_way, Ways, Taken),
    { convlist(resuming, Ways, Resuming),
      nth1(Child, Visit.node.children, Id)
    },
    shared(restarts, not(or(Resuming)), Halted),
    { Request = Visit.put(_{ticked:or(Taken), halted:Halted, rounds:[Round|Visit.rounds]}) },
    kept_while(call(VisitChild, Id, Request, Ticked, Status), Stays).

name_way(way(Taken, Test, _), Taken) -->
    shared(step, Test, Taken).

resuming(way(Taken, _, true), Taken).

name_end(end(Taken, Test, _, _, _, _)) -->
    shared(ends, Test, Taken).

end_values(end(Taken, _, Status, Running, Idle, _),
           Taken-symbol(Status), Taken-Running, Taken-Idle).

%   What a visit leaves in the child's memory stays if it was the last one, and the child runs on.

settle_children([], _).
settle_children([visited(Child, _, and([or(Runs), not(or(Again))]))|Later], Ends) :-
    convlist(leaves_running(Child), Ends, Runs),
    convlist(ticks(Child), Later, Again),
    settle_children(Later, Ends).

leaves_running(Child, end(Taken, _, _, _, _, Children), Taken) :-
    ord_memberchk(Child, Children).

ticks(Child, visited(Child, Ticked, _), Ticked).
