#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "swi/agent/tick_listener.hpp"
#include "swi/verify/prolog_terms.hpp"
#include "swi/verify/visits.hpp"
#include "verify/tree_system.hpp"

namespace bt::swi {

/// The real hooks over some dynamic predicates, which verify/facts.pl keeps. The host cell numbers
/// the state of those together with the terms that the agent stores.
class FactHooks final : public verify::RealHooks {
 public:
  /// `facts` is `facts(HasEnvironment, WatchesVisits)`. The references must outlive this object.
  FactHooks(logic::Budget& budget, const Subject& subject, PrologTerms& terms,
            std::optional<verify::Period> period, PlTerm facts);

  Cell first_state() override;
  void tick(const Run& run) override;

 private:
  /// One solution of the environment.
  struct Way {
    logic::Id facts;
    Record writes;  ///< to the blackboard, as a list of `Key-Value`; empty if there are none
  };

  logic::Id step_environment(const Run& run, HookCaller& caller, logic::Id facts);
  void number_variables(const verify::FrameLayout& layout, const StoredTerms& stored, Cell* frame);
  Cell state_number(logic::Id facts, StoredTerms&& stored);

  logic::Budget& budget_;
  const Subject& subject_;
  PrologTerms& terms_;
  std::optional<verify::Period> period_;
  bool has_environment_;
  WatchedNodes watched_;
  std::shared_ptr<TickListener> goal_listener_;  ///< of the tree's declared monitors, if any
  Workspace workspace_;

  logic::Table states_;  ///< pairs of the facts' number and the stored terms' number
  std::unordered_map<logic::Id, StoredTerms> stored_by_number_;

  // The environment's solutions, and how many decisions it took to get them.
  std::vector<Way> ways_;
  std::size_t ways_depth_ = 0;
};

}  // namespace bt::swi
