#include "logic/monitor_parts.hpp"

#include "logic/alphabet.hpp"

#include <algorithm>
#include <utility>

namespace bt::logic {
namespace {

/// How many transitions conjuncts may have together. Finding that they need more is wasted time.
constexpr std::size_t room_for_several = std::size_t{1} << 15U;

class Splitter {
 public:
  Splitter(Budget& budget, Formulas formulas, const Specification& specification,
           const std::vector<Expr>& tests)
      : budget_(budget),
        formulas_(std::move(formulas)),
        specification_(specification),
        alphabets_(tests) {}

  std::vector<MonitorPart> parts() {
    std::vector<MonitorPart> parts;
    for (const std::vector<Id>& group : groups(conjuncts(specification_.formula, true))) {
      if (group.size() == 1 || !add_together(group, parts)) {
        for (const Id conjunct : group) {
          parts.push_back(part_for(conjunct, Monitor::most_transitions));
        }
      }
    }
    return parts;
  }

 private:
  Id add(Formula formula) {
    formulas_.push_back(std::move(formula));
    return static_cast<Id>(formulas_.size() - 1);
  }

  Id negation(Id formula) { return add({Operator::Negation, {formula}}); }

  [[nodiscard]] bool is_eventually(const Formula& formula) const {
    return formula.op == Operator::Until &&
           formulas_[formula.operands[0]].op == Operator::Conjunction &&
           formulas_[formula.operands[0]].operands.empty();
  }

  /// Formulas that all hold just if this one has this value.
  std::vector<Id> conjuncts(Id id, bool value) {
    budget_.spend();
    Formula formula = formulas_[id];
    if (formula.op == Operator::Negation) {
      return conjuncts(formula.operands[0], !value);
    }
    std::vector<Id> found;
    if (formula.op == (value ? Operator::Conjunction : Operator::Disjunction)) {
      for (const Id operand : formula.operands) {
        const std::vector<Id> more = conjuncts(operand, value);
        found.insert(found.end(), more.begin(), more.end());
      }
    } else if (!value && is_eventually(formula)) {  // `always` distributes over a conjunction
      for (const Id inner : conjuncts(formula.operands[1], false)) {
        formula.operands[1] = negation(inner);
        found.push_back(negation(add(formula)));
      }
    }
    if (found.empty()) {
      found.push_back(value ? id : negation(id));
    }
    return found;
  }

  [[nodiscard]] std::vector<Id> atoms_of(Id root) const {
    std::vector<Id> atoms;
    for (const Id id : subformulas(formulas_, root)) {
      if (formulas_[id].op == Operator::Atom) {
        atoms.push_back(formulas_[id].atom);
      }
    }
    return atoms;
  }

  [[nodiscard]] static bool overlap(const std::vector<Id>& a, const std::vector<Id>& b) {
    return std::find_first_of(a.begin(), a.end(), b.begin(), b.end()) != a.end();
  }

  /// No two groups have a basic test in common.
  std::vector<std::vector<Id>> groups(const std::vector<Id>& conjuncts) {
    std::vector<std::vector<Id>> members;
    std::vector<std::vector<Id>> basics;
    for (const Id conjunct : conjuncts) {
      std::vector<Id> own_members{conjunct};
      std::vector<Id> own_basics = alphabets_.basics_of(atoms_of(conjunct));
      for (auto i = static_cast<std::ptrdiff_t>(members.size()); i-- > 0;) {
        budget_.spend();
        const auto other_members = members.begin() + i;
        const auto other_basics = basics.begin() + i;
        if (overlap(own_basics, *other_basics)) {
          own_members.insert(own_members.begin(), other_members->begin(), other_members->end());
          own_basics.insert(own_basics.end(), other_basics->begin(), other_basics->end());
          members.erase(other_members);
          basics.erase(other_basics);
        }
      }
      members.push_back(std::move(own_members));
      basics.push_back(std::move(own_basics));
    }
    return members;
  }

  bool add_together(const std::vector<Id>& group, std::vector<MonitorPart>& parts) {
    try {
      parts.push_back(part_for(add({Operator::Conjunction, group}), room_for_several));
      return true;
    } catch (const MonitorTooLarge&) {
      return false;
    }
  }

  /// Copies what lies below `root`, with its atoms numbered from 0.
  MonitorPart part_for(Id root, std::size_t room) {
    std::vector<Id> atoms;
    const auto bit_of = [&](Id atom) {
      const auto bit = static_cast<Id>(std::find(atoms.begin(), atoms.end(), atom) - atoms.begin());
      if (bit == atoms.size()) {
        atoms.push_back(atom);
      }
      return bit;
    };
    Formulas own;
    std::vector<Id> own_ids(root + 1);
    for (const Id id : subformulas(formulas_, root)) {
      own_ids[id] = static_cast<Id>(own.size());
      Formula& copy = own.emplace_back(formulas_[id]);
      for (Id& operand : copy.operands) {
        operand = own_ids[operand];
      }
      if (copy.op == Operator::Atom) {
        copy.atom = bit_of(copy.atom);
      }
    }
    // An assumption about other tests rules out no way in which these can go on.
    Specification part{specification_.logic, own_ids[root], {}};
    const std::vector<Id> basics = alphabets_.basics_of(atoms);
    for (const Id assumption : specification_.fairness) {
      if (overlap(alphabets_.basics_of({assumption}), basics)) {
        part.fairness.push_back(bit_of(assumption));
      }
    }
    if (atoms.size() > Monitor::most_atoms) {
      throw MonitorTooLarge();
    }
    return {atoms, Monitor(budget_, std::move(own), part, alphabets_.over(atoms), room)};
  }

  Budget& budget_;
  Formulas formulas_;
  const Specification& specification_;
  Alphabets alphabets_;
};

}  // namespace

std::vector<MonitorPart> monitor_parts(Budget& budget, Formulas formulas,
                                       const Specification& specification,
                                       const std::vector<Expr>& tests) {
  return Splitter(budget, std::move(formulas), specification, tests).parts();
}

}  // namespace bt::logic
