#pragma once

#include "verify/measure/process.hpp"

#include <array>
#include <optional>
#include <utility>

namespace bt::measure {

/// The linear equations of a Markov chain, x = constant + P x, for two sets of constants at once.
///
/// The unknowns are eliminated one by one, the cheapest first. The chance of leaving a state is the
/// sum of its ways out and never 1 minus that of staying (Grassmann, Taksar and Heyman, 1985).
/// Nothing is subtracted, so the accuracy does not depend on how slowly the chain mixes.
class Equations {
 public:
  using Real = long double;
  using Pair = std::array<Real, 2>;

  /// Each multiplication is taken from `allowance`. When that is used up, there is no result.
  Equations(Budget& budget, Id size, double& allowance);

  void add_term(Id row, Id column, Real probability);
  void add_exit(Id row, Real probability) { rows_[row].exit += probability; }
  void add_constant(Id row, Real factor, Pair constant);

  /// For a chain that is left in the end.
  std::optional<Vector<Pair>> solve();

  /// For an irreducible chain without exits: the long-run ratio of the first constant to the
  /// second.
  std::optional<Real> ratio();

 private:
  struct Term {
    Real probability;
    Id column;
  };

  struct Row {
    Vector<Term> terms;  ///< without the row's own column
    Vector<Id> users;    ///< the rows that have, or once had, a term in this column
    Pair constant{};
    Real exit = 0;
    Id user_count = 0;
    bool is_eliminated = false;
  };

  bool eliminate(std::size_t count);
  void join_equal_columns(Id row);
  void substitute(Id row, Id user);
  [[nodiscard]] Real leaving(Id row) const;
  [[nodiscard]] Id cost(Id row) const;

  Budget& budget_;
  double& allowance_;
  Vector<Row> rows_;
  Vector<Id> order_;
  Vector<Id> places_;  ///< By column, where it is in the row being changed. Else no_id.
};

constexpr std::size_t sweeps_in_a_round = 8;

/// Iteration is quick on a chain that mixes fast, and elimination on one that is small or narrow.
/// So they take turns, with more work each time, until one of them has the answer.
///
/// `iterate()` makes a round of sweeps, and returns the width of its bounds over that which is
/// wanted. `eliminate(allowance)` returns whether it has succeeded.
template <class Iterate, class Eliminate>
void iterate_or_eliminate(std::size_t arc_count, Iterate iterate, Eliminate eliminate) {
  constexpr std::size_t few_arcs = 20'000;
  bool has_room = true;
  const auto try_to_eliminate = [&](std::size_t sweeps) {
    try {
      return has_room && eliminate(static_cast<double>(sweeps) * static_cast<double>(arc_count));
    } catch (const LimitReached& reached) {
      if (reached.limit() == Limit::Time) {
        throw;
      }
      return has_room = false;
    }
  };
  if (arc_count <= few_arcs && try_to_eliminate(256)) {
    return;
  }
  std::size_t rounds = 8;
  for (double excess = iterate(); excess > 1;) {
    const double before = excess;
    for (std::size_t round = 0; round < rounds && excess > 1; ++round) {
      excess = iterate();
    }
    if (excess > 1 && !(excess < before * 0.75)) {
      if (try_to_eliminate(rounds * sweeps_in_a_round)) {
        return;
      }
      rounds *= 4;
    }
  }
}

}  // namespace bt::measure
