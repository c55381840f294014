:- module(bt_btcpp_export,
          [ tree_document/2             % +Tree, -Document
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/2]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, list_to_assoc/2, put_assoc/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../core/library_api', [model_children/2, tree_model/2]).
:- use_module(catalogue, [builtin/4]).
:- use_module(export_leaves, [element/4, hook_element/4, initialisation/4, native_leaf//4]).
:- use_module(problems, [cannot_save/2]).
:- use_module(write, [xml_tag/1]).

/** <module> Find the BehaviorTree.CPP nodes that tick as a tree of ours does

The nonterminals list tree(Name, ID, Node) for each insert, innermost first and with ID still
unbound, and uses(Variable) for each variable that a script names.
*/

%!  tree_document(+Tree, -Document) is det.
%
%   Document is a document/4 term of document.pl.
%
%   @error domain_error(btcpp_node, Part) for a part of Tree that has no equal.

tree_document(Tree, document([Main], Trees, Models, none)) :-
    tree_model(Tree, Model),
    model{name:Name, nodes:List, variables:Declared, environment_update:Update} :< Model,
    (   Update == []
    ->  true
    ;   cannot_save(environment_update, no_equal)
    ),
    Nodes =.. [nodes|List],
    model_children(Model, Children),
    findall(Id-Variable, (member(Variable, Declared), arg(1, Variable, Id)), Pairs),
    list_to_assoc(Pairs, Variables),
    phrase(node(model(Nodes, Children, Variables), 1, Body), Items),
    initialisation(Items, Variables, Body, Root),
    findall(Type-leaf, (member(node(_, _, Kind, _, _), List), hook_type(Kind, Type)), Types),
    sort(Types, Taken),
    list_to_assoc(Taken, Names0),
    free_id(Name, Names0, Main, Names),
    foldl(name_tree, Items, Names-Inserted, _-[]),
    Trees = [tree(Main, Root, none)|Inserted],
    empty_assoc(Models).

hook_type(Kind, Type) :-
    memberchk(Kind, [action(Term), condition(Term), custom(Term)]),
    functor(Term, Type, _).

% Inserts that came out the same share a tree.
name_tree(uses(_), Trees, Trees).
name_tree(tree(Name, ID, Node), Names0-Trees0, Names-Trees) :-
    (   get_assoc(Name-Node, Names0, ID)
    ->  Names-Trees = Names0-Trees0
    ;   free_id(Name, Names0, ID, Names1),
        put_assoc(Name-Node, Names1, ID, Names),
        Trees0 = [tree(ID, Node, none)|Trees]
    ).

% A tree may not have the name of a node there.
free_id(Name, Names0, ID, Names) :-
    functor(Name, Stem, _),
    (   xml_tag(Stem)
    ->  true
    ;   cannot_save(Name, name)
    ),
    (   get_assoc(last(Stem), Names0, Last)
    ->  true
    ;   Last = 1
    ),
    between(Last, inf, Number),
    (   Number == 1
    ->  ID = Stem
    ;   atomic_list_concat([Stem, Number], '_', ID)
    ),
    \+ get_assoc(ID, Names0, _),
    \+ builtin(ID, _, _, _),
    !,
    put_assoc(ID, Names0, tree, Names1),
    put_assoc(last(Stem), Names1, Number, Names).

node(Model, Id, Node) -->
    { Model = model(Nodes, Children, Variables),
      arg(Id, Nodes, node(_, _, Kind, Labels, Source)),
      arg(Id, Children, Ids0),
      own_children(Kind, Ids0, Ids)
    },
    (   { memberchk(Kind, [check(_), update(_, _)]) }
    ->  native_leaf(Kind, Source, Variables, Bare)
    ;   foldl(node(Model), Ids, Below),
        {   equal(Kind, Below, Found)
        ->  Bare = Found
        ;   cannot_save(Source, no_equal)
        }
    ),
    labelled(Labels, Bare, Node).

% An imported node has helpers after its own children.
own_children(custom(Term), Ids, Own) :-
    Term =.. [Type, Settings],
    builtin(Type, _, _, _),
    is_list(Settings),
    memberchk(children=Count, Settings),
    length(Own, Count),
    append(Own, _, Ids),
    !.
own_children(_, Ids, Ids).

labelled([], Node, Node) -->
    [].
labelled([Label|Labels], Bare, Node) -->
    labelled(Labels, Bare, Inner),
    label(Label, Inner, Node).

label(insert(Name), Inner, node('SubTree', ID, ['_autoremap'=true], [], none)) -->
    [tree(Name, ID, Inner)].
label(named(Name), Inner, node(Kind, Type, [name=Text|Attributes], Children, At)) -->
    { format(atom(Text), '~w', [Name]),
      (   Inner = node(Kind, Type, Attributes, Children, At),
          Kind \== 'SubTree',           % whose names must be unique there
          \+ memberchk(name=_, Attributes)
      ->  true
      ;   element('Sequence', [], [Inner], node(Kind, Type, Attributes, Children, At))
      )
    }.

%   equal(+Kind, +Children, -Node) is semidet.

equal(condition(Term), [], Node) :-
    hook_element('Condition', Term, [], Node).
equal(action(Term), [], Node) :-
    hook_element('Action', Term, [], Node).
equal(custom(Term), Children, Node) :-
    (   Children = [_]
    ->  hook_element('Decorator', Term, Children, Node)
    ;   Children = [_|_],
        hook_element('Control', Term, Children, Node)
    ).
equal(wait(Seconds), [], Node) :-
    milliseconds(Seconds, Text),
    element('Sleep', [msec=Text], [], Node).
equal(sequence(Memory), Children, Node) :-
    composite(Memory, Children, 'AlwaysSuccess', 'ReactiveSequence', 'Sequence', Node).
equal(selector(Memory), Children, Node) :-
    composite(Memory, Children, 'AlwaysFailure', 'ReactiveFallback', 'Fallback', Node).
equal(if_then_else, Children, Node) :-
    Children = [Test|_],
    instant(Test),                      % a running test leaves the branch running there
    element('WhileDoElse', [], Children, Node).
equal(remap(OnSuccess, OnFailure, running), [Child], Node) :-
    decorators(OnSuccess, OnFailure, Types),
    foldl(decorate, Types, Child, Node).
equal(repeat(Rounds, Pace), [Child], Node) :-
    loop(Rounds, Pace, Child, success, Node).
equal(retry(Rounds, Pace), [Child], Node) :-
    loop(Rounds, Pace, Child, failure, Node).
equal(one_shot(success_failure), [Child], Node) :-
    element('RunOnce', [then_skip=false], [Child], Node).
equal(delay(Seconds), [Child], Node) :-
    milliseconds(Seconds, Text),
    (   Seconds =:= 0
    ->  Node = Child
    ;   element('Delay', [delay_msec=Text], [Child], Node)
    ).
% Not Timeout, which does not tick its child once the time is up.
equal(timeout(Seconds), [Child], Node) :-
    equal(wait(Seconds), [], Sleep),
    decorate('ForceFailure', Sleep, Alarm),
    element('Parallel', [success_count='1', failure_count='1'], [Child, Alarm], Node).

composite(_, [], Empty, _, _, Node) :-
    element(Empty, [], [], Node).
composite(none, Children, _, Reactive, _, Node) :-
    element(Reactive, [], Children, Node).
composite(partial, Children, _, _, Resuming, Node) :-
    element(Resuming, [], Children, Node).

decorators(success, failure, []).
decorators(failure, success, ['Inverter']).
decorators(success, success, ['ForceSuccess']).
decorators(failure, failure, ['ForceFailure']).
decorators(running, failure, ['KeepRunningUntilFailure']).
decorators(success, running, ['Inverter', 'KeepRunningUntilFailure', 'Inverter']).

decorate(Type, Child, Node) :-
    element(Type, [], [Child], Node).

% Repeat ends the tick after a round that began in it, and goes straight on after any other. That
% is neither of our paces, except for a child that cannot run.
loop(inf, _, Child, success, Node) :-
    equal(remap(running, failure, running), [Child], Node).
loop(inf, _, Child, failure, Node) :-
    equal(remap(success, running, running), [Child], Node).
loop(Rounds, Pace, Child, Again, Node) :-
    ( Rounds =< 1 ; Pace == per_tick, instant(Child) ),
    Rounds < 2**31,
    memberchk(Again-Type-Port,
              [success-'Repeat'-num_cycles, failure-'RetryUntilSuccessful'-num_attempts]),
    format(atom(Text), '~d', [Rounds]),
    element(Type, [Port=Text], [Child], Node).
loop(Rounds, at_once, Child, Again, Node) :-
    Most is 1000 // Rounds,
    copyable(Child, Most, _),
    length(Copies, Rounds),
    maplist(=(Child), Copies),
    memberchk(Again-Type, [success-'Sequence', failure-'Fallback']),
    element(Type, [], Copies, Node).

% At most Most nodes, and none that remembers anything from one round to the next.
copyable(node(Kind, Type, Attributes, Children, _), Most, Left) :-
    Most > 0,
    memberchk(Kind, [unknown, 'Action', 'Condition']),
    \+ memberchk(Type, ['RunOnce', 'RoundRobin', 'SequenceWithMemory']),
    \+ ( member(code=Code, Attributes), sub_atom(Code, _, _, _, '_local') ),
    Rest is Most - 1,
    foldl(copyable, Children, Rest, Left).

instant(node(Kind, Type, _, Children, _)) :-
    (   Kind == 'Condition'
    ->  true
    ;   Kind == unknown,
        memberchk(Type, [ 'Script', 'ScriptCondition', 'AlwaysSuccess', 'AlwaysFailure',
                          'Sequence', 'Fallback', 'ReactiveSequence', 'ReactiveFallback',
                          'WhileDoElse', 'Inverter', 'ForceSuccess', 'ForceFailure', 'RunOnce'
                        ]),
        maplist(instant, Children)
    ).

milliseconds(Seconds, Text) :-
    Whole is round(Seconds * 1000),
    abs(Whole - Seconds * 1000) < 1.0e-6,
    Whole < 2**32,
    format(atom(Text), '~d', [Whole]).
