:- module(bt_core_space,
          [ tree_space/2,               % +OptionLists, -Space
            space_source/3              % +OptionLists, +Scope, -Source
          ]).
:- use_module(declarations, [constant_value/3]).
:- use_module(scope, [scope_entry/3]).
:- use_module(library(error), [domain_error/2, existence_error/2, must_be/2]).
:- use_module(library(lists), [member/2]).

/** <module> The option space/1, which says where the members of a population are */

%!  tree_space(+OptionLists:list(list), -Space) is semidet.
%
%   A member has one place. So the outermost tree's option counts, and none that is in a scope.

tree_space(OptionLists, Space) :-
    member(Options, OptionLists),
    Options \= [in_scope(_)|_],
    memberchk(space(Space), Options),
    !.

%!  space_source(+OptionLists:list(list), +Scope, -Source) is det.
%
%   Source is `none`, or `space(XId, Width, YId, Height)` with lengths of 0 for a plane.

space_source(OptionLists, Scope, Source) :-
    (   tree_space(OptionLists, Space)
    ->  must_be(ground, Space),
        axes(Space, Scope, X-Width, Y-Height),
        coordinate(Scope, X, XId),
        coordinate(Scope, Y, YId),
        Source = space(XId, Width, YId, Height)
    ;   Source = none
    ).

axes(plane(X, Y), _, Across, Down) =>
    Across = X-0.0,
    Down = Y-0.0.
axes(torus(X, Y, Width, Height), Scope, Across, Down) =>
    axis(Scope, X, Width, Across),
    axis(Scope, Y, Height, Down).
axes(Space, _, _, _) =>
    Forms = [plane('X', 'Y'), torus('X', 'Y', 'Width', 'Height')],
    throw(error(domain_error(space, Space), details([one_of(Forms)]))).

axis(Scope, Name, Expression, Name-Length) :-
    constant_value(Scope, Expression, Number),
    must_be(number, Number),
    (   Number > 1.0e-100,
        Number < 1.0e100
    ->  Length is float(Number)
    ;   domain_error(length_of_torus, Number)
    ).

coordinate(Scope, Name, Id) :-
    must_be(atom, Name),
    (   scope_entry(Scope, Name, variable(variable(Id, _, Side, persistent, Type, _))),
        Side \== shared,
        memberchk(Type, [integer, float, between(_, _)])
    ->  true
    ;   scope_entry(Scope, Name, _)
    ->  throw(error(domain_error(coordinate, Name), details([coordinate])))
    ;   existence_error(blackboard_variable, Name)
    ).
