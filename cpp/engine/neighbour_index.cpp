#include "engine/neighbour_index.hpp"

#include "engine/population.hpp"

#include <utility>

namespace bt {
namespace {

/// Tiles are counted up to here, where a double still tells one from the next.
constexpr double farthest_tile = 0x1p50;

}  // namespace

double NeighbourIndex::Axis::position(const Cell* cells) const {
  const double value = is_real ? to_real(cells[cell]) : static_cast<double>(cells[cell]);
  if (length == 0 || (value >= 0 && value < length) || std::isinf(value)) {
    return value;
  }
  const double rest = std::fmod(value, length);
  return rest < 0 ? rest + length : rest;
}

double NeighbourIndex::Axis::gap(double from, double to) const {
  const double direct = std::fabs(to - from);
  return length == 0 ? direct : std::min(direct, length - direct);
}

/// Whole numbers lie in the middle of tiles of width 1, so a small search on a grid stays in one.
std::int64_t NeighbourIndex::Axis::tile(double position) const {
  const double scaled = position * tiles_per_unit + 0.5;
  const double bounded = scaled < farthest_tile ? std::max(scaled, -farthest_tile) : farthest_tile;
  const auto truncated = static_cast<std::int64_t>(bounded);
  return bounded < static_cast<double>(truncated) ? truncated - 1 : truncated;
}

std::int64_t NeighbourIndex::Axis::wrapped(std::int64_t tile) const {
  return tiles == 0 || (tile >= 0 && tile < tiles) ? tile : (tile % tiles + tiles) % tiles;
}

NeighbourIndex::NeighbourIndex(const Program& program, const Population& population)
    : population_(population) {
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const Space::Axis& axis = program.space().value().axes[i];
    const Variable& variable = program.variables()[axis.variable];
    axes_[i] = {variable.first, variable.sort == Sort::Real, axis.length};
  }
}

void NeighbourIndex::find(std::size_t member, double radius, std::vector<Neighbour>& found) {
  update(radius);
  found.clear();
  const Axis& across = axes_[0];
  const Axis& down = axes_[1];
  const double x = across.position(population_.cells(member));
  const double y = down.position(population_.cells(member));
  const auto consider = [&](std::uint32_t other, const auto& is_in_tile) {
    const double other_x = across.position(population_.cells(other));
    const double other_y = down.position(population_.cells(other));
    const double dx = across.gap(x, other_x);
    const double dy = down.gap(y, other_y);
    if (const double squared = dx * dx + dy * dy;
        squared <= radius * radius && other != member && is_in_tile(other_x, other_y)) {
      found.push_back({squared, other});
    }
    ++work_;
  };

  // The margin is for a member whose distance is rounded down to the radius.
  const auto tiles_near = [&](const Axis& axis, double centre) {
    const double reach = radius + (radius + std::fabs(centre) + axis.length) * 0x1p-48;
    const std::int64_t first = axis.tile(centre - reach);
    const std::int64_t count = axis.tile(centre + reach) - first + 1;
    return std::pair(first, axis.tiles == 0 ? count : std::min(count, axis.tiles));
  };
  const auto [left, columns] = tiles_near(across, x);
  const auto [top, rows] = tiles_near(down, y);
  const double tile_count = static_cast<double>(columns) * static_cast<double>(rows);
  if (tile_count > static_cast<double>(population_.size())) {
    for (std::uint32_t other = 0; other < population_.size(); ++other) {
      if (population_.is_living(other)) {
        consider(other, [](double, double) { return true; });
      }
    }
    return;
  }
  work_ += static_cast<std::size_t>(tile_count);
  for (std::int64_t j = 0; j < rows; ++j) {
    const std::int64_t row = down.wrapped(top + j);
    for (std::int64_t i = 0; i < columns; ++i) {
      const std::int64_t column = across.wrapped(left + i);
      // Two of these tiles may have the same list.
      const auto is_in_tile = [&](double other_x, double other_y) {
        return across.wrapped(across.tile(other_x)) == column &&
               down.wrapped(down.tile(other_y)) == row;
      };
      for (std::uint32_t other = heads_[list_of(column, row)]; other != none;
           other = entries_[other].next) {
        consider(other, is_in_tile);
      }
    }
  }
}

/// Other tiles are only worth their price once the searches have cost as much as a rebuild.
void NeighbourIndex::update(double radius) {
  total_radius_ += std::min(radius, farthest_tile);
  ++searches_;
  double width = tile_width_;
  if (width == 0 || work_ > 2 * population_.size()) {
    const double narrowest = axes_[0].is_real || axes_[1].is_real ? 0x1p-20 : 1;
    const double wanted = std::max(total_radius_ / static_cast<double>(searches_), narrowest);
    width = wanted > 2 * width || 2 * wanted < width ? wanted : width;
    work_ = searches_ = 0;
    total_radius_ = 0;
  }
  if (is_stale_ || width != tile_width_ || population_.size() > heads_.size()) {
    rebuild(width);
  } else if (!changed_.empty()) {
    entries_.resize(population_.size());
    for (const std::uint32_t member : changed_) {
      if (member < entries_.size()) {  // a child may have been taken back
        file(member);
      }
    }
  }
  changed_.clear();
}

void NeighbourIndex::rebuild(double tile_width) {
  is_stale_ = true;
  tile_width_ = tile_width;
  for (Axis& axis : axes_) {
    axis.tiles_per_unit = 1 / tile_width;
    if (axis.length > 0) {
      axis.tiles = static_cast<std::int64_t>(std::clamp(axis.length / tile_width, 1.0, 0x1p40));
      axis.tiles_per_unit = static_cast<double>(axis.tiles) / axis.length;
    }
  }
  std::size_t lists = 16;
  while (lists < population_.size()) {
    lists *= 2;
  }
  // The golden ratio spreads rows most evenly, and the tiles of one row stay side by side.
  row_step_ = static_cast<std::uint64_t>(static_cast<double>(lists) * 0.6180339887498949) | 1U;
  heads_.assign(lists, none);
  entries_.assign(population_.size(), {});
  for (std::uint32_t member = 0; member < population_.size(); ++member) {
    file(member);
  }
  is_stale_ = false;
}

/// Moves the member to the list of its tile, or out of any if it is not living.
void NeighbourIndex::file(std::uint32_t member) {
  const auto tile_on = [&](const Axis& axis) {
    return axis.wrapped(axis.tile(axis.position(population_.cells(member))));
  };
  const std::uint32_t list =
      population_.is_living(member) ? list_of(tile_on(axes_[0]), tile_on(axes_[1])) : none;
  Entry& entry = entries_[member];
  if (entry.list == list) {
    return;
  }
  if (entry.list != none) {
    (entry.previous == none ? heads_[entry.list] : entries_[entry.previous].next) = entry.next;
    if (entry.next != none) {
      entries_[entry.next].previous = entry.previous;
    }
  }
  entry = {list, list == none ? none : std::exchange(heads_[list], member), none};
  if (entry.next != none) {
    entries_[entry.next].previous = member;
  }
}

std::uint32_t NeighbourIndex::list_of(std::int64_t column, std::int64_t row) const {
  const std::uint64_t spread =
      static_cast<std::uint64_t>(column) + static_cast<std::uint64_t>(row) * row_step_;
  return static_cast<std::uint32_t>(spread & (heads_.size() - 1));
}

}  // namespace bt
