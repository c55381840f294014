#pragma once

#include "engine/cell.hpp"

#include <exception>

namespace bt {

/// An expression could not be evaluated, or its value could not be stored.
struct Fault : std::exception {
  enum class Kind : std::uint8_t {
    IntegerOverflow,
    FloatOverflow,
    ZeroDivisor,
    Undefined,
    NotAnInteger,  ///< `value` is the float
    OutsideType,   ///< `value` is what was not stored
    BadIndex,      ///< `value` is the index as the user counts it
  };

  explicit Fault(Kind cause, Cell culprit = 0) : kind(cause), value(culprit) {}

  static Fault bad_index(Cell index, Cell first, Cell last) {
    Fault fault(Kind::BadIndex, index);
    fault.first_index = first;
    fault.last_index = last;
    return fault;
  }

  [[nodiscard]] const char* what() const noexcept override { return "expression fault"; }

  Kind kind;
  Cell value;
  Cell first_index = 0;  ///< with `last_index`, the range that a bad index missed
  Cell last_index = 0;
  NodeId leaf = none;
  VariableId variable = none;
};

}  // namespace bt
