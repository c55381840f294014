#pragma once

#include "logic/graph.hpp"
#include "verify/system.hpp"

#include <array>
#include <vector>

namespace bt::verify {

/// One tick, between numbered states.
struct Step {
  Id source;
  Id target;
  Id label;  ///< no_id if any tick between the two will do.
};

/// A breadth-first search over the states between ticks, which can be continued.
class Explorer final : private Sink {
 public:
  /// Without `keeps_edges` only a spanning tree is kept, which is all that invariants need.
  Explorer(Budget& budget, System& system, bool keeps_edges);

  /// Expands a few more states. Returns false once there are none left, or a tick has failed.
  bool advance();

  [[nodiscard]] const Table& states() const { return states_; }
  [[nodiscard]] const Table& labels() const { return labels_; }
  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] std::size_t tick_count() const { return tick_count_; }

  /// The first tick found with each label, and so one that is nearest to the start.
  [[nodiscard]] const Vector<Step>& first_steps() const { return first_steps_; }

  /// The state from which a tick raised an error, or no_id.
  [[nodiscard]] Id failed_state() const { return failed_state_; }

  /// A shortest run from an initial state.
  [[nodiscard]] std::vector<Step> steps_to(Id state) const;

 private:
  static constexpr std::size_t batch_size = 64;
  static constexpr unsigned recent_bits = 12;

  struct Pending {
    Id source;
    Table::Hash hash;
  };

  bool add(const Word* row) override;
  void flush();
  Id intern_state(const Word* row, Pending pending);
  void add_edge(Id source, Edge edge);
  void close_nodes_before(Id node);

  Budget& budget_;
  System& system_;
  bool keeps_edges_;
  Table states_;
  Table labels_;
  Graph graph_;
  Vector<Id> parents_;
  Vector<Step> first_steps_;
  Id source_ = no_id;  ///< The state being expanded; no_id while the initial ones arrive.
  Id next_source_ = 0;
  Id failed_state_ = no_id;
  std::size_t tick_count_ = 0;

  // Ticks wait here while the memory that their lookup needs is fetched.
  std::size_t row_width_;
  std::size_t pending_count_ = 0;
  std::array<Pending, batch_size> pending_{};
  Vector<Word> pending_rows_;

  std::array<Id, std::size_t{1} << recent_bits> recent_edges_{};
};

}  // namespace bt::verify
