#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace bt {

/// An agent's state is a flat array of cells. Each holds an integer or the bits of a float.
using Cell = std::int64_t;

using CellIndex = std::uint32_t;
using NodeId = std::uint32_t;
using VariableId = std::uint32_t;

/// Stands for "no cell", "no node" or "no variable".
inline constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

inline constexpr Cell lowest_cell = std::numeric_limits<Cell>::min();
inline constexpr Cell highest_cell = std::numeric_limits<Cell>::max();

/// Whole nanoseconds, so that 0.1 s and 0.2 s add up to exactly 0.3 s.
using Time = std::int64_t;

inline constexpr Time one_second = 1'000'000'000;
/// Times stay below this either side of 0, so their differences fit in a cell.
inline constexpr Time longest_time = 4'000'000'000 * one_second;

/// The seconds must be within that limit.
inline Time time_from_seconds(double seconds) {
  // In two parts, since a double cannot hold the nanoseconds since 1970.
  double whole = 0;
  const double fraction = std::modf(seconds, &whole);
  return static_cast<Time>(whole) * one_second + std::llround(fraction * one_second);
}

inline double to_real(Cell cell) {
  double real = 0;
  std::memcpy(&real, &cell, sizeof real);
  return real;
}

inline Cell from_real(double real) {
  Cell cell = 0;
  std::memcpy(&cell, &real, sizeof cell);
  return cell;
}

/// What a cell is for. Every role that belongs to a node is 0 at rest.
enum class Role : std::uint8_t {
  Variable,
  Transient,  ///< a variable that every tick starts by resetting
  Generator,  ///< the state of the random draws
  Running,    ///< not 0 while the node runs; 1 + the child's position if it runs one at a time
  Resume,     ///< the position at which true memory goes on
  Done,       ///< 1 + the status with which this child of a remembering parent finished
  Count,      ///< rounds that a loop has completed
  Latch,      ///< 1 + the status that a one-shot keeps; 1 while a cooldown lasts or after a delay
  Timer,      ///< when the node's timer started
  Parameter,  ///< a duration, a count or a weight that was read when its node started
  Stopping,   ///< 1 while the node has a clean-up to finish, or waits for one
};

/// All that snapshots and the model checker need to know about a cell.
struct CellInfo {
  Role role;
  std::uint32_t owner;  ///< a variable or a node, as the role says
  Cell low;
  Cell high;
};

}  // namespace bt
