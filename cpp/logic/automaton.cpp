#include "logic/automaton.hpp"

#include <algorithm>

namespace bt::logic {
namespace {

Id one_less(Id bound) { return bound == 0 || bound == unbounded ? bound : bound - 1; }

}  // namespace

Automaton::Automaton(Budget& budget, const Table& labels, const Formulas& formulas,
                     const Specification& specification)
    : budget_(budget),
      labels_(labels),
      formulas_(formulas),
      specification_(specification),
      state_ids_(&budget),
      states_(1, nullptr, &budget),
      known_moves_(budget, word_bits),
      first_transition_(1, 0, &budget),
      targets_(&budget),
      unmet_(&budget),
      holds_(formulas.size()) {
  const std::vector<Id> parts = subformulas(formulas, specification.formula);
  std::vector<bool> is_past_part(formulas.size());
  for (auto id = parts.rbegin(); id != parts.rend(); ++id) {
    const Formula& formula = formulas[*id];
    if (formula.op != Operator::Since && !is_past_part[*id]) {
      continue;
    }
    past_parts_.push_back(*id);
    if (formula.op == Operator::Until) {
      guessed_.push_back(*id);
      continue;
    }
    for (const Id operand : formula.operands) {
      is_past_part[operand] = true;
    }
  }
  std::reverse(past_parts_.begin(), past_parts_.end());
  intern_state({});
}

bool Automaton::implies(Id state, Id other) const {
  const Obligations& given = states_[state]->first;
  const auto is_implied = [&](const Obligation& wanted) {
    return std::any_of(given.begin(), given.end(),
                       [&](const Obligation& each) { return each.implies(wanted); });
  };
  return std::all_of(states_[other]->first.begin(), states_[other]->first.end(), is_implied) &&
         states_[state]->second == states_[other]->second;
}

Flags Automaton::recurrent_transitions() const {
  Vector<Vector<Id>> moves_from(states_.size(), &budget_);
  for (Id move = 0; move < known_moves_.size(); ++move) {
    moves_from[*known_moves_.row(move) >> 32U].push_back(move);
  }
  Graph graph(budget_);
  for (const Vector<Id>& moves : moves_from) {
    for (const Id move : moves) {
      for (Id id = first_transition_[move]; id < first_transition_[move + 1]; ++id) {
        graph.add_edge({targets_[id], id});
      }
    }
    graph.close_node();
  }
  const Flags all(graph.edge_count(), 1, &budget_);
  const FairCycles cycles(budget_, graph, all, unmet_);
  Flags recurrent(targets_.size(), &budget_);
  for (Id edge = 0; edge < graph.edge_count(); ++edge) {
    recurrent[graph.edge(edge).label] = cycles.is_on_cycle(edge) ? 1 : 0;
  }
  return recurrent;
}

// The past is computed, never guessed. But a past operator may look at a future one, whose value is
// then guessed in each tick, with the obligation to make the guess come true.
void Automaton::add_transitions(Id state) {
  const State nothing;
  const auto& [obligations, memory] = state == start ? nothing : *states_[state];
  if (state == settled) {
    add_transition(obligations, memory);
    return;
  }
  do {
    budget_.spend();
    expansions_.clear();
    const Memory next_memory = advance_past(memory);
    Alternatives ways = constant(true);
    if (state == start) {
      ways.require(expand(specification_.formula, false));
    }
    for (const Obligation& obligation : obligations) {
      ways.require(expand_until(obligation));
    }
    for (const Id id : guessed_) {
      ways.require(expand(id, holds_[id]));
    }
    for (const Obligations& way : ways) {
      add_transition(way, next_memory);
    }
  } while (next_guess());
}

bool Automaton::next_guess() {
  for (const Id id : guessed_) {
    holds_[id].flip();
    if (holds_[id]) {
      return true;
    }
  }
  return false;
}

void Automaton::add_transition(const Obligations& obligations, const Memory& memory) {
  State target;
  Unmet unmet;
  for (const Obligation& obligation : obligations) {
    if (obligation.kind == Obligation::Kind::PutOff) {
      unmet.push_back(obligation.formula);
    } else {
      target.first.push_back(obligation);
    }
  }
  if (!obligations.empty()) {
    target.second = memory;
  }
  for (Id i = 0; i < specification_.fairness.size(); ++i) {
    if (!test_bit(label_, specification_.fairness[i])) {
      unmet.push_back(static_cast<Id>(formulas_.size()) + i);
    }
  }
  unmet_.push_back(unmet);
  targets_.push_back(intern_state(std::move(target)));
}

Id Automaton::intern_state(State state) {
  const auto [known, is_new] = state_ids_.try_emplace(std::move(state), states_.size());
  if (is_new) {
    states_.push_back(&known->first);
  }
  return known->second;
}

Automaton::Memory Automaton::advance_past(const Memory& before) {
  Memory after(&budget_);
  auto old_age = before.begin();
  const auto holds = [&](Id id) -> bool { return holds_[id]; };
  const auto advance_since = [&](const Formula& formula) {
    // An age within the window makes every older one useless.
    bool is_met = false;
    const auto keep = [&](Id age) {
      if (!is_met && age <= formula.high) {
        after.push_back(formula.high == unbounded ? std::min(age, formula.low) : age);
        is_met = age >= formula.low;
      }
    };
    if (holds(formula.operands[1])) {
      keep(0);
    }
    while (old_age != before.end() && *old_age++ != no_id) {
      if (holds(formula.operands[0])) {
        keep(old_age[-1] + 1);
      }
    }
    if (is_met && after.back() == formula.high) {
      after.pop_back();
    }
    after.push_back(no_id);
    return is_met;
  };

  for (const Id id : past_parts_) {
    const Formula& formula = formulas_[id];
    const std::vector<Id>& operands = formula.operands;
    switch (formula.op) {
      case Operator::Atom: holds_[id] = test_bit(label_, formula.atom); break;
      case Operator::Negation: holds_[id] = !holds(operands[0]); break;
      case Operator::Conjunction:
        holds_[id] = std::all_of(operands.begin(), operands.end(), holds);
        break;
      case Operator::Disjunction:
        holds_[id] = std::any_of(operands.begin(), operands.end(), holds);
        break;
      case Operator::Since: holds_[id] = advance_since(formula); break;
      default: break;
    }
  }
  return after;
}

Alternatives Automaton::constant(bool value) {
  return value ? Alternatives::only(budget_, {}) : Alternatives::impossible(budget_);
}

/// What is left to do if the formula is to have this value in the present tick.
const Alternatives& Automaton::expand(Id formula, bool value) {
  auto known = expansions_.find({formula, value});
  if (known == expansions_.end()) {
    known = expansions_.emplace(std::pair(formula, value), expand_anew(formula, value)).first;
  }
  return known->second;
}

Alternatives Automaton::expand_anew(Id formula, bool value) {
  const Formula& parts = formulas_[formula];
  switch (parts.op) {
    case Operator::Atom: return constant(test_bit(label_, parts.atom) == value);
    case Operator::Since: return constant(holds_[formula] == value);
    case Operator::Until:
      return expand_until({formula, value ? Obligation::Kind::Fulfil : Obligation::Kind::Refute,
                           parts.low, parts.high});
    default: break;
  }
  const bool needs_all = (parts.op == Operator::Conjunction) == value;
  const bool operand_value = parts.op == Operator::Negation ? !value : value;
  Alternatives ways = constant(needs_all);
  for (const Id operand : parts.operands) {
    if (needs_all) {
      ways.require(expand(operand, operand_value));
    } else {
      ways.allow(expand(operand, operand_value));
    }
  }
  return ways;
}

Alternatives Automaton::expand_until(Obligation obligation) {
  const Id meanwhile = formulas_[obligation.formula].operands[0];
  const Id goal = formulas_[obligation.formula].operands[1];
  const Obligation later{obligation.formula, obligation.kind, one_less(obligation.low),
                         one_less(obligation.high)};
  const bool is_open = obligation.low == 0;

  if (obligation.kind == Obligation::Kind::Refute) {
    Alternatives ways =
        obligation.high == 0 ? constant(true) : Alternatives::only(budget_, {later});
    ways.allow(expand(meanwhile, false));
    if (is_open) {
      ways.require(expand(goal, false));
    }
    return ways;
  }
  Alternatives ways = obligation.high == 0 ? constant(false) : Alternatives::only(budget_, {later});
  if (is_open && obligation.high == unbounded) {
    ways.require(
        Alternatives::only(budget_, {{obligation.formula, Obligation::Kind::PutOff, 0, 0}}));
  }
  ways.require(expand(meanwhile, true));
  if (is_open) {
    ways.allow(expand(goal, true));
  }
  return ways;
}

}  // namespace bt::logic
