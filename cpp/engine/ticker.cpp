// A whole tick, and the life cycle that every node shares.

#include "engine/ticker.hpp"

#include <stdexcept>

namespace bt {

void Ticker::enter(Cell* cells) {
  cells_ = cells;
  machine_.set_state(cells);
}

void Ticker::initialise(Cell* cells, Cell generator) {
  enter(cells);
  std::fill_n(cells, program_.cell_count(), 0);
  if (program_.draws()) {
    cells[program_.code().generator] = generator;
  }
  run_if_any(program_.initialisation());
}

Status Ticker::tick(Cell* cells) {
  enter(cells);
  try {
    const Status status = run_root();
    run_if_any(program_.environment_update());
    return status;
  } catch (...) {
    halt_all_and_rethrow();
  }
}

Status Ticker::tick_tree(Cell* cells) {
  enter(cells);
  try {
    return run_root();
  } catch (...) {
    halt_all_and_rethrow();
  }
}

void Ticker::update_environment(Cell* cells) {
  enter(cells);
  try {
    run_if_any(program_.environment_update());
  } catch (...) {
    halt_all_and_rethrow();
  }
}

void Ticker::halt(Cell* cells) {
  enter(cells);
  try {
    halt(program_.node(Program::root), {HaltCause::Kind::Requested});
  } catch (...) {
    halt_all_and_rethrow();
  }
}

Status Ticker::run_root() {
  run_if_any(program_.transient_reset());
  return visit(program_.node(Program::root));
}

void Ticker::run_if_any(Address routine) {
  if (routine != none) {
    machine_.run(routine);
  }
}

Status Ticker::visit(const Node& node) {
  if (node.fused != none && observer_ == nullptr && preemption_ == nullptr) {
    return static_cast<Status>(machine_.run(node.fused));
  }
  return visit_unfused(node);
}

Status Ticker::visit_unfused(const Node& node) {
  if (observer_ != nullptr) {
    observer_->enter(node.id);
  }
  const Status status = settled(node, decide(node));
  if (observer_ != nullptr) {
    observer_->leave(node.id, status);
  }
  return status;
}

Status Ticker::decide(const Node& node) {
  switch (node.kind) {
    case NodeKind::Condition: return succeed_if(host_.leaves.condition(node.id));
    case NodeKind::Check: return succeed_if(machine_.run(node.routine) != 0);
    case NodeKind::Action:
    case NodeKind::Update: return act(node);
    case NodeKind::Wait: return time_is_up(node) ? Status::Success : Status::Running;
    case NodeKind::Sequence: return chain(node, Status::Success, resume_position(node));
    case NodeKind::Selector:
    case NodeKind::PreemptiveSelector: return chain(node, Status::Failure, resume_position(node));
    case NodeKind::RandomSelector: return random_selector(node);
    case NodeKind::UtilitySelector: return utility_selector(node);
    case NodeKind::Parallel: return parallel(node);
    case NodeKind::IfThenElse: return if_then_else(node);
    case NodeKind::Remap: return node.remap[static_cast<std::size_t>(visit(child(node)))];
    case NodeKind::Repeat: return loop(node, Status::Success);
    case NodeKind::Retry: return loop(node, Status::Failure);
    case NodeKind::OneShot: return one_shot(node);
    case NodeKind::Timeout: return timeout(node);
    case NodeKind::Delay: return delay(node);
    case NodeKind::Cooldown: return cooldown(node);
    case NodeKind::Custom: return custom(node);
  }
  throw std::logic_error("unknown node kind");
}

/// An action or an update gives the status of its hook or its expression.
Status Ticker::act(const Node& leaf) {
  for (; preemption_ != nullptr; preemption_ = preemption_->outer) {
    drop(*preemption_->victim);
  }
  return leaf.kind == NodeKind::Action ? host_.leaves.action(leaf.id, !is_running(leaf))
                                       : static_cast<Status>(machine_.run(leaf.routine));
}

void Ticker::poll_now_and_then() {
  constexpr unsigned rounds_between_polls = 32;
  if (++rounds_since_poll_ % rounds_between_polls == 0) {
    host_.clock.poll();
  }
}

}  // namespace bt
