:- module(bt_btcpp_export_leaves,
          [ element/4,                  % +Type, +Attributes, +Children, -Node
            hook_element/4,             % +Kind, +Term, +Children, -Node
            native_leaf//4,             % +Kind, +Source, +Variables, -Node
            initialisation//5           % +Mode, +Items, +Variables, +Body, -Root
          ]).
:- use_module(library(apply), [convlist/3, exclude/3, foldl/5, maplist/3]).
:- use_module(library(assoc), [assoc_to_values/2]).
:- use_module(library(lists), [append/2, append/3, is_set/1, member/2, nth1/3]).
:- use_module(catalogue, [builtin/4, is_supplied/2, port_attribute/1]).
:- use_module(export_scripts, [assignment_text//4, script_text//3]).
:- use_module(problems, [cannot_save/2]).
:- use_module(sketch, [tolerated//3]).
:- use_module(values, [reference/3, unset/1]).
:- use_module(write, [xml_tag/1, xml_text/1]).

/** <module> The BehaviorTree.CPP nodes for hooks, checks and updates
*/

%!  element(+Type, +Attributes, +Children, -Node) is det.
%
%   Node is a built-in node.

element(Type, Attributes, Children, node(unknown, Type, Attributes, Children, none)).

%!  hook_element(+Kind, +Term, +Children, -Node) is semidet.
%
%   Node stands for the hook's Term. An argument that is a list of Name=Value gives the ports;
%   any other arguments become the ports arg1, arg2, ... Fails for an imported node whose helpers
%   hold a part of its meaning.

hook_element(_, Term, _, _) :-
    \+ ground(Term),
    !,
    cannot_save(Term, variables).
hook_element(_, btcpp(Action), _, node(unknown, 'Sleep', Attributes, [], none)) :-
    !,
    Action = sleep([msec=Value]),
    maplist(attribute, [msec=Value], Attributes).
hook_element(Kind, Term, Children, Node) :-
    callable(Term),
    Term \= 'pre/post'(_),
    (   compound(Term)
    ->  compound_name_arguments(Term, Type, Arguments)
    ;   Type-Arguments = Term-[]
    ),
    ports(Arguments, Ports),
    (   builtin(Type, _, _, Known),
        Children \== [],
        is_supplied(Type, Ports)
    ->  forall(member(port(Name, _, required), Known), memberchk(Name=_, Ports)),
        convlist(supplied_attribute(Known), Ports, Attributes),
        Node = node(unknown, Type, Attributes, Children, none)
    ;   builtin(Type, _, _, _),
        Children \== []
    ->  exclude(==('_own'=true), Ports, Own),
        maplist(attribute, Own, Attributes),
        Node = node(Kind, Type, ['_own'=true|Attributes], Children, none)
    ;   ( builtin(Type, _, _, _) ; \+ xml_tag(Type) )
    ->  cannot_save(Term, name)
    ;   maplist(attribute, Ports, Attributes),
        Node = node(Kind, Type, Attributes, Children, none)
    ).

supplied_attribute(_, format=3, '_format'='3').
supplied_attribute(_, nav2=Release, '_nav2'=Release).
supplied_attribute(Known, Name=Value, Attribute) :-
    memberchk(port(Name, _, _), Known),
    attribute(Name=Value, Attribute).

ports([Ports], Ports) :-
    is_list(Ports),
    maplist(port_name, Ports, Names),
    is_set(Names),
    !.
ports(Arguments, Ports) :-
    findall(Name=Value, (nth1(I, Arguments, Value), atom_concat(arg, I, Name)), Ports).

port_name(Name=_, Name) :-
    atom(Name).

attribute(Name=Value, Name=Text) :-
    (   ( Name == 'ID' ; \+ port_attribute(Name=Value) ; \+ port_tag(Name) )
    ->  cannot_save(Name=Value, name)
    ;   Value = {Key},
        atom(Key),
        xml_text(Key)
    ->  atomic_list_concat(['{', Key, '}'], Text)
    ;   (   atomic(Value)
        ->  format(atom(Text), '~w', [Value])
        ;   format(atom(Text), '~q', [Value])
        ),
        \+ reference(Name, Text, _)
    ->  (   xml_text(Text)
        ->  true
        ;   cannot_save(Text, text)
        )
    ;   cannot_save(Name=Value, text)
    ).

% A port may be called `root` or `Action`, though a node may not.
port_tag(Name) :-
    atom_concat(Name, '_', Unreserved),
    xml_tag(Unreserved).

%!  native_leaf(+Kind, +Source, +Variables, -Node)// is det.
%
%   Node does what the check or update of that Kind does. Lists uses(Id) for its variables.

native_leaf(Kind, _, Variables, Node) -->
    leaf(Kind, Variables, Node),
    !.
native_leaf(_, Source, _, _) -->
    { cannot_save(Source, no_equal) }.

leaf(check(bool(true)), _, Node) -->
    { element('AlwaysSuccess', [], [], Node) }.
leaf(check(bool(false)), _, Node) -->
    { element('AlwaysFailure', [], [], Node) }.
leaf(check(IR), Variables, Node) -->
    script_text(IR, Variables, Code),
    { element('ScriptCondition', [code=Code], [], Node) }.
leaf(update(Statements, Status), Variables, Node) -->
    steps(Statements, Variables, Steps0),
    (   { Status == symbol(success) }
    ->  { Steps = Steps0 }
    ;   status(Status, Variables, Last),
        { append(Steps0, [Last], Steps) }
    ),
    { in_order(Steps, Node) }.

steps([], _, []) -->
    [].
steps([cases(Tests, Blocks)|Statements], Variables, [Node|Nodes]) -->
    !,
    branches(Tests, Blocks, Variables, Node),
    steps(Statements, Variables, Nodes).
steps([Statement|Statements], Variables, [Node|Nodes]) -->
    { leading_assignments(Statements, More, Rest) },
    foldl(assignment_text(=, Variables), [Statement|More], Texts),
    { script(Texts, Node) },
    steps(Rest, Variables, Nodes).

leading_assignments([Statement|Statements], [Statement|More], Rest) :-
    Statement = assign(_, _, _, _),
    !,
    leading_assignments(Statements, More, Rest).
leading_assignments(Rest, [], Rest).

branches([], [Block], Variables, Node) -->
    leaf(update(Block, symbol(success)), Variables, Node).
branches([Test|Tests], [Block|Blocks], Variables, Node) -->
    leaf(check(Test), Variables, If),
    branches([], [Block], Variables, Then),
    branches(Tests, Blocks, Variables, Else),
    { element('WhileDoElse', [], [If, Then, Else], Node) }.

status(symbol(success), _, Node) -->
    leaf(check(bool(true)), _, Node).
status(symbol(failure), _, Node) -->
    leaf(check(bool(false)), _, Node).
status(symbol(running), _, Node) -->
    leaf(check(bool(true)), _, Success),
    { element('KeepRunningUntilFailure', [], [Success], Node) }.
status(cases([Default]), Variables, Node) -->
    status(Default, Variables, Node).
status(cases([Test, Status|Rest]), Variables, Node) -->
    leaf(check(Test), Variables, If),
    status(Status, Variables, Then),
    status(cases(Rest), Variables, Else),
    { element('WhileDoElse', [], [If, Then, Else], Node) }.

in_order([], Node) :-
    element('AlwaysSuccess', [], [], Node).
in_order([Node], Node).
in_order([First, Second|Rest], Node) :-
    element('ReactiveSequence', [], [First, Second|Rest], Node).

script(Texts, Node) :-
    atomic_list_concat(Texts, '; ', Code),
    element('Script', [code=Code], [], Node).

%!  initialisation(+Mode, +Items, +Variables, +Body, -Root)// is det.
%
%   Root is Body, after a script that runs once and creates the variables. Those that no script
%   in Items uses are left to the hooks if their value cannot be written.

initialisation(Mode, Items, Variables, Body, Root) -->
    { findall(Id, member(uses(Id), Items), Ids),
      sort(Ids, Used),
      assoc_to_values(Variables, Declared)
    },
    foldl(creation(Mode, Used, Variables), Declared, Lists),
    {   append(Lists, Texts),
        Texts \== []
    ->  script(Texts, Script),
        element('RunOnce', [then_skip=false], [Script], Once),
        element('Sequence', [], [Once, Body], Root)
    ;   Root = Body
    }.

creation(Mode, Used, Variables, variable(Id, Key, _, persistent, _, [Statement]), Texts) -->
    { \+ ( unset(Unset), Statement = assign(_, _, _, [term(Unset)]) ) },
    !,
    (   { Mode \== shallow,
          phrase(assignment_text(:=, Variables, Statement, Text), _)
        }
    ->  { Texts = [Text] }
    ;   { Texts = [] },
        (   { Mode == exact,
              \+ memberchk(Id, Used)
            }
        ->  []
        ;   tolerated(Mode, var(Key), no_equal)
        )
    ).
creation(_, _, _, _, []) -->
    [].
