#pragma once

#include "verify/choices.hpp"
#include "verify/measure/process.hpp"

#include <stdexcept>
#include <unordered_map>

namespace bt::measure {

/// A tick can go round without end, through both draws and open choices or through neither.
struct EndlessTick : std::runtime_error {
  EndlessTick() : std::runtime_error("a tick can go round without end") {}
};

/// Turns the runs of one tick into nodes of a process. The runs come in the order of their
/// decisions, as a walk through a tree. Draws in a row become one node, and so do choices in a row.
class TickOutcomes {
 public:
  using Path = std::vector<verify::Choices::Point>;

  TickOutcomes(Budget& budget, Process& process);

  /// A run has ended in a state. Its number is one that renumber_tick_targets() will replace.
  void end(const Path& path, Id state, bool counts);
  /// A run has come to a point that later ones may join. The points are numbered from 0.
  void pass(const Path& path);
  void join(const Path& path, Id point);

  /// Returns the node of the whole tick, and is ready for the next.
  Id finish();

 private:
  struct Branch {
    enum class To : std::uint8_t {
      State,
      CountedState,
      Node,
      Point,  ///< back to one that this run has passed
    };

    To to;
    Id target;
    double probability = 1;

    [[nodiscard]] Word place() const { return pair_word(static_cast<Id>(to), target); }
  };

  /// All that can follow some decisions: the branches from `first` on.
  struct Outcome {
    std::size_t first;
    bool is_draw;
  };

  /// A decision of the present run, with the branches of its earlier values.
  struct Level {
    Outcome outcome;
    std::uint64_t value;
    double probability;
  };

  struct Point {
    std::size_t depth;
    bool is_finished = false;
    Outcome outcome{};  ///< in `remembered_`
    std::size_t size = 0;
  };

  void move_to(const Path& path);
  void close_levels_from(std::size_t depth);
  void absorb(Outcome part, bool is_draw, double probability);
  Outcome recall(Id point);
  void remember(Id point, Outcome outcome);
  void join_equal_branches(Outcome outcome);
  Id shared_node(Outcome outcome);
  Id new_node(Outcome outcome);
  [[nodiscard]] static Step step_of(const Branch& branch);

  Process& process_;
  Vector<Branch> branches_;
  Vector<Level> levels_;
  Outcome latest_{};  ///< of the present run, below all levels
  Vector<Point> points_;
  Vector<Id> open_points_;
  Vector<Branch> remembered_;
  std::unordered_map<Word, Id> nodes_by_hash_;  ///< of this tick
};

}  // namespace bt::measure
