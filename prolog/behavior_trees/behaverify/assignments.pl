:- module(bt_behaverify_assignments,
          [ assigned/4,                 % +Assign, +Type, +Scope, -Expression
            entry_values/5,             % +Entries, +Type, +Size, +Scope, -Pairs
            iteration/5,                % +At, +Iterative, +Size, +Scope, -Iteration
            iterated/5,                 % +Iteration, +Type, +Scope, +Index, -Expression
            may_hold/4,                 % +At, +Key, +Scope, +Expression
            indices/2                   % +Size, -Indices
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(lists), [member/2, numlist/3]).
:- use_module(expressions, [arguments/3, constant/4, expression/4, result/4, rounds/4]).
:- use_module(functions, [converted/4]).
:- use_module(problems, [refuse/2]).
:- use_module(scope, [bind/4, count_terms/3, term_count/2]).
:- use_module(store, [disjoint_symbols/5]).
:- use_module(cases, [first_match/3]).

/** <module> The right-hand sides that declarations and statements share
*/

%!  assigned(+Assign, +Type, +Scope, -Expression) is det.

assigned(assign(Cases, DefaultCodes), Type, Scope, Expression) :-
    maplist(case(Type, Scope), Cases, Pairs),
    result(DefaultCodes, Type, Scope, Default),
    first_match(Pairs, Default, Expression).

case(Type, Scope, Condition-Codes, Test-Value) :-
    expression(Condition, bool, Scope, Test),
    result(Codes, Type, Scope, Value).

%!  entry_values(+Entries:list, +Type, +Size, +Scope, -Pairs:list(pair)) is det.
%
%   An `Index-Expression` pair for each cell that Entries name, in their order.

entry_values(Entries, Type, Size, Scope, Pairs) :-
    foldl(entry_in(Type, Size, Scope), Entries, Pairs, []).

entry_in(Type, Size, Scope, Entry) -->
    entry(Entry, Type, Size, Scope).

entry(entries(Loop, Entry), Type, Size, Scope) -->
    { rounds(Loop, Entry, Scope, Scopes) },
    foldl(entry(Entry, Type, Size), Scopes).
entry(entry(Codes, Assign), Type, Size, Scope) -->
    { arguments(Codes, Scope.put(choices, false), Indices),
      assigned(Assign, Type, Scope, Value),
      Codes = [First|_],
      arg(1, First, At),
      length(Indices, Count),
      term_count(Value, Terms),
      count_terms(At, max(0, Count - 1) * Terms, Scope)
    },
    foldl(cell(First, Size, Value), Indices).

cell(Code, Size, Value, At-IndexValue) -->
    { converted(At, IndexValue, int, Index),
      Last is Size - 1,
      (   Code = static(_, _),
          \+ between(0, Last, Index)
      ->  refuse(At, domain_error(behaverify(between(0, Last)), Index))
      ;   true
      )
    },
    [Index-Value].

%!  iteration(+At, +Iterative, +Size, +Scope, -Iteration) is det.
%!  iterated(+Iteration, +Type, +Scope, +Index, -Expression) is det.
%
%   Expression is what an iterative_assign gives the cell Index. Generated models write a table as
%   one `(eq, i, N)` condition a cell, so such conditions at the front are looked up, not tried.

iteration(At, iterative(Variable, Conditionals, Default), Size, Scope,
          iteration(Variable, Table, Others, Default)) :-
    empty_assoc(Empty),
    tabulate(Conditionals, Variable, Empty, Table, Others),
    term_count(Others-Default, Terms),
    count_terms(At, Size * Terms, Scope).

tabulate(Conditionals, Variable, Table0, Table, Others) :-
    (   Conditionals = [call(_, eq, Operands)-Assign|More],
        (   Operands = [name(_, Variable, _), literal(_, int, Index)]
        ;   Operands = [literal(_, int, Index), name(_, Variable, _)]
        )
    ->  (   get_assoc(Index, Table0, _)
        ->  Table1 = Table0
        ;   put_assoc(Index, Table0, Assign, Table1)
        ),
        tabulate(More, Variable, Table1, Table, Others)
    ;   Table = Table0,
        Others = Conditionals
    ).

iterated(iteration(Variable, Table, Others, Default), Type, Scope0, Index, Expression) :-
    bind(Variable, value(int-Index), Scope0, Scope),
    (   get_assoc(Index, Table, Assign)
    ->  true
    ;   member(Condition-Assign, Others),
        constant(Condition, bool, Scope, Truth),
        Truth == true
    ->  true
    ;   Assign = Default
    ),
    assigned(Assign, Type, Scope, Expression).

%!  may_hold(+At, +Key, +Scope, +Expression) is det.
%
%   Refuses to give the variable Key an enumeration that is never in its domain.

may_hold(At, Key, Scope, Expression) :-
    (   disjoint_symbols(Scope.store, Key, Expression, Domain, [Symbol|_])
    ->  refuse(At, domain_error(behaverify(oneof(Domain)), Symbol))
    ;   true
    ).

%!  indices(+Size:positive_integer, -Indices:list) is det.

indices(Size, Indices) :-
    Last is Size - 1,
    numlist(0, Last, Indices).
