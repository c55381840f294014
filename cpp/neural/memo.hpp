#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

namespace bt::neural {

/// Remembers rows of results by the bits of their inputs, for any number of threads. Its size is
/// bounded: a part that fills up starts afresh.
class Memo {
 public:
  Memo(std::size_t input_count, std::size_t result_count);

  /// How many rows it can hold. That is 0 if rows are too large to be worth keeping.
  [[nodiscard]] std::size_t capacity() const { return rows_per_shard_ * shard_count; }

  [[nodiscard]] std::optional<double> find(const double* inputs, std::size_t result);
  void insert(const double* inputs, const double* results);

 private:
  static constexpr std::size_t shard_count = 16;

  /// An open-addressed table with a lock and a cache line of its own.
  struct alignas(64) Shard {
    std::mutex mutex;
    std::vector<double> rows;          ///< each row is its inputs, then its results
    std::vector<std::uint32_t> slots;  ///< 0, or 1 + the position in `rows` of a row
  };

  [[nodiscard]] std::uint64_t hash(const double* inputs) const;
  std::uint32_t& slot(Shard& shard, const double* inputs, std::uint64_t hashed) const;
  void make_room(Shard& shard) const;

  std::size_t input_count_;
  std::size_t row_size_;
  std::size_t rows_per_shard_;
  std::array<Shard, shard_count> shards_;
};

}  // namespace bt::neural
