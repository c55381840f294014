:- module(interpreter,
          [ define_interpreted/2,       % +Name, +Root
            interpret/2                 % +Name, -Status
          ]).
:- use_module('../../prolog/behavior_trees', []).

/** <module> The baseline: the behavior-tree interpreter that a Prolog programmer would write

It has four kinds of node and no state, so it halts nothing and checks nothing.
*/

:- dynamic tree/2.

%!  define_interpreted(+Name, +Root) is det.

define_interpreted(Name, Root) :-
    retractall(tree(Name, _)),
    assertz(tree(Name, Root)).

%!  interpret(+Name, -Status) is det.

interpret(Name, Status) :-
    tree(Name, Root),
    !,
    tick_node(Root, Status).

tick_node(sequence(Children), Status) :-
    tick_while(Children, success, Status).
tick_node(selector(Children), Status) :-
    tick_while(Children, failure, Status).
tick_node(condition(Condition), Status) :-
    (   behavior_trees:user_condition(Condition)
    ->  Status = success
    ;   Status = failure
    ).
tick_node(action(Action), Status) :-
    (   behavior_trees:user_action(Action, Given)
    ->  Status = Given
    ;   Status = failure
    ).

tick_while([], Proceed, Proceed).
tick_while([Child|Children], Proceed, Status) :-
    tick_node(Child, Given),
    (   Given == Proceed
    ->  tick_while(Children, Proceed, Status)
    ;   Status = Given
    ).
