#pragma once

#include <vector>

#include "engine/state_transfer.hpp"
#include "swi/tree/tree.hpp"

namespace bt::swi {

/// Which Prolog variable of one tree has become which of another. Both trees must outlive it.
class TreeVariableMatch {
 public:
  TreeVariableMatch(const Tree& from, const Tree& to);

  /// Pairs the variables of two nodes that are partners.
  void add_nodes(NodeId old_id, NodeId new_id);
  /// Tells `nodes` of the bindings that the new tree must remember and the old one did not.
  void find_new_binders(NodeMatch& nodes) const;

  /// It is `none` for a variable that has no partner.
  [[nodiscard]] TreeVariable partner(TreeVariable old) const { return partners_[old]; }

 private:
  void add(const Pattern& old, const Pattern& next);

  const Tree& from_;
  const Tree& to_;
  std::vector<TreeVariable> partners_;
};

}  // namespace bt::swi
