#include "verify/relevance.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <map>
#include <utility>

namespace bt::verify {
namespace {

/// Liveness is worked out for this many cells. Any others are kept.
constexpr std::size_t tracked_cells = 256;
using CellSet = std::bitset<tracked_cells>;

/// What has been written for certain on the way to a point that is never reached.
const CellSet unreachable = ~CellSet();

/// What has been written for certain, by the status or value that ends a node or a routine.
using Outcomes = std::array<CellSet, 3>;
const Outcomes no_outcome{unreachable, unreachable, unreachable};

CellSet any_of(const Outcomes& outcomes) { return outcomes[0] & outcomes[1] & outcomes[2]; }

/// Follows routines, and collects the cells that one may read before the tick has written them.
class RoutineReads {
 public:
  RoutineReads(const Program& program, const FrameLayout& layout, const Code& code)
      : program_(program), frame_size_(layout.size()), code_(code) {
    for (const Code::Derivation& derivation : code.derivations) {
      for (const Address element : derivation.elements) {
        follow(element, {});
      }
      derivations_.push_back(std::exchange(exposed_, {}));
    }
  }

  [[nodiscard]] CellSet exposed() const { return exposed_.at_end | exposed_.at_start; }

  // Jumps go forward, except the one that repeats a fill, which can only write more.
  Outcomes follow(Address routine, CellSet written) {
    Outcomes outcomes = no_outcome;
    std::map<Address, CellSet> arrivals{{routine, written}};
    while (!arrivals.empty()) {
      Address at = arrivals.begin()->first;
      written = arrivals.begin()->second;
      arrivals.erase(arrivals.begin());
      const auto go_to = [&](Address target) {
        if (target > at) {
          arrivals.try_emplace(target, unreachable).first->second &= written;
        }
      };
      const Instruction& instruction = code_.instructions[at];
      note_effects(instruction, written);
      switch (instruction.opcode) {
        case Opcode::Return: note_return(instruction.a, written, outcomes); break;
        case Opcode::Jump: go_to(instruction.n); break;
        case Opcode::Skip:
          for (Address next = at + 1; is_table_entry(next); ++next) {
            go_to(next);
          }
          break;
        case Opcode::JumpIfEqual:
        case Opcode::JumpIfUnequal:
        case Opcode::JumpIfLess:
        case Opcode::JumpUnlessLess: go_to(instruction.n); [[fallthrough]];
        default: go_to(at + 1);
      }
    }
    return outcomes;
  }

 private:
  struct Reads {
    CellSet at_end;    ///< of the frame being written
    CellSet at_start;  ///< of the copy that before/1 sees
  };

  [[nodiscard]] bool is_table_entry(Address at) const {
    return at < code_.instructions.size() && (code_.instructions[at].opcode == Opcode::Jump ||
                                              code_.instructions[at].opcode == Opcode::Return);
  }

  void note_return(Operand value, const CellSet& written, Outcomes& outcomes) const {
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      if (value.bank() != Bank::Constant ||
          code_.constants[value.index()] == static_cast<Cell>(i)) {
        outcomes[i] &= written;
      }
    }
  }

  void note_effects(const Instruction& instruction, CellSet& written) {
    switch (instruction.opcode) {
      case Opcode::Jump:
      case Opcode::Invalidate:
      case Opcode::Call: return;
      case Opcode::Apply: read(instruction.b, 1, written); [[fallthrough]];
      case Opcode::Move:
        read(instruction.a, 1, written);
        if (instruction.c.bank() == Bank::State && instruction.c.index() < tracked_cells) {
          written.set(instruction.c.index());
        }
        return;
      case Opcode::Derive:
        exposed_.at_end |= derivations_[instruction.n].at_end & ~written;
        exposed_.at_start |= derivations_[instruction.n].at_start;
        [[fallthrough]];
      case Opcode::Return:
      case Opcode::Skip:
      case Opcode::CheckDomain: return read(instruction.a, 1, written);
      case Opcode::LoadElement:
        read(instruction.a, array_size(instruction.a), written);
        return read(instruction.b, 1, written);
      default: read(instruction.a, 1, written); return read(instruction.b, 1, written);
    }
  }

  [[nodiscard]] std::size_t array_size(Operand first) const {
    return first.bank() != Bank::State
               ? 0
               : program_.variables()[program_.cells()[first.index() % frame_size_].owner].size;
  }

  void read(Operand first, std::size_t count, const CellSet& written) {
    if (first.bank() != Bank::State) {
      return;
    }
    const std::size_t begin = first.index() % frame_size_;
    for (std::size_t cell = begin; cell < begin + count && cell < tracked_cells; ++cell) {
      if (first.index() >= frame_size_) {
        exposed_.at_start.set(cell);
      } else if (!written[cell]) {
        exposed_.at_end.set(cell);
      }
    }
  }

  const Program& program_;
  CellIndex frame_size_;
  const Code& code_;
  std::vector<Reads> derivations_;
  Reads exposed_;
};

/// A node reads its limit, and the weights or scores of its children, before it ticks any child.
void follow_parameters(const Program& program, const Node& node, const CellSet& written,
                       RoutineReads& reads) {
  const auto follow = [&](Address routine) {
    if (routine != none) {
      reads.follow(routine, written);
    }
  };
  follow(node.limit_routine);
  for (std::uint32_t position = 0; position < node.child_count; ++position) {
    follow(program.child(node, position).weight_routine);
  }
}

Outcomes follow(const Program& program, const Node& node, CellSet written, RoutineReads& reads) {
  const auto follow_child = [&](std::uint32_t position) {
    return follow(program, program.child(node, position), written, reads);
  };
  Outcomes outcomes = no_outcome;
  if (node.kind == NodeKind::Update) {
    outcomes = reads.follow(node.routine, written);
  } else if (node.kind == NodeKind::Check) {
    reads.follow(node.routine, written);
    outcomes = {written, written, unreachable};
  } else if (node.kind == NodeKind::Remap) {
    const Outcomes of_child = follow_child(0);
    for (std::size_t i = 0; i < of_child.size(); ++i) {
      outcomes[static_cast<std::size_t>(node.remap[i])] &= of_child[i];
    }
  } else if ((node.kind == NodeKind::Sequence || node.kind == NodeKind::Selector) &&
             node.memory == Memory::None) {
    const auto go_on = static_cast<std::size_t>(succeed_if(node.kind == NodeKind::Sequence));
    for (std::uint32_t position = 0; position < node.child_count; ++position) {
      const Outcomes of_child = follow_child(position);
      for (std::size_t i = 0; i < of_child.size(); ++i) {
        outcomes[i] &= of_child[i];
      }
      written = of_child[go_on];
    }
    outcomes[go_on] = written;
  } else {
    outcomes = {written, written, written};
    follow_parameters(program, node, written, reads);
    if (node.has(NodeTraits::TicksWhenHalted)) {
      written.reset();  // it may tick a child when it is halted, anywhere in a tick
    }
    for (std::uint32_t position = 0; position < node.child_count; ++position) {
      follow_child(position);
    }
  }
  return outcomes;
}

CellSet live_cells(const Program& program, const FrameLayout& layout,
                   const Propositions& propositions) {
  RoutineReads tick(program, layout, program.code());
  CellSet written = any_of(follow(program, program.node(Program::root), {}, tick));
  if (program.environment_update() != none) {
    written = any_of(tick.follow(program.environment_update(), written));
  }
  RoutineReads atoms(program, layout, propositions.code());
  for (const Address routine : propositions.routines()) {
    atoms.follow(routine, written);
  }
  return tick.exposed() | atoms.exposed();
}

/// Whether, its children aside, the node does the same whether it was running or not.
bool is_forgetful(const Node& node) {
  return node.has(NodeTraits::Reactive) && node.memory == Memory::None && node.count == none &&
         node.limit_routine == none;
}

/// Whether a monitor, or an on_halt that owes a clean-up for it, is told when the node is halted.
bool is_followed(const Program& program, const Node& node) {
  return node.outcomes != none ||
         (node.parent != none && program.node(node.parent).kind == NodeKind::OnHalt);
}

// That a node runs only matters if halting it would clear something, or set a probe.
void drop_running_marks(const Program& program, const std::vector<Probe>& probes,
                        std::vector<bool>& is_kept) {
  std::vector<bool> remembers(program.nodes().size());
  for (const Probe& probe : probes) {
    for (const NodeId node : probe.nodes) {
      remembers[node] = remembers[node] || probe.halt;
    }
  }
  for (auto node = program.nodes().rbegin(); node != program.nodes().rend(); ++node) {
    if (remembers[node->id] || !is_forgetful(*node) || is_followed(program, *node)) {
      remembers[node->parent == none ? node->id : node->parent] = true;
    } else if (node->running != none) {
      is_kept[node->running] = false;
    }
  }
}

}  // namespace

Relevance::Relevance(const Program& program, const FrameLayout& layout,
                     const Propositions& propositions, const Given& given)
    : at_start(layout.size(), true) {
  const auto drop_if = [&](std::vector<bool>& is_kept, auto is_irrelevant) {
    for (CellIndex cell = 0; cell < program.cell_count(); ++cell) {
      is_kept[cell] = is_kept[cell] && !is_irrelevant(program.cells()[cell], cell);
    }
  };
  const bool knows_all_reads = given.is_wanted && !given.calls_hooks;

  at_start[layout.host_cell()] = given.calls_hooks;
  if (knows_all_reads) {
    drop_running_marks(program, given.probes, at_start);
  }

  // The search never draws from the generator, and without a period its clock stands still.
  within_tick = at_start;
  drop_if(within_tick, [&](const CellInfo& info, CellIndex) {
    return info.role == Role::Generator || (info.role == Role::Timer && !given.counts_time);
  });
  for (const VariableId id : given.idle_variables) {
    const Variable& variable = program.variables()[id];
    std::fill_n(within_tick.begin() + variable.first, variable.size, false);
  }

  between_ticks = within_tick;
  const CellSet live = knows_all_reads ? live_cells(program, layout, propositions) : ~CellSet();
  drop_if(between_ticks, [&](const CellInfo& info, CellIndex cell) {
    return info.role == Role::Transient ||
           (info.role == Role::Variable && cell < tracked_cells && !live[cell]);
  });
}

}  // namespace bt::verify
