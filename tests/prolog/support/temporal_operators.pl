:- module(temporal_operators,
          [ temporal/2                  % +Logic, -Shape
          ]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(random), [maybe/0, random_member/2]).

/** <module> The temporal operators of random formulas */

%!  temporal(+Logic, -Shape) is multi.
%
%   Shape is an operator of `ctl` or `ltl`, with unbound operands. Its bounds are drawn at random.

temporal(ctl, Shape) :-
    member(Shape, [ax(_), ex(_), af(_), ef(_), ag(_), eg(_), au(_, _), eu(_, _)]).
temporal(ltl, Shape) :-
    member(Shape, [next(_), previous(_), weak_previous(_), always(_), eventually(_)]).
temporal(ltl, Shape) :-
    member(Name-Operands, [ eventually-[_], always-[_], until-[_, _], release-[_, _], once-[_],
                            historically-[_], since-[_, _], triggered-[_, _]
                          ]),
    (   maybe
    ->  Bounds = []
    ;   random_member(Bounds, [[0, 0], [0, 1], [0, 3], [1, 2], [2, 2], [1, inf], [2, inf]])
    ),
    append(Bounds, Operands, Arguments),
    Shape =.. [Name|Arguments].
