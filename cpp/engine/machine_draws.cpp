// The Machine's draws. All go through the host's Chance, so the model checker sees every outcome.
// If that is plain `random_draws`, the two most frequent kinds give its result without a call.

#include "engine/fault.hpp"
#include "engine/machine.hpp"
#include "engine/random.hpp"

#include <cmath>

namespace bt {
namespace {

void require_argument(bool sound, double argument, const char* expected) {
  if (!sound) {
    throw Fault(Fault::Kind::BadArgument, from_real(argument), expected);
  }
}

Cell finite(double result) {
  if (!std::isfinite(result)) {
    throw Fault(Fault::Kind::FloatOverflow);
  }
  return from_real(result);
}

}  // namespace

Cell Machine::choose(Cell low, Cell high) {
  if (low > high) {
    throw Fault(Fault::Kind::Undefined);
  }
  const auto base = static_cast<std::uint64_t>(low);
  const std::uint64_t count = static_cast<std::uint64_t>(high) - base + 1;
  if (count == 0) {
    throw Fault(Fault::Kind::IntegerOverflow);
  }
  return static_cast<Cell>(base + (&host_.chance == &random_draws
                                       ? random::below(count, generator())
                                       : host_.chance.choose(count, generator())));
}

/// An outcome of weight 0 cannot happen, so Chance is not offered it.
Cell Machine::choose_weighted(const Cell* weights, std::size_t count) {
  double* const offered = workspace_.reals.data();
  std::size_t possible = 0;
  double total = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double weight = to_real(weights[i]);
    total += weight;
    require_argument(weight >= 0 && std::isfinite(total), weight, "weight");
    if (weight > 0) {
      offered[possible++] = weight;
    }
  }
  require_argument(possible > 0, total, "positive_total_weight");
  std::size_t to_pass = host_.chance.choose_weighted(offered, possible, generator());
  Cell position = 0;
  while (to_real(weights[position]) == 0 || to_pass-- > 0) {
    ++position;
  }
  return position;
}

Cell Machine::choose_maybe(double probability) {
  require_argument(probability >= 0 && probability <= 1, probability, "probability");
  if (probability == 0 || probability == 1) {
    return static_cast<Cell>(probability);
  }
  if (&host_.chance == &random_draws) {
    return Cell{random::fraction(generator()) * ((1 - probability) + probability) >=
                1 - probability};
  }
  const std::array weights{1 - probability, probability};
  return static_cast<Cell>(host_.chance.choose_weighted(weights.data(), 2, generator()));
}

/// From 0 to below 1.
double Machine::choose_fraction() {
  return static_cast<double>(host_.chance.choose(std::uint64_t{1} << 53U, generator())) * 0x1p-53;
}

Cell Machine::choose_uniform(double low, double high) {
  require_argument(low <= high, high, "upper_bound");
  const double drawn = to_real(finite(low + (high - low) * choose_fraction()));
  return from_real(drawn < high ? drawn : std::nextafter(high, low));  // rounding may reach `high`
}

/// By the method of Box and Muller, which always takes two draws.
Cell Machine::choose_normal(double mean, double deviation) {
  constexpr double full_turn = 6.283185307179586;
  require_argument(deviation >= 0, deviation, "standard_deviation");
  const double radius = std::sqrt(-2 * std::log(1 - choose_fraction()));
  return finite(mean + deviation * radius * std::cos(full_turn * choose_fraction()));
}

}  // namespace bt
