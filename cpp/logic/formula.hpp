#pragma once

#include "logic/budget.hpp"

#include <cstdint>
#include <vector>

namespace bt::logic {

/// The operators that all others are written with. `next` is an `until` from 1 to 1, `previous` is
/// such a `since`, and truth is a conjunction of nothing.
enum class Operator : std::uint8_t {
  Atom,
  Negation,
  Conjunction,
  Disjunction,
  Until,
  Since,
  ExistsNext,
  ExistsUntil,
  ExistsAlways,
};

constexpr Id unbounded = no_id;

struct Formula {
  Operator op = Operator::Conjunction;
  std::vector<Id> operands;
  Id atom = no_id;      ///< The bit of a tick's label that an atom stands for.
  Id low = 0;           ///< The nearest tick that `until` or `since` looks at.
  Id high = unbounded;  ///< The furthest.
};

/// Formulas refer to each other by index, and operands come before their users.
using Formulas = std::vector<Formula>;

enum class Logic : std::uint8_t { Invariant, Ltl, Ctl };

struct Specification {
  Logic logic = Logic::Invariant;
  Id formula = 0;            ///< An atom, for an invariant.
  std::vector<Id> fairness;  ///< The label bits that a fair run sets again and again.
  /// The earlier specification that this one only comments on, by saying that it holds for want of
  /// a case. It is not looked at unless that one holds.
  Id remark_on = no_id;
};

/// The ids of `root` and of all that is below it, in rising order.
inline std::vector<Id> subformulas(const Formulas& formulas, Id root) {
  std::vector<bool> is_used(root + 1);
  std::vector<Id> used;
  is_used[root] = true;
  for (Id id = root + 1; id-- > 0;) {
    if (is_used[id]) {
      used.push_back(id);
      for (const Id operand : formulas[id].operands) {
        is_used[operand] = true;
      }
    }
  }
  return {used.rbegin(), used.rend()};
}

}  // namespace bt::logic
