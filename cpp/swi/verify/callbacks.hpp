#pragma once

#include "swi/prolog/callbacks.hpp"

namespace bt::swi::callback {

inline const Callback has_drawn("bt_verify_draws", "has_drawn", 0);
inline const Callback isolated_tick("bt_verify_facts", "isolated_tick", 4);
inline const Callback refuse("bt_verify_hooks", "refuse", 3);
inline const Callback is_run_time_error("bt_verify_hooks", "is_run_time_error", 1);
inline const Callback term_number("bt_verify_hooks", "term_number", 5);
inline const Callback report_progress("bt_verify_search", "report_progress", 3);

}  // namespace bt::swi::callback
