:- module(bt_btcpp_variants,
          [ choose_variants//5,         % +Version, +Models, +Options, +Node0, -Node
            wraps_round/1,              % ?Release
            nav2_release/1,             % ?Release
            has_user_step/2             % +Term, +ChildCount
          ]).
:- use_module(library(apply), [foldl/4, foldl/5]).
:- use_module(library(assoc), [get_assoc/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../../behavior_trees', []).
:- use_module(catalogue,
              [ asks_the_robot/1, builtin/4, builtin_kind/2, condition_attribute/2,
                port_attribute/1, text_ports/2
              ]).

/** <module> Decide which node a tag stands for

That depends on the version of BehaviorTree.CPP, on the release of Nav2, and on whether the project
has a node of that name itself. The answer is added to the node as an attribute. Version 4 passes
over such an attribute, so it can be saved with the tree, which then loads again as it was.

  | `_format="3"`     | The node behaves as in version 3.8. |
  | `_nav2="Release"` | The node behaves as in that release. |
  | `_own="true"`     | The node is the project's own, and needs a hook. |
*/

%!  nav2_release(?Release) is nondet.
%!  wraps_round(?Release) is nondet.
%
%   In a Release that wraps round, a RoundRobin always does, and has no port `wrap_around`.

nav2_release(Release) :-
    ( wraps_round(Release) ; member(Release, [lyrical, rolling]) ).

wraps_round(humble).
wraps_round(iron).
wraps_round(jazzy).
wraps_round(kilted).

%!  choose_variants(+Version, +Models, +Options, +Node0, -Node)// is det.
%
%   Node is Node0, a node/5 of document.pl, with those attributes. Lists warning(Problem, At).

choose_variants(Version, Models, Options, Node0, node(Kind, Type, Attributes, Children, At)) -->
    { Node0 = node(Kind, Type, Given, Children0, At),
      (   memberchk(nav2(Release), Options)
      ->  true
      ;   Release = unknown
      )
    },
    foldl(misspelt_condition(At), Given),
    (   { \+ ( member(Note, ['_format', '_nav2', '_own']), memberchk(Note=_, Given) ) },
        variant(Node0, Version, Release, Models, Variant)
    ->  { append(Given, [Variant], Attributes) }
    ;   { Attributes = Given }
    ),
    wrapping(Type, Attributes, Release, At),
    foldl(choose_variants(Version, Models, Options), Children0, Children).

% Editors keep their notes in attributes that start with an underscore, so this slip is no error.
misspelt_condition(At, Name=_) -->
    (   { sub_atom(Name, 0, _, _, '_'),
          downcase_atom(Name, Lower),
          condition_attribute(Meant, _),
          Meant \== Name,
          downcase_atom(Meant, Lower)
        }
    ->  [warning(misspelt(Name, Meant), At)]
    ;   []
    ).

wrapping('RoundRobin', Attributes, Release, At) -->
    { \+ memberchk('_own'=_, Attributes) },
    !,
    (   { gives_wrap_around(Attributes) }
    ->  (   { wraps_round(Release) }
        ->  [warning(no_wrap_around_in(Release), At)]
        ;   []
        )
    ;   { memberchk('_nav2'=_, Attributes) }
    ->  []
    ;   [warning(which_nav2, At)]
    ).
wrapping(_, _, _, _) -->
    [].

gives_wrap_around(Attributes) :-
    memberchk(wrap_around=Text, Attributes),
    Text \== ''.

variant(node('SubTree', ID, Attributes, _, _), Version, _, Models, '_format'='3') -->
    !,
    { Version == 3,                     % which demands no port of a sub-tree
      model_port(Models, ID, Name),
      \+ memberchk(Name=_, Attributes)
    }.
variant(Node, Version, Release, Models, Variant) -->
    { Node = node(_, Type, Attributes, Children, At),
      once(builtin(Type, Origin, _, _))
    },
    (   { is_own(Origin, Node, Version, Release, Models) }
    ->  { Variant = ('_own'=true) }
    ;   { Origin = nav2(_),
          foreign_attribute(Node, Name)
        }
    ->  [warning(own(Type, Name), At)],
        { Variant = ('_own'=true) }
    ;   { Origin = nav2(_) }
    ->  { (   Version-Release == 3-unknown
          ->  Meant = humble
          ;   Meant = Release
          ),
          depends_on_release(Type, Attributes, Meant),
          Variant = ('_nav2'=Meant)
        }
    ;   { Version == 3,
          differs_in_version_3(Type, Attributes, Children),
          Variant = ('_format'='3')
        }
    ).

depends_on_release('RoundRobin', Attributes, Release) :-
    Release \== unknown,
    \+ gives_wrap_around(Attributes).
depends_on_release('PathLongerOnApproach', _, iron).

differs_in_version_3('SequenceWithMemory', _, _).
differs_in_version_3('Repeat', Attributes, _) :-
    \+ memberchk(num_cycles='-1', Attributes).
differs_in_version_3('RetryUntilSuccessful', Attributes, _) :-
    \+ memberchk(num_attempts='-1', Attributes).
differs_in_version_3('Parallel', Attributes, Children) :-
    length(Children, Count),
    atom_number(All, Count),
    member(Threshold, [success_count, failure_count]),
    memberchk(Threshold=Text, Attributes),
    \+ memberchk(Text, ['', '1', '-1', All]).

is_own(nav2(Since), Node, _, Release, Models) :-
    Node = node(_, Type, Attributes, Children, _),
    (   Release == none
    ;   Since == lyrical,
        wraps_round(Release)
    ;   declared_otherwise(Node, Models)
    ;   asks_the_robot(Type),
        text_ports(Attributes, Ports),
        Term =.. [Type, Ports],
        length(Children, Count),
        has_user_step(Term, Count)
    ).
is_own(btcpp(4), Node, 3, _, Models) :-
    Node = node(_, Type, Attributes, Children, _),
    once(builtin(Type, _, Least-Most, Known)),
    (   declared_otherwise(Node, Models)
    ;   foreign_attribute(Node, _)
    ;   member(port(Name, _, required), Known),
        \+ memberchk(Name=_, Attributes)
    ;   length(Children, Count),
        \+ between(Least, Most, Count)
    ).

declared_otherwise(node(Given, Type, _, _, _), Models) :-
    (   ( Kind = Given ; get_assoc(Type, Models, model(Kind, _)) ),
        Kind \== unknown,
        \+ builtin_kind(Type, Kind)
    ;   model_port(Models, Type, Name),
        foreign_port(Type, Name)
    ).

model_port(Models, Type, Name) :-
    get_assoc(Type, Models, model(_, Ports)),
    member(element(_, Attributes, _), Ports),
    memberchk(name=Name, Attributes).

foreign_attribute(node(_, Type, Attributes, _, _), Name) :-
    member(Name=_, Attributes),
    foreign_port(Type, Name).

foreign_port(Type, Name) :-
    port_attribute(Name=_),
    once(builtin(Type, _, _, Known)),
    \+ memberchk(port(Name, _, _), Known).

%!  has_user_step(+Term, +ChildCount) is semidet.
%
%   A clause of user_node/5 takes the custom node Term. A step is pure, so it can be tried. One that
%   reads the blackboard raises an error here, which also shows that it is there.

has_user_step(Term, Count) :-
    \+ \+ catch(behavior_trees:user_node(Term, tick(Count), [], _, _), error(_, _), true).
