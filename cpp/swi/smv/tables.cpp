// Tables of expressions, computed by the engine. The Prolog side is in smv/tables.pl.

#include "engine/assembler.hpp"
#include "engine/fault.hpp"
#include "engine/machine.hpp"
#include "swi/prolog/predicate.hpp"
#include "swi/tree/expression_reader.hpp"

namespace bt::swi {

// tabulate(+Expression, +Domains, -Rows): the value of an integer expression, or `fault`, for each
// way to give input(I) a constant from the Ith domain. The last input varies fastest.
BT_PREDICATE_OF(bt_smv_tables, tabulate, 3) {
  Symbols symbols;
  ExpressionReader reader(symbols);
  const std::vector<Variable> no_variables;
  Code code;
  const Address routine = Assembler(no_variables, code).routine({}, reader.expression(A1));
  std::vector<std::vector<Cell>> domains;
  std::size_t row_count = 1;
  for_each_item(A2, [&](PlTerm constants) {
    auto& domain = domains.emplace_back();
    for_each_item(constants, [&](PlTerm each) { domain.push_back(reader.expression(each).value); });
    row_count *= domain.size();
  });

  Workspace workspace(code);
  Machine machine(code, {}, workspace);
  std::vector<Cell> inputs(domains.size());
  machine.set_inputs(inputs.data());
  ListBuilder rows;
  for (std::size_t row = 0; row < row_count; ++row) {
    for (std::size_t i = domains.size(), rest = row; i-- > 0; rest /= domains[i].size()) {
      inputs[i] = domains[i][rest % domains[i].size()];
    }
    rows.add([&] {
      try {
        return integer_term(machine.run(routine));
      } catch (const Fault&) {
        return atom_term("fault");
      }
    });
    handle_signals();
  }
  return A3.unify_term(rows.close());
}

}  // namespace bt::swi
