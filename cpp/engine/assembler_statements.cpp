// The Assembler's routines and statements.

#include "engine/assembler.hpp"

#include <utility>

namespace bt {

Assembler::Assembler(const std::vector<Variable>& variables, Code& code)
    : variables_(variables), code_(code), out_(code), definitions_(variables.size()) {
  for (VariableId id = 0; id < variables.size(); ++id) {
    code_.domains.push_back(variables[id].domain);
    if (variables[id].is_derived()) {
      define(id);
    }
  }
}

void Assembler::define(VariableId id) {
  const std::vector<Expr>& elements = variables_[id].definition;
  Definition& definition = definitions_[id];
  definition.table = table_of(elements.data(), elements.data() + elements.size());
  if (definition.table) {
    return;
  }
  Code::Derivation derivation{{}, out_.new_registers(2 * variables_[id].size).index()};
  out_.site = {none, id};
  deepest_use_ = 0;
  for (const Expr& element : elements) {
    const std::uint32_t in_use = out_.registers_in_use();
    derivation.elements.push_back(out_.here());
    out_.emit(Opcode::Return, evaluate(element));
    out_.resolve_labels(derivation.elements.back());
    out_.release_registers(in_use);
  }
  // Its callers have values in registers while it runs, so it keeps its own for good.
  out_.release_registers(code_.register_count);
  definition.derivation = static_cast<std::uint32_t>(code_.derivations.size());
  definition.depth = deepest_use_ + 1;
  code_.derivation_depth = std::max(code_.derivation_depth, definition.depth);
  code_.derivations.push_back(std::move(derivation));
}

Address Assembler::routine(const Block& statements, const Expr& result, NodeId leaf) {
  out_.site = {leaf, none};
  return routine_of([&] {
    execute(statements);
    out_.emit(Opcode::Return, evaluate(result));
  });
}

void Assembler::invalidate() {
  if (!code_.derivations.empty()) {
    out_.emit(Opcode::Invalidate);
  }
}

void Assembler::execute(const Block& statements) {
  for (const Statement& statement : statements) {
    execute(statement);
  }
}

void Assembler::execute(const Statement& statement) {
  if (statement.kind == Statement::Kind::Let) {
    const Operand temporary = out_.new_registers();
    evaluate_into(statement.operands[0], temporary);
    temporaries_[statement.target] = temporary;
    bounds_.temporaries[statement.target] = bounds_.of(statement.operands[0]);
    return;
  }
  const std::uint32_t in_use = out_.registers_in_use();
  switch (statement.kind) {
    case Statement::Kind::Cases: execute_cases(statement); break;
    case Statement::Kind::For:
      for_each(statement.operands[0], true, [&](Operand) { execute(statement.blocks[0]); });
      break;
    case Statement::Kind::Spawn: spawn(statement); break;
    case Statement::Kind::Die: die(statement); break;
    default:
      out_.site.variable = statement.target;
      statement.kind == Statement::Kind::Fill ? fill(statement) : assign(statement);
      out_.site.variable = none;
  }
  out_.release_registers(in_use);
}

void Assembler::assign(const Statement& statement) {
  const Variable& variable = variables_[statement.target];
  const bool several = statement.operands.size() > 2;
  // With several values, all is computed and checked before any is stored, so none may stay in the
  // state.
  const auto kept = [&](const Expr& expr) { return several ? in_register(expr) : evaluate(expr); };
  const Operand member = statement.member ? in_register(*statement.member) : out_.constant(0);
  const Operand offset = kept(statement.operands[0]);
  if (const Expr& only = statement.operands[1];
      !several && !statement.member && only.kind == Expr::Kind::Apply && variable.has_cells() &&
      !needs_recoding(statement.target) && offset.bank() == Bank::Constant &&
      !needs_check(statement.target, only)) {
    // An operation sets its result last, or not at all, so that may be the variable itself.
    const auto element = static_cast<std::uint32_t>(code_.constants[offset.index()]);
    code_.writes_shared |= variable.is_shared();
    evaluate_into(only, {Bank::State, variable.first + element});
  } else {
    std::vector<Operand> values;
    for (auto expr = statement.operands.begin() + 1; expr != statement.operands.end(); ++expr) {
      values.push_back(kept(*expr));
      check_domain(statement.target, *expr, values.back());
    }
    for (std::uint32_t i = 0; i < values.size(); ++i) {
      statement.member ? store_other(statement.target, member, offset, i, values[i])
                       : store(statement.target, offset, i, values[i], statement.sort);
    }
  }
  if (variable.is_coordinate) {
    out_.emit(Opcode::Moved, member, member);
  }
  invalidate();
}

void Assembler::fill(const Statement& statement) {
  const Operand offset = out_.new_registers();
  const Label again = out_.new_label();
  out_.emit(Opcode::Move, out_.constant(0), {}, offset);
  out_.place(again);
  const Operand value = evaluate(statement.operands[0]);
  check_domain(statement.target, statement.operands[0], value);
  store(statement.target, offset, 0, value, statement.sort);
  invalidate();
  out_.emit(Opcode::Move, add(offset, 1), {}, offset);
  out_.jump_if(Opcode::JumpIfLess, offset, out_.constant(variables_[statement.target].size), again);
}

void Assembler::execute_cases(const Statement& statement) {
  const Label done = out_.new_label();
  for (std::size_t i = 0; i < statement.operands.size(); ++i) {
    const Label next = out_.new_label();
    branch(statement.operands[i], false, next);
    execute(statement.blocks[i]);
    out_.jump(done);
    out_.place(next);
  }
  execute(statement.blocks.back());
  out_.place(done);
}

bool Assembler::needs_check(VariableId id, const Expr& value) const {
  const Domain& domain = variables_[id].domain;
  return !domain.is_unbounded() && variables_[id].sort != Sort::Boolean &&
         !bounds_.of(value).is_within(domain);
}

void Assembler::check_domain(VariableId id, const Expr& expr, Operand value) {
  if (needs_check(id, expr)) {
    out_.emit(Opcode::CheckDomain, value, {}, {}, id);
  }
}

void Assembler::store(VariableId id, Operand offset, std::uint32_t extra, Operand value,
                      Sort sort) {
  const std::uint32_t first = variables_[id].first + extra;
  code_.writes_shared |= variables_[id].is_shared();
  if (needs_recoding(id)) {
    const Operand symbol = std::exchange(value, out_.new_registers());
    recode(Recoding::ToWorld, symbol, value);
  }
  if (variables_[id].sort == Sort::Term) {
    code_.uses_terms = true;
    out_.emit(Opcode::StoreTerm, value, add(offset, first), {}, static_cast<std::uint32_t>(sort));
  } else if (offset.bank() == Bank::Constant) {
    const auto element = static_cast<std::uint32_t>(code_.constants[offset.index()]);
    out_.emit(Opcode::Move, value, {}, {Bank::State, first + element});
  } else {
    out_.emit(Opcode::StoreElement, value, offset, {Bank::State, first});
  }
}

}  // namespace bt
