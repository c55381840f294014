#include "verify/ltl.hpp"

#include "verify/automaton.hpp"
#include "verify/cycles.hpp"

#include <algorithm>

namespace bt::verify {
namespace {

/// The graph and the automaton in step. An edge's label is the index of its debts.
class Product {
 public:
  Product(Budget& budget, const Graph& graph, Automaton& automaton)
      : budget_(budget),
        graph_(graph),
        automaton_(automaton),
        pairs_(budget, word_bits),
        product_(budget),
        ticks_(&budget) {
    const IdRange first_ticks = graph.initial_edges();
    const Id initial_count = first_ticks.last == 0 ? 0 : graph.source(first_ticks.last - 1) + 1;
    for (Id node = 0; node < initial_count; ++node) {
      intern(node, Automaton::start);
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
    const Flags all(product_.edge_count(), 1, &budget_);
    const FairCycles cycles(budget_, product_, all, automaton_.debts());
    if (!cycles.exist()) {
      return std::nullopt;
    }
    return as_ticks(cycles.lasso(product_.initial_edges().to_vector()));
  }

 private:
  Id intern(Id node, Id state) {
    const Word pair = pair_word(node, state);
    return pairs_.intern(&pair).id;
  }

  /// Gives an edge of this pair that settles the matter, if it has one.
  Id expand(Id pair) {
    const Word word = *pairs_.row(pair);
    const auto [first, last] = graph_.edges_of(static_cast<Id>(word >> 32U));
    Id settling = no_id;
    for (Id tick = first; tick < last; ++tick) {
      budget_.spend();
      const Edge edge = graph_.edge(tick);
      const IdRange moves = automaton_.transitions(static_cast<Id>(word), edge.label);
      for (Id move = moves.first; move < moves.last; ++move) {
        const Automaton::Transition transition = automaton_.transition(move);
        if (transition.target == Automaton::settled && settling == no_id) {
          settling = static_cast<Id>(ticks_.size());
        }
        product_.add_edge({intern(edge.target, transition.target), transition.debts});
        ticks_.push_back(tick);
      }
    }
    product_.close_node();
    return settling;
  }

  [[nodiscard]] std::vector<Id> path_to(Id goal) const {
    return shortest_path(
        budget_, product_, product_.initial_edges().to_vector(), [](Id) { return true; },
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
  Table pairs_;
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
