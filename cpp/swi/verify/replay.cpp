// The foreign side of verify/replay.pl.

#include <vector>

#include "engine/ticker.hpp"
#include "swi/agent/turn.hpp"
#include "swi/prolog/predicate.hpp"
#include "swi/verify/callbacks.hpp"
#include "swi/verify/sandbox.hpp"
#include "verify/decider.hpp"

namespace bt::swi {
namespace {

/// Takes its decisions from a list. One that does not fit is noted, and the tick goes on.
class ReplayDecider final : public verify::Decider {
 public:
  /// Under a period, time is the tick's number.
  ReplayDecider(const Turn& turn, PlTerm decisions, std::optional<verify::Period> period = {},
                Time tick_number = 0)
      : Decider(period), clock_(turn.group().options().clock) {
    for_each_item(decisions, [&](PlTerm decision) { decisions_.push_back(decision.as_size_t()); });
    if (period) {
      tick_number_ = tick_number;
    }
  }

  [[nodiscard]] bool has_followed_script() const { return fits_ && next_ == decisions_.size(); }

  /// A list of `timer(Id, HasExpired, WasChosen)`, for each time that one was asked.
  [[nodiscard]] PlTerm timers() const {
    const auto truth = [](bool value) { return atom_term(value ? "true" : "false"); };
    ListBuilder list;
    for (const Asked& asked : timers_) {
      list.add([&] {
        return compound("timer", {id_term(asked.timer), truth(asked.expired), truth(asked.chosen)});
      });
    }
    return list.close();
  }

  std::uint64_t decide(std::uint64_t count) override {
    if (count == 1) {
      return 0;
    }
    fits_ = fits_ && next_ < decisions_.size() && decisions_[next_] < count;
    return fits_ ? decisions_[next_++] : 0;
  }

  bool expired(NodeId timer, Time start, Time duration) override {
    const std::size_t before = next_;
    const bool answer = Decider::expired(timer, start, duration);
    timers_.push_back({outside_plans(*HookCaller::innermost(), timer), answer, next_ != before});
    return answer;
  }

  Time now() override { return tick_number_ ? *tick_number_ : clock_.now(); }
  void poll() override { clock_.poll(); }

 private:
  struct Asked {
    NodeId timer;
    bool expired;
    bool chosen;
  };

  TickClock clock_;
  std::optional<Time> tick_number_;
  verify::Decisions decisions_;
  std::size_t next_ = 0;
  bool fits_ = true;
  std::vector<Asked> timers_;
};

}  // namespace

// replay_start(+Agent, +Decisions) is semidet: gives it its initial values, and halts nothing.
BT_PREDICATE_OF(bt_verify_foreign, replay_start, 2) {
  return Turn::with_agent(A1, [&](const Turn& turn) {
    turn.require_idle("reset");
    turn.extras().stored = {};
    ReplayDecider decider(turn, A2);
    const Blackboard blackboard = turn.group().blackboard(turn.index());
    HookCaller caller(blackboard, decider, decider);
    try {
      Ticker(blackboard.tree().program(), caller.host(), blackboard.workspace())
          .initialise(blackboard.cells(), turn.group().options().seed);
    } catch (const Fault& fault) {
      blackboard.tree().throw_fault(fault);
    }
    return decider.has_followed_script();
  });
}

// tick_as_decided(+Agent, +how(Box, CallsHooks, Period, :Prelude), +Number, +Decisions, -Status,
//                 -Timers) is semidet.
//
// Prelude is called first, and may draw and use the blackboard as a hook would.
BT_PREDICATE_OF(bt_verify_foreign, tick_as_decided, 6) {
  const PlTerm agent = A1;
  const PlTerm how = A2;
  return Turn::with_agent(agent, [&](const Turn& turn) {
    turn.require_idle("tick");
    Sandbox sandbox(how[1]);
    ReplayDecider decider(turn, A4, read_period(how[3]), A3.as_int64_t());
    HookCaller caller(turn.group().blackboard(turn.index()), decider, decider, &sandbox);
    if (!callback::call_1({how[4]})) {
      return false;
    }
    verify::OpenLeaves open(caller.tree().program(), decider, caller);
    Leaves& leaves = how[2].as_bool() ? static_cast<Leaves&>(caller) : open;
    const Status status =
        turn.group().tick(turn.index(), caller, {leaves, caller.bindings(), decider, decider},
                          turn.is_by_name() ? &agent : nullptr);
    return decider.has_followed_script() && unify(A5, atom_term(status_atom(status))) &&
           unify(A6, decider.timers());
  });
}

}  // namespace bt::swi
