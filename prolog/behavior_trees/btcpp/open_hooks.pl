:- module(bt_btcpp_open_hooks, []).
:- use_module(library(apply), [include/3]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(ordsets), [ord_intersection/3, ord_memberchk/2, ord_subtract/3, ord_union/3]).
:- use_module(script, [written_key/2]).
:- use_module(sources, [source_document/3]).

/** <module> Keep a proof from overlooking what the leaves of an imported tree write

A proof that leaves hooks open assumes that they write nothing. That does no harm as long as nothing
in the proof reads what they write. The library's own leaves surely write, so that is an error. A
port may be only an input, so that is a warning. If a node model says that it is one, the warning is
given only if nothing else ever changes the key.
*/

:- multifile bt_extension:check_open_hooks/2.

bt_extension:check_open_hooks(Model, Specifications) :-
    keys(script_writes, Model, Written),
    keys(has_port, Model, Ported),
    Written-Ported \== []-[],
    model{nodes:Nodes, variables:Variables, environment_update:Update} :< Model,
    variables_in(load, Nodes-Variables-Update, Variables, Loaded),
    findall(Name, ( sub_term(Name, Specifications), atom(Name) ; member(Name, Loaded) ), Names),
    sort(Names, Read),
    (   ord_intersection(Written, Read, [Key|_])
    ->  throw(error(domain_error(verifiable, script_writes(Key)), btcpp_script))
    ;   doubtful_keys(Model, Doubtful),
        ord_intersection(Doubtful, Read, Both),
        include(is_stored(Variables), Both, Fixed),
        Fixed \== [],
        print_message(warning, btcpp_fixed_keys(Fixed))
    ).

% These are the outputs that the environment does not write, and the ports of actions that nothing
% writes.
doubtful_keys(Model, Doubtful) :-
    model{nodes:Nodes, variables:Variables, environment_update:Update} :< Model,
    node_models(Model, Models),
    keys(may_write(Models), Model, Outputs),
    variables_in(assign, Update, Variables, Modelled),
    ord_subtract(Outputs, Modelled, Overlooked),
    keys(has_action_port, Model, OfActions),
    variables_in(assign, Nodes-Update, Variables, Changed),
    ord_subtract(OfActions, Changed, Unchanged),
    ord_union(Overlooked, Unchanged, Doubtful).

keys(Relation, Model, Keys) :-
    get_dict(nodes, Model, Nodes),
    findall(Key,
            ( member(node(_, _, Kind, _, _), Nodes), call(Relation, Kind, Key) ),
            Found),
    sort(Found, Keys).

script_writes(action(Leaf), Key), subsumes_term(btcpp(script(_, _, _)), Leaf) =>
    written_key(Leaf, Key).
script_writes(action(btcpp(pop(_, Ports))), Key) =>
    memberchk(value={Key}, Ports).
script_writes(_, _) =>
    fail.

has_port(Kind, Key) :-
    port(Kind, _, _, Key).

has_action_port(Kind, Key) :-
    Kind = action(_),
    has_port(Kind, Key).

% A port that no model describes is taken for an output, except on a condition.
may_write(Models, Kind, Key) :-
    port(Kind, Type, Name, Key),
    (   get_assoc(Type, Models, model(_, Ports)),
        member(element(Direction, Attributes, _), Ports),
        memberchk(name=Name, Attributes)
    ->  Direction \== input_port
    ;   Kind \= condition(_)
    ).

port(Kind, Type, Name, Key) :-
    ground(Kind),
    open_node(Kind, Node),
    compound(Node),
    compound_name_arguments(Node, Type, [Ports]),
    is_list(Ports),
    member(Name={Key}, Ports).

open_node(action(Node), Node).
open_node(condition(Node), Node).
open_node(action(btcpp(nav2(pass_goals(Ports)))), 'GoalUpdater'(Ports)).
open_node(custom('left open'(Settings)), Node) :-
    memberchk(node=Node, Settings).

node_models(Model, Models) :-
    get_dict(name, Model, Tree),
    (   source_document(Tree, document(_, _, Found, _), _)
    ->  Models = Found
    ;   empty_assoc(Models)
    ).

% Keys are the variables that an instruction of this Name in Code works on.
variables_in(Name, Code, Variables, Keys) :-
    findall(Id,
            ( sub_term(Part, Code), compound(Part), compound_name_arguments(Part, Name, [Id|_]) ),
            Found),
    sort(Found, Ids),
    findall(Key, ( member(variable(Id, Key, _, _, _, _), Variables), ord_memberchk(Id, Ids) ), All),
    sort(All, Keys).

is_stored(Variables, Key) :-
    memberchk(variable(_, Key, blackboard, persistent, _, _), Variables).
