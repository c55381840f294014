#pragma once

// Every Prolog predicate that the core's C++ calls. A library lists its own in its folder.

#include "swi/prolog/c_interface.hpp"

namespace bt::swi {

/// The user's hooks, or the model checker's copy of them in another module.
struct HookModule {
  /// `name` must outlive this object.
  explicit constexpr HookModule(const char* module)
      : name(module),
        condition(module, "user_condition", 1),
        action(module, "user_action", 2),
        halt(module, "user_halt", 1),
        node(module, "user_node", 5) {}

  const char* name;
  Callback condition;
  Callback action;
  Callback halt;
  Callback node;
};

}  // namespace bt::swi

namespace bt::swi::callback {

inline const HookModule user_hooks("behavior_trees");
inline const Callback user_pure_node("behavior_trees", "user_pure_node", 1);

// The steps of calling a hook that are simpler in Prolog.
inline const Callback has_action_clause("bt_core_hooks", "has_action_clause", 1);
inline const Callback rank_by_score("bt_core_hooks", "rank_by_score", 3);
inline const Callback read_clock("bt_core_hooks", "read_clock", 2);
inline const Callback finish_halt("bt_core_hooks", "finish_halt", 3);
inline const Callback misspelt_condition("bt_core_spelling", "misspelt_condition", 2);
inline const Callback warn_of_spelling("bt_core_spelling", "warn_of_spelling", 3);
inline const Callback known_plan("bt_core_plans", "known_plan", 3);
inline const Callback compile_plan("bt_core_plans", "compile_plan", 6);
inline const Callback compile_guards("bt_core_guards", "compile_guards", 3);
inline const Callback first_guard("bt_core_guards", "first_guard", 5);
inline const Callback forget_guards("bt_core_guards", "forget_guards", 1);
inline const Callback cancel_task("bt_core_task", "cancel_task", 1);
inline const Callback abort_now("bt_core_task", "abort_now", 1);
inline const Callback join_task("bt_core_task", "join_task", 2);

// Errors.
inline const Callback problem_error("bt_core_errors", "problem_error", 5);
inline const Callback is_urgent("bt_core_errors", "is_urgent", 1);
inline const Callback report_lost_error("bt_core_errors", "report_lost_error", 1);

// Agents.
inline const Callback default_agent("bt_core_trees", "default_agent", 2);
inline const Callback upgrade_plan("bt_core_upgrade", "upgrade_plan", 3);
inline const Callback upgrade_agent("bt_core_groups", "upgrade_agent", 2);
inline const Callback same_nodes("bt_core_matching", "same_nodes", 2);

// Built into Prolog.
inline const Callback call_1("system", "call", 1);
inline const Callback sig_atomic("system", "sig_atomic", 1);
inline const Callback unify_and_wake("system", "=", 2);
inline const Callback subsumes_term("system", "subsumes_term", 2);
inline const Callback are_variants("system", "=@=", 2);
inline const Callback current_transaction("system", "current_transaction", 1);

}  // namespace bt::swi::callback
