:- module(bt_verify_draws,
          [ with_draws_as_choices/1,    % :Goal
            must_not_draw/1,            % :Goal
            without_entropy/1           % :Goal
          ]).
:- use_module(library(lists), [member/2, nth0/4]).
:- use_module(library(prolog_wrap), [current_predicate_wrapper/4, wrap_predicate/4]).
:- use_module(library(random), []).
:- use_module(foreign, [decide/2]).
:- use_module(messages, [refuse/1]).

/** <module> The finite draws of library(random), as choices

The predicates are wrapped when this module loads, since a wrapper is a clause and one that is made
during a snapshot would be lost. It only acts in the thread that is verifying, and leaves bad
arguments to the original.
*/

:- meta_predicate
    with_draws_as_choices(0),
    must_not_draw(0),
    without_entropy(0),
    with_global(+, +, 0).

:- initialization(wrap_draws).

:- public has_drawn/0, is_choosing/0, offset/3, chance/2, selection/3, permutation/2.

%!  with_draws_as_choices(:Goal) is semidet.
%
%   Calls Goal once. A finite draw in a hook takes its outcome from the search or the replay that
%   called the hook.

with_draws_as_choices(Goal) :-
    with_global('$bt_choosing', true, Goal).

with_global(Key, Value, Goal) :-
    (   nb_current(Key, Outer)
    ->  true
    ;   Outer = []
    ),
    b_setval(Key, Value),
    once(Goal),
    b_setval(Key, Outer).

is_choosing :-
    nb_current('$bt_choosing', true).

wrap_draws :-
    forall(draw(Head, IsFinite, Outcome), wrap(Head, IsFinite, Outcome)).

wrap(Head, Condition, Instead) :-
    wrap_predicate(Head, bt_verify, Original,
                   (   bt_verify_draws:(is_choosing, Condition)
                   ->  bt_verify_draws:Instead
                   ;   Original
                   )).

% draw(-Head, -IsFinite, -Outcome)
draw(random:random(L, U, R), (integer(L), integer(U), L < U), offset(L, U - L, R)).
draw(random:random_between(L, U, R), (integer(L), integer(U), L =< U), offset(L, U - L + 1, R)).
draw(random:maybe, true, chance(1, 2)).
draw(random:maybe(P), (number(P), P >= 0, P =< 1), chance(P, 1)).
draw(random:maybe(K, N), (integer(K), integer(N), N > 0, between(0, N, K)), chance(K, N)).
draw(random:random_member(X, List), (is_list(List), List \== []), selection(X, List, _)).
draw(random:random_select(X, List, Rest), (is_list(List), List \== []), selection(X, List, Rest)).
draw(random:random_permutation(List, Shuffled), is_list(List), permutation(List, Shuffled)).
draw(bt_core_task:run_in_thread(_, _), true, refuse(thread)).

choose(Count, Index) :-
    (   Count >= 1 << 63
    ->  refuse(randomness)
    ;   decide(Count, Decision)
    ->  Index = Decision
    ;   refuse(other_agent)
    ).

offset(Low, Size, Value) :-
    Count is Size,
    choose(Count, Index),
    Value is Low + Index.

chance(Part, Whole) :-
    Part > 0,
    (   Part =:= Whole
    ->  true
    ;   choose(2, 0)
    ).

selection(Element, List, Rest) :-
    length(List, Count),
    choose(Count, Index),
    nth0(Index, List, Element, Rest).

permutation([], Shuffled) :-
    !,
    Shuffled = [].
permutation(List, Shuffled) :-
    selection(First, List, Rest),
    permutation(Rest, Others),
    Shuffled = [First|Others].

%!  must_not_draw(:Goal) is semidet.
%
%   Calls Goal once.
%
%   @error domain_error(verifiable, randomness) if it moved the random generator on.

must_not_draw(Goal) :-
    random_property(state(Generator)),
    with_global('$bt_generator', Generator,
                ( Goal,
                  (   has_drawn
                  ->  refuse(randomness)
                  ;   true
                  )
                )).

has_drawn :-
    b_getval('$bt_generator', Generator),
    \+ random_property(state(Generator)).

%!  without_entropy(:Goal) is semidet.
%
%   Calls Goal once, and refuses hooks that take random bits from the operating system. The
%   libraries for that are not loaded for nothing, so if a hook autoloads one, Goal is called again.

without_entropy(Goal) :-
    with_mutex(bt_verify_draws, forall(unwatched(Head), wrap(Head, true, refuse(randomness)))),
    (   once(Goal),
        \+ unwatched(_)
    ->  true
    ;   unwatched(_)
    ->  without_entropy(Goal)
    ).

unwatched(Module:Head) :-
    \+ current_transaction(_),
    member(Module:Head, [crypto:crypto_n_random_bytes(_, _), uuid:uuid(_, _)]),
    functor(Head, Name, Arity),
    current_predicate(Module:Name/Arity),
    \+ current_predicate_wrapper(Module:Head, bt_verify, _, _).
