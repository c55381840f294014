#pragma once

#include <atomic>
#include <list>
#include <stdexcept>

namespace bt {

/// Makes threads take turns with an agent, in the order in which they came.
///
/// Unlike a mutex it can be interrupted while it waits, and it refuses a wait that could never
/// end. Without contention it touches nothing but itself. Its owner may take it again.
class TurnLock {
 public:
  /// The owner is waiting, perhaps through others, for a lock that this thread holds.
  struct Deadlock : std::runtime_error {
    Deadlock() : std::runtime_error("deadlock") {}
  };

  /// Calls `poll` every few milliseconds while it waits. If that throws, it gives up.
  void lock(void (*poll)());
  /// Succeeds only if nobody holds it, not even this thread.
  bool try_lock();
  void unlock();

  /// For the owner: whether it had the lock already before it last took it.
  [[nodiscard]] bool is_reentered() const { return depth_ > 1; }

 private:
  using Thread = const void*;
  class Waiting;

  bool claim(Thread thread);

  std::atomic<Thread> owner_{nullptr};
  unsigned depth_ = 0;
  std::atomic<unsigned> queue_length_{0};
  std::list<Thread> queue_;
};

}  // namespace bt
