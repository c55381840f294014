#include "swi/group.hpp"

#include "engine/random.hpp"
#include "engine/rehearsal.hpp"
#include "engine/ticker.hpp"
#include "swi/c_stack.hpp"

namespace bt::swi {
namespace {

using Outcome = Population::Outcome;

/// Holds back the error of the agent with the lowest index, so that the others get their turn.
class HeldError {
 public:
  template <class Body>
  void attempt(std::size_t agent, Body&& body) {
    try {
      body();
    } catch (const Raised& error) {
      if (error.is_urgent()) {
        throw;
      }
      if (!error_ || agent < agent_) {
        error_ = error;
        agent_ = agent;
      }
    }
  }

  void release() const {
    if (error_) {
      throw Raised(*error_);
    }
  }

 private:
  std::optional<Raised> error_;
  std::size_t agent_ = 0;
};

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
  return {*tree_, population_.cells(agent), extras(agent).kept, workspace_, member(agent)};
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
  const Frame frame;
  const PlTerm values = options_.values.term();
  for (std::size_t agent = first; agent < last; ++agent) {
    const auto run_in = [&](World&& world) {
      Ticker(program_, world, workspace_)
          .initialise(population_.cells(agent), random::generator_from(seed(agent)));
    };
    const Frame each;
    try {
      Moment moment(options_.clock);
      program_.code().uses_terms ? run_in(HookWorld(blackboard(agent), moment)) : run_in(World());
    } catch (const Fault& fault) {
      tree_->throw_fault(fault, member(agent));
    }
    for_each_item(values, [&](PlTerm pair) { blackboard(agent, pair[1]).set(pair[1], pair[2]); });
    handle_signals();
  }
}

/// Call while handling an exception of the engine.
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

Status Group::tick(std::size_t agent, Moment& moment, const PlTerm* name) {
  HookWorld world(blackboard(agent), moment);
  return tick(agent, world, name);
}

Status Group::tick(std::size_t agent, HookWorld& world, const PlTerm* name) {
  if (!tree_->name().variables().empty()) {
    world.bind_name(name != nullptr ? *name : options_.name.term());
  }
  // A copy, since a hook may stop the watching.
  const std::shared_ptr<Watcher> watcher = extras_[agent]->watcher;
  if (watcher) {
    watcher->begin_tick(world);  // before the clock is read, since it may wait
  }
  if (program_.is_timed()) {
    world.now();
  }
  Ticker ticker(program_, world, workspace_, watcher.get());
  Status status{};
  try {
    try {
      status = ticker.tick(population_.cells(agent));
    } catch (const std::exception&) {
      rethrow_for(agent, world.culprit());
    }
  } catch (const Raised& error) {
    population_.outcome(agent) = Outcome::Error;
    if (watcher) {
      watcher->fail_tick(world, extras_[agent]->culprit, error);
    }
    throw;
  }
  population_.outcome(agent) = static_cast<Outcome>(status);
  if (watcher) {
    watcher->end_tick(world, status);
  }
  return status;
}

void Group::halt(std::size_t agent) {
  const Frame frame;
  Moment moment(options_.clock);
  HookWorld world(blackboard(agent), moment);
  ++extras_[agent]->halt_count;
  const std::shared_ptr<Watcher> watcher = extras_[agent]->watcher;
  try {
    Ticker(program_, world, workspace_, watcher.get()).halt(population_.cells(agent));
  } catch (const std::exception&) {
    rethrow_for(agent, world.culprit());
  }
}

void Group::reset(std::size_t agent) {
  HeldError error;
  error.attempt(agent, [&] { halt(agent); });
  extras(agent).kept = {};
  population_.outcome(agent) = Outcome::NotTicked;
  initialise(agent, agent + 1);
  error.release();
}

void Group::tick_all(std::uint64_t ticks, unsigned threads) {
  population_.readmit();
  const bool native = program_.is_native() && !is_watched();
  // Only a clock makes native agents wait for each other between ticks.
  const std::uint64_t at_once = native && !program_.is_timed() ? ticks : 1;
  std::optional<Rehearsal> rehearsal;
  if (!native && Rehearsal::is_useful(program_)) {
    require_c_stack(tree_->levels());
    rehearsal.emplace(program_);
  }
  HeldError error;
  for (std::uint64_t done = 0; done < ticks; done += at_once) {
    const Frame frame;
    Moment moment(options_.clock);
    const Time now = program_.is_timed() ? moment.now() : 0;
    handle_signals();
    if (native) {
      require_c_stack(tree_->levels());
      if (const auto failure = population_.tick(at_once, threads, now, handle_signals)) {
        error.attempt(failure->agent, [&] { throw_native(*failure); });
      }
      continue;
    }
    for (std::size_t agent = 0; agent < population_.size(); ++agent) {
      if (rehearsal && agent % Rehearsal::group_size == 0) {
        const std::size_t count = std::min(Rehearsal::group_size, population_.size() - agent);
        rehearsal->run(population_.cells(agent), count, now);
      }
      if (population_.outcome(agent) != Outcome::Error) {
        error.attempt(agent, [&] { tick(agent, moment); });
        frame.rewind();
        handle_signals();
      }
    }
  }
  error.release();
}

void Group::throw_native(const Population::Error& error) {
  try {
    std::rethrow_exception(error.exception);
  } catch (const std::exception&) {
    rethrow_for(error.agent, none);
  }
}

void Group::halt_all() {
  HeldError error;
  // An agent without Extras has never called a hook, so nobody would notice its halt.
  for (std::size_t agent = 0; agent < extras_.size(); ++agent) {
    if (extras_[agent]) {
      error.attempt(agent, [&] { halt(agent); });
    }
  }
  error.release();
}

bool Group::is_watched() const {
  return std::any_of(extras_.begin(), extras_.end(),
                     [](const auto& extras) { return extras && extras->watcher; });
}

}  // namespace bt::swi
