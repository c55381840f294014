#pragma once

#include "engine/code.hpp"
#include "engine/host.hpp"

#include <array>

namespace bt {

/// The scratch memory of one thread that runs a Code. It is made ahead, so ticks do not allocate.
struct Workspace {
  explicit Workspace(const Code& code, std::size_t reals_needed = 0)
      : registers(code.register_count), reals(std::max(code.widest_call, reals_needed)) {}

  std::vector<Cell> registers;
  std::vector<double> reals;  ///< the inputs of a function, or the weights of a draw
};

/// Runs the routines of a Code on an agent's cells.
class Machine {
 public:
  Machine(const Code& code, Host host, Workspace& workspace)
      : code_(code),
        host_(host),
        workspace_(workspace),
        // No instruction writes to a constant or an input.
        banks_{nullptr, workspace.registers.data(),
               const_cast<Cell*>(code.constants.data()),  // NOLINT(*-const-cast)
               nullptr} {}

  void set_state(Cell* cells) { bank(Bank::State) = cells; }
  void set_inputs(Cell* inputs) { bank(Bank::Input) = inputs; }

  /// Returns the routine's value, or throws a Fault.
  Cell run(Address routine);

 private:
  Cell*& bank(Bank which) { return banks_[static_cast<std::size_t>(which)]; }
  Cell* address(Operand operand) { return bank(operand.bank()) + operand.index(); }
  Cell& at(Operand operand) { return *address(operand); }

  template <class Compare>
  const Instruction* jump_if(Compare holds, const Instruction* jump, const Instruction* start);
  Cell checked_index(const Instruction& instruction);
  std::optional<Cell> binding(const Instruction& instruction);
  Cell required_binding(const Instruction& instruction);

  // machine_draws.cpp
  Cell& generator() { return bank(Bank::State)[code_.generator]; }
  Cell choose(Cell low, Cell high);
  Cell choose_weighted(const Cell* weights, std::size_t count);
  Cell choose_maybe(double probability);
  double choose_fraction();
  Cell choose_uniform(double low, double high);
  Cell choose_normal(double mean, double deviation);

  Cell derive(const Code::Derivation& derivation, Cell element);
  Cell call(const Code::Call& callee, const Cell* inputs);

  const Code& code_;
  Host host_;
  Workspace& workspace_;
  std::array<Cell*, 4> banks_;
  const Operation* operations_ = operations();
};

}  // namespace bt
