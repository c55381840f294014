#pragma once

#include <forward_list>
#include <functional>
#include <unordered_map>
#include <vector>

#include "engine/observer.hpp"
#include "swi/tick/hook_caller.hpp"

namespace bt::swi {

/// The nodes, of a tree and of its plans, whose visits a proposition matches in Prolog.
class WatchedNodes {
 public:
  /// By node: what verify/references.pl knows it by, or an empty Record. Empty if none is watched.
  using Descriptions = std::vector<Record>;

  /// `describe` gives a list of `Id-Description`, once for each tree or plan. It may refuse one.
  explicit WatchedNodes(std::function<PlTerm(const Tree&)> describe)
      : describe_(std::move(describe)) {}

  const Descriptions& of(const Tree& tree);
  /// Call between ticks. A long run may see ever new plans.
  void forget_if_many();

 private:
  std::function<PlTerm(const Tree&)> describe_;
  std::unordered_map<std::int64_t, Descriptions> by_serial_;
};

/// Notes the visits of the watched nodes of one tree or plan, and passes all on to `probes`, if
/// any.
class VisitObserver final : public Observer {
 public:
  /// Each visit is `visit(Description, Outcome, HookTerm)`, where Outcome is a status or `halted`.
  VisitObserver(const HookCaller& caller, WatchedNodes& watched, std::vector<Record>& visits,
                Observer* probes)
      : caller_(caller),
        watched_(watched),
        descriptions_(watched.of(caller.tree())),
        visits_(visits),
        probes_(probes) {}

  void enter(NodeId node) override;
  void leave(NodeId node, Status status) override;
  void halt(NodeId node, HaltCause cause) override;
  Observer* enter_plan(NodeId call) override;
  void leave_plan() noexcept override { of_plans_.pop_front(); }

 private:
  void note(NodeId node, std::optional<Status> status);

  const HookCaller& caller_;
  WatchedNodes& watched_;
  const WatchedNodes::Descriptions& descriptions_;
  std::vector<Record>& visits_;
  Observer* probes_;
  std::forward_list<VisitObserver> of_plans_;  ///< the one entered last comes first
};

}  // namespace bt::swi
