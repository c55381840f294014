#pragma once

#include "verify/measure/process.hpp"

#include <vector>

namespace bt::logic {
class Monitor;
}

namespace bt::measure {

/// A question about one run, as a deterministic automaton over the labels of its ticks. Its states
/// are Process::reached, Process::missed, and those from `start` on, which are pending.
class Goal {
 public:
  static constexpr Id start = 2;

  /// That the only atom is true in one of the first `horizon` ticks, or in all of them.
  static Goal eventually(Id horizon);
  static Goal always(Id horizon);
  /// It is never settled, and the ticks count in which the atom is true.
  static Goal counting();
  static Goal following(const Monitor& monitor, bool pending_holds);

  [[nodiscard]] Id next(Id state, Word label) const {
    return next_[(std::size_t{state - start} << atom_count_) | label];
  }
  [[nodiscard]] bool counts(Word label) const { return is_counting_ && label != 0; }

  [[nodiscard]] bool is_counting() const { return is_counting_; }
  [[nodiscard]] std::size_t pending_count() const { return next_.size() >> atom_count_; }
  /// After this many ticks a run stays as it is. It may be `unbounded`.
  [[nodiscard]] Id horizon() const { return horizon_; }
  /// Whether a run that stays pending satisfies the formula.
  [[nodiscard]] bool pending_holds() const { return pending_holds_; }

 private:
  explicit Goal(std::vector<Id> next) : next_(std::move(next)) {}

  std::size_t atom_count_ = 1;
  std::vector<Id> next_;
  Id horizon_ = unbounded;
  bool pending_holds_ = false;
  bool is_counting_ = false;
};

}  // namespace bt::measure
