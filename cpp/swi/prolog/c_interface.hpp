#pragma once

// What the binding needs and SWI-cpp2 lacks in one of the versions 9.0, 9.2 and 10: records,
// queries that tell an exception from a failure, and a few ways to look at a term.
//
// Only this header, its source, blob.hpp and patterns.cpp call the C interface.

#include <SWI-Stream.h>
#include <SWI-cpp2.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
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
  /// Makes `copy` refer to such a copy, whatever it was before.
  void copy_to(PlTerm copy) const;
  /// Whether both are one record, or their terms are equal as by ==/2.
  [[nodiscard]] bool has_same_term(const Record& other) const;
  bool operator==(const Record& other) const { return record_ == other.record_; }
  /// The same for the copies of one Record, and for no other that exists.
  [[nodiscard]] const void* identity() const { return record_.get(); }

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
  /// An abort, a time limit or the like, which nothing may hold up or hide.
  [[nodiscard]] bool is_urgent() const;
  [[nodiscard]] const char* what() const noexcept override { return "Prolog exception"; }

 private:
  Record ball_;
};

/// SWI-cpp2's PlFail as a standard exception: the predicate fails.
struct Failed : std::exception {};

/// Call while handling an exception: throws it again, as a Raised or Failed if it came from
/// SWI-cpp2, whose exception classes differ by version.
[[noreturn]] void rethrow_as_raised();

/// The same, but returns it.
std::exception_ptr taken_exception();

/// Lets none of SWI-cpp2's exceptions out of `body`.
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

using ForeignFunction = foreign_t (*)(term_t arguments, int arity, control_t context);

/// PlRegister would do, but the type that it wants for the arity changed within version 10.
void register_predicate(const char* module, const char* name, int arity, ForeignFunction function);

/// Whether the caller has left so little of Prolog's stacks that even a small hook may overflow.
bool stacks_are_full();

/// Raises their overflow if so. Call it before a built-in that is expected to raise an error, since
/// Prolog ends the process if it has no room to make that error.
void require_stack_room();

/// For the operations that fail only with an exception.
template <class Result>
Result check(Result result) {
  if (!result) {
    throw Raised::take();
  }
  return result;
}

/// For the operations that may also just fail.
template <class Result>
bool succeeded(Result result) {
  if (!result && PL_exception(nullptr) != 0) {
    throw Raised::take();
  }
  return static_cast<bool>(result);
}

// The unify members of 9.0's PlTerm throw when they fail, which takes far longer than a tick.
inline bool unify(PlTerm left, PlTerm right) { return succeeded(PL_unify(raw(left), raw(right))); }
inline bool unify(PlTerm term, PlAtom atom) {
  return succeeded(PL_unify_atom(raw(term), raw(atom)));
}

/// Answers Ctrl-C, time limits and thread signals.
inline void handle_signals() { check(PL_handle_signals() >= 0); }

/// Makes `reference` refer to `term`, whatever it was before.
inline void put(PlTerm reference, PlTerm term) { check(PL_put_term(raw(reference), raw(term))); }
/// The same for an argument, counted from 1. Unlike `[]`, it takes no new reference.
inline void put_argument(PlTerm reference, PlTerm compound, std::size_t index) {
  check(PL_get_arg_sz(index, raw(compound), raw(reference)));
}

// These give nothing, and raise no error, for a term of another kind.
inline std::optional<atom_t> atom_of(PlTerm term) {
  atom_t atom = 0;
  return PL_get_atom(raw(term), &atom) ? std::optional(atom) : std::nullopt;
}
std::optional<std::int64_t> integer_of(PlTerm term);
std::optional<double> real_of(PlTerm number);
std::optional<std::size_t> length_of(PlTerm list);
/// Of an atomic term, in UTF-8.
std::optional<std::string> text_of(PlTerm term);
/// The name of an atom or a compound that is part of our own ASCII vocabulary, or else "".
std::string_view name_of(PlTerm term);

inline bool is_nil(PlTerm term) { return PL_get_nil(raw(term)); }
inline bool is_constrained(PlTerm term) { return PL_is_attvar(raw(term)); }
/// As the operating system names it.
std::string file_name_of(PlTerm term);

/// Unlike PlTermv's constructors, this takes any number.
PlTermv arguments_of(std::initializer_list<PlTerm> arguments);

/// A Prolog predicate that C++ calls. They are all listed in files named callbacks.hpp.
class Callback {
 public:
  constexpr Callback(const char* module, const char* name, int arity)
      : module_(module), name_(name), arity_(arity) {}

  /// Calls it for its first solution.
  bool operator()(const PlTermv& arguments) const {
    return succeeded(
        PL_call_predicate(nullptr, PL_Q_PASS_EXCEPTION, predicate(), arguments.termv()));
  }
  bool operator()(std::initializer_list<PlTerm> arguments) const {
    return (*this)(arguments_of(arguments));
  }

  /// Looked up on first use, since that makes the module if it is not there.
  [[nodiscard]] predicate_t predicate() const {
    predicate_t known = predicate_.load(std::memory_order_acquire);
    if (known == nullptr) {
      predicate_ = known = PL_predicate(name_, arity_, module_);
    }
    return known;
  }

 private:
  const char* module_;
  const char* name_;
  int arity_;
  mutable std::atomic<predicate_t> predicate_{nullptr};
};

/// A signal that exists only inside Prolog, under a number that nobody else has.
class Signal {
 public:
  explicit Signal(const Callback& handler) {
    pl_sigaction_t action{};
    action.sa_predicate = handler.predicate();
    action.sa_flags = PLSIG_SYNC;
    number_ = PL_sigaction(0, &action, nullptr);
  }

  /// This thread calls the handler as soon as it no longer holds signals back.
  [[nodiscard]] bool raise() const { return PL_raise(number_) != 0; }

 private:
  int number_;
};

/// A call of a predicate for one solution after another. Unlike PlQuery in 9.0, it never takes an
/// exception for a failure. Term references made after a solution last until the next.
class Query {
 public:
  Query(const Callback& callback, const PlTermv& arguments);
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query();

  bool next();
  /// Keeps the bindings of the present solution. A clean-up handler may raise an exception here.
  void cut();

 private:
  qid_t id_;
};

}  // namespace bt::swi
