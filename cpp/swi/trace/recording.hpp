#pragma once

#include <atomic>

#include "swi/prolog/terms.hpp"
#include "trace/fact_changes.hpp"
#include "trace/pause_control.hpp"
#include "trace/trace_buffer.hpp"

namespace bt::swi {

/// A change of the blackboard has terms `Key=Value`, and one of the facts `Module:Clause`.
using Change = trace::Change<Record>;
using TickLog = trace::TickLog<Record>;
using TraceBuffer = trace::TraceBuffer<Record>;

/// What a Recorder shares with Prolog, where it is called a buffer. Any thread may use it without
/// the agent's turn, and it outlives the agent.
struct Recording {
  struct Options {
    TraceBuffer::Limits limits;
    bool timing;
    bool wall_clock;
    bool follows_facts;
  };

  explicit Recording(Options given) : options(given), buffer(given.limits) {}

  void close() {
    closed = true;
    pause.resume();
  }

  const Options options;
  TraceBuffer buffer;
  trace::FactChanges<Record> facts;
  trace::PauseControl pause;
  std::atomic<bool> closed{false};
};

}  // namespace bt::swi
