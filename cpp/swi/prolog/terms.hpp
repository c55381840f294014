#pragma once

// Making and reading terms, on top of SWI-cpp2. Each maker gives a plain PlTerm, so that their
// results can stand side by side in a list or a conditional.

#include "swi/prolog/c_interface.hpp"

#include <string>

namespace bt::swi {

inline PlTerm atom_term(const char* text) { return PlTerm_atom(text); }
inline PlTerm atom_term(atom_t atom) { return PlTerm_atom(PlAtom(atom)); }
inline PlTerm integer_term(std::int64_t value) { return PlTerm_integer(value); }
inline PlTerm count_term(std::size_t count) {
  return integer_term(static_cast<std::int64_t>(count));
}
inline PlTerm float_term(double value) { return PlTerm_float(value); }

inline PlTerm compound(const char* name, std::initializer_list<PlTerm> arguments) {
  return PlCompound(name, arguments_of(arguments));
}

/// Prolog counts nodes and variables from 1, with 0 for none.
inline std::uint32_t read_id(PlTerm term) { return term.as_uint32_t() - 1; }
inline PlTerm id_term(std::uint32_t id) { return integer_term(id + 1U); }

/// The same text for variants, and for nothing else.
inline std::string canonical_text(PlTerm term) {
  return term.get_nchars(CVT_WRITE_CANONICAL | REP_UTF8);
}

/// Throws `error(Formal, context(_, Why))`.
[[noreturn]] inline void throw_error(PlTerm formal, const char* why = nullptr) {
  const PlTerm message = why == nullptr ? PlTerm(PlTerm_var()) : atom_term(why);
  throw Raised(compound("error", {formal, compound("context", {PlTerm_var(), message})}));
}

/// Term references that `visit` makes do not outlive its call.
template <class Visit>
void for_each_item(PlTerm list, Visit&& visit) {
  PlTerm_tail rest(list);
  for (PlTerm_var item; rest.next(item);) {
    const PlFrame frame;
    visit(PlTerm(item));
  }
}

class ListBuilder {
 public:
  /// Term references that `make_item` makes do not outlive its call.
  template <class MakeItem>
  void add(MakeItem&& make_item) {
    const PlFrame frame;
    check(rest_.append(make_item()));
  }

  [[nodiscard]] PlTerm close() {
    check(rest_.close());
    return list_;
  }

 private:
  PlTerm_var list_;
  PlTerm_tail rest_{list_};
};

inline PlTerm nil_term() { return ListBuilder().close(); }

template <class Range, class MakeItem>
PlTerm list_term(const Range& range, MakeItem&& make_item) {
  ListBuilder list;
  for (const auto& each : range) {
    list.add([&] { return make_item(each); });
  }
  return list.close();
}

}  // namespace bt::swi
