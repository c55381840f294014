:- module(bt_core_guards,
          [ compile_guards/3,           % +Key, +Variables, +Guards
            forget_guards/1             % +Key
          ]).
:- use_module(foreign, [enter_action/1]).

/** <module> Ask several conditions in one call

See `cpp/swi/tree/guard_run.hpp`, which calls these and first_guard/5.
*/

:- dynamic first_guard/5.               % +Key, +Count, ?Variables, -Position, -Status
:- public first_guard/5.
:- volatile first_guard/5.              % each process counts its keys from 0

%!  compile_guards(+Key:integer, +Variables:list, +Guards:list) is det.
%
%   Adds a clause that gives the Position, from 0, of the first of Count guards that holds, or else
%   Count. A guard is `guard(Condition)` or `guard(Condition, Action, Leaf)`. The second goes on to
%   call the action, and gives -1 - Position if that call fails.
%
%   Most calls ask all the guards. For those there is a second clause, under -1 - Key, that does
%   not count.

compile_guards(Key, Variables, Guards) :-
    Whole is -1 - Key,
    guards_body(Guards, 0, Count, Position, Status, Counting),
    guards_body(Guards, 0, all, Position, Status, Plain),
    assertz((first_guard(Key, Count, Variables, Position, Status) :- Counting)),
    assertz((first_guard(Whole, _, Variables, Position, Status) :- Plain)).

guards_body([], Asked, _, Position, _, Position = Asked).
guards_body([Guard|Guards], Asked, Count, Position, Status, Body) :-
    arg(1, Guard, Condition),
    Body = ( behavior_trees:user_condition(Condition) -> Then ; Else ),
    (   Count == all
    ->  Else = Rest
    ;   Else = ( Count == Next -> Position = Next ; Rest )
    ),
    then(Guard, Asked, Position, Status, Then),
    Next is Asked + 1,
    guards_body(Guards, Next, Count, Position, Status, Rest).

then(guard(_), Asked, Position, _, Position = Asked).
then(guard(_, Action, Leaf), Asked, Position, Status, Then) :-
    Failed is -1 - Asked,
    Then = ( enter_action(Leaf),
             (   behavior_trees:user_action(Action, Status)
             ->  Position = Asked
             ;   Position = Failed
             )
           ).

%!  forget_guards(+Key:integer) is det.

forget_guards(Key) :-
    Whole is -1 - Key,
    retractall(first_guard(Key, _, _, _, _)),
    retractall(first_guard(Whole, _, _, _, _)).
