#include "swi/tree/node_reader.hpp"

#include <map>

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
      node.limit = kind[1].is_integer() ? kind[1].as_int64_t() : NodeSpec::forever;
      node.per_tick = name_of(kind[2]) == "per_tick";
      break;
    case With::Latches:
      node.latches = {name_of(kind[1]) != "failure_only", name_of(kind[1]) != "success_only"};
      break;
    case With::Duration: node.limit = read_seconds(kind[1]); break;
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
    const NodeTraits& traits = traits_named(name_of(kind));
    NodeSpec node{traits.kind, read_id(term[2])};
    read_parameters(traits.parameters, kind, node);
    if (traits.parameters == With::Test) {
      blueprint.native_leaves[id] = {{}, expressions.expression(kind[1])};
    } else if (traits.parameters == With::Statements) {
      blueprint.native_leaves[id] = {expressions.block(kind[1]), expressions.expression(kind[2])};
    } else if (traits.parameters == With::Weights) {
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
