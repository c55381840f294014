:- module(bt_monitor,
          [ start_monitor/2,            % +Agent, :Options
            stop_monitor/1,             % +Agent
            monitor_verdict/3,          % +Agent, ?Spec, -Verdict
            violating_agent/1,          % -Agent
            check_trace/4               % +Tree, +Ticks, :Spec, -Verdict
          ]).
:- use_module(library(error), [existence_error/2, must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(core/library_api, [checked_options/4]).
:- use_module(monitor/declared, []).
:- use_module(monitor/foreign, [watched_verdicts/2]).
:- use_module(monitor/recorded, [recorded_verdict/4]).
:- use_module(monitor/watching, [reported_agent/1, start_watching/2, stop_watching/1]).

/** <module> Check specifications against the ticks that really happen

```
?- define_tree(drain, update([charge := charge - 10]),
               [ blackboard([ var(charge, integer, 30),
                              monitor(powered, invariant(charge > 10))
                            ])
               ]),
   tick(drain, _), blackboard_get(drain, powered, First),
   tick(drain, _), blackboard_get(drain, powered, Second).
First = pending,
Second = violated.
```

A specification is an invariant or an LTL formula, and means what it means to verify/3. Its verdict
is `violated` as soon as no continuation of the ticks so far could satisfy it, `holds` as soon as
none could violate it, and until then `pending`. A tick that ends with an error is left out.

Loading this library adds two forms to trees:

  - the declaration monitor(Name, Spec)
    A read-only variable with the verdict. It is part of the agent's state.
  - the statement rearm(Name)
    That monitor starts afresh, with the present tick as its first.

Whatever takes a specification raises `domain_error(linear_specification, Spec)` for CTL and
`resource_error(monitor_transitions(Limit))` if its automaton is too large. It warns if no ticks
can ever decide the specification, as with `always(eventually(P))`.
*/

:- meta_predicate
    start_monitor(+, :),
    check_trace(+, +, :, -).

:- predicate_options(start_monitor/2, 2, [specifications(list), on_violation(callable+2)]).

%!  start_monitor(+Agent:(agent|population), :Options:list) is det.
%
%   Watches an agent, or each member of a population, from its next tick until stop_monitor/1, in
%   place of any earlier watch. It goes on through an upgrade, and starts afresh at a reset.
%   Options:
%
%     - specifications(+Specs)
%       By default those of the tree. Of these, the ones in CTL are left out with a warning.
%     - on_violation(:Closure)
%       Called in place of a warning, as call(Closure, Spec, TickNumber), at the end of the tick
%       that violates Spec. Ticks count from 1. An exception from it is raised by that tick.
%
%   @error existence_error(specification, Tree) if there is nothing to watch.

start_monitor(Agent, Module:Given) :-
    must_be(nonvar, Agent),
    checked_options(monitor_option, [specifications, on_violation], Given, Options),
    start_watching(Agent, Module:Options).

%!  stop_monitor(+Agent:(agent|population)) is det.
%
%   Ends the watch of an agent or a population, if it has one.

stop_monitor(Agent) :-
    must_be(nonvar, Agent),
    stop_watching(Agent).

%!  monitor_verdict(+Agent:agent, ?Spec:compound, -Verdict:callable) is nondet.
%
%   Agent is watched against Spec, whose verdict is `pending`, `holds` or violated(TickNumber).
%
%   @error existence_error(monitor, Agent) if Agent is not being watched.

monitor_verdict(Agent, Spec, Verdict) :-
    (   watched_verdicts(Agent, Pairs)
    ->  member(Spec-Verdict, Pairs)
    ;   existence_error(monitor, Agent)
    ).

%!  violating_agent(-Agent:agent) is semidet.
%
%   Inside an `on_violation` closure, Agent is the agent or the population's member that it is
%   about. Fails elsewhere.

violating_agent(Agent) :-
    reported_agent(Agent).

%!  check_trace(+Tree:tree, +Ticks:list, :Spec:compound, -Verdict:callable) is det.
%
%   Verdict is `pending`, `holds` or violated(TickNumber), for a run that starts with Ticks. Tree
%   is a tree's name, an agent, or what load_trace/3 gives.

check_trace(Tree, Ticks, Spec, Verdict) :-
    recorded_verdict(Tree, Ticks, Spec, Found),
    Verdict = Found.
