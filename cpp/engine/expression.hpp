#pragma once

#include "engine/cell.hpp"

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

namespace bt {

/// How to read a cell. A value of sort Term is a TermRef.
enum class Sort : std::uint8_t { Boolean, Integer, Real, Symbol, Term };

/// Prolog terms stay outside the engine, which handles them by number: from 0 up the slots of an
/// agent's `any` variables, and from -1 down the terms written in the tree.
using TermRef = Cell;

class Program;

/// Works out ahead of a population's tick, and for many agents together, what functions will be
/// asked. Each thread has its own.
class Prefetcher {
 public:
  static constexpr std::size_t group_size = 256;

  virtual ~Prefetcher() = default;
  /// For a tick at `now` of at most `group_size` agents, whose states lie side by side.
  virtual void prefetch(const Cell* cells, std::size_t count, Time now) = 0;
};

/// A pure function of floats that a library brings along, such as a neural network. Several
/// threads may call it at once.
class Function {
 public:
  virtual ~Function() = default;
  [[nodiscard]] virtual double evaluate(const double* inputs, std::size_t output) const = 0;

  /// Null unless the function is cheaper for many rows of inputs at once.
  [[nodiscard]] virtual std::unique_ptr<Prefetcher> new_prefetcher(
      const Program& /*program*/) const {
    return nullptr;
  }
};

/// An expression that has passed the type checker. Booleans are 0 and 1, and symbols are numbered.
struct Expr {
  enum class Kind : std::uint8_t {
    Constant,       ///< `value`
    Load,           ///< of variable `value`, the element at offset operands[0]
    Index,          ///< operands[0] - operands[1], if from 0 to below operands[2]; of `value`
    Temporary,      ///< what Let statement number `value` computed
    Input,          ///< input number `value` of the routine
    Apply,          ///< operation `value` on one or two operands
    Less,           ///< of two integers; floats go through the operation `fcompare`
    Equal,          ///< of two cells
    SameTerm,       ///< of two TermRefs
    Not,            ///< of one boolean
    All,            ///< of any number of booleans, as far as needed
    Any,            ///< likewise
    Cases,          ///< pairs of a test and a value, then the value if no test holds
    Select,         ///< operands[1 + operands[0]], and only that one is evaluated
    ChooseBetween,  ///< an integer from operands[0] to operands[1]
    Call,           ///< output `value` of `function` on the operands
    Bound,          ///< bound Prolog variable `value`, as the Sort that operands[0] holds
    BoundStatus,    ///< the same as a status
    BoundIs,        ///< whether that variable's value is of that Sort
    Weighted,       ///< the position of an operand, drawn with the operands as weights
    Maybe,          ///< true with the probability operands[0]
    Uniform,        ///< a float from operands[0] to below operands[1]
    Normal,         ///< a float with the mean operands[0] and the deviation operands[1]
    Self,           ///< the agent's number in its population
    LoadOther,      ///< as Load, of the member operands[1]
    Counter,        ///< of the loop at depth `value`
    Between,        ///< a range for the loop at depth `value`: from operands[0] to operands[1]
    Within,         ///< likewise: the other members within the radius operands[0]
    Count,          ///< for how many of the range operands[0] the test operands[1] holds
    Sum,            ///< by operation `value`, of operands[1] over the range operands[0]
    First,          ///< the first of the range operands[0] for which operands[1] holds, or 0
  };

  Kind kind = Kind::Constant;
  Cell value = 0;
  std::vector<Expr> operands{};
  std::shared_ptr<const Function> function{};

  [[nodiscard]] bool is_draw() const {
    return kind == Kind::ChooseBetween || (kind >= Kind::Weighted && kind <= Kind::Normal);
  }
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Kind : std::uint8_t {
    Assign,  ///< operands[1...] go to variable `target` from offset operands[0] on
    Fill,    ///< operands[0], evaluated anew for each element, goes to all of variable `target`
    Let,     ///< operands[0] becomes temporary number `target`
    Cases,   ///< the block of the first operand that holds, else the last block
    For,     ///< the block, for each of the range operands[0]
    Spawn,   ///< the block, on a new copy of the agent
    Die,     ///< the member operands[0]
  };

  Kind kind = Kind::Assign;
  std::uint32_t target = 0;
  Sort sort = Sort::Integer;  ///< of the values, which matters if the target holds terms
  std::vector<Expr> operands{};
  std::vector<Block> blocks{};
  std::optional<Expr> member{};  ///< whose variable an Assign sets, if not the agent's own
};

}  // namespace bt
