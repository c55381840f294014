:- module(bt_btcpp_format3,
          [ respell/3                   % +Format, +Node0, -Node
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [selectchk/3]).
:- use_module(problems, [refuse/2]).
:- use_module(script, [script_name/1]).
:- use_module(values, [convert/3, reference/3]).

/** <module> The spellings of format 3, rewritten to those of format 4
*/

%!  respell(+Format, +Node0, -Node) is det.
%
%   Node is the node/5 term Node0 in the spelling of format 4. An old name is taken in either
%   format, since it has no other meaning. Format matters to <SubTree> alone, where `port="key"`
%   is a reference in format 3 and a literal in format 4.

respell(Format, node(Kind, Type, Attributes0, Children, At), Node) :-
    memberchk(Kind, ['SubTree', 'SubTreePlus']),
    !,
    maplist(rename_attribute('SubTree'), Attributes0, Attributes1),
    (   Format-Kind == 3-'SubTree',
        \+ memberchk('_autoremap'=_, Attributes0)
    ->  maplist(bare_reference, Attributes1, Attributes)
    ;   Attributes = Attributes1
    ),
    Node = node('SubTree', Type, Attributes, Children, At).
respell(_, node(_, Type, Attributes, Children, At), Node) :-
    blackboard_check(Type, ValueType),
    !,
    guarded(Type, ValueType, Attributes, Children, At, Node).
respell(_, node(Kind, Type0, Attributes0, Children, At), Node) :-
    (   renamed(Type0, Type)
    ->  true
    ;   Type = Type0
    ),
    maplist(rename_attribute(Type), Attributes0, Attributes),
    Node = node(Kind, Type, Attributes, Children, At).

renamed('SequenceStar', 'SequenceWithMemory').
renamed('RetryUntilSuccesful', 'RetryUntilSuccessful').

renamed('Parallel', threshold, success_count).
renamed('Parallel', success_threshold, success_count).
renamed('Parallel', failure_threshold, failure_count).
renamed('SubTree', '__autoremap', '_autoremap').
renamed('SubTree', '__shared_blackboard', '_autoremap').

rename_attribute(Type, Old=Value, New=Value) :-
    (   renamed(Type, Old, Name)
    ->  New = Name
    ;   New = Old
    ).

bare_reference(Name=Text, Name=Reference) :-
    (   ( Name == name ; sub_atom(Name, 0, _, _, '_') ; Text == '' ; reference(Name, Text, _) )
    ->  Reference = Text
    ;   atomic_list_concat(['{', Text, '}'], Reference)
    ).

blackboard_check('BlackboardCheckInt', integer).
blackboard_check('BlackboardCheckDouble', float).
blackboard_check('BlackboardCheckBool', boolean).
blackboard_check('BlackboardCheckString', text).

% These compare two values at each tick, and halt their child once the values differ.
guarded(Type, ValueType, Attributes0, Children, At, Node) :-
    (   Children = [Child]
    ->  true
    ;   length(Children, Found),
        refuse(children(Type, 1, 1, Found), At)
    ),
    operand(value_A, Type, ValueType, At, Attributes0, Attributes1, Left),
    operand(value_B, Type, ValueType, At, Attributes1, Attributes2, Right),
    format(atom(Code), '~w == ~w', [Left, Right]),
    Test = node(unknown, 'ScriptCondition', [code=Code], [], At),
    (   selectchk(return_on_mismatch=Mismatch, Attributes2, Attributes)
    ->  true
    ;   Mismatch-Attributes = 'FAILURE'-Attributes2
    ),
    (   on_mismatch(Mismatch, At, Control, Otherwise)
    ->  Node = node(unknown, Control, Attributes, [Test, Child|Otherwise], At)
    ;   refuse(value(return_on_mismatch, Mismatch, status), At)
    ).

on_mismatch('FAILURE', _, 'ReactiveSequence', []).
on_mismatch('SUCCESS', At, 'WhileDoElse', [node(unknown, 'AlwaysSuccess', [], [], At)]).
on_mismatch('RUNNING', At, 'WhileDoElse',
            [node(unknown, 'KeepRunningUntilFailure', [], Success, At)]) :-
    on_mismatch('SUCCESS', At, _, Success).

operand(Name, Type, ValueType, At, Attributes0, Attributes, Operand) :-
    (   \+ memberchk(Name=_, Attributes0)
    ->  refuse(required(Name, Type), At)
    ;   selectchk(Name=Text, Attributes0, Attributes),
        (   script_operand(Name, Text, ValueType, Operand)
        ->  true
        ;   ValueType == text
        ->  refuse(unsupported('a quote in the text, or punctuation in the key, of this check'), At)
        ;   refuse(value(Name, Text, ValueType), At)
        )
    ).

script_operand(Name, Text, _, Key) :-
    reference(Name, Text, Key),
    !,
    script_name(Key).
script_operand(_, Text, text, Quoted) :-
    !,
    \+ sub_atom(Text, _, _, _, ''''),
    atomic_list_concat(['''', Text, ''''], Quoted).
script_operand(_, Text, ValueType, Value) :-
    convert(ValueType, Text, Value).
