// Recording agents. The Prolog side is in trace/tape.pl.

#include "swi/trace/recorder.hpp"
#include "swi/turn.hpp"

namespace bt::swi {
namespace {

BlobType<Tape> tape_blob("bt_tape");

Gate::Clock::duration read_lease(PlTerm seconds) {
  return std::chrono::nanoseconds(read_seconds(seconds));
}

Recorder& recorder_of(const Turn& turn) {
  std::shared_ptr<Watcher>& watcher = turn.extras().watcher;
  if (!watcher) {
    const PlTerm_var keys;
    check(call("bt_trace_tape", "recorded_keys", {turn.group().tree()->model(), keys}));
    watcher = std::make_shared<Recorder>(watcher, turn.group().blackboard(turn.index()), keys);
  }
  return dynamic_cast<Recorder&>(*watcher);
}

}  // namespace

// attach_tape(+Agent, +Keep, +Timing, +Sink, -Tape): Sink is a closure or `none`.
BT_PREDICATE_OF(bt_trace_foreign, attach_tape, 5) {
  const Tape::Options options{A2.as_size_t(), name_of(A3) == "true",
                              A4.is_atom() ? Record() : Record(A4)};
  return Turn::with_agent(A1, [&](const Turn& turn) {
    const auto tape =
        std::make_shared<Tape>(options, turn.group().tree()->program().nodes().size());
    recorder_of(turn).add(tape);
    return A5.unify_term(tape_blob.make(tape));
  });
}

// close_tape(+Tape)
BT_PREDICATE_OF(bt_trace_foreign, close_tape, 1) {
  tape_blob.get(A1)->close();
  return true;
}

// tape_ticks(+Tape, +After, -Ticks)
BT_PREDICATE_OF(bt_trace_foreign, tape_ticks, 3) {
  return A3.unify_term(tape_blob.get(A1)->ticks_after(A2.as_int64_t()));
}

// tape_state(+Tape, -Count, -State): State is `live`, `paused` or `ended`.
BT_PREDICATE_OF(bt_trace_foreign, tape_state, 3) {
  Tape& tape = *tape_blob.get(A1);
  const char* open_state = tape.gate().is_paused() ? "paused" : "live";
  return A3.unify_term(atom_term(tape.is_closed() ? "ended" : open_state)) &&
         A2.unify_term(integer_term(tape.count()));
}

// control_tape(+Tape, +Command): pause(Seconds), renew(Seconds), step or resume.
BT_PREDICATE_OF(bt_trace_foreign, control_tape, 2) {
  Gate& gate = tape_blob.get(A1)->gate();
  const std::string_view command = name_of(A2);
  if (command == "pause") {
    gate.pause(read_lease(A2[1]));
  } else if (command == "renew") {
    gate.renew(read_lease(A2[1]));
  } else if (command == "step") {
    gate.step();
  } else {
    gate.resume();
  }
  return true;
}

}  // namespace bt::swi
