#pragma once

#include "engine/observer.hpp"
#include "engine/program.hpp"

#include <functional>

namespace bt {

/// Ticks and halts agents of one program. It is cheap to make, and keeps nothing between calls.
///
/// A node's own code only decides its status. Halting what it drops and clearing what it remembers
/// is done for all kinds in halting.cpp.
class Ticker {
 public:
  Ticker(const Program& program, Host host, Workspace& workspace, Observer* observer = nullptr)
      : program_(program),
        host_(host),
        workspace_(workspace),
        observer_(observer),
        machine_(program.code(), host, workspace) {}

  /// Whether the caller is about to overwrite a variable, whose initial value may then be faulty.
  /// A member that was born never had one, and it may not exist for that member's index.
  using IsReplaced = std::function<bool(VariableId)>;

  /// Sets the cells to the state before the first tick.
  void initialise(Cell* cells, Cell generator, const IsReplaced& is_replaced = {});

  /// What every tick starts with.
  void reset_transients(Cell* cells);

  /// If anything throws, every running node is halted before the exception goes on.
  Status tick(Cell* cells);
  // The two halves of a tick, for a caller that needs the state between them.
  Status tick_tree(Cell* cells);
  void update_environment(Cell* cells);

  /// Halts what runs. The clean-ups that this starts are ticked once, and may go on.
  void halt(Cell* cells);
  /// Halts those clean-ups too.
  void halt_with_clean_ups(Cell* cells);
  /// Halts these nodes only. Their parents go on.
  void halt_nodes(Cell* cells, const std::vector<NodeId>& nodes);
  /// Halts as after an exception, which is safe in the middle of a tick.
  void halt_in_mid_tick(Cell* cells);
  /// The same for the exception that is being handled, which then goes on.
  [[noreturn]] void halt_and_rethrow(Cell* cells);
  /// A tick of the clean-ups alone.
  void tick_clean_ups(Cell* cells);
  /// A tick of those that an exception has kept from beginning.
  void begin_owed_clean_ups(Cell* cells);
  [[nodiscard]] bool is_stopping(Cell* cells);

 private:
  /// A running child that must be halted before any action of a sibling is ticked.
  struct Preemption {
    Ticker& ticker;  ///< of the victim, since the action may be in a plan
    const Node& victim;
    const Preemption* outer;
  };

  /// Unwinds the branch whose action cannot start yet, since this victim is still stopping.
  struct Postponed {
    const Preemption* preemption;
  };

  /// Keeps the bindings of a loop's start at hand while it lives.
  class Rounds {
   public:
    explicit Rounds(Bindings& bindings) : bindings_(bindings) { bindings.begin_rounds(); }
    Rounds(const Rounds&) = delete;
    Rounds& operator=(const Rounds&) = delete;
    ~Rounds() { bindings_.end_rounds(); }

   private:
    Bindings& bindings_;
  };

  void enter(Cell* cells);
  template <class Body>
  auto halting_on_exception(Cell* cells, Body&& body);
  Status visit(const Node& node);
  Status visit_unfused(const Node& node);
  Status decide(const Node& node);
  Status act(const Node& leaf);
  void note(const Node& node, std::optional<Status> status);
  Status run_root();
  void read_limit(const Node& node);
  void read_weights(const Node& selector);
  void run_if_any(Address routine);
  void poll_now_and_then();
  [[nodiscard]] const Node& root() const { return program_.node(Program::root); }
  [[nodiscard]] const Node& child(const Node& parent, std::uint32_t position = 0) const {
    return program_.child(parent, position);
  }

  // composites.cpp
  Status chain(const Node& node, Status go_on, std::uint32_t first);
  std::uint32_t resume_position(const Node& node);
  std::optional<Status> visit_guard_run(const Node& selector, std::uint32_t& position);
  Status continue_after_guard(const Node& branch, std::optional<Status> action);
  Status visit_remembered(const Node& parent, const Node& node, bool on_success, bool on_failure);
  Status parallel(const Node& node);
  Status if_then_else(const Node& node);
  Status random_selector(const Node& node);
  std::uint32_t draw_untried(const Node& node);
  Status utility_selector(const Node& node, std::vector<std::uint32_t> ranking);
  std::vector<std::uint32_t> rank_by_expressions(const Node& node);
  Status custom(const Node& node);

  // decorators.cpp
  Status loop(const Node& node, Status go_on);
  Status one_shot(const Node& node);
  Status timeout(const Node& node);
  Status delay(const Node& node);
  Status cooldown(const Node& node);
  bool time_is_up(const Node& node);
  Status with(const Node& node);
  Status over_solutions(const Node& node, Status go_on);

  // plans.cpp
  Status call_tree(const Node& node);
  /// Calls `body` with a ticker of the node's plan, unless there is none and it is not `to_tick`.
  void in_plan(const Node& call, bool to_tick, const std::function<void(Ticker&)>& body);

  // halting.cpp
  [[nodiscard]] bool is_running(const Node& node) const {
    return node.may_run && cells_[node.running] != 0;
  }
  /// The position of the child that a one-at-a-time node left running, or `none`.
  [[nodiscard]] std::uint32_t running_child(const Node& node) const {
    return node.may_run ? static_cast<std::uint32_t>(cells_[node.running] - 1) : none;
  }
  Status keep_only(const Node& node, std::uint32_t position, Status status);
  Status settled(const Node& node, Status status) {
    if (node.needs_settling &&
        (status == Status::Running || !node.starts_clean || is_running(node))) {
      settle(node, status);
    }
    return status;
  }
  void settle(const Node& node, Status status);
  void drop(const Node& child) { halt(child, {HaltCause::Kind::Dropped, child.parent}); }
  void drop_children(const Node& node) { halt_children(node, {HaltCause::Kind::Dropped, node.id}); }
  void halt(const Node& node, HaltCause cause);
  void halt_children(const Node& node, HaltCause cause);
  Command cut_short(const Node& node, HaltCause cause);
  Command stop_running(const Node& node);
  void tick_after_halt(const Node& custom, Command answer);
  void clear(const Node& node, bool finished);
  void start_afresh(const Node& child);
  void clear_true_memory(const Node& top);
  [[noreturn]] void halt_all_and_rethrow();
  bool halt_all(std::exception_ptr& error, Leaves& keeper);

  // halting.cpp: pre-emption and clean-ups
  template <class Visit>
  Status preempting(const Node& node, std::uint32_t position, Visit&& visit_child) {
    return node.has(NodeTraits::Preempts) && is_running(node)
               ? visit_rival(node, position, std::ref(visit_child))
               : visit_child();
  }
  Status visit_rival(const Node& node, std::uint32_t position,
                     const std::function<Status()>& visit_child);
  Status visit_under_preemption(const Node& node);
  void carry_out_preemptions();
  Status waiting_step(const Node& node);
  bool is_waiting(const Node& node);
  bool wait_if_stopping(const Node& child);
  bool is_stopping(const Node& top);
  Status on_halt(const Node& node);
  void set_bindings_aside(const Node& for_each);
  bool owe_clean_ups_above(const Node& node);
  void tick_clean_up(const Node& owner);
  void tick_clean_ups();
  void begin_owed_clean_ups();
  void halt_clean_ups(HaltCause cause);

  const Program& program_;
  Host host_;
  Workspace& workspace_;
  Observer* observer_;
  Machine machine_;
  Cell* cells_ = nullptr;         ///< of the nodes
  Cell* agents_cells_ = nullptr;  ///< the same, except in a plan
  const Preemption* preemption_ = nullptr;
  unsigned rounds_since_poll_ = 0;
};

}  // namespace bt
