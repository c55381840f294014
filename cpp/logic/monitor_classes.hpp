#pragma once

#include "logic/budget.hpp"

#include <vector>

namespace bt::logic {

/// Hopcroft's minimisation. `next` has a row of `letters` targets for each state, and `colours` a
/// small number for each. Two states get one class unless some word leads them to different
/// colours. Every class is below the number of states.
std::vector<Id> equivalence_classes(Budget& budget, const std::vector<Id>& next,
                                    std::size_t letters, const std::vector<Id>& colours);

}  // namespace bt::logic
