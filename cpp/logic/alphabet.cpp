#include "logic/alphabet.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace bt::logic {
namespace {

/// With more, trying every valuation takes too long, and every label counts as possible.
constexpr std::size_t most_basics = 16;

bool is_same(const Expr& a, const Expr& b) {
  return a.kind == b.kind && a.value == b.value && a.function == b.function &&
         std::equal(a.operands.begin(), a.operands.end(), b.operands.begin(), b.operands.end(),
                    is_same);
}

}  // namespace

Alphabets::Alphabets(const std::vector<Expr>& tests) {
  std::vector<const Expr*> basics;
  for (const Expr& test : tests) {
    roots_.push_back(add(test, basics));
  }
}

Id Alphabets::add(const Expr& test, std::vector<const Expr*>& basics) {
  Formula formula;
  switch (test.kind) {
    case Expr::Kind::Not: formula.op = Operator::Negation; break;
    case Expr::Kind::All: formula.op = Operator::Conjunction; break;
    case Expr::Kind::Any: formula.op = Operator::Disjunction; break;
    case Expr::Kind::Constant:
      formula.op = test.value != 0 ? Operator::Conjunction : Operator::Disjunction;
      break;
    default: formula.op = Operator::Atom; break;
  }
  if (formula.op == Operator::Atom) {
    const auto is_test = [&](const Expr* other) { return is_same(*other, test); };
    formula.atom =
        static_cast<Id>(std::find_if(basics.begin(), basics.end(), is_test) - basics.begin());
    if (formula.atom == basics.size()) {
      basics.push_back(&test);
    }
  } else {
    for (const Expr& operand : test.operands) {
      formula.operands.push_back(add(operand, basics));
    }
  }
  formulas_.push_back(std::move(formula));
  return static_cast<Id>(formulas_.size() - 1);
}

std::vector<Id> Alphabets::basics_of(const std::vector<Id>& atoms) const {
  std::set<Id> basics;
  for (const Id atom : atoms) {
    for (const Id id : subformulas(formulas_, roots_[atom])) {
      if (formulas_[id].op == Operator::Atom) {
        basics.insert(formulas_[id].atom);
      }
    }
  }
  return {basics.begin(), basics.end()};
}

bool Alphabets::holds(Id formula, const std::vector<bool>& basics) const {
  const std::vector<Id>& operands = formulas_[formula].operands;
  const auto is_true = [&](Id operand) { return holds(operand, basics); };
  switch (formulas_[formula].op) {
    case Operator::Atom: return basics[formulas_[formula].atom];
    case Operator::Negation: return !is_true(operands[0]);
    case Operator::Conjunction: return std::all_of(operands.begin(), operands.end(), is_true);
    default: return std::any_of(operands.begin(), operands.end(), is_true);
  }
}

Monitor::Alphabet Alphabets::over(const std::vector<Id>& atoms) const {
  const std::vector<Id> basics = basics_of(atoms);
  if (basics.size() > most_basics) {
    std::vector<Word> all(std::size_t{1} << atoms.size());
    std::iota(all.begin(), all.end(), 0);
    return {atoms.size(), std::move(all)};
  }
  std::set<Word> labels;
  std::vector<bool> values(formulas_.size());
  for (Word valuation = 0; valuation < Word{1} << basics.size(); ++valuation) {
    for (std::size_t i = 0; i < basics.size(); ++i) {
      values[basics[i]] = test_bit(&valuation, i);
    }
    Word label = 0;
    for (std::size_t i = 0; i < atoms.size(); ++i) {
      label |= holds(roots_[atoms[i]], values) ? Word{1} << i : 0;
    }
    labels.insert(label);
  }
  return {atoms.size(), {labels.begin(), labels.end()}};
}

}  // namespace bt::logic
