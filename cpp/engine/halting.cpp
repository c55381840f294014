// The halting rules, for every kind of node: a node that is not running has no running descendant,
// and an action that ran is either finished or halted, once.

#include "engine/ticker.hpp"

#include <utility>

namespace bt {

/// Ends the tick of a one-at-a-time node whose child at `position` gave the deciding `status`.
Status Ticker::keep_only(const Node& node, std::uint32_t position, Status status) {
  if (status == Status::Running) {
    if (running_child(node) != position) {
      halt_children(node);
    }
    cells_[node.running] = position + 1;
  }
  return status;
}

void Ticker::settle(const Node& node, Status status) {
  if (status != Status::Running) {
    halt_children(node);
    clear(node, true);
  } else if (!is_running(node)) {
    cells_[node.running] = 1;
  }
}

void Ticker::halt(const Node& node) {
  if (is_running(node)) {
    halt_children(node);
    if (const Command answer = cut_short(node); answer.kind == Command::Kind::TickChild) {
      clean_up(node, answer);
    }
  }
}

/// A custom node may answer a halt by having a child ticked once, and is then told again.
void Ticker::clean_up(const Node& node, Command answer) {
  // This halt may itself be a preemption, which the child's actions must not set off again.
  const Preemption* const preemption = std::exchange(preemption_, nullptr);
  const NodeId proven_guard = std::exchange(proven_guard_, none);
  const Rounds rounds(world_);
  while (answer.kind == Command::Kind::TickChild) {
    visit(child(node, answer.child));
    halt(child(node, answer.child));
    world_.next_round();  // a halt binds nothing
    poll_now_and_then();
    answer = world_.step(node.id, {Event::Kind::Halt});
  }
  preemption_ = preemption;
  proven_guard_ = proven_guard;
}

void Ticker::halt_children(const Node& node) {
  if (!node.runs_one_child()) {
    for (std::uint32_t i = 0; i < node.child_count; ++i) {
      halt(child(node, i));
    }
  } else if (const std::uint32_t position = running_child(node); position != none) {
    halt(child(node, position));
  }
}

/// Returns the answer of a custom node, and Hold for any other.
Command Ticker::cut_short(const Node& node) {
  const bool was_running = is_running(node);
  // Cleared first, so that a hook that throws is not called again.
  clear(node, false);
  if (!was_running) {
    return {Command::Kind::Hold};
  }
  if (observer_ != nullptr) {
    observer_->halt(node.id);
  }
  if (node.kind == NodeKind::Action) {
    world_.halt_action(node.id);
  } else if (node.kind == NodeKind::Custom) {
    return world_.step(node.id, {Event::Kind::Halt});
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
  const bool only_reset_clears = node.kind == NodeKind::OneShot || node.kind == NodeKind::Cooldown;
  if (only_reset_clears || (node.memory == Memory::True && !finished)) {
    return;
  }
  reset(node.resume);
  reset(node.count);
  reset(node.timer);
  reset(node.latch);
  if (node.kind == NodeKind::Parallel || node.kind == NodeKind::RandomSelector) {
    for (std::uint32_t i = 0; i < node.child_count; ++i) {
      reset(child(node, i).done);
    }
  }
  if (node.keeps_bindings) {
    world_.forget_bindings(node.id);
  }
}

/// In the middle of a tick a running action may hang under parents that do not know it yet, so
/// this goes through every node instead of following the running ones. It ticks nothing, so no
/// custom node gets to clean up.
void Ticker::halt_all_and_rethrow() {
  std::exception_ptr error = std::current_exception();
  preemption_ = nullptr;
  proven_guard_ = none;
  for (const NodeId id : program_.halting_order()) {
    try {
      cut_short(program_.node(id));
    } catch (const std::exception& later) {
      if (world_.supersedes(later)) {
        error = std::current_exception();
      }
    }
  }
  std::rethrow_exception(error);
}

}  // namespace bt
