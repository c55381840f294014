:- module(test_btcpp_ticks, []).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/btcpp').
:- use_module(support/btcpp_replay).

:- dynamic seen/1.

behavior_trees:user_action('Show'(Ports), success) :-
    (   port_get(Ports, in, Value)
    ->  assertz(seen(Value))
    ;   assertz(seen(nothing))
    ).
behavior_trees:user_action('Convert'(Ports), success) :-
    port_get(Ports, type, Type),
    port_get(Ports, in, Type, Value),
    assertz(seen(Value)).
behavior_trees:user_action('Put'(Ports), success) :-
    port_get(Ports, value, number, Value),
    port_set(Ports, out, Value).

% What Show and Convert see in Count ticks of Tree.
shown(Tree, Count, Values) :-
    retractall(seen(_)),
    forall(between(1, Count, _), tick(Tree, _)),
    findall(Value, seen(Value), Values).

shown_by(Nodes, Values) :-
    load_nodes(Nodes, Tree),
    shown(Tree, 1, Values).

with_sub_tree(Use, Body, Values) :-
    format(atom(XML), '<root BTCPP_format="4"><BehaviorTree ID="M"><Sequence>~w</Sequence>\c
                       </BehaviorTree><BehaviorTree ID="S"><Sequence>~w</Sequence></BehaviorTree>\c
                       </root>', [Use, Body]),
    load_text(XML, Tree, []),
    shown(Tree, 1, Values).

differing(File, Ids) :-
    read_cases(File, Cases),
    Cases = [_|_],
    exclude(replays, Cases, Differing),
    maplist(arg(1), Differing, Ids).

:- begin_tests(btcpp_conformance).

test(random_trees_tick_as_recorded, Ids == []) :-
    recorded_cases(File),
    differing(File, Ids).

test(the_corpus_ticks_as_recorded, [condition(corpus_files('btcpp/traces.pl', _)), Ids == []]) :-
    corpus_files('btcpp/traces.pl', [File]),
    differing(File, Ids).

test(a_skipped_condition_is_an_error,
     error(domain_error(status_of_child('IfThenElse'), skipped))) :-
    shown_by('<IfThenElse><Show _skipIf="true"/><Show/></IfThenElse>', _).

test(a_skip_that_a_sequence_absorbs_costs_no_flag, Children == [Guard, action('B'([]))]) :-
    load_nodes('<Sequence><A _skipIf="done"/><B/></Sequence>', Tree),
    current_tree(Tree, sequence(with_partial_memory, Children)),
    Guard = custom('pre/post'([scripts=['_skipIf'], children=1, skip=success]),
                   [action('A'([])), named('_skipIf', check(done))]).

test(a_wide_node_hears_of_each_skip, Values == [next]) :-
    findall('<Show _skipIf="true"/>', between(1, 70, _), Skipped),
    atomic_list_concat(Skipped, Children),
    format(atom(Nodes), '<Fallback><PipelineSequence>~w</PipelineSequence><Show in="next"/>\c
                         </Fallback>', [Children]),
    shown_by(Nodes, Values).

test(halt_agent_runs_on_halted, Value == true) :-
    load_nodes('<Sleep msec="100000" _onHalted="stopped := true"/>', Tree),
    tick(Tree, running),
    halt_agent(Tree),
    blackboard_get(Tree, stopped, Value).

test(a_timer_may_take_its_time_from_the_blackboard,
     Ticks == [[]-running, []-running, ['A']-running, [halt('A')]-failure]) :-
    load_nodes('<Sequence><Script code="t := 250; u := 100"/><Delay delay_msec="{t}">\c
                <Timeout msec="{u}"><A/></Timeout></Delay></Sequence>', Tree),
    play(Tree, ['A'-r], 4, Ticks).

:- end_tests(btcpp_conformance).

:- begin_tests(btcpp_ports).

test(ports_carry_values_between_leaves, Values == [nothing, nothing, '007', 2.5]) :-
    shown_by('<Sequence><Show/><Show in="{k}"/><Show in="007"/><Put value="2.5" out="{k}"/>\c
              <Put value="1"/><Show in="{k}"/></Sequence>', Values).

test(ports_convert_on_request,
     [ forall(member(Type-Text-Value,
                     [ integer-'-3'-(-3), float-'2'-2.0, float-'1e-2'-0.01, number-'.5'-0.5,
                       boolean-'True'-true, boolean-'0'-false, text-'1.0'-'1.0'
                     ])),
       Values == [Value]
     ]) :-
    format(atom(Nodes), '<Convert type="~w" in="~w"/>', [Type, Text]),
    shown_by(Nodes, Values).

test(a_port_of_another_type_is_an_error, error(type_error(integer, '0x10'))) :-
    shown_by('<Convert type="integer" in="0x10"/>', _).

test(a_literal_cannot_be_written, error(type_error(blackboard_reference, out=k))) :-
    shown_by('<Put value="1" out="k"/>', _).

test(a_count_that_is_unset_is_an_error) :-
    catch(shown_by('<Repeat num_cycles="{n}"><Show/></Repeat>', _),
          error(existence_error(blackboard_value, n), context(_, Why)),
          true),
    once(sub_atom(Why, _, _, _, num_cycles)).

test(a_number_is_no_queue, error(type_error(queue(integer), 1))) :-
    shown_by('<Sequence><Put value="1" out="{q}"/>\c
              <LoopInt queue="{q}"><Show/></LoopInt></Sequence>', _).

test(a_sub_tree_sees_what_is_remapped, Values == [1, text, nothing, 2, 3]) :-
    with_sub_tree('<Put value="1" out="{a}"/><Put value="2" out="{c}"/>\c
                   <SubTree ID="S" x="{a}" y="text" z="{d}"/><Show in="{d}"/>',
                  '<Show in="{x}"/><Show in="{y}"/><Show in="{c}"/><Show in="{@c}"/>\c
                   <Put value="3" out="{z}"/>', Values).

test(autoremap_leaves_out_private_keys, Values == [1, nothing]) :-
    with_sub_tree('<Put value="1" out="{a}"/><Put value="2" out="{_b}"/>\c
                   <SubTree ID="S" _autoremap="true"/>',
                  '<Show in="{a}"/><Show in="{_b}"/>', Values).

test(each_use_of_a_sub_tree_has_its_own_entries, Values == [nothing, nothing]) :-
    with_sub_tree('<SubTree ID="S"/><SubTree ID="S"/>',
                  '<Show in="{a}"/><Put value="1" out="{a}"/>', Values).

test(the_model_gives_a_sub_tree_its_defaults, Values == [slow]) :-
    load_text('<root BTCPP_format="4"><BehaviorTree ID="M"><SubTree ID="S"/></BehaviorTree>\c
               <BehaviorTree ID="S"><Show in="{pace}"/></BehaviorTree><TreeNodesModel>\c
               <SubTree ID="S"><input_port name="pace" default="slow"/></SubTree>\c
               </TreeNodesModel></root>', Tree, []),
    shown(Tree, 1, Values).

test(entries_are_set_copied_and_unset, Values == ['1.0', nothing]) :-
    shown_by('<Sequence><SetBlackboard output_key="a" value="1.0"/>\c
              <SetBlackboard output_key="b" value="{a}"/><UnsetBlackboard key="a"/>\c
              <Show in="{b}"/><Show in="{a}"/></Sequence>', Values).

test(a_list_is_used_up_and_text_is_not,
     [forall(member(Queue-Seen, [[1, 2]-[1, 2], '1;2'-[1, 2, 1, 2]])), Values == Seen]) :-
    load_nodes('<LoopInt queue="{q}" value="{v}"><Show in="{v}"/></LoopInt>', Tree),
    blackboard_set(Tree, q, Queue),
    shown(Tree, 6, Values).

test(a_switch_reads_what_a_hook_wrote, Values == [two]) :-
    shown_by('<Sequence><Put value="2" out="{k}"/><Switch2 variable="{k}" case_1="a" case_2="2.0">\c
              <Show in="one"/><Show in="two"/><Show in="other"/></Switch2></Sequence>', Values).

test(writing_the_same_value_is_an_update, Values == [nothing, nothing]) :-
    load_nodes('<Sequence><Put value="1" out="{k}"/><WasEntryUpdated entry="k"/><Show/></Sequence>',
               Tree),
    shown(Tree, 2, Values).

test(a_change_from_outside_is_an_update, Before-After == []-[a]) :-
    load_nodes('<SkipUnlessUpdated entry="{k}"><Show in="{k}"/></SkipUnlessUpdated>', Tree),
    shown(Tree, 2, Before),
    blackboard_set(Tree, k, a),
    shown(Tree, 2, After).

:- end_tests(btcpp_ports).
