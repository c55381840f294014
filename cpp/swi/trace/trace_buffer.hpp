#pragma once

#include <atomic>
#include <deque>

#include "swi/trace/pause_control.hpp"
#include "swi/trace/tick_log.hpp"

namespace bt::swi {

/// One recording of an agent: its latest ticks, and the blackboard before the oldest of them.
///
/// Any thread may read or close it without the agent's turn. A reader holds the lock only to copy
/// pointers, so however slow it is the agent does not wait for it.
class TraceBuffer {
 public:
  struct Options {
    std::size_t keep;  ///< at least 1
    bool timing;
    Record sink;  ///< a closure that is called with a list of each new tick, or empty
  };

  TraceBuffer(Options options, std::size_t node_count)
      : options_(std::move(options)), node_count_(node_count) {}

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] PauseControl& pause_control() { return pause_control_; }
  [[nodiscard]] bool is_closed() const { return closed_; }
  void close();

  // For the recorder, which calls `start` before the first `append`.
  void start(Values values);
  void append(const std::shared_ptr<const TickLog>& log);
  void call_sink() const;

  /// The number of the latest tick.
  [[nodiscard]] std::int64_t count() const { return count_; }
  /// The list of the ticks after number `after` that are still kept. It begins with the values of
  /// the blackboard unless it follows on from `after`.
  [[nodiscard]] PlTerm ticks_after(std::int64_t after) const;

 private:
  Options options_;
  std::size_t node_count_;
  PauseControl pause_control_;
  std::atomic<bool> closed_{false};
  std::atomic<std::int64_t> count_{0};
  mutable std::mutex mutex_;
  std::deque<std::shared_ptr<const TickLog>> logs_;
  std::size_t steps_kept_ = 0;
  Values start_;
};

}  // namespace bt::swi
