// A plan is a tree that a call_tree gets at run time. A second ticker walks it.

#include "engine/fault.hpp"
#include "engine/ticker.hpp"

namespace bt {

/// - The argument stands for another plan than before: the old one is halted, and until its
///   clean-ups have finished the node gives running.
/// - Then, or otherwise: the status of the plan's root.
Status Ticker::call_tree(const Node& node) {
  if (!host_.leaves.is_same_plan(node.id)) {
    in_plan(node, false, [](Ticker& plan) { plan.halt(plan.root(), {HaltCause::Kind::Dropped}); });
    if (is_stopping(node)) {
      return Status::Running;
    }
    host_.leaves.forget_plan(node.id);
  }
  Status status{};
  in_plan(node, true, [&](Ticker& plan) {
    plan.preemption_ = preemption_;
    status = plan.visit(plan.root());
    preemption_ = plan.preemption_;
  });
  return status;
}

void Ticker::in_plan(const Node& call, bool to_tick, const std::function<void(Ticker&)>& body) {
  const std::unique_ptr<OpenPlan> open = host_.leaves.open_plan(call.id, to_tick);
  if (!open) {
    return;
  }
  Observer* const observer = observer_ == nullptr ? nullptr : observer_->enter_plan(call.id);
  const auto leave = [](Observer* outer) { outer->leave_plan(); };
  const std::unique_ptr<Observer, decltype(leave)> entered(observer_, leave);

  open->workspace().surroundings = workspace_.surroundings;
  Ticker plan(open->program(), open->host(), open->workspace(), observer);
  plan.enter(agents_cells_);
  plan.cells_ = open->cells();
  try {
    body(plan);
  } catch (const Fault&) {
    // Only the plan's own host can say which of its nodes is meant.
    std::rethrow_exception(plan.host_.leaves.keep_exception(nullptr));
  } catch (const Postponed&) {
    cells_[call.stopping] = plan.is_stopping(plan.root()) ? 1 : 0;
    throw;
  }
  cells_[call.stopping] = plan.is_stopping(plan.root()) ? 1 : 0;
}

}  // namespace bt
