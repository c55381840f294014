:- module(bt_core_aggregates,
          [ population_aggregate/3      % +Population, +Aggregate, -Value
          ]).
:- use_module(errors, [throw_at/2]).
:- use_module(expressions, [expression/3, expression_ir/4]).
:- use_module(foreign, [fold_population/5, living_count/2, population_program/2, program_model/2]).
:- use_module(limits, [must_be_storable/1]).
:- use_module(scope, [restricted/3]).
:- use_module(values, [coerce/4]).
:- use_module(library(error), [must_be/2]).

/** <module> Statistics of a population, computed without copying its variables to Prolog */

%!  population_aggregate(+Population, +Aggregate, -Value:number) is semidet.

population_aggregate(Population, Aggregate, Value) :-
    must_be(nonvar, Aggregate),
    (   Aggregate == count
    ->  living_count(Population, Value)
    ;   must_be_storable(Aggregate),
        folded(Population, Aggregate, Result),
        functor(Aggregate, Name, _),
        value(Name, Result, Found)
    ->  Value = Found
    ).

folded(Population, Aggregate, Result) :-
    population_program(Population, Program),
    program_model(Program, Model),
    model{name:Tree, scope:Plain} :< Model,
    restricted(no_draws, Plain, Scope),
    catch(fold(Aggregate, Scope, Operation, IR), error(Formal, Context),
          throw_at(tree(Tree), error(Formal, Context))),
    (   fold_population(Population, Program, Operation, IR, Folded)
    ->  Result = Folded
    ;   folded(Population, Aggregate, Result)   % another thread has just upgraded it
    ).

fold(count(Test), Scope, Operation, IR) =>
    Operation = (+),
    expression_ir(boolean, Scope, Test, IR).
fold(Aggregate, Scope, Operation, IR),
        Aggregate =.. [Name, Expression],
        operations(Name, OnIntegers, OnFloats) =>
    expression(Scope, Expression, Value),
    (   Value = integer(IR)
    ->  Operation = OnIntegers
    ;   coerce(float, Expression, Value, IR),
        Operation = OnFloats
    ).
fold(Aggregate, _, _, _) =>
    Forms = [count, count('Test'), sum('X'), min('X'), max('X'), mean('X')],
    throw(error(domain_error(aggregate, Aggregate), details([one_of(Forms)]))).

operations(sum, +, 'f+').
operations(mean, +, 'f+').
operations(min, min, fmin).
operations(max, max, fmax).

value(Name, empty, Value) =>
    memberchk(Name, [count, sum]),
    Value = 0.
value(mean, Count-Sum, Mean) =>
    Mean is float(Sum) / Count.
value(_, _-Folded, Value) =>
    Value = Folded.
