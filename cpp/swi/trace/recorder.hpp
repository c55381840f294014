#pragma once

#include <forward_list>

#include "swi/agent/tick_listener.hpp"
#include "swi/trace/change_finder.hpp"
#include "swi/trace/plan_table.hpp"

namespace bt::swi {

/// Logs the ticks of an agent, from the next that begins, until its Recording is closed.
///
/// It lets no signal in during a halt, and no exception out, so it cannot cost a halt.
class Recorder final : public TickListener {
 public:
  /// `subscriber` is passed to notify/2 of trace/buffer.pl.
  Recorder(std::shared_ptr<Recording> recording, const Blackboard& blackboard, Record subscriber);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() override { recording_->close(); }

  Observer* observer_for(HookCaller& caller) override;
  void begin_tick(HookCaller& caller) override;
  void note_verdict(const Record& event) override;
  void end_tick(HookCaller& caller, Status status) override;
  void fail_tick(HookCaller& caller, NodeId culprit, const Raised& error) override;
  void end_halt() override;
  [[nodiscard]] bool is_finished() const override { return recording_->closed; }
  void on_free() override;

 private:
  using Kind = trace::Step::Kind;

  /// Observes the agent's tree, or a plan while it is open. Each has an observer of its own, since
  /// an action in a plan may pre-empt a node outside it.
  struct Level final : Observer {
    explicit Level(Recorder& owner) : recorder(owner) {}

    void enter(NodeId node) override { recorder.enter(*this, node); }
    void leave(NodeId node, Status status) override { recorder.leave(*this, node, status); }
    void halt(NodeId node, HaltCause cause) override { recorder.halt(*this, node, cause); }
    void after_halt(NodeId /*node*/) override { recorder.close_halt(); }
    Observer* enter_plan(NodeId node) override { return recorder.enter_plan(*this, node); }
    void leave_plan() noexcept override { recorder.leave_plan(); }

    [[nodiscard]] const Node& node(NodeId own) const { return program->node(own); }
    /// The trace's id of one of its nodes.
    [[nodiscard]] NodeId id(NodeId own) const { return own + offset; }
    /// The trace's id of the node that threw, which may be in the plan of `own`.
    [[nodiscard]] NodeId culprit(NodeId own) const;

    Recorder& recorder;
    const Program* program = nullptr;
    HookCaller* caller = nullptr;            ///< of the present tick or halt
    std::shared_ptr<const NodeTerms> terms;  ///< null if the plan is not recorded
    NodeId offset = 0;
    Level* outer = nullptr;
    NodeId call = none;  ///< the call_tree in `outer`
    std::pair<NodeId, NodeId> failed_call_and_culprit{none, none};
  };

  /// A node that has been entered and not left.
  struct Visit {
    NodeId id;
    Time start = 0;
    std::size_t unbound = 0;  ///< of its variables when it was called
    bool may_bind = false;
    bool has_solution = false;  ///< which has been logged
  };

  /// With the trace's ids.
  struct Halt {
    NodeId id;
    bool is_action;
    const char* cause;
    NodeId decider = none;
  };

  void enter(const Level& level, NodeId node);
  void leave(const Level& level, NodeId node, Status status);
  void halt(const Level& level, NodeId node, HaltCause cause);
  Observer* enter_plan(Level& level, NodeId call);
  void leave_plan() noexcept;

  static Halt explain(const Level& level, NodeId node, HaltCause cause);
  void close_halt();
  void log_solution(const Level& level, NodeId parent);
  void log_returned(const Level& level, NodeId node, const Visit& visit);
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
  ChangeFinder finder_;
  PlanTable plan_table_;
  Level tree_{*this};
  std::forward_list<Level> open_plans_;  ///< the one entered last comes first
  TickLog log_;  ///< between ticks it gathers halts and clean-ups, which become part of the next
  std::vector<Visit> visits_;
  std::optional<Halt> halt_;         ///< whose hook is being called
  std::size_t unlogged_visits_ = 0;  ///< begun after the log filled up, and not yet over
  bool has_started_ = false;
  bool has_news_ = false;
};

}  // namespace bt::swi
