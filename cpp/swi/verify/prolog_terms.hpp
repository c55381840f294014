#pragma once

#include <vector>

#include "swi/tick/hook_caller.hpp"
#include "verify/terms.hpp"

namespace bt::swi {

/// Throws the error for something that a hook does and that a search cannot model.
[[noreturn]] void refuse(const Tree& tree, NodeId node, const char* what);

/// Call while handling a Raised from a hook: throws TickError if it is the tree's own fault, and
/// else throws it again.
[[noreturn]] void rethrow_from_hook(const Raised& raised);

/// Numbers Prolog terms, giving variants the same number.
class PrologTerms final : public verify::Terms {
 public:
  /// `name` is the tree's name, and `trie` an empty trie. All must outlive this object.
  PrologTerms(logic::Budget& budget, const Tree& tree, const Symbols& symbols, PlTerm name,
              PlTerm trie);

  logic::Id number(PlTerm term);
  [[nodiscard]] const Record& term(Cell number) const { return terms_[number]; }

  logic::Id number(Sort sort, Cell value) override;
  Reply step(NodeId custom, logic::Id state, Event event) override;

 private:
  logic::Budget& budget_;
  const Tree& tree_;
  const Symbols& symbols_;
  PlTerm name_;
  PlTerm trie_;
  Workspace workspace_;
  std::vector<Record> terms_;
};

}  // namespace bt::swi
