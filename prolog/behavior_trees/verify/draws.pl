:- module(bt_verify_draws,
          [ with_draws_as_choices/2,    % :Choose, :Goal
            must_not_draw/1             % :Goal
          ]).
:- use_module(library(lists), [nth0/4]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(library(random), []).

/** <module> The finite draws of library(random), as choices

The predicates are wrapped on first use. A wrapper only acts in the thread that is verifying, and
leaves bad arguments to the original.
*/

:- meta_predicate
    with_draws_as_choices(2, 0),
    must_not_draw(0).

:- dynamic wrapped/0.

%!  with_draws_as_choices(:Choose, :Goal) is semidet.
%
%   Calls Goal once. A finite draw in it takes its outcome from `call(Choose, Count, Index)`, where
%   Index counts from 0.

with_draws_as_choices(Choose, Goal) :-
    with_mutex(bt_verify_draws, wrap_draws),
    (   nb_current('$bt_choose', Outer)
    ->  true
    ;   Outer = []
    ),
    b_setval('$bt_choose', Choose),
    once(Goal),
    b_setval('$bt_choose', Outer).

wrap_draws :-
    wrapped,
    !.
wrap_draws :-
    forall(draw(Head, Choose, IsFinite, Outcome),
           wrap_predicate(random:Head, bt_verify, Original,
                          (   bt_verify_draws:(chooser(Choose), IsFinite)
                          ->  bt_verify_draws:Outcome
                          ;   Original
                          ))),
    assertz(wrapped).

:- public chooser/1, offset/4, chance/3, selection/4, permutation/3.

chooser(Choose) :-
    nb_current('$bt_choose', Choose),
    Choose \== [].

% draw(-Head, -Choose, -IsFinite, -Outcome)
draw(random(L, U, R), Choose, (integer(L), integer(U), L < U), offset(Choose, L, U - L, R)).
draw(random_between(L, U, R), Choose, (integer(L), integer(U), L =< U),
     offset(Choose, L, U - L + 1, R)).
draw(maybe, Choose, true, chance(Choose, 1, 2)).
draw(maybe(P), Choose, (number(P), P >= 0, P =< 1), chance(Choose, P, 1)).
draw(maybe(K, N), Choose, (integer(K), integer(N), N > 0, between(0, N, K)), chance(Choose, K, N)).
draw(random_member(X, List), Choose, (is_list(List), List \== []), selection(Choose, X, List, _)).
draw(random_select(X, List, Rest), Choose, (is_list(List), List \== []),
     selection(Choose, X, List, Rest)).
draw(random_permutation(List, Shuffled), Choose, is_list(List),
     permutation(Choose, List, Shuffled)).

offset(Choose, Low, Size, Value) :-
    Count is Size,
    call(Choose, Count, Index),
    Value is Low + Index.

chance(Choose, Part, Whole) :-
    Part > 0,
    (   Part =:= Whole
    ->  true
    ;   call(Choose, 2, Index),
        Index =:= 0
    ).

selection(Choose, Element, List, Rest) :-
    length(List, Count),
    call(Choose, Count, Index),
    nth0(Index, List, Element, Rest).

permutation(_, [], Shuffled) :-
    !,
    Shuffled = [].
permutation(Choose, List, Shuffled) :-
    selection(Choose, First, List, Rest),
    permutation(Choose, Rest, Others),
    Shuffled = [First|Others].

%!  must_not_draw(:Goal) is semidet.
%
%   Calls Goal once.
%
%   @error unverifiable(randomness) if it used the random generator, however it ended.

must_not_draw(Goal) :-
    random_property(state(Before)),
    (   catch(Goal, Error, (must_be_undrawn(Before), throw(Error)))
    ->  must_be_undrawn(Before)
    ;   must_be_undrawn(Before),
        fail
    ).

must_be_undrawn(Before) :-
    (   random_property(state(Before))
    ->  true
    ;   throw(error(unverifiable(randomness), _))
    ).
