#pragma once

#include "engine/turn_lock.hpp"
#include "swi/agent/group.hpp"

namespace bt::swi {

/// What the handle of an agent or a population refers to. It outlives the group if that is freed.
struct GroupHandle : std::enable_shared_from_this<GroupHandle> {
  TurnLock lock;
  std::shared_ptr<Group> group;
  /// Its turn is taken first, since the shared variables are there. This never changes.
  std::shared_ptr<GroupHandle> world;
  unsigned inhabitants_turns = 0;  ///< how many of the holds on `lock` are for that
  /// The tree of this default agent was redefined. Whoever has the turn last halts and frees it.
  std::atomic<bool> retired{false};
  std::atomic<bool> freed{false};
  /// The tree was redefined, with upgrade(true), from inside a tick. That has to end first.
  bool awaits_upgrade = false;
  bool is_default = false;
  /// Of freed agents. The trace library keeps them here for as long as the handle lives.
  std::shared_ptr<void> last_traces;
};

inline BlobType<GroupHandle> agent_blob("bt_agent");
inline BlobType<GroupHandle> population_blob("bt_population");

/// The handle of the member that has this place now. It will not fit a later one.
PlTerm member_term(PlTerm population, const Population& members, std::size_t index);

/// This thread's exclusive use of an agent, or of a population and all its agents.
class Turn {
 public:
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { leave(); }

  /// Calls `body` with the turn of an agent: a handle, a population's member or a tree's name.
  template <class Body>
  static auto with_agent(PlTerm agent, Body&& body) {
    Turn turn(agent);
    turn.take_agent();
    return turn.run(body);
  }

  template <class Body>
  static auto with_population(PlTerm population, Body&& body) {
    Turn turn(population);
    turn.take_population();
    return turn.run(body);
  }

  template <class Body>
  static auto with_subject(PlTerm subject, Body&& body) {
    Turn turn(subject);
    population_blob.find(subject) != nullptr ? turn.take_population() : turn.take_agent();
    return turn.run(body);
  }

  /// The same for a population, or for an agent that is not a member of one.
  template <class Body>
  static auto with_group(PlTerm subject, const char* action, Body&& body) {
    return with_subject(subject, [&](Turn& turn) {
      if (!turn.whole_population_ && turn.group().options().is_population) {
        turn.throw_about("permission_error", action, "it is part of a population");
      }
      return body(turn);
    });
  }

  [[nodiscard]] GroupHandle& handle() const { return *handle_; }
  [[nodiscard]] Group& group() const { return *handle_->group; }
  /// To keep the handle beyond this turn.
  [[nodiscard]] std::shared_ptr<GroupHandle> shared_handle() const {
    return handle_->shared_from_this();
  }
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] Group::Extras& extras() const { return group().extras(index_); }
  [[nodiscard]] bool is_by_name() const { return by_name_; }

  /// The tick or halt of this agent that we were called from, if any.
  [[nodiscard]] HookCaller* enclosing_tick() const;
  /// Raises a permission error for `action` if this thread was already using what we took.
  void require_idle(const char* action) const;
  /// The same, except that a world may be stopped while this thread is using its inhabitants.
  void require_stoppable() const;

  /// Halts every agent and releases the group's memory.
  void free() { free(*handle_); }
  /// Does the same as soon as nobody has the turn.
  static void retire(GroupHandle& handle);

 private:
  explicit Turn(PlTerm term) : term_(term) {}

  template <class Body>
  auto run(Body&& body) {
    const auto result = [&] {
      try {
        const auto value = body(*this);
        end_round();
        return value;
      } catch (...) {
        finish_with_exception();
      }
    }();
    finish();
    return result;
  }

  void take_agent();
  bool take_by_name(std::shared_ptr<GroupHandle> handle);
  void take_population();
  bool take();
  void lock(GroupHandle& handle);
  void end_round();
  void leave();
  void finish();
  [[noreturn]] void finish_with_exception();
  [[noreturn]] void throw_about(const char* formal, const char* action, const char* why) const;
  static void free(GroupHandle& handle);
  static void free_if_unused(GroupHandle& handle);

  PlTerm term_;
  GroupHandle* handle_ = nullptr;
  std::shared_ptr<GroupHandle> named_handle_;  ///< a handle on the stacks keeps the others alive
  std::size_t index_ = 0;
  bool by_name_ = false;
  bool whole_population_ = false;
  bool locked_ = false;
  bool has_world_ = false;
};

}  // namespace bt::swi
