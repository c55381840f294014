#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <memory_resource>
#include <vector>

namespace bt::logic {

/// The index of a state, edge, label or formula.
using Id = std::uint32_t;
constexpr Id no_id = std::numeric_limits<Id>::max();

/// A vector whose memory is charged to a Budget.
template <class T>
using Vector = std::pmr::vector<T>;

enum class Limit : std::uint8_t { States, Memory, Time };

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
class Budget final : public std::pmr::memory_resource {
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

  void set_limits(Limits limits) { limits_ = limits; }
  [[nodiscard]] const Limits& limits() const { return limits_; }
  [[nodiscard]] double seconds() const;
  [[nodiscard]] std::size_t peak_bytes() const { return peak_bytes_; }

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  Limits limits_;
  std::function<void()> heartbeat_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double last_check_ = 0;
  std::uint32_t stride_ = 1;
  std::uint32_t steps_left_ = 1;
  std::size_t bytes_ = 0;
  std::size_t peak_bytes_ = 0;
};

}  // namespace bt::logic
