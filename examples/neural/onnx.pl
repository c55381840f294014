:- module(onnx,
          [ save_onnx/2,                % +File, +Graph
            save_perceptron/2           % +File, +Layers
          ]).
:- use_module(library(apply), [foldl/5, maplist/3]).
:- use_module(library(lists), [append/2, last/2]).
:- use_module(library(protobufs), [protobuf_message/2]).

/** <module> Write small ONNX models

Just enough of the format to make networks without a deep-learning framework. The field numbers
are those of `onnx.proto`.
*/

%!  save_perceptron(+File, +Layers:list) is det.
%
%   Saves dense layers with a ReLU between each two, for batches of any size. A layer is a list
%   of units, and a unit is `Weights-Bias`.

save_perceptron(File, Layers) :-
    Layers = [[Weights-_|_]|_],
    length(Weights, Inputs),
    last(Layers, Units),
    length(Units, Outputs),
    foldl(layer_parts, Layers, Parts, 0, Count),
    append([ [ input(in(0), float, [batch, Inputs]), output(sum(Count), float, [batch, Outputs]) ]
           | Parts
           ], Graph),
    save_onnx(File, Graph).

layer_parts(Units, Parts, Before, N) :-
    N is Before + 1,
    maplist(unit, Units, Rows, Biases),
    Rows = [Row|_],
    length(Rows, Height),
    length(Row, Width),
    append(Rows, Weights),
    Dense = [ tensor(weights(N), [Height, Width], Weights),
              tensor(biases(N), [Height], Biases),
              node('Gemm', [in(Before), weights(N), biases(N)], sum(N), [transB=1])
            ],
    (   Before =:= 0
    ->  Parts = Dense
    ;   Parts = [node('Relu', [sum(Before)], in(Before), [])|Dense]
    ).

unit(Weights-Bias, Weights, Bias).

%!  save_onnx(+File, +Graph:list) is det.
%
%   Saves a model of operator set 13. Any ground term names a value. Graph is a list of:
%
%     - input(Name, Type, Shape) and output(Name, Type, Shape), where an atom in Shape is an
%       open dimension
%     - tensor(Name, Shape, Numbers), a constant of floats
%     - node(Operator, Inputs, Output, Attributes), with attributes `Name=Integer`

save_onnx(File, Graph) :-
    maplist(graph_field, Graph, Fields),
    Model = [ unsigned(1, 7),
              embedded(7, protobuf([string(2, "network")|Fields])),
              embedded(8, protobuf([unsigned(2, 13)]))
            ],
    once(protobuf_message(protobuf(Model), Bytes)),
    setup_call_cleanup(open(File, write, Out, [type(binary)]),
                       format(Out, '~s', [Bytes]),
                       close(Out)).

graph_field(node(Operator, Inputs, Output, Attributes), embedded(1, protobuf(Fields))) :-
    maplist(name_field(1), Inputs, InputFields),
    name_field(2, Output, OutputField),
    maplist(attribute_field, Attributes, AttributeFields),
    append([InputFields, [OutputField, atom(4, Operator)], AttributeFields], Fields).
graph_field(tensor(Name, Shape, Numbers), embedded(5, protobuf(Fields))) :-
    name_field(8, Name, NameField),
    maplist(to_float, Numbers, Floats),
    Fields = [repeated(1, unsigned(Shape)), unsigned(2, 1), repeated(4, float(Floats)), NameField].
graph_field(input(Name, Type, Shape), embedded(11, Value)) :-
    value_info(Name, Type, Shape, Value).
graph_field(output(Name, Type, Shape), embedded(12, Value)) :-
    value_info(Name, Type, Shape, Value).

to_float(Number, Float) :-
    Float is float(Number).

name_field(Field, Name, string(Field, Text)) :-
    format(string(Text), '~w', [Name]).

attribute_field(Name=Value,
                embedded(5, protobuf([atom(1, Name), unsigned(3, Value), unsigned(20, 2)]))).

value_info(Name, Type, Shape, protobuf([NameField, embedded(2, protobuf([Tensor]))])) :-
    name_field(1, Name, NameField),
    element_type(Type, Code),
    maplist(dimension_field, Shape, Dimensions),
    Tensor = embedded(1, protobuf([unsigned(1, Code), embedded(2, protobuf(Dimensions))])).

dimension_field(Size, embedded(1, protobuf([Field]))) :-
    (   integer(Size)
    ->  Field = unsigned(1, Size)
    ;   Field = atom(2, Size)
    ).

element_type(float, 1).
element_type(int32, 6).
element_type(int64, 7).
element_type(string, 8).
element_type(double, 11).
