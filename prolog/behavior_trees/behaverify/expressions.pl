:- module(bt_behaverify_expressions,
          [ expression/4,               % +Code, +Type, +Scope, -Expression
            arguments/3,                % +Codes, +Scope, -Arguments
            constants/3,                % +Codes, +Scope, -Arguments
            constant/4,                 % +Code, +Type, +Scope, -Constant
            integer_between/5,          % +Code, +Low, +High, +Scope, -Integer
            result/4,                   % +Codes, +Type, +Scope, -Expression
            variable/4,                 % +At, +Name, +Scope, -Variable
            rounds/4                    % +Loop, +Body, +Scope, -Scopes
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/3]).
:- use_module(library(lists), [last/2, list_to_set/2, reverse/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(functions).
:- use_module(problems, [refuse/2]).
:- use_module(scope).
:- use_module(store, [disjoint_symbols/5, staged/5]).
:- use_module(cases, [first_match/3]).

/** <module> From code to typed blackboard expressions

Loops are unrolled, constants are folded, and the same walk evaluates what must be known at load
time. A variable is a dict:

  - `key` is its name on the blackboard, and `owner` is `bl`, `env` or `local`
  - `kind` is `writable`, `frozen` or `defined`; `type` is as in functions.pl
  - `size` is `scalar` or an integer
  - `contents` is `stored`, known(Value), or for an array known_cells(Values); while an array is
    being defined cell by cell it is first_cells(Count, Values). Values is a compound.
*/

%!  expression(+Code, +Type, +Scope, -Expression) is det.

expression(Code, Type, Scope, Expression) :-
    value(Code, Scope, Value),
    arg(1, Code, At),
    converted(At, Value, Type, Expression).

%!  arguments(+Codes:list, +Scope, -Arguments:list) is det.
%
%   An `At-Value` pair for each code, or for each round if it is a loop.

arguments(Codes, Scope, Arguments) :-
    all_arguments(Codes, Scope, Arguments, []).

all_arguments([], _) -->
    [].
all_arguments([Code|Codes], Scope) -->
    code_arguments(Code, Scope),
    all_arguments(Codes, Scope).

code_arguments(loop(_, Loop, Body), Scope) -->
    !,
    { rounds(Loop, Body, Scope, Scopes) },
    foldl(code_arguments(Body), Scopes).
code_arguments(static(_, Code), Scope0) -->
    !,
    { put_dict(_{place: static, dialect: python}, Scope0, Scope),
      arguments([Code], Scope, Arguments)
    },
    foldl(known_argument, Arguments).
code_arguments(Code, Scope) -->
    { arg(1, Code, At),
      value(Code, Scope, Value)
    },
    [At-Value].

known_argument(At-Value) -->
    (   { known(Value) }
    ->  [At-Value]
    ;   { refuse(At, type_error(behaverify(constant), expression)) }
    ).

%!  constants(+Codes:list, +Scope, -Arguments:list) is det.
%!  constant(+Code, +Type, +Scope, -Constant) is det.
%!  integer_between(+Code, +Low, +High, +Scope, -Integer) is det.
%
%   Evaluate code now. The name of a variable or a node stands for itself.

constants(Codes, Scope, Arguments) :-
    maplist(static, Codes, Statics),
    arguments(Statics, Scope, Arguments).

constant(Code, Type, Scope, Constant) :-
    static(Code, Static),
    expression(Static, Type, Scope, Constant).

integer_between(Code, Low, High, Scope, Integer) :-
    constant(Code, int, Scope, Integer),
    arg(1, Code, At),
    in_range(At, Low, High, Integer).

in_range(At, Low, High, Integer) :-
    (   between(Low, High, Integer)
    ->  true
    ;   refuse(At, domain_error(behaverify(between(Low, High)), Integer))
    ).

static(Code, static(At, Code)) :-
    arg(1, Code, At).

%!  result(+Codes:list, +Type, +Scope, -Expression) is det.
%
%   Expression is the only value of Codes, or a choice among them.

result(Codes, Type, Scope, Expression) :-
    arguments(Codes, Scope, Arguments),
    Codes = [First|_],
    arg(1, First, At),
    choice(At, Arguments, Type, Scope, Expression).

choice(At, Arguments, Type, Scope, Expression) :-
    (   Arguments = [ValueAt-Value]
    ->  converted(ValueAt, Value, Type, Expression)
    ;   maplist(alternative(Type), Arguments, All),
        list_to_set(All, Alternatives),
        any_of(Alternatives, At, Scope, Expression)
    ).

alternative(Type, At-Value, Expression) :-
    converted(At, Value, Type, Expression).

any_of([], At, _, _) :-
    refuse(At, type_error(behaverify(scalar), nothing)).
any_of([First|Others], At, Scope, Expression) :-
    (   Others == []
    ->  Expression = First
    ;   Scope.choices == false
    ->  refuse(At, type_error(behaverify(scalar), choice))
    ;   consecutive(Others, First)
    ->  last(Others, Last),
        Expression = any(between(First, Last))
    ;   Expression = any([First|Others])
    ).

consecutive([], _).
consecutive([Next|Others], Previous) :-
    integer(Previous),
    integer(Next),
    Next =:= Previous + 1,
    consecutive(Others, Next).

value(literal(At, Type, Constant), Scope, Value) :-
    (   Type == text
    ->  quoted(At, Constant, Scope, Value)
    ;   Value = Type-Constant
    ).
value(name(At, Name, Qualifiers), Scope0, Value) :-
    qualified(Qualifiers, Scope0, Scope),
    meaning(At, Name, Scope, Meaning),
    (   Meaning = value(Given),
        Given \= name-_
    ->  Value = Given
    ;   get_dict(place, Scope, static)
    ->  ( Meaning = value(Value) -> true ; Value = name-Name )
    ;   meant_variable(Meaning, At, Name, Scope, Variable),
        scalar_value(At, Variable, Scope, Value)
    ).
value(index(At, Array, Qualifiers, IndexCode), Scope0, Value) :-
    (   get_dict(place, Scope0, static)
    ->  refuse(At, type_error(behaverify(constant), expression))
    ;   qualified(Qualifiers, Scope0, Scope),
        array(Array, Scope, Variable),
        expression(IndexCode, int, Scope, Index),
        element_value(IndexCode, Variable, Index, Scope, Value)
    ).
value(call(At, Function, Codes), Scope, Value) :-
    (   node_test(Function, Node, Test)
    ->  allowed_in(_, At, Function, Scope),
        node_argument(At, Function, Codes, Scope, Node),
        Value = bool-Test
    ;   function_logic(Function, Logic)
    ->  allowed_in(Logic, At, Function, Scope),
        arguments(Codes, Scope, Arguments),
        temporal(At, Function, [], Arguments, Value)
    ;   arguments(Codes, Scope, Arguments),
        get_dict(dialect, Scope, Dialect),
        apply_function(At, Function, Arguments, Dialect, Applied),
        (   memberchk(Function-Truth, [eq-false, neq-true]),
            Arguments = [_-(LeftType-Left), _-(RightType-Right)],
            ( LeftType == enum ; RightType == enum ),
            disjoint_symbols(Scope.store, Left, Right, _, _)
        ->  Value = bool-Truth
        ;   Value = Applied
        )
    ).
value(bounded(At, Function, LowCode, HighCode, Codes), Scope, Value) :-
    allowed_in(ltl, At, Function, Scope),
    integer_between(LowCode, 0, inf, Scope, Low),
    (   HighCode = literal(_, text, '+oo')
    ->  High = inf
    ;   integer_between(HighCode, Low, inf, Scope, High)
    ),
    arguments(Codes, Scope, Arguments),
    temporal(At, Function, [Low, High], Arguments, Value).
value(case_loop(At, Loop, Condition, Code, DefaultCode), Scope, Type-Expression) :-
    rounds(Loop, Condition-Code, Scope, Scopes),
    arguments([DefaultCode], Scope, Defaults),
    maplist(loop_case(Condition, Code), Scopes, Drafts),
    ( Defaults = [_-(Type0-_)|_] -> true ; refuse(At, type_error(behaverify(scalar), nothing)) ),
    foldl(widest, [true-Defaults|Drafts], Type0, Type),
    maplist(typed_case(At, Type, Scope), [true-Defaults|Drafts], [_-Default|Cases]),
    first_match(Cases, Default, Expression).
value(loop(At, Loop, Body), Scope, Value) :-
    only_value(loop(At, Loop, Body), Scope, Value).
value(static(At, Code), Scope, Value) :-
    only_value(static(At, Code), Scope, Value).

only_value(Code, Scope, Value) :-
    code_arguments(Code, Scope, Arguments, []),
    (   Arguments = [_-Value]
    ->  true
    ;   arg(1, Code, At),
        ( Arguments == [] -> Found = nothing ; Found = choice ),
        refuse(At, type_error(behaverify(scalar), Found))
    ).

loop_case(Condition, Code, Scope, Test-Arguments) :-
    expression(Condition, bool, Scope, Test),
    arguments([Code], Scope, Arguments).

widest(_-Arguments, Type0, Type) :-
    foldl(wider, Arguments, Type0, Type).

wider(At-(Found-_), Type0, Type) :-
    common_type(At, Type0, Found, Type).

typed_case(At, Type, Scope, Test-Arguments, Test-Expression) :-
    choice(At, Arguments, Type, Scope, Expression).

%   Quoted text is an enumeration. At load time it may also be a name, or the path of a network.
quoted(At, Text, Scope, Value) :-
    (   get_dict(names, Scope, Names),
        get_dict(Text, Names, value(symbol-Symbol))
    ->  Value = symbol-Symbol
    ;   Scope.place \== static
    ->  refuse(At, existence_error(behaverify(enumeration), Text))
    ;   ( get_dict(Text, Scope.names, _) ; get_dict(Text, Scope.nodes, _) )
    ->  value(name(At, Text, []), Scope, Value)
    ;   Value = text-Text
    ).

node_test(active, Node, ticked(Node)).
node_test(success, Node, status(Node, success)).
node_test(failure, Node, status(Node, failure)).
node_test(running, Node, status(Node, running)).

node_argument(At, Function, Codes, Scope, Node) :-
    (   Codes = [Code]
    ->  node(Code, Scope, Node, _)
    ;   length(Codes, Count),
        refuse(At, domain_error(behaverify(arguments(Function, 1)), Count))
    ).

node(Code, Scope, Name, Locals) :-
    constant(Code, name, Scope, Name),
    arg(1, Code, At),
    node_locals(At, Name, Scope, Locals).

allowed_in(Logic, At, Function, Scope) :-
    (   ( Scope.place = specification(Logic) ; Scope.place-Logic == monitor-ltl )
    ->  true
    ;   refuse(At, domain_error(behaverify(function_here), Function))
    ).

%   A stage means nothing in a declaration. BehaVerify takes a lone number after an array for a
%   node, and ignores it.
qualified([], Scope, Scope).
qualified([Qualifier|Qualifiers], Scope0, Scope) :-
    (   ( Qualifier = node(literal(_, int, _)) ; Scope0.place == declaration )
    ->  Scope1 = Scope0
    ;   Qualifier = node(Code)
    ->  node(Code, Scope0, _, Locals),
        foldl(bind_pair, Locals, Scope0, Scope1)
    ;   Qualifier = at(Code),
        constant(Code, int, Scope0, Number),
        ( Number < 0 -> Stage = last ; Stage = Number ),
        Scope1 = Scope0.put(stage, Stage)
    ),
    qualified(Qualifiers, Scope1, Scope).

bind_pair(Name-Meaning, Scope0, Scope) :-
    bind(Name, Meaning, Scope0, Scope).

%!  variable(+At, +Name, +Scope, -Variable) is det.

variable(At, Name, Scope, Variable) :-
    meaning(At, Name, Scope, Meaning),
    meant_variable(Meaning, At, Name, Scope, Variable).

meant_variable(Meaning, At, Name, Scope, Variable) :-
    (   Meaning = variable(Variable),
        nonvar(Variable)
    ->  get_dict(owner, Variable, Owner),
        note_access(At, Name, Owner, Scope)
    ;   Meaning = value(name-Passed)
    ->  Unrestricted = Scope.put(access, all),
        include(variable_binding, Scope.bindings, Locals),
        variable(At, Passed, Unrestricted.put(bindings, Locals), Variable)
    ;   refuse(At, existence_error(behaverify(variable), Name))
    ).

variable_binding(_-variable(_)).

array(Code, Scope, Variable) :-
    arg(1, Code, At),
    ( Code = name(_, Name, _) -> true ; constant(Code, name, Scope, Name) ),
    variable(At, Name, Scope, Variable),
    ( Variable.size == scalar -> refuse(At, type_error(behaverify(array), scalar)) ; true ).

scalar_value(At, Variable, Scope, Value) :-
    variable{key: Key, type: Type, size: Size, contents: Contents} :< Variable,
    (   Size \== scalar
    ->  refuse(At, type_error(behaverify(scalar), array))
    ;   Contents = known(Value)
    ->  true
    ;   get_dict(stage, Scope, last)
    ->  Value = Type-Key
    ;   at_start(Scope)
    ->  Value = Type-before(Key)
    ;   staged_key(Key, Scope, Staged),
        Value = Type-Staged
    ).

%   An index outside the array is left for the tick to find, since a guard may keep it from being
%   used. One marked constant_index is refused, as in BehaVerify.
element_value(IndexCode, Variable, Index, Scope, Value) :-
    variable{key: Key, type: Type, size: Size, contents: Contents} :< Variable,
    ( Contents = first_cells(Count, _) -> Last is Count - 1 ; Last is Size - 1 ),
    ( IndexCode = static(At, _) -> in_range(At, 0, Last, Index) ; true ),
    (   integer(Index),
        between(0, Last, Index),
        ( Contents = known_cells(Values) ; Contents = first_cells(_, Values) )
    ->  Position is Index + 1,
        arg(Position, Values, Value)
    ;   Contents = first_cells(Count, Values)
    ->  arg(1, IndexCode, IndexAt),
        count_terms(IndexAt, Count, Scope),
        findall(Cell, ( between(1, Count, Nth), arg(Nth, Values, _-Cell) ), Cells),
        Value = Type-nth0(Index, Cells)
    ;   get_dict(stage, Scope, last)
    ->  Value = Type-nth0(Index, Key)
    ;   integer(Index),
        at_start(Scope)
    ->  Value = Type-before(nth0(Index, Key))
    ;   staged_key(Key, Scope, Staged),
        Value = Type-nth0(Index, Staged)
    ).

at_start(Scope) :-
    _{stage: 0, place: specification(_)} :< Scope.

staged_key(Key, Scope, Staged) :-
    ( Scope.place = specification(_) -> When = after_tick ; When = during_tick ),
    staged(Scope.store, When, Scope.stage, Key, Staged).

%!  rounds(+Loop, +Body, +Scope, -Scopes:list) is det.
%
%   Scopes has a scope for each round of Loop. Body is what will be translated in each.

rounds(over(At, Variable, Order, Domain, Filter), Body, Scope0, Scopes) :-
    loop_values(Domain, At, Filter, Scope0, Forward),
    ( Order == reverse -> reverse(Forward, All) ; All = Forward ),
    (   Filter = literal(_, bool, true)
    ->  Values = All
    ;   repeated(All, Scope0, FilterScope),
        include(passes(Variable, Filter, FilterScope), All, Values)
    ),
    length(Values, Count),
    term_count(Body, Terms),
    count_terms(At, Count * Terms, Scope0),
    repeated(Values, Scope0, Scope),
    maplist(round(Variable, Scope), Values, Scopes).

loop_values(range(LowCode, HighCode), At, Filter, Scope, Values) :-
    constant(LowCode, int, Scope, Low),
    constant(HighCode, int, Scope, High),
    term_count(Filter, Terms),
    count_terms(At, max(0, High - Low + 1) * Terms, Scope),
    findall(int-Integer, between(Low, High, Integer), Values).
loop_values(set(Codes), At, Filter, Scope, Values) :-
    constants(Codes, Scope, Arguments),
    pairs_values(Arguments, Values),
    length(Values, Count),
    term_count(Filter, Terms),
    count_terms(At, Count * Terms, Scope).

repeated(Values, Scope0, Scope) :-
    length(Values, Count),
    Copies is Scope0.copies * Count,
    Scope = Scope0.put(copies, Copies).

passes(Variable, Filter, Scope0, Value) :-
    round(Variable, Scope0, Value, Scope),
    constant(Filter, bool, Scope, Truth),
    Truth == true.

round(Variable, Scope0, Value, Scope) :-
    bind(Variable, value(Value), Scope0, Scope).
