#pragma once

#include <chrono>
#include <optional>

#include "engine/host.hpp"
#include "swi/prolog/callbacks.hpp"
#include "swi/prolog/seconds.hpp"

namespace bt::swi {

inline Time monotonic_time() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// An agent's clock during one tick. It is read once, when the time is first needed.
class TickClock final : public Clock {
 public:
  /// `clock` is a closure that gives seconds, or empty for monotonic time.
  explicit TickClock(const Record& clock) : clock_(clock) {}

  void poll() override { handle_signals(); }

  Time now() override {
    if (!time_) {
      time_ = clock_.empty() ? monotonic_time() : guarded([&] { return ask_clock(); });
    }
    return *time_;
  }

 private:
  [[nodiscard]] Time ask_clock() const {
    const PlFrame frame;
    const PlTerm_var seconds;
    check(callback::read_clock({clock_.term(), seconds}));
    return read_seconds(seconds);
  }

  const Record& clock_;
  std::optional<Time> time_;
};

}  // namespace bt::swi
