#pragma once

#include "engine/program.hpp"
#include "platform.hpp"

#include <functional>
#include <optional>

namespace bt {

/// The states of many agents of one program, side by side in memory. A member never moves, and a
/// newborn takes the lowest place that is vacant.
class Population {
 public:
  /// How a living member's latest tick ended, or else what has become of its place. The first
  /// three are the values of Status.
  enum class Outcome : std::uint8_t {
    Success,
    Failure,
    Running,
    NotTicked,
    Error,
    Dying,   ///< it has died, and may still have to be halted
    Unborn,  ///< it joins when this round is over
    Vacant,
  };

  struct Error {
    std::size_t agent;
    std::exception_ptr exception;
  };

  struct Options {
    std::size_t limit = 0;  ///< on the number of places, if that is more than it starts with
    bool is_shuffled = false;
    Cell seed = 0;  ///< of the order
  };

  /// The cells still have to be initialised. `around` is null for an agent that is alone.
  Population(const Program& program, std::size_t size, Options options, Surroundings* around);
  Population(const Population&) = delete;
  Population& operator=(const Population&) = delete;

  /// The number of places, whether or not they are taken.
  [[nodiscard]] std::size_t size() const { return outcomes_.size(); }
  [[nodiscard]] std::size_t living() const { return living_; }
  [[nodiscard]] bool is_living(std::size_t agent) const {
    return agent < size() && outcomes_[agent] < Outcome::Dying;
  }
  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] Cell* cells(std::size_t agent) { return cells_.data() + agent * stride_; }
  [[nodiscard]] const Cell* cells(std::size_t agent) const {
    return cells_.data() + agent * stride_;
  }
  [[nodiscard]] std::size_t index_of(const Cell* cells) const {
    // A population has less than 2^32 cells, and this division is the faster one.
    return static_cast<std::uint32_t>(cells - cells_.data()) / static_cast<std::uint32_t>(stride_);
  }
  [[nodiscard]] Outcome outcome(std::size_t agent) const { return outcomes_[agent]; }
  /// Does nothing if the member has died.
  void set_outcome(std::size_t agent, Outcome outcome) {
    if (outcomes_[agent] < Outcome::Dying) {
      outcomes_[agent] = outcome;
    }
  }
  /// How many members have had this place before.
  [[nodiscard]] std::uint32_t generation(std::size_t agent) const {
    return agent < generations_.size() ? generations_[agent] : 0;
  }

  /// A copy of the parent's variables, with its nodes at rest and draws of its own.
  std::size_t add_child(std::size_t parent);
  /// Undoes the latest add_child, except for the parent's draw.
  void take_back_child();
  void kill(std::size_t agent);
  /// A member that has died and has not been given out before. The caller halts it.
  std::optional<std::size_t> next_to_halt();
  [[nodiscard]] bool has_births_or_deaths() const { return !born_.empty() || !dead_.empty(); }
  /// The newborn join, and the places of the dead who have been halted become vacant.
  void end_round();

  /// Of a new population: this place starts as vacant.
  void vacate(std::size_t agent);
  /// Of a new population with as many places: goes on with the other's members and rounds.
  void take_places_from(const Population& other);

  void note_move(std::size_t agent) {
    if (index_) {
      index_->note_change(agent);
    }
  }
  void find_neighbours(std::size_t agent, double radius, std::vector<Neighbour>& found);

  /// Lets the agents whose latest tick ended in an error take part again.
  void readmit();

  /// How many rounds there have been. With the seed it decides the order of the next.
  std::uint64_t rounds = 0;
  void set_seed(Cell seed) { options_.seed = seed; }

  /// Calls `visit` for each member that is living and has had no error when its turn comes.
  template <class Visit>
  void round(Visit&& visit) {
    constexpr std::size_t look_ahead = 8;
    const std::size_t count = options_.is_shuffled ? shuffle() : size();
    ++rounds;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t agent = options_.is_shuffled ? order_[i] : i;
      if (options_.is_shuffled && i + look_ahead < count) {
        // GCC would drop a call of a function that does nothing but this.
        const std::size_t later = order_[i + look_ahead];
        platform::prefetch(cells(later));
        platform::prefetch(cells(later) + stride_ - (stride_ > 0 ? 1 : 0));
        platform::prefetch(&outcomes_[later]);
        platform::prefetch(index_ ? index_->record_of(later) : nullptr);
      }
      if (outcomes_[agent] < Outcome::Error) {
        visit(agent);
      }
    }
  }

  /// Ticks each agent of a native program `ticks` times at the time `now`. An agent whose tick
  /// throws sits out until `readmit`; the others go on. Threads are used only if the members do
  /// not interact, so they never change the result. Returns the error of the first such agent.
  ///
  /// `poll` is called often, on the calling thread. If it throws, the threads stop, the agents
  /// that they were in the middle of are halted, and the exception goes on.
  std::optional<Error> tick(std::uint64_t ticks, unsigned threads, Time now,
                            const std::function<void()>& poll);

 private:
  class TickJob;

  std::size_t shuffle();
  std::optional<Error> tick_in_turn(std::uint64_t ticks, Time now,
                                    const std::function<void()>& poll);
  [[nodiscard]] Workspace new_workspace() const;

  const Program& program_;
  Options options_;
  Surroundings* around_;
  std::size_t stride_;
  std::size_t variable_cells_ = 0;  ///< they come first
  std::vector<Cell> cells_;
  std::vector<Outcome> outcomes_;
  std::size_t living_;

  std::vector<std::uint32_t> generations_;
  std::vector<std::uint32_t> born_;
  std::vector<std::uint32_t> dead_;
  std::size_t halted_ = 0;        ///< among the dead
  std::size_t first_vacant_ = 0;  ///< or some place before it
  bool has_grown_ = false;        ///< by the latest child
  std::vector<std::uint32_t> order_;
  std::optional<NeighbourIndex> index_;
};

}  // namespace bt
