:- module(bt_core_foreign,
          [ compile_tree/3, program_model/2, program_summary/4, term_excess/4,
            term_fingerprint/2, program_statuses/4,
            make_group/5, tick/2, halt_count/2, tick_unless_halted/4,
            halt_agent/1, reset_agent/1, free_agent/1, retire_agent/1, live_agent/2,
            subject_program/3, agent_culprit/2,
            saved_group/2, saved_world/4, set_group_states/4,
            stopping_step/2, abandon_tick/1, in_tick/0, upgrade_group/4, upgrade_after_tick/1,
            seed_group/2, undeclared_keys/2, holds_turn/1,
            first_tick/0, action_state/1, set_action_state/1, action_task/1, set_action_task/1,
            forget_action_task/0, old_task_is_ending/0, thread_tag/1, lending_turns/2,
            abort_after_handler/0, enter_action/1, tick_time/1,
            blackboard_get/2, blackboard_value/3, blackboard_set/2, blackboard_set/3,
            population_size/2, tick_group/3, free_population/1, population_statuses/2,
            population_get/3, population_set/3, living_member/3, living_count/2,
            population_program/2, fold_population/5,
            use_foreign_part/1          % +Module
          ]).
:- use_module(library_path, [foreign_module/2]).

/** <module> The predicates that are written in C++

Each is described where it is defined, in `cpp/swi/`. Those that users call are
documented in library(behavior_trees).
*/

:- multifile prolog:message//1.

prolog:message(behavior_trees_not_built) -->
    [ 'library(behavior_trees) was not loaded' ].

% Loading goes on after an error term, and would bury the advice under complaints about every
% export. Any other exception ends it.
:- catch(foreign_module(behavior_trees, Module), Error,
         ( print_message(error, Error),
           throw(behavior_trees_not_built)
         )),
   use_foreign_library(Module).

%!  use_foreign_part(+Module:atom) is det.
%
%   A directive by which a library defines the predicates that C++ has for its Module.

use_foreign_part(Module) :-
    initialization(register_predicates(Module), now).   % and again when a saved state starts
