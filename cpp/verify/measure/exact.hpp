#pragma once

#include "verify/measure/goal.hpp"
#include "verify/measure/tick_outcomes.hpp"
#include "verify/tree_system.hpp"

#include <array>
#include <optional>

namespace bt::measure {

enum class Quantity : std::uint8_t { Probability, ExpectedTicks, FewestTicks, MostTicks, Share };

/// Answers a question from all the runs of a tree, as far as they go before its goal is settled.
class ExactMeasure final : private verify::Sink, private verify::Meetings {
 public:
  /// The arguments must outlive this object.
  ExactMeasure(Budget& budget, verify::TreeSystem& system, const Goal& goal);

  /// Call this first. It throws the first error that a tick raises.
  void explore();

  [[nodiscard]] Bounds answer(Quantity quantity, Aim aim) const;

  /// The chance that the goal is reached by tick 1, by tick 2 and so on, until little more is to
  /// come.
  [[nodiscard]] std::vector<double> distribution(Aim aim) const;

  [[nodiscard]] bool has_choices() const { return process_.has_choices(); }
  [[nodiscard]] std::size_t state_count() const { return state_count_; }
  [[nodiscard]] std::size_t tick_count() const { return tick_count_; }

 private:
  bool add(const Word* row) override;
  void pass() override { outcomes_.pass(path()); }
  void join(Id point) override { outcomes_.join(path(), point); }
  const TickOutcomes::Path& path();
  Id number_of(const Word* state, Id progress);

  Budget& budget_;
  verify::TreeSystem& system_;
  const Goal& goal_;
  Process process_;
  TickOutcomes outcomes_;
  TickOutcomes::Path path_;
  std::size_t state_width_;
  std::optional<Table> states_;  ///< of the tree, and then that of the goal if it has several
  std::vector<Word> key_;
  Id progress_ = no_id;  ///< the goal's state before the present tick; no_id before the first
  std::size_t state_count_ = 0;
  std::size_t tick_count_ = 0;
};

}  // namespace bt::measure
