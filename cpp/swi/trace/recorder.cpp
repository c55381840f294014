#include "swi/trace/recorder.hpp"

#include <algorithm>

namespace bt::swi {
namespace {

using Kind = TickLog::Step::Kind;

/// A loop can make one tick as long as it likes.
constexpr std::size_t most_steps_in_a_tick = 1'000'000;

}  // namespace

Recorder::~Recorder() {
  for (const auto* tapes : {&tapes_, &waiting_}) {
    for (const auto& tape : *tapes) {
      tape->close();
    }
  }
}

void Recorder::begin_tick(HookCaller& caller) {
  update_tapes();
  for (const auto& tape : tapes_) {
    tape->pause_control().pass(handle_signals);
  }
  if (program_.is_timed()) {
    log_.time = caller.clock().now();
  }
  entered_at_.clear();
  unlogged_visits_ = 0;
}

void Recorder::update_tapes() {
  const auto is_closed = [](const auto& tape) { return tape->is_closed(); };
  tapes_.erase(std::remove_if(tapes_.begin(), tapes_.end(), is_closed), tapes_.end());
  if (tapes_.empty()) {  // then what happened before now is nobody's business
    finder_.find(log_.changes);
    log_ = {};
  }
  for (auto& tape : waiting_) {
    tape->start(finder_.values());
    tapes_.push_back(std::move(tape));
  }
  waiting_.clear();
  timing_ = std::any_of(tapes_.begin(), tapes_.end(),
                        [](const auto& tape) { return tape->options().timing; });
}

void Recorder::enter(NodeId node) {
  if (is_full()) {
    log_.truncated = true;
    ++unlogged_visits_;
    return;
  }
  if (node == Program::root) {
    log_changes();
  }
  log_.steps.push_back({Kind::Enter, node});
  entered_at_.push_back(now());
}

void Recorder::leave(NodeId node, Status status) {
  if (unlogged_visits_ > 0) {
    --unlogged_visits_;
    return;
  }
  const Time duration = now() - entered_at_.back();
  entered_at_.pop_back();
  log_changes_by(node);
  log_.steps.push_back({static_cast<Kind>(status), node, duration});
}

void Recorder::halt(NodeId node, HaltCause /*cause*/) {
  if (!is_full()) {
    log_.steps.push_back({Kind::Halt, node});
  }
}

void Recorder::end_tick(HookCaller& /*caller*/, Status status) {
  log_changes();
  log_.status = status;
  publish();
}

void Recorder::fail_tick(HookCaller& /*caller*/, NodeId culprit, const Raised& error) {
  log_changes();
  log_.steps.push_back({Kind::Raise, culprit});
  log_.error = Record(error.term());
  publish();
}

void Recorder::log_changes_by(NodeId node) {
  const NodeKind kind = program_.node(node).kind;
  if (kind == NodeKind::Action || kind == NodeKind::Update) {
    log_changes();
  }
}

void Recorder::log_changes() {
  const std::size_t known = log_.changes.size();
  finder_.find(log_.changes);
  for (std::size_t index = known; index < log_.changes.size(); ++index) {
    log_.steps.push_back({Kind::Change, static_cast<std::uint32_t>(index)});
  }
}

void Recorder::publish() {
  // A copy has no spare capacity, and `log_` keeps its own for the next tick.
  const auto log = std::make_shared<const TickLog>(log_);
  log_.steps.clear();
  log_.changes.clear();
  log_ = {std::move(log_.steps), std::move(log_.changes)};
  for (const auto& tape : tapes_) {
    if (!tape->is_closed()) {
      tape->append(log);
    }
  }
  for (const auto& tape : tapes_) {
    tape->call_sink();
  }
}

bool Recorder::is_full() const { return log_.steps.size() >= most_steps_in_a_tick; }

Time Recorder::now() const {
  return timing_ ? std::chrono::nanoseconds(PauseControl::Clock::now().time_since_epoch()).count()
                 : 0;
}

}  // namespace bt::swi
