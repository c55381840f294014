#include "swi/trace/tick_writer.hpp"

#include <algorithm>

#include "swi/prolog/callbacks.hpp"
#include "swi/prolog/seconds.hpp"
#include "swi/tree/symbols.hpp"

namespace bt::swi {
namespace {

using trace::Step;
using Kind = Step::Kind;

/// The kinds up to Halt, which say no more than their node.
constexpr std::size_t plain_kinds = static_cast<std::size_t>(Kind::Halt) + 1;

PlTerm plain_event(Step step) {
  const PlTerm node = id_term(step.node);
  if (step.ends_visit()) {
    return compound("leave", {node, atom_term(status_atom(static_cast<Status>(step.kind)))});
  }
  return compound(step.kind == Kind::Enter ? "enter" : "halt", {node});
}

PlTerm slot_event(trace::Slot slot, const Record& content, const char* of_key,
                  const char* of_fact) {
  const PlTerm term = content.term();
  return slot >= trace::first_fact ? compound(of_fact, {term})
                                   : compound(of_key, {term[1], term[2]});
}

PlTerm change_event(const Change& change) {
  if (change.before.empty()) {
    return slot_event(change.slot, change.after, "added", "asserted");
  }
  if (change.after.empty()) {
    return slot_event(change.slot, change.before, "removed", "retracted");
  }
  const PlTerm after = change.after.term();
  return compound("changed", {after[1], change.before.term()[2], after[2]});
}

/// The recorder cannot tell that a term was set to a variant of itself, since it calls no Prolog.
bool changes_nothing(const Change& change) {
  const PlFrame frame;
  return !change.before.empty() && !change.after.empty() &&
         callback::are_variants({change.before.term(), change.after.term()});
}

bool is_added_in_front(const Change& change) {
  return change.slot >= trace::first_fact && change.slot < trace::middle_fact &&
         !change.after.empty();
}

bool is_final_verdict(const Change& change) {
  if (change.after.empty()) {
    return false;
  }
  const PlFrame frame;
  const PlTerm after = change.after.term();
  return name_of(after) == "verdict" && name_of(after[2]) != "pending";
}

PlTerm durations_event(const TickLog& log) {
  ListBuilder durations;
  for (const Step& step : log.steps) {
    if (step.ends_visit()) {
      durations.add([&] { return integer_term(step.data); });
    }
  }
  return compound("durations", {durations.close()});
}

class EventWriter {
 public:
  /// The ticks of one writer share their plain events about the first `shared_nodes` nodes, which
  /// makes a long trace less than half as large.
  explicit EventWriter(std::size_t shared_nodes)
      : shared_nodes_(shared_nodes), shared_events_(PlTerm_var()) {
    check(shared_events_.unify_functor(PlFunctor("events", shared_nodes * plain_kinds)));
  }

  void add_steps(const TickLog& log, ListBuilder& events) const {
    for (const Step& step : log.steps) {
      const Change* change = step.kind == Kind::Change ? &log.changes[step.data] : nullptr;
      if (change == nullptr || !changes_nothing(*change)) {
        events.add([&] { return event(log, step); });
      }
      if (change != nullptr && is_added_in_front(*change)) {
        events.add([&] { return compound("put_first", {change->after.term()}); });
      }
      if (change != nullptr && is_final_verdict(*change)) {
        events.add([&] { return change->after.term(); });
      }
    }
  }

 private:
  [[nodiscard]] PlTerm event(const TickLog& log, Step step) const {
    switch (step.kind) {
      case Kind::Called:
        return compound("called", {id_term(step.node), log.terms[step.data].term()});
      case Kind::Returned:
        return compound("returned", {id_term(step.node), log.terms[step.data].term()});
      case Kind::Change: return change_event(log.changes[step.data]);
      case Kind::Other: return log.terms[step.data].term();
      default: return step.node < shared_nodes_ ? shared_event(step) : plain_event(step);
    }
  }

  [[nodiscard]] PlTerm shared_event(Step step) const {
    const PlTerm shared =
        shared_events_[step.node * plain_kinds + static_cast<std::size_t>(step.kind) + 1];
    if (shared.is_variable()) {
      check(unify(shared, plain_event(step)));
    }
    return shared;
  }

  std::size_t shared_nodes_;
  PlTerm shared_events_;
};

/// A single tick has nothing to share its events with.
std::size_t nodes_to_share(const std::vector<TraceBuffer::Log>& logs) {
  std::size_t count = 0;
  for (std::size_t i = 1; i < logs.size(); ++i) {
    for (const Step& step : logs[i]->steps) {
      count = step.kind == Kind::Enter ? std::max<std::size_t>(count, step.node + 1) : count;
    }
  }
  return count;
}

}  // namespace

PlTerm ticks_term(const TraceBuffer::Excerpt& excerpt, const Recording::Options& options) {
  const EventWriter writer(nodes_to_share(excerpt.logs));
  const auto tick_term = [&](const TickLog& log, std::int64_t number) {
    ListBuilder events;
    if (&log == excerpt.logs.front().get() && excerpt.start) {
      if (!options.predicates.empty()) {
        events.add([&] { return compound("facts", {options.predicates.term()}); });
      }
      for (const auto& entry : *excerpt.start) {
        events.add([&] { return slot_event(entry.first, entry.second, "value", "fact"); });
      }
    }
    if (log.wall_time) {
      events.add([&] { return compound("wall_time", {float_term(*log.wall_time)}); });
    }
    if (log.time) {
      events.add([&] { return compound("time", {seconds_term(*log.time)}); });
    }
    writer.add_steps(log, events);
    if (log.truncated) {
      events.add([] { return atom_term("truncated"); });
    }
    if (options.timing) {
      events.add([&] { return durations_event(log); });
    }
    const PlTerm status = log.status ? atom_term(status_atom(*log.status)) : atom_term("error");
    return compound("tick", {integer_term(number), status, events.close()});
  };

  ListBuilder ticks;
  std::int64_t number = excerpt.count - static_cast<std::int64_t>(excerpt.logs.size());
  for (const TraceBuffer::Log& log : excerpt.logs) {
    ticks.add([&] { return tick_term(*log, ++number); });
    handle_signals();
  }
  return ticks.close();
}

PlTerm afterwards_term(const TraceBuffer::Excerpt& excerpt) {
  ListBuilder events;
  if (excerpt.afterwards) {
    EventWriter(0).add_steps(*excerpt.afterwards, events);
  }
  return events.close();
}

}  // namespace bt::swi
