#include "verify/measure/long_run.hpp"

#include "verify/measure/equations.hpp"
#include "verify/measure/expectation.hpp"

namespace bt::measure {
namespace {

/// An end component by itself, with its nodes numbered from 0.
class LongRun {
 public:
  LongRun(Budget& budget, const Process& process, const Components& components, Id component,
          Aim aim)
      : budget_(budget),
        process_(process),
        members_(components.members(component)),
        aim_(aim),
        first_arc_(1, 0, &budget),
        arcs_(&budget),
        is_state_(members_.size(), 0, &budget),
        totals_(members_.size(), 0, &budget),
        next_totals_(members_.size(), 0, &budget) {
    for (const Id node : members_) {
      budget.spend();
      for (const Process::Arc arc : process.arcs(node)) {
        if (components.of(arc.target) == component) {
          arcs_.push_back({components.position(arc.target), arc.step});
          note(arcs_.back());
        }
      }
      has_choices_ |= process.is_choice(node) && arcs_.size() - first_arc_.back() > 1;
      first_arc_.push_back(static_cast<Id>(arcs_.size()));
    }
  }

  Bounds share() {
    if (share_.width() > 0) {
      iterate_or_eliminate(
          arcs_.size(), [&] { return iterate(); },
          [&](double allowance) { return !has_choices_ && eliminate(allowance); });
    }
    return share_;
  }

 private:
  [[nodiscard]] Span<Process::Arc> arcs(Id node) const {
    return {arcs_.data() + first_arc_[node], arcs_.data() + first_arc_[node + 1]};
  }

  void note(Process::Arc arc) {
    if (const Step& step = process_.step(arc); step.ends_tick) {
      is_state_[arc.target] = 1;
      const double count = step.counts ? 1 : 0;
      share_ = {std::min(share_.low, count), std::max(share_.high, count)};
    }
  }

  double iterate() {
    for (std::size_t done = 0; done < sweeps_in_a_round; ++done) {
      sweep();
    }
    return share_.width() / (tolerance / 2);
  }

  // Whatever the totals are, the share lies between the least and the most that one more tick adds
  // to that of a state (Odoni, 1969). Taking half of each step keeps a periodic chain from
  // swinging.
  void sweep() {
    Bounds added{infinity, -infinity};
    for (Id node = 0; node < members_.size(); ++node) {
      budget_.spend();
      const bool is_choice = process_.is_choice(members_.first[node]);
      double total = is_choice ? worst(aim_) : 0;
      for (const Process::Arc arc : arcs(node)) {
        const Step& step = process_.step(arc);
        const double next =
            step.ends_tick ? totals_[arc.target] + (step.counts ? 1 : 0) : next_totals_[arc.target];
        total = is_choice ? better(aim_, total, next) : total + step.probability * next;
      }
      next_totals_[node] = total;
      if (is_state_[node] != 0) {
        added = {std::min(added.low, total - totals_[node]),
                 std::max(added.high, total - totals_[node])};
      }
    }
    for (Id node = 0; node < members_.size(); ++node) {
      totals_[node] = (totals_[node] + next_totals_[node] - added.low) / 2;
    }
    share_ = {std::max(share_.low, added.low), std::min(share_.high, added.high)};
  }

  bool eliminate(double allowance) {
    Equations equations(budget_, static_cast<Id>(members_.size()), allowance);
    for (Id node = 0; node < members_.size(); ++node) {
      for (const Process::Arc arc : arcs(node)) {
        const Step& step = process_.step(arc);
        equations.add_term(node, arc.target, step.probability);
        equations.add_constant(node, step.probability,
                               {step.counts ? 1.0L : 0.0L, step.ends_tick ? 1.0L : 0.0L});
      }
    }
    const auto ratio = equations.ratio();
    if (ratio) {
      share_ = {static_cast<double>(*ratio), static_cast<double>(*ratio)};
    }
    return ratio.has_value();
  }

  Budget& budget_;
  const Process& process_;
  Span<Id> members_;
  Aim aim_;
  Vector<Id> first_arc_;
  Vector<Process::Arc> arcs_;
  Flags is_state_;  ///< Some tick ends there.
  bool has_choices_ = false;
  Vector<double> totals_;  ///< of the ticks that count from each state on, less some constant
  Vector<double> next_totals_;
  Bounds share_{1, 0};
};

}  // namespace

Bounds share_within(Budget& budget, const Process& process, const Components& components,
                    Id component, Aim aim) {
  return LongRun(budget, process, components, component, aim).share();
}

}  // namespace bt::measure
