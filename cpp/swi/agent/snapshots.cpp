// An agent's state as terms, and back. core/snapshot.pl gives them their stored form.

#include "swi/agent/turn.hpp"
#include "swi/prolog/predicate.hpp"
#include "swi/tick/node_state.hpp"

namespace bt::swi {
namespace {

/// A list of `VariableId-Value`, and of `Key=Value` for undeclared keys.
PlTerm variable_values(const Blackboard& blackboard, bool with_own, bool with_shared) {
  ListBuilder list;
  const std::vector<Variable>& variables = blackboard.tree().program().variables();
  for (VariableId id = 0; id < variables.size(); ++id) {
    if (!variables[id].is_derived() && (variables[id].is_shared() ? with_shared : with_own)) {
      list.add([&] { return compound("-", {id_term(id), blackboard.value(id)}); });
    }
  }
  for (const auto& entry : blackboard.stored().entries) {
    list.add([&] { return entry.second.term(); });
  }
  return list.close();
}

PlTerm state_term(Group& group, std::size_t agent, Clock& clock, bool with_shared) {
  if (!group.population().is_living(agent)) {
    return atom_term("vacant");
  }
  if (group.has_extras(agent) && group.extras(agent).former) {
    throw_error(compound("permission_error",
                         {atom_term("save"), atom_term("agent"), group.options().name.term()}),
                "a clean-up from before its upgrade is unfinished");
  }
  const Blackboard blackboard =
      group.has_extras(agent) ? group.blackboard(agent) : group.variables(agent);
  const Program& program = blackboard.tree().program();
  const Cell generator = program.draws() ? blackboard.cells()[program.code().generator] : 0;
  return compound("state", {variable_values(blackboard, true, with_shared),
                            node_facts(program, blackboard.cells(), clock),
                            stored_items(blackboard.stored(), clock), integer_term(generator)});
}

/// `saved(Program, origin(Name, Clock, Values, Seed), Members)`. Members is `agent(State)` or
/// `population(States, Order, Limit, Rounds, SharedValues)`.
PlTerm saved_term(const Turn& turn, PlTerm subject, bool with_shared) {
  turn.require_idle("save");
  Group& group = turn.group();
  const Group::Options& options = group.options();
  const bool is_timed = group.tree()->program().is_timed();
  TickClock clock(options.clock);
  if (is_timed) {
    clock.now();  // before anything is read, since a clock is Prolog code
  }
  const PlTerm origin =
      compound("origin", {turn.is_by_name() ? subject : options.name.term(),
                          atom_term(options.clock.empty() || !is_timed ? "monotonic" : "custom"),
                          options.values.term(), integer_term(group.seed(turn.index()))});
  const auto saved = [&](PlTerm members) {
    return compound("saved", {tree_blob.make(group.tree()), origin, members});
  };
  if (population_blob.find(subject) == nullptr) {
    return saved(compound("agent", {state_term(group, turn.index(), clock, with_shared)}));
  }
  ListBuilder states;
  for (std::size_t agent = 0; agent < group.population().size(); ++agent) {
    states.add([&] { return state_term(group, agent, clock, false); });
    handle_signals();
  }
  return saved(
      compound("population", {states.close(), atom_term(options.is_shuffled ? "random" : "index"),
                              count_term(options.limit), count_term(group.population().rounds),
                              variable_values(group.shared_variables(), false, with_shared)}));
}

/// `cells` is a copy of the agent's, and gets the state of its nodes.
bool read_state(Group& group, std::size_t agent, PlTerm state, Clock& clock, Cell* cells) {
  const Program& program = group.tree()->program();
  if (state.is_atom()) {
    group.population().vacate(agent);
    return true;
  }
  for_each_item(state[1], [&](PlTerm pair) {
    name_of(pair) == "=" ? group.blackboard(agent, pair[1]).set(pair[1], pair[2])
                         : group.variables(agent).set_value(read_id(pair[1]), pair[2]);
  });
  std::copy_n(group.population().cells(agent), group.population().stride(), cells);
  if (program.draws()) {
    cells[program.code().generator] = state[4].as_int64_t();
  }
  // Without Extras an agent would be freed without a halt.
  const Blackboard blackboard =
      program.is_native() && is_nil(state[3]) ? group.variables(agent) : group.blackboard(agent);
  return restore_nodes(*group.tree(), state[2], state[3], clock, cells, blackboard.stored());
}

}  // namespace

// saved_group(+Subject, -Saved)
BT_PREDICATE(saved_group, 2) {
  return Turn::with_subject(
      A1, [&](const Turn& turn) { return unify(A2, saved_term(turn, A1, true)); });
}

// saved_world(+World, +Residents, -SavedWorld, -SavedResidents): all at one moment.
BT_PREDICATE(saved_world, 4) {
  return Turn::with_agent(A1, [&](const Turn& world) {
    ListBuilder residents;
    for_each_item(A2, [&](PlTerm resident) {
      check(Turn::with_subject(resident, [&](const Turn& turn) {
        if (turn.handle().world.get() != &world.handle()) {
          throw_error(compound("domain_error", {compound("in_world", {A1}), resident}));
        }
        residents.add([&] { return saved_term(turn, resident, false); });
        return true;
      }));
    });
    return unify(A3, saved_term(world, A1, true)) && unify(A4, residents.close());
  });
}

// set_group_states(+NewSubject, +States, +Rounds, +SharedValues) is semidet: fails if no agent can
// be in one of the states.
BT_PREDICATE(set_group_states, 4) {
  return Turn::with_group(A1, "restore", [&](const Turn& turn) {
    Group& group = turn.group();
    const std::size_t stride = group.population().stride();
    group.population().rounds = A3.as_uint64_t();
    for_each_item(
        A4, [&](PlTerm pair) { group.shared_variables().set_value(read_id(pair[1]), pair[2]); });
    TickClock clock(group.options().clock);
    // On a copy, so that nothing is there to be halted if a state is refused.
    std::vector<Cell> cells(stride * group.population().size());
    std::size_t agent = 0;
    bool sound = true;
    for_each_item(A2, [&](PlTerm state) {
      sound = sound && read_state(group, agent, state, clock, cells.data() + agent * stride);
      ++agent;
      handle_signals();
    });
    if (sound) {
      std::copy(cells.begin(), cells.end(), group.population().cells(0));
    }
    return sound;
  });
}

}  // namespace bt::swi
