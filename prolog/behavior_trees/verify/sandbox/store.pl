:- module(bt_verify_store,
          [ open_facts/2,               % +Box, +Heads
            stored_clause/5,            % +Box, +Head, ?Body, -Stored, -Store
            reading_goal/4,             % +Box, +Store, +Stored, -Goal
            present_clause/3,           % +Box, +Store, ?Stored
            change_store/3,             % +Box, +Store, +Change
            take_stored/3,              % +Box, +Store, ?Stored
            retract_and_then/2,         % +Clause, :OnChange
            next_version/4,             % +Box, +Store, +Change, -Version
            erase_stored/2,             % +Box, +Reference
            about_to_change/2,          % +Box, +Store
            use_working_copy/2,         % +Box, ?Position
            use_only_working_copies/1,  % +Box
            changes_are_undone/1,       % +Box
            present_versions/3,         % +Box, +Order, -Versions
            install_versions/2,         % +Box, +Versions
            must_be_as_found/2,         % +Box, +Indicator
            publish_facts/1             % +Box
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(box,
              [ box_setting/2, box_variable/3, box_variables/2, note/2, refuse_hook/2,
                set_box_variable/3
              ]).
:- use_module(tables, [input_changes/2, input_is_replaced/2]).
:- use_module(versions,
              [copy_version/3, declare_versions/2, new_change/5, read_back/3, sorted_version/5]).

/** <module> A sandbox's copies of dynamic predicates

The copy of a clause is a fact with the body as a further argument. Hooks change only the copies, so
nothing has to be put back however a search ends, and other threads do not disturb it.

A store is `store(Position, Indicator)`. Position is that among the facts, or 0 for any other
dynamic predicate, which a tick must leave as it found it.

Each store has a *working copy*, an ordinary dynamic predicate. One of the facts is usually read
from a version of versions.pl instead, and changed by going to another version, which asserts
nothing. The variable `installed` has that version for each of the facts, or 0 while its working
copy is in use. The variable `copied` has the version that each working copy equals, or 0.
*/

:- meta_predicate retract_and_then(+, 0).

% Every tick of a search comes through here, so its arithmetic is compiled.
:- set_prolog_flag(optimise, true).

%!  open_facts(+Box, +Heads:list) is det.
%
%   Copies these predicates, which are the facts.

open_facts(Box, Heads) :-
    dynamic([ Box:'$store'/4,           % Head, Body, Stored, Store
              Box:'$fact'/4             % Position, Stored, Indicator, Order
            ]),
    once(box_setting(Box, changes(Changes))),
    set_box_variable(Box, changes, Changes),
    foldl(open_fact(Box), Heads, Versions, 1, _),
    compound_name_arguments(Installed, versions, Versions),
    set_box_variable(Box, installed, Installed),
    set_box_variable(Box, copied, Installed),
    ( box_setting(Box, purpose(replay)) -> use_only_working_copies(Box) ; true ).

open_fact(Box, Head, Version, Position, Next) :-
    new_store(Box, Head, Position, Stored, store(_, Indicator)),
    (   box_setting(Box, unordered(Indicator))
    ->  Order = sorted
    ;   Order = as_asserted
    ),
    assertz(Box:'$fact'(Position, Stored, Indicator, Order)),
    declare_versions(Box, Stored),
    read_back(Box, Position, Version),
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

%!  reading_goal(+Box, +Store, +Stored, -Goal) is det.
%
%   Goal finds Stored among the present clauses. It has further variables, and belongs in a clause.
%   Another thread has no `installed`, and reads the working copy.

reading_goal(Box, store(Position, _), Stored, Goal) :-
    (   Position > 0
    ->  once(clause(Box:'$in_version'(Stored, Version), Versioned)),
        Goal = (   nb_current(Box, Variables),
                   get_dict(installed, Variables, Installed),
                   arg(Position, Installed, Version),
                   Version > 0
               ->  Box:Versioned
               ;   Box:Stored
               )
    ;   Goal = Box:Stored
    ).

%!  present_clause(+Box, +Store, ?Stored) is nondet.
%
%   Does what the Goal of reading_goal/4 does.

present_clause(Box, store(Position, _), Stored) :-
    (   nb_current(Box, Variables),
        get_dict(installed, Variables, Installed),
        arg(Position, Installed, Version),
        Version > 0
    ->  Box:'$in_version'(Stored, Version)
    ;   Box:Stored
    ).

%!  change_store(+Box, +Store, +Change) is det.
%!  take_stored(+Box, +Store, ?Stored) is nondet.
%
%   For one of the facts. Change is assertz/1, asserta/1 or retractall/1 of a stored clause, and
%   take_stored/3 is retract/1.

change_store(Box, Store, Change) :-
    (   next_version(Box, Store, Change, _)
    ->  true
    ;   about_to_change(Box, Store),
        Box:Change
    ).

take_stored(Box, Store, Stored) :-
    (   next_version(Box, Store, retract(Stored), Before)
    ->  once(Box:'$in_version'(Stored, Before))
    ;   Store = store(Position, Indicator),
        note(Box, read(Indicator)),
        use_working_copy(Box, Position),
        retract_and_then(Box:Stored, about_to_change(Box, Store))
    ).

%!  retract_and_then(+Clause, :OnChange) is nondet.
%
%   As retract/1, which erases a clause before a constraint can object to it. OnChange is called for
%   each clause that is erased, even if the call then fails.

retract_and_then(Clause, OnChange) :-
    copy_term_nat(Clause, Plain),
    retract(Plain),
    call(OnChange),
    Clause = Plain.

%!  next_version(+Box, +Store, +Change, -Version) is semidet.
%
%   Goes on from Version to the one that Change leads to. Fails if that needs the working copy.

next_version(Box, store(Position, Indicator), Change, Version) :-
    nb_current(Box, Variables),
    get_dict(installed, Variables, Installed),
    arg(Position, Installed, Version),
    Version > 0,
    term_attvars(Change, []),
    get_dict(changes, Variables, Changes),
    (   trie_lookup(Changes, Version-Change, Next)
    ->  integer(Next)
    ;   new_change(Box, Position, Version, Change, Next)
    ),
    (   Next == Version
    ->  true
    ;   nb_setarg(Position, Installed, Next),
        ( get_dict(has_tables, Variables, true) -> input_changes(Box, Indicator) ; true )
    ).

%!  erase_stored(+Box, +Reference) is det.
%
%   As erase/1 of a clause. A reference is into a working copy, and lasts only while that is in use.

erase_stored(Box, Reference) :-
    (   clause_property(Reference, predicate(Box:Name/Arity)),
        functor(Stored, Name, Arity),
        Box:'$store'(_, _, Stored, Store),
        Store = store(Position, _),
        box_variable(Box, installed, Installed),
        \+ ( arg(Position, Installed, Version), Version > 0 )
    ->  about_to_change(Box, Store),
        erase(Reference)
    ;   refuse_hook(Box, clause_reference)
    ).

%!  about_to_change(+Box, +Store) is det.
%
%   Call before a change to the working copy.

about_to_change(Box, store(Position, Indicator)) :-
    box_variables(Box, Variables),
    (   Position > 0
    ->  use_working_copy(Box, Position),
        get_dict(copied, Variables, Copied),
        nb_setarg(Position, Copied, 0)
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

%!  use_working_copy(+Box, ?Position) is det.
%
%   Until another version is installed, this one of the facts, or each, is read from its working
%   copy. Transactions, other threads and clause references need that.

use_working_copy(Box, Position) :-
    forall(( nb_current(Box, Variables),
             variables{installed:Installed, copied:Copied} :< Variables,
             arg(Position, Installed, Version),
             Version > 0
           ),
           ( (   arg(Position, Copied, Version)
             ->  true
             ;   nb_setarg(Position, Copied, 0),
                 copy_version(Box, Position, Version),
                 nb_setarg(Position, Copied, Version)
             ),
             nb_setarg(Position, Installed, 0),
             nb_set_dict(has_working_copies, Variables, true)
           )).

%!  use_only_working_copies(+Box) is det.
%
%   From now on the working copies are always up to date, so that a trace can follow them.

use_only_working_copies(Box) :-
    set_box_variable(Box, keeps_working_copies, true),
    use_working_copy(Box, _).

%!  changes_are_undone(+Box) is det.
%
%   Call after a transaction. The tables that were made in it may rest on clauses that are gone.

changes_are_undone(Box) :-
    forall(( nb_current(Box, Variables),
             variables{has_tables:true, copied:Copied, checks:Checks} :< Variables,
             (   arg(Position, Copied, 0),
                 Box:'$fact'(Position, _, Indicator, _)
             ;   member(as_found(Indicator), Checks)
             )
           ),
           input_changes(Box, Indicator)).

%!  present_versions(+Box, +Order, -Versions:compound) is det.
%
%   Versions has the version of each of the facts. It is only valid until they next change. Order is
%   `exact`, or `any` if the clauses of an unordered predicate may be sorted.

present_versions(Box, Order, Versions) :-
    box_variables(Box, Variables),
    get_dict(installed, Variables, Installed),
    (   get_dict(has_working_copies, Variables, true)
    ->  get_dict(copied, Variables, Copied),
        duplicate_term(Installed, Versions),
        forall(arg(Position, Installed, 0),
               ( copied_version(Box, Position, Order, Copied, Version),
                 nb_setarg(Position, Versions, Version)
               ))
    ;   Versions = Installed
    ).

% A version for each order that a tick leaves would take memory for each tick, not for each state.
copied_version(Box, Position, Order, Copied, Version) :-
    (   \+ arg(Position, Copied, 0)
    ->  arg(Position, Copied, Version)
    ;   Order == any,
        Box:'$fact'(Position, Stored, _, sorted)
    ->  sorted_version(Box, Position, Stored, Box:Stored, Version)
    ;   read_back(Box, Position, Version),
        nb_setarg(Position, Copied, Version)
    ).

%!  install_versions(+Box, +Versions:compound) is det.

install_versions(Box, Versions) :-
    box_variables(Box, Variables),
    (   get_dict(has_tables, Variables, true)
    ->  forall(is_replaced(Box, Variables, Versions, Indicator), input_is_replaced(Box, Indicator))
    ;   true
    ),
    nb_set_dict(installed, Variables, Versions),
    (   get_dict(keeps_working_copies, Variables, true)
    ->  use_working_copy(Box, _)
    ;   nb_set_dict(has_working_copies, Variables, false)
    ).

is_replaced(Box, Variables, Versions, Indicator) :-
    variables{installed:Installed, copied:Copied} :< Variables,
    arg(Position, Versions, Version),
    \+ arg(Position, Installed, Version),
    \+ ( arg(Position, Installed, 0), arg(Position, Copied, Version) ),
    Box:'$fact'(Position, _, Indicator, _).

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
