#pragma once

#include <functional>
#include <memory>

#include "swi/verify/fact_hooks.hpp"
#include "swi/verify/problem_reader.hpp"

namespace bt::swi {

/// A tree as a system that can be explored, made from the Setup of with_search/6 in
/// verify/setup.pl. That term must outlive this object.
class SearchSetup {
 public:
  /// How far the search has got, for the reports of its progress.
  struct Progress {
    std::size_t states;
    std::size_t ticks;
  };

  SearchSetup(PlTerm setup, std::function<Progress()> progress);

  [[nodiscard]] const Tree& tree() const { return subject_.tree; }
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] logic::Budget& budget() { return budget_; }
  [[nodiscard]] verify::TreeSystem& system() { return system_; }

  /// `max_states`, `max_memory`, `max_time` or `system_memory(Bytes)`.
  [[nodiscard]] PlTerm limit_term(logic::Limit limit) const;

  /// Gives what `search` does, or `bad_atom(Index, Error)` if a proposition could not be evaluated.
  /// The other faults of a search become Prolog errors.
  PlTerm outcome_of(const std::function<PlTerm()>& search) const;

 private:
  void heartbeat();

  Sandbox sandbox_;
  Subject subject_;
  std::function<Progress()> progress_;
  double next_report_;
  logic::Budget budget_;
  Symbols symbols_;
  Problem problem_;
  PrologTerms terms_;
  std::unique_ptr<FactHooks> hooks_;
  verify::TreeSystem system_;
};

}  // namespace bt::swi
