// Whole populations at once.

#include <array>

#include "swi/agent/turn.hpp"
#include "swi/population/ticking.hpp"
#include "swi/prolog/predicate.hpp"

namespace bt::swi {
namespace {

template <class Item>
PlTerm list_over_agents(Group& group, Item&& item) {
  ListBuilder list;
  for (std::size_t agent = 0; agent < group.population().size(); ++agent) {
    if (group.population().is_living(agent)) {
      list.add([&] { return item(agent); });
    }
    handle_signals();
  }
  return list.close();
}

}  // namespace

// population_size(+Population, -Places)
BT_PREDICATE(population_size, 2) {
  return Turn::with_population(
      A1, [&](const Turn& turn) { return A2.unify_integer(turn.group().population().size()); });
}

// living_member(+Population, +Index, -Agent) is semidet.
BT_PREDICATE(living_member, 3) {
  return Turn::with_population(A1, [&](const Turn& turn) {
    const Population& members = turn.group().population();
    const std::size_t index = A2.as_size_t() - 1;
    return members.is_living(index) && unify(A3, member_term(A1, members, index));
  });
}

// tick_group(+Population, +Ticks, +Threads)
BT_PREDICATE(tick_group, 3) {
  return Turn::with_population(A1, [&](const Turn& turn) {
    turn.require_idle("tick");
    tick_population(turn.group(), A2.as_uint64_t(), A3.as_uint32_t());
    return true;
  });
}

// free_population(+Population)
BT_PREDICATE(free_population, 1) {
  return Turn::with_population(A1, [](Turn& turn) {
    turn.require_idle("free");
    turn.free();
    return true;
  });
}

// population_statuses(+Population, -Statuses)
BT_PREDICATE(population_statuses, 2) {
  static const std::array<atom_t, 5> names{
      status_atom(Status::Success), status_atom(Status::Failure), status_atom(Status::Running),
      raw(PlAtom("idle")), raw(PlAtom("error"))};
  return Turn::with_population(A1, [&](const Turn& turn) {
    Population& population = turn.group().population();
    return unify(A2, list_over_agents(turn.group(), [&](std::size_t agent) {
                   return atom_term(names[static_cast<std::size_t>(population.outcome(agent))]);
                 }));
  });
}

// population_get(+Population, +Key, -Values)
BT_PREDICATE(population_get, 3) {
  const PlTerm key = A2;
  return Turn::with_population(A1, [&](const Turn& turn) {
    return unify(A3, list_over_agents(turn.group(), [&](std::size_t agent) {
                   const std::optional<PlTerm> value = turn.group().blackboard(agent, key).get(key);
                   if (!value) {
                     turn.group().tree()->throw_problem(none, compound("bad_key", {key}), agent);
                   }
                   return *value;
                 }));
  });
}

// population_set(+Population, +Key, +Values): all of them or none.
BT_PREDICATE(population_set, 3) {
  const PlTerm key = A2;
  if (const HookCaller* caller = HookCaller::innermost()) {
    caller->require_may_write(key);
  }
  return Turn::with_population(A1, [&](const Turn& turn) {
    Group& group = turn.group();
    const std::size_t size = group.population().living();
    if (length_of(A3) != size) {
      const PlTerm wanted = count_term(size);
      group.tree()->throw_problem(none, compound("bad_length", {key, wanted, A3}));
    }
    const auto for_each_value = [&](const auto& use) {
      std::size_t agent = 0;
      for_each_item(A3, [&](PlTerm value) {
        while (!group.population().is_living(agent)) {
          ++agent;
        }
        use(group.blackboard(agent++, key), value);
      });
    };
    for_each_value(
        [&](const Blackboard& blackboard, PlTerm value) { blackboard.check_settable(key, value); });
    for_each_value([&](Blackboard blackboard, PlTerm value) { blackboard.set(key, value); });
    return true;
  });
}

}  // namespace bt::swi
