// Recording agents. The Prolog side is in trace/buffer.pl.

#include <map>
#include <mutex>

#include "swi/agent/turn.hpp"
#include "swi/prolog/predicate.hpp"
#include "swi/prolog/seconds.hpp"
#include "swi/trace/recorder.hpp"
#include "swi/trace/tick_writer.hpp"

namespace bt::swi {
namespace {

BlobType<Recording> buffer_blob("bt_trace_buffer");

bool is_true(PlTerm boolean) { return name_of(boolean) == "true"; }

/// The recordings of a freed agent, or of a freed population's members by their index.
using LastTraces = std::map<std::size_t, std::shared_ptr<Recording>>;
std::mutex last_traces_mutex;

/// The place of an agent's last trace, or null if the agent is known by name. Hold the mutex.
std::shared_ptr<Recording>* last_trace_of(PlTerm agent) {
  const std::shared_ptr<GroupHandle>* handle = agent_blob.find(agent);
  std::size_t index = 0;
  if (handle == nullptr && agent.is_compound() && agent.arity() >= 2) {
    handle = population_blob.find(agent[1]);
    index = integer_of(agent[2]).value_or(0);
  }
  if (handle == nullptr) {
    return nullptr;
  }
  std::shared_ptr<void>& traces = (*handle)->last_traces;
  if (!traces) {
    traces = std::make_shared<LastTraces>();
  }
  return &(*static_cast<LastTraces*>(traces.get()))[index];
}

}  // namespace

// make_buffer(+Keep, +KeepsUnsent, +Timing, +WallClock, +Predicates, -Buffer)
BT_PREDICATE_OF(bt_trace_foreign, make_buffer, 6) {
  const Recording::Options options{
      {A1.as_size_t(), is_true(A2)}, is_true(A3), is_true(A4), is_nil(A5) ? Record() : Record(A5)};
  return unify(A6, buffer_blob.make(std::make_shared<Recording>(options)));
}

// attach_buffer(+Agent, +Buffer, +Subscriber): see Recorder.
BT_PREDICATE_OF(bt_trace_foreign, attach_buffer, 3) {
  return Turn::with_agent(A1, [&](const Turn& turn) {
    const auto recorder = std::make_shared<Recorder>(
        buffer_blob.get(A2), turn.group().blackboard(turn.index()), Record(A3));
    // First, so that a monitor finds the tick that it reports in the trace.
    TickListeners& listeners = turn.extras().listeners;
    listeners.insert(listeners.begin(), recorder);
    return true;
  });
}

// read_buffer(+Buffer, +After, -Count, -Ticks, -Afterwards): After is a tick's number, or `sent`
// for the last that was read that way. Count is the number of the latest tick.
BT_PREDICATE_OF(bt_trace_foreign, read_buffer, 5) {
  Recording& recording = *buffer_blob.get(A1);
  const TraceBuffer::Excerpt excerpt =
      A2.is_atom() ? recording.buffer.take_unsent() : recording.buffer.read(A2.as_int64_t());
  return unify(A3, integer_term(excerpt.count)) &&
         unify(A4, ticks_term(excerpt, recording.options)) && unify(A5, afterwards_term(excerpt));
}

// buffer_state(+Buffer, -Count, -State): State is `live`, `paused` or `ended`.
BT_PREDICATE_OF(bt_trace_foreign, buffer_state, 3) {
  Recording& recording = *buffer_blob.get(A1);
  const char* open_state = recording.pause.is_paused() ? "paused" : "live";
  return unify(A3, atom_term(recording.closed ? "ended" : open_state)) &&
         unify(A2, integer_term(recording.buffer.count()));
}

// control_buffer(+Buffer, +Command): pause(Seconds), renew(Seconds), step, resume, close, or clear
// to release the ticks of a closed buffer.
BT_PREDICATE_OF(bt_trace_foreign, control_buffer, 2) {
  Recording& recording = *buffer_blob.get(A1);
  const std::string_view command = name_of(A2);
  if (command == "pause") {
    recording.pause.pause(std::chrono::nanoseconds(read_seconds(A2[1])));
  } else if (command == "renew") {
    recording.pause.renew(std::chrono::nanoseconds(read_seconds(A2[1])));
  } else if (command == "step") {
    recording.pause.step();
  } else if (command == "close") {
    recording.close();
  } else if (command == "clear") {
    recording.buffer.clear();
  } else {
    recording.pause.resume();
  }
  return true;
}

// note_asserted(+Buffer, +ClauseReference, +Clause, +InFront)
BT_PREDICATE_OF(bt_trace_foreign, note_asserted, 4) {
  buffer_blob.get(A1)->facts.add(atom_of(A2).value_or(0), Record(A3), Record(A2), is_true(A4));
  return true;
}

// note_retracted(+Buffer, +ClauseReference)
BT_PREDICATE_OF(bt_trace_foreign, note_retracted, 2) {
  buffer_blob.get(A1)->facts.remove(atom_of(A2).value_or(0));
  return true;
}

// leave_with_handle(+Agent, +Buffer) is semidet: Buffer lives for as long as the handle of the
// freed Agent does. Buffer may be `none`. Fails for a tree's name.
BT_PREDICATE_OF(bt_trace_foreign, leave_with_handle, 2) {
  const std::lock_guard lock(last_traces_mutex);
  std::shared_ptr<Recording>* place = last_trace_of(A1);
  if (place != nullptr) {
    const std::shared_ptr<Recording>* recording = buffer_blob.find(A2);
    *place = recording != nullptr ? *recording : nullptr;
  }
  return place != nullptr;
}

// left_with_handle(+Agent, -Buffer) is semidet.
BT_PREDICATE_OF(bt_trace_foreign, left_with_handle, 2) {
  const std::lock_guard lock(last_traces_mutex);
  const std::shared_ptr<Recording>* place = last_trace_of(A1);
  return place != nullptr && *place != nullptr && unify(A2, buffer_blob.make(*place));
}

}  // namespace bt::swi
