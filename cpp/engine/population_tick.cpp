// Ticking a population of native agents: on many threads, or in turn if they interact.

#include "engine/population.hpp"
#include "engine/ticker.hpp"

#include <atomic>
#include <future>

namespace bt {
namespace {

/// Threads take agents a block at a time. A block stays in the cache for all its ticks.
constexpr std::size_t largest_block = 4096;

/// About how many nodes a thread may visit between two polls.
constexpr std::size_t nodes_between_polls = 1U << 18U;

/// Ends a worker's tick when the calling thread was interrupted.
struct Stopped : std::exception {};

class WorkerClock final : public Clock {
 public:
  WorkerClock(Time now, std::function<void()> poll) : now_(now), poll_(std::move(poll)) {}

  Time now() override { return now_; }

  void poll() override {
    polling_ = true;
    poll_();
    polling_ = false;
  }

  /// Tells an interruption, which ends the call, from an agent's own error.
  [[nodiscard]] bool was_interrupted() const { return polling_; }

 private:
  Time now_;
  std::function<void()> poll_;
  bool polling_ = false;
};

void keep_first(std::optional<Population::Error>& first, std::optional<Population::Error> other) {
  if (other && (!first || other->agent < first->agent)) {
    first = std::move(other);
  }
}

}  // namespace

/// The work of one call of Population::tick, which its threads share.
class Population::TickJob {
 public:
  TickJob(Population& population, std::uint64_t ticks, Time now)
      : population_(population),
        ticks_(ticks),
        now_(now),
        block_(std::clamp<std::size_t>(
            nodes_between_polls / population.program_.nodes().size(), 1,
            population.program_.new_prefetcher() ? Prefetcher::group_size : largest_block)) {}

  [[nodiscard]] std::size_t blocks() const { return (population_.size() + block_ - 1) / block_; }

  std::optional<Error> work(std::function<void()> poll) {
    WorkerClock clock(now_, std::move(poll));
    Workspace workspace = population_.new_workspace();
    Ticker ticker(population_.program_, {no_hooks, no_bindings, random_draws, clock}, workspace);
    const std::unique_ptr<Prefetcher> prefetcher = population_.program_.new_prefetcher();
    std::optional<Error> error;
    for (std::size_t first = 0; (first = next_.fetch_add(block_)) < population_.size();) {
      const std::size_t last = std::min(first + block_, population_.size());
      for (std::uint64_t tick = 0; tick < ticks_; ++tick) {
        clock.poll();
        if (prefetcher) prefetcher->prefetch(population_.cells(first), last - first, now_);
        keep_first(error, tick_block(ticker, clock, first, last));
      }
    }
    return error;
  }

  void stop() { stopped_ = true; }

  void throw_if_stopped() const {
    if (stopped_) {
      throw Stopped();
    }
  }

 private:
  std::optional<Error> tick_block(Ticker& ticker, const WorkerClock& clock, std::size_t first,
                                  std::size_t last) {
    std::optional<Error> error;
    Outcome* const outcomes = population_.outcomes_.data();
    const std::size_t stride = population_.stride_;
    Cell* cells = population_.cells(first);
    for (std::size_t agent = first; agent < last; ++agent, cells += stride) {
      if (outcomes[agent] >= Outcome::Error) {
        continue;
      }
      try {
        outcomes[agent] = static_cast<Outcome>(ticker.tick(cells));
      } catch (const std::exception&) {
        outcomes[agent] = Outcome::Error;
        if (clock.was_interrupted()) {
          throw;
        }
        keep_first(error, Error{agent, std::current_exception()});
      }
    }
    return error;
  }

  Population& population_;
  std::uint64_t ticks_;
  Time now_;
  std::size_t block_;
  std::atomic<std::size_t> next_{0};
  std::atomic<bool> stopped_{false};
};

Workspace Population::new_workspace() const {
  Workspace workspace = program_.new_workspace();
  workspace.surroundings = around_;
  return workspace;
}

std::optional<Population::Error> Population::tick_in_turn(std::uint64_t ticks, Time now,
                                                          const std::function<void()>& poll) {
  WorkerClock clock(now, poll);
  Workspace workspace = new_workspace();
  Ticker ticker(program_, {no_hooks, no_bindings, random_draws, clock}, workspace);
  const std::size_t between_polls = nodes_between_polls / program_.nodes().size() + 1;
  std::size_t until_poll = between_polls;
  std::optional<Error> error;
  const auto attempt = [&](std::size_t agent, const auto& body) {
    try {
      body();
    } catch (const std::exception&) {
      set_outcome(agent, Outcome::Error);
      if (clock.was_interrupted()) {
        throw;
      }
      keep_first(error, Error{agent, std::current_exception()});
    }
  };
  for (std::uint64_t tick = 0; tick < ticks; ++tick) {
    round([&](std::size_t agent) {
      attempt(agent, [&] { set_outcome(agent, static_cast<Outcome>(ticker.tick(cells(agent)))); });
      while (halted_ < dead_.size()) {
        const std::size_t dead = dead_[halted_++];
        attempt(dead, [&] { ticker.halt_with_clean_ups(cells(dead)); });
      }
      if (--until_poll == 0) {
        until_poll = between_polls;
        clock.poll();
      }
    });
    end_round();
    clock.poll();
  }
  return error;
}

std::optional<Population::Error> Population::tick(std::uint64_t ticks, unsigned threads, Time now,
                                                  const std::function<void()>& poll) {
  constexpr std::chrono::milliseconds patience{10};
  if (program_.members_interact()) {
    return tick_in_turn(ticks, now, poll);
  }
  rounds += ticks;
  TickJob job(*this, ticks, now);
  // Declared after the job, because destroying a future waits for its thread.
  std::vector<std::future<std::optional<Error>>> workers;
  try {
    while (workers.size() + 1 < std::min<std::size_t>(threads, job.blocks())) {
      workers.push_back(std::async(
          std::launch::async, [&job] { return job.work([&job] { job.throw_if_stopped(); }); }));
    }
    std::optional<Error> error = job.work(poll);
    for (auto& worker : workers) {
      while (worker.wait_for(patience) != std::future_status::ready) {
        poll();
      }
      keep_first(error, worker.get());
    }
    return error;
  } catch (...) {
    job.stop();
    throw;
  }
}

}  // namespace bt
