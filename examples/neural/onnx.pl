:- module(onnx,
          [ save_onnx/2,                % +File, +Graph
            save_perceptron/2           % +File, +Layers
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [append/2, flatten/2, last/2]).
:- use_module(library(option), [option/3]).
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
%   Saves a model. Any ground term names a value. Graph is a list of:
%
%     - input(Name, Type, Shape) and output(Name, Type, Shape), where an atom in Shape is an
%       open dimension
%     - output(Name, maps(KeyType)), for a sequence of maps to floats
%     - tensor(Name, Shape, Data), a constant. Data is a list of floats, `int64(Integers)`,
%       `string(Texts)`, or `file(Path)` for floats that are kept beside the model.
%     - node(Operator, Inputs, Outputs, Attributes). Operator is a name or `ml(Name)`, and Outputs a
%       name or a list. An attribute is `Name=Integer` or `Name=Data`.
%     - ir_version(N) and opset(N), which are otherwise 7 and 13

save_onnx(File, Graph) :-
    convlist(graph_field, Graph, Fields),
    option(ir_version(Version), Graph, 7),
    option(opset(Opset), Graph, 13),
    Model = [ unsigned(1, Version),
              embedded(7, protobuf([string(2, "network")|Fields])),
              embedded(8, protobuf([unsigned(2, Opset)])),
              embedded(8, protobuf([string(1, "ai.onnx.ml"), unsigned(2, 1)]))
            ],
    once(protobuf_message(protobuf(Model), Bytes)),
    setup_call_cleanup(open(File, write, Out, [type(binary)]),
                       format(Out, '~s', [Bytes]),
                       close(Out)).

graph_field(node(Operator, Inputs, Output, Attributes), embedded(1, protobuf(Fields))) :-
    maplist(name_field(1), Inputs, InputFields),
    flatten([Output], Outputs),
    maplist(name_field(2), Outputs, OutputFields),
    (   Operator = ml(Name)
    ->  OperatorFields = [atom(4, Name), string(7, "ai.onnx.ml")]
    ;   OperatorFields = [atom(4, Operator)]
    ),
    maplist(attribute_field, Attributes, AttributeFields),
    append([InputFields, OutputFields, OperatorFields, AttributeFields], Fields).
graph_field(tensor(Name, Shape, Data), embedded(5, protobuf([Size, NameField|Fields]))) :-
    Size = repeated(1, unsigned(Shape)),
    name_field(8, Name, NameField),
    tensor_fields(Data, Fields).
graph_field(input(Name, Type, Shape), embedded(11, Value)) :-
    value_info(Name, Type, Shape, Value).
graph_field(output(Name, Type, Shape), embedded(12, Value)) :-
    value_info(Name, Type, Shape, Value).
graph_field(output(Name, maps(KeyType)), embedded(12, protobuf([NameField, Type]))) :-
    name_field(1, Name, NameField),
    element_type(KeyType, Key),
    foldl(inside, [1, 2], unsigned(1, 1), Floats),
    foldl(inside, [1, 4, 2], embedded(5, protobuf([unsigned(1, Key), Floats])), Type).

inside(Number, Field, embedded(Number, protobuf([Field]))).

tensor_fields(file(Path), Fields) =>
    Fields = [ unsigned(2, 1), embedded(13, protobuf([atom(1, location), atom(2, Path)])),
               unsigned(14, 1)
             ].
tensor_fields(Data, Fields) =>
    data_field(Data, [float-4, int64-7, string-6], Type, Field),
    element_type(Type, Code),
    Fields = [unsigned(2, Code), Field].

attribute_field(Name=Value, embedded(5, protobuf([atom(1, Name), Field, unsigned(20, Code)]))) :-
    (   integer(Value)
    ->  Field-Code = unsigned(3, Value)-2
    ;   data_field(Value, [float-7, int64-8, string-9], Type, Field),
        memberchk(Type-Code, [float-6, int64-7, string-8])
    ).

data_field(Data, Numbers, Type, repeated(Number, Values)) :-
    (   Data = int64(Integers)
    ->  Type-Values = int64-signed64(Integers)
    ;   Data = string(Texts)
    ->  Type-Values = string-atom(Texts)
    ;   maplist(to_float, Data, Floats),
        Type-Values = float-float(Floats)
    ),
    memberchk(Type-Number, Numbers).

to_float(Number, Float) :-
    Float is float(Number).

name_field(Field, Name, string(Field, Text)) :-
    format(string(Text), '~w', [Name]).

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
