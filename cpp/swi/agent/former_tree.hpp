#pragma once

#include "engine/state_transfer.hpp"
#include "swi/agent/group.hpp"

namespace bt::swi {

using VariablePairs = std::vector<std::pair<VariableId, VariableId>>;

/// A group as it was before an upgrade. Its agents keep it until their clean-ups have finished.
class FormerTree : public std::enable_shared_from_this<FormerTree> {
 public:
  FormerTree(std::shared_ptr<Group> former, const Program& successor)
      : group(std::move(former)), match(group->tree()->program(), successor) {}

  /// Calls `body` with the former group, whose agent meanwhile has the variables of the present
  /// one.
  void use(Group& present, std::size_t agent, const std::function<void(Group&)>& body);
  /// Tells the present agent where clean-ups are unfinished, and has it keep this while any is.
  void report(Group& present, std::size_t agent);

  std::shared_ptr<Group> group;
  NodeMatch match;
  VariablePairs variables;  ///< the former one first
};

}  // namespace bt::swi
