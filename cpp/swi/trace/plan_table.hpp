#pragma once

#include <map>

#include "swi/trace/node_terms.hpp"

namespace bt::swi {

/// Gives the nodes of each plan in a tick their ids, which follow on from those of the tree.
class PlanTable {
 public:
  struct Place {
    NodeId offset;  ///< added to the plan's own ids
    std::shared_ptr<const NodeTerms> terms;
    Record event;  ///< plan/3, or empty if this tick has had it already
  };

  explicit PlanTable(const Tree& tree) : tree_size_(size_of(tree)), next_offset_(tree_size_) {}

  /// `call` is the trace's id of the call_tree. Only a plan that is new to the table calls Prolog.
  Place place(NodeId call, const Tree& plan);
  void end_tick();

 private:
  struct Known {
    std::shared_ptr<const NodeTerms> terms;
    Record shape;
    /// A plan mostly has the same place tick after tick, and then the ticks share one record.
    std::pair<NodeId, NodeId> call_and_offset{none, none};
    Record event{};
  };

  static NodeId size_of(const Tree& tree) {
    return static_cast<NodeId>(tree.program().nodes().size());
  }
  Known& known(const Tree& plan);

  NodeId tree_size_;
  NodeId next_offset_;
  std::map<std::int64_t, Known> known_;                        ///< by the plan's serial
  std::map<std::pair<NodeId, std::int64_t>, NodeId> offsets_;  ///< by call and serial, in this tick
};

}  // namespace bt::swi
