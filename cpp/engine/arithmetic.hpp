#pragma once

#include "engine/cell.hpp"

#include <optional>
#include <string_view>

namespace bt {

/// A function of Prolog's arithmetic, on operands of a known sort. It throws a Fault where Prolog
/// raises an evaluation error, and where Prolog would go past 64 bits.
struct Operation {
  std::string_view name;
  Cell (*apply)(Cell left, Cell right);  ///< a unary function ignores `right`
};

using OperationId = std::uint8_t;

/// Indexed by OperationId.
const Operation* operations();

/// Functions of floats are named with a leading `f`: `+` adds integers and `f+` adds floats.
std::optional<OperationId> find_operation(std::string_view name);

}  // namespace bt
