#pragma once

#include "swi/agent/group.hpp"

namespace bt::swi {

/// An agent's error does not keep the others from their turn. The first agent's is raised last.
void tick_population(Group& group, std::uint64_t ticks, unsigned threads);

}  // namespace bt::swi
