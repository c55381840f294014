#pragma once

// A trace as it is kept in memory. `Term` stands for a stored Prolog term, which this folder never
// looks into: it only copies one, and asks whether it is `empty()`.

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "engine/cell.hpp"
#include "engine/status.hpp"

namespace bt::trace {

/// A number for one key of the blackboard or, from `first_fact` on, for one clause.
using Slot = std::uint64_t;
inline constexpr Slot first_fact = Slot{1} << 63U;
/// Clauses are numbered upwards from here, but those of asserta/1 downwards, to keep their order.
inline constexpr Slot middle_fact = first_fact + (Slot{1} << 62U);

/// The blackboard and the facts at one moment.
template <class Term>
using Values = std::map<Slot, Term>;

template <class Term>
struct Change {
  Slot slot;
  Term before;  ///< empty if the slot was not set
  Term after;   ///< empty if it is set no longer
};

template <class Term>
void apply_changes(const std::vector<Change<Term>>& changes, Values<Term>& values) {
  for (const Change<Term>& change : changes) {
    if (change.after.empty()) {
      values.erase(change.slot);
    } else {
      values[change.slot] = change.after;
    }
  }
}

/// One event of a tick, in a form that is cheap to write.
struct Step {
  enum class Kind : std::uint8_t {
    Success,  ///< this and the next two end a visit, and `data` is its duration
    Failure,
    Running,
    Enter,
    Halt,
    Called,  ///< this and the next have the node's term at `data` in TickLog::terms
    Returned,
    Change,  ///< at `data` in TickLog::changes
    Other,   ///< the whole event is at `data` in TickLog::terms
  };

  Kind kind;
  NodeId node = none;
  std::int64_t data = 0;

  [[nodiscard]] bool ends_visit() const { return kind <= Kind::Running; }
};

/// What happened in one tick, and in the halts since the tick before.
template <class Term>
struct TickLog {
  std::vector<Step> steps;
  std::vector<Change<Term>> changes;
  std::vector<Term> terms;
  std::optional<Status> status{};     ///< none after an exception
  std::optional<Time> time{};         ///< on the agent's clock
  std::optional<double> wall_time{};  ///< in seconds since 1970
  bool truncated = false;

  /// Keeps the vectors' room for the next tick.
  void clear() {
    steps.clear();
    changes.clear();
    terms.clear();
    *this = {std::move(steps), std::move(changes), std::move(terms)};
  }
};

}  // namespace bt::trace
