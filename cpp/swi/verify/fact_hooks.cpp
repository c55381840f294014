#include "swi/verify/fact_hooks.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "swi/prolog/predicate.hpp"
#include "swi/tick/node_state.hpp"
#include "swi/verify/callbacks.hpp"

namespace bt::swi {
namespace {

/// A hook draws through Prolog, and might catch the exception of a limit on its way back.
class HookDecider final : public verify::SearchDecider {
 public:
  HookDecider(logic::Budget& budget, verify::Choices& choices, std::optional<verify::Period> period)
      : SearchDecider(budget, choices, period), charged_(budget) {}

  std::uint64_t draw(std::uint64_t count, const double* weights) override {
    return keeping_error([&] {
      poll();
      return SearchDecider::draw(count, weights);
    });
  }

  void charge(std::size_t bytes) {
    keeping_error([&] {
      charged_.charge(bytes);
      charged_.check_clock();
    });
  }

  /// Calls `body`, and then throws what a draw has thrown meanwhile. An interruption or a limit
  /// comes first, since the halts that follow it draw where the run before did something else.
  template <class Body>
  void supervise(Body body) {
    try {
      body();
    } catch (const logic::LimitReached&) {
      throw;
    } catch (const Raised& raised) {
      if (!error_ || raised.is_urgent()) {
        throw;
      }
    } catch (const std::exception&) {
      error_ = error_ ? error_ : std::current_exception();
    }
    if (error_) {
      std::rethrow_exception(error_);
    }
  }

 private:
  template <class Body>
  std::invoke_result_t<Body> keeping_error(Body body) {
    try {
      return body();
    } catch (const std::exception&) {
      error_ = error_ ? error_ : std::current_exception();
      throw;
    }
  }

  logic::Budget& charged_;
  std::exception_ptr error_;
};

/// The timers of plans are not in the frame, where the search advances the others.
void advance_timers(StoredTerms& stored, const verify::Period& period) {
  for (auto& [call, plan] : stored.plans) {
    verify::Timers(plan.tree->program(), period).advance(plan.cells.data());
    advance_timers(plan.stored, period);
  }
}

}  // namespace

FactHooks::FactHooks(logic::Budget& budget, const Subject& subject, PrologTerms& terms,
                     std::optional<verify::Period> period, PlTerm facts)
    : budget_(budget),
      subject_(subject),
      terms_(terms),
      period_(period),
      has_environment_(facts[1].as_bool()),
      watched_([&subject, watches_visits = facts[2].as_bool()](const Tree& tree) {
        require_finite_draws(tree.program());
        if (!watches_visits) {
          return nil_term();
        }
        const PlTerm_var pairs;
        check(callback::watched_nodes({subject.sandbox.box(), tree.model(), pairs}));
        return PlTerm(pairs);
      }),
      goal_listener_(new_goal_listener(subject.tree)),
      workspace_(subject.tree.program().new_workspace()),
      states_(budget, logic::word_bits) {}

Cell FactHooks::first_state() { return state_number(0, {}); }

void FactHooks::tick(const Run& run) {
  PlFrame terms_frame;
  Cell& state = run.frame[run.layout.host_cell()];
  const logic::Word parts = *states_.row(static_cast<logic::Id>(state));
  StoredTerms stored = stored_by_number_.at(static_cast<logic::Id>(parts));
  for (CellIndex slot = 0; slot < run.layout.term_count(); ++slot) {
    stored.terms[StoredTerms::slot_key(slot)] = terms_.term(run.frame[run.layout.term_cell(slot)]);
  }

  HookDecider decider(budget_, run.choices, period_);
  HookCaller caller({subject_.tree, run.frame, stored, workspace_}, decider, decider,
                    &subject_.sandbox);
  caller.bindings().bind_name(subject_.name);
  auto before = static_cast<logic::Id>(parts >> 32U);
  if (has_environment_) {
    decider.supervise([&] { before = step_environment(run, caller, before); });
  }

  const PlTerm box = subject_.sandbox.box();
  const PlTerm facts_before = integer_term(before);
  check(callback::begin_tick({box, facts_before}));
  std::vector<Record> visits;
  VisitObserver observer(caller, watched_, visits, &run.probes);
  Observers both;
  if (goal_listener_) {
    goal_listener_->begin_tick(caller);
    both.add(&observer);
    both.add(goal_listener_->observer_for(caller));
  }
  decider.supervise([&] {
    try {
      Ticker(subject_.tree.program(), caller.host(), workspace_,
             goal_listener_ ? both.get() : &observer)
          .tick(run.frame);
    } catch (const Raised& raised) {
      rethrow_from_hook(raised);
    }
  });

  const PlTerm_var after;
  const PlTerm_var truths;
  const PlTerm_var bytes;
  const PlTerm visit_list = list_term(visits, [](const Record& visit) { return visit.term(); });
  check(callback::end_tick({box, facts_before, visit_list, after, truths, bytes}));
  budget_.charge(bytes.as_size_t());
  for_each_item(truths, [&](PlTerm input) { run.probes.inputs().at(input.as_size_t()) = 1; });
  number_variables(run.layout, stored, run.frame);
  for (CellIndex slot = 0; slot < run.layout.term_count(); ++slot) {
    stored.take(StoredTerms::slot_key(slot));
  }
  if (period_) {
    advance_timers(stored, *period_);
  }
  state = state_number(after.as_uint32_t(), std::move(stored));
  terms_frame.rewind();
}

/// Takes one of the environment's solutions, and returns the number of the facts that it leaves.
logic::Id FactHooks::step_environment(const Run& run, HookCaller& caller, logic::Id facts) {
  if (run.choices.repeats(ways_depth_)) {
    run.choices.skip_to(ways_depth_);
  } else {
    const PlTerm_var ways;
    check(callback::environment_outcomes({subject_.sandbox.box(), integer_term(facts), ways}));
    ways_depth_ = run.choices.depth();
    ways_.clear();
    for_each_item(ways, [&](PlTerm way) {
      ways_.push_back({way[1].as_uint32_t(), is_nil(way[2]) ? Record() : Record(way[2])});
    });
  }
  const Way& way = ways_[run.choices.choose(ways_.size())];
  if (!way.writes.empty()) {
    for_each_item(way.writes.term(),
                  [&](PlTerm pair) { caller.blackboard().set(pair[1], pair[2]); });
    number_variables(run.layout, caller.stored(), run.frame);
    std::copy_n(run.frame, run.layout.size(), run.start);
  }
  return way.facts;
}

void FactHooks::number_variables(const verify::FrameLayout& layout, const StoredTerms& stored,
                                 Cell* frame) {
  for (CellIndex slot = 0; slot < layout.term_count(); ++slot) {
    const Record value = stored.find(StoredTerms::slot_key(slot));
    Cell& number = frame[layout.term_cell(slot)];
    if (!(value == terms_.term(number))) {
      number = terms_.number(value.term());
    }
  }
}

Cell FactHooks::state_number(logic::Id facts, StoredTerms&& stored) {
  logic::Id number = 0;
  if (const PlTerm items = stored_items(stored); !is_nil(items) || !stored.entries.empty()) {
    const PlTerm entries =
        list_term(stored.entries, [&](const auto& entry) { return entry.second.term(); });
    number = terms_.number(compound("stored", {items, entries}));
  }
  stored_by_number_.try_emplace(number, std::move(stored));
  const logic::Word parts = logic::pair_word(facts, number);
  return states_.intern(&parts).id;
}

// draw(+Outcomes, -Index) is semidet: Outcomes is a count, or a list of positive weights. Fails
// unless a search or a replay is calling a hook or the environment.
BT_PREDICATE_OF(bt_verify_foreign, draw, 2) {
  const HookCaller* caller = HookCaller::innermost();
  auto* decider = caller == nullptr ? nullptr : dynamic_cast<verify::Decider*>(&caller->chance());
  if (decider == nullptr) {
    return false;
  }
  if (A1.is_integer()) {
    return unify(A2, count_term(decider->draw(A1.as_size_t(), nullptr)));
  }
  std::vector<double> weights;
  for_each_item(A1, [&](PlTerm weight) { weights.push_back(weight.as_float()); });
  return unify(A2, count_term(decider->draw(weights.size(), weights.data())));
}

// charge_search(+Bytes): for an environment with many solutions. Raises if a limit has been
// reached.
BT_PREDICATE_OF(bt_verify_foreign, charge_search, 1) {
  const HookCaller* caller = HookCaller::innermost();
  if (auto* decider = caller == nullptr ? nullptr : dynamic_cast<HookDecider*>(&caller->chance())) {
    decider->charge(A1.as_size_t());
  }
  return true;
}

// calling_node(-Id): the node whose hook this thread is in. It is 0 outside, and in a plan.
BT_PREDICATE_OF(bt_verify_foreign, calling_node, 1) {
  const HookCaller* caller = HookCaller::innermost();
  return unify(
      A1, id_term(caller == nullptr ? none : outside_plans(*caller, caller->current_call().node)));
}

// calling_plan(-Model, -Id) is semidet: the same within the innermost plan, if there is one.
BT_PREDICATE_OF(bt_verify_foreign, calling_plan, 2) {
  const HookCaller* caller = HookCaller::innermost();
  return caller != nullptr && caller->is_of_plan() && unify(A1, caller->tree().model()) &&
         unify(A2, id_term(caller->current_call().node));
}

}  // namespace bt::swi
