#include "swi/trace/recorder.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "swi/tick/tick_clock.hpp"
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
      finder_(blackboard),
      plan_table_(blackboard.tree()) {
  tree_.program = &blackboard.tree().program();
  tree_.terms = std::make_shared<NodeTerms>(blackboard.tree());
}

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
  if (std::any_of(log_.steps.begin(), log_.steps.end(),
                  [](const trace::Step& step) { return step.kind == Kind::Enter; })) {
    log_term(Kind::Other, none, Record(atom_term("tick_begins")));
  }
  if (recording_->options.wall_clock) {
    const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
    log_.wall_time = std::chrono::duration<double>(since_1970).count();
  }
  if (tree_.program->is_timed()) {
    log_.time = caller.clock().now();
  }
}

Observer* Recorder::observer_for(HookCaller& caller) {
  if (!has_started_) {
    return nullptr;
  }
  tree_.caller = &caller;
  tree_.failed_call_and_culprit = {none, none};
  visits_.clear();
  unlogged_visits_ = 0;
  if (recording_->follows_facts()) {
    recording_->facts.begin();
  }
  return &tree_;
}

void Recorder::enter(const Level& level, NodeId node) {
  if (is_full()) {
    log_.truncated = true;
    ++unlogged_visits_;
    return;
  }
  if (visits_.empty()) {
    log_changes();  // those made between ticks
  } else if (visits_.back().may_bind) {
    log_solution(level, level.node(node).parent);
  }
  log_.steps.push_back({Kind::Enter, level.id(node)});
  Visit& visit = visits_.emplace_back(Visit{level.id(node)});
  if (NodeTerm* term = level.terms->find(node)) {
    const NodeTerm::Instance& called = term->called(level.caller->bindings().variables());
    log_term(Kind::Called, visit.id, called.term);
    visit.unbound = called.unbound;
    visit.may_bind = !called.is_ground();
  }
  visit.start = now();
}

/// A with, for_some or for_each has its solution by the time that it ticks its child.
void Recorder::log_solution(const Level& level, NodeId parent) {
  Visit& visit = visits_.back();
  if (parent != none && level.id(parent) == visit.id &&
      level.node(parent).has(NodeTraits::KeepsSolution)) {
    log_facts();
    log_returned(level, parent, visit);
    visit.has_solution = true;
  }
}

void Recorder::leave(const Level& level, NodeId node, Status status) {
  if (unlogged_visits_ > 0) {
    --unlogged_visits_;
    return;
  }
  const Visit visit = visits_.back();
  const Time duration = now() - visit.start;
  visits_.pop_back();
  has_news_ |= visits_.empty() && status != Status::Running;  // a clean-up may finish between ticks
  if (visit.may_bind && !visit.has_solution && status != Status::Failure) {
    log_returned(level, node, visit);
  }
  const std::uint32_t flags = traits_of(level.node(node).kind).flags;
  if ((flags & NodeTraits::Acts) != 0) {
    log_changes();
  } else if ((flags & NodeTraits::CallsHook) != 0) {
    log_facts();
  }
  log_.steps.push_back({static_cast<Kind>(status), visit.id, duration});
}

void Recorder::log_returned(const Level& level, NodeId node, const Visit& visit) {
  const NodeTerm::Instance& returned =
      level.terms->find(node)->returned(level.caller->bindings().variables());
  const bool was_partial = visit.unbound == 0;
  if (returned.unbound < visit.unbound || returned.is_partial || was_partial) {
    log_term(Kind::Returned, visit.id, returned.term);
  }
}

void Recorder::halt(const Level& level, NodeId node, HaltCause cause) {
  close_halt();  // if its hook threw
  if (is_full()) {
    return;
  }
  const Halt halt = explain(level, node, cause);
  if (halt.is_action) {
    if_there_is_room([&] { log_changes(); });  // these are not the halt's own
  }
  log_.steps.push_back({Kind::Halt, halt.id});
  halt_ = halt;
  has_news_ = true;
  if (halt.is_action && level.terms->find(node) != nullptr) {
    if_there_is_room([&] {
      log_term(Kind::Called, halt.id, Record(compound("action", {level.caller->halt_term(node)})));
    });
  }
}

Recorder::Halt Recorder::explain(const Level& level, NodeId node, HaltCause cause) {
  const bool is_action = level.node(node).kind == NodeKind::Action;
  if (cause.kind != HaltCause::Kind::Dropped) {
    const bool raised = cause.kind == HaltCause::Kind::Exception;
    return {level.id(node), is_action, raised ? "exception" : "halt_agent"};
  }
  const Level* above = &level;
  for (; cause.plans_up > 0; --cause.plans_up) {
    above = above->outer;
  }
  if (cause.node == none && above->outer != nullptr) {
    cause.node = above->call;
    above = above->outer;
  }
  const NodeId decider = cause.node == none ? Program::root : cause.node;
  const bool timed_out = above->node(decider).kind == NodeKind::Timeout;
  return {level.id(node), is_action, timed_out ? "timeout" : "dropped_by", above->id(decider)};
}

void Recorder::close_halt() {
  if (const std::optional<Halt> halt = std::exchange(halt_, std::nullopt)) {
    if_there_is_room([&] {
      if (halt->is_action) {
        log_changes();
      }
      const PlTerm cause = halt->decider == none ? atom_term(halt->cause)
                                                 : compound(halt->cause, {id_term(halt->decider)});
      log_term(Kind::Other, none, Record(compound("halted", {id_term(halt->id), cause})));
    });
  }
}

Observer* Recorder::enter_plan(Level& level, NodeId call) {
  close_halt();  // if its hook threw
  Level& plan = open_plans_.emplace_front(*this);
  plan.caller = HookCaller::innermost();
  plan.program = &plan.caller->tree().program();
  plan.outer = &level;
  plan.call = call;
  if (!is_full()) {
    if_there_is_room([&] {
      PlanTable::Place place = plan_table_.place(level.id(call), plan.caller->tree());
      if (!place.event.empty()) {
        log_term(Kind::Other, none, std::move(place.event));
      }
      plan.offset = place.offset;
      plan.terms = std::move(place.terms);
    });
  }
  log_.truncated |= !plan.terms;
  return plan.terms ? &plan : nullptr;
}

void Recorder::leave_plan() noexcept {
  const Level& plan = open_plans_.front();
  auto& failed = plan.outer->failed_call_and_culprit;
  if (plan.terms && plan.caller->culprit() != none && failed.first == none) {
    failed = {plan.call, plan.culprit(plan.caller->culprit())};
  }
  open_plans_.pop_front();
}

NodeId Recorder::Level::culprit(NodeId own) const {
  if (own == none) {
    return none;
  }
  return own == failed_call_and_culprit.first ? failed_call_and_culprit.second : id(own);
}

void Recorder::note_verdict(const Record& event) {
  if_there_is_room([&] { log_changes(); });  // the environment's, on which the verdict rests
  log_term(Kind::Other, none, event);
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
    const PlTerm id = id_term(tree_.culprit(culprit));
    log_term(Kind::Other, none, Record(compound("raised", {id, error.term()})));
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
  plan_table_.end_tick();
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

Time Recorder::now() const { return recording_->options.timing ? monotonic_time() : 0; }

}  // namespace bt::swi
