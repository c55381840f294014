#pragma once

#include "swi/monitor/questions.hpp"
#include "swi/monitor/watch.hpp"

namespace bt::swi {

/// What one call of start_monitor/2 has asked for. The members of a population share it.
struct Watching {
  Record request;                    ///< for monitor/watching.pl
  std::shared_ptr<const Tree> tree;  ///< that the watches were made for
  std::vector<std::shared_ptr<Watch>> watches;
};

/// Follows the ticks of one agent, and reports each violation once.
class Watcher final : public TickListener {
 public:
  /// One specification, and how far this agent has come with it.
  struct Run {
    std::shared_ptr<Watch> watch;
    Watch::States states;
    logic::MonitorVerdict verdict = logic::MonitorVerdict::Pending;
    std::int64_t decided_in = 0;
    std::unique_ptr<Watch::Reading> reading{};  ///< during a tick, if the verdict is pending
    std::unique_ptr<Questions> questions{};
  };

  Watcher(std::shared_ptr<Watching> watching, std::shared_ptr<const Tree> tree);

  /// After an upgrade: the same specifications go on, and the others start afresh.
  void catch_up();
  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  void stop() { is_stopped_ = true; }

  void begin_tick(HookCaller& caller) override;
  Observer* observer_for(HookCaller& caller) override;
  void judge_tick(HookCaller& caller, Status status, std::vector<Record>& verdicts) override;
  void end_tick(HookCaller& caller, Status status) override;
  void fail_tick(HookCaller& caller, NodeId culprit, const Raised& error) override;
  void on_reset() override;
  std::shared_ptr<TickListener> for_child() override;
  bool follow_to(const std::shared_ptr<const Tree>& tree) override;

 private:
  std::shared_ptr<Watching> watching_;
  std::shared_ptr<const Tree> new_tree_;  ///< unless the runs are of the agent's tree
  std::vector<Run> runs_;
  std::int64_t ticks_ = 0;
  Observers observers_;
  bool is_stopped_ = false;
};

inline BlobType<Watch> watch_blob("bt_watch");

std::vector<std::shared_ptr<Watch>> read_watches(PlTerm list);

}  // namespace bt::swi
