#include "logic/obligations.hpp"

#include <algorithm>
#include <iterator>

namespace bt::logic {
namespace {

// Of two windows that are both open, only the stricter matters. This keeps a bounded response
// property to as many automaton states as its bound, where it would have two to that power.
void drop_implied(Obligations& obligations) {
  std::size_t kept = 0;
  for (const Obligation& obligation : obligations) {
    Obligation* previous = kept == 0 ? nullptr : &obligations[kept - 1];
    if (previous == nullptr || previous->formula != obligation.formula ||
        previous->kind != obligation.kind || obligation.low != 0) {
      obligations[kept++] = obligation;
    } else if (obligation.kind == Obligation::Kind::Refute) {
      previous->high = obligation.high;
    }
  }
  obligations.resize(kept);
}

bool includes(const Obligations& larger, const Obligations& smaller) {
  return std::includes(larger.begin(), larger.end(), smaller.begin(), smaller.end());
}

}  // namespace

Alternatives Alternatives::only(Budget& budget, std::initializer_list<Obligation> obligations) {
  Alternatives result(budget);
  result.sets_.emplace_back(obligations.begin(), obligations.end());
  return result;
}

void Alternatives::add(const Obligations& obligations) {
  for (const Obligations& other : sets_) {
    budget_->spend();
    if (includes(obligations, other)) {
      return;
    }
  }
  const auto is_harder = [&](const Obligations& other) { return includes(other, obligations); };
  sets_.erase(std::remove_if(sets_.begin(), sets_.end(), is_harder), sets_.end());
  sets_.push_back(obligations);
}

void Alternatives::allow(const Alternatives& other) {
  for (const Obligations& obligations : other) {
    add(obligations);
  }
}

void Alternatives::require(const Alternatives& other) {
  Alternatives product(*budget_);
  Obligations both(budget_);
  for (const Obligations& left : sets_) {
    for (const Obligations& right : other) {
      both.clear();
      std::set_union(left.begin(), left.end(), right.begin(), right.end(),
                     std::back_inserter(both));
      drop_implied(both);
      product.add(both);
    }
  }
  sets_.swap(product.sets_);
}

}  // namespace bt::logic
