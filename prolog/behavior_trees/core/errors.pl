:- module(bt_core_errors,
          [ throw_at/2,                 % +Place, +Error
            problem_error/5,            % +Problem, +Model, +NodeId, +Member, -Error
            node_place/3,               % +Model, +NodeId, -Place
            is_urgent/1,                % +Exception
            report_lost_error/1         % +Exception
          ]).
:- use_module('../messages', []).
:- use_module(nodes, [checked_parameter/2]).
:- use_module(types, [element_type/2]).
:- use_module(library(error), [is_of_type/2]).
:- use_module(library(aggregate), [aggregate_all/3]).

/** <module> Errors that name their place

They are `error(Formal, tree_context(Place, Details))` with a standard Formal. Place is
`place(Tree, Path, Node)`, `tree(Tree)` or `none`, and messages.pl words the Details.
*/

%!  throw_at(+Place, +Error) is det.
%
%   The context of Error is `details(Details)`, or whatever a library predicate gave it. Running out
%   of memory is nobody's mistake, and stays as it is.

throw_at(Place, error(Formal, Context)) :-
    (   context_details(Context, Details)
    ->  throw(error(Formal, tree_context(Place, Details)))
    ;   throw(error(Formal, Context))
    ).

context_details(Context, Details), var(Context) => Details = [].
context_details(details(Given), Details) => Details = Given.
context_details(tree_context(none, Given), Details) => Details = Given.
context_details(context(_, Message), Details), var(Message) => Details = [].
context_details(context(_, Message), Details) => Details = [message(Message)].
context_details(_, _) => fail.

%!  problem_error(+Problem, +Model, +NodeId:integer, +Member:integer, -Error) is det.
%
%   Error is for a problem that C++ found. NodeId is 0 if no node is to blame, and Member is 0
%   unless the agent is one of a population.

problem_error(Problem, Model, NodeId, Member, error(Formal, tree_context(Place, Details))) :-
    problem(Problem, Model, Formal, About),
    !,
    (   NodeId == 0
    ->  get_dict(name, Model, Name),
        Place = tree(Name)
    ;   node_place(Model, NodeId, Place)
    ),
    (   Member == 0
    ->  Details = About
    ;   Details = [agent(Member)|About]
    ).

problem(no_clause(Kind, Term), _, existence_error(Kind, Term), [no_clause(Kind)]).
problem(limit(Resource), _, resource_error(Resource), []).
problem(bad_plan(error(Formal, Context)), _, Formal, Details) :-
    (   subsumes_term(tree_context(place(_, _, _), _), Context)
    ->  Context = tree_context(place(_, Path, Node), Inner),
        Details = [in_plan(Path, Node)|Inner]
    ;   subsumes_term(tree_context(_, _), Context)
    ->  arg(2, Context, Details)
    ;   Details = []
    ).
problem(bad_binding(Type, Value), _, Formal, [bad_binding]) :-
    unless_unbound(Value, type_error(Type, Value), Formal).
problem(fault(bad_parameter(What, Value), _), _, Formal, []) :-
    catch(checked_parameter(What, Value), error(Formal, _), true).
problem(no_step(Node, Event), _, existence_error(custom_node, Node), [no_step(Event)]).
problem(bad_status(Status), _, Formal, [one_of([success, failure, running])]) :-
    unless_unbound(Status, domain_error(status, Status), Formal).
problem(bad_score(Score), _, Formal, [message('user_score/2 must give a number')]) :-
    unless_unbound(Score, type_error(number, Score), Formal).
problem(bad_command(Command), _, Formal, [one_of(Commands)]) :-
    Commands = [tick('Child'), halt('Child'), success, failure, running, hold],
    unless_unbound(Command, domain_error(node_command, Command), Formal).
problem(write_in_pure_hook(Key), _, permission_error(write, blackboard_variable, Key), [pure_hook]).
problem(bad_key(Key), _, Formal, []) :-
    (   ground(Key)
    ->  Formal = existence_error(blackboard_variable, Key)
    ;   Formal = instantiation_error
    ).
problem(read_only(Id), Model, permission_error(write, blackboard_variable, Name), [read_only]) :-
    variable(Model, Id, Name, _).
problem(bad_value(Id, Value), Model, Formal, [variable(Name)]) :-
    variable(Model, Id, Name, Type),
    element_type(Type, Element),
    (   right_sort(Element, Value)
    ->  Formal = domain_error(Element, Value)
    ;   unless_unbound(Value, type_error(Element, Value), Formal)
    ).
problem(bad_array(Id, Dimension, Value), Model, Formal, [variable(Name)]) :-
    variable(Model, Id, Name, Type),
    inner_type(Dimension, Type, Inner),
    unless_unbound(Value, type_error(Inner, Value), Formal).
problem(bad_length(Key, Size, Values), _, Formal, [variable(Key), one_value_each(Size)]) :-
    (   is_list(Values)
    ->  length(Values, Length),
        Formal = domain_error(population_size, Length)
    ;   is_of_type(list_or_partial_list, Values)
    ->  Formal = instantiation_error
    ;   Formal = type_error(list, Values)
    ).
problem(no_world, _, existence_error(agent, world), [message('its world has been freed')]).
problem(world_mismatch(Id, World), Model, Formal, [world(WorldName, Found)]) :-
    variable(Model, Id, Name, Type),
    get_dict(name, World, WorldName),
    get_dict(variables, World, Variables),
    (   memberchk(variable(_, Name, _, Storage, Other, _), Variables),
        Storage \== derived
    ->  Formal = domain_error(var(Name, Type), var(Name, Other)),
        Found = other_type
    ;   Formal = existence_error(blackboard_variable, Name),
        Found = missing
    ).
problem(fault(outside_type(Value), Id), Model, Formal, About) :-
    problem(bad_value(Id, Value), Model, Formal, About).
problem(fault(Fault, Id), Model, Formal, About) :-
    fault(Fault, Formal, Notes),
    (   variable(Model, Id, Name, _)
    ->  About = [variable(Name)|Notes]
    ;   About = Notes
    ).

fault(bad_argument(Domain, Value), domain_error(Domain, Value), []).
fault(past_limit(Resource), resource_error(Resource), []).
fault(no_member(Index), existence_error(member, Index), [no_member]).
fault(no_population(Form), permission_error(use, population, Form), [no_population]).
fault(not_an_integer(Float), type_error(integer, Float), []).
fault(bad_index(Index, First, Last), domain_error(between(First, Last), Index), [index]).
fault(Name, evaluation_error(Name), []) :-
    atom(Name).

unless_unbound(Culprit, Otherwise, Formal) :-
    (   var(Culprit)
    ->  Formal = instantiation_error
    ;   Formal = Otherwise
    ).

right_sort(integer, Value) :- integer(Value).
right_sort(between(_, _), Value) :- integer(Value).
right_sort(float, Value) :- number(Value).
right_sort(oneof([First|_]), Value) :- ( atom(First) -> atom(Value) ; integer(Value) ).

inner_type(0, Type, Type).
inner_type(Dimension, array(_, Element), Type) :-
    succ(Deeper, Dimension),
    inner_type(Deeper, Element, Type).

variable(Model, Id, Name, Type) :-
    get_dict(variables, Model, Variables),
    memberchk(variable(Id, Key, _, _, Type, _), Variables),
    (   Key = local(_, Name)
    ->  true
    ;   Name = Key
    ).

%!  node_place(+Model, +NodeId:integer, -Place) is det.
%
%   Place is `place(Tree, Path, Node)`: the child positions from the root down, and the node's
%   source, inside its `named/2` if it has one.

node_place(Model, Id, place(Name, Path, Node)) :-
    model{name:Name, nodes:Nodes} :< Model,
    compound_name_arguments(Table, nodes, Nodes),
    arg(Id, Table, node(_, _, _, Labels, Source)),
    (   memberchk(named(Label), Labels)
    ->  Node = named(Label, Source)
    ;   Node = Source
    ),
    path(Table, Id, [], Path).

path(Table, Id, Below, Path) :-
    arg(Id, Table, node(_, Parent, _, _, _)),
    (   Parent == 0
    ->  Path = Below
    ;   aggregate_all(count,
                      ( between(Parent, Id, Sibling),
                        arg(Sibling, Table, node(_, Parent, _, _, _))
                      ),
                      Position),
        path(Table, Parent, [Position|Below], Path)
    ).

%!  is_urgent(+Exception) is semidet.

is_urgent('$aborted').
is_urgent(unwind(_)).
is_urgent(time_limit_exceeded).
is_urgent(time_limit_exceeded(_)).
is_urgent(inference_limit_exceeded).

%!  report_lost_error(+Exception) is det.
%
%   A halt threw while an earlier exception was on its way to the caller.

report_lost_error(Exception) :-
    print_message(warning, behavior_trees(lost_error(Exception))).
