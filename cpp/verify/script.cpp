#include "verify/script.hpp"

#include <algorithm>

namespace bt::verify {
namespace {

/// Waits for the row that a step ends with.
class Finder final : public Sink {
 public:
  Finder(const Explorer& explorer, Id state, Id label)
      : states_(explorer.states()), labels_(explorer.labels()), state_(state), label_(label) {}

  bool add(const Word* row) override {
    is_found_ =
        state_ != no_id && std::equal(row, row + states_.width(), states_.row(state_)) &&
        (label_ == no_id || std::equal(labels_.row(label_), labels_.row(label_) + labels_.width(),
                                       row + states_.width()));
    return !is_found_;
  }

  [[nodiscard]] bool is_found() const { return is_found_; }

 private:
  const Table& states_;
  const Table& labels_;
  Id state_;
  Id label_;
  bool is_found_ = false;
};

Decisions decisions_of(const TreeSystem& system) {
  Decisions decisions;
  for (const Choices::Point& point : system.path()) {
    decisions.push_back(point.value);
  }
  return decisions;
}

}  // namespace

std::vector<Decisions> script_for(TreeSystem& system, const Explorer& explorer,
                                  const std::vector<Step>& steps) {
  Finder start(explorer, steps.front().source, no_id);
  system.initial_states(start);
  std::vector<Decisions> script{decisions_of(system)};
  for (const Step& step : steps) {
    Finder finder(explorer, step.target, step.label);
    const bool has_failed = !system.ticks(explorer.states().row(step.source), finder);
    if (step.target == no_id ? !has_failed : !finder.is_found()) {
      throw Divergence();
    }
    script.push_back(decisions_of(system));
  }
  return script;
}

}  // namespace bt::verify
