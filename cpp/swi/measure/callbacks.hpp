#pragma once

// Every Prolog predicate that the C++ of library(behavior_trees/measure) calls.

#include "swi/prolog/c_interface.hpp"

namespace bt::swi::callback {

inline const Callback report_states("bt_measure_messages", "report_states", 3);
inline const Callback report_runs("bt_measure_messages", "report_runs", 3);

}  // namespace bt::swi::callback
