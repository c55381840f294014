#include "engine/program.hpp"

#include "engine/fusion.hpp"

#include <iterator>

namespace bt {
namespace {

/// Longer runs would save little, and a branch that fails late has to go through the rest singly.
constexpr std::uint32_t longest_guard_run = 64;

bool has_draw(const Block& block);

bool has_draw(const Expr& expr) {
  return expr.is_draw() || std::any_of(expr.operands.begin(), expr.operands.end(),
                                       [](const Expr& operand) { return has_draw(operand); });
}

bool has_draw(const Block& block) {
  const auto draws = [](const auto& part) { return has_draw(part); };
  return std::any_of(block.begin(), block.end(), [&](const Statement& statement) {
    return std::any_of(statement.operands.begin(), statement.operands.end(), draws) ||
           std::any_of(statement.blocks.begin(), statement.blocks.end(), draws) ||
           (statement.member && has_draw(*statement.member));
  });
}

}  // namespace

bool Blueprint::draws() const {
  const auto in_leaf = [](const auto& leaf) {
    return has_draw(leaf.second.statements) || has_draw(leaf.second.result);
  };
  const auto in_parameter = [](const auto& parameter) { return has_draw(parameter.second); };
  return has_draw(initialisation) || has_draw(environment_update) ||
         std::any_of(native_leaves.begin(), native_leaves.end(), in_leaf) ||
         std::any_of(limits.begin(), limits.end(), in_parameter) ||
         std::any_of(weights.begin(), weights.end(), in_parameter);
}

/// Looks through the choices and temporaries of the result for its constants.
StatusSet Blueprint::NativeLeaf::statuses(bool is_check) const {
  std::map<Cell, const Expr*> temporaries;
  for (const Statement& statement : statements) {
    if (statement.kind == Statement::Kind::Let) {
      temporaries[statement.target] = &statement.operands.front();
    }
  }
  StatusSet found;
  for (std::vector<const Expr*> open{&result}; !open.empty();) {
    const Expr& value = *open.back();
    open.pop_back();
    if (value.kind == Expr::Kind::Temporary) {
      if (const auto definition = temporaries.extract(value.value)) {
        open.push_back(definition.mapped());
      }
    } else if (value.kind == Expr::Kind::Select || value.kind == Expr::Kind::Cases) {
      const std::size_t stride = value.kind == Expr::Kind::Cases ? 2 : 1;
      for (std::size_t i = 1; i + 1 < value.operands.size(); i += stride) {
        open.push_back(&value.operands[i]);
      }
      open.push_back(&value.operands.back());
    } else if (value.kind == Expr::Kind::Constant) {
      found.add(is_check ? succeed_if(value.value != 0) : static_cast<Status>(value.value));
    } else {
      found.add({Status::Success, Status::Failure}).add_if(!is_check, Status::Running);
    }
  }
  return found;
}

Program::Program(Blueprint blueprint)
    : variables_(std::move(blueprint.variables)),
      space_(blueprint.space),
      has_hooks_(blueprint.asks_hooks) {
  link(blueprint);
  lay_out_variables(false);
  if (blueprint.callers_generator) {
    // The caller's shared variables follow its generator.
    cells_.resize(*blueprint.callers_generator + 1);
    lay_out_variables(true);
    cells_.clear();
  }
  for (Node& node : nodes_) {
    lay_out(node, blueprint);
  }
  if (blueprint.callers_generator) {
    assemble(blueprint);
    code_.generator = *blueprint.callers_generator;
    return;
  }
  if (blueprint.draws() || widest_draw_ > 0 || calls_plans_) {
    code_.generator = add_cell(Role::Generator, none, lowest_cell, highest_cell);
  }
  own_cell_count_ = cells_.size();
  lay_out_variables(true);
  assemble(blueprint);
}

std::unique_ptr<Prefetcher> Program::new_prefetcher() const {
  // It ticks copies of the agents, which would have no surroundings.
  if (!shared_.empty() || code_.uses_self || code_.needs_population) {
    return nullptr;
  }
  for (const Code::Call& call : code_.calls) {
    if (auto prefetcher = call.function->new_prefetcher(*this)) {
      return prefetcher;
    }
  }
  return nullptr;
}

void Program::link(const Blueprint& blueprint) {
  nodes_.reserve(blueprint.nodes.size());
  for (const NodeSpec& spec : blueprint.nodes) {
    Node node{spec};
    node.id = static_cast<NodeId>(nodes_.size());
    node.position = spec.parent == none ? 0 : nodes_[spec.parent].child_count++;
    node.flags = node.traits().flags;
    node.progress = node.traits().progress;
    nodes_.push_back(node);
  }
  for (const auto& [id, leaf] : blueprint.native_leaves) {
    nodes_[id].results = leaf.statuses(nodes_[id].kind == NodeKind::Check);
  }
  nodes_[root].reachable = true;
  std::vector<NodeId> ancestors;
  const auto close_until = [&](NodeId parent) {
    for (; !ancestors.empty() && ancestors.back() != parent; ancestors.pop_back()) {
      analyse(nodes_[ancestors.back()]);
    }
  };
  for (Node& node : nodes_) {
    close_until(node.parent);
    node.first_child = static_cast<std::uint32_t>(children_.size());
    children_.resize(children_.size() + node.child_count);
    if (node.parent != none) {
      children_[nodes_[node.parent].first_child + node.position] = node.id;
    }
    ancestors.push_back(node.id);
    depth_ = std::max(depth_, ancestors.size());
  }
  close_until(none);
}

/// Called in post-order.
void Program::analyse(Node& node) {
  Children children(nodes_.data(), children_.data() + node.first_child, node.child_count);
  node.statuses = node.traits().statuses(node, children);
  node.may_run = node.statuses.has(Status::Running);
  node.end = node.child_count == 0 ? node.id + 1 : children[node.child_count - 1].end;

  node.first_owner = node.child_count == 0 ? static_cast<std::uint32_t>(clean_up_owners_.size())
                                           : children[0].first_owner;
  if (node.has(NodeTraits::OwnsCleanUp)) {
    clean_up_owners_.push_back(node.id);
  }
  node.end_owner = static_cast<std::uint32_t>(clean_up_owners_.size());

  bool child_may_run = false;
  node.has_true_memory = node.memory == Memory::True || node.kind == NodeKind::CallTree;
  for (std::uint32_t i = 0; i < node.child_count; ++i) {
    child_may_run |= children[i].may_run;
    node.keeps_bindings |= children[i].shares_bindings;
    node.has_true_memory |= children[i].has_true_memory;
  }
  // A node that never runs has nothing to remember, except that an exception can leave a parallel
  // half done, and true memory outlasts that.
  if (!node.may_run && !node.has(NodeTraits::KeptUntilReset) &&
      !(node.kind == NodeKind::Parallel && node.memory == Memory::True)) {
    node.memory = Memory::None;
    node.keeps_bindings = false;
  }
  node.keeps_bindings |= node.has(NodeTraits::KeepsSolution);
  node.needs_settling = node.may_run || child_may_run || node.marks_finished_children() ||
                        node.has(NodeTraits::KeepsSolution) || node.limit == NodeSpec::at_run_time;
  node.starts_clean = node.has(NodeTraits::StartsClean) && node.memory == Memory::None;
  if (node.needs_settling) {
    halting_order_.push_back(node.id);
  }
  has_hooks_ |= node.has(NodeTraits::CallsHook);
  // A plan may have timers and draws.
  calls_plans_ |= node.kind == NodeKind::CallTree;
  timed_ |= calls_plans_;

  if (node.kind == NodeKind::Condition) {
    node.guard = node.id;
  } else if (node.kind == NodeKind::Sequence && node.memory == Memory::None &&
             node.child_count > 0 && child(node, 0).kind == NodeKind::Condition) {
    node.guard = child(node, 0).id;
  } else if (node.kind == NodeKind::Selector || node.kind == NodeKind::PreemptiveSelector) {
    find_guard_runs(node);
  }
}

void Program::find_guard_runs(const Node& selector) {
  // A branch, its guard and its action get no visits of their own in a run.
  const auto is_noted = [&](const Node& branch) {
    return branch.noted_in != none || nodes_[branch.guard].noted_in != none ||
           (branch.child_count > 1 && child(branch, 1).noted_in != none);
  };
  for (std::uint32_t first = 0; first < selector.child_count;) {
    std::uint32_t length = 0;
    for (; first + length < selector.child_count && length < longest_guard_run; ++length) {
      const Node& sibling = child(selector, first + length);
      if (sibling.guard == none || sibling.shares_bindings || is_noted(sibling)) {
        break;
      }
    }
    child_of(selector, first).guard_run = length > 1 ? length : 0;
    first += std::max(length, 1U);
  }
}

void Program::lay_out_variables(bool shared) {
  for (VariableId id = 0; id < variables_.size(); ++id) {
    Variable& variable = variables_[id];
    if (variable.is_shared() != shared) {
      continue;
    }
    if (shared) {
      shared_.push_back(id);
    }
    if (variable.has_cells()) {
      const bool transient = variable.storage == Variable::Storage::Transient;
      variable.first = static_cast<CellIndex>(cells_.size());
      cells_.insert(cells_.end(), variable.size,
                    {transient ? Role::Transient : Role::Variable, id, variable.domain.low,
                     variable.domain.high});
    } else if (!variable.is_derived()) {
      variable.first = term_slots_;
      term_slots_ += variable.size;
    }
  }
}

void Program::lay_out(Node& node, const Blueprint& blueprint) {
  const auto add = [&](Role role, Cell high) { return add_cell(role, node.id, 0, high); };
  const NodeTraits& traits = node.traits();
  if (node.noted_in != none) {
    node.outcomes = variables_[node.noted_in].first;
  }
  if (node.may_run) {
    node.running = add(Role::Running, node.has(NodeTraits::RunsOneChild) ? node.child_count : 1);
  }
  if (node.memory == Memory::True && node.has(NodeTraits::RunsOneChild)) {
    node.resume = add(Role::Resume, node.child_count - 1);
  }
  if (node.parent != none && nodes_[node.parent].marks_finished_children()) {
    node.done = add(Role::Done, 2);
  }
  const Cell highest_limit = node.limit != NodeSpec::at_run_time                     ? node.limit
                             : traits.parameters == NodeTraits::Parameters::Duration ? longest_time
                                                                                     : highest_cell;
  if (node.limit == NodeSpec::at_run_time) {
    node.limit_cell = add(Role::Parameter, highest_limit);
  }
  if (blueprint.weights.count(node.id) != 0 && nodes_[node.parent].has(NodeTraits::Draws)) {
    node.weight_cell = add(Role::Parameter, from_real(NodeSpec::heaviest));
  }
  if (traits.parameters == NodeTraits::Parameters::Rounds && node.may_run && highest_limit > 1) {
    node.count = add(Role::Count, highest_limit - 1);
  }
  if (node.has(NodeTraits::OwnsCleanUp) ||
      (node.has(NodeTraits::WaitsForCleanUps) && node.may_run &&
       (has_hooks_ || node.first_owner != node.end_owner))) {
    node.stopping = add(Role::Stopping, 1);
  }
  if (traits.latch_values > 0) {
    node.latch = add(Role::Latch, traits.latch_values);
  }
  if (traits.parameters == NodeTraits::Parameters::Duration &&
      (node.may_run || node.has(NodeTraits::KeptUntilReset))) {
    timed_ = true;
    node.timer = add_cell(Role::Timer, node.id, lowest_cell, highest_cell);
  }
  if (node.has(NodeTraits::Draws)) {
    widest_draw_ = std::max<std::size_t>(widest_draw_, node.child_count);
  }
}

CellIndex Program::add_cell(Role role, std::uint32_t owner, Cell low, Cell high) {
  cells_.push_back({role, owner, low, high});
  return static_cast<CellIndex>(cells_.size() - 1);
}

void Program::assemble(const Blueprint& blueprint) {
  Assembler assembler(variables_, code_);
  for (const auto& [id, fused] : fuse(*this, blueprint, assembler)) {
    nodes_[id].fused = fused;
  }
  for (const auto& [id, leaf] : blueprint.native_leaves) {
    nodes_[id].routine = assembler.routine(leaf.statements, leaf.result, id);
  }
  for (const auto& [id, limit] : blueprint.limits) {
    nodes_[id].limit_routine = assembler.routine({}, limit, id);
  }
  for (const auto& [id, weight] : blueprint.weights) {
    nodes_[id].weight_routine = assembler.routine({}, weight, nodes_[id].parent);
  }
  const auto routine = [&](const Block& block) {
    return block.empty() ? none : assembler.routine(block, Expr{});
  };
  const auto own_part = [&](const Block& block, Address whole) {
    Block own;
    std::copy_if(block.begin(), block.end(), std::back_inserter(own),
                 [&](const Statement& each) { return !variables_[each.target].is_shared(); });
    return own.size() == block.size() ? whole : routine(own);
  };
  environment_update_ = routine(blueprint.environment_update);
  const bool writes_shared = code_.writes_shared;
  for (const Statement& each : blueprint.initialisation) {
    initialisations_.emplace_back(each.target, routine({each}));
  }
  own_transient_reset_ = transient_reset_ = routine(blueprint.transient_reset);
  if (!shared_.empty()) {
    own_transient_reset_ = own_part(blueprint.transient_reset, transient_reset_);
  }
  code_.writes_shared = writes_shared;
  for (VariableId id = 0; id < variables_.size(); ++id) {
    if (variables_[id].is_derived()) {
      readers_[id] = assembler.routine({}, {Expr::Kind::Load, id, {{Expr::Kind::Input, 0}}});
    }
  }
  assembler.link_shared_variables();
}

}  // namespace bt
