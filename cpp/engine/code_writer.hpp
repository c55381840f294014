#pragma once

#include "engine/code.hpp"

#include <unordered_map>

namespace bt {

/// A place to jump to, which need not have been written yet.
enum class Label : std::uint32_t {};

/// Appends instructions to a Code, and keeps the books: labels, constants and registers.
class CodeWriter {
 public:
  explicit CodeWriter(Code& code) : code_(code) {}

  [[nodiscard]] Address here() const { return static_cast<Address>(code_.instructions.size()); }

  void emit(Opcode opcode, Operand a = {}, Operand b = {}, Operand c = {}, std::uint32_t n = 0);
  void emit_apply(OperationId operation, Operand a, Operand b, Operand c);

  Label new_label();
  void place(Label label);
  void jump(Label label) { jump_if(Opcode::Jump, {}, {}, label); }
  void jump_if(Opcode comparison, Operand a, Operand b, Label label);
  /// Jumps to the label at position `index`.
  void jump_by(Operand index, const std::vector<Label>& labels);
  /// Turns the labels of the routine that starts at `entry` into addresses.
  void resolve_labels(Address entry);

  Operand constant(Cell value);
  Operand constant_table(const std::vector<Cell>& values);

  /// Registers are handed out like a stack: note `registers_in_use`, and release down to it.
  Operand new_registers(std::uint32_t count = 1);
  [[nodiscard]] std::uint32_t registers_in_use() const { return in_use_; }
  void release_registers(std::uint32_t in_use) { in_use_ = in_use; }

  Code::Site site;  ///< recorded with each instruction

 private:
  Code& code_;
  std::vector<Address> labels_;
  Address last_target_ = 0;
  std::unordered_map<Cell, Operand> constants_;
  std::uint32_t in_use_ = Code::epoch_register + 1;
};

}  // namespace bt
