#pragma once

#include "logic/propositions.hpp"
#include "verify/frame.hpp"

#include <vector>

namespace bt::verify {

/// Which cells of a frame can make a difference. Each member has a flag for every cell.
struct Relevance {
  /// What is known beforehand.
  struct Given {
    bool calls_hooks;  ///< Real hooks may read any variable, and are told of every halt.
    bool counts_time;
    bool is_wanted;  ///< If not, every cell that can change is kept.
    /// Nothing depends on these, as verify/idle.pl has found.
    const std::vector<VariableId>& idle_variables;
    const std::vector<Probe>& probes;
  };

  Relevance(const Program& program, const FrameLayout& layout, const Propositions& propositions,
            const Given& given);

  /// Those that must be set before each run of a tick.
  std::vector<bool> at_start;
  /// Those that matter to the rest of a tick.
  std::vector<bool> within_tick;
  /// Those that matter to later ticks. A variable that every tick writes before it is read does
  /// not.
  std::vector<bool> between_ticks;
};

}  // namespace bt::verify
