// What a hook can ask about the tick that it is called from.

#include "swi/turn.hpp"

namespace bt::swi {
namespace {

using Hook = HookWorld::Call::Hook;
using Kept = Keepsakes::Kind;

[[noreturn]] void throw_misplaced(const char* what, const char* why) {
  throw_error(compound("existence_error", {atom_term(what), atom_term("current")}), why);
}

HookWorld& current_world() {
  HookWorld* world = HookWorld::innermost();
  if (world == nullptr) {
    throw_misplaced("agent", "this is for use inside a hook");
  }
  return *world;
}

HookWorld& action_world() {
  HookWorld& world = current_world();
  if (world.current_call().hook != Hook::Action && world.current_call().hook != Hook::Halt) {
    throw_misplaced("action", "this is for use inside user_action/2 and user_halt/1");
  }
  return world;
}

bool unify_kept(Kept kind, PlTerm term) {
  HookWorld& world = action_world();
  const Record kept = world.blackboard().kept().find({kind, world.current_call().node});
  return !kept.empty() && unify(term, kept.term());
}

bool keep(Kept kind, PlTerm term) {
  HookWorld& world = action_world();
  Record record(term);
  world.blackboard().kept().terms[{kind, world.current_call().node}] = std::move(record);
  return true;
}

}  // namespace

// enter_action(+Leaf): only for the clauses of core/guards.pl.
BT_PREDICATE(enter_action, 1) {
  int leaf = 0;
  check(PL_get_integer(raw(A1), &leaf));
  current_world().enter_action(static_cast<NodeId>(leaf));
  return true;
}

// first_tick is semidet.
BT_PREDICATE(first_tick, 0) { return action_world().current_call().first_tick; }

// action_state(-Term) is semidet.
BT_PREDICATE(action_state, 1) { return unify_kept(Kept::ActionState, A1); }

// set_action_state(+Term)
BT_PREDICATE(set_action_state, 1) { return keep(Kept::ActionState, A1); }

// action_task(-Task) is semidet.
BT_PREDICATE(action_task, 1) { return unify_kept(Kept::Task, A1); }

// set_action_task(+Task)
BT_PREDICATE(set_action_task, 1) { return keep(Kept::Task, A1); }

// forget_action_task
BT_PREDICATE(forget_action_task, 0) {
  HookWorld& world = action_world();
  world.blackboard().kept().take({Kept::Task, world.current_call().node});
  return true;
}

// tick_time(-Seconds)
BT_PREDICATE(tick_time, 1) { return unify(A1, seconds_term(current_world().now())); }

// blackboard_get(+Key, -Value) is semidet.
BT_PREDICATE(blackboard_get, 2) {
  const std::optional<PlTerm> value = current_world().blackboard().get(A1);
  return value && unify(A2, *value);
}

// blackboard_set(+Key, +Value)
BT_PREDICATE(blackboard_set, 2) {
  HookWorld& world = current_world();
  world.require_may_write(A1);
  world.blackboard().set(A1, A2, world.current_call().node);
  return true;
}

// blackboard_get(+Agent, +Key, -Value) is semidet.
BT_PREDICATE(blackboard_get, 3) {
  return Turn::with_agent(A1, [&](const Turn& turn) {
    const std::optional<PlTerm> value = turn.group().blackboard(turn.index(), A2).get(A2);
    return value && unify(A3, *value);
  });
}

// blackboard_set(+Agent, +Key, +Value)
BT_PREDICATE(blackboard_set, 3) {
  return Turn::with_agent(A1, [&](const Turn& turn) {
    const HookWorld* own = turn.enclosing_tick();
    for (const HookWorld* world : {own, static_cast<const HookWorld*>(HookWorld::innermost())}) {
      if (world != nullptr) {
        world->require_may_write(A2);
      }
    }
    turn.group()
        .blackboard(turn.index(), A2)
        .set(A2, A3, own == nullptr ? none : own->current_call().node);
    return true;
  });
}

}  // namespace bt::swi
