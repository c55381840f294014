#pragma once

#include "logic/cycles.hpp"
#include "logic/formula.hpp"
#include "logic/obligations.hpp"
#include "logic/table.hpp"

#include <map>
#include <utility>
#include <vector>

namespace bt::logic {

/// A generalised Büchi automaton for the fair runs that violate an LTL specification. It accepts a
/// run in which no eventuality and no fairness assumption stays unmet from some tick on.
///
/// It is built on demand, and only for labels that occur. Every atom then has a known value, so the
/// usual blow-up of a tableau over all valuations does not arise. A state is the obligations left
/// for the future, and for each `since` what it remembers of the past.
class Automaton {
 public:
  static constexpr Id start = 0;
  static constexpr Id settled = 1;  ///< The formula is violated, whatever follows.

  Automaton(Budget& budget, const Table& labels, const Formulas& formulas,
            const Specification& specification);

  IdRange transitions(Id state, Id label) {
    const Word key = pair_word(state, label);
    const Table::Entry move = known_moves_.intern(&key);
    if (move.is_new) {
      label_ = labels_.row(label);
      add_transitions(state);
      first_transition_.push_back(static_cast<Id>(targets_.size()));
    }
    return {first_transition_[move.id], first_transition_[move.id + 1]};
  }

  [[nodiscard]] Id target(Id transition) const { return targets_[transition]; }

  /// Whether every run that is accepted from `state` is also accepted from `other`, as far as their
  /// obligations show at a glance. Neither may be the start.
  [[nodiscard]] bool implies(Id state, Id other) const;

  /// Indexed by transition.
  [[nodiscard]] const Vector<Unmet>& unmet() const { return unmet_; }

  /// Flags those of the transitions so far that an accepted run could take again and again.
  [[nodiscard]] Flags recurrent_transitions() const;

 private:
  /// For each `since` in turn, how many ticks ago its second operand held with the first holding
  /// ever since, youngest first and closed by no_id.
  using Memory = Vector<Id>;
  using State = std::pair<Obligations, Memory>;

  void add_transitions(Id state);
  void add_transition(const Obligations& obligations, const Memory& memory);
  Id intern_state(State state);
  bool next_guess();
  Memory advance_past(const Memory& before);
  const Alternatives& expand(Id formula, bool value);
  Alternatives expand_anew(Id formula, bool value);
  Alternatives expand_until(Obligation obligation);
  Alternatives constant(bool value);

  Budget& budget_;
  const Table& labels_;
  const Formulas& formulas_;
  const Specification& specification_;
  std::vector<Id> past_parts_;  ///< Each `since`, and what decides its operands.
  std::vector<Id> guessed_;     ///< The future formulas among those.

  std::map<State, Id, std::less<>, Allocator<std::pair<const State, Id>>> state_ids_;
  Vector<const State*> states_;
  Table known_moves_;
  Vector<Id> first_transition_;
  Vector<Id> targets_;
  Vector<Unmet> unmet_;

  // About the tick whose transitions are being worked out.
  const Word* label_ = nullptr;
  std::vector<bool> holds_;
  std::map<std::pair<Id, bool>, Alternatives> expansions_;
};

}  // namespace bt::logic
