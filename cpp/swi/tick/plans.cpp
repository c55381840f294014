// The plans of call_tree nodes. core/plans.pl compiles them.

#include <algorithm>

#include "swi/tick/hook_caller.hpp"

namespace bt::swi {

/// While it lives, the plan's own caller is the innermost one.
class HookCaller::Opened final : public OpenPlan {
 public:
  Opened(HookCaller& outer, NodeId call, Plan& plan)
      : outer_(outer),
        call_(call),
        plan_(plan),
        tree_(plan.tree),
        workspace_(tree_->program().new_workspace()),
        caller_(outer, plan, workspace_) {
    ++plan.times_open;
  }
  Opened(const Opened&) = delete;
  Opened& operator=(const Opened&) = delete;

  /// A plan that remembers nothing is dropped, so that it is no part of the agent's state.
  ~Opened() override {
    if (caller_.culprit_ != none && outer_.culprit_ == none) {
      outer_.culprit_ = call_;
    }
    if (--plan_.times_open == 0 && plan_.stored.terms.empty() && plan_.stored.plans.empty() &&
        std::all_of(plan_.cells.begin(), plan_.cells.end(), [](Cell cell) { return cell == 0; })) {
      outer_.forget_plan(call_);
    }
  }

  const Program& program() override { return tree_->program(); }
  Host host() override { return caller_.host(); }
  Workspace& workspace() override { return workspace_; }
  Cell* cells() override { return plan_.cells.data(); }

  HookCaller& caller() { return caller_; }

 private:
  HookCaller& outer_;
  NodeId call_;
  Plan& plan_;
  std::shared_ptr<const Tree> tree_;  ///< outlives the caller, even if the plan is dropped
  Workspace workspace_;
  HookCaller caller_;
};

bool HookCaller::is_same_plan(NodeId call) {
  const auto known = stored_.plans.find(call);
  if (known == stored_.plans.end()) {
    return !is_stopping(call, call + 1);  // an upgrade may have left a plan with the former tree
  }
  const PlFrame frame;
  return callback::are_variants({known->second.term.term(), hook_term(call)});
}

void HookCaller::forget_plan(NodeId call) { stored_.plans.erase(call); }

std::unique_ptr<OpenPlan> HookCaller::open_plan(NodeId call, bool to_tick) {
  auto known = stored_.plans.find(call);
  if (!to_tick) {
    return known == stored_.plans.end() ? nullptr
                                        : std::make_unique<Opened>(*this, call, known->second);
  }
  return blaming({Call::Hook::None, call}, [&] {
    if (plan_depth_ == deepest_plan) {
      throw_problem(call,
                    compound("limit", {compound("nested_plans", {integer_term(deepest_plan)})}));
    }
    const PlTerm term = hook_term(call);
    if (known == stored_.plans.end()) {
      const PlTerm_var error;
      std::optional<Plan> plan = new_plan(agents_tree_, term, error);
      if (!plan) {
        throw_problem(call, compound("bad_plan", {error}));
      }
      known = stored_.plans.emplace(call, std::move(*plan)).first;
    }
    auto opened = std::make_unique<Opened>(*this, call, known->second);
    opened->caller().bindings().bind_name(compound("call_tree", {term}));
    return opened;
  });
}

std::optional<Plan> new_plan(const Tree& agents_tree, PlTerm term, PlTerm error) {
  const PlFrame frame;
  const PlTerm serial = integer_term(agents_tree.serial());
  const PlTerm_var program;
  if (!callback::known_plan({serial, term, program})) {
    const PlTerm generator = integer_term(agents_tree.program().code().generator);
    check(callback::compile_plan({serial, agents_tree.model(), generator, term, program, error}));
    if (program.is_variable()) {
      return std::nullopt;
    }
  }
  const std::shared_ptr<const Tree>& tree = tree_blob.get(program);
  return Plan{Record(term), tree, std::vector<Cell>(tree->program().cell_count()), {}};
}

}  // namespace bt::swi
