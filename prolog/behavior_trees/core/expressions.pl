:- module(bt_core_expressions,
          [ expression/3,               % +Scope, +Expression, -Value
            expression_ir/4,            % +Sort, +Scope, +Expression, -IR
            term_expression/3,          % +Scope, +Expression, -Value
            loop_range/5,               % +Name, +Range, +Scope0, -Scope, -IR
            variable_value/2            % +Variable, -Value
          ]).
:- use_module(arithmetic,
              [is_function/2, function_value/4, comparison_value/4, numeric_constant/2]).
:- use_module(scope,
              [ declare/4, scope_entry/3, scope_extension/2, scope_setting/3, with_setting/4,
                unqualified/4, must_be_readable/2, must_allow_draws/2
              ]).
:- use_module(types, [element_type/2, must_be_int64/1]).
:- use_module(values,
              [stored_value/4, bound_value/2, coerce/4, as_symbol/3, join/4, items/2, element/4]).
:- use_module(library(apply), [foldl/4, maplist/3, maplist/4]).
:- use_module(library(error), [domain_error/2, existence_error/2, must_be/2, type_error/2]).
:- use_module(library(lists), [same_length/2]).
:- use_module(library(ordsets), [ord_intersect/2]).

/** <module> The type checker of expressions

It turns an expression into a typed value (see values.pl), which wraps the form that C++ reads:

  | int(N), float(F), bool(B), symbol(Atom), term(Term) | Constants |
  | load(Id, Offset)            | An element of a variable, whose elements are counted from 0 |
  | index(Id, IR, First, Size)  | IR - First, or an error about variable Id (0: a list) |
  | temporary(N), input(N)      | The value of a `let`; one that the model checker supplies |
  | apply(Operation, IRs)       | See arithmetic.pl |
  | less(A, B), equal(A, B)     | On integers; `equal` also on booleans and symbols |
  | same_term(A, B)             | On terms |
  | not(IR), all(IRs), any(IRs) | Evaluated from the left, as far as needed |
  | cases([Test, Value, ..., Default]) | If, then, else if, ... |
  | select(Position, IRs)       | Evaluates only the one at Position, from 0 |
  | choose(Low, High)           | A draw of an integer |
  | weighted(IRs), maybe(IR)    | A draw of a position, from 0, by its weight; of a boolean |
  | uniform(Low, High), normal(Mean, Deviation) | A draw of a float |
  | bound(N, Sort), bound_is(N, Sort) | A bound Prolog variable; whether it is of that sort |
  | call(Handle, Output, IRs)   | A float from a native function of floats |
  | self                        | The agent's number in its population |
  | count(Range, Test), first(Range, Test), sum(Operation, Range, IR) | Over the items of a range |
  | counter(Depth)              | The present item of the range at that depth |

A range is `between(Depth, Low, High)` or `within(Depth, Radius)`. In place of the Id of a variable
there may be `of(Member, Id)`, for that of another member.
*/

%!  bt_extension:function(+Expression, -Handle, -Inputs, -Output) is semidet.
%
%   Hook by which a library adds a native function. Handle is a `bt_function` blob. Inputs is
%   inputs(Array, Count), where the expression Array must have Count numbers in all. Output is
%   float(N), integer(N), or element(N, Expressions) for the one among them whose position, from 0,
%   is output N.

:- multifile bt_extension:function/4.

%!  expression_ir(+Sort, +Scope, +Expression, -IR) is det.

expression_ir(Sort, Scope, Expression, IR) :-
    expression(Scope, Expression, Value),
    coerce(Sort, Expression, Value, IR).

%!  expression(+Scope, +Expression, -Value) is det.

expression(Scope, Expression, Value) :-
    must_be(nonvar, Expression),
    (   scope_extension(Scope, Extension),
        call(Extension, Scope, Expression, Extended)
    ->  Value = Extended
    ;   atom(Expression)
    ->  name_value(Scope, Expression, Value)
    ;   value(Expression, Scope, Value)
    ).

name_value(Scope, Name, Value) :-
    (   ( Name == true ; Name == false )
    ->  Value = boolean(bool(Name))
    ;   scope_entry(Scope, Name, Entry)
    ->  entry_value(Entry, Scope, Name, Value)
    ;   numeric_constant(Name, Constant)
    ->  Value = Constant
    ;   Name == self
    ->  Value = integer(self)
    ;   existence_error(blackboard_variable, Name)
    ).

entry_value(symbol, _, Name, symbol(symbol(Name), [Name])).
entry_value(value(Value), _, _, Value).
entry_value(variable(Variable), Scope, _, Value) :-
    must_be_readable(Scope, Variable),
    variable_value(Variable, Value).

%!  variable_value(+Variable, -Value) is det.

variable_value(variable(Id, _, _, _, Type, _), Value) :-
    stored_value(Id, int(0), Type, Value).

value(N, _, Value), integer(N) =>
    must_be_int64(N),
    Value = integer(int(N)).
value(F, _, Value), float(F), F =:= F =>
    Value = float(float(F)).
value((A, B), Scope, Value) =>
    phrase(conjuncts((A, B)), Tests),
    maplist(expression_ir(boolean, Scope), Tests, IRs),
    Value = boolean(all(IRs)).
value((If -> Then ; Else), Scope, Value) =>
    cases((If -> Then ; Else), Tests, Results),
    maplist(expression_ir(boolean, Scope), Tests, TestIRs),
    maplist(expression(Scope), Results, Values),
    join((If -> Then ; Else), Values, cases_ir(TestIRs), Value).
value((A ; B), Scope, Value) =>
    phrase(disjuncts((A ; B)), Tests),
    maplist(expression_ir(boolean, Scope), Tests, IRs),
    Value = boolean(any(IRs)).
value((If -> Then), Scope, Value) =>
    value((If, Then), Scope, Value).
value(\+ Test, Scope, Value) =>
    expression_ir(boolean, Scope, Test, IR),
    Value = boolean(not(IR)).
value(A == B, Scope, Value) =>
    identity(Scope, A, B, IR),
    Value = boolean(IR).
value(A \== B, Scope, Value) =>
    identity(Scope, A, B, IR),
    Value = boolean(not(IR)).
value([First|Rest], Scope, Value) =>
    must_be(list, Rest),
    maplist(expression(Scope), [First|Rest], Values),
    Value = items(Values).
value(nth0(Index, Array), Scope, Value) =>
    indexed(Scope, Index, 0, Array, Value).
value(nth1(Index, Array), Scope, Value) =>
    indexed(Scope, Index, 1, Array, Value).
value(any(Choices), Scope, Value) =>
    must_allow_draws(Scope, any(Choices)),
    draw(Choices, Scope, Value).
value(any(Choices, Weights), Scope, Value) =>
    must_allow_draws(Scope, any(Choices, Weights)),
    maplist(item_values(Scope), [Choices, Weights], [Values, WeightValues]),
    (   same_length(Values, WeightValues)
    ->  maplist(coerce(float, Weights), WeightValues, IRs),
        join(any(Choices, Weights), Values, selected(weighted(IRs)), Value)
    ;   domain_error(one_weight_each, Weights)
    ).
value(maybe(Probability), Scope, Value) =>
    must_allow_draws(Scope, maybe(Probability)),
    expression_ir(float, Scope, Probability, IR),
    (   IR = float(P), \+ ( P >= 0, P =< 1 )
    ->  domain_error(probability, Probability)
    ;   Value = boolean(maybe(IR))
    ).
value(Inner:Key, Scope0, Value) =>
    unqualified(Scope0, Inner:Key, Scope, Name),
    (   scope_entry(Scope, Name, _)
    ->  expression(Scope, Name, Value)
    ;   existence_error(blackboard_variable, Inner:Key)
    ).
value(count(Name, Range, Test), Scope0, Value) =>
    loop_range(Name, Range, Scope0, Scope, RangeIR),
    expression_ir(boolean, Scope, Test, IR),
    Value = integer(count(RangeIR, IR)).
value(sum(Name, Range, Term), Scope0, Value) =>
    loop_range(Name, Range, Scope0, Scope, RangeIR),
    expression(Scope, Term, Each),
    (   Each = integer(IR)
    ->  Value = integer(sum(+, RangeIR, IR))
    ;   coerce(float, Term, Each, IR),
        Value = float(sum('f+', RangeIR, IR))
    ).
value(nearest(Name, Range, Test), Scope0, Value) =>
    loop_range(Name, Range, Scope0, Scope, RangeIR),
    expression_ir(boolean, Scope, Test, IR),
    (   RangeIR = within(_, _)
    ->  Value = integer(first(RangeIR, IR))
    ;   throw(error(domain_error(range, Range), details([one_of([within('Radius')])])))
    ).
value(of(Member, Key), Scope, Value) =>
    expression_ir(integer, Scope, Member, MemberIR),
    members_variable(Scope, Key, variable(Id, _, _, _, Type, _)),
    stored_value(of(MemberIR, Id), int(0), Type, Value).
value('$bound'(N), _, Value), integer(N) =>
    bound_value(N, Value).
value(quote(Term), _, Value) =>
    must_be(ground, Term),
    Value = term(term(Term)).
value(Expression, Scope, Value), compound(Expression) =>
    compound_name_arguments(Expression, Name, Arguments),
    length(Arguments, Arity),
    (   Arity == 2,
        memberchk(Name, [<, >, =<, >=, =:=, =\=])
    ->  maplist(expression(Scope), Arguments, Values),
        comparison_value(Name, Arguments, Values, Value)
    ;   is_function(Name, Arity)
    ->  maplist(expression(Scope), Arguments, Values),
        function_value(Name, Arguments, Values, Value)
    ;   bt_extension:function(Expression, Handle, Inputs, Output)
    ->  input_irs(Inputs, Scope, IRs),
        output_value(Output, Scope, Handle, IRs, Value)
    ;   type_error(evaluable, Name/Arity)
    ).
value(Expression, _, _) =>
    type_error(expression, Expression).

%!  loop_range(+Name:atom, +Range, +Scope0, -Scope, -IR) is det.
%
%   In Scope, Name stands for each item of Range in turn.

loop_range(Name, Range, Scope0, Scope, IR) :-
    (   scope_setting(Scope0, loops, Outer)
    ->  Depth is Outer + 1
    ;   Depth = 1
    ),
    must_be(nonvar, Range),
    range(Range, Scope0, Depth, IR),
    with_setting(loops, Depth, Scope0, Scope1),
    declare(Name, value(integer(counter(Depth))), Scope1, Scope).

range(between(Low, High), Scope, Depth, IR) =>
    maplist(expression_ir(integer, Scope), [Low, High], [LowIR, HighIR]),
    IR = between(Depth, LowIR, HighIR).
range(within(Radius), Scope, Depth, IR) =>
    (   scope_setting(Scope, space, true)
    ->  expression_ir(float, Scope, Radius, RadiusIR),
        IR = within(Depth, RadiusIR)
    ;   throw(error(existence_error(tree_option, space), details([needs_space])))
    ).
range(Range, _, _, _) =>
    Forms = [between('Low', 'High'), within('Radius')],
    throw(error(domain_error(range, Range), details([one_of(Forms)]))).

members_variable(Scope0, Key, Variable) :-
    unqualified(Scope0, Key, Scope, Name),
    (   scope_entry(Scope, Name, variable(Variable)),
        Variable = variable(_, _, Side, Storage, Type, _),
        Side \== shared,
        Storage \== derived,
        \+ element_type(Type, any)
    ->  must_be_readable(Scope, Variable)
    ;   scope_entry(Scope, Name, _)
    ->  throw(error(permission_error(access, blackboard_variable, Key), details([of_member])))
    ;   existence_error(blackboard_variable, Key)
    ).

conjuncts(Test) -->
    (   { nonvar(Test), Test = (A, B) }
    ->  conjuncts(A), conjuncts(B)
    ;   [Test]
    ).

disjuncts(Test) -->
    (   { nonvar(Test), Test = (A ; B), \+ ( nonvar(A), A = (_ -> _) ) }
    ->  disjuncts(A), disjuncts(B)
    ;   [Test]
    ).

cases((If -> Then ; Else), Tests, Results) =>
    Tests = [If|MoreTests],
    Results = [Then|MoreResults],
    cases(Else, MoreTests, MoreResults).
cases(Default, Tests, Results) =>
    Tests = [],
    Results = [Default].

cases_ir(Tests, Results, cases(Interleaved)) :-
    interleave(Tests, Results, Interleaved).

interleave([], Default, Default).
interleave([Test|Tests], [Result|Results], [Test, Result|Rest]) :-
    interleave(Tests, Results, Rest).

indexed(Scope, Index, First, Array, Value) :-
    expression_ir(integer, Scope, Index, IndexIR),
    expression(Scope, Array, ArrayValue),
    (   element(ArrayValue, IndexIR, First, Element)
    ->  Value = Element
    ;   type_error(array, Array)
    ).

draw(between(Low, High), Scope, Value) =>
    maplist(expression_ir(integer, Scope), [Low, High], [LowIR, HighIR]),
    (   LowIR = int(L), HighIR = int(H), L > H
    ->  domain_error(non_empty_choice, between(Low, High))
    ;   Value = integer(choose(LowIR, HighIR))
    ).
draw(uniform(Low, High), Scope, Value) =>
    maplist(expression_ir(float, Scope), [Low, High], [LowIR, HighIR]),
    (   LowIR = float(L), HighIR = float(H), L > H
    ->  domain_error(non_empty_choice, uniform(Low, High))
    ;   Value = float(uniform(LowIR, HighIR))
    ).
draw(normal(Mean, Deviation), Scope, Value) =>
    maplist(expression_ir(float, Scope), [Mean, Deviation], [MeanIR, DeviationIR]),
    Value = float(normal(MeanIR, DeviationIR)).
draw(Choices, Scope, Value) =>
    item_values(Scope, Choices, Values),
    length(Values, Count),
    Last is Count - 1,
    join(any(Choices), Values, drawn(Last), Value).

item_values(_, [], _) =>
    domain_error(non_empty_choice, []).
item_values(Scope, List, Values) =>
    expression(Scope, List, Array),
    (   items(Array, Values)
    ->  true
    ;   type_error(list, List)
    ).

selected(Position, IRs, select(Position, IRs)).

drawn(0, [Only], IR) => IR = Only.
drawn(Last, IRs, IR) => IR = select(choose(int(0), int(Last)), IRs).

input_irs(inputs(Array, Count), Scope, IRs) :-
    expression(Scope, Array, Value),
    phrase(numbers(Array, Value), IRs),
    (   length(IRs, Count)
    ->  true
    ;   domain_error(inputs(Count), Array)
    ).

numbers(Array, Value) -->
    (   { items(Value, Values) }
    ->  foldl(numbers(Array), Values)
    ;   { coerce(float, Array, Value, IR) },
        [IR]
    ).

output_value(float(N), _, Handle, IRs, float(call(Handle, N, IRs))).
output_value(integer(N), _, Handle, IRs, integer(apply(ftruncate, [call(Handle, N, IRs)]))).
output_value(element(N, Alternatives), Scope, Handle, IRs, Value) :-
    output_value(integer(N), Scope, Handle, IRs, integer(Position)),
    expression(Scope, Alternatives, Array),
    element(Array, Position, 0, Value).

identity(Scope, A, B, IR) :-
    (   holds_term(Scope, A)
    ;   holds_term(Scope, B)
    ;   is_bound(Scope, A), ( is_bound(Scope, B) ; is_literal(Scope, B) )
    ;   is_bound(Scope, B), is_literal(Scope, A)
    ),
    !,
    maplist(term_expression(Scope), [A, B], Values),
    maplist(coerce(term), [A, B], Values, [Left, Right]),
    IR = same_term(Left, Right).
identity(Scope, A, B, IR) :-
    maplist(expression(Scope), [A, B], [Left, Right]),
    (   identical(Left, Right, Test)
    ->  IR = Test
    ;   type_error(operands_of_one_type, A == B)
    ).

% Whether it is a variable of type `any` or a part of one. This must not check the expression,
% or nested comparisons would take exponential time.
holds_term(Scope, Name), atom(Name) =>
    scope_entry(Scope, Name, Entry),
    (   Entry = variable(variable(_, _, _, _, Type, _))
    ->  element_type(Type, any)
    ;   Entry = value(term(_))
    ).
holds_term(Scope0, Inner:Key) =>
    unqualified(Scope0, Inner:Key, Scope, Name),
    holds_term(Scope, Name).
holds_term(Scope, nth0(_, Array)) => holds_term(Scope, Array).
holds_term(Scope, nth1(_, Array)) => holds_term(Scope, Array).
holds_term(_, _) => fail.

is_bound(_, '$bound'(_)) => true.
is_bound(Scope, Name), atom(Name) =>
    scope_entry(Scope, Name, value(late([N], Forms))),
    bound_value(N, late(_, Forms)).
is_bound(_, _) => fail.

is_literal(Scope, Expression) :-
    atomic(Expression),
    \+ ( scope_entry(Scope, Expression, Entry), Entry \== symbol ).

% A variable that is bound to something of another sort is just different.
identical(late([N], Forms), Other, IR), bound_value(N, late(_, Forms)), form_for(Other, Sort) =>
    memberchk(Sort-Form, Forms),
    identical(late([], [Sort-Form]), Other, Same),
    IR = all([bound_is(N, Sort), Same]).
identical(late(_, Forms), symbol(Right, _), IR) =>
    memberchk(symbol-Left, Forms),
    IR = equal(Left, Right).
identical(late(_, Forms), Other, IR), Other =.. [Sort, _], memberchk(Sort-Form, Forms),
        Sort \== integer =>
    Value =.. [Sort, Form],
    identical(Value, Other, IR).
identical(late([], [integer-Left]), integer(Right), IR) => IR = equal(Left, Right).
identical(A, B, IR), A = late(_, _) => comparison_value(=:=, [_, _], [A, B], boolean(IR)).
identical(A, B, IR), B = late(_, _) => identical(B, A, IR).
identical(boolean(A), boolean(B), IR) => IR = equal(A, B).
identical(integer(A), integer(B), IR) => IR = equal(A, B).
identical(term(A), term(B), IR) => IR = same_term(A, B).
identical(A, B, IR), as_symbol(A, Left, LeftAtoms), as_symbol(B, Right, RightAtoms) =>
    ord_intersect(LeftAtoms, RightAtoms),
    IR = equal(Left, Right).
identical(A, B, IR), items(A, Lefts), items(B, Rights) =>
    same_length(Lefts, Rights),
    maplist(identical, Lefts, Rights, Tests),
    IR = all(Tests).
identical(A, B, IR), may_be_float(A), may_be_float(B) =>
    comparison_value(=:=, [A, B], [A, B], boolean(IR)).
identical(number(Exact, Real), integer(B), IR) =>
    comparison_value(=:=, [_, _], [number(Exact, Real), integer(B)], boolean(IR)).
identical(integer(A), number(Exact, Real), IR) =>
    identical(number(Exact, Real), integer(A), IR).
identical(_, _, _) => fail.

form_for(Value, Sort) :-
    functor(Value, Sort, _),
    memberchk(Sort, [boolean, integer, float, symbol]).

may_be_float(float(_)).
may_be_float(number(_, _)).

%!  term_expression(+Scope, +Expression, -Value) is det.
%
%   Where a term of any kind may stand, an atomic that names no variable stands for itself.

term_expression(Scope, Expression, Value) :-
    (   is_literal(Scope, Expression)
    ->  Value = term(term(Expression))
    ;   expression(Scope, Expression, Value)
    ).
