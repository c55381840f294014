#pragma once

#include "verify/vocabulary.hpp"

#include <cstddef>

namespace bt::verify {

/// Receives packed states, or the ticks that leave one.
class Sink {
 public:
  virtual ~Sink() = default;

  /// `row` is a packed state. For a tick it is the state at its end, followed by its label, which
  /// starts at a new word and has one bit for each atom. Returns whether it wants more.
  virtual bool add(const Word* row) = 0;
};

/// What the search knows of the thing that it explores.
class System {
 public:
  virtual ~System() = default;

  [[nodiscard]] virtual std::size_t state_bits() const = 0;
  [[nodiscard]] virtual std::size_t atom_count() const = 0;

  virtual void initial_states(Sink& sink) = 0;

  /// Gives at least one tick, perhaps with repeats, or returns false at one that raises an error.
  /// `state` is only valid until the sink is first called.
  virtual bool ticks(const Word* state, Sink& sink) = 0;
};

}  // namespace bt::verify
