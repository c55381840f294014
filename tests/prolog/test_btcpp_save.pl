:- module(test_btcpp_save, []).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(filesex), [directory_file_path/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module(library(random), [random_between/3, random_member/2]).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/btcpp').
:- use_module(support/btcpp_replay).
:- use_module(support/rounds).

% Loaded is what Root is after saving and loading.
reloaded(Root, Options, Loaded) :-
    define_tree(native, Root, Options),
    saved_text(native, XML),
    load_text(XML, Tree, []),
    current_tree(Tree, Loaded).

contains(Text, Part) :-
    sub_string(Text, _, _, _, Part),
    !.

random_tree(0, Leaf) :-
    !,
    random_member(Leaf,
                  [ action(a), action(b), action(c), condition(p), condition(q), wait(0.25),
                    check(x > y), check((x =:= 2 ; mode == on)), insert(inner),
                    update([x := min(3, x + 1), y := abs(y - x) * 0.5]),
                    update([(x >= 2 -> [x := 0, mode := off] ; mode := on)],
                           (mode == on -> running ; failure)),
                    update([local(n, boolean, false), n := (\+ n)], (n -> success ; failure))
                  ]).
random_tree(Depth, Tree) :-
    Below is Depth - 1,
    maplist(random_below(Below), [A, B, C]),
    random_between(0, 3, N),
    random_member(Tree,
                  [ sequence([A, B, C]), selector([A, B, C]), sequence(with_partial_memory, [A, B]),
                    selector(with_partial_memory, [A, B]), if_then_else(A, B, C), inverter(A),
                    success_is_running(A), failure_is_running(A), failure_is_success(A),
                    success_is_failure(A), repeat(N, A), retry(N, A), repeat(N, per_tick, A),
                    retry(inf, A), one_shot(success_failure, A), timeout(0.25, A), delay(0.125, A),
                    named(label, A), sequence([])
                  ]).

random_below(Most, Tree) :-
    random_between(0, Most, Depth),
    random_tree(Depth, Tree).

% Outcome is `refused`, `same`, or the Root that ticks otherwise once it is saved.
save_outcome(Root, Outcome) :-
    Scripts = [a-srf, b-rrs, c-fsrs, p-ssf, q-fs],
    define_tree(native, Root,
                [ blackboard([ var(x, between(0, 3), 1), var(y, float, 0.0),
                               var(mode, oneof([on, off]), on)
                             ])
                ]),
    play(native, Scripts, 12, Ticks),
    (   catch(saved_text(native, XML), error(domain_error(btcpp_node, _), _), fail)
    ->  (   replays(case(saved, XML, Scripts, Ticks))
        ->  Outcome = same
        ;   Outcome = Root
        )
    ;   Outcome = refused
    ).

no_equal(parallel(success_on_all, [action(a)]), parallel(success_on_all)).
no_equal(sequence(with_true_memory, [action(a)]), sequence(with_true_memory)).
no_equal(running_is_failure(action(a)), running_is_failure).
no_equal(cooldown(1, action(a)), cooldown(1)).
no_equal(repeat(2, per_tick, action(a)), repeat(2, per_tick)).
no_equal(repeat(100000, action(a)), repeat(100000)).
no_equal(wait(0.0001), wait(0.0001)).
no_equal(check(any([true, false])), check(any([true, false]))).
no_equal(with(p, action(a)), with(p)).
no_equal(for_some(p, action(a)), for_some(p)).
no_equal(for_each(p, action(a)), for_each(p)).
no_equal(call_tree(action(a)), call_tree(action(a))).
no_equal(on_halt(action(b), action(a)), on_halt).
no_equal(preemptive_utility_selector([k], [action(a)]), preemptive_utility_selector([k])).
no_equal(utility_selector(scores([1]), [action(a)]), utility_selector(scores([1]))).
no_equal(wait(any([1, 2])), wait(any([1, 2]))).
no_equal(delay(any([1, 2]), action(a)), delay(any([1, 2]))).
no_equal(timeout(any([1, 2]), action(a)), timeout(any([1, 2]))).
no_equal(repeat(any([1, 2]), action(a)), repeat(any([1, 2]))).
no_equal(random_selector([any([1, 2])], [action(a)]), random_selector([any([1, 2])])).
no_equal(action(attack(_)), attack(_)).
no_equal(action('Sequence'), 'Sequence').
no_equal(action('two words'), 'two words').
no_equal(action(say([name=x])), name=x).
no_equal(action(say([text='{k}'])), text='{k}').
no_equal(action(say([text='\a'])), '\a').
no_equal(action(say([text='\xffff\'])), '\xffff\').
no_equal(named('\xfffe\', action(a)), '\xfffe\').

nested(0, _, action(a)) :-
    !.
nested(Depth, Decorator, Root) :-
    Below is Depth - 1,
    Root =.. [Decorator, Child],
    nested(Below, Decorator, Child).

% Root is what Tree is after it has been saved for Groot and loaded.
viewed(Tree, Parts, Root) :-
    with_files([], Directory,
               ( directory_file_path(Directory, 't.xml', File),
                 save_btcpp(Tree, File, [approximated(Parts)]),
                 load_btcpp(File, Loaded)
               )),
    current_tree(Loaded, Root).

:- begin_tests(btcpp_save).

test(loading_saving_and_loading_gives_the_same_tree) :-
    recorded_cases(File),
    read_cases(File, Cases),
    forall(member(case(_, XML, _, _), Cases), survives_saving(load_text(XML, Tree, []), Tree)).

test(a_loaded_tree_keeps_its_form_and_its_model) :-
    load_text('<root><BehaviorTree ID="M"><RecoveryNode><SubTree ID="S" to="goal"/><Near/>\c
               </RecoveryNode></BehaviorTree><BehaviorTree ID="S"><Go to="{to}" _skipIf="a<1"/>\c
               </BehaviorTree><TreeNodesModel><Condition ID="Near"/><Action ID="Go">\c
               <input_port name="to" type="Pose">Where.</input_port></Action></TreeNodesModel>\c
               </root>', Tree, []),
    saved_text(Tree, XML),
    forall(member(Part,
                  [ '<root BTCPP_format="4" main_tree_to_execute="M">',
                    '<SubTree ID="S" to="{goal}"/>', '<Go to="{to}" _skipIf="a&lt;1"/>',
                    '<Condition ID="Near"/>', '<Control ID="RecoveryNode"/>',
                    '<input_port name="to" type="Pose">Where.</input_port>'
                  ]),
           contains(XML, Part)).

test(a_loaded_tree_that_was_edited_is_saved_as_it_now_is, Again == inverter(Root)) :-
    load_nodes('<PipelineSequence><RateController hz="2"><Plan to="{g}"/></RateController>\c
                <RoundRobin><A/><B/></RoundRobin></PipelineSequence>', Tree),
    current_tree(Tree, Root),
    define_tree(Tree, inverter(Root)),
    saved_text(Tree, XML),
    load_text(XML, Tree, []),
    current_tree(Tree, Again).

test(port_text_stays_text, Loaded == Root) :-
    Root = named('<b> & "c"', action('Say'([text=' \'\x20AC\ <x/> &amp; && "\n\t ', out={k}]))),
    reloaded(Root, [], Loaded).

test(arguments_become_ports,
     Loaded == sequence([condition(near([])), action(go([arg1=home, arg2='at(1,2)']))])) :-
    reloaded(sequence([condition(near), action(go(home, at(1, 2)))]), [], Loaded).

test(a_saved_tree_ticks_as_the_original_does, Outcomes == [refused, same]) :-
    set_random(seed(8)),
    define_tree(inner, sequence(with_partial_memory, [condition(p), action(b)])),
    rounds(200, Rounds),
    findall(Outcome,
            ( between(1, Rounds, _), random_tree(3, Root), save_outcome(Root, Outcome) ),
            All),
    sort(All, Outcomes).

test(what_has_no_equal_is_refused_by_name, [forall(no_equal(Root, Part)), Text == "before"]) :-
    define_tree(native, Root),
    with_files(['t.xml'-before], Directory,
               ( directory_file_path(Directory, 't.xml', File),
                 catch(save_btcpp(native, File), error(domain_error(btcpp_node, Refused), _), true),
                 Refused =@= Part,
                 read_file_to_string(File, Text, [])
               )).

test(a_node_over_solutions_is_named_before_its_leaves, error(domain_error(btcpp_node, with(_)))) :-
    define_tree(native, with(enemy(X), action(attack(X)))),
    saved_text(native, _).

test(what_could_not_be_loaded_again_is_refused, error(domain_error(btcpp_node, native))) :-
    nested(400, failure_is_running, Root),
    define_tree(native, Root),
    saved_text(native, _).

:- end_tests(btcpp_save).

:- begin_tests(btcpp_save_for_groot).

test(any_tree_is_written_and_what_is_approximate_is_listed, forall(no_equal(Root, _))) :-
    define_tree(native, sequence([condition(first), Root])),
    viewed(native, [_], sequence([condition(first([])), _])).

test(a_sketch_shows_the_node_with_its_variables, Parts-Root =@= Expected-Shown) :-
    define_tree('my tree',
                named('\a', parallel(success_on_one, [action(see(X, _)), action(take(X))])),
                [ blackboard([var(row, array(2, boolean), false)]),
                  environment([var(day, boolean, true)]), environment_update([day := (\+ day)])
                ]),
    viewed('my tree', Parts, sequence(_, [_, Root])),
    Expected = [ environment_update, 'my tree', action(see(Y, _)), action(take(Y)),
                 parallel(success_on_one), '\a', var(row)
               ],
    Shown = named('_', custom(parallel([arg1=success_on_one]),
                              [action(see([arg1='A', arg2='B'])), action(take([arg1='A']))])).

test(a_tree_with_equals_is_written_as_ever, Root == inverter(wait(1.0))) :-
    define_tree(native, inverter(wait(1))),
    viewed(native, [], Root).

test(a_tree_that_is_too_deep_is_cut_short, Parts == [failure_is_running]) :-
    nested(1900, failure_is_running, Root),
    define_tree(native, Root),
    viewed(native, Parts, _).

:- end_tests(btcpp_save_for_groot).
