#include "logic/cycles.hpp"

#include <algorithm>

namespace bt::logic {
namespace {

constexpr Id unseen = 0;
constexpr Id finished = no_id;

bool leaves_unmet(const Unmet& unmet, Id what) {
  return std::binary_search(unmet.begin(), unmet.end(), what);
}

void keep_common(std::vector<Id>& owed, const Unmet& unmet) {
  const auto is_met = [&](Id what) { return !leaves_unmet(unmet, what); };
  owed.erase(std::remove_if(owed.begin(), owed.end(), is_met), owed.end());
}

}  // namespace

FairCycles::FairCycles(Budget& budget, const Graph& graph, const Flags& allowed,
                       const Vector<Unmet>& unmet)
    : budget_(budget),
      graph_(graph),
      allowed_(allowed),
      unmet_(unmet),
      components_(graph.closed_count(), no_id, &budget) {
  find_components();
}

// Peels off the nodes that no cycle leads to, which is all of them when a property holds. That is
// several times faster than a depth-first search, whose every step waits for memory.
Vector<Id> FairCycles::first_ranks() const {
  Vector<Id> arrivals(graph_.closed_count(), 0, &budget_);
  const auto counts = [&](Id edge) {
    return allowed_[edge] != 0 && graph_.edge(edge).target < arrivals.size();
  };
  for (Id edge = 0; edge < graph_.edge_count(); ++edge) {
    if (counts(edge)) {
      ++arrivals[graph_.edge(edge).target];
    }
  }
  Vector<Id> peeled(&budget_);
  for (Id node = 0; node < arrivals.size(); ++node) {
    if (arrivals[node] == 0) {
      peeled.push_back(node);
    }
  }
  for (std::size_t at = 0; at < peeled.size(); ++at) {
    budget_.spend();
    const auto [first, last] = graph_.edges_of(peeled[at]);
    for (Id edge = first; edge < last; ++edge) {
      if (counts(edge) && --arrivals[graph_.edge(edge).target] == 0) {
        peeled.push_back(graph_.edge(edge).target);
      }
    }
  }
  for (Id& count : arrivals) {
    count = count == 0 ? finished : unseen;
  }
  return arrivals;
}

// Tarjan's algorithm without recursion. A node's rank is its place on the stack, counted from 1.
void FairCycles::find_components() {
  struct Frame {
    IdRange edges;
    Id rank;
    Id lowest;
  };
  Vector<Id> ranks = first_ranks();
  Vector<Id> stack(&budget_);
  Vector<Frame> frames(&budget_);

  const auto enter = [&](Id node) {
    stack.push_back(node);
    ranks[node] = static_cast<Id>(stack.size());
    frames.push_back({graph_.edges_of(node), ranks[node], ranks[node]});
  };
  const auto leave = [&] {
    const Frame frame = frames.back();
    frames.pop_back();
    if (frame.lowest < frame.rank) {
      frames.back().lowest = std::min(frames.back().lowest, frame.lowest);
      return;
    }
    close_component(&stack[frame.rank - 1], stack.data() + stack.size());
    for (; stack.size() >= frame.rank; stack.pop_back()) {
      ranks[stack.back()] = finished;
    }
  };

  for (Id root = 0; root < ranks.size(); ++root) {
    if (ranks[root] == unseen) {
      enter(root);
    }
    while (!frames.empty()) {
      budget_.spend();
      Frame& frame = frames.back();
      if (frame.edges.first == frame.edges.last) {
        leave();
        continue;
      }
      const Id edge = frame.edges.first++;
      const Id target = graph_.edge(edge).target;
      if (allowed_[edge] == 0 || target >= ranks.size()) {
        continue;
      }
      if (ranks[target] == unseen) {
        enter(target);
      } else {
        frame.lowest = std::min(frame.lowest, ranks[target]);
      }
    }
  }
}

void FairCycles::close_component(const Id* first, const Id* last) {
  std::for_each(first, last, [&](Id node) { components_[node] = *first; });
  if (is_fair(first, last)) {
    exist_ = true;
  } else {
    std::for_each(first, last, [&](Id node) { components_[node] = no_id; });
  }
}

bool FairCycles::is_fair(const Id* first, const Id* last) const {
  std::vector<Id> owed;
  for (const Id* node = first; node != last; ++node) {
    const IdRange edges = graph_.edges_of(*node);
    for (Id edge = edges.first; edge < edges.last; ++edge) {
      if (!stays_in(*first, edge)) {
        continue;
      }
      const Unmet& unmet = unmet_[graph_.edge(edge).label];
      if (owed.empty()) {
        owed.assign(unmet.begin(), unmet.end());
      } else {
        keep_common(owed, unmet);
      }
      if (owed.empty()) {
        return true;
      }
    }
  }
  return false;
}

Path FairCycles::lasso(const std::vector<Id>& starts, const EdgeTest& through) const {
  std::vector<Id> path =
      shortest_path(budget_, graph_, starts, through, [&](Id edge) { return is_on_cycle(edge); });
  const std::size_t loop_start = path.size() - 1;
  const Id origin = graph_.source(path.back());

  const auto unmet_of = [&](Id edge) -> const Unmet& { return unmet_[graph_.edge(edge).label]; };
  const auto is_inside = [&](Id edge) { return stays_in(component(origin), edge); };
  const auto position = [&] { return graph_.edge(path.back()).target; };
  std::vector<Id> owed(unmet_of(path.back()).begin(), unmet_of(path.back()).end());
  const auto is_progress = [&](Id edge) {
    return is_inside(edge) && (owed.empty() ? graph_.edge(edge).target == origin
                                            : !leaves_unmet(unmet_of(edge), owed.front()));
  };
  while (!owed.empty() || position() != origin) {
    const std::vector<Id> onward = graph_.edges_of(position()).to_vector();
    for (const Id edge : shortest_path(budget_, graph_, onward, is_inside, is_progress)) {
      path.push_back(edge);
      keep_common(owed, unmet_of(edge));
    }
  }
  return {path, loop_start};
}

}  // namespace bt::logic
