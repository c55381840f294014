#pragma once

// Everything that a tick needs from outside the agent's cells, as four interfaces. A real run, a
// population's worker thread and the model checker differ in these and in nothing else.

#include "engine/code.hpp"
#include "engine/status.hpp"

#include <exception>
#include <memory>
#include <optional>
#include <vector>

namespace bt {

/// What a custom node is told.
struct Event {
  enum class Kind : std::uint8_t { Tick, ChildReturned, ChildHalted, Halt };

  Kind kind;
  std::uint32_t child = 0;  ///< its position, from 0
  Status status = Status::Running;
};

/// What a custom node asks for next.
struct Command {
  enum class Kind : std::uint8_t {
    TickChild,
    HaltChild,
    Return,  ///< `status`, and halt the children that this tick has dropped
    Hold,    ///< return running, and leave every child as it is
  };

  Kind kind;
  std::uint32_t child = 0;
  Status status = Status::Running;
};

/// How far Leaves::ask_guards got.
struct GuardAnswer {
  std::uint32_t failed;          ///< the number of guards that failed before one held
  std::optional<Status> action;  ///< of the action right after that guard, if it was called too
};

/// Goes through the solutions of the condition of a with, a for_some or a for_each, for one visit.
/// What has been tried, or is still to come, the host keeps between ticks.
class Solutions {
 public:
  enum class Found : std::uint8_t {
    None,
    Same,  ///< as the child was last ticked under
    Other,
  };

  virtual ~Solutions() = default;

  /// Undoes the bindings made since the last solution, and makes those of the next.
  virtual Found next() = 0;
  /// Ends the visit at the present solution.
  virtual void stop() = 0;
};

class OpenPlan;

/// The user's hooks. The defaults serve a tree that has none, and throw std::logic_error.
class Leaves {
 public:
  virtual ~Leaves() = default;

  virtual bool condition(NodeId leaf);
  virtual Status action(NodeId leaf, bool first_tick);
  virtual void halt_action(NodeId leaf);
  virtual Command step(NodeId custom, Event event);

  /// The positions of the children that a utility selector is to try, best first.
  virtual std::vector<std::uint32_t> rank(NodeId selector);
  /// Which of the `count` ranked children that are left is tried next, or `count` for none. The
  /// model checker has no scores, and chooses here, as late as it can.
  virtual std::uint32_t next_ranked(std::uint32_t /*count*/) { return 0; }

  /// If the node `resumes`, a for_some or a for_each starts at the solution that it has.
  virtual std::unique_ptr<Solutions> solutions(NodeId node, bool resumes);

  /// Whether a call_tree has no plan yet, or has the one that its argument now stands for.
  virtual bool is_same_plan(NodeId call);
  /// Drops the plan, which is at rest.
  virtual void forget_plan(NodeId /*call*/) {}
  /// To tick it, the plan is compiled if there is none. Otherwise the result is then null.
  virtual std::unique_ptr<OpenPlan> open_plan(NodeId call, bool to_tick);

  /// Whether a node with an id from `first` to below `end` has a clean-up that the host runs, as
  /// a halted action has while its thread is still ending.
  virtual bool is_stopping(NodeId /*first*/, NodeId /*end*/) { return false; }

  /// A short cut: asks in order the guards of `count` siblings from `first` on (see Node::guard).
  /// If it declines, the ticker asks them one by one.
  virtual std::optional<GuardAnswer> ask_guards(NodeId /*first*/, std::uint32_t /*count*/) {
    return std::nullopt;
  }

  /// A native leaf calls a function that a library has brought along.
  virtual double call_function(const Code::Call& callee, const double* inputs) {
    return callee.function->evaluate(inputs, callee.output);
  }

  /// Called while an exception is being handled. Returns the one that the caller of the tick is to
  /// get. If a halt threw this one, `earlier` is the exception that was already ending the tick.
  virtual std::exception_ptr keep_exception(const std::exception_ptr& earlier) {
    return earlier ? earlier : std::current_exception();
  }
};

/// The Prolog variables of a tree, and the terms on its blackboard.
class Bindings {
 public:
  virtual ~Bindings() = default;

  // A node with memory keeps the bindings that its finished children made.
  virtual void watch(NodeId /*child*/) {}
  virtual void stop_watching(NodeId /*child*/, bool /*remember*/) {}
  /// Restores what the children of `parent` with ids from `first` to below `last` made.
  virtual void recall(NodeId /*parent*/, NodeId /*first*/, NodeId /*last*/) {}
  virtual void forget(NodeId /*parent*/) {}

  // A clean-up has variables of its own, which start as they were remembered for it.
  virtual void remember_for(NodeId /*clean_up*/) {}
  /// The next remember_for is to include the present bindings, which are about to be undone.
  virtual void set_aside_for(NodeId /*clean_up*/) {}
  virtual void begin_clean_up(NodeId /*clean_up*/) {}
  virtual void end_clean_up() noexcept {}

  // Each round of a loop starts from the bindings that the loop started with.
  virtual void begin_rounds() {}
  virtual void next_round() {}
  virtual void end_rounds() noexcept {}

  /// The value of the tree's variable number `n`. Nothing if it is unbound, or not of that sort.
  virtual std::optional<Cell> value(std::uint32_t /*n*/, Sort /*sort*/) { return std::nullopt; }

  // By default these throw std::logic_error.
  virtual bool same_term(TermRef left, TermRef right);
  virtual void store_term(TermRef slot, Sort sort, Cell value);
};

/// Draws. By default they come from the agent's generator.
class Chance {
 public:
  virtual ~Chance() = default;

  /// From 0 to below `count`.
  virtual std::uint64_t choose(std::uint64_t count, Cell& generator);
  /// The position of one of `count` positive weights.
  virtual std::size_t choose_weighted(const double* weights, std::size_t count, Cell& generator);
};

/// Time. By default it stands at 0.
class Clock {
 public:
  virtual ~Clock() = default;

  /// The same throughout a tick.
  virtual Time now() { return 0; }
  /// The duration is positive.
  virtual bool expired(NodeId /*timer*/, Time start, Time duration) {
    return now() - start >= duration;
  }

  /// Called now and then in long loops. It may throw to end the tick, as a time limit does.
  virtual void poll() {}
};

// These have no state, so all threads share them. They are never destroyed, since a thread may
// still be ticking while the process exits.
inline Leaves& no_hooks = *new Leaves;
inline Bindings& no_bindings = *new Bindings;
inline Chance& random_draws = *new Chance;
inline Clock& stopped_clock = *new Clock;

struct Host {
  Leaves& leaves = no_hooks;
  Bindings& bindings = no_bindings;
  Chance& chance = random_draws;
  Clock& clock = stopped_clock;
};

struct Workspace;

/// The plan of a call_tree, while the engine ticks or halts it. It is a program of its own, whose
/// nodes have their own cells, but whose variables and draws are the agent's.
class OpenPlan {
 public:
  virtual ~OpenPlan() = default;

  [[nodiscard]] virtual const Program& program() = 0;
  [[nodiscard]] virtual Host host() = 0;
  [[nodiscard]] virtual Workspace& workspace() = 0;
  [[nodiscard]] virtual Cell* cells() = 0;
};

}  // namespace bt
