#include "swi/trace/trace_buffer.hpp"
#include "swi/trace/callbacks.hpp"

#include <algorithm>

namespace bt::swi {
namespace {

/// 256 MB, however many ticks were asked for.
constexpr std::size_t most_steps_kept = 16'000'000;

}  // namespace

void TraceBuffer::close() {
  closed_ = true;
  pause_control_.resume();
}

void TraceBuffer::start(Values values) {
  const std::lock_guard lock(mutex_);
  start_ = std::move(values);
}

void TraceBuffer::append(const std::shared_ptr<const TickLog>& log) {
  const std::lock_guard lock(mutex_);
  logs_.push_back(log);
  steps_kept_ += log->steps.size();
  ++count_;
  while (logs_.size() > options_.keep || steps_kept_ > most_steps_kept) {
    apply(logs_.front()->changes, start_);
    steps_kept_ -= logs_.front()->steps.size();
    logs_.pop_front();
  }
}

void TraceBuffer::call_sink() const {
  if (!options_.sink.empty() && !closed_) {
    PlFrame frame;
    callback::call_2({options_.sink.term(), ticks_after(count_ - 1)});
    frame.rewind();
  }
}

PlTerm TraceBuffer::ticks_after(std::int64_t after) const {
  std::unique_lock lock(mutex_);
  const auto kept = static_cast<std::int64_t>(logs_.size());
  const std::int64_t wanted = std::clamp<std::int64_t>(count_ - after, 0, kept);
  const std::vector<std::shared_ptr<const TickLog>> logs(logs_.end() - wanted, logs_.end());
  std::int64_t number = count_ - wanted;
  const Values start = after == 0 || number > after ? start_ : Values();
  lock.unlock();

  const TickWriter writer(logs.size() > 1 ? node_count_ : 0, options_.timing);
  ListBuilder ticks;
  for (const auto& log : logs) {
    ticks.add([&] { return writer.write(++number, *log, log == logs.front() ? &start : nullptr); });
    handle_signals();
  }
  return ticks.close();
}

}  // namespace bt::swi
