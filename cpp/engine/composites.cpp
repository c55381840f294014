// How the nodes with several children decide their status.

#include <utility>

#include "engine/ticker.hpp"

namespace bt {
namespace {

Cell done_as(Status status) { return 1 + static_cast<Cell>(status); }

}  // namespace

/// A sequence goes on after a success, and a selector after a failure.
Status Ticker::chain(const Node& node, Status go_on) {
  for (std::uint32_t i = resume_position(node); i < node.child_count; ++i) {
    if (child(node, i).guard_run != 0 && batch_guards_) {
      i = skip_failing_guards(node, i);
      if (proven_guard_ == none) {
        continue;
      }
    }
    const Status status = visit_link(node, i, go_on);
    if (status != go_on) {
      if (node.resume != none) {
        cells_[node.resume] = i;
      }
      return keep_only(node, i, status);
    }
  }
  return go_on;
}

std::uint32_t Ticker::resume_position(const Node& node) {
  if (node.memory == Memory::None) {
    return 0;
  }
  const auto position = static_cast<std::uint32_t>(
      node.resume != none ? cells_[node.resume] : std::max<Cell>(cells_[node.running] - 1, 0));
  if (node.keeps_bindings) {
    world_.recall_bindings(node.id, node.id, child(node, position).id);
  }
  return position;
}

/// Asks a run of guards in one call. Returns the position of the child whose guard holds, which is
/// then the proven guard, or else that of the last child asked.
std::uint32_t Ticker::skip_failing_guards(const Node& selector, std::uint32_t position) {
  const Node& first = child(selector, position);
  // If the running child's guard fails, it must be halted before the next guard is asked.
  const std::uint32_t running = running_child(selector);
  const bool stops_early = running >= position && running - position < first.guard_run;
  const std::uint32_t count = stops_early ? running - position + 1 : first.guard_run;

  const std::uint32_t failed = world_.first_guard(first.id, count);
  if (failed < count) {
    proven_guard_ = child(selector, position + failed).guard;
    return position + failed;
  }
  if (stops_early) {
    halt(child(selector, running));
  }
  return position + count - 1;
}

Status Ticker::visit_link(const Node& node, std::uint32_t position, Status go_on) {
  const Node& link = child(node, position);
  if (node.kind != NodeKind::PreemptiveSelector || !is_running(node) ||
      position >= running_child(node)) {
    return visit_remembered(node, link, go_on == Status::Success, go_on == Status::Failure);
  }
  const Preemption preemption{&child(node, running_child(node)), preemption_};
  preemption_ = &preemption;
  const Status status = visit(link);
  // If an action was reached, it has carried out this pre-emption and all the outer ones.
  preemption_ = preemption_ == nullptr ? nullptr : preemption.outer;
  return status;
}

/// Visits a child that later ticks will skip if it ends with one of the given statuses.
Status Ticker::visit_remembered(const Node& parent, const Node& node, bool on_success,
                                bool on_failure) {
  if (!parent.keeps_bindings || !node.shares_bindings) {
    return visit(node);
  }
  world_.watch_bindings(node.id);
  const Status status = visit(node);
  world_.stop_watching(node.id, (status == Status::Success && on_success) ||
                                    (status == Status::Failure && on_failure));
  return status;
}

Status Ticker::parallel(const Node& node) {
  std::array<std::uint32_t, 3> tally{};
  for (std::uint32_t i = 0; i < node.child_count; ++i) {
    const Node& branch = child(node, i);
    if (branch.done != none && cells_[branch.done] != 0) {
      ++tally[static_cast<std::size_t>(cells_[branch.done] - 1)];
      if (branch.shares_bindings) {
        world_.recall_bindings(node.id, branch.id, branch.id + 1);
      }
      continue;
    }
    const Status status = visit_remembered(node, branch, true, true);
    ++tally[static_cast<std::size_t>(status)];
    if (branch.done != none && status != Status::Running) {
      cells_[branch.done] = done_as(status);
    }
  }
  const auto [succeeded, failed, running] = tally;
  if (failed >= node.failure_quorum) {
    return Status::Failure;
  }
  if (succeeded >= node.success_quorum) {
    return Status::Success;
  }
  return running > 0 ? Status::Running : Status::Failure;
}

Status Ticker::if_then_else(const Node& node) {
  const Status test = visit(child(node, 0));
  if (test == Status::Running) {
    return keep_only(node, 0, test);
  }
  const std::uint32_t branch = test == Status::Success ? 1 : 2;
  if (running_child(node) != branch) {
    halt_children(node);
  }
  return keep_only(node, branch, visit(child(node, branch)));
}

Status Ticker::random_selector(const Node& node) {
  if (node.keeps_bindings) {
    world_.recall_bindings(node.id, node.id, none);
  }
  std::uint32_t position = is_running(node) ? running_child(node) : draw_untried(node);
  for (; position != none; position = draw_untried(node)) {
    const Status status = visit_remembered(node, child(node, position), false, true);
    if (status != Status::Failure) {
      return keep_only(node, position, status);
    }
    cells_[child(node, position).done] = done_as(status);
    poll_now_and_then();
  }
  return Status::Failure;
}

std::uint32_t Ticker::draw_untried(const Node& node) {
  const auto is_candidate = [&](std::uint32_t position) {
    return child(node, position).weight > 0 && cells_[child(node, position).done] == 0;
  };
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < node.child_count; ++i) {
    if (is_candidate(i)) {
      workspace_.reals[count++] = child(node, i).weight;
    }
  }
  if (count == 0) {
    return none;
  }
  std::size_t drawn =
      world_.choose_weighted(workspace_.reals.data(), count, cells_[program_.code().generator]);
  std::uint32_t position = 0;
  while (!is_candidate(position) || drawn-- > 0) {
    ++position;
  }
  return position;
}

Status Ticker::utility_selector(const Node& node) {
  std::vector<std::uint32_t> ranking = world_.rank(node.id);
  for (auto best = ranking.begin(); best != ranking.end(); ++best) {
    const auto next = best + world_.next_ranked(static_cast<std::uint32_t>(ranking.end() - best));
    if (next == ranking.end()) {
      break;
    }
    const std::uint32_t position = std::exchange(*next, *best);
    const Status status = visit(child(node, position));
    if (status != Status::Failure) {
      return keep_only(node, position, status);
    }
  }
  return Status::Failure;
}

Status Ticker::custom(const Node& node) {
  // Running from its first step on, so that it hears of the halt if an exception ends the tick.
  cells_[node.running] = 1;
  const Rounds rounds(world_);
  std::uint64_t round = 1;
  std::vector<std::uint64_t> ticked_in_round(node.child_count, 0);

  Command command = world_.step(node.id, {Event::Kind::Tick});
  while (command.kind == Command::Kind::TickChild || command.kind == Command::Kind::HaltChild) {
    Event event{Event::Kind::ChildHalted, command.child};
    if (command.kind == Command::Kind::HaltChild) {
      halt(child(node, command.child));
    } else {
      if (ticked_in_round[command.child] == round) {
        world_.next_round();
        ++round;
      }
      ticked_in_round[command.child] = round;
      event = {Event::Kind::ChildReturned, command.child, visit(child(node, command.child))};
    }
    poll_now_and_then();
    command = world_.step(node.id, event);
  }
  if (command.kind == Command::Kind::Return && command.status == Status::Running) {
    for (std::uint32_t i = 0; i < node.child_count; ++i) {
      if (ticked_in_round[i] == 0) {
        halt(child(node, i));
      }
    }
  }
  return command.status;
}

}  // namespace bt
