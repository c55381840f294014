#pragma once

#include <atomic>
#include <list>
#include <stdexcept>
#include <vector>

namespace bt {

/// Makes threads take turns with an agent, in the order in which they came.
///
/// Unlike a mutex it can be interrupted while it waits, and it refuses a wait that could never
/// end. Without contention it touches nothing but itself. Its owner may take it again.
class TurnLock {
 public:
  using Thread = const void*;
  static Thread this_thread();

  /// While it lives this thread only waits for `borrower`, which may meanwhile take the locks that
  /// this thread holds. Without it, joining a thread that needs such a lock would never end.
  class Loan {
   public:
    explicit Loan(Thread borrower);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    /// Waits until the locks are back.
    ~Loan();
  };

  /// The owner is waiting, perhaps through others, for a lock that this thread holds.
  struct Deadlock : std::runtime_error {
    Deadlock() : std::runtime_error("deadlock") {}
  };

  /// Calls `poll` every few milliseconds while it waits. If that throws, it gives up.
  void lock(void (*poll)());
  /// Succeeds only if nobody holds it, not even this thread.
  bool try_lock();
  void unlock();

  [[nodiscard]] bool is_held_by_this_thread() const { return owner_ == this_thread(); }
  /// For the owner: how many times it has taken the lock.
  [[nodiscard]] unsigned depth() const { return depth_; }
  /// For the owner: whether it had the lock already before it last took it.
  [[nodiscard]] bool is_reentered() const { return depth_ > 1; }
  /// For the owner: whether it has the lock from another thread's Loan.
  [[nodiscard]] bool is_borrowed() const { return !lenders_.empty(); }

 private:
  class Waiting;

  struct Lender {
    Thread thread;
    unsigned depth;
  };

  bool claim(Thread thread);
  void give_back();

  std::atomic<Thread> owner_{nullptr};
  unsigned depth_ = 0;
  std::atomic<unsigned> queue_length_{0};
  std::list<Thread> queue_;
  std::vector<Lender> lenders_;
};

}  // namespace bt
