#include "verify/ctl.hpp"

#include "logic/cycles.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

namespace bt::verify {
namespace {

/// A state of the logic is an edge, and its successors are the edges that leave its target. So each
/// temporal operator is a fixed point over nodes, which are far fewer, read back through the edges.
class CtlChecker {
 public:
  CtlChecker(Budget& budget, const Graph& graph, const Table& labels, const Formulas& formulas,
             const std::vector<Id>& fairness)
      : budget_(budget),
        graph_(graph),
        labels_(labels),
        formulas_(formulas),
        unmet_(labels.size(), &budget),
        first_arrival_(&budget),
        arrivals_(&budget),
        has_fair_run_(graph.closed_count(), 1, &budget),
        truth_(formulas.size(), &budget),
        has_witness_(formulas.size()) {
    for (Id label = 0; label < labels.size(); ++label) {
      for (Id i = 0; i < fairness.size(); ++i) {
        if (!test_bit(labels.row(label), fairness[i])) {
          unmet_[label].push_back(i);
        }
      }
    }
    if (!fairness.empty()) {
      has_fair_run_ = nodes_that_can_stay(edges_where([](Id) { return true; }));
    }
  }

  std::optional<Path> refute(Id root) {
    for (const Id id : subformulas(formulas_, root)) {
      truth_[id] = evaluate(formulas_[id]);
      has_witness_[id] = {has_witness(formulas_[id], false), has_witness(formulas_[id], true)};
    }
    std::vector<Id> starts = select(graph_.initial_edges().to_vector(), root, false);
    if (starts.empty()) {
      return std::nullopt;
    }
    Path path;
    explain(root, false, std::move(starts), path);
    return path;
  }

 private:
  struct Arrival {
    Id source;
    Id edge;
  };

  [[nodiscard]] Id target(Id edge) const { return graph_.edge(edge).target; }
  [[nodiscard]] bool is_true(Id formula, Id edge) const { return truth_[formula][edge] != 0; }
  [[nodiscard]] bool is_fair(Id edge) const { return has_fair_run_[target(edge)] != 0; }

  template <class Test>
  [[nodiscard]] Flags edges_where(Test test) const {
    Flags flags(graph_.edge_count(), &budget_);
    std::uint8_t* const flag = flags.data();
    for (Id edge = 0, count = graph_.edge_count(); edge < count; ++edge) {
      flag[edge] = test(edge) ? 1 : 0;
    }
    budget_.check_clock();
    return flags;
  }

  [[nodiscard]] Flags nodes_with_fair_edge(Id formula) const {
    Flags nodes(graph_.closed_count(), 0, &budget_);
    for (Id node = 0; node < nodes.size(); ++node) {
      budget_.spend();
      const auto [first, last] = graph_.edges_of(node);
      for (Id edge = first; edge < last && nodes[node] == 0; ++edge) {
        nodes[node] = is_true(formula, edge) && is_fair(edge) ? 1 : 0;
      }
    }
    return nodes;
  }

  Flags nodes_that_can_stay(const Flags& allowed) {
    const FairCycles cycles(budget_, graph_, allowed, unmet_);
    Flags nodes(graph_.closed_count(), &budget_);
    for (Id node = 0; node < nodes.size(); ++node) {
      nodes[node] = cycles.contain(node) ? 1 : 0;
    }
    return nodes_that_reach(std::move(nodes), allowed);
  }

  Flags nodes_that_reach(Flags nodes, const Flags& allowed) {
    Vector<Id> queue(&budget_);
    for (Id node = 0; node < nodes.size(); ++node) {
      if (nodes[node] != 0) {
        queue.push_back(node);
      }
    }
    for (std::size_t at = 0; at < queue.size() && queue.size() < nodes.size(); ++at) {
      budget_.spend();
      const auto [first, last] = arrivals_at(queue[at]);
      for (Id i = first; i < last; ++i) {
        const Arrival arrival = arrivals_[i];
        if (nodes[arrival.source] == 0 && allowed[arrival.edge] != 0) {
          nodes[arrival.source] = 1;
          queue.push_back(arrival.source);
        }
      }
    }
    return nodes;
  }

  IdRange arrivals_at(Id node) {
    if (first_arrival_.empty()) {
      reverse_edges();
    }
    return {first_arrival_[node], first_arrival_[node + 1]};
  }

  void reverse_edges() {
    first_arrival_.assign(graph_.closed_count() + 1, 0);
    arrivals_.resize(graph_.edge_count());
    for (Id edge = 0; edge < graph_.edge_count(); ++edge) {
      ++first_arrival_[target(edge)];
    }
    std::partial_sum(first_arrival_.begin(), first_arrival_.end(), first_arrival_.begin());
    for (Id node = 0; node < graph_.closed_count(); ++node) {
      budget_.spend();
      const auto [first, last] = graph_.edges_of(node);
      for (Id edge = first; edge < last; ++edge) {
        arrivals_[--first_arrival_[target(edge)]] = {node, edge};
      }
    }
  }

  Flags evaluate(const Formula& formula) {
    const std::vector<Id>& operands = formula.operands;
    switch (formula.op) {
      case Operator::Atom:
        return edges_where(
            [&](Id edge) { return test_bit(labels_.row(graph_.edge(edge).label), formula.atom); });
      case Operator::Negation:
        return edges_where([&](Id edge) { return !is_true(operands[0], edge); });
      case Operator::ExistsNext: {
        const Flags nodes = nodes_with_fair_edge(operands[0]);
        return edges_where([&](Id edge) { return nodes[target(edge)] != 0; });
      }
      case Operator::ExistsUntil: {
        const Flags nodes =
            nodes_that_reach(nodes_with_fair_edge(operands[1]), truth_[operands[0]]);
        return edges_where([&](Id edge) {
          return (is_true(operands[0], edge) && nodes[target(edge)] != 0) ||
                 (is_true(operands[1], edge) && is_fair(edge));
        });
      }
      case Operator::ExistsAlways: {
        const Flags nodes = nodes_that_can_stay(truth_[operands[0]]);
        return edges_where(
            [&](Id edge) { return is_true(operands[0], edge) && nodes[target(edge)] != 0; });
      }
      default: return combine(operands, formula.op == Operator::Conjunction);
    }
  }

  [[nodiscard]] Flags combine(const std::vector<Id>& operands, bool needs_all) const {
    Flags result(graph_.edge_count(), needs_all ? 1 : 0, &budget_);
    for (const Id operand : operands) {
      const auto fold = [&](auto operation) {
        std::transform(result.begin(), result.end(), truth_[operand].begin(), result.begin(),
                       operation);
      };
      needs_all ? fold(std::bit_and<std::uint8_t>()) : fold(std::bit_or<std::uint8_t>());
      budget_.check_clock();
    }
    return result;
  }

  [[nodiscard]] bool has_witness(Id formula, bool value) const {
    return has_witness_[formula][value ? 1 : 0];
  }

  /// Whether the formula's having this value can take more than one tick to show.
  [[nodiscard]] bool has_witness(const Formula& formula, bool value) const {
    switch (formula.op) {
      case Operator::Atom: return false;
      case Operator::Negation: return has_witness(formula.operands[0], !value);
      case Operator::Conjunction:
      case Operator::Disjunction:
        return std::any_of(formula.operands.begin(), formula.operands.end(),
                           [&](Id operand) { return has_witness(operand, value); });
      default: return value;
    }
  }

  [[nodiscard]] std::vector<Id> select(std::vector<Id> edges, Id formula, bool value) const {
    const auto differs = [&](Id edge) { return is_true(formula, edge) != value || !is_fair(edge); };
    edges.erase(std::remove_if(edges.begin(), edges.end(), differs), edges.end());
    return edges;
  }

  /// Continues `path` with one of `starts`, at all of which the formula has this value.
  void explain(Id id, bool value, std::vector<Id> starts, Path& path) const {
    const std::vector<Id>& operands = formulas_[id].operands;
    if (!has_witness(id, value)) {
      path.edges.push_back(starts.front());
      return;
    }
    switch (formulas_[id].op) {
      case Operator::Negation: return explain(operands[0], !value, std::move(starts), path);
      case Operator::ExistsNext: {
        path.edges.push_back(starts.front());
        const IdRange next = graph_.edges_of(target(starts.front()));
        return explain(operands[0], true, select(next.to_vector(), operands[0], true), path);
      }
      case Operator::ExistsUntil: {
        const std::vector<Id> way = shortest_path(
            budget_, graph_, starts, [&](Id edge) { return is_true(operands[0], edge); },
            [&](Id edge) { return is_true(operands[1], edge) && is_fair(edge); });
        path.edges.insert(path.edges.end(), way.begin(), way.end() - 1);
        return explain(operands[1], true, {way.back()}, path);
      }
      case Operator::ExistsAlways: {
        const Path way =
            FairCycles(budget_, graph_, truth_[operands[0]], unmet_).lasso(starts, [&](Id edge) {
              return is_true(operands[0], edge);
            });
        path.loop_start = path.edges.size() + way.loop_start.value_or(0);
        path.edges.insert(path.edges.end(), way.edges.begin(), way.edges.end());
        return;
      }
      default: return explain_connective(formulas_[id], value, starts, path);
    }
  }

  void explain_connective(const Formula& formula, bool value, const std::vector<Id>& starts,
                          Path& path) const {
    // Where one operand is reason enough, take the plainest. Otherwise follow one that needs it.
    const bool one_is_enough = value == (formula.op == Operator::Disjunction);
    std::vector<Id> operands = formula.operands;
    std::stable_partition(operands.begin(), operands.end(),
                          [&](Id operand) { return has_witness(operand, value) != one_is_enough; });
    for (const Id operand : operands) {
      std::vector<Id> selected = select(starts, operand, value);
      if (!selected.empty()) {
        return explain(operand, value, std::move(selected), path);
      }
    }
  }

  Budget& budget_;
  const Graph& graph_;
  const Table& labels_;
  const Formulas& formulas_;
  Vector<Unmet> unmet_;
  Vector<Id> first_arrival_;
  Vector<Arrival> arrivals_;
  Flags has_fair_run_;
  Vector<Flags> truth_;
  std::vector<std::array<bool, 2>> has_witness_;
};

}  // namespace

std::optional<Path> refute_ctl(Budget& budget, const Graph& graph, const Table& labels,
                               const Formulas& formulas, const Specification& specification) {
  return CtlChecker(budget, graph, labels, formulas, specification.fairness)
      .refute(specification.formula);
}

}  // namespace bt::verify
