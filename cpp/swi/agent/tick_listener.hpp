#pragma once

#include "engine/observer.hpp"
#include "swi/tick/hook_caller.hpp"

namespace bt::swi {

/// Follows the ticks of one agent, which may have several. Its members are called with the agent's
/// turn taken, and may call Prolog.
class TickListener {
 public:
  virtual ~TickListener() = default;

  /// Who is to see each step of the tick, or of the halt between ticks, that `caller` serves. Null
  /// for a listener that wants whole ticks only, which leaves the engine its short cuts.
  virtual Observer* observer_for(HookCaller& /*caller*/) { return nullptr; }

  virtual void begin_tick(HookCaller& /*caller*/) {}
  /// Before any listener's `end_tick`, each may append events for the trace to `verdicts`, and then
  /// each is told of them all.
  virtual void judge_tick(HookCaller& /*caller*/, Status /*status*/,
                          std::vector<Record>& /*verdicts*/) {}
  virtual void note_verdict(const Record& /*event*/) {}
  virtual void end_tick(HookCaller& caller, Status status) = 0;
  /// Called in place of `end_tick`, after the halts. `culprit` may be `none`.
  virtual void fail_tick(HookCaller& caller, NodeId culprit, const Raised& error) = 0;
  /// A halt between ticks is over, whether or not a hook threw.
  virtual void end_halt() {}
  /// The agent has been halted, and is about to get its first state again.
  virtual void on_reset() {}

  /// The agent is spawning. Returns the listener for its child, if that is to have one.
  virtual std::shared_ptr<TickListener> for_child() { return nullptr; }

  /// Whether the agent may drop it before its next tick.
  [[nodiscard]] virtual bool is_finished() const { return false; }
  /// The agent is moving to another tree. Returns whether the listener goes with it.
  virtual bool follow_to(const std::shared_ptr<const Tree>& /*tree*/) { return false; }
  /// The agent has been halted and is being freed, or is moving to another tree. Nothing more is
  /// called after this. It is not called if the agent is garbage collected.
  virtual void on_free() {}
};

/// The function by which a tree's declared monitors ask Prolog about a tick.
class MonitorGoals : public Function {
 public:
  /// It must be told of each tick of one agent.
  [[nodiscard]] virtual std::shared_ptr<TickListener> new_listener() const = 0;
};

/// Null if the tree needs none.
inline std::shared_ptr<TickListener> new_goal_listener(const Tree& tree) {
  const auto* goals = dynamic_cast<const MonitorGoals*>(tree.monitor_goals());
  return goals == nullptr ? nullptr : goals->new_listener();
}

using TickListeners = std::vector<std::shared_ptr<TickListener>>;

}  // namespace bt::swi
