#include "swi/tree/guard_run.hpp"
#include "swi/prolog/callbacks.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

namespace bt::swi {
namespace {

std::atomic<std::int64_t> next_key{0};

/// A destructor cannot call Prolog, so it leaves its clause for the next writer to retract.
class Orphans {
 public:
  /// Never destroyed, since garbage collection may still be at work while the process exits.
  static Orphans& all() {
    static auto* const orphans = new Orphans;
    return *orphans;
  }

  void add(std::int64_t key) {
    const std::lock_guard lock(mutex_);
    keys_.push_back(key);
  }

  std::vector<std::int64_t> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(keys_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<std::int64_t> keys_;
};

}  // namespace

GuardRun::GuardRun(std::vector<Branch> branches)
    : branches_(std::move(branches)), key_(next_key++) {
  for (const Branch& branch : branches_) {
    for (const Pattern* hook : {branch.guard, branch.action}) {
      if (hook != nullptr) {
        variables_.insert(variables_.end(), hook->variables().begin(), hook->variables().end());
      }
    }
  }
  std::sort(variables_.begin(), variables_.end());
  variables_.erase(std::unique(variables_.begin(), variables_.end()), variables_.end());
}

GuardRun::~GuardRun() {
  if (has_clause_) {
    Orphans::all().add(key_);
  }
}

bool GuardRun::warm_up(const std::function<void(NodeId)>& last_look) {
  unsigned uses = cold_uses_.load();
  // Threads that get here together write a clause each, which does no harm.
  if (uses + 1 == warm && !has_clause_) {
    for (const Branch& branch : branches_) {
      last_look(branch.guard_id);
    }
    write_clause();
  }
  cold_uses_.compare_exchange_strong(uses, uses + 1);
  return false;
}

void GuardRun::write_clause() {
  PlFrame frame;
  for (const std::int64_t orphan : Orphans::all().take()) {
    callback::forget_guards({integer_term(orphan)});
    frame.rewind();
  }
  const TreeVariables fresh(variables_.empty() ? 0 : variables_.back() + 1);
  ListBuilder branches;
  for (const Branch& branch : branches_) {
    branches.add([&] {
      const PlTerm guard = branch.guard->instantiate(fresh);
      return branch.action == nullptr ? compound("guard", {guard})
                                      : compound("guard", {guard, branch.action->instantiate(fresh),
                                                           integer_term(branch.action_id)});
    });
  }
  check(callback::compile_guards({integer_term(key_), fresh.values(variables_), branches.close()}));
  has_clause_ = true;
}

std::optional<GuardRun::Answer> GuardRun::ask(const TreeVariables& bindings, std::uint32_t count,
                                              const PlTermv& arguments) {
  check(count == branches_.size()
            ? arguments[0].unify_integer(-1 - key_)
            : arguments[0].unify_integer(key_) && arguments[1].unify_integer(count));
  if (!variables_.empty()) {
    put(arguments[2], bindings.values(variables_));
  }
  try {
    if (!callback::first_guard(arguments)) {
      has_clause_ = false;
      cold_uses_ = 0;
      return std::nullopt;
    }
    const int position = arguments[3].as_int();
    return Answer{static_cast<std::uint32_t>(position < 0 ? -1 - position : position),
                  position >= 0};
  } catch (const Raised&) {
    cold_uses_ = 0;
    throw;
  }
}

}  // namespace bt::swi
