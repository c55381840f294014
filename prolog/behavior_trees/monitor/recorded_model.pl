:- module(bt_monitor_recorded_model,
          [ recording_model/3,          % +Tree, +Ticks, -Model
            model_node/2                % +Recorded, -Node
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/2, member/2, same_length/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module('../core/library_api', [draft_model/4, tree_model/2]).
:- use_module('../trace/shape', [model_recorded/2]).

/** <module> The model against which a specification of a recording is checked

A trace file has the shape of its tree, but no declarations. They come from the tree of that name,
if it is defined and has that shape. Otherwise the recorded values show the variables' types.
*/

%!  recording_model(+Tree, +Ticks:list, -Model:dict) is det.

recording_model(Tree, Ticks, Model) :-
    (   Tree = recorded_tree(Name, Nodes)
    ->  (   catch(tree_model(Name, Model), error(_, _), fail),
            model_recorded(Model, recorded_tree(_, Present)),
            Present =@= Nodes,
            has_recorded_variables(Model, Ticks)
        ->  true
        ;   guessed_model(Name, Nodes, Ticks, Model)
        )
    ;   tree_model(Tree, Model)
    ).

has_recorded_variables(_, []).
has_recorded_variables(Model, [tick(_, _, Events)|_]) :-
    get_dict(variables, Model, Variables),
    forall(( member(variable(_, Key, _, persistent, _, _), Variables), atom(Key) ),
           memberchk(value(Key, _), Events)).

guessed_model(Name, Recorded, Ticks, Model) :-
    findall(Key-Value, recorded_value(Ticks, Key, Value), Pairs),
    sort(Pairs, Distinct),
    group_pairs_by_key(Distinct, Groups),
    maplist(guessed_declaration, Groups, Declarations),
    draft_model(recording, sequence([]), [blackboard(Declarations)], Draft),
    maplist(model_node, Recorded, Nodes),
    put_dict(model{name:Name, nodes:Nodes}, Draft, Model).

recorded_value(Ticks, Key, Value) :-
    Ticks = [tick(_, _, First)|_],
    member(value(Key, Start), First),
    atom(Key),
    \+ memberchk(Key, [true, false, success, failure, running]),
    (   Value = Start
    ;   member(tick(_, _, Events), Ticks),
        ( member(changed(Key, _, Value), Events) ; member(added(Key, Value), Events) )
    ).

guessed_declaration(Key-Values, var(Key, Type, Initial)) :-
    guessed_type(Values, Type, Initial).

guessed_type(Values, Type, Initial) :-
    (   member(Type-Initial, [boolean-false, integer-0, float-0.0]),
        maplist(is_of(Type), Values)
    ->  true
    ;   Values = [First|_],
        maplist(is_list, Values),
        maplist(same_length(First), Values),
        length(First, Size),
        Size > 0
    ->  append(Values, Elements),
        guessed_type(Elements, Element, Initial),
        Type = array(Size, Element)
    ;   Type-Initial = any-none
    ).

is_of(boolean, Value) :- ( Value == true -> true ; Value == false ).
is_of(integer, Value) :- integer(Value), abs(Value) < 2**63.
is_of(float, Value)   :- ( float(Value) -> true ; is_of(integer, Value) ).

%!  model_node(+Recorded, -Node) is det.
%
%   Node is a node of a shape as a model has it, but its kind only tells leaves from the others.

model_node(node(Id, Parent, Labels, Source, look(Class, _, _)),
           node(Id, Parent, Kind, Labels, Source)) :-
    (   Source = call_tree(_)
    ->  Kind = Source
    ;   memberchk(Class, [condition, action])
    ->  Kind = check(bool(true))
    ;   Kind = sequence(none)
    ).
