#pragma once

#include "engine/code.hpp"
#include "engine/node_kinds.hpp"

#include <array>

namespace bt {

enum class Memory : std::uint8_t { None, Partial, True };

/// A node as its author wrote it. Each kind reads the parameters that concern it.
struct NodeSpec {
  static constexpr Cell forever = -1;
  static constexpr Cell at_run_time = -2;  ///< the Blueprint has an expression for the limit
  static constexpr double heaviest = 1e300;

  NodeKind kind = NodeKind::Sequence;
  NodeId parent = none;
  Memory memory = Memory::None;
  bool per_tick = false;          ///< a loop does one round a tick
  bool shares_bindings = false;   ///< it binds variables that its parent's memory must keep
  std::array<Status, 3> remap{};  ///< by the child's status
  std::array<bool, 2> latches{};  ///< by the child's status
  std::uint32_t success_quorum = 0;
  std::uint32_t failure_quorum = 0;
  Cell limit = 0;              ///< a loop's rounds, or a timer's Time
  VariableId noted_in = none;  ///< by which a declared monitor follows it
  double weight = 1;           ///< under a random selector
};

/// A node with all that the Program has worked out about it. A cell that it never needs is `none`.
struct Node : NodeSpec {
  static constexpr Cell halted_bit = 8;
  static constexpr Cell bit_of(Status status) { return Cell{1} << static_cast<unsigned>(status); }

  NodeId id = 0;
  NodeId end = 0;              ///< its subtree has the ids from its own to below this
  std::uint32_t position = 0;  ///< among its siblings
  std::uint32_t first_child = 0;
  std::uint32_t child_count = 0;
  // Copied from its traits, since these are read in every tick.
  std::uint32_t flags = 0;
  NodeTraits::Progress progress{};

  StatusSet results{};     ///< that the expression of a native leaf can have
  StatusSet statuses{};    ///< at least every one that it can give
  bool reachable = false;  ///< its parent can get as far as this child
  bool may_run = false;    ///< `statuses` has `running`

  bool needs_settling = false;   ///< after its step there may be something to mark, halt or clear
  bool starts_clean = false;     ///< but not if it was idle before the step and has finished
  bool keeps_bindings = false;   ///< the host may keep bindings or a solution for it
  bool has_true_memory = false;  ///< itself or below

  // Its subtree's part of Program::clean_up_owners.
  std::uint32_t first_owner = 0;
  std::uint32_t end_owner = 0;

  CellIndex running = none;
  CellIndex resume = none;
  CellIndex done = none;
  CellIndex count = none;
  CellIndex latch = none;
  CellIndex timer = none;
  CellIndex stopping = none;
  CellIndex limit_cell = none;
  CellIndex weight_cell = none;
  /// That variable's cell, with a bit for each Status that a visit of this tick gave, and for a
  /// halt.
  CellIndex outcomes = none;

  Address routine = none;  ///< of a check or an update
  Address fused = none;    ///< the whole subtree as one routine
  Address limit_routine = none;
  Address weight_routine = none;  ///< gives its weight or its score among its siblings

  /// The hook condition that this node asks first and that, by failing, makes it fail at once.
  NodeId guard = none;
  /// On the first of a run of guarded siblings under a selector, the length of the run.
  std::uint32_t guard_run = 0;

  [[nodiscard]] const NodeTraits& traits() const { return traits_of(kind); }
  [[nodiscard]] bool has(NodeTraits::Flag flag) const { return (flags & flag) != 0; }

  /// Whether each child has a Done cell.
  [[nodiscard]] bool marks_finished_children() const {
    return kind == NodeKind::RandomSelector ||
           (kind == NodeKind::Parallel && memory != Memory::None);
  }

  /// Its duration or count, once it has started.
  [[nodiscard]] Cell limit_in(const Cell* cells) const {
    return limit_cell == none ? limit : cells[limit_cell];
  }

  /// Whether the Timer cell, if there is one, holds the start of a timer.
  [[nodiscard]] bool timer_is_set(const Cell* cells) const {
    return timer != none && cells[has(NodeTraits::KeptUntilReset) ? latch : running] != 0;
  }
};

/// The children of a node, while its statuses are being worked out.
class Children {
 public:
  Children(Node* nodes, const NodeId* ids, std::uint32_t count)
      : nodes_(nodes), ids_(ids), count_(count) {}

  [[nodiscard]] std::uint32_t size() const { return count_; }
  const Node& operator[](std::uint32_t position) const { return nodes_[ids_[position]]; }

  /// Notes that the child can be ticked, and returns what it can give.
  StatusSet reach(std::uint32_t position) {
    Node& child = nodes_[ids_[position]];
    child.reachable = true;
    return child.statuses;
  }

 private:
  Node* nodes_;
  const NodeId* ids_;
  std::uint32_t count_;
};

}  // namespace bt
