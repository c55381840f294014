// The foreign side of verify/replay.pl.

#include "engine/ticker.hpp"
#include "swi/agent/turn.hpp"
#include "swi/prolog/predicate.hpp"
#include "verify/choices.hpp"

namespace bt::swi {
namespace {

/// Takes its decisions from a list. One that does not fit is noted, and the tick goes on.
class ReplayDecider final : public verify::Decider, public HookSupervisor {
 public:
  ReplayDecider(const Turn& turn, PlTerm decisions) : clock_(turn.group().options().clock) {
    for_each_item(decisions, [&](PlTerm decision) { decisions_.push_back(decision.as_size_t()); });
  }

  [[nodiscard]] bool has_followed_script() const { return fits_ && next_ == decisions_.size(); }

  std::uint64_t decide(std::uint64_t count) override {
    if (count == 1) {
      return 0;
    }
    fits_ = fits_ && next_ < decisions_.size() && decisions_[next_] < count;
    return fits_ ? decisions_[next_++] : 0;
  }

  Time now() override { return clock_.now(); }
  void poll() override { clock_.poll(); }

 private:
  TickClock clock_;
  verify::Decisions decisions_;
  std::size_t next_ = 0;
  bool fits_ = true;
};

}  // namespace

// replay_start(+Agent, +Decisions) is semidet: gives it its initial values, and halts nothing.
BT_PREDICATE_OF(bt_verify_foreign, replay_start, 2) {
  return Turn::with_agent(A1, [&](const Turn& turn) {
    turn.require_idle("reset");
    turn.extras().stored = {};
    ReplayDecider decider(turn, A2);
    const Blackboard blackboard = turn.group().blackboard(turn.index());
    HookCaller caller(blackboard, decider, decider, &decider);
    try {
      Ticker(blackboard.tree().program(), caller.host(), blackboard.workspace())
          .initialise(blackboard.cells(), turn.group().options().seed);
    } catch (const Fault& fault) {
      blackboard.tree().throw_fault(fault);
    }
    return decider.has_followed_script();
  });
}

// tick_as_decided(+Agent, +CallsHooks, +Decisions, -Status) is semidet.
BT_PREDICATE_OF(bt_verify_foreign, tick_as_decided, 4) {
  const PlTerm agent = A1;
  return Turn::with_agent(agent, [&](const Turn& turn) {
    turn.require_idle("tick");
    ReplayDecider decider(turn, A3);
    HookCaller caller(turn.group().blackboard(turn.index()), decider, decider, &decider);
    verify::OpenLeaves open(caller.tree().program(), decider, caller);
    Leaves& leaves = A2.as_bool() ? static_cast<Leaves&>(caller) : open;
    const Status status =
        turn.group().tick(turn.index(), caller, {leaves, caller.bindings(), decider, decider},
                          turn.is_by_name() ? &agent : nullptr);
    return decider.has_followed_script() && A4.unify_term(atom_term(status_atom(status)));
  });
}

}  // namespace bt::swi
