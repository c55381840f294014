#include "swi/tick/stored_terms.hpp"

#include <array>

#include "swi/prolog/c_stack.hpp"
#include "swi/prolog/callbacks.hpp"

namespace bt::swi {
namespace {

bool join(const Record& task, Joining joining) {
  static constexpr std::array names{"never", "halt", "or_detach", "always"};
  const PlFrame frame;
  require_stack_room();
  callback::cancel_task({task.term()});
  return callback::join_task({atom_term(names[static_cast<std::size_t>(joining)]), task.term()});
}

}  // namespace

bool join_tasks(StoredTerms& stored, Joining joining, NodeId first, NodeId end) {
  constexpr StoredTerms::Kind ending = StoredTerms::Kind::EndingTask;
  bool all_gone = true;
  for (auto entry = stored.terms.lower_bound({ending, first});
       entry != stored.terms.end() && entry->first < StoredTerms::Key{ending, end};) {
    const bool gone = join(entry->second, joining);
    all_gone &= gone;
    entry = gone ? stored.terms.erase(entry) : std::next(entry);
  }
  for (auto plan = stored.plans.lower_bound(first); plan != stored.plans.end() && plan->first < end;
       ++plan) {
    require_c_stack(1);
    all_gone &= join_tasks(plan->second.stored, joining);
  }
  return all_gone;
}

}  // namespace bt::swi
