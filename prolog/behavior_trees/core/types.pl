:- module(bt_core_types,
          [ checked_type/3,             % +Written, :Evaluate, -Type
            element_type/2,             % +Type, -Element
            element_count/2,            % +Type, -Count
            type_symbols/2,             % +Type, -Atoms
            must_be_int64/1             % @Term
          ]).
:- use_module(limits, [within_limit/2]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(error), [domain_error/2, must_be/2]).

/** <module> The types of blackboard variables */

:- meta_predicate checked_type(+, 2, -).

%!  checked_type(+Written, :Evaluate, -Type) is det.
%
%   In Type the bounds and sizes are integers, which call(Evaluate, Expression, Integer) gives.

checked_type(Written, Evaluate, Type) :-
    type(Written, Evaluate, 0, Type),
    element_count(Type, Count),
    within_limit(array_elements, Count).

type(Written, _, _, _), \+ ground(Written) =>
    must_be(ground, Written).
type(Written, _, _, Type), memberchk(Written, [boolean, integer, float, any]) =>
    Type = Written.
type(between(Low0, High0), Evaluate, _, Type) =>
    call(Evaluate, Low0, Low),
    call(Evaluate, High0, High),
    Type = between(Low, High),
    require(Low =< High, Type).
type(oneof(Values), _, _, Type) =>
    Type = oneof(Values),
    must_be(list, Values),
    require(Values = [First|_], Type),
    (   integer(First)
    ->  maplist(must_be_int64, Values)
    ;   must_be(list(atom), Values)
    ).
type(array(Size0, Element0), Evaluate, Outer, Type) =>
    Dimensions is Outer + 1,
    within_limit(array_dimensions, Dimensions),
    call(Evaluate, Size0, Size),
    must_be(positive_integer, Size),
    type(Element0, Evaluate, Dimensions, Element),
    Type = array(Size, Element).
type(Written, _, _, _) =>
    Types = [boolean, between('Low', 'High'), oneof('Atoms'), integer, float,
             array('Size', 'Type'), any],
    throw(error(domain_error(blackboard_type, Written), details([one_of(Types)]))).

require(Goal, Type) :-
    (   Goal
    ->  true
    ;   domain_error(non_empty_type, Type)
    ).

%!  must_be_int64(@Term) is det.

must_be_int64(Term) :-
    must_be(integer, Term),
    (   between(-0x8000_0000_0000_0000, 0x7fff_ffff_ffff_ffff, Term)
    ->  true
    ;   domain_error(int64, Term)
    ).

%!  element_type(+Type, -Element) is det.
%
%   Element is the type of the scalars in Type, which is Type itself unless that is an array.

element_type(array(_, Inner), Element) => element_type(Inner, Element).
element_type(Type, Element) => Element = Type.

%!  element_count(+Type, -Count:integer) is det.

element_count(array(Size, Inner), Count) => element_count(Inner, Each), Count is Size * Each.
element_count(_, Count) => Count = 1.

%!  type_symbols(+Type, -Atoms:ordset) is det.

type_symbols(Type, Atoms) :-
    (   element_type(Type, oneof([First|Rest])),
        atom(First)
    ->  sort([First|Rest], Atoms)
    ;   Atoms = []
    ).
