#pragma once

#include "engine/program.hpp"
#include "verify/timers.hpp"
#include "verify/vocabulary.hpp"

#include <algorithm>
#include <vector>

namespace bt::verify {

/// The cells of a state under search: an agent's own, and after them the numbers of the terms that
/// a real agent keeps beside its cells.
class FrameLayout {
 public:
  explicit FrameLayout(const Program& program);

  [[nodiscard]] CellIndex size() const { return host_cell_ + 1; }

  /// The value of an `any` variable.
  [[nodiscard]] CellIndex term_cell(TermRef slot) const {
    return first_term_ + static_cast<CellIndex>(slot);
  }
  [[nodiscard]] CellIndex term_count() const { return term_count_; }

  /// The state of a custom node.
  [[nodiscard]] CellIndex custom_cell(NodeId node) const { return custom_cells_[node]; }

  /// All that the host keeps for real hooks.
  [[nodiscard]] CellIndex host_cell() const { return host_cell_; }

 private:
  CellIndex first_term_;
  CellIndex term_count_ = 0;
  std::vector<CellIndex> custom_cells_;
  CellIndex host_cell_;
};

/// Some cells of a frame, each in as many bits as its range needs.
class Packing {
 public:
  Packing(const Program& program, const Timers& timers, const std::vector<bool>& is_kept);

  [[nodiscard]] std::size_t bits() const { return bits_; }
  [[nodiscard]] std::size_t width() const { return words_for(bits_); }

  void pack(const Cell* frame, Word* row) const {
    const Field* field = fields_.data();
    for (const std::size_t count : fields_in_word_) {
      Word word = 0;
      for (const Field* last = field + count; field != last; ++field) {
        word |= (static_cast<Word>(frame[field->cell]) - field->low) << field->shift;
      }
      *row++ = word;
    }
  }

  /// Leaves the other cells as they are.
  void unpack(const Word* row, Cell* frame) const {
    const Field* field = fields_.data();
    for (const std::size_t count : fields_in_word_) {
      const Word word = *row++;
      for (const Field* last = field + count; field != last; ++field) {
        frame[field->cell] = static_cast<Cell>(((word >> field->shift) & field->mask) + field->low);
      }
    }
  }

 private:
  struct Field {
    CellIndex cell;
    unsigned shift;
    Word low;
    Word mask;
  };

  std::vector<Field> fields_;
  std::vector<std::size_t> fields_in_word_{0};
  std::size_t bits_ = 0;
};

/// Copies some cells of a frame, and the few others between them.
class FrameCopier {
 public:
  explicit FrameCopier(const std::vector<bool>& is_wanted);

  void copy(const Cell* from, Cell* to) const {
    for (const IdRange cells : ranges_) {
      std::copy(from + cells.first, from + cells.last, to + cells.first);
    }
  }

 private:
  std::vector<IdRange> ranges_;
};

}  // namespace bt::verify
