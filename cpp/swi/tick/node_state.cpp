#include "swi/tick/node_state.hpp"

#include <array>

#include "swi/prolog/c_stack.hpp"

namespace bt::swi {
namespace {

using Stored = StoredTerms::Kind;

/// The roles of a node's cells, by the names that snapshots use.
struct NodeRole {
  const char* name;
  CellIndex Node::*cell;
};

constexpr std::array node_roles{
    NodeRole{"running", &Node::running},   NodeRole{"resume", &Node::resume},
    NodeRole{"done", &Node::done},         NodeRole{"count", &Node::count},
    NodeRole{"latch", &Node::latch},       NodeRole{"timer", &Node::timer},
    NodeRole{"stopping", &Node::stopping}, NodeRole{"limit", &Node::limit_cell},
    NodeRole{"weight", &Node::weight_cell}};

/// By StoredTerms::Kind.
constexpr std::array stored_names{"variable", "action",   "action_state", "task", "node_state",
                                  "bindings", "solution", "solutions",    "task"};

/// The tree of the agent, and how many plans deep the state being read lies in it.
struct Nesting {
  const Tree& agents_tree;
  unsigned depth;
};

bool restore_nested(Nesting nesting, const Tree& tree, PlTerm facts, PlTerm items, Clock& clock,
                    Cell* cells, StoredTerms& stored);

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
    const bool sound = value >= -longest_time && value <= longest_time;
    cells[cell] = sound ? std::clamp(clock.now() - value, -longest_time, longest_time) : 0;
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
           (parent.kind == NodeKind::OnHalt && node.position == 0 && cells[parent.stopping] != 0) ||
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
  const bool is_numbered = kind == Stored::Bindings || kind == Stored::Solutions;
  stored.terms[{kind, node->id, is_numbered ? read_id(item[3]) : 0}] = Record(item[4]);
  return sound;
}

/// Reads `kept(plan, Node, 0, plan(Term, Fingerprint, Facts, Items))`.
bool restore_plan(Nesting nesting, const Tree& tree, Clock& clock, StoredTerms& stored,
                  PlTerm item) {
  const Node* call = find_node(tree.program(), item[2]);
  if (call == nullptr || call->kind != NodeKind::CallTree || nesting.depth == deepest_plan) {
    return false;
  }
  require_c_stack(1);
  const PlTerm saved = item[4];
  const PlTerm_var error;
  std::optional<Plan> plan = new_plan(nesting.agents_tree, saved[1], error);
  if (!plan) {
    throw Raised(error);
  }
  if (plan->tree->fingerprint() != saved[2]) {
    throw_error(compound("domain_error", {atom_term("snapshot_of_current_tree"), saved[1]}),
                "a tree that this plan inserts has changed since the snapshot was made");
  }
  if (!restore_nested({nesting.agents_tree, nesting.depth + 1}, *plan->tree, saved[3], saved[4],
                      clock, plan->cells.data(), plan->stored)) {
    return false;
  }
  stored.plans.insert_or_assign(call->id, std::move(*plan));
  return true;
}

bool restore_nested(Nesting nesting, const Tree& tree, PlTerm facts, PlTerm items, Clock& clock,
                    Cell* cells, StoredTerms& stored) {
  bool sound = true;
  for_each_item(facts, [&](PlTerm fact) {
    sound = sound && restore_fact(tree.program(), cells, clock, fact);
  });
  for_each_item(items, [&](PlTerm item) {
    sound = sound && (name_of(item[1]) == "plan" ? restore_plan(nesting, tree, clock, stored, item)
                                                 : restore_item(tree, stored, item));
  });
  return sound && obeys_halting_rules(tree.program(), cells);
}

}  // namespace

PlTerm node_facts(const Program& program, const Cell* cells, Clock& clock) {
  ListBuilder facts;
  for (const Node& node : program.nodes()) {
    for (const NodeRole& role : node_roles) {
      const CellIndex cell = node.*role.cell;
      const bool timer = role.cell == &Node::timer;
      if (cell != none && (timer ? node.timer_is_set(cells) : cells[cell] != 0)) {
        const Cell value = timer
                               ? std::clamp(clock.now() - cells[cell], -longest_time, longest_time)
                               : cells[cell];
        facts.add([&] { return compound(role.name, {id_term(node.id), integer_term(value)}); });
      }
    }
  }
  return facts.close();
}

PlTerm stored_items(const StoredTerms& stored, Clock& clock) {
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
  for (const auto& entry : stored.plans) {
    const Plan& plan = entry.second;
    require_c_stack(1);
    list.add([&] {
      const PlTerm facts = node_facts(plan.tree->program(), plan.cells.data(), clock);
      const PlTerm saved = compound("plan", {plan.term.term(), plan.tree->fingerprint(), facts,
                                             stored_items(plan.stored, clock)});
      return compound("kept", {atom_term("plan"), id_term(entry.first), integer_term(0), saved});
    });
  }
  return list.close();
}

bool restore_nodes(const Tree& tree, PlTerm facts, PlTerm items, Clock& clock, Cell* cells,
                   StoredTerms& stored) {
  return restore_nested({tree, 0}, tree, facts, items, clock, cells, stored);
}

}  // namespace bt::swi
