// How a HookWorld calls the hooks.

#include "swi/hook_world.hpp"

#include <utility>

#include "swi/c_stack.hpp"

namespace bt::swi {
namespace {

using Hook = HookWorld::Call::Hook;
using Kept = Keepsakes::Kind;

constexpr unsigned deepest_nesting = 100;

const predicate_t user_condition = PL_predicate("user_condition", 1, "behavior_trees");
const predicate_t user_action = PL_predicate("user_action", 2, "behavior_trees");
const predicate_t user_halt = PL_predicate("user_halt", 1, "behavior_trees");
const predicate_t has_action_clause = PL_predicate("has_action_clause", 1, "bt_core_hooks");

thread_local HookWorld* innermost_world = nullptr;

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

HookWorld::HookWorld(const Blackboard& blackboard, Moment& moment)
    : blackboard_(blackboard),
      tree_(blackboard.tree()),
      kept_(blackboard.kept()),
      moment_(moment),
      bindings_(tree_.tree_variable_count()),
      outer_(innermost_world),
      nesting_(outer_ == nullptr ? 1 : outer_->nesting_ + 1) {
  if (nesting_ > deepest_nesting) {
    const PlTerm limit = compound("nested_ticks", {integer_term(deepest_nesting)});
    throw_error(compound("resource_error", {limit}), "hooks tick agents whose hooks tick agents");
  }
  require_c_stack(tree_.levels());
  innermost_world = this;
}

HookWorld::~HookWorld() { innermost_world = outer_; }

HookWorld* HookWorld::innermost() { return innermost_world; }

template <class Body>
auto HookWorld::calling(Call call, Body&& body) {
  struct Leave {
    Call& current;
    ~Leave() { current = {}; }
  } leave{call_ = call};
  try {
    return body();
  } catch (...) {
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
}

void HookWorld::throw_problem(NodeId node, PlTerm problem) const {
  tree_.throw_problem(node, problem, blackboard_.member());
}

void HookWorld::require_may_write(PlTerm key) const {
  if (call_.hook == Hook::Condition || call_.hook == Hook::Score || call_.hook == Hook::Step) {
    throw_problem(call_.node, compound("write_in_pure_hook", {key}));
  }
}

bool HookWorld::condition(NodeId leaf) {
  return calling({Hook::Condition, leaf}, [&] {
    const Frame frame;
    return call(user_condition, raw(tree_.pattern(leaf).instantiate(bindings_)));
  });
}

std::uint32_t HookWorld::first_guard(NodeId first, std::uint32_t count) {
  const Program& program = tree_.program();
  GuardRun& run = tree_.guard_run(first);
  if (run.is_warm()) {
    if (const auto position = calling({Hook::Condition, program.node(first).parent},
                                      [&] { return ask_guards(run, count); })) {
      return *position;
    }
  }
  return first_guard_singly(first, count);
}

std::uint32_t HookWorld::first_guard_singly(NodeId first, std::uint32_t count) {
  const Program& program = tree_.program();
  const Node& selector = program.node(program.node(first).parent);
  const std::uint32_t start = program.node(first).position;
  std::uint32_t failed = 0;
  while (failed < count && !condition(program.child(selector, start + failed).guard)) {
    ++failed;
  }
  return failed;
}

std::optional<std::uint32_t> HookWorld::ask_guards(GuardRun& run, std::uint32_t count) {
  const Frame frame;
  const term_t arguments = check(PL_new_term_refs(5));
  const std::optional<GuardRun::Answer> answer = run.ask(bindings_, count, arguments);
  if (!answer) {
    return std::nullopt;
  }
  if (call_.hook == Hook::Action) {
    answer_ahead_ = conclude_action(call_.node, answer->action_succeeded, wrap(arguments + 4));
  }
  return answer->position;
}

void HookWorld::enter_action(NodeId leaf) {
  call_ = {Hook::Action, leaf, blackboard_.cells()[tree_.program().node(leaf).running] == 0};
}

Status HookWorld::action(NodeId leaf, bool first_tick) {
  if (const std::optional<Status> answer = std::exchange(answer_ahead_, std::nullopt)) {
    return *answer;
  }
  return calling({Hook::Action, leaf, first_tick}, [&] {
    const Frame frame;
    const term_t arguments = check(PL_new_term_refs(2));
    tree_.pattern(leaf).instantiate(bindings_, arguments);
    return conclude_action(leaf, call(user_action, arguments), wrap(arguments + 1));
  });
}

Status HookWorld::conclude_action(NodeId leaf, bool goal_succeeded, PlTerm answer) {
  const Pattern& pattern = tree_.pattern(leaf);
  const std::optional<Status> status = goal_succeeded ? status_of(answer) : Status::Failure;
  if (!goal_succeeded) {
    if (const PlTerm action = pattern.instantiate(bindings_);
        !call(has_action_clause, raw(action))) {
      throw_problem(leaf, compound("no_clause", {atom_term("action"), action}));
    }
  }
  if (!status) {
    throw_problem(leaf, compound("bad_status", {answer}));
  }
  if (status != Status::Running) {
    end_action(leaf);
  } else if (!pattern.variables().empty()) {
    Record as_ticked(pattern.instantiate(bindings_));
    kept_.terms[{Kept::Action, leaf}] = std::move(as_ticked);
  }
  return *status;
}

void HookWorld::halt_action(NodeId leaf) {
  calling({Hook::Halt, leaf}, [&] {
    const Frame frame;
    const Record as_ticked = kept_.find({Kept::Action, leaf});
    const PlTerm action =
        as_ticked.empty() ? tree_.pattern(leaf).instantiate(bindings_) : as_ticked.term();
    try {
      cancel_task(leaf);
      call(user_halt, raw(action));
    } catch (const Raised&) {
      end_action(leaf);
      throw;
    }
    end_action(leaf);
  });
}

void HookWorld::end_action(NodeId leaf) {
  if (!kept_.terms.empty()) {
    kept_.take({Kept::Action, leaf});
    kept_.take({Kept::ActionState, leaf});
    cancel_task(leaf);
  }
}

void HookWorld::cancel_task(NodeId leaf) {
  if (const Record task = kept_.take({Kept::Task, leaf}); !task.empty()) {
    const Frame frame;
    call("bt_core_task", "cancel_task", {task.term()});
  }
}

std::vector<std::uint32_t> HookWorld::rank(NodeId selector) {
  return calling({Hook::Score, selector}, [&] {
    const Frame frame;
    const PlTerm_var ranking;
    check(call("bt_core_hooks", "rank_by_score",
               {tree_.pattern(selector).instantiate(bindings_), ranking}));
    if (!ranking.is_list()) {
      throw_problem(selector, ranking);
    }
    std::vector<std::uint32_t> positions;
    for_each_item(ranking, [&](PlTerm position) { positions.push_back(read_id(position)); });
    return positions;
  });
}

Command HookWorld::step(NodeId custom, Event event) {
  static const predicate_t user_node = PL_predicate("user_node", 5, "behavior_trees");
  return calling({Hook::Step, custom}, [&] {
    const Frame frame;
    const Keepsakes::Key key{Kept::NodeState, custom};
    const bool halting = event.kind == Event::Kind::Halt;
    const Record before = halting ? kept_.take(key) : kept_.find(key);
    const PlTermv arguments(tree_.pattern(custom).instantiate(bindings_),
                            event_term(event, tree_.program().node(custom)),
                            before.empty() ? ListBuilder().close() : before.term(), PlTerm_var(),
                            PlTerm_var());
    Command command{Command::Kind::Hold};
    if (!call(user_node, arguments.termv())) {
      if (!halting) {
        throw_problem(custom, compound("no_step", {arguments[0], arguments[1]}));
      }
      return command;
    }
    if (!halting) {
      command = read_command(custom, arguments[4]);
    } else if (name_of(arguments[4]) == "clean_up" && arguments[4].is_compound()) {
      command = {Command::Kind::TickChild, named_child(custom, arguments[4])};
    }
    if (PL_get_nil(raw(arguments[3]))) {
      kept_.take(key);
    } else {
      Record after(arguments[3]);
      kept_.terms[key] = std::move(after);
    }
    if (halting) {
      frame.rewind();  // a halt binds nothing
    }
    return command;
  });
}

Command HookWorld::read_command(NodeId custom, PlTerm command) const {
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
std::uint32_t HookWorld::named_child(NodeId custom, PlTerm command) const {
  std::int64_t child = 0;
  if (command.arity() != 1 || !command[1].is_integer() || !PL_get_int64(raw(command[1]), &child) ||
      child < 1 || child > tree_.program().node(custom).child_count) {
    throw_problem(custom, compound("bad_command", {command}));
  }
  return static_cast<std::uint32_t>(child - 1);
}

bool HookWorld::supersedes(const std::exception& later) {
  const auto* raised = dynamic_cast<const Raised*>(&later);
  try {
    if (raised != nullptr && !raised->is_urgent()) {
      const Frame frame;
      call("bt_core_errors", "report_lost_error", {raised->term()});
      return false;
    }
  } catch (const Raised&) {
    // The remaining actions still have to be halted, and the caller gets an exception either way.
  }
  return true;
}

bool HookWorld::same_term(TermRef left, TermRef right) {
  return blackboard_.same_term(left, right);
}

void HookWorld::store_term(TermRef slot, Sort sort, Cell value) {
  blackboard_.store_term(slot, sort, value);
}

}  // namespace bt::swi
