#pragma once

#include <unordered_map>

#include "engine/fault.hpp"
#include "engine/program.hpp"
#include "swi/prolog/blob.hpp"
#include "swi/tick/step_table.hpp"
#include "swi/tree/guard_run.hpp"
#include "swi/tree/spelling_checks.hpp"
#include "swi/tree/symbols.hpp"
#include "swi/tree/variable_keys.hpp"

namespace bt::swi {

/// A compiled tree: the engine's Program, and the Prolog terms that its numbers stand for.
class Tree {
 public:
  /// `model` is the dict that core/compiler.pl makes, and `source` the parts of it to compile:
  /// `source(Name, Nodes, Patterns, Variables, Routines, Open, Generator, Fingerprint, Monitors,
  /// Space)`.
  /// Generator is `own`, or for a plan the cell of the tree that calls it.
  Tree(PlTerm model, PlTerm source);

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const Symbols& symbols() const { return symbols_; }
  /// No two trees of a process have the same.
  [[nodiscard]] std::int64_t serial() const { return serial_; }
  [[nodiscard]] SpellingChecks& spelling() const { return spelling_; }
  [[nodiscard]] PlTerm fingerprint() const { return fingerprint_.term(); }
  [[nodiscard]] PlTerm model() const { return model_.term(); }

  [[nodiscard]] std::size_t tree_variable_count() const { return tree_variable_count_; }
  [[nodiscard]] const Pattern& name() const { return name_; }
  [[nodiscard]] bool has_pattern(NodeId node) const { return pattern_of_[node] != none; }
  /// What a node hands to its hook: a condition, an action, a custom node, a list of score keys
  /// or a plan. For a node whose expressions have Prolog variables, it is the node as written.
  [[nodiscard]] const Pattern& pattern(NodeId node) const { return patterns_[pattern_of_[node]]; }
  /// The variables that a child of a node with memory has in common with the rest of the tree.
  [[nodiscard]] const std::vector<TreeVariable>& shared_by(NodeId child) const {
    return shared_.at(child);
  }
  [[nodiscard]] GuardRun& guard_run(NodeId first) const { return *guard_runs_[first]; }
  [[nodiscard]] StepTable& step_table() const { return step_table_; }

  /// The variable that the key means to a node, or else outside all scopes.
  [[nodiscard]] std::optional<VariableId> find_variable(PlTerm key, NodeId user = none) const {
    return keys_.find(key, user);
  }
  [[nodiscard]] const VariableKeys& keys() const { return keys_; }
  /// The name of a variable that is in no scope.
  [[nodiscard]] atom_t variable_name(VariableId id) const { return keys_.name(id); }
  /// The lengths of an array's dimensions, outermost first.
  [[nodiscard]] const std::vector<std::uint32_t>& shape(VariableId id) const { return shapes_[id]; }
  /// Whether the blackboard also takes keys that were not declared.
  [[nodiscard]] bool is_open() const { return open_; }

  /// Null unless a declared monitor needs Prolog to decide a proposition. See MonitorGoals.
  [[nodiscard]] const Function* monitor_goals() const { return monitor_goals_.get(); }

  /// How deep a tick may recurse.
  [[nodiscard]] std::size_t levels() const {
    return program_.depth() + program_.code().derivation_depth;
  }

  /// Throws the error that core/errors.pl makes of a problem at a node, which may be `none`.
  /// `member` is the agent's index if it is one of a population.
  [[noreturn]] void throw_problem(NodeId node, PlTerm problem,
                                  std::optional<std::size_t> member = std::nullopt) const;
  [[noreturn]] void throw_fault(const Fault& fault,
                                std::optional<std::size_t> member = std::nullopt) const;

 private:
  Blueprint read(PlTerm source);
  void read_patterns(PlTerm patterns, std::size_t node_count);
  void add_guard_run(const Node& first, bool with_actions);
  void find_shared_variables(std::vector<NodeSpec>& nodes);

  Record model_;
  Record fingerprint_;
  Symbols symbols_;
  Pattern name_;
  std::size_t tree_variable_count_ = 0;
  std::vector<Pattern> patterns_;
  std::vector<std::uint32_t> pattern_of_;
  std::unordered_map<NodeId, std::vector<TreeVariable>> shared_;
  VariableKeys keys_;
  std::vector<std::vector<std::uint32_t>> shapes_;
  bool open_ = false;
  std::shared_ptr<const Function> monitor_goals_;
  Program program_;                                    ///< after all that `read` fills in
  std::vector<std::unique_ptr<GuardRun>> guard_runs_;  ///< by their first branch
  std::int64_t serial_;
  mutable SpellingChecks spelling_;
  mutable StepTable step_table_{program_.nodes().size()};
};

inline BlobType<const Tree> tree_blob("bt_program");

}  // namespace bt::swi
