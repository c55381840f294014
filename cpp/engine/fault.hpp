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
    BadBinding,    ///< bound variable number `value` is unbound, or is not `expected`
    BadArgument,   ///< the float `value` is not `expected`
    PastLimit,     ///< `expected` names the limit, and `value` is its amount
    NoMember,      ///< `value` is not the number of a living member
    NoPopulation,  ///< `expected` is what only a member of a population can do
  };

  explicit Fault(Kind cause, Cell culprit = 0, const char* wanted = "")
      : kind(cause), value(culprit), expected(wanted) {}

  static Fault bad_index(Cell index, Cell first, Cell last) {
    Fault fault(Kind::BadIndex, index);
    fault.first_index = first;
    fault.last_index = last;
    return fault;
  }

  [[nodiscard]] const char* what() const noexcept override { return "expression fault"; }

  Kind kind;
  Cell value;
  const char* expected;  ///< the name of a type, a domain or a limit in a Prolog error
  Cell first_index = 0;  ///< with `last_index`, the range that a bad index missed
  Cell last_index = 0;
  NodeId leaf = none;
  VariableId variable = none;
};

}  // namespace bt
