:- module(reference_scopes,
          [ without_scopes/4            % +Trees, +Root, -Plain, -Declarations
          ]).
:- use_module(library(apply), [foldl/5]).
:- use_module(library(lists), [member/2]).
:- use_module(library(terms), [mapsubterms/3]).

/** <module> `scope/2` for the reference interpreter: as a renaming of the variables below it */

%!  without_scopes(+Trees:list, +Root, -Plain, -Declarations:list) is det.
%
%   Trees has `tree(Name, Root, Declarations)`. Plain is Root with those trees written out, and with
%   each variable that is private to a scope under its full key.

without_scopes(Trees, Root, Plain, Declarations) :-
    phrase(plain(Trees, Root, Plain), All),
    sort(All, Declarations).

plain(Trees, insert(Name), Plain) -->
    { member(tree(Name, Root, Declarations), Trees) },
    !,
    Declarations,
    plain(Trees, Root, Plain).
plain(Trees, scope(Name, Child), x_is_y(success, success, Plain)) -->
    !,
    { without_scopes(Trees, Child, Inner, Private),
      mapsubterms(renamed(Name, Private), Inner-Private, Plain-Renamed)
    },
    Renamed.
plain(Trees, Term, Plain) -->
    { compound(Term) },
    !,
    { compound_name_arguments(Term, Name, Arguments) },
    foldl(plain(Trees), Arguments, Plains),
    { compound_name_arguments(Plain, Name, Plains) }.
plain(_, Atomic, Atomic) -->
    [].

renamed(Name, Private, Key, Name:Key) :-
    memberchk(var(Key, _, _), Private).
