#pragma once

#include "engine/variable.hpp"
#include "swi/prolog/blob.hpp"
#include "swi/tree/symbols.hpp"

namespace bt::swi {

/// The handles by which a library gives a Function to the type checker.
inline BlobType<const Function> function_blob("bt_function");

/// Reads the typed forms that prolog/behavior_trees/core/expressions.pl describes and has checked.
class ExpressionReader {
 public:
  explicit ExpressionReader(Symbols& symbols) : symbols_(symbols) {}

  Expr expression(PlTerm term);
  Block block(PlTerm statements);
  /// Also gives the lengths of an array's dimensions, outermost first.
  Variable variable(PlTerm declaration, std::vector<std::uint32_t>& shape);

 private:
  Expr read_expression(PlTerm term);
  std::vector<Expr> expressions(PlTerm list);
  Statement statement(PlTerm term);
  void read_element_type(PlTerm type, Variable& variable);

  Symbols& symbols_;
  std::size_t depth_ = 0;
  std::uint32_t shared_count_ = 0;
};

}  // namespace bt::swi
