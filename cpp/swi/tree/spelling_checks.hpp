#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <vector>

#include "engine/cell.hpp"
#include "swi/prolog/c_interface.hpp"

namespace bt::swi {

/// Sees to it that the spelling of each condition of a tree is checked once, and that each name is
/// warned of once. Any thread may use it.
class SpellingChecks {
 public:
  explicit SpellingChecks(std::size_t node_count) : checked_(node_count) {}

  bool is_first_failure(NodeId condition) {
    return !checked_[condition].load(std::memory_order_relaxed) &&
           !checked_[condition].exchange(true);
  }

  bool is_first_warning(atom_t name) {
    const std::lock_guard lock(mutex_);
    return warned_.insert(name).second;
  }

 private:
  std::vector<std::atomic<bool>> checked_;
  std::mutex mutex_;
  std::set<atom_t> warned_;
};

}  // namespace bt::swi
