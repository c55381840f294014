#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <shared_mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/host.hpp"
#include "swi/prolog/c_interface.hpp"

namespace bt::swi {

/// The answers that the pure custom nodes of one tree have given, so that Prolog is asked for each
/// only once. All agents of the tree share it, in any thread.
///
/// Equal states are one Record, so a look-up compares pointers. When the table is full it starts
/// over, which costs an agent that holds one of the old Records a single call.
class StepTable {
 public:
  struct Step {
    Record state;  ///< empty for `[]`
    Command command;
  };

  explicit StepTable(std::size_t node_count) : purity_(node_count) {}

  /// Calls `ask` the first time, and gives its answer from then on.
  template <class Ask>
  bool is_pure(NodeId node, Ask&& ask) {
    if (purity_[node] == Purity::Unknown) {
      purity_[node] = ask() ? Purity::Pure : Purity::Impure;
    }
    return purity_[node] == Purity::Pure;
  }

  [[nodiscard]] std::optional<Step> find(NodeId node, const Record& state, Event event) const;
  /// Returns `step` with the table's own Record of its state.
  Step add(NodeId node, const Record& state, Event event, Step step);

 private:
  enum class Purity : std::uint8_t { Unknown, Pure, Impure };

  struct Key {
    Key(NodeId asker, const Record& before, Event given);
    bool operator==(const Key& other) const;

    const void* state;
    NodeId node;
    std::uint64_t event;
  };

  struct Hash {
    std::size_t operator()(const Key& key) const;
  };

  struct Entry {
    Record before;  ///< keeps the key's pointer from being used again
    Step step;
  };

  std::vector<std::atomic<Purity>> purity_;
  mutable std::shared_mutex mutex_;
  std::unordered_map<Key, Entry, Hash> steps_;
  std::unordered_map<std::string, Record> states_;  ///< by their canonical text
  std::size_t bytes_ = 0;
};

}  // namespace bt::swi
