#pragma once

#include "swi/group.hpp"
#include "swi/trace/change_finder.hpp"
#include "swi/trace/tape.hpp"

namespace bt::swi {

/// Logs each tick of an agent once, for all its tapes. When the last of them has been closed it
/// removes itself, and the agent ticks at full speed again.
class Recorder final : public Watcher {
 public:
  /// `place` is where the agent keeps this recorder. For `keys` see ChangeFinder.
  Recorder(std::shared_ptr<Watcher>& place, const Blackboard& blackboard, PlTerm keys)
      : place_(place), program_(blackboard.tree().program()), finder_(blackboard, keys) {}
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() override;

  /// The tape starts with the next tick that begins.
  void add(std::shared_ptr<Tape> tape) { waiting_.push_back(std::move(tape)); }

  void begin_tick(HookWorld& world) override;
  void end_tick(HookWorld& world, Status status) override;
  void fail_tick(HookWorld& world, NodeId culprit, const Raised& error) override;
  void enter(NodeId node) override;
  void leave(NodeId node, Status status) override;
  void halt(NodeId node) override;

 private:
  void update_tapes();
  void log_changes();
  void log_changes_by(NodeId node);
  void publish();
  [[nodiscard]] bool is_full() const;
  [[nodiscard]] Time now() const;

  std::shared_ptr<Watcher>& place_;
  const Program& program_;
  ChangeFinder finder_;
  std::vector<std::shared_ptr<Tape>> tapes_;
  std::vector<std::shared_ptr<Tape>> waiting_;
  TickLog log_;  ///< between ticks it gathers halts, which become part of the next
  std::vector<Time> entered_at_;
  std::size_t unlogged_visits_ = 0;  ///< begun after the log filled up, and not yet over
  bool timing_ = false;
};

}  // namespace bt::swi
