#pragma once

#include "engine/machine.hpp"
#include "engine/node.hpp"

#include <map>

namespace bt {

/// A well-formed, type-checked tree: what a Program is made from.
struct Blueprint {
  /// A check's result is a boolean, and an update's is a status.
  struct NativeLeaf {
    Block statements;
    Expr result;

    [[nodiscard]] StatusSet statuses(bool is_check) const;
  };

  std::vector<NodeSpec> nodes;  ///< in pre-order
  std::map<NodeId, NativeLeaf> native_leaves;
  std::map<NodeId, Expr> limits;   ///< a count, or a float of seconds, that is read at run time
  std::map<NodeId, Expr> weights;  ///< by child: its weight or its score, as a float
  /// Set for a plan, which uses the variables and this Generator cell of the tree that calls it.
  std::optional<CellIndex> callers_generator;
  std::vector<Variable> variables;
  std::optional<Space> space;
  Block initialisation;
  Block transient_reset;
  Block environment_update;
  bool asks_hooks = false;  ///< outside its nodes, as a monitor with goals does

  /// Whether some expression does.
  [[nodiscard]] bool draws() const;
};

/// A compiled tree. It never changes, so any number of agents and threads share it.
class Program {
 public:
  static constexpr NodeId root = 0;

  explicit Program(Blueprint blueprint);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const Node& node(NodeId id) const { return nodes_[id]; }
  [[nodiscard]] const Node& child(const Node& parent, std::uint32_t position) const {
    return nodes_[children_[parent.first_child + position]];
  }
  /// The nodes that a halt may have to do something about, children before their parents.
  [[nodiscard]] const std::vector<NodeId>& halting_order() const { return halting_order_; }
  /// The nodes that may have a clean-up, in the same order.
  [[nodiscard]] const std::vector<NodeId>& clean_up_owners() const { return clean_up_owners_; }
  [[nodiscard]] std::size_t depth() const { return depth_; }

  [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
  [[nodiscard]] const std::vector<CellInfo>& cells() const { return cells_; }
  /// Of an agent that is alone. Its shared variables are its last cells, and its last term slots.
  [[nodiscard]] std::size_t cell_count() const { return cells_.size(); }
  /// Of an agent whose shared variables are elsewhere.
  [[nodiscard]] std::size_t own_cell_count() const { return own_cell_count_; }
  /// By Variable::shared.
  [[nodiscard]] const std::vector<VariableId>& shared_variables() const { return shared_; }
  [[nodiscard]] const std::optional<Space>& space() const { return space_; }

  [[nodiscard]] const Code& code() const { return code_; }
  [[nodiscard]] Workspace new_workspace() const { return Workspace(code_, widest_draw_); }
  /// Null unless one of its functions offers one.
  [[nodiscard]] std::unique_ptr<Prefetcher> new_prefetcher() const;
  /// The routine that gives each variable its initial value, in the order of their declarations.
  [[nodiscard]] const std::vector<std::pair<VariableId, Address>>& initialisations() const {
    return initialisations_;
  }
  // These two are `none` if there is nothing to do. The first may leave out what is shared.
  [[nodiscard]] Address transient_reset(bool own_only = false) const {
    return own_only ? own_transient_reset_ : transient_reset_;
  }
  [[nodiscard]] Address environment_update() const { return environment_update_; }
  /// The routine that gives, of a derived variable, the element at the offset in input 0.
  [[nodiscard]] Address reader(VariableId derived) const { return readers_.at(derived); }

  /// Whether it can be ticked with no hooks and no bindings.
  [[nodiscard]] bool is_native() const { return !has_hooks_ && !code_.uses_terms; }
  /// Whether one member's tick may change what another's does. Hooks are not considered.
  [[nodiscard]] bool members_interact() const {
    return code_.writes_shared || code_.needs_population;
  }
  [[nodiscard]] bool may_spawn() const { return code_.spawns || calls_plans_; }
  [[nodiscard]] bool is_timed() const { return timed_; }
  [[nodiscard]] bool draws() const { return code_.generator != none; }

 private:
  void link(const Blueprint& blueprint);
  void analyse(Node& node);
  void find_guard_runs(const Node& selector);
  void lay_out_variables(bool shared);
  void lay_out(Node& node, const Blueprint& blueprint);
  CellIndex add_cell(Role role, std::uint32_t owner, Cell low, Cell high);
  void assemble(const Blueprint& blueprint);
  Node& child_of(const Node& parent, std::uint32_t position) {
    return nodes_[children_[parent.first_child + position]];
  }

  std::vector<Node> nodes_;
  std::vector<NodeId> children_;
  std::vector<NodeId> halting_order_;
  std::vector<NodeId> clean_up_owners_;
  std::size_t depth_ = 0;
  std::vector<Variable> variables_;
  std::vector<VariableId> shared_;
  std::optional<Space> space_;
  std::vector<CellInfo> cells_;
  std::size_t own_cell_count_ = 0;
  std::uint32_t term_slots_ = 0;
  Code code_;
  std::vector<std::pair<VariableId, Address>> initialisations_;
  Address transient_reset_ = none;
  Address own_transient_reset_ = none;
  Address environment_update_ = none;
  std::map<VariableId, Address> readers_;
  std::size_t widest_draw_ = 0;
  bool has_hooks_ = false;
  bool timed_ = false;
  bool calls_plans_ = false;
};

}  // namespace bt
