#include "engine/bounds.hpp"

#include "engine/arithmetic.hpp"
#include "engine/fault.hpp"

namespace bt {

using Kind = Expr::Kind;

Bounds::Interval Bounds::of(const Expr& expr) const {
  switch (expr.kind) {
    case Kind::Constant: return {expr.value, expr.value};
    case Kind::Load:
    case Kind::LoadOther: {
      const Variable& variable = variables_[static_cast<VariableId>(expr.value)];
      const Domain& domain = variable.domain;
      return variable.has_cells() ? Interval{domain.low, domain.high, true} : Interval{};
    }
    case Kind::Index: return {0, expr.operands[2].value - 1};
    case Kind::Temporary: return temporaries.at(expr.value);
    case Kind::Counter: return counters.at(expr.value);
    case Kind::Between:
    case Kind::ChooseBetween: {
      const Interval from = of(expr.operands[0]);
      const Interval to = of(expr.operands[1]);
      return {from.low, to.high, from.rests_on_types || to.rests_on_types};
    }
    case Kind::Apply: return of_operation(expr);
    case Kind::Cases:
    case Kind::Select: return of_alternatives(expr);
    default: return {};
  }
}

bool Bounds::Interval::is_within(const Domain& domain) const {
  if (low > high || !domain.contains(low) || !domain.contains(high)) {
    return false;
  }
  const auto position = [&](Cell value) {
    return std::lower_bound(domain.members.begin(), domain.members.end(), value);
  };
  // A domain that lists its members must have every integer between the two.
  return domain.members.empty() ||
         static_cast<std::uint64_t>(position(high) - position(low)) ==
             static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
}

Bounds::Interval Bounds::of_operation(const Expr& expr) const {
  const Operation& operation = operations()[expr.value];
  const std::string_view name = operation.name;
  if (name == "mod") {
    const Interval divisor = of(expr.operands[1]);
    return divisor.low > 0 ? Interval{0, divisor.high - 1, divisor.rests_on_types} : Interval{};
  }
  if (name != "+" && name != "-" && name != "*" && name != "min" && name != "max") {
    return {};
  }
  // These have their extremes where both operands do.
  const Interval a = of(expr.operands[0]);
  const Interval b = of(expr.operands[1]);
  const bool may_overflow = name.size() == 1;
  if (may_overflow && std::max(a.high, b.high) == highest_cell) {
    return {};  // the usual case, which is not worth an exception
  }
  try {
    const auto [low, high] =
        std::minmax({operation.apply(a.low, b.low), operation.apply(a.low, b.high),
                     operation.apply(a.high, b.low), operation.apply(a.high, b.high)});
    return {low, high, a.rests_on_types || b.rests_on_types};
  } catch (const Fault&) {
    return {};
  }
}

Bounds::Interval Bounds::of_alternatives(const Expr& expr) const {
  Interval hull = of(expr.operands.back());
  const std::size_t stride = expr.kind == Kind::Cases ? 2 : 1;
  for (std::size_t i = 1; i + 1 < expr.operands.size(); i += stride) {
    const Interval each = of(expr.operands[i]);
    hull = {std::min(hull.low, each.low), std::max(hull.high, each.high),
            hull.rests_on_types || each.rests_on_types};
  }
  return hull;
}

}  // namespace bt
