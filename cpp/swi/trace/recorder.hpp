#pragma once

#include "swi/agent/tick_listener.hpp"
#include "swi/trace/change_finder.hpp"
#include "swi/trace/node_terms.hpp"

namespace bt::swi {

/// Logs the ticks of an agent, from the next that begins, until its Recording is closed.
///
/// It calls no Prolog during a halt, and lets no exception out then, so it cannot cost a halt.
class Recorder final : public TickListener, private Observer {
 public:
  /// `subscriber` is passed to notify/2 of trace/buffer.pl.
  Recorder(std::shared_ptr<Recording> recording, const Blackboard& blackboard, Record subscriber);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() override { recording_->close(); }

  Observer* observer_for(HookCaller& caller) override;
  void begin_tick(HookCaller& caller) override;
  void end_tick(HookCaller& caller, Status status) override;
  void fail_tick(HookCaller& caller, NodeId culprit, const Raised& error) override;
  void end_halt() override;
  [[nodiscard]] bool is_finished() const override { return recording_->closed; }
  void on_free() override;

 private:
  using Kind = trace::Step::Kind;

  /// A node that has been entered and not left.
  struct Visit {
    Time start;
    std::size_t unbound = 0;  ///< of its variables when it was called
    bool may_bind = false;
  };

  struct Halt {
    NodeId node;
    HaltCause cause;
  };

  void enter(NodeId node) override;
  void leave(NodeId node, Status status) override;
  void halt(NodeId node, HaltCause cause) override;
  void after_halt(NodeId /*node*/) override { close_halt(); }

  void close_halt();
  [[nodiscard]] PlTerm cause_term(HaltCause cause) const;
  void log_returned(NodeId node, const Visit& visit);
  void log_term(Kind kind, NodeId node, Record term);
  void log_changes();
  void log_facts();
  void log_changes_from(std::size_t first);
  void publish_tick();
  void notify(const char* news) const;
  [[nodiscard]] bool is_full() const;
  [[nodiscard]] Time now() const;

  std::shared_ptr<Recording> recording_;
  Record subscriber_;
  const Program& program_;
  ChangeFinder finder_;
  NodeTerms terms_;
  HookCaller* caller_ = nullptr;  ///< of the present tick or halt
  TickLog log_;                   ///< between ticks it gathers halts, which become part of the next
  std::vector<Visit> visits_;
  std::optional<Halt> halt_;         ///< whose hook is being called
  std::size_t unlogged_visits_ = 0;  ///< begun after the log filled up, and not yet over
  bool has_started_ = false;
  bool has_news_ = false;
};

}  // namespace bt::swi
