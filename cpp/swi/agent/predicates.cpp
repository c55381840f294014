// Making, ticking and halting agents. The Prolog side is in core/groups.pl and core/running.pl.

#include "swi/agent/turn.hpp"
#include "swi/agent/upgrade.hpp"
#include "swi/prolog/predicate.hpp"

namespace bt::swi {
namespace {

Status tick_in_turn(const Turn& turn, const PlTerm* name) {
  turn.require_idle("tick");
  TickClock clock(turn.group().options().clock);
  return turn.group().tick(turn.index(), clock, name);
}

}  // namespace

// make_group(+Kind, +Program, +Size, +Options, -Handle)
//
// Kind is `default`, `agent` or `population`. Options is `options(Name, Clock, Values, Seed, Limit,
// Order, Worlds, Purpose)`, where Clock is a closure or `monotonic`, Worlds lists one agent or
// none, and Purpose is `new` or `restored`.
BT_PREDICATE(make_group, 5) {
  const std::string_view kind = name_of(A1);
  const auto make = [&](const std::shared_ptr<GroupHandle>& world) {
    Group::Options options{Record(A4[1]),
                           A4[2].is_atom() ? Record() : Record(A4[2]),
                           Record(A4[3]),
                           A4[4].as_int64_t(),
                           kind == "population",
                           A4[5].as_size_t(),
                           name_of(A4[6]) == "random",
                           world};
    const auto handle = std::make_shared<GroupHandle>();
    handle->is_default = kind == "default";
    handle->world = world;
    handle->group = std::make_shared<Group>(
        tree_blob.get(A2), A3.as_size_t(), std::move(options),
        [is_restored = name_of(A4[8]) == "restored"](VariableId) { return is_restored; });
    return unify(A5, (kind == "population" ? population_blob : agent_blob).make(handle));
  };
  if (is_nil(A4[7])) {
    return make(nullptr);
  }
  return Turn::with_agent(A4[7][1], [&](const Turn& turn) {
    if (turn.group().options().is_population || turn.handle().world) {
      throw_error(compound("domain_error", {atom_term("world"), A4[7][1]}),
                  "a world is a single agent that is in no other world");
    }
    return make(turn.shared_handle());
  });
}

// tick(+Agent, ?Status)
BT_PREDICATE(tick, 2) {
  const PlTerm agent = A1;
  const Status status = Turn::with_agent(agent, [&](const Turn& turn) {
    return tick_in_turn(turn, turn.is_by_name() ? &agent : nullptr);
  });
  return unify(A2, PlAtom(status_atom(status)));
}

// halt_count(+Agent, -Count)
BT_PREDICATE(halt_count, 2) {
  return Turn::with_agent(
      A1, [&](const Turn& turn) { return A2.unify_integer(turn.extras().halt_count); });
}

// tick_unless_halted(+Agent, ?Name, +Count, -Status) is semidet.
//
// Name is the name of a default agent's tree, and else unbound.
BT_PREDICATE(tick_unless_halted, 4) {
  const PlTerm name = A2;
  return Turn::with_agent(A1, [&](const Turn& turn) {
    return turn.extras().halt_count == A3.as_int64_t() &&
           A4.unify_atom(
               PlAtom(status_atom(tick_in_turn(turn, name.is_variable() ? nullptr : &name))));
  });
}

// halt_agent(+Agent)
BT_PREDICATE(halt_agent, 1) {
  return Turn::with_agent(A1, [](const Turn& turn) {
    turn.require_idle("halt");
    turn.group().halt(turn.index());
    join_tasks(turn.extras().stored, Joining::AtHalt);  // whose halt was interrupted
    return true;
  });
}

// stopping_step(+Agent, +Step) is semidet: true if clean-ups are unfinished afterwards.
//
// Step is `halt`, `tick_clean_ups`, `give_up` to halt those, or `look` for nothing.
BT_PREDICATE(stopping_step, 2) {
  const std::string_view step = name_of(A2);
  return Turn::with_agent(A1, [&](const Turn& turn) {
    turn.require_stoppable();
    if (step == "halt") {
      turn.group().halt(turn.index());
    } else if (step == "tick_clean_ups") {
      turn.group().tick_clean_ups(turn.index());
    } else if (step == "give_up") {
      turn.group().halt_with_clean_ups(turn.index(), Joining::AtHalt);
    }
    return turn.group().is_stopping(turn.index());
  });
}

// abandon_tick(+Agent): if this thread is in the middle of the agent's tick, ends that tick.
BT_PREDICATE(abandon_tick, 1) {
  return Turn::with_agent(A1, [](const Turn& turn) {
    if (HookCaller* tick = turn.enclosing_tick(); tick != nullptr && !tick->is_abandoned()) {
      // The callers of its plans lie inside it.
      for (HookCaller* caller = HookCaller::innermost(); caller != tick->outer();
           caller = caller->outer()) {
        caller->abandon();
      }
      turn.group().halt_in_mid_tick(turn.index());
    }
    return true;
  });
}

// holds_turn(+Handle) is semidet: no other thread can use the agent or population until this one
// returns from what it is doing.
BT_PREDICATE(holds_turn, 1) {
  const auto* const agent = agent_blob.find(A1);
  const GroupHandle& handle = agent != nullptr ? **agent : *population_blob.get(A1);
  return (handle.world ? *handle.world : handle).lock.is_held_by_this_thread();
}

// in_tick is semidet: this thread is ticking or halting some agent.
BT_PREDICATE(in_tick, 0) { return HookCaller::innermost() != nullptr; }

// upgrade_group(+Subject, -OldProgram, -Dropped, -Error): Error is that of a halt hook, if any.
BT_PREDICATE(upgrade_group, 4) {
  return Turn::with_group(A1, "upgrade", [&](const Turn& turn) {
    turn.require_idle("upgrade");
    check(unify(A2, tree_blob.make(turn.group().tree())));
    const FirstError error = upgrade(turn.handle().group, A3);
    return !error.first() || unify(A4, error.first()->term());
  });
}

// upgrade_after_tick(+Agent) is semidet: fails unless this thread is using the agent.
BT_PREDICATE(upgrade_after_tick, 1) {
  return Turn::with_agent(A1, [](const Turn& turn) {
    return turn.handle().awaits_upgrade = turn.handle().lock.is_reentered();
  });
}

// seed_group(+Subject, +Seed)
BT_PREDICATE(seed_group, 2) {
  return Turn::with_group(A1, "seed", [&](const Turn& turn) {
    turn.group().set_seed(A2.as_int64_t());
    return true;
  });
}

// undeclared_keys(+Agent, -Keys)
BT_PREDICATE(undeclared_keys, 2) {
  return Turn::with_agent(A1, [&](const Turn& turn) {
    const PlTerm keys = list_term(turn.extras().stored.entries,
                                  [&](const auto& entry) { return entry.second.term()[1]; });
    return unify(A2, keys);
  });
}

// reset_agent(+Agent)
BT_PREDICATE(reset_agent, 1) {
  return Turn::with_agent(A1, [](const Turn& turn) {
    turn.require_idle("reset");
    turn.group().reset(turn.index());
    return true;
  });
}

// free_agent(+Agent)
BT_PREDICATE(free_agent, 1) {
  return Turn::with_agent(A1, [&](Turn& turn) {
    if (turn.group().options().is_population) {
      throw_error(compound("permission_error", {atom_term("free"), atom_term("agent"), A1}),
                  "it is part of a population");
    }
    turn.require_idle("free");
    turn.free();
    return true;
  });
}

// retire_agent(+Handle)
BT_PREDICATE(retire_agent, 1) {
  Turn::retire(*agent_blob.get(A1));
  return true;
}

// live_agent(+Handle, ?IsDefault) is semidet.
BT_PREDICATE(live_agent, 2) {
  const auto* handle = agent_blob.find(A1);
  return handle != nullptr && !(*handle)->freed && !(*handle)->retired &&
         A2.unify_bool((*handle)->is_default);
}

// subject_program(+AgentOrPopulation, -Program, -Name)
BT_PREDICATE(subject_program, 3) {
  return Turn::with_subject(A1, [&](const Turn& turn) {
    return unify(A2, tree_blob.make(turn.group().tree())) &&
           unify(A3, turn.is_by_name() ? A1 : turn.group().options().name.term());
  });
}

// agent_culprit(+Agent, -NodeId): 0 if there is none.
BT_PREDICATE(agent_culprit, 2) {
  return Turn::with_agent(
      A1, [&](const Turn& turn) { return unify(A2, id_term(turn.extras().culprit)); });
}

// blackboard_value(+Agent, +Key, -Value) is semidet.
BT_PREDICATE(blackboard_value, 3) {
  return Turn::with_agent(A1, [&](const Turn& turn) {
    const std::optional<PlTerm> value = turn.group().blackboard(turn.index(), A2).get(A2);
    return value && unify(A3, *value);
  });
}

// blackboard_set(+Agent, +Key, +Value)
BT_PREDICATE(blackboard_set, 3) {
  return Turn::with_agent(A1, [&](const Turn& turn) {
    HookCaller* const own = turn.enclosing_tick();
    for (const HookCaller* caller : {own, HookCaller::innermost()}) {
      if (caller != nullptr) {
        caller->require_may_write(A2);
      }
    }
    // This key is meant from outside all scopes, so a node that is in one must not look it up.
    Blackboard blackboard = turn.group().blackboard(turn.index(), A2);
    const NodeId writer = own == nullptr ? none : own->current_call().node;
    const std::optional<VariableId> id = blackboard.tree().find_variable(A2);
    id ? blackboard.set_value(*id, A3, writer) : blackboard.set(A2, A3);
    return true;
  });
}

}  // namespace bt::swi
