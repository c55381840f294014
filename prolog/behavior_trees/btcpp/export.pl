:- module(bt_btcpp_export,
          [ tree_document/4             % +Tree, +Mode, -Document, -Approximated
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, foldl/5, maplist/2]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, list_to_assoc/2, put_assoc/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../core/library_api', [model_children/2, node_statuses/3, tree_model/2]).
:- use_module(catalogue, [builtin/4, is_supplied/2]).
:- use_module(export_leaves, [element/4, hook_element/4, initialisation//5, native_leaf//4]).
:- use_module(parts, [linker/3, tree_part/3]).
:- use_module(problems, [cannot_save/2]).
:- use_module(sketch, [plain_name/2, sketch/3, tolerated//3]).
:- use_module(write, [xml_tag/1, xml_text/1]).

/** <module> Find the BehaviorTree.CPP nodes that tick as a tree of ours does

The nonterminals list tree(Name, ID, Node) for each insert, innermost first and with ID still
unbound, uses(Variable) for each variable that a script names, and approximated(Part).
*/

%!  tree_document(+Tree, +Mode, -Document, -Approximated) is det.
%
%   Document is a document/4 term of document.pl that can be loaded. If Mode is `approximate`, the
%   parts of Tree that have no equal are sketched, and Approximated lists them.
%
%   @error domain_error(btcpp_node, Part) for such a part if Mode is `exact`.

tree_document(Tree, exact, Document, []) :-
    loadable_document(Tree, exact, Document, _).
tree_document(Tree, approximate, Document, Approximated) :-
    catch(loadable_document(Tree, approximate, Document, Approximated),
          error(domain_error(btcpp_node, _), btcpp_save(unreadable(_))),
          loadable_document(Tree, shallow, Document, Approximated)).

% The mode `shallow` is the last resort. It writes no scripts, and leaves out the deepest nodes.
loadable_document(Tree, Mode, Document, Approximated) :-
    tree_model(Tree, Model),
    phrase(document(Model, Mode, Document), Items),
    convlist(approximated, Items, Approximated),
    Document = document([Main], _, _, _),
    linker(Document, [], Linker),
    catch(tree_part(Linker, Main, _),
          error(Formal, file(_, _, _, _)),
          cannot_save(Model.name, unreadable(Formal))).

approximated(approximated(Part), Part).

document(Model, Mode, document([Main], [tree(Main, Root, none)|Inserted], Models, none)) -->
    { model{name:Name, nodes:List, variables:Declared, environment_update:Update} :< Model,
      Nodes =.. [nodes|List],
      copy_term_nat(Nodes, Shown),
      numbervars(Shown, 0, _),
      model_children(Model, Children),
      findall(Id-Variable, (member(Variable, Declared), arg(1, Variable, Id)), Pairs),
      list_to_assoc(Pairs, Variables),
      Export = export{model:Model, mode:Mode, nodes:Nodes, shown:Shown, children:Children,
                      variables:Variables},
      phrase(node(Export, 0, 1, Body), Items),
      findall(Type-leaf, (member(node(_, _, Kind, _, _), List), hook_type(Kind, Type)), Types),
      sort(Types, Taken),
      list_to_assoc(Taken, Names0),
      empty_assoc(Models)
    },
    (   { Update == [] }
    ->  []
    ;   tolerated(Mode, environment_update, no_equal)
    ),
    tree_name(Mode, Name),
    Items,
    initialisation(Mode, Items, Variables, Body, Root),
    { free_id(Name, Names0, Main, Names),
      foldl(name_tree, Items, Names-Inserted, _-[])
    }.

tree_name(Mode, Name) -->
    (   { functor(Name, Stem, _),
          xml_tag(Stem)
        }
    ->  []
    ;   tolerated(Mode, Name, name)
    ).

hook_type(Kind, Type) :-
    memberchk(Kind, [action(Term), condition(Term), custom(Term)]),
    callable(Term),
    functor(Term, Type, _).

% Inserts that came out the same share a tree.
name_tree(uses(_), Trees, Trees).
name_tree(approximated(_), Trees, Trees).
name_tree(tree(Name, ID, Node), Names0-Trees0, Names-Trees) :-
    (   get_assoc(Name-Node, Names0, ID)
    ->  Names-Trees = Names0-Trees0
    ;   free_id(Name, Names0, ID, Names1),
        put_assoc(Name-Node, Names1, ID, Names),
        Trees0 = [tree(ID, Node, none)|Trees]
    ).

% A tree may not have the name of a node there.
free_id(Name, Names0, ID, Names) :-
    functor(Name, Functor, _),
    plain_name(Functor, Stem),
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

%   Depth is at least that of the XML above the node.

node(Export, Depth0, Id, Node) -->
    { export{mode:Mode, nodes:Nodes, children:Children} :< Export,
      arg(Id, Nodes, node(_, _, Kind, Labels, Source)),
      arg(Id, Children, Ids0),
      length(Labels, Count),
      Depth is Depth0 + 3 + Count,
      own_children(Kind, Ids0, Ids)
    },
    (   { Mode == shallow,
          ( Depth > 750 ; is_native(Kind) )
        }
    ->  sketched(Export, Id, [], Node)
    ;   { Mode == exact,                % to name this node, and not a leaf that uses its variables
          memberchk(Kind, [with(_), for_some(_), for_each(_)])
        }
    ->  { cannot_save(Source, no_equal) }
    ;   foldl(node(Export, Depth), Ids, Below),
        attempt(Mode, exact_node(Export, Kind, Source, Ids, Below, Bare),
                sketched(Export, Id, Below, Bare)),
        labelled(Labels, Mode, Bare, Node)
    ).

attempt(exact, Exact, _) -->
    !,
    call(Exact).
attempt(_, Exact, Otherwise, Items, Rest) :-
    catch(call(Exact, Items, Rest),
          error(domain_error(btcpp_node, _), _),
          call(Otherwise, Items, Rest)).

sketched(Export, Id, Children, Node) -->
    { arg(Id, Export.nodes, node(_, _, _, _, Source)),
      arg(Id, Export.shown, node(_, _, _, _, Shown)),
      sketch(Shown, Children, Node)
    },
    [approximated(Source)].

is_native(check(_)).
is_native(update(_, _)).

exact_node(Export, Kind, Source, Ids, Below, Node) -->
    (   { \+ ground(Source),
          \+ memberchk(Kind, [action(_), condition(_), custom(_)])
        }
    ->  { cannot_save(Source, variables) }
    ;   { Source = scope(_) }
    ->  { cannot_save(Source, no_equal) }
    ;   { is_native(Kind) }
    ->  native_leaf(Kind, Source, Export.variables, Node)
    ;   { first_child_runs(Export.model, Ids, Runs),
          equal(Kind, Below, Runs, Found)
        }
    ->  { Node = Found }
    ;   { cannot_save(Source, no_equal) }
    ).

first_child_runs(Model, Ids, Runs) :-
    (   Ids = [First|_],
        node_statuses(Model, First, Statuses),
        memberchk(running, Statuses)
    ->  Runs = may_run
    ;   Runs = never_runs
    ).

% An imported node has helpers after its own children.
own_children(custom(Term), Ids, Own) :-
    Term =.. [Type, Settings],
    builtin(Type, _, _, _),
    is_supplied(Type, Settings),
    memberchk(children=Count, Settings),
    length(Own, Count),
    append(Own, _, Ids),
    !.
own_children(_, Ids, Ids).

labelled([], _, Node, Node) -->
    [].
labelled([Label|Labels], Mode, Bare, Node) -->
    labelled(Labels, Mode, Bare, Inner),
    label(Label, Mode, Inner, Node).

label(insert(Name), Mode, Inner, node('SubTree', ID, ['_autoremap'=true], [], none)) -->
    !,
    tree_name(Mode, Name),
    [tree(Name, ID, Inner)].
label(named(Name), Mode, Inner, node(Kind, Type, [name=Text|Attributes], Children, At)) -->
    !,
    { format(atom(Plain), '~w', [Name]) },
    (   { xml_text(Plain) }
    ->  { Text = Plain }
    ;   tolerated(Mode, Plain, text),
        { plain_name(Plain, Text) }
    ),
    {   Inner = node(Kind, Type, Attributes, Children, At),
        Kind \== 'SubTree',             % whose names must be unique there
        \+ memberchk(name=_, Attributes)
    ->  true
    ;   element('Sequence', [], [Inner], node(Kind, Type, Attributes, Children, At))
    }.
label(Label, Mode, Inner, Node) -->
    tolerated(Mode, Label, no_equal),
    { sketch(Label, [Inner], Node) }.

%   equal(+Kind, +Children, +FirstChildRuns, -Node) is semidet.

equal(if_then_else, Children, never_runs, Node) :-  % a running test leaves the branch running there
    element('WhileDoElse', [], Children, Node).
equal(repeat(Rounds, Pace), [Child], Runs, Node) :-
    loop(Rounds, Pace-Runs, Child, success, Node).
equal(retry(Rounds, Pace), [Child], Runs, Node) :-
    loop(Rounds, Pace-Runs, Child, failure, Node).
equal(Kind, Children, _, Node) :-
    equal(Kind, Children, Node).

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
equal(remap(OnSuccess, OnFailure, running), [Child], Node) :-
    decorators(OnSuccess, OnFailure, Types),
    foldl(decorate, Types, Child, Node).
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
    integer(Rounds),
    ( Rounds =< 1 ; Pace == per_tick-never_runs ),
    Rounds < 2**31,
    memberchk(Again-Type-Port,
              [success-'Repeat'-num_cycles, failure-'RetryUntilSuccessful'-num_attempts]),
    format(atom(Text), '~d', [Rounds]),
    element(Type, [Port=Text], [Child], Node).
loop(Rounds, at_once-_, Child, Again, Node) :-
    integer(Rounds),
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

milliseconds(Seconds, Text) :-
    number(Seconds),
    Whole is round(Seconds * 1000),
    abs(Whole - Seconds * 1000) < 1.0e-6,
    Whole < 2**32,
    format(atom(Text), '~d', [Whole]).
