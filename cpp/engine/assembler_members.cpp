// The Assembler's loops, and all that reaches beyond an agent's own cells.

#include "engine/assembler.hpp"

#include <map>
#include <utility>

namespace bt {
namespace {

using Kind = Expr::Kind;

/// Whether it gives the same for a range in any order. That leaves out a draw, and whatever may
/// fault, since the error would name one item or another.
bool is_plain_test(const Expr& test) {
  switch (test.kind) {
    case Kind::Constant:
    case Kind::Temporary:
    case Kind::Counter:
    case Kind::Load:
    case Kind::LoadOther:
    case Kind::Less:
    case Kind::Equal:
    case Kind::Not:
    case Kind::All:
    case Kind::Any: return std::all_of(test.operands.begin(), test.operands.end(), is_plain_test);
    default: return false;
  }
}

}  // namespace

/// Keeps the value from changing when a variable does.
Operand Assembler::in_register(const Expr& expr) {
  const Operand value = evaluate(expr);
  if (value.bank() != Bank::State) {
    return value;
  }
  const Operand copy = out_.new_registers();
  out_.emit(Opcode::Move, value, {}, copy);
  return copy;
}

/// The range is fixed before the first round. Members come nearest first if it is `in_order`.
void Assembler::for_each(const Expr& range, bool in_order,
                         const std::function<void(Operand)>& write_body) {
  const bool senses = range.kind == Kind::Within;
  const std::uint32_t list = senses ? code_.neighbour_lists++ : 0;
  const Operand position = out_.new_registers();
  const Operand item = senses ? out_.new_registers() : position;
  evaluate_into(senses ? Expr{Kind::Constant, 1} : range.operands[0], position);
  const Operand last = senses ? out_.new_registers() : in_register(range.operands[1]);
  if (senses) {
    code_.needs_population = true;
    const Operand radius = evaluate(range.operands[0]);
    out_.emit(Opcode::Sense, radius, out_.constant(in_order ? 1 : 0), last, list);
  }
  const Label again = out_.new_label();
  const Label next = out_.new_label();
  const Label done = out_.new_label();
  out_.jump_if(Opcode::JumpIfLess, last, position, done);
  out_.place(again);
  if (senses) {
    out_.emit(Opcode::Neighbour, position, {}, item, list);
    out_.jump_if(Opcode::JumpIfEqual, item, out_.constant(0), next);
  }
  // A definition that was typed outside this loop may bring along a loop of the same depth.
  const Operand outer = std::exchange(counters_[range.value], item);
  const Bounds::Interval items = bounds_.of(range);
  const Bounds::Interval outer_items = std::exchange(bounds_.counters[range.value], items);
  write_body(item);
  counters_[range.value] = outer;
  bounds_.counters[range.value] = outer_items;
  out_.place(next);
  out_.jump_if(Opcode::Repeat, position, last, again);
  out_.place(done);
}

void Assembler::aggregate(const Expr& expr, Operand target) {
  const Expr& body = expr.operands[1];
  const Label done = out_.new_label();
  out_.emit(Opcode::Move, out_.constant(0), {}, target);
  for_each(expr.operands[0], expr.kind != Kind::Count || !is_plain_test(body), [&](Operand item) {
    if (expr.kind == Kind::Sum) {
      return out_.emit_apply(static_cast<OperationId>(expr.value), target, evaluate(body), target);
    }
    if (expr.kind == Kind::Count &&
        (body.kind == Kind::Equal || body.kind == Kind::Less || body.kind == Kind::Load)) {
      return out_.emit_apply(find_operation("+").value(), target, evaluate(body), target);
    }
    const Label fails = out_.new_label();
    branch(body, false, fails);
    if (expr.kind == Kind::Count) {
      out_.emit_apply(find_operation("+").value(), target, out_.constant(1), target);
    } else {
      out_.emit(Opcode::Move, item, {}, target);
      out_.jump(done);
    }
    out_.place(fails);
  });
  out_.place(done);
}

void Assembler::load_other(const Expr& expr, Operand target) {
  code_.needs_population = true;
  const Operand member = evaluate(expr.operands[1]);
  const Operand offset = evaluate(expr.operands[0]);
  out_.emit(Opcode::LoadOther, member, offset, target,
            variables_[static_cast<VariableId>(expr.value)].first);
}

void Assembler::store_other(VariableId id, Operand member, Operand offset, std::uint32_t extra,
                            Operand value) {
  code_.needs_population = true;
  out_.emit(Opcode::StoreOther, value, offset, member, variables_[id].first + extra);
}

void Assembler::spawn(const Statement& statement) {
  code_.needs_population = code_.spawns = true;
  const Label past = out_.new_label();
  out_.jump_if(Opcode::Spawn, {}, {}, past);
  invalidate();
  execute(statement.blocks[0]);
  out_.emit(Opcode::Return, out_.constant(0));
  out_.place(past);
  invalidate();
}

void Assembler::die(const Statement& statement) {
  code_.needs_population = true;
  out_.emit(Opcode::Die, evaluate(statement.operands[0]));
  invalidate();
}

bool Assembler::needs_recoding(VariableId id) const {
  return variables_[id].is_shared() && variables_[id].sort == Sort::Symbol;
}

void Assembler::recode(Recoding direction, Operand symbol, Operand target) {
  out_.emit(Opcode::Move, symbol, {}, target, static_cast<std::uint32_t>(direction));
}

void Assembler::link_shared_variables() {
  std::map<CellIndex, const Variable*, std::greater<>> by_first_cell;
  for (const Variable& variable : variables_) {
    if (variable.is_shared() && variable.has_cells()) {
      by_first_cell[variable.first] = &variable;
    }
  }
  if (std::none_of(variables_.begin(), variables_.end(), std::mem_fn(&Variable::is_shared))) {
    return;
  }
  code_.linked = code_.instructions;
  for (Instruction& instruction : code_.linked) {
    for (Operand* operand : {&instruction.a, &instruction.b, &instruction.c}) {
      // The shared variables come last, so any cell from their first on is one of theirs.
      const auto owner = by_first_cell.lower_bound(operand->index());
      if (operand->bank() == Bank::State && owner != by_first_cell.end()) {
        const std::uint32_t bank =
            static_cast<std::uint32_t>(Bank::FirstShared) + owner->second->shared;
        *operand = {static_cast<Bank>(bank), operand->index() - owner->first};
      }
    }
    if (instruction.opcode == Opcode::Move && instruction.n != 0) {
      instruction.opcode = Opcode::Recode;
    }
  }
}

}  // namespace bt
