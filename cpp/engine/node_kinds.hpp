#pragma once

#include "engine/status.hpp"

#include <string_view>

namespace bt {

struct Node;
class Children;

enum class NodeKind : std::uint8_t {
  Condition,
  Action,
  Check,
  Update,
  Wait,
  Sequence,
  Selector,
  PreemptiveSelector,
  RandomSelector,
  UtilitySelector,
  PreemptiveUtilitySelector,
  ScoreSelector,  ///< a utility selector whose scores are expressions
  PreemptiveScoreSelector,
  Parallel,
  IfThenElse,
  Remap,
  Repeat,
  Retry,
  OneShot,
  Timeout,
  Delay,
  Cooldown,
  Custom,
  With,
  ForSome,
  ForEach,
  CallTree,
  OnHalt,
};

/// All that the rest of the pack knows about a kind of node. Only its step in the Ticker knows
/// more.
struct NodeTraits {
  /// What the arguments of its term in the model are.
  enum class Parameters : std::uint8_t {
    None,
    Test,
    Statements,
    Memory,
    Weights,
    Scores,
    Quorum,
    Remap,
    Rounds,
    Latches,
    Duration,
  };

  /// What its step knows in the middle of a tick, beyond the cells and the child being ticked. The
  /// model checker merges two runs only if they agree on this.
  enum class Progress : std::uint8_t {
    Nothing,
    Tally,   ///< how many children succeeded, and how many failed
    Rounds,  ///< how often it has ticked its child
    Ticked,  ///< which children it has ticked
    Unknown,
  };

  enum Flag : std::uint32_t {
    CallsHook = 1U << 0U,
    /// A leaf that may change something, so pre-emptions are carried out before it.
    Acts = 1U << 1U,
    /// At most one child runs between ticks, and the Running cell says which.
    RunsOneChild = 1U << 2U,
    /// Where it cannot give `running`, fusion may write it as jumps.
    Fusible = 1U << 3U,
    /// Without memory or a count, it does the same whether it was running or not.
    Reactive = 1U << 4U,
    /// Without memory, it has nothing to halt or clear if it finishes in the tick that it starts
    /// in.
    StartsClean = 1U << 5U,
    /// It may skip children that have finished, even without the parameter Memory.
    SkipsFinished = 1U << 6U,
    /// Only a reset clears its latch and its timer.
    KeptUntilReset = 1U << 7U,
    /// A halt may make it tick a child, anywhere in a tick.
    TicksWhenHalted = 1U << 8U,
    /// It halts its running child before another child acts.
    Preempts = 1U << 9U,
    Draws = 1U << 10U,
    /// After it has turned away from a child, it starts nothing until that child's clean-ups end.
    WaitsForCleanUps = 1U << 11U,
    /// It may have a clean-up that goes on after it was halted.
    OwnsCleanUp = 1U << 12U,
    /// The host keeps a solution for it while it runs.
    KeepsSolution = 1U << 13U,
  };

  NodeKind kind;
  std::string_view name;  ///< in the model
  Parameters parameters;
  /// The statuses that it can give, and on the way the children that it can reach.
  StatusSet (*statuses)(const Node& node, Children& children);
  Progress progress;
  std::uint32_t flags;
  std::uint8_t latch_values = 0;  ///< besides 0; without any it has no Latch cell
};

const NodeTraits& traits_of(NodeKind kind);
const NodeTraits& traits_named(std::string_view name);

}  // namespace bt
