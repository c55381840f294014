#include "swi/verify/problem_reader.hpp"

#include <algorithm>
#include <map>

#include "swi/prolog/c_stack.hpp"
#include "swi/tree/expression_reader.hpp"

namespace bt::swi {
namespace {

using logic::Logic;
using logic::Operator;

const std::map<std::string_view, Operator> operators{
    {"atom", Operator::Atom},      {"not", Operator::Negation},   {"and", Operator::Conjunction},
    {"or", Operator::Disjunction}, {"until", Operator::Until},    {"since", Operator::Since},
    {"ex", Operator::ExistsNext},  {"eu", Operator::ExistsUntil}, {"eg", Operator::ExistsAlways}};

const std::map<std::string_view, Logic> logics{
    {"invariant", Logic::Invariant}, {"ltl", Logic::Ltl}, {"ctl", Logic::Ctl}};

std::vector<logic::Id> read_numbers(PlTerm list) {
  std::vector<logic::Id> numbers;
  for_each_item(list, [&](PlTerm number) { numbers.push_back(number.as_uint32_t()); });
  return numbers;
}

logic::Formula read_formula(PlTerm term) {
  logic::Formula formula;
  formula.op = operators.at(name_of(term));
  std::size_t argument = 1;
  switch (formula.op) {
    case Operator::Atom: formula.atom = term[1].as_uint32_t(); return formula;
    case Operator::Conjunction:
    case Operator::Disjunction: formula.operands = read_numbers(term[1]); return formula;
    case Operator::Until:
    case Operator::Since:
      formula.low = term[1].as_uint32_t();
      formula.high = term[2].is_integer() ? term[2].as_uint32_t() : logic::unbounded;
      argument = 3;
      break;
    default: break;
  }
  for (; argument <= term.arity(); ++argument) {
    formula.operands.push_back(term[argument].as_uint32_t());
  }
  return formula;
}

logic::Probe read_probe(PlTerm term) {
  logic::Probe probe;
  for_each_item(term[1], [&](PlTerm node) { probe.nodes.push_back(read_id(node)); });
  if (name_of(term) == "halted") {
    probe.halt = true;
    return probe;
  }
  for_each_item(term[2], [&](PlTerm status) {
    probe.statuses.at(static_cast<std::size_t>(status_of(status).value())) = true;
  });
  return probe;
}

std::size_t depth_of(const logic::Formulas& formulas) {
  std::vector<std::size_t> depths(formulas.size(), 1);
  for (std::size_t id = 0; id < formulas.size(); ++id) {
    for (const logic::Id operand : formulas[id].operands) {
      depths[id] = std::max(depths[id], depths[operand] + 1);
    }
  }
  return depths.empty() ? 0 : *std::max_element(depths.begin(), depths.end());
}

}  // namespace

Problem read_problem(PlTerm problem, Symbols& symbols) {
  Problem result;
  for_each_item(problem[1], [&](PlTerm item) { result.formulas.push_back(read_formula(item)); });
  require_c_stack(depth_of(result.formulas));
  for_each_item(problem[2], [&](PlTerm item) {
    result.specifications.push_back({logics.at(name_of(item[1])), item[2].as_uint32_t(),
                                     read_numbers(item[3]),
                                     item.arity() > 3 ? item[4].as_uint32_t() : logic::no_id});
  });
  ExpressionReader reader(symbols);
  for_each_item(problem[3],
                [&](PlTerm test) { result.atoms.tests.push_back(reader.expression(test)); });
  for_each_item(problem[4],
                [&](PlTerm probe) { result.atoms.probes.push_back(read_probe(probe)); });
  return result;
}

}  // namespace bt::swi
