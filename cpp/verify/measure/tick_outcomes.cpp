#include "verify/measure/tick_outcomes.hpp"

namespace bt::measure {

TickOutcomes::TickOutcomes(Budget& budget, Process& process)
    : process_(process),
      branches_(&budget),
      levels_(&budget),
      points_(&budget),
      open_points_(&budget),
      remembered_(&budget) {}

void TickOutcomes::end(const Path& path, Id state, bool counts) {
  move_to(path);
  latest_ = {branches_.size(), true};
  branches_.push_back({counts ? Branch::To::CountedState : Branch::To::State, state});
}

void TickOutcomes::pass(const Path& path) {
  move_to(path);
  open_points_.push_back(static_cast<Id>(points_.size()));
  points_.push_back({path.size()});
}

void TickOutcomes::join(const Path& path, Id point) {
  move_to(path);
  latest_ = recall(point);
}

Id TickOutcomes::finish() {
  close_levels_from(0);
  join_equal_branches(latest_);
  const Id node = new_node(latest_);
  branches_.clear();
  points_.clear();
  remembered_.clear();
  if (!nodes_by_hash_.empty()) {
    nodes_by_hash_ = {};
  }
  return node;
}

void TickOutcomes::move_to(const Path& path) {
  std::size_t depth = 0;
  while (depth < levels_.size() && levels_[depth].value == path[depth].value) {
    ++depth;
  }
  const auto level_at = [&](std::size_t first) {
    const verify::Choices::Point& point = path[depth];
    return Level{{first, point.is_draw}, point.value, point.is_draw ? point.probability() : 1};
  };
  if (depth < levels_.size()) {
    close_levels_from(depth);
    levels_.push_back(level_at(latest_.first));
    ++depth;
  }
  for (; depth < path.size(); ++depth) {
    levels_.push_back(level_at(branches_.size()));
  }
}

/// Leaves in `latest_` what has been found so far for the decision at this depth.
void TickOutcomes::close_levels_from(std::size_t depth) {
  for (; levels_.size() > depth; levels_.pop_back()) {
    while (!open_points_.empty() && points_[open_points_.back()].depth == levels_.size()) {
      remember(open_points_.back(), latest_);
      open_points_.pop_back();
    }
    const Level& level = levels_.back();
    absorb(latest_, level.outcome.is_draw, level.probability);
    latest_ = level.outcome;
  }
}

/// Makes the last branches fit to stand among those of a draw or of a choice.
void TickOutcomes::absorb(Outcome part, bool is_draw, double probability) {
  if (part.is_draw != is_draw) {
    join_equal_branches(part);
    if (branches_.size() > part.first + 1) {
      const Id node = shared_node(part);
      branches_.resize(part.first);
      branches_.push_back({Branch::To::Node, node});
    }
  }
  for (std::size_t i = part.first; i < branches_.size(); ++i) {
    branches_[i].probability *= probability;
  }
}

/// Adds the branches of a point. They may lead back to points that have been finished since.
TickOutcomes::Outcome TickOutcomes::recall(Id point) {
  const Point& known = points_[point];
  const Outcome outcome{branches_.size(), known.outcome.is_draw};
  if (!known.is_finished) {
    branches_.push_back({Branch::To::Point, point});
  }
  for (std::size_t i = 0; i < known.size; ++i) {
    const Branch branch = remembered_[known.outcome.first + i];
    if (branch.to == Branch::To::Point) {
      absorb(recall(branch.target), outcome.is_draw, branch.probability);
    } else {
      branches_.push_back(branch);
    }
  }
  return outcome;
}

void TickOutcomes::remember(Id point, Outcome outcome) {
  // To come back to the point is to try again, so the other branches share that probability.
  const auto first = [&] { return branches_.begin() + static_cast<std::ptrdiff_t>(outcome.first); };
  const auto loops = std::remove_if(first(), branches_.end(), [&](const Branch& branch) {
    return branch.to == Branch::To::Point && branch.target == point;
  });
  if (loops == first()) {
    throw EndlessTick();
  }
  if (loops != branches_.end() && outcome.is_draw) {
    double total = 0;
    std::for_each(first(), loops, [&](const Branch& branch) { total += branch.probability; });
    std::for_each(first(), loops, [&](Branch& branch) { branch.probability /= total; });
  }
  branches_.erase(loops, branches_.end());
  join_equal_branches(outcome);
  points_[point] = {
      0, true, {remembered_.size(), outcome.is_draw}, branches_.size() - outcome.first};
  remembered_.insert(remembered_.end(), first(), branches_.end());
}

void TickOutcomes::join_equal_branches(Outcome outcome) {
  const auto first = branches_.begin() + static_cast<std::ptrdiff_t>(outcome.first);
  std::sort(first, branches_.end(),
            [](const Branch& a, const Branch& b) { return a.place() < b.place(); });
  auto last = first;
  for (auto branch = first + 1; branch != branches_.end(); ++branch) {
    if (branch->place() != last->place()) {
      *++last = *branch;
    } else if (outcome.is_draw) {
      last->probability += branch->probability;
    }
  }
  branches_.erase(last + 1, branches_.end());
  if (last == first) {
    first->probability = 1;
  }
}

/// Equal outcomes get one node, so that a choice which makes no difference disappears.
Id TickOutcomes::shared_node(Outcome outcome) {
  const auto first = branches_.begin() + static_cast<std::ptrdiff_t>(outcome.first);
  Word hash = 0;
  for (auto branch = first; branch != branches_.end(); ++branch) {
    hash =
        (hash ^ branch->place() ^ std::hash<double>{}(branch->probability)) * 0x9E3779B97F4A7C15U;
  }
  const auto is_same = [&](const Branch& branch, Process::Arc arc) {
    return arc.target == branch.target && process_.step(arc) == step_of(branch);
  };
  const auto [known, is_new] = nodes_by_hash_.try_emplace(hash, Process::missed);
  const Span<Process::Arc> arcs = process_.arcs(known->second);
  if (is_new || process_.is_choice(known->second) == outcome.is_draw ||
      !std::equal(first, branches_.end(), arcs.begin(), arcs.end(), is_same)) {
    known->second = new_node(outcome);
  }
  return known->second;
}

Id TickOutcomes::new_node(Outcome outcome) {
  for (std::size_t i = outcome.first; i < branches_.size(); ++i) {
    process_.add_arc(branches_[i].target, step_of(branches_[i]));
  }
  return process_.add_node(outcome.is_draw ? Process::Kind::Draw : Process::Kind::Choice);
}

Step TickOutcomes::step_of(const Branch& branch) {
  if (branch.to == Branch::To::Point) {
    throw EndlessTick();
  }
  return {branch.probability, branch.to != Branch::To::Node, branch.to == Branch::To::CountedState};
}

}  // namespace bt::measure
