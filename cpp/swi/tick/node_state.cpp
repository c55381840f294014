#include "swi/tick/node_state.hpp"

#include <array>

namespace bt::swi {
namespace {

using Stored = StoredTerms::Kind;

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

constexpr std::array<const char*, 6> stored_names{"variable", "action",     "action_state",
                                                  "task",     "node_state", "bindings"};

/// Times and ages stay below this, so their differences fit in a cell.
constexpr Time longest_age = 4'000'000'000'000'000'000;

const Node* find_node(const Program& program, PlTerm id) {
  return read_id(id) < program.nodes().size() ? &program.node(read_id(id)) : nullptr;
}

bool restore_fact(const Program& program, Cell* cells, Clock& clock, PlTerm fact) {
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
    cells[cell] = sound ? std::clamp(clock.now() - value, -longest_age, longest_age) : 0;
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
           (parent.may_run && cells[parent.running] ==
                                  (parent.has(NodeTraits::RunsOneChild) ? node.position + 1 : 1));
  });
}

bool restore_item(const Tree& tree, StoredTerms& stored, PlTerm item) {
  const auto* name = std::find(stored_names.begin(), stored_names.end(), name_of(item[1]));
  const auto kind = static_cast<Stored>(name - stored_names.begin());
  const Node* node = find_node(tree.program(), item[2]);
  if (name == stored_names.end() || kind == Stored::Variable || kind == Stored::Task ||
      node == nullptr) {
    return false;
  }
  bool sound = true;
  if (kind == Stored::Bindings) {
    for_each_item(item[4], [&](PlTerm pair) {
      sound = sound && pair[1].as_size_t() < tree.tree_variable_count();
    });
  }
  stored.terms[{kind, node->id, kind == Stored::Bindings ? read_id(item[3]) : 0}] = Record(item[4]);
  return sound;
}

}  // namespace

PlTerm node_facts(const Program& program, const Cell* cells, Clock& clock) {
  ListBuilder facts;
  for (const Node& node : program.nodes()) {
    for (const NodeRole& role : node_roles) {
      const CellIndex cell = node.*role.cell;
      const bool timer = role.cell == &Node::timer;
      if (cell != none && (timer ? node.timer_is_set(cells) : cells[cell] != 0)) {
        const Cell value =
            timer ? std::clamp(clock.now() - cells[cell], -longest_age, longest_age) : cells[cell];
        facts.add([&] { return compound(role.name, {id_term(node.id), integer_term(value)}); });
      }
    }
  }
  return facts.close();
}

PlTerm stored_items(const StoredTerms& stored) {
  ListBuilder list;
  for (const auto& entry : stored.terms) {
    const StoredTerms::Key& key = entry.first;
    if (key.kind != Stored::Variable) {
      list.add([&] {
        return compound("kept", {atom_term(stored_names[static_cast<std::size_t>(key.kind)]),
                                 id_term(key.owner), id_term(key.child == 0 ? none : key.child),
                                 entry.second.term()});
      });
    }
  }
  return list.close();
}

bool restore_nodes(const Tree& tree, PlTerm facts, PlTerm items, Clock& clock, Cell* cells,
                   StoredTerms& stored) {
  bool sound = true;
  for_each_item(facts, [&](PlTerm fact) {
    sound = sound && restore_fact(tree.program(), cells, clock, fact);
  });
  for_each_item(items, [&](PlTerm item) { sound = sound && restore_item(tree, stored, item); });
  return sound && obeys_halting_rules(tree.program(), cells);
}

}  // namespace bt::swi
