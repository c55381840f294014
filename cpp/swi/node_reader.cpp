#include "swi/node_reader.hpp"

#include <map>

#include "swi/c_stack.hpp"
#include "swi/moment.hpp"

namespace bt::swi {
namespace {

const std::map<std::string_view, NodeKind> kinds{
    {"condition", NodeKind::Condition},
    {"action", NodeKind::Action},
    {"check", NodeKind::Check},
    {"update", NodeKind::Update},
    {"wait", NodeKind::Wait},
    {"sequence", NodeKind::Sequence},
    {"selector", NodeKind::Selector},
    {"preemptive_selector", NodeKind::PreemptiveSelector},
    {"random_selector", NodeKind::RandomSelector},
    {"utility_selector", NodeKind::UtilitySelector},
    {"parallel", NodeKind::Parallel},
    {"if_then_else", NodeKind::IfThenElse},
    {"remap", NodeKind::Remap},
    {"repeat", NodeKind::Repeat},
    {"retry", NodeKind::Retry},
    {"one_shot", NodeKind::OneShot},
    {"timeout", NodeKind::Timeout},
    {"delay", NodeKind::Delay},
    {"cooldown", NodeKind::Cooldown},
    {"custom", NodeKind::Custom},
};

const std::map<std::string_view, Memory> memories{
    {"none", Memory::None}, {"partial", Memory::Partial}, {"true", Memory::True}};

/// Looks through the choices and temporaries of an update's status for anything but a constant
/// success or failure.
bool may_be_running(const Blueprint::NativeLeaf& update) {
  std::map<Cell, const Expr*> temporaries;
  for (const Statement& statement : update.statements) {
    if (statement.kind == Statement::Kind::Let) {
      temporaries[statement.target] = &statement.operands.front();
    }
  }
  for (std::vector<const Expr*> open{&update.result}; !open.empty();) {
    const Expr& status = *open.back();
    open.pop_back();
    if (status.kind == Expr::Kind::Temporary) {
      if (const auto definition = temporaries.extract(status.value)) {
        open.push_back(definition.mapped());
      }
    } else if (status.kind == Expr::Kind::Select || status.kind == Expr::Kind::Cases) {
      const std::size_t stride = status.kind == Expr::Kind::Cases ? 2 : 1;
      for (std::size_t i = 1; i + 1 < status.operands.size(); i += stride) {
        open.push_back(&status.operands[i]);
      }
      open.push_back(&status.operands.back());
    } else if (status.kind != Expr::Kind::Constant ||
               status.value == static_cast<Cell>(Status::Running)) {
      return true;
    }
  }
  return false;
}

void read_parameters(PlTerm kind, NodeSpec& node) {
  switch (node.kind) {
    case NodeKind::Sequence:
    case NodeKind::Selector: node.memory = memories.at(name_of(kind[1])); break;
    case NodeKind::Parallel:
      node.success_quorum = kind[1].as_uint32_t();
      node.failure_quorum = kind[2].as_uint32_t();
      node.memory = memories.at(name_of(kind[3]));
      break;
    case NodeKind::Remap:
      for (std::size_t i = 0; i < node.remap.size(); ++i) {
        node.remap[i] = status_of(kind[i + 1]).value();
      }
      break;
    case NodeKind::Repeat:
    case NodeKind::Retry:
      node.limit = kind[1].is_integer() ? kind[1].as_int64_t() : NodeSpec::forever;
      node.per_tick = name_of(kind[2]) == "per_tick";
      break;
    case NodeKind::OneShot:
      node.latches = {name_of(kind[1]) != "failure_only", name_of(kind[1]) != "success_only"};
      break;
    case NodeKind::Wait:
    case NodeKind::Timeout:
    case NodeKind::Delay:
    case NodeKind::Cooldown: node.limit = read_seconds(kind[1]); break;
    default: break;
  }
}

}  // namespace

void read_nodes(PlTerm nodes, ExpressionReader& expressions, Blueprint& blueprint) {
  std::map<NodeId, std::vector<double>> weights_left;  // last child first
  std::vector<std::size_t> depths;
  for_each_item(nodes, [&](PlTerm term) {
    const auto id = static_cast<NodeId>(blueprint.nodes.size());
    const PlTerm kind = term[3];
    NodeSpec node{kinds.at(name_of(kind)), read_id(term[2])};
    read_parameters(kind, node);
    if (node.kind == NodeKind::Check) {
      blueprint.native_leaves[id] = {{}, expressions.expression(kind[1])};
    } else if (node.kind == NodeKind::Update) {
      blueprint.native_leaves[id] = {expressions.block(kind[1]), expressions.expression(kind[2])};
      node.can_run = may_be_running(blueprint.native_leaves[id]);
    } else if (node.kind == NodeKind::RandomSelector) {
      auto& weights = weights_left[id];
      for_each_item(kind[1], [&](PlTerm weight) { weights.push_back(weight.as_float()); });
      std::reverse(weights.begin(), weights.end());
    }
    if (const auto weights = weights_left.find(node.parent); weights != weights_left.end()) {
      node.weight = weights->second.back();
      weights->second.pop_back();
    }
    blueprint.nodes.push_back(node);
    depths.push_back(node.parent == none ? 1 : depths[node.parent] + 1);
    require_c_stack(depths.back());
    handle_signals();
  });
}

}  // namespace bt::swi
