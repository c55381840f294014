#pragma once

// What the binding needs beyond the part of SWI-cpp2 that versions 9.0, 9.2 and 10 have in common.

#include <SWI-Stream.h>
#include <SWI-cpp2.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace bt::swi {

/// The C handle inside a PlTerm or a PlAtom.
template <class Wrapper>
auto raw(const Wrapper& wrapper) {
#if PLVERSION >= 90200
  return wrapper.unwrap();
#else
  return wrapper.C_;
#endif
}

inline PlTerm wrap(term_t handle) { return PlTerm_term_t(handle); }

/// A copy of a term that outlives the call that made it. Copies of a Record share the term.
class Record {
 public:
  Record() = default;
  explicit Record(PlTerm term);

  [[nodiscard]] bool empty() const { return !record_; }
  /// A fresh copy on the stacks.
  [[nodiscard]] PlTerm term() const;
  void copy_to(term_t copy) const;
  bool operator==(const Record& other) const { return record_ == other.record_; }

 private:
  std::shared_ptr<std::remove_pointer_t<record_t>> record_;
};

/// A Prolog exception on its way through C++. It is off the Prolog engine meanwhile, so hooks can
/// still be called, and it is raised again as it was.
class Raised : public std::exception {
 public:
  explicit Raised(PlTerm ball) : ball_(ball) {}
  /// Takes the pending exception.
  static Raised take();

  [[nodiscard]] PlTerm term() const { return ball_.term(); }
  /// Aborts and time limits, which nothing may hold up or hide.
  [[nodiscard]] bool is_urgent() const;
  [[nodiscard]] const char* what() const noexcept override { return "Prolog exception"; }

 private:
  Record ball_;
};

/// For the C functions that fail only with an exception.
template <class Result>
Result check(Result result) {
  if (!result) {
    throw Raised::take();
  }
  return result;
}

/// For the C functions that may also just fail.
template <class Result>
bool succeeded(Result result) {
  if (!result && PL_exception(nullptr) != 0) {
    throw Raised::take();
  }
  return static_cast<bool>(result);
}

/// The unify members of 9.0's PlTerm throw when they fail, which takes far longer than a tick.
inline bool unify(PlTerm left, PlTerm right) { return succeeded(PL_unify(raw(left), raw(right))); }

/// SWI-cpp2's PlFail as a standard exception: the predicate fails.
struct Failed : std::exception {};

/// Call while handling an exception: throws it again, as a Raised or Failed if it came from
/// SWI-cpp2.
[[noreturn]] void rethrow_as_raised();

/// Lets nothing of SWI-cpp2's exception classes, which differ by version, out of `body`.
template <class Body>
auto guarded(Body&& body) {
  try {
    return body();
  } catch (...) {
    rethrow_as_raised();
  }
}

/// Call while handling an exception: makes it the pending Prolog exception.
void raise_in_prolog();

/// Frees the term references made while it lives, and keeps the bindings.
class Frame {
 public:
  Frame() : id_(check(PL_open_foreign_frame())) {}
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() { PL_close_foreign_frame(id_); }

  /// Undoes the bindings as well.
  void rewind() const { PL_rewind_foreign_frame(id_); }

 private:
  fid_t id_;
};

/// Answers Ctrl-C, time limits and thread signals.
inline void handle_signals() { check(PL_handle_signals() >= 0); }

PlTerm atom_term(const char* text);
PlTerm atom_term(atom_t atom);
PlTerm integer_term(std::int64_t value);
PlTerm float_term(double value);
PlTerm compound(const char* name, std::initializer_list<PlTerm> arguments);

/// The name of an atom or a compound that is part of our own ASCII vocabulary.
std::string_view name_of(PlTerm term);

/// Calls a predicate for its first solution.
inline bool call(predicate_t predicate, term_t arguments) {
  return succeeded(PL_call_predicate(nullptr, PL_Q_PASS_EXCEPTION, predicate, arguments));
}
bool call(const char* module, const char* name, std::initializer_list<PlTerm> arguments);

/// Throws `error(Formal, context(_, Why))`.
[[noreturn]] void throw_error(PlTerm formal, const char* why = nullptr);

/// Term references that `visit` makes do not outlive its call.
template <class Visit>
void for_each_item(PlTerm list, Visit&& visit) {
  const term_t rest = check(PL_copy_term_ref(raw(list)));
  const term_t item = check(PL_new_term_ref());
  while (PL_get_list(rest, item, rest)) {
    const Frame frame;
    visit(wrap(item));
  }
  check(PL_get_nil_ex(rest));
}

class ListBuilder {
 public:
  ListBuilder() : list_(check(PL_new_term_ref())), rest_(check(PL_copy_term_ref(list_))) {}

  /// Term references that `make_item` makes do not outlive its call.
  template <class MakeItem>
  void add(MakeItem&& make_item) {
    const Frame frame;
    const term_t item = check(PL_new_term_ref());
    check(PL_unify_list(rest_, item, rest_) && PL_unify(item, raw(make_item())));
  }

  [[nodiscard]] PlTerm close() const {
    check(PL_unify_nil(rest_));
    return wrap(list_);
  }

 private:
  term_t list_;
  term_t rest_;
};

/// A predicate that is written in C++. It is defined once register_predicates is called for its
/// module, so a library's part stays out of Prolog until that library is loaded.
class Predicate {
 public:
  using Function = foreign_t (*)(term_t arguments, int arity, control_t context);

  Predicate(const char* module, const char* name, int arity, Function function) noexcept;
};

void register_predicates(std::string_view module);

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
#define BT_INSTALL(module)                                        \
  extern "C" [[gnu::visibility("default")]] install_t install() { \
    bt::swi::register_predicates(#module);                        \
  }
