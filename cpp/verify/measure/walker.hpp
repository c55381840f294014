#pragma once

#include "verify/measure/goal.hpp"
#include "verify/tree_system.hpp"

#include <stdexcept>

namespace bt::measure {

/// A run has come to a choice that has no odds.
struct OpenChoice : std::runtime_error {
  OpenChoice() : std::runtime_error("an open choice cannot be sampled") {}
};

/// What to make random runs of. All must outlive the runs.
struct Subject {
  const Program& program;
  const Atoms& atoms;
  verify::Terms& terms;
  const verify::TreeSystem::Options& options;
  const Goal& goal;
};

/// Makes random runs through the ticks that a TreeSystem explores. It keeps no states.
class Walker {
 public:
  enum class Ending : std::uint8_t {
    Reached,
    Missed,
    Looping,  ///< It is pending, and is known to stay so.
    CutOff,
  };

  struct Run {
    Ending ending;
    /// How many it had. For a goal that counts, those that do in a quarter of the run.
    std::uint64_t ticks;
  };

  Walker(Budget& budget, const Subject& subject);

  /// In how many ticks of a run a goal counts.
  static std::uint64_t counted_ticks(std::uint64_t most_ticks) { return (most_ticks + 3) / 4; }

  /// A native tree draws as an agent with this seed does.
  Run run(Cell seed, std::uint64_t most_ticks, bool looks_for_loops);

 private:
  void begin(Cell seed);
  Word tick();
  Run count(std::uint64_t ticks);
  [[nodiscard]] Cell* frame() { return frames_.data(); }
  [[nodiscard]] Cell* start_frame() { return frames_.data() + layout_.size(); }
  [[nodiscard]] Host host() { return {leaves_, frame_terms_, random_draws, decider_}; }

  Budget& budget_;
  const Program& program_;
  const Goal& goal_;
  verify::RealHooks* hooks_;
  verify::FrameLayout layout_;
  verify::Timers timers_;
  Propositions propositions_;
  std::vector<Cell> frames_;  ///< The one being ticked, then the start of the tick.
  std::vector<Cell> landmark_;
  Cell generator_ = 0;  ///< of the draws that hooks and odds make

  verify::RememberedTerms terms_;
  verify::Choices choices_;
  verify::SearchDecider decider_;
  verify::FrameTerms frame_terms_;
  verify::OpenLeaves leaves_;
  ProbeObserver probes_;
  Workspace workspace_;
  Ticker ticker_;
  Machine routines_;
  Workspace atom_workspace_;
  Machine atoms_;
};

}  // namespace bt::measure
