// How the nodes with several children decide their status.

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/ticker.hpp"

namespace bt {
namespace {

Cell done_as(Status status) { return 1 + static_cast<Cell>(status); }

}  // namespace

/// A sequence goes on after a success, and a selector after a failure.
/// - A child gives the status `go_on`: the next child is ticked.
/// - A child gives any other status: so does the node.
/// - No child is left: the node gives `go_on`.
Status Ticker::chain(const Node& node, Status go_on, std::uint32_t first) {
  for (std::uint32_t i = first; i < node.child_count; ++i) {
    std::optional<Status> status;
    if (child(node, i).guard_run != 0 && observer_ == nullptr) {
      status = visit_guard_run(node, i);
    }
    if (!status) {
      status = preempting(node, i, [&] {
        return visit_remembered(node, child(node, i), go_on == Status::Success,
                                go_on == Status::Failure);
      });
    }
    if (status != go_on) {
      if (node.resume != none) {
        cells_[node.resume] = i;
      }
      return keep_only(node, i, *status);
    }
  }
  return go_on;
}

std::uint32_t Ticker::resume_position(const Node& node) {
  std::uint32_t position = 0;
  if (node.memory != Memory::None) {
    position = static_cast<std::uint32_t>(
        node.resume != none ? cells_[node.resume] : std::max<Cell>(cells_[node.running] - 1, 0));
    if (node.keeps_bindings) {
      host_.bindings.recall(node.id, node.id, child(node, position).id);
    }
  }
  return observer_ == nullptr ? position : observer_->first_child(node.id, position);
}

/// Has the guards of the branches from `position` on asked in one call, and ticks the rest of the
/// branch whose guard holds. Moves `position` to the last branch that was tried, and returns its
/// status. Returns nothing if the leaves decline.
std::optional<Status> Ticker::visit_guard_run(const Node& selector, std::uint32_t& position) {
  const Node& first = child(selector, position);
  // If the running child's guard fails, it must be halted before the next guard is asked.
  const std::uint32_t running = running_child(selector);
  const bool stops_early = running >= position && running - position < first.guard_run;
  const std::uint32_t count = stops_early ? running - position + 1 : first.guard_run;

  const std::optional<GuardAnswer> answer = host_.leaves.ask_guards(first.id, count);
  if (!answer) {
    return std::nullopt;
  }
  position += std::min(answer->failed, count - 1);
  const Node& branch = child(selector, position);
  return preempting(selector, position, [&] {
    return settled(branch, answer->failed == count ? Status::Failure
                                                   : continue_after_guard(branch, answer->action));
  });
}

/// The branch is the guard itself, or a sequence that opens with it.
Status Ticker::continue_after_guard(const Node& branch, std::optional<Status> action) {
  if (action && settled(child(branch, 1), *action) != Status::Success) {
    return keep_only(branch, 1, *action);
  }
  return chain(branch, Status::Success, action ? 2 : 1);
}

/// Visits a child that later ticks will skip if it ends with one of the given statuses.
Status Ticker::visit_remembered(const Node& parent, const Node& node, bool on_success,
                                bool on_failure) {
  if (!parent.keeps_bindings || !node.shares_bindings) {
    return visit(node);
  }
  host_.bindings.watch(node.id);
  const Status status = visit(node);
  host_.bindings.stop_watching(node.id, (status == Status::Success && on_success) ||
                                            (status == Status::Failure && on_failure));
  return status;
}

/// Ticks every child, except those that its memory has as finished, and then counts.
/// - The failures reach their quorum: failure.
/// - Otherwise the successes reach theirs: success.
/// - Otherwise: running if a child runs, and else failure.
Status Ticker::parallel(const Node& node) {
  std::array<std::uint32_t, 3> tally{};
  for (std::uint32_t i = 0; i < node.child_count; ++i) {
    const Node& branch = child(node, i);
    if (branch.done != none && cells_[branch.done] != 0) {
      ++tally[static_cast<std::size_t>(cells_[branch.done] - 1)];
      if (branch.shares_bindings) {
        host_.bindings.recall(node.id, branch.id, branch.id + 1);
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

/// Ticks the test.
/// - It runs: so does the node, and neither branch does.
/// - It succeeds or fails: the other branch is halted, and then the node gives this one's status.
Status Ticker::if_then_else(const Node& node) {
  const Status test = visit(child(node, 0));
  if (test == Status::Running) {
    return keep_only(node, 0, test);
  }
  const std::uint32_t branch = test == Status::Success ? 1 : 2;
  if (running_child(node) != branch) {
    drop_children(node);
  }
  return keep_only(node, branch, visit(child(node, branch)));
}

/// Ticks the running child, or else one drawn from those that it has not tried.
/// - The child fails: another is drawn.
/// - It succeeds or runs: so does the node.
/// - No child is left: failure.
Status Ticker::random_selector(const Node& node) {
  if (node.keeps_bindings) {
    host_.bindings.recall(node.id, node.id, none);
  }
  if (!is_running(node)) {
    read_weights(node);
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
  const auto weight = [&](std::uint32_t position) {
    const Node& branch = child(node, position);
    return branch.weight_cell == none ? branch.weight : to_real(cells_[branch.weight_cell]);
  };
  const auto is_candidate = [&](std::uint32_t position) {
    return weight(position) > 0 && cells_[child(node, position).done] == 0;
  };
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < node.child_count; ++i) {
    if (is_candidate(i)) {
      workspace_.reals[count++] = weight(i);
    }
  }
  if (count == 0) {
    return none;
  }
  std::size_t drawn = host_.chance.choose_weighted(workspace_.reals.data(), count,
                                                   agents_cells_[program_.code().generator]);
  std::uint32_t position = 0;
  while (!is_candidate(position) || drawn-- > 0) {
    ++position;
  }
  return position;
}

/// A selector over the children that have a score in this tick, the best first.
Status Ticker::utility_selector(const Node& node, std::vector<std::uint32_t> ranking) {
  for (auto best = ranking.begin(); best != ranking.end(); ++best) {
    const auto left = static_cast<std::uint32_t>(ranking.end() - best);
    const auto next = best + (node.has(NodeTraits::CallsHook) ? host_.leaves.next_ranked(left) : 0);
    if (next == ranking.end()) {
      break;
    }
    const std::uint32_t position = std::exchange(*next, *best);
    const Status status = preempting(node, position, [&] { return visit(child(node, position)); });
    if (status != Status::Failure) {
      return keep_only(node, position, status);
    }
  }
  return Status::Failure;
}

/// Highest first, and ties from the left.
std::vector<std::uint32_t> Ticker::rank_by_expressions(const Node& node) {
  std::vector<double> scores(node.child_count);
  for (std::uint32_t i = 0; i < node.child_count; ++i) {
    scores[i] = to_real(machine_.run(child(node, i).weight_routine));
  }
  std::vector<std::uint32_t> ranking(node.child_count);
  std::iota(ranking.begin(), ranking.end(), 0);
  std::stable_sort(ranking.begin(), ranking.end(),
                   [&](std::uint32_t a, std::uint32_t b) { return scores[a] > scores[b]; });
  return ranking;
}

/// Tells the user's step what has happened, and does as it commands.
/// - Tick or halt a child: the step is then told the outcome.
/// - Return a status: for running, the children that this tick has not ticked are halted.
/// - Hold: running, and the children stay as they are.
Status Ticker::custom(const Node& node) {
  // Running from its first step on, so that it hears of the halt if an exception ends the tick.
  cells_[node.running] = 1;
  const Rounds rounds(host_.bindings);
  std::uint64_t round = 1;
  std::vector<std::uint64_t> ticked_in_round(node.child_count, 0);

  Command command = host_.leaves.step(node.id, {Event::Kind::Tick});
  while (command.kind == Command::Kind::TickChild || command.kind == Command::Kind::HaltChild) {
    Event event{Event::Kind::ChildHalted, command.child};
    if (command.kind == Command::Kind::HaltChild) {
      drop(child(node, command.child));
    } else {
      if (ticked_in_round[command.child] == round) {
        host_.bindings.next_round();
        ++round;
      }
      ticked_in_round[command.child] = round;
      event = {Event::Kind::ChildReturned, command.child, visit(child(node, command.child))};
    }
    poll_now_and_then();
    command = host_.leaves.step(node.id, event);
  }
  if (command.kind == Command::Kind::Return && command.status == Status::Running) {
    for (std::uint32_t i = 0; i < node.child_count; ++i) {
      if (ticked_in_round[i] == 0) {
        drop(child(node, i));
      }
    }
  }
  return command.status;
}

}  // namespace bt
