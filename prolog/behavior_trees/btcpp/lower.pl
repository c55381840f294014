:- module(bt_btcpp_lower,
          [ lower/3                     % +Part, -Root, -Needs
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, foldl/6, maplist/4]).
:- use_module(library(lists), [append/2, member/2, nth1/3]).
:- use_module(helpers, [helpers//6, leaf//4, script//4, timer/3]).
:- use_module(parts, [cleans_up/1, skips/1]).
:- use_module(scopes, [enter_scope//6, own_key/3, resolve_keys/3, root_scope/1]).

/** <module> Turn parts into a tree term

A node becomes one of the engine's own wherever that means the same, and a node of driver.pl
elsewhere. Which it is depends on its place(Scope, Skip, Unreset). Skip says how the parent wants
to hear of SKIPPED: to most sequences it is just `success`, and only a parent that must tell the
two apart asks for the `flag`. Unreset is `never`, or the setting of that name.
*/

%!  lower(+Part, -Root, -Needs) is det.
%
%   Root is the tree term for Part. The leaves that stand for scripts are still unbound: Needs
%   lists them, with every other use of the blackboard, for blackboard.pl.

lower(Part, Root, Needs) :-
    root_scope(Scope),
    phrase(node(place(Scope, success, never), Part, Root), Needs).

node(place(Scope, _, _), part(builtin('UnsetBlackboard'), [key={Name}], _, _, _), check(true)) -->
    { \+ own_key(Scope, Name, _) },     % an entry that was remapped stays
    !.
node(Place, part(What, Ports0, Children, Traits, At), Node) -->
    { Place = place(Scope, _, _),
      resolve_keys(Scope, Ports0, Ports)
    },
    part(What, part(What, Ports, Children, Traits, At), Place, Node),
    !.

part(named(Name), part(_, _, [Child], _, _), Place, named(Name, Node)) -->
    node(Place, Child, Node).
part(hook(Kind, Type), part(_, Ports, Children, _, _), place(Scope, _, _), Node) -->
    { compound_name_arguments(Term, Type, [Ports]),
      hook_node(Kind, Term, Nodes, Node)
    },
    foldl(shared, Ports),
    foldl(node(place(Scope, success, never)), Children, Nodes).
part(subtree(ID, Autoremap), Part, place(Outer, Skip, _), named(ID, Node)) -->
    { Part = part(_, Ports, [Root], Traits, At) },
    enter_scope(ID, Autoremap, Ports, At, Outer, Scope),
    (   { Skip == flag,
          skips(Root)
        }
    ->  driven('SubTree', part(builtin('SubTree'), [], [Root], Traits, At),
               place(Scope, Skip, never), Node)
    ;   node(place(Scope, Skip, never), Root, Node)
    ).
part(insert(ID), _, _, insert(ID)) -->
    [].
part(guard, Part, Place, Node) -->
    driven('pre/post', Part, Place, Node).
part(builtin(Type), part(_, Ports, [], _, At), place(_, _, never), Node) -->
    leaf(Type, Ports, At, Node).
part(builtin('PersistentSequence'), part(_, [_={Key}], Children, _, At), place(Scope, _, _),
     selector([sequence(Steps), sequence([Restart, check(false)])])) -->
    script([assign(key(Key), number(0))], run, At, Restart),
    persistent_steps(Children, 1, Key, place(Scope, success, never), At, Steps, [Restart]).
part(builtin(Type), Part, place(Scope, Skip, _), Node) -->
    { Part = part(_, Ports, Children, _, _),
      native(Type, Ports, Nodes, Node),
      (   member(Child, Children),
          skips(Child)
      ->  absorbs_skip(Type, Part, Skip, ChildSkip)
      ;   ChildSkip = success
      )
    },
    foldl(node(place(Scope, ChildSkip, never)), Children, Nodes).
part(builtin(Type), Part, Place, Node) -->
    driven(Type, Part, Place, Node).

hook_node('Action', Term, [], action(Term)).
hook_node('Condition', Term, [], condition(Term)).
hook_node('Decorator', Term, Nodes, custom(Term, Nodes)).
hook_node('Control', Term, Nodes, custom(Term, Nodes)).

shared(_={Key}) --> !, [shared(Key)].
shared(_) --> [].

persistent_steps([], _, _, _, _, Tail, Tail) -->
    [].
persistent_steps([Child|Children], I, Key, Place, At,
                 [selector([Passed, sequence([Node, Advance])])|Steps], Tail) -->
    script([infix(>=, key(Key), number(I))], test, At, Passed),
    node(Place, Child, Node),
    script([assign(key(Key), number(I))], run, At, Advance),
    { Next is I + 1 },
    persistent_steps(Children, Next, Key, Place, At, Steps, Tail).

native('Sequence', _, Nodes, sequence(with_partial_memory, Nodes)).
native('Fallback', _, Nodes, selector(with_partial_memory, Nodes)).
native('ReactiveSequence', _, Nodes, sequence(Nodes)).
native('ReactiveFallback', _, Nodes, selector(Nodes)).
native('Inverter', _, [Node], inverter(Node)).
native('ForceSuccess', _, [Node], failure_is_success(Node)).
native('ForceFailure', _, [Node], success_is_failure(Node)).
native('KeepRunningUntilFailure', _, [Node], success_is_running(Node)).
native('RunOnce', [then_skip=false], [Node], one_shot(success_failure, Node)).
native('Delay', [delay_msec=Milliseconds], [Node], delay(Seconds, Node)) :-
    timer(msec, Milliseconds, wait(Seconds)).

%   absorbs_skip(+Type, +Part, +Skip, -ChildSkip): the engine's node for Type still means the same
%   when a skipped child reports ChildSkip. That child is reset at once, which is sooner than a
%   Sequence or a Fallback would do it; only a clean-up can tell.

absorbs_skip(Type, Part, Skip, Pass) :-
    memberchk(Type-Pass-Resets,
              [ 'Sequence'-success-later, 'Fallback'-failure-later,
                'ReactiveSequence'-success-at_once, 'ReactiveFallback'-failure-at_once
              ]),
    ( Skip == Pass ; \+ skips(Part) ),
    Part = part(_, _, Children, _, _),
    \+ ( Resets == later, member(Child, Children), skips(Child), cleans_up(Child) ).
absorbs_skip('Inverter', _, success, failure).
absorbs_skip('Inverter', _, failure, success).
absorbs_skip('ForceSuccess', _, success, success).
absorbs_skip('ForceFailure', _, failure, failure).

driven(Type, Part, place(Scope, Skip, Unreset), custom(Term, Nodes)) -->
    { Part = part(What, Ports, Children, _, At),
      length(Children, N),
      findall(I, between(1, N, I), Numbers),
      child_skip(What, Ports, Skip, ChildSkip),
      findall(I, (ChildSkip == flag, nth1(I, Children, Child), skips(Child)), MaySkip),
      maplist(unreset(Type, N, Unreset), Numbers, Children, Fates),
      findall(I, nth1(I, Fates, parked), Parks)
    },
    foldl(driven_child(Scope, ChildSkip), Fates, Children, Own),
    helpers(Type, Ports, Scope, At, Given, Helpers),
    foldl(shared, Given),
    flag_helpers(MaySkip, Part, Skip, FlagHelpers),
    { append([Own, Helpers, FlagHelpers], Nodes),
      findall(Setting,
              (   member(Setting, Given)
              ;   \+ length(Nodes, N), Setting = (children=N)
              ;   skips(Part), Setting = (skip=Skip)
              ;   MaySkip \== [], child_set(MaySkip, Set), Setting = (may_skip=Set)
              ;   Parks \== [], parks_setting(What, Parks, Setting)
              ;   Unreset \== never, Setting = (unreset=Unreset)
              ),
              Settings),
      Term =.. [Type, Settings]
    }.

driven_child(Scope, Skip, Unreset, Child, Node) -->
    node(place(Scope, Skip, Unreset), Child, Node).

child_skip(What, Ports, Skip, ChildSkip) :-
    (   What == guard,
        forall(member(Name=_, Ports),
               memberchk(Name, ['_failureIf', '_successIf', '_skipIf', '_while']))
    ->  ChildSkip = Skip
    ;   ChildSkip = flag
    ).

flag_helpers(MaySkip, Part, Skip, Helpers) -->
    (   { MaySkip == [] }
    ->  { Helpers = Raise }
    ;   [flag(take, Take)],
        { Helpers = [named('was skipped', Take)|Raise] }
    ),
    (   { Skip == flag,
          skips(Part)
        }
    ->  [flag(raise, Leaf)],
        { Raise = [named(skip, Leaf)] }
    ;   { Raise = [] }
    ).

%   unreset(+Type, +Count, +Unreset, +I, +Child, -ChildUnreset): whether a node of Type ticks its
%   finished child I again without a reset, if that child can tell. A node and its conditions
%   are one node there, so they are reset together.

unreset(Type, Count, Unreset, I, Child, ChildUnreset) :-
    (   \+ notices_reset(Child)
    ->  ChildUnreset = never
    ;   memberchk(Type-I, [ 'PipelineSequence'-_, 'NonblockingSequence'-_, 'WhileDoElse'-1,
                            'PauseResumeController'-2
                          ])
    ->  ChildUnreset = parked
    ;   Type-Count-I == 'IfThenElse'-2-1
    ->  ChildUnreset = after_failure
    ;   Type == 'pre/post'
    ->  ChildUnreset = Unreset
    ;   ChildUnreset = never
    ).

parks_setting(guard, _, parks_child=true).
parks_setting(builtin(_), Parks, parks=Set) :-
    child_set(Parks, Set).

% Settings are copied at each step, so a long list would make a tick quadratic.
child_set(Children, Set) :-
    (   nth1(17, Children, _)
    ->  foldl(add_bit, Children, 0, Set)
    ;   Set = Children
    ).

add_bit(I, Bits0, Bits) :-
    Bits is Bits0 \/ 1 << I.

notices_reset(part(builtin(Type), Ports, _, _, _)) :-
    ( memberchk(Type, ['RateController', 'SingleTrigger', 'Sleep'])
    ; memberchk(Type, ['DistanceController', 'GoalUpdatedController', 'SpeedController'])
    ; memberchk(queue=_, Ports)
    ; memberchk(nav2=iron, Ports)
    ).
notices_reset(part(guard, _, _, _, _)).
notices_reset(part(named(_), _, [Child], _, _)) :-
    notices_reset(Child).
