#include "swi/prolog/predicate.hpp"

#include <vector>

namespace bt::swi {
namespace {

struct PredicateEntry {
  const char* module;
  const char* name;
  int arity;
  Predicate::Function function;
};

std::vector<PredicateEntry>& predicate_entries() {
  static std::vector<PredicateEntry> entries;
  return entries;
}

}  // namespace

Predicate::Predicate(const char* module, const char* name, int arity, Function function) noexcept {
  predicate_entries().push_back({module, name, arity, function});
}

void register_predicates(std::string_view module) {
  for (const PredicateEntry& entry : predicate_entries()) {
    if (entry.module == module) {
      const PlRegister registered(entry.module, entry.name, entry.arity, entry.function);
    }
  }
}

}  // namespace bt::swi
