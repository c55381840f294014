#pragma once

#include "engine/program.hpp"

#include <optional>
#include <vector>

namespace bt::verify {

/// The least and the most seconds from one tick to the next.
struct Period {
  double low;
  double high;
};

/// The ages, in ticks, from which a timer may have expired and from which it has.
struct Expiry {
  Cell earliest;
  Cell latest;
};

/// Without a period a timer may expire in any later tick, or never. verify/period.pl says the same.
Expiry expiry_of(const std::optional<Period>& period, Time duration);

/// Under a period, the search counts time in ticks and the present is always 0. So a Timer cell
/// holds its timer's age, negated. An age stops growing once the timer has expired.
class Timers {
 public:
  Timers(const Program& program, std::optional<Period> period);

  [[nodiscard]] const std::optional<Period>& period() const { return period_; }

  /// Of the values that this node's Timer cell takes.
  [[nodiscard]] Cell lowest_value(const Node& node) const;

  /// Call between two ticks.
  void advance(Cell* cells) const {
    for (const Timer& timer : timers_) {
      advance(timer, cells);
    }
  }

 private:
  struct Timer {
    const Node* node;
    Cell oldest;
  };

  void advance(const Timer& timer, Cell* cells) const;

  std::optional<Period> period_;
  std::vector<Timer> timers_;
};

}  // namespace bt::verify
