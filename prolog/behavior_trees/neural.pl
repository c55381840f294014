:- module(bt_neural, []).
:- use_module('../behavior_trees', []).
:- use_module(core/library_api, [foreign_module/2]).
:- autoload(library(apply), [foldl/6, maplist/3]).
:- autoload(library(dcg/basics), [integer//1, nonblanks//1, string//1]).
:- autoload(library(error), [domain_error/2, existence_error/2, must_be/2]).
:- autoload(library(lists), [append/3, list_to_set/2, same_length/2]).
:- autoload(library(pairs), [map_list_to_pairs/3]).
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
    Sets Target to the one of Values that the network picks, and succeeds.
  - neural(File, Inputs, regress(Targets))
    Sets each of Targets to its output, and succeeds.
  - classify(File, Inputs, Values)
    The one of Values that the network picks.
  - regress(File, Inputs, Index)
    The output at Index, counted from 0, as a float.

A network picks by scores, of which the first maximum wins, or by a label. A text label picks the
value of that name. Integer labels stand for Values in ascending order, from 0 unless the model
lists its labels.

The model's first output is used, unless `output(File, Name)` stands in place of File.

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

bt_extension:function(classify(Source, Inputs, Values), Handle, inputs(Inputs, InputCount),
                      element(OutputCount, Alternatives)) :-
    bt_neural:classifier(Source, Values, Network, Alternatives),
    network{handle:Handle, inputs:InputCount, outputs:OutputCount} :< Network.
bt_extension:function(regress(Source, Inputs, Index), Handle, inputs(Inputs, InputCount),
                      float(Index)) :-
    bt_neural:regressor(Source, Network),
    network{handle:Handle, inputs:InputCount, outputs:OutputCount} :< Network,
    Last is OutputCount - 1,
    must_be(integer, Index),
    (   between(0, Last, Index)
    ->  true
    ;   domain_error(between(0, Last), Index)
    ).

statements(classify(Target, Values), File, Inputs, Statements) =>
    Statements = [:=(Target, classify(File, Inputs, Values))].
statements(regress(Targets), File, Inputs, Statements) =>
    regressor(File, Network),
    one_for_each_output(Network, Targets),
    % A target may also be an input, so every output is read before the first is stored.
    foldl(output(File, Inputs), Targets, Reads, Writes, 0, _),
    append(Reads, Writes, Statements).
statements(Use, _, _, _) =>
    throw(error(domain_error(network_use, Use), details([one_of([classify/2, regress/1])]))).

output(File, Inputs, Target, let(Name, regress(File, Inputs, Index)), :=(Target, Name),
       Index, Next) :-
    atom_concat('network output ', Index, Name),
    Next is Index + 1.

regressor(Source, Network) :-
    network(Source, [], Network),
    (   Network.gives = text(_)
    ->  domain_error(numeric_network_output, Source)
    ;   true
    ).

%   Alternatives are Values in the order in which Network numbers its classes.

classifier(Source, Values, Network, Alternatives) :-
    must_be(list, Values),
    network(Source, [], Found),
    (   Found.gives == text([])
    ->  maplist(label_text, Values, Texts),
        list_to_set(Texts, Labels),
        network(Source, Labels, Network)
    ;   Network = Found
    ),
    alternatives(Network.gives, Network, Values, Alternatives).

alternatives(scores, Network, Values, Values) :-
    one_for_each_output(Network, Values).
alternatives(integer(Labels), _, Values, Values) :-
    (   ( Labels == [], Values \== [] ; Labels \== [], same_length(Labels, Values) )
    ->  true
    ;   maplist(number_string, Integers, Labels),
        domain_error(network_labels(Integers), Values)
    ).
alternatives(text(Labels), _, Values, Alternatives) :-
    map_list_to_pairs(label_text, Values, Pairs),
    (   Labels \== [],
        maplist(named_value(Pairs), Labels, Alternatives)
    ->  true
    ;   maplist(atom_string, Atoms, Labels),
        domain_error(network_labels(Atoms), Values)
    ).

named_value(Pairs, Label, Value) :-
    memberchk(Label-Value, Pairs).

label_text(Value, Text) :-
    ( subsumes_term(quote(_), Value) -> Value = quote(Label) ; Label = Value ),
    must_be(atomic, Label),
    atom_string(Label, Text).

one_for_each_output(Network, Items) :-
    must_be(list, Items),
    (   length(Items, Network.outputs)
    ->  true
    ;   domain_error(network_outputs(Network.outputs), Items)
    ).

%   Labels are those that a text output can give, or none to take those that the file lists.

network(Source, Labels, Network) :-
    must_be(ground, Source),
    (   Source = output(Spec, Name)
    ->  must_be(atomic, Name),
        Outputs = [Name]
    ;   Spec-Outputs = Source-[]
    ),
    runtime(Load),
    network_file(Spec, File),
    call(Load, File, Outputs, Labels, Result),
    (   Result = refused(Why, Version)
    ->  with_advice(Why, Version, Message),
        throw(error(domain_error(onnx_network, File), context(_, Message)))
    ;   Result = network(Handle, Inputs, OutputCount, Gives),
        Network = network{handle:Handle, inputs:Inputs, outputs:OutputCount, gives:Gives}
    ).

%   The runtime's own words on a model that is too new name its source files, and no remedy.

with_advice(Why, Version, Message) :-
    string_codes(Why, Codes),
    (   phrase(too_new(Limit, Remedy), Codes, _)
    ->  format(string(Message),
               'it is too new for ONNX Runtime ~s, which reads ~s at most. ~s, \c
                or build the pack with a newer runtime', [Version, Limit, Remedy])
    ;   Message = Why
    ).

too_new(Limit, Remedy) -->
    string(_), "max supported IR version: ", integer(Most),
    { format(string(Limit), 'IR version ~d', [Most]),
      format(string(Remedy), 'Set model.ir_version = ~d in Python before onnx.save', [Most])
    }.
too_new(Limit, Remedy) -->
    string(_), "support for domain ", nonblanks(Domain), " is till opset ", integer(Most),
    { format(string(Limit), 'opset ~d of ~s', [Most, Domain]),
      format(string(Remedy), 'Export it again for that opset (opset_version in PyTorch, \c
                              target_opset in skl2onnx)', [])
    }.

runtime(load_network) :-
    current_predicate(load_network/4),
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
prolog:error_message(domain_error(network_labels(Labels), Values)) -->
    [ 'The network gives the labels ~p, but ~p does not have a value for each'-[Labels, Values] ].
prolog:error_message(domain_error(numeric_network_output, Source)) -->
    [ '~q gives text. Use classify, or pick another output with output(File, Name).'-[Source] ].
prolog:error_message(domain_error(one_network_file(Files), Spec)) -->
    [ '~q could mean any of ~q. Give the whole path.'-[Spec, Files] ].
