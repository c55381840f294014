#pragma once

#include <forward_list>

#include "swi/tick/blackboard.hpp"

namespace bt::swi {

/// The Prolog variables of a tree during one tick or halt. It makes term references, so it must
/// not outlive the frame or the predicate that it was made in.
class TickBindings final : public Bindings {
 public:
  TickBindings(Blackboard& blackboard, StoredTerms& stored)
      : blackboard_(blackboard),
        tree_(blackboard.tree()),
        stored_(stored),
        variables_(tree_.tree_variable_count()) {}

  [[nodiscard]] const TreeVariables& variables() const { return variables_; }

  /// Shares the variables of the tree's name with `name`, for this tick.
  void bind_name(PlTerm name) const;

  /// Binds each of the variables to its value in a list, unless this tick has bound it otherwise.
  void restore(const std::vector<TreeVariable>& variables, PlTerm values) const;

  /// The term that `value` has last refused. Its binding may be undone before the error is worded.
  [[nodiscard]] PlTerm refused() const {
    return refused_.empty() ? PlTerm(PlTerm_var()) : refused_.term();
  }

  std::optional<Cell> value(std::uint32_t n, Sort sort) override;
  void watch(NodeId child) override;
  void stop_watching(NodeId child, bool remember_bindings) override;
  void recall(NodeId parent, NodeId first, NodeId last) override;
  void forget(NodeId parent) override;
  void remember_for(NodeId clean_up) override;
  void set_aside_for(NodeId clean_up) override;
  void begin_clean_up(NodeId clean_up) override;
  void end_clean_up() noexcept override;
  void begin_rounds() override;
  void next_round() override;
  void end_rounds() noexcept override;
  bool same_term(TermRef left, TermRef right) override;
  void store_term(TermRef slot, Sort sort, Cell value) override;

 private:
  /// A child being ticked, and those of its shared variables that were not yet ground.
  struct Watch {
    NodeId child;
    std::vector<TreeVariable> open{};
  };

  /// The variables that a clean-up has put aside for its own.
  struct CleanUp {
    explicit CleanUp(const TreeVariables& put_aside) : outer(put_aside) {}

    TreeVariables outer;
    PlFrame frame;
  };

  /// A list of `TreeVariable-Value`.
  [[nodiscard]] Record present_values(const std::vector<TreeVariable>& variables) const;
  void restore_values(const Record& values) const;
  void remember(NodeId child, const std::vector<TreeVariable>& variables);
  [[nodiscard]] PlTerm term_at(TermRef reference) const;
  [[nodiscard]] bool has_variables() const { return tree_.tree_variable_count() != 0; }

  Blackboard& blackboard_;
  const Tree& tree_;
  StoredTerms& stored_;
  TreeVariables variables_;
  Record refused_;
  std::forward_list<PlFrame> loop_starts_;  ///< the innermost first
  std::forward_list<CleanUp> clean_ups_;
  std::forward_list<std::pair<NodeId, Record>> set_aside_;  ///< by clean-up, the latest first
  std::vector<Watch> watches_;
};

}  // namespace bt::swi
