#include "swi/tree/node_reader.hpp"

#include <deque>
#include <map>
#include <variant>

#include "swi/prolog/c_stack.hpp"
#include "swi/prolog/seconds.hpp"

namespace bt::swi {
namespace {

using With = NodeTraits::Parameters;

const std::map<std::string_view, Memory> memories{
    {"none", Memory::None}, {"partial", Memory::Partial}, {"true", Memory::True}};

void read_parameters(With parameters, PlTerm kind, NodeSpec& node) {
  switch (parameters) {
    case With::Memory: node.memory = memories.at(name_of(kind[1])); break;
    case With::Quorum:
      node.success_quorum = kind[1].as_uint32_t();
      node.failure_quorum = kind[2].as_uint32_t();
      node.memory = memories.at(name_of(kind[3]));
      break;
    case With::Remap:
      for (std::size_t i = 0; i < node.remap.size(); ++i) {
        node.remap[i] = status_of(kind[i + 1]).value();
      }
      break;
    case With::Rounds:
      node.limit = kind[1].is_integer() ? kind[1].as_int64_t()
                   : kind[1].is_atom()  ? NodeSpec::forever
                                        : NodeSpec::at_run_time;
      node.per_tick = name_of(kind[2]) == "per_tick";
      break;
    case With::Latches:
      node.latches = {name_of(kind[1]) != "failure_only", name_of(kind[1]) != "success_only"};
      break;
    case With::Duration:
      node.limit = kind[1].is_number() ? read_seconds(kind[1]) : NodeSpec::at_run_time;
      break;
    default: break;
  }
}

}  // namespace

void read_nodes(PlTerm nodes, ExpressionReader& expressions, Blueprint& blueprint) {
  std::map<NodeId, std::deque<std::variant<double, Expr>>> weights_left;  // by their parent
  std::vector<std::size_t> depths;
  for_each_item(nodes, [&](PlTerm term) {
    const auto id = static_cast<NodeId>(blueprint.nodes.size());
    const PlTerm kind = term[3];
    const NodeTraits& traits = traits_named(name_of(kind));
    NodeSpec node{traits.kind, read_id(term[2])};
    read_parameters(traits.parameters, kind, node);
    if (traits.parameters == With::Test) {
      blueprint.native_leaves[id] = {{}, expressions.expression(kind[1])};
    } else if (traits.parameters == With::Statements) {
      blueprint.native_leaves[id] = {expressions.block(kind[1]), expressions.expression(kind[2])};
    } else if (traits.parameters == With::Weights || traits.parameters == With::Scores) {
      for_each_item(kind[1], [&](PlTerm weight) {
        weight.is_number() ? weights_left[id].emplace_back(weight.as_float())
                           : weights_left[id].emplace_back(expressions.expression(weight[1]));
      });
    } else if (node.limit == NodeSpec::at_run_time) {
      blueprint.limits[id] = expressions.expression(kind[1][1]);
    }
    if (const auto weights = weights_left.find(node.parent); weights != weights_left.end()) {
      if (auto* const expression = std::get_if<Expr>(&weights->second.front())) {
        blueprint.weights[id] = std::move(*expression);
      } else {
        node.weight = std::get<double>(weights->second.front());
      }
      weights->second.pop_front();
    }
    blueprint.nodes.push_back(node);
    depths.push_back(node.parent == none ? 1 : depths[node.parent] + 1);
    require_c_stack(depths.back());
    handle_signals();
  });
}

}  // namespace bt::swi
