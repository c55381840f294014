#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "engine/cell.hpp"
#include "swi/prolog/terms.hpp"

namespace bt::swi {

class Tree;
struct Plan;

/// The part of an agent's state that is Prolog terms, and so cannot be in its cells.
struct StoredTerms {
  enum class Kind : std::uint8_t {
    Variable,     ///< the owner is a term slot; for the others it is a node
    Action,       ///< a running action with variables, as last ticked
    ActionState,  ///< of set_action_state/1
    Task,         ///< the thread of run_in_thread/2
    NodeState,    ///< of a custom node, unless it is `[]`
    Bindings,     ///< what `child` bound, as a list of `TreeVariable-Value`
    Solution,     ///< under which the node's child was last ticked
    Solutions,   ///< that a for_some has tried, or a for_each has left; `child` numbers them from 1
    EndingTask,  ///< a Task whose action has ended, until its thread is joined
  };

  struct Key {
    Kind kind;
    std::uint32_t owner;
    NodeId child = 0;

    bool operator<(const Key& other) const {
      return std::tie(kind, owner, child) < std::tie(other.kind, other.owner, other.child);
    }
  };

  static Key slot_key(std::uint32_t slot) { return {Kind::Variable, slot}; }

  /// An empty Record if there is none.
  [[nodiscard]] Record find(Key key) const {
    const auto entry = terms.find(key);
    return entry == terms.end() ? Record() : entry->second;
  }

  Record take(Key key) {
    auto entry = terms.extract(key);
    return entry ? std::move(entry.mapped()) : Record();
  }

  using Terms = std::map<Key, Record>;

  /// The entries of one kind and owner, to go through or to erase.
  struct Range {
    Terms::iterator first;
    Terms::iterator last;

    [[nodiscard]] Terms::iterator begin() const { return first; }
    [[nodiscard]] Terms::iterator end() const { return last; }
  };

  Range range(Kind kind, NodeId owner, NodeId first_child = 0, NodeId end_child = none) {
    return {terms.lower_bound({kind, owner, first_child}),
            terms.lower_bound({kind, owner, end_child})};
  }
  void erase(Range range) { terms.erase(range.first, range.last); }

  Terms terms;
  std::map<NodeId, Plan> plans;  ///< by their call_tree
  /// The undeclared keys of the blackboard: `Key=Value`, by the key's canonical text.
  std::map<std::string, Record> entries;
  /// The nodes at which an upgrade has left a clean-up of the former tree unfinished.
  std::vector<NodeId> former_clean_ups;
};

/// Whether to wait for a thread. `AtHalt` does unless run_in_thread/3 was told not to. `OrDetach`
/// is the same, but gives up a thread that it does not wait for.
enum class Joining : std::uint8_t { Never, AtHalt, OrDetach, Always };

/// Joins the threads of the ended actions with ids from `first` to below `end`, and of their plans.
/// Returns whether all have gone.
bool join_tasks(StoredTerms& stored, Joining joining, NodeId first = 0, NodeId end = none);

/// The plan that a call_tree has, with what its nodes remember.
struct Plan {
  Record term;
  std::shared_ptr<const Tree> tree;
  std::vector<Cell> cells;
  StoredTerms stored;
  unsigned times_open = 0;
};

/// How many plans may lie inside one another.
inline constexpr unsigned deepest_plan = 1000;

/// A plan at rest, for an agent of `agents_tree`. If `term` is no sound tree, binds `error`
/// instead.
std::optional<Plan> new_plan(const Tree& agents_tree, PlTerm term, PlTerm error);

}  // namespace bt::swi
