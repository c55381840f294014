// The foreign side of measure/answer.pl.

#include <array>
#include <map>
#include <memory>
#include <numeric>
#include <optional>

#include "logic/alphabet.hpp"
#include "swi/measure/callbacks.hpp"
#include "swi/prolog/callbacks.hpp"
#include "swi/prolog/predicate.hpp"
#include "swi/verify/search_setup.hpp"
#include "verify/measure/exact.hpp"
#include "verify/measure/sampling.hpp"

namespace bt::swi {
namespace {

using measure::Aim;
using measure::Goal;
using measure::Quantity;

const std::map<std::string_view, Quantity> quantities{{"probability", Quantity::Probability},
                                                      {"expected_ticks", Quantity::ExpectedTicks},
                                                      {"fewest_ticks", Quantity::FewestTicks},
                                                      {"most_ticks", Quantity::MostTicks},
                                                      {"share", Quantity::Share}};

/// The formula is neither a safety nor a co-safety formula.
struct Undecidable : std::exception {};

/// Reads a list of `odds(Id, Statuses, Weights)`.
verify::LeafOdds read_odds(PlTerm list) {
  verify::LeafOdds all;
  for_each_item(list, [&](PlTerm item) {
    const NodeId leaf = read_id(item[1]);
    all.resize(std::max<std::size_t>(all.size(), leaf + 1));
    for_each_item(item[2], [&](PlTerm name) { all[leaf].statuses.push_back(*status_of(name)); });
    for_each_item(item[3], [&](PlTerm weight) { all[leaf].weights.push_back(weight.as_float()); });
  });
  return all;
}

Goal monitored_goal(logic::Budget& budget, const Problem& problem) {
  std::vector<logic::Id> atoms(problem.atoms.tests.size());
  if (atoms.size() > logic::Monitor::most_atoms) {
    throw logic::MonitorTooLarge();
  }
  std::iota(atoms.begin(), atoms.end(), 0);
  const logic::Monitor monitor(budget, problem.formulas, problem.specifications.front(),
                               logic::Alphabets(problem.atoms.tests).over(atoms));
  const logic::MonitorVerdict in_the_limit = monitor.verdict_in_the_limit(budget);
  if (in_the_limit == logic::MonitorVerdict::Pending) {
    throw Undecidable();
  }
  return Goal::following(monitor, in_the_limit == logic::MonitorVerdict::Holds);
}

/// Reads a goal of measure/question.pl.
Goal read_goal(PlTerm goal, SearchSetup& setup) {
  if (name_of(goal) == "monitor") {
    return monitored_goal(setup.budget(), setup.problem());
  }
  if (name_of(goal) == "counting") {
    return Goal::counting();
  }
  const logic::Id horizon = goal[1].is_integer() ? goal[1].as_uint32_t() : logic::unbounded;
  return name_of(goal) == "always" ? Goal::always(horizon) : Goal::eventually(horizon);
}

/// Gives what `body` does, or else `limit(Which)` or `refused(Why)`.
PlTerm outcome_of(SearchSetup& setup, const std::function<PlTerm()>& body) {
  const auto refused = [](const char* why) { return compound("refused", {atom_term(why)}); };
  return setup.outcome_of([&] {
    try {
      return body();
    } catch (const logic::LimitReached& reached) {
      return compound("limit", {setup.limit_term(reached.limit())});
    } catch (const verify::TickError& error) {
      std::rethrow_if_nested(error);
      throw;
    } catch (const Undecidable&) {
      return refused("formula");
    } catch (const logic::MonitorTooLarge&) {
      return refused("large_formula");
    } catch (const measure::EndlessTick&) {
      return refused("endless_tick");
    } catch (const measure::OpenChoice&) {
      return refused("open_choice");
    }
  });
}

/// One call of exact_measure/3.
class Exact {
 public:
  Exact(PlTerm setup, PlTerm task)
      : setup_(setup, [this] { return progress(); },
               {read_odds(task[3]), &callback::report_states}),
        task_(task) {}

  PlTerm run() {
    const PlTerm outcome = outcome_of(setup_, [&] { return answer(); });
    const auto [states, ticks] = progress();
    return compound("outcome", {outcome, count_term(states), count_term(ticks),
                                count_term(setup_.budget().peak_bytes())});
  }

 private:
  [[nodiscard]] SearchSetup::Progress progress() const {
    return measure_ ? SearchSetup::Progress{measure_->state_count(), measure_->tick_count()}
                    : SearchSetup::Progress{0, 0};
  }

  PlTerm answer() {
    goal_ = read_goal(task_[2], setup_);
    measure_.emplace(setup_.budget(), setup_.system(), *goal_);
    measure_->explore();
    const PlTerm least = side(Aim::Least);
    return compound("exact", {least, measure_->has_choices() ? side(Aim::Most) : least});
  }

  /// `side(Low-High, Chances)`
  PlTerm side(Aim aim) {
    const measure::Bounds bounds = measure_->answer(quantities.at(name_of(task_[1])), aim);
    ListBuilder chances;
    if (task_[4].as_bool()) {
      for (const double chance : measure_->distribution(aim)) {
        chances.add([&] { return float_term(chance); });
      }
    }
    return compound("side", {compound("-", {float_term(bounds.low), float_term(bounds.high)}),
                             chances.close()});
  }

  SearchSetup setup_;
  PlTerm task_;
  std::optional<Goal> goal_;
  std::optional<measure::ExactMeasure> measure_;
};

/// One call of sampled_measure/4.
class Sampled {
 public:
  Sampled(PlTerm setup, PlTerm task, PlTerm plan, PlTerm done)
      : setup_(setup, [this] { return progress(); },
               {read_odds(task[3]), &callback::report_runs, true}),
        task_(task),
        plan_{done[1].as_size_t(),  plan[1].as_size_t(),   plan[2].as_size_t(),
              plan[3].as_int64_t(), plan[4].as_uint32_t(), plan[5].as_bool()} {
    logic::Limits limits = setup_.budget().limits();
    limits.seconds -= done[2].as_float();
    setup_.budget().set_limits(limits);
  }

  PlTerm run() {
    const PlTerm outcome = outcome_of(setup_, [&] { return answer(); });
    return compound("outcome", {outcome, count_term(0), count_term(ticks_),
                                count_term(setup_.budget().peak_bytes())});
  }

 private:
  [[nodiscard]] SearchSetup::Progress progress() const {
    return {sampling_ ? sampling_->runs_begun() : plan_.first_run, plan_.runs};
  }

  PlTerm answer() {
    constexpr std::array endings{"reached", "missed", "looping", "cut_off"};
    constexpr std::size_t usual_ticks = 1000;
    goal_ = read_goal(task_[2], setup_);
    if (plan_.most_ticks == 0) {
      plan_.most_ticks = goal_->horizon() != logic::unbounded
                             ? goal_->horizon()
                             : std::max(usual_ticks, goal_->pending_count());
    }
    const measure::Subject subject{setup_.tree().program(), setup_.problem().atoms, setup_.terms(),
                                   setup_.options(), *goal_};
    const measure::Sampling::Tally tally = sampling_.emplace(setup_.budget(), subject, plan_).run();
    ListBuilder list;
    for (const auto& [run, count] : tally) {
      ticks_ += count * (goal_->is_counting() ? plan_.most_ticks : run.second);
      const PlTerm ending = atom_term(endings.at(static_cast<std::size_t>(run.first)));
      const PlTerm runs = compound("runs", {ending, count_term(run.second), count_term(count)});
      list.add([&] { return runs; });
    }
    const PlTerm runs = list.close();
    const PlTerm known =
        compound("known", {atom_term(goal_->pending_holds() ? "true" : "false"),
                           count_term(measure::Walker::counted_ticks(plan_.most_ticks))});
    return compound("sampled", {runs, known, count_term(plan_.most_ticks)});
  }

  SearchSetup setup_;
  PlTerm task_;
  measure::Sampling::Plan plan_;
  std::optional<Goal> goal_;
  std::optional<measure::Sampling> sampling_;
  std::size_t ticks_ = 0;
};

}  // namespace

// exact_measure(+Setup, +Task, -Outcome): Task is task(Quantity, Goal, Odds, WantsChances), and
// Outcome is outcome(Answer, States, Ticks, Bytes).
BT_PREDICATE_OF(bt_measure_foreign, exact_measure, 3) {
  return unify(A3, std::make_unique<Exact>(A1, A2)->run());
}

// sampled_measure(+Setup, +Task, +Plan, +Done, -Outcome): the same by random runs. Plan is
// plan(Runs, MostTicks, Seed, Threads, SeesAllDraws), with 0 ticks for the default. Done is
// done(Runs, Seconds) for the earlier calls. This one may again leave some runs to the next.
BT_PREDICATE_OF(bt_measure_foreign, sampled_measure, 5) {
  return unify(A5, std::make_unique<Sampled>(A1, A2, A3, A4)->run());
}

}  // namespace bt::swi
