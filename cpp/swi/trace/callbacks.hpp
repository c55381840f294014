#pragma once

#include "swi/prolog/callbacks.hpp"

namespace bt::swi::callback {

inline const Callback recorded_keys("bt_trace_tape", "recorded_keys", 2);

}  // namespace bt::swi::callback
