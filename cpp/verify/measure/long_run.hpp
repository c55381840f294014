#pragma once

#include "verify/measure/components.hpp"

namespace bt::measure {

/// The share of the ticks that count, in a run that stays in this end component for ever.
Bounds share_within(Budget& budget, const Process& process, const Components& components,
                    Id component, Aim aim);

}  // namespace bt::measure
