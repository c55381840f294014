#pragma once

// Every Prolog predicate that the C++ of library(behavior_trees/trace) calls.

#include "swi/prolog/callbacks.hpp"

namespace bt::swi::callback {

inline const Callback recorded_keys("bt_trace_buffer", "recorded_keys", 2);
inline const Callback nodes_with_variables("bt_trace_buffer", "nodes_with_variables", 2);
inline const Callback recorded_plan("bt_trace_buffer", "recorded_plan", 2);
inline const Callback notify("bt_trace_buffer", "notify", 2);

}  // namespace bt::swi::callback
