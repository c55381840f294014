:- module(test_btcpp_load, []).
:- use_module(library(filesex), [directory_file_path/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/btcpp').
:- use_module(support/btcpp_replay).

root_of(Nodes, Root) :-
    load_nodes(Nodes, Tree),
    current_tree(Tree, Root).

root_in(Files, Options, Root) :-
    Files = [First|_],
    once(( First = Name-_-_ ; First = Name-_ )),
    with_files(Files, Directory,
               ( directory_file_path(Directory, Name, File),
                 load_btcpp(File, Tree, Options)
               )),
    current_tree(Tree, Root).

document_root(XML, Root) :-
    root_in(['tree.xml'-XML], [], Root).

% The error's formal term, and its place as Name:Line. Its message must name that place too.
refusal(Goal, Formal-(Name:Line)) :-
    catch(( Goal, fail ), Error, true),
    Error = error(Formal, file(File, Line, _, _)),
    file_base_name(File, Name),
    message_text(Error, Text),
    format(string(Place), '~w:~d', [Name, Line]),
    once(sub_string(Text, _, _, _, Place)),
    \+ sub_string(Text, _, _, _, "btcpp(").

message_text(Error, Text) :-
    phrase(prolog:translate_message(Error), Lines),
    with_output_to(string(Text), print_message_lines(current_output, '', Lines)).

repeated(Count, Text, Repeated) :-
    findall(Text, between(1, Count, _), Copies),
    atomic_list_concat(Copies, Repeated).

:- begin_tests(btcpp_terms).

test(a_leaf_carries_its_ports_as_text,
     Root == action('Spin'([spin_dist='1.57', code='007', out={k}, goal={goal}, note='']))) :-
    root_of('<Spin spin_dist="1.57" code="007" out="{k}" goal="{=}" note=""/>', Root).

test(text_that_looks_like_prolog_stays_text, Root == action('Say'([text='halt(1). X <&> "\n']))) :-
    root_of('<Say text="halt(1). X &lt;&amp;&gt; &quot;&#10;"/>', Root).

test(the_long_form_gives_the_kind,
     Root == sequence([condition('Near'([])), action('Spin'([])), inverter(action('Go'([])))])) :-
    root_of('<Control ID="ReactiveSequence"><Condition ID="Near"/><Action ID="Spin"/>\c
             <Decorator ID="Inverter"><Go/></Decorator></Control>', Root).

test(nodes_of_the_same_meaning_are_native,
     Root == named(top, selector(with_partial_memory,
                                 [ success_is_failure(wait(0.25)),
                                   one_shot(success_failure, delay(2.0, check(true)))
                                 ]))) :-
    root_of('<Fallback name="top"><ForceFailure><Sleep msec="250"/></ForceFailure>\c
             <RunOnce then_skip="false"><Delay delay_msec="2000"><AlwaysSuccess/></Delay>\c
             </RunOnce></Fallback>', Root).

test(a_model_apart_tells_conditions_from_actions,
     Root == sequence([condition('Near'([])), action('Far'([]))])) :-
    with_files(['nodes.xml'-'<root><TreeNodesModel><Condition ID="Near"/></TreeNodesModel></root>'],
               Directory,
               ( directory_file_path(Directory, 'nodes.xml', Model),
                 root_in(['t.xml'-'<root><BehaviorTree ID="T"><ReactiveSequence><Near/><Far/>\c
                                   </ReactiveSequence></BehaviorTree></root>'],
                         [model(Model)], Root)
               )).

test(a_leaf_gets_the_defaults_of_its_model,
     Root == action('Go'([given='', speed='7', out={out}, both={k}]))) :-
    document_root('<root BTCPP_format="4"><BehaviorTree ID="T"><Go given=""/></BehaviorTree>\c
                   <TreeNodesModel><Action ID="Go"><input_port name="given" default="1"/>\c
                   <input_port name="speed" default="7"/><input_port name="none"/>\c
                   <output_port name="out" default="{=}"/><output_port name="lost" default="0"/>\c
                   <inout_port name="both" default="{k}"/></Action></TreeNodesModel></root>', Root).

test(an_unknown_inner_node_asks_for_its_hook) :-
    load_nodes('<Logged goal="{g}"><AlwaysSuccess/></Logged>', Tree),
    current_tree(Tree, custom('Logged'([goal={g}]), [check(true)])),
    catch(tick(Tree, _), Error, true),
    Error = error(existence_error(_, _), _),
    message_text(Error, Text),
    forall(member(Word, ["user_node", "Logged"]), sub_string(Text, _, _, _, Word)).

test(every_tree_of_a_file_is_defined, Main-Other == 'B'-action('X'([]))) :-
    load_text('<root BTCPP_format="4" main_tree_to_execute="B">\c
               <BehaviorTree ID="A"><X/></BehaviorTree><BehaviorTree ID="B"><Y/></BehaviorTree>\c
               </root>', Main, []),
    current_tree('A', Other).

test(the_main_tree_is_the_one_that_no_other_uses, Main-Chosen == 'B'-'A') :-
    XML = '<root BTCPP_format="4"><BehaviorTree ID="A"><X/></BehaviorTree>\c
           <BehaviorTree ID="B"><SubTree ID="A"/></BehaviorTree></root>',
    load_text(XML, Main, []),
    load_text(XML, Chosen, [main('A')]).

test(includes_are_relative_and_read_once, Root == named('A', named('B', condition('Ok'([]))))) :-
    root_in([ 'main.xml'-'<root BTCPP_format="4"><include path="sub/a.xml"/>\c
                          <include path="sub/b.xml"/>\c
                          <BehaviorTree ID="M"><SubTree ID="A"/></BehaviorTree></root>',
              'sub/a.xml'-'<root><include path="../sub/b.xml"/>\c
                           <BehaviorTree ID="A"><SubTree ID="B"/></BehaviorTree></root>',
              'sub/b.xml'-'<root><BehaviorTree ID="B"><Ok/></BehaviorTree>\c
                           <TreeNodesModel><Condition ID="Ok"/></TreeNodesModel></root>'
            ], [], Root).

test(an_include_may_name_a_package, Root == action('X'([]))) :-
    with_files(['a.xml'-'<root><BehaviorTree ID="A"><X/></BehaviorTree></root>'], Directory,
               root_in(['t.xml'-'<root><include ros_pkg="nav" path="a.xml"/></root>'],
                       [ros_package(nav-Directory)], Root)).

test(format_3_is_format_4_in_another_spelling, [forall(spelling(Old, New)), Root3 == Root4]) :-
    Sub = '<BehaviorTree ID="S"><X a="{a}" b="{b}"/></BehaviorTree>',
    Document = '<root ~w main_tree_to_execute="T"><BehaviorTree ID="T">~w</BehaviorTree>~w</root>',
    format(atom(XML3), Document, ['', Old, Sub]),
    format(atom(XML4), Document, ['BTCPP_format="4"', New, Sub]),
    document_root(XML3, Root3),
    document_root(XML4, Root4).

spelling('<Decorator ID="RetryUntilSuccesful" num_attempts="-1"><X/></Decorator>',
         '<RetryUntilSuccessful num_attempts="-1"><X/></RetryUntilSuccessful>').
spelling('<Parallel success_threshold="1" failure_threshold="2"><X/><Y/></Parallel>',
         '<Parallel success_count="1" failure_count="2"><X/><Y/></Parallel>').
spelling('<SubTree ID="S" a="k"/>', '<SubTree ID="S" a="{k}"/>').
spelling('<S a="{k}"/>', '<SubTree ID="S" a="{k}"/>').
spelling('<SubTree ID="S" __shared_blackboard="true"/>', '<SubTree ID="S" _autoremap="true"/>').
spelling('<SubTreePlus ID="S" a="k" __autoremap="1"/>', '<SubTree ID="S" a="k" _autoremap="1"/>').
spelling('<BlackboardCheckInt value_A="{n}" value_B="3" return_on_mismatch="FAILURE"><X/>\c
          </BlackboardCheckInt>',
         '<ReactiveSequence><ScriptCondition code="n == 3"/><X/></ReactiveSequence>').

:- end_tests(btcpp_terms).

:- begin_tests(btcpp_files_as_saved).

saved_as('', '\n', [encoding(utf8), bom(true)]).
saved_as('<?xml version="1.0" encoding="UTF-8"?>', '\r\n', [encoding(utf8), bom(true)]).
saved_as('<?xml version="1.0" encoding="UTF-16"?>', '\r\n', [encoding(utf16le), bom(true)]).
saved_as('<?xml version="1.0" encoding="UTF-16"?>', '\n', [encoding(utf16be), bom(true)]).
saved_as('<?xml version="1.0" encoding="ISO-8859-1"?>', '\n', [encoding(iso_latin_1)]).
saved_as('<?xml version="1.0" encoding="windows-1252"?>', '\r\n', [encoding(iso_latin_1)]).
saved_as('<?xml version="1.0" encoding="latin1"?>', '\n', [encoding(iso_latin_1)]).
saved_as('<?xml version=\'1.0\' encoding = \'utf8\' ?>', '\n', [encoding(utf8)]).
saved_as('<!-- a licence -->\n<?xml version="1.0"?> stray', '\n text ', [encoding(utf8)]).
saved_as('<!------- a -- b ------->', '\n', [encoding(utf8)]).
saved_as('<!DOCTYPE root SYSTEM "absent.dtd"><!-- <Old/> && -->', '\r', [encoding(utf8)]).

test(the_way_of_saving_makes_no_difference,
     [forall(saved_as(Start, Newline, Options)), Root == action('Say'([text='caf\xe9\']))]) :-
    atomic_list_concat([ Start, '<root BTCPP_format="4">', '<BehaviorTree ID="T" _fullpath="">',
                         '<Say text="caf\xe9\" _description="x" _uid="7" _skipIf=""/>',
                         '</BehaviorTree>', '<TreeNodesModel><Action ID="Say" editable="true"/>',
                         '</TreeNodesModel></root>'
                       ], Newline, XML),
    root_in(['t.xml'-XML-Options], [], Root).

test(bytes_are_read_as_the_file_declares,
     [ forall(member(Encoding-Bytes, ['ISO-8859-15'-'\xa4\\xbd\', 'windows-1252'-'\x80\\x9c\'])),
       Root == action('Say'([text='\x20ac\\x153\']))
     ]) :-
    format(atom(XML), '<?xml version="1.0" encoding="~w"?><root><BehaviorTree ID="T">\c
                       <Say text="~w"/></BehaviorTree></root>', [Encoding, Bytes]),
    root_in(['t.xml'-XML-[encoding(octet)]], [], Root).

test(an_unknown_encoding_matters_only_in_an_attribute) :-
    Format = '<?xml version="1.0" encoding="GBK"?><root><!-- \xb0\\xa1\ -->\c
              <BehaviorTree ID="T">\n<Say text="~w"/></BehaviorTree></root>',
    format(atom(Plain), Format, [a]),
    root_in(['t.xml'-Plain-[encoding(octet)]], [], action(_)),
    format(atom(Coded), Format, ['\xb0\\xa1\']),
    refusal(root_in(['t.xml'-Coded-[encoding(octet)]], [], _),
            syntax_error(btcpp(encoding('GBK')))-('t.xml':2)).

test(an_ampersand_that_starts_no_entity_is_itself, Root == action('Say'([text='R&D &x; &']))) :-
    root_of('<Say text="R&D &x; &amp;"/>', Root).

slip('<root BTCPP_format="5">~w</root>', '<A/>', format('5')).
slip('<root BTCPP_format="4.0"><Tree/>~w</root>', '<A/>', element('Tree', root)).
slip('<root>~w<TreeNodesModel><Note/></TreeNodesModel></root>', '<A _skipif="x"/>',
     misspelt('_skipif', '_skipIf')).

test(what_is_ignored_there_is_a_warning, [forall(slip(Format, Node, Slip)), Warnings == [Slip]]) :-
    format(atom(Tree), '<BehaviorTree ID="T">~w</BehaviorTree>', [Node]),
    format(atom(XML), Format, [Tree]),
    warnings(document_root(XML, action('A'([]))), Warnings).

test(a_script_may_hold_bare_ampersands_and_angles, Bare == Escaped) :-
    root_of('<ScriptCondition code="a < 1 && b > 2"/>', Bare),
    root_of('<ScriptCondition code="a &lt; 1 &amp;&amp; b &gt; 2"/>', Escaped).

:- end_tests(btcpp_files_as_saved).

:- begin_tests(btcpp_refusals).

bad_nodes('\n<Sequence>\n<A>\n</Sequence>', xml(_), 4).
bad_nodes('\n<A x="1" x="2"/>', duplicate(attribute, x), 2).
bad_nodes('\n<A x="&#0;"/>', xml(_), 2).
bad_nodes('<Sequence>\n<Inverter><A/><B/></Inverter></Sequence>', children('Inverter', 1, 1, 2), 2).
bad_nodes('\n<Sequence/>', children('Sequence', 1, inf, 0), 2).
bad_nodes('\n<RecoveryNode><A/></RecoveryNode>', children('RecoveryNode', 2, 2, 1), 2).
bad_nodes('\n<Switch2 variable="{v}"><A/><B/></Switch2>', children('Switch2', 3, 3, 2), 2).
bad_nodes('\n<Condition ID="C"><A/></Condition>', children('C', 0, 0, 1), 2).
bad_nodes('<A/><B/>', children('BehaviorTree', 1, 1, 2), 1).
bad_nodes('\n<Action/>', required('ID', 'Action'), 2).
bad_nodes('\n<Repeat><A/></Repeat>', required(num_cycles, 'Repeat'), 2).
bad_nodes('\n<Repeat num_cycles="1.5"><A/></Repeat>', value(num_cycles, '1.5', integer), 2).
bad_nodes('\n<Sequence retries="2"><A/></Sequence>', attribute(retries, 'Sequence'), 2).
bad_nodes('\n<Parallel success_count="2"><A/></Parallel>', threshold(success_count, 2, 1), 2).
bad_nodes('\n<SubTree ID="T"/>', cycle('sub-trees', ['T', 'T']), 2).
bad_nodes('\n<Script code="x := (1"/>', script('x := (1', ')'), 2).
bad_nodes('\n<Script code="{code}"/>', unsupported(_), 2).

test(bad_nodes_are_refused_by_name_and_line, forall(bad_nodes(Nodes, Problem, Line))) :-
    refusal(load_nodes(Nodes, _), syntax_error(btcpp(Problem))-('tree.xml':Line)).

bad_document('', syntax_error(btcpp(one_root)), 1).
bad_document('<root/>\n<root/>', syntax_error(btcpp(one_root)), 2).
bad_document('\n<launch/>', syntax_error(btcpp(one_root)), 2).
bad_document('<root/>', syntax_error(btcpp(main_tree([]))), 1).
bad_document('<root>\n<include path="absent.xml"/></root>', existence_error(file, 'absent.xml'), 2).
bad_document('<root>\n<include ros_pkg="p" path="a"/></root>', existence_error(ros_package, p), 2).
bad_document('<root><BehaviorTree ID="T">\n<SubTree ID="Absent"/></BehaviorTree></root>',
             existence_error(behavior_tree, 'Absent'), 2).
bad_document('<root main_tree_to_execute="M"><BehaviorTree ID="T"><A/></BehaviorTree></root>',
             existence_error(behavior_tree, 'M'), 1).
bad_document('<root><BehaviorTree ID="T"><A/></BehaviorTree>\c
              <BehaviorTree ID="U"><A/></BehaviorTree></root>',
             syntax_error(btcpp(main_tree(['T', 'U']))), 1).
bad_document('<root BTCPP_format="4"><BehaviorTree ID="T">\n<SubTree ID="S"/></BehaviorTree>\c
              <BehaviorTree ID="S"><A/></BehaviorTree><TreeNodesModel><SubTree ID="S">\c
              <input_port name="goal"/></SubTree></TreeNodesModel></root>',
             syntax_error(btcpp(required(goal, 'S'))), 2).
bad_document('<!ENTITY e "text">\n<root/>', syntax_error(btcpp(declaration(_))), 1).

test(bad_documents_are_refused_by_name_and_line, forall(bad_document(XML, Formal, Line))) :-
    refusal(load_text(XML, _, []), Formal-('tree.xml':Line)).

test(a_cycle_of_includes_is_listed, Names == ['a.xml', 'b.xml', 'a.xml']) :-
    refusal(root_in([ 'a.xml'-'<root><include path="b.xml"/></root>',
                      'b.xml'-'<root>\n<include path="./a.xml"/></root>'
                    ], [], _),
            syntax_error(btcpp(cycle(includes, Files)))-('b.xml':2)),
    findall(Name, (member(File, Files), file_base_name(File, Name)), Names).

test(entities_are_neither_read_nor_expanded, forall(member(Value, ['SYSTEM "e.txt"', '"text"']))) :-
    format(atom(XML), '<!DOCTYPE root [<!ENTITY e ~w>]>\n\c
                       <root><BehaviorTree ID="T"><A x="&e;"/></BehaviorTree></root>', [Value]),
    refusal(root_in(['t.xml'-XML, 'e.txt'-text], [], _), syntax_error(btcpp(xml(_)))-('t.xml':2)).

test(a_refused_file_defines_nothing, Root == action('Old'([]))) :-
    load_nodes('<Old/>', Tree),
    refusal(load_text('<root main_tree_to_execute="U"><BehaviorTree ID="T"><New/></BehaviorTree>\c
                       <BehaviorTree ID="U"><Script code="x :="/></BehaviorTree></root>', _, []),
            _),
    current_tree(Tree, Root).

test(nesting_is_limited) :-
    forall(member(Depth-Outcome, [999-loads, 1000-refused, 100_000-refused]),
           ( repeated(Depth, '<Inverter>', Open),
             repeated(Depth, '</Inverter>', Close),
             atomic_list_concat([Open, '<A/>', Close], Nodes),
             (   Outcome == loads
             ->  load_nodes(Nodes, _)
             ;   refusal(load_nodes(Nodes, _), resource_error(btcpp(depth))-_)
             )
           )).

test(sub_trees_that_double_are_refused_before_they_are_expanded) :-
    findall(Tree,
            ( between(1, 40, I),
              J is I - 1,
              format(atom(Tree), '<BehaviorTree ID="T~d"><Sequence><SubTree ID="T~d"/>\c
                                  <SubTree ID="T~d"/></Sequence></BehaviorTree>', [I, J, J])
            ),
            Trees),
    atomic_list_concat(Trees, Text),
    format(atom(XML), '<root><BehaviorTree ID="T0"><A/></BehaviorTree>~w</root>', [Text]),
    refusal(load_text(XML, _, []), resource_error(btcpp(nodes))-_).

:- end_tests(btcpp_refusals).
