#pragma once

#include "logic/budget.hpp"
#include "platform.hpp"

#include <cstddef>
#include <cstdint>

namespace bt::logic {

using Word = std::uint64_t;
constexpr std::size_t word_bits = 64;

constexpr std::size_t words_for(std::size_t bits) {
  return bits == 0 ? 1 : (bits + word_bits - 1) / word_bits;
}

inline bool test_bit(const Word* row, std::size_t bit) {
  return ((row[bit / word_bits] >> (bit % word_bits)) & 1U) != 0;
}

inline void set_bit(Word* row, std::size_t bit) {
  row[bit / word_bits] |= Word{1} << (bit % word_bits);
}

constexpr Word pair_word(Id high, Id low) { return (Word{high} << 32U) | low; }

/// A set of bit rows of one length, numbered in the order of their arrival.
///
/// A slot keeps the row's hash, whose top bits are also its position. So growing never reads the
/// rows, and neither does a lookup if they have at most 32 bits: the hash is then a bijection.
class Table {
 public:
  using Hash = std::uint32_t;

  struct Entry {
    Id id;
    bool is_new;
  };

  Table(Budget& budget, std::size_t bits);

  [[nodiscard]] Id size() const { return size_; }
  [[nodiscard]] std::size_t width() const { return width_; }

  /// Valid until the next call of intern().
  [[nodiscard]] const Word* row(Id id) const { return &rows_[id * width_]; }

  [[nodiscard]] Hash hash(const Word* row) const {
    if (hash_is_exact_) {
      const Hash mixed = static_cast<Hash>(*row) * 0x9E3779B1U;
      return (mixed ^ (mixed >> 15U)) * 0x85EBCA6BU;
    }
    Word mixed = 0;
    for (std::size_t i = 0; i < width_; ++i) {
      mixed = (mixed ^ row[i]) * 0x9E3779B97F4A7C15U;
      mixed ^= mixed >> 32U;
    }
    return static_cast<Hash>((mixed * 0xD6E8FEB86659FD93U) >> 32U);
  }

  void prefetch_slot(Hash hash) const { platform::prefetch(&slots_[hash >> shift_]); }

  /// Worth calling some time after prefetch_slot().
  void prefetch_row(Hash hash) const {
    const Slot slot = slots_[hash >> shift_];
    if (!hash_is_exact_ && slot.id != no_id) {
      platform::prefetch(row(slot.id));
    }
  }

  Entry intern(const Word* row) { return intern(row, hash(row)); }

  Entry intern(const Word* row, Hash hash) {
    for (std::size_t at = hash >> shift_;; at = (at + 1) & (slots_.size() - 1)) {
      const Slot slot = slots_[at];
      if (slot.id == no_id) {
        return {insert(row, hash, at), true};
      }
      if (slot.hash == hash && (hash_is_exact_ || is_row(slot.id, row))) {
        return {slot.id, false};
      }
    }
  }

  void clear();

 private:
  struct Slot {
    Hash hash = 0;
    Id id = no_id;
  };

  [[nodiscard]] bool is_row(Id id, const Word* other) const {
    const Word* words = row(id);
    Word difference = 0;
    for (std::size_t i = 0; i < width_; ++i) {
      difference |= words[i] ^ other[i];
    }
    return difference == 0;
  }

  Id insert(const Word* row, Hash hash, std::size_t at);
  void grow();

  std::size_t width_;
  bool hash_is_exact_;
  unsigned shift_ = 0;
  Id size_ = 0;
  Vector<Slot> slots_;
  Vector<Word> rows_;
};

}  // namespace bt::logic
