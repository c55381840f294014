#pragma once

#include <vector>

#include "swi/prolog/terms.hpp"

namespace bt::swi {

/// The Prolog variables of a tree are numbered from 0, in the order in which they first occur.
using TreeVariable = std::uint32_t;

/// The values of a tree's Prolog variables during one tick.
///
/// They are the leaves of a radix tree of terms whose pages are made on first use. So a tick pays
/// for the variables that it meets only, and undoing bindings needs no bookkeeping here.
class TreeVariables {
 public:
  explicit TreeVariables(std::size_t variable_count);

  /// Puts the variable's present value in `value`.
  void get(TreeVariable variable, term_t value) const;
  [[nodiscard]] PlTerm get(TreeVariable variable) const;
  /// A list of the values of some.
  [[nodiscard]] PlTerm values(const std::vector<TreeVariable>& variables) const;

 private:
  term_t root_ = 0;
  functor_t page_ = 0;
  unsigned levels_ = 1;
};

/// A term of the tree, such as an action, that shares variables with others.
class Pattern {
 public:
  Pattern() = default;
  /// Reads `pattern(Term, Variables, Numbers)`.
  explicit Pattern(PlTerm pattern);

  /// Puts the term, with this tick's bindings, in `instance`.
  void instantiate(const TreeVariables& bindings, term_t instance) const;
  [[nodiscard]] PlTerm instantiate(const TreeVariables& bindings) const;

  [[nodiscard]] const std::vector<TreeVariable>& variables() const { return variables_; }

 private:
  atom_t atom_ = 0;  ///< if the term is one; the tree's model keeps it alive
  Record record_;    ///< the term if it is ground, else `Term-Variables`
  std::vector<TreeVariable> variables_;
};

}  // namespace bt::swi
