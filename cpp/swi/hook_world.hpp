#pragma once

#include "swi/blackboard.hpp"
#include "swi/expression_reader.hpp"
#include "swi/moment.hpp"

namespace bt::swi {

/// The World of one tick or halt of an agent whose leaves may call Prolog.
///
/// While it lives it is this thread's innermost world, which is how a hook finds its agent. It
/// makes term references, so it must not outlive the Frame or the predicate that it was made in.
/// Its members throw Raised, never one of SWI-cpp2's exceptions.
class HookWorld : public World {
 public:
  /// The hook that is being called.
  struct Call {
    enum class Hook : std::uint8_t { None, Condition, Action, Halt, Score, Step };

    Hook hook = Hook::None;
    NodeId node = none;
    bool first_tick = false;
  };

  /// Raises a resource error if ticks are nested too deep, or the C stack is too small.
  HookWorld(const Blackboard& blackboard, Moment& moment);
  HookWorld(const HookWorld&) = delete;
  HookWorld& operator=(const HookWorld&) = delete;
  ~HookWorld() override;

  /// Null outside a tick.
  static HookWorld* innermost();
  [[nodiscard]] HookWorld* outer() const { return outer_; }

  /// Shares the variables of the tree's name with `name`, for this tick.
  void bind_name(PlTerm name);

  /// How hooks get at their agent.
  [[nodiscard]] virtual Blackboard& blackboard() { return blackboard_; }
  [[nodiscard]] const Call& current_call() const { return call_; }
  /// A GuardRun is done with its guards, and is about to call this action.
  void enter_action(NodeId leaf);
  /// Raises a permission error unless the hook being called is one that may write `key`.
  void require_may_write(PlTerm key) const;
  /// The node whose hook threw the exception that is ending the tick, or `none`.
  [[nodiscard]] NodeId culprit() const { return culprit_; }

  /// A hook is about to use some agent or population by its handle or name.
  virtual void before_using_agent() {}

  bool condition(NodeId leaf) override;
  std::uint32_t first_guard(NodeId first, std::uint32_t count) override;
  Status action(NodeId leaf, bool first_tick) override;
  void halt_action(NodeId leaf) override;
  std::vector<std::uint32_t> rank(NodeId selector) override;
  Command step(NodeId custom, Event event) override;
  bool supersedes(const std::exception& later) override;

  void watch_bindings(NodeId child) override;
  void stop_watching(NodeId child, bool remember) override;
  void recall_bindings(NodeId parent, NodeId first, NodeId last) override;
  void forget_bindings(NodeId parent) override;
  void begin_rounds() override;
  void next_round() override;
  void end_rounds() noexcept override;

  bool same_term(TermRef left, TermRef right) override;
  void store_term(TermRef slot, Sort sort, Cell value) override;
  Time now() override { return moment_.now(); }
  void poll() override { handle_signals(); }

 protected:
  /// `first_guard` by way of `condition`.
  std::uint32_t first_guard_singly(NodeId first, std::uint32_t count);

 private:
  template <class Body>
  auto calling(Call call, Body&& body);
  std::optional<std::uint32_t> ask_guards(GuardRun& run, std::uint32_t count);
  Status conclude_action(NodeId leaf, bool goal_succeeded, PlTerm answer);
  void end_action(NodeId leaf);
  void cancel_task(NodeId leaf);
  Command read_command(NodeId custom, PlTerm command) const;
  std::uint32_t named_child(NodeId custom, PlTerm command) const;
  [[noreturn]] void throw_problem(NodeId node, PlTerm problem) const;
  [[nodiscard]] bool has_variables() const { return tree_.tree_variable_count() != 0; }

  Blackboard blackboard_;
  const Tree& tree_;
  Keepsakes& kept_;
  Moment& moment_;
  Bindings bindings_;
  HookWorld* outer_;
  unsigned nesting_;
  Call call_;
  NodeId culprit_ = none;
  std::optional<Status> answer_ahead_;  ///< of the action that was called along with its guard
  std::vector<fid_t> loop_starts_;
  /// For each child being watched, its shared variables that were not yet ground.
  std::vector<std::vector<TreeVariable>> watched_;
};

}  // namespace bt::swi
