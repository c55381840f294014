#include "swi/agent/tree_variable_match.hpp"

#include <algorithm>

namespace bt::swi {
namespace {

/// The first node that has a Prolog variable, and so may bind it, and the last.
struct Uses {
  NodeId first = none;
  NodeId last = none;
};

/// By variable. Clean-ups are left out, since what they bind stays with them.
std::vector<Uses> variable_uses(const Tree& tree) {
  std::vector<Uses> uses(tree.tree_variable_count());
  const Program& program = tree.program();
  for (NodeId id = 0; id < program.nodes().size(); ++id) {
    if (program.node(id).kind == NodeKind::OnHalt) {
      id = program.child(program.node(id), 0).end - 1;
    } else if (tree.has_pattern(id)) {
      for (const TreeVariable variable : tree.pattern(id).variables()) {
        uses[variable] = {std::min(uses[variable].first, id), id};
      }
    }
  }
  return uses;
}

/// Whether one child of `parent` binds the variable, and a node after that child uses it.
bool is_passed_on(const Program& program, NodeId parent, Uses uses) {
  NodeId step = uses.first;
  while (step != none && program.node(step).parent != parent) {
    step = program.node(step).parent;
  }
  return step != none && uses.last >= program.node(step).end;
}

}  // namespace

TreeVariableMatch::TreeVariableMatch(const Tree& from, const Tree& to)
    : from_(from), to_(to), partners_(from.tree_variable_count(), none) {
  add(from.name(), to.name());
}

void TreeVariableMatch::add_nodes(NodeId old_id, NodeId new_id) {
  if (from_.has_pattern(old_id) && to_.has_pattern(new_id)) {
    add(from_.pattern(old_id), to_.pattern(new_id));
  }
}

void TreeVariableMatch::add(const Pattern& old, const Pattern& next) {
  if (old.variables().size() == next.variables().size()) {
    for (std::size_t i = 0; i < old.variables().size(); ++i) {
      partners_[old.variables()[i]] = next.variables()[i];
    }
  }
}

void TreeVariableMatch::find_new_binders(NodeMatch& nodes) const {
  const std::vector<Uses> old_uses = variable_uses(from_);
  const std::vector<Uses> new_uses = variable_uses(to_);
  std::vector<Uses> former_uses(new_uses.size());
  for (TreeVariable old = 0; old < old_uses.size(); ++old) {
    if (partners_[old] != none) {
      former_uses[partners_[old]] = old_uses[old];
    }
  }
  const Program& program = nodes.to();
  // The caller binds the variables of the tree's name, which come first.
  for (auto variable = to_.name().variables().size(); variable < new_uses.size(); ++variable) {
    const Uses uses = new_uses[variable];
    for (NodeId step = uses.first; step != none && uses.last >= program.node(step).end;
         step = program.node(step).parent) {
      const Node& parent = program.node(program.node(step).parent);
      if (const NodeId old = nodes.old_id(parent.id);
          parent.kind == NodeKind::Sequence && parent.memory != Memory::None && old != none &&
          !is_passed_on(nodes.from(), old, former_uses[variable])) {
        nodes.add_new_binder(step, uses.last);
      }
    }
  }
}

}  // namespace bt::swi
