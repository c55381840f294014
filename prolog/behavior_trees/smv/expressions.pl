:- module(bt_smv_expressions,
          [ value//3,                   % +Expression, -Value, -Fault
            temporary//3                % +Number, +Expression, -Fault
          ]).
:- use_module(library(apply), [foldl/5, foldl/6, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, last/2, nth0/3, numlist/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(terms), [term_size/2]).
:- use_module('../core/library_api', [element_count/2, element_type/2]).
:- use_module(cells, [element//3, element_stem/3, fits_smv/1, variable//2]).
:- use_module(circuit,
              [ count_work//1, choose//3, field//2, local_stem//2, lookup//3, refuse//1, share//3,
                store//3, tie//3
              ]).
:- use_module(tables, [fits_table//1, tabulated//3]).
:- use_module(terms, [simplified/2, term_bounds/3]).

/** <module> From the core's typed expressions to SMV

Each expression gives two terms: its value, and its fault, which is true where the engine would
raise an error. The value is defined there too, because NuSMV refuses a model that divides by zero
or leaves a range in any state, reachable or not.
*/

%!  value(+Expression, -Value, -Fault)// is det.
%
%   Expression is not a float.

value(Expression, Value, Fault) -->
    count_work(1),
    (   { needs_table(Expression) }
    ->  formula(Expression, Formula),
        tabulated(Formula, Raw, RawFault)
    ;   translate(Expression, Raw, RawFault)
    ->  []
    ;   { functor(Expression, Name, _) },
        refuse(expression(Name))
    ),
    compact(Raw, Value),
    compact(RawFault, Fault),
    (   { term_bounds(Value, Low, High),
          \+ ( fits_smv(Low), fits_smv(High) )
        }
    ->  refuse(integers(Low, High))
    ;   []
    ).

%   Naming the long parts keeps lines readable, and the work on a deep expression linear.

compact(Raw, Term) -->
    { simplified(Raw, Simple) },
    (   { term_size(Simple, Size), Size > 120 }
    ->  shared(Simple, Term)
    ;   { Term = Simple }
    ).

values(Expressions, Values, or(Faults)) -->
    foldl(value, Expressions, Values, Faults).

shared_value(Expression, Value, Fault) -->
    value(Expression, Term, Fault),
    shared(Term, Value).

shared(Raw, Term) -->
    local_stem(value, Stem),
    share(Stem, Raw, Term).

needs_table(apply(Operation, _)) :-
    \+ direct(Operation, _, _),
    \+ memberchk(Operation, [sign, /, //, div, rem, mod]).

translate(int(Integer), Integer, false) --> [].
translate(bool(Truth), Truth, false) --> [].
translate(symbol(Name), symbol(Name), false) --> [].
translate(input(Number), Value, false) -->
    field(probes, Probes),
    { Position is Number + 1,
      arg(Position, Probes, Value)
    }.
translate(temporary(Number), Value, false) -->
    lookup(temporaries, Number, Value).
translate(load(Id, Position), Value, or([PositionFault, Fault])) -->
    shared_value(Position, Offset, PositionFault),
    variable(Id, Variable),
    { element_count(Variable.type, Count) },
    selection(Offset, Count, load(Variable), Value, Fault).
translate(select(Position, Expressions), Value, or([PositionFault, Fault])) -->
    shared_value(Position, Offset, PositionFault),
    { Array =.. [array|Expressions],
      length(Expressions, Count)
    },
    selection(Offset, Count, alternative(Array), Value, Fault).
translate(index(_, Expression, First, Count), Index - First,
       or([Fault, not(within(Index, range(First, Last)))])) -->
    shared_value(Expression, Index, Fault),
    { Last is First + Count - 1 }.
translate(less(Left, Right), A < B, Fault) -->
    values([Left, Right], [A, B], Fault).
translate(equal(Left, Right), A = B, Fault) -->
    values([Left, Right], [A, B], Fault).
translate(not(Expression), not(Value), Fault) -->
    value(Expression, Value, Fault).
translate(all(Expressions), and(Values), Fault) -->
    foldl(value, Expressions, Values, Faults),
    { maplist(negated, Values, Stops),
      until_true(Stops, Faults, Fault)
    }.
translate(any(Expressions), or(Values), Fault) -->
    foldl(value, Expressions, Values, Faults),
    { until_true(Values, Faults, Fault) }.
translate(cases(Expressions), cases(Pairs, Else), Fault) -->
    foldl(value, Expressions, Values, Faults),
    { paired(Values, Pairs, Else),
      paired(Faults, FaultPairs, ElseFault),
      pairs_keys_values(Pairs, Tests, _),
      lazily(Tests, FaultPairs, ElseFault, Fault)
    }.
translate(choose(From, To), Value, or([LowFault, HighFault, High < Low])) -->
    shared_value(From, Low, LowFault),
    shared_value(To, High, HighFault),
    { term_bounds(Low, Least, _),
      term_bounds(High, _, Bound),
      Greatest is max(Least, Bound)
    },
    choose(choice, range(Least, Greatest), Choice),
    { Value = cases([(Choice < Low)-Low, (High < Choice)-High], Choice) }.
translate(maybe(Probability), and([0 < Zero, or([One = 0, Choice])]),
          or([Fault, Zero < 0, 0 < One])) -->
    compared(Probability, [0.0, 1.0], [Zero, One], Fault),
    choose(choice, boolean, Choice).
translate(weighted(Weights), cases(Pairs, 0), or([not(or(Positives))|Faults])) -->
    foldl(weight, Weights, Positives, Faults),
    { findall(Position, nth0(Position, Weights, _), Positions),
      last(Positions, Last)
    },
    choose(choice, range(0, Last), Choice),
    % The choice of a position without weight counts as the first that has some.
    { maplist(chosen(Choice), Positives, Positions, Chosen),
      pairs_keys_values(First, Positives, Positions),
      append(Chosen, First, Pairs)
    }.
translate(apply(Operation, Expressions), Value, or([OperandFault, Fault])) -->
    values(Expressions, Operands, OperandFault),
    (   { direct(Operation, Operands, Value) }
    ->  { Fault = false }
    ;   foldl(shared, Operands, Names),
        composed(Operation, Names, Value, Fault)
    ).
translate(term(Term), _, _) -->
    refuse(term(Term)).
translate(same_term(Left, Right), _, _) -->
    values([Left, Right], _, _).

%   Signs has -1, 0 or 1 for each of Floats, as Expression is below it, equal to it or above it.

compared(Expression, Floats, Signs, Fault) -->
    temporary(compared, Expression, Fault),
    foldl(sign_of_difference, Floats, Signs).

sign_of_difference(Float, Sign) -->
    shared_value(apply(fcompare, [temporary(compared), float(Float)]), Sign, _).

%   Fails for a weight so large that the total might overflow.

weight(apply(float, [Integer]), 0 < Weight, or([Fault, Weight < 0])) -->
    !,
    shared_value(Integer, Weight, Fault).
weight(Expression, 0 < Sign, or([Fault, Sign < 0])) -->
    compared(Expression, [0.0, 1.0e300], [Sign, Huge], Fault),
    { Huge == -1 }.

chosen(Choice, Positive, Position, and([Choice = Position, Positive])-Position).

negated(Term, not(Term)).

paired([Else], [], Else) :- !.
paired([Test, Value|Terms], [Test-Value|Pairs], Else) :-
    paired(Terms, Pairs, Else).

until_true(Stops, Faults, Fault) :-
    maplist(nothing_more, Faults, Pairs),
    lazily(Stops, Pairs, false, Fault).

nothing_more(Fault, Fault-false).

%   The fault of trying Tests in order. Faults has, for each, a pair of the test's own fault and
%   that of what is evaluated if it is the first to hold.

lazily(Tests, Faults, ElseFault, cases(Pairs, ElseFault)) :-
    foldl(lazy_cases, Tests, Faults, Pairs, []).

lazy_cases(Test, TestFault-Fault, [TestFault-true, Test-Fault|Pairs], Pairs).

direct(+,   [A, B], A + B).
direct(-,   [A, B], A - B).
direct(*,   [A, B], A * B).
direct(min, [A, B], min(A, B)).
direct(max, [A, B], max(A, B)).
direct(neg, [A],    -(A)).
direct(abs, [A],    abs(A)).
direct(\,   [A],    -1 - A).

%   NuSMV gives up on a divisor that has a zero among its cases, whatever tests surround it.

composed(sign, [A], cases([(A < 0)-(-1), (0 < A)-1], 0), false) -->
    !.
composed(Operation, [A, Divisor], cases([(B = 0)-0], Value), cases([(B = 0)-true], Fault)) -->
    local_stem(divisor, Stem),
    tie(Stem, Divisor, B),
    { division(Operation, A, B, Value),
      (   Operation == (/)
      ->  Fault = (A mod B \= 0)
      ;   Fault = false
      )
    }.

%   SMV's `/` and `mod` are Prolog's `//` and `rem`.

division(/,   A, B, A / B).
division(//,  A, B, A / B).
division(rem, A, B, A mod B).
division(div, A, B, cases([Inexact-(A / B - 1)], A / B)) :-
    rounded_up(A, B, Inexact).
division(mod, A, B, Value) :-
    rounded_up(A, B, Inexact),
    simplified(cases([Inexact-(A mod B + B)], A mod B), Modulo),
    term_bounds(B, LowB, HighB),
    Low is min(0, LowB + 1),
    High is max(0, HighB - 1),
    (   Modulo = cases(_, _)
    ->  Value = narrowed(Modulo, range(Low, High))
    ;   Value = Modulo
    ).

rounded_up(A, B, cases([(0 < B)-(A mod B < 0)], 0 < A mod B)).

%   An offset outside the array has raised its fault already, so any element will do for it.

selection(Offset, Count, Element, cases(Pairs, Else), cases(FaultPairs, ElseFault)) -->
    { term_bounds(Offset, Low, High),
      First is max(0, min(Low, Count - 1)),
      Last is max(First, min(High, Count - 1)),
      numlist(First, Last, Offsets)
    },
    foldl(Element, Offsets, Values, Faults),
    { by_offset(Offsets, Values, Offset, Pairs, Else),
      by_offset(Offsets, Faults, Offset, FaultPairs, ElseFault)
    }.

by_offset([_], [Else], _, [], Else) :- !.
by_offset([Each|Offsets], [Value|Values], Offset, [(Offset = Each)-Value|Pairs], Else) :-
    by_offset(Offsets, Values, Offset, Pairs, Else).

alternative(Array, Offset, Value, Fault) -->
    { Position is Offset + 1,
      arg(Position, Array, Expression)
    },
    value(Expression, Value, Fault).

load(Variable, Offset, Value, Fault) -->
    { variable{id:Id, storage:Storage, definition:Definition} :< Variable },
    count_work(1),
    (   { Storage \== derived }
    ->  element(Id, Offset, Value),
        { Fault = false }
    ;   lookup(derived, Id-Offset, Value-Fault)
    ->  []
    ;   alternative(Definition, Offset, Term, FaultTerm),
        { element_stem(Variable, Offset, Stem),
          atom_concat(Stem, '_error', FaultStem)
        },
        share(Stem, Term, Value),
        share(FaultStem, FaultTerm, Fault),
        store(derived, Id-Offset, Value-Fault)
    ).

%!  temporary(+Number, +Expression, -Fault)// is det.
%
%   Evaluates a `let`. A float is kept as a formula, for the tables that will use it.

temporary(Number, Expression, Fault) -->
    (   is_float(Expression)
    ->  formula(Expression, Formula),
        tabulated(apply(fcompare, [Formula, Formula]), _, Fault),
        store(temporaries, Number, formula(Formula))
    ;   shared_value(Expression, Value, Fault),
        store(temporaries, Number, Value)
    ).

is_float(float(_)) --> [].
is_float(call(_, _, _)) --> [].
is_float(apply(Operation, _)) -->
    { sub_atom(Operation, 0, _, _, f),
      \+ memberchk(Operation, [fcompare, ftruncate, fround, ffloor, fceiling])
    }.
is_float(load(Id, _)) -->
    variable(Id, Variable),
    { element_type(Variable.type, float) }.
is_float(temporary(Number)) -->
    lookup(temporaries, Number, formula(_)).
is_float(select(_, [Expression|_])) -->
    is_float(Expression).
is_float(cases([_, Expression|_])) -->
    is_float(Expression).

%   A table is keyed by the variables that it reads, whose values are few and independent. If that
%   gives too many rows, as for a sum of many, it is keyed by its largest integer parts.

formula(Expression, Formula) -->
    (   keyed_operands(variables, Expression, Formula),
        fits_table(Formula)
    ->  []
    ;   keyed_operands(parts, Expression, Formula)
    ).

keyed_operands(By, Expression, Formula) -->
    (   { operands(Expression, Operands, Formula, Keyed) }
    ->  foldl(keyed(By), Operands, Keyed)
    ;   keyed(By, Expression, Formula)
    ).

keyed(By, Expression, Formula) -->
    count_work(1),
    (   { is_literal(Expression) }
    ->  { Formula = Expression }
    ;   { Expression = temporary(Number) },
        lookup(temporaries, Number, formula(Known))
    ->  { Formula = Known }
    ;   ( { By == variables } -> [] ; is_float(Expression) ),
        expanded(Expression, Expanded)
    ->  keyed_operands(By, Expanded, Formula)
    ;   shared_value(Expression, Value, FaultTerm),
        shared(FaultTerm, Fault),
        {   Fault == false
        ->  Formula = key(Value)
        ;   Formula = select(index(0, key(Fault), 0, 1), [key(Value)])
        }
    ).

is_literal(int(_)).
is_literal(float(_)).
is_literal(bool(_)).
is_literal(symbol(_)).

expanded(load(Id, Position), Expression) -->
    !,
    variable(Id, Variable),
    { variable{storage:derived, definition:Definition} :< Variable },
    {   Position = int(Offset)
    ->  Argument is Offset + 1,
        arg(Argument, Definition, Expression)
    ;   Definition =.. [_|Expressions],
        Expression = select(Position, Expressions)
    }.
expanded(Expression, Expression) -->
    { operands(Expression, _, _, _) }.

operands(apply(Operation, As), As, apply(Operation, Bs), Bs).
operands(call(Function, Output, As), As, call(Function, Output, Bs), Bs).
operands(index(_, A, First, Count), [A], index(0, B, First, Count), [B]).
operands(select(A, As), [A|As], select(B, Bs), [B|Bs]).
operands(less(A1, A2), [A1, A2], less(B1, B2), [B1, B2]).
operands(equal(A1, A2), [A1, A2], equal(B1, B2), [B1, B2]).
operands(not(A), [A], not(B), [B]).
operands(all(As), As, all(Bs), Bs).
operands(any(As), As, any(Bs), Bs).
operands(cases(As), As, cases(Bs), Bs).
