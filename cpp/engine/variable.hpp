#pragma once

#include "engine/expression.hpp"

#include <algorithm>
#include <array>

namespace bt {

/// The values that a variable of a discrete sort may hold.
struct Domain {
  Cell low = lowest_cell;
  Cell high = highest_cell;
  std::vector<Cell> members{};  ///< sorted; empty if every value from `low` to `high` is one

  [[nodiscard]] bool contains(Cell value) const {
    return value >= low && value <= high &&
           (members.empty() || std::binary_search(members.begin(), members.end(), value));
  }

  [[nodiscard]] bool is_unbounded() const {
    return low == lowest_cell && high == highest_cell && members.empty();
  }
};

/// A variable of the blackboard or the environment. An array of any shape is one run of elements.
struct Variable {
  enum class Storage : std::uint8_t {
    Persistent,
    Transient,  ///< reset at the start of every tick
    Derived,    ///< computed from `definition`, which may use earlier variables only
  };

  Storage storage = Storage::Persistent;
  Sort sort = Sort::Integer;
  std::uint32_t size = 1;
  Domain domain{};
  std::vector<Expr> definition{};  ///< one expression for each element
  std::uint32_t first = none;      ///< its first cell or term slot; the Program sets this
  std::uint32_t shared = none;     ///< its position among the shared variables
  bool is_coordinate = false;      ///< of the agent's place in its Space

  [[nodiscard]] bool is_shared() const { return shared != none; }
  [[nodiscard]] bool is_derived() const { return storage == Storage::Derived; }
  [[nodiscard]] bool has_cells() const { return !is_derived() && sort != Sort::Term; }
};

/// Where the members of a population are: a plane, or a torus if it has a width and a height.
struct Space {
  struct Axis {
    VariableId variable = none;
    double length = 0;
  };

  std::array<Axis, 2> axes{};
};

}  // namespace bt
