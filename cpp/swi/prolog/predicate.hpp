#pragma once

#include <functional>

#include "platform.hpp"
#include "swi/prolog/terms.hpp"

namespace bt::swi {

/// A predicate that is written in C++. It is defined once register_predicates is called for its
/// module, so a library's part stays out of Prolog until that library is loaded.
class Predicate {
 public:
  Predicate(const char* module, const char* name, int arity, ForeignFunction function) noexcept;
};

void register_predicates(std::string_view module);

/// Calls `body` as sig_atomic/1 would.
void without_signals(const std::function<void()>& body);

template <bool (*Body)(const PlTermv&)>
foreign_t run_predicate(term_t arguments, int arity, control_t /*context*/) {
  try {
    return Body(PlTermv(arity, wrap(arguments)));
  } catch (...) {
    raise_in_prolog();
    return false;
  }
}

}  // namespace bt::swi

/// Defines a predicate of a library's module. The body sees its arguments as A1, A2 and so on, and
/// any exception that it lets out becomes a Prolog exception.
#define BT_PREDICATE_OF(module, name, arity)                                                      \
  static bool name##_##arity(const PlTermv& PL_av);                                               \
  static const bt::swi::Predicate name##_##arity##_entry(#module, #name, arity,                   \
                                                         bt::swi::run_predicate<name##_##arity>); \
  static bool name##_##arity([[maybe_unused]] const PlTermv& PL_av)

/// The same for the core, whose core/foreign.pl exports it.
#define BT_PREDICATE(name, arity) BT_PREDICATE_OF(bt_core_foreign, name, arity)

/// Defines what use_foreign_library/1 calls.
#define BT_INSTALL(module) \
  extern "C" BT_EXPORT install_t install() { bt::swi::register_predicates(#module); }
