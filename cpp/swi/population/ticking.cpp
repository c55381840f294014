#include "swi/population/ticking.hpp"

#include "swi/agent/first_error.hpp"
#include "swi/prolog/c_stack.hpp"

namespace bt::swi {
namespace {

[[noreturn]] void throw_native(Group& group, const Population::Error& error) {
  try {
    std::rethrow_exception(error.exception);
  } catch (const Fault& fault) {
    if (!group.population().is_living(error.agent)) {
      group.tree()->throw_fault(fault, error.agent);
    }
    group.rethrow_for(error.agent, none);
  } catch (const std::exception&) {
    group.rethrow_for(error.agent, none);
  }
}

}  // namespace

void tick_population(Group& group, std::uint64_t ticks, unsigned threads) {
  const Program& program = group.tree()->program();
  Population& population = group.population();
  group.require_world();
  population.readmit();
  require_c_stack(group.tree()->levels());
  const bool native = group.is_native();
  // The engine cannot read a clock between ticks, nor reset what the members share.
  const bool resets = program.transient_reset() != program.transient_reset(true);
  const std::uint64_t at_once = native && !program.is_timed() && !resets ? ticks : 1;
  const std::unique_ptr<Prefetcher> prefetcher =
      native || group.options().is_shuffled ? nullptr : program.new_prefetcher();
  FirstError error;
  for (std::uint64_t done = 0; done < ticks; done += at_once) {
    PlFrame frame;
    TickClock clock(group.options().clock);
    const Time now = program.is_timed() ? clock.now() : 0;
    handle_signals();
    group.begin_round();
    if (native) {
      if (const auto failure = population.tick(at_once, threads, now, handle_signals)) {
        error.attempt(failure->agent, [&] { throw_native(group, *failure); });
      }
      continue;
    }
    population.round([&](std::size_t agent) {
      if (prefetcher && agent % Prefetcher::group_size == 0) {
        const std::size_t count = std::min(Prefetcher::group_size, population.size() - agent);
        prefetcher->prefetch(population.cells(agent), count, now);
      }
      error.attempt(agent, [&] { group.tick(agent, clock); });
      group.halt_the_dead(error);
      frame.rewind();
      handle_signals();
    });
    group.end_round(error);
  }
  error.throw_if_any();
}

}  // namespace bt::swi
