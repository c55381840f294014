:- module(test_btcpp_scripts, []).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/btcpp').
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(support/btcpp_replay).

behavior_trees:user_action('Put'(Ports), success) :-
    port_get(Ports, term, Text),
    term_to_atom(Value, Text),
    port_set(Ports, out, Value).

load_script(Type, Code, Tree, Options) :-
    atomic_list_concat(Parts, '"', Code),
    atomic_list_concat(Parts, '&quot;', Escaped),
    format(atom(Nodes), '<~w code="~w"/>', [Type, Escaped]),
    load_nodes(Nodes, Tree, Options).

tick_with(Tree, Values, Status) :-
    forall(member(Key=Value, Values), blackboard_set(Tree, Key, Value)),
    tick(Tree, Status).

is_native(Tree) :-
    current_tree(Tree, Root),
    \+ sub_term(btcpp(_), Root).

colours(blackboard([const('RED', 1), const('BLUE', 2)])).

:- begin_tests(btcpp_typed_scripts).

computes('v := 1 + 2 * 3 - -4', 11).
computes('v := 7 / 2', 3.5).
computes('v := 1; v += 2; v *= 1.5', 4.5).
computes('v := 0x1F & ~1 | 64 ^ 1', 95).
computes('v := 1 < 2 <= 2 != 3', true).
computes('v := 0.1 + 0.2 == 0.3', true).
computes('v := true + true', 2).
computes('v := !0 && (2 || false)', true).
computes('w := 2; v := w > 1 ? \'w\' : \'v\'', w).
computes('w := \'idle\'; v := \'idle\' == w', true).
computes('w := 5; v := w == \'5\'', true).
computes('v := 0; v > 0 ? (v = 1) : (v = 2);', 2).
computes('success := 3; e := success; v := e', 3).

test(scripts_compute_as_there, [forall(computes(Code, Expected)), Value == Expected]) :-
    format(atom(Nodes), '<Script code="~w"/>', [Code]),
    atomic_list_concat(Parts, ' & ', Nodes),
    atomic_list_concat(Parts, ' &amp; ', Escaped),
    load_nodes(Escaped, Tree),
    tick(Tree, success),
    blackboard_get(Tree, v, Value).

test(scripts_are_native_leaves,
     Root == sequence([check((n < 3, mode == go)), update([n := n+1])])) :-
    load_nodes('<ReactiveSequence><ScriptCondition code="n < 3 && mode == \'go\'"/>\c
                <Script code="n += 1"/></ReactiveSequence>', Tree),
    current_tree(Tree, Root).

test(inputs_are_typed_by_their_use, Statuses == [failure, success]) :-
    load_nodes('<ScriptCondition code="level > 2 && armed"/>', Tree),
    blackboard_set(Tree, armed, true),
    findall(Status,
            ( member(Level, [2, 2.5]), blackboard_set(Tree, level, Level), tick(Tree, Status) ),
            Statuses).

test(a_port_converts_what_it_writes,
     [ forall(member(Code-Term-Expected,
                     [ 'k > 4'-'\'5\''-5.0, 'k == 1'-true-1.0, '!k'-'1'-true, 'k := 0'-'3.0'-3,
                       'k := 0'-'2.5'-type_error(integer, 2.5), 'k > 4'-far-type_error(float, far)
                     ])),
       Value == Expected
     ]) :-
    format(atom(Nodes), '<Sequence><Script code="~w"/><Put term="~w" out="{k}"/></Sequence>',
           [Code, Term]),
    load_nodes(Nodes, Tree),
    catch(( tick(Tree, success), blackboard_get(Tree, k, Value) ), error(Value, _), true).

test(declarations_take_the_place_of_inference, Colour-Mode == 2-go) :-
    load_text('<root BTCPP_format="4"><BehaviorTree ID="T"><Script code="colour := RED + 1; \c
               mode := \'go\'" _skipIf="mode != \'stop\'"/></BehaviorTree></root>', Tree,
              [ blackboard([ const('RED', 1), var(colour, between(0, 2), 0),
                             var(mode, oneof([stop, go]), stop)
                           ])
              ]),
    tick(Tree, success),
    blackboard_get(Tree, colour, Colour),
    blackboard_get(Tree, mode, Mode).

test(a_switch_knows_the_enumerators,
     [ forall(member(First, [ '<Script code="k := BLUE"/>', '<Put term="2" out="{k}"/>',
                              '<SetBlackboard output_key="k" value="BLUE"/>',
                              '<SetBlackboard output_key="k" value="2"/>'
                            ])),
       Ticks == [['B']-success]
     ]) :-
    colours(Option),
    format(atom(Nodes), '<Sequence>~w<Switch2 variable="{k}" case_1="RED" case_2="BLUE">\c
                         <A/><B/><C/></Switch2></Sequence>', [First]),
    load_nodes(Nodes, Tree, [Option]),
    is_native(Tree),
    play(Tree, ['A'-s, 'B'-s, 'C'-s], 1, Ticks).

test(a_sub_tree_knows_the_enumerators, Warnings-Main-Alone == []-success-success) :-
    colours(Option),
    warnings(load_text('<root BTCPP_format="4"><BehaviorTree ID="M"><SubTree ID="S"/>\c
                        </BehaviorTree><BehaviorTree ID="S"><ScriptCondition code="BLUE == 2"/>\c
                        </BehaviorTree></root>', _, [Option]), Warnings),
    tick('M', Main),
    tick('S', Alone).

test(a_name_in_capitals_that_nothing_sets_is_warned_of, Warnings == [enumerator('GREEN_2')]) :-
    colours(Option),
    warnings(load_script('Script', 'N := RED + level; N = GREEN_2 - GREEN_2', _, [Option]),
             Warnings).

:- end_tests(btcpp_typed_scripts).

:- begin_tests(btcpp_dynamic_scripts).

gives('d := \'out/\'; v := d + \'a\'', [], 'out/a').
gives('v := "x"; v += "y"', [], xy).
gives('v := \'n\' .. 3 .. \' \' .. (1 + 2) .. true', [], 'n3 3.0000001').
gives('v := a + b', [a=to, b="day"], today).
gives('v := a + b', [a=1, b=2], 3.0).
gives('v := a + b', [a=true, b=true], 2.0).
gives('v := \'is \' + a', [a=true], 'is true').
gives('v := \'ok=\' .. (a ? \'true\' : \'false\')', [a=false], 'ok=false').
gives('v := a + \'\' != \'true\'', [a=unknown], true).
gives('v := a == b', [a=true, b='1'], true).
gives('v := a == b', [a='-2.', b= -2], true).
gives('v := a < b', [a='Zebra', b=apple], true).
gives('v := a < b', [a='10', b=9], false).
gives('v := a == b', [a=3, b=3.0], true).
gives('v := a != b', [a='3', b=3], false).
gives('v := a == b', [a='3', b='3.0'], false).
gives('v := a == b', [a=pose(1, 2), b=pose(1, 2)], true).
gives('v := a == \'3\'', [a=3], true).
gives('v := a == BLUE && a != \'x\'', [a='BLUE'], true).
gives('v := 1; v = \'5\'; v += 1; w := \'a\'; w == v ? 1 : 0', [], error(type_error(number, a))).
gives('v := 1; v = \'BLUE\'; v += 1', [], 3).
gives('v := 1 + (w := 2) * w', [], 5).
gives('v := a ? \'some\' : \'none\'; a = a + \'\'', [a=x], some).
gives('v := \'a\'; v := 1', [], error(type_error(text, 1))).
gives('v := a + 1; v = \'a\' .. a', [a=x], error(type_error(number, x))).
gives('v := a == b', [a=1], error(existence_error(blackboard_value, b))).

test(they_follow_the_rules_there, [forall(gives(Code, Values, Expected)), Value == Expected]) :-
    colours(Option),
    load_script('Script', Code, Tree, [Option]),
    catch(( tick_with(Tree, Values, success), blackboard_get(Tree, v, Value) ),
          error(Formal, _),
          Value = error(Formal)).

test(a_literal_equals_what_a_hook_wrote,
     [ forall(member(Literal-Term, ['3'-'3', '3'-'3.0', '3.0'-'\'3\'', go-go])),
       Status == success
     ]) :-
    format(atom(XML), '<root BTCPP_format="4"><BehaviorTree ID="M"><SubTree ID="S" want="~w"/>\c
                       </BehaviorTree><BehaviorTree ID="S"><Sequence><Put term="~w" out="{n}"/>\c
                       <ScriptCondition code="n == want"/><Switch2 variable="{n}" case_2="{want}">\c
                       <AlwaysFailure/><AlwaysSuccess/><AlwaysFailure/></Switch2></Sequence>\c
                       </BehaviorTree></root>', [Literal, Term]),
    load_text(XML, Tree, []),
    tick(Tree, Status).

test(what_can_be_typed_stays_in_the_engine,
     forall(member(Code, [ 'a := \'x\'; b := \'y\'; v := a == b', 'v := mode != \'go\'',
                           'v := a + b; v > 1', 'v := a - b'
                         ]))) :-
    load_script('Script', Code, Tree, []),
    is_native(Tree).

test(a_write_is_an_update, Ticks == [['A']-success, ['A']-success]) :-
    load_nodes('<Sequence><Script code="f := \'a\' + \'b\'"/><WasEntryUpdated entry="f"/><A/>\c
                </Sequence>', Tree),
    play(Tree, ['A'-s], 2, Ticks).

test(a_proof_leaves_a_test_open) :-
    load_script('ScriptCondition', 'have == want', Tree, []),
    forall(member(Status, [success, failure]),
           verify(Tree, invariant(status(root, Status)), violated(_))).

test(a_proof_does_not_overlook_a_write,
     [ forall(member(Check-Specification,
                     [ '<A/>'-invariant(f \== quote(ab)),
                       '<ScriptCondition code="f != \'ab\'"/>'-invariant(true)
                     ])),
       error(domain_error(verifiable, script_writes(f)))
     ]) :-
    format(atom(Nodes), '<Sequence><Script code="f := \'a\' + \'b\'"/>~w</Sequence>', [Check]),
    load_nodes(Nodes, Tree),
    verify(Tree, Specification, _).

test(a_proof_warns_of_an_output_that_it_never_sees,
     [ forall(member(Options-Expected-Result,
                     [ []-[fixed_keys([n])]-holds,
                       [ environment([var(n, between(0, 9), 0)]),
                         environment_update([n := any(between(0, 9))])
                       ]-[]-violated(_)
                     ])),
       Warnings == Expected
     ]) :-
    load_nodes('<Sequence><Count out="{n}" log="{m}"/><ScriptCondition code="n > 3"/></Sequence>',
               Tree, Options),
    warnings(verify(Tree, invariant(\+ status(root, success)), Result), Warnings).

overlooked('<Script code="n := 0"/><Count out="{n}"/>', '', [n]).
overlooked('<Script code="n := 0"/><Count out="{n}"/>', 'Action'-output_port, [n]).
overlooked('<Script code="n := 0"/><Count out="{n}"/>', 'Action'-input_port, []).
overlooked('<Count out="{n}"/>', 'Condition'-output_port, [n]).
overlooked('<Condition ID="Count" out="{n}"/>', '', []).
overlooked('<Count out="{n}"><A/></Count>', '', [n]).
overlooked('<GoalUpdater output_goal="{n}"><A/></GoalUpdater>', '', [n]).

test(a_proof_warns_of_every_kind_of_output,
     [forall(overlooked(Nodes, Port, Keys)), Found == Keys]) :-
    (   Port = Kind-Direction
    ->  format(atom(Model), '<~w ID="Count"><~w name="out"/></~w>', [Kind, Direction, Kind])
    ;   Model = ''
    ),
    format(atom(XML), '<root BTCPP_format="4"><BehaviorTree ID="T"><Sequence>~w\c
                       <ScriptCondition code="n > 3"/></Sequence></BehaviorTree>\c
                       <TreeNodesModel>~w</TreeNodesModel></root>', [Nodes, Model]),
    load_text(XML, Tree, [unknown_decorators(open)]),
    warnings(verify(Tree, invariant(\+ status(root, success)), holds), Warnings),
    findall(Key, member(fixed_keys([Key]), Warnings), Found).

test(a_proof_that_calls_the_hooks_sees_the_write) :-
    load_script('Script', 'f := \'a\' + \'b\'', Tree, []),
    verify(Tree, invariant(ticked(root)), holds),
    verify(Tree, invariant(f == quote(ab)), holds, [facts([])]).

:- end_tests(btcpp_dynamic_scripts).
