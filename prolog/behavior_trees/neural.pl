:- module(bt_neural, []).
:- use_module('../behavior_trees', []).
:- use_module(core/library_api, [foreign_module/2]).
:- autoload(library(apply), [foldl/6]).
:- autoload(library(error), [domain_error/2, existence_error/2, must_be/2]).
:- autoload(library(lists), [append/3]).
:- autoload(library(shlib), [use_foreign_library/1]).

/** <module> Neural networks in trees

```
:- use_module(library(behavior_trees)).
:- use_module(library(behavior_trees/neural)).

:- define_tree(pilot,
       neural('pilot.onnx', [dx, dy], classify(move, [north, south, east, west, stay])),
       [ blackboard([ var(dx, between(-7, 7), 3), var(dy, between(-7, 7), 0),
                      var(move, oneof([north, south, east, west, stay]), stay)
                    ])
       ]).
```

The library exports no predicates. It adds two leaves and two expressions, in which File is an ONNX
model and Inputs is a list of numeric expressions or an array:

  - neural(File, Inputs, classify(Target, Values))
    Sets Target to the one of Values whose output is the first maximum, and succeeds.
  - neural(File, Inputs, regress(Targets))
    Sets each of Targets to its output, and succeeds.
  - classify(File, Inputs, Values)
    The one of Values whose output is the first maximum.
  - regress(File, Inputs, Index)
    The output at Index, counted from 0, as a float.

ONNX Runtime is loaded when the first tree with a network is defined.
*/

:- multifile
    bt_extension:abbreviation/2,
    bt_extension:function/4,
    prolog:error_message//1.

:- dynamic beside_source/2.             % Spec, File

bt_extension:abbreviation(neural(File, Inputs, Use), update(Statements)) :-
    must_be(nonvar, Use),
    bt_neural:statements(Use, File, Inputs, Statements).

bt_extension:function(classify(Spec, Inputs, Values), Handle, inputs(Inputs, InputCount),
                      element(OutputCount, Values)) :-
    bt_neural:network_for(Spec, Values, Handle, InputCount, OutputCount).
bt_extension:function(regress(Spec, Inputs, Index), Handle, inputs(Inputs, InputCount),
                      float(Index)) :-
    bt_neural:network(Spec, Handle, InputCount, OutputCount),
    Last is OutputCount - 1,
    must_be(integer, Index),
    (   between(0, Last, Index)
    ->  true
    ;   domain_error(between(0, Last), Index)
    ).

statements(classify(Target, Values), File, Inputs, Statements) =>
    Statements = [:=(Target, classify(File, Inputs, Values))].
statements(regress(Targets), File, Inputs, Statements) =>
    network_for(File, Targets, _, _, _),
    % A target may also be an input, so every output is read before the first is stored.
    foldl(output(File, Inputs), Targets, Reads, Writes, 0, _),
    append(Reads, Writes, Statements).
statements(Use, _, _, _) =>
    throw(error(domain_error(network_use, Use), details([one_of([classify/2, regress/1])]))).

output(File, Inputs, Target, let(Name, regress(File, Inputs, Index)), :=(Target, Name),
       Index, Next) :-
    atom_concat('network output ', Index, Name),
    Next is Index + 1.

network_for(Spec, Items, Handle, InputCount, OutputCount) :-
    must_be(list, Items),
    network(Spec, Handle, InputCount, OutputCount),
    (   length(Items, OutputCount)
    ->  true
    ;   domain_error(network_outputs(OutputCount), Items)
    ).

network(Spec, Handle, InputCount, OutputCount) :-
    must_be(ground, Spec),
    runtime(Load),
    network_file(Spec, File),
    call(Load, File, Result),
    (   Result = refused(Why)
    ->  throw(error(domain_error(onnx_network, File), context(_, Why)))
    ;   Result = network(Handle, InputCount, OutputCount)
    ).

runtime(load_network) :-
    current_predicate(load_network/2),
    !.
runtime(load_network) :-
    catch(foreign_module(behavior_trees_neural, Module),
          error(existence_error(foreign_module, _), _),
          existence_error(library, onnxruntime)),
    use_foreign_library(Module).

%   A tree with inserts is compiled again when it is first used. By then its source has been loaded,
%   and a name that was relative to that source would no longer be found.

network_file(Spec, File) :-
    findall(Found, readable(Spec, Found), Here),
    (   Here = [File],
        source_location(_, _)
    ->  (   beside_source(Spec, File)
        ->  true
        ;   assertz(beside_source(Spec, File))
        )
    ;   findall(Earlier, ( beside_source(Spec, Earlier), exists_file(Earlier) ), Known, Here),
        sort(Known, Files),
        (   Files = [File]
        ->  true
        ;   Files == []
        ->  existence_error(source_sink, Spec)
        ;   domain_error(one_network_file(Files), Spec)
        )
    ).

readable(Spec, File) :-
    absolute_file_name(Spec, File, [access(read), file_errors(fail)]).

prolog:error_message(existence_error(library, onnxruntime)) -->
    [ 'Neural networks need ONNX Runtime, which was not found when the pack was built.', nl,
      'Install it, for example with', nl,
      '    micromamba create -p DIR -c conda-forge onnxruntime-cpp=1.20.1', nl,
      'and build the pack again with CMAKE_PREFIX_PATH=DIR in the environment.'
    ].
prolog:error_message(domain_error(onnx_network, File)) -->
    [ 'Cannot use ~w as a network'-[File] ].
prolog:error_message(domain_error(inputs(Count), Inputs)) -->
    [ 'The network takes ~D input(s), but was given ~p'-[Count, Inputs] ].
prolog:error_message(domain_error(network_outputs(Count), Items)) -->
    { length(Items, Length) },
    [ 'The network has ~D output(s), but the list has ~D item(s)'-[Count, Length] ].
prolog:error_message(domain_error(one_network_file(Files), Spec)) -->
    [ '~q could mean any of ~q. Give the whole path.'-[Spec, Files] ].
