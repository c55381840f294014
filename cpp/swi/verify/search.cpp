// The foreign side of verify/search.pl.

#include <array>

#include "swi/prolog/c_stack.hpp"
#include "swi/prolog/predicate.hpp"
#include "swi/verify/callbacks.hpp"
#include "swi/verify/fact_hooks.hpp"
#include "swi/verify/problem_reader.hpp"
#include "verify/checker.hpp"
#include "verify/script.hpp"

namespace bt::swi {
namespace {

using verify::Checker;
using verify::TreeSystem;
using verify::Verdict;

constexpr double seconds_between_reports = 3;
constexpr std::size_t longest_trace = 2'000'000;

PlTerm count_term(std::size_t count) { return integer_term(static_cast<std::int64_t>(count)); }

PlTerm script_term(const std::vector<verify::Decisions>& script) {
  ListBuilder ticks;
  for (const verify::Decisions& decisions : script) {
    ticks.add([&] {
      ListBuilder list;
      for (const std::uint64_t decision : decisions) {
        list.add([&] { return count_term(decision); });
      }
      return list.close();
    });
  }
  return ticks.close();
}

PlTerm result_term(const Verdict& verdict, TreeSystem& system, const Checker& checker) {
  constexpr std::array limit_names{"max_states", "max_memory", "max_time"};
  if (verdict.kind == Verdict::Kind::Holds) {
    return atom_term("holds");
  }
  if (verdict.kind == Verdict::Kind::Unknown) {
    return compound("unknown",
                    {atom_term(limit_names.at(static_cast<std::size_t>(verdict.limit)))});
  }
  const auto& [steps, loop_start] = verdict.counterexample;
  if (steps.size() > longest_trace) {
    return compound("too_long", {count_term(steps.size())});
  }
  return compound("violated", {script_term(script_for(system, checker.explorer(), steps)),
                               count_term(loop_start ? *loop_start + 1 : 0)});
}

PlTerm unticked_term(const Program& program, const TreeSystem& system) {
  ListBuilder ids;
  for (const Node& node : program.nodes()) {
    if (!system.was_ticked(node.id)) {
      ids.add([&] { return id_term(node.id); });
    }
  }
  return ids.close();
}

/// One call of search/6.
class Search {
 public:
  Search(const Tree& tree, PlTerm name, PlTerm problem, PlTerm hooks, PlTerm settings)
      : tree_(tree),
        symbols_(tree.symbols()),
        problem_(read_problem(problem, symbols_)),
        terms_(budget_, tree, symbols_, name, settings[5]),
        hooks_(hooks.is_compound() ? std::make_unique<FactHooks>(budget_, tree, name, terms_, hooks)
                                   : nullptr),
        system_(budget_, tree.program(), problem_.atoms, terms_,
                {hooks_.get(), settings[4].as_bool()}),
        checker_(budget_, system_, problem_.formulas, problem_.specifications) {
    budget_.set_limits({settings[1].as_size_t(), settings[2].as_size_t(), settings[3].as_float()});
  }

  PlTerm run() {
    try {
      return outcome(checker_.run());
    } catch (logic::AtomFault& fault) {
      const PlTerm atom = count_term(std::exchange(fault.leaf, none));
      try {
        tree_.throw_fault(fault);
      } catch (const Raised& error) {
        return compound("bad_atom", {atom, error.term()});
      }
    } catch (const Fault& fault) {
      tree_.throw_fault(fault);
    } catch (const verify::Divergence&) {
      refuse(tree_, none, "hidden_state");
    }
  }

 private:
  PlTerm outcome(const std::vector<Verdict>& verdicts) {
    const verify::Explorer& explorer = checker_.explorer();
    const PlTerm summary = compound(
        "summary",
        {count_term(std::min<std::size_t>(explorer.states().size(), budget_.limits().states)),
         count_term(explorer.tick_count()), float_term(budget_.seconds()),
         count_term(budget_.peak_bytes()),
         checker_.is_complete() ? unticked_term(tree_.program(), system_) : atom_term("unknown")});
    budget_.set_limits({});
    ListBuilder list;
    for (const Verdict& verdict : verdicts) {
      list.add([&] {
        return compound("verdict", {result_term(verdict, system_, checker_),
                                    count_term(verdict.states), float_term(verdict.seconds)});
      });
    }
    return compound("outcome", {list.close(), summary});
  }

  void heartbeat() {
    handle_signals();
    if (budget_.seconds() >= next_report_) {
      next_report_ = budget_.seconds() + seconds_between_reports;
      const PlFrame frame;
      callback::report_progress({count_term(checker_.explorer().states().size()),
                                 count_term(checker_.explorer().tick_count()),
                                 float_term(budget_.seconds())});
    }
  }

  const Tree& tree_;
  logic::Budget budget_{{}, [this] { heartbeat(); }};
  Symbols symbols_;
  Problem problem_;
  PrologTerms terms_;
  std::unique_ptr<FactHooks> hooks_;
  TreeSystem system_;
  Checker checker_;
  double next_report_ = seconds_between_reports;
};

}  // namespace

// search(+Program, +Name, +Problem, +Hooks, +settings(States, Bytes, Seconds, Coverage, Trie),
// -Out)
//
// Hooks is `abstract` or facts(Context, Clauses). Out is outcome(Verdicts, Summary), or else
// bad_atom(Index, Error) if a proposition could not be evaluated.
BT_PREDICATE_OF(bt_verify_foreign, search, 6) {
  const Tree& tree = *tree_blob.get(A1);
  require_c_stack(tree.levels());
  return A6.unify_term(std::make_unique<Search>(tree, A2, A3, A4, A5)->run());
}

// run_prepared_tick
BT_PREDICATE_OF(bt_verify_foreign, run_prepared_tick, 0) {
  FactHooks::run_prepared_tick();
  return true;
}

// decide(+Count, -Index) is semidet: fails unless a search or a replay is calling a hook.
BT_PREDICATE_OF(bt_verify_foreign, decide, 2) {
  const HookCaller* caller = HookCaller::innermost();
  auto* decider = caller == nullptr ? nullptr : dynamic_cast<verify::Decider*>(&caller->chance());
  return decider != nullptr && A2.unify_term(count_term(decider->decide(A1.as_size_t())));
}

}  // namespace bt::swi
