#include "swi/trace/node_terms.hpp"

#include <utility>

#include "swi/trace/callbacks.hpp"

namespace bt::swi {

const NodeTerm::Instance& NodeTerm::update(Latest& latest, const TreeVariables& variables) const {
  const PlFrame frame;
  const PlTerm_var value;
  Instance now{std::exchange(latest.instance.term, {})};
  latest.values.resize(pattern_.variables().size());
  auto known = latest.values.begin();
  for (const TreeVariable variable : pattern_.variables()) {
    variables.get(variable, raw(value));
    std::optional<SimpleValue> simple;
    if (const auto atom = atom_of(value)) {
      simple = *atom;  // the record keeps it alive, so no other atom gets its handle
    } else if (value.is_variable()) {
      simple.emplace();
      ++now.unbound;
    } else if (const auto integer = value.is_integer() ? integer_of(value) : std::nullopt) {
      simple = *integer;
    } else {
      now.is_partial = now.is_partial || !value.is_ground();
    }
    if (std::exchange(*known++, simple) != simple || !simple) {
      now.term = {};
    }
  }
  if (now.term.empty()) {
    now.term = Record(pattern_.instantiate(variables));
  }
  return latest.instance = std::move(now);
}

NodeTerms::NodeTerms(const Tree& tree) : terms_(tree.program().nodes().size()) {
  const PlFrame frame;
  const PlTerm_var open_nodes;
  check(callback::nodes_with_variables({tree.model(), open_nodes}));
  for_each_item(open_nodes, [&](PlTerm open) {
    const NodeId node = read_id(open[1]);
    if (tree.has_pattern(node) && tree.pattern(node).variables().size() == length_of(open[3])) {
      const PlTerm numbers = list_term(tree.pattern(node).variables(), [&](TreeVariable variable) {
        return integer_term(variable);
      });
      terms_[node] =
          std::make_unique<NodeTerm>(Pattern(compound("pattern", {open[2], open[3], numbers})));
    }
  });
}

}  // namespace bt::swi
