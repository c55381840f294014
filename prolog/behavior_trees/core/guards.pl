:- module(bt_core_guards,
          [ compile_guards/3,           % +Key, +Variables, +Conditions
            forget_guards/1             % +Key
          ]).

/** <module> Ask several conditions in one call

See `cpp/swi/guard_run.hpp`, which calls these and first_guard/4.
*/

:- dynamic first_guard/4.               % +Key, +Count, ?Variables, -Position
:- public first_guard/4.

%!  compile_guards(+Key:integer, +Variables:list, +Conditions:list) is det.
%
%   Adds a clause that gives the Position, from 0, of the first of Count conditions that holds, or
%   else Count.

compile_guards(Key, Variables, Conditions) :-
    guards_body(Conditions, 0, Count, Position, Body),
    assertz((first_guard(Key, Count, Variables, Position) :- Body)).

guards_body([], Asked, _, Position, Position = Asked).
guards_body([Condition|Conditions], Asked, Count, Position, Body) :-
    Body = (   Count == Asked
           ->  Position = Asked
           ;   behavior_trees:user_condition(Condition)
           ->  Position = Asked
           ;   Rest
           ),
    Next is Asked + 1,
    guards_body(Conditions, Next, Count, Position, Rest).

%!  forget_guards(+Key:integer) is det.

forget_guards(Key) :-
    retractall(first_guard(Key, _, _, _)).
