#include "logic/propositions.hpp"

#include "engine/assembler.hpp"

namespace bt::logic {
namespace {

void shift_variables(Expr& expr, std::size_t amount) {
  if (expr.kind == Expr::Kind::Load) {
    expr.value += static_cast<Cell>(amount);
  }
  for (Expr& operand : expr.operands) {
    shift_variables(operand, amount);
  }
}

std::vector<Variable> at_end_and_start(const Program& program, CellIndex frame_size) {
  std::vector<Variable> variables = program.variables();
  for (Variable variable : program.variables()) {
    for (Expr& element : variable.definition) {
      shift_variables(element, program.variables().size());
    }
    if (!variable.is_derived()) {
      variable.first += frame_size;
    }
    variables.push_back(std::move(variable));
  }
  return variables;
}

}  // namespace

Propositions::Propositions(const Program& program, CellIndex frame_size,
                           const std::vector<Expr>& tests)
    : variable_count_(program.variables().size()) {
  const std::vector<Variable> variables = at_end_and_start(program, frame_size);
  Assembler assembler(variables, code_);
  CodeWriter& out = assembler.out();
  const OperationId bitwise_or = find_operation("\\/").value();
  for (std::size_t first = 0; first < tests.size(); first += word_bits) {
    routines_.push_back(assembler.routine_of([&] {
      const Operand word = out.new_registers();
      out.emit(Opcode::Move, out.constant(0), {}, word);
      for (std::size_t bit = 0; bit < word_bits && first + bit < tests.size(); ++bit) {
        const Label is_false = out.new_label();
        out.site = {static_cast<NodeId>(first + bit), none};
        assembler.branch(tests[first + bit], false, is_false);
        out.emit_apply(bitwise_or, word, out.constant(static_cast<Cell>(Word{1} << bit)), word);
        out.place(is_false);
      }
      out.emit(Opcode::Return, word);
    }));
  }
}

void Propositions::evaluate(Machine& machine, Word* label) const {
  try {
    for (const Address routine : routines_) {
      *label++ = static_cast<Word>(machine.run(routine));
    }
  } catch (Fault& fault) {
    if (fault.variable != none) {
      fault.variable %= static_cast<VariableId>(variable_count_);
    }
    throw AtomFault(fault);
  }
}

}  // namespace bt::logic
