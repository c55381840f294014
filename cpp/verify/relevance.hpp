#pragma once

#include "logic/propositions.hpp"
#include "verify/frame.hpp"

#include <vector>

namespace bt::verify {

// Each gives a flag for every cell of a frame.

/// The cells that tell states apart when real hooks are called, which may read any of them.
std::vector<bool> cells_for_real_hooks(const Program& program, const FrameLayout& layout);

/// The cells that can make a difference to the rest of a tick when no hook is called.
std::vector<bool> cells_within_tick(const Program& program, const FrameLayout& layout);

/// The cells that can make a difference to later ticks when no hook is called. A variable that
/// every tick writes before it is read is not among them.
std::vector<bool> cells_between_ticks(const Program& program, const FrameLayout& layout,
                                      const Propositions& propositions);

}  // namespace bt::verify
