// The Assembler's expressions: values go to operands, and tests become jumps.

#include "engine/assembler.hpp"
#include "engine/status.hpp"

namespace bt {

using Kind = Expr::Kind;

Operand Assembler::evaluate(const Expr& expr) {
  if (const auto ready = ready_operand(expr)) {
    return *ready;
  }
  if (expr.kind == Kind::Index && is_good_index(expr)) {
    return evaluate(expr.operands[0]);
  }
  const Operand result = out_.new_registers();
  evaluate_into(expr, result);
  return result;
}

std::optional<Operand> Assembler::ready_operand(const Expr& expr) {
  switch (expr.kind) {
    case Kind::Constant: return out_.constant(expr.value);
    case Kind::Temporary: return temporaries_.at(expr.value);
    case Kind::Counter: return counters_.at(expr.value);
    case Kind::Input: return Operand(Bank::Input, static_cast<std::uint32_t>(expr.value));
    case Kind::Load:
      if (const Expr& offset = expr.operands[0]; offset.kind == Kind::Constant) {
        const auto id = static_cast<VariableId>(expr.value);
        const auto element = static_cast<std::uint32_t>(offset.value);
        if (variables_[id].has_cells() && !needs_recoding(id)) {
          return Operand(Bank::State, variables_[id].first + element);
        }
        if (const auto& table = definitions_[id].table) {
          return *table + element;
        }
      }
      return std::nullopt;
    default: return std::nullopt;
  }
}

void Assembler::evaluate_into(const Expr& expr, Operand target) {
  const std::uint32_t in_use = out_.registers_in_use();
  if (const auto ready = ready_operand(expr)) {
    out_.emit(Opcode::Move, *ready, {}, target);
  } else {
    compute(expr, target);
  }
  out_.release_registers(in_use);
}

void Assembler::compute(const Expr& expr, Operand target) {
  switch (expr.kind) {
    case Kind::Load: return load(expr, target);
    case Kind::LoadOther: return load_other(expr, target);
    case Kind::Self: code_.uses_self = true; return out_.emit(Opcode::Self, target, target, target);
    case Kind::Count:
    case Kind::Sum:
    case Kind::First: return aggregate(expr, target);
    case Kind::Index: return check_index(expr, target);
    case Kind::Cases: return evaluate_cases(expr, target);
    case Kind::Select: return select(expr, target);
    case Kind::Call: return call(expr, target);
    case Kind::Bound:
    case Kind::BoundStatus:
    case Kind::BoundIs: return read_binding(expr, target);
    case Kind::ChooseBetween:
    case Kind::Weighted:
    case Kind::Maybe:
    case Kind::Uniform:
    case Kind::Normal: return draw(expr, target);
    case Kind::Apply:
    case Kind::SameTerm: {
      const Operand a = evaluate(expr.operands[0]);
      const Operand b = expr.operands.size() > 1 ? evaluate(expr.operands[1]) : a;
      if (expr.kind == Kind::Apply) {
        return out_.emit_apply(static_cast<OperationId>(expr.value), a, b, target);
      }
      code_.uses_terms = true;
      return out_.emit(Opcode::SameTerm, a, b, target);
    }
    case Kind::Less:
    case Kind::Equal: {
      const Operand a = evaluate(expr.operands[0]);
      const char* const name = expr.kind == Kind::Less ? "less" : "equal";
      return out_.emit_apply(find_operation(name).value(), a, evaluate(expr.operands[1]), target);
    }
    default: {
      const Label done = out_.new_label();
      out_.emit(Opcode::Move, out_.constant(0), {}, target);
      branch(expr, false, done);
      out_.emit(Opcode::Move, out_.constant(1), {}, target);
      return out_.place(done);
    }
  }
}

void Assembler::load(const Expr& expr, Operand target) {
  const Variable& variable = variables_[static_cast<VariableId>(expr.value)];
  const Definition& definition = definitions_[static_cast<VariableId>(expr.value)];
  const Operand offset = evaluate(expr.operands[0]);
  if (variable.has_cells()) {
    out_.emit(Opcode::LoadElement, {Bank::State, variable.first}, offset, target);
    if (needs_recoding(static_cast<VariableId>(expr.value))) {
      recode(Recoding::FromWorld, target, target);
    }
  } else if (!variable.is_derived()) {
    out_.emit(Opcode::Move, add(offset, variable.first), {}, target);
  } else if (definition.table) {
    out_.emit(Opcode::LoadElement, *definition.table, offset, target);
  } else {
    deepest_use_ = std::max(deepest_use_, definition.depth);
    out_.emit(Opcode::Derive, offset, {}, target, definition.derivation);
  }
}

/// Whether the index is an offset as it stands. A cell holds 0 until it is initialised, whatever
/// its type, so the safety of memory is not left to the types.
bool Assembler::is_good_index(const Expr& expr) const {
  const Bounds::Interval index = bounds_.of(expr.operands[0]);
  return expr.operands[1].value == 0 && !index.rests_on_types &&
         index.is_within({0, expr.operands[2].value - 1});
}

void Assembler::check_index(const Expr& expr, Operand target) {
  const Operand index = evaluate(expr.operands[0]);
  const Operand bounds = out_.constant_table({expr.operands[1].value, expr.operands[2].value});
  const Code::Site outer = out_.site;
  if (const auto array = static_cast<VariableId>(expr.value); array != none) {
    out_.site.variable = array;
  }
  out_.emit(Opcode::CheckIndex, index, bounds, target);
  out_.site = outer;
}

void Assembler::evaluate_cases(const Expr& expr, Operand target) {
  const Label done = out_.new_label();
  for (std::size_t i = 0; i + 1 < expr.operands.size(); i += 2) {
    const Label next = out_.new_label();
    branch(expr.operands[i], false, next);
    evaluate_into(expr.operands[i + 1], target);
    out_.jump(done);
    out_.place(next);
  }
  evaluate_into(expr.operands.back(), target);
  out_.place(done);
}

void Assembler::select(const Expr& expr, Operand target) {
  const Operand index = evaluate(expr.operands[0]);
  const Expr* alternatives = expr.operands.data() + 1;
  const std::size_t count = expr.operands.size() - 1;
  if (const auto table = table_of(alternatives, alternatives + count)) {
    return out_.emit(Opcode::LoadElement, *table, index, target);
  }
  const Label done = out_.new_label();
  std::vector<Label> labels(count);
  std::generate(labels.begin(), labels.end(), [&] { return out_.new_label(); });
  out_.jump_by(index, labels);
  for (std::size_t i = 0; i < count; ++i) {
    out_.place(labels[i]);
    evaluate_into(alternatives[i], target);
    out_.jump(done);
  }
  out_.place(done);
}

/// Returns the first of the registers that hold the values.
Operand Assembler::evaluate_in_row(const std::vector<Expr>& expressions) {
  const auto count = static_cast<std::uint32_t>(expressions.size());
  const Operand row = out_.new_registers(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    evaluate_into(expressions[i], row + i);
  }
  code_.widest_call = std::max<std::size_t>(code_.widest_call, count);
  return row;
}

void Assembler::call(const Expr& expr, Operand target) {
  const Operand inputs = evaluate_in_row(expr.operands);
  out_.emit(Opcode::Call, inputs, {}, target, static_cast<std::uint32_t>(code_.calls.size()));
  code_.calls.push_back(
      {expr.function, expr.operands.size(), static_cast<std::size_t>(expr.value)});
}

void Assembler::read_binding(const Expr& expr, Operand target) {
  const Cell symbols = expr.kind == Kind::BoundStatus ? Cell{all_statuses.size()} : highest_cell;
  out_.emit(expr.kind == Kind::BoundIs ? Opcode::BoundIs : Opcode::Bound,
            evaluate(expr.operands[0]), out_.constant(symbols), target,
            static_cast<std::uint32_t>(expr.value));
}

void Assembler::draw(const Expr& expr, Operand target) {
  code_.draws = true;
  if (expr.kind == Kind::Weighted) {
    const Operand weights = evaluate_in_row(expr.operands);
    return out_.emit(Opcode::ChooseWeighted, weights, weights, target,
                     static_cast<std::uint32_t>(expr.operands.size()));
  }
  const Operand a = evaluate(expr.operands[0]);
  if (expr.kind == Kind::Maybe) {
    return out_.emit(Opcode::ChooseMaybe, a, a, target);
  }
  const Operand b = evaluate(expr.operands[1]);
  if (expr.kind == Kind::ChooseBetween) {
    return out_.emit(Opcode::Choose, a, b, target);
  }
  code_.draws_floats = true;
  out_.emit(expr.kind == Kind::Uniform ? Opcode::ChooseUniform : Opcode::ChooseNormal, a, b,
            target);
}

void Assembler::branch(const Expr& test, bool outcome, Label label) {
  const std::uint32_t in_use = out_.registers_in_use();
  if (test.kind == Kind::Not) {
    branch(test.operands[0], !outcome, label);
  } else if (test.kind == Kind::All || test.kind == Kind::Any) {
    branch_on_list(test, outcome, label);
  } else if (test.kind == Kind::Less || test.kind == Kind::Equal) {
    const Operand a = evaluate(test.operands[0]);
    const Operand b = evaluate(test.operands[1]);
    const Opcode less = outcome ? Opcode::JumpIfLess : Opcode::JumpUnlessLess;
    const Opcode equal = outcome ? Opcode::JumpIfEqual : Opcode::JumpIfUnequal;
    out_.jump_if(test.kind == Kind::Less ? less : equal, a, b, label);
  } else if (test.kind != Kind::Constant) {
    const Operand truth = evaluate(test);
    out_.jump_if(outcome ? Opcode::JumpIfUnequal : Opcode::JumpIfEqual, truth, out_.constant(0),
                 label);
  } else if ((test.value != 0) == outcome) {
    out_.jump(label);
  }
  out_.release_registers(in_use);
}

void Assembler::branch_on_list(const Expr& list, bool outcome, Label label) {
  const bool decisive = list.kind == Kind::Any;
  const Label past = out_.new_label();
  for (std::size_t i = 0; i + 1 < list.operands.size(); ++i) {
    branch(list.operands[i], decisive, outcome == decisive ? label : past);
  }
  branch(list.operands.back(), outcome, label);
  out_.place(past);
}

std::optional<Operand> Assembler::table_of(const Expr* first, const Expr* last) {
  std::vector<Cell> values;
  for (; first != last; ++first) {
    if (first->kind != Kind::Constant) {
      return std::nullopt;
    }
    values.push_back(first->value);
  }
  return out_.constant_table(values);
}

Operand Assembler::add(Operand value, std::uint32_t amount) {
  const Operand sum = out_.new_registers();
  out_.emit_apply(find_operation("+").value(), value, out_.constant(amount), sum);
  return sum;
}

}  // namespace bt
