#include "swi/prolog.hpp"

#include <system_error>
#include <vector>

namespace bt::swi {
namespace {

term_t put_arguments(std::initializer_list<PlTerm> arguments) {
  const term_t first = check(PL_new_term_refs(static_cast<int>(arguments.size())));
  term_t next = first;
  for (const PlTerm& argument : arguments) {
    check(PL_put_term(next++, raw(argument)));
  }
  return first;
}

void raise_system_error(const char* what) {
  const PlTerm formal = compound("system_error", {atom_term(what)});
  PL_raise_exception(raw(compound("error", {formal, PlTerm_var()})));
}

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

Record::Record(PlTerm term) : record_(check(PL_record(raw(term))), PL_erase) {}

PlTerm Record::term() const {
  const term_t copy = check(PL_new_term_ref());
  copy_to(copy);
  return wrap(copy);
}

void Record::copy_to(term_t copy) const { check(PL_recorded(record_.get(), copy)); }

Raised Raised::take() {
  const term_t pending = PL_exception(nullptr);
  if (pending == 0) {
    throw std::logic_error("a Prolog operation failed without an exception");
  }
  Raised raised(wrap(pending));
  PL_clear_exception();
  return raised;
}

bool Raised::is_urgent() const {
  const Frame frame;
  return call("bt_core_errors", "is_urgent", {term()});
}

void rethrow_as_raised() {
  try {
    throw;
  } catch (PlException& exception) {
    exception.plThrow();
  } catch (const PlFail&) {
#if PLVERSION >= 90200
  } catch (const PlExceptionFail&) {
#endif
  }
  if (PL_exception(nullptr) == 0) {
    throw Failed();
  }
  throw Raised::take();
}

void raise_in_prolog() {
  // Whatever is not caught here is SWI-cpp2's to handle, or the unwinding of an exiting thread.
  try {
    try {
      rethrow_as_raised();
    } catch (const Raised& raised) {
      PL_raise_exception(raw(raised.term()));
    } catch (const Failed&) {
      return;
    } catch (const std::bad_alloc&) {
      static_cast<void>(PL_resource_error("memory"));
    } catch (const std::exception& other) {
      raise_system_error(other.what());
    }
  } catch (const Raised&) {
    // There was no room on the stacks for the exception itself.
    static_cast<void>(PL_resource_error("memory"));
  }
}

PlTerm atom_term(const char* text) {
  const term_t term = check(PL_new_term_ref());
  check(PL_put_atom_chars(term, text));
  return wrap(term);
}

PlTerm atom_term(atom_t atom) {
  const term_t term = check(PL_new_term_ref());
  check(PL_put_atom(term, atom));
  return wrap(term);
}

PlTerm integer_term(std::int64_t value) {
  const term_t term = check(PL_new_term_ref());
  check(PL_put_int64(term, value));
  return wrap(term);
}

PlTerm float_term(double value) {
  const term_t term = check(PL_new_term_ref());
  check(PL_put_float(term, value));
  return wrap(term);
}

PlTerm compound(const char* name, std::initializer_list<PlTerm> arguments) {
  const term_t term = check(PL_new_term_ref());
  const functor_t functor = PL_new_functor_sz(PL_new_atom(name), arguments.size());
  check(PL_cons_functor_v(term, functor, put_arguments(arguments)));
  return wrap(term);
}

std::string_view name_of(PlTerm term) {
  atom_t name = 0;
  std::size_t arity = 0;
  std::size_t length = 0;
  const char* text =
      PL_get_name_arity_sz(raw(term), &name, &arity) ? PL_atom_nchars(name, &length) : nullptr;
  return text == nullptr ? std::string_view() : std::string_view(text, length);
}

bool call(const char* module, const char* name, std::initializer_list<PlTerm> arguments) {
  return call(PL_predicate(name, static_cast<int>(arguments.size()), module),
              put_arguments(arguments));
}

void throw_error(PlTerm formal, const char* why) {
  const PlTerm message = why == nullptr ? PlTerm(PlTerm_var()) : atom_term(why);
  throw Raised(compound("error", {formal, compound("context", {PlTerm_var(), message})}));
}

}  // namespace bt::swi
