:- module(bt_btcpp_blackboard,
          [ meet_needs/4                % +Needs, +Given, +Role, -Declarations
          ]).
:- use_module(library(apply), [convlist/3, foldl/5, maplist/2]).
:- use_module(library(assoc),
              [assoc_to_list/2, empty_assoc/1, get_assoc/3, list_to_assoc/2, put_assoc/4]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(expressions, [script_leaf/4, start_value/3]).
:- use_module(ports, [watch_key/2]).
:- use_module(problems, [refuse/2]).
:- use_module(types, [key_types/3]).

/** <module> Declare the blackboard of an imported tree, and fill in the leaves that use it

A need is one of:

  | script(Statements, Use, At, Leaf) | Leaf is to `run` or `test` Statements |
  | flag(Use, Leaf)        | Leaf is to `raise` or `take` the flag that stands for SKIPPED |
  | initial(Key, Text, At) | a literal given to a sub-tree |
  | shared(Key)            | a port refers to Key, so that hooks may read and write it |
*/

%!  meet_needs(+Needs, +Given, +Role, -Declarations) is det.
%
%   Binds the leaves in Needs. Declarations are those that the tree needs beside the ones Given
%   by the user. There are none if ports alone use the blackboard, which then takes any key. Role
%   is `main`, or `other` for a tree whose inputs may be left open.

meet_needs(Needs0, Given, Role, Declarations) :-
    (   Given == [],
        forall(member(Need, Needs0), Need = shared(_))
    ->  Declarations = []
    ;   key_types(Needs0, Given, Types),
        convlist(declared_key, Given, Declared0),
        as_assoc(Declared0, Declared),
        (   Role == main
        ->  check_known(Needs0, Types, Declared)
        ;   true
        ),
        empty_assoc(None),
        foldl(number_watcher, Needs0, Needs, None, Watches),
        maplist(bind_leaf(Types, Watches), Needs),
        findall(Key-[Text], member(initial(Key, Text, _), Needs), Literals),
        list_to_assoc(Literals, Starts),
        findall(Declaration,
                declaration(Needs, Types, Declared, Starts, Watches, Declaration),
                Declarations)
    ).

declared_key(Declaration, Key-declared) :-
    compound(Declaration),
    arg(1, Declaration, Key).

as_assoc(Pairs, Assoc) :-
    sort(1, @<, Pairs, Distinct),
    list_to_assoc(Distinct, Assoc).

% A name that nothing writes and nothing gives a type is most likely an enumerator from C++.
check_known(Needs, Types, Declared) :-
    findall(Key-written, (member(Need, Needs), accounts_for(Need, Key)), Pairs),
    as_assoc(Pairs, Written),
    (   member(script(Statements, _, At, _), Needs),
        \+ ( Statements = [Only], supplied(Only) ),
        sub_term(key(Key), Statements),
        get_assoc(Key, Types, unknown),
        \+ get_assoc(Key, Written, _),
        \+ get_assoc(Key, Declared, _)
    ->  refuse(untyped(Key), At)
    ;   true
    ).

supplied(matches(_, _)).
supplied(copy(_, _)).
supplied(unset(_)).
supplied(updated(_)).

accounts_for(shared(Key), Key).
accounts_for(initial(Key, _, _), Key).
accounts_for(script(Statements, _, _, _), Key) :-
    sub_term(Part, Statements),
    (   Part = assign(key(Key), _)
    ;   Part = copy(key(Key), _)
    ;   Part = infix(_, A, B),
        member(key(Key)-text(_), [A-B, B-A])
    ).

number_watcher(script([updated(key(Key))], Use, At, Leaf),
               script([watch(Key, Position, Seen)], Use, At, Leaf), Watches0, Watches) :-
    !,
    (   get_assoc(Key, Watches0, watch(Unseen, Count))
    ->  Position is Count + 1
    ;   watch_key(Key, Unseen),
        Position = 1
    ),
    atomic_list_concat([Key, '::seen', Position], Seen),
    put_assoc(Key, Watches0, watch(Unseen, Position), Watches).
number_watcher(Need, Need, Watches, Watches).

bind_leaf(Types, Watches, script(Statements, Use, At, Leaf)) :-
    !,
    once(script_leaf(Statements, Use, context(Types, Watches, At), Leaf)).
bind_leaf(_, _, flag(raise, update(['::skipped' := true]))) :-
    !.
bind_leaf(_, _, flag(take, update([let('::was', '::skipped'), '::skipped' := false],
                                  ('::was' -> success ; failure)))) :-
    !.
bind_leaf(_, _, _).

declaration(_, Types, Declared, Starts, _, var(Key, Type, Start)) :-
    assoc_to_list(Types, Pairs),
    member(Key-_, Pairs),
    \+ get_assoc(Key, Declared, _),
    storage(Key, Types, Starts, Type, Start).
declaration(Needs, Types, _, Starts, _, var(Seen, Type, Start)) :-
    member(script([watch(Key, _, Seen)], _, _, _), Needs),
    storage(Key, Types, Starts, Type, Start).
declaration(_, _, _, Starts, Watches, var(Unseen, array(Count, boolean), Written)) :-
    assoc_to_list(Watches, Pairs),
    member(Key-watch(Unseen, Count), Pairs),
    (   get_assoc(Key, Starts, _)
    ->  Written = true
    ;   Written = false
    ).
declaration(Needs, _, _, _, _, transient('::skipped', boolean, false)) :-
    memberchk(flag(_, _), Needs).

storage(Key, Types, Starts, Type, Start) :-
    get_assoc(Key, Types, Inferred),
    (   get_assoc(Key, Starts, Written)
    ->  true
    ;   Written = []
    ),
    start_value(Inferred, Written, Start),
    (   memberchk(Inferred, [text, unknown])
    ->  Type = any
    ;   Type = Inferred
    ).
