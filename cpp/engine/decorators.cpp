// How the nodes with one child decide their status.

#include "engine/ticker.hpp"

namespace bt {

/// A repeat goes on after a success, and a retry after a failure.
/// - The child gives `go_on` in the last round: so does the node.
/// - It does so earlier: the next round starts at once, or at the pace `per_tick` in the next tick.
/// - It gives any other status: so does the node, and while it runs it keeps its count.
Status Ticker::loop(const Node& node, Status go_on) {
  if (node.limit == NodeSpec::forever) {
    const Status status = visit(child(node));
    return status == go_on ? Status::Running : status;
  }
  read_limit(node);
  const Cell limit = node.limit_in(cells_);
  const Rounds rounds(host_.bindings);
  Cell count = node.count == none ? 0 : cells_[node.count];
  Status status = go_on;
  while (count < limit && (status = visit(child(node))) == go_on && ++count < limit) {
    if (node.per_tick) {
      status = Status::Running;
      break;
    }
    host_.bindings.next_round();
    poll_now_and_then();
  }
  if (status == Status::Running && node.count != none) {
    cells_[node.count] = count;
  }
  return status;
}

/// - The latch is set: the status that it holds, and the child is not ticked.
/// - Otherwise: the child's status, which sets the latch if the mode names it.
Status Ticker::one_shot(const Node& node) {
  if (cells_[node.latch] != 0) {
    if (node.keeps_bindings) {
      host_.bindings.recall(node.id, node.id, none);
    }
    return static_cast<Status>(cells_[node.latch] - 1);
  }
  const Status status =
      visit_remembered(node, child(node), node.latches[static_cast<std::size_t>(Status::Success)],
                       node.latches[static_cast<std::size_t>(Status::Failure)]);
  if (status != Status::Running && node.latches[static_cast<std::size_t>(status)]) {
    cells_[node.latch] = 1 + static_cast<Cell>(status);
  }
  return status;
}

/// Ticks the child first, so a child that finishes when time is up gives its own status.
/// - The child runs and time is up: failure.
/// - Otherwise: the child's status.
Status Ticker::timeout(const Node& node) {
  read_limit(node);
  const Status status = visit(child(node));
  return status == Status::Running && time_is_up(node) ? Status::Failure : status;
}

/// - Time is not up: running, and the child is not ticked.
/// - From then on: the child's status.
Status Ticker::delay(const Node& node) {
  read_limit(node);
  if (cells_[node.latch] == 0) {
    if (!time_is_up(node)) {
      return Status::Running;
    }
    cells_[node.latch] = 1;
  }
  return visit(child(node));
}

/// - The child succeeded less than the duration ago: failure, and the child is not ticked.
/// - Otherwise: the child's status.
Status Ticker::cooldown(const Node& node) {
  if (cells_[node.latch] != 0) {
    if (!host_.clock.expired(node.id, cells_[node.timer], node.limit_in(cells_))) {
      return Status::Failure;
    }
    cells_[node.latch] = cells_[node.timer] = 0;
  }
  read_limit(node);
  const Status status = visit(child(node));
  if (status == Status::Success && node.limit_in(cells_) > 0) {
    cells_[node.latch] = 1;
    cells_[node.timer] = host_.clock.now();
  }
  return status;
}

/// The timer starts on the tick that finds the node idle.
bool Ticker::time_is_up(const Node& node) {
  if (is_running(node) && node.limit_in(cells_) > 0) {
    return host_.clock.expired(node.id, cells_[node.timer], node.limit_in(cells_));
  }
  cells_[node.timer] = host_.clock.now();
  return node.limit_in(cells_) == 0;
}

/// Takes the first solution.
/// - There is none: failure.
/// - It is another than the child last ran under: the child starts afresh, once it has stopped.
/// - Then, or otherwise: the child's status.
Status Ticker::with(const Node& node) {
  Solutions::Found found{};
  {
    const auto solutions = host_.leaves.solutions(node.id, false);
    found = solutions->next();
    solutions->stop();
  }
  if (found == Solutions::Found::None) {
    return Status::Failure;
  }
  if (found == Solutions::Found::Other) {
    start_afresh(child(node));
  }
  if (is_waiting(node)) {
    return Status::Running;
  }
  return visit(child(node));
}

/// A for_each goes on after a success, and a for_some after a failure. The child starts afresh
/// under each new solution.
/// - The child gives the status `go_on`: the next solution is taken.
/// - It gives any other status: so does the node.
/// - No solution is left: the node gives `go_on`.
Status Ticker::over_solutions(const Node& node, Status go_on) {
  const auto solutions = host_.leaves.solutions(node.id, is_running(node));
  for (Solutions::Found found{}; (found = solutions->next()) != Solutions::Found::None;) {
    if (found == Solutions::Found::Other) {
      start_afresh(child(node));
    }
    if (const Status status = visit(child(node)); status != go_on) {
      if (status == Status::Running && node.kind == NodeKind::ForEach) {
        set_bindings_aside(node);
      }
      solutions->stop();
      return status;
    }
    poll_now_and_then();
  }
  return go_on;
}

}  // namespace bt
