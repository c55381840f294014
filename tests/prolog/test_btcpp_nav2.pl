:- module(test_btcpp_nav2, []).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(debug), [assertion/1]).
:- use_module(library(filesex), [directory_file_path/3]).
:- use_module(library(lists), [member/2, selectchk/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [pairs_keys/2, pairs_keys_values/3]).
:- use_module(library(plunit)).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/btcpp').
:- use_module('../../prolog/behavior_trees/draw').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(support/btcpp_replay).

:- dynamic robot/1, planned_for/1.

behavior_trees:user_condition(nav2(Fact)) :-
    robot(Fact).
behavior_trees:user_action('Aim'(Ports), success) :-
    port_get(Ports, goal, Goal),
    assertz(planned_for(Goal)).

% A step is Changes-Events: what the robot says, or the blackboard holds, from then on, and the
% calls and halts of the next tick. Ticks are an eighth of a second apart.
drives(Nodes, Options, Scripts, Steps) :-
    load_nodes(Nodes, Tree, Options),
    retractall(robot(_)),
    retractall(planned_for(_)),
    pairs_keys_values(Steps, Changes, Expected),
    play(Tree, Scripts, Changes, change, Ticks),
    pairs_keys(Ticks, Events),
    assertion(Events == Expected).

change(Agent, Changes) :-
    forall(member(Change, Changes), make_change(Change, Agent)).

make_change(Key=Value, Agent) :-
    !,
    blackboard_set(Agent, Key, Value).
make_change(Fact, _) :-
    retractall(robot(_)),
    assertz(robot(Fact)).

piped(Controller, Ports, Nodes) :-
    format(atom(Nodes), '<PipelineSequence><~w ~w><P/></~w><F/></PipelineSequence>',
           [Controller, Ports, Controller]).

has_corpus :-
    corpus_files('nav2/nav2_tree_nodes.xml', _).

nav2_file(File) :-
    corpus_files('nav2/nav2_tree_nodes.xml', [Model]),
    corpus_files('nav2/*.xml', All),
    selectchk(Model, All, Files),
    member(File, Files).

load_nav2(File, Tree) :-
    load_nav2(File, lyrical, Tree).

load_nav2(File, Release, Tree) :-
    corpus_files('nav2/nav2_tree_nodes.xml', [Model]),
    load_btcpp(File, Tree, [model(Model), nav2(Release)]).

default_tree(Release, Tree) :-
    corpus_files('nav2/navigate_to_pose_w_replanning_and_recovery.xml', [File]),
    load_nav2(File, Release, Tree).

leaf_types(Tree, Types) :-
    current_tree(Tree, Root),
    setof(Type, leaf_type(Root, Type), Types).

leaf_type(Root, Type) :-
    sub_term(Leaf, Root),
    memberchk(Leaf, [action(Term), condition(Term)]),
    functor(Term, Type, 1),
    Type \== btcpp.

% The default tree, with one open leaf for its main branch. That leaf can do whatever the branch
% can, so what holds of the recoveries here holds in the whole tree, whose search takes far longer.
recoveries(Release, recoveries) :-
    default_tree(Release, Tree),
    current_tree(Tree, named(_, custom(Recovery, [_, Recover]))),
    define_tree(recoveries, custom(Recovery, [action(navigate), Recover])).

% The same, with `most` the most retries that one navigation has had so far.
counting_retries(Release, GoalUpdated, counting) :-
    recoveries(Release, Tree),
    current_tree(Tree, Original),
    mapsubterms(goal_updated(GoalUpdated), Original, custom(Recovery, [Main, Recover])),
    Count = update([retries := retries + 1, most := max(most, retries)]),
    Root = custom(Recovery, [Main, sequence([Recover, Count])]),
    define_tree(counting,
                selector([ sequence([Root, update([retries := 0])]),
                           update([retries := 0], failure)
                         ]),
                [blackboard([var(retries, between(0, 6), 0), var(most, between(0, 6), 0)])]).

goal_updated(Leaf, condition('GoalUpdated'(_)), Leaf).

% Tree is ticked until it ends. The leaves of Failing fail, and all others succeed.
navigation(Tree, Failing, Events, Status) :-
    leaf_types(Tree, Types),
    findall(Type-Letter,
            ( member(Type, Types), ( memberchk(Type, Failing) -> Letter = f ; Letter = s ) ),
            Scripts),
    play(Tree, Scripts, 5, Ticks),
    once(( member(Events-Status, Ticks), Status \== running )).

:- begin_tests(btcpp_nav2_releases).

release([nav2(jazzy)], '', [], success).
release([nav2 = humble], '', [], success).
release([nav2(lyrical)], '', [], failure).
release([], '', [which_nav2], failure).
release([], 'wrap_around="true"', [], success).
release([nav2(kilted)], 'wrap_around="false"', [no_wrap_around_in(kilted)], failure).

test(the_release_says_whether_a_round_robin_wraps,
     [forall(release(Options, Port, Expected, Status)), Warnings == Expected]) :-
    format(atom(Nodes), '<RoundRobin ~w><A/><B/></RoundRobin>', [Port]),
    warnings(load_nodes(Nodes, Tree, Options), Warnings),
    survives_saving(true, Tree),
    play(Tree, ['A'-s, 'B'-s], 2, [['A']-success, ['B']-Status]).

:- end_tests(btcpp_nav2_releases).

:- begin_tests(btcpp_nav2_robot).

test(a_distance_controller_plans_again_after_each_stretch) :-
    piped('DistanceController', 'distance="5"', Nodes),
    drives(Nodes, [], ['P'-srs, 'F'-r],
           [ [pose([0, 0])]-['P', 'F'], [pose([3, 3])]-['F'], [pose([3, 4])]-['P', 'F'],
             [pose([0, 0])]-['P', 'F'], [pose([4, 0])]-['F'], [pose(lost)]-[halt('F')],
             [pose([4, 0])]-['P', 'F']
           ]).

test(a_goal_updated_controller_plans_again_for_a_new_goal) :-
    piped('GoalUpdatedController', '', Nodes),
    drives(Nodes, [], ['P'-srs, 'F'-r],
           [ [goal=a]-['P', 'F'], [goal=a]-['F'], [goals=[b]]-['P', 'F'], []-['P', 'F'], []-['F']
           ]).

test(a_speed_controller_plans_more_often_at_speed) :-
    piped('SpeedController', 'min_rate="2" max_rate="8" max_speed="3"', Nodes),
    drives(Nodes, [], ['P'-s, 'F'-r],
           [ [speed(1)]-['P', 'F'], []-['P', 'F'], []-['F'], [speed(0)]-['P', 'F'], []-['F'],
             []-['F'], [goal=b]-['P', 'F'], []-['P', 'F'], []-['F']
           ]).

test(a_goal_updater_passes_on_the_newest_goal, Goals == [a, b]) :-
    drives('<GoalUpdater input_goal="{goal}" output_goal="{new}"><Aim goal="{new}"/></GoalUpdater>',
           [], [], [[goal=a]-[], [newer_goal(b)]-[]]),
    findall(Goal, planned_for(Goal), Goals).

test(a_detour_near_the_goal_ticks_the_child,
     forall(member(Release-Waits, [jazzy-['W'], iron-[]]))) :-
    Robot = path(Metres-End, Metres, End),
    drives('<PathLongerOnApproach path="{p}"><W/></PathLongerOnApproach>', [nav2(Release)],
           ['W'-rs],
           [ [Robot, p=9-a]-[], [p=20-a]-[], [p=2-a]-[], [p=5-a]-Waits, []-Waits, []-[],
             [p=2-a]-[], [p=5-b]-[]
           ]).

test(a_pause_goes_through_its_phases) :-
    drives('<PauseResumeController pause_service_name="/p"><Run/><Idle/><Stop/>\c
            </PauseResumeController>', [], ['Run'-r, 'Idle'-s, 'Stop'-rs],
           [ []-['Run'], [pause_requested('/p')]-[halt('Run'), 'Stop'], [quiet]-['Stop'],
             []-['Idle'], [pause_requested('/p')]-['Idle'], [resume_requested(_)]-[], []-['Run']
           ]).

test(a_proof_covers_all_that_the_robot_may_say) :-
    piped('DistanceController', '', Nodes),
    load_nodes(Nodes, Tree),
    [Plans, Follows] = [ticked(action('P'(_))), ticked(action('F'(_)))],
    verify(Tree, invariant(implies(Follows, Plans)), violated(_)),
    verify(Tree, invariant((Plans ; Follows)), violated(_)),
    verify(Tree, ltl(always(implies(Follows, once(Plans)))), holds).

test(a_program_that_supplies_such_a_node_keeps_it,
     [ setup(assertz(behavior_trees:user_node('GoalUpdater'(_), _, [], [], failure), Clause)),
       cleanup(erase(Clause)),
       Root-Status == custom('GoalUpdater'([input_goal={g}]), [check(true)])-failure
     ]) :-
    load_nodes('<GoalUpdater input_goal="{g}"><AlwaysSuccess/></GoalUpdater>', Tree),
    current_tree(Tree, Root),
    tick(Tree, Status).

:- end_tests(btcpp_nav2_robot).

:- begin_tests(btcpp_verification).

test(a_throttled_child_is_not_ticked_at_every_tick) :-
    load_nodes('<PipelineSequence><RateController hz="1"><Plan name="plan"/></RateController>\c
                <Follow name="follow"/></PipelineSequence>', Tree),
    verify(Tree, invariant(implies(ticked(follow), ticked(plan))), violated([_, _])),
    verify(Tree, ltl(always(implies(ticked(follow), once(status(plan, success))))), holds).

test(scripts_skips_and_halts_are_seen_by_the_model_checker) :-
    load_nodes('<ReactiveSequence><Safe/><Parallel success_count="1">\c
                <Work name="work" _skipIf="halts == 2" _onHalted="halts += 1"/>\c
                </Parallel></ReactiveSequence>', Tree),
    verify(Tree, invariant(halts =< 2), holds),
    verify(Tree, invariant(halts =< 1), violated(_)).

test(a_count_from_the_blackboard_is_not_guessed_at, error(domain_error(verifiable, impure_step))) :-
    load_nodes('<Repeat num_cycles="{n}"><Work/></Repeat>', Tree),
    verify(Tree, invariant(true), _).

:- end_tests(btcpp_verification).

:- begin_tests(btcpp_nav2, [condition(has_corpus)]).

test(each_tree_loads_and_survives_saving, forall(nav2_file(File))) :-
    survives_saving(load_nav2(File, Tree), Tree).

test(each_tree_ticks_to_an_end, forall(nav2_file(File))) :-
    load_nav2(File, Tree),
    navigation(Tree, [], [_|_], _).

test(each_tree_is_drawn_with_all_its_leaves, forall(nav2_file(File))) :-
    load_nav2(File, Tree),
    with_files([], Directory,
               ( directory_file_path(Directory, 'tree.dot', Picture),
                 draw_tree(Tree, Picture),
                 read_file_to_string(Picture, Text, [encoding(utf8)])
               )),
    leaf_types(Tree, Types),
    forall(member(Type, Types), sub_string(Text, _, _, _, Type)).

test(each_tree_can_be_verified, forall(nav2_file(File))) :-
    load_nav2(File, Tree),
    verify(Tree, invariant(\+ status(root, failure)), violated(_)).

test(a_robot_that_cannot_follow_its_path_makes_six_recoveries_if_they_wrap,
     [ forall(( member(Release, [humble, iron, jazzy, kilted]),
                Expected = ['Spin', 'Wait', 'BackUp', 'Spin']-7
              ; Release-Expected = lyrical-(['Spin', 'Wait', 'BackUp']-4)
              )),
       Moves-Attempts == Expected
     ]) :-
    default_tree(Release, Tree),
    navigation(Tree, ['FollowPath', 'GoalUpdated'], Events, failure),
    findall(Move, (member(Move, Events), memberchk(Move, ['Spin', 'Wait', 'BackUp'])), Moves),
    aggregate_all(count, member('PlannerSelector', Events), Attempts).

test(a_successful_back_up_fails_the_navigation_unless_it_wraps,
     forall(member(Release-Result, [lyrical-holds, jazzy-violated(_)]))) :-
    recoveries(Release, Tree),
    BackedUp = status(action('BackUp'(_)), success),
    verify(Tree, invariant(\+ BackedUp), violated(_)),
    verify(Tree, invariant(implies(BackedUp, status(root, failure))), Result).

test(six_retries_need_a_goal_update_unless_it_wraps) :-
    counting_retries(lyrical, condition('GoalUpdated'([])), Updating),
    verify(Updating, invariant(most < 6), violated(_)),
    counting_retries(lyrical, check(false), Steady),
    verify(Steady, invariant(most < 3), violated(_)),
    verify(Steady, invariant(most =< 3), holds),
    counting_retries(jazzy, check(false), Wrapping),
    verify(Wrapping, invariant(most < 6), violated(_)).

test(the_round_robin_keeps_its_turn_after_the_navigation_ends,
     forall(member(Release, [lyrical, jazzy]))) :-
    recoveries(Release, Tree),
    Recovers = ticked('RecoveryActions'),
    StartsOver = release(Recovers, implies(Recovers, ticked('ClearingActions'))),
    findall(ltl(always(implies(status(root, End), next(StartsOver)))),
            member(End, [success, failure]),
            Later),
    verify_all(Tree, [holds, violated(_), violated(_)], [specifications([ltl(StartsOver)|Later])]).

:- end_tests(btcpp_nav2).
