// A whole tick, and the life cycle that every node shares.

#include "engine/ticker.hpp"

#include "engine/fault.hpp"

#include <cmath>
#include <stdexcept>

namespace bt {
namespace {

constexpr double longest_seconds = static_cast<double>(longest_time) / one_second;

/// The fault names no variable, and so is worded as a bad parameter and not as a bad assignment.
Fault bad_parameter(const Node& node, Cell value) {
  Fault fault(Fault::Kind::OutsideType, value);
  fault.leaf = node.id;
  return fault;
}

/// After a failed initialisation some variables still hold 0, which their types may not allow.
void bring_within_types(const Program& program, Cell* cells, std::size_t count) {
  for (CellIndex cell = 0; cell < count; ++cell) {
    const CellInfo& info = program.cells()[cell];
    if ((info.role == Role::Variable || info.role == Role::Transient) &&
        !program.variables()[info.owner].domain.contains(cells[cell])) {
      cells[cell] = info.low;
    }
  }
}

}  // namespace

void Ticker::enter(Cell* cells) {
  cells_ = agents_cells_ = cells;
  machine_.set_state(cells);
}

void Ticker::initialise(Cell* cells, Cell generator, const IsReplaced& is_replaced) {
  enter(cells);
  const std::size_t count =
      machine_.is_linked() ? program_.own_cell_count() : program_.cell_count();
  std::fill_n(cells, count, 0);
  if (program_.draws()) {
    cells[program_.code().generator] = generator;
  }
  machine_.is_initialising = true;
  try {
    for (const auto& [id, routine] : program_.initialisations()) {
      try {
        run_if_any(machine_.is_linked() && program_.variables()[id].is_shared() ? none : routine);
      } catch (const Fault&) {
        if (!is_replaced || !is_replaced(id)) {
          throw;
        }
        bring_within_types(program_, cells, count);
      }
    }
  } catch (...) {
    machine_.is_initialising = false;
    bring_within_types(program_, cells, count);
    throw;
  }
  machine_.is_initialising = false;
}

void Ticker::reset_transients(Cell* cells) {
  enter(cells);
  run_if_any(program_.transient_reset(machine_.is_linked()));
}

template <class Body>
auto Ticker::halting_on_exception(Cell* cells, Body&& body) {
  enter(cells);
  try {
    return body();
  } catch (...) {
    halt_all_and_rethrow();
  }
}

Status Ticker::tick(Cell* cells) {
  return halting_on_exception(cells, [&] {
    const Status status = run_root();
    run_if_any(program_.environment_update());
    return status;
  });
}

Status Ticker::tick_tree(Cell* cells) {
  return halting_on_exception(cells, [&] { return run_root(); });
}

void Ticker::update_environment(Cell* cells) {
  halting_on_exception(cells, [&] { run_if_any(program_.environment_update()); });
}

void Ticker::halt(Cell* cells) {
  halting_on_exception(cells, [&] { halt(root(), {HaltCause::Kind::Requested}); });
}

void Ticker::halt_with_clean_ups(Cell* cells) {
  halting_on_exception(cells, [&] {
    halt(root(), {HaltCause::Kind::Requested});
    halt_clean_ups({HaltCause::Kind::Requested});
  });
}

void Ticker::halt_nodes(Cell* cells, const std::vector<NodeId>& nodes) {
  halting_on_exception(cells, [&] {
    for (const NodeId id : nodes) {
      halt(program_.node(id), {HaltCause::Kind::Requested});
    }
  });
}

void Ticker::halt_in_mid_tick(Cell* cells) {
  enter(cells);
  std::exception_ptr error;
  halt_all(error, host_.leaves);
  if (error) {
    std::rethrow_exception(error);
  }
}

void Ticker::halt_and_rethrow(Cell* cells) {
  enter(cells);
  halt_all_and_rethrow();
}

void Ticker::begin_owed_clean_ups(Cell* cells) {
  halting_on_exception(cells, [&] { begin_owed_clean_ups(); });
}

void Ticker::tick_clean_ups(Cell* cells) {
  halting_on_exception(cells, [&] {
    run_if_any(program_.transient_reset(machine_.is_linked()));
    tick_clean_ups();
  });
}

bool Ticker::is_stopping(Cell* cells) {
  enter(cells);
  return is_stopping(root());
}

Status Ticker::run_root() {
  run_if_any(program_.transient_reset(machine_.is_linked()));
  if (root().end_owner != 0) {
    tick_clean_ups();
  }
  return visit(root());
}

void Ticker::run_if_any(Address routine) {
  if (routine != none) {
    machine_.run(routine);
  }
}

Status Ticker::visit(const Node& node) {
  if (preemption_ != nullptr) {
    return visit_under_preemption(node);
  }
  if (node.fused != none && observer_ == nullptr) {
    return static_cast<Status>(machine_.run(node.fused));
  }
  return visit_unfused(node);
}

Status Ticker::visit_unfused(const Node& node) {
  if (observer_ != nullptr) {
    observer_->enter(node.id);
  }
  const Status status = settled(node, node.stopping == none ? decide(node) : waiting_step(node));
  if (node.outcomes != none) {
    note(node, status);
  }
  if (observer_ != nullptr) {
    observer_->leave(node.id, status);
  }
  return status;
}

/// Tells a declared monitor how a visit has ended: with a status, or else by a halt.
void Ticker::note(const Node& node, std::optional<Status> status) {
  cells_[node.outcomes] |= status ? Node::bit_of(*status) : Node::halted_bit;
}

Status Ticker::decide(const Node& node) {
  switch (node.kind) {
    case NodeKind::Condition: return succeed_if(host_.leaves.condition(node.id));
    case NodeKind::Check: return succeed_if(machine_.run(node.routine) != 0);
    case NodeKind::Action:
    case NodeKind::Update: return act(node);
    case NodeKind::Wait:
      read_limit(node);
      return time_is_up(node) ? Status::Success : Status::Running;
    case NodeKind::Sequence: return chain(node, Status::Success, resume_position(node));
    case NodeKind::Selector:
    case NodeKind::PreemptiveSelector: return chain(node, Status::Failure, resume_position(node));
    case NodeKind::RandomSelector: return random_selector(node);
    case NodeKind::UtilitySelector:
    case NodeKind::PreemptiveUtilitySelector:
      return utility_selector(node, host_.leaves.rank(node.id));
    case NodeKind::ScoreSelector:
    case NodeKind::PreemptiveScoreSelector:
      return utility_selector(node, rank_by_expressions(node));
    case NodeKind::Parallel: return parallel(node);
    case NodeKind::IfThenElse: return if_then_else(node);
    case NodeKind::Remap: return node.remap[static_cast<std::size_t>(visit(child(node)))];
    case NodeKind::Repeat: return loop(node, Status::Success);
    case NodeKind::Retry: return loop(node, Status::Failure);
    case NodeKind::OneShot: return one_shot(node);
    case NodeKind::Timeout: return timeout(node);
    case NodeKind::Delay: return delay(node);
    case NodeKind::Cooldown: return cooldown(node);
    case NodeKind::Custom: return custom(node);
    case NodeKind::With: return with(node);
    case NodeKind::ForSome: return over_solutions(node, Status::Failure);
    case NodeKind::ForEach: return over_solutions(node, Status::Success);
    case NodeKind::CallTree: return call_tree(node);
    case NodeKind::OnHalt: return on_halt(node);
  }
  throw std::logic_error("unknown node kind");
}

/// An action or an update gives the status of its hook or its expression.
Status Ticker::act(const Node& leaf) {
  if (preemption_ != nullptr) {
    carry_out_preemptions();
  }
  return leaf.kind == NodeKind::Action ? host_.leaves.action(leaf.id, !is_running(leaf))
                                       : static_cast<Status>(machine_.run(leaf.routine));
}

/// A duration or a count that is an expression is read when its node starts.
void Ticker::read_limit(const Node& node) {
  if (node.limit_routine == none || is_running(node)) {
    return;
  }
  const Cell value = machine_.run(node.limit_routine);
  const bool is_duration = node.traits().parameters == NodeTraits::Parameters::Duration;
  if (is_duration ? !(to_real(value) >= 0 && to_real(value) <= longest_seconds) : value < 0) {
    throw bad_parameter(node, value);
  }
  cells_[node.limit_cell] = is_duration ? time_from_seconds(to_real(value)) : value;
}

/// The weights of a random selector that are expressions are read when it starts.
void Ticker::read_weights(const Node& selector) {
  for (std::uint32_t i = 0; i < selector.child_count; ++i) {
    if (const Node& branch = child(selector, i); branch.weight_routine != none) {
      const double weight = to_real(machine_.run(branch.weight_routine));
      if (!(weight >= 0 && weight < NodeSpec::heaviest)) {
        throw bad_parameter(selector, from_real(weight));
      }
      cells_[branch.weight_cell] = from_real(std::fabs(weight));  // without the sign of -0.0
    }
  }
}

void Ticker::poll_now_and_then() {
  constexpr unsigned visits_between_polls = 32;
  if (++rounds_since_poll_ % visits_between_polls == 0) {
    host_.clock.poll();
  }
}

}  // namespace bt
