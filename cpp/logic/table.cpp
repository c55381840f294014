#include "logic/table.hpp"

#include <utility>

namespace bt::logic {
namespace {

constexpr unsigned hash_bits = 32;
constexpr unsigned first_slot_bits = 6;

}  // namespace

Table::Table(Budget& budget, std::size_t bits)
    : width_(words_for(bits)), hash_is_exact_(bits <= hash_bits), slots_(&budget), rows_(&budget) {
  clear();
}

void Table::clear() {
  shift_ = hash_bits - first_slot_bits;
  size_ = 0;
  slots_.assign(std::size_t{1} << first_slot_bits, Slot{});
  rows_.clear();
}

Id Table::insert(const Word* row, Hash hash, std::size_t at) {
  for (std::size_t i = 0; i < width_; ++i) {
    rows_.push_back(row[i]);
  }
  slots_[at] = {hash, size_};
  if (++size_ > slots_.size() / 8 * 5) {
    grow();
  }
  return size_ - 1;
}

void Table::grow() {
  if (shift_ == 0) {
    throw LimitReached(Limit::Allocation);
  }
  Vector<Slot> larger(slots_.size() * 2, slots_.get_allocator());
  --shift_;
  for (const Slot slot : slots_) {
    if (slot.id != no_id) {
      std::size_t at = slot.hash >> shift_;
      while (larger[at].id != no_id) {
        at = (at + 1) & (larger.size() - 1);
      }
      larger[at] = slot;
    }
  }
  slots_ = std::move(larger);
}

}  // namespace bt::logic
