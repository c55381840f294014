#pragma once

#include "verify/measure/walker.hpp"

#include <atomic>
#include <map>

namespace bt::measure {

/// Makes many random runs. Each has a seed of its own, so threads never change the result.
class Sampling {
 public:
  struct Plan {
    std::uint64_t first_run;  ///< Those before it have been made already.
    std::uint64_t runs;
    std::uint64_t most_ticks;  ///< of a run
    Cell seed;
    unsigned threads;     ///< Only a tree that needs nothing of its host gets more than one.
    bool sees_all_draws;  ///< Otherwise hooks draw on their own, and a run is never known to loop.
  };

  /// How many runs ended in each way, and after how many ticks.
  using Tally = std::map<std::pair<Walker::Ending, std::uint64_t>, std::uint64_t>;

  Sampling(Budget& budget, const Subject& subject, Plan plan)
      : budget_(budget), subject_(subject), plan_(plan), next_run_(plan.first_run) {}

  /// If runs raise errors, it throws that of the first. Hooks keep every state that they meet, so
  /// once those take much memory it stops between two runs, and leaves the rest to fresh hooks.
  Tally run();

  [[nodiscard]] std::uint64_t runs_begun() const { return std::min(next_run_.load(), plan_.runs); }

 private:
  /// The work of one thread.
  struct Part {
    Tally tally;
    std::uint64_t failed_run = 0;
    std::exception_ptr error;
  };

  Part work(Budget& budget);
  Part work_in_thread();
  [[nodiscard]] bool needs_host() const;
  [[nodiscard]] std::uint64_t block_size() const;

  Budget& budget_;
  Subject subject_;
  Plan plan_;
  std::atomic<std::uint64_t> next_run_;
  std::atomic<bool> has_failed_{false};
  std::atomic<bool> is_stopped_{false};
};

}  // namespace bt::measure
