// What the Machine does outside an agent's own cells: shared variables, and other members.

#include "engine/fault.hpp"
#include "engine/machine.hpp"
#include "engine/population.hpp"

namespace bt {

void Machine::link() {
  const std::vector<Cell*>& shared = workspace_.surroundings->shared;
  linked_banks_.reserve(own_banks_.size() + shared.size());
  linked_banks_.assign(own_banks_.begin(), own_banks_.end());
  linked_banks_.insert(linked_banks_.end(), shared.begin(), shared.end());
  banks_ = linked_banks_.data();
  instructions_ = code_.linked.data();
}

Cell Machine::recode(const Instruction& instruction) {
  const Surroundings& around = *workspace_.surroundings;
  const bool inwards = static_cast<Recoding>(instruction.n) == Recoding::FromWorld;
  return (inwards ? around.from_world : around.to_world)[at(instruction.a)];
}

Cell Machine::self() {
  const Surroundings* const around = workspace_.surroundings;
  if (around == nullptr || around->members == nullptr) {
    return workspace_.self;
  }
  if (self_ == 0) {
    self_ = static_cast<Cell>(around->members->index_of(bank(Bank::State))) + 1;
  }
  return self_;
}

Population& Machine::population(const char* purpose) const {
  const Surroundings* const around = workspace_.surroundings;
  if (around == nullptr || around->members == nullptr || is_initialising) {
    throw Fault(Fault::Kind::NoPopulation, 0, purpose);
  }
  return *around->members;
}

std::size_t Machine::living_member(Cell number, const char* purpose) {
  const std::size_t index = static_cast<std::size_t>(number) - 1;
  if (!population(purpose).is_living(index)) {
    throw Fault(Fault::Kind::NoMember, number);
  }
  return index;
}

Cell& Machine::cell_of(Cell member, const Instruction& instruction) {
  const std::size_t index = living_member(member, "of");
  return population("of").cells(index)[instruction.n + at(instruction.b)];
}

void Machine::note_move(Cell member) {
  const Surroundings* const around = workspace_.surroundings;
  if (around != nullptr && around->members != nullptr) {
    around->members->note_move(static_cast<std::size_t>(member == 0 ? self() : member) - 1);
  }
}

Cell Machine::sense(const Instruction& instruction) {
  const double radius = to_real(at(instruction.a));
  if (radius < 0) {
    throw Fault(Fault::Kind::BadArgument, at(instruction.a), "radius");
  }
  Population& members = population("within");
  std::vector<Neighbour>& found = workspace_.neighbours[instruction.n];
  members.find_neighbours(static_cast<std::size_t>(self()) - 1, radius, found);
  if (at(instruction.b) != 0 && found.size() > 1) {
    std::sort(found.begin(), found.end());
  }
  return static_cast<Cell>(found.size());
}

Cell Machine::neighbour(const Instruction& instruction) {
  const std::size_t index = workspace_.neighbours[instruction.n][at(instruction.a) - 1].member;
  return population("within").is_living(index) ? static_cast<Cell>(index) + 1 : 0;
}

/// If the statements fault, the child was never there and the parent's draws are where they were.
void Machine::spawn(Address statements) {
  Population& members = population("spawn");
  Surroundings& around = *workspace_.surroundings;
  Cell* const parent = bank(Bank::State);
  const Cell draws = code_.generator == none ? 0 : generator();
  const std::size_t child = members.add_child(members.index_of(parent));
  const auto come_back = [&] {
    around.end_birth();
    set_state(parent);
  };
  try {
    around.begin_birth(members.index_of(parent), child);
    set_state(members.cells(child));
    run(statements);
  } catch (...) {
    come_back();
    members.take_back_child();
    if (code_.generator != none) {
      generator() = draws;
    }
    throw;
  }
  come_back();
}

void Machine::die(Cell member) {
  Population& members = population("die");
  if (member != self() || members.is_living(static_cast<std::size_t>(member) - 1)) {
    members.kill(living_member(member, "die"));
  }
}

}  // namespace bt
