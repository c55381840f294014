// What a hook can ask about the tick that it is called from.

#include "engine/turn_lock.hpp"
#include "swi/prolog/predicate.hpp"
#include "swi/tick/hook_caller.hpp"

namespace bt::swi {
namespace {

using Hook = HookCaller::Call::Hook;
using Stored = StoredTerms::Kind;

[[noreturn]] void throw_misplaced(const char* what, const char* why) {
  throw_error(compound("existence_error", {atom_term(what), atom_term("current")}), why);
}

HookCaller& current_caller() {
  HookCaller* caller = HookCaller::innermost();
  if (caller == nullptr) {
    throw_misplaced("agent", "this is for use inside a hook");
  }
  // An action in a plan may pre-empt a node outside it, whose hooks then run while it is open.
  while (caller->is_of_plan() && caller->current_call().hook == Hook::None) {
    caller = caller->outer();
  }
  return *caller;
}

HookCaller& action_caller() {
  HookCaller& caller = current_caller();
  if (caller.current_call().hook != Hook::Action && caller.current_call().hook != Hook::Halt) {
    throw_misplaced("action", "this is for use inside user_action/2 and user_halt/1");
  }
  return caller;
}

bool unify_stored(Stored kind, PlTerm term) {
  HookCaller& caller = action_caller();
  const Record stored = caller.stored().find({kind, caller.current_call().node});
  return !stored.empty() && unify(term, stored.term());
}

bool keep(Stored kind, PlTerm term) {
  HookCaller& caller = action_caller();
  Record record(term);
  caller.stored().terms[{kind, caller.current_call().node}] = std::move(record);
  return true;
}

}  // namespace

// enter_action(+Leaf): only for the clauses of core/guards.pl.
BT_PREDICATE(enter_action, 1) {
  current_caller().enter_action(A1.as_uint32_t());
  return true;
}

// first_tick is semidet.
BT_PREDICATE(first_tick, 0) { return action_caller().current_call().first_tick; }

// action_state(-Term) is semidet.
BT_PREDICATE(action_state, 1) { return unify_stored(Stored::ActionState, A1); }

// set_action_state(+Term)
BT_PREDICATE(set_action_state, 1) { return keep(Stored::ActionState, A1); }

// action_task(-Task) is semidet.
BT_PREDICATE(action_task, 1) { return unify_stored(Stored::Task, A1); }

// set_action_task(+Task)
BT_PREDICATE(set_action_task, 1) { return keep(Stored::Task, A1); }

// forget_action_task
BT_PREDICATE(forget_action_task, 0) {
  HookCaller& caller = action_caller();
  caller.stored().take({Stored::Task, caller.current_call().node});
  return true;
}

// old_task_is_ending is semidet: this action was halted, and the thread of that time is still
// there.
BT_PREDICATE(old_task_is_ending, 0) {
  HookCaller& caller = action_caller();
  const NodeId action = caller.current_call().node;
  return !join_tasks(caller.stored(), Joining::Never, action, action + 1);
}

// thread_tag(-Tag)
BT_PREDICATE(thread_tag, 1) { return A1.unify_pointer(const_cast<void*>(TurnLock::this_thread())); }

// abort_after_handler: this thread aborts once the handler of the present signal has returned.
BT_PREDICATE(abort_after_handler, 0) {
  static const Signal signal(callback::abort_now);
  return signal.raise();
}

// lending_turns(+Tag, :Goal) is semidet: meanwhile that thread may use the agents that we have.
BT_PREDICATE(lending_turns, 2) {
  const TurnLock::Loan loan(A1.as_pointer());
  return callback::call_1({A2});
}

// tick_time(-Seconds)
BT_PREDICATE(tick_time, 1) { return unify(A1, seconds_term(current_caller().clock().now())); }

// blackboard_get(+Key, -Value) is semidet.
BT_PREDICATE(blackboard_get, 2) {
  HookCaller& caller = current_caller();
  const std::optional<PlTerm> value = caller.blackboard().get(A1, caller.current_call().node);
  return value && unify(A2, *value);
}

// blackboard_set(+Key, +Value)
BT_PREDICATE(blackboard_set, 2) {
  HookCaller& caller = current_caller();
  caller.require_may_write(A1);
  caller.blackboard().set(A1, A2, caller.current_call().node);
  return true;
}

}  // namespace bt::swi
