// Compiling trees. The Prolog side is in core/compiler.pl.

#include "swi/prolog/predicate.hpp"
#include "swi/tree/tree.hpp"

namespace bt::swi {

BT_INSTALL(bt_core_foreign)

// register_predicates(+Module)
BT_PREDICATE(register_predicates, 1) {
  register_predicates(name_of(A1));
  return true;
}

// compile_tree(+Model, +Source, -Program)
BT_PREDICATE(compile_tree, 3) {
  return unify(A3, tree_blob.make(std::make_shared<const Tree>(A1, A2)));
}

// program_model(+Program, -Model)
BT_PREDICATE(program_model, 2) { return unify(A2, tree_blob.get(A1)->model()); }

// program_statuses(+Program, +NodeId, -Statuses, -IsReachable)
BT_PREDICATE(program_statuses, 4) {
  const Node& node = tree_blob.get(A1)->program().nodes().at(read_id(A2));
  ListBuilder statuses;
  for (const Status status : {Status::Failure, Status::Running, Status::Success}) {
    if (node.statuses.has(status)) {
      statuses.add([&] { return atom_term(status_atom(status)); });
    }
  }
  return unify(A3, statuses.close()) && unify(A4, atom_term(node.reachable ? "true" : "false"));
}

// program_summary(+Program, -Nodes, -OwnCells, -Draws)
BT_PREDICATE(program_summary, 4) {
  const Program& program = tree_blob.get(A1)->program();
  return A2.unify_integer(program.nodes().size()) && A3.unify_integer(program.own_cell_count()) &&
         A4.unify_bool(program.draws());
}

}  // namespace bt::swi
