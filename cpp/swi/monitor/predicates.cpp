// The foreign part of library(behavior_trees/monitor).

#include <algorithm>

#include "logic/monitor_parts.hpp"
#include "swi/agent/turn.hpp"
#include "swi/monitor/watcher.hpp"
#include "swi/prolog/predicate.hpp"

namespace bt::swi {
namespace {

using logic::MonitorVerdict;

/// While the automata are being made.
constexpr std::size_t most_bytes = 500'000'000;

/// A Watch, with an agent that is given the values of a recording.
struct Replay {
  std::shared_ptr<Watch> watch;
  std::unique_ptr<Group> agent;
  Watch::States states;
};

BlobType<Replay> replay_blob("bt_monitor_replay");

PlTerm table_term(const logic::MonitorPart& part) {
  const logic::Monitor& monitor = part.monitor;
  const auto number = [&](logic::Id state) -> std::int64_t {
    switch (monitor.verdict(state)) {
      case MonitorVerdict::Holds: return Watch::holds;
      case MonitorVerdict::Violated: return Watch::violated;
      default: return state;
    }
  };
  const PlTerm atoms = list_term(part.atoms, [&](logic::Id atom) { return integer_term(atom); });
  ListBuilder columns;
  for (logic::Word label = 0; label < logic::Word{1} << part.atoms.size(); ++label) {
    columns.add([&] {
      ListBuilder column;
      for (logic::Id state = 0; state < monitor.pending_count(); ++state) {
        column.add([&] { return integer_term(number(monitor.next(state, label))); });
      }
      return column.close();
    });
  }
  return compound("table", {atoms, columns.close()});
}

PlTerm verdict_term(MonitorVerdict verdict, PlTerm tick) {
  switch (verdict) {
    case MonitorVerdict::Holds: return atom_term("holds");
    case MonitorVerdict::Violated: return compound("violated", {tick});
    default: return atom_term("pending");
  }
}

Watcher* as_watcher(const std::shared_ptr<TickListener>& listener) {
  return dynamic_cast<Watcher*>(listener.get());
}

void stop_watching(Group& group, std::size_t agent) {
  if (group.has_extras(agent)) {
    TickListeners& listeners = group.extras(agent).listeners;
    if (const auto found = std::find_if(listeners.begin(), listeners.end(), as_watcher);
        found != listeners.end()) {
      as_watcher(*found)->stop();
      listeners.erase(found);
    }
  }
}

/// Calls `body` with the group and the index of an agent, or of each member of a population.
template <class Body>
bool for_each_agent(PlTerm subject, Body body) {
  if (population_blob.find(subject) == nullptr) {
    return Turn::with_agent(subject, [&](const Turn& turn) {
      body(turn.group(), turn.index());
      return true;
    });
  }
  return Turn::with_population(subject, [&](const Turn& turn) {
    for (std::size_t agent = 0; agent < turn.group().population().size(); ++agent) {
      if (turn.group().population().is_living(agent)) {
        body(turn.group(), agent);
      }
    }
    return true;
  });
}

void set_values(Blackboard& blackboard, PlTerm values) {
  for_each_item(values, [&](PlTerm pair) { blackboard.set_value(read_id(pair[1]), pair[2]); });
}

}  // namespace

// monitor_tables(+Problem, -Tables) is semidet: for the first specification of Problem, as
// monitor/tables.pl describes them. Fails if they would be too large.
BT_PREDICATE_OF(bt_monitor_foreign, monitor_tables, 2) {
  Symbols symbols;
  const Problem problem = read_problem(A1, symbols);
  logic::Limits limits;
  limits.bytes = most_bytes;
  logic::Budget budget(limits, handle_signals);
  try {
    ListBuilder tables;
    for (const logic::MonitorPart& part : logic::monitor_parts(
             budget, problem.formulas, problem.specifications.at(0), problem.atoms.tests)) {
      tables.add([&] { return table_term(part); });
    }
    return unify(A2, tables.close());
  } catch (const logic::MonitorTooLarge&) {
    return false;
  } catch (const logic::LimitReached&) {
    return false;
  }
}

// make_watch(+Program, +Monitor, -Watch)
BT_PREDICATE_OF(bt_monitor_foreign, make_watch, 3) {
  return unify(A3, watch_blob.make(std::make_shared<Watch>(tree_blob.get(A1), A2)));
}

// attach_watches(+AgentOrPopulation, +Request, +Program, +Watches): in place of any earlier ones.
BT_PREDICATE_OF(bt_monitor_foreign, attach_watches, 4) {
  const auto watching =
      std::make_shared<Watching>(Watching{Record(A2), tree_blob.get(A3), read_watches(A4)});
  return for_each_agent(A1, [&](Group& group, std::size_t agent) {
    stop_watching(group, agent);
    group.extras(agent).listeners.push_back(std::make_shared<Watcher>(watching, group.tree()));
  });
}

// detach_watches(+AgentOrPopulation)
BT_PREDICATE_OF(bt_monitor_foreign, detach_watches, 1) { return for_each_agent(A1, stop_watching); }

// watched_verdicts(+Agent, -Pairs) is semidet: `Spec-Verdict`. Fails if Agent is not watched.
BT_PREDICATE_OF(bt_monitor_foreign, watched_verdicts, 2) {
  return Turn::with_agent(A1, [&](const Turn& turn) {
    const TickListeners listeners = turn.extras().listeners;
    const auto found = std::find_if(listeners.begin(), listeners.end(), as_watcher);
    if (found == listeners.end()) {
      return false;
    }
    as_watcher(*found)->catch_up();
    ListBuilder pairs;
    for (const Watcher::Run& run : as_watcher(*found)->runs()) {
      pairs.add([&] {
        return compound("-", {run.watch->specification(),
                              verdict_term(run.verdict, integer_term(run.decided_in))});
      });
    }
    return unify(A2, pairs.close());
  });
}

// make_replay(+Program, +Watch, -Replay)
BT_PREDICATE_OF(bt_monitor_foreign, make_replay, 3) {
  const std::shared_ptr<Watch>& watch = watch_blob.get(A2);
  return unify(A3, replay_blob.make(std::make_shared<Replay>(
                       Replay{watch, new_idle_agent(tree_blob.get(A1)), watch->first_states()})));
}

// replay_tick(+Replay, +Number, +Earlier, +During, +TrueInputs, -Verdict)
//
// Earlier and During are the writes before the tick and in it, as `VariableId-Value`.
BT_PREDICATE_OF(bt_monitor_foreign, replay_tick, 6) {
  Replay& replay = *replay_blob.get(A1);
  Blackboard blackboard = replay.agent->blackboard(0);
  set_values(blackboard, A3);
  std::unique_ptr<Watch::Reading> reading = replay.watch->begin_tick(blackboard);
  set_values(blackboard, A4);
  for_each_item(A5, [&](PlTerm input) { reading->probes().inputs().at(input.as_size_t()) = 1; });
  replay.watch->end_tick(std::move(reading), blackboard, replay.states);
  return unify(A6, verdict_term(Watch::verdict(replay.states), A2));
}

}  // namespace bt::swi
