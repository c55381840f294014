#include "engine/steps.hpp"

#include "engine/sweep.hpp"

#include <map>

namespace bt {
namespace {

Step step_of(const Operation& operation) {
  static const std::map<std::string_view, Step> steps{
      {"+", Step::Add},           {"-", Step::Subtract},      {"*", Step::Multiply},
      {"mod", Step::Mod},         {"min", Step::Min},         {"max", Step::Max},
      {"equal", Step::IsEqual},   {"less", Step::IsLess},     {"f+", Step::RealAdd},
      {"f-", Step::RealSubtract}, {"f*", Step::RealMultiply}, {"fcompare", Step::RealCompare}};
  const auto found = steps.find(operation.name);
  return found == steps.end() ? Step::Apply : found->second;
}

Step step_of(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::Return: return Step::Return;
    case Opcode::Jump: return Step::Jump;
    case Opcode::JumpIfEqual: return Step::JumpIfEqual;
    case Opcode::JumpIfUnequal: return Step::JumpIfUnequal;
    case Opcode::JumpIfLess: return Step::JumpIfLess;
    case Opcode::JumpUnlessLess: return Step::JumpUnlessLess;
    case Opcode::Move: return instruction.n == 0 ? Step::Move : Step::Rare;
    case Opcode::LoadElement: return Step::LoadElement;
    case Opcode::StoreElement: return Step::StoreElement;
    case Opcode::CheckIndex: return Step::CheckIndex;
    case Opcode::CheckDomain: return Step::CheckDomain;
    case Opcode::Choose: return Step::Choose;
    case Opcode::ChooseMaybe: return Step::ChooseMaybe;
    case Opcode::Invalidate: return Step::Invalidate;
    case Opcode::Repeat: return Step::Repeat;
    case Opcode::Moved: return Step::Moved;
    case Opcode::Apply: return step_of(operations()[instruction.operation]);
    default: return Step::Rare;
  }
}

}  // namespace

void choose_steps(Code& code, Address entry) {
  for (Address at = entry; at < code.instructions.size(); ++at) {
    Instruction& instruction = code.instructions[at];
    instruction.step = step_of(instruction);
    if (instruction.step == Step::Repeat && can_sweep(code, at)) {
      instruction.step = Step::Sweep;
    }
  }
}

}  // namespace bt
