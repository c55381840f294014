:- module(test_upgrades_random, []).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [last/2]).
:- use_module(library(plunit)).
:- use_module(library(random), [maybe/1, random_between/3, random_member/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/goal_hooks, [set_time/1, test_clock/1]).
:- use_module(support/rounds, [rounds/2]).

/** <module> Random ticks, halts, snapshots and upgrades of trees with plans and clean-ups

Whatever happens, each run of an action ends once, each halt of `work` is followed by one `clean`
with the same bindings, and stop_agent/2 comes to an end.
*/

:- dynamic under_way/2, owed/1, fault/1, hooks_throw/0.
:- multifile user:message_hook/3.

user:message_hook(behavior_trees(lost_error(oops)), warning, _).

behavior_trees:user_condition(guard(_)) :-
    maybe_throw,
    maybe(0.65).
behavior_trees:user_condition(target(X)) :-
    maybe_throw,
    between(1, 3, X),
    maybe(0.8).
behavior_trees:user_condition(plan(Plans, Plan)) :-
    ( maybe(0.85) -> Plans = [Plan|_] ; last(Plans, Plan) ).

behavior_trees:user_action(job(Kind, Job), Status) :-
    maybe_throw,
    ( ground(Job) -> true ; assertz(fault(unbound(Kind, Job))) ),
    ( first_tick -> begin_run(Kind, Job) ; true ),
    random_member(Status, [running, running, running, running, success, failure]),
    ( Status == running -> true ; end_run(Kind, Job) ).

behavior_trees:user_halt(job(Kind, Job)) :-
    end_run(Kind, Job),
    ( Kind == work -> assertz(owed(Job)) ; true ),
    maybe_throw.

maybe_throw :-
    ( hooks_throw, maybe(0.03) -> throw(oops) ; true ).

% A clean-up that an exception has cut short begins again.
begin_run(Kind, Job) :-
    flag(runs, Run, Run + 1),
    set_action_state(Run),
    assertz(under_way(Run, Kind-Job)),
    ( ( Kind \== clean ; retract(owed(Job)) ; hooks_throw ) -> true ; assertz(fault(again(Job))) ).

end_run(Kind, Job) :-
    ( action_state(Run), retract(under_way(Run, _)) -> true ; assertz(fault(twice(Kind, Job))) ).

% X is bound by the nodes above. Inserts says whether the tree `part` may be inserted.
random_node(0, X, _, Leaf) =>
    random_between(1, 4, N),
    Careful = on_halt(action(job(clean, N-X)), action(job(work, N-X))),
    random_member(Leaf, [action(job(plain, N-X)), condition(guard(N)), Careful, Careful]).
random_node(Depth, X, Inserts, Node) =>
    Guard = condition(guard(0)),
    Pair = [A-X, B-X],
    Shapes = [ A-[A-X], sequence([A, B])-Pair, sequence(with_partial_memory, [A, B])-Pair,
               sequence(with_true_memory, [A, B])-Pair, selector([sequence([Guard, A]), B])-Pair,
               preemptive_selector([sequence([Guard, A]), B])-Pair, if_then_else(Guard, A, B)-Pair,
               parallel(success_on_one, [A, B])-Pair, on_halt(A, B)-Pair,
               with(target(Y), A)-[A-Y], for_some(target(Y), A)-[A-Y], for_each(target(Y), A)-[A-Y],
               timeout(2, A)-[A-X], repeat(2, A)-[A-X],
               sequence([condition(plan([A, B], Plan)), call_tree(Plan)])-Pair
             ],
    (   Inserts == true,
        maybe(0.12)
    ->  random_member(Node, [insert(part(X)), call_tree(insert(part(X)))])
    ;   random_member(Node-Children, Shapes),
        Less is Depth - 1,
        maplist(random_child(Less, Inserts), Children)
    ).

random_child(Depth, Inserts, Child-X) :-
    random_node(Depth, X, Inserts, Child).

define_part :-
    random_node(2, X, false, Part),
    define_tree(part(X), Part).

step(tick, _, Agent, Agent) :-
    test_clock(Now),
    Later is Now + 1,
    set_time(Later),
    catch(tick(Agent, _), oops, true).
step(halt, _, Agent, Agent) :-
    catch(halt_agent(Agent), oops, true).
step(restore, _, Agent, Restored) :-
    (   catch(save_agent(Agent, Snapshot), error(permission_error(save, _, _), _), fail),
        catch(restore_agent(Snapshot, Restored, [clock(test_clock)]),
              error(domain_error(snapshot_of_current_tree, _), _),
              fail)
    ->  true
    ;   Restored = Agent
    ).
step(upgrade, Root, Agent, Agent) :-
    ( maybe(0.5) -> define_part ; true ),
    random_node(2, 0, true, Other),
    random_member(New, [ Root, inverter(Root), Other, parallel(success_on_one, [Other, Root]),
                         preemptive_selector([Other, Root])
                       ]),
    define_tree(t, New),
    catch(upgrade_agent(Agent), oops, true).

steps(0, _, Agent, Last) =>
    Last = Agent.
steps(Count, Root, Agent, Last) =>
    random_member(Step, [tick, tick, tick, tick, tick, halt, restore, upgrade, upgrade, upgrade]),
    once(step(Step, Root, Agent, Next)),
    Less is Count - 1,
    steps(Less, Root, Next, Last).

faults(Seed, Faults) :-
    set_random(seed(Seed)),
    maplist(retractall, [under_way(_, _), owed(_), fault(_), hooks_throw]),
    ( Seed mod 3 =:= 0 -> assertz(hooks_throw) ; true ),
    set_time(0),
    define_part,
    random_node(3, 0, true, Root),
    define_tree(t, Root),
    new_agent(t, Agent, [clock(test_clock)]),
    steps(12, Root, Agent, Last),
    stop(Last),
    findall(Fault, ( fault(Fault) ; under_way(_, Job), Fault = left(Job) ; owed(Fault) ), Faults).

stop(Agent) :-
    catch(stop_agent(Agent, [rate(inf), timeout(60)]), oops, stop(Agent)).

:- begin_tests(upgrades_random).

test(no_halt_and_no_clean_up_is_lost, Found == []) :-
    rounds(150, Rounds),
    findall(Seed-Faults,
            ( between(1, Rounds, Seed),
              ( faults(Seed, Faults) -> Faults \== [] ; Faults = failed )
            ),
            Found).

:- end_tests(upgrades_random).
