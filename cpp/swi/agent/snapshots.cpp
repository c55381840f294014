// An agent's state as terms, and back. core/snapshot.pl gives them their stored form.

#include "swi/agent/turn.hpp"
#include "swi/prolog/predicate.hpp"
#include "swi/tick/node_state.hpp"

namespace bt::swi {
namespace {

/// A list of `VariableId-Value`, and of `Key=Value` for undeclared keys.
PlTerm variable_values(const Blackboard& blackboard) {
  ListBuilder list;
  const std::vector<Variable>& variables = blackboard.tree().program().variables();
  for (VariableId id = 0; id < variables.size(); ++id) {
    if (!variables[id].is_derived()) {
      list.add([&] { return compound("-", {id_term(id), blackboard.value(id)}); });
    }
  }
  for (const auto& entry : blackboard.stored().entries) {
    list.add([&] { return entry.second.term(); });
  }
  return list.close();
}

PlTerm state_term(Group& group, std::size_t agent, Clock& clock) {
  if (group.has_extras(agent) && group.extras(agent).former) {
    throw_error(compound("permission_error",
                         {atom_term("save"), atom_term("agent"), group.options().name.term()}),
                "a clean-up from before its upgrade is unfinished");
  }
  const Blackboard blackboard =
      group.has_extras(agent) ? group.blackboard(agent) : group.variables(agent);
  const Program& program = blackboard.tree().program();
  const Cell generator = program.draws() ? blackboard.cells()[program.code().generator] : 0;
  return compound("state",
                  {variable_values(blackboard), node_facts(program, blackboard.cells(), clock),
                   stored_items(blackboard.stored(), clock), integer_term(generator)});
}

/// Gives the states of the agents from `first` to below `end`.
bool unify_states(const Turn& turn, std::size_t first, std::size_t end, const PlTermv& arguments) {
  turn.require_idle("save");
  Group& group = turn.group();
  const Group::Options& options = group.options();
  const bool is_timed = group.tree()->program().is_timed();
  TickClock clock(options.clock);
  if (is_timed) {
    clock.now();  // before anything is read, since a clock is Prolog code
  }
  const PlTerm origin =
      compound("origin", {turn.is_by_name() ? arguments[0] : options.name.term(),
                          atom_term(options.clock.empty() || !is_timed ? "monotonic" : "custom"),
                          options.values.term(), integer_term(group.seed(first))});
  ListBuilder states;
  for (std::size_t agent = first; agent < end; ++agent) {
    states.add([&] { return state_term(group, agent, clock); });
    handle_signals();
  }
  return unify(arguments[1], tree_blob.make(group.tree())) && unify(arguments[2], origin) &&
         unify(arguments[3], states.close());
}

/// `cells` is a copy of the agent's, and gets the state of its nodes.
bool read_state(Group& group, std::size_t agent, PlTerm state, Clock& clock, Cell* cells) {
  const Program& program = group.tree()->program();
  for_each_item(state[1], [&](PlTerm pair) {
    name_of(pair) == "=" ? group.blackboard(agent, pair[1]).set(pair[1], pair[2])
                         : group.variables(agent).set_value(read_id(pair[1]), pair[2]);
  });
  std::copy_n(group.population().cells(agent), program.cell_count(), cells);
  if (program.draws()) {
    cells[program.code().generator] = state[4].as_int64_t();
  }
  // Without Extras an agent would be freed without a halt.
  const Blackboard blackboard =
      program.is_native() && is_nil(state[3]) ? group.variables(agent) : group.blackboard(agent);
  return restore_nodes(*group.tree(), state[2], state[3], clock, cells, blackboard.stored());
}

}  // namespace

// group_states(+Subject, -Program, -origin(Name, Clock, Values, Seed), -States)
//
// States has `state(Values, NodeFacts, Kept, Generator)` for an agent, or for each of a population.
BT_PREDICATE(group_states, 4) {
  if (population_blob.find(A1) != nullptr) {
    return Turn::with_population(A1, [&](const Turn& turn) {
      return unify_states(turn, 0, turn.group().population().size(), PL_av);
    });
  }
  return Turn::with_agent(A1, [&](const Turn& turn) {
    return unify_states(turn, turn.index(), turn.index() + 1, PL_av);
  });
}

// set_group_states(+NewSubject, +States) is semidet: fails if no agent can be in one of them.
BT_PREDICATE(set_group_states, 2) {
  return Turn::with_group(A1, "restore", [&](const Turn& turn) {
    Group& group = turn.group();
    const std::size_t stride = group.tree()->program().cell_count();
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
