// examples/wolves_and_sheep.pl written by hand, as a floor for tests/benchmarks/worlds.pl. It has
// the same draws, and so the same numbers in every step.
//
//     meadow SIDE STEPS      prints the CPU milliseconds of a step, and the last step's numbers

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <iostream>
#include <string>
#include <vector>

#include "engine/random.hpp"

namespace {

using bt::Cell;
namespace draws = bt::random;

enum class Kind : std::uint8_t { Sheep, Wolf, Dead, Unborn, Vacant };

struct Animal {
  Cell generator;
  int x;
  int y;
  int energy;
  int next = -1;  ///< the next sheep on the same patch
  Kind kind;
};

int draw(int low, int high, Cell& generator) {
  return low + static_cast<int>(draws::below(high - low + 1, generator));
}

class Meadow {
 public:
  explicit Meadow(int side) : side_(side), waits_(side * side), first_sheep_(waits_.size(), -1) {
    Cell generator = draws::generator_from(1);
    for (std::uint8_t& wait : waits_) {
      wait = static_cast<std::uint8_t>(std::max(0, draw(-29, 30, generator)));
    }
    for (int i = 0; i < side * side * 44 / 100; ++i) {
      Cell own = draws::generator_from(draws::member_seed(2, i));
      const int x = draw(0, side - 1, own);
      const int y = draw(0, side - 1, own);
      const bool is_wolf = (i + 1) % 11 == 0;
      const int energy = draw(0, is_wolf ? 39 : 7, own);
      animals_.push_back({own, x, y, energy, -1, is_wolf ? Kind::Wolf : Kind::Sheep});
      arrive(i);
    }
  }

  void step(int round) {
    shuffle(round);
    vacant_from_ = 0;
    constexpr std::size_t look_ahead = 8;  // as in the engine
    for (std::size_t turn = 0; turn < order_.size(); ++turn) {
      bt::platform::prefetch(&animals_[order_[std::min(turn + look_ahead, order_.size() - 1)]]);
      if (animals_[order_[turn]].kind <= Kind::Wolf) {
        act(order_[turn]);
      }
    }
    for (const auto& [i, kind] : born_) {
      animals_[i].kind = kind;
      arrive(i);
    }
    born_.clear();
    for (const int i : dead_) {
      animals_[i].kind = Kind::Vacant;
    }
    dead_.clear();
    // Without branches, and in loops of their own, so that GCC can use SIMD.
    int sheep_seen = 0;
    int wolves_seen = 0;
    for (const Animal& animal : animals_) {
      sheep_seen += static_cast<int>(animal.kind == Kind::Sheep);
      wolves_seen += static_cast<int>(animal.kind == Kind::Wolf);
    }
    for (std::uint8_t& wait : waits_) {
      wait = static_cast<std::uint8_t>(wait - static_cast<int>(wait != 0));
    }
    sheep = sheep_seen;
    wolves = wolves_seen;
    int grown = 0;
    for (const std::uint8_t wait : waits_) {
      grown += static_cast<int>(wait == 0);
    }
    grass = grown;
  }

  int sheep = 0;
  int wolves = 0;
  int grass = 0;

 private:
  void shuffle(int round) {
    Cell generator = draws::generator_from(~draws::member_seed(2, round));
    order_.clear();
    for (int i = 0; i < static_cast<int>(animals_.size()); ++i) {
      if (animals_[i].kind <= Kind::Wolf) {
        order_.push_back(i);
        std::swap(order_.back(), order_[draws::below(order_.size(), generator)]);
      }
    }
  }

  void act(int i) {
    Animal& animal = animals_[i];
    leave(i);
    animal.x = wrapped(animal.x + draw(-1, 1, animal.generator));
    animal.y = wrapped(animal.y + draw(-1, 1, animal.generator));
    arrive(i);
    --animal.energy;
    const int here = animal.y * side_ + animal.x;
    if (animal.kind == Kind::Sheep && waits_[here] == 0) {
      waits_[here] = 30;
      animal.energy += 4;
    } else if (animal.kind == Kind::Wolf && first_sheep_[here] >= 0) {
      int prey = first_sheep_[here];
      for (int other = prey; other >= 0; other = animals_[other].next) {
        prey = std::min(prey, other);
      }
      kill(prey);
      animal.energy += 20;
    }
    const double fertility = animal.kind == Kind::Sheep ? 0.04 : 0.05;
    if (animal.energy < 0) {
      kill(i);
    } else if (draws::fraction(animal.generator) >= 1 - fertility) {
      animal.energy /= 2;
      give_birth(animal);
    }
  }

  void give_birth(Animal& parent) {
    Animal child = parent;
    child.generator = static_cast<Cell>(draws::next(parent.generator));
    child.kind = Kind::Unborn;
    while (vacant_from_ < animals_.size() && animals_[vacant_from_].kind != Kind::Vacant) {
      ++vacant_from_;
    }
    born_.emplace_back(vacant_from_, parent.kind);
    animals_.resize(std::max(animals_.size(), vacant_from_ + 1));
    animals_[vacant_from_] = child;
  }

  void kill(int i) {
    leave(i);
    animals_[i].kind = Kind::Dead;
    dead_.push_back(i);
  }

  void arrive(int i) {
    if (Animal& animal = animals_[i]; animal.kind == Kind::Sheep) {
      int& first = first_sheep_[animal.y * side_ + animal.x];
      animal.next = first;
      first = i;
    }
  }

  void leave(int i) {
    if (const Animal& animal = animals_[i]; animal.kind == Kind::Sheep) {
      int* link = &first_sheep_[animal.y * side_ + animal.x];
      while (*link != i) {
        link = &animals_[*link].next;
      }
      *link = animal.next;
    }
  }

  [[nodiscard]] int wrapped(int place) const {
    return place < 0 ? place + side_ : place == side_ ? 0 : place;
  }

  int side_;
  std::vector<std::uint8_t> waits_;
  std::vector<int> first_sheep_;
  std::vector<Animal> animals_;
  std::vector<int> order_;
  std::vector<std::pair<int, Kind>> born_;
  std::vector<int> dead_;
  std::size_t vacant_from_ = 0;
};

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) {
    return 2;
  }
  Meadow meadow(std::stoi(arguments[1]));
  const int steps = std::stoi(arguments[2]);
  const std::clock_t start = std::clock();
  for (int round = 0; round < steps; ++round) {
    meadow.step(round);
  }
  const double milliseconds = 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  std::cout << milliseconds / steps << ' ' << meadow.sheep << ' ' << meadow.wolves << ' '
            << meadow.grass << '\n';
}
