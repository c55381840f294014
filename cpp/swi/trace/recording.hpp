#pragma once

#include <atomic>

#include "swi/prolog/terms.hpp"
#include "trace/fact_changes.hpp"
#include "trace/pause_control.hpp"
#include "trace/trace_buffer.hpp"

namespace bt::swi {

/// A change of the blackboard has terms `Key=Value`, or `verdict(Key, Value)` for a monitor. One of
/// the facts has terms `Module:Clause`.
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
    Record predicates;  ///< the list of those whose facts are followed, or empty
  };

  explicit Recording(Options given) : options(std::move(given)), buffer(options.limits) {}

  [[nodiscard]] bool follows_facts() const { return !options.predicates.empty(); }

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
