#pragma once

#include <optional>

#include "swi/verify/visits.hpp"

namespace bt::swi {

/// The parts of one agent's propositions that Prolog decides: goals, and leaves as they were
/// called. monitor/questions.pl makes and answers them.
class Questions {
 public:
  explicit Questions(Record questions);

  void begin_tick(const HookCaller& caller);
  /// Null if no question is about a visit.
  Observer* observer_for(const HookCaller& caller);
  /// The numbers of those that are true of the tick that is ending.
  [[nodiscard]] std::vector<std::size_t> truths(const HookCaller& caller) const;

 private:
  Record questions_;
  bool asks_at_start_;
  bool asks_about_visits_;
  WatchedNodes watched_;
  Record at_start_;
  std::vector<Record> visits_;
  std::optional<VisitObserver> observer_;
};

}  // namespace bt::swi
