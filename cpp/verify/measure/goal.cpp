#include "verify/measure/goal.hpp"

#include "logic/monitor.hpp"

namespace bt::measure {

Goal Goal::eventually(Id horizon) {
  Goal goal({start, Process::reached});
  goal.horizon_ = horizon;
  return goal;
}

Goal Goal::always(Id horizon) {
  Goal goal({Process::missed, start});
  goal.horizon_ = horizon;
  goal.pending_holds_ = true;
  return goal;
}

Goal Goal::counting() {
  Goal goal({start, start});
  goal.is_counting_ = true;
  return goal;
}

Goal Goal::following(const Monitor& monitor, bool pending_holds) {
  Goal goal(std::vector<Id>{});
  goal.atom_count_ = monitor.alphabet().atom_count;
  goal.pending_holds_ = pending_holds;
  for (Id state = Monitor::start; state < monitor.pending_count(); ++state) {
    for (Word label = 0; label < Word{1} << goal.atom_count_; ++label) {
      const Id target = monitor.next(state, label);
      switch (monitor.verdict(target)) {
        case MonitorVerdict::Holds: goal.next_.push_back(Process::reached); break;
        case MonitorVerdict::Violated: goal.next_.push_back(Process::missed); break;
        case MonitorVerdict::Pending: goal.next_.push_back(start + target); break;
      }
    }
  }
  return goal;
}

}  // namespace bt::measure
