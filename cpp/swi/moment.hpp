#pragma once

#include <chrono>
#include <cmath>
#include <optional>

#include "engine/cell.hpp"
#include "swi/prolog.hpp"

namespace bt::swi {

inline constexpr Time one_second = 1'000'000'000;

/// Prolog has checked that the number is within the limit for times.
inline Time read_seconds(PlTerm seconds) {
  // In two parts, since a double cannot hold the nanoseconds since 1970.
  double whole = 0;
  const double fraction = std::modf(seconds.as_float(), &whole);
  return static_cast<Time>(whole) * one_second + std::llround(fraction * one_second);
}

inline PlTerm seconds_term(Time time) {
  return float_term(static_cast<double>(static_cast<long double>(time) / one_second));
}

/// One reading of an agent's clock, taken when it is first needed.
class Moment {
 public:
  /// `clock` is a closure that gives seconds, or empty for monotonic time.
  explicit Moment(const Record& clock) : clock_(clock) {}

  Time now() {
    if (!time_) {
      time_ = clock_.empty() ? monotonic_time() : guarded([&] { return ask_clock(); });
    }
    return *time_;
  }

 private:
  static Time monotonic_time() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  }

  [[nodiscard]] Time ask_clock() const {
    const Frame frame;
    const PlTerm_var seconds;
    check(call("bt_core_hooks", "read_clock", {clock_.term(), seconds}));
    return read_seconds(seconds);
  }

  const Record& clock_;
  std::optional<Time> time_;
};

}  // namespace bt::swi
