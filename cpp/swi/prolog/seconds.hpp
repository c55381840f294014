#pragma once

#include <cmath>

#include "engine/cell.hpp"
#include "swi/prolog/terms.hpp"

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

}  // namespace bt::swi
