#pragma once

#include "engine/code.hpp"

namespace bt {

/// What the Machine dispatches on. The most frequent opcodes and operations have a step of their
/// own, so that they cost one indirect jump and no call.
enum class Step : std::uint8_t {
  Rare,  ///< the opcode says the rest
  Return,
  Jump,
  JumpIfEqual,
  JumpIfUnequal,
  JumpIfLess,
  JumpUnlessLess,
  Move,
  LoadElement,
  StoreElement,
  CheckIndex,
  CheckDomain,
  Choose,
  ChooseMaybe,
  Invalidate,
  Repeat,
  Sweep,  ///< a Repeat whose loop sweep.hpp can run
  Moved,
  Apply,  ///< any operation but these:
  Add,
  Subtract,
  Multiply,
  Mod,
  Min,
  Max,
  IsEqual,
  IsLess,
  RealAdd,
  RealSubtract,
  RealMultiply,
  RealCompare,
};

/// For a routine whose jumps have their addresses.
void choose_steps(Code& code, Address entry);

}  // namespace bt
