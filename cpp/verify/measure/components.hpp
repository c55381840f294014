#pragma once

#include "verify/measure/process.hpp"

namespace bt::measure {

/// The strongly connected components among some nodes of a process. No arc leads to a component
/// with a higher number.
class Components {
 public:
  Components(Budget& budget, const Process& process, const Flags& is_left_out);

  [[nodiscard]] Id count() const { return static_cast<Id>(first_.size() - 1); }

  /// no_id for a node that was left out.
  [[nodiscard]] Id of(Id node) const { return component_[node]; }

  /// In rising order.
  [[nodiscard]] Span<Id> members(Id component) const {
    return {members_.data() + first_[component], members_.data() + first_[component + 1]};
  }

  /// Of a node among the members of its component.
  [[nodiscard]] Id position(Id node) const;

 private:
  Id number_components(Budget& budget, const Process& process, const Flags& is_left_out);

  Vector<Id> component_;
  Vector<Id> first_;
  Vector<Id> members_;
};

/// The largest sets of nodes in which the choices can keep a run for ever, and lead it to every
/// member (de Alfaro, 1997). Every run that is never settled ends up in one of them.
Components end_components(Budget& budget, const Process& process);

/// Adds to `set` the nodes from which a run may get into it without passing an `avoided` node. The
/// choices try to get there if their aim is Most, and else to stay away.
void attract(Budget& budget, const Process& process, const Predecessors& predecessors, Aim aim,
             const Flags& avoided, Flags& set);

/// A flag for each node, which is set for the two that have no arcs.
Flags settled_nodes(Budget& budget, const Process& process);

}  // namespace bt::measure
