#pragma once

#include "verify/vocabulary.hpp"

#include <optional>

namespace bt::verify {

/// Looks for a fair run that violates an LTL specification, in a graph whose edges are ticks. The
/// path has no loop if its ticks are a violation whatever follows. The graph may be unfinished: a
/// path found in it is real, but finding none then proves nothing.
std::optional<Path> refute_ltl(Budget& budget, const Graph& graph, const Table& labels,
                               const Formulas& formulas, const Specification& specification);

}  // namespace bt::verify
