#pragma once

#include "logic/formula.hpp"
#include "verify/explorer.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace bt::verify {

struct Counterexample {
  /// If the last has no target, it stands for a tick that raises an error.
  std::vector<Step> steps;
  std::optional<std::size_t> loop_start;
};

struct Verdict {
  enum class Kind : std::uint8_t { Undecided, Holds, Violated, Unknown };

  Kind kind = Kind::Undecided;
  Counterexample counterexample;  ///< If violated.
  Limit limit = Limit::States;    ///< If unknown.
  std::size_t states = 0;         ///< How many had been found by then.
  double seconds = 0;             ///< The search until then, and this specification's own check.
};

/// Decides specifications over one shared search, which ends as soon as all are decided. A
/// reachable run-time error violates every specification that is still open when it is found.
class Checker {
 public:
  Checker(Budget& budget, System& system, const Formulas& formulas,
          std::vector<Specification> specifications);

  std::vector<Verdict> run();

  [[nodiscard]] const Explorer& explorer() const { return explorer_; }

  /// Whether every reachable tick was seen.
  [[nodiscard]] bool is_complete() const { return is_complete_; }

 private:
  void search();
  void check_invariants();
  void check_temporal();
  void refute(std::size_t index);
  void decide(std::size_t index, Verdict verdict);
  void decide_rest(const Verdict& verdict);
  [[nodiscard]] Verdict violation_ending_with(Step last) const;

  Budget& budget_;
  const Formulas& formulas_;
  std::vector<Specification> specifications_;
  std::vector<Verdict> verdicts_;
  std::size_t open_count_;
  Explorer explorer_;
  std::size_t checked_labels_ = 0;
  double temporal_seconds_ = 0;
  bool is_complete_ = false;
};

}  // namespace bt::verify
