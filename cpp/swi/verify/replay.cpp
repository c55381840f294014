// The foreign side of verify/replay.pl.

#include "engine/ticker.hpp"
#include "swi/turn.hpp"
#include "verify/choices.hpp"

namespace bt::swi {
namespace {

/// Takes its decisions from a list. One that does not fit is noted, and the tick goes on.
class ReplayWorld final : public verify::Deciding<HookWorld> {
 public:
  ReplayWorld(const Turn& turn, Moment& moment, PlTerm decisions, bool calls_hooks)
      : Deciding(turn.group().blackboard(turn.index()), moment),
        program_(turn.group().tree()->program()),
        calls_hooks_(calls_hooks) {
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

  bool condition(NodeId leaf) override {
    return calls_hooks_ ? HookWorld::condition(leaf) : any_truth();
  }

  std::uint32_t first_guard(NodeId first, std::uint32_t count) override {
    return first_guard_singly(first, count);
  }

  Status action(NodeId leaf, bool first_tick) override {
    return calls_hooks_ ? HookWorld::action(leaf, first_tick) : any_status();
  }

  void halt_action(NodeId leaf) override {
    if (calls_hooks_) {
      HookWorld::halt_action(leaf);
    }
  }

  std::vector<std::uint32_t> rank(NodeId selector) override {
    return calls_hooks_ ? HookWorld::rank(selector) : all_children(program_.node(selector));
  }

  std::uint32_t next_ranked(std::uint32_t count) override {
    return calls_hooks_ ? 0 : any_next(count);
  }

 private:
  const Program& program_;
  bool calls_hooks_;
  verify::Decisions decisions_;
  std::size_t next_ = 0;
  bool fits_ = true;
};

}  // namespace

// replay_start(+Agent, +Decisions) is semidet: gives it its initial values, and halts nothing.
BT_PREDICATE_OF(bt_verify_foreign, replay_start, 2) {
  return Turn::with_agent(A1, [&](const Turn& turn) {
    turn.require_idle("reset");
    turn.extras().kept = {};
    Moment moment(turn.group().options().clock);
    ReplayWorld world(turn, moment, A2, false);
    const Blackboard& blackboard = world.blackboard();
    try {
      Ticker(blackboard.tree().program(), world, blackboard.workspace())
          .initialise(blackboard.cells(), turn.group().options().seed);
    } catch (const Fault& fault) {
      blackboard.tree().throw_fault(fault);
    }
    return world.has_followed_script();
  });
}

// tick_as_decided(+Agent, +CallsHooks, +Decisions, -Status) is semidet.
BT_PREDICATE_OF(bt_verify_foreign, tick_as_decided, 4) {
  const PlTerm agent = A1;
  return Turn::with_agent(agent, [&](const Turn& turn) {
    turn.require_idle("tick");
    Moment moment(turn.group().options().clock);
    ReplayWorld world(turn, moment, A3, A2.as_bool());
    const Status status =
        turn.group().tick(turn.index(), world, turn.is_by_name() ? &agent : nullptr);
    return world.has_followed_script() && A4.unify_term(atom_term(status_atom(status)));
  });
}

}  // namespace bt::swi
