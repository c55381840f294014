#include "swi/trace/tick_log.hpp"

#include "swi/prolog/seconds.hpp"
#include "swi/tree/symbols.hpp"

namespace bt::swi {
namespace {

using Kind = TickLog::Step::Kind;

/// The kinds up to Halt, which say no more than their node.
constexpr std::size_t node_event_kinds = static_cast<std::size_t>(Kind::Halt) + 1;

bool ends_visit(Kind kind) { return kind <= Kind::Running; }

PlTerm node_event(TickLog::Step step) {
  const PlTerm node = id_term(step.subject);
  if (ends_visit(step.kind)) {
    return compound("leave", {node, atom_term(status_atom(static_cast<Status>(step.kind)))});
  }
  return compound(step.kind == Kind::Enter ? "enter" : "halt", {node});
}

PlTerm setting_event(const char* name, const Record& setting) {
  const PlTerm pair = setting.term();
  return compound(name, {pair[1], pair[2]});
}

PlTerm change_event(const Change& change) {
  if (change.before.empty()) {
    return setting_event("added", change.after);
  }
  if (change.after.empty()) {
    return setting_event("removed", change.before);
  }
  const PlTerm after = change.after.term();
  return compound("changed", {after[1], change.before.term()[2], after[2]});
}

PlTerm durations_event(const TickLog& log) {
  ListBuilder durations;
  for (const TickLog::Step& step : log.steps) {
    if (ends_visit(step.kind)) {
      durations.add([&] { return integer_term(step.duration); });
    }
  }
  return compound("durations", {durations.close()});
}

}  // namespace

void apply(const std::vector<Change>& changes, Values& values) {
  for (const Change& change : changes) {
    if (change.after.empty()) {
      values.erase(change.slot);
    } else {
      values[change.slot] = change.after;
    }
  }
}

TickWriter::TickWriter(std::size_t shared_nodes, bool with_durations)
    : shared_nodes_(shared_nodes), with_durations_(with_durations), shared_events_(PlTerm_var()) {
  check(shared_events_.unify_functor(PlFunctor("events", shared_nodes * node_event_kinds)));
}

PlTerm TickWriter::write(std::int64_t number, const TickLog& log, const Values* start) const {
  ListBuilder events;
  if (start != nullptr) {
    for (const auto& entry : *start) {
      events.add([&] { return setting_event("value", entry.second); });
    }
  }
  if (log.time) {
    events.add([&] { return compound("time", {seconds_term(*log.time)}); });
  }
  for (const TickLog::Step& step : log.steps) {
    events.add([&] { return event(log, step); });
  }
  if (log.truncated) {
    events.add([] { return atom_term("truncated"); });
  }
  if (with_durations_) {
    events.add([&] { return durations_event(log); });
  }
  const PlTerm status = log.status ? atom_term(status_atom(*log.status)) : atom_term("error");
  return compound("tick", {integer_term(number), status, events.close()});
}

PlTerm TickWriter::event(const TickLog& log, TickLog::Step step) const {
  if (step.kind == Kind::Change) {
    return change_event(log.changes[step.subject]);
  }
  if (step.kind == Kind::Raise) {
    return compound("raised", {id_term(step.subject), log.error.term()});
  }
  if (step.subject >= shared_nodes_) {
    return node_event(step);
  }
  const std::size_t index = step.subject * node_event_kinds + static_cast<std::size_t>(step.kind);
  const PlTerm shared = shared_events_[index + 1];
  if (shared.is_variable()) {
    check(unify(shared, node_event(step)));
  }
  return shared;
}

}  // namespace bt::swi
