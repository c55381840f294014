#pragma once

#include "logic/formula.hpp"
#include "logic/table.hpp"

#include <stdexcept>
#include <vector>

namespace bt::logic {

/// What the ticks so far say about a specification.
enum class MonitorVerdict : std::uint8_t { Pending, Holds, Violated };

struct MonitorTooLarge : std::length_error {
  MonitorTooLarge() : std::length_error("the monitor has too many transitions") {}
};

/// The smallest deterministic automaton that gives each verdict on an invariant or an LTL formula
/// as early as it is certain (Bauer, Leucker and Schallhart, 2011). It follows the checker's own
/// automata for the formula and its negation: when one of them is stuck, the other has won.
///
/// The pending states are numbered breadth first, so the numbers depend on the formula's meaning
/// and on the order of its atoms alone. Snapshots rely on that.
class Monitor {
 public:
  static constexpr Id start = 0;  ///< It is pending even for `true`, since no tick has been seen.
  static constexpr std::size_t most_atoms = 14;
  static constexpr std::size_t most_transitions = std::size_t{1} << 20U;

  /// The labels that a tick can have, in rising order. Each has one bit for each atom.
  struct Alphabet {
    std::size_t atom_count;
    std::vector<Word> labels;
  };

  /// Throws MonitorTooLarge if it, or a step towards it, has more transitions than `room`.
  Monitor(Budget& budget, Formulas formulas, Specification specification, Alphabet alphabet,
          std::size_t room = most_transitions);

  [[nodiscard]] Id next(Id state, Word label) const {
    return next_[(std::size_t{state} << alphabet_.atom_count) | label];
  }

  [[nodiscard]] MonitorVerdict verdict(Id state) const {
    if (state < pending_count_) {
      return MonitorVerdict::Pending;
    }
    return state == pending_count_ ? MonitorVerdict::Holds : MonitorVerdict::Violated;
  }

  /// The state that holds comes right after these, and the violated one last.
  [[nodiscard]] Id pending_count() const { return pending_count_; }
  [[nodiscard]] const Alphabet& alphabet() const { return alphabet_; }

  /// What the runs that stay pending for ever deserve: Holds for a safety formula, Violated for a
  /// co-safety formula, and Pending if some deserve the one and some the other.
  [[nodiscard]] MonitorVerdict verdict_in_the_limit(Budget& budget) const;

 private:
  [[nodiscard]] bool always_notices(Budget& budget, MonitorVerdict deserved) const;
  [[nodiscard]] Specification refuted_by(MonitorVerdict deserved) const;

  Formulas formulas_;  ///< The last is the negation of the specification.
  Specification specification_;
  Alphabet alphabet_;
  Id pending_count_ = 0;
  std::vector<Id> next_;
};

}  // namespace bt::logic
