#include "verify/ltl.hpp"

#include "logic/automaton.hpp"
#include "logic/cycles.hpp"

#include <algorithm>

namespace bt::verify {
namespace {

bool any_edge(Id /*edge*/) { return true; }

/// Numbers pairs of a node and an automaton state. Most automata have only a few states, and for
/// those a column indexed by node is read in nearly the graph's own order, unlike a hash table.
class Pairs {
 public:
  struct Pair {
    Id node;
    Id state;
  };

  Pairs(Budget& budget, Id node_count)
      : node_count_(node_count),
        pairs_(&budget),
        columns_(column_count, &budget),
        others_(budget, word_bits),
        other_ids_(&budget) {}

  [[nodiscard]] Id size() const { return static_cast<Id>(pairs_.size()); }
  [[nodiscard]] Pair operator[](Id id) const { return pairs_[id]; }

  Id intern(Pair pair) {
    Id& id = slot(pair);
    if (id == no_id) {
      id = size();
      pairs_.push_back(pair);
    }
    return id;
  }

 private:
  static constexpr Id column_count = 8;

  Id& slot(Pair pair) {
    if (pair.state < column_count && pair.node < node_count_) {
      Vector<Id>& column = columns_[pair.state];
      if (column.empty()) {
        column.assign(node_count_, no_id);
      }
      return column[pair.node];
    }
    const Word key = pair_word(pair.node, pair.state);
    const Table::Entry entry = others_.intern(&key);
    return entry.is_new ? other_ids_.emplace_back(no_id) : other_ids_[entry.id];
  }

  Id node_count_;
  Vector<Pair> pairs_;
  Vector<Vector<Id>> columns_;
  Table others_;
  Vector<Id> other_ids_;
};

/// The graph and the automaton in step. An edge's label is the automaton's transition.
class Product {
 public:
  Product(Budget& budget, const Graph& graph, Automaton& automaton)
      : budget_(budget),
        graph_(graph),
        automaton_(automaton),
        pairs_(budget, graph.closed_count()),
        product_(budget),
        ticks_(&budget) {
    const IdRange first_ticks = graph.initial_edges();
    const Id initial_count = first_ticks.last == 0 ? 0 : graph.source(first_ticks.last - 1) + 1;
    for (Id node = 0; node < initial_count; ++node) {
      pairs_.intern({node, Automaton::start});
    }
    product_.set_initial_count(initial_count);
  }

  std::optional<Path> accepted_run(bool prefix_is_enough) {
    while (product_.closed_count() < pairs_.size()) {
      const Id settling = expand(product_.closed_count());
      if (prefix_is_enough && settling != no_id) {
        return as_ticks({path_to(settling), std::nullopt});
      }
    }
    const Flags recurrent = automaton_.recurrent_transitions();
    Flags allowed(product_.edge_count(), &budget_);
    for (Id edge = 0; edge < allowed.size(); ++edge) {
      allowed[edge] = recurrent[product_.edge(edge).label];
    }
    const FairCycles cycles(budget_, product_, allowed, automaton_.unmet());
    if (!cycles.exist()) {
      return std::nullopt;
    }
    return as_ticks(cycles.lasso(product_.initial_edges().to_vector(), any_edge));
  }

 private:
  /// Gives an edge of this pair that settles the matter, if it has one.
  Id expand(Id pair) {
    const auto [node, state] = pairs_[pair];
    const auto [first, last] = graph_.edges_of(node);
    Id settling = no_id;
    for (Id tick = first; tick < last; ++tick) {
      budget_.spend();
      const Edge edge = graph_.edge(tick);
      const IdRange moves = automaton_.transitions(state, edge.label);
      for (Id move = moves.first; move < moves.last; ++move) {
        const Id next_state = automaton_.target(move);
        if (next_state == Automaton::settled && settling == no_id) {
          settling = static_cast<Id>(ticks_.size());
        }
        product_.add_edge({pairs_.intern({edge.target, next_state}), move});
        ticks_.push_back(tick);
      }
    }
    product_.close_node();
    return settling;
  }

  [[nodiscard]] std::vector<Id> path_to(Id goal) const {
    return shortest_path(budget_, product_, product_.initial_edges().to_vector(), any_edge,
                         [&](Id edge) { return edge == goal; });
  }

  [[nodiscard]] Path as_ticks(Path path) const {
    std::vector<Id>& edges = path.edges;
    std::transform(edges.begin(), edges.end(), edges.begin(),
                   [&](Id edge) { return ticks_[edge]; });
    // The automaton may enter its loop later than the run does.
    while (path.loop_start > std::size_t{0} && edges[*path.loop_start - 1] == edges.back()) {
      --*path.loop_start;
      edges.pop_back();
    }
    return path;
  }

  Budget& budget_;
  const Graph& graph_;
  Automaton& automaton_;
  Pairs pairs_;
  Graph product_;
  Vector<Id> ticks_;  ///< For each edge of the product, the edge of the graph.
};

}  // namespace

std::optional<Path> refute_ltl(Budget& budget, const Graph& graph, const Table& labels,
                               const Formulas& formulas, const Specification& specification) {
  Automaton automaton(budget, labels, formulas, specification);
  return Product(budget, graph, automaton).accepted_run(specification.fairness.empty());
}

}  // namespace bt::verify
