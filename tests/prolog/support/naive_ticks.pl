:- module(naive_ticks,
          [ random_verified_tree/1,     % +Name
            naive_graph/2,              % +Name, -Graph
            proposition/1,              % ?P
            trace_labels/3              % +Name, +Ticks, -Labels
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(random), [maybe/1, random_between/3, random_member/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../../prolog/behavior_trees').
:- use_module('../../../prolog/behavior_trees/core/model', [tree_model/2]).
:- use_module('../../../prolog/behavior_trees/trace', [with_trace/3]).
:- use_module(naive_logic, [reachable_graph/3]).

/** <module> Random trees, and their ticks found without the model checker

A state is a saved agent. Its ticks are found by restoring it and running real hooks that follow a
script, once for each script. The agent belongs to a twin of the tree, in which hooks do the draws.
*/

:- dynamic script/1.

%!  random_verified_tree(+Name) is det.
%
%   Defines a tree that has nodes named n1 and n2, and its twin.

random_verified_tree(Name) :-
    maplist(random_node(2), [A, B]),
    random_composite([named(n1, A), named(n2, B)], Root),
    define_tree(Name, Root,
                [ blackboard([var(x, between(0, 2), any([0, 1])), var(z, between(0, 1), 0)]),
                  environment([var(e, boolean, false)]),
                  environment_update([(x =:= 1 -> e := any([true, false]))])
                ]),
    mapsubterms(drawn_by_hook, Root, Twin),
    define_tree(twin(Name), Twin,
                [ blackboard([var(x, between(0, 2), 0), var(z, between(0, 1), 0)]),
                  environment([var(e, boolean, false), var(drawn, boolean, false)]),
                  environment_update([(x =:= 1 -> e := drawn), drawn := false])
                ]).

drawn_by_hook(update([Key := any(Values)]), action(naive(draw(Key, Values)))).

random_node(Depth, Node) :-
    Deeper is Depth - 1,
    (   ( Depth =:= 0 ; maybe(0.3) )
    ->  random_leaf(Node)
    ;   maybe(0.35)
    ->  random_node(Deeper, Child),
        random_member(Node, [ inverter(Child), running_is_failure(Child), success_is_running(Child),
                              repeat(2, Child), retry(3, Child), repeat(2, per_tick, Child),
                              retry(inf, Child), one_shot(success_only, Child), retry(x, Child),
                              repeat(x + z, per_tick, Child), with(naive(one(_)), Child)
                            ])
    ;   random_between(2, 3, Count),
        length(Children, Count),
        maplist(random_node(Deeper), Children),
        random_composite(Children, Node)
    ).

random_leaf(update([x := x + 1])) :-
    maybe(0.02),
    !.
random_leaf(Leaf) :-
    random_member(Leaf, [ check(x > 0), check(z =:= 1), check(e), condition(naive(c)),
                          action(naive(a)), update([x := (x + 1) mod 3]), update([z := 1 - z]),
                          update([z := x mod 2], (x > 1 -> running ; success)),
                          update([x := 0], failure), update([z := 0], running),
                          update([x := any([0, 2])]), update([z := any([0, 1])])
                        ]).

random_composite(Children, Node) :-
    random_member(Memory, [with_partial_memory, with_true_memory]),
    random_member(Policy, [success_on_all, success_on_one, quorum(2, 2)]),
    (   Children = [A, B, C]
    ->  Special = if_then_else(A, B, C)
    ;   Children = [A, B],
        random_member(Special, [ utility_selector([naive(1), naive(2)], Children),
                                 preemptive_utility_selector([naive(1), naive(2)], Children),
                                 utility_selector(scores([x, z + 0.5]), Children),
                                 on_halt(A, B), on_halt(A, B)
                               ])
    ),
    random_member(Node, [ sequence(Children), selector(Children), sequence(Children),
                          selector(Children), sequence(Memory, Children),
                          selector(Memory, Children), parallel(Policy, Children),
                          parallel(Policy, Memory, Children), preemptive_selector(Children),
                          custom(naive(turns), Children), Special, Special
                        ]).

behavior_trees:user_condition(naive(c)) :-
    pick([true, false], true).
behavior_trees:user_condition(naive(one(Solution))) :-
    pick([none, 1, 2], Solution),
    Solution \== none.

behavior_trees:user_action(naive(a), Status) :-
    pick([success, failure, running], Status).
behavior_trees:user_action(naive(draw(Key, Values)), success) :-
    pick(Values, Value),
    blackboard_set(Key, Value).

behavior_trees:user_score(naive(Child), Score) :-
    (   Child =:= 1
    ->  pick([none, 1], Score)
    ;   pick([none, 0, 2], Score)
    ),
    Score \== none.

% Starts with its first two children in turn, and after a failure tries the other one.
behavior_trees:user_node(naive(turns), Event, State0, State, Command) :-
    turns(Event, State0, State, Command).

turns(tick(_), [], first(1), tick(1)) :- !.
turns(tick(_), second, first(2), tick(2)) :- !.
turns(child(I, failure), first(I), other, tick(Other)) :- !, Other is 3 - I.
turns(child(1, running), _, second, hold) :- !.
turns(child(I, Status), _, State, Status) :- nth1(I, [second, []], State).

pick(Values, Value) :-
    (   retract(script([Position|Rest]))
    ->  assertz(script(Rest)),
        nth1(Position, Values, Picked),
        Value = Picked
    ;   length(Values, Count),
        throw(script_ended(Count))
    ).

%!  naive_graph(+Name, -Graph) is det.
%
%   A tick that raises an error leads to the state `error`.

naive_graph(Name, Graph) :-
    findall(State, ( member(X, [0, 1]), start(Name, X, State) ), Starts),
    watched_ids(twin(Name), Ids),
    reachable_graph(naive_tick(Ids, []), Starts, Graph).

start(Name, X, State) :-
    new_agent(twin(Name), Agent),
    blackboard_set(Agent, x, X),
    save_agent(Agent, State).

naive_tick(Ids, Script, From, To, Label) :-
    From \== error,
    retractall(script(_)),
    assertz(script(Script)),
    catch(setup_call_cleanup(restore_agent(From, Agent),
                             scripted_tick(Ids, Agent, To, Label),
                             free_agent(Agent)),
          Ball, true),
    (   var(Ball)
    ->  true
    ;   Ball = script_ended(Count)
    ->  between(1, Count, Position),
        append(Script, [Position], Longer),
        naive_tick(Ids, Longer, From, To, Label)
    ;   Ball = error(domain_error(between(0, 2), 3), _)
    ->  To-Label = error-[]
    ;   throw(Ball)
    ).

scripted_tick(Ids, Agent, To, Label) :-
    pick([true, false], Drawn),
    blackboard_set(Agent, drawn, Drawn),
    with_trace(Agent, tick(Agent, _), [Tick]),
    tick_label(Ids, Tick, Label, [], _),
    save_agent(Agent, To).

%!  trace_labels(+Name, +Ticks, -Labels) is det.
%
%   Labels has the propositions that are true of each tick.

trace_labels(Name, Ticks, Labels) :-
    watched_ids(Name, Ids),
    foldl(tick_label(Ids), Ticks, Labels, [], _).

watched_ids(Name, ids(N1, N2)) :-
    tree_model(Name, Model),
    get_dict(nodes, Model, Nodes),
    memberchk(node(N1, _, _, [named(n1)], _), Nodes),
    memberchk(node(N2, _, _, [named(n2)], _), Nodes).

% Values are lists of Key-Value, the latest first.
tick_label(Ids, tick(_, _, Events), Label, Known, End) :-
    findall(Key-Value, member(value(Key, Value), Events), Given),
    append(Given, Known, Start),
    foldl(note_change, Events, Start, End),
    findall(P, ( meaning(P, Ids, Start, End, Events, Goal), once(Goal) ), Label).

note_change(Event, Values0, Values) :-
    (   Event = changed(Key, _, New)
    ->  Values = [Key-New|Values0]
    ;   Values = Values0
    ).

%!  proposition(?P) is nondet.

proposition(P) :-
    meaning(P, _, _, _, _, _).

meaning(x =:= 0, _, _, End, _, (memberchk(x-X, End), X =:= 0)).
meaning(z > 0, _, _, End, _, (memberchk(z-Z, End), Z > 0)).
meaning(e, _, _, End, _, (memberchk(e-E, End), E == true)).
meaning(before(z) =:= 1, _, Start, _, _, (memberchk(z-Z, Start), Z =:= 1)).
meaning(x > before(x), _, Start, End, _, (memberchk(x-A, Start), memberchk(x-B, End), B > A)).
meaning(status(root, success), _, _, _, Events, memberchk(leave(1, success), Events)).
meaning(status(n1, running), ids(N1, _), _, _, Events, memberchk(leave(N1, running), Events)).
meaning(status(n2, failure), ids(_, N2), _, _, Events, memberchk(leave(N2, failure), Events)).
meaning(ticked(n2), ids(_, N2), _, _, Events, memberchk(enter(N2), Events)).
meaning(halted(n1), ids(N1, _), _, _, Events, memberchk(halt(N1), Events)).
