#pragma once

#include "engine/code.hpp"
#include "engine/status.hpp"

#include <array>

namespace bt {

enum class NodeKind : std::uint8_t {
  Condition,
  Action,
  Check,
  Update,
  Wait,
  Sequence,
  Selector,
  PreemptiveSelector,
  RandomSelector,
  UtilitySelector,
  Parallel,
  IfThenElse,
  Remap,
  Repeat,
  Retry,
  OneShot,
  Timeout,
  Delay,
  Cooldown,
  Custom,
};

enum class Memory : std::uint8_t { None, Partial, True };

/// A node as its author wrote it. Each kind reads the parameters that concern it.
struct NodeSpec {
  static constexpr Cell forever = -1;

  NodeKind kind = NodeKind::Sequence;
  NodeId parent = none;
  Memory memory = Memory::None;
  bool per_tick = false;          ///< a loop does one round a tick
  bool can_run = false;           ///< an update's status may be running
  bool shares_bindings = false;   ///< it binds variables that its parent's memory must keep
  std::array<Status, 3> remap{};  ///< by the child's status
  std::array<bool, 2> latches{};  ///< by the child's status
  std::uint32_t success_quorum = 0;
  std::uint32_t failure_quorum = 0;
  Cell limit = 0;     ///< a loop's rounds, or a timer's Time
  double weight = 1;  ///< under a random selector
};

/// A node with all that the Program has worked out about it. A cell that it never needs is `none`.
struct Node : NodeSpec {
  NodeId id = 0;
  std::uint32_t position = 0;  ///< among its siblings
  std::uint32_t first_child = 0;
  std::uint32_t child_count = 0;

  bool may_run = false;
  bool has_aftermath = false;   ///< when it finishes, there may be something to halt or clear
  bool rests_clean = false;     ///< but only if it was running before this tick
  bool keeps_bindings = false;  ///< some child shares bindings

  CellIndex running = none;
  CellIndex resume = none;
  CellIndex done = none;
  CellIndex count = none;
  CellIndex latch = none;
  CellIndex timer = none;

  Address routine = none;  ///< of a check or an update
  Address fused = none;    ///< the whole subtree as one routine

  /// The hook condition that this node asks first and that, by failing, makes it fail at once.
  NodeId guard = none;
  /// On the first of a run of guarded siblings under a selector, the length of the run.
  std::uint32_t guard_run = 0;

  /// Whether at most one child runs between ticks, in which case the Running cell says which.
  [[nodiscard]] bool runs_one_child() const {
    return kind >= NodeKind::Sequence && kind <= NodeKind::IfThenElse && kind != NodeKind::Parallel;
  }
};

}  // namespace bt
