#include "swi/trace/change_finder.hpp"

#include <algorithm>
#include <utility>

#include "swi/trace/callbacks.hpp"

namespace bt::swi {

ChangeFinder::ChangeFinder(const Blackboard& blackboard) : blackboard_(blackboard) {
  const PlFrame frame;
  const PlTerm_var keys;
  check(callback::recorded_keys({blackboard.tree().model(), keys}));
  for_each_item(keys, [&](PlTerm pair) {
    declared_.push_back({read_id(pair[1]), Record(pair[2])});
  });
  next_slot_ = declared_.size();
}

void ChangeFinder::find(std::vector<Change>& changes) {
  for (trace::Slot slot = 0; slot < declared_.size(); ++slot) {
    Declared& variable = declared_[slot];
    if (!update_copy(variable) && !variable.setting.empty()) {
      continue;
    }
    PlFrame frame;
    const bool is_verdict = blackboard_.tree().program().variables()[variable.id].is_derived();
    const Record setting(compound(is_verdict ? "verdict" : "=",
                                  {variable.key.term(), blackboard_.value(variable.id)}));
    frame.rewind();
    changes.push_back({slot, std::exchange(variable.setting, setting), setting});
  }
  find_undeclared(changes);
}

/// Whether the variable has other cells or other records than the copy had. The only derived
/// variables that are followed are the verdicts of monitors, which are atoms.
bool ChangeFinder::update_copy(Declared& variable) const {
  const Variable& layout = blackboard_.tree().program().variables()[variable.id];
  if (layout.is_derived()) {
    const PlFrame frame;
    const auto verdict = static_cast<Cell>(atom_of(blackboard_.value(variable.id)).value_or(0));
    variable.cells.resize(1);
    return std::exchange(variable.cells[0], verdict) != verdict;
  }
  if (layout.has_cells()) {
    const Cell* first = blackboard_.cells_of(layout);
    if (std::equal(first, first + layout.size, variable.cells.begin(), variable.cells.end())) {
      return false;
    }
    variable.cells.assign(first, first + layout.size);
    return true;
  }
  bool differs = false;
  variable.terms.resize(layout.size);
  for (std::uint32_t i = 0; i < layout.size; ++i) {
    const Record term = blackboard_.term_at(layout.first + i);
    differs |= !(std::exchange(variable.terms[i], term) == term);
  }
  return differs;
}

/// Both maps are in the order of their keys, so one pass merges them.
void ChangeFinder::find_undeclared(std::vector<Change>& changes) {
  auto known = undeclared_.begin();
  const auto remove_known = [&] {
    changes.push_back({known->second.slot, known->second.setting, {}});
    known = undeclared_.erase(known);
  };
  for (const auto& [key, setting] : blackboard_.stored().entries) {
    if (known != undeclared_.end() && known->second.setting == setting) {
      ++known;
      continue;
    }
    while (known != undeclared_.end() && known->first < key) {
      remove_known();
    }
    if (known == undeclared_.end() || known->first != key) {
      known = undeclared_.emplace_hint(known, key, Undeclared{next_slot_++});
    }
    changes.push_back({known->second.slot, std::exchange(known->second.setting, setting), setting});
    ++known;
  }
  while (known != undeclared_.end()) {
    remove_known();
  }
}

}  // namespace bt::swi
