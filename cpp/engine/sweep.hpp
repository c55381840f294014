#pragma once

// A loop that treats each element of some arrays alike is run an instruction at a time over many
// elements, so that the cost of interpreting it all but vanishes.

#include "engine/code.hpp"

namespace bt {

/// Whether the loop that ends in this Repeat only loads elements at its counter, computes with
/// integers, and at last either stores one element at its counter or adds to a total.
bool can_sweep(const Code& code, Address repeat);

/// Runs further rounds of such a loop, at most `most`, and moves its counter past them. It stops
/// short of any round that would fault, and leaves that to the Machine.
void sweep(const Code& code, const Instruction* body, const Instruction& repeat, Cell* const* banks,
           std::size_t most);

}  // namespace bt
