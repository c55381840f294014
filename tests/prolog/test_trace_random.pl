:- module(test_trace_random, []).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees/draw').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module('../../prolog/behavior_trees/trace/shape').
:- use_module('../../prolog/behavior_trees/trace/ticks').
:- use_module('../../prolog/behavior_trees/viewer').
:- use_module(support/random_world, [engine_log/2, random_case/3, traced_log/4]).
:- use_module(support/rounds, [rounds/2]).
:- use_module(support/trace_tools).

/** <module> The trace of a random tree says what its hooks saw, and can be shown and explained
*/

fault(Family, Seed, Fault) :-
    random_case(Family, Seed, case(Seed, Root, Options, AllSteps)),
    exclude(==(snapshot), AllSteps, Steps),
    Case = case(Seed, Root, Options, [tick(0)|Steps]),
    engine_log(Case, Untraced),
    traced_log(Case, Log, Agent, Ticks),
    tree_shape(Agent, Shape),
    ticks_together(Shape, Ticks, Whole, EventLists),
    append(EventLists, Events),
    member(Fault-Goal,
           [ tracing_changes_the_run-(Log =@= Untraced),
             other_actions-same_actions(Log, Whole, Events),
             a_halt_by_no_ancestor-halts_come_from_above(Whole, Events),
             a_skip_without_reason-maplist(explains_skips(Agent, Shape), Ticks),
             not_shown-can_be_shown(Agent, Ticks)
           ]),
    \+ Goal.

same_actions(Log, Shape, Events) :-
    findall(Step, ( member(Entry, Log), hook_step(Entry, Step) ), Seen),
    findall(Step, ( member(Event, Events), traced_step(Event, Shape, Step) ), Traced),
    Seen =@= Traced.

hook_step(action(a(Name, _), _, _)-Outcome, leave(Name)) :-
    Outcome \== throws.
hook_step(halt(a(Name, _))-_, halt(Name)).

traced_step(Event, Shape, Step) :-
    Event =.. [Kind, Id|_],
    memberchk(Kind, [leave, halt]),
    shape_node(Shape, Id, Node),
    node_source(Node, action(a(Name, _))),
    Step =.. [Kind, Name].

halts_come_from_above(Shape, Events) :-
    forall(( member(halted(Id, Cause), Events), Cause =.. [_, Decider] ),
           ( Decider \== Id, at_or_above(Shape, Id, Decider) )).

explains_skips(Agent, Plain, Tick) :-
    tick_shape(Plain, Tick, Shape),
    tick_events(Tick, Events),
    forall(( member(enter(Parent), Events),
             shape_children(Shape, Parent, Children),
             member(Id, Children),
             \+ memberchk(enter(Id), Events)
           ),
           why_not_ticked(Agent, Tick, Id, _)).

can_be_shown(Agent, Ticks) :-
    printed_lines(( print_trace(Agent, Ticks),
                    print_tree(Agent, [ticks(Ticks)]),
                    print_profile(Agent, Ticks)
                  ),
                  _),
    scratch_file(html, File),
    save_viewer(Agent, Ticks, File).

:- begin_tests(random_traces).

test(they_agree_with_the_hooks,
     [forall(member(Family, [solving, stopping, everything])), Faults == []]) :-
    rounds(15, Count),
    findall(Seed-Fault, ( between(1, Count, Seed), fault(Family, Seed, Fault) ), Faults).

:- end_tests(random_traces).
