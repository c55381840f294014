#pragma once

#include "swi/hook_world.hpp"

namespace bt::swi {

/// Follows the ticks of one agent. Halts between ticks arrive through Observer::halt alone.
/// Its members are called with the agent's turn taken, and may call Prolog.
class Watcher : public Observer {
 public:
  virtual void begin_tick(HookWorld& world) = 0;
  virtual void end_tick(HookWorld& world, Status status) = 0;
  /// Called in place of `end_tick`, after the halts. `culprit` may be `none`.
  virtual void fail_tick(HookWorld& world, NodeId culprit, const Raised& error) = 0;
};

}  // namespace bt::swi
