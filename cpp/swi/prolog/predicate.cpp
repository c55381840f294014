#include "swi/prolog/predicate.hpp"

#include <utility>
#include <vector>

#include "swi/prolog/callbacks.hpp"

namespace bt::swi {
namespace {

struct PredicateEntry {
  const char* module;
  const char* name;
  int arity;
  ForeignFunction function;
};

std::vector<PredicateEntry>& predicate_entries() {
  static std::vector<PredicateEntry> entries;
  return entries;
}

thread_local const std::function<void()>* pending_body = nullptr;

}  // namespace

Predicate::Predicate(const char* module, const char* name, int arity,
                     ForeignFunction function) noexcept {
  predicate_entries().push_back({module, name, arity, function});
}

void register_predicates(std::string_view module) {
  for (const PredicateEntry& entry : predicate_entries()) {
    if (entry.module == module) {
      register_predicate(entry.module, entry.name, entry.arity, entry.function);
    }
  }
}

// The C interface cannot hold signals back, so this goes through Prolog and comes in again.
void without_signals(const std::function<void()>& body) {
  pending_body = &body;
  check(callback::sig_atomic(
      {compound(":", {atom_term("bt_core_foreign"), atom_term("run_pending_body")})}));
}

BT_PREDICATE(run_pending_body, 0) {
  const std::function<void()>* body = std::exchange(pending_body, nullptr);
  if (body != nullptr) {
    (*body)();
  }
  return body != nullptr;
}

}  // namespace bt::swi
