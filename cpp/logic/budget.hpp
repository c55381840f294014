#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

namespace bt::logic {

/// The index of a state, edge, label or formula.
using Id = std::uint32_t;
constexpr Id no_id = std::numeric_limits<Id>::max();

enum class Limit : std::uint8_t {
  States,
  Memory,
  Time,
  Allocation,  ///< The system has no more memory to give, or a table no more ids.
};

struct Limits {
  std::size_t states = std::numeric_limits<std::size_t>::max();
  std::size_t bytes = std::numeric_limits<std::size_t>::max();
  double seconds = std::numeric_limits<double>::infinity();
};

class LimitReached : public std::exception {
 public:
  explicit LimitReached(Limit limit) : limit_(limit) {}
  [[nodiscard]] Limit limit() const { return limit_; }
  [[nodiscard]] const char* what() const noexcept override { return "search limit reached"; }

 private:
  Limit limit_;
};

/// What a search may use. Everything that grows with the state space allocates from here, and every
/// long loop calls spend(); either throws LimitReached.
class Budget {
 public:
  /// The heartbeat is called about once a millisecond, and may throw to abandon the search.
  explicit Budget(Limits limits = {}, std::function<void()> heartbeat = {});

  void spend() {
    if (--steps_left_ == 0) {
      check_clock();
    }
  }

  /// What spend() does now and then. Call it after a quick pass over a whole graph.
  void check_clock();

  /// Counts memory that is held elsewhere for the rest of the search.
  void charge(std::size_t bytes);

  void* allocate(std::size_t bytes, std::size_t alignment);
  void deallocate(void* block, std::size_t bytes, std::size_t alignment);

  void set_limits(Limits limits) { limits_ = limits; }
  [[nodiscard]] const Limits& limits() const { return limits_; }
  [[nodiscard]] double seconds() const;
  [[nodiscard]] std::size_t peak_bytes() const { return peak_bytes_; }

 private:
  Limits limits_;
  std::function<void()> heartbeat_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double last_check_ = 0;
  std::uint32_t stride_ = 1;
  std::uint32_t steps_left_ = 1;
  std::size_t bytes_ = 0;
  std::size_t peak_bytes_ = 0;
};

/// Charges a container's memory to a Budget, and that of the containers inside it. A container that
/// is given no budget is not charged, and neither is a copy. It does the work of std::pmr, which
/// macOS lacks before version 14.
template <class T>
class Allocator {
 public:
  using value_type = T;

  Allocator(Budget* budget = nullptr) : budget_(budget) {}
  template <class Other>
  Allocator(const Allocator<Other>& other) : budget_(other.budget()) {}

  T* allocate(std::size_t count) {
    return budget_ == nullptr ? std::allocator<T>().allocate(count)
                              : static_cast<T*>(budget_->allocate(count * item_bytes, alignof(T)));
  }

  void deallocate(T* block, std::size_t count) {
    if (budget_ == nullptr) {
      std::allocator<T>().deallocate(block, count);
    } else {
      budget_->deallocate(block, count * item_bytes, alignof(T));
    }
  }

  template <class Inner, class... Arguments,
            class = std::enable_if_t<std::uses_allocator_v<Inner, Allocator>>>
  void construct(Inner* place, Arguments&&... arguments) {
    new (place) Inner(std::forward<Arguments>(arguments)..., *this);
  }

  [[nodiscard]] Allocator select_on_container_copy_construction() const { return {}; }
  [[nodiscard]] Budget* budget() const { return budget_; }

  friend bool operator==(Allocator a, Allocator b) { return a.budget_ == b.budget_; }
  friend bool operator!=(Allocator a, Allocator b) { return a.budget_ != b.budget_; }

 private:
  static constexpr std::size_t item_bytes = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

  Budget* budget_;
};

template <class T>
using Vector = std::vector<T, Allocator<T>>;

}  // namespace bt::logic
