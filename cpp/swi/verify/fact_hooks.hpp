#pragma once

#include <exception>
#include <functional>
#include <unordered_map>

#include "swi/verify/prolog_terms.hpp"
#include "verify/tree_system.hpp"

namespace bt::swi {

/// The real hooks over some dynamic predicates. The host cell numbers the clauses of those together
/// with what the agent keeps. verify/facts.pl puts each tick in a snapshot of the database.
class FactHooks final : public verify::RealHooks {
 public:
  /// `facts` is `facts(Context, FirstClauses)`. The arguments must outlive this object.
  FactHooks(logic::Budget& budget, const Tree& tree, PlTerm name, PrologTerms& terms, PlTerm facts);

  Cell first_state() override;
  void tick(const verify::FrameLayout& layout, Cell* frame, verify::Choices& choices,
            logic::ProbeObserver& probes) override;

  /// Prolog calls back for the tick itself, once the snapshot is ready.
  static void run_prepared_tick();

 private:
  void run_tick(Cell* frame, StoredTerms& stored, verify::Choices& choices, Observer& observer,
                std::exception_ptr& error);
  Cell state_number(PlTerm clauses, const StoredTerms& stored);

  logic::Budget& budget_;
  const Tree& tree_;
  PlTerm name_;
  PrologTerms& terms_;
  PlTerm facts_;
  Workspace workspace_;
  std::unordered_map<Cell, StoredTerms> kept_by_state_;
};

}  // namespace bt::swi
