#pragma once

#include "engine/variable.hpp"

#include <tuple>

namespace bt {

class Population;
class Program;

struct Neighbour {
  double squared_distance;
  std::uint32_t member;

  bool operator<(const Neighbour& other) const {
    return std::tie(squared_distance, member) < std::tie(other.squared_distance, other.member);
  }
};

/// Finds the members of a population that are near one of them.
///
/// Space is cut into tiles about as wide as the radii that are asked for. The tiles are hashed into
/// as many lists as there are members, so neither empty space nor a far member costs anything.
class NeighbourIndex {
 public:
  NeighbourIndex(const Program& program, const Population& population);

  /// The member has moved, joined or left. It is filed anew before the next search.
  void note_change(std::size_t member) {
    if (!is_stale_ && (changed_.empty() || changed_.back() != member)) {
      changed_.push_back(static_cast<std::uint32_t>(member));
      is_stale_ = changed_.size() > entries_.size();
    }
  }
  /// What to prefetch for a member that may soon change.
  [[nodiscard]] const void* record_of(std::size_t member) const {
    return member < entries_.size() ? &entries_[member] : nullptr;
  }
  /// Gives the other living members within the radius, in no particular order.
  void find(std::size_t member, double radius, std::vector<Neighbour>& found);

 private:
  struct Axis {
    CellIndex cell = none;
    bool is_real = false;
    double length = 0;  ///< 0 on a plane
    double tiles_per_unit = 1;
    std::int64_t tiles = 0;  ///< once around the torus

    [[nodiscard]] double position(const Cell* cells) const;
    [[nodiscard]] double gap(double from, double to) const;
    /// Goes on counting past the edge of a torus.
    [[nodiscard]] std::int64_t tile(double position) const;
    [[nodiscard]] std::int64_t wrapped(std::int64_t tile) const;
  };

  struct Entry {
    std::uint32_t list = none;
    std::uint32_t next = none;
    std::uint32_t previous = none;
  };

  void update(double radius);
  void rebuild(double tile_width);
  void file(std::uint32_t member);
  [[nodiscard]] std::uint32_t list_of(std::int64_t column, std::int64_t row) const;

  const Population& population_;
  std::array<Axis, 2> axes_;
  double tile_width_ = 0;
  bool is_stale_ = true;
  std::vector<std::uint32_t> heads_;  ///< a power of two of them
  std::uint64_t row_step_ = 0;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> changed_;

  // Of the searches since the width of the tiles was last considered.
  std::size_t work_ = 0;
  std::size_t searches_ = 0;
  double total_radius_ = 0;
};

}  // namespace bt
