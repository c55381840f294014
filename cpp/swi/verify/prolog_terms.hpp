#pragma once

#include <vector>

#include "swi/verify/sandbox.hpp"
#include "verify/terms.hpp"

namespace bt::swi {

/// What a search is about.
struct Subject {
  const Tree& tree;
  PlTerm name;  ///< of the tree, with its parameters
  Sandbox& sandbox;
};

/// Call while handling a Raised from a hook: throws TickError if it is the tree's own fault, and
/// else throws it again.
[[noreturn]] void rethrow_from_hook(const Raised& raised);

/// Refuses a tree or a plan that draws a float, or that needs a population.
void require_finite_draws(const Program& program);

/// Numbers Prolog terms, giving variants the same number.
class PrologTerms final : public verify::Terms {
 public:
  /// `trie` is an empty trie. All the arguments must outlive this object.
  PrologTerms(logic::Budget& budget, const Subject& subject, const Symbols& symbols, PlTerm trie);

  logic::Id number(PlTerm term);
  [[nodiscard]] const Record& term(Cell number) const { return terms_[number]; }

  logic::Id number(Sort sort, Cell value) override;
  Reply step(NodeId custom, logic::Id state, Event event) override;

 private:
  logic::Budget& budget_;
  const Subject& subject_;
  const Symbols& symbols_;
  PlTerm trie_;
  Workspace workspace_;
  std::vector<Record> terms_;
};

}  // namespace bt::swi
