// How the nodes with one child decide their status.

#include "engine/ticker.hpp"

namespace bt {

/// A repeat goes on after a success, and a retry after a failure.
Status Ticker::loop(const Node& node, Status go_on) {
  if (node.limit == NodeSpec::forever) {
    const Status status = visit(child(node));
    return status == go_on ? Status::Running : status;
  }
  const Rounds rounds(world_);
  Cell count = node.count == none ? 0 : cells_[node.count];
  Status status = go_on;
  while (count < node.limit && (status = visit(child(node))) == go_on && ++count < node.limit) {
    if (node.per_tick) {
      status = Status::Running;
      break;
    }
    world_.next_round();
    poll_now_and_then();
  }
  if (status == Status::Running && node.count != none) {
    cells_[node.count] = count;
  }
  return status;
}

Status Ticker::one_shot(const Node& node) {
  if (cells_[node.latch] != 0) {
    if (node.keeps_bindings) {
      world_.recall_bindings(node.id, node.id, none);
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

Status Ticker::timeout(const Node& node) {
  const Status status = visit(child(node));
  return status == Status::Running && time_is_up(node) ? Status::Failure : status;
}

Status Ticker::delay(const Node& node) {
  if (cells_[node.latch] == 0) {
    if (!time_is_up(node)) {
      return Status::Running;
    }
    cells_[node.latch] = 1;
  }
  return visit(child(node));
}

Status Ticker::cooldown(const Node& node) {
  if (cells_[node.latch] != 0) {
    if (!world_.expired(cells_[node.timer], node.limit)) {
      return Status::Failure;
    }
    cells_[node.latch] = cells_[node.timer] = 0;
  }
  const Status status = visit(child(node));
  if (status == Status::Success && node.limit > 0) {
    cells_[node.latch] = 1;
    cells_[node.timer] = world_.now();
  }
  return status;
}

/// The timer starts on the tick that finds the node idle.
bool Ticker::time_is_up(const Node& node) {
  if (is_running(node) && node.limit > 0) {
    return world_.expired(cells_[node.timer], node.limit);
  }
  cells_[node.timer] = world_.now();
  return node.limit == 0;
}

}  // namespace bt
