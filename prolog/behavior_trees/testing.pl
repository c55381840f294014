:- module(bt_testing,
          [ with_scripted_leaves/3      % +Scripts, :Goal, -Calls
          ]).
:- reexport(core/library_api, [tree_problems/2]).
:- use_module('../behavior_trees', []).
:- autoload(library(apply), [foldl/4, maplist/2]).
:- autoload(library(error), [domain_error/2, must_be/2]).
:- autoload(library(lists), [reverse/2, subtract/3]).

/** <module> Test your own trees

    :- use_module(library(behavior_trees/testing)).
    :- define_tree(guard, sequence([condition(armed), action(watch)])).

    ?- with_scripted_leaves([condition(armed)-[success, failure], action(watch)-[running]],
                            ( tick(guard, running), tick(guard, failure) ),
                            Calls).
    Calls = [condition(armed)-success, action(watch)-running, condition(armed)-failure,
             halt(watch)].
*/

:- meta_predicate with_scripted_leaves(+, 0, -).

:- thread_local
    remaining/2,                        % Script, Statuses
    called/2.                           % Session, Call

%!  with_scripted_leaves(+Scripts:list, :Goal, -Calls:list) is semidet.
%
%   Runs Goal once, while on this thread the leaves in Scripts bypass their hooks. A script is
%   `condition(C)-Statuses` or `action(A)-Statuses`: a leaf that unifies with it gives those
%   statuses in turn, and then repeats the last. Calls lists `Leaf-Status` for each call of a
%   scripted leaf, and `halt(Action)` for each halt of one.

with_scripted_leaves(Scripts, Goal, Calls) :-
    must_be(list(pair), Scripts),
    maplist(must_be_script, Scripts),
    flag(bt_scripts, Session, Session + 1),
    reverse(Scripts, LastFirst),
    setup_call_cleanup(foldl(install(Session), LastFirst, Clauses, []),
                       ( once(Goal),
                         findall(Call, called(Session, Call), Made)
                       ),
                       uninstall(Session, Clauses)),
    Calls = Made.

must_be_script(Leaf-Statuses) :-
    must_be(nonvar, Leaf),
    must_be(list(atom), Statuses),
    (   allowed(Leaf, Allowed),
        Statuses \== [],
        subtract(Statuses, Allowed, [])
    ->  true
    ;   domain_error(leaf_script, Leaf-Statuses)
    ).

allowed(condition(_), [success, failure]).
allowed(action(_), [success, failure, running]).

install(Session, Leaf-Statuses) -->
    { flag(bt_scripts, Number, Number + 1),
      Script = Session-Number,
      assertz(remaining(Script, Statuses)),
      findall(Clause,
              ( stand_in(Leaf, Script, Head, Body),
                asserta((behavior_trees:Head :- bt_testing:remaining(Script, _), !, Body), Clause)
              ),
              Clauses)
    },
    foldl(emit, Clauses).

emit(Item) -->
    [Item].

stand_in(condition(C), Script, user_condition(C), bt_testing:play(Script, condition(C), success)).
stand_in(action(A), Script, user_action(A, Status), bt_testing:play(Script, action(A), Status)).
stand_in(action(A), Session-_, user_halt(A), assertz(bt_testing:called(Session, halt(A)))).

:- public play/3.

play(Script, Leaf, Status) :-
    once(retract(remaining(Script, [Next|Later]))),
    (   Later == []
    ->  assertz(remaining(Script, [Next]))
    ;   assertz(remaining(Script, Later))
    ),
    Script = Session-_,
    assertz(called(Session, Leaf-Next)),
    Status = Next.

uninstall(Session, Clauses) :-
    maplist(erase, Clauses),
    retractall(remaining(Session-_, _)),
    retractall(called(Session, _)).
