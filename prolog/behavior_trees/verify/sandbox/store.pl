:- module(bt_verify_store,
          [ open_facts/2,               % +Box, +Heads
            stored_clause/5,            % +Box, +Head, ?Body, -Stored, -Store
            about_to_change/2,          % +Box, +Store
            erase_stored/2,             % +Box, +Reference
            present_versions/2,         % +Box, -Versions
            install_versions/2,         % +Box, +Versions
            must_be_as_found/2,         % +Box, +Indicator
            is_ever_changed/2,          % +Box, +Indicator
            publish_facts/1,            % +Box
            add_bytes/2,                % +Box, +Bytes
            take_new_bytes/2            % +Box, -Bytes
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(terms), [term_size/2]).
:- use_module(box,
              [ box_setting/2, box_variable/3, box_variables/2, note/2, noted/2, refuse_hook/2,
                set_box_variable/3
              ]).
:- use_module(tables, [input_changes/2, input_is_replaced/2]).

/** <module> A sandbox's copies of dynamic predicates

The copy of a clause is a fact with the body as a further argument. Hooks change only the copies, so
nothing has to be put back however a search ends, and other threads do not disturb it.

Each list of clauses that a predicate among the facts ever has is a numbered *version*. Only a
predicate that a tick has written to is read back, and only one whose version differs is installed.

A store is `store(Position, Indicator)`. Position is that among the facts, or 0 for any other
dynamic predicate, which a tick must leave as it found it.
*/

%!  open_facts(+Box, +Heads:list) is det.
%
%   Copies these predicates, which are the facts.

open_facts(Box, Heads) :-
    dynamic([ Box:'$store'/4,           % Head, Body, Stored, Store
              Box:'$fact'/4             % Position, Stored, Indicator, Order
            ]),
    foldl(open_fact(Box), Heads, Versions, 1, _),
    compound_name_arguments(Installed, versions, Versions),
    set_box_variable(Box, installed, Installed),
    set_box_variable(Box, is_changed, true),
    present_versions(Box, _).

open_fact(Box, Head, 0, Position, Next) :-
    new_store(Box, Head, Position, Stored, store(_, Indicator)),
    (   box_setting(Box, unordered(Indicator))
    ->  Order = sorted
    ;   Order = as_asserted
    ),
    assertz(Box:'$fact'(Position, Stored, Indicator, Order)),
    Next is Position + 1.

new_store(Box, Module:Head, Position, Stored, Store) :-
    Head =.. [Name|Arguments],
    length(Arguments, Arity),
    Store = store(Position, Module:Name/Arity),
    format(atom(StoredName), "clauses of ~q", [Module:Name]),
    append(Arguments, [Body], StoredArguments),
    Stored =.. [StoredName|StoredArguments],
    retractall(Box:Stored),
    forall(original_clause(Module:Head, Body), assertz(Box:Stored)),
    assertz(Box:'$store'(Module:Head, Body, Stored, Store)).

original_clause(Head, Body) :-
    current_predicate(_, Head),
    clause(Head, Body).

%!  stored_clause(+Box, +Head, ?Body, -Stored, -Store) is det.
%
%   Stored is the fact in Box that stands for `Head :- Body`. Head is qualified by the module that
%   defines it, and its predicate is copied if this is its first use.

stored_clause(Box, Module:Head, Body, Stored, Store) :-
    (   Box:'$store'(Module:Head, Body, Stored, Store)
    ->  true
    ;   functor(Head, Name, Arity),
        functor(General, Name, Arity),
        new_store(Box, Module:General, 0, _, _),
        stored_clause(Box, Module:Head, Body, Stored, Store)
    ).

%!  about_to_change(+Box, +Store) is det.

about_to_change(Box, store(Position, Indicator)) :-
    box_variables(Box, Variables),
    (   Position > 0
    ->  get_dict(installed, Variables, Installed),
        nb_setarg(Position, Installed, 0),
        nb_set_dict(is_changed, Variables, true)
    ;   get_dict(checks, Variables, Checks),
        (   memberchk(as_found(Indicator), Checks)
        ->  true
        ;   nb_set_dict(checks, Variables, [as_found(Indicator)|Checks])
        )
    ),
    (   get_dict(has_tables, Variables, true)
    ->  input_changes(Box, Indicator)
    ;   true
    ).

%!  erase_stored(+Box, +Reference) is det.
%
%   As erase/1 of a clause.

erase_stored(Box, Reference) :-
    clause_property(Reference, predicate(Module:Name/Arity)),
    functor(Stored, Name, Arity),
    (   Module == Box,
        Box:'$store'(_, _, Stored, Store)
    ->  about_to_change(Box, Store),
        erase(Reference)
    ;   refuse_hook(Box, clause_reference)
    ).

%!  present_versions(+Box, -Versions:compound) is det.
%
%   Versions has the version of each of the facts. It is only valid until they next change.

present_versions(Box, Installed) :-
    box_variable(Box, installed, Installed),
    (   box_variable(Box, is_changed, true)
    ->  box_setting(Box, versions(Trie)),
        forall(arg(Position, Installed, 0), read_back(Box, Trie, Position, Installed)),
        set_box_variable(Box, is_changed, false)
    ;   true
    ),
    !.

% A negative version stands for the same clauses in another order.
read_back(Box, Trie, Position, Installed) :-
    Box:'$fact'(Position, Stored, Indicator, Order),
    !,
    findall(Stored, Box:Stored, Asserted),
    (   Order == sorted
    ->  canonical_order(Asserted, Clauses)
    ;   Clauses = Asserted
    ),
    (   trie_lookup(Trie, Position-Clauses, Version)
    ->  true
    ;   new_version(Box, Trie, Position-Clauses, Indicator, Version)
    ),
    (   Clauses == Asserted
    ->  nb_setarg(Position, Installed, Version)
    ;   Shuffled is -Version,
        nb_setarg(Position, Installed, Shuffled)
    ).

% Variables compare by their address, so clauses that have any are sorted by a numbered copy.
canonical_order(Clauses, Sorted) :-
    (   ground(Clauses)
    ->  msort(Clauses, Sorted)
    ;   findall(Key-Clause,
                ( member(Clause, Clauses), copy_term(Clause, Key), numbervars(Key, 0, _) ),
                Pairs),
        keysort(Pairs, ByKey),
        maplist(arg(2), ByKey, Sorted)
    ).

% The trie maps both ways. Unlike a clause, it outlasts a snapshot/1 in the environment.
new_version(Box, Trie, Position-Clauses, Indicator, Version) :-
    trie_property(Trie, value_count(Count)),
    Version is Count + 1,
    trie_insert(Trie, Position-Clauses, Version),
    trie_insert(Trie, Version, clauses(Clauses)),
    (   noted(Box, has_version(Indicator))
    ->  note(Box, has_second_version(Indicator))
    ;   note(Box, has_version(Indicator))
    ),
    term_size(Clauses, Cells),
    add_bytes(Box, 256 + 64 * Cells).

%!  add_bytes(+Box, +Bytes:evaluable) is det.
%!  take_new_bytes(+Box, -Bytes) is det.
%
%   Bytes estimates the memory that the search has taken in Prolog since it last asked.

add_bytes(Box, More) :-
    box_variable(Box, bytes, Bytes0),
    Bytes is Bytes0 + More,
    set_box_variable(Box, bytes, Bytes).

take_new_bytes(Box, Bytes) :-
    box_variable(Box, bytes, Bytes),
    (   Bytes == 0
    ->  true
    ;   set_box_variable(Box, bytes, 0)
    ).

%!  is_ever_changed(+Box, +Indicator) is semidet.

is_ever_changed(Box, Indicator) :-
    noted(Box, has_second_version(Indicator)).

%!  install_versions(+Box, +Versions:compound) is det.

install_versions(Box, Versions) :-
    box_variable(Box, installed, Installed),
    (   Installed == Versions
    ->  true
    ;   once(box_setting(Box, versions(Trie))),
        forall(( arg(Position, Versions, Version), \+ arg(Position, Installed, Version) ),
               install(Box, Trie, Position, Version, Installed)),
        set_box_variable(Box, is_changed, false)
    ).

install(Box, Trie, Position, Version, Installed) :-
    Box:'$fact'(Position, Stored, Indicator, _),
    Number is abs(Version),
    trie_lookup(Trie, Number, clauses(Clauses)),
    !,
    retractall(Box:Stored),
    add_clauses(Clauses, Box),
    nb_setarg(Position, Installed, Number),
    (   box_variable(Box, has_tables, true)
    ->  input_is_replaced(Box, Indicator)
    ;   true
    ).

add_clauses([], _).
add_clauses([Clause|Clauses], Box) :-
    assertz(Box:Clause),
    add_clauses(Clauses, Box).

%!  must_be_as_found(+Box, +Indicator) is det.
%
%   Refuses the hook unless the copy of this predicate has the clauses of the original. A library's
%   own predicate, such as a cache, may change, and is named in a warning.

must_be_as_found(Box, Indicator) :-
    (   Box:'$store'(Head, Body, Stored, store(_, Indicator)),
        findall(Stored, Box:Stored, Copied),
        findall(Stored, original_clause(Head, Body), Original),
        Copied \=@= Original
    ->  Indicator = Module:_,
        (   module_property(Module, class(library))
        ->  note(Box, outside(Indicator))
        ;   refuse_hook(Box, undeclared_predicate(Indicator))
        )
    ;   true
    ).

%!  publish_facts(+Box) is det.
%
%   Makes the originals of the facts equal to their copies, and keeps the clauses that can stay.

publish_facts(Box) :-
    forall(( Box:'$store'(Head, Body, Stored, store(Position, _)), Position > 0 ),
           ( findall(Head-Body, Box:Stored, Wanted),
             findall(Reference-(Head-Body), clause(Head, Body, Reference), Present),
             foldl(keep_or_erase, Present, Wanted, Missing),
             maplist(add_original, Missing)
           )).

keep_or_erase(Reference-Clause, Wanted, Rest) :-
    (   Wanted = [Next|Rest],
        Next =@= Clause
    ->  true
    ;   erase(Reference),
        Rest = Wanted
    ).

add_original((Module:Head)-Body) :-
    assertz(Module:(Head :- Body)).
