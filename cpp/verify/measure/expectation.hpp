#pragma once

#include "verify/measure/components.hpp"

namespace bt::measure {

/// How wide the bounds may get by iteration. Results are promised to 1e-6.
constexpr double tolerance = 4e-7;

/// The expected value of the node in which a run ends, plus a cost for each tick on the way. It is
/// found for one strongly connected component at a time, from the last to the first.
///
/// The choices must not be able to keep a run going for ever, unless ticks cost something and the
/// aim is Least. No value may be negative.
class Expectation {
 public:
  /// The arguments must outlive this object.
  Expectation(Budget& budget, const Process& process, const Components& components, Aim aim,
              double tick_cost);

  /// Gives a node its value. It is 0 until then.
  void set(Id node, Bounds value) { estimates_[node] = {{value.low, 1}, {value.high, 1}}; }

  [[nodiscard]] Bounds value(Id node) const {
    return {estimates_[node].low.gained, estimates_[node].high.gained};
  }

  /// The nodes that it has arcs to must have their values.
  void solve(Id component);

 private:
  /// What a run gains within some steps, and the chance that it has left the component by then.
  struct Progress {
    double gained = 0;
    double left = 1;
  };

  struct Estimate {
    Progress low;
    Progress high;
  };

  /// What is known of a component from its arcs alone.
  struct Outline {
    Bounds range{infinity, 0};  ///< of its values
    double inherited_width = 0;
    std::size_t arc_count = 0;
    bool has_choices = false;
  };

  class Policy;

  [[nodiscard]] Outline outline_of(Id component) const;
  void solve_single(Id node);
  void sweep(Span<Id> members);
  Bounds last_sweep(Span<Id> members, const Outline& outline);
  [[nodiscard]] Estimate after_draw(Id node) const;
  [[nodiscard]] Estimate after_choice(Id node) const;
  [[nodiscard]] Bounds range_so_far(Span<Id> members, Bounds range) const;
  [[nodiscard]] Bounds bounds_so_far(Id node, Bounds to_come, std::size_t sweeps) const;
  bool eliminate(Id component, Bounds range, double allowance);

  [[nodiscard]] double cost(Process::Arc arc) const {
    return process_.step(arc).ends_tick ? tick_cost_ : 0;
  }

  Budget& budget_;
  const Process& process_;
  const Components& components_;
  Aim aim_;
  double tick_cost_;
  Vector<Estimate> estimates_;
};

}  // namespace bt::measure
