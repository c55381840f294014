#include "swi/tick/step_table.hpp"

#include <functional>
#include <mutex>
#include <utility>

#include "swi/prolog/terms.hpp"

namespace bt::swi {
namespace {

constexpr std::size_t most_bytes = 16'000'000;
/// About what a step takes, or a state besides its text.
constexpr std::size_t bytes_of_entry = 128;

}  // namespace

StepTable::Key::Key(NodeId asker, const Record& before, Event given)
    : state(before.identity()),
      node(asker),
      event(std::uint64_t{given.child} << 4U | static_cast<std::uint64_t>(given.kind) << 2U |
            static_cast<std::uint64_t>(given.status)) {}

bool StepTable::Key::operator==(const Key& other) const {
  return state == other.state && node == other.node && event == other.event;
}

std::size_t StepTable::Hash::operator()(const Key& key) const {
  constexpr std::size_t large_prime = 1'000'003;
  return (std::hash<const void*>()(key.state) * large_prime + key.node) * large_prime + key.event;
}

std::optional<StepTable::Step> StepTable::find(NodeId node, const Record& state,
                                               Event event) const {
  const std::shared_lock lock(mutex_);
  const auto found = steps_.find({node, state, event});
  return found == steps_.end() ? std::nullopt : std::optional(found->second.step);
}

StepTable::Step StepTable::add(NodeId node, const Record& state, Event event, Step step) {
  std::string text;
  if (!step.state.empty()) {
    const PlFrame frame;
    const PlTerm term = step.state.term();
    if (!term.is_ground()) {
      return step;  // its text would leave out the constraints on its variables
    }
    text = canonical_text(term);
  }
  const std::lock_guard lock(mutex_);
  if (bytes_ > most_bytes) {
    steps_.clear();
    states_.clear();
    bytes_ = 0;
  }
  const auto [known, is_new] = states_.try_emplace(std::move(text), step.state);
  bytes_ += bytes_of_entry + (is_new ? bytes_of_entry + 2 * known->first.size() : 0);
  step.state = known->second;
  steps_.try_emplace({node, state, event}, Entry{state, step});
  return step;
}

}  // namespace bt::swi
