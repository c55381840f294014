:- module(bt_core_options,
          [ checked_options/4           % +Domain, +Known, +Given, -Options
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(error), [must_be/2]).

/** <module> The one checker of option lists */

%!  checked_options(+Domain:atom, +Known:list(atom), +Given:list, -Options:list) is det.
%
%   Options is Given with each `Name = Value` written as `Name(Value)`. An option whose name is not
%   among Known is an error, since ignoring a misspelt `seed` or `max_ticks` would do harm silently.
%
%   @error domain_error(Domain, Option) for an unknown option.

checked_options(Domain, Known, Given, Options) :-
    must_be(list, Given),
    maplist(checked_option(Domain, Known), Given, Options).

checked_option(Domain, Known, Given, Option) :-
    must_be(nonvar, Given),
    (   (   Given = (Name = Value)
        ;   compound(Given),
            compound_name_arguments(Given, Name, [Value])
        ),
        atom(Name),
        memberchk(Name, Known)
    ->  compound_name_arguments(Option, Name, [Value])
    ;   throw(error(domain_error(Domain, Given), tree_context(none, [one_of(Known)])))
    ).
