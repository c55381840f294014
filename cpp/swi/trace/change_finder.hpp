#pragma once

#include "swi/tick/blackboard.hpp"
#include "swi/trace/recording.hpp"

namespace bt::swi {

/// Finds what was written to a blackboard by comparing it with a copy, so that writing costs
/// nothing extra when nobody looks.
class ChangeFinder {
 public:
  explicit ChangeFinder(const Blackboard& blackboard);

  /// Appends the changes since the last call. The first call finds every key new. A term that was
  /// stored again counts as changed, even if it looks the same.
  void find(std::vector<Change>& changes);

 private:
  struct Declared {
    VariableId id;
    Record key;
    std::vector<Cell> cells{};
    std::vector<Record> terms{};
    Record setting{};
  };

  struct Undeclared {
    trace::Slot slot;
    Record setting{};
  };

  bool update_copy(Declared& variable) const;
  void find_undeclared(std::vector<Change>& changes);

  Blackboard blackboard_;
  std::vector<Declared> declared_;  ///< by slot
  std::map<std::string, Undeclared> undeclared_;
  trace::Slot next_slot_ = 0;
};

}  // namespace bt::swi
