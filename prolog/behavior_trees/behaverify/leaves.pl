:- module(bt_behaverify_leaves,
          [ prepare_leaf/4,             % +Site, +Key, +Scope, -Prepared
            leaf//2                     % +Prepared, -Leaf
          ]).
:- use_module(library(apply), [exclude/3, foldl/5, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3]).
:- use_module(expressions, [constants/3, expression/4, variable/4]).
:- use_module(functions, [converted/4]).
:- use_module(problems, [refuse/2]).
:- use_module(scope, [bind/4, name_table/2]).
:- use_module(statements, [action_update/6]).
:- use_module(variables, [declare_variable/4]).

/** <module> Checks and actions, at the places where the tree uses them

A local variable `v` of the node `n` is the blackboard variable `'n.v'`, since specifications and
the environment may read it.
*/

%!  prepare_leaf(+Site, +Key, +Scope, -Prepared) is det.
%
%   Binds the arguments, and declares the local variables under the prefix Key.

prepare_leaf(site(At, _, leaf(_, Name, Parameters, Body), Codes, Locals), Key, Scope0, Prepared) :-
    constants(Codes, Scope0, Arguments),
    length(Parameters, Wanted),
    length(Arguments, Found),
    (   Wanted =:= Found
    ->  foldl(pass, Parameters, Arguments, Scope0, Scope)
    ;   refuse(At, domain_error(behaverify(arguments(Name, Wanted)), Found))
    ),
    prepared(Body, Key, Scope, Locals, Prepared).

pass(Name-Type, At-Value, Scope0, Scope) :-
    (   Value = name-Passed
    ->  variable(At, Passed, Scope0.put(bindings, []), Variable),
        converted(At, Variable.type-Passed, Type, _),
        Bound = Value
    ;   converted(At, Value, Type, Constant),
        ( Type == enum -> Bound = Value ; Bound = Type-Constant )
    ),
    bind(Name, value(Bound), Scope0, Scope).

prepared(check(Owners, Reads, Condition), _, Scope0, [], check(Condition, Scope)) :-
    listed(Reads, Scope0, Readable),
    Scope = Scope0.put(access, only(Owners, Readable)).
prepared(action(LocalNames, Reads, Writes, Initials, Update), Key, Scope0, Locals,
         action(Update, Key, Writable, Scope)) :-
    append(LocalNames, Writes, Written),
    listed(Written, Scope0, Writable),
    listed(Reads, Scope0, ReadOnly),
    sort(1, @<, LocalNames, Distinct),
    maplist(local_binding, Distinct, Locals),
    append(Locals, Scope0.bindings, Bindings),
    Scope = Scope0.put(_{bindings: Bindings, access: only([bl], ReadOnly.put(Writable))}),
    maplist(initial_entry, Initials, Entries),
    name_table(Entries, Initialised),
    exclude(in_table(Initialised), Distinct, Plain),
    maplist(declare_local(Key, Locals, Scope0.put(bindings, [])), Plain),
    maplist(initialise_local(Key, Locals, Scope), Initials).

listed(References, Scope, Table) :-
    maplist(is_variable(Scope), References),
    sort(1, @<, References, Distinct),
    dict_pairs(Table, listed, Distinct).

is_variable(Scope, Name-At) :-
    (   get_dict(Name, Scope.names, Meaning),
        Meaning \= value(_)
    ->  true
    ;   refuse(At, existence_error(behaverify(variable), Name))
    ).

local_binding(Name-_, Name-variable(_)).

initial_entry(set(At, Name, _, _), entry(Name, At, true)).

in_table(Table, Name-_) :-
    get_dict(Name, Table, _).

declare_local(Key, Locals, Scope, Name-At) :-
    local_declaration(At, Name, Locals, Scope, Declaration, Variable),
    declare_as(Key, Declaration, Scope, Variable).

initialise_local(Key, Locals, Scope, set(At, Name, _, Given)) :-
    local_declaration(At, Name, Locals, Scope, Declaration, Variable),
    declare_as(Key, Declaration.put(_{at: At, given: Given}), Scope, Variable).

local_declaration(At, Name, Locals, Scope, Declaration, Variable) :-
    (   memberchk(Name-variable(Variable), Locals),
        get_dict(Name, Scope.names, local(Declaration))
    ->  true
    ;   refuse(At, existence_error(behaverify('local variable'), Name))
    ).

%   Variable is bound last, so that an initial value cannot read the variable that it is for.
declare_as(Key, Declaration, Scope, Variable) :-
    atomic_list_concat([Key, '.', Declaration.name], LocalKey),
    declare_variable(Declaration, LocalKey, Scope, Declared),
    Variable = Declared.

%!  leaf(+Prepared, -Leaf)// is det.
%
%   The list has the writes that the leaf defers. Call it in the order of a tick.

leaf(check(Condition, Scope), check(Test)) -->
    { expression(Condition, bool, Scope, Test) }.
leaf(action(Update, Key, Writable, Scope), Leaf, Deferred, Rest) :-
    action_update(Update, Key, Writable, Scope, Leaf, Own),
    append(Own, Rest, Deferred).
