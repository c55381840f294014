#pragma once

#include "engine/arithmetic.hpp"
#include "engine/variable.hpp"

namespace bt {

/// The position of an instruction, such as the first of a routine.
using Address = std::uint32_t;

/// Code::linked has a further bank for each shared variable, from FirstShared on.
enum class Bank : std::uint32_t { State, Register, Constant, Input, FirstShared };

/// Any operand can come from any bank, so `x =:= 5` and `y := 7` are one instruction each.
class Operand {
 public:
  constexpr Operand() = default;
  constexpr Operand(Bank bank, std::uint32_t index) : bank_(bank), index_(index) {}

  [[nodiscard]] constexpr Bank bank() const { return bank_; }
  [[nodiscard]] constexpr std::uint32_t index() const { return index_; }

  constexpr Operand operator+(std::uint32_t offset) const { return {bank_, index_ + offset}; }
  constexpr bool operator==(Operand other) const {
    return bank_ == other.bank_ && index_ == other.index_;
  }

 private:
  Bank bank_ = Bank::State;
  std::uint32_t index_ = 0;
};

/// `a`, `b` and `c` are operands, and `n` is a plain number.
enum class Opcode : std::uint8_t {
  Return,          ///< a
  Jump,            ///< to n
  JumpIfEqual,     ///< to n if a == b
  JumpIfUnequal,   ///< to n if a != b
  JumpIfLess,      ///< to n if a < b
  JumpUnlessLess,  ///< to n if a >= b
  Skip,            ///< the next a instructions
  Move,            ///< c = a
  Apply,           ///< c = operation(a, b), where c may be a variable
  LoadElement,     ///< c = a[b]
  StoreElement,    ///< c[b] = a
  CheckIndex,      ///< c = a - b[0], which must be from 0 to below b[1]
  CheckDomain,     ///< a must be in domain n
  Choose,          ///< c = a draw from a to b
  Derive,          ///< c = element a of derivation n
  Invalidate,      ///< forgets the derived values computed so far
  Call,            ///< c = call n on the registers from a on
  SameTerm,        ///< c = whether terms a and b are equal
  StoreTerm,       ///< term slot b = a, which has sort n
  Bound,           ///< c = bound variable n as sort a; as a symbol it must be below b
  BoundIs,         ///< c = whether bound variable n has sort a
  ChooseWeighted,  ///< c = a position among the n weights in the registers from a on
  ChooseMaybe,     ///< c = 1 with probability a, and else 0
  ChooseUniform,   ///< c = a float from a to below b
  ChooseNormal,    ///< c = a float with mean a and deviation b
  Repeat,          ///< if register a < b, adds 1 to it and goes back to n
  Self,            ///< c = the agent's number in its population
  Recode,          ///< c = symbol a, renumbered as Recoding n says; only in Code::linked
  Moved,           ///< member a, or this one if a is 0, has been given another position
  // These need a population. Its members are numbered from 1.
  Sense,       ///< list n = the other members within radius a, nearest first if b; c = how many
  Neighbour,   ///< c = item a of list n, counted from 1, or 0 if that member has died since
  LoadOther,   ///< c = cell n + b of member a
  StoreOther,  ///< cell n + b of member c = a
  Spawn,       ///< runs up to the next Return on a copy of this member, and goes on at n
  Die,         ///< member a
};

/// The `n` of a Move that reads or prepares a value of a shared variable of sort Symbol. The agent
/// that keeps the variable may number its symbols differently.
enum class Recoding : std::uint8_t { None, FromWorld, ToWorld };

/// Whether it goes either to `n` or on to the next instruction, by operands `a` and `b`.
constexpr bool is_conditional_jump(Opcode opcode) {
  return opcode >= Opcode::JumpIfEqual && opcode <= Opcode::JumpUnlessLess;
}

enum class Step : std::uint8_t;

struct Instruction {
  Opcode opcode;
  OperationId operation;
  Step step;  ///< how the Machine carries it out, which adds nothing to its meaning: see steps.hpp
  Operand a;
  Operand b;
  Operand c;
  std::uint32_t n;
};

/// Routines over one set of variables, as the Assembler writes them and the Machine runs them.
struct Code {
  /// Whom to name when an instruction faults.
  struct Site {
    NodeId leaf = none;
    VariableId variable = none;
  };

  /// Each element has two registers, from `cache` on: when it was computed, and its value.
  struct Derivation {
    std::vector<Address> elements;
    std::uint32_t cache;
  };

  struct Call {
    std::shared_ptr<const Function> function;
    std::size_t inputs;
    std::size_t output;
  };

  /// Counts writes, and so tells whether a cached derived value is still good.
  static constexpr std::uint32_t epoch_register = 0;

  std::vector<Instruction> instructions;
  /// The same for an agent whose shared variables are not among its own cells. Empty without any.
  std::vector<Instruction> linked;
  std::vector<Site> sites;  ///< one for each instruction
  std::vector<Cell> constants;
  std::vector<Domain> domains;
  std::vector<Derivation> derivations;
  std::vector<Call> calls;
  std::uint32_t register_count = 1;
  std::size_t widest_call = 0;       ///< the most inputs of a function, or weights of a draw
  std::size_t derivation_depth = 0;  ///< the longest chain of derived variables
  CellIndex generator = none;
  bool draws = false;
  bool draws_floats = false;  ///< such a draw has too many outcomes to try them all
  bool uses_terms = false;
  bool uses_self = false;
  bool writes_shared = false;     ///< other than to give them their initial values
  bool needs_population = false;  ///< it senses other members, spawns or dies
  bool spawns = false;
  std::uint32_t neighbour_lists = 0;
};

}  // namespace bt
