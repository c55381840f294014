#include "engine/world.hpp"

#include "engine/random.hpp"

#include <numeric>
#include <stdexcept>

namespace bt {
namespace {

[[noreturn]] void needs_host() { throw std::logic_error("this world has no hooks and no terms"); }

}  // namespace

bool World::condition(NodeId /*leaf*/) { needs_host(); }

std::uint32_t World::first_guard(NodeId /*first*/, std::uint32_t /*count*/) { needs_host(); }

Status World::action(NodeId /*leaf*/, bool /*first_tick*/) { needs_host(); }

void World::halt_action(NodeId /*leaf*/) { needs_host(); }

std::vector<std::uint32_t> World::rank(NodeId /*selector*/) { needs_host(); }

Command World::step(NodeId /*custom*/, Event /*event*/) { needs_host(); }

bool World::same_term(TermRef /*left*/, TermRef /*right*/) { needs_host(); }

void World::store_term(TermRef /*slot*/, Sort /*sort*/, Cell /*value*/) { needs_host(); }

std::uint64_t World::choose(std::uint64_t count, Cell& generator) {
  return random::below(count, generator);
}

std::size_t World::choose_weighted(const double* weights, std::size_t count, Cell& generator) {
  double rest = random::fraction(generator) * std::accumulate(weights, weights + count, 0.0);
  std::size_t position = 0;
  while (position + 1 < count && rest >= weights[position]) {
    rest -= weights[position++];
  }
  return position;
}

}  // namespace bt
