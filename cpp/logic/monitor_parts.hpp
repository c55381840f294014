#pragma once

#include "engine/expression.hpp"
#include "logic/monitor.hpp"

namespace bt::logic {

/// A monitor for some of the conjuncts of a specification.
struct MonitorPart {
  std::vector<Id> atoms;  ///< by their bit in the monitor's labels
  Monitor monitor;
};

/// The specification is violated once any part is, and holds once all do. One automaton for a rule
/// about each of twenty objects would need the product of their states, and parts need the sum.
///
/// Conjuncts that share a test stay together, so that a contradiction between them shows as early
/// as it can. If they are too large together, each gets a part of its own after all.
/// Throws MonitorTooLarge or LimitReached if a single conjunct is too large.
std::vector<MonitorPart> monitor_parts(Budget& budget, Formulas formulas,
                                       const Specification& specification,
                                       const std::vector<Expr>& tests);

}  // namespace bt::logic
