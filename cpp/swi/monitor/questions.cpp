#include "swi/monitor/questions.hpp"

#include <algorithm>
#include <utility>

#include "swi/agent/tick_listener.hpp"
#include "swi/monitor/callbacks.hpp"
#include "swi/prolog/predicate.hpp"
#include "swi/tree/expression_reader.hpp"

namespace bt::swi {
namespace {

/// The arguments of `questions(Starts, References, Solutions, Ends)`.
constexpr std::size_t starts = 1;
constexpr std::size_t references = 2;

/// Asks when a declared monitor first needs an answer, which is after the environment's update.
class DeclaredQuestions final : public TickListener {
 public:
  explicit DeclaredQuestions(Record questions) : questions_(std::move(questions)) {}

  void begin_tick(HookCaller& caller) override {
    truths_.reset();
    caller.set_goal_listener(this);
    questions_.begin_tick(caller);
  }
  Observer* observer_for(HookCaller& caller) override { return questions_.observer_for(caller); }
  void end_tick(HookCaller& /*caller*/, Status /*status*/) override {}
  void fail_tick(HookCaller& /*caller*/, NodeId /*culprit*/, const Raised& /*error*/) override {}

  bool is_true(const HookCaller& caller, std::size_t number) {
    if (!truths_) {
      truths_ = guarded([&] { return questions_.truths(caller); });
    }
    return std::find(truths_->begin(), truths_->end(), number) != truths_->end();
  }

 private:
  Questions questions_;
  std::optional<std::vector<std::size_t>> truths_;
};

/// Output N is 1 if question N is true, and else 0.
class Answers final : public MonitorGoals {
 public:
  explicit Answers(PlTerm questions) : questions_(questions) {}

  [[nodiscard]] std::shared_ptr<TickListener> new_listener() const override {
    return std::make_shared<DeclaredQuestions>(questions_);
  }

  [[nodiscard]] double evaluate(const double* /*inputs*/, std::size_t output) const override {
    const HookCaller* caller = HookCaller::innermost();
    auto* listener =
        caller == nullptr ? nullptr : dynamic_cast<DeclaredQuestions*>(caller->goal_listener());
    if (listener == nullptr) {
      throw std::logic_error("a monitor's goal was asked outside a tick with hooks");
    }
    return listener->is_true(*caller, output) ? 1 : 0;
  }

 private:
  Record questions_;
};

}  // namespace

Questions::Questions(Record questions)
    : questions_(std::move(questions)),
      asks_at_start_(!is_nil(questions_.term()[starts])),
      asks_about_visits_(!is_nil(questions_.term()[references])),
      watched_([asked = questions_](const Tree& tree) {
        const PlTerm_var pairs;
        check(callback::nodes_in_question({asked.term(), tree.model(), pairs}));
        return PlTerm(pairs);
      }) {}

void Questions::begin_tick(const HookCaller& caller) {
  observer_.reset();
  visits_.clear();
  watched_.forget_if_many();
  if (asks_at_start_) {
    PlFrame frame;
    const PlTerm_var solutions;
    check(callback::ask_at_start({questions_.term(), atom_term(caller.hook_module()), solutions}));
    at_start_ = Record(solutions);
    frame.rewind();
  }
}

Observer* Questions::observer_for(const HookCaller& caller) {
  return asks_about_visits_ ? &observer_.emplace(caller, watched_, visits_, nullptr) : nullptr;
}

std::vector<std::size_t> Questions::truths(const HookCaller& caller) const {
  PlFrame frame;
  const PlTerm visits = list_term(visits_, [&](const Record& visit) { return visit.term(); });
  const PlTerm_var list;
  check(callback::ask_at_end({questions_.term(), atom_term(caller.hook_module()),
                              asks_at_start_ ? at_start_.term() : nil_term(), visits, list}));
  std::vector<std::size_t> numbers;
  for_each_item(list, [&](PlTerm number) { numbers.push_back(number.as_size_t()); });
  frame.rewind();
  return numbers;
}

// answer_function(+Questions, -Function): for the form call/3 of core/expressions.pl.
BT_PREDICATE_OF(bt_monitor_foreign, answer_function, 2) {
  return unify(A2, function_blob.make(std::make_shared<Answers>(A1)));
}

}  // namespace bt::swi
