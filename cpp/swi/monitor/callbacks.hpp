#pragma once

// Every Prolog predicate that the C++ of library(behavior_trees/monitor) calls.

#include "swi/prolog/callbacks.hpp"

namespace bt::swi::callback {

inline const Callback watches_after_upgrade("bt_monitor_watching", "watches_after_upgrade", 3);
inline const Callback nodes_in_question("bt_monitor_questions", "nodes_in_question", 3);
inline const Callback ask_at_start("bt_monitor_questions", "ask_at_start", 3);
inline const Callback ask_at_end("bt_monitor_questions", "ask_at_end", 5);
inline const Callback blame_specification("bt_monitor_tables", "blame_specification", 3);
inline const Callback report_violation("bt_monitor_watching", "report_violation", 4);

}  // namespace bt::swi::callback
