#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>

#include "trace/tick_log.hpp"

namespace bt::trace {

/// The latest ticks of one agent, and the values before the oldest of them.
///
/// Any thread may use it. A reader holds the lock only to copy pointers, so however slow it is the
/// agent does not wait for it.
template <class Term>
class TraceBuffer {
 public:
  using Log = std::shared_ptr<const TickLog<Term>>;

  struct Limits {
    std::size_t ticks;               ///< at least 1
    bool keeps_unsent = false;       ///< no tick is dropped before `take_unsent` has given it
    std::size_t steps = 16'000'000;  ///< 256 MB, however many ticks were asked for
  };

  struct Excerpt {
    std::int64_t count;  ///< the number of the latest tick, which is the last of `logs`
    std::vector<Log> logs;
    /// Before the first of `logs`, unless the reader has the tick before.
    std::optional<Values<Term>> start;
    Log afterwards;  ///< the halts since the latest tick, or null
  };

  explicit TraceBuffer(Limits limits) : limits_(limits) {}

  /// Comes before the first `append`.
  void start(Values<Term> values) {
    const std::lock_guard lock(mutex_);
    start_ = std::move(values);
  }

  void append(Log log) {
    const std::lock_guard lock(mutex_);
    steps_kept_ += log->steps.size();
    logs_.push_back(std::move(log));
    ++count_;
    afterwards_.reset();
    while ((logs_.size() > limits_.ticks || steps_kept_ > limits_.steps) && may_drop_oldest()) {
      apply_changes(logs_.front()->changes, start_);
      steps_kept_ -= logs_.front()->steps.size();
      logs_.pop_front();
    }
  }

  void set_afterwards(Log log) {
    const std::lock_guard lock(mutex_);
    afterwards_ = std::move(log);
  }

  /// Releases the memory.
  void clear() {
    const std::lock_guard lock(mutex_);
    logs_.clear();
    steps_kept_ = 0;
    start_.clear();
    afterwards_.reset();
  }

  [[nodiscard]] std::int64_t count() const {
    const std::lock_guard lock(mutex_);
    return count_;
  }

  /// The ticks after number `after` that are still kept.
  [[nodiscard]] Excerpt read(std::int64_t after) const {
    const std::lock_guard lock(mutex_);
    return excerpt(after);
  }

  /// The ticks that no earlier call has given.
  [[nodiscard]] Excerpt take_unsent() {
    const std::lock_guard lock(mutex_);
    Excerpt unsent = excerpt(sent_);
    sent_ = count_;
    return unsent;
  }

 private:
  [[nodiscard]] std::int64_t dropped() const {
    return count_ - static_cast<std::int64_t>(logs_.size());
  }

  [[nodiscard]] bool may_drop_oldest() const { return !limits_.keeps_unsent || dropped() < sent_; }

  [[nodiscard]] Excerpt excerpt(std::int64_t after) const {
    const std::int64_t skipped = std::clamp(after, dropped(), count_) - dropped();
    const bool follows_on = after > 0 && after >= dropped();
    return {count_,
            {logs_.begin() + skipped, logs_.end()},
            follows_on ? std::nullopt : std::optional(start_),
            afterwards_};
  }

  Limits limits_;
  mutable std::mutex mutex_;
  std::deque<Log> logs_;
  Values<Term> start_;
  Log afterwards_;
  std::int64_t count_ = 0;
  std::int64_t sent_ = 0;
  std::size_t steps_kept_ = 0;
};

}  // namespace bt::trace
