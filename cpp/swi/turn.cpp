#include "swi/turn.hpp"

#include <array>
#include <mutex>

namespace bt::swi {
namespace {

const functor_t member_functor = PL_new_functor_sz(PL_new_atom("population_agent"), 2);

/// Asking Prolog for a default agent would cost more than a small tick, so each thread remembers a
/// few. A tree keeps its name alive, so the entry of a live agent cannot be about a reused atom.
struct KnownName {
  atom_t name = 0;
  std::weak_ptr<Home> home;
};

std::shared_ptr<Home> ask_for_default_agent(PlTerm name) {
  static const predicate_t default_agent = PL_predicate("default_agent", 2, "bt_core_trees");
  const PlTermv arguments(name, PlTerm_var());
  check(call(default_agent, arguments.termv()));
  return agent_blob.get(arguments[1]);
}

KnownName& entry_for(atom_t name) {
  constexpr std::size_t entries = 61;
  thread_local std::array<KnownName, entries> known;
  return known[name % entries];
}

}  // namespace

void Turn::take_agent() {
  atom_t atom = 0;
  KnownName* const known = PL_get_atom(raw(term_), &atom) ? &entry_for(atom) : nullptr;
  if (known != nullptr && known->name == atom && take_by_name(known->home.lock())) {
    return;
  }
  const std::shared_ptr<Home>* handle = agent_blob.find(term_);
  if (handle == nullptr && PL_is_functor(raw(term_), member_functor)) {
    handle = population_blob.find(term_[1]);
    index_ = handle == nullptr ? 0 : term_[2].as_size_t() - 1;
  }
  if (handle != nullptr) {
    home_ = handle->get();
    if (!take() || index_ >= group().population().size()) {
      throw_about("existence_error", nullptr, nullptr);
    }
    return;
  }
  while (!take_by_name(ask_for_default_agent(term_))) {
    // The tree was redefined while we waited.
  }
  // If a transaction made the agent and is undone, no redefinition will find it to retire it.
  if (known != nullptr && !call("system", "current_transaction", {PlTerm_var()})) {
    *known = {atom, named_home_};
  }
}

bool Turn::take_by_name(std::shared_ptr<Home> home) {
  named_home_ = std::move(home);
  home_ = named_home_.get();
  by_name_ = home_ != nullptr && !home_->retired && take();
  return by_name_;
}

void Turn::take_population() {
  whole_population_ = true;
  home_ = population_blob.get(term_).get();
  if (!take()) {
    throw_about("existence_error", nullptr, nullptr);
  }
}

bool Turn::take() {
  try {
    home_->lock.lock(handle_signals);
  } catch (const TurnLock::Deadlock&) {
    throw_about("permission_error", "wait_for", "its thread is waiting for this one");
  }
  locked_ = true;
  if (!home_->freed && (!home_->retired || home_->lock.is_reentered())) {
    return true;
  }
  finish();
  return false;
}

void Turn::leave() {
  if (locked_) {
    locked_ = false;
    home_->lock.unlock();
  }
}

void Turn::finish() {
  leave();
  if (home_->retired) {
    free_if_unused(*home_);
  }
}

void Turn::finish_with_exception() {
  try {
    rethrow_as_raised();
  } catch (const std::exception&) {
    finish();
    throw;
  }
}

void Turn::retire(Home& home) {
  home.retired = true;
  free_if_unused(home);
}

void Turn::free_if_unused(Home& home) {
  if (home.lock.try_lock()) {
    const std::lock_guard guard(home.lock, std::adopt_lock);
    free(home);
  }
}

void Turn::free(Home& home) {
  if (home.freed) {
    return;
  }
  struct Release {
    Home& home;
    ~Release() {
      home.freed = true;
      home.group.reset();
    }
  } release{home};
  home.group->halt_all();
}

const HookWorld* Turn::enclosing_tick() const {
  if (!home_->lock.is_reentered()) {
    return nullptr;
  }
  for (HookWorld* world = HookWorld::innermost(); world != nullptr; world = world->outer()) {
    if (group().owns(world->blackboard()) && world->blackboard().member().value_or(0) == index_) {
      return world;
    }
  }
  return nullptr;
}

void Turn::require_idle(const char* action) const {
  // Clocks and signal handlers also run during a turn, outside any tick.
  const bool is_member = !whole_population_ && group().options().is_population;
  if (is_member ? enclosing_tick() != nullptr : home_->lock.is_reentered()) {
    throw_about("permission_error", action, "it is being ticked or halted by this thread");
  }
}

void Turn::throw_about(const char* formal, const char* action, const char* why) const {
  const PlTerm kind = atom_term(whole_population_ ? "population" : "agent");
  throw_error(action == nullptr ? compound(formal, {kind, term_})
                                : compound(formal, {atom_term(action), kind, term_}),
              why);
}

}  // namespace bt::swi
