:- module(bt_core_scope,
          [ empty_scope/1,              % -Scope
            scope_entry/3,              % +Scope, +Name, -Entry
            declare/4,                  % +Name, +Entry, +Scope0, -Scope
            restricted/3,               % +Access, +Scope0, -Scope
            extended/3,                 % :Extension, +Scope0, -Scope
            scope_extension/2,          % +Scope, -Extension
            must_be_readable/2,         % +Scope, +Variable
            must_be_writable/2,         % +Scope, +Variable
            must_allow_draws/2          % +Scope, +Draw
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(error), [must_be/2]).

/** <module> What the names in an expression mean, and what it may do with them

An entry is `symbol`, `value(Value)` for a constant or a `let`, or `variable(Variable)` with a
variable as model.pl describes it.
*/

:- meta_predicate extended(3, +, -).

%!  empty_scope(-Scope) is det.

empty_scope(Scope) :-
    empty_assoc(Names),
    foldl(declare_symbol, [success, failure, running], scope(Names, all, none), Scope).

declare_symbol(Name, Scope0, Scope) :-
    declare(Name, symbol, Scope0, Scope).

%!  scope_entry(+Scope, +Name, -Entry) is semidet.

scope_entry(scope(Names, _, _), Name, Entry) :-
    get_assoc(Name, Names, Entry).

%!  declare(+Name:atom, +Entry, +Scope0, -Scope) is det.
%
%   @error permission_error(declare, blackboard_variable, Name) if the name has a meaning already.

declare(Name, Entry, scope(Names0, Access, Extension), scope(Names, Access, Extension)) :-
    must_be(atom, Name),
    (   (   get_assoc(Name, Names0, Old)
        ->  Old-Entry \== symbol-symbol
        ;   memberchk(Name, [true, false]),
            Entry \== symbol
        )
    ->  refuse(declare, Name, name_taken)
    ;   put_assoc(Name, Names0, Entry, Names)
    ).

%!  restricted(+Access, +Scope0, -Scope) is det.
%
%   Access is `environment_check`, `environment_update`, or `no_draws`.

restricted(Access, scope(Names, _, Extension), scope(Names, Access, Extension)).

%!  extended(:Extension, +Scope0, -Scope) is det.
%!  scope_extension(+Scope, -Extension) is semidet.
%
%   call(Extension, Scope, Expression, Value) gets the first try at every expression.

extended(Extension, scope(Names, Access, _), scope(Names, Access, Extension)).

scope_extension(scope(_, _, Extension), Extension) :-
    Extension \== none.

%!  must_be_readable(+Scope, +Variable) is det.
%!  must_be_writable(+Scope, +Variable) is det.
%!  must_allow_draws(+Scope, +Draw) is det.

must_be_readable(scope(_, environment_check, _), variable(_, Key, blackboard, _, _, _)) =>
    refuse(read, Key, environment_check).
must_be_readable(_, _) => true.

must_be_writable(_, variable(_, Key, _, derived, _, _)) =>
    refuse(write, Key, read_only).
must_be_writable(scope(_, environment_update, _), variable(_, Key, blackboard, _, _, _)) =>
    refuse(write, Key, environment_update).
must_be_writable(_, _) => true.

must_allow_draws(scope(_, no_draws, _), Draw) =>
    throw(error(permission_error(draw, value, Draw), details([no_draws]))).
must_allow_draws(_, _) => true.

refuse(Action, Key, Why) :-
    throw(error(permission_error(Action, blackboard_variable, Key), details([Why]))).
