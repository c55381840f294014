:- module(bt_btcpp_open_hooks, []).
:- use_module(library(apply), [include/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(ordsets), [ord_intersection/3, ord_memberchk/2, ord_subtract/3]).
:- use_module(script, [written_key/2]).

/** <module> Keep a proof from overlooking what the leaves of an imported tree write

A proof that leaves hooks open assumes that they write nothing. That does no harm as long as nothing
in the proof reads what they write. The library's own leaves surely write, so that is an error. A
port may be only an input, so that is a warning, given if nothing else ever changes the key.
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
    ;   variables_in(assign, Nodes-Update, Variables, Changed),
        ord_intersection(Ported, Read, Both),
        ord_subtract(Both, Changed, Unchanged),
        include(is_stored(Variables), Unchanged, Fixed),
        Fixed \== [],
        print_message(warning, btcpp_fixed_keys(Fixed))
    ).

keys(Relation, Model, Keys) :-
    get_dict(nodes, Model, Nodes),
    findall(Key,
            ( member(node(_, _, action(Leaf), _, _), Nodes), call(Relation, Leaf, Key) ),
            Found),
    sort(Found, Keys).

script_writes(Leaf, Key), subsumes_term(btcpp(script(_, _, _)), Leaf) =>
    written_key(Leaf, Key).
script_writes(btcpp(pop(_, Ports)), Key) =>
    memberchk(value={Key}, Ports).
script_writes(_, _) =>
    fail.

has_port(Leaf, Key) :-
    ground(Leaf),
    compound(Leaf),
    compound_name_arguments(Leaf, _, [Ports]),
    is_list(Ports),
    member(_={Key}, Ports).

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
