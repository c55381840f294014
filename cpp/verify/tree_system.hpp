#pragma once

#include "engine/ticker.hpp"
#include "verify/decider.hpp"
#include "verify/merger.hpp"
#include "verify/relevance.hpp"
#include "verify/system.hpp"
#include "verify/terms.hpp"

#include <optional>
#include <vector>

namespace bt::verify {

/// Runs ticks that call the real hooks.
class RealHooks {
 public:
  /// One run of a tick. Both frames begin as the state that it leaves.
  struct Run {
    const FrameLayout& layout;
    Cell* frame;
    Cell* start;  ///< what before/1 sees, so the changes of an environment go here as well
    Choices& choices;
    ProbeObserver& probes;
  };

  virtual ~RealHooks() = default;

  /// The value of the host cell before the first tick.
  virtual Cell first_state() = 0;

  /// One whole tick, which also sets the host cell and the host's inputs.
  virtual void tick(const Run& run) = 0;
};

/// The ticks of a program, found by running the engine once for each way through its choices.
class TreeSystem final : public System {
 public:
  struct Options {
    RealHooks* hooks = nullptr;  ///< Without them, a hook may give any answer.
    std::optional<Period> period{};
    std::vector<VariableId> idle_variables{};
    bool notes_coverage = false;
    /// Without merging, the sink gets a row for every path, and so the odds are complete.
    bool merges = true;
    bool drops_irrelevant_cells = true;
    LeafOdds odds{};
  };

  TreeSystem(Budget& budget, const Program& program, const Atoms& atoms, Terms& terms,
             const Options& options);

  [[nodiscard]] std::size_t state_bits() const override { return packing_.bits(); }
  [[nodiscard]] std::size_t atom_count() const override { return atom_count_; }
  void initial_states(Sink& sink) override;
  bool ticks(const Word* state, Sink& sink) override;

  /// The decisions that led to the row that the sink was last given, or to the error. The rows of
  /// one state come in the lexicographic order of these.
  [[nodiscard]] std::vector<Choices::Point> path() const;
  /// The same, into a vector that is used again and again.
  void copy_path(std::vector<Choices::Point>& path) const;

  void report_meetings_to(Meetings& meetings) { merger_.report_to(meetings); }

  /// What made ticks() return false.
  [[nodiscard]] const std::exception_ptr& error() const { return error_; }

  [[nodiscard]] bool was_ticked(NodeId node) const { return probes_.was_ticked(node); }

 private:
  Host host(Decider& decider) { return {open_leaves_, frame_terms_, decider, decider}; }
  void load(const Word* state);
  void ticks_with_hooks(Sink& sink);
  void ticks_without_hooks(Sink& sink);
  bool run_tree(bool merges);
  bool update_environment(Sink& sink);
  bool emit(Sink& sink);
  [[nodiscard]] Cell* frame() { return frames_.data(); }
  [[nodiscard]] Cell* start_frame() { return frames_.data() + layout_.size(); }

  Budget& budget_;
  const Program& program_;
  RealHooks* hooks_;
  std::size_t atom_count_;
  FrameLayout layout_;
  Timers timers_;
  Propositions propositions_;
  Relevance relevance_;
  Packing packing_;
  FrameCopier copier_;
  std::vector<Cell> frames_;  ///< The one being ticked, then the start of the tick.
  std::vector<Cell> saved_;   ///< The frame that several runs go on from.
  std::vector<Word> row_;
  std::exception_ptr error_;

  RememberedTerms terms_;
  Choices tree_choices_;
  Choices environment_choices_;
  SearchDecider tree_decider_;
  SearchDecider environment_decider_;
  FrameTerms frame_terms_;
  OpenLeaves open_leaves_;
  ProbeObserver probes_;
  Merger merger_;
  std::size_t first_merged_run_;

  Workspace workspace_;
  Ticker plain_ticker_;
  Ticker watched_ticker_;
  Ticker merging_ticker_;
  Machine routines_;
  Workspace atom_workspace_;
  Machine atoms_;
};

}  // namespace bt::verify
