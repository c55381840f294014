#include "swi/prolog/c_interface.hpp"

#include <new>
#include <utility>

#include "swi/prolog/callbacks.hpp"
#include "swi/prolog/terms.hpp"

namespace bt::swi {
namespace {

void raise_system_error(const char* what) {
  const PlTerm formal = compound("system_error", {atom_term(what)});
  PL_raise_exception(raw(compound("error", {formal, PlTerm_var()})));
}

/// Makes sure of some room on the stacks, and else leaves their overflow pending.
bool claim_room() {
  constexpr int cells = 2048;
  static const functor_t wide = PL_new_functor_sz(PL_new_atom("room"), cells);
  const fid_t frame = PL_open_foreign_frame();
  if (frame == 0) {
    return false;
  }
  const term_t references = PL_new_term_refs(cells);
  const bool claimed = references != 0 && PL_put_functor(references, wide);
  claimed ? PL_discard_foreign_frame(frame) : PL_close_foreign_frame(frame);
  return claimed;
}

}  // namespace

Record::Record(PlTerm term) : record_(check(PL_record(raw(term))), PL_erase) {}

PlTerm Record::term() const {
  const PlTerm_var copy;
  copy_to(copy);
  return copy;
}

void Record::copy_to(PlTerm copy) const { check(PL_recorded(record_.get(), raw(copy))); }

bool Record::has_same_term(const Record& other) const {
  PlFrame frame;
  const bool same = *this == other || term() == other.term();
  frame.rewind();
  return same;
}

Raised Raised::take() {
  const term_t pending = PL_exception(nullptr);
  if (pending == 0) {
    throw std::bad_alloc();  // Prolog had no room even for the exception
  }
  Raised raised(wrap(pending));
  PL_clear_exception();
  return raised;
}

bool Raised::is_urgent() const {
  const PlFrame frame;
  return callback::is_urgent({term()});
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

std::exception_ptr taken_exception() {
  try {
    rethrow_as_raised();
  } catch (const std::exception&) {
    return std::current_exception();
  }
}

void raise_in_prolog() {
  try {
    try {
      rethrow_as_raised();
    } catch (const Raised& raised) {
      PL_raise_exception(raw(raised.term()));
    } catch (const Failed&) {
      return;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& other) {
      raise_system_error(other.what());
    }
  } catch (...) {
    if (!std::current_exception()) {
      throw;  // The thread is exiting.
    }
    // Prolog ends the process if it has no room to make this error.
    if (PL_exception(nullptr) == 0 && claim_room()) {
      static_cast<void>(PL_resource_error("memory"));
    }
  }
}

void register_predicate(const char* module, const char* name, int arity, ForeignFunction function) {
  PL_register_foreign_in_module(module, name, arity, reinterpret_cast<pl_function_t>(function),
                                PL_FA_VARARGS);
}

bool stacks_are_full() {
  const bool full = !claim_room();
  PL_clear_exception();
  return full;
}

void require_stack_room() { check(claim_room()); }

std::optional<std::int64_t> integer_of(PlTerm term) {
  std::int64_t integer = 0;
  return term.is_integer() && PL_get_int64(raw(term), &integer) ? std::optional(integer)
                                                                : std::nullopt;
}

std::optional<double> real_of(PlTerm number) {
  double real = 0;
  return succeeded(PL_get_float(raw(number), &real)) ? std::optional(real) : std::nullopt;
}

std::optional<std::size_t> length_of(PlTerm list) {
  std::size_t length = 0;
  return PL_skip_list(raw(list), 0, &length) == PL_LIST ? std::optional(length) : std::nullopt;
}

std::optional<std::string> text_of(PlTerm term) {
  const PlStringBuffers buffers;
  std::size_t length = 0;
  char* text = nullptr;
  if (!PL_get_nchars(raw(term), &length, &text, CVT_ATOMIC | REP_UTF8)) {
    return std::nullopt;
  }
  return std::string(text, length);
}

std::string_view name_of(PlTerm term) {
  atom_t name = 0;
  std::size_t arity = 0;
  std::size_t length = 0;
  const char* text =
      PL_get_name_arity_sz(raw(term), &name, &arity) ? PL_atom_nchars(name, &length) : nullptr;
  return text == nullptr ? std::string_view() : std::string_view(text, length);
}

std::string file_name_of(PlTerm term) {
  char* name = nullptr;
  check(PL_get_file_name(raw(term), &name, PL_FILE_OSPATH));
  return name;
}

Query::Query(const Callback& callback, const PlTermv& arguments)
    : id_(check(
          PL_open_query(nullptr, PL_Q_PASS_EXCEPTION, callback.predicate(), arguments.termv()))) {}

Query::~Query() {
  // If it is still open, another exception is on its way out, and that one is to stand.
  if (id_ != nullptr && !PL_cut_query(id_)) {
    PL_clear_exception();
  }
}

bool Query::next() {
  if (id_ != nullptr && !PL_next_solution(id_)) {
    static_cast<void>(PL_cut_query(std::exchange(id_, nullptr)));
    return succeeded(false);
  }
  return id_ != nullptr;
}

void Query::cut() {
  if (id_ != nullptr) {
    succeeded(PL_cut_query(std::exchange(id_, nullptr)));
  }
}

PlTermv arguments_of(std::initializer_list<PlTerm> arguments) {
  const PlTermv vector(arguments.size());
  std::size_t next = 0;
  for (const PlTerm& argument : arguments) {
    put(vector[next++], argument);
  }
  return vector;
}

}  // namespace bt::swi
