:- module(test_btcpp_projects, []).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(filesex), [directory_file_path/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/btcpp').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(support/btcpp_replay).

% A project's own nodes, which all invert their child.
behavior_trees:user_node(Node, Event, [], [], Command) :-
    functor(Node, Type, 1),
    memberchk(Type, ['RateController', 'RoundRobin', 'RunOnce', 'Mine']),
    (   Event = child(1, Status)
    ->  memberchk(Status-Command, [success-failure, failure-success, running-running])
    ;   Command = tick(1)
    ).

file(Name-Main-Trees, Name-XML) :-
    findall(Text,
            ( member(ID=Nodes, Trees),
              format(atom(Text), '<BehaviorTree ID="~w">~w</BehaviorTree>~n', [ID, Nodes])
            ),
            Texts),
    atomic_list_concat(Texts, Body),
    format(atom(XML), '<root BTCPP_format="4" main_tree_to_execute="~w">~w</root>', [Main, Body]).

% Loads the files Names, or with `folder` all of them.
load_project(Specs, Names, Main, Warnings) :-
    maplist(file, Specs, Files),
    with_files(['package.xml'-'<package/>', '.old/main.xml'-'<root'|Files], Directory,
               (   Names == folder
               ->  warnings(load_btcpp(Directory, Main), Warnings)
               ;   maplist(directory_file_path(Directory), Names, Paths),
                   warnings(load_btcpp(Paths, Main), Warnings)
               )).

spread([ 'a/dock.xml'-'Dock'-['Dock'='<Approach speed="{speed}"/>'],
         'main.xml'-'Job'-['Job'='<SubTree ID="Dock" speed="{pace}"/>']
       ]).

:- begin_tests(btcpp_several_files).

test(trees_may_be_spread_over_files,
     [ forall(member(Names, [folder, ['a/dock.xml', 'main.xml'], ['main.xml', a, 'main.xml']])),
       Main-Root-Warnings == 'Job'-named('Dock', action('Approach'([speed={pace}])))-[]
     ]) :-
    spread(Files),
    load_project(Files, Names, Main, Warnings),
    current_tree(Main, Root).

test(of_several_main_trees_a_list_has_the_first, Main == 'Two') :-
    Files = ['1.xml'-'One'-['One'='<A/>'], '2.xml'-'Two'-['Two'='<B/>']],
    load_project(Files, ['2.xml', '1.xml'], Main, []),
    catch(load_project(Files, folder, _, _), error(Formal, _), true),
    Formal == syntax_error(btcpp(main_tree(['One', 'Two']))).

test(a_sub_tree_may_come_from_an_earlier_load, Root-Again == Expected-Expected) :-
    Expected = named('Outer', named('Inner', condition('Near'([to={goal}, within='2'])))),
    load_text('<root BTCPP_format="4"><BehaviorTree ID="Outer"><SubTree ID="Inner" x="{y}"/>\c
               </BehaviorTree><BehaviorTree ID="Inner"><Near to="{x}"/></BehaviorTree>\c
               <TreeNodesModel><Condition ID="Near"><input_port name="within" default="2"/>\c
               </Condition></TreeNodesModel></root>', _, []),
    load_nodes('<SubTree ID="Outer" y="{goal}"/>', Tree),
    current_tree(Tree, Root),
    saved_text(Tree, XML),
    define_tree('Outer', action(other)),
    load_text(XML, Tree, []),
    current_tree(Tree, Again).

test(a_sub_tree_may_be_written_in_prolog, Ticks == [[a]-success]) :-
    define_tree(in_prolog, action(a)),
    load_nodes('<SubTree ID="in_prolog"/>', Tree),
    play(Tree, [a-s], 1, Ticks).

test(a_draft_is_left_out_with_a_warning,
     [ forall(member(Nodes, [ '', '<A/><B/>', '<Action/>', '<SubTree ID="NotYet"/>', '<Sequence/>',
                              '<Script code="x :="/>', '<SubTree ID="Draft"/>'
                            ]))
     ]) :-
    load_project(['t.xml'-'Job'-['Job'='<A/>', 'Draft'=Nodes]], ['t.xml'], 'Job', Warnings),
    Warnings = [draft('Draft', error(_, file(_, 2, _, _)))],
    \+ current_tree('Draft', _).

test(a_draft_is_used_once_its_sub_tree_has_come,
     Root == named('Waiting', named('Late', action('B'([]))))) :-
    load_project(['t.xml'-'Job'-['Job'='<A/>', 'Waiting'='<SubTree ID="Late"/>']], folder, _, [_]),
    load_project(['t.xml'-'Job'-['Job'='<SubTree ID="Waiting"/>', 'Late'='<B/>']], folder, _, []),
    current_tree('Job', Root).

test(of_two_trees_with_one_id_the_last_counts, Root == action('B'([]))) :-
    Files = ['1.xml'-'T'-['T'='<A/>'], '2.xml'-'T'-['T'='<B/>'], '3.xml'-''-['T'='<B/>']],
    load_project(Files, ['2.xml', '3.xml'], _, []),
    load_project(Files, folder, Main, [replaced('T', _)]),
    current_tree(Main, Root).

test(a_folder_may_hold_other_things, Main == 'Job') :-
    file('main.xml'-'Job'-['Job'='<A/>'], File),
    with_files([File, 'empty.xml'-'', 'old.xml/notes.txt'-'', 'robot.launch.xml'-'<launch><a>'],
               Directory, load_btcpp(Directory, Main)).

test(a_broken_file_of_trees_is_not_passed_over, error(syntax_error(btcpp(xml(_))))) :-
    load_project(['a.xml'-'Dock'-['Dock'='<A/>'], 'main.xml'-'Job'-['Job'='<B>']], folder, _, _).

test(an_included_file_has_one_format_whatever_its_name,
     [ forall(member(Name, ['a.xml', 'z.xml'])),
       Root == named('S', named('U', action('A'([p={'U::2/p'}]))))
     ]) :-
    format(atom(Main), '<root BTCPP_format="4"><include path="~w"/><BehaviorTree ID="M">\c
                        <SubTree ID="S"/></BehaviorTree></root>', [Name]),
    with_files([ 'main.xml'-Main,
                 Name-'<root><BehaviorTree ID="S"><SubTree ID="U" p="text"/></BehaviorTree>\c
                       <BehaviorTree ID="U"><A p="{p}"/></BehaviorTree></root>'
               ], Directory, load_btcpp(Directory, Tree)),
    current_tree(Tree, Root).

test(an_empty_folder_has_no_tree, error(syntax_error(btcpp(main_tree([]))))) :-
    load_project([], folder, _, _).

:- end_tests(btcpp_several_files).

:- begin_tests(btcpp_own_nodes).

own(4, '<RateController period="2"><A/></RateController>',
    '<Decorator ID="RateController"><input_port name="period"/></Decorator>', [], []).
own(4, '<RateController period="2"><A/></RateController>', '', [], [own('RateController', period)]).
own(4, '<RoundRobin><A/></RoundRobin>', '<Decorator ID="RoundRobin"/>', [], []).
own(4, '<RoundRobin><A/></RoundRobin>', '', [nav2(none)], []).
own(3, '<RunOnce key="k"><A/></RunOnce>', '', [], []).

test(a_project_may_use_a_name_of_ours,
     [forall(own(Format, Nodes, Model, Options, Expected)), Warnings == Expected]) :-
    format(atom(XML), '<root BTCPP_format="~d"><BehaviorTree ID="T">~w</BehaviorTree>\c
                       <TreeNodesModel>~w</TreeNodesModel></root>', [Format, Nodes, Model]),
    warnings(survives_saving(load_text(XML, Tree, Options), Tree), Warnings),
    play(Tree, ['A'-sf], 2, [['A']-failure, ['A']-success]).

test(format_3_has_no_sleep, Root == action('Sleep'([seconds='2']))) :-
    load_format_3('<Action ID="Sleep" seconds="2"/>', '', Tree),
    current_tree(Tree, Root).

test(an_old_release_lacks_the_newer_nodes, Root == custom(Node, [action('A'([]))])) :-
    Node = 'NonblockingSequence'(['_own'=true]),
    load_nodes('<NonblockingSequence><A/></NonblockingSequence>', Tree, [nav2 = jazzy]),
    current_tree(Tree, Root).

test(an_unknown_decorator_can_be_passed_through,
     Ticks == [['A', 'B']-failure, ['A']-running, ['A']-failure]) :-
    load_nodes('<Sequence><Logged level="2"><A/></Logged><Mine><B/></Mine></Sequence>', Tree,
               [unknown_decorators(pass)]),
    play(Tree, ['A'-srf, 'B'-s], 3, Ticks).

claim(invariant(implies(ticked(work), status(safe, success))), holds, holds).
claim(invariant(implies(status(safe, success), ticked(work))), holds, violated(_)).
claim(invariant(implies(status(work, failure), status(root, failure))), holds, violated(_)).
claim(invariant(\+ (status(work, failure), status(work, success))), holds, violated(_)).

test(an_open_decorator_may_do_anything, forall(claim(Specification, Passed, Open))) :-
    forall(member(How-Result, [pass-Passed, open-Open]),
           ( load_nodes('<ReactiveSequence><Safe name="safe"/><Logged><Work name="work"/></Logged>\c
                         </ReactiveSequence>', Tree, [unknown_decorators(How)]),
             verify(Tree, Specification, Result)
           )).

test(options_are_checked,
     forall(member(Option-Formal, [ nav2(jazy)-_, (main = 1)-type_error(atom, 1),
                                    (mian = a)-domain_error(load_btcpp_option, mian = a)
                                  ]))) :-
    catch(( load_nodes('<A/>', _, [Option]), fail ), error(Formal, _), true).

:- end_tests(btcpp_own_nodes).

:- begin_tests(btcpp_format_3).

ticks_in_3('<Repeat num_cycles="3"><A/></Repeat>', ['A'-s], [['A', 'A', 'A']-success]).
ticks_in_3('<RetryUntilSuccesful num_attempts="2"><A/></RetryUntilSuccesful>', ['A'-f],
           [['A', 'A']-failure]).
ticks_in_3('<Repeat num_cycles="-1"><A/></Repeat>', ['A'-s], [['A']-running]).
ticks_in_3('<SequenceStar><A/><B/></SequenceStar>', ['A'-s, 'B'-fs],
           [['A', 'B']-failure, ['B']-success]).
ticks_in_3('<ReactiveSequence><C/><SequenceStar><A/><B/></SequenceStar></ReactiveSequence>',
           ['A'-s, 'B'-r, 'C'-sf],
           [['C', 'A', 'B']-running, ['C', halt('B')]-failure, ['C', 'A', 'B']-running]).
ticks_in_3('<Parallel success_threshold="2"><A/><B/><C/></Parallel>', ['A'-rs, 'B'-rf, 'C'-s],
           [['A', 'B', 'C']-running, ['A', 'B']-failure]).
ticks_in_3('<Parallel success_threshold="2" failure_threshold="2"><A/><B/><C/></Parallel>',
           ['A'-rf, 'B'-rr, 'C'-f], [['A', 'B', 'C']-running, ['A', 'B', halt('B')]-failure]).
ticks_in_3('<RoundRobin><A/><B/></RoundRobin>', ['A'-s, 'B'-s],
           [['A']-success, ['B']-success, ['A']-success]).
ticks_in_3('<Repeat num_cycles="2"><A _skipIf="false"/></Repeat>', ['A'-s], [['A']-running]).
ticks_in_3(XML, ['A'-s], [Calls-Status]) :-
    member(Ports-Calls-Status,
           [ 'value_A="1" value_B="2" return_on_mismatch=""'-[]-failure,
             'value_A="1" value_B="2" return_on_mismatch="1"'-[]-failure,
             'value_A="" value_B="2" return_on_mismatch="SUCCESS"'-[]-success,
             'value_A="{a/b}" value_B="3"'-['A']-success,
             'value_A="${a/b}" value_B="4"'-[]-failure
           ]),
    format(atom(XML), '<Sequence><SetBlackboard output_key="a/b" value="3"/>\c
                       <BlackboardCheckInt ~w><A/></BlackboardCheckInt></Sequence>', [Ports]).

test(its_nodes_tick_as_in_version_3, [forall(ticks_in_3(Nodes, Scripts, Expected)),
                                      Ticks == Expected]) :-
    warnings(survives_saving(load_format_3(Nodes, '', Tree), Tree), []),
    length(Expected, Count),
    play(Tree, Scripts, Count, Ticks).

reads_in_3('<A in="${n}" name="${n}" ID="x" same="="/>',
           named('${n}', action('A'([in={n}, same={same}])))).
reads_in_3('<SubTree ID="S"/>', named('S', action('B'([p={'S::1/p'}])))).
reads_in_3('<SubTree ID="S" __shared_blackboard="true" p=""/>', named('S', action('B'([p={p}])))).

test(its_ports_read_as_in_version_3, [forall(reads_in_3(Nodes, Expected)), Root == Expected]) :-
    Rest = '<BehaviorTree ID="S"><B p="{p}"/></BehaviorTree><TreeNodesModel><SubTree ID="S">\c
            <input_port name="p"/></SubTree></TreeNodesModel>',
    survives_saving(load_format_3(Nodes, Rest, Tree), Tree),
    current_tree(Tree, Root).

test(a_tree_may_have_the_name_of_its_action, Root == inverter(action('Dock'([])))) :-
    XML = '<root><BehaviorTree ID="Dock"><Inverter><Dock/></Inverter></BehaviorTree></root>',
    survives_saving(load_text(XML, Tree, []), Tree),
    current_tree(Tree, Root).

test(a_port_that_version_4_reads_otherwise_is_warned_of,
     [ forall(member(Attributes-Expected, [ 'p="go" _skipIf="false"'-[bare_port(p, go)],
                                            'p="{go}" _skipIf="false"'-[], 'p="go"'-[]
                                          ])),
       Warnings == Expected
     ]) :-
    format(atom(Nodes), '<SubTree ID="S" ~w/>', [Attributes]),
    warnings(load_format_3(Nodes, '<BehaviorTree ID="S"><B/></BehaviorTree>', _), Warnings).

:- end_tests(btcpp_format_3).
