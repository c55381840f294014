#pragma once

#include "engine/code.hpp"
#include "engine/status.hpp"

#include <exception>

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

/// Everything that a tick needs from outside the agent's cells. A real run, a population's worker
/// and the model checker differ in their World and in nothing else.
///
/// The defaults serve a tree without hooks: draws are random, the clock stands at 0, and a call
/// for a hook or a term throws std::logic_error.
class World {
 public:
  virtual ~World() = default;

  virtual bool condition(NodeId leaf);
  /// Asks in order the guards of `count` siblings from `first` on (see Node::guard). Returns the
  /// position among them of the first that holds, or `count`.
  virtual std::uint32_t first_guard(NodeId first, std::uint32_t count);
  virtual Status action(NodeId leaf, bool first_tick);
  virtual void halt_action(NodeId leaf);
  /// The positions of the children that a utility selector is to try, best first.
  virtual std::vector<std::uint32_t> rank(NodeId selector);
  /// Which of the `count` ranked children that are left is tried next, or `count` for none. A World
  /// that has no scores decides here, as late as it can.
  virtual std::uint32_t next_ranked(std::uint32_t /*count*/) { return 0; }
  virtual Command step(NodeId custom, Event event);

  /// A halt threw the exception now being handled while an earlier one was on its way out.
  /// Returns whether the later one should go to the caller instead.
  virtual bool supersedes(const std::exception& /*later*/) { return false; }

  // A node with memory keeps the bindings that its finished children made.
  virtual void watch_bindings(NodeId /*child*/) {}
  virtual void stop_watching(NodeId /*child*/, bool /*remember*/) {}
  /// Restores what the children of `parent` with ids from `first` to below `last` made.
  virtual void recall_bindings(NodeId /*parent*/, NodeId /*first*/, NodeId /*last*/) {}
  virtual void forget_bindings(NodeId /*parent*/) {}

  // Each round of a loop starts from the bindings that the loop started with.
  virtual void begin_rounds() {}
  virtual void next_round() {}
  virtual void end_rounds() noexcept {}

  virtual bool same_term(TermRef left, TermRef right);
  virtual void store_term(TermRef slot, Sort sort, Cell value);

  virtual double consult(const Code::Call& callee, const double* inputs) {
    return callee.function->evaluate(inputs, callee.output);
  }

  /// From 0 to below `count`.
  virtual std::uint64_t choose(std::uint64_t count, Cell& generator);
  /// The position of one of `count` positive weights.
  virtual std::size_t choose_weighted(const double* weights, std::size_t count, Cell& generator);

  /// The same throughout a tick.
  virtual Time now() { return 0; }
  /// The duration is positive.
  virtual bool expired(Time start, Time duration) { return now() - start >= duration; }

  /// Called now and then in long loops. It may throw to end the tick.
  virtual void poll() {}
};

/// Sees each step of a tick. An observed tick does the same as any other, but takes no short cuts.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void enter(NodeId node) = 0;
  /// After the node has halted what it dropped. Not called if an exception ends the tick.
  virtual void leave(NodeId node, Status status) = 0;
  /// A running node was cut short. Its descendants come first.
  virtual void halt(NodeId node) = 0;
};

}  // namespace bt
