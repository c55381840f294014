#include "verify/measure/components.hpp"

#include <numeric>

namespace bt::measure {

Components::Components(Budget& budget, const Process& process, const Flags& is_left_out)
    : component_(process.size(), no_id, &budget), first_(&budget), members_(&budget) {
  first_.resize(std::size_t{number_components(budget, process, is_left_out)} + 1);
  for (const Id component : component_) {
    if (component != no_id) {
      ++first_[component];
    }
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  members_.resize(first_.back());
  for (Id node = process.size(); node-- > 0;) {
    if (component_[node] != no_id) {
      members_[--first_[component_[node]]] = node;
    }
  }
}

/// Tarjan's algorithm, with a stack of its own. Returns how many components there are.
Id Components::number_components(Budget& budget, const Process& process, const Flags& is_left_out) {
  struct Visit {
    Id node;
    Id next_arc;
    Id rank;  ///< how many nodes were open with this one
  };
  // For each node the lowest rank that it is known to reach: 0 before its visit, no_id once closed.
  Vector<Id> lowest(process.size(), 0, &budget);
  std::transform(is_left_out.begin(), is_left_out.end(), lowest.begin(),
                 [](std::uint8_t flag) { return flag != 0 ? no_id : 0; });
  Vector<Id> open(&budget);
  Vector<Visit> visits(&budget);
  Id count = 0;
  const auto enter = [&](Id node) {
    budget.spend();
    open.push_back(node);
    lowest[node] = static_cast<Id>(open.size());
    visits.push_back({node, 0, lowest[node]});
  };
  for (Id root = process.size(); root-- > 0;) {
    if (lowest[root] == 0) {
      enter(root);
    }
    while (!visits.empty()) {
      Visit& visit = visits.back();
      if (const auto arcs = process.arcs(visit.node); visit.next_arc < arcs.size()) {
        const Id target = arcs.first[visit.next_arc].target;
        if (lowest[target] == 0) {
          enter(target);
        } else {
          lowest[visit.node] = std::min(lowest[visit.node], lowest[target]);
          ++visit.next_arc;
        }
        continue;
      }
      if (lowest[visit.node] == visit.rank) {
        for (; open.size() >= visit.rank; open.pop_back()) {
          component_[open.back()] = count;
          lowest[open.back()] = no_id;
        }
        ++count;
      }
      visits.pop_back();
    }
  }
  return count;
}

Id Components::position(Id node) const {
  const Span<Id> all = members(of(node));
  return static_cast<Id>(std::lower_bound(all.begin(), all.end(), node) - all.begin());
}

Components end_components(Budget& budget, const Process& process) {
  const Predecessors predecessors(budget, process);
  Flags is_out = settled_nodes(budget, process);
  Vector<Id> spare(process.size(), 0, &budget);  // how many more of its arcs a node can lose
  Vector<Id> dropped(&budget);
  for (;;) {
    Components components(budget, process, is_out);
    for (Id node = 0; node < process.size(); ++node) {
      if (is_out[node] != 0) {
        continue;
      }
      const auto arcs = process.arcs(node);
      const auto inside = static_cast<Id>(std::count_if(arcs.begin(), arcs.end(), [&](auto arc) {
        return components.of(arc.target) == components.of(node);
      }));
      spare[node] = process.is_choice(node) ? inside : static_cast<Id>(inside == arcs.size());
      if (spare[node] == 0) {
        dropped.push_back(node);
      }
    }
    if (dropped.empty()) {
      return components;
    }
    while (!dropped.empty()) {
      budget.spend();
      const Id node = dropped.back();
      dropped.pop_back();
      is_out[node] = 1;
      for (const Id source : predecessors.of(node)) {
        if (components.of(source) == components.of(node) && spare[source] > 0 &&
            --spare[source] == 0) {
          dropped.push_back(source);
        }
      }
    }
  }
}

void attract(Budget& budget, const Process& process, const Predecessors& predecessors, Aim aim,
             const Flags& avoided, Flags& set) {
  Vector<Id> arcs_in_set(process.size(), 0, &budget);
  Vector<Id> fresh(&budget);
  for (Id node = 0; node < process.size(); ++node) {
    if (set[node] != 0) {
      fresh.push_back(node);
    }
  }
  while (!fresh.empty()) {
    budget.spend();
    const Id node = fresh.back();
    fresh.pop_back();
    for (const Id source : predecessors.of(node)) {
      const bool resists = aim == Aim::Least && process.is_choice(source);
      if (set[source] == 0 && avoided[source] == 0 &&
          (!resists || ++arcs_in_set[source] == process.arcs(source).size())) {
        set[source] = 1;
        fresh.push_back(source);
      }
    }
  }
}

Flags settled_nodes(Budget& budget, const Process& process) {
  Flags flags(process.size(), 0, &budget);
  flags[Process::reached] = flags[Process::missed] = 1;
  return flags;
}

}  // namespace bt::measure
