:- module(bt_btcpp_format3,
          [ respell/3,                  % +Format, +Node0, -Node
            respell_value/3,            % +Format, +Attribute0, -Attribute
            written_for/3,              % +Format, +Content, -Version
            bare_port/4                 % +Content, -Name, -Text, -At
          ]).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(lists), [member/2, selectchk/3]).
:- use_module(catalogue, [condition_attribute/2, port_attribute/1]).
:- use_module(problems, [refuse/2]).
:- use_module(script, [script_name/1]).
:- use_module(values, [convert/3, reference/3]).

/** <module> The spellings of format 3, rewritten to those of format 4
*/

%!  written_for(+Format, +Content, -Version) is det.
%
%   The elements Content are meant for that Version of BehaviorTree.CPP. Version 4 also runs a file
%   that declares no format, so one that has scripts or the like is taken to be meant for it.

written_for(Format, Content, Version) :-
    (   ( Format == 4 ; needs_version_4(Content) )
    ->  Version = 4
    ;   Version = 3
    ).

needs_version_4(Content) :-
    element_within(Content, element(Tag, Attributes, _, _)),
    (   Tag == 'SequenceWithMemory'
    ;   member(Name=_, Attributes),
        (   condition_attribute(Name, _)
        ;   memberchk(Tag-Name, [ _-'_autoremap', 'Script'-code, 'ScriptCondition'-code,
                                  'Precondition'-if, 'Parallel'-success_count
                                ])
        )
    ).

element_within(Content, Element) :-
    member(Child, Content),
    Child = element(_, _, Inner, _),
    ( Element = Child ; element_within(Inner, Element) ).

%!  bare_port(+Content, -Name, -Text, -At) is nondet.
%
%   Name=Text on a sub-tree in Content is a reference in format 3, and a literal in format 4.

bare_port(Content, Name, Text, At) :-
    element_within(Content, element('SubTree', Attributes, _, At)),
    \+ memberchk('_autoremap'=_, Attributes),
    member(Name=Text, Attributes),
    Name \== 'ID',
    \+ bare_reference(Name=Text, Name=Text).

%!  respell_value(+Format, +Attribute0, -Attribute) is det.
%
%   In format 3, `${key}` is another way to write `{key}`.

respell_value(Format, Name=Text0, Name=Text) :-
    (   Format == 3,
        Name \== name,
        atom_concat($, Reference, Text0),
        sub_atom(Reference, 0, _, _, '{'),
        reference(Name, Reference, _)
    ->  Text = Reference
    ;   Text = Text0
    ).

%!  respell(+Format, +Node0, -Node) is det.
%
%   Node is the node/5 term Node0 in the spelling of format 4. An old name is taken in either
%   format, since it has no other meaning. But `<SubTree port="key"/>` has a reference in format 3,
%   and a literal in format 4.

respell(Format, node(Kind, Type, Written, Children, At), Node) :-
    maplist(respell_value(Format), Written, Attributes),
    respell_node(Format, node(Kind, Type, Attributes, Children, At), Node).

respell_node(Format, node(Kind, Type, Attributes0, Children, At), Node) :-
    memberchk(Kind, ['SubTree', 'SubTreePlus']),
    !,
    maplist(rename_attribute('SubTree'), Attributes0, Attributes1),
    (   memberchk('__shared_blackboard'=Shared, Attributes0),
        convert(boolean, Shared, true)
    ->  exclude(port_attribute, Attributes1, Attributes)
    ;   Format-Kind == 3-'SubTree',
        \+ memberchk('_autoremap'=_, Attributes0)
    ->  maplist(bare_reference, Attributes1, Attributes)
    ;   Attributes = Attributes1
    ),
    Node = node('SubTree', Type, Attributes, Children, At).
respell_node(_, node(_, Type, Attributes, Children, At), Node) :-
    blackboard_check(Type, ValueType),
    !,
    guarded(Type, ValueType, Attributes, Children, At, Node).
respell_node(_, node(Kind, Type0, Attributes0, Children, At), Node) :-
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
    (   ( \+ port_attribute(Name=Text) ; Text == '' ; reference(Name, Text, _) )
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
    take(value_A, Attributes0, Attributes1, A),
    take(value_B, Attributes1, Attributes2, B),
    take(return_on_mismatch, Attributes2, Attributes, Mismatch),
    equality(ValueType, A, B, At, Test),
    (   member(Text, Mismatch),
        reference(return_on_mismatch, Text, _)
    ->  refuse(unsupported('a return_on_mismatch from the blackboard'), At)
    ;   ( Mismatch = [Status] ; Status = 'FAILURE' ),   % also for what is no status
        on_mismatch(Status, At, Control, Otherwise)
    ->  Node = node(unknown, Control, Attributes, [Test, Child|Otherwise], At)
    ).

take(Name, Attributes0, Attributes, Texts) :-
    (   selectchk(Name=Text, Attributes0, Attributes)
    ->  Texts = [Text]
    ;   Attributes-Texts = Attributes0-[]
    ).

on_mismatch('FAILURE', _, 'ReactiveSequence', []).
on_mismatch('SUCCESS', At, 'WhileDoElse', [node(unknown, 'AlwaysSuccess', [], [], At)]).
on_mismatch('RUNNING', At, 'WhileDoElse',
            [node(unknown, 'KeepRunningUntilFailure', [], Success, At)]) :-
    on_mismatch('SUCCESS', At, _, Success).

% A Switch can compare what a script cannot name, such as a key with a slash. A value that is
% missing, or not of the type, equals nothing.
equality(ValueType, A, B, At, Test) :-
    No = node(unknown, 'AlwaysFailure', [], [], At),
    (   A-B = [TextA]-[TextB],
        forall(member(Text, [TextA, TextB]),
               ( reference(_, Text, _) ; convert(ValueType, Text, _) ))
    ->  (   script_operand(value_A, TextA, ValueType, Left),
            script_operand(value_B, TextB, ValueType, Right)
        ->  format(atom(Code), '~w == ~w', [Left, Right]),
            Test = node(unknown, 'ScriptCondition', [code=Code], [], At)
        ;   Test = node(unknown, 'Switch2', [variable=TextA, case_1=TextB],
                        [node(unknown, 'AlwaysSuccess', [], [], At), No, No], At)
        )
    ;   Test = No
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
