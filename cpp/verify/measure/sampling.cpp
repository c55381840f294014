#include "verify/measure/sampling.hpp"

#include "engine/random.hpp"

#include <future>

namespace bt::measure {
namespace {

constexpr std::size_t most_growth = std::size_t{256} << 20U;

/// Ends a worker when the calling thread was interrupted.
struct Stopped : std::exception {};

}  // namespace

Sampling::Tally Sampling::run() {
  constexpr std::chrono::milliseconds patience{10};
  const std::uint64_t threads =
      needs_host() ? 1 : std::min<std::uint64_t>(plan_.threads, plan_.runs / block_size());
  std::vector<std::future<Part>> workers;
  Part whole;
  try {
    while (workers.size() + 1 < threads) {
      workers.push_back(std::async(std::launch::async, [this] { return work_in_thread(); }));
    }
    whole = work(budget_);
    for (std::future<Part>& worker : workers) {
      while (worker.wait_for(patience) != std::future_status::ready) {
        budget_.check_clock();
      }
      const Part part = worker.get();
      for (const auto& [ending, count] : part.tally) {
        whole.tally[ending] += count;
      }
      if (part.error && (!whole.error || part.failed_run < whole.failed_run)) {
        whole.error = part.error;
        whole.failed_run = part.failed_run;
      }
    }
  } catch (...) {
    is_stopped_ = true;
    throw;
  }
  if (whole.error) {
    std::rethrow_exception(whole.error);
  }
  return std::move(whole.tally);
}

// After an error the blocks that have been taken are finished, and all earlier runs are in those.
Sampling::Part Sampling::work(Budget& budget) {
  const auto walker = std::make_unique<Walker>(budget, subject_);
  const std::uint64_t block = block_size();
  const std::size_t full =
      subject_.options.hooks == nullptr
          ? budget.limits().bytes
          : budget.peak_bytes() + std::min(most_growth, budget.limits().bytes / 4);
  Part part;
  for (std::uint64_t first = 0; !has_failed_ && budget.peak_bytes() <= full &&
                                (first = next_run_.fetch_add(block)) < plan_.runs;) {
    for (std::uint64_t i = first; i < std::min(first + block, plan_.runs); ++i) {
      try {
        const Walker::Run run =
            walker->run(random::member_seed(plan_.seed, i), plan_.most_ticks, plan_.sees_all_draws);
        ++part.tally[{run.ending, run.ticks}];
      } catch (const Fault&) {
        has_failed_ = true;
        return {{}, i, std::current_exception()};
      }
    }
  }
  return part;
}

Sampling::Part Sampling::work_in_thread() {
  Budget budget({}, [this] {
    if (is_stopped_) {
      throw Stopped();
    }
  });
  return work(budget);
}

/// How many runs a thread takes at a time. Slow runs go singly, so that the progress is true.
std::uint64_t Sampling::block_size() const {
  constexpr std::uint64_t ticks_in_a_block = 64'000;
  return subject_.options.hooks != nullptr
             ? 1
             : std::clamp<std::uint64_t>(ticks_in_a_block / plan_.most_ticks, 1, 64);
}

bool Sampling::needs_host() const {
  const Program& program = subject_.program;
  const auto is_custom = [](const Node& node) { return node.kind == NodeKind::Custom; };
  return subject_.options.hooks != nullptr || program.code().uses_terms ||
         Propositions(program, 0, subject_.atoms.tests).code().uses_terms ||
         std::any_of(program.nodes().begin(), program.nodes().end(), is_custom);
}

}  // namespace bt::measure
