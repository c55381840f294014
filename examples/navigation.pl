/*  Loads a BehaviorTree.CPP file, runs it with Prolog leaves, and model-checks it.

        swipl -p library=prolog examples/navigation.pl
*/

:- use_module(library(behavior_trees)).
:- use_module(library(behavior_trees/btcpp)).
:- use_module(library(behavior_trees/draw)).
:- use_module(library(behavior_trees/verify)).

:- initialization(main, main).

% A corridor, with a trolley in it that a horn does not move.
:- dynamic position/1, trolley/1.
position(0).
trolley(4).

move(Metres) :-
    retract(position(From)),
    To is From + Metres,
    assertz(position(To)),
    format("at ~d m~n", [To]).

behavior_trees:user_condition('PathIsSafe'(_)).

behavior_trees:user_action('Plan'(Ports), success) :-
    port_get(Ports, goal, Goal),
    port_set(Ports, route, straight_to(Goal)).
behavior_trees:user_action('Drive'(Ports), Status) :-
    port_get(Ports, route, straight_to(Goal)),
    port_get(Ports, speed, integer, Speed),
    position(Here),
    (   Here =:= Goal
    ->  Status = success
    ;   trolley(Here)
    ->  Status = failure
    ;   Step is min(Speed, Goal - Here),
        move(Step),
        Status = running
    ).
behavior_trees:user_action('Honk'(_), success) :-
    writeln(honk).
behavior_trees:user_action('Reverse'(Ports), success) :-
    port_get(Ports, distance, integer, Metres),
    Back is -Metres,
    move(Back).

claim("it never drives while the path is unsafe",
      invariant(implies(ticked(drive), status(safe, success))), holds).
claim("it never reverses before it has tried the horn",
      ltl(always(implies(ticked(reverse), once(ticked(honk))))), holds).
claim("it always arrives",
      ltl(eventually(status(drive, success))), violated(_)).

main :-
    source_file(main, Here),
    absolute_file_name('navigation.xml', File, [relative_to(Here)]),
    load_btcpp(File, Tree),
    print_tree(Tree),
    blackboard_set(Tree, goal, 9),
    run_agent(Tree, success, [rate(inf)]),
    forall(claim(Words, Specification, Expected),
           ( verify(Tree, Specification, Result),
             functor(Result, Verdict, _),
             format("~w: ~s~n", [Verdict, Words]),
             Result = Expected
           )).
