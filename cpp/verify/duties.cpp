#include "verify/duties.hpp"

#include <algorithm>
#include <iterator>

namespace bt::verify {
namespace {

// Of two windows that are both open, only the stricter matters. This keeps a bounded response
// property to as many automaton states as its bound, where it would have two to that power.
void drop_implied(Duties& duties) {
  std::size_t kept = 0;
  for (const Duty& duty : duties) {
    Duty* previous = kept == 0 ? nullptr : &duties[kept - 1];
    if (previous == nullptr || previous->formula != duty.formula || previous->kind != duty.kind ||
        duty.low != 0) {
      duties[kept++] = duty;
    } else if (duty.kind == Duty::Kind::Refute) {
      previous->high = duty.high;
    }
  }
  duties.resize(kept);
}

bool includes(const Duties& larger, const Duties& smaller) {
  return std::includes(larger.begin(), larger.end(), smaller.begin(), smaller.end());
}

}  // namespace

Alternatives Alternatives::only(Budget& budget, std::initializer_list<Duty> duties) {
  Alternatives result(budget);
  result.sets_.emplace_back(duties.begin(), duties.end());
  return result;
}

void Alternatives::add(const Duties& duties) {
  for (const Duties& other : sets_) {
    budget_->spend();
    if (includes(duties, other)) {
      return;
    }
  }
  const auto is_harder = [&](const Duties& other) { return includes(other, duties); };
  sets_.erase(std::remove_if(sets_.begin(), sets_.end(), is_harder), sets_.end());
  sets_.push_back(duties);
}

void Alternatives::allow(const Alternatives& other) {
  for (const Duties& duties : other) {
    add(duties);
  }
}

void Alternatives::require(const Alternatives& other) {
  Alternatives product(*budget_);
  Duties both(budget_);
  for (const Duties& left : sets_) {
    for (const Duties& right : other) {
      both.clear();
      std::set_union(left.begin(), left.end(), right.begin(), right.end(),
                     std::back_inserter(both));
      drop_implied(both);
      product.add(both);
    }
  }
  sets_.swap(product.sets_);
}

}  // namespace bt::verify
