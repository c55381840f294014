#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>

namespace bt::trace {

/// Holds an agent between ticks. A pause is a lease: unless it is renewed it ends by itself, so a
/// browser that has gone cannot leave an agent standing.
class PauseControl {
 public:
  using Clock = std::chrono::steady_clock;

  void pause(Clock::duration lease) {
    const std::lock_guard lock(mutex_);
    if (!holds()) {
      steps_ = 0;
    }
    paused_until_ = Clock::now() + lease;
  }

  /// Does nothing unless paused.
  void renew(Clock::duration lease) {
    const std::lock_guard lock(mutex_);
    if (holds()) {
      paused_until_ = Clock::now() + lease;
    }
  }

  /// Lets one more tick through a pause.
  void step() {
    const std::lock_guard lock(mutex_);
    ++steps_;
    changed_.notify_all();
  }

  void resume() {
    const std::lock_guard lock(mutex_);
    paused_until_.reset();
    changed_.notify_all();
  }

  [[nodiscard]] bool is_paused() {
    const std::lock_guard lock(mutex_);
    return holds();
  }

  /// Returns when a tick may go ahead. Meanwhile it calls `poll`, which may throw.
  template <class Poll>
  void pass(Poll&& poll) {
    constexpr std::chrono::milliseconds between_polls(50);
    std::unique_lock lock(mutex_);
    while (holds()) {
      if (steps_ > 0) {
        --steps_;
        return;
      }
      changed_.wait_for(lock, between_polls);
      lock.unlock();
      poll();
      lock.lock();
    }
  }

 private:
  bool holds() {
    if (paused_until_ && *paused_until_ <= Clock::now()) {
      paused_until_.reset();
    }
    return paused_until_.has_value();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Clock::time_point> paused_until_;
  unsigned steps_ = 0;
};

}  // namespace bt::trace
