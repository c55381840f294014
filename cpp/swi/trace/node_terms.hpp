#pragma once

#include <unordered_map>
#include <variant>

#include "swi/tree/tree.hpp"

namespace bt::swi {

/// A node as it was written, for a node that has Prolog variables, with their present values.
class NodeTerm {
 public:
  /// What one visit has found.
  struct Instance {
    Record term;
    std::size_t unbound = 0;  ///< how many of the variables
    bool is_partial = false;  ///< a variable is bound to a term that is not ground

    [[nodiscard]] bool is_ground() const { return unbound == 0 && !is_partial; }
  };

  explicit NodeTerm(Pattern pattern) : pattern_(std::move(pattern)) {}

  const Instance& called(const TreeVariables& variables) { return update(called_, variables); }
  const Instance& returned(const TreeVariables& variables) { return update(returned_, variables); }

 private:
  /// Unbound, an atom or a small integer.
  using SimpleValue = std::variant<std::monostate, atom_t, std::int64_t>;

  /// A running action has the same values tick after tick, and then the ticks share one record.
  struct Latest {
    Instance instance;
    std::vector<std::optional<SimpleValue>> values;
  };

  const Instance& update(Latest& latest, const TreeVariables& variables) const;

  Pattern pattern_;
  Latest called_;
  Latest returned_;
};

/// Those of all the nodes of a tree.
class NodeTerms {
 public:
  explicit NodeTerms(const Tree& tree);

  /// Null for a node without variables.
  [[nodiscard]] NodeTerm* find(NodeId node) const { return terms_[node].get(); }

 private:
  std::vector<std::unique_ptr<NodeTerm>> terms_;
};

}  // namespace bt::swi
