// The table of node kinds, and the one place that says which statuses a node can give.
//
// A rule may allow a status that never comes, but must not leave out one that does: a node that
// cannot give `running` gets no cell in which to run.

#include "engine/node_kinds.hpp"

#include "engine/node.hpp"

#include <algorithm>
#include <stdexcept>

namespace bt {
namespace {

constexpr Status success = Status::Success;
constexpr Status failure = Status::Failure;
constexpr Status running = Status::Running;

template <Status... Statuses>
StatusSet fixed(const Node& /*node*/, Children& children) {
  for (std::uint32_t i = 0; i < children.size(); ++i) {
    children.reach(i);
  }
  return {Statuses...};
}

StatusSet of_result(const Node& leaf, Children& /*children*/) { return leaf.results; }

template <Status GoOn>
StatusSet chain(const Node& /*node*/, Children& children) {
  StatusSet statuses;
  for (std::uint32_t i = 0; i < children.size(); ++i) {
    const StatusSet of_child = children.reach(i);
    statuses.add(of_child.without(GoOn));
    if (!of_child.has(GoOn)) {
      return statuses;
    }
  }
  return statuses.add(GoOn);
}

/// Any child may come first, unless it has no weight.
StatusSet in_any_order(const Node& /*node*/, Children& children) {
  StatusSet statuses{failure};
  for (std::uint32_t i = 0; i < children.size(); ++i) {
    if (children[i].weight > 0) {
      statuses.add(children.reach(i));
    }
  }
  return statuses;
}

StatusSet parallel(const Node& node, Children& children) {
  std::uint32_t may_succeed = 0;
  std::uint32_t may_fail = 0;
  bool may_run = false;
  for (std::uint32_t i = 0; i < children.size(); ++i) {
    const StatusSet of_child = children.reach(i);
    may_succeed += of_child.has(success) ? 1 : 0;
    may_fail += of_child.has(failure) ? 1 : 0;
    may_run |= of_child.has(running);
  }
  return StatusSet()
      .add_if(may_succeed >= node.success_quorum, success)
      .add_if(may_fail > 0 || children.size() == 0, failure)
      .add_if(may_run, running);
}

StatusSet if_then_else(const Node& /*node*/, Children& children) {
  const StatusSet test = children.reach(0);
  return StatusSet()
      .add_if(test.has(running), running)
      .add(test.has(success) ? children.reach(1) : StatusSet())
      .add(test.has(failure) ? children.reach(2) : StatusSet());
}

StatusSet remap(const Node& node, Children& children) {
  StatusSet statuses;
  for (const Status status : all_statuses) {
    statuses.add_if(children.reach(0).has(status), node.remap[static_cast<std::size_t>(status)]);
  }
  return statuses;
}

template <Status GoOn>
StatusSet loop(const Node& node, Children& children) {
  if (node.limit == 0) {
    return {GoOn};
  }
  const StatusSet of_child = children.reach(0);
  if (node.limit == NodeSpec::at_run_time) {
    return StatusSet(of_child).add(GoOn).add_if(node.per_tick, running);
  }
  return (node.limit == NodeSpec::forever ? of_child.without(GoOn) : StatusSet(of_child))
      .add_if(node.per_tick && node.limit != 1 && of_child.has(GoOn), running);
}

template <Status... Others>
StatusSet of_child_or(const Node& /*node*/, Children& children) {
  return children.reach(0).add({Others...});
}

StatusSet timeout(const Node& /*node*/, Children& children) {
  return children.reach(0).add_if(children.reach(0).has(running), failure);
}

StatusSet on_halt(const Node& /*node*/, Children& children) {
  children.reach(0);
  return children.reach(1).add(running);
}

using K = NodeKind;
using With = NodeTraits::Parameters;
using Knows = NodeTraits::Progress;
using T = NodeTraits;

constexpr std::uint32_t plain_composite =
    T::RunsOneChild | T::Fusible | T::Reactive | T::StartsClean;

constexpr std::uint32_t ranked = T::RunsOneChild | T::Reactive | T::StartsClean;
constexpr std::uint32_t preemptive = T::Preempts | T::WaitsForCleanUps;
constexpr std::uint32_t over_solutions = T::CallsHook | T::KeepsSolution;

// clang-format off
constexpr std::array kind_table{
    T{K::Condition, "condition", With::None, fixed<success, failure>, Knows::Nothing,
      T::CallsHook | T::Reactive},
    T{K::Action, "action", With::None, fixed<success, failure, running>, Knows::Nothing,
      T::CallsHook | T::Acts | T::Reactive | T::StartsClean},
    T{K::Check, "check", With::Test, of_result, Knows::Nothing, T::Fusible | T::Reactive},
    T{K::Update, "update", With::Statements, of_result, Knows::Nothing,
      T::Acts | T::Fusible | T::Reactive | T::StartsClean},
    T{K::Wait, "wait", With::Duration, fixed<success, running>, Knows::Nothing, 0},
    T{K::Sequence, "sequence", With::Memory, chain<success>, Knows::Nothing, plain_composite},
    T{K::Selector, "selector", With::Memory, chain<failure>, Knows::Nothing, plain_composite},
    T{K::PreemptiveSelector, "preemptive_selector", With::None, chain<failure>, Knows::Nothing,
      plain_composite | preemptive},
    T{K::RandomSelector, "random_selector", With::Weights, in_any_order, Knows::Nothing,
      T::RunsOneChild | T::SkipsFinished | T::Draws},
    T{K::UtilitySelector, "utility_selector", With::None, in_any_order, Knows::Ticked,
      ranked | T::CallsHook},
    T{K::PreemptiveUtilitySelector, "preemptive_utility_selector", With::None, in_any_order,
      Knows::Ticked, ranked | preemptive | T::CallsHook},
    T{K::ScoreSelector, "score_selector", With::Scores, in_any_order, Knows::Unknown, ranked},
    T{K::PreemptiveScoreSelector, "preemptive_score_selector", With::Scores, in_any_order,
      Knows::Unknown, ranked | preemptive},
    T{K::Parallel, "parallel", With::Quorum, parallel, Knows::Tally, T::Reactive},
    T{K::IfThenElse, "if_then_else", With::None, if_then_else, Knows::Nothing, plain_composite},
    T{K::Remap, "remap", With::Remap, remap, Knows::Nothing, T::Fusible | T::Reactive},
    T{K::Repeat, "repeat", With::Rounds, loop<success>, Knows::Rounds, T::Reactive},
    T{K::Retry, "retry", With::Rounds, loop<failure>, Knows::Rounds, T::Reactive},
    T{K::OneShot, "one_shot", With::Latches, of_child_or<>, Knows::Nothing,
      T::Reactive | T::SkipsFinished | T::KeptUntilReset, 2},
    T{K::Timeout, "timeout", With::Duration, timeout, Knows::Nothing, 0},
    T{K::Delay, "delay", With::Duration, of_child_or<running>, Knows::Nothing, 0, 1},
    T{K::Cooldown, "cooldown", With::Duration, of_child_or<failure>, Knows::Nothing,
      T::Reactive | T::KeptUntilReset, 1},
    T{K::Custom, "custom", With::None, fixed<success, failure, running>, Knows::Ticked,
      T::CallsHook | T::TicksWhenHalted},
    T{K::With, "with", With::None, of_child_or<failure>, Knows::Nothing,
      over_solutions | T::WaitsForCleanUps},
    T{K::ForSome, "for_some", With::None, of_child_or<failure>, Knows::Nothing, over_solutions},
    T{K::ForEach, "for_each", With::None, of_child_or<success>, Knows::Nothing, over_solutions},
    T{K::CallTree, "call_tree", With::None, fixed<success, failure, running>, Knows::Unknown,
      T::CallsHook | T::OwnsCleanUp},
    T{K::OnHalt, "on_halt", With::None, on_halt, Knows::Nothing,
      T::RunsOneChild | T::TicksWhenHalted | T::OwnsCleanUp},
};
// clang-format on

template <class Test>
const NodeTraits& find_row(Test test) {
  const auto row = std::find_if(kind_table.begin(), kind_table.end(), test);
  if (row == kind_table.end()) {
    throw std::logic_error("a kind of node is missing from the table");
  }
  return *row;
}

}  // namespace

const NodeTraits& traits_of(NodeKind kind) {
  return find_row([&](const NodeTraits& row) { return row.kind == kind; });
}

const NodeTraits& traits_named(std::string_view name) {
  return find_row([&](const NodeTraits& row) { return row.name == name; });
}

}  // namespace bt
