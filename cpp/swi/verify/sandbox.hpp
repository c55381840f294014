#pragma once

#include <string>

#include "swi/tick/hook_caller.hpp"
#include "verify/timers.hpp"

namespace bt::swi {

/// Makes a HookCaller call the copies of the hooks that verify/sandbox.pl keeps in a module.
class Sandbox final : public HookSupervisor {
 public:
  /// `box` is the module's name, and must outlive this object.
  explicit Sandbox(PlTerm box) : box_(box), name_(name_of(box)), hooks_(name_.c_str()) {}

  [[nodiscard]] PlTerm box() const { return box_; }
  [[nodiscard]] const HookModule& hooks() const override { return hooks_; }

 private:
  PlTerm box_;
  std::string name_;
  HookModule hooks_;
};

/// The node, if it is one of the tree that is being searched, and else `none`. The caller of a plan
/// has the Chance of the caller outside it.
inline NodeId outside_plans(const HookCaller& caller, NodeId node) {
  return caller.outer() != nullptr && &caller.outer()->chance() == &caller.chance() ? none : node;
}

/// Reads `open` or `period(Low, High)`.
inline std::optional<verify::Period> read_period(PlTerm period) {
  if (period.is_atom()) {
    return std::nullopt;
  }
  return verify::Period{real_of(period[1]).value(), real_of(period[2]).value()};
}

}  // namespace bt::swi
