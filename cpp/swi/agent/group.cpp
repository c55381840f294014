#include "swi/agent/group.hpp"

#include <algorithm>
#include <utility>

#include "engine/random.hpp"
#include "engine/ticker.hpp"
#include "swi/agent/first_error.hpp"
#include "swi/prolog/c_stack.hpp"

namespace bt::swi {
namespace {

using Outcome = Population::Outcome;

/// Drops those that are finished, and returns a copy, since a hook may add another.
TickListeners active(TickListeners& listeners) {
  const auto is_finished = [](const auto& listener) { return listener->is_finished(); };
  listeners.erase(std::remove_if(listeners.begin(), listeners.end(), is_finished), listeners.end());
  return listeners;
}

Observers observers_of(const TickListeners& listeners, HookCaller& caller) {
  Observers observers;
  for (const auto& listener : listeners) {
    observers.add(listener->observer_for(caller));
  }
  return observers;
}

/// Tells every listener, even if some throw, and then throws the first exception.
template <class Tell>
void tell_all(const TickListeners& listeners, Tell&& tell) {
  std::exception_ptr first;
  for (const auto& listener : listeners) {
    try {
      guarded([&] { tell(*listener); });
    } catch (const std::exception&) {
      first = first ? first : std::current_exception();
    }
  }
  if (first) {
    std::rethrow_exception(first);
  }
}

}  // namespace

Group::Group(std::shared_ptr<const Tree> tree, std::size_t size, Options options)
    : tree_(std::move(tree)),
      program_(tree_->program()),
      options_(std::move(options)),
      population_(program_, size),
      workspace_(program_.new_workspace()) {
  initialise(0, size);
}

Group::Extras& Group::add_extras(std::size_t agent) {
  extras_.resize(population_.size());
  extras_[agent] = std::make_unique<Extras>();
  return *extras_[agent];
}

Blackboard Group::blackboard(std::size_t agent) {
  return {*tree_, population_.cells(agent), extras(agent).stored, workspace_, member(agent)};
}

Blackboard Group::blackboard(std::size_t agent, PlTerm key) {
  if (program_.code().uses_terms || !tree_->find_variable(key)) {
    return blackboard(agent);
  }
  return {*tree_, population_.cells(agent), no_terms_, workspace_, member(agent)};
}

Cell Group::seed(std::size_t agent) const { return random::member_seed(options_.seed, agent); }

void Group::initialise(std::size_t first, std::size_t last) {
  require_c_stack(program_.code().derivation_depth);
  const PlFrame frame;
  const PlTerm values = options_.values.term();
  for (std::size_t agent = first; agent < last; ++agent) {
    const auto run_in = [&](Host host) {
      Ticker(program_, host, workspace_)
          .initialise(population_.cells(agent), random::generator_from(seed(agent)));
    };
    const PlFrame each;
    try {
      TickClock clock(options_.clock);
      program_.code().uses_terms ? run_in(HookCaller(blackboard(agent), clock).host()) : run_in({});
    } catch (const Fault& fault) {
      tree_->throw_fault(fault, member(agent));
    }
    for_each_item(values, [&](PlTerm pair) { blackboard(agent, pair[1]).set(pair[1], pair[2]); });
    handle_signals();
  }
}

void Group::rethrow_for(std::size_t agent, NodeId culprit) {
  try {
    throw;
  } catch (const Fault& fault) {
    extras(agent).culprit = fault.leaf;
    tree_->throw_fault(fault, member(agent));
  } catch (const Raised&) {
    extras(agent).culprit = culprit;
    throw;
  }
}

Status Group::tick(std::size_t agent, TickClock& clock, const PlTerm* name) {
  HookCaller caller(blackboard(agent), clock);
  return tick(agent, caller, caller.host(), name);
}

Status Group::tick(std::size_t agent, HookCaller& caller, Host host, const PlTerm* name) {
  if (!tree_->name().variables().empty()) {
    caller.bindings().bind_name(name != nullptr ? *name : options_.name.term());
  }
  const TickListeners listeners = active(extras_[agent]->listeners);
  for (const auto& listener : listeners) {
    listener->begin_tick(caller);  // before the clock is read, since it may wait
  }
  if (program_.is_timed()) {
    host.clock.now();
  }
  Observers observers = observers_of(listeners, caller);
  Status status{};
  try {
    try {
      status = Ticker(program_, host, workspace_, observers.get()).tick(population_.cells(agent));
    } catch (const std::exception&) {
      rethrow_for(agent, caller.culprit());
    }
  } catch (const Raised& error) {
    population_.outcome(agent) = Outcome::Error;
    tell_all(listeners,
             [&](auto& each) { each.fail_tick(caller, extras_[agent]->culprit, error); });
    throw;
  }
  population_.outcome(agent) = static_cast<Outcome>(status);
  tell_all(listeners, [&](auto& each) { each.end_tick(caller, status); });
  return status;
}

void Group::halt(std::size_t agent, Halting halting) {
  const PlFrame frame;
  TickClock clock(options_.clock);
  HookCaller caller(blackboard(agent), clock);
  ++extras_[agent]->halt_count;
  const TickListeners listeners = active(extras_[agent]->listeners);
  Observers observers = observers_of(listeners, caller);
  const auto end_halt = [&] { tell_all(listeners, [](auto& each) { each.end_halt(); }); };
  try {
    try {
      Ticker ticker(program_, caller.host(), workspace_, observers.get());
      halting == Halting::WithCleanUps ? ticker.halt_with_clean_ups(population_.cells(agent))
                                       : ticker.halt(population_.cells(agent));
    } catch (const std::exception&) {
      rethrow_for(agent, caller.culprit());
    }
  } catch (const Raised&) {
    end_halt();
    throw;
  }
  end_halt();
}

void Group::reset(std::size_t agent) {
  FirstError error;
  error.attempt(agent, [&] { halt(agent, Halting::WithCleanUps); });
  extras(agent).stored = {};
  population_.outcome(agent) = Outcome::NotTicked;
  initialise(agent, agent + 1);
  error.throw_if_any();
}

void Group::halt_before_freeing() {
  FirstError error;
  // An agent without Extras has never called a hook, so nobody would notice its halt.
  for (std::size_t agent = 0; agent < extras_.size(); ++agent) {
    if (extras_[agent]) {
      error.attempt(agent, [&] { halt(agent, Halting::WithCleanUps); });
      const TickListeners listeners = std::exchange(extras_[agent]->listeners, {});
      error.attempt(agent, [&] { tell_all(listeners, [](auto& each) { each.on_free(); }); });
    }
  }
  error.throw_if_any();
}

bool Group::has_listeners() const {
  return std::any_of(extras_.begin(), extras_.end(),
                     [](const auto& extras) { return extras && !extras->listeners.empty(); });
}

}  // namespace bt::swi
