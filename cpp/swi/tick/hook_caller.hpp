#pragma once

#include "swi/prolog/callbacks.hpp"
#include "swi/tick/tick_bindings.hpp"
#include "swi/tick/tick_clock.hpp"

namespace bt::swi {

class HookCaller;
class TickListener;

/// Lets the model checker see, and refuse, what hooks do. Its members may throw.
class HookSupervisor {
 public:
  virtual ~HookSupervisor() = default;

  [[nodiscard]] virtual const HookModule& hooks() const { return callback::user_hooks; }

  /// A hook has answered. It is still the caller's current call.
  virtual void after_hook(HookCaller& /*caller*/) {}
};

/// Calls the Prolog hooks of one agent, during one tick or halt.
///
/// While it lives it is this thread's innermost caller, which is how a hook finds its agent. It
/// makes term references, so it must not outlive the frame or the predicate that it was made in.
class HookCaller final : public Leaves {
 public:
  /// The hook that is being called.
  struct Call {
    enum class Hook : std::uint8_t { None, Condition, Action, Halt, Score, Step };

    Hook hook = Hook::None;
    NodeId node = none;
    bool first_tick = false;
  };

  /// Raises a resource error if ticks are nested too deep, or the C stack is too small.
  HookCaller(const Blackboard& blackboard, Clock& clock, Chance& chance = random_draws,
             HookSupervisor* supervisor = nullptr);
  HookCaller(const HookCaller&) = delete;
  HookCaller& operator=(const HookCaller&) = delete;
  ~HookCaller() override;

  /// Null outside a tick.
  static HookCaller* innermost();
  [[nodiscard]] HookCaller* outer() const { return outer_; }
  [[nodiscard]] bool is_of_plan() const { return plan_depth_ > 0; }

  /// What to give a Ticker.
  [[nodiscard]] Host host() { return {*this, bindings_, chance_, clock_}; }
  [[nodiscard]] const Tree& tree() const { return tree_; }
  [[nodiscard]] Blackboard& blackboard() { return blackboard_; }
  [[nodiscard]] StoredTerms& stored() const { return stored_; }
  [[nodiscard]] TickBindings& bindings() { return bindings_; }
  [[nodiscard]] Clock& clock() const { return clock_; }
  [[nodiscard]] Chance& chance() const { return chance_; }

  /// What a node that Tree::has_pattern hands to its hook, with the present bindings.
  [[nodiscard]] PlTerm hook_term(NodeId node) const {
    return tree_.pattern(node).instantiate(bindings_.variables());
  }
  /// What `user_halt/1` gets for a running action: its term as last ticked.
  [[nodiscard]] PlTerm halt_term(NodeId action) const;
  /// The node whose hook threw the exception that is ending the tick, or `none`.
  [[nodiscard]] NodeId culprit() const { return culprit_; }

  /// Where the hooks are: `behavior_trees`, or the model checker's copy.
  [[nodiscard]] const char* hook_module() const { return hooks_.name; }
  /// Who answers the goals of the tree's declared monitors in this tick.
  [[nodiscard]] TickListener* goal_listener() const { return goal_listener_; }
  void set_goal_listener(TickListener* listener) { goal_listener_ = listener; }

  /// The process is ending in the middle of this tick, and the agent is about to be halted. If the
  /// hook returns after all, the tick ends with an error.
  void abandon();
  [[nodiscard]] bool is_abandoned() const;

  // For the predicates that hooks call.
  [[nodiscard]] const Call& current_call() const { return call_; }
  /// Raises a permission error unless the hook being called is one that may write `key`.
  void require_may_write(PlTerm key) const;
  /// A GuardRun is done with its guards, and is about to call this action.
  void enter_action(NodeId leaf);

  bool condition(NodeId leaf) override;
  Status action(NodeId leaf, bool first_tick) override;
  void halt_action(NodeId leaf) override;
  Command step(NodeId custom, Event event) override;
  std::vector<std::uint32_t> rank(NodeId selector) override;
  std::unique_ptr<Solutions> solutions(NodeId node, bool resumes) override;
  bool is_same_plan(NodeId call) override;
  void forget_plan(NodeId call) override;
  std::unique_ptr<OpenPlan> open_plan(NodeId call, bool to_tick) override;
  bool is_stopping(NodeId first, NodeId end) override;
  std::optional<GuardAnswer> ask_guards(NodeId first, std::uint32_t count) override;
  std::exception_ptr keep_exception(const std::exception_ptr& earlier) override;

 private:
  // solutions.cpp
  class Search;
  class ForSome;
  class ForEach;
  // plans.cpp
  class Opened;

  /// For a plan that `outer` ticks.
  HookCaller(HookCaller& outer, Plan& plan, Workspace& workspace);

  /// Runs `body` as the current call, whose node is the culprit if it throws.
  template <class Body>
  auto blaming(Call call, Body&& body) {
    struct Leave {
      Call& current;
      ~Leave() { current = {}; }
    } leave{call_ = call};
    try {
      auto answer = body();
      if (supervisor_ != nullptr) {
        supervisor_->after_hook(*this);
      }
      return answer;
    } catch (...) {
      blame_current_call();
    }
  }
  [[noreturn]] void blame_current_call();
  /// The same in a frame of its own.
  template <class Body>
  auto calling(Call call, Body&& body);
  void check_spelling(NodeId condition);
  [[noreturn]] void throw_fault(const Fault& fault);
  Status conclude_action(NodeId leaf, bool goal_succeeded, PlTerm answer, const PlTerm* called);
  void call_halt_hook(NodeId leaf);
  void end_action(NodeId leaf);
  bool is_tabled(NodeId custom);
  StepTable::Step ask_step(NodeId custom, const Record& state, Event event);
  Command read_command(NodeId custom, PlTerm command) const;
  std::uint32_t named_child(NodeId custom, PlTerm command) const;
  [[noreturn]] void throw_problem(NodeId node, PlTerm problem) const;

  Blackboard blackboard_;
  const Tree& tree_;
  const Tree& agents_tree_;  ///< the same, except in a plan
  Cell* node_cells_;
  StoredTerms& stored_;
  TickBindings bindings_;
  Clock& clock_;
  Chance& chance_;
  HookSupervisor* supervisor_;
  const HookModule& hooks_;
  HookCaller* outer_;
  unsigned nesting_;
  unsigned plan_depth_ = 0;
  Call call_;
  TickListener* goal_listener_ = nullptr;
  NodeId culprit_ = none;
};

}  // namespace bt::swi
