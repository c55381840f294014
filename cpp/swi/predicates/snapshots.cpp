// An agent's state as terms, and back. core/snapshot.pl gives them their stored form.
//
// Nothing here depends on how cells are laid out, so a snapshot outlives a change of layout.

#include <array>

#include "swi/turn.hpp"

namespace bt::swi {
namespace {

using Kept = Keepsakes::Kind;

/// The roles of a node's cells, by the names that snapshots use.
struct NodeRole {
  const char* name;
  CellIndex Node::*cell;
};

constexpr std::array<NodeRole, 6> node_roles{{{"running", &Node::running},
                                              {"resume", &Node::resume},
                                              {"done", &Node::done},
                                              {"count", &Node::count},
                                              {"latch", &Node::latch},
                                              {"timer", &Node::timer}}};

constexpr std::array<const char*, 6> kept_names{"variable", "action",     "action_state",
                                                "task",     "node_state", "bindings"};

/// Times and ages stay below this, so their differences fit in a cell.
constexpr Time longest_age = 4'000'000'000'000'000'000;

bool timer_is_set(const Node& node, const Cell* cells) {
  return cells[node.kind == NodeKind::Cooldown ? node.latch : node.running] != 0;
}

/// A list of `Role(Node, Value)`. A timer is stored as its age.
PlTerm node_facts(const Program& program, const Cell* cells, Moment& moment) {
  ListBuilder facts;
  for (const Node& node : program.nodes()) {
    for (const NodeRole& role : node_roles) {
      const CellIndex cell = node.*role.cell;
      const bool timer = role.cell == &Node::timer;
      if (cell != none && (timer ? timer_is_set(node, cells) : cells[cell] != 0)) {
        const Cell value =
            timer ? std::clamp(moment.now() - cells[cell], -longest_age, longest_age) : cells[cell];
        facts.add([&] { return compound(role.name, {id_term(node.id), integer_term(value)}); });
      }
    }
  }
  return facts.close();
}

/// A list of `kept(Kind, Node, Child, Term)`, with 0 for no child.
PlTerm kept_terms(const Keepsakes& kept) {
  ListBuilder list;
  for (const auto& entry : kept.terms) {
    const Keepsakes::Key& key = entry.first;
    if (key.kind != Kept::Variable) {
      list.add([&] {
        return compound(
            "kept", {atom_term(kept_names[static_cast<std::size_t>(key.kind)]), id_term(key.owner),
                     id_term(key.child == 0 ? none : key.child), entry.second.term()});
      });
    }
  }
  return list.close();
}

/// A list of `VariableId-Value`, and of `Key=Value` for undeclared keys.
PlTerm variable_values(const Blackboard& blackboard) {
  ListBuilder list;
  const std::vector<Variable>& variables = blackboard.tree().program().variables();
  for (VariableId id = 0; id < variables.size(); ++id) {
    if (!variables[id].is_derived()) {
      list.add([&] { return compound("-", {id_term(id), blackboard.value(id)}); });
    }
  }
  for (const auto& entry : blackboard.kept().entries) {
    list.add([&] { return entry.second.term(); });
  }
  return list.close();
}

const Node* find_node(const Program& program, PlTerm id) {
  return read_id(id) < program.nodes().size() ? &program.node(read_id(id)) : nullptr;
}

bool restore_fact(const Program& program, Cell* cells, Moment& moment, PlTerm fact) {
  const auto* role = std::find_if(node_roles.begin(), node_roles.end(),
                                  [&](const NodeRole& each) { return name_of(fact) == each.name; });
  const Node* node = find_node(program, fact[1]);
  if (role == node_roles.end() || node == nullptr || node->*role->cell == none) {
    return false;
  }
  const CellIndex cell = node->*role->cell;
  const Cell value = fact[2].as_int64_t();
  if (role->cell == &Node::timer) {
    const bool sound = value >= -longest_age && value <= longest_age;
    cells[cell] = sound ? std::clamp(moment.now() - value, -longest_age, longest_age) : 0;
    return sound;
  }
  cells[cell] = value;
  return value >= program.cells()[cell].low && value <= program.cells()[cell].high;
}

/// Whether every running node hangs from a parent that knows it is running.
bool obeys_halting_rules(const Program& program, const Cell* cells) {
  return std::all_of(program.nodes().begin() + 1, program.nodes().end(), [&](const Node& node) {
    const Node& parent = program.node(node.parent);
    return !node.may_run || cells[node.running] == 0 ||
           (parent.may_run &&
            cells[parent.running] == (parent.runs_one_child() ? node.position + 1 : 1));
  });
}

bool restore_kept(const Tree& tree, Keepsakes& kept, PlTerm item) {
  const auto* name = std::find(kept_names.begin(), kept_names.end(), name_of(item[1]));
  const auto kind = static_cast<Kept>(name - kept_names.begin());
  const Node* node = find_node(tree.program(), item[2]);
  if (name == kept_names.end() || kind == Kept::Variable || kind == Kept::Task || node == nullptr) {
    return false;
  }
  bool sound = true;
  if (kind == Kept::Bindings) {
    for_each_item(item[4], [&](PlTerm pair) {
      sound = sound && pair[1].as_size_t() < tree.tree_variable_count();
    });
  }
  kept.terms[{kind, node->id, kind == Kept::Bindings ? read_id(item[3]) : 0}] = Record(item[4]);
  return sound;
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
    Moment moment(options.clock);
    if (program.is_timed()) {
      moment.now();  // before anything is read, since a clock is Prolog code
    }
    const PlTerm origin = compound(
        "origin", {turn.is_by_name() ? A1 : options.name.term(),
                   atom_term(options.clock.empty() || !program.is_timed() ? "monotonic" : "custom"),
                   options.values.term(), integer_term(turn.group().seed(turn.index()))});
    const Cell generator = program.draws() ? blackboard.cells()[program.code().generator] : 0;
    const PlTerm state = compound(
        "state", {variable_values(blackboard), node_facts(program, blackboard.cells(), moment),
                  kept_terms(blackboard.kept()), integer_term(generator)});
    return unify(A2, tree_blob.make(turn.group().tree())) && unify(A3, origin) && unify(A4, state);
  });
}

// set_agent_state(+NewAgent, +State) is semidet: fails if no agent can be in that state.
BT_PREDICATE(set_agent_state, 2) {
  return Turn::with_agent(A1, [&](const Turn& turn) {
    Blackboard blackboard = turn.group().blackboard(turn.index());
    const Program& program = blackboard.tree().program();
    Moment moment(turn.group().options().clock);
    for_each_item(A2[1], [&](PlTerm pair) {
      name_of(pair) == "=" ? blackboard.set(pair[1], pair[2])
                           : blackboard.set_value(read_id(pair[1]), pair[2]);
    });
    // On a copy, so that nothing is there to be halted if the state is refused.
    std::vector<Cell> cells(blackboard.cells(), blackboard.cells() + program.cell_count());
    bool sound = true;
    for_each_item(A2[2], [&](PlTerm fact) {
      sound = sound && restore_fact(program, cells.data(), moment, fact);
    });
    for_each_item(A2[3], [&](PlTerm item) {
      sound = sound && restore_kept(blackboard.tree(), blackboard.kept(), item);
    });
    if (program.draws()) {
      cells[program.code().generator] = A2[4].as_int64_t();
    }
    if (!sound || !obeys_halting_rules(program, cells.data())) {
      return false;
    }
    std::copy(cells.begin(), cells.end(), blackboard.cells());
    return true;
  });
}

}  // namespace bt::swi
