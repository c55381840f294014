:- module(bt_btcpp_blackboard,
          [ meet_needs/4,               % +Needs, +Given, +Typing, -Declarations
            name_warnings/3,            % +Needs, +Given, -Warnings
            uses_constants/2            % +Needs, +Constants
          ]).
:- use_module(library(apply), [convlist/3, foldl/5, maplist/2, maplist/3]).
:- use_module(library(assoc),
              [assoc_to_list/2, empty_assoc/1, get_assoc/3, list_to_assoc/2, put_assoc/4]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module(dynamic_scripts, [dynamic_leaf/4]).
:- use_module(expressions, [script_leaf/4, start_value/3]).
:- use_module(ports, [watch_key/2]).
:- use_module(script, [written_key/2]).
:- use_module(types, [key_types/5]).
:- use_module(values, [text_number/2]).

/** <module> Declare the blackboard of an imported tree, and fill in the leaves that use it

A need is one of:

  | script(Statements, Use, At, Leaf) | Leaf is to `run` or `test` Statements |
  | flag(Use, Leaf)        | Leaf is to `raise` or `take` the flag that stands for SKIPPED |
  | initial(Key, Text, At) | a literal given to a sub-tree |
  | shared(Key)            | a port refers to Key, so that hooks may read and write it |
*/

%!  meet_needs(+Needs, +Given, +Typing, -Declarations) is det.
%
%   Binds the leaves in Needs. Declarations are those that the tree needs beside the ones Given
%   by the user. There are none if ports alone use the blackboard, which then takes any key. For
%   Typing see types.pl.

meet_needs(Needs, [], _, []) :-
    forall(member(Need, Needs), Need = shared(_)),
    !.
meet_needs(Needs0, Given, Typing, Declarations) :-
    enumerators(Given, Enumerators),
    globalise(Enumerators, Needs0, Needs1),
    key_types(Needs1, Given, Typing, Types, Dynamic),
    maplist(bind_dynamic(Enumerators), Dynamic),
    empty_assoc(None),
    foldl(number_watcher, Needs1, Needs, None, Watches),
    maplist(bind_leaf(context{types:Types, watches:Watches, enumerators:Enumerators}), Needs),
    key_set(Key, sub_term(key(Key), Dynamic), Untyped),
    convlist(literal(Untyped), Needs, Literals),
    list_to_assoc(Literals, Starts),
    declared_keys(Given, Declared),
    findall(Declaration,
            declaration(Needs, Types, Declared, Starts, Watches, Declaration),
            Declarations).

:- meta_predicate key_set(?, 0, -).

key_set(Key, Goal, Set) :-
    findall(Key-true, Goal, Pairs),
    sort(Pairs, Distinct),
    list_to_assoc(Distinct, Set).

declared_keys(Given, Declared) :-
    key_set(Key, (member(Declaration, Given), arg(1, Declaration, Key)), Declared).

written_keys(Needs, Written) :-
    key_set(Key, (member(Need, Needs), writes(Need, Key)), Written).

writes(shared(Key), Key).
writes(initial(Key, _, _), Key).
writes(script(Statements, _, _, _), Key) :-
    written_key(Statements, Key).

% A sub-tree gets a literal as a number if it reads as one.
literal(Untyped, initial(Key, Text, _), Key-[Start]) :-
    (   get_assoc(Key, Untyped, _),
        text_number(Text, Number)
    ->  Start = Number
    ;   Start = Text
    ).

enumerators(Declarations, Enumerators) :-
    findall(Name-Value, (member(const(Name, Value), Declarations), integer(Value)), Enumerators).

% The name in the script, without the prefix of its sub-tree.
written_name(Key, Name) :-
    atomic_list_concat(Parts, /, Key),
    last(Parts, Name).

% An enumerator is known in every sub-tree that has no entry of that name.
globalise([], Needs, Needs) :-
    !.
globalise(Enumerators, Needs0, Needs) :-
    written_keys(Needs0, Written),
    maplist(globalise_need(Enumerators, Written), Needs0, Needs).

globalise_need(Enumerators, Written, Need0, Need) :-
    (   Need0 = script(Statements0, Use, At, Leaf)
    ->  mapsubterms(enumerator(Enumerators, Written), Statements0, Statements),
        Need = script(Statements, Use, At, Leaf)
    ;   Need = Need0
    ).

enumerator(Enumerators, Written, key(Key), key(Name)) :-
    \+ get_assoc(Key, Written, _),
    written_name(Key, Name),
    memberchk(Name-_, Enumerators).

%!  uses_constants(+Needs, +Constants) is semidet.
%
%   A script or a Switch names one of Constants, a list of const/2.

uses_constants(Needs, Constants) :-
    Constants \== [],
    member(script(Statements, _, _, _), Needs),
    sub_term(Part, Statements),
    memberchk(Part, [key(Key), loose(Key), text(Key)]),
    written_name(Key, Name),
    memberchk(const(Name, _), Constants),
    !.

%!  name_warnings(+Needs, +Given, -Warnings) is det.
%
%   Warnings has one for each name in capitals that a script reads, and that nothing writes or
%   declares. It is surely an enumerator that the C++ program registers.

name_warnings(Needs, Given, Warnings) :-
    findall(Name-(Key-At),
            ( member(script(Statements, _, At, _), Needs),
              sub_term(key(Key), Statements),
              written_name(Key, Name),
              upcase_atom(Name, Name),
              \+ downcase_atom(Name, Name)
            ),
            Capitals),
    (   Capitals == []
    ->  Warnings = []
    ;   written_keys(Needs, Written),
        declared_keys(Given, Declared),
        findall(Name-warning(enumerator(Name), At),
                ( member(Name-(Key-At), Capitals),
                  \+ get_assoc(Key, Written, _),
                  \+ get_assoc(Name, Declared, _)
                ),
                Found),
        sort(1, @<, Found, Distinct),
        findall(Warning, member(_-Warning, Distinct), Warnings)
    ).

bind_dynamic(Enumerators, script(Statements, Use, _, Leaf)) :-
    dynamic_leaf(Statements, Use, Enumerators, Leaf).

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

bind_leaf(Context, script(Statements, Use, _, Leaf)), var(Leaf) =>
    once(script_leaf(Statements, Use, Context, Leaf)).
bind_leaf(_, flag(raise, Leaf)) =>
    Leaf = update(['::skipped' := true]).
bind_leaf(_, flag(take, Leaf)) =>
    Leaf = update([let('::was', '::skipped'), '::skipped' := false],
                  ('::was' -> success ; failure)).
bind_leaf(_, _) =>
    true.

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
