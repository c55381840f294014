:- module(bt_core_parameters,
          [ typed_kind/4,               % +Kind0, +Scope, +Bindable, -Kind
            with_bound_variables/3      % +Bindable, +Term0, -Term
          ]).
:- use_module(expressions, [expression_ir/4]).
:- use_module(nodes, [checked_parameter/2]).
:- use_module(scope, [scope_entry/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(terms), [mapargs/3]).

/** <module> What a node reads at run time: expressions as parameters, and Prolog variables

Bindable lists `Variable-Number` for those of a node's Prolog variables that a hook may bind. Any
other variable is an error wherever a value is needed.
*/

%!  typed_kind(+Kind0, +Scope, +Bindable:list(pair), -Kind) is det.
%
%   Each `parameter(What, Written)` in Kind0 becomes a number if it is a constant, and else
%   `expression(IR)`. A score always becomes the latter.

typed_kind(Kind0, Scope, Bindable, Kind) :-
    mapargs(typed_argument(Scope, Bindable), Kind0, Kind).

typed_argument(Scope, Bindable, parameter(What, Written), Typed) =>
    (   atom(Written),
        \+ scope_entry(Scope, Written, _)
    ->  checked_parameter(What, Written)    % which says that a number was expected
    ;   with_bound_variables(Bindable, Written, Expression),
        parameter_sort(What, Sort),
        expression_ir(Sort, Scope, Expression, IR),
        typed_parameter(What, IR, Typed)
    ).
typed_argument(Scope, Bindable, List, Typed), is_list(List) =>
    maplist(typed_argument(Scope, Bindable), List, Typed).
typed_argument(_, _, Other, Typed) =>
    Typed = Other.

parameter_sort(duration, float).
parameter_sort(rounds, integer).
parameter_sort(weight, float).
parameter_sort(score, float).

typed_parameter(What, IR, Typed) :-
    (   What \== score,
        ( IR = int(Number) ; IR = float(Number) )
    ->  checked_parameter(What, Number),
        Typed = Number
    ;   Typed = expression(IR)
    ).

%!  with_bound_variables(+Bindable:list(pair), +Term0, -Term) is det.
%
%   Writes each bindable variable as `'$bound'(Number)`, for expressions.pl. A quoted term and the
%   initial value of a local are fixed before any hook is called, so they keep their variables.

with_bound_variables([], Term0, Term) =>
    Term = Term0.
with_bound_variables(Bindable, Variable, Term), var(Variable) =>
    (   member(Other-Number, Bindable),
        Other == Variable
    ->  Term = '$bound'(Number)
    ;   Term = Variable
    ).
with_bound_variables(_, quote(Quoted), Term) =>
    Term = quote(Quoted).
with_bound_variables(_, local(Name, Type, Initial), Term) =>
    Term = local(Name, Type, Initial).
with_bound_variables(Bindable, Term0, Term), compound(Term0) =>
    mapargs(with_bound_variables(Bindable), Term0, Term).
with_bound_variables(_, Atomic, Term) =>
    Term = Atomic.
