#include "swi/tree/expression_reader.hpp"

#include <map>

#include "engine/arithmetic.hpp"
#include "swi/prolog/c_stack.hpp"

namespace bt::swi {
namespace {

using Kind = Expr::Kind;

const std::map<std::string_view, Sort> sorts{{"boolean", Sort::Boolean}, {"integer", Sort::Integer},
                                             {"float", Sort::Real},      {"symbol", Sort::Symbol},
                                             {"term", Sort::Term},       {"any", Sort::Term}};

/// The forms whose arguments are their operands.
const std::map<std::string_view, Kind> plain_forms{
    {"less", Kind::Less},       {"equal", Kind::Equal},          {"same_term", Kind::SameTerm},
    {"not", Kind::Not},         {"choose", Kind::ChooseBetween}, {"maybe", Kind::Maybe},
    {"uniform", Kind::Uniform}, {"normal", Kind::Normal},        {"count", Kind::Count},
    {"first", Kind::First}};

/// The forms whose one argument is the list of their operands.
const std::map<std::string_view, Kind> list_forms{
    {"all", Kind::All}, {"any", Kind::Any}, {"cases", Kind::Cases}, {"weighted", Kind::Weighted}};

Expr constant(Cell value) { return {Kind::Constant, value}; }

/// A variable is an id, or `of(Member, Id)`.
VariableId variable_id(PlTerm variable) {
  return read_id(variable.is_integer() ? variable : variable[2]);
}

/// Brace initialisation would copy the operands, and so take quadratic time on a deep expression.
template <class... Operands>
Expr node(Kind kind, Cell value, Operands&&... operands) {
  Expr expr{kind, value};
  (expr.operands.push_back(std::forward<Operands>(operands)), ...);
  return expr;
}

}  // namespace

Expr ExpressionReader::expression(PlTerm term) {
  // The assembler will later recurse as deep as this does, with larger frames.
  require_c_stack(++depth_);
  const PlFrame frame;
  Expr expr = read_expression(term);
  --depth_;
  return expr;
}

Expr ExpressionReader::read_expression(PlTerm term) {
  const std::string_view form = name_of(term);
  if (form == "int") {
    return constant(term[1].as_int64_t());
  }
  if (form == "load") {
    return term[1].is_integer() ? node(Kind::Load, read_id(term[1]), expression(term[2]))
                                : node(Kind::LoadOther, variable_id(term[1]), expression(term[2]),
                                       expression(term[1][1]));
  }
  if (form == "self") {
    return {Kind::Self};
  }
  if (form == "counter") {
    return {Kind::Counter, term[1].as_int64_t()};
  }
  if (form == "between") {
    return node(Kind::Between, term[1].as_int64_t(), expression(term[2]), expression(term[3]));
  }
  if (form == "within") {
    return node(Kind::Within, term[1].as_int64_t(), expression(term[2]));
  }
  if (form == "sum") {
    return node(Kind::Sum, find_operation(name_of(term[1])).value(), expression(term[2]),
                expression(term[3]));
  }
  if (form == "float") {
    return constant(from_real(term[1].as_float()));
  }
  if (form == "bool") {
    return constant(term[1].as_bool() ? 1 : 0);
  }
  if (form == "symbol") {
    return constant(symbols_.intern(raw(term[1].as_atom())));
  }
  if (form == "term") {
    return constant(symbols_.add_term(term[1]));
  }
  if (form == "temporary" || form == "input") {
    return {form == "input" ? Kind::Input : Kind::Temporary, term[1].as_int64_t()};
  }
  if (form == "bound" || form == "bound_is") {
    const std::string_view sort = name_of(term[2]);
    const Cell number = term[1].as_int64_t();
    if (sort == "status") {
      return node(Kind::BoundStatus, number, constant(static_cast<Cell>(Sort::Symbol)));
    }
    return node(form == "bound" ? Kind::Bound : Kind::BoundIs, number,
                constant(static_cast<Cell>(sorts.at(sort))));
  }
  if (form == "index") {
    return node(Kind::Index, variable_id(term[1]), expression(term[2]),
                constant(term[3].as_int64_t()), constant(term[4].as_int64_t()));
  }
  if (form == "apply") {
    return {Kind::Apply, find_operation(name_of(term[1])).value(), expressions(term[2])};
  }
  if (form == "select") {
    Expr select{Kind::Select, 0, expressions(term[2])};
    select.operands.insert(select.operands.begin(), expression(term[1]));
    return select;
  }
  if (form == "call") {
    return {Kind::Call, term[2].as_int64_t(), expressions(term[3]), function_blob.get(term[1])};
  }
  if (const auto list_form = list_forms.find(form); list_form != list_forms.end()) {
    return {list_form->second, 0, expressions(term[1])};
  }
  Expr expr{plain_forms.at(form)};
  for (std::size_t i = 1; i <= term.arity(); ++i) {
    expr.operands.push_back(expression(term[i]));
  }
  return expr;
}

std::vector<Expr> ExpressionReader::expressions(PlTerm list) {
  std::vector<Expr> result;
  for_each_item(list, [&](PlTerm item) { result.push_back(expression(item)); });
  return result;
}

Block ExpressionReader::block(PlTerm statements) {
  require_c_stack(++depth_);
  Block result;
  for_each_item(statements, [&](PlTerm item) { result.push_back(statement(item)); });
  --depth_;
  return result;
}

Statement ExpressionReader::statement(PlTerm term) {
  const std::string_view form = name_of(term);
  Statement result;
  if (form == "cases") {
    result.kind = Statement::Kind::Cases;
    result.operands = expressions(term[1]);
    for_each_item(term[2], [&](PlTerm branch) { result.blocks.push_back(block(branch)); });
  } else if (form == "for") {
    result.kind = Statement::Kind::For;
    result.operands.push_back(expression(term[1]));
    result.blocks.push_back(block(term[2]));
  } else if (form == "spawn") {
    result.kind = Statement::Kind::Spawn;
    result.blocks.push_back(block(term[1]));
  } else if (form == "die") {
    result.kind = Statement::Kind::Die;
    result.operands.push_back(expression(term[1]));
  } else if (form == "let") {
    result.kind = Statement::Kind::Let;
    result.target = term[1].as_uint32_t();
    result.operands.push_back(expression(term[2]));
  } else {
    result.kind = form == "fill" ? Statement::Kind::Fill : Statement::Kind::Assign;
    result.target = variable_id(term[1]);
    if (!term[1].is_integer()) {
      result.member = expression(term[1][1]);
    }
    result.sort = sorts.at(name_of(term[2]));
    result.operands.push_back(expression(term[3]));
    if (result.kind == Statement::Kind::Assign) {
      for_each_item(term[4], [&](PlTerm value) { result.operands.push_back(expression(value)); });
    }
  }
  return result;
}

// variable(Id, Key, Scope, Storage, Type, Definition)
Variable ExpressionReader::variable(PlTerm declaration, std::vector<std::uint32_t>& shape) {
  Variable result;
  const PlTerm type = declaration[5];
  while (name_of(type) == "array") {
    shape.push_back(type[1].as_uint32_t());
    result.size *= shape.back();
    put_argument(type, type, 2);
  }
  read_element_type(type, result);
  const std::string_view storage = name_of(declaration[4]);
  if (storage == "derived") {
    result.storage = Variable::Storage::Derived;
    result.definition = expressions(declaration[6]);
  } else if (storage == "transient") {
    result.storage = Variable::Storage::Transient;
  }
  if (name_of(declaration[3]) == "shared" && !result.is_derived()) {
    result.shared = shared_count_++;
  }
  return result;
}

void ExpressionReader::read_element_type(PlTerm type, Variable& variable) {
  Domain& domain = variable.domain;
  const std::string_view name = name_of(type);
  if (name == "between") {
    domain = {type[1].as_int64_t(), type[2].as_int64_t()};
  } else if (name == "oneof") {
    for_each_item(type[1], [&](PlTerm member) {
      variable.sort = member.is_integer() ? Sort::Integer : Sort::Symbol;
      domain.members.push_back(member.is_integer() ? member.as_int64_t()
                                                   : symbols_.intern(raw(member.as_atom())));
    });
    std::sort(domain.members.begin(), domain.members.end());
    domain.low = domain.members.front();
    domain.high = domain.members.back();
  } else {
    variable.sort = sorts.at(name);
    if (variable.sort == Sort::Boolean) {
      domain = {0, 1};
    }
  }
}

}  // namespace bt::swi
