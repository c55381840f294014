#pragma once

#include <optional>

#include "swi/tick/blackboard.hpp"

namespace bt::swi {

/// Points `around` at the variables of `world` that have the names of the tree's shared variables.
/// If one is missing or of another type, it changes nothing and returns that variable of the tree.
std::optional<VariableId> link_to_world(const Tree& tree, const Blackboard& world,
                                        TermSurroundings& around);

}  // namespace bt::swi
