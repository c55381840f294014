#include <doctest/doctest.h>

#include "verify/measure/answers.hpp"

#include <functional>
#include <random>

using namespace bt::measure;

namespace {

struct Way {
  int target;  ///< a state from 0, or one of the next two
  double probability = 1;
  bool counts = false;
};

constexpr int won = -2;
constexpr int lost = -1;

struct State {
  std::vector<Way> ways;
  bool is_choice = false;
};

Process process_of(Budget& budget, int size, int start, const std::function<State(int)>& state_of) {
  Process process(budget);
  for (int i = 0; i < size; ++i) {
    const State state = state_of(i);
    for (const Way& way : state.ways) {
      process.add_arc(static_cast<Id>(way.target + 2), {way.probability, true, way.counts});
    }
    process.add_node(state.is_choice ? Process::Kind::Choice : Process::Kind::Draw);
  }
  process.set_start(static_cast<Id>(start + 2));
  return process;
}

Process process_of(Budget& budget, const std::vector<State>& states) {
  return process_of(budget, static_cast<int>(states.size()), 0, [&](int i) { return states[i]; });
}

void check_bounds(Bounds bounds, double value) {
  CAPTURE(bounds.low);
  CAPTURE(bounds.high);
  CAPTURE(value);
  CHECK(bounds.width() <= 1e-6);
  CHECK(bounds.low <= value * (1 + 1e-11) + 1e-12);
  CHECK(bounds.high >= value * (1 - 1e-11) - 1e-12);
}

/// A gambler with 1 to `goal` - 1 coins, who is in state coins - 1.
Process gambler(Budget& budget, int coins, int goal, double luck, int ruin) {
  return process_of(budget, goal - 1, coins - 1, [&](int i) {
    return State{{{i + 2 == goal ? won : i + 1, luck}, {i == 0 ? ruin : i - 1, 1 - luck}}};
  });
}

std::vector<State> random_states(std::mt19937& random, int size, bool can_end) {
  std::vector<State> states(size);
  for (State& state : states) {
    state.is_choice = random() % 3 == 0;
    const double first = static_cast<double>(1 + random() % 9) / 10;
    for (const double probability : {first, 1 - first}) {
      const int target =
          can_end ? static_cast<int>(random() % (size + 2)) - 2 : static_cast<int>(random() % size);
      state.ways.push_back({target, state.is_choice ? 1 : probability, random() % 2 == 0});
    }
  }
  return states;
}

using Measure = std::function<Bounds(Budget&, const Process&, Aim)>;

/// The least and the most over the chains that fixing every choice can give.
Bounds over_all_policies(const std::vector<State>& states, const Measure& measure) {
  Bounds range{infinity, 0};
  for (unsigned policy = 0; policy < 1U << states.size(); ++policy) {
    std::vector<State> chain = states;
    for (std::size_t i = 0; i < chain.size(); ++i) {
      if (chain[i].is_choice) {
        chain[i] = {{chain[i].ways[(policy >> i) & 1U]}};
      }
    }
    Budget budget;
    const double value = measure(budget, process_of(budget, chain), Aim::Most).low;
    range = {std::min(range.low, value), std::max(range.high, value)};
  }
  return range;
}

}  // namespace

TEST_CASE("the gambler's ruin has its textbook odds and length") {
  Budget budget;
  check_bounds(probability(budget, gambler(budget, 3, 10, 0.5, lost), Aim::Most), 0.3);
  check_bounds(probability(budget, gambler(budget, 5, 20, 0.4, lost), Aim::Most),
               (std::pow(1.5, 5) - 1) / (std::pow(1.5, 20) - 1));
  check_bounds(expected_ticks(budget, gambler(budget, 3, 10, 0.5, won), Aim::Most), 21);
  check_bounds(expected_ticks(budget, gambler(budget, 3, 10, 0.5, lost), Aim::Most), infinity);
  check_bounds(probability(budget, gambler(budget, 10'000, 40'000, 0.5, lost), Aim::Most), 0.25);
  check_bounds(expected_ticks(budget, gambler(budget, 10'000, 40'000, 0.5, won), Aim::Most), 3e8);
}

TEST_CASE("the chain on which value iteration stops early (Haddad and Monmege)") {
  constexpr int arm = 200;
  Budget budget;
  const Process process = process_of(budget, 2 * arm + 1, 0, [](int i) {
    if (i == 0) {
      return State{{{1, 0.7}, {arm + 1, 0.3}}};
    }
    return State{{{i == arm ? won : i == 2 * arm ? lost : i + 1, 0.5}, {0, 0.5}}};
  });
  check_bounds(probability(budget, process, Aim::Most), 0.7);
}

TEST_CASE("a large chain that mixes fast but is seldom left") {
  constexpr int size = 20'000;
  const auto chain = [](Budget& budget, int other_end, bool has_choices) {
    return process_of(budget, size, 0, [=](int i) {
      const int a = (2 * i + 1) % size;
      const int b = (3 * i + 7) % size;
      if (has_choices && i % 2 == 1) {
        return State{{{a - 1}, {b}}, true};
      }
      const double rare = has_choices ? 1e-2 : 1e-12;
      return State{
          {{a, 0.5}, {b + 1 - 2 * (b % 2), 0.5 - 4 * rare}, {won, rare}, {other_end, 3 * rare}}};
    });
  };
  Budget budget;
  check_bounds(probability(budget, chain(budget, lost, false), Aim::Most), 0.25);
  check_bounds(expected_ticks(budget, chain(budget, won, false), Aim::Most), 2.5e11);
  check_bounds(probability(budget, chain(budget, lost, true), Aim::Most), 0.25);
  check_bounds(probability(budget, chain(budget, lost, true), Aim::Least), 0.25);
  const Process timed = chain(budget, won, true);
  const Bounds least = expected_ticks(budget, timed, Aim::Least);
  CHECK(least.width() <= 1e-6);
  CHECK(least.low >= 25);
  CHECK(expected_ticks(budget, timed, Aim::Most).high <= 50);
}

TEST_CASE("a large chain that mixes fast and is left from two states only") {
  // It is the same when read backwards, so the two starts below have chances that add up to 1.
  constexpr int size = 30'000;
  const auto chance_from = [](int start) {
    Budget budget({no_id, 150 * std::size_t{size}, 60});
    const Process process = process_of(budget, size, start, [](int i) {
      if (i == 0 || i == size - 1) {
        return State{{{i == 0 ? lost : won}}};
      }
      return State{{{2 * i % size, 0.5}, {(2 * i + 1) % size, 0.5}}};
    });
    return probability(budget, process, Aim::Most);
  };
  const Bounds one = chance_from(3750);
  const Bounds other = chance_from(size - 1 - 3750);
  CHECK(one.high < 0.5);
  check_bounds({one.low + other.low, one.high + other.high}, 1);
}

TEST_CASE("shares of periodic, split and drifting chains") {
  Budget budget;
  const Process ring = process_of(budget, 7, 0, [](int i) {
    return State{{{(i + 1) % 7, 1, i < 2}}};
  });
  check_bounds(share(budget, ring, Aim::Most), 2.0 / 7);
  const Process split = process_of(budget, {{{{1, 0.25}, {2, 0.75}}}, {{{1, 1, true}}}, {{{2}}}});
  check_bounds(share(budget, split, Aim::Most), 0.25);
  constexpr int places = 50'000;
  const Process queue = process_of(budget, places, 0, [](int i) {
    return State{{{std::min(i + 1, places - 1), 0.25, i == 0}, {std::max(i - 1, 0), 0.75, i == 0}}};
  });
  check_bounds(share(budget, queue, Aim::Most), 2.0 / 3);
}

TEST_CASE("a tiny gain at each choice adds up") {
  Budget budget;
  const Process process =
      process_of(budget, {{{{1}, {2}}, true},
                          {{{0, 1 - 2e-9}, {won, 1e-9}, {lost, 1e-9}}},
                          {{{0, 1 - 2e-9}, {won, 1.0001e-9}, {lost, 0.9999e-9}}}});
  check_bounds(probability(budget, process, Aim::Least), 0.5);
  check_bounds(probability(budget, process, Aim::Most), 0.50005);
}

TEST_CASE("within a number of ticks, and at the extremes") {
  Budget budget;
  const Process process = gambler(budget, 1, 3, 0.5, lost);
  ProbabilityInTime in_time(budget, process, Aim::Most);
  for (const double expected : {0.0, 0.25, 0.25, 0.3125}) {
    in_time.add_tick();
    CHECK(in_time.value() == expected);
  }
  check_bounds(extreme_ticks(budget, process, Aim::Least, Aim::Most), 2);
  check_bounds(extreme_ticks(budget, process, Aim::Most, Aim::Most), infinity);
}

TEST_CASE("the least and the most are those of the worst and the best policy") {
  const auto extreme = [](Aim of_draws) -> Measure {
    return [=](Budget& budget, const Process& process, Aim aim) {
      return extreme_ticks(budget, process, of_draws, aim);
    };
  };
  const auto chance = [](bool pending_holds) -> Measure {
    return [=](Budget& budget, const Process& process, Aim aim) {
      return probability(budget, process, aim, pending_holds);
    };
  };
  const std::vector<Measure> measures{share,          chance(false),       chance(true),
                                      expected_ticks, extreme(Aim::Least), extreme(Aim::Most)};
  std::mt19937 random(1);
  for (std::size_t round = 0; round < 1500; ++round) {
    CAPTURE(round);
    const Measure& measure = measures[round % measures.size()];
    const std::vector<State> states = random_states(random, 6, round % measures.size() != 0);
    const Bounds range = over_all_policies(states, measure);
    Budget budget;
    const Process process = process_of(budget, states);
    check_bounds(measure(budget, process, Aim::Least), range.low);
    check_bounds(measure(budget, process, Aim::Most), range.high);
  }
}
