:- module(bt_core_declarations,
          [ declarations//3,            % +OptionLists, +Scope0, -Scope
            constant_value/3,           % +Scope, +Expression, -Constant
            stored_variable//6          % +Name, +Variable, +Type, +Initial, +Scope0, -Scope
          ]).
:- use_module(assignments, [initialisation/4, about_variable/2]).
:- use_module(expressions, [expression/3]).
:- use_module(scope,
              [ declare/4, declare_everywhere/4, declare_symbol/3, restricted/3, scope_entry/3,
                scoped_key/3, with_setting/4
              ]).
:- use_module(types, [checked_type/3, element_type/2, type_symbols/2, must_be_int64/1]).
:- use_module(values, [value_ir/2, value_type/2, join/4, items/2]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(error), [must_be/2, type_error/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapargs/3]).

/** <module> Read the declarations of variables

The nonterminals list each variable as model.pl describes it, with its Id still unbound.
*/

%!  bt_extension:declaration(+Declaration, +Scope0, -Scope)// is semidet.
%
%   Hook by which a library gives `monitor(Name, Spec)` its meaning, and lists its variables.

:- multifile bt_extension:declaration//3.

%!  declarations(+OptionLists:list(list), +Scope0, -Scope)// is det.
%
%   OptionLists are those of a tree and then of the trees that it inserts. Different trees may
%   declare one name, if they agree on all but its initial value. A list that starts with
%   in_scope(Path) declares its names for that `scope/2` alone, except for the shared ones.

declarations(OptionLists, Scope0, Scope) -->
    { empty_assoc(None),
      foldl(new_declarations, OptionLists, None-Declarations, _-[]),
      foldl(declare_symbols, Declarations, Scope0, Scope1)
    },
    declare_all(Declarations, Scope1, Scope2),
    { with_setting(path, [], Scope2, Scope) }.

new_declarations(Options, Earlier-New0, Known-New) :-
    (   Options = [in_scope(Path)|_]
    ->  true
    ;   Path = []
    ),
    findall(in(Path, Side)-Declaration,
            ( member(Option, Options),
              Option =.. [Side, Declarations],
              memberchk(Side, [blackboard, environment, shared]),
              member(Declaration, Declarations)
            ),
            All),
    foldl(if_new(Earlier), All, Earlier-New0, Known-New).

% What an inserted tree shares may be any variable of the outer one.
if_new(Earlier, in(Path, Side)-Declaration, Known0-New0, Known-New) :-
    essence(Declaration, Name, Essence),
    must_be(atom, Name),
    (   Side == shared
    ->  Key = []-Name
    ;   Key = Path-Name
    ),
    (   get_assoc(Key, Earlier, OtherSide-Other)
    ->  (   Other =@= Essence,
            memberchk(Side, [OtherSide, shared])
        ->  Known-New = Known0-New0
        ;   throw(error(permission_error(declare, blackboard_variable, Name),
                        details([declared_differently])))
        )
    ;   put_assoc(Key, Known0, Side-Essence, Known),
        New0 = [in(Path, Side)-Declaration|New]
    ).

essence(var(Name0, Type, _), Name, Essence) => Name = Name0, Essence = var(Type).
essence(transient(Name0, Type, _), Name, Essence) => Name = Name0, Essence = transient(Type).
essence(const(Name0, Value), Name, Essence) => Name = Name0, Essence = const(Value).
essence(derived(Name0, Value), Name, Essence) => Name = Name0, Essence = derived(Value).
essence(monitor(Name0, Spec), Name, Essence) => Name = Name0, Essence = monitor(Spec).
essence(Other, _, _) =>
    must_be(nonvar, Other),
    Forms = [var/3, transient/3, const/2, derived/2, monitor/2],
    throw(error(domain_error(variable_declaration, Other), details([one_of(Forms)]))).

% The atoms of every oneof come first, so that a constant may be one of them.
declare_symbols(_-Declaration, Scope0, Scope) :-
    (   compound_name_arguments(Declaration, _, [_, Type, _]),
        ground(Type),
        type_symbols(Type, Atoms),
        maplist(atom, Atoms)
    ->  foldl(declare_symbol, Atoms, Scope0, Scope)
    ;   Scope = Scope0
    ).

declare_all([], Scope, Scope) -->
    [].
declare_all([in(Path, Side)-Declaration|Declarations], Scope0, Scope) -->
    { with_setting(path, Path, Scope0, Scope1) },
    declaration(Declaration, Side, Scope1, Scope2),
    declare_all(Declarations, Scope2, Scope).

key(shared, _, Name, Key) => Key = Name.
key(_, Scope, Name, Key) => scoped_key(Scope, Name, Key).

declare_on(shared, Name, Entry, Scope0, Scope) => declare_everywhere(Name, Entry, Scope0, Scope).
declare_on(_, Name, Entry, Scope0, Scope) => declare(Name, Entry, Scope0, Scope).

declaration(var(Name, Type, Initial), Side, Scope0, Scope) -->
    { key(Side, Scope0, Name, Key) },
    stored_variable(Name, variable(_, Key, Side, persistent, _, _), Type, Initial, Scope0, Scope).
declaration(transient(Name, Type, Initial), Side, Scope0, Scope) -->
    { key(Side, Scope0, Name, Key) },
    stored_variable(Name, variable(_, Key, Side, transient, _, _), Type, Initial, Scope0, Scope).
declaration(derived(Name, Expression), Side, Scope0, Scope) -->
    { about_variable(Name, derivation(Scope0, Expression, _, Type, IRs)),
      key(Side, Scope0, Name, Key),
      Variable = variable(_, Key, Side, derived, Type, IRs),
      declare_on(Side, Name, variable(Variable), Scope0, Scope)
    },
    [Variable].
declaration(monitor(Name, Spec), Side, Scope0, Scope) -->
    (   { \+ scoped_key(Scope0, Name, Name) }
    ->  { throw(error(permission_error(declare, monitor, Name), details([monitor_in_scope]))) }
    ;   { Side == shared }
    ->  { throw(error(permission_error(declare, monitor, Name),
                      context(_, 'it cannot be shared: each agent has ticks of its own')))
        }
    ;   bt_extension:declaration(monitor(Name, Spec), Scope0, Scope)
    ->  []
    ;   { throw(error(existence_error(library, behavior_trees/monitor),
                      context(_, 'a monitor needs use_module(library(behavior_trees/monitor))')))
        }
    ).
declaration(const(Name, Expression), Side, Scope0, Scope) -->
    { about_variable(Name, ( constant_value(Scope0, Expression, Constant),
                             derivation(Scope0, Constant, Value, Type, IRs)
                           )),
      key(Side, Scope0, Name, Key),
      Variable = variable(_, Key, constant, derived, Type, IRs),
      (   Type = array(_, _)
      ->  declare_on(Side, Name, variable(Variable), Scope0, Scope)
      ;   declare_on(Side, Name, value(Value), Scope0, Scope)
      )
    },
    [Variable].

%!  stored_variable(+Name, +Variable, +Type, +Initial, +Scope0, -Scope)// is det.
%
%   Fills in the type and the initialisation of Variable, which Scope knows as Name.

stored_variable(Name, Variable, Written, Initial, Scope0, Scope) -->
    { Variable = variable(_, _, Side, Storage, Type, [IR]),
      about_variable(Name, checked_type(Written, integer_constant(Scope0), Type)),
      type_symbols(Type, Atoms),
      foldl(declare_symbol, Atoms, Scope0, Scope1),
      (   Storage == transient
      ->  about_variable(Name, transient_start(Scope1, Type, Initial, Start))
      ;   Start = Initial
      ),
      about_variable(Name, initialisation(Scope1, Variable, Start, IR)),
      must_not_use_temporaries(IR, Name, Initial),
      declare_on(Side, Name, variable(Variable), Scope1, Scope)
    },
    [Variable].

transient_start(Scope, Type, Initial, Start) :-
    (   element_type(Type, any)
    ->  Start = Initial
    ;   constant_value(Scope, Initial, Start)
    ).

% A local is initialised with the agent, when no `let`, loop or Prolog variable has a value yet.
must_not_use_temporaries(IR, Name, Initial) :-
    (   sub_term(Part, IR),
        (   subsumes_term(temporary(_), Part),
            arg(1, Part, Number),
            var(Number)
        ;   subsumes_term(counter(_), Part),
            \+ is_own_counter(Part, IR)
        ;   subsumes_term(bound(_, _), Part),
            sub_term(Variable, Initial),
            subsumes_term('$bound'(_), Variable)
        )
    ->  about_variable(Name, type_error(initial_value, Initial))
    ;   true
    ).

is_own_counter(counter(Depth), IR) :-
    sub_term(Range, IR),
    ( subsumes_term(between(Depth, _, _), Range) ; subsumes_term(within(Depth, _), Range) ).

derivation(Scope0, Expression, Value, Type, IRs) :-
    restricted(no_draws, Scope0, Scope),
    expression(Scope, Expression, Value),
    phrase(scalars(Expression, Shape, Value), Scalars),
    join(Expression, Scalars, =, Joined),
    value_ir(Joined, IRs),
    value_type(Joined, Element),
    shaped(Shape, Element, Unchecked),
    checked_type(Unchecked, =, Type).

scalars(Expression, Shape, Value) -->
    (   { items(Value, Values) }
    ->  { length(Values, Size),
          same_shape(Expression, Shape, [Size|Inner])
        },
        foldl(scalars(Expression, Inner), Values)
    ;   { same_shape(Expression, Shape, []) },
        [Value]
    ).

same_shape(Expression, Shape, Found) :-
    (   Shape = Found
    ->  true
    ;   type_error(rectangular_array, Expression)
    ).

shaped([], Element, Element).
shaped([Size|Shape], Element, array(Size, Type)) :-
    shaped(Shape, Element, Type).

integer_constant(Scope, Expression, Integer) :-
    constant_value(Scope, Expression, Integer),
    must_be_int64(Integer).

%!  constant_value(+Scope, +Expression, -Constant) is det.
%
%   Constant is a number, an atom, quote(Term), or a list of constants.

constant_value(Scope, Expression, Constant), is_list(Expression) =>
    maplist(constant_value(Scope), Expression, Constant).
constant_value(_, quote(Term), Constant) =>
    Constant = quote(Term).
constant_value(Scope, Expression, Constant) =>
    expression(Scope, Expression, _),   % for its errors, and to keep is/2 to what we support
    (   literal(Scope, Expression, Literal)
    ->  Constant = Literal
    ;   compound(Expression),
        ( current_arithmetic_function(Expression) ; by_natural_logarithm(Expression, _) )
    ->  mapargs(constant_value(Scope), Expression, OnConstants),
        modest_value(OnConstants, Constant)
    ;   type_error(constant, Expression)
    ).

% Prolog would gladly spend all memory on 9 ^ 9 ^ 9.
modest_value(Expression, _), Expression =.. [Op, Base, Large],
        memberchk(Op, [**, ^, <<, >>]), integer(Large), abs(Large) > 10_000, Base \== 1 =>
    throw(error(evaluation_error(int_overflow), _)).
% SWI-Prolog 9.0 divides the least 64-bit integer by -1 in hardware, which raises SIGFPE.
modest_value(Dividend / -1, Value) =>
    modest_value(-Dividend, Value).
modest_value(Expression, Value), by_natural_logarithm(Expression, Equal) =>
    Value is Equal.
modest_value(Expression, Value) =>
    Exact is Expression,
    (   integer(Exact)
    ->  Value = Exact
    ;   Value is float(Exact)           % the flag prefer_rationals makes 1/2 a rational
    ).

% The engine has these, but is/2 lacks them in some builds. A power of two must come out exact.
by_natural_logarithm(log(Base, Power), log(Power) / log(Base)).
by_natural_logarithm(log2(Power), Whole + log(Rest) / log(2)) :-
    (   number(Power), Power > 0, Power < inf
    ->  Float is float(Power),
        float_parts(Float, Rest, 2, Whole)
    ;   Whole-Rest = 0-Power
    ).

literal(_, Number, Literal), number(Number) =>
    Literal = Number.
literal(Scope, Name, Literal), atom(Name) =>
    expression(Scope, Name, Value),
    \+ scope_entry(Scope, Name, variable(_)),
    value_ir(Value, IR),
    (   IR = term(Term)
    ->  Literal = quote(Term)
    ;   IR =.. [Form, Literal],
        \+ memberchk(Form, [temporary, counter])
    ).
literal(_, _, _) => fail.
