#include "swi/verify/visits.hpp"

namespace bt::swi {

const WatchedNodes::Descriptions& WatchedNodes::of(const Tree& tree) {
  if (const auto known = by_serial_.find(tree.serial()); known != by_serial_.end()) {
    return known->second;
  }
  const PlFrame frame;
  const PlTerm pairs = describe_(tree);
  Descriptions descriptions(is_nil(pairs) ? 0 : tree.program().nodes().size());
  for_each_item(pairs, [&](PlTerm pair) { descriptions.at(read_id(pair[1])) = Record(pair[2]); });
  return by_serial_[tree.serial()] = std::move(descriptions);
}

void WatchedNodes::forget_if_many() {
  constexpr std::size_t most_trees = 256;
  if (by_serial_.size() > most_trees) {
    by_serial_.clear();
  }
}

void VisitObserver::enter(NodeId node) {
  if (probes_ != nullptr) {
    probes_->enter(node);
  }
}

void VisitObserver::leave(NodeId node, Status status) {
  if (probes_ != nullptr) {
    probes_->leave(node, status);
  }
  note(node, status);
}

void VisitObserver::halt(NodeId node, HaltCause cause) {
  if (probes_ != nullptr) {
    probes_->halt(node, cause);
  }
  note(node, std::nullopt);
}

Observer* VisitObserver::enter_plan(NodeId /*call*/) {
  return &of_plans_.emplace_front(*HookCaller::innermost(), watched_, visits_, nullptr);
}

void VisitObserver::note(NodeId node, std::optional<Status> status) {
  if (descriptions_.empty() || descriptions_[node].empty()) {
    return;
  }
  const PlFrame frame;
  const PlTerm outcome = status ? atom_term(status_atom(*status)) : atom_term("halted");
  const PlTerm term = !caller_.tree().has_pattern(node) ? PlTerm(PlTerm_var())
                      : status                          ? caller_.hook_term(node)
                                                        : caller_.halt_term(node);
  visits_.emplace_back(compound("visit", {descriptions_[node].term(), outcome, term}));
}

}  // namespace bt::swi
