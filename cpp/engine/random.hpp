#pragma once

#include "engine/cell.hpp"
#include "platform.hpp"

// SplitMix64 (Steele, Lea and Flood, 2014). Its whole state is one cell, and unlike the standard
// distributions it gives the same draws on every platform, which seeds and snapshots rely on.
namespace bt::random {

inline std::uint64_t next(Cell& generator) {
  std::uint64_t bits = static_cast<std::uint64_t>(generator) + 0x9e3779b97f4a7c15U;
  generator = static_cast<Cell>(bits);
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// From 0 to below `count`, with a bias of at most count / 2^64.
inline std::uint64_t below(std::uint64_t count, Cell& generator) {
  return platform::high_product(next(generator), count);
}

/// From 0 to below 1.
inline double fraction(Cell& generator) {
  return static_cast<double>(next(generator) >> 11U) * 0x1p-53;
}

/// The seed of agent `index` among those made with one seed. The first has that seed itself.
inline Cell member_seed(Cell seed, std::uint64_t index) {
  return static_cast<Cell>(static_cast<std::uint64_t>(seed) + index * 0xd1342543de82ef95U) &
         highest_cell;
}

inline Cell generator_from(Cell seed) {
  auto mixed = static_cast<Cell>(next(seed));
  return static_cast<Cell>(next(mixed));
}

}  // namespace bt::random
