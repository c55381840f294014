#pragma once

#include <map>
#include <tuple>

#include "engine/cell.hpp"
#include "swi/prolog/terms.hpp"

namespace bt::swi {

/// The part of an agent's state that is Prolog terms, and so cannot be in its cells.
struct StoredTerms {
  enum class Kind : std::uint8_t {
    Variable,     ///< the owner is a term slot; for the others it is a node
    Action,       ///< a running action with variables, as last ticked
    ActionState,  ///< of set_action_state/1
    Task,         ///< the thread of run_in_thread/2
    NodeState,    ///< of a custom node, unless it is `[]`
    Bindings,     ///< what `child` bound, as a list of `TreeVariable-Value`
  };

  struct Key {
    Kind kind;
    std::uint32_t owner;
    NodeId child = 0;

    bool operator<(const Key& other) const {
      return std::tie(kind, owner, child) < std::tie(other.kind, other.owner, other.child);
    }
  };

  /// An empty Record if there is none.
  [[nodiscard]] Record find(Key key) const {
    const auto entry = terms.find(key);
    return entry == terms.end() ? Record() : entry->second;
  }

  Record take(Key key) {
    auto entry = terms.extract(key);
    return entry ? std::move(entry.mapped()) : Record();
  }

  std::map<Key, Record> terms;
  /// The undeclared keys of the blackboard: `Key=Value`, by the key's canonical text.
  std::map<std::string, Record> entries;
};

}  // namespace bt::swi
