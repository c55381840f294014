:- module(bt_core_assignments,
          [ assignment/4,               % +Scope, +Place, +Expression, -IR
            initialisation/4,           % +Scope, +Variable, +Initial, -IR
            about_variable/2            % +Name, :Goal
          ]).
:- use_module(expressions, [expression/3, term_expression/3, variable_value/2]).
:- use_module(types, [element_type/2]).
:- use_module(values, [stored_value/4, value_ir/2, coerce/4, as_symbol/3, items/2, is_exact/2]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(error), [must_be/2, type_error/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(ordsets), [ord_intersect/2]).

/** <module> Check that a value fits the variable that gets it */

:- meta_predicate about_variable(+, 0).

%!  about_variable(+Name, :Goal) is det.
%
%   Runs Goal, and makes an error name the variable that was being set.

about_variable(Name, Goal) :-
    catch(Goal, error(Formal, Context), blame(Name, Formal, Context)).

blame(Name, Formal, Context) :-
    (   subsumes_term(details(_), Context)
    ->  Context = details(Details)
    ;   subsumes_term(context(_, _), Context),
        arg(2, Context, Message),
        nonvar(Message)
    ->  Details = [message(Message)]
    ;   Details = []
    ),
    throw(error(Formal, details([variable(Name)|Details]))).

%!  assignment(+Scope, +Place, +Expression, -IR) is det.
%
%   Place is the value of the left-hand side.

assignment(Scope, stored(Id, Offset, Type), Expression, IR) =>
    element_type(Type, Element),
    stored_value(Id, Offset, Element, Scalar),
    expression(Scope, Expression, Array),
    phrase(elements(Type, Scalar, Expression, Sort, Array), IRs),
    IR = assign(Id, Sort, Offset, IRs).
assignment(Scope, Scalar, Expression, IR) =>
    value_ir(Scalar, load(Id, Offset)),
    (   Scalar = term(_)
    ->  term_expression(Scope, Expression, Value)
    ;   expression(Scope, Expression, Value)
    ),
    (   Scalar = term(_),
        Value = late(_, [integer-Exact, float-Real])
    ->  is_exact(Value, Test),
        IR = cases([Test], [ [assign(Id, integer, Offset, [Exact])],
                             [assign(Id, float, Offset, [Real])]
                           ])
    ;   fitted(Scalar, Expression, Value, Sort, ValueIR),
        IR = assign(Id, Sort, Offset, [ValueIR])
    ).

elements(array(Size, Type), Scalar, Expression, Sort, Array) -->
    !,
    (   { items(Array, Values), length(Values, Size) }
    ->  foldl(elements(Type, Scalar, Expression, Sort), Values)
    ;   { type_error(array(Size, Type), Expression) }
    ).
elements(_, Scalar, Expression, Sort, Value) -->
    (   { fitted(Scalar, Expression, Value, Sort, IR) }
    ->  [IR]
    ;   { type_error(elements_of_one_type, Expression) }
    ).

% Whether a number is in range shows only when it is stored.
fitted(term(_), _, late(_, Forms), Sort, IR) =>
    once(( member(Sort, [term, symbol, boolean, float]), memberchk(Sort-IR, Forms) )).
fitted(symbol(_, Wanted), Expression, Value, Sort, IR), Value \= late(_, _) =>
    Sort = symbol,
    (   as_symbol(Value, IR, Atoms),
        ord_intersect(Atoms, Wanted)
    ->  true
    ;   type_error(oneof(Wanted), Expression)
    ).
fitted(term(_), Expression, Value, Sort, IR) =>
    (   value_ir(Value, IR)
    ->  (   Value = number(_, _)
        ->  Sort = float
        ;   functor(Value, Sort, _)
        )
    ;   type_error(scalar, Expression)
    ).
fitted(Scalar, Expression, Value, Sort, IR) =>
    functor(Scalar, Sort, _),
    coerce(Sort, Expression, Value, IR).

%!  initialisation(+Scope, +Variable, +Initial, -IR) is det.
%
%   An array takes a list, another array, or one expression for all its elements. The initial value
%   of type `any` is a term, not an expression.

initialisation(Scope, Variable, Initial, IR) :-
    Variable = variable(Id, _, _, _, Type, _),
    element_type(Type, Element),
    (   Type = array(_, _),
        (   is_list(Initial)
        ;   Element \== any,
            expression(Scope, Initial, stored(_, _, _))
        )
    ->  spread(Type, Initial, Expression),
        variable_value(Variable, Place),
        assignment(Scope, Place, Expression, IR)
    ;   spread(Element, Initial, Expression),
        stored_value(Id, int(0), Element, Place),
        assignment(Scope, Place, Expression, Single),
        (   Type == Element
        ->  IR = Single
        ;   Single = assign(Id, Sort, _, [Each]),
            IR = fill(Id, Sort, Each)
        )
    ).

spread(array(_, Type), Initial, Expression), is_list(Initial) =>
    maplist(spread(Type), Initial, Expression).
spread(any, Initial, Expression) =>
    must_be(ground, Initial),
    Expression = quote(Initial).
spread(_, Initial, Expression) =>
    Expression = Initial.
