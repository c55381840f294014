#pragma once

#include "engine/cell.hpp"

#include <cstddef>
#include <vector>

namespace bt {

class Population;

/// What lies around an agent that is not alone: its population, and the variables that it shares.
class Surroundings {
 public:
  virtual ~Surroundings() = default;

  // For a host that keeps more of a member than its cells.
  /// Until end_birth, statements are applied to the child.
  virtual void begin_birth(std::size_t /*parent*/, std::size_t /*child*/) {}
  virtual void end_birth() noexcept {}
  virtual void forget(std::size_t /*member*/) noexcept {}

  Population* members = nullptr;
  /// The cells of each shared variable. Empty if they follow the agent's own.
  std::vector<Cell*> shared;
  /// For each symbol of the agent that keeps those variables, our number, and the other way round.
  std::vector<Cell> from_world;
  std::vector<Cell> to_world;
};

}  // namespace bt
