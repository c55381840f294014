#include "swi/agent/turn.hpp"
#include "swi/prolog/callbacks.hpp"

#include <array>
#include <mutex>

namespace bt::swi {
namespace {

const PlFunctor member_functor("population_agent", 2);
const PlFunctor later_member_functor("population_agent", 3);

/// Asking Prolog for a default agent would cost more than a small tick, so each thread remembers a
/// few. A tree keeps its name alive, so the entry of a live agent cannot be about a reused atom.
struct KnownName {
  atom_t name = 0;
  std::weak_ptr<GroupHandle> handle;
};

std::shared_ptr<GroupHandle> ask_for_default_agent(PlTerm name) {
  const PlTermv arguments(name, PlTerm_var());
  check(callback::default_agent(arguments));
  return agent_blob.get(arguments[1]);
}

KnownName& entry_for(atom_t name) {
  constexpr std::size_t entries = 61;
  thread_local std::array<KnownName, entries> known;
  return known[name % entries];
}

}  // namespace

PlTerm member_term(PlTerm population, const Population& members, std::size_t index) {
  const PlTerm number = count_term(index + 1);
  const std::uint32_t generation = members.generation(index);
  return generation == 0
             ? compound("population_agent", {population, number})
             : compound("population_agent", {population, number, integer_term(generation)});
}

void Turn::take_agent() {
  const atom_t atom = atom_of(term_).value_or(0);
  KnownName* const known = atom != 0 ? &entry_for(atom) : nullptr;
  if (known != nullptr && known->name == atom && take_by_name(known->handle.lock())) {
    return;
  }
  const std::shared_ptr<GroupHandle>* handle = agent_blob.find(term_);
  const bool is_later = handle == nullptr && term_.is_functor(later_member_functor);
  if (handle == nullptr && (is_later || term_.is_functor(member_functor))) {
    handle = population_blob.find(term_[1]);
    index_ = handle == nullptr ? 0 : term_[2].as_size_t() - 1;
  }
  if (handle != nullptr) {
    handle_ = handle->get();
    if (!take() || index_ >= group().population().size()) {
      throw_about("existence_error", nullptr, nullptr);
    }
    // The hooks of a member that has just died may still use it.
    const Population& members = group().population();
    if (members.generation(index_) != (is_later ? term_[3].as_size_t() : 0) ||
        (!members.is_living(index_) && enclosing_tick() == nullptr)) {
      throw_about("existence_error", nullptr, "it has died");
    }
    return;
  }
  while (!take_by_name(ask_for_default_agent(term_))) {
    // The tree was redefined while we waited.
  }
  // If a transaction made the agent and is undone, no redefinition will find it to retire it.
  if (known != nullptr && !callback::current_transaction({PlTerm_var()})) {
    *known = {atom, named_handle_};
  }
}

bool Turn::take_by_name(std::shared_ptr<GroupHandle> handle) {
  named_handle_ = std::move(handle);
  handle_ = named_handle_.get();
  by_name_ = handle_ != nullptr && !handle_->retired && take();
  return by_name_;
}

void Turn::take_population() {
  whole_population_ = true;
  handle_ = population_blob.get(term_).get();
  if (!take()) {
    throw_about("existence_error", nullptr, nullptr);
  }
}

void Turn::lock(GroupHandle& handle) {
  try {
    handle.lock.lock(handle_signals);
  } catch (const TurnLock::Deadlock&) {
    throw_about("permission_error", "wait_for", "its thread is waiting for this one");
  }
}

bool Turn::take() {
  if (handle_->world) {
    lock(*handle_->world);
    has_world_ = true;
    ++handle_->world->inhabitants_turns;
  }
  lock(*handle_);
  locked_ = true;
  if (has_world_ && !handle_->freed && !handle_->lock.is_reentered()) {
    group().follow_world();
  }
  if (!handle_->freed && (!handle_->retired || handle_->lock.is_reentered())) {
    return true;
  }
  finish();
  return false;
}

void Turn::leave() {
  if (locked_) {
    locked_ = false;
    handle_->lock.unlock();
  }
  if (has_world_) {
    has_world_ = false;
    --handle_->world->inhabitants_turns;
    handle_->world->lock.unlock();
  }
}

/// Members may also be born and die in the tick or the halt of a single one.
void Turn::end_round() {
  if (!handle_->freed && !handle_->lock.is_reentered() &&
      group().population().has_births_or_deaths()) {
    FirstError error;
    group().end_round(error);
    error.throw_if_any();
  }
}

void Turn::finish() {
  const bool upgrades = handle_->awaits_upgrade && !handle_->lock.is_reentered();
  if (upgrades) {
    handle_->awaits_upgrade = false;
  }
  leave();
  if (handle_->world && handle_->world->retired) {
    free_if_unused(*handle_->world);
  }
  if (handle_->retired) {
    free_if_unused(*handle_);
  } else if (upgrades && !handle_->freed) {
    check(callback::upgrade_agent({term_, PlTerm_var()}));
  }
}

void Turn::finish_with_exception() {
  try {
    rethrow_as_raised();
  } catch (const std::exception&) {
    FirstError later;  // the first error is the one to report
    later.attempt(0, [&] { end_round(); });
    finish();
    throw;
  }
}

void Turn::retire(GroupHandle& handle) {
  handle.retired = true;
  free_if_unused(handle);
}

void Turn::free_if_unused(GroupHandle& handle) {
  // An agent with a world is not a default agent, and is only retired when it is new and idle.
  if (handle.lock.try_lock()) {
    const std::lock_guard guard(handle.lock, std::adopt_lock);
    free(handle);
  }
}

void Turn::free(GroupHandle& handle) {
  if (handle.freed) {
    return;
  }
  // An interruption leaves it as it is, so that a second call halts the remaining actions.
  const FirstError error = handle.group->halt_before_freeing();
  handle.freed = true;
  handle.group.reset();
  error.throw_if_any();
}

HookCaller* Turn::enclosing_tick() const {
  if (!handle_->lock.is_reentered()) {
    return nullptr;
  }
  for (HookCaller* caller = HookCaller::innermost(); caller != nullptr; caller = caller->outer()) {
    if (group().owns(caller->blackboard()) && caller->blackboard().member().value_or(0) == index_) {
      return caller;
    }
  }
  return nullptr;
}

void Turn::require_idle(const char* action) const {
  if (!handle_->lock.is_reentered()) {
    return;
  }
  if (handle_->lock.is_borrowed()) {
    throw_about("permission_error", action, "it is waiting for this thread to end");
  }
  // Clocks and signal handlers also run during a turn, outside any tick.
  const bool is_member = !whole_population_ && group().options().is_population;
  if (const HookCaller* tick = enclosing_tick();
      tick != nullptr ? !tick->is_abandoned() : !is_member) {
    throw_about("permission_error", action, "it is being ticked or halted by this thread");
  }
}

void Turn::require_stoppable() const {
  if (handle_->lock.is_borrowed() || handle_->lock.depth() != handle_->inhabitants_turns + 1) {
    require_idle("halt");
  }
}

void Turn::throw_about(const char* formal, const char* action, const char* why) const {
  const PlTerm kind = atom_term(whole_population_ ? "population" : "agent");
  throw_error(action == nullptr ? compound(formal, {kind, term_})
                                : compound(formal, {atom_term(action), kind, term_}),
              why);
}

}  // namespace bt::swi
