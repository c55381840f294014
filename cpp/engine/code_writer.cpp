#include "engine/code_writer.hpp"

#include "engine/steps.hpp"

namespace bt {
namespace {

bool is_jump(Opcode opcode) {
  return opcode == Opcode::Jump || is_conditional_jump(opcode) || opcode == Opcode::Repeat ||
         opcode == Opcode::Spawn;
}

}  // namespace

void CodeWriter::emit(Opcode opcode, Operand a, Operand b, Operand c, std::uint32_t n) {
  code_.instructions.push_back({opcode, 0, Step::Rare, a, b, c, n});
  code_.sites.push_back(site);
}

void CodeWriter::emit_apply(OperationId operation, Operand a, Operand b, Operand c) {
  emit(Opcode::Apply, a, b, c);
  code_.instructions.back().operation = operation;
}

Label CodeWriter::new_label() {
  labels_.push_back(none);
  return static_cast<Label>(labels_.size() - 1);
}

void CodeWriter::place(Label label) {
  const auto number = static_cast<std::uint32_t>(label);
  // A jump to the very next instruction can go, unless a label already points past it.
  if (here() > last_target_ && code_.instructions.back().opcode == Opcode::Jump &&
      code_.instructions.back().n == number) {
    code_.instructions.pop_back();
    code_.sites.pop_back();
  }
  labels_[number] = last_target_ = here();
}

void CodeWriter::jump_if(Opcode comparison, Operand a, Operand b, Label label) {
  emit(comparison, a, b, {}, static_cast<std::uint32_t>(label));
}

void CodeWriter::jump_by(Operand index, const std::vector<Label>& labels) {
  emit(Opcode::Skip, index);
  for (const Label label : labels) {
    jump(label);
  }
  last_target_ = here();
}

void CodeWriter::resolve_labels(Address entry) {
  auto& instructions = code_.instructions;
  // Backwards, so that a jump to a jump or to a return can take a short cut in one step.
  for (Address at = here(); at-- > entry;) {
    Instruction& jump = instructions[at];
    if (!is_jump(jump.opcode)) {
      continue;
    }
    jump.n = labels_[jump.n];
    if (jump.n > at && instructions[jump.n].opcode == Opcode::Jump) {
      jump.n = instructions[jump.n].n;
    }
    if (jump.opcode == Opcode::Jump && instructions[jump.n].opcode == Opcode::Return) {
      jump = instructions[jump.n];
    }
  }
  choose_steps(code_, entry);
  labels_.clear();
  last_target_ = here();
}

Operand CodeWriter::constant(Cell value) {
  const auto [entry, added] = constants_.try_emplace(value);
  if (added) {
    entry->second = constant_table({value});
  }
  return entry->second;
}

Operand CodeWriter::constant_table(const std::vector<Cell>& values) {
  const Operand first(Bank::Constant, static_cast<std::uint32_t>(code_.constants.size()));
  code_.constants.insert(code_.constants.end(), values.begin(), values.end());
  return first;
}

Operand CodeWriter::new_registers(std::uint32_t count) {
  const Operand first(Bank::Register, in_use_);
  in_use_ += count;
  code_.register_count = std::max(code_.register_count, in_use_);
  return first;
}

}  // namespace bt
