#pragma once

#include "verify/vocabulary.hpp"

#include <optional>

namespace bt::verify {

/// Checks a CTL specification on a complete graph whose edges are ticks. If it is false of a first
/// tick, gives a path from there that shows as much of the reason as one path can.
std::optional<Path> refute_ctl(Budget& budget, const Graph& graph, const Table& labels,
                               const Formulas& formulas, const Specification& specification);

}  // namespace bt::verify
