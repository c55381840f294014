#include "logic/graph.hpp"

#include <algorithm>
#include <numeric>

namespace bt::logic {

std::vector<Id> IdRange::to_vector() const {
  std::vector<Id> ids(last - first);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

Id Graph::source(Id edge) const {
  const auto after = std::upper_bound(first_edge_.begin(), first_edge_.end(), edge);
  return static_cast<Id>(after - first_edge_.begin() - 1);
}

IdRange Graph::initial_edges() const {
  return {0, first_edge_[std::min(initial_count_, closed_count())]};
}

std::vector<Id> shortest_path(Budget& budget, const Graph& graph, const std::vector<Id>& starts,
                              const EdgeTest& through, const EdgeTest& goal) {
  struct Visit {
    Id edge;
    Id previous;
  };
  Vector<Visit> visits(&budget);
  Flags seen(graph.closed_count(), 0, &budget);
  std::vector<Id> path;

  const auto reaches_goal = [&](Id edge, Id previous) {
    budget.spend();
    if (goal(edge)) {
      path.push_back(edge);
      for (Id at = previous; at != no_id; at = visits[at].previous) {
        path.push_back(visits[at].edge);
      }
      std::reverse(path.begin(), path.end());
      return true;
    }
    const Id target = graph.edge(edge).target;
    if (target < seen.size() && seen[target] == 0 && through(edge)) {
      seen[target] = 1;
      visits.push_back({edge, previous});
    }
    return false;
  };

  for (const Id edge : starts) {
    if (reaches_goal(edge, no_id)) {
      return path;
    }
  }
  for (Id at = 0; at < visits.size(); ++at) {
    const auto [first, last] = graph.edges_of(graph.edge(visits[at].edge).target);
    for (Id edge = first; edge < last; ++edge) {
      if (reaches_goal(edge, at)) {
        return path;
      }
    }
  }
  return path;
}

}  // namespace bt::logic
