#pragma once

#include "swi/agent/group.hpp"
#include "swi/trace/change_finder.hpp"
#include "swi/trace/trace_buffer.hpp"

namespace bt::swi {

/// Logs each tick of an agent once, for all its tapes. When the last of them has been closed it
/// removes itself, and the agent ticks at full speed again.
class Recorder final : public TickListener, Observer {
 public:
  /// For `keys` see ChangeFinder.
  Recorder(const Blackboard& blackboard, PlTerm keys)
      : program_(blackboard.tree().program()), finder_(blackboard, keys) {}
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() override;

  /// The tape starts with the next tick that begins.
  void add(std::shared_ptr<TraceBuffer> tape) { waiting_.push_back(std::move(tape)); }

  Observer* observer_for(HookCaller& /*caller*/) override { return this; }
  [[nodiscard]] bool is_finished() const override { return tapes_.empty() && waiting_.empty(); }
  void begin_tick(HookCaller& caller) override;
  void end_tick(HookCaller& caller, Status status) override;
  void fail_tick(HookCaller& caller, NodeId culprit, const Raised& error) override;
  void enter(NodeId node) override;
  void leave(NodeId node, Status status) override;
  void halt(NodeId node, HaltCause cause) override;

 private:
  void update_tapes();
  void log_changes();
  void log_changes_by(NodeId node);
  void publish();
  [[nodiscard]] bool is_full() const;
  [[nodiscard]] Time now() const;

  const Program& program_;
  ChangeFinder finder_;
  std::vector<std::shared_ptr<TraceBuffer>> tapes_;
  std::vector<std::shared_ptr<TraceBuffer>> waiting_;
  TickLog log_;  ///< between ticks it gathers halts, which become part of the next
  std::vector<Time> entered_at_;
  std::size_t unlogged_visits_ = 0;  ///< begun after the log filled up, and not yet over
  bool timing_ = false;
};

}  // namespace bt::swi
