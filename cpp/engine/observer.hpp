#pragma once

#include "engine/cell.hpp"
#include "engine/status.hpp"

#include <forward_list>
#include <vector>

namespace bt {

/// Why a running node was cut short.
struct HaltCause {
  enum class Kind : std::uint8_t {
    Dropped,    ///< by `node`, an ancestor; `none` is the call_tree of the plan
    Exception,  ///< that ended the tick
    Requested,  ///< from outside, between ticks
  };

  Kind kind;
  NodeId node = none;
  std::uint32_t plans_up = 0;  ///< how many call_trees lie between the halted node and `node`
};

/// Sees each step of a tick. An observed tick does the same as any other, but takes no short cuts.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void enter(NodeId node) = 0;
  /// After the node has halted what it dropped. Not called if an exception ends the tick.
  virtual void leave(NodeId node, Status status) = 0;
  /// A running node is being cut short. Its descendants come first.
  virtual void halt(NodeId node, HaltCause cause) = 0;
  /// That node's halt hook, if it has one, has returned.
  virtual void after_halt(NodeId /*node*/) {}

  /// The plan of a call_tree is about to be ticked or halted. Returns who is to see that, if
  /// anyone. The plan numbers its nodes from 0 again. `leave_plan` follows, even after an
  /// exception.
  virtual Observer* enter_plan(NodeId /*call*/) { return nullptr; }
  virtual void leave_plan() noexcept {}

  /// A sequence or selector is about to start at this child. The model checker may move it on, past
  /// children whose effects it has restored from an earlier run.
  virtual std::uint32_t first_child(NodeId /*chain*/, std::uint32_t position) { return position; }
};

/// Several observers as one.
class Observers final : public Observer {
 public:
  void add(Observer* observer) {
    if (observer != nullptr) {
      all_.push_back(observer);
    }
  }

  /// What to give a Ticker: null if there is nobody.
  [[nodiscard]] Observer* get() {
    return all_.empty() ? nullptr : all_.size() == 1 ? all_.front() : this;
  }

  void enter(NodeId node) override { tell(&Observer::enter, node); }
  void leave(NodeId node, Status status) override { tell(&Observer::leave, node, status); }
  void halt(NodeId node, HaltCause cause) override { tell(&Observer::halt, node, cause); }
  void after_halt(NodeId node) override { tell(&Observer::after_halt, node); }

  Observer* enter_plan(NodeId call) override {
    Observers& inner = of_plans_.emplace_front();
    for (Observer* observer : all_) {
      inner.add(observer->enter_plan(call));
    }
    return inner.get();
  }
  void leave_plan() noexcept override {
    tell(&Observer::leave_plan);
    of_plans_.pop_front();
  }

 private:
  template <class Member, class... Arguments>
  void tell(Member member, Arguments... arguments) {
    for (Observer* observer : all_) {
      (observer->*member)(arguments...);
    }
  }

  std::vector<Observer*> all_;
  std::forward_list<Observers> of_plans_;  ///< the one entered last comes first
};

}  // namespace bt
