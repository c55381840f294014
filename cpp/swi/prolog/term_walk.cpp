// Measure and hash terms that are too large to go through in Prolog.

#include <vector>

#include "engine/cell.hpp"
#include "swi/prolog/predicate.hpp"
#include "swi/prolog/terms.hpp"

namespace bt::swi {
namespace {

/// Calls `visit(subterm, arity, depth)` in pre-order, until it returns false. The depth leaves out
/// last arguments, since Prolog follows those without recursion.
template <class Visit>
void for_each_subterm(PlTerm root, Visit&& visit) {
  struct Level {
    std::size_t arity;
    std::size_t next;
  };
  std::vector<Level> levels;
  std::vector<PlTerm> compounds;  // of the levels, and spare ones
  const PlTerm term = root.copy_term_ref();
  for (;;) {
    const std::size_t arity = term.is_compound() ? term.arity() : 0;
    if (arity > 0) {
      if (compounds.size() == levels.size()) {
        compounds.push_back(PlTerm_var());
      }
      put(compounds[levels.size()], term);
      levels.push_back({arity, 1});
    }
    if (!visit(term, arity, levels.size()) || levels.empty()) {
      return;
    }
    put_argument(term, compounds[levels.size() - 1], levels.back().next);
    if (levels.back().next++ == levels.back().arity) {
      levels.pop_back();
    }
  }
}

/// FNV-1a over the kind and the content of each subterm. Stored files hold the result, so it can
/// never change; variant_sha1/2 does, from one version of SWI-Prolog to the next.
class Fingerprint {
 public:
  void add_subterm(PlTerm term, std::size_t arity) {
    if (term.is_compound()) {
      const PlFrame frame;
      add_number('c', arity);
      add_text('a', PlTerm_atom(term.name()));
    } else if (term.is_float()) {
      add_number('f', from_real(term.as_float()));
    } else if (const auto integer = integer_of(term)) {
      add_number('i', *integer);
    } else {
      add_text(term.is_string() ? 's' : term.is_number() ? 'n' : 'a', term);
    }
  }

  [[nodiscard]] std::uint64_t value() const { return hash_; }

 private:
  void add_byte(std::uint8_t byte) { hash_ = (hash_ ^ byte) * 0x100000001b3U; }

  void add_number(char kind, std::uint64_t number) {
    add_byte(kind);
    for (unsigned shift = 0; shift < 64; shift += 8) {
      add_byte(static_cast<std::uint8_t>(number >> shift));
    }
  }

  /// A variable, `[]` or a handle has no text, and counts as something that no text does.
  void add_text(char kind, PlTerm term) {
    const std::optional<std::string> text = is_nil(term) ? std::nullopt : text_of(term);
    if (!text) {
      return add_byte(term.is_variable() ? 'v' : 'o');
    }
    add_number(kind, text->size());
    for (const char byte : *text) {
      add_byte(byte);
    }
  }

  std::uint64_t hash_ = 0xcbf29ce484222325U;
};

}  // namespace

// term_excess(+Term, +MaxSize, +MaxDepth, -Excess) is semidet.
//
// Excess is `size` or `depth`. Size counts a shared subterm each time, as a copy into a clause
// would.
BT_PREDICATE(term_excess, 4) {
  const std::size_t largest = A2.as_size_t();
  const std::size_t deepest = A3.as_size_t();
  std::size_t size = 0;
  const char* excess = nullptr;
  for_each_subterm(A1, [&](PlTerm /*subterm*/, std::size_t arity, std::size_t depth) {
    size += arity;
    excess = size > largest ? "size" : depth > deepest ? "depth" : nullptr;
    return excess == nullptr;
  });
  return excess != nullptr && unify(A4, atom_term(excess));
}

// term_fingerprint(+Term, -Integer): all variables count as alike.
BT_PREDICATE(term_fingerprint, 2) {
  Fingerprint fingerprint;
  for_each_subterm(A1, [&](PlTerm subterm, std::size_t arity, std::size_t /*depth*/) {
    fingerprint.add_subterm(subterm, arity);
    handle_signals();
    return true;
  });
  return A2.unify_integer(fingerprint.value());
}

}  // namespace bt::swi
