#include "verify/checker.hpp"

#include "verify/ctl.hpp"
#include "verify/ltl.hpp"

#include <algorithm>
#include <utility>

namespace bt::verify {
namespace {

// LTL is also tried on the unfinished graph, at sizes so far apart that a proof pays little for it.
constexpr std::size_t first_trial = 4096;
constexpr std::size_t trial_growth = 16;

bool needs_edges(const std::vector<Specification>& specifications) {
  return std::any_of(specifications.begin(), specifications.end(),
                     [](const Specification& each) { return each.logic != Logic::Invariant; });
}

Verdict verdict_of(Verdict::Kind kind) {
  Verdict verdict;
  verdict.kind = kind;
  return verdict;
}

Verdict unknown(const LimitReached& reached) {
  Verdict verdict = verdict_of(Verdict::Kind::Unknown);
  verdict.limit = reached.limit();
  return verdict;
}

Verdict violation_along(const Graph& graph, const Path& path) {
  Verdict verdict = verdict_of(Verdict::Kind::Violated);
  verdict.counterexample.loop_start = path.loop_start;
  for (const Id id : path.edges) {
    const Edge edge = graph.edge(id);
    verdict.counterexample.steps.push_back({graph.source(id), edge.target, edge.label});
  }
  return verdict;
}

}  // namespace

Checker::Checker(Budget& budget, System& system, const Formulas& formulas,
                 std::vector<Specification> specifications)
    : budget_(budget),
      formulas_(formulas),
      specifications_(std::move(specifications)),
      verdicts_(specifications_.size()),
      open_count_(static_cast<std::size_t>(
          std::count_if(specifications_.begin(), specifications_.end(),
                        [](const Specification& each) { return each.remark_on == no_id; }))),
      explorer_(budget, system, needs_edges(specifications_)) {}

std::vector<Verdict> Checker::run() {
  Verdict rest = verdict_of(Verdict::Kind::Holds);
  try {
    search();
  } catch (const LimitReached& reached) {
    rest = unknown(reached);
    check_invariants();
  }
  if (explorer_.failed_state() != no_id) {
    rest = violation_ending_with({explorer_.failed_state(), no_id, no_id});
  } else {
    check_temporal();
  }
  decide_rest(rest);
  return std::move(verdicts_);
}

void Checker::search() {
  std::size_t next_trial = first_trial;
  while (explorer_.advance()) {
    check_invariants();
    if (explorer_.graph().edge_count() >= next_trial) {
      next_trial *= trial_growth;
      check_temporal();
    }
    if (open_count_ == 0 && !specifications_.empty()) {
      return;
    }
  }
  check_invariants();
  is_complete_ = explorer_.failed_state() == no_id;
}

void Checker::check_invariants() {
  for (; checked_labels_ < explorer_.first_steps().size(); ++checked_labels_) {
    const Step step = explorer_.first_steps()[checked_labels_];
    for (std::size_t i = 0; i < specifications_.size(); ++i) {
      const Specification& specification = specifications_[i];
      if (specification.logic == Logic::Invariant &&
          verdicts_[i].kind == Verdict::Kind::Undecided &&
          !test_bit(explorer_.labels().row(step.label), formulas_[specification.formula].atom)) {
        decide(i, violation_ending_with(step));
      }
    }
  }
}

void Checker::check_temporal() {
  for (std::size_t i = 0; i < specifications_.size(); ++i) {
    const Logic logic = specifications_[i].logic;
    const Id subject = specifications_[i].remark_on;
    if (verdicts_[i].kind == Verdict::Kind::Undecided &&
        (subject == no_id || verdicts_[subject].kind == Verdict::Kind::Holds) &&
        (logic == Logic::Ltl || (logic == Logic::Ctl && is_complete_))) {
      const double start = budget_.seconds();
      refute(i);
      temporal_seconds_ += budget_.seconds() - start;
    }
  }
}

void Checker::refute(std::size_t index) {
  const Specification& specification = specifications_[index];
  const auto method = specification.logic == Logic::Ltl ? refute_ltl : refute_ctl;
  try {
    const std::optional<Path> path =
        method(budget_, explorer_.graph(), explorer_.labels(), formulas_, specification);
    if (path) {
      decide(index, violation_along(explorer_.graph(), *path));
    } else if (is_complete_) {
      decide(index, verdict_of(Verdict::Kind::Holds));
    }
  } catch (const LimitReached& reached) {
    if (is_complete_) {
      decide(index, unknown(reached));
    }
  }
}

Verdict Checker::violation_ending_with(Step last) const {
  Verdict verdict = verdict_of(Verdict::Kind::Violated);
  verdict.counterexample.steps = explorer_.steps_to(last.source);
  verdict.counterexample.steps.push_back(last);
  return verdict;
}

void Checker::decide(std::size_t index, Verdict verdict) {
  verdict.states = std::min<std::size_t>(explorer_.states().size(), budget_.limits().states);
  verdict.seconds = budget_.seconds() - temporal_seconds_;
  verdicts_[index] = std::move(verdict);
  open_count_ -= specifications_[index].remark_on == no_id ? 1 : 0;
}

void Checker::decide_rest(const Verdict& verdict) {
  for (std::size_t i = 0; i < verdicts_.size(); ++i) {
    if (verdicts_[i].kind == Verdict::Kind::Undecided) {
      decide(i, verdict);
    }
  }
}

}  // namespace bt::verify
