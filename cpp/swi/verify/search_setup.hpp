#pragma once

#include <functional>
#include <memory>

#include "swi/verify/callbacks.hpp"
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

  /// What a measure needs otherwise than a proof does.
  struct Use {
    verify::LeafOdds odds{};
    const Callback* report = &callback::report_progress;  ///< is given the Progress and the seconds
    bool samples = false;  ///< Then the outcomes of a draw need not be few.
  };

  SearchSetup(PlTerm setup, std::function<Progress()> progress)
      : SearchSetup(setup, std::move(progress), Use()) {}
  SearchSetup(PlTerm setup, std::function<Progress()> progress, Use use);

  [[nodiscard]] const Tree& tree() const { return subject_.tree; }
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] logic::Budget& budget() { return budget_; }
  [[nodiscard]] verify::TreeSystem& system() { return system_; }
  [[nodiscard]] const verify::TreeSystem::Options& options() const { return options_; }
  [[nodiscard]] verify::Terms& terms() { return terms_; }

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
  const Callback& report_;
  double next_report_;
  logic::Budget budget_;
  Symbols symbols_;
  Problem problem_;
  PrologTerms terms_;
  std::unique_ptr<FactHooks> hooks_;
  verify::TreeSystem::Options options_;
  verify::TreeSystem system_;
};

}  // namespace bt::swi
