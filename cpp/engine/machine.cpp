#include "engine/machine.hpp"

#include "engine/fault.hpp"
#include "engine/steps.hpp"
#include "engine/sweep.hpp"
#include "platform.hpp"

#include <cmath>
#include <functional>
#include <stdexcept>

namespace bt {
namespace {

constexpr std::uint32_t rounds_between_polls = 1U << 20U;

}  // namespace

/// Returns where to go on. A selector's guards are often a long run of one comparison, so this goes
/// through the run without returning to the dispatch.
template <class Compare>
const Instruction* Machine::jump_if(Compare holds, const Instruction* jump,
                                    const Instruction* start) {
  const Opcode comparison = jump->opcode;
  do {
    if (holds(at(jump->a), at(jump->b))) {
      return start + jump->n;
    }
  } while ((++jump)->opcode == comparison);
  return jump;
}

/// The steps of arithmetic do the usual case themselves, and leave the rest to this.
inline Cell Machine::apply(const Instruction& instruction) {
  return operations_[instruction.operation].apply(at(instruction.a), at(instruction.b));
}

inline Cell Machine::finite_or_apply(double result, const Instruction& instruction) {
  return std::isfinite(result) ? from_real(result) : apply(instruction);
}

inline const Instruction* Machine::repeat(const Instruction& instruction) {
  Cell& counter = at(instruction.a);
  if (counter >= at(instruction.b)) {
    return &instruction + 1;
  }
  ++counter;
  if (++rounds_ % rounds_between_polls == 0) {
    poll();
  }
  return instructions_ + instruction.n;
}

inline Cell Machine::checked_index(const Instruction& instruction) {
  const Cell index = at(instruction.a);
  const Cell first = at(instruction.b);
  const Cell last = first + at(instruction.b + 1) - 1;
  if (index < first || index > last) {
    throw Fault::bad_index(index, first, last);
  }
  return index - first;
}

// NOLINTNEXTLINE(readability-function-cognitive-complexity): one flat case for each step
Cell Machine::run(Address routine) {
  const Instruction* const start = instructions_;
  const Instruction* next = start + routine;
  try {
    for (;;) {
      const Instruction& i = *next++;
      Cell value = 0;
      switch (i.step) {
        case Step::Rare: next = run_rare(i); break;
        case Step::Return: return at(i.a);
        case Step::Jump: next = start + i.n; break;
        case Step::JumpIfEqual: next = jump_if(std::equal_to(), &i, start); break;
        case Step::JumpIfUnequal: next = jump_if(std::not_equal_to(), &i, start); break;
        case Step::JumpIfLess: next = jump_if(std::less(), &i, start); break;
        case Step::JumpUnlessLess: next = jump_if(std::greater_equal(), &i, start); break;
        case Step::Move: at(i.c) = at(i.a); break;
        case Step::LoadElement: at(i.c) = address(i.a)[at(i.b)]; break;
        case Step::StoreElement: address(i.c)[at(i.b)] = at(i.a); break;
        case Step::CheckIndex: at(i.c) = checked_index(i); break;
        case Step::CheckDomain:
          if (!code_.domains[i.n].contains(at(i.a))) {
            throw Fault(Fault::Kind::OutsideType, at(i.a));
          }
          break;
        case Step::Choose: at(i.c) = choose(at(i.a), at(i.b)); break;
        case Step::ChooseMaybe: at(i.c) = choose_maybe(to_real(at(i.a))); break;
        case Step::Invalidate: ++bank(Bank::Register)[Code::epoch_register]; break;
        case Step::Sweep: sweep_loop(i); [[fallthrough]];
        case Step::Repeat: next = repeat(i); break;
        case Step::Moved: note_move(at(i.a)); break;
        case Step::Apply: at(i.c) = apply(i); break;
        case Step::Add:
          at(i.c) = platform::add_overflows(at(i.a), at(i.b), value) ? apply(i) : value;
          break;
        case Step::Subtract:
          at(i.c) = platform::subtract_overflows(at(i.a), at(i.b), value) ? apply(i) : value;
          break;
        case Step::Multiply:
          at(i.c) = platform::multiply_overflows(at(i.a), at(i.b), value) ? apply(i) : value;
          break;
        case Step::Mod: at(i.c) = at(i.a) >= 0 && at(i.a) < at(i.b) ? at(i.a) : apply(i); break;
        case Step::Min: at(i.c) = std::min(at(i.a), at(i.b)); break;
        case Step::Max: at(i.c) = std::max(at(i.a), at(i.b)); break;
        case Step::IsEqual: at(i.c) = Cell{at(i.a) == at(i.b)}; break;
        case Step::IsLess: at(i.c) = Cell{at(i.a) < at(i.b)}; break;
        case Step::RealAdd:
          at(i.c) = finite_or_apply(to_real(at(i.a)) + to_real(at(i.b)), i);
          break;
        case Step::RealSubtract:
          at(i.c) = finite_or_apply(to_real(at(i.a)) - to_real(at(i.b)), i);
          break;
        case Step::RealMultiply:
          at(i.c) = finite_or_apply(to_real(at(i.a)) * to_real(at(i.b)), i);
          break;
        case Step::RealCompare:
          at(i.c) =
              Cell{to_real(at(i.a)) > to_real(at(i.b))} - Cell{to_real(at(i.a)) < to_real(at(i.b))};
          break;
      }
    }
  } catch (Fault& fault) {
    // The innermost variable is to blame, and only the outermost routine knows the leaf.
    const Code::Site& site = code_.sites[static_cast<std::size_t>(next - 1 - start)];
    fault.leaf = site.leaf;
    fault.variable = fault.variable == none ? site.variable : fault.variable;
    throw;
  }
}

/// Returns where to go on.
const Instruction* Machine::run_rare(const Instruction& instruction) {
  const Instruction& i = instruction;
  const Instruction* const next = &i + 1;
  switch (i.opcode) {
    case Opcode::Skip: return next + at(i.a);
    case Opcode::Move: at(i.c) = at(i.a); break;
    case Opcode::Derive: at(i.c) = derive(code_.derivations[i.n], at(i.a)); break;
    case Opcode::Call: at(i.c) = call(code_.calls[i.n], address(i.a)); break;
    case Opcode::SameTerm: at(i.c) = host_.bindings.same_term(at(i.a), at(i.b)) ? 1 : 0; break;
    case Opcode::StoreTerm:
      host_.bindings.store_term(at(i.b), static_cast<Sort>(i.n), at(i.a));
      break;
    case Opcode::Bound: at(i.c) = required_binding(i); break;
    case Opcode::BoundIs: at(i.c) = binding(i) ? 1 : 0; break;
    case Opcode::ChooseWeighted: at(i.c) = choose_weighted(address(i.a), i.n); break;
    case Opcode::ChooseUniform: at(i.c) = choose_uniform(to_real(at(i.a)), to_real(at(i.b))); break;
    case Opcode::ChooseNormal: at(i.c) = choose_normal(to_real(at(i.a)), to_real(at(i.b))); break;
    case Opcode::Self: at(i.c) = self(); break;
    case Opcode::Recode: at(i.c) = recode(i); break;
    case Opcode::Sense: at(i.c) = sense(i); break;
    case Opcode::Neighbour: at(i.c) = neighbour(i); break;
    case Opcode::LoadOther: at(i.c) = cell_of(at(i.a), i); break;
    case Opcode::StoreOther: cell_of(at(i.c), i) = at(i.a); break;
    case Opcode::Spawn:
      spawn(static_cast<Address>(next - instructions_));
      return instructions_ + i.n;
    case Opcode::Die: die(at(i.a)); break;
    default: throw std::logic_error("this opcode has a step of its own");
  }
  return next;
}

/// A sweep that gets nowhere would be tried again in every round, so only some rounds try one.
void Machine::sweep_loop(const Instruction& repeat) {
  constexpr Cell rounds_between_tries = 64;
  if (at(repeat.a) % rounds_between_tries == 0) {
    const Cell before = at(repeat.a);
    sweep(code_, instructions_ + repeat.n, repeat, banks_, rounds_between_polls);
    const auto done = static_cast<std::uint32_t>(at(repeat.a) - before);
    const bool polls = rounds_ % rounds_between_polls + done >= rounds_between_polls;
    rounds_ += done;
    if (polls) {
      poll();
    }
  }
}

/// A signal handler may read a derived variable, and so use this workspace meanwhile.
void Machine::poll() {
  const std::vector<Cell> registers = workspace_.registers;
  std::vector<std::vector<Neighbour>> neighbours = workspace_.neighbours;
  host_.clock.poll();
  std::copy(registers.begin(), registers.end(), workspace_.registers.begin());
  workspace_.neighbours.swap(neighbours);
}

/// Nothing if the variable is bound to something of another sort.
std::optional<Cell> Machine::binding(const Instruction& instruction) {
  const auto sort = static_cast<Sort>(at(instruction.a));
  const std::optional<Cell> value = host_.bindings.value(instruction.n, sort);
  if (!value && (sort == Sort::Term || !host_.bindings.value(instruction.n, Sort::Term))) {
    throw Fault(Fault::Kind::BadBinding, instruction.n, "nonvar");
  }
  const bool is_stranger =
      value && sort == Sort::Symbol && (*value < 0 || *value >= at(instruction.b));
  return is_stranger ? std::nullopt : value;
}

Cell Machine::required_binding(const Instruction& instruction) {
  if (const std::optional<Cell> value = binding(instruction)) {
    return *value;
  }
  constexpr std::array types{"boolean", "integer", "number", "declared_atom"};
  const bool is_status = at(instruction.b) != highest_cell;
  throw Fault(Fault::Kind::BadBinding, instruction.n,
              is_status ? "status" : types.at(static_cast<std::size_t>(at(instruction.a))));
}

Cell Machine::derive(const Code::Derivation& derivation, Cell element) {
  const Cell epoch = bank(Bank::Register)[Code::epoch_register];
  Cell* const cache = bank(Bank::Register) + derivation.cache + 2 * element;
  if (cache[0] != epoch) {
    cache[1] = run(derivation.elements[static_cast<std::size_t>(element)]);
    cache[0] = epoch;
  }
  return cache[1];
}

Cell Machine::call(const Code::Call& callee, const Cell* inputs) {
  std::transform(inputs, inputs + callee.inputs, workspace_.reals.begin(), to_real);
  const double result = host_.leaves.call_function(callee, workspace_.reals.data());
  if (std::isnan(result)) {
    throw Fault(Fault::Kind::Undefined);
  }
  return from_real(result);
}

}  // namespace bt
