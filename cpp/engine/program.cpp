#include "engine/program.hpp"

#include "engine/fusion.hpp"

namespace bt {
namespace {

/// Longer runs would save little, and a branch that fails late has to go through the rest singly.
constexpr std::uint32_t longest_guard_run = 64;

bool calls_hooks(NodeKind kind) {
  return kind == NodeKind::Condition || kind == NodeKind::Action ||
         kind == NodeKind::UtilitySelector || kind == NodeKind::Custom;
}

bool may_run(const Node& node, bool child_may_run) {
  const auto runs = [&](Status status) {
    return node.remap[static_cast<std::size_t>(status)] == Status::Running;
  };
  switch (node.kind) {
    case NodeKind::Action:
    case NodeKind::Wait:
    case NodeKind::Delay:
    case NodeKind::Custom: return true;
    case NodeKind::Update: return node.can_run;
    case NodeKind::Remap:
      return runs(Status::Success) || runs(Status::Failure) ||
             (child_may_run && runs(Status::Running));
    // An exception can leave it half done, and true memory outlasts that.
    case NodeKind::Parallel: return child_may_run || node.memory == Memory::True;
    case NodeKind::Repeat:
    case NodeKind::Retry: return child_may_run || node.per_tick;
    default: return child_may_run;
  }
}

}  // namespace

Program::Program(Blueprint blueprint) : variables_(std::move(blueprint.variables)) {
  link(blueprint.nodes);
  lay_out_variables();
  for (Node& node : nodes_) {
    lay_out(node);
  }
  assemble(blueprint);
  if (code_.draws || widest_draw_ > 0) {
    code_.generator = add_cell(Role::Generator, none, lowest_cell, highest_cell);
  }
}

void Program::link(const std::vector<NodeSpec>& specs) {
  nodes_.reserve(specs.size());
  for (const NodeSpec& spec : specs) {
    Node node{spec};
    node.id = static_cast<NodeId>(nodes_.size());
    node.position = spec.parent == none ? 0 : nodes_[spec.parent].child_count++;
    nodes_.push_back(node);
  }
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
  bool child_may_run = false;
  for (std::uint32_t i = 0; i < node.child_count; ++i) {
    child_may_run |= child(node, i).may_run;
    node.keeps_bindings |= child(node, i).shares_bindings;
  }
  node.may_run = may_run(node, child_may_run);
  node.has_aftermath = node.may_run || child_may_run || node.kind == NodeKind::RandomSelector;
  if (!node.may_run && node.kind != NodeKind::OneShot) {
    node.memory = Memory::None;
    node.keeps_bindings = false;
  }
  node.rests_clean = node.kind == NodeKind::Action || node.kind == NodeKind::Update ||
                     (node.runs_one_child() && node.kind != NodeKind::RandomSelector &&
                      node.memory == Memory::None);
  if (node.has_aftermath) {
    halting_order_.push_back(node.id);
  }
  has_hooks_ |= calls_hooks(node.kind);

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
  for (std::uint32_t first = 0; first < selector.child_count;) {
    std::uint32_t length = 0;
    for (; first + length < selector.child_count && length < longest_guard_run; ++length) {
      const Node& sibling = child(selector, first + length);
      if (sibling.guard == none || sibling.shares_bindings) {
        break;
      }
    }
    child_of(selector, first).guard_run = length > 1 ? length : 0;
    first += std::max(length, 1U);
  }
}

void Program::lay_out_variables() {
  std::uint32_t term_slots = 0;
  for (VariableId id = 0; id < variables_.size(); ++id) {
    Variable& variable = variables_[id];
    if (variable.has_cells()) {
      const bool transient = variable.storage == Variable::Storage::Transient;
      variable.first = static_cast<CellIndex>(cells_.size());
      cells_.insert(cells_.end(), variable.size,
                    {transient ? Role::Transient : Role::Variable, id, variable.domain.low,
                     variable.domain.high});
    } else if (!variable.is_derived()) {
      variable.first = term_slots;
      term_slots += variable.size;
    }
  }
}

void Program::lay_out(Node& node) {
  const auto add = [&](Role role, Cell high) { return add_cell(role, node.id, 0, high); };
  const auto add_timer = [&] {
    timed_ = true;
    node.timer = add_cell(Role::Timer, node.id, lowest_cell, highest_cell);
  };
  if (node.may_run) {
    node.running = add(Role::Running, node.runs_one_child() ? node.child_count : 1);
  }
  if (node.memory == Memory::True && node.runs_one_child()) {
    node.resume = add(Role::Resume, node.child_count - 1);
  }
  if (node.parent != none) {
    const Node& parent = nodes_[node.parent];
    if (parent.kind == NodeKind::RandomSelector ||
        (parent.kind == NodeKind::Parallel && parent.memory != Memory::None)) {
      node.done = add(Role::Done, 2);
    }
  }
  switch (node.kind) {
    case NodeKind::RandomSelector:
      widest_draw_ = std::max<std::size_t>(widest_draw_, node.child_count);
      break;
    case NodeKind::Repeat:
    case NodeKind::Retry:
      if (node.may_run && node.limit > 1) {
        node.count = add(Role::Count, node.limit - 1);
      }
      break;
    case NodeKind::OneShot: node.latch = add(Role::Latch, 2); break;
    case NodeKind::Delay:
    case NodeKind::Cooldown:
      node.latch = add(Role::Latch, 1);
      add_timer();
      break;
    case NodeKind::Wait:
    case NodeKind::Timeout:
      if (node.may_run) {
        add_timer();
      }
      break;
    default: break;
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
  const auto routine = [&](const Block& block) {
    return block.empty() ? none : assembler.routine(block, Expr{});
  };
  initialisation_ = routine(blueprint.initialisation);
  transient_reset_ = routine(blueprint.transient_reset);
  environment_update_ = routine(blueprint.environment_update);
  for (VariableId id = 0; id < variables_.size(); ++id) {
    if (variables_[id].is_derived()) {
      readers_[id] = assembler.routine({}, {Expr::Kind::Load, id, {{Expr::Kind::Input, 0}}});
    }
  }
}

}  // namespace bt
