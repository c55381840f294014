:- module(bt_verify_versions,
          [ declare_versions/2,         % +Box, +Stored
            read_back/3,                % +Box, +Position, -Version
            copy_version/3,             % +Box, +Position, +Version
            new_change/5,               % +Box, +Position, +Version, +Change, -Next
            canonical_version/4,        % +Box, +Position, +Version, -Canonical
            sorted_version/5            % +Box, +Position, +Stored, +Goal, -Version
          ]).
:- use_module(library(apply), [include/3, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(terms), [term_size/2]).
:- use_module(box, [add_bytes/2, box_setting/2, box_variable/3, note/2]).

/** <module> The lists of clauses that the facts have had, and the changes that lead between them

Each list that one of the facts has had is a numbered *version*, whose clauses stay in the box until
the search ends. A search makes the same few changes again and again, so the version that a change
leads to is remembered.
*/

% A predicate with a new version in nearly every state gains nothing from that. So it may copy this
% many clauses to work out changes, and makes any further ones in its working copy.
most_copied_clauses(50_000).

%!  declare_versions(+Box, +Stored) is det.
%
%   Defines `'$in_version'(Stored, Version)` in Box for the most general Stored.

declare_versions(Box, Stored) :-
    versioned(Stored, Version, Versioned),
    retractall(Box:Versioned),
    assertz(Box:('$in_version'(Stored, Version) :- Versioned)).

versioned(Stored, Version, Versioned) :-
    Stored =.. [Name|Arguments],
    atom_concat('versions of ', Name, Other),
    Versioned =.. [Other, Version|Arguments].

%!  read_back(+Box, +Position, -Version) is det.
%!  copy_version(+Box, +Position, +Version) is det.
%
%   From the working copy of one of the facts to a version, and back.

read_back(Box, Position, Version) :-
    once(Box:'$fact'(Position, Stored, _, _)),
    findall(Stored, Box:Stored, Clauses),
    version(Box, Position, Clauses, Version).

copy_version(Box, Position, Version) :-
    once(Box:'$fact'(Position, Stored, _, _)),
    retractall(Box:Stored),
    forall(Box:'$in_version'(Stored, Version), assertz(Box:Stored)).

version(Box, Position, Clauses, Version) :-
    once(box_setting(Box, versions(Trie))),
    (   trie_lookup(Trie, Position-Clauses, Known)
    ->  Version = Known
    ;   sig_atomic(new_version(Box, Trie, Position, Clauses, Version))
    ).

new_version(Box, Trie, Position, Clauses, Version) :-
    trie_property(Trie, value_count(Count)),
    Version is Count + 1,
    trie_insert(Trie, Position-Clauses, Version),
    once(Box:'$fact'(Position, Stored, _, _)),
    versioned(Stored, Version, Versioned),
    forall(member(Stored, Clauses), assertz(Box:Versioned)),
    term_size(Clauses, Cells),
    add_bytes(Box, 256 + 96 * Cells).

%!  new_change(+Box, +Position, +Version, +Change, -Next) is semidet.
%
%   Change is assertz/1, asserta/1, retractall/1 or retract/1 of a stored clause. From now on the
%   trie `changes` maps `Version-Change` to Next. Fails if the change has to be made in the working
%   copy, as a retract/1 with several solutions has.

new_change(Box, Position, Version, Change, Next) :-
    box_variable(Box, changes, Trie),
    ( trie_lookup(Trie, Position, Copied) -> true ; Copied = 0 ),
    most_copied_clauses(Most),
    Copied < Most,
    acyclic_term(Change),
    once(Box:'$fact'(Position, Stored, Indicator, _)),
    ( Change = retract(_) -> note(Box, read(Indicator)) ; true ),
    findall(Stored, Box:'$in_version'(Stored, Version), Clauses),
    (   changed_clauses(Change, Clauses, Changed)
    ->  version(Box, Position, Changed, Next)
    ;   Next = several
    ),
    trie_insert(Trie, Version-Change, Next),
    length([_|Clauses], Count),
    Total is Copied + Count,
    trie_update(Trie, Position, Total),
    term_size(Change, Cells),
    add_bytes(Box, 64 * Cells),
    integer(Next).

changed_clauses(asserta(Stored), Clauses, [Stored|Clauses]).
changed_clauses(assertz(Stored), Clauses, Changed) :-
    append(Clauses, [Stored], Changed).
changed_clauses(retractall(Stored), Clauses, Changed) :-
    include(\=(Stored), Clauses, Changed).
changed_clauses(retract(Stored), Clauses, Changed) :-
    partition(\=(Stored), Clauses, Changed, Taken),
    Taken \= [_, _|_].

%!  canonical_version(+Box, +Position, +Version, -Canonical) is det.
%
%   Canonical has the same clauses, in the standard order if the predicate is unordered.

canonical_version(Box, Position, Version, Canonical) :-
    (   Box:'$fact'(Position, Stored, _, sorted)
    ->  box_variable(Box, changes, Trie),
        (   trie_lookup(Trie, Version-sort, Known)
        ->  Canonical = Known
        ;   sorted_version(Box, Position, Stored, Box:'$in_version'(Stored, Version), Canonical),
            trie_insert(Trie, Version-sort, Canonical)
        )
    ;   Canonical = Version
    ).

%!  sorted_version(+Box, +Position, +Stored, +Goal, -Version) is det.
%
%   Version has each Stored that the qualified Goal finds, in the standard order.

sorted_version(Box, Position, Stored, Module:Goal, Version) :-
    findall(Stored, Module:Goal, Clauses),
    canonical_order(Clauses, Sorted),
    version(Box, Position, Sorted, Version).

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
