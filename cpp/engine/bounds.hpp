#pragma once

#include "engine/variable.hpp"

#include <unordered_map>

namespace bt {

/// Works out the least and the greatest value of an integer expression, if it has a value at all.
/// The Assembler leaves out the checks that cannot fail.
class Bounds {
 public:
  struct Interval {
    Cell low = lowest_cell;
    Cell high = highest_cell;
    bool rests_on_types = false;  ///< it holds only while every variable is within its type

    [[nodiscard]] bool is_within(const Domain& domain) const;
  };

  explicit Bounds(const std::vector<Variable>& variables) : variables_(variables) {}

  [[nodiscard]] Interval of(const Expr& expr) const;

  std::unordered_map<Cell, Interval> temporaries;
  std::unordered_map<Cell, Interval> counters;  ///< by the depth of their loops

 private:
  [[nodiscard]] Interval of_operation(const Expr& expr) const;
  [[nodiscard]] Interval of_alternatives(const Expr& expr) const;

  const std::vector<Variable>& variables_;
};

}  // namespace bt
