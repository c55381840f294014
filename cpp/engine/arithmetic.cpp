#include "engine/arithmetic.hpp"

#include "engine/fault.hpp"
#include "platform.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace bt {
namespace {

constexpr Cell bits = 64;

[[noreturn]] void fail(Fault::Kind kind, Cell value = 0) { throw Fault(kind, value); }

void require(bool sound, Fault::Kind kind) {
  if (!sound) {
    fail(kind);
  }
}

Cell add(Cell a, Cell b) {
  Cell sum = 0;
  require(!platform::add_overflows(a, b, sum), Fault::Kind::IntegerOverflow);
  return sum;
}

Cell subtract(Cell a, Cell b) {
  Cell difference = 0;
  require(!platform::subtract_overflows(a, b, difference), Fault::Kind::IntegerOverflow);
  return difference;
}

Cell multiply(Cell a, Cell b) {
  Cell product = 0;
  require(!platform::multiply_overflows(a, b, product), Fault::Kind::IntegerOverflow);
  return product;
}

Cell quotient(Cell a, Cell b) {
  require(b != 0, Fault::Kind::ZeroDivisor);
  return b == -1 ? subtract(0, a) : a / b;
}

Cell rem(Cell a, Cell b) {
  require(b != 0, Fault::Kind::ZeroDivisor);
  return b == -1 ? 0 : a % b;
}

bool rounds_up(Cell a, Cell b) { return rem(a, b) != 0 && (a < 0) != (b < 0); }

Cell mod(Cell a, Cell b) { return rem(a, b) + (rounds_up(a, b) ? b : 0); }

Cell floored_quotient(Cell a, Cell b) { return quotient(a, b) - (rounds_up(a, b) ? 1 : 0); }

Cell exact_quotient(Cell a, Cell b) {
  require(a != 0 || b != 0, Fault::Kind::Undefined);
  if (rem(a, b) != 0) {
    fail(Fault::Kind::NotAnInteger, from_real(static_cast<double>(a) / static_cast<double>(b)));
  }
  return quotient(a, b);
}

Cell power(Cell base, Cell exponent) {
  if (exponent < 0 && base != 1 && base != -1) {
    require(base != 0, Fault::Kind::ZeroDivisor);
    fail(Fault::Kind::NotAnInteger, from_real(std::pow(base, exponent)));
  }
  Cell result = exponent % 2 != 0 ? base : 1;
  for (exponent /= 2; exponent > 0; exponent /= 2) {
    base = multiply(base, base);
    result = exponent % 2 != 0 ? multiply(result, base) : result;
  }
  return result;
}

Cell shift_left(Cell a, Cell places) {
  if (places <= 0 || a == 0) {
    return a >> -std::clamp<Cell>(places, 1 - bits, 0);
  }
  require(places < bits, Fault::Kind::IntegerOverflow);
  return multiply(multiply(a, Cell{1} << (places - 1)), 2);
}

Cell shift_right(Cell a, Cell places) { return shift_left(a, -std::max(places, -bits)); }

Cell gcd(Cell a, Cell b) {
  const auto magnitude = [](Cell n) {
    return n < 0 ? 0 - static_cast<std::uint64_t>(n) : static_cast<std::uint64_t>(n);
  };
  const std::uint64_t divisor = std::gcd(magnitude(a), magnitude(b));
  require(divisor <= static_cast<std::uint64_t>(highest_cell), Fault::Kind::IntegerOverflow);
  return static_cast<Cell>(divisor);
}

template <class Number>
Cell compare(Number a, Number b) {
  return Cell{a > b} - Cell{a < b};
}

/// Infinity may pass through a calculation, but may not come out of finite operands.
Cell checked(double result, Cell a, Cell b) {
  if (!std::isfinite(result)) {
    require(!std::isnan(result), Fault::Kind::Undefined);
    require(std::isinf(to_real(a)) || std::isinf(to_real(b)), Fault::Kind::FloatOverflow);
  }
  return from_real(result);
}

template <double (*Function)(double)>
Cell real(Cell a, Cell /*unused*/) {
  return checked(Function(to_real(a)), a, a);
}

template <double (*Round)(double)>
Cell rounded(Cell a, Cell /*unused*/) {
  constexpr double limit = 0x1p63;
  const double whole = Round(to_real(a));
  require(whole >= -limit && whole < limit, Fault::Kind::IntegerOverflow);
  return static_cast<Cell>(whole);
}

template <double (*Log)(double)>
Cell logarithm(Cell a, Cell /*unused*/) {
  require(to_real(a) > 0, Fault::Kind::Undefined);
  return from_real(Log(to_real(a)));
}

Cell real_quotient(Cell a, Cell b) {
  require(to_real(b) != 0 || to_real(a) == 0, Fault::Kind::ZeroDivisor);
  return checked(to_real(a) / to_real(b), a, b);
}

Cell real_power(Cell a, Cell b) {
  require(to_real(a) != 0 || to_real(b) >= 0, Fault::Kind::ZeroDivisor);
  return checked(std::pow(to_real(a), to_real(b)), a, b);
}

double real_sign(double a) { return a == 0 ? 0.0 : std::copysign(1.0, a); }

double fraction(double a) { return std::copysign(a - std::trunc(a), a); }

/// The order of Prolog's min and max, in which -0.0 comes before 0.0.
bool precedes(double a, double b) { return a == b ? std::signbit(a) : a < b; }

constexpr std::array operation_table{
    Operation{"+", add},
    Operation{"-", subtract},
    Operation{"*", multiply},
    Operation{"/", exact_quotient},
    Operation{"//", quotient},
    Operation{"div", floored_quotient},
    Operation{"rem", rem},
    Operation{"mod", mod},
    Operation{"**", power},
    Operation{"gcd", gcd},
    Operation{"<<", shift_left},
    Operation{">>", shift_right},
    Operation{"/\\", [](Cell a, Cell b) { return a & b; }},
    Operation{"\\/", [](Cell a, Cell b) { return a | b; }},
    Operation{"xor", [](Cell a, Cell b) { return a ^ b; }},
    Operation{"\\", [](Cell a, Cell) { return ~a; }},
    Operation{"min", [](Cell a, Cell b) { return std::min(a, b); }},
    Operation{"max", [](Cell a, Cell b) { return std::max(a, b); }},
    Operation{"equal", [](Cell a, Cell b) { return Cell{a == b}; }},
    Operation{"less", [](Cell a, Cell b) { return Cell{a < b}; }},
    Operation{"neg", [](Cell a, Cell) { return subtract(0, a); }},
    Operation{"abs", [](Cell a, Cell) { return a < 0 ? subtract(0, a) : a; }},
    Operation{"sign", [](Cell a, Cell) { return compare<Cell>(a, 0); }},
    Operation{"float", [](Cell a, Cell) { return from_real(static_cast<double>(a)); }},
    Operation{"f+", [](Cell a, Cell b) { return checked(to_real(a) + to_real(b), a, b); }},
    Operation{"f-", [](Cell a, Cell b) { return checked(to_real(a) - to_real(b), a, b); }},
    Operation{"f*", [](Cell a, Cell b) { return checked(to_real(a) * to_real(b), a, b); }},
    Operation{"f/", real_quotient},
    Operation{"f**", real_power},
    Operation{"fmin", [](Cell a, Cell b) { return precedes(to_real(b), to_real(a)) ? b : a; }},
    Operation{"fmax", [](Cell a, Cell b) { return precedes(to_real(a), to_real(b)) ? b : a; }},
    Operation{"fcompare", [](Cell a, Cell b) { return compare(to_real(a), to_real(b)); }},
    Operation{"fatan2",
              [](Cell a, Cell b) { return from_real(std::atan2(to_real(a), to_real(b))); }},
    Operation{"fcopysign",
              [](Cell a, Cell b) { return from_real(std::copysign(to_real(a), to_real(b))); }},
    Operation{"fneg", [](Cell a, Cell) { return from_real(-to_real(a)); }},
    Operation{"fabs", real<std::fabs>},
    Operation{"fsign", real<real_sign>},
    Operation{"fsqrt", real<std::sqrt>},
    Operation{"fsin", real<std::sin>},
    Operation{"fcos", real<std::cos>},
    Operation{"ftan", real<std::tan>},
    Operation{"fasin", real<std::asin>},
    Operation{"facos", real<std::acos>},
    Operation{"fatan", real<std::atan>},
    Operation{"fsinh", real<std::sinh>},
    Operation{"fcosh", real<std::cosh>},
    Operation{"ftanh", real<std::tanh>},
    Operation{"fexp", real<std::exp>},
    Operation{"flog", logarithm<std::log>},
    Operation{"flog2", logarithm<std::log2>},
    Operation{"flog10", logarithm<std::log10>},
    Operation{"ffloat_integer_part", real<std::trunc>},
    Operation{"ffloat_fractional_part", real<fraction>},
    Operation{"ftruncate", rounded<std::trunc>},
    Operation{"fround", rounded<std::round>},
    Operation{"ffloor", rounded<std::floor>},
    Operation{"fceiling", rounded<std::ceil>},
};

}  // namespace

const Operation* operations() { return operation_table.data(); }

std::optional<OperationId> find_operation(std::string_view name) {
  const auto* found = std::find_if(operation_table.begin(), operation_table.end(),
                                   [&](const Operation& each) { return each.name == name; });
  if (found == operation_table.end()) {
    return std::nullopt;
  }
  return static_cast<OperationId>(found - operation_table.begin());
}

}  // namespace bt
