#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "engine/cell.hpp"
#include "swi/prolog/patterns.hpp"

namespace bt::swi {

/// The guards of neighbouring branches of a selector, asked in one call of Prolog.
///
/// Opening a query costs more than a simple hook does. So once a run has been asked often enough,
/// it becomes one if-then-else clause (see core/guards.pl), which also calls the action that the
/// engine is bound to tick next. Until then, and again for a while after an exception, the caller
/// asks the guards singly and so knows which one threw.
class GuardRun {
 public:
  struct Branch {
    const Pattern* guard;
    const Pattern* action;  ///< null unless an action directly follows the guard
    NodeId guard_id;
    NodeId action_id;
  };

  struct Answer {
    std::uint32_t position;  ///< of the first guard that holds, or the count that was asked
    bool action_succeeded;   ///< as a goal, if it was called
  };

  explicit GuardRun(std::vector<Branch> branches);
  GuardRun(const GuardRun&) = delete;
  GuardRun& operator=(const GuardRun&) = delete;
  ~GuardRun();

  /// Counts one use, and says whether `ask` may serve it. Before that, `last_look` gets each guard.
  template <class Look>
  bool is_warm(Look&& last_look) {
    return cold_uses_.load(std::memory_order_acquire) >= warm || warm_up(last_look);
  }

  /// Asks the first `count` guards. `arguments` are five new variables, the last of which
  /// gets the action's status. Asks nothing if a transaction has undone or hides the clause.
  std::optional<Answer> ask(const TreeVariables& bindings, std::uint32_t count,
                            const PlTermv& arguments);

 private:
  static constexpr unsigned warm = 100;

  bool warm_up(const std::function<void(NodeId)>& last_look);
  void write_clause();

  std::vector<Branch> branches_;
  std::vector<TreeVariable> variables_;
  std::int64_t key_;
  std::atomic<unsigned> cold_uses_{0};
  std::atomic<bool> has_clause_{false};
};

}  // namespace bt::swi
