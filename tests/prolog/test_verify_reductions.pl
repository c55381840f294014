:- module(test_verify_reductions, []).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module(library(random), [maybe/1, random_member/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/core/model', [tree_model/2]).
:- use_module('../../prolog/behavior_trees/trace', [with_trace/3]).
:- use_module('../../prolog/behavior_trees/verify/search', [search/5]).
:- use_module(support/rounds, [rounds/2]).

% The merger and the analysis of relevance only save work, so no verdict may depend on them. And
% with or without them, whatever a real agent does must be among the runs that are explored.

behavior_trees:user_condition(coin) :-
    maybe(0.5).
behavior_trees:user_condition(item(Item)) :-
    member(Item, [1, 2]),
    maybe(0.6).
behavior_trees:user_action(work(_), Status) :-
    random_member(Status, [success, failure, running]).

:- begin_tests(reductions).

test(no_verdict_depends_on_them) :-
    rounds(40, Rounds),
    findall(Seed, ( between(1, Rounds, Seed), is_compared(Seed) ), Seeds),
    length(Seeds, Count),
    assertion(Count >= Rounds // 2).

test(every_real_run_is_explored) :-
    rounds(30, Rounds),
    forall(between(1, Rounds, Seed), assertion(explores_a_run(Seed))).

:- end_tests(reductions).

% Fails if the tree is too large to search without them.
is_compared(Seed) :-
    random_model(Seed, bounded, Model),
    random_member(Time, [[], [tick_period(1)], [tick_period(between(1, 2))]]),
    findall(Spec, ( specification(Spec), maybe(0.3) ), Specs),
    outcomes(Model, [invariant(true)|Specs], [switches([]), max_time(0.2)|Time], Expected),
    \+ memberchk(unknown(_), Expected),
    forall(member(Switches, [[merging], [relevance], [merging, relevance]]),
           ( outcomes(Model, [invariant(true)|Specs], [switches(Switches)|Time], Outcomes),
             assertion(Seed-Switches-Outcomes == Seed-Switches-Expected)
           )).

outcomes(Model, Specs, Options, Outcomes) :-
    search(Model, Specs, Options, Verdicts, _),
    maplist(outcome, Specs, Verdicts, Outcomes).

outcome(invariant(_), verdict(violated(Ticks), _, _), Outcome) => length(Ticks, Outcome).
outcome(_, verdict(violated(_), _, _), Outcome) => Outcome = violated.
outcome(_, verdict(Result, _, _), Outcome) => Outcome = Result.

specification(Spec) :-
    member(P, [x =:= 2, status(root, success), ticked(n2), halted(n1)]),
    member(Q, [before(y) =:= 1, status(n1, failure)]),
    member(Spec, [ invariant(\+ (P, Q)), ltl(always(eventually(0, 3, (P ; Q)))),
                   ctl(ag(implies(Q, ex(P))))
                 ]).

% The checker must refute the claim that no run begins as this one did.
explores_a_run(Seed) :-
    random_model(Seed, any, Model),
    new_agent(reduced, Agent, [clock(test_verify_reductions:clock)]),
    findall(Label, ( between(1, 6, Number), real_tick(Model, Agent, Number, Label) ), Labels),
    free_agent(Agent),
    in_turn(Labels, Run),
    forall(member(Options, [[], [tick_period(1)], [facts([]), tick_period(1)]]),
           ( search(Model, [ltl(\+ Run)], [max_time(0.3)|Options], [verdict(Result, _, _)], _),
             Result \== holds
           )).

:- public clock/1.

clock(Seconds) :-
    flag(reduced_clock, Seconds, Seconds).

real_tick(Model, Agent, Number, (status(root, Status), x =:= X, Ticked, Halted)) :-
    flag(reduced_clock, _, Number),
    with_trace(Agent, tick(Agent, Status), [tick(_, _, Events)]),
    blackboard_get(Agent, x, X),
    get_dict(nodes, Model, Nodes),
    memberchk(node(N1, _, _, [named(n1)], _), Nodes),
    memberchk(node(N2, _, _, [named(n2)], _), Nodes),
    ( memberchk(halt(N1), Events) -> Halted = halted(n1) ; Halted = (\+ halted(n1)) ),
    ( memberchk(leave(N2, _), Events) -> Ticked = ticked(n2) ; Ticked = (\+ ticked(n2)) ).

in_turn([], true).
in_turn([Label|Labels], (Label, next(Rest))) :-
    in_turn(Labels, Rest).

% Without merging, a for_some or a for_each over open solutions would never end.
random_model(Seed, Loops, Model) :-
    set_random(seed(Seed)),
    maplist(random_node(Loops, 2), [A, B]),
    random_composite([named(n1, A), named(n2, B)], Root),
    define_tree(reduced, Root,
                [blackboard([var(x, between(0, 2), 0), var(y, between(0, 1), 0)])]),
    tree_model(reduced, Model).

random_node(Loops, Depth, Node) :-
    Deeper is Depth - 1,
    (   ( Depth =:= 0 ; maybe(0.2) )
    ->  random_member(Node, [ check(x > 0), condition(coin), action(work(a)), action(work(b)),
                              update([x := (x + 1) mod 3]), update([y := any([0, 1], [1, x])]),
                              update([y := 1], running), update([x := y], failure), wait(x), wait(2)
                            ])
    ;   maybe(0.4)
    ->  random_node(Loops, Deeper, Child),
        findall(Each-Child, decorated(Loops, Child, Each), Pairs),
        random_member(Node-Child, Pairs)
    ;   maybe(0.25)
    ->  length(Children, 6),            % long enough for the merger to skip into
        maplist(random_node(Loops, 0), Children),
        random_member(Node, [sequence(Children), selector(Children), preemptive_selector(Children)])
    ;   length(Children, 2),
        maplist(random_node(Loops, Deeper), Children),
        random_composite(Children, Node)
    ).

decorated(_, Child, Node) :-
    member(Node, [ failure_is_success(Child), retry(2, Child), repeat(y + 1, Child),
                   timeout(y + 1, Child), cooldown(x, Child), cooldown(2, Child), delay(1, Child),
                   with(item(_), Child), on_halt(action(work(stop)), Child)
                 ]).
decorated(any, Child, Node) :-
    member(Node, [for_some(item(_), Child), for_each(item(_), Child)]).

random_composite(Children, Node) :-
    Children = [A, B],
    random_member(Node, [ sequence(Children), selector(Children), preemptive_selector(Children),
                          preemptive_selector(Children), on_halt(A, B),
                          sequence(with_true_memory, Children), parallel(quorum(2, 2), Children),
                          random_selector([x, 1], Children),
                          utility_selector(scores([x, y + 0.5]), Children),
                          preemptive_utility_selector(scores([y, 0.5]), Children)
                        ]).
