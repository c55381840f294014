#include "swi/tree/tree.hpp"

#include "swi/prolog/callbacks.hpp"
#include "swi/tree/node_reader.hpp"

namespace bt::swi {
namespace {

std::atomic<std::int64_t> next_serial{0};

bool remembers_children(const NodeSpec& node) {
  return node.memory != Memory::None || node.kind == NodeKind::OnHalt ||
         (traits_of(node.kind).flags & NodeTraits::SkipsFinished) != 0;
}

PlTerm parameter_fault(const Node& node, Cell value) {
  const NodeTraits::Parameters what = node.traits().parameters;
  if (what == NodeTraits::Parameters::Rounds) {
    return compound("bad_parameter", {atom_term("rounds"), integer_term(value)});
  }
  const char* name = what == NodeTraits::Parameters::Duration ? "duration" : "weight";
  return compound("bad_parameter", {atom_term(name), float_term(to_real(value))});
}

PlTerm fault_term(const Fault& fault, const Tree& tree) {
  switch (fault.kind) {
    case Fault::Kind::IntegerOverflow: return atom_term("int_overflow");
    case Fault::Kind::FloatOverflow: return atom_term("float_overflow");
    case Fault::Kind::ZeroDivisor: return atom_term("zero_divisor");
    case Fault::Kind::Undefined: return atom_term("undefined");
    case Fault::Kind::NotAnInteger:
      return compound("not_an_integer", {float_term(to_real(fault.value))});
    case Fault::Kind::BadArgument:
      return compound("bad_argument",
                      {atom_term(fault.expected), float_term(to_real(fault.value))});
    case Fault::Kind::PastLimit:
      return compound("past_limit", {compound(fault.expected, {integer_term(fault.value)})});
    case Fault::Kind::NoMember: return compound("no_member", {integer_term(fault.value)});
    case Fault::Kind::NoPopulation: return compound("no_population", {atom_term(fault.expected)});
    case Fault::Kind::BadBinding: return atom_term("undefined");  // where no hook can bind it
    case Fault::Kind::OutsideType: {
      if (fault.variable == none) {
        return parameter_fault(tree.program().node(fault.leaf), fault.value);
      }
      const Sort sort = tree.program().variables()[fault.variable].sort;
      return compound("outside_type", {tree.symbols().to_term(sort, fault.value)});
    }
    default:
      return compound("bad_index", {integer_term(fault.value), integer_term(fault.first_index),
                                    integer_term(fault.last_index)});
  }
}

/// `none`, or `space(XId, Width, YId, Height)`.
void read_space(PlTerm space, Blueprint& blueprint) {
  if (!space.is_atom()) {
    blueprint.space = Space{
        {{{read_id(space[1]), space[2].as_float()}, {read_id(space[3]), space[4].as_float()}}}};
    for (const Space::Axis& axis : blueprint.space->axes) {
      blueprint.variables[axis.variable].is_coordinate = true;
    }
  }
}

}  // namespace

Tree::Tree(PlTerm model, PlTerm source)
    : model_(model),
      fingerprint_(source[8]),
      program_(read(source)),
      serial_(next_serial++),
      spelling_(program_.nodes().size()) {
  // Under a node that pre-empts, a halt may have to come between a guard and its action. A plan
  // may stand under one.
  const bool is_plan = source[7].is_integer();
  std::vector<bool> preemptive(program_.nodes().size());
  for (const Node& node : program_.nodes()) {
    preemptive[node.id] =
        node.has(NodeTraits::Preempts) || (node.parent == none ? is_plan : preemptive[node.parent]);
    if (node.guard_run != 0) {
      add_guard_run(node, !preemptive[node.id]);
    }
  }
}

void Tree::add_guard_run(const Node& first, bool with_actions) {
  std::vector<GuardRun::Branch> branches;
  for (std::uint32_t i = 0; i < first.guard_run; ++i) {
    const Node& branch = program_.child(program_.node(first.parent), first.position + i);
    const NodeId next = branch.child_count > 1 ? program_.child(branch, 1).id : none;
    const bool acts = with_actions && next != none && program_.node(next).kind == NodeKind::Action;
    branches.push_back(
        {&pattern(branch.guard), acts ? &pattern(next) : nullptr, branch.guard, next});
  }
  guard_runs_.resize(program_.nodes().size());
  guard_runs_[first.id] = std::make_unique<GuardRun>(std::move(branches));
}

Blueprint Tree::read(PlTerm source) {
  Blueprint blueprint;
  ExpressionReader expressions(symbols_);
  for_each_item(source[4], [&](PlTerm declaration) {
    keys_.add(declaration[2], read_id(declaration[1]));
    blueprint.variables.push_back(expressions.variable(declaration, shapes_.emplace_back()));
  });
  read_space(source[10], blueprint);
  const PlTerm routines = source[5];
  blueprint.initialisation = expressions.block(routines[1]);
  blueprint.transient_reset = expressions.block(routines[2]);
  blueprint.environment_update = expressions.block(routines[3]);
  open_ = source[6].as_bool();
  if (source[7].is_integer()) {
    blueprint.callers_generator = source[7].as_uint32_t();
  }

  read_nodes(source[2], expressions, blueprint);
  keys_.read_scopes(source[2]);
  for_each_item(source[9][1], [&](PlTerm pair) {
    blueprint.nodes.at(read_id(pair[1])).noted_in = read_id(pair[2]);
  });
  if (const PlTerm goals = source[9][2]; !is_nil(goals)) {
    monitor_goals_ = function_blob.get(goals[1]);
    blueprint.asks_hooks = true;
  }
  name_ = Pattern(source[1]);
  read_patterns(source[3], blueprint.nodes.size());
  find_shared_variables(blueprint.nodes);
  return blueprint;
}

void Tree::read_patterns(PlTerm patterns, std::size_t node_count) {
  pattern_of_.assign(node_count, none);
  tree_variable_count_ = name_.variables().size();
  for_each_item(patterns, [&](PlTerm pair) {
    pattern_of_[read_id(pair[1])] = static_cast<std::uint32_t>(patterns_.size());
    for (const TreeVariable variable : patterns_.emplace_back(pair[2]).variables()) {
      tree_variable_count_ = std::max<std::size_t>(tree_variable_count_, variable + 1);
    }
  });
}

void Tree::find_shared_variables(std::vector<NodeSpec>& nodes) {
  // A subtree is a range of ids, so it has a variable to itself if it has the first and last use.
  std::vector<NodeId> last_descendant(nodes.size());
  for (auto id = static_cast<NodeId>(nodes.size()); id-- > 0;) {
    last_descendant[id] = std::max(last_descendant[id], id);
    if (const NodeId parent = nodes[id].parent; parent != none) {
      last_descendant[parent] = std::max(last_descendant[parent], last_descendant[id]);
    }
  }
  std::vector<std::vector<NodeId>> uses(tree_variable_count_);
  for (NodeId id = 0; id < nodes.size(); ++id) {
    if (pattern_of_[id] != none) {
      for (const TreeVariable variable : pattern(id).variables()) {
        uses[variable].push_back(id);
      }
    }
  }
  std::vector<TreeVariable> last_seen(nodes.size(), none);
  for (TreeVariable variable = 0; variable < uses.size(); ++variable) {
    const auto is_private_to = [&](NodeId id) {
      return variable >= name_.variables().size() && id <= uses[variable].front() &&
             uses[variable].back() <= last_descendant[id];
    };
    for (NodeId id : uses[variable]) {
      for (; id != Program::root && last_seen[id] != variable && !is_private_to(id);
           id = nodes[id].parent) {
        last_seen[id] = variable;
        if (remembers_children(nodes[nodes[id].parent])) {
          nodes[id].shares_bindings = true;
          shared_[id].push_back(variable);
        }
      }
    }
    handle_signals();
  }
}

void Tree::throw_problem(NodeId node, PlTerm problem, std::optional<std::size_t> member) const {
  const PlTerm index = integer_term(member ? static_cast<std::int64_t>(*member) + 1 : 0);
  const PlTerm_var error;
  check(callback::problem_error({problem, model(), id_term(node), index, error}));
  throw Raised(error);
}

void Tree::throw_fault(const Fault& fault, std::optional<std::size_t> member) const {
  throw_problem(fault.leaf, compound("fault", {fault_term(fault, *this), id_term(fault.variable)}),
                member);
}

}  // namespace bt::swi
