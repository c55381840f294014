#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/cell.hpp"
#include "engine/status.hpp"
#include "swi/prolog/terms.hpp"

namespace bt::swi {

/// A number for one key of the blackboard.
using Slot = std::size_t;

/// The blackboard at one clock, as `Key=Value` terms.
using Values = std::map<Slot, Record>;

struct Change {
  Slot slot;
  Record before;  ///< `Key=Value`, or empty if the key was not set
  Record after;
};

/// What happened in one tick, in a form that is cheap to write.
struct TickLog {
  struct Step {
    enum class Kind : std::uint8_t { Success, Failure, Running, Enter, Halt, Change, Raise };

    Kind kind;
    std::uint32_t subject;  ///< a node, or a position in `changes`
    Time duration = 0;      ///< of the visit that a status ends
  };

  std::vector<Step> steps;
  std::vector<Change> changes;
  std::optional<Status> status{};  ///< none after an exception
  std::optional<Time> time{};
  Record error{};
  bool truncated = false;
};

void apply(const std::vector<Change>& changes, Values& values);

/// Makes the `tick/3` terms that library(behavior_trees/trace) describes.
class TickWriter {
 public:
  /// The ticks of one writer share their events about the first `shared_nodes` nodes, which
  /// makes a long trace less than half as large.
  TickWriter(std::size_t shared_nodes, bool with_durations);

  /// `start` may be null.
  [[nodiscard]] PlTerm write(std::int64_t number, const TickLog& log, const Values* start) const;

 private:
  [[nodiscard]] PlTerm event(const TickLog& log, TickLog::Step step) const;

  std::size_t shared_nodes_;
  bool with_durations_;
  PlTerm shared_events_;
};

}  // namespace bt::swi
