#pragma once

#include "swi/prolog/callbacks.hpp"

namespace bt::swi::callback {

// The facts, before and after a tick.
inline const Callback environment_outcomes("bt_verify_facts", "environment_outcomes", 3);
inline const Callback begin_tick("bt_verify_facts", "begin_tick", 2);
inline const Callback end_tick("bt_verify_facts", "end_tick", 6);
inline const Callback watched_nodes("bt_verify_facts", "watched_nodes", 3);
inline const Callback check_effects("bt_verify_sandbox", "check_effects", 1);

inline const Callback is_run_time_error("bt_verify_hooks", "is_run_time_error", 1);
inline const Callback refuse("bt_verify_messages", "refuse", 1);
inline const Callback term_number("bt_verify_hooks", "term_number", 5);
inline const Callback report_progress("bt_verify_search", "report_progress", 3);

}  // namespace bt::swi::callback
