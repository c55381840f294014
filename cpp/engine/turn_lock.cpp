#include "engine/turn_lock.hpp"

#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

namespace bt {

/// All waiting goes on here, since finding a deadlock needs to see every waiter.
struct WaitingRoom {
  std::mutex mutex;
  std::condition_variable lock_released;
  std::map<TurnLock::Thread, const TurnLock*> awaited;

  struct OpenLoan {
    TurnLock::Thread borrower;
    unsigned locks_out = 0;
  };
  std::map<TurnLock::Thread, OpenLoan> loans;  ///< by lender

  /// Never destroyed, since threads may still be waiting while the process exits.
  static WaitingRoom& get() {
    static auto* const room = new WaitingRoom;
    return *room;
  }
};

TurnLock::Thread TurnLock::this_thread() {
  thread_local const char tag = 0;
  return &tag;
}

TurnLock::Loan::Loan(Thread borrower) {
  WaitingRoom& room = WaitingRoom::get();
  const std::lock_guard guard(room.mutex);
  room.loans[this_thread()] = {borrower};
  room.lock_released.notify_all();
}

TurnLock::Loan::~Loan() {
  WaitingRoom& room = WaitingRoom::get();
  std::unique_lock guard(room.mutex);
  const auto loan = room.loans.find(this_thread());
  loan->second.borrower = nullptr;
  room.lock_released.wait(guard, [&] { return loan->second.locks_out == 0; });
  room.loans.erase(loan);
}

/// A thread's place in the queue of a lock.
class TurnLock::Waiting {
 public:
  Waiting(TurnLock& lock, Thread thread) : lock_(lock), thread_(thread) {
    const std::lock_guard guard(room_.mutex);
    place_ = lock.queue_.insert(lock.queue_.end(), thread);
    ++lock.queue_length_;
    // `poll` may run code that waits in its turn.
    outer_ = std::exchange(room_.awaited[thread], &lock);
  }

  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;

  ~Waiting() {
    const std::lock_guard guard(room_.mutex);
    lock_.queue_.erase(place_);
    --lock_.queue_length_;
    if (outer_ != nullptr) {
      room_.awaited[thread_] = outer_;
    } else {
      room_.awaited.erase(thread_);
    }
  }

  bool wait_a_little() {
    constexpr std::chrono::milliseconds patience{5};
    std::unique_lock guard(room_.mutex);
    const auto my_turn = [&] {
      return (lock_.queue_.front() == thread_ && lock_.claim(thread_)) || borrow();
    };
    if (room_.lock_released.wait_for(guard, patience, my_turn)) {
      return true;
    }
    if (waits_for_itself()) {
      room_.awaited[thread_] = nullptr;  // so that the others in the cycle keep waiting
      throw Deadlock();
    }
    return false;
  }

 private:
  /// The owner may also be waiting for a thread that waits for this one.
  bool borrow() {
    const Thread owner = lock_.owner_;
    Thread borrower = owner;
    for (std::size_t step = 0; step < room_.loans.size() && borrower != thread_; ++step) {
      const auto loan = room_.loans.find(borrower);
      borrower = loan == room_.loans.end() ? nullptr : loan->second.borrower;
    }
    if (borrower != thread_) {
      return false;
    }
    lock_.lenders_.push_back({owner, lock_.depth_++});
    lock_.owner_ = thread_;
    ++room_.loans[owner].locks_out;
    return true;
  }

  /// Null if `thread` is not waiting.
  [[nodiscard]] Thread awaited_by(Thread thread) const {
    if (const auto loan = room_.loans.find(thread); loan != room_.loans.end()) {
      return loan->second.borrower;
    }
    const auto entry = room_.awaited.find(thread);
    return entry == room_.awaited.end() || entry->second == nullptr ? nullptr
                                                                    : entry->second->owner_.load();
  }

  [[nodiscard]] bool waits_for_itself() const {
    Thread other = lock_.owner_;
    const std::size_t waiters = room_.awaited.size() + room_.loans.size();
    for (std::size_t step = 0; step < waiters && other != thread_; ++step) {
      other = awaited_by(other);
    }
    return other == thread_;
  }

  WaitingRoom& room_ = WaitingRoom::get();
  TurnLock& lock_;
  Thread thread_;
  std::list<Thread>::iterator place_;
  const TurnLock* outer_;
};

bool TurnLock::claim(Thread thread) {
  Thread nobody = nullptr;
  if (!owner_.compare_exchange_strong(nobody, thread)) {
    return false;
  }
  depth_ = 1;
  return true;
}

bool TurnLock::try_lock() { return claim(this_thread()); }

void TurnLock::lock(void (*poll)()) {
  const Thread thread = this_thread();
  if (owner_.load(std::memory_order_relaxed) == thread) {
    ++depth_;
  } else if (queue_length_ != 0 || !claim(thread)) {
    for (Waiting waiting(*this, thread); !waiting.wait_a_little();) {
      poll();
    }
  }
}

void TurnLock::give_back() {
  WaitingRoom& room = WaitingRoom::get();
  const std::lock_guard guard(room.mutex);
  owner_ = lenders_.back().thread;
  lenders_.pop_back();
  --room.loans[owner_].locks_out;
  room.lock_released.notify_all();
}

void TurnLock::unlock() {
  if (--depth_ != 0) {
    if (is_borrowed() && lenders_.back().depth == depth_) {
      give_back();
    }
    return;
  }
  owner_ = nullptr;
  if (queue_length_ != 0) {
    WaitingRoom& room = WaitingRoom::get();
    const std::lock_guard guard(room.mutex);
    room.lock_released.notify_all();
  }
}

}  // namespace bt
