#include "swi/trace/plan_table.hpp"

#include "swi/prolog/predicate.hpp"
#include "swi/trace/callbacks.hpp"

namespace bt::swi {
namespace {

/// A planner may make a new plan in every tick.
constexpr std::size_t most_known_plans = 256;

}  // namespace

PlanTable::Place PlanTable::place(NodeId call, const Tree& plan) {
  Known& entry = known(plan);
  if (const auto found = offsets_.find({call, plan.serial()}); found != offsets_.end()) {
    return {found->second, entry.terms, {}};
  }
  const NodeId offset = next_offset_;
  if (entry.call_and_offset != std::pair(call, offset)) {
    entry.event =
        Record(compound("plan", {id_term(call), integer_term(offset), entry.shape.term()}));
    entry.call_and_offset = {call, offset};
  }
  offsets_[{call, plan.serial()}] = offset;
  next_offset_ += size_of(plan);
  return {offset, entry.terms, entry.event};
}

void PlanTable::end_tick() {
  offsets_.clear();
  next_offset_ = tree_size_;
  if (known_.size() > most_known_plans) {
    known_.clear();
  }
}

PlanTable::Known& PlanTable::known(const Tree& plan) {
  if (known_.count(plan.serial()) == 0) {
    // The plan may be about to be halted, which a time limit must not prevent.
    without_signals([&] {
      const PlTerm_var shape;
      check(callback::recorded_plan({plan.model(), shape}));
      known_.emplace(plan.serial(), Known{std::make_shared<NodeTerms>(plan), Record(shape)});
    });
  }
  return known_.at(plan.serial());
}

}  // namespace bt::swi
