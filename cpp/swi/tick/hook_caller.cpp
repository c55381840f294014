#include "swi/tick/hook_caller.hpp"

#include "swi/prolog/c_stack.hpp"
#include "swi/prolog/callbacks.hpp"

namespace bt::swi {
namespace {

using Hook = HookCaller::Call::Hook;
using Stored = StoredTerms::Kind;

constexpr unsigned deepest_nesting = 100;

thread_local HookCaller* innermost_caller = nullptr;

class Abandoned final : public HookSupervisor {
 public:
  void after_hook(HookCaller& /*caller*/) override {
    throw_error(compound("existence_error", {atom_term("tick"), atom_term("current")}),
                "the agent was stopped in the middle of it, by halt/1");
  }
} abandoned;

PlTerm event_term(Event event, const Node& node) {
  switch (event.kind) {
    case Event::Kind::Tick: return compound("tick", {integer_term(node.child_count)});
    case Event::Kind::ChildReturned:
      return compound("child", {id_term(event.child), atom_term(status_atom(event.status))});
    case Event::Kind::ChildHalted: return compound("halted", {id_term(event.child)});
    default: return atom_term("halt");
  }
}

}  // namespace

HookCaller::HookCaller(const Blackboard& blackboard, Clock& clock, Chance& chance,
                       HookSupervisor* supervisor)
    : blackboard_(blackboard),
      tree_(blackboard.tree()),
      agents_tree_(tree_),
      node_cells_(blackboard.cells()),
      stored_(blackboard.stored()),
      bindings_(blackboard_, stored_),
      clock_(clock),
      chance_(chance),
      supervisor_(supervisor),
      hooks_(supervisor == nullptr ? callback::user_hooks : supervisor->hooks()),
      outer_(innermost_caller),
      nesting_(outer_ == nullptr ? 1 : outer_->nesting_ + 1) {
  if (nesting_ > deepest_nesting) {
    const PlTerm limit = compound("nested_ticks", {integer_term(deepest_nesting)});
    throw_error(compound("resource_error", {limit}), "hooks tick agents whose hooks tick agents");
  }
  require_c_stack(tree_.levels());
  innermost_caller = this;
}

HookCaller::HookCaller(HookCaller& outer, Plan& plan, Workspace& workspace)
    : blackboard_(*plan.tree, outer.blackboard_.cells(), outer.blackboard_.stored(), workspace,
                  outer.blackboard_.member()),
      tree_(*plan.tree),
      agents_tree_(outer.agents_tree_),
      node_cells_(plan.cells.data()),
      stored_(plan.stored),
      bindings_(blackboard_, stored_),
      clock_(outer.clock_),
      chance_(outer.chance_),
      supervisor_(outer.supervisor_),
      hooks_(outer.hooks_),
      outer_(innermost_caller),
      nesting_(outer.nesting_),
      plan_depth_(outer.plan_depth_ + 1) {
  require_c_stack(tree_.levels());
  innermost_caller = this;
}

HookCaller::~HookCaller() { innermost_caller = outer_; }

HookCaller* HookCaller::innermost() { return innermost_caller; }

void HookCaller::abandon() { supervisor_ = &abandoned; }

bool HookCaller::is_abandoned() const { return supervisor_ == &abandoned; }

template <class Body>
auto HookCaller::calling(Call call, Body&& body) {
  return blaming(call, [&] {
    const PlFrame frame;
    return body();
  });
}

void HookCaller::blame_current_call() {
  culprit_ = culprit_ == none ? call_.node : culprit_;
  try {
    rethrow_as_raised();
  } catch (const Raised&) {
    // It never ran, so it will not be halted, but it may have started a thread.
    if (call_.first_tick) {
      end_action(call_.node);
    }
    throw;
  }
}

void HookCaller::throw_problem(NodeId node, PlTerm problem) const {
  tree_.throw_problem(node, problem, blackboard_.member());
}

void HookCaller::require_may_write(PlTerm key) const {
  if (call_.hook == Hook::Condition || call_.hook == Hook::Score || call_.hook == Hook::Step) {
    throw_problem(call_.node, compound("write_in_pure_hook", {key}));
  }
}

bool HookCaller::condition(NodeId leaf) {
  return calling({Hook::Condition, leaf}, [&] {
    const bool holds = hooks_.condition(PlTermv(1, hook_term(leaf)));
    if (!holds) {
      check_spelling(leaf);
    }
    return holds;
  });
}

void HookCaller::check_spelling(NodeId condition) {
  if (supervisor_ == nullptr && tree_.spelling().is_first_failure(condition)) {
    const PlFrame frame;
    const PlTerm term = hook_term(condition);
    if (const PlTerm_var meant; callback::misspelt_condition({term, meant}) &&
                                tree_.spelling().is_first_warning(raw(term.name()))) {
      callback::warn_of_spelling({tree_.model(), id_term(condition), meant});
    }
  }
}

std::optional<GuardAnswer> HookCaller::ask_guards(NodeId first, std::uint32_t count) {
  GuardRun& run = tree_.guard_run(first);
  const NodeId selector = tree_.program().node(first).parent;
  if (supervisor_ != nullptr || !run.is_warm([&](NodeId guard) { check_spelling(guard); })) {
    return std::nullopt;
  }
  return calling({Hook::Condition, selector}, [&]() -> std::optional<GuardAnswer> {
    const PlTermv arguments(5);
    const auto answer = run.ask(bindings_.variables(), count, arguments);
    if (!answer) {
      return std::nullopt;
    }
    if (call_.hook != Hook::Action) {
      return GuardAnswer{answer->position, std::nullopt};
    }
    return GuardAnswer{answer->position, conclude_action(call_.node, answer->action_succeeded,
                                                         arguments[4], nullptr)};
  });
}

void HookCaller::enter_action(NodeId leaf) {
  call_ = {Hook::Action, leaf, node_cells_[tree_.program().node(leaf).running] == 0};
}

Status HookCaller::action(NodeId leaf, bool first_tick) {
  return calling({Hook::Action, leaf, first_tick}, [&] {
    const PlTermv arguments(2);
    tree_.pattern(leaf).instantiate(bindings_.variables(), arguments.termv());
    const PlTerm called = arguments[0];
    return conclude_action(leaf, hooks_.action(arguments), arguments[1], &called);
  });
}

/// `called` is the action's term, if the caller has it.
Status HookCaller::conclude_action(NodeId leaf, bool goal_succeeded, PlTerm answer,
                                   const PlTerm* called) {
  const std::optional<Status> status = goal_succeeded ? status_of(answer) : Status::Failure;
  if (!goal_succeeded) {
    if (const PlTerm action = hook_term(leaf); !callback::has_action_clause({action})) {
      throw_problem(leaf, compound("no_clause", {atom_term("action"), action}));
    }
  }
  if (!status) {
    throw_problem(leaf, compound("bad_status", {answer}));
  }
  if (status != Status::Running) {
    end_action(leaf);
  } else if (!tree_.pattern(leaf).variables().empty()) {
    try {
      Record as_ticked(called != nullptr ? *called : hook_term(leaf));
      stored_.terms[{Stored::Action, leaf}] = std::move(as_ticked);
    } catch (...) {
      // There was no room for the term. The action runs all the same, so it must be halted.
      node_cells_[tree_.program().node(leaf).running] = 1;
      throw;
    }
  } else if (!stored_.terms.empty()) {
    stored_.take({Stored::Action, leaf});  // which an upgrade has left, if it changed the term
  }
  return *status;
}

PlTerm HookCaller::halt_term(NodeId action) const {
  const Record as_ticked = stored_.find({Stored::Action, action});
  return as_ticked.empty() ? hook_term(action) : as_ticked.term();
}

void HookCaller::halt_action(NodeId leaf) {
  blaming({Hook::Halt, leaf}, [&] {
    try {
      call_halt_hook(leaf);  // first, since it may be what lets the action's thread end
    } catch (const std::exception&) {
      if (stacks_are_full()) {
        node_cells_[tree_.program().node(leaf).running] = 1;  // until Group::make_owed_halts
      } else {
        end_action(leaf);
      }
      throw;
    }
    end_action(leaf);
    return true;
  });
}

/// An interruption may fall inside the hook, before it has stopped anything.
void HookCaller::call_halt_hook(NodeId leaf) {
  try {
    guarded([&] {
      const PlFrame frame;
      return hooks_.halt({halt_term(leaf)});
    });
  } catch (const Raised& error) {
    guarded([&] {
      const PlFrame frame;
      return callback::finish_halt({error.term(), atom_term(hooks_.name), halt_term(leaf)});
    });
    throw;
  }
}

void HookCaller::end_action(NodeId leaf) {
  if (stored_.terms.empty()) {
    return;
  }
  stored_.take({Stored::Action, leaf});
  stored_.take({Stored::ActionState, leaf});
  if (auto task = stored_.terms.extract({Stored::Task, leaf})) {
    task.key().kind = Stored::EndingTask;
    stored_.terms.insert(std::move(task));
    join_tasks(stored_, Joining::AtHalt, leaf, leaf + 1);
  }
}

bool HookCaller::is_stopping(NodeId first, NodeId end) {
  const auto is_inside = [&](NodeId node) { return node >= first && node < end; };
  const std::vector<NodeId>& former = stored_.former_clean_ups;
  return std::any_of(former.begin(), former.end(), is_inside) ||
         !guarded([&] { return join_tasks(stored_, Joining::Never, first, end); });
}

std::vector<std::uint32_t> HookCaller::rank(NodeId selector) {
  return calling({Hook::Score, selector}, [&] {
    const PlTerm_var ranking;
    check(callback::rank_by_score({atom_term(hooks_.name), hook_term(selector), ranking}));
    if (!ranking.is_list()) {
      throw_problem(selector, ranking);
    }
    std::vector<std::uint32_t> positions;
    for_each_item(ranking, [&](PlTerm position) { positions.push_back(read_id(position)); });
    return positions;
  });
}

Command HookCaller::step(NodeId custom, Event event) {
  const StoredTerms::Key key{Stored::NodeState, custom};
  // Taken before a halt, so that it goes back to `[]` if the hook throws.
  const Record before = event.kind == Event::Kind::Halt ? stored_.take(key) : stored_.find(key);
  const bool tabled = is_tabled(custom);
  auto step = tabled ? tree_.step_table().find(custom, before, event) : std::nullopt;
  if (!step) {
    step = calling({Hook::Step, custom}, [&] {
      StepTable::Step answer = ask_step(custom, before, event);
      return tabled ? tree_.step_table().add(custom, before, event, std::move(answer)) : answer;
    });
  }
  if (step->state.empty()) {
    stored_.take(key);
  } else {
    stored_.terms[key] = std::move(step->state);
  }
  return step->command;
}

/// The model checker may have replaced what the hook calls, so it does not share the table.
bool HookCaller::is_tabled(NodeId custom) {
  return supervisor_ == nullptr && tree_.step_table().is_pure(custom, [&] {
    return tree_.pattern(custom).variables().empty() && calling({Hook::Step, custom}, [&] {
             return callback::user_pure_node({hook_term(custom)});
           });
  });
}

StepTable::Step HookCaller::ask_step(NodeId custom, const Record& state, Event event) {
  PlFrame frame;
  const bool halting = event.kind == Event::Kind::Halt;
  const PlTermv arguments(hook_term(custom), event_term(event, tree_.program().node(custom)),
                          state.empty() ? nil_term() : state.term(), PlTerm_var(), PlTerm_var());
  StepTable::Step step{{}, {Command::Kind::Hold}};
  if (!hooks_.node(arguments)) {
    if (!halting) {
      throw_problem(custom, compound("no_step", {arguments[0], arguments[1]}));
    }
    return step;
  }
  if (!halting) {
    step.command = read_command(custom, arguments[4]);
  } else if (name_of(arguments[4]) == "clean_up" && arguments[4].is_compound()) {
    step.command = {Command::Kind::TickChild, named_child(custom, arguments[4])};
  }
  if (!is_nil(arguments[3])) {
    step.state = Record(arguments[3]);
  }
  if (halting) {
    frame.rewind();  // a halt binds nothing
  }
  return step;
}

Command HookCaller::read_command(NodeId custom, PlTerm command) const {
  if (const auto status = status_of(command)) {
    return {Command::Kind::Return, 0, *status};
  }
  const std::string_view name = name_of(command);
  if (name == "hold" && command.is_atom()) {
    return {Command::Kind::Hold};
  }
  if (name == "tick" || name == "halt") {
    return {name == "tick" ? Command::Kind::TickChild : Command::Kind::HaltChild,
            named_child(custom, command)};
  }
  throw_problem(custom, compound("bad_command", {command}));
}

/// The position, from 0, of the child in a command such as `tick(2)`.
std::uint32_t HookCaller::named_child(NodeId custom, PlTerm command) const {
  const std::int64_t child = command.arity() == 1 ? integer_of(command[1]).value_or(0) : 0;
  if (child < 1 || child > tree_.program().node(custom).child_count) {
    throw_problem(custom, compound("bad_command", {command}));
  }
  return static_cast<std::uint32_t>(child - 1);
}

/// For the faults that can be worded only by the caller of the plan or the tick.
void HookCaller::throw_fault(const Fault& fault) {
  culprit_ = culprit_ == none ? fault.leaf : culprit_;
  if (fault.kind != Fault::Kind::BadBinding) {
    tree_.throw_fault(fault, blackboard_.member());
  }
  throw_problem(fault.leaf,
                compound("bad_binding", {atom_term(fault.expected), bindings_.refused()}));
}

/// The first exception stands, and a later one is printed, unless it is urgent or no Prolog error.
std::exception_ptr HookCaller::keep_exception(const std::exception_ptr& earlier) {
  try {
    try {
      try {
        rethrow_as_raised();
      } catch (const Fault& fault) {
        if (plan_depth_ > 0 || fault.kind == Fault::Kind::BadBinding) {
          throw_fault(fault);
        }
        throw;
      }
    } catch (const Raised& later) {
      if (!earlier || later.is_urgent()) {
        throw;
      }
      // A search stops its hooks by exceptions of its own, which mean nothing to the user.
      if (supervisor_ == nullptr) {
        const PlFrame frame;
        callback::report_lost_error({later.term()});
      }
      return earlier;
    }
  } catch (...) {
    // If even the report raised, the remaining actions still have to be halted.
    return taken_exception();
  }
}

}  // namespace bt::swi
