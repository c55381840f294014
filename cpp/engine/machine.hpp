#pragma once

#include "engine/code.hpp"
#include "engine/host.hpp"
#include "engine/neighbour_index.hpp"
#include "engine/surroundings.hpp"

#include <array>

namespace bt {

/// The scratch memory of one thread that runs a Code. It is made ahead, so ticks do not allocate.
struct Workspace {
  explicit Workspace(const Code& code, std::size_t reals_needed = 0)
      : registers(code.register_count),
        reals(std::max(code.widest_call, reals_needed)),
        neighbours(code.neighbour_lists) {}

  std::vector<Cell> registers;
  std::vector<double> reals;  ///< the inputs of a function, or the weights of a draw
  std::vector<std::vector<Neighbour>> neighbours;
  Surroundings* surroundings = nullptr;  ///< null for an agent that is alone
  Cell self = 1;                         ///< unless the surroundings have a population
};

/// Runs the routines of a Code on an agent's cells.
class Machine {
 public:
  Machine(const Code& code, Host host, Workspace& workspace)
      : code_(code),
        host_(host),
        workspace_(workspace),
        // No instruction writes to a constant or an input.
        own_banks_{nullptr, workspace.registers.data(),
                   const_cast<Cell*>(code.constants.data()),  // NOLINT(*-const-cast)
                   nullptr} {
    if (workspace.surroundings != nullptr && !workspace.surroundings->shared.empty()) {
      link();
    }
  }
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  void set_state(Cell* cells) {
    bank(Bank::State) = cells;
    self_ = 0;
  }
  void set_inputs(Cell* inputs) { bank(Bank::Input) = inputs; }

  /// While it is set there is no population to use, since the others may have no values yet.
  bool is_initialising = false;

  /// Whether the agent's shared variables are elsewhere than among its cells.
  [[nodiscard]] bool is_linked() const { return !linked_banks_.empty(); }

  /// Returns the routine's value, or throws a Fault.
  Cell run(Address routine);

 private:
  Cell*& bank(Bank which) { return banks_[static_cast<std::size_t>(which)]; }
  Cell* address(Operand operand) { return bank(operand.bank()) + operand.index(); }
  Cell& at(Operand operand) { return *address(operand); }

  template <class Compare>
  const Instruction* jump_if(Compare holds, const Instruction* jump, const Instruction* start);
  const Instruction* run_rare(const Instruction& instruction);
  const Instruction* repeat(const Instruction& instruction);
  void sweep_loop(const Instruction& repeat);
  void poll();
  Cell apply(const Instruction& instruction);
  Cell finite_or_apply(double result, const Instruction& instruction);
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

  // machine_members.cpp
  void link();
  Cell recode(const Instruction& instruction);
  Cell self();
  Population& population(const char* purpose) const;
  std::size_t living_member(Cell number, const char* purpose);
  Cell& cell_of(Cell member, const Instruction& instruction);
  void note_move(Cell member);
  Cell sense(const Instruction& instruction);
  Cell neighbour(const Instruction& instruction);
  void spawn(Address statements);
  void die(Cell member);

  Cell derive(const Code::Derivation& derivation, Cell element);
  Cell call(const Code::Call& callee, const Cell* inputs);

  const Code& code_;
  Host host_;
  Workspace& workspace_;
  std::array<Cell*, 4> own_banks_;
  std::vector<Cell*> linked_banks_;
  Cell** banks_ = own_banks_.data();
  const Instruction* instructions_ = code_.instructions.data();
  Cell self_ = 0;             ///< until it is needed
  std::uint32_t rounds_ = 0;  ///< of all loops
  const Operation* operations_ = operations();
};

}  // namespace bt
