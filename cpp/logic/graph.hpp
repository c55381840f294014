#pragma once

#include "logic/budget.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace bt::logic {

struct Edge {
  Id target;
  Id label;
};

/// The ids from `first` up to `last`, which is left out.
struct IdRange {
  Id first;
  Id last;

  [[nodiscard]] std::vector<Id> to_vector() const;
};

/// A graph that is built breadth first: the initial nodes have the lowest ids, and nodes receive
/// their edges in order. A node that has not been closed yet counts as having none.
class Graph {
 public:
  explicit Graph(Budget& budget) : first_edge_(1, 0, &budget), edges_(&budget) {}

  void set_initial_count(Id count) { initial_count_ = count; }

  /// Adds an edge to the first node that is not closed.
  void add_edge(Edge edge) {
    if (edges_.size() == no_id) {
      throw LimitReached(Limit::Allocation);
    }
    edges_.push_back(edge);
  }

  void close_node() { first_edge_.push_back(static_cast<Id>(edges_.size())); }

  [[nodiscard]] Id closed_count() const { return static_cast<Id>(first_edge_.size() - 1); }
  [[nodiscard]] Id edge_count() const { return first_edge_.back(); }
  [[nodiscard]] const Edge& edge(Id id) const { return edges_[id]; }
  [[nodiscard]] Id source(Id edge) const;

  [[nodiscard]] IdRange edges_of(Id node) const {
    return node < closed_count() ? IdRange{first_edge_[node], first_edge_[node + 1]}
                                 : IdRange{0, 0};
  }

  [[nodiscard]] IdRange open_edges() const {
    return {edge_count(), static_cast<Id>(edges_.size())};
  }

  [[nodiscard]] IdRange initial_edges() const;

 private:
  Id initial_count_ = 0;
  Vector<Id> first_edge_;
  Vector<Edge> edges_;
};

/// One flag for each edge, or for each node.
using Flags = Vector<std::uint8_t>;
using EdgeTest = std::function<bool(Id)>;

/// Consecutive edges. Those from `loop_start` on, if there is one, repeat for ever.
struct Path {
  std::vector<Id> edges;
  std::optional<std::size_t> loop_start;
};

/// A shortest path that begins with one of `starts`, ends with a `goal` edge and has only `through`
/// edges before that one. Empty if there is none.
std::vector<Id> shortest_path(Budget& budget, const Graph& graph, const std::vector<Id>& starts,
                              const EdgeTest& through, const EdgeTest& goal);

}  // namespace bt::logic
