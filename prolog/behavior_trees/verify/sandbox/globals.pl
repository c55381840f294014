:- module(bt_verify_globals,
          [ global_model/3,             % +Goal, +Box, -Safe
            global_is_used/2,           % +Box, +Read
            must_have_globals/2         % +Box, +Before
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(box, [box_variable/3, note/2, noted/2, refuse_hook/2, set_box_variable/3]).

/** <module> Global variables, flags and records in a sandbox

They are no part of the state. A hook may use the real ones, if the tick leaves them as they were.
*/

:- public is_set_for_tick/2.

%!  global_model(+Goal, +Box, -Safe) is semidet.
%
%   As effect_model/4, for a built-in.

global_model(b_setval(Key, _), Box, ( original, bt_verify_globals:is_set_for_tick(Box, Key) )).
global_model(Goal, Box, ( bt_verify_globals:global_is_used(Box, Global), original )) :-
    global(Goal, Global).

global(b_getval(Key, _), global_variable(Key)).
global(nb_current(Key, _), global_variable(Key)).
global(nb_delete(_), none).
global(nb_getval(Key, _), global_variable(Key)).
global(nb_linkval(_, _), none).
global(nb_setval(_, _), none).
global(flag(Key, _, _), flag(Key)).
global(get_flag(Key, _), flag(Key)).
global(set_flag(_, _), none).
global(recorda(_, _), none).
global(recorda(_, _, _), none).
global(recorded(Key, _), record(Key)).
global(recorded(Key, _, _), record(Key)).
global(recordz(_, _), none).
global(recordz(_, _, _), none).

%!  global_is_used(+Box, +Read) is det.
%
%   Read is what the hook reads, or `none`. A read counts as a change too, since nb_setarg/3 can
%   change the term that it gives.

global_is_used(Box, Read) :-
    set_box_variable(Box, is_by_facts, false),
    box_variable(Box, checks, Checks),
    (   memberchk(globals(_), Checks)
    ->  true
    ;   global_state(State),
        set_box_variable(Box, checks, [globals(State)|Checks])
    ),
    (   ground(Read),
        Read \== none,
        \+ memberchk(set(Read), Checks)
    ->  note(Box, read(Read))
    ;   true
    ).

% The search undoes a b_setval/2 after the tick. A real agent's next tick may still see it, which
% only matters if some tick reads the variable before it sets it.
is_set_for_tick(Box, Key) :-
    note(Box, backtrackable(global_variable(Key))),
    box_variable(Box, checks, Checks),
    (   memberchk(set(global_variable(Key)), Checks)
    ->  true
    ;   set_box_variable(Box, checks, [set(global_variable(Key))|Checks])
    ).

global_state(State) :-
    findall(Key-Value, ( global_value(Key, Value), \+ is_own_key(Key) ), Pairs),
    msort(Pairs, State).

global_value(global_variable(Key), Value) :-
    nb_current(Key, Value).
global_value(flag(Key), Value) :-
    current_flag(Key),
    get_flag(Key, Value),
    Value \== 0.
global_value(record(Key), Values) :-
    current_key(Key),
    findall(Value, recorded(Key, Value), Values),
    Values \== [].

% Keys that start with `$` belong to the system, except for the counters of gensym/2. The others
% here are those that this pack changes during a tick.
is_own_key(Global) :-
    arg(1, Global, Key),
    atom(Key),
    (   sub_atom(Key, 0, _, _, $)
    ->  \+ sub_atom(Key, 0, _, _, '$gs_')
    ;   member(Own, [bt_sandbox_, bt_plan_nodes, bt_definitions, bt_bytes_allocated]),
        sub_atom(Key, 0, _, _, Own)
    ->  true
    ).

%!  must_have_globals(+Box, +Before) is det.
%
%   Refuses the hook unless the global variables, flags and records are as they were.

must_have_globals(Box, Before) :-
    global_state(After),
    (   ( member(Pair, After), Others = Before
        ; member(Pair, Before), Others = After
        ),
        \+ ( member(Other, Others), Other =@= Pair ),
        Pair = Key-_,
        \+ noted(Box, backtrackable(Key))
    ->  refuse_hook(Box, global_state(Key))
    ;   true
    ).
