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

}  // namespace

// agent_state(+Agent, -Program, -origin(Name, Clock, Values, Seed),
//             -state(Values, NodeFacts, Kept, Generator))
BT_PREDICATE(agent_state, 4) {
  return Turn::with_agent(A1, [&](const Turn& turn) {
    turn.require_idle("save");
    const Group::Options& options = turn.group().options();
    const Blackboard blackboard = turn.group().blackboard(turn.index());
    const Program& program = blackboard.tree().program();
    TickClock clock(options.clock);
    if (program.is_timed()) {
      clock.now();  // before anything is read, since a clock is Prolog code
    }
    const PlTerm origin = compound(
        "origin", {turn.is_by_name() ? A1 : options.name.term(),
                   atom_term(options.clock.empty() || !program.is_timed() ? "monotonic" : "custom"),
                   options.values.term(), integer_term(turn.group().seed(turn.index()))});
    const Cell generator = program.draws() ? blackboard.cells()[program.code().generator] : 0;
    const PlTerm state = compound(
        "state", {variable_values(blackboard), node_facts(program, blackboard.cells(), clock),
                  stored_items(blackboard.stored(), clock), integer_term(generator)});
    return unify(A2, tree_blob.make(turn.group().tree())) && unify(A3, origin) && unify(A4, state);
  });
}

// set_agent_state(+NewAgent, +State) is semidet: fails if no agent can be in that state.
BT_PREDICATE(set_agent_state, 2) {
  return Turn::with_agent(A1, [&](const Turn& turn) {
    Blackboard blackboard = turn.group().blackboard(turn.index());
    const Program& program = blackboard.tree().program();
    TickClock clock(turn.group().options().clock);
    for_each_item(A2[1], [&](PlTerm pair) {
      name_of(pair) == "=" ? blackboard.set(pair[1], pair[2])
                           : blackboard.set_value(read_id(pair[1]), pair[2]);
    });
    // On a copy, so that nothing is there to be halted if the state is refused.
    std::vector<Cell> cells(blackboard.cells(), blackboard.cells() + program.cell_count());
    const bool sound =
        restore_nodes(blackboard.tree(), A2[2], A2[3], clock, cells.data(), blackboard.stored());
    if (program.draws()) {
      cells[program.code().generator] = A2[4].as_int64_t();
    }
    if (!sound) {
      return false;
    }
    std::copy(cells.begin(), cells.end(), blackboard.cells());
    return true;
  });
}

}  // namespace bt::swi
