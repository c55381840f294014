#include "verify/measure/process.hpp"

#include <array>
#include <cstring>
#include <numeric>

namespace bt::measure {

void Process::add_arc(Id target, Step step) {
  if (arcs_.size() == no_id) {
    throw LimitReached(Limit::Memory);
  }
  std::array<Word, 2> key{0, pair_word(step.ends_tick ? 1 : 0, step.counts ? 1 : 0)};
  std::memcpy(key.data(), &step.probability, sizeof step.probability);
  const Table::Entry entry = step_ids_.intern(key.data());
  if (entry.is_new) {
    steps_.push_back(step);
  }
  arcs_.push_back({target, entry.id});
}

Id Process::add_node(Kind kind) {
  kinds_.push_back(arcs_.size() - first_arc_.back() > 1 ? kind : Kind::Draw);
  first_arc_.push_back(static_cast<Id>(arcs_.size()));
  has_choices_ = has_choices_ || kinds_.back() == Kind::Choice;
  return size() - 1;
}

void Process::renumber_tick_targets(const Vector<Id>& numbers) {
  for (Arc& arc : arcs_) {
    if (step(arc).ends_tick) {
      arc.target = numbers[arc.target];
    }
  }
}

Predecessors::Predecessors(Budget& budget, const Process& process)
    : first_(std::size_t{process.size()} + 1, 0, &budget), sources_(&budget) {
  for (Id node = 0; node < process.size(); ++node) {
    for (const Process::Arc arc : process.arcs(node)) {
      ++first_[arc.target];
    }
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  sources_.resize(first_.back());
  for (Id node = 0; node < process.size(); ++node) {
    budget.spend();
    for (const Process::Arc arc : process.arcs(node)) {
      sources_[--first_[arc.target]] = node;
    }
  }
}

}  // namespace bt::measure
