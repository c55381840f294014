#include "verify/measure/exact.hpp"

#include "verify/measure/answers.hpp"

// The start of the process draws the initial values. To the solvers that is one more tick.

namespace bt::measure {
namespace {

/// The numbers of the states come after those of Process::reached and Process::missed.
constexpr Id first_state = 2;

Bounds less_one(Bounds ticks) { return {ticks.low - 1, ticks.high - 1}; }

}  // namespace

ExactMeasure::ExactMeasure(Budget& budget, verify::TreeSystem& system, const Goal& goal)
    : budget_(budget),
      system_(system),
      goal_(goal),
      process_(budget),
      outcomes_(budget, process_),
      state_width_(words_for(system.state_bits())),
      states_(std::in_place, budget,
              goal.pending_count() > 1 ? (state_width_ + 1) * word_bits : system.state_bits()),
      key_(state_width_ + 1) {
  system.report_meetings_to(*this);
}

void ExactMeasure::explore() {
  Vector<Id> nodes({Process::reached, Process::missed}, &budget_);
  system_.initial_states(*this);
  process_.set_start(outcomes_.finish());
  Id id = 0;
  for (Id tick = 0; tick != goal_.horizon() && id < states_->size(); ++tick) {
    for (const Id layer_end = states_->size(); id < layer_end; ++id) {
      const Word* row = states_->row(id);
      progress_ = goal_.pending_count() > 1 ? static_cast<Id>(row[state_width_]) : Goal::start;
      if (!system_.ticks(row, *this)) {
        std::rethrow_exception(system_.error());
      }
      nodes.push_back(outcomes_.finish());
    }
  }
  for (; id < states_->size(); ++id) {
    process_.add_arc(first_state + id, {});
    nodes.push_back(process_.add_node(Process::Kind::Draw));
  }
  states_.reset();
  process_.renumber_tick_targets(nodes);
}

bool ExactMeasure::add(const Word* row) {
  if (progress_ == no_id) {
    outcomes_.end(path(), number_of(row, Goal::start), false);
    return true;
  }
  ++tick_count_;
  const Word label = row[state_width_];
  const Id next = goal_.next(progress_, label);
  outcomes_.end(path(), next < Goal::start ? next : number_of(row, next), goal_.counts(label));
  return true;
}

const TickOutcomes::Path& ExactMeasure::path() {
  system_.copy_path(path_);
  return path_;
}

Id ExactMeasure::number_of(const Word* state, Id progress) {
  std::copy_n(state, state_width_, key_.begin());
  key_.back() = progress;
  const Id id = states_->intern(key_.data()).id;
  if (id >= budget_.limits().states) {
    throw LimitReached(Limit::States);
  }
  state_count_ = states_->size();
  return first_state + id;
}

Bounds ExactMeasure::answer(Quantity quantity, Aim aim) const {
  switch (quantity) {
    case Quantity::ExpectedTicks: return less_one(expected_ticks(budget_, process_, aim));
    case Quantity::FewestTicks: return less_one(extreme_ticks(budget_, process_, Aim::Least, aim));
    case Quantity::MostTicks: return less_one(extreme_ticks(budget_, process_, Aim::Most, aim));
    case Quantity::Share: return share(budget_, process_, aim);
    case Quantity::Probability: break;
  }
  if (goal_.horizon() == unbounded) {
    return probability(budget_, process_, aim, goal_.pending_holds());
  }
  ProbabilityInTime in_time(budget_, process_, aim, goal_.pending_holds());
  for (Id tick = 0; tick <= goal_.horizon() && in_time.add_tick(); ++tick) {
  }
  return {in_time.value(), in_time.value()};
}

std::vector<double> ExactMeasure::distribution(Aim aim) const {
  constexpr double nearly_all = 0.99;
  constexpr std::size_t most_ticks = 100'000;
  constexpr std::size_t most_work = 500'000'000;
  const std::size_t longest = std::clamp<std::size_t>(most_work / process_.size(), 1, most_ticks);
  const double enough = nearly_all * probability(budget_, process_, aim).low;
  ProbabilityInTime in_time(budget_, process_, aim);
  in_time.add_tick();
  std::vector<double> chances;
  while (in_time.value() < enough && chances.size() < longest && in_time.add_tick()) {
    chances.push_back(in_time.value());
  }
  return chances;
}

}  // namespace bt::measure
