#include "verify/frame.hpp"

namespace bt::verify {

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

Packing::Packing(const Program& program, const std::vector<bool>& is_kept) {
  std::size_t shift = 0;
  for (CellIndex cell = 0; cell < is_kept.size(); ++cell) {
    const bool is_term = cell >= program.cell_count();
    const Word low = is_term ? 0 : static_cast<Word>(program.cells()[cell].low);
    const Word span = is_term ? no_id : static_cast<Word>(program.cells()[cell].high) - low;
    if (!is_kept[cell]) {
      continue;
    }
    const std::size_t bits = word_bits - static_cast<std::size_t>(__builtin_clzll(span | 1U));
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

}  // namespace bt::verify
