:- module(bt_btcpp_types,
          [ key_types/3                 % +Needs, +Declarations, -Types
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(assoc), [assoc_to_values/2, get_assoc/3, list_to_assoc/2, map_assoc/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(problems, [refuse/2]).
:- use_module(values, [loose_value/2]).

/** <module> Infer the types of blackboard keys from the scripts that use them

Scripts are untyped, and the engine is not. A key gets the narrowest of `boolean`, `integer` and
`float` that holds all that scripts assign to it. If they assign nothing, it is a `float` where they
calculate with it and a `boolean` where they only test it. Text, and whatever scripts leave alone,
is of type `any`.

What is known about a value is a term t(Family, Wide, Real, Counted). Family is `number` or `text`,
and the flags become `true` once it is wider than a boolean, wider than an integer, and wanted as a
number. Flags spread by freeze/2, so one pass is enough whatever the order of the scripts.
*/

%!  key_types(+Needs, +Declarations, -Types) is det.
%
%   Types maps each key to `boolean`, `integer`, `float`, `text` or `unknown`. The user's
%   Declarations have the last word.

key_types(Needs, Declarations, Types) :-
    findall(Key,
            (   member(Need, Needs), need_key(Need, Key)
            ;   member(Declaration, Declarations), arg(1, Declaration, Key)
            ),
            Mentioned),
    sort(Mentioned, Keys),
    findall(Key-entry(t(_, _, _, _), _Assigned, _Declared), member(Key, Keys), Pairs),
    list_to_assoc(Pairs, Entries),
    maplist(declare(Entries), Declarations),
    maplist(learn(Entries), Needs),
    assoc_to_values(Entries, Values),
    maplist(widen_input, Values),
    map_assoc(entry_type, Entries, Types).

need_key(shared(Key), Key).
need_key(initial(Key, _, _), Key).
need_key(script(Statements, _, _, _), Key) :-
    sub_term(key(Key), Statements).

declare(Entries, Declaration) :-
    (   declared_type(Declaration, Key, Type),
        get_assoc(Key, Entries, entry(Known, true, Type))
    ->  type_known(Type, Known)
    ;   true
    ).

declared_type(const(Key, Value), Key, Type) :-
    (   number(Value)
    ->  number_type(Value, Type)
    ;   ( Value == true ; Value == false )
    ->  Type = boolean
    ).
declared_type(Declaration, Key, Type) :-
    compound_name_arguments(Declaration, _, [Key, Declared, _]),
    (   memberchk(Declared, [boolean, integer, float])
    ->  Type = Declared
    ;   ( Declared = between(_, _) ; Declared = oneof([First|_]), integer(First) )
    ->  Type = integer
    ;   Type = text
    ).

number_type(Number, Type) :-
    (   integer(Number)
    ->  Type = integer
    ;   Type = float
    ).

type_known(boolean, t(number, _, _, _)).
type_known(integer, t(number, true, _, _)).
type_known(float, t(number, true, true, _)).
type_known(text, t(text, _, _, _)).

widen_input(entry(t(_, Wide, Real, Counted), Assigned, _)) :-
    (   var(Assigned)
    ->  follows(Counted, Wide),
        follows(Counted, Real)
    ;   true
    ).

entry_type(entry(t(Family, Wide, Real, _), _, Declared), Type) :-
    (   nonvar(Declared)
    ->  Type = Declared
    ;   var(Family)
    ->  Type = unknown
    ;   Family == text
    ->  Type = text
    ;   Real == true
    ->  Type = float
    ;   Wide == true
    ->  Type = integer
    ;   Type = boolean
    ).

follows(Cause, Effect) :-
    freeze(Cause, Effect = true).

learn(Entries, initial(Key, Text, At)) :-
    !,
    known(assign(key(Key), loose(Text)), in(Entries, At), _).
learn(Entries, script(Statements, Use, At, _)) :-
    !,
    In = in(Entries, At),
    once(append(Earlier, [Last], Statements)),
    maplist(evaluated(In), Earlier),
    (   Use == test
    ->  of_family(number, In, Last, _)
    ;   evaluated(In, Last)
    ).
learn(_, _).

evaluated(In, Expression) :-
    known(Expression, In, _).

known(number(Number), _, Known) :-
    number_type(Number, Type),
    type_known(Type, Known).
known(boolean(_), _, t(number, _, _, _)).
known(text(_), _, t(text, _, _, _)).
known(loose(Text), In, Known) :-
    (   loose_value(Text, Literal)
    ->  known(Literal, In, t(_, Wide, Real, _)),
        Known = t(_, Wide, Real, _)
    ;   type_known(text, Known)
    ).
known(key(Key), in(Entries, _), Known) :-
    get_assoc(Key, Entries, entry(Known, _, _)).
known(assign(key(Key), Expression), In, Known) :-
    In = in(Entries, _),
    get_assoc(Key, Entries, entry(Known, true, _)),
    flows(Expression, In, key(Key), Known).
known(copy(To, From), In, t(number, _, _, _)) :-
    known(assign(To, From), In, _).
known(unset(_), _, _).
known(updated(_), _, t(number, _, _, _)).
known(matches(A, B), In, t(number, _, _, _)) :-
    (   A-B = key(_)-key(_),
        maplist(known_in(In), [A, B], [Left, Right]),
        compared(Left, Right)
    ->  true
    ;   true
    ).
known(if(Condition, Then, Else), In, Known) :-
    of_family(number, In, Condition, _),
    Known = t(_, _, _, _),
    flows(Then, In, Else, Known),
    flows(Else, In, Then, Known).
known(prefix(Operator, Operand), In, Known) :-
    operation(Operator, [Operand], In, Known).
known(infix(Operator, A, B), In, Known) :-
    operation(Operator, [A, B], In, Known).

known_in(In, Expression, Known) :-
    known(Expression, In, Known).

% The value of Expression goes where Other stands, of which Known is known.
flows(Expression, In, Other, t(Family, Wide, Real, Counted)) :-
    known(Expression, In, t(Found, FoundWide, FoundReal, FoundCounted)),
    same_family(Found, Family, [Other, Expression], In),
    follows(FoundWide, Wide),
    follows(FoundReal, Real),
    follows(Counted, FoundCounted),
    follows(Wide, FoundCounted).

operation(Operator, Operands, In, t(number, _, _, _)) :-
    memberchk(Operator, [==, '!=']),
    !,
    maplist(loosened, Operands, Loose),
    maplist(known_in(In), Loose, [Left, Right]),
    (   compared(Left, Right)
    ->  true
    ;   same_family(number, text, Operands, In)
    ).
operation(Operator, Operands, In, t(number, _, _, _)) :-
    memberchk(Operator, [!, &&, '||']),
    !,
    maplist(of_family(number, In), Operands, _).
operation(Operator, Operands, In, Known) :-
    maplist(known_in(In), Operands, Knowns),
    (   ( Operator == '..' ; member(t(Family, _, _, _), Knowns), Family == text )
    ->  In = in(_, At),
        format(atom(What), 'the operator ~w on text', [Operator]),
        refuse(unsupported(What), At)
    ;   maplist(counted, Knowns),
        result(Operator, Knowns, Known)
    ).

loosened(text(Text), loose(Text)) :- !.
loosened(Expression, Expression).

compared(t(Family, WideA, _, CountedA), t(Family, WideB, _, CountedB)) :-
    follows(WideA, CountedB),
    follows(WideB, CountedA).

counted(t(number, _, _, true)).

result(Operator, Operands, t(number, Wide, Real, _)) :-
    (   memberchk(Operator, [<, >, <=, >=])
    ->  true
    ;   Wide = true,
        (   Operator == (/)
        ->  Real = true
        ;   memberchk(Operator, [+, -, *])
        ->  maplist(real_follows(Real), Operands)
        ;   true
        )
    ).

real_follows(Real, t(_, _, OperandReal, _)) :-
    follows(OperandReal, Real).

of_family(Family, In, Expression, Known) :-
    known(Expression, In, Known),
    Known = t(Found, _, _, _),
    same_family(Found, Family, [Expression], In).

same_family(Family, Family, _, _) :-
    !.
same_family(_, _, Expressions, in(_, At)) :-
    (   memberchk(key(Key), Expressions)
    ->  refuse(mixed(Key), At)
    ;   refuse(unsupported('text where a number or a truth value belongs'), At)
    ).
