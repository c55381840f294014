#include "verify/frame.hpp"

#include <utility>

namespace bt::verify {
namespace {

std::pair<Cell, Cell> range_of(const Program& program, const Timers& timers, CellIndex cell) {
  if (cell >= program.cell_count()) {
    return {0, no_id};  // the number of a term
  }
  const CellInfo& info = program.cells()[cell];
  return info.role == Role::Timer
             ? std::pair<Cell, Cell>(timers.lowest_value(program.node(info.owner)), 0)
             : std::pair(info.low, info.high);
}

}  // namespace

FrameLayout::FrameLayout(const Program& program)
    : first_term_(static_cast<CellIndex>(program.cell_count())),
      custom_cells_(program.nodes().size(), none) {
  for (const Variable& variable : program.variables()) {
    if (variable.sort == Sort::Term && !variable.is_derived()) {
      term_count_ += variable.size;
    }
  }
  CellIndex next = first_term_ + term_count_;
  for (const Node& node : program.nodes()) {
    if (node.kind == NodeKind::Custom) {
      custom_cells_[node.id] = next++;
    }
  }
  host_cell_ = next;
}

Packing::Packing(const Program& program, const Timers& timers, const std::vector<bool>& is_kept) {
  std::size_t shift = 0;
  for (CellIndex cell = 0; cell < is_kept.size(); ++cell) {
    if (!is_kept[cell]) {
      continue;
    }
    const auto [lowest, highest] = range_of(program, timers, cell);
    const auto low = static_cast<Word>(lowest);
    const Word span = static_cast<Word>(highest) - low;
    std::size_t bits = 1;
    while (bits < word_bits && span >> bits != 0) {
      ++bits;
    }
    if (shift + bits > word_bits) {
      fields_in_word_.push_back(0);
      shift = 0;
    }
    fields_.push_back({cell, static_cast<unsigned>(shift), low, ~Word{0} >> (word_bits - bits)});
    ++fields_in_word_.back();
    shift += bits;
  }
  bits_ = (fields_in_word_.size() - 1) * word_bits + shift;
}

FrameCopier::FrameCopier(const std::vector<bool>& is_wanted) {
  constexpr CellIndex widest_gap = 64;
  for (CellIndex cell = 0; cell < is_wanted.size(); ++cell) {
    if (is_wanted[cell]) {
      if (ranges_.empty() || cell - ranges_.back().last > widest_gap) {
        ranges_.push_back({cell, cell});
      }
      ranges_.back().last = cell + 1;
    }
  }
}

}  // namespace bt::verify
