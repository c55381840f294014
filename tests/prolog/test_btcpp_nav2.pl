:- module(test_btcpp_nav2, []).
:- use_module(library(filesex), [directory_file_path/3]).
:- use_module(library(lists), [member/2, selectchk/3]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(plunit)).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/btcpp').
:- use_module('../../prolog/behavior_trees/draw').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(support/btcpp_replay).

% A stand-in for the decorators that need the robot.
behavior_trees:user_node(Node, Event, [], [], Command) :-
    functor(Node, Type, 1),
    memberchk(Type, [ 'DistanceController', 'SpeedController', 'GoalUpdater',
                      'GoalUpdatedController', 'PathLongerOnApproach'
                    ]),
    (   Event = child(1, Status)
    ->  Command = Status
    ;   Command = tick(1)
    ).

has_corpus :-
    corpus_files('nav2/nav2_tree_nodes.xml', _).

nav2_file(File) :-
    corpus_files('nav2/nav2_tree_nodes.xml', [Model]),
    corpus_files('nav2/*.xml', All),
    selectchk(Model, All, Files),
    member(File, Files).

load_nav2(File, Tree) :-
    corpus_files('nav2/nav2_tree_nodes.xml', [Model]),
    load_btcpp(File, Tree, [model(Model)]).

default_tree(Tree) :-
    corpus_files('nav2/navigate_to_pose_w_replanning_and_recovery.xml', [File]),
    load_nav2(File, Tree).

leaf_types(Tree, Types) :-
    current_tree(Tree, Root),
    setof(Type, leaf_type(Root, Type), Types).

leaf_type(Root, Type) :-
    sub_term(Leaf, Root),
    memberchk(Leaf, [action(Term), condition(Term)]),
    functor(Term, Type, 1).

% The default tree, with `most` the most retries that one navigation has had so far.
counting_retries(GoalUpdated, counting) :-
    default_tree(Tree),
    current_tree(Tree, Original),
    mapsubterms(goal_updated(GoalUpdated), Original, named(_, custom(Recovery, [Main, Recover]))),
    Count = update([retries := retries + 1, most := max(most, retries)]),
    Root = custom(Recovery, [Main, sequence([Recover, Count])]),
    define_tree(counting,
                selector([ sequence([Root, update([retries := 0])]),
                           update([retries := 0], failure)
                         ]),
                [blackboard([var(retries, between(0, 6), 0), var(most, between(0, 6), 0)])]).

goal_updated(Leaf, condition('GoalUpdated'(_)), Leaf).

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
    leaf_types(Tree, Types),
    findall(Type-s, member(Type, Types), Scripts),
    play(Tree, Scripts, 5, Ticks),
    once(( member([_|_]-Status, Ticks), Status \== running )).

test(each_tree_is_drawn_with_all_its_leaves, forall(nav2_file(File))) :-
    load_nav2(File, Tree),
    with_files([], Directory,
               ( directory_file_path(Directory, 'tree.dot', Picture),
                 draw_tree(Tree, Picture),
                 read_file_to_string(Picture, Text, [encoding(utf8)])
               )),
    leaf_types(Tree, Types),
    forall(member(Type, Types), sub_string(Text, _, _, _, Type)).

test(a_successful_back_up_fails_the_navigation) :-
    default_tree(Tree),
    BackedUp = status(action('BackUp'(_)), success),
    verify(Tree, invariant(\+ BackedUp), violated(_)),
    verify(Tree, invariant(implies(BackedUp, status(root, failure))), holds).

test(six_retries_need_a_goal_update) :-
    counting_retries(condition('GoalUpdated'([])), Updating),
    verify(Updating, invariant(most < 6), violated(_)),
    counting_retries(check(false), Steady),
    verify(Steady, invariant(most < 3), violated(_)),
    verify(Steady, invariant(most =< 3), holds).

test(the_round_robin_keeps_its_turn_after_the_navigation_ends,
     forall(member(End, [success, failure]))) :-
    default_tree(Tree),
    Recovers = ticked('RecoveryActions'),
    StartsOver = release(Recovers, implies(Recovers, ticked('ClearingActions'))),
    verify(Tree, ltl(StartsOver), holds),
    verify(Tree, ltl(always(implies(status(root, End), next(StartsOver)))), violated(_)).

:- end_tests(btcpp_nav2).
