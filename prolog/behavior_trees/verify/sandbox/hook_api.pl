:- module(bt_verify_hook_api,
          [ is_core_predicate/2,        % +Definer, +Head
            hook_api_model/5            % +Goal, +Box, +Variant, -Touches, -Safe
          ]).
:- use_module(library(lists), [reverse/2]).
:- use_module('../../../behavior_trees', [blackboard_get/2, blackboard_set/2]).
:- use_module(box,
              [ box_setting/2, box_variable/3, is_new_note/2, refuse_hook/2, set_box_variable/3
              ]).
:- use_module(tables, [input_changes/2]).

/** <module> The predicates of library(behavior_trees), as a sandboxed hook calls them
*/

:- meta_predicate with_writes(+, 0).

:- public read_blackboard/3, write_later/3, agent_changes/1.

%!  is_core_predicate(+Definer, +Head) is semidet.
%
%   True if library(behavior_trees) exports this predicate of module Definer.

is_core_predicate(Definer, Head) :-
    functor(Head, Name, Arity),
    module_property(behavior_trees, exports(Exports)),
    memberchk(Name/Arity, Exports),
    predicate_property(behavior_trees:Head, implementation_module(Definer)).

%!  hook_api_model(+Goal, +Box, +Variant, -Touches, -Safe) is semidet.
%
%   As effect_model/4. Fails for a predicate that the search knows nothing about.

hook_api_model(Goal, Box, Variant, Touches, Safe) :-
    functor(Goal, Name, Arity),
    (   refused(Box, Variant, Name/Arity, Why)
    ->  Touches-Safe = nothing-(bt_verify_box:refuse_hook(Box, Why))
    ;   modelled(Goal, Box, Variant, Safe),
        Touches = agent
    ).

refused(_, _, tick_time/1, clock).
refused(_, _, run_in_thread/_, thread).
refused(Box, _, blackboard_get/2, impure_step) :-
    box_setting(Box, hooks(open)).
refused(_, asking, blackboard_set/2, goal_with_effect).
refused(_, asking_of_past, blackboard_set/2, goal_with_effect).
refused(_, asking_of_past, blackboard_get/2, past_blackboard).
refused(_, _, Indicator, other_agent) :-
    \+ memberchk(Indicator,
                 [ action_state/1, blackboard_get/2, blackboard_set/2, current_tree/2,
                   define_tree/2, define_tree/3, first_tick/0, set_action_state/1
                 ]).

modelled(first_tick, _, _, original).
modelled(action_state(_), _, _, original).
modelled(set_action_state(_), Box, _, ( bt_verify_hook_api:agent_changes(Box), original )).
modelled(blackboard_get(Key, Value), Box, _, bt_verify_hook_api:read_blackboard(Box, Key, Value)).
modelled(blackboard_set(Key, Value), Box, Variant, Safe) :-
    (   memberchk(Variant, [undoable, committed])
    ->  Safe = bt_verify_hook_api:write_later(Box, Key, Value)
    ;   Safe = ( bt_verify_hook_api:agent_changes(Box), original )
    ).

agent_changes(Box) :-
    (   box_variable(Box, has_tables, true)
    ->  input_changes(Box, agent)
    ;   true
    ).

% The search has left the idle variables out of the state, and must start again if one is read.
read_blackboard(Box, Key, Value) :-
    set_box_variable(Box, is_by_facts, false),
    box_variable(Box, writes, Writes),
    (   ground(Key),
        is_new_note(Box, blackboard(Key)),
        box_setting(Box, idle(Key))
    ->  refuse_hook(Box, reads_idle(Key))
    ;   reverse(Writes, InOrder),
        with_writes(InOrder, blackboard_get(Key, Stored))
    ->  Value = Stored
    ;   memberchk(Key-Written, Writes)
    ->  Value = Written
    ).

% Each solution of the environment has writes of its own, so they wait until one is chosen.
write_later(Box, Key, Value) :-
    with_writes([Key-Value], true),     % for the error of a bad one
    box_variable(Box, writes, Writes),
    set_box_variable(Box, writes, [Key-Value|Writes]).

% Leaves out an undeclared key that is not set yet, since it could not be unset again.
with_writes([], Goal) :-
    call(Goal).
with_writes([Key-Value|Writes], Goal) :-
    (   blackboard_get(Key, Old)
    ->  setup_call_cleanup(blackboard_set(Key, Value), with_writes(Writes, Goal),
                           blackboard_set(Key, Old))
    ;   with_writes(Writes, Goal)
    ).
