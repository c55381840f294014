#pragma once

#include "swi/tick/term_surroundings.hpp"
#include "swi/tree/tree.hpp"

namespace bt::swi {

/// An agent's variables, as Prolog sees them. An array is a list.
class Blackboard {
 public:
  /// `member` is the agent's index if it is one of a population.
  Blackboard(const Tree& tree, Cell* cells, StoredTerms& stored, Workspace& workspace,
             std::optional<std::size_t> member = std::nullopt)
      : tree_(tree), cells_(cells), stored_(stored), workspace_(workspace), member_(member) {}

  /// Nothing if the blackboard is open and the key has not been set. A key is looked up in the
  /// scope of the node that uses it.
  [[nodiscard]] std::optional<PlTerm> get(PlTerm key, NodeId reader = none) const;
  /// An error names `writer`, which may be `none`, and leaves the old value.
  void set(PlTerm key, PlTerm value, NodeId writer = none);
  /// Raises the error that `set` would.
  void check_settable(PlTerm key, PlTerm value) const;

  [[nodiscard]] PlTerm value(VariableId id) const;
  void set_value(VariableId id, PlTerm value, NodeId writer = none);
  /// Returns false, and changes nothing, where set_value would raise an error.
  bool set_if_fits(VariableId id, PlTerm value);

  /// The cells of a variable that has some. Those of a shared one may be another agent's, and then
  /// number symbols as that one does.
  [[nodiscard]] Cell* cells_of(const Variable& variable) const;
  /// Copies them to where they would be among the cells of an agent that is alone.
  void copy_cells(const Variable& variable, Cell* cells) const;
  /// Null unless the variable is another agent's.
  [[nodiscard]] const Surroundings* keeper(const Variable& variable) const;
  [[nodiscard]] Record term_at(TermRef reference) const;
  void store(TermRef slot, Record term);

  // What the Bindings of a tick pass on.
  [[nodiscard]] bool same_term(TermRef left, TermRef right) const;
  void store_term(TermRef slot, Sort sort, Cell value);

  [[nodiscard]] const Tree& tree() const { return tree_; }
  [[nodiscard]] Cell* cells() const { return cells_; }
  [[nodiscard]] StoredTerms& stored() const { return stored_; }
  [[nodiscard]] Workspace& workspace() const { return workspace_; }
  [[nodiscard]] std::optional<std::size_t> member() const { return member_; }

 private:
  /// A value that has been checked against its variable's type, element by element.
  struct Elements {
    std::vector<Cell> cells;
    std::vector<Record> terms;
  };

  [[nodiscard]] std::optional<VariableId> resolve(PlTerm key, NodeId user) const;
  [[nodiscard]] PlTerm full_key(PlTerm key, NodeId user) const;
  PlTerm read(VariableId id, std::size_t dimension, std::uint32_t& offset) const;
  [[nodiscard]] PlTerm element(VariableId id, std::uint32_t offset) const;
  [[nodiscard]] Cell derive(VariableId id, Cell offset) const;
  void parse(VariableId id, std::size_t dimension, PlTerm value, NodeId writer,
             Elements& elements) const;
  [[nodiscard]] Cell parse_cell(VariableId id, PlTerm value, NodeId writer) const;
  [[nodiscard]] bool fits(VariableId id, std::size_t dimension, PlTerm value) const;
  void require_writable(VariableId id, NodeId writer) const;
  [[nodiscard]] Cell load(const Variable& variable, std::uint32_t offset) const;
  void store(const Variable& variable, std::uint32_t offset, Cell value);
  [[nodiscard]] std::pair<StoredTerms*, StoredTerms::Key> place_of(TermRef slot) const;

  const Tree& tree_;
  Cell* cells_;
  StoredTerms& stored_;
  Workspace& workspace_;
  std::optional<std::size_t> member_;
};

}  // namespace bt::swi
