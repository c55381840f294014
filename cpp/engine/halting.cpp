// The halting rules, for every kind of node: a node that is not running has no running descendant,
// and an action that ran is either finished or halted, once.

#include "engine/ticker.hpp"

#include <utility>

namespace bt {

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
    drop_children(node);
    clear(node, true);
  } else if (!is_running(node)) {
    cells_[node.running] = 1;
  }
}

void Ticker::halt(const Node& node, HaltCause cause) {
  if (is_running(node)) {
    halt_children(node, cause);
    if (const Command answer = cut_short(node, cause); answer.kind == Command::Kind::TickChild) {
      tick_after_halt(node, answer);
    }
  }
}

/// A custom node may answer a halt by having a child ticked once, and is then told again.
void Ticker::tick_after_halt(const Node& custom, Command answer) {
  // This halt may itself be a preemption, which the child's actions must not set off again.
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
  if (!node.has(NodeTraits::RunsOneChild)) {
    for (std::uint32_t i = 0; i < node.child_count; ++i) {
      halt(child(node, i), cause);
    }
  } else if (const std::uint32_t position = running_child(node); position != none) {
    halt(child(node, position), cause);
  }
}

/// Returns the answer of a custom node, and Hold for any other.
Command Ticker::cut_short(const Node& node, HaltCause cause) {
  Command answer{Command::Kind::Hold};
  if (!is_running(node)) {
    clear(node, false);
    return answer;
  }
  if (observer_ != nullptr) {
    observer_->halt(node.id, cause);
  }
  // Cleared first, so that a hook that throws is not called again.
  clear(node, false);
  if (node.kind == NodeKind::Action) {
    host_.leaves.halt_action(node.id);
  } else if (node.kind == NodeKind::Custom) {
    answer = host_.leaves.step(node.id, {Event::Kind::Halt});
  }
  if (observer_ != nullptr) {
    observer_->after_halt(node.id);
  }
  return answer;
}

void Ticker::clear(const Node& node, bool finished) {
  const auto reset = [&](CellIndex cell) {
    if (cell != none) {
      cells_[cell] = 0;
    }
  };
  reset(node.running);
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
    }
  }
  if (node.keeps_bindings) {
    host_.bindings.forget(node.id);
  }
}

/// In the middle of a tick a running action may hang under parents that do not know it yet, so
/// this goes through every node instead of following the running ones. It ticks nothing, so no
/// custom node gets to clean up.
void Ticker::halt_all_and_rethrow() {
  if (!std::current_exception()) {
    throw;  // The thread is exiting, and nothing may be called on it any more.
  }
  std::exception_ptr error = host_.leaves.keep_exception(nullptr);
  preemption_ = nullptr;
  Observer* const observer = observer_;
  for (const NodeId id : program_.halting_order()) {
    do {
      try {
        cut_short(program_.node(id), {HaltCause::Kind::Exception});
      } catch (...) {
        if (!std::current_exception()) {
          throw;
        }
        error = host_.leaves.keep_exception(error);
        observer_ = nullptr;  // If it was the observer that threw, the halt is still to be made.
      }
    } while (is_running(program_.node(id)));
    observer_ = observer;
  }
  std::rethrow_exception(error);
}

}  // namespace bt
