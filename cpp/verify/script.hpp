#pragma once

#include "verify/explorer.hpp"
#include "verify/tree_system.hpp"

#include <vector>

namespace bt::verify {

/// The decisions that lead an agent along some steps: first those of its initial values, then those
/// of each tick. The search does not keep them, so this runs the steps again.
std::vector<Decisions> script_for(TreeSystem& system, const Explorer& explorer,
                                  const std::vector<Step>& steps);

}  // namespace bt::verify
