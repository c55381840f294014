#include "logic/monitor.hpp"

#include "logic/automaton.hpp"
#include "logic/monitor_classes.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace bt::logic {
namespace {

void require_room(std::size_t states, std::size_t labels, std::size_t room) {
  if (states * labels > room) {
    throw MonitorTooLarge();
  }
}

Table table_of(Budget& budget, const Monitor::Alphabet& alphabet) {
  Table labels(budget, std::max<std::size_t>(alphabet.atom_count, 1));
  for (const Word label : alphabet.labels) {
    labels.intern(&label);
  }
  return labels;
}

/// The states in which the ticks so far can have left an automaton, without the hopeless ones.
using Candidates = Vector<Id>;

/// Follows all runs of the checker's automaton at once, and so tells whether the ticks so far can
/// still be continued to a counterexample.
class Refutations {
 public:
  Refutations(Budget& budget, const Formulas& formulas, Specification specification,
              const Monitor::Alphabet& alphabet, std::size_t room)
      : budget_(budget),
        specification_(std::move(specification)),
        labels_(table_of(budget, alphabet)),
        automaton_(budget, labels_, formulas, specification_) {
    find_hopeful(whole_graph(room));
    find_lasting();
  }

  [[nodiscard]] Automaton& automaton() { return automaton_; }

  /// A lasting state decides the matter for good, so the other candidates are dropped. With them a
  /// bounded response property would take two to the power of its bound in states.
  Candidates after(const Candidates& states, Id label) {
    Candidates targets(&budget_);
    for (const Id state : states) {
      budget_.spend();
      const auto [first, last] = automaton_.transitions(state, label);
      for (Id transition = first; transition < last; ++transition) {
        const Id target = automaton_.target(transition);
        if (is_lasting_[target]) {
          return {{some_lasting_}, &budget_};
        }
        if (is_hopeful_[target]) {
          add_unless_harder(targets, target);
        }
      }
    }
    std::sort(targets.begin(), targets.end());
    return targets;
  }

 private:
  /// A state that asks more than another adds no hope. Without this, nested bounds would take a
  /// state for each set of ticks in which the inner window might have opened.
  void add_unless_harder(Candidates& states, Id state) {
    budget_.spend();
    const auto is_easier = [&](Id other) { return automaton_.implies(state, other); };
    if (std::none_of(states.begin(), states.end(), is_easier)) {
      const auto is_harder = [&](Id other) { return automaton_.implies(other, state); };
      states.erase(std::remove_if(states.begin(), states.end(), is_harder), states.end());
      states.push_back(state);
    }
  }

  Graph whole_graph(std::size_t room) {
    Graph graph(budget_);
    for (Id state = 0, highest = 0; state <= highest; ++state) {
      require_room(state, labels_.size(), room);
      for (Id label = 0; label < labels_.size(); ++label) {
        const auto [first, last] = automaton_.transitions(state, label);
        for (Id transition = first; transition < last; ++transition) {
          graph.add_edge({automaton_.target(transition), transition});
          highest = std::max(highest, automaton_.target(transition));
        }
      }
      graph.close_node();
    }
    return graph;
  }

  /// Flips the flag of each state for which `must_flip` is true, until there is none. Most edges
  /// lead to a higher number, so going backwards takes few rounds.
  template <class Test>
  void settle(std::vector<bool>& flags, Test must_flip) {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (auto state = static_cast<Id>(flags.size()); state-- > 0;) {
        budget_.spend();
        if (must_flip(state)) {
          flags[state].flip();
          has_changed = true;
        }
      }
    }
  }

  void find_hopeful(const Graph& graph) {
    const Flags all(graph.edge_count(), 1, &budget_);
    const FairCycles cycles(budget_, graph, all, automaton_.unmet());
    is_hopeful_.resize(graph.closed_count());
    settle(is_hopeful_, [&](Id state) {
      if (is_hopeful_[state]) {
        return false;
      }
      const auto [first, last] = graph.edges_of(state);
      bool has_hope = cycles.contain(state);
      for (Id edge = first; edge < last && !has_hope; ++edge) {
        has_hope = is_hopeful_[graph.edge(edge).target];
      }
      return has_hope;
    });
  }

  void find_lasting() {
    is_lasting_ = is_hopeful_;
    const auto survives = [&](Id state, Id label) {
      const auto [first, last] = automaton_.transitions(state, label);
      bool found = false;
      for (Id transition = first; transition < last && !found; ++transition) {
        found = is_lasting_[automaton_.target(transition)];
      }
      return found;
    };
    settle(is_lasting_, [&](Id state) {
      for (Id label = 0; label < labels_.size() && is_lasting_[state]; ++label) {
        if (!survives(state, label)) {
          return true;
        }
      }
      return false;
    });
    some_lasting_ = static_cast<Id>(std::find(is_lasting_.begin(), is_lasting_.end(), true) -
                                    is_lasting_.begin());
  }

  Budget& budget_;
  Specification specification_;
  Table labels_;
  Automaton automaton_;
  std::vector<bool> is_hopeful_;  ///< Some run from here is accepted.
  std::vector<bool> is_lasting_;  ///< It stays hopeful whatever ticks follow.
  Id some_lasting_ = no_id;
};

/// A deterministic automaton. Its states 0 and 1 hold and are violated, and 2 is the start.
struct Subsets {
  static constexpr Id holds = 0;
  static constexpr Id violated = 1;
  static constexpr Id start = 2;

  std::vector<Id> next;  ///< By state, and then by the label's position in the alphabet.
  std::vector<Id> colours{1, 2};
};

Subsets determinise(Refutations& violations, Refutations& models, std::size_t labels,
                    std::size_t room) {
  using State = std::pair<Candidates, Candidates>;
  std::map<State, Id> ids;
  std::vector<const State*> states(Subsets::start);
  Subsets result;
  const auto id_of = [&](State state) {
    if (state.first.empty() || state.second.empty()) {
      return state.first.empty() ? Subsets::holds : Subsets::violated;
    }
    const auto [known, is_new] = ids.try_emplace(std::move(state), states.size());
    if (is_new) {
      require_room(states.size() - Subsets::start, labels, room);
      states.push_back(&known->first);
      result.colours.push_back(0);
    }
    return known->second;
  };

  result.next.insert(result.next.end(), labels, Subsets::holds);
  result.next.insert(result.next.end(), labels, Subsets::violated);
  id_of({{Automaton::start}, {Automaton::start}});
  for (std::size_t id = Subsets::start; id < states.size(); ++id) {
    for (Id label = 0; label < labels; ++label) {
      result.next.push_back(id_of(
          {violations.after(states[id]->first, label), models.after(states[id]->second, label)}));
    }
  }
  return result;
}

Id add(Formulas& formulas, Operator op, std::vector<Id> operands) {
  formulas.push_back({op, std::move(operands)});
  return static_cast<Id>(formulas.size() - 1);
}

/// Whether making the formula come out as `value` can mean waiting for something without a bound.
bool may_wait_for_ever(const Formulas& formulas, Id root, bool value) {
  std::vector<std::array<bool, 2>> waits(root + 1);
  for (const Id id : subformulas(formulas, root)) {
    const Formula& formula = formulas[id];
    waits[id][1] = formula.op == Operator::Until && formula.high == unbounded;
    const std::size_t flip = formula.op == Operator::Negation ? 1 : 0;
    for (const Id operand : formula.operands) {
      waits[id][0] |= waits[operand][flip];
      waits[id][1] |= waits[operand][1 - flip];
    }
  }
  return waits[root][value ? 1 : 0];
}

}  // namespace

Monitor::Monitor(Budget& budget, Formulas formulas, Specification specification, Alphabet alphabet,
                 std::size_t room)
    : formulas_(std::move(formulas)),
      specification_(std::move(specification)),
      alphabet_(std::move(alphabet)) {
  if (specification_.logic == Logic::Invariant) {
    const Id truth = add(formulas_, Operator::Conjunction, {});
    const Id broken = add(formulas_, Operator::Negation, {specification_.formula});
    const Id ever_broken = add(formulas_, Operator::Until, {truth, broken});
    specification_ = {Logic::Ltl, add(formulas_, Operator::Negation, {ever_broken}), {}};
  }
  add(formulas_, Operator::Negation, {specification_.formula});
  const std::size_t labels = alphabet_.labels.size();
  for (const Formula& formula : formulas_) {
    require_room(formula.high == unbounded ? formula.low : formula.high, labels, room);
  }

  Refutations violations(budget, formulas_, refuted_by(MonitorVerdict::Violated), alphabet_, room);
  Refutations models(budget, formulas_, refuted_by(MonitorVerdict::Holds), alphabet_, room);
  const Subsets subsets = determinise(violations, models, labels, room);
  const std::vector<Id> classes =
      equivalence_classes(budget, subsets.next, labels, subsets.colours);

  // The subsets are in breadth-first order already, so their classes come up in that order too.
  std::vector<Id> numbers(classes.size(), no_id);
  std::vector<Id> examples;
  const auto number = [&](Id subset) {
    if (numbers[classes[subset]] == no_id) {
      numbers[classes[subset]] = static_cast<Id>(examples.size());
      examples.push_back(subset);
    }
  };
  for (Id subset = Subsets::start; subset < classes.size(); ++subset) {
    number(subset);
  }
  pending_count_ = static_cast<Id>(examples.size());
  require_room(pending_count_, std::size_t{1} << alphabet_.atom_count, room);
  number(Subsets::holds);
  number(Subsets::violated);

  for (const Id subset : examples) {
    const Id* const row = &subsets.next[subset * labels];
    const std::size_t first = next_.size();
    next_.resize(first + (std::size_t{1} << alphabet_.atom_count), numbers[classes[row[0]]]);
    for (std::size_t i = 1; i < labels; ++i) {
      next_[first + alphabet_.labels[i]] = numbers[classes[row[i]]];
    }
  }
}

/// The specification whose counterexamples are the runs that deserve this verdict.
Specification Monitor::refuted_by(MonitorVerdict deserved) const {
  Specification result = specification_;
  if (deserved == MonitorVerdict::Holds) {
    result.formula = static_cast<Id>(formulas_.size() - 1);
  }
  return result;
}

MonitorVerdict Monitor::verdict_in_the_limit(Budget& budget) const {
  // The form of the formula settles most cases, and a product can be as large as a bound squared.
  if (!may_wait_for_ever(formulas_, specification_.formula, true)) {
    return MonitorVerdict::Holds;
  }
  if (!may_wait_for_ever(formulas_, specification_.formula, false) ||
      always_notices(budget, MonitorVerdict::Holds)) {
    return MonitorVerdict::Violated;
  }
  return always_notices(budget, MonitorVerdict::Violated) ? MonitorVerdict::Holds
                                                          : MonitorVerdict::Pending;
}

/// Whether no run that deserves this verdict stays pending for ever.
bool Monitor::always_notices(Budget& budget, MonitorVerdict deserved) const {
  Refutations refutations(budget, formulas_, refuted_by(deserved), alphabet_, most_transitions);
  Automaton& automaton = refutations.automaton();
  Table pairs(budget, word_bits);
  const auto id_of = [&](Id own, Id other) {
    const Word pair = pair_word(own, other);
    return pairs.intern(&pair).id;
  };
  Graph still_pending(budget);
  for (Id id = id_of(start, Automaton::start); id < pairs.size(); ++id) {
    const Word pair = *pairs.row(id);
    for (Id label = 0; label < alphabet_.labels.size(); ++label) {
      budget.spend();
      const Id own = next(static_cast<Id>(pair >> 32U), alphabet_.labels[label]);
      const auto [first, last] = automaton.transitions(static_cast<Id>(pair), label);
      for (Id transition = first; transition < last && own < pending_count_; ++transition) {
        still_pending.add_edge({id_of(own, automaton.target(transition)), transition});
      }
    }
    still_pending.close_node();
  }
  const Flags all(still_pending.edge_count(), 1, &budget);
  return !FairCycles(budget, still_pending, all, automaton.unmet()).exist();
}

}  // namespace bt::logic
