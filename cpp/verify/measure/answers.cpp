#include "verify/measure/answers.hpp"

#include "verify/measure/expectation.hpp"
#include "verify/measure/long_run.hpp"

#include <functional>

namespace bt::measure {
namespace {

/// The value of a run that stays in an end component for ever.
using ValueOfStaying = std::function<Bounds(const Components&, Id)>;

bool has_exit(const Process& process, const Components& components, Id component) {
  for (const Id node : components.members(component)) {
    for (const Process::Arc arc : process.arcs(node)) {
      if (components.of(arc.target) != component) {
        return true;
      }
    }
  }
  return false;
}

/// In a Markov chain, the end components are the components without an exit.
Bounds final_value_of_chain(Budget& budget, const Process& process, const ValueOfStaying& staying) {
  const Components components(budget, process, settled_nodes(budget, process));
  Expectation expectation(budget, process, components, Aim::Most, 0);
  expectation.set(Process::reached, {1, 1});
  for (Id component = 0; component < components.count(); ++component) {
    if (has_exit(process, components, component)) {
      expectation.solve(component);
      continue;
    }
    const Bounds value = staying(components, component);
    for (const Id node : components.members(component)) {
      expectation.set(node, value);
    }
  }
  return expectation.value(process.start());
}

/// Makes of each end component a single choice, in its first member: to take one of its exits, or
/// to stay. Staying in the component number N leads to the new node `process.size() + N`.
Process collapsed(Budget& budget, const Process& process, const Components& ends) {
  Process result(budget);
  for (Id node = result.size(); node < process.size(); ++node) {
    budget.spend();
    const Id end = ends.of(node);
    if (end == no_id) {
      for (const Process::Arc arc : process.arcs(node)) {
        result.add_arc(arc.target, process.step(arc));
      }
    } else if (node != *ends.members(end).first) {
      result.add_arc(*ends.members(end).first, {});
    } else {
      result.add_arc(process.size() + end, {});
      for (const Id member : ends.members(end)) {
        for (const Process::Arc arc : process.arcs(member)) {
          if (ends.of(arc.target) != end) {
            result.add_arc(arc.target, {});
          }
        }
      }
    }
    const bool is_draw = end == no_id && !process.is_choice(node);
    result.add_node(is_draw ? Process::Kind::Draw : Process::Kind::Choice);
  }
  for (Id end = 0; end < ends.count(); ++end) {
    result.add_node(Process::Kind::Draw);
  }
  return result;
}

/// The mean value of the place where a run ends up. That of Process::reached is 1.
Bounds final_value(Budget& budget, const Process& process, Aim aim, const ValueOfStaying& staying) {
  if (!process.has_choices()) {
    return final_value_of_chain(budget, process, staying);
  }
  const Components ends = end_components(budget, process);
  const Process simpler = collapsed(budget, process, ends);
  Flags is_settled = settled_nodes(budget, simpler);
  std::fill(is_settled.begin() + process.size(), is_settled.end(), 1);
  const Components components(budget, simpler, is_settled);
  Expectation expectation(budget, simpler, components, aim, 0);
  expectation.set(Process::reached, {1, 1});
  for (Id end = 0; end < ends.count(); ++end) {
    expectation.set(process.size() + end, staying(ends, end));
  }
  for (Id component = 0; component < components.count(); ++component) {
    expectation.solve(component);
  }
  return expectation.value(process.start());
}

/// The nodes from which, with the choices made for so many ticks, a run may never be `reached`.
Flags endless_nodes(Budget& budget, const Process& process, Aim aim) {
  const Predecessors predecessors(budget, process);
  const Flags nothing(process.size(), 0, &budget);
  Flags endless(process.size(), 0, &budget);
  for (;;) {
    Flags lost(process.size(), 0, &budget);
    lost[Process::reached] = 1;
    attract(budget, process, predecessors, aim == Aim::Least ? Aim::Most : Aim::Least, endless,
            lost);
    for (std::uint8_t& flag : lost) {
      flag = flag == 0 ? 1 : 0;
    }
    if (lost == endless) {
      return endless;
    }
    attract(budget, process, predecessors, aim, nothing, lost);
    endless.swap(lost);
  }
}

}  // namespace

Bounds probability(Budget& budget, const Process& process, Aim aim, bool pending_holds) {
  const Bounds pending = pending_holds ? Bounds{1, 1} : Bounds{0, 0};
  return final_value(budget, process, aim, [=](const Components&, Id) { return pending; });
}

Bounds share(Budget& budget, const Process& process, Aim aim) {
  return final_value(budget, process, aim, [&](const Components& ends, Id end) {
    return share_within(budget, process, ends, end, aim);
  });
}

ProbabilityInTime::ProbabilityInTime(Budget& budget, const Process& process, Aim aim,
                                     bool pending_holds)
    : budget_(budget),
      process_(process),
      aim_(aim),
      values_(process.size(), pending_holds ? 1 : 0, &budget),
      earlier_(process.size(), 0, &budget) {
  values_[Process::reached] = earlier_[Process::reached] = 1;
  values_[Process::missed] = 0;
}

bool ProbabilityInTime::add_tick() {
  values_.swap(earlier_);
  for (Id node = Process::missed + 1; node < process_.size(); ++node) {
    budget_.spend();
    double value = process_.is_choice(node) ? worst(aim_) : 0;
    for (const Process::Arc arc : process_.arcs(node)) {
      const Step& step = process_.step(arc);
      const double next = (step.ends_tick ? earlier_ : values_)[arc.target];
      value =
          process_.is_choice(node) ? better(aim_, value, next) : value + step.probability * next;
    }
    values_[node] = std::min(value, 1.0);
  }
  return values_ != earlier_;
}

Bounds expected_ticks(Budget& budget, const Process& process, Aim aim) {
  Flags is_known = endless_nodes(budget, process, aim);
  if (is_known[process.start()] != 0) {
    return {infinity, infinity};
  }
  is_known[Process::reached] = 1;
  const Components components(budget, process, is_known);
  Expectation expectation(budget, process, components, aim, 1);
  for (Id node = Process::missed; node < process.size(); ++node) {
    if (is_known[node] != 0) {
      expectation.set(node, {infinity, infinity});
    }
  }
  for (Id component = 0; component < components.count(); ++component) {
    expectation.solve(component);
  }
  const Bounds ticks = expectation.value(process.start());
  return {std::min(ticks.low, std::numeric_limits<double>::max()), ticks.high};  // it is finite
}

// Goes backwards from Process::reached, a tick at a time. A node that aims for the least has its
// number once one of its arcs has, and any other once all have.
Bounds extreme_ticks(Budget& budget, const Process& process, Aim of_draws, Aim aim) {
  const Predecessors predecessors(budget, process);
  Vector<Id> arcs_done(process.size(), 0, &budget);
  Flags is_state(process.size(), 0, &budget);
  for (Id node = 0; node < process.size(); ++node) {
    for (const Process::Arc arc : process.arcs(node)) {
      is_state[arc.target] = process.step(arc).ends_tick ? 1 : 0;
    }
  }
  Vector<Id> now(1, Process::reached, &budget);
  Vector<Id> later(&budget);
  for (double ticks = 1; !now.empty(); ++ticks, now.swap(later)) {
    while (!now.empty()) {
      budget.spend();
      const Id node = now.back();
      now.pop_back();
      for (const Id source : predecessors.of(node)) {
        const bool needs_all = (process.is_choice(source) ? aim : of_draws) == Aim::Most;
        if (++arcs_done[source] != (needs_all ? process.arcs(source).size() : 1)) {
          continue;
        }
        if (source == process.start()) {
          return {ticks, ticks};
        }
        (is_state[source] != 0 ? later : now).push_back(source);
      }
    }
  }
  return {infinity, infinity};
}

}  // namespace bt::measure
