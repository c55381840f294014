:- module(test_btcpp_smv, []).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(assoc), [get_assoc/3]).
:- use_module(library(filesex), [directory_file_path/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module(library(random), [random_between/3, random_member/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/btcpp').
:- use_module('../../prolog/behavior_trees/smv').
:- use_module(support/btcpp_replay).
:- use_module(support/rounds).
:- use_module(support/smv_machine).

shape('Parallel', '', 3).
shape('Parallel', 'success_count="2" failure_count="2"', 3).
shape('ParallelAll', '', 2).
shape('Repeat', 'num_cycles="3"', 1).
shape('Repeat', 'num_cycles="-1"', 1).
shape('RetryUntilSuccessful', 'num_attempts="2"', 1).
shape('PipelineSequence', '', 3).
shape('RecoveryNode', 'number_of_retries="2"', 2).
shape('RoundRobin', 'wrap_around="true"', 2).
shape('RateController', 'hz="1"', 1).
shape('SequenceWithMemory', '', 2).
shape('ReactiveFallback', '', 2).
shape('Sequence', '_skipIf="x == 3"', 2).
shape('Timeout', 'msec="10"', 1).

random_nodes(0, XML) :-
    !,
    random_between(1, 12, Seed),
    format(atom(XML), '<Leaf seed="~d"/>', [Seed]).
random_nodes(Depth, XML) :-
    findall(Type-Ports-Count, shape(Type, Ports, Count), Shapes),
    random_member(Type-Ports-Count, Shapes),
    Most is Depth - 1,
    findall(Child, (between(1, Count, _), random_between(0, Most, D), random_nodes(D, Child)), All),
    atomic_list_concat(All, Children),
    format(atom(XML), '<~w ~w>~w</~w>', [Type, Ports, Children, Type]).

% Every leaf stirs x, so that one visit too many or too few shows in all later ticks. A leaf has a
% memory, so that a halt shows too.
stirring(action('Leaf'([seed=Text])),
         sequence(with_partial_memory,
                  [ update([x := (x * 3 + Seed) mod 31]),
                    update([x := (x * 7 + 1) mod 31],
                           (x mod 3 =:= 0 -> success ; x mod 5 =:= 1 -> failure ; running))
                  ])) :-
    atom_number(Text, Seed).

next_minute(Seconds) :-
    flag(test_btcpp_smv_clock, Seconds, Seconds + 60).

runs_like_its_model(Nodes) :-
    format(atom(XML), '<root BTCPP_format="4"><BehaviorTree ID="T">~w</BehaviorTree></root>',
           [Nodes]),
    X = var(x, between(0, 30), 0),
    load_text(XML, Tree, [blackboard([X])]),
    current_tree(Tree, Imported),
    mapsubterms(stirring, Imported, Root),
    define_tree(stirred, Root, [blackboard([X, transient('::skipped', boolean, false)])]),
    catch(smv_run(stirred, [], 12, States), smv_refusal(_, _), may_be_refused(Nodes, States)),
    maplist(get_assoc(x), States, Values),
    new_agent(stirred, Agent, [clock(next_minute)]),
    forall(member(Value, Values), ( blackboard_get(Agent, x, Value), tick(Agent, _) )).

% A skipped child may be left running, and then is not ticked again.
may_be_refused(Nodes, []) :-
    sub_atom(Nodes, _, _, _, '_skipIf').

:- begin_tests(btcpp_smv).

test(the_model_of_an_imported_tree_runs_as_the_tree_does, Differing == []) :-
    set_random(seed(20)),
    rounds(40, Rounds),
    findall(Nodes,
            ( between(1, Rounds, _), random_nodes(3, Nodes), \+ runs_like_its_model(Nodes) ),
            Differing).

test(a_node_whose_helpers_read_its_ports_is_exported,
     forall(member(Type-Ports, [ 'Timeout'-'msec="{t}"', 'SpeedController'-'',
                                 'GoalUpdater'-'input_goal="{g}"', 'GoalUpdatedController'-''
                               ]))) :-
    format(atom(Nodes), '<~w ~w><A/></~w>', [Type, Ports, Type]),
    load_nodes(Nodes, Tree),
    with_files([], Directory,
               ( directory_file_path(Directory, 't.smv', File),
                 export_smv(Tree, File),
                 exists_file(File)
               )).

test(what_cannot_be_tabulated_is_refused,
     [ forall(member(Nodes, [ '<Repeat num_cycles="{n}"><A/></Repeat>',
                              '<A _onHalted="stopped := true"/>',
                              '<WhileDoElse><A/><B/></WhileDoElse>'
                            ])),
       error(domain_error(smv_expressible, custom(_)))
     ]) :-
    load_nodes(Nodes, Tree),
    tmp_file(smv, File),
    export_smv(Tree, File).

:- end_tests(btcpp_smv).
