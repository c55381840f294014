#pragma once

#include "engine/bounds.hpp"
#include "engine/code_writer.hpp"

#include <functional>
#include <optional>

namespace bt {

/// Translates expressions and statements into routines of a Code.
class Assembler {
 public:
  /// Starts an empty `code` with the derived variables, which every routine may use.
  Assembler(const std::vector<Variable>& variables, Code& code);

  /// A routine that runs the statements and returns the value of `result`.
  Address routine(const Block& statements, const Expr& result, NodeId leaf = none);

  /// A routine made of whatever `write_body` appends with the members below.
  template <class Body>
  Address routine_of(Body&& write_body) {
    const Address entry = out_.here();
    const std::uint32_t in_use = out_.registers_in_use();
    invalidate();
    write_body();
    out_.resolve_labels(entry);
    out_.release_registers(in_use);
    return entry;
  }

  void execute(const Block& statements);
  Operand evaluate(const Expr& expr);
  /// Jumps to `label` if the test comes out as `outcome`, and else goes on.
  void branch(const Expr& test, bool outcome, Label label);

  /// Writes Code::linked. Call it after the last routine.
  void link_shared_variables();

  CodeWriter& out() { return out_; }

 private:
  /// Where the elements of a derived variable are: in a table if all are constant.
  struct Definition {
    std::optional<Operand> table;
    std::uint32_t derivation = none;
    std::size_t depth = 0;
  };

  void define(VariableId id);
  void invalidate();

  void execute(const Statement& statement);
  void assign(const Statement& statement);
  void fill(const Statement& statement);
  void execute_cases(const Statement& statement);
  [[nodiscard]] bool needs_check(VariableId id, const Expr& value) const;
  void check_domain(VariableId id, const Expr& expr, Operand value);
  void store(VariableId id, Operand offset, std::uint32_t extra, Operand value, Sort sort);

  // assembler_members.cpp
  void for_each(const Expr& range, bool in_order, const std::function<void(Operand)>& write_body);
  void aggregate(const Expr& expr, Operand target);
  void load_other(const Expr& expr, Operand target);
  void store_other(VariableId id, Operand member, Operand offset, std::uint32_t extra,
                   Operand value);
  void spawn(const Statement& statement);
  void die(const Statement& statement);
  [[nodiscard]] bool needs_recoding(VariableId id) const;
  void recode(Recoding direction, Operand symbol, Operand target);
  Operand in_register(const Expr& expr);

  void evaluate_into(const Expr& expr, Operand target);
  void compute(const Expr& expr, Operand target);
  void load(const Expr& expr, Operand target);
  [[nodiscard]] bool is_good_index(const Expr& expr) const;
  void check_index(const Expr& expr, Operand target);
  void evaluate_cases(const Expr& expr, Operand target);
  void select(const Expr& expr, Operand target);
  void call(const Expr& expr, Operand target);
  void read_binding(const Expr& expr, Operand target);
  void draw(const Expr& expr, Operand target);
  Operand evaluate_in_row(const std::vector<Expr>& expressions);
  void branch_on_list(const Expr& list, bool outcome, Label label);
  std::optional<Operand> ready_operand(const Expr& expr);
  std::optional<Operand> table_of(const Expr* first, const Expr* last);
  Operand add(Operand value, std::uint32_t amount);

  const std::vector<Variable>& variables_;
  Code& code_;
  CodeWriter out_;
  Bounds bounds_{variables_};
  std::vector<Definition> definitions_;
  std::unordered_map<Cell, Operand> temporaries_;
  std::unordered_map<Cell, Operand> counters_;  ///< by the depth of their loops
  std::size_t deepest_use_ = 0;  ///< among the derived variables that one definition reads
};

}  // namespace bt
