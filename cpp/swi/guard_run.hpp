#pragma once

#include <atomic>
#include <optional>

#include "swi/bindings.hpp"

namespace bt::swi {

/// The guards of neighbouring branches of a selector, asked in one call of Prolog.
///
/// Opening a query costs more than a simple condition does. So once a run has been asked often
/// enough, it becomes one if-then-else clause (see core/guards.pl). Until then, and again for a
/// while after one of them throws, the caller asks them singly and so knows which one threw.
class GuardRun {
 public:
  explicit GuardRun(std::vector<const Pattern*> guards);
  GuardRun(const GuardRun&) = delete;
  GuardRun& operator=(const GuardRun&) = delete;
  ~GuardRun();

  /// Counts one use, and says whether `ask` may serve it.
  bool is_warm() { return cold_uses_.load(std::memory_order_acquire) >= warm || warm_up(); }

  /// The position of the first that holds among the first `count` guards, or `count`.
  std::uint32_t ask(const Bindings& bindings, std::uint32_t count);

 private:
  static constexpr unsigned warm = 100;

  bool warm_up();
  void write_clause();

  std::vector<const Pattern*> guards_;
  std::vector<TreeVariable> variables_;
  std::int64_t key_;
  std::atomic<unsigned> cold_uses_{0};
  std::atomic<bool> has_clause_{false};
};

}  // namespace bt::swi
