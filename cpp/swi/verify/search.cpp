// The foreign side of verify/search.pl.

#include <algorithm>
#include <memory>

#include "swi/prolog/predicate.hpp"
#include "swi/verify/search_setup.hpp"
#include "verify/checker.hpp"
#include "verify/script.hpp"

namespace bt::swi {
namespace {

using verify::Verdict;

constexpr std::size_t longest_trace = 2'000'000;

PlTerm script_term(const std::vector<verify::Decisions>& script) {
  ListBuilder ticks;
  for (const verify::Decisions& decisions : script) {
    ticks.add([&] {
      return list_term(decisions, [&](std::uint64_t decision) { return count_term(decision); });
    });
  }
  return ticks.close();
}

/// One call of search/2.
class Search {
 public:
  explicit Search(PlTerm setup)
      : setup_(setup, [this] { return progress(); }),
        checker_(setup_.budget(), setup_.system(), setup_.problem().formulas,
                 setup_.problem().specifications) {}

  PlTerm run() {
    return setup_.outcome_of([&] { return outcome(checker_.run()); });
  }

 private:
  [[nodiscard]] SearchSetup::Progress progress() const {
    return {checker_.explorer().states().size(), checker_.explorer().tick_count()};
  }

  PlTerm outcome(const std::vector<Verdict>& verdicts) {
    logic::Budget& budget = setup_.budget();
    const PlTerm summary =
        compound("summary", {count_term(std::min(progress().states, budget.limits().states)),
                             count_term(progress().ticks), float_term(budget.seconds()),
                             count_term(budget.peak_bytes()), never_ticked()});
    budget.set_limits({});
    ListBuilder list;
    for (std::size_t i = 0; i < verdicts.size(); ++i) {
      const bool is_remark = setup_.problem().specifications[i].remark_on != logic::no_id;
      list.add([&] {
        return compound("verdict",
                        {result_term(verdicts[i], is_remark), count_term(verdicts[i].states),
                         float_term(verdicts[i].seconds)});
      });
    }
    return compound("outcome", {list.close(), summary});
  }

  PlTerm result_term(const Verdict& verdict, bool is_remark) {
    if (verdict.kind == Verdict::Kind::Holds) {
      return atom_term("holds");
    }
    if (is_remark) {
      return atom_term("does_not_apply");
    }
    if (verdict.kind == Verdict::Kind::Unknown) {
      return compound("unknown", {setup_.limit_term(verdict.limit)});
    }
    const auto& [steps, loop_start] = verdict.counterexample;
    if (steps.size() > longest_trace) {
      return compound("too_long", {count_term(steps.size())});
    }
    return compound("violated",
                    {script_term(script_for(setup_.system(), checker_.explorer(), steps)),
                     count_term(loop_start ? *loop_start + 1 : 0)});
  }

  PlTerm never_ticked() {
    if (!checker_.is_complete()) {
      return atom_term("unknown");
    }
    ListBuilder ids;
    for (const Node& node : setup_.tree().program().nodes()) {
      if (!setup_.system().was_ticked(node.id)) {
        ids.add([&] { return id_term(node.id); });
      }
    }
    return ids.close();
  }

  SearchSetup setup_;
  verify::Checker checker_;
};

}  // namespace

// search(+Setup, -Outcome): Outcome is outcome(Verdicts, Summary), or else bad_atom(Index, Error).
BT_PREDICATE_OF(bt_verify_foreign, search, 2) {
  return unify(A2, std::make_unique<Search>(A1)->run());
}

}  // namespace bt::swi
