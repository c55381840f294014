:- module(bt_behaverify_statements,
          [ action_update/6,            % +Update, +Key, +Writable, +Scope, -Leaf, -Deferred
            environment_statements//2,  % +Statements, +Scope
            instant/1                   % +Statement
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, include/3, maplist/2, maplist/3]).
:- use_module(library(lists), [append/2, append/3, reverse/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(assignments).
:- use_module(expressions, [expression/4, variable/4]).
:- use_module(functions, [conditional/4]).
:- use_module(monitors, [monitor_step//5]).
:- use_module(problems, [refuse/2]).
:- use_module(scope, [note_unlisted/3]).
:- use_module(store, [declare/3, temporary/2, write_site//3]).
:- use_module(cases, [first_match/3]).

/** <module> From BehaVerify's statements to ours

The names made up here have a space in them, so that they cannot be names from the model.
*/

%!  action_update(+Update, +Key, +Writable:dict, +Scope, -Leaf, -Deferred:list) is det.
%
%   Leaf does what the action does while the tree is ticked. Deferred is empty, or has one
%   deferred(Flag, Statements, Scope): writes to the environment that are evaluated after the tree,
%   if the leaf has set the transient Flag.

action_update(update(Before, Return, After), Key, Writable, Scope0, Leaf, Deferred) :-
    Scope = Scope0.put(choices, true),
    append(Before, After, All),
    maplist(deferred_writes, All, Nested),
    append(Nested, Writes),
    (   Writes == []
    ->  Deferred = [],
        Last = []
    ;   atom_concat(Key, ' has run', Flag),
        declare(Scope.store, bl, transient(Flag, boolean, false)),
        with_environment(Scope, Later),
        Deferred = [deferred(Flag, Writes, Later)],
        Last = [Flag := true]
    ),
    foldl(statement(Writable, Scope), Before, Statements, Middle),
    status(Return, Scope0, Decision),
    (   ( atom(Decision) ; After == [] )
    ->  Status = Decision,
        Rest = Middle
    ;   temporary(Scope.store, Status),
        Middle = [let(Status, Decision)|Rest]
    ),
    foldl(statement(Writable, Scope), After, Rest, Last),
    ( Status == success -> Leaf = update(Statements) ; Leaf = update(Statements, Status) ).

deferred_writes(Statement, Writes) :-
    ( Statement = write(All) -> exclude(instant, All, Writes) ; Writes = [] ).

%!  instant(+Statement) is semidet.

instant(set(_, _, true, _)).

with_environment(Scope0, Scope) :-
    Scope0.access = only(_, Listed),
    Scope = Scope0.put(access, only([bl, env], Listed)).

status(return(Cases, Default), Scope, Status) :-
    maplist(status_case(Scope), Cases, Pairs),
    first_match(Pairs, Default, Status).

status_case(Scope, Condition-Status, Test-Status) :-
    expression(Condition, bool, Scope, Test).

statement(Writable, Scope, Statement) -->
    statement_(Statement, Writable, Scope).

statement_(set(At, Name, _, Given), Writable, Scope) -->
    { listed_target(At, Name, Writable, Scope, Variable) },
    assignment(Given, At, Variable, Scope).
statement_(ask(Monitor, Target, Mode, Reset), Writable, Scope) -->
    monitor_step(Monitor, Mode, Reset, Scope, Answer),
    store_answer(Target, Answer, Writable, Scope).
statement_(write(Statements), _, Scope0) -->
    { include(instant, Statements, Instant),
      with_environment(Scope0, Scope)
    },
    environment_statements(Instant, Scope).
statement_(read(Outcome, Unreliable, Condition, Statements), Writable, Scope0) -->
    { with_environment(Scope0, Scope),
      expression(Condition, bool, Scope.put(choices, false), Test),
      (   Unreliable == true
      ->  conditional(Test, any([true, false]), false, Success)
      ;   Success = Test
      )
    },
    outcome(Outcome, Success, Writable, Scope, Guard),
    (   { Guard == true }
    ->  foldl(statement(Writable, Scope), Statements)
    ;   { foldl(statement(Writable, Scope), Statements, Guarded, []) },
        [(Guard -> Guarded)]
    ).

store_answer(none, _, _, _) -->
    [].
store_answer(Name-At, answer(IsUnsafe, IsSafe, Answers), Writable, Scope) -->
    { listed_target(At, Name, Writable, Scope, Variable),
      variable{key: Key, type: Type, size: Size} :< Variable,
      ( Size == scalar -> true ; wrong_shape(At, Size) ),
      Answers =.. [_|Codes],
      maplist(answer_value(Type, Scope), Codes, [Unsafe, Safe, Unknown]),
      Value = (IsUnsafe -> Unsafe ; IsSafe -> Safe ; Unknown),
      maplist(may_hold(At, Key, Scope), [Unsafe, Safe, Unknown])
    },
    [Key := Value],
    write_site(Scope.store, Key, [Unsafe, Safe, Unknown]).

answer_value(Type, Scope, Code, Value) :-
    expression(Code, Type, Scope, Value).

outcome(none, Success, _, _, Success) -->
    [].
outcome(outcome(At, Name, IndexCode), Success, Writable, Scope, Guard) -->
    { listed_target(At, Name, Writable, Scope, Variable),
      variable{key: Key, type: Type, size: Size} :< Variable,
      ( Type == bool -> true ; refuse(At, type_error(behaverify(bool), Type)) )
    },
    (   { Size == scalar, IndexCode == none }
    ->  { Guard = Key },
        [Key := Success]
    ;   { Size \== scalar, IndexCode \== none }
    ->  { expression(IndexCode, int, Scope.put(choices, false), Index),
          temporary(Scope.store, Guard)
        },
        [let(Guard, Success)],
        store_cell(Key, Size, Index-Guard)
    ;   { wrong_shape(At, Size) }
    ),
    write_site(Scope.store, Key, [Success]).

%!  environment_statements(+Statements:list, +Scope)// is det.

environment_statements(Statements, Scope) -->
    foldl(environment_statement(Scope.put(choices, true)), Statements).

environment_statement(Scope, set(At, Name, _, Given)) -->
    { target(At, Name, Scope, Variable),
      (   get_dict(owner, Variable, env)
      ->  true
      ;   refuse(At, domain_error(behaverify(environment_variable), Name))
      )
    },
    assignment(Given, At, Variable, Scope).

listed_target(At, Name, Writable, Scope, Variable) :-
    target(At, Name, Scope, Variable),
    ( get_dict(Name, Writable, _) -> true ; note_unlisted(At, Name, Scope) ).

target(At, Name, Scope, Variable) :-
    variable(At, Name, Scope.put(access, all), Variable),
    (   get_dict(kind, Variable, writable)
    ->  true
    ;   refuse(At, domain_error(behaverify(writable_variable), Name))
    ).

wrong_shape(At, Size) :-
    (   Size == scalar
    ->  refuse(At, type_error(behaverify(scalar), array))
    ;   refuse(At, type_error(behaverify(array), scalar))
    ).

assignment(Given, At, Variable, Scope) -->
    { variable{key: Key, type: Type, size: Size} :< Variable },
    (   { Size == scalar, Given = assign(_, _) }
    ->  { assigned(Given, Type, Scope, Value),
          Values = [Value]
        },
        [Key := Value]
    ;   { Size \== scalar, Given = iterative(_, _, _) }
    ->  { iteration(At, Given, Size, Scope, Iteration),
          indices(Size, Indices),
          maplist(iterated(Iteration, Type, Scope), Indices, Values)
        },
        [Key := Values]
    ;   { Size \== scalar, Given = cells(none, Entries) }
    ->  { entry_values(Entries, Type, Size, Scope, Pairs),
          pairs_values(Pairs, Values)
        },
        store_cells(Pairs, Key, Size, Scope.store)
    ;   { wrong_shape(At, Size) }
    ),
    { maplist(may_hold(At, Key, Scope), Values) },
    write_site(Scope.store, Key, Values).

%   Every index and value is evaluated before any is stored, and the first write to a cell wins.
store_cells([Pair], Key, Size, _) -->
    !,
    store_cell(Key, Size, Pair).
store_cells(Pairs, Key, Size, Store) -->
    foldl(hold_pair(Store), Pairs, Held),
    { reverse(Held, Backwards) },
    foldl(store_cell(Key, Size), Backwards).

hold_pair(Store, Index-Value, HeldIndex-HeldValue) -->
    hold(Store, Index, HeldIndex),
    hold(Store, Value, HeldValue).

hold(Store, Expression, Held) -->
    (   { number(Expression) ; Expression == true ; Expression == false }
    ->  { Held = Expression }
    ;   { temporary(Store, Held) },
        [let(Held, Expression)]
    ).

%   A write outside the array is dropped.
store_cell(Key, Size, Index-Value) -->
    (   { \+ integer(Index) }
    ->  [(Index >= 0, Index < Size -> [nth0(Index, Key) := Value])]
    ;   { Index >= 0, Index < Size }
    ->  [nth0(Index, Key) := Value]
    ;   []
    ).
