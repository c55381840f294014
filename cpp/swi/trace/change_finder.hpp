#pragma once

#include "swi/tick/blackboard.hpp"
#include "swi/trace/tick_log.hpp"

namespace bt::swi {

/// Finds what was written to a blackboard by comparing it with a copy, so that writing costs
/// nothing extra when nobody looks.
class ChangeFinder {
 public:
  /// `keys` lists the declared variables to follow, as `Id-Key`.
  ChangeFinder(const Blackboard& blackboard, PlTerm keys);

  /// Appends the changes since the last call. The first call finds every key new.
  void find(std::vector<Change>& changes);
  /// As of the last `find`.
  [[nodiscard]] Values values() const;

 private:
  struct Declared {
    VariableId id;
    Record key;
    std::vector<Cell> cells{};
    std::vector<Record> terms{};
    Record setting{};
  };

  struct Undeclared {
    Slot slot;
    Record setting{};
  };

  bool update_copy(Declared& variable) const;
  void find_undeclared(std::vector<Change>& changes);

  Blackboard blackboard_;
  std::vector<Declared> declared_;  ///< by slot
  std::map<std::string, Undeclared> undeclared_;
  Slot next_slot_ = 0;
};

}  // namespace bt::swi
