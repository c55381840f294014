#pragma once

#include "engine/assembler.hpp"
#include "engine/program.hpp"

#include <utility>

namespace bt {

/// A subtree of native leaves that never runs has nothing to remember and nothing to halt: it is
/// plain control flow. This writes each largest such subtree as one routine that returns its
/// status, and lists those routines by the subtree's root.
std::vector<std::pair<NodeId, Address>> fuse(const Program& program, const Blueprint& blueprint,
                                             Assembler& assembler);

}  // namespace bt
