:- module(bt_smv_statements,
          [ execute//2,                 % +Guard, +Statements
            evaluate//3,                % +Guard, +Expression, -Value
            initialise//1               % +Statements
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [numlist/3]).
:- use_module('../core/library_api', [element_count/2]).
:- use_module(cells, [initially//1, set_element//4, smv_type/2, variable//2]).
:- use_module(circuit,
              [ declare//4, emit//2, fault//1, local_stem//2, push//2, pushed_by//3, refuse//1,
                set_field//2, share//3
              ]).
:- use_module(expressions, [temporary//3, value//3]).
:- use_module(terms, [simplified/2, term_bounds/3]).

/** <module> From the core's typed statements to SMV

A guard is a term that is true in the ticks in which a statement is reached.
*/

%!  evaluate(+Guard, +Expression, -Value)// is det.

evaluate(Guard, Expression, Value) -->
    value(Expression, Value, Fault),
    fault(and([Guard, Fault])).

%!  execute(+Guard, +Statements)// is det.

execute(false, _) -->
    !.
execute(Guard, Statements) -->
    foldl(statement_under(Guard), Statements).

statement_under(Guard, Statement) -->
    (   statement(Statement, Guard)
    ->  []
    ;   { functor(Statement, Name, _) },
        refuse(statement(Name))
    ).

statement(let(Number, Expression), Guard) -->
    temporary(Number, Expression, Fault),
    fault(and([Guard, Fault])).
statement(cases(Tests, Blocks), Guard) -->
    branches(Tests, Blocks, Guard).
statement(fill(Id, Sort, Expression), Guard) -->
    storable(Id, _, Count),
    { Last is Count - 1,
      numlist(0, Last, Offsets)
    },
    foldl(fill(Guard, Id, Sort, Expression), Offsets).
statement(assign(Id, _, Position, Expressions), Guard) -->
    storable(Id, Type, Count),
    operand(Guard, Position, Offset),
    { term_bounds(Offset, Lowest, _) },
    operands(Expressions, Guard, Id, Lowest, Values),
    store_values(Values, Offset, Guard, Id, Type, Count).

branches([], [Else], Guard) -->
    !,
    execute(Guard, Else).
branches([Expression|Expressions], [Block|Blocks], Guard) -->
    operand(Guard, Expression, Test),
    local_stem(if, Stem),
    share(Stem, and([Guard, Test]), Taken),
    execute(Taken, Block),
    (   { Blocks == [[]] }
    ->  []
    ;   share(Stem, and([Guard, not(Test)]), Passed),
        branches(Expressions, Blocks, Passed)
    ).

fill(Guard, Id, Sort, Expression, Offset) -->
    statement(assign(Id, Sort, int(Offset), [Expression]), Guard).

storable(Id, SmvType, Count) -->
    variable(Id, Variable),
    { variable{key:Key, type:Type} :< Variable },
    (   { smv_type(Type, SmvType) }
    ->  { element_count(Type, Count) }
    ;   refuse(variable(Key, Type))
    ).

operand(Guard, Expression, Operand) -->
    evaluate(Guard, Expression, Value),
    local_stem(value, Stem),
    share(Stem, Value, Operand).

%   A choice is declared next to the cell that it goes to, since SMV takes the order of the
%   declarations for that of its decision diagrams, which could otherwise grow exponentially.

operands([], _, _, _, []) -->
    set_field(choice_section, control).
operands([Expression|Expressions], Guard, Id, Offset, [Value|Values]) -->
    set_field(choice_section, cell(Id, Offset)),
    operand(Guard, Expression, Value),
    { Next is Offset + 1 },
    operands(Expressions, Guard, Id, Next, Values).

%   A value outside the type is a fault and is not stored, so every cell stays within its type.

store_values([], _, _, _, _, _) -->
    [].
store_values([Value|Values], Offset, Guard, Id, Type, Count) -->
    { simplified(within(Value, Type), Fits),
      (   Fits == true
      ->  Narrowed = Value
      ;   Narrowed = narrowed(Value, Type)
      ),
      term_bounds(Offset, Low, High),
      First is max(Low, 0),
      Last is min(High, Count - 1),
      findall(Each, between(First, Last, Each), Offsets),
      simplified(Offset + 1, Next)
    },
    fault(and([Guard, not(Fits)])),
    foldl(store_at(Id, Offset, and([Guard, Fits]), Narrowed), Offsets),
    store_values(Values, Next, Guard, Id, Type, Count).

store_at(Id, Offset, Guard, Value, Each) -->
    set_element(Id, Each, and([Guard, Offset = Each]), Value).

%!  initialise(+Statements)// is det.
%
%   Makes the values that Statements leave in the cells the initial ones.

initialise(Statements) -->
    initially(pushed_by(faults, execute(true, Statements), Faults)),
    (   { Faults == [] }
    ->  []
    ;   declare(control, bad_start, boolean, BadStart),
        emit(initial, init(BadStart, or(Faults))),
        emit(transition, next(BadStart, false)),
        push(faults, BadStart)
    ).
