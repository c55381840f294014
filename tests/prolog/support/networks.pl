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
graph(Version, [Version|Graph]) :-
    memberchk(Version, [ir_version(_), opset(_)]),
    graph(identity(float, [1]), Graph).
graph(times(Weights),
      [ input(x, float, [batch, 1]), output(y, float, [batch, 1]), tensor(w, [1024], file(Weights)),
        node('Mul', [x, w], all, []), node('ReduceMax', [all], y, [axes=int64([1])])
      ]).

% Classifiers in the shapes that the common exporters give them. Each has three inputs, and picks
% the class of the largest.
graph(policy,
      [ input(x, float, [batch, 3]), output(action, int64, [batch]),
        output(value, float, [batch, 3]), node('ArgMax', [x], action, [axis=1, keepdims=0]),
        node('Neg', [x], value, [])
      ]).
graph(linear_classifier(Labels),
      [ input(x, float, [batch, 3]), output(label, Type, [batch]), output(odds, maps(Type)),
        node(ml('LinearClassifier'), [x], [best, scores],
             [Own=Labels, coefficients=[1, 0, 0, 0, 1, 0, 0, 0, 1], intercepts=[0, 0, 0]]),
        node('Identity', [best], label, []), node(ml('ZipMap'), [scores], odds, [Zipped=Labels])
      ]) :-
    functor(Labels, Type, 1),
    memberchk(Type-Own-Zipped, [ int64-classlabels_ints-classlabels_int64s,
                                 string-classlabels_strings-classlabels_strings
                               ]).
graph(best_of(Operator, Labels),
      [ input(x, float, [batch, 3]), output(label, Type, [batch]), tensor(classes, [3], Labels),
        tensor(flat, [1], int64([-1])), node('ArgMax', [x], best, [axis=1]),
        node(Operator, [classes, best], found, []), node('Reshape', [found, flat], label, [])
      ]) :-
    functor(Labels, Type, 1).
graph(unlisted_text,
      [ input(x, float, [batch, 3]), output(label, string, [batch]),
        node('ArgMax', [x], best, [axis=1, keepdims=0]), node('Cast', [best], label, [to=8])
      ]).
