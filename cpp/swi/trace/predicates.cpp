// Recording agents. The Prolog side is in trace/tape.pl.

#include "swi/agent/turn.hpp"
#include "swi/prolog/predicate.hpp"
#include "swi/trace/callbacks.hpp"
#include "swi/trace/recorder.hpp"

namespace bt::swi {
namespace {

BlobType<TraceBuffer> tape_blob("bt_tape");

PauseControl::Clock::duration read_lease(PlTerm seconds) {
  return std::chrono::nanoseconds(read_seconds(seconds));
}

Recorder& recorder_of(const Turn& turn) {
  TickListeners& listeners = turn.extras().listeners;
  for (const auto& listener : listeners) {
    if (auto* recorder = dynamic_cast<Recorder*>(listener.get())) {
      return *recorder;
    }
  }
  const PlTerm_var keys;
  check(callback::recorded_keys({turn.group().tree()->model(), keys}));
  const auto recorder = std::make_shared<Recorder>(turn.group().blackboard(turn.index()), keys);
  listeners.push_back(recorder);
  return *recorder;
}

}  // namespace

// attach_tape(+Agent, +Keep, +Timing, +Sink, -Tape): Sink is a closure or `none`.
BT_PREDICATE_OF(bt_trace_foreign, attach_tape, 5) {
  const TraceBuffer::Options options{A2.as_size_t(), name_of(A3) == "true",
                                     A4.is_atom() ? Record() : Record(A4)};
  return Turn::with_agent(A1, [&](const Turn& turn) {
    const auto tape =
        std::make_shared<TraceBuffer>(options, turn.group().tree()->program().nodes().size());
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
  TraceBuffer& tape = *tape_blob.get(A1);
  const char* open_state = tape.pause_control().is_paused() ? "paused" : "live";
  return A3.unify_term(atom_term(tape.is_closed() ? "ended" : open_state)) &&
         A2.unify_term(integer_term(tape.count()));
}

// control_tape(+Tape, +Command): pause(Seconds), renew(Seconds), step or resume.
BT_PREDICATE_OF(bt_trace_foreign, control_tape, 2) {
  PauseControl& pause_control = tape_blob.get(A1)->pause_control();
  const std::string_view command = name_of(A2);
  if (command == "pause") {
    pause_control.pause(read_lease(A2[1]));
  } else if (command == "renew") {
    pause_control.renew(read_lease(A2[1]));
  } else if (command == "step") {
    pause_control.step();
  } else {
    pause_control.resume();
  }
  return true;
}

}  // namespace bt::swi
