#pragma once

#include "engine/program.hpp"

namespace bt {

/// Ticks and halts agents of one program. It is cheap to make, and keeps nothing between calls.
///
/// A node's own code only decides its status. Halting what it drops and clearing what it remembers
/// is done for all kinds in halting.cpp.
class Ticker {
 public:
  Ticker(const Program& program, World& world, Workspace& workspace, Observer* observer = nullptr)
      : program_(program),
        world_(world),
        workspace_(workspace),
        observer_(observer),
        machine_(program.code(), world, workspace) {}

  /// Sets the cells to the state before the first tick.
  void initialise(Cell* cells, Cell generator);

  /// If anything throws, every running node is halted before the exception goes on.
  Status tick(Cell* cells);
  // The two halves of a tick, for a caller that needs the state between them.
  Status tick_tree(Cell* cells);
  void update_environment(Cell* cells);

  void halt(Cell* cells);

  /// Makes every guard a call of World::condition, for a World that has no `first_guard`.
  void ask_guards_singly() { batch_guards_ = false; }

 private:
  /// A running child that must be halted before any action of a sibling to its left is ticked.
  struct Preemption {
    const Node* victim;
    const Preemption* outer;
  };

  /// Keeps the bindings of a loop's start at hand while it lives.
  class Rounds {
   public:
    explicit Rounds(World& world) : world_(world) { world.begin_rounds(); }
    Rounds(const Rounds&) = delete;
    Rounds& operator=(const Rounds&) = delete;
    ~Rounds() { world_.end_rounds(); }

   private:
    World& world_;
  };

  void enter(Cell* cells);
  Status visit(const Node& node);
  Status visit_unfused(const Node& node);
  Status decide(const Node& node);
  Status act(const Node& leaf);
  Status run_root();
  void run_if_any(Address routine);
  void poll_now_and_then();
  [[nodiscard]] const Node& child(const Node& parent, std::uint32_t position = 0) const {
    return program_.child(parent, position);
  }

  // composites.cpp
  Status chain(const Node& node, Status go_on);
  std::uint32_t resume_position(const Node& node);
  std::uint32_t skip_failing_guards(const Node& selector, std::uint32_t position);
  Status visit_link(const Node& node, std::uint32_t position, Status go_on);
  Status visit_remembered(const Node& parent, const Node& node, bool on_success, bool on_failure);
  Status parallel(const Node& node);
  Status if_then_else(const Node& node);
  Status random_selector(const Node& node);
  std::uint32_t draw_untried(const Node& node);
  Status utility_selector(const Node& node);
  Status custom(const Node& node);

  // decorators.cpp
  Status loop(const Node& node, Status go_on);
  Status one_shot(const Node& node);
  Status timeout(const Node& node);
  Status delay(const Node& node);
  Status cooldown(const Node& node);
  bool time_is_up(const Node& node);

  // halting.cpp
  [[nodiscard]] bool is_running(const Node& node) const {
    return node.may_run && cells_[node.running] != 0;
  }
  /// The position of the child that a one-at-a-time node left running, or `none`.
  [[nodiscard]] std::uint32_t running_child(const Node& node) const {
    return node.may_run ? static_cast<std::uint32_t>(cells_[node.running] - 1) : none;
  }
  Status keep_only(const Node& node, std::uint32_t position, Status status);
  void settle(const Node& node, Status status);
  void halt(const Node& node);
  void halt_children(const Node& node);
  Command cut_short(const Node& node);
  void clean_up(const Node& node, Command answer);
  void clear(const Node& node, bool finished);
  [[noreturn]] void halt_all_and_rethrow();

  const Program& program_;
  World& world_;
  Workspace& workspace_;
  Observer* observer_;
  Machine machine_;
  Cell* cells_ = nullptr;
  const Preemption* preemption_ = nullptr;
  NodeId proven_guard_ = none;  ///< World::first_guard has just found that this condition holds
  bool batch_guards_ = observer_ == nullptr;
  unsigned rounds_since_poll_ = 0;
};

}  // namespace bt
