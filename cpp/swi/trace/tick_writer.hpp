#pragma once

#include "swi/trace/recording.hpp"

namespace bt::swi {

/// The list of `tick/3` terms that library(behavior_trees/trace) describes.
PlTerm ticks_term(const TraceBuffer::Excerpt& excerpt, const Recording::Options& options);

/// The list of the events since the excerpt's last tick.
PlTerm afterwards_term(const TraceBuffer::Excerpt& excerpt);

}  // namespace bt::swi
