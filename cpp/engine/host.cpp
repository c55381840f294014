#include "engine/host.hpp"

#include "engine/random.hpp"

#include <numeric>
#include <stdexcept>

namespace bt {
namespace {

[[noreturn]] void needs_host() { throw std::logic_error("this host has no hooks and no terms"); }

}  // namespace

bool Leaves::condition(NodeId /*leaf*/) { needs_host(); }

Status Leaves::action(NodeId /*leaf*/, bool /*first_tick*/) { needs_host(); }

void Leaves::halt_action(NodeId /*leaf*/) { needs_host(); }

std::vector<std::uint32_t> Leaves::rank(NodeId /*selector*/) { needs_host(); }

Command Leaves::step(NodeId /*custom*/, Event /*event*/) { needs_host(); }

std::unique_ptr<Solutions> Leaves::solutions(NodeId /*node*/, bool /*resumes*/) { needs_host(); }

bool Leaves::is_same_plan(NodeId /*call*/) { return true; }

std::unique_ptr<OpenPlan> Leaves::open_plan(NodeId /*call*/, bool to_tick) {
  if (to_tick) {
    needs_host();
  }
  return nullptr;
}

bool Bindings::same_term(TermRef /*left*/, TermRef /*right*/) { needs_host(); }

void Bindings::store_term(TermRef /*slot*/, Sort /*sort*/, Cell /*value*/) { needs_host(); }

std::uint64_t Chance::choose(std::uint64_t count, Cell& generator) {
  return random::below(count, generator);
}

std::size_t Chance::choose_weighted(const double* weights, std::size_t count, Cell& generator) {
  double rest = random::fraction(generator) * std::accumulate(weights, weights + count, 0.0);
  std::size_t position = 0;
  while (position + 1 < count && rest >= weights[position]) {
    rest -= weights[position++];
  }
  return position;
}

}  // namespace bt
