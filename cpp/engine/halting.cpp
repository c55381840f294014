// The halting rules, for every kind of node: a node that is not running has no running descendant
// outside a clean-up, and an action that ran is either finished or halted, once.

#include "engine/ticker.hpp"

#include <utility>

namespace bt {
namespace {

// The children of an on_halt.
constexpr std::uint32_t clean_up_position = 0;
constexpr std::uint32_t guarded_position = 1;

}  // namespace

/// Ends the tick of a one-at-a-time node whose child at `position` gave the deciding `status`.
Status Ticker::keep_only(const Node& node, std::uint32_t position, Status status) {
  if (status == Status::Running) {
    if (running_child(node) != position) {
      drop_children(node);
    }
    cells_[node.running] = position + 1;
  }
  return status;
}

/// After a node's step: marks it as running, or halts and clears what it leaves behind.
void Ticker::settle(const Node& node, Status status) {
  if (status != Status::Running) {
    if (node.child_count > 0) {
      drop_children(node);
    }
    clear(node, true);
  } else if (!is_running(node)) {
    cells_[node.running] = 1;
  }
}

void Ticker::halt(const Node& node, HaltCause cause) {
  if (!is_running(node)) {
    return;
  }
  // Owed before anything is halted, so that a halt hook that throws cannot lose the clean-up.
  const bool cleans_up = node.kind == NodeKind::OnHalt && is_running(child(node, guarded_position));
  if (cleans_up) {
    cells_[node.stopping] = 1;
  }
  halt_children(node, cause);
  if (const Command answer = cut_short(node, cause); answer.kind == Command::Kind::TickChild) {
    tick_after_halt(node, answer);
  }
  if (cleans_up) {
    tick_clean_up(node);
  }
  wait_if_stopping(node);
}

/// A custom node may answer a halt by having a child ticked once, and is then told again.
void Ticker::tick_after_halt(const Node& custom, Command answer) {
  // This halt may itself be a pre-emption, which the child's actions must not set off again.
  const Preemption* const preemption = std::exchange(preemption_, nullptr);
  const Rounds rounds(host_.bindings);
  while (answer.kind == Command::Kind::TickChild) {
    visit(child(custom, answer.child));
    drop(child(custom, answer.child));
    host_.bindings.next_round();  // a halt binds nothing
    poll_now_and_then();
    answer = host_.leaves.step(custom.id, {Event::Kind::Halt});
  }
  preemption_ = preemption;
}

void Ticker::halt_children(const Node& node, HaltCause cause) {
  if (node.kind == NodeKind::CallTree) {
    ++cause.plans_up;
    in_plan(node, false, [&](Ticker& plan) { plan.halt(plan.root(), cause); });
  } else if (!node.has(NodeTraits::RunsOneChild)) {
    for (std::uint32_t i = 0; i < node.child_count; ++i) {
      halt(child(node, i), cause);
    }
  } else if (const std::uint32_t position = running_child(node); position != none) {
    halt(child(node, position), cause);
  }
}

/// Returns the answer of a custom node, and Hold for any other.
Command Ticker::cut_short(const Node& node, HaltCause cause) {
  if (!is_running(node)) {
    clear(node, false);
    return {Command::Kind::Hold};
  }
  if (observer_ != nullptr) {
    observer_->halt(node.id, cause);
  }
  if (node.outcomes != none) {
    note(node, std::nullopt);
  }
  const Command answer = stop_running(node);
  if (observer_ != nullptr) {
    observer_->after_halt(node.id);
  }
  return answer;
}

Command Ticker::stop_running(const Node& node) {
  // Cleared first, so that a hook that throws is not called again.
  clear(node, false);
  if (node.kind == NodeKind::Action) {
    host_.leaves.halt_action(node.id);
  } else if (node.kind == NodeKind::Custom) {
    return host_.leaves.step(node.id, {Event::Kind::Halt});
  }
  return {Command::Kind::Hold};
}

void Ticker::clear(const Node& node, bool finished) {
  const auto reset = [&](CellIndex cell) {
    if (cell != none) {
      cells_[cell] = 0;
    }
  };
  reset(node.running);
  if (node.latch == none || cells_[node.latch] == 0 || !node.has(NodeTraits::KeptUntilReset)) {
    reset(node.limit_cell);  // but a cooldown that has begun needs its duration
  }
  if (node.has(NodeTraits::KeptUntilReset) || (node.memory == Memory::True && !finished)) {
    return;
  }
  reset(node.resume);
  reset(node.count);
  reset(node.timer);
  reset(node.latch);
  if (node.marks_finished_children()) {
    for (std::uint32_t i = 0; i < node.child_count; ++i) {
      reset(child(node, i).done);
      reset(child(node, i).weight_cell);
    }
  }
  if (node.keeps_bindings && (node.kind != NodeKind::OnHalt || cells_[node.stopping] == 0)) {
    host_.bindings.forget(node.id);
  }
}

/// Halts a child, and clears the true memory too that a halt leaves.
void Ticker::start_afresh(const Node& child) {
  drop(child);
  clear_true_memory(child);
}

void Ticker::clear_true_memory(const Node& top) {
  for (NodeId id = top.id; top.has_true_memory && id < top.end; ++id) {
    const Node& node = program_.node(id);
    if (node.kind == NodeKind::OnHalt && cells_[node.stopping] != 0) {
      id = child(node, guarded_position).id - 1;  // past the clean-up, which is under way
    } else if (node.kind == NodeKind::CallTree) {
      in_plan(node, false, [](Ticker& plan) { plan.clear_true_memory(plan.root()); });
    } else if (node.memory == Memory::True) {
      clear(node, true);
    }
  }
}

void Ticker::halt_all_and_rethrow() {
  if (!std::current_exception()) {
    throw;  // The thread is exiting, and nothing may be called on it any more.
  }
  std::exception_ptr error = host_.leaves.keep_exception(nullptr);
  preemption_ = nullptr;
  halt_all(error, host_.leaves);
  std::rethrow_exception(error);
}

/// In the middle of a tick a running action may hang under parents that do not know it yet, so
/// this goes through every node instead of following the running ones. It ticks nothing, so
/// clean-ups are only noted as owed. Returns whether that halted anything outside a clean-up.
bool Ticker::halt_all(std::exception_ptr& error, Leaves& keeper) {
  const auto attempt = [&](auto&& step) {
    try {
      step();
    } catch (...) {
      if (!std::current_exception()) {
        throw;
      }
      error = keeper.keep_exception(error);
    }
  };
  bool halted = false;
  for (const NodeId id : program_.halting_order()) {
    const Node& node = program_.node(id);
    bool was_running = is_running(node);
    if (node.kind == NodeKind::CallTree) {
      attempt([&] {
        in_plan(node, false, [&](Ticker& plan) { was_running |= plan.halt_all(error, keeper); });
      });
    }
    if (was_running) {
      halted |= owe_clean_ups_above(node);
    }
    attempt([&] { cut_short(node, {HaltCause::Kind::Exception}); });
    if (is_running(node)) {
      // Telling of the halt has thrown, so the halt itself is still to be made.
      attempt([&] { stop_running(node); });
    }
    attempt([&] { wait_if_stopping(node); });
  }
  return halted;
}

/// Returns false if the node is itself part of a clean-up.
bool Ticker::owe_clean_ups_above(const Node& node) {
  for (const Node* below = &node; root().end_owner != 0 && below->parent != none;) {
    const Node& parent = program_.node(below->parent);
    if (parent.kind == NodeKind::OnHalt) {
      if (below->position == clean_up_position) {
        return false;
      }
      cells_[parent.stopping] = 1;
    }
    below = &parent;
  }
  return true;
}

/// Ticks a child of a running node that pre-empts.
/// - It is not the running child: that one is halted before the first action that this reaches.
/// - The running child is still stopping then, or after it has failed by itself: running.
Status Ticker::visit_rival(const Node& node, std::uint32_t position,
                           const std::function<Status()>& visit_child) {
  const Node& victim = child(node, running_child(node));
  if (!is_running(victim)) {
    return visit_child();
  }
  if (position == victim.position) {
    const Status status = visit_child();
    return status == Status::Failure && wait_if_stopping(victim) ? Status::Running : status;
  }
  const Preemption preemption{*this, victim, preemption_};
  preemption_ = &preemption;
  try {
    const Status status = visit_child();
    // If an action was reached, it has carried out this pre-emption and all the outer ones.
    preemption_ = preemption_ == nullptr ? nullptr : preemption.outer;
    return status;
  } catch (const Postponed& postponed) {
    if (postponed.preemption != &preemption) {
      throw;
    }
    preemption_ = nullptr;
    return Status::Running;
  }
}

Status Ticker::visit_under_preemption(const Node& node) {
  // An observer is not to see the visit of an action that a clean-up may yet postpone.
  const Node& victim = preemption_->victim;
  if (node.has(NodeTraits::Acts) && victim.first_owner != victim.end_owner) {
    carry_out_preemptions();
  }
  try {
    return visit_unfused(node);
  } catch (const Postponed&) {
    // The branch will start afresh, so whatever it has begun without acting is taken back.
    if (is_running(node)) {
      drop(node);
    } else if (node.child_count > 0) {
      drop_children(node);
      clear(node, false);
    }
    if (observer_ != nullptr) {
      observer_->leave(node.id, Status::Running);
    }
    throw;
  }
}

void Ticker::carry_out_preemptions() {
  const Preemption* waits = nullptr;
  for (const Preemption* each = std::exchange(preemption_, nullptr); each != nullptr;
       each = each->outer) {
    each->ticker.drop(each->victim);
    if (each->ticker.is_waiting(each->ticker.program_.node(each->victim.parent))) {
      waits = each;
    }
  }
  if (waits != nullptr) {
    throw Postponed{waits};
  }
}

/// The step of a node that may have to wait for the clean-ups of a child that it has left.
/// - It is waiting, before its step or after it: running.
/// - Otherwise: what its step gives.
Status Ticker::waiting_step(const Node& node) {
  if (!node.has(NodeTraits::WaitsForCleanUps)) {
    return decide(node);
  }
  if (is_waiting(node)) {
    return Status::Running;
  }
  const Status status = decide(node);
  if (status != Status::Running) {
    drop_children(node);
  }
  return is_waiting(node) ? Status::Running : status;
}

bool Ticker::is_waiting(const Node& node) {
  if (node.stopping == none || cells_[node.stopping] == 0) {
    return false;
  }
  cells_[node.stopping] = is_stopping(node) ? 1 : 0;
  return cells_[node.stopping] != 0;
}

/// Makes the parent wait for the clean-ups of a child that has stopped running, if it is of a kind
/// that waits. The mark outlasts a halt of the parent, which may be ticked again before they end.
bool Ticker::wait_if_stopping(const Node& child) {
  if (child.parent == none) {
    return false;
  }
  const Node& parent = program_.node(child.parent);
  if (parent.stopping == none || !parent.has(NodeTraits::WaitsForCleanUps) || !is_stopping(child)) {
    return false;
  }
  cells_[parent.stopping] = 1;
  return true;
}

/// Whether any clean-up in a subtree is unfinished.
bool Ticker::is_stopping(const Node& top) {
  for (std::uint32_t i = top.first_owner; i < top.end_owner; ++i) {
    if (cells_[program_.node(program_.clean_up_owners()[i]).stopping] != 0) {
      return true;
    }
  }
  return host_.leaves.is_stopping(top.id, top.end);
}

/// - Its clean-up is unfinished: running, and the child is not ticked.
/// - Otherwise: the child's status.
Status Ticker::on_halt(const Node& node) {
  if (cells_[node.stopping] != 0 ||
      (!is_running(child(node, guarded_position)) && host_.leaves.is_stopping(node.id, node.end))) {
    return keep_only(node, guarded_position, Status::Running);
  }
  const Node& clean_up = child(node, clean_up_position);
  Status status{};
  try {
    status = visit(child(node, guarded_position));
  } catch (const std::exception&) {
    // The child may have started an action before it threw.
    if (clean_up.shares_bindings && !is_running(child(node, guarded_position))) {
      const std::exception_ptr error = host_.leaves.keep_exception(nullptr);
      host_.bindings.remember_for(clean_up.id);
      std::rethrow_exception(error);
    }
    throw;
  }
  if (status == Status::Running && clean_up.shares_bindings) {
    host_.bindings.remember_for(clean_up.id);
  }
  return keep_only(node, guarded_position, status);
}

/// A for_each leaves no bindings, but a clean-up above it is to see those that it runs with.
void Ticker::set_bindings_aside(const Node& for_each) {
  for (const Node* below = &for_each; root().end_owner != 0 && below->parent != none;) {
    const Node& parent = program_.node(below->parent);
    if (parent.kind == NodeKind::OnHalt) {
      if (below->position == clean_up_position) {
        return;
      }
      if (const Node& clean_up = child(parent, clean_up_position); clean_up.shares_bindings) {
        host_.bindings.set_aside_for(clean_up.id);
      }
    }
    below = &parent;
  }
}

void Ticker::tick_clean_up(const Node& owner) {
  if (owner.kind == NodeKind::CallTree) {
    return in_plan(owner, false, [](Ticker& plan) { plan.tick_clean_ups(); });
  }
  // The halt may itself be a pre-emption, which the clean-up's actions must not set off again.
  const Preemption* const preemption = std::exchange(preemption_, nullptr);
  const Node& clean_up = child(owner, clean_up_position);
  host_.bindings.begin_clean_up(clean_up.id);
  const auto end = [](Bindings* bindings) { bindings->end_clean_up(); };
  const std::unique_ptr<Bindings, decltype(end)> begun(&host_.bindings, end);
  if (visit(clean_up) != Status::Running) {
    cells_[owner.stopping] = 0;
    host_.bindings.forget(owner.id);
  }
  preemption_ = preemption;
}

void Ticker::tick_clean_ups() {
  for (const NodeId id : program_.clean_up_owners()) {
    if (const Node& owner = program_.node(id); cells_[owner.stopping] != 0) {
      tick_clean_up(owner);
    }
  }
}

void Ticker::begin_owed_clean_ups() {
  for (const NodeId id : program_.clean_up_owners()) {
    const Node& owner = program_.node(id);
    if (cells_[owner.stopping] == 0) {
      continue;
    }
    if (owner.kind == NodeKind::CallTree) {
      in_plan(owner, false, [](Ticker& plan) { plan.begin_owed_clean_ups(); });
    } else if (!is_running(child(owner, clean_up_position))) {
      tick_clean_up(owner);
    }
  }
}

/// Halting a clean-up may start another one inside it, which comes earlier in the order.
void Ticker::halt_clean_ups(HaltCause cause) {
  const std::vector<NodeId>& owners = program_.clean_up_owners();
  for (std::size_t i = 0; i < owners.size();) {
    const Node& owner = program_.node(owners[i++]);
    if (cells_[owner.stopping] == 0) {
      continue;
    }
    if (owner.kind == NodeKind::CallTree) {
      in_plan(owner, false, [&](Ticker& plan) { plan.halt_clean_ups(cause); });
    } else {
      halt(child(owner, clean_up_position), cause);
      cells_[owner.stopping] = 0;
      host_.bindings.forget(owner.id);
      i = owner.first_owner;
    }
  }
}

}  // namespace bt
