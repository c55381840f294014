// Compiling trees. The Prolog side is in core/link.pl and core/limits.pl.

#include "swi/tree.hpp"

namespace bt::swi {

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

// term_excess(+Term, +MaxSize, +MaxDepth, -Excess) is semidet.
//
// Excess is `size` or `depth`. Size counts a shared subterm each time, as a copy into a clause
// would. Depth leaves out last arguments, since Prolog follows those without recursion.
BT_PREDICATE(term_excess, 4) {
  struct Level {
    std::size_t arity;
    std::size_t next;
  };
  std::int64_t size_left = A2.as_int64_t();
  const std::size_t deepest = A3.as_size_t();
  std::vector<Level> levels;
  std::vector<term_t> compounds;  // of the levels, and spare ones
  const term_t term = check(PL_copy_term_ref(raw(A1)));
  for (;;) {
    std::size_t arity = 0;
    if (PL_get_compound_name_arity_sz(term, nullptr, &arity) && arity > 0) {
      if (compounds.size() == levels.size()) {
        compounds.push_back(check(PL_new_term_ref()));
      }
      check(PL_put_term(compounds[levels.size()], term));
      levels.push_back({arity, 1});
      size_left -= static_cast<std::int64_t>(arity);
    }
    if (size_left < 0 || levels.size() > deepest) {
      return A4.unify_atom(size_left < 0 ? "size" : "depth");
    }
    if (levels.empty()) {
      return false;
    }
    check(PL_get_arg_sz(levels.back().next, compounds[levels.size() - 1], term));
    if (levels.back().next++ == levels.back().arity) {
      levels.pop_back();
    }
  }
}

}  // namespace bt::swi
