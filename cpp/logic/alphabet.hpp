#pragma once

#include "engine/expression.hpp"
#include "logic/monitor.hpp"

namespace bt::logic {

/// Tells which labels a tick can have, from the form of the tests alone. It looks through `not`,
/// `and`, `or` and constants, and takes the basic tests below those as independent.
class Alphabets {
 public:
  explicit Alphabets(const std::vector<Expr>& tests);

  /// The numbers of the basic tests that these atoms are made of, in rising order.
  [[nodiscard]] std::vector<Id> basics_of(const std::vector<Id>& atoms) const;
  /// Bit I of a label is the value of `atoms[I]`.
  [[nodiscard]] Monitor::Alphabet over(const std::vector<Id>& atoms) const;

 private:
  Id add(const Expr& test, std::vector<const Expr*>& basics);
  [[nodiscard]] bool holds(Id formula, const std::vector<bool>& basics) const;

  Formulas formulas_;      ///< over the basic tests
  std::vector<Id> roots_;  ///< by atom
};

}  // namespace bt::logic
