#pragma once

#include "engine/program.hpp"

#include <functional>

namespace bt {

/// Which node of one program has become which of another. Where a node has no partner it is `none`.
class NodeMatch {
 public:
  NodeMatch(const Program& from, const Program& to);
  void add(NodeId old_id, NodeId new_id);
  /// A step of a new sequence with memory binds a variable for the nodes up to `last_user`, and the
  /// old tree has not remembered that binding.
  void add_new_binder(NodeId step, NodeId last_user);

  [[nodiscard]] const Program& from() const { return from_; }
  [[nodiscard]] const Program& to() const { return to_; }
  [[nodiscard]] NodeId new_id(NodeId old_id) const { return new_ids_[old_id]; }
  [[nodiscard]] NodeId old_id(NodeId new_id) const { return old_ids_[new_id]; }

  /// The partner of the node, or of its nearest ancestor that has one, or else the root.
  [[nodiscard]] NodeId nearest(NodeId old_id) const;
  /// The child of `new_parent` that has the place of `old_child`: the one that holds its partner,
  /// or else the one after that of its elder sibling.
  [[nodiscard]] const Node& heir(const Node& old_child, const Node& new_parent) const;
  /// Whether a node of the new tree can go on at this child, without an unbound variable to come.
  [[nodiscard]] bool can_resume_at(const Node& child) const;

 private:
  const Program& from_;
  const Program& to_;
  std::vector<NodeId> new_ids_;
  std::vector<NodeId> old_ids_;
  std::vector<std::pair<NodeId, NodeId>> new_binders_;
};

/// In pre-order.
std::vector<NodeId> running_outside_clean_ups(const Program& program, const Cell* cells);

/// Carries what the nodes of one agent remember over to another program.
///
/// A *tip* is a running node with no running child. It goes on if it has a partner that the new
/// tree can have running. Clean-ups that are under way stay behind, to finish as they began.
class StateTransfer {
 public:
  /// The nodes in `to` must be at rest. `can_move` may refuse a tip.
  StateTransfer(const NodeMatch& match, const Cell* from, Cell* to,
                const std::function<bool(const Node&)>& can_move);

  /// The tips that cannot go on.
  [[nodiscard]] const std::vector<NodeId>& lost_tips() const { return lost_tips_; }
  /// The tops of the subtrees that hold those and nothing that goes on.
  [[nodiscard]] const std::vector<NodeId>& to_halt() const { return to_halt_; }

  /// Call after the halts.
  void copy(Time now);
  /// After `copy`: whether the partner has taken over what the node remembered.
  [[nodiscard]] bool has_moved(NodeId old_id) const { return moved_[old_id]; }

 private:
  [[nodiscard]] bool was_running(const Node& old) const;
  [[nodiscard]] bool is_tip(const Node& old) const;
  bool mark_running(const Node& old);
  [[nodiscard]] bool can_run_child(const Node& parent, const Node& child) const;
  void copy_memory(const Node& old, const Node& node);
  void set(CellIndex cell, Cell value);

  const NodeMatch& match_;
  const Cell* from_;
  Cell* to_;
  std::vector<NodeId> kept_tips_;
  std::vector<NodeId> lost_tips_;
  std::vector<NodeId> to_halt_;
  std::vector<bool> moved_;
};

}  // namespace bt
