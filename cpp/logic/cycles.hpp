#pragma once

#include "logic/graph.hpp"

#include <vector>

namespace bt::logic {

/// The eventualities and fairness assumptions that an edge leaves unmet, as an ordered set.
using Unmet = Vector<Id>;

/// Where a run can stay for ever on the allowed edges, and meet everything again and again: the
/// strongly connected components in which nothing is unmet on all edges.
class FairCycles {
 public:
  /// `unmet` is indexed by edge label. The arguments must outlive this object.
  FairCycles(Budget& budget, const Graph& graph, const Flags& allowed, const Vector<Unmet>& unmet);

  [[nodiscard]] bool exist() const { return exist_; }
  [[nodiscard]] bool contain(Id node) const { return component(node) != no_id; }

  [[nodiscard]] bool is_on_cycle(Id edge) const {
    return contain(graph_.edge(edge).target) && stays_in(component(graph_.source(edge)), edge);
  }

  /// A way from one of `starts`, along `through` edges, into a fair loop. There must be one.
  [[nodiscard]] Path lasso(const std::vector<Id>& starts, const EdgeTest& through) const;

 private:
  [[nodiscard]] Id component(Id node) const {
    return node < components_.size() ? components_[node] : no_id;
  }

  [[nodiscard]] bool stays_in(Id home, Id edge) const {
    return allowed_[edge] != 0 && component(graph_.edge(edge).target) == home;
  }

  [[nodiscard]] Vector<Id> first_ranks() const;
  void find_components();
  void close_component(const Id* first, const Id* last);
  [[nodiscard]] bool is_fair(const Id* first, const Id* last) const;

  Budget& budget_;
  const Graph& graph_;
  const Flags& allowed_;
  const Vector<Unmet>& unmet_;
  Vector<Id> components_;
  bool exist_ = false;
};

}  // namespace bt::logic
