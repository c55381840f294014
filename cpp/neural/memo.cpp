#include "neural/memo.hpp"

#include <algorithm>
#include <cstring>

#include "engine/random.hpp"

namespace bt::neural {
namespace {

constexpr std::size_t numbers_per_shard = std::size_t{1} << 18U;
constexpr std::size_t fewest_slots = 16;

}  // namespace

Memo::Memo(std::size_t input_count, std::size_t result_count)
    : input_count_(input_count),
      row_size_(input_count + result_count),
      rows_per_shard_(numbers_per_shard / row_size_) {
  for (Shard& shard : shards_) shard.slots.resize(fewest_slots);
}

std::optional<double> Memo::find(const double* inputs, std::size_t result) {
  const std::uint64_t hashed = hash(inputs);
  Shard& shard = shards_[hashed % shard_count];
  const std::lock_guard lock(shard.mutex);
  const std::uint32_t found = slot(shard, inputs, hashed);
  if (found == 0) return std::nullopt;
  return shard.rows[found - 1 + input_count_ + result];
}

void Memo::insert(const double* inputs, const double* results) {
  if (rows_per_shard_ == 0) return;
  const std::uint64_t hashed = hash(inputs);
  Shard& shard = shards_[hashed % shard_count];
  const std::lock_guard lock(shard.mutex);
  make_room(shard);
  std::uint32_t& place = slot(shard, inputs, hashed);
  if (place != 0) return;
  const std::size_t start = shard.rows.size();
  shard.rows.resize(start + row_size_);
  std::copy_n(results, row_size_ - input_count_,
              std::copy_n(inputs, input_count_, &shard.rows[start]));
  place = static_cast<std::uint32_t>(start + 1);
}

std::uint64_t Memo::hash(const double* inputs) const {
  // Whole numbers differ only in their high bits, which the shift brings down.
  std::uint64_t mixed = 0;
  for (std::size_t i = 0; i < input_count_; ++i) {
    mixed = (mixed ^ (mixed >> 29U) ^ static_cast<std::uint64_t>(from_real(inputs[i]))) *
            0x9e3779b97f4a7c15U;
  }
  auto state = static_cast<Cell>(mixed);
  return random::next(state);
}

/// The slot that leads to these inputs, or else the empty one where they belong.
std::uint32_t& Memo::slot(Shard& shard, const double* inputs, std::uint64_t hashed) const {
  for (std::uint64_t probe = hashed / shard_count;; ++probe) {
    std::uint32_t& candidate = shard.slots[probe & (shard.slots.size() - 1)];
    if (candidate == 0 ||
        std::memcmp(&shard.rows[candidate - 1], inputs, input_count_ * sizeof(double)) == 0) {
      return candidate;
    }
  }
}

/// Keeps half the slots empty.
void Memo::make_room(Shard& shard) const {
  const std::size_t count = shard.rows.size() / row_size_;
  if (count == rows_per_shard_) {
    shard.rows.clear();
    std::fill(shard.slots.begin(), shard.slots.end(), 0);
  } else if (2 * count == shard.slots.size()) {
    shard.rows.reserve(std::min(2 * count, rows_per_shard_) * row_size_);
    shard.slots.assign(4 * count, 0);
    for (std::size_t start = 0; start < shard.rows.size(); start += row_size_) {
      const double* inputs = &shard.rows[start];
      slot(shard, inputs, hash(inputs)) = static_cast<std::uint32_t>(start + 1);
    }
  }
}

}  // namespace bt::neural
