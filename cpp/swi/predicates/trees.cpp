// Compiling trees. The Prolog side is in core/compiler.pl.

#include "swi/tree.hpp"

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

// program_summary(+Program, -Nodes, -Cells, -Draws)
BT_PREDICATE(program_summary, 4) {
  const Program& program = tree_blob.get(A1)->program();
  return A2.unify_integer(program.nodes().size()) && A3.unify_integer(program.cell_count()) &&
         A4.unify_bool(program.draws());
}

}  // namespace bt::swi
