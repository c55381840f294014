:- module(test_neural, []).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(debug), [assertion/1]).
:- use_module(library(filesex), [copy_file/2, delete_directory_and_contents/1]).
:- use_module(library(lists), [member/2, nth0/4, numlist/3]).
:- use_module(library(plunit)).
:- use_module(library(process), [process_create/3, process_wait/2]).
:- use_module(library(random), [random_between/3]).
:- use_module(library(readutil), [read_file_to_codes/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/neural').
:- use_module('../../prolog/behavior_trees/core/library_path', [foreign_module/2]).
:- use_module(support/networks).
:- use_module(support/rounds).

:- multifile behavior_trees:user_condition/1.

behavior_trees:user_condition(odd_x) :-
    blackboard_get(x, X),
    X mod 2 =:= 1.

define(Root) :-
    define_tree(net, Root,
                [ blackboard([ var(x, integer, 3), var(y, integer, 5), var(u, float, 1.5),
                               var(v, float, -2.0), var(grid, array(2, array(2, integer)), 0),
                               var(side, oneof([left, right]), left)
                             ])
                ]).

after_tick(Root, Keys, Values) :-
    define(Root),
    tick(net, success),
    maplist(blackboard_get(net), Keys, Values).

value(Expression, Value) :-
    after_tick(update([u := Expression]), [u], [Value]).

pair(File) :-
    network(identity(float, [batch, 2]), File).

% |a - b|, and 10 - a.
mixer(File) :-
    network(perceptron([[[1, -1]-0, [-1, 1]-0, [1, 0]-100], [[1, 1, 0]-0, [0, 0, -1]-110]]), File).

write_bytes(File, Bytes) :-
    setup_call_cleanup(open(File, write, Out, [type(binary)]), format(Out, '~s', [Bytes]),
                       close(Out)).

population(Root, Count, Population) :-
    define(Root),
    new_population(net, Count, Population),
    numlist(1, Count, Xs),
    population_set(Population, x, Xs).

refusal(Source, Words) :-
    catch(value(regress(Source, [x], 0), _), Error, true),
    Error = error(domain_error(onnx_network, _), _),
    message_text(Error, Message),
    once(sub_string(Message, _, _, _, Words)).

message_text(Error, Message) :-
    phrase(prolog:translate_message(Error), Lines),
    with_output_to(string(Message), print_message_lines(current_output, '', Lines)).

:- begin_tests(neural_leaves, [condition(has_onnxruntime)]).

test(classification_picks_the_largest_output, Sides == [right, left]) :-
    pair(File),
    findall(Side,
            ( member(Inputs, [[x, y], [2 * x, y]]),
              after_tick(neural(File, Inputs, classify(side, [left, right])), [side], [Side])
            ),
            Sides).

test(a_tie_goes_to_the_first, X == 20) :-
    network(identity(float, [1, 3]), File),
    after_tick(neural(File, [0, y, y], classify(x, [10, 20, 30])), [x], [X]).

test(regression_reads_all_inputs_before_it_writes, Values == [3.5, 8.5]) :-
    mixer(File),
    after_tick(neural(File, [u, v], regress([u, v])), [u, v], Values).

test(a_derived_value_follows_its_inputs, Gaps == [2, 1, 0, 1]) :-
    mixer(File),
    define_tree(net, update([x := x + 1]),
                [blackboard([var(x, integer, 2), derived(gap, round(regress(File, [x, 5], 0)))])]),
    findall(Gap, (between(1, 4, _), tick(net, _), blackboard_get(net, gap, Gap)), Gaps).

test(arrays_fill_the_input_in_row_order, U == 7.0) :-
    network(identity(float, [1, 1, 5]), File),
    after_tick(update([grid := [[5, 6], [7, 8]], u := regress(File, [x, grid], 3)]), [u], [U]).

test(element_types, [forall(member(Type, [float, double, int32, int64])), true(Value == 5.0)]) :-
    network(identity(Type, [2]), File),
    value(regress(File, [x, y], 1), Value).

test(a_double_keeps_its_precision, Value == 0.1) :-
    network(identity(double, [batch]), File),
    value(regress(File, [0.1], 0), Value).

test(what_the_network_cannot_answer_is_undefined,
     [ forall(member(Name-Inputs, [ operator('Sqrt', [])-[v, 1], lookup([1, 2])-[x],
                                    lookup([1, 2])-[0.5], identity(int32, [1])-[1 << 31],
                                    identity(float, [1])-[1.0e300]
                                  ])),
       throws(error(evaluation_error(undefined), tree_context(place(net, [], _), _)))
     ]) :-
    network(Name, File),
    value(regress(File, Inputs, 0), _).

test(an_undefined_score_is_no_class, error(evaluation_error(undefined))) :-
    network(operator('Sqrt', []), File),
    value(classify(File, [1, v], [0, 1]), _).

test(results_stay_right_when_the_memo_starts_afresh, Sum =:= 2 * 10000 * 9999 / 2) :-
    network(identity(float, [1, 1024]), File),
    define_tree(net, repeat(20000, update([ nth0(9, row) := (n mod 10000), n := n + 1,
                                            sum := sum + regress(File, row, 9)
                                          ])),
                [blackboard([var(row, array(1024, integer), 0), var(n, integer, 0),
                             var(sum, float, 0.0)])]),
    tick(net, success),
    blackboard_get(net, sum, Sum).

test(the_file_may_be_a_parameter, U == 5.0) :-
    define_tree(net(File), neural(File, [u + 3.5], regress([u])),
                [blackboard([var(u, float, 1.5)])]),
    network(identity(float, [1]), Network),
    tick(net(Network), success),
    blackboard_get(net(Network), u, U).

:- end_tests(neural_leaves).

:- begin_tests(neural_labels, [condition(has_onnxruntime)]).

% What the network makes of three inputs of which the first, the second or the third is largest.
classes(Source, Values, Classes) :-
    define_tree(net, check(true),
                [ blackboard([ var(word, oneof([a, b, c, 'no way', '\u00e9']), a),
                               var(row, array(3, integer), 0),
                               derived(class, classify(Source, row, Values))
                             ])
                ]),
    findall(Class,
            ( member(Row, [[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
              blackboard_set(net, row, Row),
              blackboard_get(net, class, Class)
            ),
            Classes).

classifier(Labels, Name) :-
    member(Name, [ linear_classifier(Labels), best_of(ml('ArrayFeatureExtractor'), Labels),
                   best_of('Gather', Labels)
                 ]).

labelled(policy, [c, a, b], [c, a, b]).
labelled(policy, [-1, 0, 1], [-1, 0, 1]).
labelled(unlisted_text, [2, 7, 0, 1], [0, 1, 2]).
labelled(Name, Values, Classes) :-
    member(Labels-Values-Classes,
           [ int64([0, 1, 2])-[c, a, b]-[c, a, b],
             int64([1, 2, 3])-[1, 2, 3]-[1, 2, 3],
             int64([30, -1, 4])-[a, b, c]-[c, a, b],
             string([b, 'no way', '\u00e9'])-['\u00e9', a, b, 'no way']-[b, 'no way', '\u00e9'],
             string([p, q, r])-[quote("r"), quote(p), quote(q)]-[p, q, "r"]
           ]),
    classifier(Labels, Name).

test(pick_their_values, [forall(labelled(Name, Values, Expected)), Classes == Expected]) :-
    network(Name, File),
    classes(File, Values, Classes).

test(each_listed_label_needs_a_value,
     [ forall(( member(Labels-Values, [int64([1, 2, 3])-[a, b], string([a, b, d])-[a, b, c]]),
                classifier(Labels, Name)
              )),
       Formal == domain_error(network_labels(Listed), Values)
     ]) :-
    arg(1, Labels, Listed),
    network(Name, File),
    catch(classes(File, Values, _), error(Formal, _), true).

test(an_unlisted_label_without_a_value_is_an_error_when_it_comes,
     [forall(member(Name, [policy, unlisted_text])), error(_, tree_context(_, _))]) :-
    network(Name, File),
    classes(File, [0, 1], _).

test(an_output_is_picked_by_name, Classes-Value == [b, a, a]-(-5.0)) :-
    network(policy, File),
    classes(output(File, value), [a, b, c], Classes),
    value(regress(output(File, "value"), [x, y, 0], 1), Value).

test(probabilities_in_maps_are_numbers,
     [forall(member(Labels, [int64([1, 2, 3]), string([a, b, c])])), Values == [3.0, 5.0]]) :-
    network(linear_classifier(Labels), File),
    after_tick(update([ u := regress(output(File, odds), [x, y, 0], 0),
                        v := regress(output(File, odds), [x, y, 0], 1)
                      ]), [u, v], Values).

test(an_integer_label_is_also_a_number, Value == 30.0) :-
    network(linear_classifier(int64([10, 20, 30])), File),
    value(regress(File, [0, x, y], 0), Value).

test(text_is_no_number, error(domain_error(numeric_network_output, _))) :-
    network(unlisted_text, File),
    value(regress(File, [0, x, y], 0), _).

test(a_wrong_name_gets_the_right_ones) :-
    network(policy, File),
    refusal(output(File, values), "no output values, only action, value").

test(in_a_population, Sides == Expected) :-
    network(linear_classifier(string([right, left, right])), File),
    population(neural(File, [x, 300.5, 0], classify(side, [left, right])), 600, Agents),
    tick_population(Agents),
    population_get(Agents, side, Sides),
    findall(Side, ( between(1, 600, X), ( X =< 300 -> Side = left ; Side = right ) ), Expected).

:- end_tests(neural_labels).

:- begin_tests(neural_files, [condition(has_onnxruntime)]).

test(missing, throws(error(existence_error(source_sink, 'no such.onnx'),
                           tree_context(place(net, [2], _), _)))) :-
    define(sequence([check(true), neural('no such.onnx', [x], classify(x, [1]))])).

test(unusable, [ forall(member(Name, [ two_inputs, identity(string, [1]),
                                       identity(float, [batch, length]),
                                       identity(float, [2000000]),
                                       operator('RandomUniformLike', []), operator('Nothing', [])
                                     ])),
                 error(domain_error(onnx_network, _))
               ]) :-
    network(Name, File),
    value(regress(File, [x, y], 0), _).

test(no_model, [forall(member(Bytes, [``, `version https://git-lfs`, [8, 7, 58, 200, 1]])),
                error(domain_error(onnx_network, _))]) :-
    tmp_file(damaged, File),
    write_bytes(File, Bytes),
    value(regress(File, [x], 0), _).

test(wrong_shape, [ forall(member(Inputs-Use-Expected,
                                  [ [x]-regress([u, v])-domain_error(inputs(2), [x]),
                                    grid-regress([u, v])-domain_error(inputs(2), grid),
                                    [x, side]-regress([u, v])-type_error(number, _),
                                    [x, y]-regress([u])-domain_error(network_outputs(2), [u]),
                                    [x, y]-classify(x, [1])-domain_error(network_outputs(2), [1]),
                                    [x, y]-guess-domain_error(network_use, guess)
                                  ])),
                    true(subsumes_term(Expected, Formal))
                  ]) :-
    pair(File),
    catch(define(neural(File, Inputs, Use)), error(Formal, tree_context(place(net, _, _), _)),
          true).

test(no_such_output, error(domain_error(between(0, 1), 2))) :-
    pair(File),
    value(regress(File, [x, y], 2), _).

test(a_changed_file_is_loaded_again_for_new_trees_only, Old-New == 3.0-2.0) :-
    pair(File),
    define(update([u := regress(File, [x, y], 0)])),
    new_agent(net, Agent),
    mixer(Other),
    copy_file(Other, File),
    value(regress(File, [x, y], 0), New),
    tick(Agent, _),
    blackboard_get(Agent, u, Old).

% The network multiplies by the largest of 1,024 weights, which are all 2.0 or all 8.0.
save_weights(File, Weight) :-
    memberchk(Weight-Byte, [2.0-0x40, 8.0-0x41]),
    findall(Each, ( between(1, 1024, _), member(Each, [0, 0, 0, Byte]) ), Bytes),
    write_bytes(File, Bytes).

weights_beside(Weights, File) :-
    tmp_file(weights, Weights),
    file_base_name(Weights, Name),
    network(times(Name), File).

test(so_are_changed_weights, Values == [6.0, 24.0, 6.0, 24.0]) :-
    weights_beside(Weights, File),
    findall(Agent,
            ( member(Weight, [2.0, 8.0, 2.0, 8.0]),
              save_weights(Weights, Weight),
              define(update([u := regress(File, [x], 0)])),
              new_agent(net, Agent)
            ),
            Agents),
    write_bytes(Weights, []),
    findall(U, ( member(Agent, Agents), tick(Agent, _), blackboard_get(Agent, u, U) ), Values).

test(missing_weights_are_named) :-
    weights_beside(Weights, File),
    refusal(File, Weights).

test(weights_elsewhere_are_not_read, forall(member(Name, ['../weights', '/weights', '']))) :-
    network(times(Name), File),
    refusal(File, "outside its own directory").

test(a_model_that_is_too_new_gets_advice,
     forall(member(Name-Advice, [ir_version(99)-"model.ir_version", opset(99)-"target_opset"]))) :-
    network(Name, File),
    refusal(File, Advice).

test(a_name_beside_the_source_is_found_when_an_insert_is_linked,
     [ setup(( tmp_file(agents, Folder), make_directory(Folder) )),
       cleanup(delete_directory_and_contents(Folder)),
       true(U == 4.0)
     ]) :-
    network(identity(float, [1]), Network),
    atom_concat(Folder, '/beside.onnx', Copy),
    copy_file(Network, Copy),
    atom_concat(Folder, '/agent.pl', Source),
    write_bytes(Source, `:- behavior_trees:define_tree(inner, neural('beside.onnx', [4], \c
                                regress([u])), [blackboard([var(u, float, 0.0)])]).`),
    load_files(Source, []),
    define_tree(outer, insert(inner)),
    tick(outer, success),
    blackboard_get(outer, u, U).

test(damaged_models_are_refused_or_run, true(Refused > 0)) :-
    mixer(Sound),
    read_file_to_codes(Sound, Bytes, [type(binary)]),
    set_random(seed(7)),
    rounds(150, Rounds),
    aggregate_all(count, ( between(1, Rounds, _), damage_is_refused(Bytes) ), Refused).

damage_is_refused(Bytes) :-
    length(Bytes, Size),
    Last is Size - 1,
    random_between(0, Last, Position),
    random_between(0, 255, Byte),
    nth0(Position, Bytes, _, Others),
    nth0(Position, Damaged, Byte, Others),
    tmp_file(damaged, File),
    write_bytes(File, Damaged),
    catch(( value(regress(File, [x, y], 0), _), Outcome = ran ), error(Outcome, _), true),
    delete_file(File),
    assertion(memberchk(Outcome, [ran, domain_error(_, _), evaluation_error(undefined)])),
    Outcome \== ran.

:- end_tests(neural_files).

:- begin_tests(neural_populations, [condition(has_onnxruntime)]).

test(chained_networks, [forall(member(Threads, [1, 3])), true(Ys == Expected)]) :-
    mixer(File),
    population(update([y := round(regress(File, [regress(File, [x, 500], 0), 7], 0))]),
               1000, Agents),
    tick_population(Agents, [threads(Threads)]),
    population_get(Agents, y, Ys),
    findall(Y, (between(1, 1000, X), Y is abs(abs(X - 500) - 7)), Expected).

test(behind_a_hook, Ys == Expected) :-
    mixer(File),
    population(sequence([condition(odd_x), update([y := round(regress(File, [x, 0], 0))])]), 600,
               Agents),
    tick_population(Agents),
    population_get(Agents, y, Ys),
    findall(Y, (between(1, 600, X), (X mod 2 =:= 1 -> Y = X ; Y = 5)), Expected).

test(a_model_that_mixes_its_rows_is_run_singly, Distinct == [1.0]) :-
    network(operator('Softmax', [axis=0]), File),
    population(neural(File, [x, y], regress([u, v])), 100, Agents),
    tick_population(Agents),
    population_get(Agents, u, Us),
    sort(Us, Distinct).

test(a_bad_row_fails_its_own_agent_only,
     Statuses-Us == [success, success, error]-[6.0, 7.0, 1.5]) :-
    network(lookup([5, 6, 7]), File),
    population(neural(File, [x], regress([u])), 3, Agents),
    catch(tick_population(Agents), error(evaluation_error(undefined), _), true),
    population_statuses(Agents, Statuses),
    population_get(Agents, u, Us).

:- end_tests(neural_populations).

:- begin_tests(neural_without_runtime).

test(the_error_says_how_to_get_it,
     [ setup(( tmp_file(modules, Folder), make_directory(Folder) )),
       cleanup(delete_directory_and_contents(Folder))
     ]) :-
    foreign_module(behavior_trees, Spec),
    absolute_file_name(Spec, Core, [file_type(executable), access(read)]),
    copy_file(Core, Folder),
    module_property(bt_neural, file(Library)),
    current_prolog_flag(executable, Prolog),
    process_create(Prolog,
                   [ '-g', 'behavior_trees:define_tree(t, check(regress(f, [1], 0) > 0))',
                     '-t', halt, Library
                   ],
                   [environment(['BT_MODULE_DIR'=Folder]), stderr(pipe(Errors)), process(Process)]),
    call_cleanup(read_string(Errors, _, Message), close(Errors)),
    process_wait(Process, _),
    once(sub_string(Message, _, _, _, "conda-forge onnxruntime-cpp")).

:- end_tests(neural_without_runtime).
