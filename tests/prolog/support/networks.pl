:- module(networks,
          [ has_onnxruntime/0,
            network/2                   % +Name, -File
          ]).
:- use_module('../../../examples/neural/onnx', [save_onnx/2, save_perceptron/2]).
:- use_module('../../../prolog/behavior_trees/core/library_path', [foreign_module/2]).

/** <module> Small networks whose outputs can be worked out by hand
*/

%!  has_onnxruntime is semidet.

has_onnxruntime :-
    catch(foreign_module(behavior_trees_neural, _), error(existence_error(_, _), _), fail).

%!  network(+Name, -File) is det.
%
%   File is a new temporary file with the network of that name.

network(Name, File) :-
    tmp_file(network, File),
    (   Name = perceptron(Layers)
    ->  save_perceptron(File, Layers)
    ;   once(graph(Name, Graph)),
        save_onnx(File, Graph)
    ).

graph(identity(Type, Shape),
      [input(x, Type, Shape), output(y, Type, Shape), node('Identity', [x], y, [])]).
graph(operator(Operator, Attributes),
      [ input(x, float, [batch, 2]), output(y, float, [batch, 2]),
        node(Operator, [x], y, Attributes)
      ]).
graph(lookup(Numbers),
      [ input(x, int64, [batch]), output(y, float, [batch]), tensor(numbers, [Count], Numbers),
        node('Gather', [numbers, x], y, [])
      ]) :-
    length(Numbers, Count).
graph(two_inputs,
      [ input(a, float, [1]), input(b, float, [1]), output(y, float, [1]),
        node('Add', [a, b], y, [])
      ]).
