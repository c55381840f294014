#include "swi/agent/group.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/random.hpp"
#include "swi/agent/former_tree.hpp"
#include "swi/agent/turn.hpp"
#include "swi/agent/world_link.hpp"
#include "swi/prolog/c_stack.hpp"

namespace bt::swi {
namespace {

using Outcome = Population::Outcome;

bool is_alone(const Group::Options& options) { return !options.is_population && !options.world; }

/// Drops the listeners that are finished, and returns a copy, since a hook may add another.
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

/// Tells every listener each thing in turn, even if some throw, and then throws the first
/// exception.
template <class... Tell>
void tell_all(const TickListeners& listeners, Tell&&... tells) {
  std::exception_ptr first;
  const auto tell_each = [&](const auto& tell) {
    for (const auto& listener : listeners) {
      try {
        guarded([&] { tell(*listener); });
      } catch (const std::exception&) {
        first = first ? first : std::current_exception();
      }
    }
  };
  (tell_each(tells), ...);
  if (first) {
    std::rethrow_exception(first);
  }
}

/// A thread whose C stack is too small has not reached every action, so their state must stay.
void throw_if_out_of_c_stack(const FirstError& error) {
  const PlFrame frame;
  const PlTerm too_small =
      compound("error", {compound("resource_error", {atom_term("c_stack")}), PlTerm_var()});
  if (error.first() && callback::subsumes_term({too_small, error.first()->term()})) {
    error.throw_if_any();
  }
}

}  // namespace

Group::Group(std::shared_ptr<const Tree> tree, std::size_t size, Options options,
             const Ticker::IsReplaced& is_replaced)
    : tree_(std::move(tree)),
      program_(tree_->program()),
      options_(std::move(options)),
      population_(program_, size, {options_.limit, options_.is_shuffled, options_.seed},
                  is_alone(options_) ? nullptr : static_cast<Surroundings*>(this)),
      workspace_(program_.new_workspace()) {
  if (!is_alone(options_)) {
    workspace_.surroundings = this;
    members = options_.is_population ? &population_ : nullptr;
    link();
  }
  initialise(0, size, is_replaced);
}

void Group::link() {
  if (program_.shared_variables().empty()) {
    return;
  }
  if (options_.world) {
    require_world();
    keeper_ = options_.world->group;
  } else {
    // With the seed's bits inverted, its draws differ from those of every member.
    const Cell seed = ~options_.seed & highest_cell;
    keeper_ = std::make_shared<Group>(
        tree_, 1, Options{options_.name, options_.clock, options_.values, seed});
  }
  if (const auto id = link_to_world(*tree_, keeper_->blackboard(0), *this)) {
    throw_mismatch(*id);
  }
}

void Group::follow_world() {
  const std::shared_ptr<Group>& present = options_.world->group;
  if (keeper_ && present && present != keeper_) {
    mismatch_ = link_to_world(*tree_, present->blackboard(0), *this);
    keeper_ = mismatch_ ? keeper_ : present;
  }
}

void Group::require_world() const {
  if (options_.world && (options_.world->freed || options_.world->retired)) {
    tree_->throw_problem(none, atom_term("no_world"));
  }
  if (mismatch_) {
    throw_mismatch(*mismatch_);
  }
}

void Group::throw_mismatch(VariableId id) const {
  const PlTerm worlds_model = options_.world->group->tree()->model();
  tree_->throw_problem(none, compound("world_mismatch", {id_term(id), worlds_model}));
}

void Group::begin_birth(std::size_t parent, std::size_t child) {
  if (!has_extras(parent)) {
    return;
  }
  StoredTerms& from = extras_[parent]->stored;
  StoredTerms& to = extras(child).stored;
  to.entries = from.entries;
  std::copy_if(from.terms.begin(), from.terms.end(), std::inserter(to.terms, to.terms.end()),
               [](const auto& entry) { return entry.first.kind == StoredTerms::Kind::Variable; });
  childs_terms = &to;
  for (const auto& listener : extras_[parent]->listeners) {
    if (auto inherited = listener->for_child()) {
      extras_[child]->listeners.push_back(std::move(inherited));
    }
  }
}

void Group::forget(std::size_t member) noexcept {
  if (member < extras_.size()) {
    extras_[member].reset();
  }
}

void Group::begin_round() {
  if (Group* const keeper = own_keeper(); keeper != nullptr && program_.transient_reset() != none) {
    keeper->between_ticks(0, [](Ticker& ticker, Cell* cells) { ticker.reset_transients(cells); });
  }
}

void Group::halt_the_dead(FirstError& error) {
  while (const std::optional<std::size_t> dead = population_.next_to_halt()) {
    // It will have no later tick, and this one is not to wait for a thread.
    if (!program_.clean_up_owners().empty()) {
      error.attempt(*dead, [&] {
        between_ticks(*dead,
                      [](Ticker& ticker, Cell* cells) { ticker.begin_owed_clean_ups(cells); });
      });
    }
    error.attempt(*dead, [&] { halt_with_clean_ups(*dead, Joining::OrDetach); });
    error.attempt(*dead, [&] { drop_listeners(*dead); });
  }
}

void Group::end_round(FirstError& error) {
  halt_the_dead(error);
  population_.end_round();
}

Group::Extras& Group::add_extras(std::size_t agent) {
  extras_.resize(population_.size());
  extras_[agent] = std::make_unique<Extras>();
  if (auto listener = new_goal_listener(*tree_)) {
    extras_[agent]->listeners.push_back(std::move(listener));
  }
  return *extras_[agent];
}

Blackboard Group::blackboard(std::size_t agent) {
  return {*tree_, population_.cells(agent), extras(agent).stored, workspace_, member(agent)};
}

Blackboard Group::variables(std::size_t agent) {
  if (program_.code().uses_terms) {
    return blackboard(agent);
  }
  return {*tree_, population_.cells(agent), no_terms_, workspace_, member(agent)};
}

Blackboard Group::blackboard(std::size_t agent, PlTerm key) {
  return tree_->find_variable(key) ? variables(agent) : blackboard(agent);
}

void Group::set_seed(Cell seed) {
  options_.seed = seed;
  population_.set_seed(seed);
  population_.rounds = 0;
  for (std::size_t agent = 0; program_.draws() && agent < population_.size(); ++agent) {
    population_.cells(agent)[program_.code().generator] = random::generator_from(this->seed(agent));
  }
}

Cell Group::seed(std::size_t agent) const { return random::member_seed(options_.seed, agent); }

void Group::initialise(std::size_t first, std::size_t last, const Ticker::IsReplaced& is_replaced) {
  require_c_stack(program_.code().derivation_depth);
  const PlFrame frame;
  const PlTerm values = options_.values.term();
  for (std::size_t agent = first; agent < last; ++agent) {
    const auto run_in = [&](Host host) {
      Ticker(program_, host, workspace_)
          .initialise(population_.cells(agent), random::generator_from(seed(agent)), is_replaced);
    };
    const PlFrame each;
    try {
      TickClock clock(options_.clock);
      program_.code().uses_terms ? run_in(HookCaller(blackboard(agent), clock).host())
                                 : run_in({no_hooks, no_bindings, random_draws, clock});
    } catch (const Fault& fault) {
      tree_->throw_fault(fault, member(agent));
    }
    for_each_item(values, [&](PlTerm pair) {
      const std::optional<VariableId> id = tree_->find_variable(pair[1]);
      if (!is_linked() || !id || !program_.variables()[*id].is_shared()) {
        blackboard(agent, pair[1]).set(pair[1], pair[2]);
      }
    });
    handle_signals();
  }
}

void Group::rethrow_for(std::size_t agent, NodeId culprit) {
  // Plans may be nested deeper than this thread's C stack let the halts go.
  extras(agent).owes_halts = stacks_are_full() || !extras(agent).stored.plans.empty();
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
  Extras& own = extras(agent);
  if (own.owes_halts) {
    make_owed_halts(agent);
  }
  if (own.former) {
    tick_former_tree(agent);
  }
  if (!own.stored.terms.empty()) {
    join_tasks(own.stored, Joining::Never);
  }
  HookCaller caller(blackboard(agent), clock);
  return tick(agent, caller, caller.host(), name);
}

Status Group::tick(std::size_t agent, HookCaller& caller, Host host, const PlTerm* name) {
  require_world();
  if (!tree_->name().variables().empty()) {
    caller.bindings().bind_name(name != nullptr ? *name : options_.name.term());
  }
  return extras_[agent]->listeners.empty() ? run_ticker(agent, caller, host, nullptr)
                                           : tick_with_listeners(agent, caller, host);
}

Status Group::run_ticker(std::size_t agent, HookCaller& caller, const Host& host,
                         Observer* observer) {
  if (program_.is_timed()) {
    host.clock.now();
  }
  try {
    try {
      const Status status =
          Ticker(program_, host, workspace_, observer).tick(population_.cells(agent));
      population_.set_outcome(agent, static_cast<Outcome>(status));
      return status;
    } catch (const std::exception&) {
      rethrow_for(agent, caller.culprit());
    }
  } catch (const Raised&) {
    population_.set_outcome(agent, Outcome::Error);
    halt_former_tree_and_rethrow(agent);
  }
}

Status Group::tick_with_listeners(std::size_t agent, HookCaller& caller, const Host& host) {
  const TickListeners listeners = active(extras_[agent]->listeners);
  for (const auto& listener : listeners) {
    listener->begin_tick(caller);  // before the clock is read, since it may wait
  }
  if (program_.is_timed()) {
    host.clock.now();  // if this throws, there is no tick to tell of
  }
  Observers observers = observers_of(listeners, caller);
  Status status{};
  try {
    status = run_ticker(agent, caller, host, observers.get());
  } catch (const Raised& error) {
    tell_all(listeners,
             [&](auto& each) { each.fail_tick(caller, extras_[agent]->culprit, error); });
    throw;
  }
  std::vector<Record> verdicts;
  tell_all(
      listeners, [&](auto& each) { each.judge_tick(caller, status, verdicts); },
      [&](auto& each) {
        for (const Record& event : verdicts) {
          each.note_verdict(event);
        }
        each.end_tick(caller, status);
      });
  return status;
}

void Group::make_owed_halts(std::size_t agent) {
  between_ticks(agent, [](Ticker&, Cell*) {});
}

void Group::tick_former_tree(std::size_t agent) {
  Extras& own = extras(agent);
  try {
    own.former->use(*this, agent, [&](Group& former) { former.tick_clean_ups(agent); });
  } catch (const Raised&) {
    halt_and_rethrow(agent);
  }
}

/// Call these two while handling a Raised. It halts the actions of both trees, whichever raised it.
void Group::halt_and_rethrow(std::size_t agent) {
  between_ticks(agent, [](Ticker& ticker, Cell* cells) { ticker.halt_and_rethrow(cells); });
  throw;
}

void Group::halt_former_tree_and_rethrow(std::size_t agent) {
  if (FormerTree* const former = extras(agent).former.get()) {
    former->use(*this, agent, [&](Group& group) { group.halt_and_rethrow(agent); });
  }
  throw;
}

void Group::between_ticks(std::size_t agent, const std::function<void(Ticker&, Cell*)>& body) {
  const PlFrame frame;
  TickClock clock(options_.clock);
  HookCaller caller(blackboard(agent), clock);
  const TickListeners listeners = active(extras_[agent]->listeners);
  Observers observers = observers_of(listeners, caller);
  const auto end_halt = [&] { tell_all(listeners, [](auto& each) { each.end_halt(); }); };
  try {
    try {
      Ticker ticker(program_, caller.host(), workspace_, observers.get());
      if (std::exchange(extras_[agent]->owes_halts, false)) {
        ticker.halt_in_mid_tick(population_.cells(agent));
      }
      body(ticker, population_.cells(agent));
    } catch (const std::exception&) {
      rethrow_for(agent, caller.culprit());
    }
  } catch (const Raised&) {
    end_halt();
    halt_former_tree_and_rethrow(agent);
  }
  end_halt();
}

void Group::halt(std::size_t agent) {
  ++extras(agent).halt_count;
  between_ticks(agent, [](Ticker& ticker, Cell* cells) { ticker.halt(cells); });
}

void Group::halt_with_clean_ups(std::size_t agent, Joining joining) {
  Extras& own = extras(agent);
  ++own.halt_count;
  FirstError error;
  error.attempt(agent, [&] {
    between_ticks(agent, [](Ticker& ticker, Cell* cells) { ticker.halt_with_clean_ups(cells); });
  });
  if (own.former) {
    error.attempt(agent, [&] {
      own.former->use(*this, agent,
                      [&](Group& former) { former.halt_with_clean_ups(agent, joining); });
    });
  }
  join_tasks(own.stored, joining);
  error.throw_if_any();
}

void Group::halt_in_mid_tick(std::size_t agent) {
  TickClock clock(options_.clock);
  HookCaller caller(blackboard(agent), clock);
  const TickListeners listeners = active(extras_[agent]->listeners);
  Observers observers = observers_of(listeners, caller);
  FirstError error;
  error.attempt(agent, [&] {
    Ticker(program_, caller.host(), workspace_, observers.get())
        .halt_in_mid_tick(population_.cells(agent));
  });
  if (FormerTree* const former = extras(agent).former.get()) {
    error.attempt(agent, [&] {
      former->use(*this, agent, [&](Group& group) { group.halt_in_mid_tick(agent); });
    });
  }
  const Raised reason(compound("unwind", {atom_term("halt")}));
  tell_all(listeners, [&](auto& each) { each.fail_tick(caller, none, reason); });
  error.throw_if_any();
}

void Group::halt_nodes(std::size_t agent, const std::vector<NodeId>& nodes) {
  between_ticks(agent, [&](Ticker& ticker, Cell* cells) { ticker.halt_nodes(cells, nodes); });
}

void Group::tick_clean_ups(std::size_t agent) {
  if (extras(agent).former) {
    tick_former_tree(agent);
  }
  join_tasks(extras(agent).stored, Joining::Never);
  between_ticks(agent, [](Ticker& ticker, Cell* cells) { ticker.tick_clean_ups(cells); });
}

bool Group::is_stopping(std::size_t agent) {
  if (!has_extras(agent)) {
    return Ticker(program_, {}, workspace_).is_stopping(population_.cells(agent));
  }
  const PlFrame frame;
  HookCaller caller(blackboard(agent), stopped_clock);
  return Ticker(program_, caller.host(), workspace_).is_stopping(population_.cells(agent));
}

void Group::reset(std::size_t agent) {
  FirstError error;
  error.attempt(agent, [&] { halt_with_clean_ups(agent); });
  throw_if_out_of_c_stack(error);
  for (const auto& listener : extras(agent).listeners) {
    listener->on_reset();
  }
  extras(agent).stored = {};
  population_.set_outcome(agent, Outcome::NotTicked);
  initialise(agent, agent + 1);
  error.throw_if_any();
}

FirstError Group::halt_before_freeing() {
  FirstError error;
  // An agent without Extras has never called a hook, so nobody would notice its halt.
  for (std::size_t agent = 0; agent < extras_.size(); ++agent) {
    if (extras_[agent]) {
      error.attempt(agent, [&] { halt_with_clean_ups(agent); });
      throw_if_out_of_c_stack(error);
      error.attempt(agent, [&] { drop_listeners(agent); });
    }
  }
  return error;
}

void Group::drop_listeners(std::size_t agent) {
  const TickListeners listeners = std::exchange(extras(agent).listeners, {});
  tell_all(listeners, [](auto& each) { each.on_free(); });
}

bool Group::is_native() const {
  return program_.is_native() && std::none_of(extras_.begin(), extras_.end(), [](const auto& each) {
           return each && (!each->listeners.empty() || each->former);
         });
}

}  // namespace bt::swi
