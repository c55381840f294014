#include "verify/timers.hpp"

#include <algorithm>
#include <cmath>

namespace bt::verify {
namespace {

// A clock's readings are rounded to nanoseconds, so three ticks of a third of a second make one.
Cell ticks_until(Time duration, double period) {
  constexpr long double nanoseconds = 1e9;
  const long double ticks = (static_cast<long double>(duration) - 0.5L) / (period * nanoseconds);
  return std::max<Cell>(1, std::llround(std::ceil(ticks)));
}

}  // namespace

Expiry expiry_of(const std::optional<Period>& period, Time duration) {
  return period ? Expiry{ticks_until(duration, period->high), ticks_until(duration, period->low)}
                : Expiry{lowest_cell, highest_cell};
}

Timers::Timers(const Program& program, std::optional<Period> period) : period_(period) {
  for (const Node& node : program.nodes()) {
    if (period && node.timer != none) {
      timers_.push_back({&node, -lowest_value(node)});
    }
  }
}

Cell Timers::lowest_value(const Node& node) const {
  const Time longest = node.limit_cell == none ? node.limit : longest_time;
  return period_ ? -expiry_of(period_, longest).latest : 0;
}

void Timers::advance(const Timer& timer, Cell* cells) const {
  const Node& node = *timer.node;
  Cell& start = cells[node.timer];
  const bool delay_is_over = node.kind == NodeKind::Delay && cells[node.latch] != 0;
  if (!node.timer_is_set(cells) || delay_is_over) {
    start = 0;
    return;
  }
  const Cell oldest =
      node.limit_cell == none ? timer.oldest : expiry_of(period_, cells[node.limit_cell]).latest;
  start = std::max(start - 1, -oldest);
  // A cooldown that is over is the same as one that never began.
  if (node.kind == NodeKind::Cooldown && start == -oldest) {
    start = cells[node.latch] = 0;
    if (node.limit_cell != none) {
      cells[node.limit_cell] = 0;
    }
  }
}

}  // namespace bt::verify
