#pragma once

#include <mutex>
#include <thread>
#include <unordered_map>

#include "trace/tick_log.hpp"

namespace bt::trace {

/// The clauses that any thread has added and removed, until the recorder takes them.
///
/// What the ticking thread does belongs to the leaf that it is in. What other threads do waits for
/// the start of the next tick, so that no leaf is blamed for it.
template <class Term>
class FactChanges {
 public:
  using ClauseId = std::uintptr_t;

  /// `reference` is kept while the clause lives, so that no other clause gets its id.
  void add(ClauseId id, Term clause, Term reference, bool in_front = false) {
    const std::lock_guard lock(mutex_);
    const Slot slot = in_front ? --first_slot_ : next_slot_++;
    if (known_.try_emplace(id, Known{slot, clause, reference, is_ticking() ? 0 : round_}).second) {
      (is_ticking() ? ready_ : waiting_).push_back({slot, {}, clause});
    }
  }

  void remove(ClauseId id) {
    const std::lock_guard lock(mutex_);
    const auto known = known_.find(id);
    if (known == known_.end()) {
      return;
    }
    if (is_ticking() && known->second.waits_in_round == round_) {
      release_waiting();  // a clause must not go before it has come
    }
    (is_ticking() ? ready_ : waiting_).push_back({known->second.slot, known->second.clause, {}});
    known_.erase(known);
  }

  /// This thread is about to tick or halt the agent.
  void begin() {
    const std::lock_guard lock(mutex_);
    ticking_thread_ = std::this_thread::get_id();
    release_waiting();
  }

  void end() {
    const std::lock_guard lock(mutex_);
    ticking_thread_ = {};
  }

  /// Appends the changes from before `begin`, and this thread's since.
  void take(std::vector<Change<Term>>& changes) {
    const std::lock_guard lock(mutex_);
    changes.insert(changes.end(), ready_.begin(), ready_.end());
    ready_.clear();
  }

 private:
  struct Known {
    Slot slot;
    Term clause;
    Term reference;
    std::uint64_t waits_in_round;  ///< in which its addition was put in `waiting_`, or 0
  };

  [[nodiscard]] bool is_ticking() const { return ticking_thread_ == std::this_thread::get_id(); }

  void release_waiting() {
    ready_.insert(ready_.end(), waiting_.begin(), waiting_.end());
    waiting_.clear();
    ++round_;
  }

  std::mutex mutex_;
  std::unordered_map<ClauseId, Known> known_;
  std::vector<Change<Term>> ready_;
  std::vector<Change<Term>> waiting_;
  std::thread::id ticking_thread_;
  std::uint64_t round_ = 1;
  Slot first_slot_ = middle_fact;
  Slot next_slot_ = middle_fact;
};

}  // namespace bt::trace
