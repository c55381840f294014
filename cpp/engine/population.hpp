#pragma once

#include "engine/program.hpp"

#include <functional>
#include <optional>

namespace bt {

/// The states of many agents of one program, side by side in memory.
class Population {
 public:
  /// How an agent's latest tick ended. The first three are the values of Status.
  enum class Outcome : std::uint8_t { Success, Failure, Running, NotTicked, Error };

  struct Error {
    std::size_t agent;
    std::exception_ptr exception;
  };

  /// The cells still have to be initialised.
  Population(const Program& program, std::size_t size);

  [[nodiscard]] std::size_t size() const { return outcomes_.size(); }
  [[nodiscard]] Cell* cells(std::size_t agent) { return cells_.data() + agent * stride_; }
  [[nodiscard]] Outcome& outcome(std::size_t agent) { return outcomes_[agent]; }

  /// Lets the agents whose latest tick ended in an error take part again.
  void readmit();

  /// Ticks each agent of a native program `ticks` times at the time `now`. An agent whose tick
  /// throws sits out until `readmit`; the others go on, so the number of threads never changes
  /// the result. Returns the error of the first such agent.
  ///
  /// `poll` is called often, on the calling thread. If it throws, the threads stop, the agents
  /// that they were in the middle of are halted, and the exception goes on.
  std::optional<Error> tick(std::uint64_t ticks, unsigned threads, Time now,
                            const std::function<void()>& poll);

 private:
  class TickJob;

  const Program& program_;
  std::size_t stride_;
  std::vector<Cell> cells_;
  std::vector<Outcome> outcomes_;
};

}  // namespace bt
