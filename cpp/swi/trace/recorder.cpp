#include "swi/trace/recorder.hpp"

#include <chrono>
#include <utility>

#include "swi/trace/callbacks.hpp"

namespace bt::swi {
namespace {

/// A loop can make one tick as long as it likes.
constexpr std::size_t most_steps_in_a_tick = 1'000'000;

/// For logging in the middle of a halt. Only full stacks can make it raise, and then it is better
/// to lose the event than the halt.
template <class Body>
void if_there_is_room(Body&& body) {
  try {
    guarded([&] {
      const PlFrame frame;
      body();
    });
  } catch (const Raised&) {
    return;
  }
}

}  // namespace

Recorder::Recorder(std::shared_ptr<Recording> recording, const Blackboard& blackboard,
                   Record subscriber)
    : recording_(std::move(recording)),
      subscriber_(std::move(subscriber)),
      program_(blackboard.tree().program()),
      finder_(blackboard),
      terms_(blackboard.tree()) {}

void Recorder::begin_tick(HookCaller& caller) {
  recording_->pause.pass(handle_signals);
  if (!has_started_) {
    recording_->facts.begin();
    log_changes();
    trace::Values<Record> values;
    trace::apply_changes(log_.changes, values);
    recording_->buffer.start(std::move(values));
    log_ = {};
    has_started_ = true;
  }
  if (recording_->options.wall_clock) {
    const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
    log_.wall_time = std::chrono::duration<double>(since_1970).count();
  }
  if (program_.is_timed()) {
    log_.time = caller.clock().now();
  }
}

Observer* Recorder::observer_for(HookCaller& caller) {
  if (!has_started_) {
    return nullptr;
  }
  caller_ = &caller;
  visits_.clear();
  unlogged_visits_ = 0;
  if (recording_->follows_facts()) {
    recording_->facts.begin();
  }
  return this;
}

void Recorder::enter(NodeId node) {
  if (is_full()) {
    log_.truncated = true;
    ++unlogged_visits_;
    return;
  }
  if (visits_.empty()) {
    log_changes();  // those made between ticks
  }
  log_.steps.push_back({Kind::Enter, node});
  Visit& visit = visits_.emplace_back();
  if (NodeTerm* term = terms_.find(node)) {
    const NodeTerm::Instance& called = term->called(caller_->bindings().variables());
    log_term(Kind::Called, node, called.term);
    visit.unbound = called.unbound;
    visit.may_bind = !called.is_ground();
  }
  visit.start = now();
}

void Recorder::leave(NodeId node, Status status) {
  if (unlogged_visits_ > 0) {
    --unlogged_visits_;
    return;
  }
  const Visit visit = visits_.back();
  const Time duration = now() - visit.start;
  visits_.pop_back();
  has_news_ |= visits_.empty() && status != Status::Running;  // a clean-up may finish between ticks
  if (visit.may_bind && status != Status::Failure) {
    log_returned(node, visit);
  }
  const std::uint32_t flags = traits_of(program_.node(node).kind).flags;
  if ((flags & NodeTraits::Acts) != 0) {
    log_changes();
  } else if ((flags & NodeTraits::CallsHook) != 0) {
    log_facts();
  }
  log_.steps.push_back({static_cast<Kind>(status), node, duration});
}

void Recorder::log_returned(NodeId node, const Visit& visit) {
  const NodeTerm::Instance& returned = terms_.find(node)->returned(caller_->bindings().variables());
  const bool was_partial = visit.unbound == 0;
  if (returned.unbound < visit.unbound || returned.is_partial || was_partial) {
    log_term(Kind::Returned, node, returned.term);
  }
}

void Recorder::halt(NodeId node, HaltCause cause) {
  close_halt();  // if its hook threw
  if (is_full()) {
    return;
  }
  const bool is_action = program_.node(node).kind == NodeKind::Action;
  if (is_action) {
    if_there_is_room([&] { log_changes(); });  // these are not the halt's own
  }
  log_.steps.push_back({Kind::Halt, node});
  halt_ = {node, cause};
  has_news_ = true;
  if (is_action && terms_.find(node) != nullptr) {
    if_there_is_room([&] {
      log_term(Kind::Called, node, Record(compound("action", {caller_->halt_term(node)})));
    });
  }
}

void Recorder::close_halt() {
  if (const std::optional<Halt> halt = std::exchange(halt_, std::nullopt)) {
    if_there_is_room([&] {
      if (program_.node(halt->node).kind == NodeKind::Action) {
        log_changes();
      }
      log_term(Kind::Other, none,
               Record(compound("halted", {id_term(halt->node), cause_term(halt->cause)})));
    });
  }
}

PlTerm Recorder::cause_term(HaltCause cause) const {
  switch (cause.kind) {
    case HaltCause::Kind::Dropped: {
      const bool timed_out = program_.node(cause.node).kind == NodeKind::Timeout;
      return compound(timed_out ? "timeout" : "dropped_by", {id_term(cause.node)});
    }
    case HaltCause::Kind::Exception: return atom_term("exception");
    default: return atom_term("halt_agent");
  }
}

void Recorder::end_tick(HookCaller& /*caller*/, Status status) {
  if_there_is_room([&] { log_changes(); });
  log_.status = status;
  publish_tick();
}

void Recorder::fail_tick(HookCaller& /*caller*/, NodeId culprit, const Raised& error) {
  close_halt();
  if_there_is_room([&] {
    log_changes();
    log_term(Kind::Other, none, Record(compound("raised", {id_term(culprit), error.term()})));
  });
  publish_tick();
}

void Recorder::publish_tick() {
  if (recording_->follows_facts()) {
    recording_->facts.end();
  }
  has_news_ = false;
  if (!is_finished()) {
    recording_->buffer.append(std::make_shared<const TickLog>(log_));  // a copy has no spare room
  }
  log_.clear();
  if (recording_->options.limits.keeps_unsent) {
    notify("unsent");
  }
}

void Recorder::end_halt() {
  close_halt();
  recording_->facts.end();
  if (std::exchange(has_news_, false) && !is_finished()) {
    recording_->buffer.set_afterwards(std::make_shared<const TickLog>(log_));
    if (recording_->options.limits.keeps_unsent) {
      notify("unsent");
    }
  }
}

void Recorder::on_free() {
  if (!is_finished()) {
    recording_->close();
    notify("freed");
  }
}

/// A signal can get in before notify/2 has blocked signals, so after an exception it is called
/// once more. It does no harm to tell it twice.
void Recorder::notify(const char* news) const {
  const auto call = [&] {
    const PlFrame frame;
    callback::notify({subscriber_.term(), atom_term(news)});
  };
  try {
    call();
  } catch (const Raised&) {
    call();
    throw;
  }
}

void Recorder::log_term(Kind kind, NodeId node, Record term) {
  log_.steps.push_back({kind, node, static_cast<std::int64_t>(log_.terms.size())});
  log_.terms.push_back(std::move(term));
}

void Recorder::log_changes() {
  log_facts();
  const std::size_t known = log_.changes.size();
  finder_.find(log_.changes);
  log_changes_from(known);
}

void Recorder::log_facts() {
  if (recording_->follows_facts()) {
    const std::size_t known = log_.changes.size();
    recording_->facts.take(log_.changes);
    log_changes_from(known);
  }
}

void Recorder::log_changes_from(std::size_t first) {
  for (std::size_t index = first; index < log_.changes.size(); ++index) {
    log_.steps.push_back({Kind::Change, none, static_cast<std::int64_t>(index)});
  }
}

bool Recorder::is_full() const { return log_.steps.size() >= most_steps_in_a_tick; }

Time Recorder::now() const {
  if (!recording_->options.timing) {
    return 0;
  }
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace bt::swi
