#pragma once

// The numbers that can be asked of a process, for a run from its start. Each is the least or the
// most that the open choices can make it.

#include "verify/measure/process.hpp"

#include <vector>

namespace bt::measure {

/// That the run gets to Process::reached, or, if `pending_holds`, that it keeps clear of `missed`.
Bounds probability(Budget& budget, const Process& process, Aim aim, bool pending_holds = false);

/// The same within a number of ticks, which goes up by one with each call of add_tick().
class ProbabilityInTime {
 public:
  ProbabilityInTime(Budget& budget, const Process& process, Aim aim, bool pending_holds = false);

  /// Returns false if no further tick would change anything.
  bool add_tick();
  [[nodiscard]] double value() const { return values_[process_.start()]; }

 private:
  Budget& budget_;
  const Process& process_;
  Aim aim_;
  Vector<double> values_;
  Vector<double> earlier_;
};

/// Until the run gets to Process::reached. Infinite unless it does with probability 1.
Bounds expected_ticks(Budget& budget, const Process& process, Aim aim);

/// The same if the draws, too, have an aim.
Bounds extreme_ticks(Budget& budget, const Process& process, Aim of_draws, Aim aim);

/// Of the ticks that count, in the long run. If that differs from run to run, it is the mean.
Bounds share(Budget& budget, const Process& process, Aim aim);

}  // namespace bt::measure
