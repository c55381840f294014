// Measure and hash terms that are too large to go through in Prolog.

#include <vector>

#include "engine/cell.hpp"
#include "swi/prolog.hpp"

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
  std::vector<term_t> compounds;  // of the levels, and spare ones
  const term_t term = check(PL_copy_term_ref(raw(root)));
  for (;;) {
    std::size_t arity = 0;
    if (PL_get_compound_name_arity_sz(term, nullptr, &arity) && arity > 0) {
      if (compounds.size() == levels.size()) {
        compounds.push_back(check(PL_new_term_ref()));
      }
      check(PL_put_term(compounds[levels.size()], term));
      levels.push_back({arity, 1});
    }
    if (!visit(term, arity, levels.size()) || levels.empty()) {
      return;
    }
    check(PL_get_arg_sz(levels.back().next, compounds[levels.size() - 1], term));
    if (levels.back().next++ == levels.back().arity) {
      levels.pop_back();
    }
  }
}

/// FNV-1a over the kind and the content of each subterm. Stored files hold the result, so it can
/// never change; variant_sha1/2 does, from one version of SWI-Prolog to the next.
class Fingerprint {
 public:
  void add_subterm(term_t term, std::size_t arity) {
    atom_t name = 0;
    if (PL_get_compound_name_arity_sz(term, &name, nullptr)) {
      check(PL_put_atom(scratch_, name));
      add_number('c', arity);
      add_text('a', scratch_);
    } else if (double real = 0; PL_is_float(term) && PL_get_float(term, &real)) {
      add_number('f', from_real(real));
    } else if (std::int64_t integer = 0; PL_get_int64(term, &integer)) {
      add_number('i', integer);
    } else {
      add_text(PL_is_string(term) ? 's' : PL_is_number(term) ? 'n' : 'a', term);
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
  void add_text(char kind, term_t term) {
    const PlStringBuffers buffers;
    std::size_t length = 0;
    char* text = nullptr;
    if (PL_get_nil(term) || !PL_get_nchars(term, &length, &text, CVT_ATOMIC | REP_UTF8)) {
      return add_byte(PL_is_variable(term) ? 'v' : 'o');
    }
    add_number(kind, length);
    for (const char byte : std::string_view(text, length)) {
      add_byte(byte);
    }
  }

  term_t scratch_ = check(PL_new_term_ref());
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
  for_each_subterm(A1, [&](term_t /*subterm*/, std::size_t arity, std::size_t depth) {
    size += arity;
    excess = size > largest ? "size" : depth > deepest ? "depth" : nullptr;
    return excess == nullptr;
  });
  return excess != nullptr && unify(A4, atom_term(excess));
}

// term_fingerprint(+Term, -Integer): all variables count as alike.
BT_PREDICATE(term_fingerprint, 2) {
  Fingerprint fingerprint;
  for_each_subterm(A1, [&](term_t subterm, std::size_t arity, std::size_t /*depth*/) {
    fingerprint.add_subterm(subterm, arity);
    handle_signals();
    return true;
  });
  return A2.unify_integer(fingerprint.value());
}

}  // namespace bt::swi
