#pragma once

#include "engine/cell.hpp"
#include "swi/prolog/terms.hpp"

namespace bt::swi {

/// Prolog has checked that the number is within the limit for times.
inline Time read_seconds(PlTerm seconds) { return time_from_seconds(seconds.as_float()); }

inline PlTerm seconds_term(Time time) {
  return float_term(static_cast<double>(static_cast<long double>(time) / one_second));
}

}  // namespace bt::swi
