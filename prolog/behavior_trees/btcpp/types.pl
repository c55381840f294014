:- module(bt_btcpp_types,
          [ key_types/5                 % +Needs, +Declarations, +Typing, -Types, -Dynamic
          ]).
:- use_module(library(apply), [convlist/3, include/3, maplist/2, maplist/3]).
:- use_module(library(assoc), [assoc_to_values/2, get_assoc/3, list_to_assoc/2, map_assoc/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys_values/3, pairs_values/2]).
:- use_module(library(record), [(record)/1, op(_, _, record)]).
:- use_module(values, [loose_value/2, text_number/2]).

/** <module> Infer the types of blackboard keys from the scripts that use them

Scripts are untyped, and the engine is not. A key gets the narrowest of `boolean`, `integer` and
`float` that holds all that scripts assign to it. If they assign nothing, it is a `float` where they
calculate with it and a `boolean` where they only test it. Text, and whatever scripts leave alone,
is of type `any`.

The engine can only assign and compare such a value. A script that does more with it is *dynamic*,
and is run by dynamic_scripts.pl. So are all the scripts that share keys with one that mixes text
and numbers.

What is known about a value is a term t(Family, Wide, Real, Counted). The flags become `true` once
it is wider than a boolean, wider than an integer, and wanted as a number. They spread by freeze/2,
so one pass is enough whatever the order of the scripts. Values that meet have the same Family,
which is family(Kind, Foreign, Numeral). Kind is `number` or `text`. Foreign is `true` if one of the
values may come from outside the scripts, and Numeral if one is a literal that reads as a number.
*/

%   What is known about a key. `assigned` and `numeral` become `true` if a script assigns to it, and
%   if it is given text that reads as a number. Keys that share a script have the same `group`.
:- record entry(known=t(_, _, _, _), assigned, numeral, declared, group).

%!  key_types(+Needs, +Declarations, +Typing, -Types, -Dynamic) is det.
%
%   Types maps each key to `boolean`, `integer`, `float`, `text` or `unknown`. The user's
%   Declarations have the last word. Dynamic lists the Needs that are dynamic scripts. Typing is
%   `inferred`, or `static` to take for a number whatever is added or ordered, and to compare
%   all else as terms.

key_types(Needs, Declarations, Typing, Types, Dynamic) :-
    findall(Key,
            (   member(Need, Needs), need_key(Need, Key)
            ;   member(Declaration, Declarations), arg(1, Declaration, Key)
            ),
            Mentioned),
    sort(Mentioned, Keys),
    findall(Key-Entry, (member(Key, Keys), default_entry(Entry)), Pairs),
    list_to_assoc(Pairs, Entries),
    maplist(declare(Entries), Declarations),
    pairs_keys_values(Marked, Needs, _),
    groups(Marked, Entries, Groups),
    maplist(learn_group(Entries, Typing), Groups),
    assoc_to_values(Entries, Values),
    maplist(settle_input, Values),
    maplist(settle_family, Values),
    map_assoc(entry_type, Entries, Types),
    convlist(dynamic_need, Marked, Dynamic).

dynamic_need(Need-Mark, Need) :-
    Mark == true.

need_key(shared(Key), Key).
need_key(initial(Key, _, _), Key).
need_key(script(Statements, _, _, _), Key) :-
    sub_term(key(Key), Statements).

declare(Entries, Declaration) :-
    (   declared_type(Declaration, Key, Type),
        get_assoc(Key, Entries, Entry),
        entry_declared(Entry, Type)
    ->  entry_assigned(Entry, true),
        entry_known(Entry, Known),
        type_known(Type, Known)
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
    ;   Declared == any
    ->  Type = any
    ;   Type = text
    ).

number_type(Number, Type) :-
    (   integer(Number)
    ->  Type = integer
    ;   Type = float
    ).

type_known(boolean, t(family(number, _, _), _, _, _)).
type_known(integer, t(family(number, _, _), true, _, _)).
type_known(float, t(family(number, _, _), true, true, _)).
type_known(text, t(family(text, _, _), _, _, _)).
type_known(any, t(family(text, true, _), _, _, _)).

groups(Marked, Entries, Groups) :-
    maplist(join_keys(Entries), Marked, Keyed),
    pairs_keys_values(Keyed, Names, _),
    numbervars(Names, 0, _),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Named),
    pairs_values(Named, Groups).

join_keys(Entries, Need-Mark, Group-(Need-Mark)) :-
    findall(Key, need_key(Need, Key), Keys),
    maplist(join_key(Entries, Group), Keys).

join_key(Entries, Group, Key) :-
    get_assoc(Key, Entries, Entry),
    entry_declared(Entry, Declared),
    (   var(Declared)
    ->  entry_group(Entry, Group)
    ;   true
    ).

% The exception undoes all that was learnt of the group, so its keys are left `unknown`.
learn_group(Entries, Typing, Group) :-
    catch(maplist(learn(Entries, Typing), Group),
          text_meets_number,
          ( include(calculates, Group, Scripts), maplist(mark, Scripts) )).

calculates(script(Statements, _, _, _)-_) :-
    \+ memberchk(Statements, [[unset(_)], [updated(_)]]).

mark(_-true).

settle_input(Entry) :-
    entry_known(Entry, t(family(_, Foreign, HasNumeral), Wide, Real, Counted)),
    entry_assigned(Entry, Assigned),
    entry_numeral(Entry, Numeral),
    (   Numeral == true
    ->  HasNumeral = true
    ;   true
    ),
    (   var(Assigned)
    ->  Foreign = true,
        follows(Counted, Wide),
        follows(Counted, Real)
    ;   true
    ).

settle_family(Entry) :-
    entry_known(Entry, t(family(Kind, _, _), _, _, _)),
    ignore(Kind = unknown).

entry_type(Entry, Type) :-
    entry_known(Entry, t(family(Kind, _, _), Wide, Real, _)),
    entry_declared(Entry, Declared),
    (   Declared == any
    ->  Type = text
    ;   nonvar(Declared)
    ->  Type = Declared
    ;   Kind \== number
    ->  Type = Kind
    ;   Real == true
    ->  Type = float
    ;   Wide == true
    ->  Type = integer
    ;   Type = boolean
    ).

follows(Cause, Effect) :-
    freeze(Cause, Effect = true).

%   In is in(Entries, Typing, Mark). Mark becomes `true` if the script turns out to be dynamic.

learn(Entries, _, shared(Key)-_) :-
    foreign(Entries, Key).
learn(Entries, Typing, initial(Key, Text, _)-_) :-
    known(assign(key(Key), loose(Text)), in(Entries, Typing, _), _),
    (   text_number(Text, _)            % which a sub-tree gets as a number there
    ->  foreign(Entries, Key)
    ;   true
    ).
learn(Entries, Typing, script(Statements, Use, _, _)-Mark) :-
    In = in(Entries, Typing, Mark),
    (   member(Statement, Statements),
        assigns_within(Statement)
    ->  Mark = true
    ;   true
    ),
    once(append(Earlier, [Last], Statements)),
    maplist(known_in(In), Earlier, _),
    (   Use == test
    ->  number_in(In, Last, _),
        (   Last = if(_, _, _),
            sub_term(assign(_, _), Last)
        ->  Mark = true
        ;   true
        )
    ;   known(Last, In, _)
    ).
learn(_, _, flag(_, _)-_).

foreign(Entries, Key) :-
    get_assoc(Key, Entries, Entry),
    entry_known(Entry, t(family(_, true, _), _, _, _)).

% The engine assigns only in a statement, or in a branch of one.
assigns_within(assign(_, Value)) =>
    once(sub_term(assign(_, _), Value)).
assigns_within(if(Condition, Then, Else)) =>
    ( sub_term(assign(_, _), Condition) ; assigns_within(Then) ; assigns_within(Else) ).
assigns_within(Expression) =>
    once(sub_term(assign(_, _), Expression)).

known(number(Number), _, Known) :-
    number_type(Number, Type),
    type_known(Type, Known).
known(boolean(_), _, Known) :-
    type_known(boolean, Known).
known(text(_), _, Known) :-
    type_known(text, Known).
known(loose(Text), In, Known) :-
    (   loose_value(Text, Literal)
    ->  known(Literal, In, t(_, Wide, Real, _)),
        Known = t(family(_, _, _), Wide, Real, _)
    ;   type_known(text, Known)
    ).
known(key(Key), in(Entries, _, _), Known) :-
    get_assoc(Key, Entries, Entry),
    entry_known(Entry, Known).
known(assign(key(Key), Expression), In, Known) :-
    In = in(Entries, _, _),
    get_assoc(Key, Entries, Entry),
    entry_known(Entry, Known),
    entry_assigned(Entry, true),
    (   Expression = loose(Text),
        loose_value(Text, _)
    ->  entry_numeral(Entry, true)
    ;   true
    ),
    flows(Expression, In, Known).
known(copy(To, From), In, Known) :-
    known(assign(To, From), In, _),
    type_known(boolean, Known).
known(unset(_), _, _).
known(updated(_), _, Known) :-
    type_known(boolean, Known).
known(matches(A, B), In, Known) :-
    type_known(boolean, Known),
    (   A-B \= key(_)-key(_)
    ->  true
    ;   maplist(known_in(In), [A, B], [Left, Right]),
        compared(Left, Right)
    ->  dynamic_if_foreign(Left, In)
    ;   In = in(_, inferred, Mark)
    ->  Mark = true
    ;   true
    ).
known(if(Condition, Then, Else), In, Known) :-
    number_in(In, Condition, _),
    Known = t(_, _, _, _),
    flows(Then, In, Known),
    flows(Else, In, Known).
known(prefix(Operator, Operand), In, Known) :-
    operation(Operator, [Operand], In, Known).
known(infix(Operator, A, B), In, Known) :-
    operation(Operator, [A, B], In, Known).

known_in(In, Expression, Known) :-
    known(Expression, In, Known).

% The value of Expression goes to a place of which Known is known.
flows(Expression, In, t(Family, Wide, Real, Counted)) :-
    known(Expression, In, t(Found, FoundWide, FoundReal, FoundCounted)),
    same_family(Found, Family),
    follows(FoundWide, Wide),
    follows(FoundReal, Real),
    follows(Counted, FoundCounted),
    follows(Wide, FoundCounted).

operation(Operator, Operands, In, Known), memberchk(Operator, [==, '!=']) =>
    maplist(loosened, Operands, Loose),
    maplist(known_in(In), Loose, [Left, Right]),
    (   compared(Left, Right)
    ->  true
    ;   throw(text_meets_number)
    ),
    (   member(text(Text), Operands),
        \+ text_number(Text, _)
    ->  true
    ;   dynamic_if_foreign(Left, In)
    ),
    type_known(boolean, Known).
operation(Operator, Operands, In, Known), memberchk(Operator, [!, &&, '||']) =>
    maplist(number_in(In), Operands, _),
    type_known(boolean, Known).
operation('..', Operands, In, Known) =>
    maplist(known_in(In), Operands, _),
    In = in(_, _, true),
    type_known(text, Known).
operation(Operator, Operands, In, Known) =>
    maplist(known_in(In), Operands, Knowns),
    maplist(counted(Family), Knowns),
    Family = family(Kind, _, Numeral),
    (   In = in(_, inferred, Mark),
        memberchk(Operator, [+, <, >, <=, >=])
    ->  freeze(Numeral, ignore(Kind = number)),
        freeze(Kind, ( Kind == number -> true ; Mark = true ))
    ;   same_family(Family, family(number, _, _))
    ),
    result(Operator, Family, Knowns, Known).

% The engine compares such values as terms, to which 3, 3.0 and '3' are three different things.
dynamic_if_foreign(t(family(Kind, Foreign, _), _, _, _), in(_, Typing, Mark)) :-
    (   Typing == inferred
    ->  freeze(Foreign, freeze(Kind, ( Kind == number -> true ; Mark = true )))
    ;   true
    ).

loosened(text(Text), loose(Text)) :- !.
loosened(Expression, Expression).

compared(t(Family, WideA, _, CountedA), t(Family, WideB, _, CountedB)) :-
    follows(WideA, CountedB),
    follows(WideB, CountedA).

counted(Family, t(Found, _, _, true)) :-
    same_family(Found, Family).

result(Operator, Family, Operands, Known) :-
    (   memberchk(Operator, [<, >, <=, >=])
    ->  type_known(boolean, Known)
    ;   Known = t(Family, true, Real, _),
        (   Operator == (/)
        ->  Real = true
        ;   memberchk(Operator, [+, -, *])
        ->  maplist(real_follows(Real), Operands)
        ;   true
        )
    ).

real_follows(Real, t(_, _, OperandReal, _)) :-
    follows(OperandReal, Real).

number_in(In, Expression, Known) :-
    known(Expression, In, Known),
    Known = t(Family, _, _, _),
    same_family(Family, family(number, _, _)).

same_family(A, B) :-
    (   A = B
    ->  true
    ;   throw(text_meets_number)
    ).
