#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/cell.hpp"
#include "swi/prolog/terms.hpp"

namespace bt::swi {

/// Finds a tree's variables by their keys: a name, or `Scope:Key` for one that is in a scope.
class VariableKeys {
 public:
  /// In the order of their ids. The key of a local finds nothing.
  void add(PlTerm key, VariableId id);
  /// Notes which of the model's nodes lie in which scope.
  void read_scopes(PlTerm nodes);

  /// Looks in the scope of the node `user` first, and then in those around it.
  [[nodiscard]] std::optional<VariableId> find(PlTerm key, NodeId user) const;
  /// The key as it would be known from outside, if it were of each of those scopes.
  [[nodiscard]] std::vector<PlTerm> full_keys(PlTerm key, NodeId user) const;
  [[nodiscard]] atom_t name(VariableId id) const { return names_[id]; }

 private:
  struct Scope {
    std::uint32_t outer = none;
    Record name{};
    std::unordered_map<atom_t, VariableId> variables{};
    std::map<std::string, std::uint32_t> inner{};  ///< by the canonical text of their names
  };

  [[nodiscard]] std::uint32_t scope_of(NodeId node) const {
    return node < scope_of_node_.size() ? scope_of_node_[node] : 0;
  }
  std::uint32_t inner_scope(std::uint32_t outer, PlTerm name);
  [[nodiscard]] std::optional<VariableId> find_in(std::uint32_t scope, PlTerm key) const;

  std::vector<Scope> scopes_{1};  ///< the first is the tree itself
  std::vector<std::uint32_t> scope_of_node_;
  std::vector<atom_t> names_;
};

}  // namespace bt::swi
