:- module(bt_core_scope,
          [ empty_scope/1,              % -Scope
            scope_entry/3,              % +Scope, +Name, -Entry
            declare/4,                  % +Name, +Entry, +Scope0, -Scope
            declare_everywhere/4,       % +Name, +Entry, +Scope0, -Scope
            declare_symbol/3,           % +Name, +Scope0, -Scope
            scoped_key/3,               % +Scope, +Name, -Key
            scope_setting/3,            % +Scope, +Setting, -Value
            with_setting/4,             % +Setting, +Value, +Scope0, -Scope
            unqualified/4,              % +Scope0, +Key, -Scope, -Name
            restricted/3,               % +Access, +Scope0, -Scope
            extended/3,                 % :Extension, +Scope0, -Scope
            scope_extension/2,          % +Scope, -Extension
            must_be_readable/2,         % +Scope, +Variable
            must_be_writable/2,         % +Scope, +Variable
            must_allow_draws/2          % +Scope, +Draw
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(error), [existence_error/2, must_be/2]).

/** <module> What the names in an expression mean, and what it may do with them

An entry is `symbol`, `value(Value)` for a constant or a `let`, or `variable(Variable)` with a
variable as model.pl describes it. A scope also has these settings:

  | path         | The names of the `scope/2` nodes around the expression, innermost first |
  | has(Path)    | `true` if the tree has such a scope, and `later` if its inserts are yet to come |
  | loops        | How many loops lie around the expression |
  | space        | `true` if the tree has that option |
  | spawning     | `true` inside `spawn/1` |
*/

:- meta_predicate extended(3, +, -).

%!  empty_scope(-Scope) is det.

empty_scope(Scope) :-
    empty_assoc(Names),
    foldl(declare_symbol, [success, failure, running], scope(Names, all, none), Scope).

%!  scope_entry(+Scope, +Name, -Entry) is semidet.

scope_entry(Scope, Name, Entry) :-
    scope_path(Scope, Path),
    arg(1, Scope, Names),
    visible_entry(Path, Names, Name, Entry).

visible_entry(Path, Names, Name, Entry) :-
    foldl(qualify, Path, Name, Key),
    (   get_assoc(Key, Names, Found)
    ->  Entry = Found
    ;   Path = [_|Outer],
        visible_entry(Outer, Names, Name, Entry)
    ).

qualify(Name, Key, Name:Key).

scope_path(Scope, Path) :-
    (   scope_setting(Scope, path, Given)
    ->  Path = Given
    ;   Path = []
    ).

%!  scoped_key(+Scope, +Name:atom, -Key) is det.
%
%   Key is that of a variable which is declared here as Name.

scoped_key(Scope, Name, Key) :-
    scope_path(Scope, Path),
    foldl(qualify, Path, Name, Key).

%!  unqualified(+Scope0, +Key, -Scope, -Name:atom) is det.
%
%   Key, such as `r1:inside`, means in Scope0 what Name means in Scope.

unqualified(Scope0, Key, Scope, Name) :-
    (   nonvar(Key),
        Key = Inner:Rest
    ->  must_be(ground, Inner),
        must_stand_apart(Inner, Rest),
        scope_path(Scope0, Path),
        visible_scope(Path, Scope0, Inner, Found),
        with_setting(path, Found, Scope0, Scope1),
        unqualified(Scope1, Rest, Scope, Name)
    ;   must_be(atom, Key),
        Scope = Scope0,
        Name = Key
    ).

% Prolog reads `1 + r1:x * 2` as `(1 + r1):(x * 2)`.
must_stand_apart(Inner, Rest) :-
    (   (   compound(Inner),
            current_arithmetic_function(Inner)
        ;   compound(Rest),
            Rest \= _:_
        )
    ->  throw(error(type_error(scoped_variable, Inner:Rest), details([scoped_variable])))
    ;   true
    ).

visible_scope(Path, Scope, Name, Found) :-
    (   scope_setting(Scope, has([Name|Path]), Known)
    ->  (   Known == later
        ->  throw(needs_parameters)     % which puts off the check until the tree is used
        ;   Found = [Name|Path]
        )
    ;   Path = [_|Outer]
    ->  visible_scope(Outer, Scope, Name, Found)
    ;   existence_error(scope, Name)
    ).

%!  scope_setting(+Scope, +Setting, -Value) is semidet.
%!  with_setting(+Setting, +Value, +Scope0, -Scope) is det.

scope_setting(scope(Names, _, _), Setting, Value) :-
    get_assoc(setting(Setting), Names, Value).

with_setting(Setting, Value, scope(Names0, Access, Extension), scope(Names, Access, Extension)) :-
    put_assoc(setting(Setting), Names0, Value, Names).

%!  declare(+Name:atom, +Entry, +Scope0, -Scope) is det.
%!  declare_everywhere(+Name:atom, +Entry, +Scope0, -Scope) is det.
%!  declare_symbol(+Name:atom, +Scope0, -Scope) is det.
%
%   The first hides what the name means outside the innermost `scope/2`. A symbol means the same
%   everywhere.
%
%   @error permission_error(declare, blackboard_variable, Name) if the name has a meaning already.

declare(Name, Entry, Scope0, Scope) :-
    scoped_key(Scope0, Name, Key),
    add_entry(Key, Name, Entry, Scope0, Scope).

declare_everywhere(Name, Entry, Scope0, Scope) :-
    add_entry(Name, Name, Entry, Scope0, Scope).

declare_symbol(Name, Scope0, Scope) :-
    declare_everywhere(Name, symbol, Scope0, Scope).

add_entry(Key, Name, Entry, scope(Names0, Access, Extension), scope(Names, Access, Extension)) :-
    must_be(atom, Name),
    (   (   get_assoc(Key, Names0, Old)
        ->  Old-Entry \== symbol-symbol
        ;   ( memberchk(Name, [true, false]) ; get_assoc(Name, Names0, symbol) ),
            Entry \== symbol
        )
    ->  refuse(declare, Name, name_taken)
    ;   put_assoc(Key, Names0, Entry, Names)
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
