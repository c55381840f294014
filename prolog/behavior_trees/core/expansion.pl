:- module(bt_core_expansion,
          [ expand_tree/5,              % +Inserts, +Subject, +Root, -Nodes, -Uses
            at_place/4                  % +Subject, +Path, ?Source, :Goal
          ]).
:- use_module(definitions, [definition/4, definition_id/2, throw_cycle/2]).
:- use_module(errors, [throw_at/2]).
:- use_module(limits, [limit/2, exceed/1]).
:- use_module(nodes, [node_parts/3, node_kind/3]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(error), [existence_error/2, must_be/2, type_error/2]).
:- use_module(library(lists), [append/3, member/2, reverse/2]).

/** <module> Check a tree's term, and flatten it

A *subject* is `subject(Name, Parameters)`: the tree's name, and those of its variables that a use
of the tree may yet bind. If checking needs the value of one, it throws `needs_parameters`.
*/

:- meta_predicate at_place(+, +, ?, 0).

%!  expand_tree(+Inserts, +Subject, +Root, -Nodes:list, -Uses:list) is det.
%
%   Nodes is in pre-order, and holds `at(Path, node(Id, Parent, Kind, Labels, Source))`, where Path
%   lists child positions from the node up. If Inserts is `follow`, Uses holds
%   `uses(Definition, Options)` for each insert; under `scope/2` the options start with
%   `in_scope(Names)`. If it is `leave`, an insert becomes an empty
%   sequence, and Uses holds `inserts(Name, Depth)`, and `depth(Depth)` for each leaf. If it is
%   `available`, only an undefined insert is left, as an action whose Source is the insert.

expand_tree(Inserts, Subject, Root, Nodes, Uses) :-
    limit(tree_depth, Deepest),
    limit(tree_nodes, Most),
    Walk = walk(Inserts, Subject, Deepest, Most),
    expand(Root, Walk, site([], 1, 0, [], [], []), 1, _, Uses, [], Nodes, []).

% A site is site(Path, Depth, Parent, LabelsSoFar, EnclosingInserts, EnclosingScopes), the lists
% innermost first.
expand(Node, Walk, Site, Id0, Id, Uses0, Uses) -->
    { check_limits(Walk, Site, Id0) },
    (   { nonvar(Node), Node = named(Name, Child) }
    ->  { checking(Walk, Site, named(Name), must_be(ground, Name)),
          labelled(named(Name), Site, Inner)
        },
        expand(Child, Walk, Inner, Id0, Id, Uses0, Uses)
    ;   { nonvar(Node), Node = insert(Name) }
    ->  { checking(Walk, Site, Node, must_be(callable, Name)) },
        insert(Name, Walk, Site, Id0, Id, Uses0, Uses)
    ;   { checking(Walk, Site, Node, parts(Node, Source, Children, Count)),
          checking(Walk, Site, Source, node_kind(Source, Count, Plain)),
          Site = site(Path, Depth, Parent, Reversed, Enclosing, Scopes),
          scoped_kind(Plain, Scopes, Kind),
          (   Source = scope(Name)
          ->  Inner = site(Path, Depth, Parent, Reversed, Enclosing, [Name|Scopes])
          ;   Inner = Site
          ),
          reverse(Reversed, Labels),
          Id1 is Id0 + 1,
          (   Count == 0,
              arg(1, Walk, leave)
          ->  Uses0 = [depth(Depth)|Uses1]
          ;   Uses1 = Uses0
          )
        },
        [at(Path, node(Id0, Parent, Kind, Labels, Source))],
        children(Children, 1, Walk, Inner, Id0, Id1, Id, Uses1, Uses)
    ).

% A plan is compiled on its own, so it takes along the scopes that it is called in.
scoped_kind(call_tree(Plan), Scopes, Kind) =>
    foldl(inside_scope, Scopes, Plan, Scoped),
    Kind = call_tree(Scoped).
scoped_kind(Plain, _, Kind) =>
    Kind = Plain.

inside_scope(Name, Tree, scope(Name, Tree)).

parts(Node, Source, Children, Count) :-
    must_be(nonvar, Node),
    (   node_parts(Node, Source, Children)
    ->  must_be(list, Children),
        length(Children, Count)
    ;   type_error(behavior_tree_node, Node)
    ).

children([], _, _, _, _, Id, Id, Uses, Uses) -->
    [].
children([Child|Children], Position, Walk, Site, Parent, Id0, Id, Uses0, Uses) -->
    { Site = site(Path, Depth0, _, _, Enclosing, Scopes),
      Depth is Depth0 + 1,
      Below = site([Position|Path], Depth, Parent, [], Enclosing, Scopes),
      Next is Position + 1
    },
    expand(Child, Walk, Below, Id0, Id1, Uses0, Uses1),
    children(Children, Next, Walk, Site, Parent, Id1, Id, Uses1, Uses).

labelled(Label, site(Path, Depth0, Parent, Labels, Enclosing0, Scopes),
         site(Path, Depth, Parent, [Label|Labels], Enclosing, Scopes)) :-
    Depth is Depth0 + 1,
    (   Label = insert(Name)
    ->  Enclosing = [Name|Enclosing0]
    ;   Enclosing = Enclosing0
    ).

insert(Name, Walk, Site, Id0, Id, [Use|Uses0], Uses) -->
    (   { arg(1, Walk, leave) }
    ->  { arg(2, Site, Depth),
          Use = inserts(Name, Depth)
        },
        expand(sequence([]), Walk, Site, Id0, Id, Uses0, Uses)
    ;   { arg(1, Walk, available),
          \+ definition_id(Name, _)
        }
    ->  { Site = site(Path, Depth, Parent, _, _, _),
          Use = inserts(Name, Depth),
          Id is Id0 + 1,
          Uses0 = Uses
        },
        [at(Path, node(Id0, Parent, action(Name), [], insert(Name)))]
    ;   { arg(2, Walk, Subject),
          checking(Walk, Site, insert(Name), look_up(Subject, Name, Definition, Root, Options)),
          arg(6, Site, Scopes),
          (   ( Scopes == [] ; Options == [] )
          ->  Use = uses(Definition, Options)
          ;   Use = uses(Definition, [in_scope(Scopes)|Options])
          ),
          labelled(insert(Name), Site, Inner)
        },
        expand(Root, Walk, Inner, Id0, Id, Uses0, Uses)
    ).

look_up(Subject, Name, Definition, Root, Options) :-
    term_variables(Name, Variables),
    (   mentions_parameter(Subject, Name)
    ->  (   definition(Name, Definition, Root, Options),
            term_variables(Variables, Same),
            Same == Variables
        ->  true
        ;   throw(needs_parameters)     % which tree is meant depends on them
        )
    ;   definition(Name, Definition, Root, Options)
    ->  true
    ;   existence_error(behavior_tree, Name)
    ).

check_limits(walk(_, subject(Name, _), Deepest, Most), site(_, Depth, _, _, Enclosing, _),
             Id) :-
    (   Depth > Deepest
    ->  reverse(Enclosing, Chain),
        throw_if_cyclic([Name|Chain]),
        throw_limit(Name, tree_depth)
    ;   Id > Most
    ->  throw_limit(Name, tree_nodes)
    ;   true
    ).

throw_if_cyclic(Chain) :-
    (   append(_, [First|Later], Chain),
        append(Between, [Again|_], Later),
        Again =@= First
    ->  Chain = [Tree|_],
        append([First|Between], [Again], Cycle),
        throw_cycle(Tree, Cycle)
    ;   true
    ).

throw_limit(Name, Limit) :-
    catch(exceed(Limit), Error, throw_at(tree(Name), Error)).

checking(Walk, Site, Source, Goal) :-
    arg(2, Walk, Subject),
    arg(1, Site, Path),
    at_place(Subject, Path, Source, Goal).

%!  at_place(+Subject, +Path, ?Source, :Goal) is det.
%
%   Runs Goal, and makes an error name the node. Path is `none` for the tree's options.

at_place(Subject, Path, Source, Goal) :-
    catch(Goal, error(Formal, Context), misplaced(Subject, Path, Source, error(Formal, Context))).

misplaced(Subject, _, Source, error(instantiation_error, _)) :-
    mentions_parameter(Subject, Source),
    !,
    throw(needs_parameters).
misplaced(subject(Name, _), none, _, Error) :-
    !,
    throw_at(tree(Name), Error).
misplaced(subject(Name, _), Upwards, Source, Error) :-
    reverse(Upwards, Path),
    throw_at(place(Name, Path, Source), Error).

mentions_parameter(subject(_, Parameters), Term) :-
    Parameters \== [],
    term_variables(Term, Variables),
    member(Variable, Variables),
    member(Parameter, Parameters),
    Variable == Parameter,
    !.
