#include "verify/measure/expectation.hpp"

#include "verify/measure/equations.hpp"

namespace bt::measure {

using Real = Equations::Real;

/// Below this, underflow may have eaten digits.
constexpr double negligible = 1e-280;

/// One arc for each choice of a component, improved by policy iteration (Howard, 1960).
///
/// A gain too small to be told from rounding could add up over a long run. So for the upper bound
/// each choice is paid a bonus that is larger than any such gain, and for the lower it is charged
/// it.
class Expectation::Policy {
 public:
  Policy(const Expectation& owner, Id component, double allowance)
      : owner_(owner),
        process_(owner.process_),
        component_(component),
        members_(owner.components_.members(component)),
        allowance_(allowance),
        chosen_(members_.size(), nullptr, &owner.budget_),
        bonuses_(members_.size(), 0, &owner.budget_),
        values_(&owner.budget_) {}

  /// The two bounds of each member.
  std::optional<Vector<Equations::Pair>> solve() {
    const auto is_choice = [&](Id node) { return process_.is_choice(node); };
    if (std::none_of(members_.begin(), members_.end(), is_choice)) {
      return evaluate() ? std::optional(std::move(values_)) : std::nullopt;
    }
    choose_ways_out();
    if (!evaluate() || !optimise(0)) {
      return std::nullopt;
    }
    std::transform(values_.begin(), values_.end(), bonuses_.begin(),
                   [&](Equations::Pair value) { return 4 * rounding(value[1]); });
    if (!evaluate() || !optimise(0)) {
      return std::nullopt;
    }
    Vector<Equations::Pair> bounds(values_, &owner_.budget_);
    if (!optimise(1)) {
      return std::nullopt;
    }
    for (Id i = 0; i < members_.size(); ++i) {
      bounds[i][1] = values_[i][1];
    }
    return bounds;
  }

 private:
  [[nodiscard]] bool is_inside(Id node) const { return owner_.components_.of(node) == component_; }
  [[nodiscard]] Id position(Id node) const { return owner_.components_.position(node); }

  [[nodiscard]] Real rounding(Real value) const {
    return std::max(Real{1}, value) * std::numeric_limits<Real>::epsilon() *
           static_cast<Real>(16 + members_.size());
  }

  /// The first policy must leave the component, so it takes the shortest ways out.
  void choose_ways_out() {
    using Entry = std::pair<Id, const Process::Arc*>;
    Vector<Entry> entries(&owner_.budget_);  // each arc inside, after the position of its source
    Vector<Id> queue(&owner_.budget_);
    const auto choose = [&](Entry entry) {
      if (chosen_[entry.first] == nullptr) {
        chosen_[entry.first] = entry.second;
        queue.push_back(members_.first[entry.first]);
      }
    };
    for (Id i = 0; i < members_.size(); ++i) {
      for (const Process::Arc& arc : process_.arcs(members_.first[i])) {
        if (is_inside(arc.target)) {
          entries.emplace_back(i, &arc);
        } else if (owner_.value(arc.target).low < infinity) {
          choose({i, &arc});
        }
      }
    }
    std::sort(entries.begin(), entries.end(),
              [](Entry a, Entry b) { return a.second->target < b.second->target; });
    for (std::size_t next = 0; next < queue.size();) {  // it grows meanwhile
      const Id node = queue[next++];
      auto entry = std::partition_point(entries.begin(), entries.end(),
                                        [&](Entry each) { return each.second->target < node; });
      for (; entry != entries.end() && entry->second->target == node; ++entry) {
        choose(*entry);
      }
    }
  }

  bool evaluate() {
    Equations equations(owner_.budget_, static_cast<Id>(members_.size()), allowance_);
    for (Id i = 0; i < members_.size(); ++i) {
      Span<Process::Arc> arcs = process_.arcs(members_.first[i]);
      if (process_.is_choice(members_.first[i])) {
        arcs = {chosen_[i], chosen_[i] + 1};
        equations.add_constant(i, bonuses_[i], {-1, 1});
      }
      for (const Process::Arc arc : arcs) {
        const Real probability = process_.step(arc).probability;
        equations.add_constant(i, probability, {owner_.cost(arc), owner_.cost(arc)});
        if (is_inside(arc.target)) {
          equations.add_term(i, position(arc.target), probability);
        } else {
          const Bounds value = owner_.value(arc.target);
          equations.add_exit(i, probability);
          equations.add_constant(i, probability, {value.low, value.high});
        }
      }
    }
    auto values = equations.solve();
    if (values) {
      values_ = std::move(*values);
    }
    return values.has_value();
  }

  /// `side` is 0 for the lower bound and 1 for the upper.
  bool optimise(std::size_t side) {
    while (improve(side)) {
      if (!evaluate()) {
        return false;
      }
    }
    return true;
  }

  bool improve(std::size_t side) {
    const auto worth = [&](Process::Arc arc) {
      const Bounds outside = owner_.value(arc.target);
      return owner_.cost(arc) + (is_inside(arc.target) ? values_[position(arc.target)][side]
                                 : side == 0           ? outside.low
                                                       : outside.high);
    };
    const Real sign = owner_.aim_ == Aim::Most ? 1 : -1;
    bool has_changed = false;
    for (Id i = 0; i < members_.size(); ++i) {
      if (!process_.is_choice(members_.first[i])) {
        continue;
      }
      const Real margin = bonuses_[i] > 0 ? bonuses_[i] / 2 : rounding(values_[i][side]);
      for (const Process::Arc& arc : process_.arcs(members_.first[i])) {
        if (sign * (worth(arc) - worth(*chosen_[i])) > margin) {
          chosen_[i] = &arc;
          has_changed = true;
        }
      }
    }
    return has_changed;
  }

  const Expectation& owner_;
  const Process& process_;
  Id component_;
  Span<Id> members_;
  double allowance_;
  // These are by position among the members.
  Vector<const Process::Arc*> chosen_;
  Vector<Real> bonuses_;
  Vector<Equations::Pair> values_;
};

Expectation::Expectation(Budget& budget, const Process& process, const Components& components,
                         Aim aim, double tick_cost)
    : budget_(budget),
      process_(process),
      components_(components),
      aim_(aim),
      tick_cost_(tick_cost),
      estimates_(process.size(), &budget) {}

void Expectation::solve(Id component) {
  budget_.spend();
  const Span<Id> members = components_.members(component);
  if (members.size() == 1) {
    solve_single(*members.first);
    return;
  }
  const Outline outline = outline_of(component);
  if (outline.range.width() <= outline.inherited_width) {
    for (const Id node : members) {
      set(node, outline.range);
    }
    return;
  }

  // The widths add up along a run, so each component has its part of the tolerance.
  const double part = static_cast<double>(members.size()) / process_.size();
  const double wanted = outline.inherited_width + tolerance * part;
  for (const Id node : members) {
    estimates_[node] = {{0, 0}, {0, 0}};
  }
  std::size_t sweeps = 0;
  const auto iterate = [&] {
    for (std::size_t done = 1; done < sweeps_in_a_round; ++done) {
      sweep(members);
    }
    const Bounds to_come = last_sweep(members, outline);
    sweeps += sweeps_in_a_round;
    const auto bounds = [&](Id node) {
      const Bounds found = bounds_so_far(node, to_come, sweeps);
      return Bounds{std::max(found.low, outline.range.low),
                    std::min(found.high, outline.range.high)};
    };
    double width = 0;
    for (const Id node : members) {
      width = std::max(width, bounds(node).width());
    }
    if (width <= wanted) {
      for (const Id node : members) {
        set(node, bounds(node));
      }
    }
    return width / wanted;
  };
  iterate_or_eliminate(outline.arc_count, iterate, [&](double allowance) {
    return eliminate(component, outline.range, allowance);
  });
}

Expectation::Outline Expectation::outline_of(Id component) const {
  Outline outline;
  for (const Id node : components_.members(component)) {
    outline.has_choices |= process_.is_choice(node);
    outline.arc_count += process_.arcs(node).size();
    for (const Process::Arc arc : process_.arcs(node)) {
      if (components_.of(arc.target) != component) {
        const Bounds exit = value(arc.target);
        outline.range = {std::min(outline.range.low, exit.low),
                         std::max(outline.range.high, exit.high)};
        outline.inherited_width = std::max(outline.inherited_width, exit.width());
      }
    }
  }
  if (tick_cost_ > 0) {
    outline.range.high = infinity;
  }
  return outline;
}

void Expectation::solve_single(Id node) {
  Bounds sum;
  Bounds best{worst(aim_), worst(aim_)};
  double leaving = 0;
  for (const Process::Arc arc : process_.arcs(node)) {
    const double probability = process_.step(arc).probability;
    Bounds next{cost(arc), cost(arc)};
    if (arc.target != node) {
      next = {next.low + value(arc.target).low, next.high + value(arc.target).high};
      best = {better(aim_, best.low, next.low), better(aim_, best.high, next.high)};
      leaving += probability;
    }
    sum = {sum.low + probability * next.low, sum.high + probability * next.high};
  }
  set(node, process_.is_choice(node) ? best : Bounds{sum.low / leaving, sum.high / leaving});
}

// Sound value iteration (Quatmann and Katoen, 2018). A node's value is what is gained so far, plus
// the chance of still being inside times some value of the component. That bounds it on both sides.
void Expectation::sweep(Span<Id> members) {
  // Nodes are numbered breadth first, so going backwards mostly uses values of this same sweep.
  constexpr std::ptrdiff_t batch = 64;
  for (const Id* node = members.last; node != members.first;) {
    budget_.spend();
    for (const Id* const end = node - std::min(batch, node - members.first); node != end;) {
      if (process_.is_choice(*--node)) {
        estimates_[*node] = after_choice(*node);
      } else {
        estimates_[*node] = after_draw(*node);
      }
    }
  }
}

// Returns bounds on the mean value of the runs that are still inside, from whichever node.
//
// Without choices, what a later sweep adds is a sum of what this one adds at some nodes. So its
// gain for each run that leaves lies between the least and the most of now. Those two meet as soon
// as the chain has mixed, however seldom it is left.
Bounds Expectation::last_sweep(Span<Id> members, const Outline& outline) {
  constexpr double rounding = 8 * std::numeric_limits<double>::epsilon();
  if (outline.has_choices) {
    sweep(members);
    return range_so_far(members, outline.range);
  }
  Bounds rate{infinity, 0};
  for (const Id* node = members.last; node != members.first;) {
    --node;
    const Estimate now = after_draw(*node);
    const Estimate before = std::exchange(estimates_[*node], now);
    const double most_left = now.low.left * (1 + rounding) - before.low.left;
    const double least_left = now.low.left * (1 - rounding) - before.low.left;
    const double most_gained = now.high.gained * (1 + rounding) - before.high.gained;
    const double least_gained = now.low.gained * (1 - rounding) - before.low.gained;
    rate = {std::min(rate.low, most_left > negligible ? least_gained / most_left : 0),
            std::max(rate.high, least_left > negligible ? most_gained / least_left : infinity)};
  }
  const Bounds range = range_so_far(members, outline.range);
  return {std::max(range.low, rate.low), std::min(range.high, rate.high)};
}

// Most of the time goes here. The four sums have one form, so that they become vector instructions.
inline Expectation::Estimate Expectation::after_draw(Id node) const {
  Estimate sum{{0, 0}, {0, 0}};
  if (tick_cost_ > 0) {
    for (const Process::Arc arc : process_.arcs(node)) {
      sum.low.gained += process_.step(arc).probability * cost(arc);
    }
    sum.high.gained = sum.low.gained;
  }
  for (const Process::Arc arc : process_.arcs(node)) {
    const double probability = process_.step(arc).probability;
    const Estimate& next = estimates_[arc.target];
    sum.low.gained += probability * next.low.gained;
    sum.low.left += probability * next.low.left;
    sum.high.gained += probability * next.high.gained;
    sum.high.left += probability * next.high.left;
  }
  return sum;
}

// One bound needs only some choice that attains it. The other must hold for all choices.
Expectation::Estimate Expectation::after_choice(Id node) const {
  const bool most = aim_ == Aim::Most;
  Progress attained{worst(aim_), 0};
  Progress unbeaten{worst(aim_), most ? 1.0 : 0.0};
  for (const Process::Arc arc : process_.arcs(node)) {
    const Estimate& next = estimates_[arc.target];
    if (next.low.gained == infinity) {
      continue;
    }
    const Progress near = most ? next.low : next.high;
    const Progress far = most ? next.high : next.low;
    if (better(aim_, attained.gained, cost(arc) + near.gained) != attained.gained) {
      attained = {cost(arc) + near.gained, near.left};
    }
    unbeaten = {better(aim_, unbeaten.gained, cost(arc) + far.gained),
                most ? std::min(unbeaten.left, far.left) : std::max(unbeaten.left, far.left)};
  }
  return most ? Estimate{attained, unbeaten} : Estimate{unbeaten, attained};
}

/// Narrows the range of the members' values.
Bounds Expectation::range_so_far(Span<Id> members, Bounds range) const {
  Bounds found{infinity, 0};
  for (const Id node : members) {
    const auto& [low, high] = estimates_[node];
    found = {std::min(found.low, low.left > negligible ? low.gained / low.left : 0),
             std::max(found.high, high.left > negligible ? high.gained / high.left : infinity)};
  }
  return {std::max(range.low, found.low), std::min(range.high, found.high)};
}

Bounds Expectation::bounds_so_far(Id node, Bounds to_come, std::size_t sweeps) const {
  const double rounding = static_cast<double>(sweeps) * std::numeric_limits<double>::epsilon();
  const auto& [low, high] = estimates_[node];
  return {low.gained + std::max(0.0, 1 - low.left - rounding) * to_come.low,
          high.gained + (std::max(0.0, 1 - high.left) + rounding) * to_come.high};
}

bool Expectation::eliminate(Id component, Bounds range, double allowance) {
  const auto values = Policy(*this, component, allowance).solve();
  if (!values) {
    return false;
  }
  const Equations::Pair* value = values->data();
  for (const Id node : components_.members(component)) {
    // The order of the arguments puts the range in the place of a value that is not a number.
    set(node, {std::max(range.low, static_cast<double>((*value)[0])),
               std::min(range.high, static_cast<double>((*value)[1]))});
    ++value;
  }
  return true;
}

}  // namespace bt::measure
