:- module(bt_verify_draws,
          [ draw_model/3,               % +Goal, +Box, -Safe
            unseen_draw/1,              % +Box
            must_not_draw/1             % :Goal
          ]).
:- use_module(library(lists), [nth0/3, nth0/4]).
:- use_module(library(random), []).
:- use_module('../foreign', [draw/2]).
:- use_module('../messages', [refuse/1]).
:- use_module(box, [box_setting/2, refuse_hook/2, set_box_variable/3]).

/** <module> The finite draws of library(random), as choices of the search
*/

:- meta_predicate must_not_draw(0).

% Every draw of a search comes through here, so its arithmetic is compiled.
:- set_prolog_flag(optimise, true).

%!  draw_model(+Goal, +Box, -Safe) is semidet.
%
%   Safe takes the outcome of Goal from the search or the replay that called the hook. Other
%   arguments than it expects are left to the library, which raises an error, fails, or is caught
%   drawing. Fails unless Goal is a finite draw.

draw_model(Goal, Box, bt_verify_draws:( IsFinite -> Outcome ; library_draw(Box, Goal) )) :-
    outcome(Goal, Box, IsFinite, Outcome).

library_draw(Box, Goal) :-
    random_property(state(Before)),
    ( random:Goal -> Result = true ; Result = false ),
    ( random_property(state(Before)) -> true ; unseen_draw(Box) ),
    Result == true.

% outcome(?Goal, ?Box, -IsFinite, -Outcome)
outcome(random(L, U, R), Box, (integer(L), integer(U), L < U), offset(Box, L, U - L, R)).
outcome(random_between(L, U, R), Box, (integer(L), integer(U), L =< U),
        offset(Box, L, U - L + 1, R)).
outcome(maybe, Box, true, chance(Box, 1, 2)).
outcome(maybe(P), Box, (number(P), P >= 0, P =< 1), chance(Box, P, 1)).
outcome(maybe(K, N), Box, (integer(K), integer(N), N > 0, between(0, N, K)), chance(Box, K, N)).
outcome(random_member(X, List), Box, (is_list(List), List \== []), element(Box, X, List)).
outcome(random_select(X, List, Rest), Box, true, either_selection(Box, X, List, Rest)).
outcome(random_permutation(A, B), Box, (is_list(A) ; is_list(B)), either_permutation(Box, A, B)).

:- public library_draw/2, offset/4, chance/3, element/3, either_selection/4, either_permutation/3.

% Outcomes is a count of equally likely ones, or a list of weights.
choose(Box, Outcomes, Index) :-
    set_box_variable(Box, is_by_facts, false),      % also refuses a draw in another thread
    (   ( integer(Outcomes) -> Outcomes =< 0x7fffffffffffffff ; true ),
        draw(Outcomes, Drawn)
    ->  Index = Drawn
    ;   refuse_hook(Box, randomness)
    ).

offset(Box, Low, Size, Value) :-
    Count is Size,
    choose(Box, Count, Index),
    Value is Low + Index.

chance(Box, Part, Whole) :-
    Part > 0,
    (   Part =:= Whole
    ->  true
    ;   For is float(Part),
        Against is float(Whole - Part),
        choose(Box, [For, Against], 0)
    ).

element(Box, Element, List) :-
    length(List, Count),
    choose(Box, Count, Index),
    nth0(Index, List, Element).

selection(Box, Element, List, Rest) :-
    length(List, Count),
    choose(Box, Count, Index),
    nth0(Index, List, Element, Rest).

% Given the rest, random_select/3 inserts the element.
either_selection(Box, Element, List, Rest) :-
    (   is_list(List)
    ->  List \== []
    ;   is_list(Rest)
    ->  length([_|Rest], Count),
        length(List, Count)
    ;   random:random_select(Element, List, Rest)
    ),
    selection(Box, Element, List, Rest).

either_permutation(Box, A, B) :-
    (   is_list(A)
    ->  permutation(A, Box, B)
    ;   permutation(B, Box, A)
    ).

permutation([], _, []).
permutation([Item|Items], Box, Shuffled) :-
    selection(Box, First, [Item|Items], Rest),
    permutation(Rest, Box, Others),
    Shuffled = [First|Others].

%!  unseen_draw(+Box) is det.
%
%   A hook uses Prolog's own generator. Only a random run can allow that.

unseen_draw(Box) :-
    (   box_setting(Box, draws(any))
    ->  true
    ;   refuse_hook(Box, randomness)
    ).

%!  must_not_draw(:Goal) is semidet.
%
%   Calls Goal once. This catches a draw in code that the sandbox does not look into.
%
%   @error domain_error(verifiable, randomness) if Goal moved the random generator on.

must_not_draw(Goal) :-
    random_property(state(Generator)),
    once(Goal),
    (   random_property(state(Generator))
    ->  true
    ;   refuse(randomness)
    ).
